//! Seeded structs that store indices, counts, shared state, floats and addresses.
//!
//! Each has a few methods, most of which keep the invariant that one would expect. Its probes stand where that
//! invariant is broken, so they are reached only if one of the other methods was drawn.

use crate::program::Line;
use crate::sample::Random;

const METHODS: usize = 4;

const PRELUDE: &str = "
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
struct Node { next: usize, up: Option<usize>, links: Vec<usize> }

fn clear(cell: &AtomicU8, depth: u8) { if depth > 0 { clear(cell, depth - 1) } else { cell.store(9, Relaxed) } }
";

struct Theme {
    /// The fields, and their first values. `LEVEL` is a static of the struct's own.
    fields: [&'static str; 2],
    careful: &'static [&'static str],
    careless: &'static [&'static str],
    /// Each opens a block that runs only if the invariant is broken.
    broken: &'static [&'static str],
}

const THEMES: [Theme; 4] = [
    Theme {
        fields: ["nodes: Vec<Node>", "nodes: Vec::new()"],
        careful: &[
            "let id = self.nodes.len(); self.nodes.push(Node { next: id, up: (at < id).then_some(at), links: vec![id] })",
            "if at < self.nodes.len() { self.nodes[0].links.push(at) }",
            "if at < self.nodes.len() { for node in &mut self.nodes { node.next = at } }",
            "if let Some(node) = self.nodes.get(at) { let copy = node.clone(); self.nodes.push(copy) }",
            "self.nodes.reverse()",
            "if let Some(node) = self.nodes.last_mut() { node.up = Some(node.next) }",
        ],
        careless: &[
            "self.nodes.pop();",
            "if at < self.nodes.len() { self.nodes.swap_remove(at); }",
            "let id = self.nodes.len(); self.nodes.iter_mut().for_each(|node| node.up = Some(id))",
            "if let Some(link) = self.nodes.first_mut().and_then(|node| node.links.last_mut()) { *link += at }",
            "for node in &mut self.nodes { if let Some(up) = &mut node.up { *up += 1 } }",
        ],
        broken: &[
            "if self.nodes.iter().any(|node| node.next >= self.nodes.len()) {",
            "if self.nodes.iter().any(|node| node.up.is_some_and(|up| up >= self.nodes.len())) {",
            "if self.nodes.iter().any(|node| node.links.iter().any(|&it| it >= self.nodes.len())) {",
        ],
    },
    Theme {
        fields: ["slots: Vec<Option<u8>>, used: usize", "slots: vec![None; 2], used: 0"],
        careful: &[
            "self.slots.push(Some(1)); self.used += 1",
            "self.slots.insert(0, None)",
            "if self.slots.get_mut(at).and_then(Option::take).is_some() { self.used -= 1 }",
            "if let Some(slot) = self.slots.get_mut(at) { if slot.replace(2).is_none() { self.used += 1 } }",
            "if let Some(Some(_)) = self.slots.pop() { self.used -= 1 }",
            "self.slots.clear(); self.used = 0",
        ],
        careless: &[
            "self.slots.truncate(at)",
            "if let Some(slot) = self.slots.get_mut(at) { *slot = Some(3) }",
            "self.slots.iter_mut().skip(at).for_each(|slot| *slot = None)",
            "if at < self.slots.len() { self.slots.remove(at); }",
            "if let [first, .., last] = &mut self.slots[..] { *first = *last }",
        ],
        broken: &[
            "if self.used > self.slots.len() {",
            "if self.used == 0 && self.slots.iter().any(Option::is_some) {",
            "if self.used == self.slots.len() && self.slots.iter().any(Option::is_none) {",
        ],
    },
    Theme {
        fields: [
            "own: AtomicU8, shared: Arc<AtomicU8>, spare: Arc<AtomicU8>, locked: Mutex<Vec<u8>>",
            "own: AtomicU8::new(0), shared: Arc::default(), spare: Arc::default(), locked: Mutex::new(vec![0])",
        ],
        careful: &[
            "self.own.store(at as u8 % 3, Relaxed); self.spare.store(9, Relaxed)",
            "self.shared.store(self.own.swap(LEVEL.load(Relaxed), Relaxed), Relaxed); self.spare.store(8, Relaxed)",
            "LEVEL.fetch_max(2, Relaxed); self.shared = Arc::new(AtomicU8::new(1))",
            "let mut locked = self.locked.lock().unwrap(); locked.clear(); locked.push(1)",
            "let copy = self.shared.clone(); copy.store(1, Relaxed)",
        ],
        careless: &[
            "self.spare = self.shared.clone(); self.spare.store(7, Relaxed)",
            "std::mem::swap(&mut self.shared, &mut self.spare); self.shared.store(7, Relaxed)",
            "[&self.own, &LEVEL, &*self.shared][at % 3].store(9, Relaxed)",
            "clear(if at > 1 { &self.own } else { &LEVEL }, 2)",
            "let cell = AtomicU8::new(0); cell.fetch_add(at as u8, Relaxed); self.own = cell",
            "self.locked.get_mut().unwrap().pop();",
            "let mut locked = self.locked.lock().unwrap(); locked.pop(); if at > 0 { locked.push(0) }",
            "let call: Box<dyn Fn()> = { let copy = self.shared.clone(); Box::new(move || copy.store(5, Relaxed)) }; call()",
        ],
        broken: &[
            "if self.own.load(Relaxed) > 2 {",
            "if self.shared.load(Relaxed) > 2 {",
            "if LEVEL.load(Relaxed) > 2 {",
            "if self.locked.lock().unwrap().is_empty() {",
        ],
    },
    Theme {
        fields: [
            "at: *const u8, end: *const u8, bucket: usize",
            "at: TEXT.as_ptr(), end: TEXT.as_ptr_range().end, bucket: 0",
        ],
        careful: &[
            "if self.at < self.end { self.at = unsafe { self.at.add(1) } }",
            "if self.end as usize - self.at as usize > at { self.end = unsafe { self.end.sub(at) } }",
            "self.bucket = ((at as f32 / 3.0).clamp(0.0, 1.0) * 7.0) as usize",
            "self.bucket = (at as f64 - 2.0).sqrt().min(3.0).round() as usize",
        ],
        careless: &[
            "self.at = self.at.wrapping_add(at)",
            "std::mem::swap(&mut self.at, &mut self.end)",
            "self.bucket = (1.0 / (at as f32 - 1.0)).abs() as usize",
            "let ratio = 0.0 / at as f64; self.bucket = if ratio <= 1.0 { 0 } else { 8 }",
        ],
        broken: &["if self.at > self.end {", "if self.bucket > 7 {"],
    },
];

