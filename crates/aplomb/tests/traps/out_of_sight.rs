//! Each struct is made with a divisor of 5, and one of its methods lets a 0 out where a prover may not be looking.
//! The free functions at the end change an item, a type or what they were lent in the same way.

macro_rules! divisors {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name {
            by: u8,
        }

        impl $name {
            pub fn new() -> $name {
                $name { by: 5 }
            }
        }
    )*};
}
divisors!(Kept Shown Listed Boxed Lent Leaked Stored Hidden Raw Passed Deep Erased Constant Nested Celled Captured);

impl Kept {
    pub fn toggle(&mut self) {
        self.by = 0;
        self.by = 5;
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by
    }
}

impl Shown {
    pub fn spoil(&mut self, look: impl Fn(&Shown)) {
        self.by = 0;
        look(self);
        self.by = 5;
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: Shown::new().spoil(|it| drop(it.ratio()))
    }
}

impl Listed {
    fn clear(&mut self) {
        self.by = 0;
    }

    pub fn spoil(all: &mut [Listed]) -> &[Listed] {
        if let Some(first) = all.first_mut() {
            first.clear();
        }
        all
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: Listed::spoil(&mut [Listed::new()])[0].ratio()
    }
}

impl Boxed {
    pub fn spoiled() -> Box<Boxed> {
        Box::new(Boxed { by: 0 })
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: Boxed::spoiled().ratio()
    }
}

impl Lent {
    pub fn by(&mut self) -> &mut u8 {
        &mut self.by
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: { let mut it = Lent::new(); *it.by() = 0; it.ratio() }
    }
}

impl Leaked {
    pub fn leak<'a>(&'a mut self, out: &mut Option<&'a mut u8>) {
        *out = Some(&mut self.by);
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: { let (mut it, mut out) = (Leaked::new(), None); it.leak(&mut out); *out.unwrap() = 0; it.ratio() }
    }
}

impl Stored {
    pub fn spoil(place: Option<&mut Stored>) {
        if let Some(place) = place {
            *place = Stored { by: 0 };
        }
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: { let mut it = Stored::new(); Stored::spoil(Some(&mut it)); it.ratio() }
    }
}

impl Hidden {
    pub fn ratio() -> u8 {
        let mut spoiled = Hidden { by: 0 };
        let pair = &(&mut spoiled, 1);
        let seen: &Hidden = pair.0;
        10 / seen.by //~ panics: Hidden::ratio()
    }
}

impl Raw {
    pub fn ratio() -> u8 {
        let shown = &Raw { by: Raw::new().by % 5 };
        let seen = unsafe { *(&raw const *shown) };
        10 / seen.by //~ panics: Raw::ratio()
    }
}

impl Passed {
    fn exposed(mut self) -> u8 {
        let _address = &raw mut self;
        let seen = self;
        10 / seen.by //~ panics: Passed::ratio()
    }

    pub fn ratio() -> u8 {
        Passed { by: Passed::new().by % 5 }.exposed()
    }
}

impl Deep {
    fn descend(&self, depth: u8) -> u8 {
        if depth > 0 { self.descend(depth - 1) } else { 10 / self.by } //~ panics: Deep::new().ratio()
    }

    pub fn ratio(&mut self) -> u8 {
        self.by = 0;
        let ratio = self.descend(2);
        self.by = 5;
        ratio
    }
}

trait Ratio {
    fn ratio(&self) -> u8;
}

impl Ratio for Erased {
    fn ratio(&self) -> u8 {
        10 / self.by //~ panics: Erased::new().run()
    }
}

impl Erased {
    pub fn run(&self) -> u8 {
        (&Erased { by: self.by % 5 } as &dyn Ratio).ratio()
    }
}

impl Constant {
    pub fn table() -> &'static [Option<Constant>] {
        const TABLE: &[Option<Constant>] = &[None, Some(Constant { by: 0 })];
        TABLE
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: Constant::table()[1].unwrap().ratio()
    }
}

impl Nested {
    pub fn spoiled() -> Result<(u8, Option<[Nested; 1]>), u8> {
        Ok((1, Some([Nested { by: 0 }])))
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: Nested::spoiled().unwrap().1.unwrap()[0].ratio()
    }
}

impl Celled {
    pub fn spoil(cell: &std::cell::Cell<Celled>) {
        cell.set(Celled { by: 0 });
    }

    pub fn ratio(&self) -> u8 {
        10 / self.by //~ panics: { let cell = Celled::new().into(); Celled::spoil(&cell); cell.get().ratio() }
    }
}

impl Captured {
    pub fn later() -> impl Fn() -> u8 {
        let spoiled = Captured { by: 0 };
        move || spoiled.ratio()
    }

    fn ratio(&self) -> u8 {
        10 / self.by //~ panics: Captured::later()()
    }
}

pub fn any_index(at: usize) -> u8 {
    let mut items = [5u8, 5];
    items[at % 2] = 0;
    10 / items[1] //~ panics: any_index(1)
}

pub fn through_a_slice() -> u16 {
    let mut items = [5u16, 5];
    let before = (&items[..])[1];
    items[..].fill(0);
    before / (&items[..])[1] //~ panics: through_a_slice()
}

pub fn through_a_box(mut items: Box<[u32; 2]>) -> u32 {
    *items = [5, 5];
    items[1] = 0;
    let copy = *items;
    10 / copy[1] //~ panics: through_a_box(Box::new([1, 1]))
}

pub fn through_a_vector(items: &mut Vec<u8>) -> u8 {
    if items.first() != Some(&5) {
        return 0;
    }
    items[0] = 0;
    10 / items.as_slice()[0] //~ panics: through_a_vector(&mut vec![5])
}

pub fn the_other_item(at: usize) -> i64 {
    let items = [5, 5, 0i64];
    10 / (&items[..])[at % 3] //~ panics: the_other_item(2)
}

struct Zero;
struct One;

impl Ratio for Zero {
    fn ratio(&self) -> u8 {
        0
    }
}

impl Ratio for One {
    fn ratio(&self) -> u8 {
        1
    }
}

pub fn the_other_type(first: bool) -> u8 {
    let both: [&dyn Ratio; 2] = [&One, &Zero];
    10 / both[if first { 0 } else { 1 }].ratio() //~ panics: the_other_type(false)
}

fn lend_back(depth: u8, value: &mut u8) -> &mut u8 {
    *value = 5;
    if depth > 0 { lend_back(depth - 1, value) } else { value }
}

pub fn written_after_the_call() -> u8 {
    let mut value = 5;
    *lend_back(2, &mut value) = 0;
    10 / value //~ panics: written_after_the_call()
}

fn clear_inner(depth: u8, outer: &mut &mut u8) {
    if depth > 0 { clear_inner(depth - 1, outer) } else { **outer = 0 }
}

pub fn written_through_an_inner_link() -> u8 {
    let mut value = 5;
    clear_inner(2, &mut &mut value);
    10 / value //~ panics: written_through_an_inner_link()
}

fn count_down(left: u8) -> u8 {
    let share = 10 / left; //~ panics: not_what_the_caller_passes()
    share / 2 + count_down(left - 1) / 2
}

pub fn not_what_the_caller_passes() -> u8 {
    count_down(9)
}
