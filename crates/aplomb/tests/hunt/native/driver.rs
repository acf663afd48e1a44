//! Runs each generated program on many inputs. It is compiled with them, and is no part of the tests themselves.

use crate::sample::Random;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

const RUNS: usize = 1000;
/// How many of a program's runs are repeated on the interpreter and on the pure evaluator.
const SHOWN: usize = 3;

thread_local!(static LINE: Cell<u32> = const { Cell::new(0) });
thread_local!(static KIND: Cell<&'static str> = const { Cell::new("") });
thread_local!(static STATES: RefCell<BTreeMap<u32, (u32, Vec<u128>)>> = const { RefCell::new(BTreeMap::new()) });

/// Each line of a body starts with this, since some of std's panics do not name their caller.
pub fn at(line: u32) {
    LINE.set(line);
}

/// Notes the state at a probe. A later visit in the same run, or a later run, may take its place.
pub fn probe(line: u32, state: &[u128]) {
    STATES.with_borrow_mut(|states| {
        let (visits, kept) = states.entry(line).or_default();
        *visits += 1;
        if visits.is_power_of_two() || *visits % 37 == 0 {
            *kept = state.to_vec();
        }
    });
}

pub fn start() {
    std::panic::set_hook(Box::new(|info| {
        let kinds = [("zero", "divide"), ("overflow", "overflow"), ("index out of bounds", "index")];
        let (text, is_own) = (info.to_string(), info.location().is_some_and(|it| it.file().ends_with("native.rs")));
        let is_built_in = is_own && (text.contains("attempt to ") || text.contains("the len is"));
        KIND.set(kinds.iter().find(|(words, _)| is_built_in && text.contains(words)).map_or("any", |it| it.1));
    }));
}

/// Prints `KIND LINE CALL` for the first panic of each kind at each line, `result VALUE CALL` for a few runs that
/// return, and `state LINE VALUES` for each probe that is reached.
pub fn exercise<T: Copy + std::fmt::Display>(name: &str, cut: fn(u128) -> T, run: fn(T, T, usize, &[u8]) -> T) {
    let (mut random, mut seen, mut shown) = (Random(0x9e37_79b9_7f4a_7c15), Vec::new(), 0);
    for _ in 0..RUNS {
        let mut number = || match random.below(6) {
            0 | 1 => random.below(10) as u128,
            // Near the ends of the type, and of its quotients by small numbers.
            2 | 3 => {
                let high = u128::MAX >> (128 - 8 * size_of::<T>() + random.below(2));
                (high / [1, 1, 2 + random.below(9) as u128][random.below(3)]).wrapping_add(random.below(21) as u128).wrapping_sub(10)
            }
            _ => random.bits(),
        };
        let (a, b) = (cut(number()), cut(number()));
        let at = [random.below(7), random.below(7), 8 << random.below(5), random.bits() as usize][random.below(4)];
        let data: Vec<u8> = (0..random.below(7)).map(|_| random.bits() as u8).collect();
        let call = || format!("{name}::run({a}, {b}, {at}, &{data:?})");
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(a, b, at, &data))) {
            Ok(value) if shown < SHOWN => {
                shown += 1;
                println!("result {value} {}", call());
            }
            Err(_) if !seen.contains(&(LINE.get(), KIND.get())) => {
                seen.push((LINE.get(), KIND.get()));
                println!("{} {} {}", KIND.get(), LINE.get(), call());
            }
            _ => {}
        }
    }
    for (line, (_, state)) in STATES.take() {
        println!("state {line} {}", Vec::from_iter(state.iter().map(u128::to_string)).join(" "));
    }
}
