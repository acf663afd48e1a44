//@ flags: --engines dataflow,horn
//! Checks that need both what dataflow proved and what only the clauses follow.

pub struct Ring {
    items: Vec<u8>,
    head: usize,
    tail: usize,
}

fn earlier<'a>(a: &'a mut usize, b: &'a mut usize, depth: u8) -> &'a mut usize {
    if depth > 0 { earlier(b, a, depth - 1) } else if *a < *b { a } else { b }
}

impl Ring {
    pub fn new(extra: u8) -> Ring {
        Ring { items: vec![0; 1 + extra as usize], head: 0, tail: extra as usize }
    }

    pub fn later(&self, depth: u8) -> u8 {
        let (mut head, mut tail) = (self.head, self.tail);
        *earlier(&mut head, &mut tail, depth) = 0;
        self.items[head.max(tail).saturating_add(1)] //~ unknown index
    }

    /// The invariant bounds both copies, and the prophecies say that neither grows.
    pub fn latest(&self, depth: u8) -> u8 {
        let (mut head, mut tail) = (self.head, self.tail);
        *earlier(&mut head, &mut tail, depth) = 0;
        self.items[head.max(tail)] //~ proved index
    }
}

/// Dataflow finds that `steps` is even, which Spacer would not; a prophecy says where it is written.
pub fn even_steps(rounds: u16, is_first: bool) {
    let (mut first, mut second, mut steps) = (0, 0, 0u32);
    let target = if is_first { &mut first } else { &mut second };
    for _ in 0..rounds {
        steps += 2;
    }
    *target = steps;
    assert!(first != 1001); //~ proved assert
    assert!(second != 4); //~ unknown assert
}
