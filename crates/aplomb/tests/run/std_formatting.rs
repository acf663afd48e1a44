#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use std::collections::BTreeMap;
use std::fmt::{self, Write};

#[derive(Debug)]
#[allow(dead_code)]
enum Shape {
    Dot,
    Pair(i8, &'static str),
    Wide { a: u8, b: (u8,), c: [u8; 0], d: Option<Box<Shape>>, e: char, f: BTreeMap<u8, Vec<u8>> },
}

struct Options;

impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let options = (f.width(), f.precision(), f.fill(), f.align(), f.alternate(), f.sign_plus());
        write!(f, "{options:?}")?;
        f.debug_struct("Open").field("x", &1).finish_non_exhaustive()?;
        f.pad("padded")
    }
}

/// Refuses text once it is full.
struct Small(String);

impl Write for Small {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > 5 {
            Err(fmt::Error)
        } else {
            self.0.write_str(text)
        }
    }
}

pub fn main() {
    for (n, width) in [(0i16, 0), (7, 3), (-7, 6), (i16::MIN, 9), (255, 12)] {
        println!("{n}|{n:width$}|{n:<width$}|{n:*^width$}|{n:+0width$}|{n:#x}|{n:#0width$X}|{n:o}|{n:#b}|{n:02x?}");
        println!("{0:1$}|{0:é>1$.2}|{2:^1$}|{3:1$}|{4:>1$?}", "añb", width, 'c', true, ());
    }
    let f = BTreeMap::from([(1, vec![2, 3])]);
    let wide = Shape::Wide { a: 1, b: (2,), c: [], d: Some(Box::new(Shape::Pair(-1, "a\n\"'"))), e: '\'', f };
    println!("{wide:?} {wide:#?} {:#?}", Shape::Dot);
    println!("{Options} {Options:-^+9.3} {Options:#}", Options = Options);
    let mut small = Small(String::new());
    show!(write!(small, "{}{}", 123, 'é'), write!(small, "{}", 4), small.0, format!("{{{}}}", format_args!("{:3}", 1)));
    let error: Box<dyn std::error::Error + Send + Sync> = "broken".into();
    show!(error.to_string(), error.source().is_none(), "x".parse::<u8>().map_err(Box::<dyn std::error::Error>::from));
}
//@ since: 1.93
