//! Items of sequences and measures of lists, which must not outlast a write or cut off a run.

pub fn written_at_another_index(items: &mut [u8; 20], i: usize, j: usize) -> u8 {
    items[i % 20] = 1;
    items[j % 20] = 0;
    100 / items[i % 20] //~ panics: written_at_another_index(&mut [1; 20], 3, 23)
}

pub fn written_in_one_branch(mut items: Vec<u8>, clears: bool) -> u8 {
    items.insert(0, 1);
    if clears {
        items.insert(0, 0);
    }
    100 / items[0] //~ panics: written_in_one_branch(vec![], true)
}

pub fn shifted_by_a_removal(mut items: Vec<u8>) -> u8 {
    if items.len() < 3 || items[1] == 0 {
        return 0;
    }
    items.remove(0);
    100 / items[1] //~ panics: shifted_by_a_removal(vec![1, 1, 0])
}

pub fn written_in_a_loop(count: usize) -> u8 {
    let mut items = [1u8; 3];
    for at in 0..count {
        items[at % 3] = (at != 1) as u8;
    }
    100 / items[1] //~ panics: written_in_a_loop(2)
}

fn fill(items: &mut [u8], at: usize) {
    if at + 1 < items.len() {
        items[at] = 1;
        fill(items, at + 1);
    }
}

/// What holds of the item that was read last says nothing of another.
pub fn all_but_the_last(items: &mut [u8]) -> u8 {
    fill(items, 0);
    let [first, .., last] = *items else { return 0 };
    first / last //~ panics: all_but_the_last(&mut [0, 0])
}

/// On one path the length and the item are out of range, and in a variant that is not there.
pub fn absent_sequence(count: u8, rounds: u8) -> u8 {
    let mut items = if count > 0 { Some([count - 1; 2]) } else { None };
    for _ in 0..rounds {
        items = items.map(|[a, b]| [b, a]);
    }
    100 / count //~ panics: absent_sequence(0, 1)
}

pub enum List {
    Nil,
    Cons(i8, Box<List>),
}

fn length(list: &List) -> u64 {
    if let List::Cons(_, rest) = list { length(rest).saturating_add(1) } else { 0 }
}

fn cut(list: &mut List) {
    match list {
        List::Cons(0, _) => *list = List::Nil,
        List::Cons(_, rest) => cut(rest),
        List::Nil => {}
    }
}

pub fn shortened(mut list: List) {
    let before = length(&list);
    cut(&mut list);
    assert!(length(&list) == before); //~ panics: shortened(List::Cons(0, Box::new(List::Nil)))
}

/// Lists with equal measures may differ.
pub fn same_measures(flips: bool) {
    let pair = |a, b| List::Cons(a, Box::new(List::Cons(b, Box::new(List::Nil))));
    let mut list = pair(1, 2);
    while flips && matches!(list, List::Cons(1, _)) {
        list = pair(2, 1);
    }
    assert!(matches!(list, List::Cons(1, _))); //~ panics: same_measures(true)
}
