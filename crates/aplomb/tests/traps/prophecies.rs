//! Borrows whose prophecies must be resolved neither too early nor twice.

fn clear(target: &mut u8, depth: u8) {
    if depth == 0 { *target = 0 } else { clear(target, depth - 1) }
}

/// One path moves the borrow into a variable that the other never initialises.
pub fn moved_to_a_late_variable(is_late: bool) -> u8 {
    struct Guard<'a>(&'a mut u8);
    impl Drop for Guard<'_> {
        fn drop(&mut self) {}
    }
    let mut divisor = 1;
    {
        let (borrow, _late);
        borrow = &mut divisor;
        if is_late { _late = Guard(borrow) } else { clear(borrow, 1) }
    }
    100 / divisor //~ panics: moved_to_a_late_variable(false)
}

pub fn moved_out_of_a_pair(is_moved: bool, other: u8) -> u8 {
    let mut divisor = 1;
    let pair = (&mut divisor, other);
    if is_moved {
        let moved = pair.0;
        clear(moved, 1);
    }
    let kept = pair.1;
    kept / divisor //~ panics: moved_out_of_a_pair(true, 1)
}

pub fn only_in_one_variant(is_kept: bool, rounds: u32) -> u8 {
    let mut divisor = 1;
    let borrow = &mut divisor;
    let mut slot = if is_kept {
        Some(borrow)
    } else {
        clear(borrow, 1);
        None
    };
    for _ in 0..rounds {
        slot = slot.filter(|it| **it > 0);
    }
    100 / divisor //~ panics: only_in_one_variant(false, 2)
}

pub fn retargeted_in_a_loop(rounds: u8) -> u8 {
    let (mut a, mut b) = (1, 1);
    let (mut first, mut second) = (&mut a, &mut b);
    for _ in 0..rounds {
        std::mem::swap(&mut first, &mut second);
    }
    *first = 0;
    100 / b //~ panics: retargeted_in_a_loop(1)
}

fn deepest<'a>(target: &'a mut u8, depth: u8) -> &'a mut u8 {
    if depth == 0 { target } else { deepest(target, depth - 1) }
}

/// The holder dies while a borrow of it is still to be written through.
pub fn holder_dies_first() -> u8 {
    let mut divisor = 1;
    let mut holder = &mut divisor;
    let outer = &mut holder;
    *deepest(outer, 1) = 0;
    100 / divisor //~ panics: holder_dies_first()
}

trait Reset {
    fn reset(&mut self);
}

impl Reset for u8 {
    fn reset(&mut self) {
        *self = self.saturating_sub(1);
    }
}

pub fn object_called_twice() -> u8 {
    let mut divisor = 2;
    let object: &mut dyn Reset = &mut divisor;
    object.reset();
    object.reset();
    100 / divisor //~ panics: object_called_twice()
}

/// A two-phase borrow: the second argument is read while the first is only reserved.
pub fn read_before_a_closure_s_call(target: &mut u8) -> u8 {
    let set = |target: &mut u8, old: u8| {
        *target = 1;
        old
    };
    100 / set(target, *target) //~ panics: read_before_a_closure_s_call(&mut 0)
}

pub fn read_before_a_constructor(target: &mut u8) -> u8 {
    struct Pair<'a>(&'a mut u8, u8);
    let Pair(borrow, old) = Pair(target, *target);
    *borrow = 1;
    100 / old //~ panics: read_before_a_constructor(&mut 0)
}

pub struct Cursor {
    at: usize,
}

/// `at < 4` in every cursor that the API hands out, but not in between.
impl Cursor {
    pub fn new() -> Cursor {
        Cursor { at: 0 }
    }

    pub fn get(&self) -> u8 {
        [1, 2, 3, 4][self.at] //~ panics: Cursor::new().peek(4)
    }

    pub fn peek(&mut self, at: usize) -> u8 {
        let old = std::mem::replace(&mut self.at, at);
        let item = self.get();
        self.at = old;
        item
    }

    pub fn fails_before_it_mends(&mut self, at: usize) -> u8 {
        self.at = at;
        let item = [1, 2, 3, 4][at]; //~ panics: Cursor::new().fails_before_it_mends(4)
        self.at = 0;
        item
    }
}
