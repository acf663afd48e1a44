//! Random chains of iterators. Each closure may panic, and keeps a hash of the items that it has seen.

use crate::sample::Random;

const PRELUDE: &str = "
trait Byte: Copy { fn byte(self) -> u8; }
impl Byte for u8 { fn byte(self) -> u8 { self } }
impl Byte for i8 { fn byte(self) -> u8 { self as u8 } }
impl Byte for usize { fn byte(self) -> u8 { self as u8 } }
impl<T: Byte> Byte for &T { fn byte(self) -> u8 { (*self).byte() } }
impl Byte for &[u8] { fn byte(self) -> u8 { self[0] ^ self.len() as u8 } }
impl<A: Byte, B: Byte> Byte for (A, B) { fn byte(self) -> u8 { self.0.byte().wrapping_mul(3) ^ self.1.byte() } }
fn mix(hash: u32, byte: u8) -> u32 { hash.wrapping_mul(31).wrapping_add(byte as u32 + 1) }
fn see(seen: &mut u32, byte: u8) -> u8 { *seen = mix(*seen, byte); assert!(byte != 13); byte }
";

const FUNCTIONS: usize = 24;
const MAX_ADAPTORS: usize = 4;

const SOURCES: [&str; 10] = [
    "items.iter()",
    "items.iter().cloned()",
    "items.to_vec().into_iter()",
    "[c, b, a].into_iter()",
    "(a % 4..b % 9)",
    "(-((a % 4) as i8)..=(c % 5) as i8 - 1)",
    "\"chain\".bytes()",
    "items.chunks(1 + b as usize % 3)",
    "items.chunks_exact(1 + a as usize % 3)",
    "items.windows(1 + b as usize % 3)",
];

/// `SEE` is the item as a byte.
const CONSUMERS: [&str; 12] = [
    "fold(0, |hash, x| mix(hash, x.byte()))",
    "map(|x| x.byte()).sum::<u8>() as u32",
    "all(|x| SEE != c) as u32",
    "any(|x| x.byte() == 5) as u32",
    "find(|x| x.byte() > a).map_or(999, |x| x.byte() as u32)",
    "find_map(|x| SEE.checked_sub(4)).map_or(999, u32::from)",
    "position(|x| SEE == b).map_or(999, |at| at as u32)",
    "try_fold(240u8, |sum, x| sum.checked_add(SEE)).map_or(999, u32::from)",
    "count() as u32",
    "last().map_or(999, |x| x.byte() as u32)",
    "max_by_key(|x| x.byte() % 4).map_or(999, |x| x.byte() as u32)",
    "collect::<Vec<_>>().into_iter().fold(0, |hash, x| mix(hash, x.byte()))",
];

struct Chain {
    code: String,
    is_reversible: bool,
    knows_length: bool,
    /// The translation skips a function that zips or skips what has a closure.
    has_closure: bool,
}

impl Chain {
    fn adapt(&mut self, random: &mut Random, seen: &str) {
        let count = ["a as usize % 4", "b as usize % 5", "2"][random.below(3)];
        let adaptor = match random.below(10) {
            0 if self.is_reversible => "rev()".to_owned(),
            1 | 2 if !self.has_closure => format!("zip({})", SOURCES[random.below(SOURCES.len())]),
            3 if !self.has_closure => format!("skip({count})"),
            4 if !self.has_closure => format!("chain({})", self.code),
            5 => format!("take({count})"),
            6 => format!("step_by(1 + {count})"),
            7 => format!("map(|x| see(&mut {seen}, x.byte()) / 2)"),
            8 => format!("filter(|x| see(&mut {seen}, x.byte()) % 3 != 0)"),
            _ => "enumerate()".to_owned(),
        };
        let is = |names: &[&str]| names.iter().any(|name| adaptor.starts_with(name));
        self.is_reversible &= self.knows_length || is(&["rev", "chain", "map", "filter"]);
        self.knows_length &= !is(&["chain", "filter"]);
        self.has_closure |= is(&["map", "filter"]);
        self.code += &format!(".{adaptor}");
    }
}

pub fn program(seed: u64) -> String {
    let mut random = Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    PRELUDE.to_owned() + &String::from_iter((0..FUNCTIONS).map(|number| function(&mut random, number)))
}

fn function(random: &mut Random, number: usize) -> String {
    let code = SOURCES[random.below(SOURCES.len())].to_owned();
    let mut chain = Chain { code, is_reversible: true, knows_length: true, has_closure: false };
    for adaptor in 0..random.below(MAX_ADAPTORS + 1) {
        chain.adapt(random, &format!("seen.{adaptor}"));
    }
    let steps = match random.below(4) {
        0 => "if c % 2 == 0 { chain.next(); }",
        1 if chain.is_reversible => "chain.next_back(); chain.next();",
        _ => "",
    };
    let consumer = CONSUMERS[random.below(CONSUMERS.len())].replace("SEE", "see(&mut seen.4, x.byte())");
    format!(
        "#[allow(unused)]
pub fn check_{number}(a: u8, b: u8, c: u8) -> u32 {{
    let (items, mut seen) = (&[a, b, c, 5, a ^ b, 13, 0, 7][..c as usize % 9], (0u32, 0u32, 0u32, 0u32, 0u32));
    let mut chain = {};
    {steps}
    let result = chain.{consumer};
    result ^ seen.0 ^ seen.1 << 1 ^ seen.2 << 2 ^ seen.3 << 3 ^ seen.4 << 4
}}
",
        chain.code
    )
}
