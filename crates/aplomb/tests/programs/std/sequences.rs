//! Each function of slices and vectors that can panic, then the same call under its guard.

use std::collections::VecDeque;

pub fn range(a: &[u8], i: usize, j: usize) {
    let _ = &a[i..j]; //~ refuted range
}

pub fn guarded_range(a: &[u8], i: usize, j: usize) {
    if i <= j && j <= a.len() {
        let _ = &a[i..j]; //~ proved range
    }
}

pub fn inclusive_range(a: &[u8], j: usize) {
    let _ = &a[..=j]; //~ refuted range
}

pub fn guarded_inclusive_range(a: &[u8], j: usize) {
    if j < a.len() {
        let _ = &a[..=j]; //~ proved range
    }
}

pub fn element(v: Vec<u8>, i: usize) {
    let _ = v[i]; //~ refuted index
}

pub fn guarded_element(v: Vec<u8>, i: usize) {
    if i < v.len() {
        let _ = v[i]; //~ proved index
    }
}

pub fn first(a: &[u8]) {
    let _ = a.first().unwrap(); //~ refuted unwrap
}

pub fn guarded_first(a: &[u8]) {
    if !a.is_empty() {
        let _ = a.first().unwrap(); //~ proved unwrap
    }
}

pub fn split_at(a: &[u8], i: usize) {
    let _ = a.split_at(i); //~ refuted range
}

pub fn guarded_split_at(a: &[u8], i: usize) {
    if i <= a.len() {
        let _ = a.split_at(i); //~ proved range
    }
}

pub fn swap(a: &mut [u8], i: usize) {
    let _ = a.swap(0, i); //~ refuted index
}

pub fn guarded_swap(a: &mut [u8], i: usize) {
    if i < a.len() {
        let _ = a.swap(0, i); //~ proved index
    }
}

pub fn rotate(a: &mut [u8], i: usize) {
    let _ = a.rotate_right(i); //~ refuted range
}

pub fn guarded_rotate(a: &mut [u8], i: usize) {
    if i <= a.len() {
        let _ = a.rotate_right(i); //~ proved range
    }
}

pub fn copy_from_slice(a: &mut [u8], b: &[u8]) {
    let _ = a.copy_from_slice(b); //~ refuted call
}

pub fn guarded_copy_from_slice(a: &mut [u8], b: &[u8]) {
    if a.len() == b.len() {
        let _ = a.copy_from_slice(b); //~ proved call
    }
}

pub fn copy_within(a: &mut [u8], to: usize) {
    let _ = a.copy_within(..0, to); //~ refuted range
}

pub fn guarded_copy_within(a: &mut [u8], to: usize) {
    if to <= a.len() {
        let _ = a.copy_within(..0, to); //~ proved range
    }
}

pub fn to_array(a: &[u8]) {
    let _ = <[u8; 2]>::try_from(a).unwrap(); //~ refuted unwrap
}

pub fn guarded_to_array(a: &[u8]) {
    if a.len() == 2 {
        let _ = <[u8; 2]>::try_from(a).unwrap(); //~ proved unwrap
    }
}

pub fn chunks(a: &[u8], n: usize) {
    let _ = a.chunks(n); //~ refuted call
}

pub fn guarded_chunks(a: &[u8], n: usize) {
    if n > 0 {
        let _ = a.chunks(n); //~ proved call
    }
}

pub fn windows(a: &[u8], n: usize) {
    let _ = a.windows(n); //~ refuted call
}

pub fn guarded_windows(a: &[u8], n: usize) {
    if n > 0 {
        let _ = a.windows(n); //~ proved call
    }
}

pub fn step_by(n: usize) {
    let _ = (0..9).step_by(n); //~ refuted call
}

pub fn guarded_step_by(n: usize) {
    if n > 0 {
        let _ = (0..9).step_by(n); //~ proved call
    }
}

pub fn count_from(a: u8) {
    let _ = (a..).next(); //~ refuted overflow
}

