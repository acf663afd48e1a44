//! Runs each generated program on many inputs. It is compiled with them, and is no part of the tests themselves.

use crate::sample::Random;
use std::cell::Cell;

const RUNS: usize = 400;
/// How many of a program's runs are repeated on the interpreter and on the pure evaluator.
const SHOWN: usize = 3;

thread_local!(static LINE: Cell<u32> = const { Cell::new(0) });

pub fn start() {
    std::panic::set_hook(Box::new(|info| LINE.set(info.location().filter(|it| it.file().ends_with("native.rs")).map_or(0, |it| it.line()))));
}

/// Prints `panic LINE CALL` for the first panic at each line, and `result VALUE CALL` for a few runs that return.
pub fn exercise<T: Copy + std::fmt::Display>(name: &str, cut: fn(u128) -> T, run: fn(T, T, usize, &[u8]) -> T) {
    let (mut random, mut lines, mut shown) = (Random(0x9e37_79b9_7f4a_7c15), Vec::new(), 0);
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
            Err(_) if !lines.contains(&LINE.get()) => {
                lines.push(LINE.get());
                println!("panic {} {}", LINE.get(), call());
            }
            _ => {}
        }
    }
}
