//@ flags: --engines horn --overflow unbounded

pub enum Chain {
    End,
    Link(i64, Box<Chain>),
}

fn total(chain: &Chain) -> i64 {
    if let Chain::Link(weight, rest) = chain { *weight + total(rest) } else { 0 }
}

fn links(chain: &Chain) -> i64 {
    if let Chain::Link(_, rest) = chain { links(rest) + 1 } else { 0 }
}

fn lighten(chain: &mut Chain) {
    if let Chain::Link(weight, rest) = chain {
        lighten(rest);
        *weight -= 2;
    }
}

pub fn lightened(mut chain: Chain) {
    let before = total(&chain);
    lighten(&mut chain);
    assert!(total(&chain) + 2 * links(&chain) == before); //~ proved assert
    assert!(total(&chain) < before); //~ unknown assert
}

pub fn reversed(mut chain: Chain) {
    let (before, mut turned) = (total(&chain), Chain::End);
    while let Chain::Link(weight, rest) = chain {
        (turned, chain) = (Chain::Link(weight, Box::new(turned)), *rest);
    }
    assert!(total(&turned) == before); //~ proved assert
    assert!(links(&turned) < 2); //~ unknown assert
}

pub struct Node {
    pub key: i64,
    pub left: Option<Box<Node>>,
    pub right: Option<Box<Node>>,
}

fn count(tree: &Option<Box<Node>>) -> i64 {
    match tree {
        Some(node) => count(&node.left) + count(&node.right) + 1,
        None => 0,
    }
}

pub fn inserted(mut tree: Option<Box<Node>>, key: i64) {
    let before = count(&tree);
    let mut slot = &mut tree;
    while let Some(node) = slot {
        slot = if key < node.key { &mut node.left } else { &mut node.right };
    }
    *slot = Some(Box::new(Node { key, left: None, right: None }));
    assert!(count(&tree) == before + 1); //~ proved assert
    assert!(count(&tree) == 1); //~ unknown assert
}

fn transfer(amount: i64, from: &mut i64, to: &mut i64) {
    if amount > 0 {
        assert!(*from > 0); //~ proved assert
        assert!(*to < 3); //~ unknown assert
        *from -= 1;
        *to += 1;
        transfer(amount - 1, from, to);
    }
}

pub fn transferred(mut from: i64) {
    let (before, mut to) = (from, 0);
    transfer(from, &mut from, &mut to);
    assert!(from + to == before); //~ proved assert
}

fn halve(value: i64, depth: i64) -> i64 {
    if depth == 0 { 100 / value } else { halve(value, depth - 1) } //~ unknown divide
}

/// A check must hold in every context.
pub fn two_contexts(depth: i64) -> i64 {
    halve(1, depth) + halve(0, depth)
}