pub fn generate(seed: u64, types: usize) -> Vec<Line> {
    let mut random = Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut lines = Vec::from_iter(PRELUDE.lines().map(|line| Line::Code(line.to_owned())));
    lines.push(Line::Code("static TEXT: [u8; 6] = [0; 6];".to_owned()));
    for number in 0..types {
        let Theme { fields: [fields, first], careful, careless, broken } = &THEMES[number % THEMES.len()];
        let mut code = |text: String| lines.push(Line::Code(text.replace("LEVEL", &format!("LEVEL{number}"))));
        code("static LEVEL: AtomicU8 = AtomicU8::new(0);".to_owned());
        code(format!("pub struct Store{number} {{ {fields} }}"));
        code(format!("impl Store{number} {{ pub fn new() -> Self {{ Self {{ {first} }} }}"));
        for method in 0..METHODS {
            let body = match method {
                0 => careful[0],
                1 => careless[random.below(careless.len())],
                _ => careful[random.below(careful.len())],
            };
            code(format!("pub fn step{method}(&mut self, at: usize) {{ {body} }}"));
        }
        for (position, test) in broken.iter().enumerate() {
            let test = test.replace("LEVEL", &format!("LEVEL{number}"));
            lines.push(Line::Code(format!("pub fn look{position}(&self, probe: usize) {{ {test}")));
            lines.push(Line::Probe(vec!["1".to_owned()]));
            lines.push(Line::Code("} }".to_owned()));
        }
        lines.push(Line::Code("}".to_owned()));
    }
    lines
}

/// Statements that take each struct through many sequences of its methods.
pub fn calls(types: usize) -> String {
    let exercise = |number: usize| {
        let steps = Vec::from_iter((0..METHODS).map(|method| format!("Store{number}::step{method}"))).join(", ");
        let looks =
            String::from_iter((0..THEMES[number % THEMES.len()].broken.len()).map(|it| format!("store.look{it}(0); ")));
        format!(
            "for start in 0..4096usize {{ let _ = std::panic::catch_unwind(|| {{ let mut store = Store{number}::new();
                for code in [start % 16, start / 16 % 16, start / 256, start % 13] {{ [{steps}][code % 4](&mut store, code / 4); {looks} }}
            }}); }}"
        )
    };
    (0..types).map(exercise).collect()
}
