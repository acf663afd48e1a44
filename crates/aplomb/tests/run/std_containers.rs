//! Operations on two collections, conversions among containers, and views of them.

#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{Random, all};
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, IoSlice, Read, Seek};
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::rc::Rc;

#[derive(Debug, Default)]
struct Recorder(Vec<Vec<u8>>);

impl Hasher for Recorder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.push(bytes.to_vec());
    }

    fn finish(&self) -> u64 {
        0
    }
}

fn hashed(value: impl Hash) -> Recorder {
    let mut recorder = Recorder::default();
    value.hash(&mut recorder);
    recorder
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    BinaryHeap::from_iter(items).into_sorted_vec()
}

fn sets(left: &[u8], right: &[u8]) {
    let (mut a, mut b) = (BTreeSet::new(), BTreeSet::from_iter(right.iter().copied()));
    a.extend(left);
    show!(all(a.union(&b)), all(a.intersection(&b)), all(a.difference(&b)), all(a.symmetric_difference(&b)));
    show!(&a | &b, &a & &b, &a - &b, &a ^ &b, a.union(&b).size_hint(), a.cmp(&b), a < b, hashed(&a));
    show!(a.append(&mut b), a.split_off(&3), a, b);

    let (mut a, b) = (HashSet::<u8>::new(), HashSet::from_iter(right.iter().copied()));
    a.extend(left);
    show!(sorted(a.union(&b)), sorted(a.symmetric_difference(&b)), a.union(&b).size_hint());
    show!(sorted(&a | &b), sorted(&a & &b), sorted(&a - &b), sorted(&a ^ &b), sorted(a.drain()), a);
}

fn maps(left: &[u8], right: &[u8]) {
    let (mut a, mut b): (BTreeMap<u8, u8>, BTreeMap<u8, u8>) =
        (left.iter().copied().zip(0..).collect(), right.iter().copied().zip(10..).collect());
    let mut table = HashMap::<u8, u8>::new();
    table.extend(&a);
    show!(table.entry(2).key(), table.entry(3).or_insert_with_key(|key| key * 9), table.try_reserve(1));
    show!(a.cmp(&b), hashed(&a), a.append(&mut b), a, b);
    show!(a.first_entry().map(|entry| entry.remove()), a.last_entry().map(|entry| *entry.key()));
}

fn sequences(left: &[u8], right: &[u8]) {
    let mut deque = VecDeque::from(left.to_vec());
    show!(deque.swap_remove_back(1), deque.swap_remove_front(2), hashed(&deque), all(deque.range_mut(..)));
    show!(VecDeque::from(Vec::from_iter(BTreeSet::from_iter(left))).binary_search(&&3));
    let mut heap = BinaryHeap::from([2, 7]);
    show!(heap.append(&mut right.to_vec().into()), heap.retain(|&item| item != 2), heap.peek(), sorted(heap.drain()));
    show!(left.is_sorted_by(|a, b| a >= b), Box::<[u8; 3]>::try_from(left.to_vec()), Rc::<[u8]>::from_iter(left.to_vec()));
    show!(Box::<[u8; 2]>::try_from(Box::<[u8]>::from(Cow::from(right))), Cow::<[u8]>::from_iter(right.to_vec()));
    show!(left.first().as_slice());
    if !left.is_empty() {
        show!(left.to_vec().select_nth_unstable_by_key(0, |&item| 9 - item).1);
    }
}

fn text_and_streams() {
    let mut text = String::from("aébc");
    show!(all(text.drain(..4).rev()), text, text.chars().collect::<Box<str>>());
    let mut slices = [IoSlice::new(b"ab"), IoSlice::new(b""), IoSlice::new(b"cde")];
    let mut rest = &mut slices[..];
    show!(IoSlice::advance_slices(&mut rest, 3), rest, rest[0].len(), IoSlice::advance_slices(&mut rest, 2), rest);
    show!(all(io::BufReader::with_capacity(64, &b"a\nbc\nd"[..]).take(3).lines()));
    show!(Box::new(io::Cursor::new([0; 4])).seek(io::SeekFrom::End(-1)));
    let mut error = io::Error::other(std::fmt::Error);
    show!(error.get_mut().is_some(), error.downcast::<std::num::ParseIntError>().unwrap_err().downcast::<std::fmt::Error>());
    for text in ["1.2.3.4:080", "1.2.3.4", "1.2.3.4:+1", "1.2.3.4:65536", "[::1]:2", "[1::%3]:4", "[::1%]:2", "::1:2"] {
        show!(text.parse::<SocketAddr>().map(|address| (address, address.ip(), address.port())), text.parse::<SocketAddrV4>());
    }
    show!(SocketAddr::from((Ipv4Addr::LOCALHOST, 80)).to_string());
}

fn cells() {
    let mut numbers = [1, 2, 3];
    let cells = Cell::from_mut(&mut numbers[..]).as_slice_of_cells();
    cells[0].set(cells[2].get());
    let cell = RefCell::new(numbers);
    show!(Ref::filter_map(cell.borrow(), |all| all.first()).ok(), Ref::filter_map(cell.borrow(), |all| all.get(3)).err());
    show!(OnceCell::<u8>::new(), OnceCell::from(1), std::sync::RwLock::from(2), Rc::pin(3), Rc::<[u8]>::from([4, 5]));
    let mut vec = Vec::<u8>::with_capacity(2);
    vec.spare_capacity_mut()[0].write(6);
    show!(unsafe { vec.set_len(1) }, vec, unsafe { std::mem::transmute_copy::<[u8; 2], u8>(&[7, 8]) });
    show!(i8::MIN.overflowing_rem(-1), 100u8.checked_ilog(3), 1u8.overflowing_add_signed(-2));
    show!(unsafe { (-2.7f64).to_int_unchecked::<i8>() });
    #[cfg(target_arch = "x86_64")]
    #[allow(unused_unsafe, reason = "older releases need it")]
    unsafe {
        use std::arch::x86_64::{_addcarry_u64, _subborrow_u32};
        let (mut sum, mut difference) = (0, 0);
        show!(_addcarry_u64(2, u64::MAX, 0, &mut sum), sum, _subborrow_u32(1, 5, 5, &mut difference), difference);
    }
}

pub fn main() {
    let mut random = Random(11);
    for _ in 0..40 {
        let (left, right) = (random.numbers(), random.numbers());
        sets(&left, &right);
        maps(&left, &right);
        sequences(&left, &right);
    }
    text_and_streams();
    cells();
}

//@ impure: the order of a hash table
