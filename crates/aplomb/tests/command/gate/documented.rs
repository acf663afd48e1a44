pub struct Shelf([u8; 4]);

impl Shelf {
    pub fn new() -> Shelf {
        Shelf([200; 4])
    }

    /// # Panics
    /// If `slot` is 4 or more.
    pub fn get(&self, slot: usize) -> u8 {
        assert!(slot < 4);
        self.0[slot]
    }

    pub fn careless(&self, slot: usize) -> u8 {
        self.get(slot % 5) //~ fails
    }

    pub fn careful(&self, slot: usize) -> u8 {
        self.get(slot % 4)
    }

    pub fn careless_below(&self) -> u8 {
        self.below(4)
    }

    fn below(&self, slot: usize) -> u8 {
        self.get(slot) //~ fails
    }

    pub fn careless_in_closure(&self, slot: Option<usize>) -> Option<u8> {
        slot.map(|slot| {
            self.get(slot) //~ fails
        })
    }

    /// Passes it on. Panics if there is no such slot.
    pub fn passes_on(&self, slot: usize) -> u8 {
        self.below(slot)
    }

    /// Panics if `slot` is 9.
    pub fn guards_too_little(&self, slot: usize) -> u8 {
        assert!(slot != 9);
        self.get(slot) //~ fails
    }

    /// # Panics
    /// If there is no such slot.
    pub fn doubled(&self, slot: usize) -> u8 {
        self.get(slot) * 2 //~ fails
    }

    /// # Panics
    /// If there is no such slot, or on overflow.
    pub fn tripled(&self, slot: usize) -> u8 {
        self.get(slot) * 3
    }
}

/// **Panics** if there is no such slot.
impl std::ops::Index<usize> for Shelf {
    type Output = u8;

    fn index(&self, slot: usize) -> &u8 {
        &self.0[slot]
    }
}

pub fn careless_with_operator(shelf: &Shelf) -> u8 {
    shelf[4] //~ fails
}

fn shared(count: u8) {
    assert!(count > 0); //~ fails
}

/// Panics if `count` is 0.
pub fn announces(count: u8) {
    shared(count);
}

pub fn keeps_silent(count: u8) {
    shared(count);
}

/// # Panics
/// If `parts` is 0.
fn private_share(parts: u8) -> u8 {
    100 / parts
}

pub fn breaks_private_docs(parts: u8) -> u8 {
    private_share(parts) //~ fails
}

macro_rules! getter {
    ($name:ident) => {
        #[doc = concat!("Panics if `", stringify!($name), "` finds nothing.")]
        pub fn $name(items: &[u8]) -> u8 {
            items[0]
        }
    };
}
getter!(head);

/// This never panics.
pub fn denies(items: &[u8]) -> u8 {
    items[1] //~ fails
}