pub fn guarded_count_from(a: u8) {
    if a < 255 {
        let _ = (a..).next(); //~ proved overflow
    }
}

pub fn enumerate(n: usize) {
    let _ = (0u128..).enumerate().nth(n); //~ refuted overflow
}

pub fn guarded_enumerate(n: usize) {
    if n < usize::MAX {
        let _ = (0u128..).enumerate().nth(n); //~ proved overflow
    }
}

pub fn count(n: u128) {
    let _ = (0..n).count(); //~ refuted overflow
}

pub fn guarded_count(n: u128) {
    if n < 1000 {
        let _ = (0..n).count(); //~ proved overflow
    }
}

pub fn with_capacity(n: usize) {
    let _ = Vec::<u32>::with_capacity(n); //~ refuted call
}

pub fn guarded_with_capacity(n: usize) {
    if n < 1000 {
        let _ = Vec::<u32>::with_capacity(n); //~ proved call
    }
}

pub fn repeated(n: usize) {
    let _ = vec![0u16; n]; //~ refuted call
}

pub fn guarded_repeated(n: usize) {
    if n < 1000 {
        let _ = vec![0u16; n]; //~ proved call
    }
}

pub fn collect(n: usize) {
    let _ = (0..n).collect::<Vec<_>>(); //~ refuted call
}

pub fn guarded_collect(n: usize) {
    if n < 1000 {
        let _ = (0..n).collect::<Vec<_>>(); //~ proved call
    }
}

pub fn reserve(v: &mut Vec<u8>, n: usize) {
    let _ = v.reserve(n); //~ refuted call
}

pub fn guarded_reserve(v: &mut Vec<u8>, n: usize) {
    if v.len() < 1000 && n < 1000 {
        let _ = v.reserve(n); //~ proved call
    }
}

pub fn resize(v: &mut Vec<u8>, n: usize) {
    let _ = v.resize(n, 0); //~ refuted call
}

pub fn guarded_resize(v: &mut Vec<u8>, n: usize) {
    if n < 1000 {
        let _ = v.resize(n, 0); //~ proved call
    }
}

pub fn insert(v: &mut Vec<u8>, i: usize) {
    let _ = v.insert(i, 0); //~ refuted index
}

pub fn guarded_insert(v: &mut Vec<u8>, i: usize) {
    if i <= v.len() {
        let _ = v.insert(i, 0); //~ proved index
    }
}

pub fn remove(v: &mut Vec<u8>, i: usize) {
    let _ = v.remove(i); //~ refuted index
}

pub fn guarded_remove(v: &mut Vec<u8>, i: usize) {
    if i < v.len() {
        let _ = v.remove(i); //~ proved index
    }
}

pub fn swap_remove(v: &mut Vec<u8>, i: usize) {
    let _ = v.swap_remove(i); //~ refuted index
}

pub fn guarded_swap_remove(v: &mut Vec<u8>, i: usize) {
    if i < v.len() {
        let _ = v.swap_remove(i); //~ proved index
    }
}

pub fn split_off(v: &mut Vec<u8>, i: usize) {
    let _ = v.split_off(i); //~ refuted range
}

pub fn guarded_split_off(v: &mut Vec<u8>, i: usize) {
    if i <= v.len() {
        let _ = v.split_off(i); //~ proved range
    }
}

pub fn drain(v: &mut Vec<u8>, i: usize) {
    let _ = v.drain(..i); //~ refuted range
}

pub fn guarded_drain(v: &mut Vec<u8>, i: usize) {
    if i <= v.len() {
        let _ = v.drain(..i); //~ proved range
    }
}

pub fn deque(v: Vec<u8>, i: usize) {
    let _ = VecDeque::from(v)[i]; //~ refuted index
}

pub fn guarded_deque(v: Vec<u8>, i: usize) {
    if i < v.len() {
        let _ = VecDeque::from(v)[i]; //~ proved index
    }
}
