//! Structs that must not be taken to keep their invariant: one that is being written, and one that does not exist.

use std::mem::MaybeUninit;

const TABLE: [u8; 8] = [0; 8];

pub struct Lent {
    at: usize,
}

fn itself(lent: &mut Lent, depth: u8) -> &mut Lent {
    if depth == 0 { lent } else { itself(lent, depth - 1) }
}

impl Lent {
    pub fn new() -> Lent {
        Lent { at: 0 }
    }

    pub fn set(&mut self, at: usize) -> u8 {
        itself(self, 1).at = at;
        let item = TABLE[self.at]; //~ panics: Lent::new().set(8)
        if at >= 8 {
            std::process::exit(1)
        }
        item
    }
}

pub struct Viewed {
    at: usize,
}

impl AsMut<Viewed> for Viewed {
    fn as_mut(&mut self) -> &mut Viewed {
        self
    }
}

impl Viewed {
    pub fn new() -> Viewed {
        Viewed { at: 0 }
    }
}

pub fn set_through(mut viewed: impl AsMut<Viewed>, at: usize) -> u8 {
    viewed.as_mut().at = at;
    let item = TABLE[viewed.as_mut().at]; //~ panics: set_through(Viewed::new(), 8)
    if at >= 8 {
        std::process::exit(1)
    }
    item
}

pub struct Optional<const N: usize> {
    items: Option<[u8; N]>,
}

impl<const N: usize> Optional<N> {
    pub fn new() -> Self {
        Optional { items: if N > 0 { Some([0; N]) } else { None } }
    }

    pub fn share(&self) -> usize {
        if self.items.is_some() { 0 } else { 100 / N } //~ panics: Optional::<0>::new().share()
    }
}

pub struct NonEmpty<const N: usize> {
    items: [u8; N],
}

impl<const N: usize> NonEmpty<N> {
    pub fn new() -> Option<Self> {
        if N > 0 { Some(NonEmpty { items: [0; N] }) } else { None }
    }
}

pub struct Slot<const N: usize> {
    content: MaybeUninit<NonEmpty<N>>,
    salt: usize,
}

impl<const N: usize> Slot<N> {
    pub fn new() -> Self {
        Slot { content: MaybeUninit::uninit(), salt: 0 }
    }

    pub fn share(&self) -> usize {
        self.salt ^ (100 / N) //~ panics: Slot::<0>::new().share()
    }
}

fn ignore<const N: usize>(slot: &MaybeUninit<NonEmpty<N>>, pointer: *mut NonEmpty<N>, depth: u8) {
    if depth > 0 {
        ignore(slot, pointer, depth - 1)
    }
}

pub fn share_after<const N: usize>(slot: &MaybeUninit<NonEmpty<N>>) -> usize {
    ignore(slot, std::ptr::null_mut(), 1);
    100 / N //~ panics: share_after::<0>(&std::mem::MaybeUninit::uninit())
}
