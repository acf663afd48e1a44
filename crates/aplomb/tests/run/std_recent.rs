//! What came to std after the oldest release that we support.

#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{Random, all};
use std::path::Path;

pub fn main() {
    let mut text = String::from("aé");
    show!(text.extend_from_within(1..), text, String::try_from(vec![97]), String::try_from(vec![255]));
    let mut random = Random(13);
    for _ in 0..60 {
        let mut numbers = random.numbers();
        let start = random.below(numbers.len() + 1);
        show!(all(numbers.extract_if(start.., |number| *number % 2 == 0).take(2)), numbers, numbers.as_chunks::<3>());
        show!(numbers.as_chunks_mut::<2>().0.reverse(), numbers);
        let path = random.text(&["/", ".", "a"]);
        show!(Path::new(&path).with_added_extension("x"), Path::new(&path).with_added_extension(""), *Path::new(&path) == *"a");
    }
}

//@ since: 1.92
//@ impure: raw pointer
