#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{all, both_ends, Random};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::{Hash, Hasher};

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

struct Recorder(Vec<u8>);

impl Hasher for Recorder {
    fn finish(&self) -> u64 {
        0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }
}

macro_rules! maps {
    ($items:ident, $key:ident: $($map:ident $set:ident)*) => {$(
        let mut map: $map<u8, usize> = $items.iter().copied().zip(0..).collect();
        show!(map.get(&$key), map.insert($key, 9), map[&$key], map.remove(&2), map.contains_key(&3), map.len());
        *map.entry(4).and_modify(|value| *value *= 2).or_default() += 1;
        map.values_mut().for_each(|value| *value += 1);
        map.retain(|&key, _| key != 0);
        show!(sorted(&map), sorted(map.keys()), map == map.clone(), map == $map::from([(1, 1)]),
            sorted(map.into_values()));
        let mut set: $set<String> = $items.iter().map(u8::to_string).collect();
        show!(set.insert($key.to_string()), set.contains("1"), set.remove("2"), set.is_subset(&$set::new()),
            sorted(set));
    )*};
}

pub fn main() {
    let mut random = Random(6);
    for _ in 0..15 {
        let (items, key) = (random.numbers(), random.below(6) as u8);
        maps!(items, key: HashMap HashSet BTreeMap BTreeSet);
        let mut tree = BTreeMap::from_iter(items.iter().map(|&item| (item, ())));
        show!(both_ends(tree.range(key..=5)), all(tree.range(..key)), tree.pop_first(), tree.split_off(&3), tree);
        let mut deque = VecDeque::from(items.clone());
        show!(deque.push_front(7), deque.push_back(8), deque.rotate_left(1), deque[1], deque.remove(key.into()), deque);
        show!(deque.pop_front(), deque.back(), both_ends(deque.iter()), all(deque.drain(..deque.len() / 2)), deque);
        let mut heap = BinaryHeap::from(items);
        show!(heap.push(key), heap.pop(), heap.peek(), heap.into_sorted_vec());
    }
    let (a, b) = (HashSet::from([1, 2, 3]), HashSet::from([2, 4]));
    show!(sorted(a.difference(&b)), sorted(a.intersection(&b)));
    let mut map = HashMap::from([(1, 'a')]);
    if let Entry::Occupied(entry) = map.entry(1) {
        show!(entry.remove_entry(), map);
    }
    let mut recorder = Recorder(Vec::new());
    (1u8, -2i16, "é", Some('a'), [3u16, 4], vec![true], Ok::<u8, ()>(1)).hash(&mut recorder);
    show!(recorder.0);
}

//@ impure: the order of a hash table
