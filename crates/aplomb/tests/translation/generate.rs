//! Random programs that move mutable borrows about, through branches, loops and calls.
//!
//! They pass the borrow checker by construction. Within a *scope*, each owner is lent to one of a fixed set of variables,
//! and each statement only permutes the borrows among those, or walks one down a list. After the scope, the owners are
//! read.

use crate::sample::Random;

const PRELUDE: &str = "
struct Node { key: u8, next: Option<Box<Node>> }
struct Holder<'a> { held: &'a mut u8, spare: Option<&'a mut u8>, count: u8 }
impl<'a> Holder<'a> {
    fn touch(&mut self) { self.count ^= *self.held; if let Some(it) = &mut self.spare { **it ^= self.count } }
    fn turn(&mut self) { if let Some(it) = &mut self.spare { std::mem::swap(it, &mut self.held) } }
    fn pick(&mut self) -> &mut u8 { match &mut self.spare { Some(it) if self.count % 2 == 0 => it, _ => self.held } }
    fn trade(&mut self, new: &'a mut u8) -> &'a mut u8 { std::mem::replace(&mut self.held, new) }
}
fn list(key: u8, length: u8) -> Node { Node { key, next: (length > 0).then(|| Box::new(list(key / 2, length - 1))) } }
fn sum(node: &Node) -> u32 { u32::from(node.key) + 3 * node.next.as_deref().map_or(0, sum) }
fn choose<'a, T>(first: bool, x: &'a mut T, y: &'a mut T) -> &'a mut T { if first { x } else { y } }
fn order<'a>(x: &'a mut u8, y: &'a mut u8) -> (&'a mut u8, &'a mut u8) { if *x < *y { (x, y) } else { (y, x) } }
fn behead(items: &mut [u8]) -> (Option<&mut u8>, &mut [u8]) {
    match items { [first, rest @ ..] => (Some(first), rest), [] => (None, &mut []) }
}
";

const FUNCTIONS: usize = 6;

struct Generator {
    random: Random,
    code: String,
    /// How many loops are open.
    loops: usize,
    names: usize,
}

pub fn program(seed: u64) -> String {
    let random = Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut generator = Generator { random, code: PRELUDE.to_owned(), loops: 0, names: 0 };
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    generator.code
}

impl Generator {
    fn line(&mut self, line: &str) {
        self.code += line;
        self.code.push('\n');
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.below(choices.len())]
    }

    /// The scope is a function of its own or lies in its caller, and may hand one borrow on.
    fn function(&mut self, number: usize) {
        let params = "mut p: &'a mut u8, mut q: &'a mut u8, mut o: Option<&'a mut u8>, mut h: Holder<'a>, \
                      mut n: &'a mut Node, mut s: &'a mut [u8], mut k: u8";
        let holder = "Holder { held: &mut x, spare: (b > 2).then_some(&mut y), count: 1 }";
        let args = format!(
            "&mut a, &mut pair.0, (c % 2 == 0).then_some(&mut pair.1), {holder}, &mut node, &mut items[1..], c"
        );
        let owners = "let (mut x, mut y, mut pair, mut node, mut items) = (1, b, (b, c), list(a, 3), [c, 2, b, 3, a]);";
        let header = format!("pub fn check_{number}(mut a: u8, b: u8, c: u8) -> u32 {{ {owners}");
        let result = self.pick(&["p", "h.held", "&mut n.key", "o.unwrap_or(q)"]);
        if self.random.below(2) == 0 {
            self.line(&format!("fn scope_{number}<'a>({params}) -> &'a mut u8 {{"));
            self.block(3, "return p");
            self.line(&format!("{result} }}\n{header} *scope_{number}({args}) ^= 64;"));
        } else {
            self.line(&format!(
                "{header} let (mut p, mut q, mut o, mut h, mut n, mut s, mut k) = ({args}); *'scope: {{"
            ));
            self.block(3, "break 'scope p");
            self.line(&format!("{result} }} ^= 64;"));
        }
        self.line("items.iter().chain(&[a, x, y, pair.0, pair.1]).fold(sum(&node), |s, &it| s.wrapping_mul(31) ^ it as u32) }");
    }

    fn place(&mut self) -> &'static str {
        self.pick(&["*p", "*q", "*h.held", "h.count", "n.key", "k", "*h.pick()", "*choose(k > 3, p, q)"])
    }

    fn condition(&mut self) -> String {
        match self.random.below(6) {
            0 => self.pick(&["o.is_some()", "h.spare.is_none()", "s.len() > 2", "n.next.is_some()"]).to_owned(),
            1 => format!("{} && {}", self.condition(), self.condition()),
            _ => format!("{} % {} == 0", self.place(), 2 + self.random.below(2)),
        }
    }

    fn block(&mut self, depth: usize, leave: &str) {
        for _ in 0..2 + self.random.below(3) {
            match self.random.below(if depth == 0 { 6 } else { 10 }) {
                0 | 1 => {
                    let (source, target, step) = (self.place(), self.place(), self.random.below(4));
                    self.line(&format!("{{ let it = {source} % 8 + {step}; {target} += it; }}"));
                }
                2..5 => self.shuffle(),
                5 => {
                    let (condition, label) = (self.condition(), self.random.below(self.loops.max(1)));
                    let jump = match self.random.below(3) {
                        0 if self.loops > 0 => format!("break 'l{label}"),
                        1 if self.loops > 0 => format!("continue 'l{label}"),
                        _ => leave.to_owned(),
                    };
                    self.line(&format!("if k % 3 == 0 && {condition} {{ {jump}; }}"));
                }
                6 | 7 => {
                    let condition = self.condition();
                    self.line(&format!("if {condition} {{"));
                    self.block(depth - 1, leave);
                    self.line("} else {");
                    self.block(depth - 1, leave);
                    self.line("}");
                }
                _ => {
                    self.names += 1;
                    let (name, label) = (self.names, self.loops);
                    self.line(&format!("'l{label}: for i{name} in 0..k % 3 + 1 {{ k ^= i{name};"));
                    self.loops += 1;
                    self.block(depth - 1, leave);
                    self.loops -= 1;
                    self.line("}");
                }
            }
        }
    }

    fn shuffle(&mut self) {
        let statement = self.pick(&[
            "(p, q) = (q, p);",
            "(p, q) = order(p, q);",
            "std::mem::swap(&mut q, &mut h.held);",
            "p = h.trade(p);",
            "{ let mut all = vec![p, q]; all.swap(0, usize::from(k % 2)); *all[1] ^= 2; q = all.remove(0); p = all.remove(0); }",
            "{ let mut all = [p, h.held]; std::mem::swap(&mut all[usize::from(k % 2)], &mut q); [h.held, p] = all; }",
            "h.touch();",
            "h.turn();",
            "if let Some(it) = o.take() { o = Some(p); p = it; }",
            "if let Some(it) = &mut o { **it ^= *q; }",
            "std::mem::swap(&mut o, &mut h.spare);",
            "o = o.filter(|it| **it % 3 != 0);",
            "n = if n.next.is_some() { n.next.as_mut().unwrap() } else { n };",
            "if let Some(next) = &mut n.next { next.key ^= 1; }",
            "(o, s) = behead(s);",
            "if s.len() > 1 { let (front, back) = s.split_at_mut(1); q = &mut front[0]; s = back; }",
            "for it in s.iter_mut() { *it ^= *p; }",
            "{ let mut add = |by: u8| { *p ^= by; *q ^= 1 }; add(k); add(1); }",
            "h = Holder { held: q, spare: h.spare, count: { q = h.held; h.count } };",
        ]);
        self.line(statement);
    }
}
