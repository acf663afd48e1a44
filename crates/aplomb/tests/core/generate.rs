//! Seeded functions that stay inside the core, so that a run in Lean has one possible ending.

use crate::sample::Random;

const TYPES: [&str; 12] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128", "usize", "isize"];
const PLACES: [&str; 6] = ["a", "b", "c", "pair.left", "pair.right.1", "*pick(a < b, &mut c, &mut pair.left)"];

const PRELUDE: &str = "
#[derive(Clone, Copy)] struct Pair<T> { left: T, right: (bool, T) }
#[derive(Clone, Copy)] #[repr(i8)] enum Shape<T> { Empty = -2, One(T) = 5, Two { first: T, second: T } }
struct Lent<'a, T> { target: Option<&'a mut T> }
fn pick<'a, T>(first: bool, a: &'a mut T, b: &'a mut T) -> &'a mut T { if first { a } else { b } }
fn apart<T: Copy + std::ops::Sub<Output = T>>(pair: &Pair<T>, depth: u8) -> Pair<T> {
    if depth == 0 { *pair } else { apart(&Pair { left: pair.right.1, right: (true, pair.left - pair.right.1) }, depth - 1) }
}
";

/// The functions `f0`, `f1` and so on, and the type of each one's three parameters.
pub fn library(random: &mut Random) -> (String, Vec<&'static str>) {
    let types = TYPES.repeat(3);
    let function = |(number, &ty): (usize, &&'static str)| {
        let mut writer = Writer { random, ty };
        let body: String = (0..4).map(|_| writer.statement(2)).collect();
        format!(
            "pub fn f{number}(mut a: {ty}, mut b: {ty}, mut c: {ty}) -> {ty} {{
                let (mut pair, mut shape, mut items) = (Pair {{ left: b, right: (false, c) }}, Shape::Empty::<{ty}>, vec![0u8; 2]);
                {body}
                a ^ b.wrapping_mul(3) ^ c.wrapping_mul(5) ^ pair.left ^ !pair.right.1 ^ items.len() as {ty} }}\n"
        )
    };
    (PRELUDE.to_owned() + &types.iter().enumerate().map(function).collect::<String>(), types)
}

/// Mostly small, so that most runs get far.
pub fn value(random: &mut Random, ty: &str) -> String {
    let spare = 128 - ty[1..].parse().unwrap_or(64);
    let bits = if random.below(3) == 0 { random.bits() } else { 1 + random.below(9) as u128 } << spare;
    if ty.starts_with('i') { (bits as i128 >> spare).to_string() } else { (bits >> spare).to_string() }
}

struct Writer<'r> {
    random: &'r mut Random,
    ty: &'static str,
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.below(options.len())]
    }

    fn expression(&mut self, depth: u32) -> String {
        let ty = self.ty;
        if depth == 0 {
            let constant = format!("({}{ty})", value(self.random, ty));
            return if self.random.below(4) == 0 { constant } else { self.pick(&PLACES[..5]).to_owned() };
        }
        let (left, right) = (self.expression(depth - 1), self.expression(0));
        match self.random.below(10) {
            0 => format!("({left} {} {right})", self.pick(&["+", "-", "*", "/", "%", "<<", ">>"])),
            1 | 2 => format!("({left} {} {right})", self.pick(&["&", "|", "^", "& !"])),
            3 | 4 => format!(
                "{left}.{}_{}({right})",
                self.pick(&["wrapping", "saturating"]),
                self.pick(&["add", "sub", "mul"])
            ),
            5 => format!("{left}.checked_{}({right}).unwrap_or(1)", self.pick(&["add", "sub", "mul", "div", "rem"])),
            6 => format!("{left}.wrapping_{}({right} as u32).wrapping_neg()", self.pick(&["shl", "shr"])),
            7 => format!("({left} as {} as {ty})", self.pick(&TYPES)),
            8 => format!("(({} ^ pair.right.0) as {ty})", self.condition()),
            _ => format!(
                "(match shape {{ Shape::Empty => {left}, Shape::One(it) => it, Shape::Two {{ second, .. }} => second }})"
            ),
        }
    }

    fn condition(&mut self) -> String {
        format!("({} {} {})", self.expression(0), self.pick(&["<", "<=", ">", ">=", "==", "!="]), self.expression(0))
    }

    fn statement(&mut self, depth: u32) -> String {
        let (place, value, ty) = (self.pick(&PLACES), self.expression(2), self.ty);
        let mut inner = || if depth == 0 { String::new() } else { self.statement(depth - 1) };
        let (first, second) = (inner(), inner());
        let statement = match self.random.below(14) {
            0 => format!("if {} {{ {first} }} else {{ {second} }}", self.condition()),
            1 => format!("for round in 0..{value} as u8 % 3 {{ {first} c ^= round as {ty}; }}"),
            2 => format!("match {value} {{ 0 | 1 | 2 => {{ {first} }} 7 | {ty}::MAX => {{ {second} }} _ => b = !b }}"),
            3 => format!("shape = if a < c {{ Shape::One({value}) }} else {{ Shape::Two {{ first: a, second: b }} }};"),
            4 => format!("pair = apart(&pair, {value} as u8 % 2);"),
            5 => format!(
                "{{ let it = {value}; let mut lent = Lent {{ target: Some(&mut {place}) }}; let again = &mut lent; \
                if let Some(target) = &mut again.target {{ **target = it }} }}"
            ),
            6 => format!("{{ let it = {value}; let mut add = |more| a = a.wrapping_add(more); add(it); add(1); }}"),
            7 => "std::mem::swap(&mut b, &mut pair.right.1);".to_owned(),
            8 => format!("if {} {{ items.push(1) }} else {{ items.pop(); }}", self.condition()),
            9 => format!("c = items[{value} as usize % 3..].len() as {ty};"),
            _ => format!("{{ let it = {value}; {place} = it; }}"),
        };
        statement + "\n"
    }
}
