//! Small programs that compile and end, by construction. Each line holds at most one operation that may panic, and
//! most of those stand behind a guard. A *mutant* is the same program with one guard off by a little.

use crate::sample::Random;

const TYPES: [&str; 12] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128", "usize", "isize"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

/// The body of a module with `pub fn run(a: T, b: T, at: usize, data: &[u8]) -> T`.
#[derive(Clone)]
pub struct Program {
    pub ty: &'static str,
    /// The lines of a block are between one that ends in `{` and one that is `}}`.
    pub body: Vec<String>,
    /// The lines with a guard, each with its weakened form.
    pub mutations: Vec<(usize, String)>,
}

/// Each is one line, and is left out unless the body has one of its words.
const HELPERS: [(&[&str], &str); 6] = [
    (
        &["apply", "dyn"],
        "trait Step { fn step(&self, x: T) -> T; } fn apply(step: &impl Step, x: T) -> T { step.step(x) } \
         impl Step for u8 { fn step(&self, x: T) -> T { x & *self as T } } \
         impl Step for Shape { fn step(&self, x: T) -> T { match *self { Shape::One(it) => it ^ x, _ => x } } }",
    ),
    (&["pick"], "fn pick<'a>(first: bool, x: &'a mut T, y: &'a mut T) -> &'a mut T { if first { x } else { y } }"),
    (&["halve"], "fn halve(x: T, depth: u8) -> T { if depth == 0 { x } else { halve(x / 2, depth - 1) } }"),
    (&["stir"], "fn stir(x: &mut T, depth: u8) { if depth > 0 { *x = x.wrapping_add(3); stir(x, depth - 1) } }"),
    (
        &["grow"],
        "fn grow(items: &mut Vec<u8>, depth: u8) { if depth > 0 { grow(items, depth - 1); items.push(depth) } }",
    ),
    (&["turn("], "impl Dial { fn turn(&mut self) { self.at = if self.at >= 3 { 0 } else { self.at + 1 } } }"),
];
const ITEMS: &str = "\
enum Shape { Empty, One(T), Two { first: T, second: u8 } }
struct Dial { at: usize }
pub fn run(mut a: T, mut b: T, mut at: usize, mut data: &[u8]) -> T {
let (given, mut dial) = ((a, b, at, data.len()), Dial { at: 0 });
let (mut c, mut n, mut shape, mut items, mut table) = (1 as T, 0usize, Shape::Empty, vec![1u8, 2], [3u8, 0, 200, 17]);";
/// Only where it is used, since it leaves the translation nothing to compare.
const CELL: &str = "let turns = std::cell::Cell::new(0u8);";
/// A line at which the compiled program reports its state. In the programs that provers see, it denies that state.
pub const PROBE: &str = "// probe";
const RESULT: &str = "a ^ b.rotate_left(1) ^ !c ^ (at ^ n ^ items.len() ^ data.len() ^ dial.at) as T ^ table[1] as T }";

impl Program {
    pub fn new(seed: u64) -> Program {
        let mut random = Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let program = Program { ty: TYPES[random.below(TYPES.len())], body: Vec::new(), mutations: Vec::new() };
        let mut writer = Writer { random, program, in_loop: false };
        (0..3 + writer.random.below(4)).for_each(|_| writer.statement(2));
        writer.line(PROBE);
        writer.program
    }

    /// The lines of a module, of which the body starts at the given one, counting from 0.
    pub fn module(&self, name: &str) -> (Vec<String>, usize) {
        let mut lines = vec![format!("pub mod {name} {{ type T = {};", self.ty)];
        let text = self.body.concat();
        lines.extend(
            HELPERS.iter().filter(|(uses, _)| uses.iter().any(|it| text.contains(it))).map(|it| it.1.to_owned()),
        );
        lines.extend(ITEMS.lines().map(String::from));
        lines.extend(text.contains("turns").then(|| CELL.to_owned()));
        let start = lines.len();
        lines.extend(self.body.iter().cloned().chain([RESULT.to_owned(), "}".to_owned()]));
        (lines, start)
    }
}

struct Writer {
    random: Random,
    program: Program,
    in_loop: bool,
}

impl Writer {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.below(options.len())]
    }

    fn line(&mut self, line: impl Into<String>) {
        self.program.body.push(line.into());
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&["a", "b", "c"])
    }

    fn atom(&mut self) -> String {
        match self.random.below(10) {
            0 => self.pick(&["T::MAX", "T::MIN", "(T::MAX / 2)", "(!0 as T)"]).to_owned(),
            1 | 2 => format!("({} as T)", self.pick(&[0, 1, 2, 3, 7, 8, 100])),
            3 => format!("({} as T)", self.index()),
            _ => self.variable().to_owned(),
        }
    }

    fn index(&mut self) -> &'static str {
        self.pick(&[
            "at",
            "at",
            "n",
            "n",
            "dial.at",
            "data.len()",
            "items.len()",
            "(a as usize)",
            "(table[1] as usize)",
        ])
    }

    fn condition(&mut self) -> String {
        let comparison = self.pick(&COMPARISONS);
        match self.random.below(8) {
            0..=2 => format!("({} {comparison} {})", self.index(), self.index()),
            3 => format!("({} {comparison} {})", self.index(), self.random.below(6)),
            4 => format!("({} {} {})", self.condition(), self.pick(&["&&", "||", "^"]), self.condition()),
            5 => format!("({} % {} == {})", self.variable(), 2 + self.random.below(3), self.random.below(2)),
            _ => format!("({} {comparison} {})", self.variable(), self.atom()),
        }
    }

    /// One that cannot panic.
    fn value(&mut self) -> String {
        let (x, y, small) = (self.atom(), self.atom(), 1 + self.random.below(7));
        match self.random.below(18) {
            0 | 1 => {
                format!("{x}.{}_{}({y})", self.pick(&["wrapping", "saturating"]), self.pick(&["add", "sub", "mul"]))
            }
            2 => format!("{x}.checked_{}({y}).unwrap_or({small})", self.pick(&["add", "sub", "mul", "div", "rem"])),
            3 => format!("{x} {} {y}", self.pick(&["&", "|", "^", "& !"])),
            4 | 5 => format!("{x} {} {small}", self.pick(&["/", "%", ">>", "<<", "&"])),
            6 => format!("{x} as {} as T", self.pick(&TYPES)),
            7 => format!("{x}.{}({y}) as T", self.pick(&["min", "max", "abs_diff"])),
            8 => format!(
                "{x}.{}() as T",
                self.pick(&["leading_zeros", "trailing_zeros", "count_ones", "wrapping_neg", "swap_bytes"])
            ),
            9 => format!("{x}.{}({y} as u32)", self.pick(&["wrapping_shl", "wrapping_shr", "rotate_right"])),
            10 => format!("{}::try_from({x}).map_or({y}, |it| it as T)", self.pick(&TYPES)),
            11 => format!("{x}.{}_euclid({small})", self.pick(&["rem", "div"])),
            12 => format!("apply(&{}, {x})", self.pick(&["shape", "table[0]"])),
            13 => format!("(if {} {{ &shape as &dyn Step }} else {{ &15u8 }}).step({x})", self.condition()),
            14 => format!("halve({x}, {y} as u8 % 4)"),
            15 => format!("{}.get({}).map_or({y}, |&it| it as T)", self.sequence(), self.index()),
            16 => format!(
                "match shape {{ Shape::One(it) if it > {x} => it, Shape::Two {{ second, .. }} => second as T, _ => {y} }}"
            ),
            _ => x,
        }
    }

    fn sequence(&mut self) -> &'static str {
        self.pick(&["data", "data", "items", "table"])
    }

    fn position(&mut self) -> String {
        let (sequence, index, other) = (self.sequence(), self.index(), self.index());
        match self.random.below(8) {
            0 => format!("{sequence}.iter().position(|&it| it > 2).unwrap_or({sequence}.len())"),
            1 => format!(
                "{sequence}.iter().{}.count()",
                self.pick(&["filter(|it| **it != 0)", "take_while(|it| **it < 9)", "skip(1).step_by(2)"])
            ),
            2 => format!("{index}.{}({other})", self.pick(&["min", "max", "saturating_sub", "wrapping_sub"])),
            3 => format!("{index} {} {}", self.pick(&["%", "/", "&"]), 1 + self.random.below(5)),
            4 => format!("{index}.wrapping_add(1)"),
            _ => index.to_owned(),
        }
    }

    /// `‹sound|weak›` marks where a mutant differs.
    fn guarded(&mut self) -> String {
        let (x, y, target, small) = (self.variable(), self.variable(), self.variable(), 1 + self.random.below(9));
        let (sequence, index, other) = (self.sequence(), self.index(), self.index());
        match self.random.below(20) {
            13..=16 => self.guarded_call(),
            17 => format!(
                "if {x} <= 0 && {x} ‹>|>=› T::MIN && {y} <= 0 {{ {target} = {x} + {y}.max((0 as T).saturating_sub(1)) }}"
            ),
            18 => format!(
                "if {x} >= 0 && {x} ‹<|<=› T::MAX {{ {target} = {x} - {y}.clamp((0 as T).saturating_sub(1), 0) }}"
            ),
            0 => format!("if {x} <= T::MAX - {small}‹| + 1› {{ {target} = {x} + {small} }}"),
            1 => format!("if {x} >= T::MIN + {small}‹| - 1› {{ {target} = {x} - {small} }}"),
            2 => format!("if {y} ‹>|>=› 0 {{ {target} = {x} {} {y} }}", self.pick(&["/", "%"])),
            3 => format!("if {x} >= 0 && {x} <= T::MAX / {0}‹| + 1› {{ {target} = {x} * {0} }}", small + 1),
            4 => format!("if ({index} ‹<|<=› T::BITS as usize) {{ {target} = {x} << {index} }}"),
            5 | 6 => format!("if ({index} ‹<|<=› {sequence}.len()) {{ {target} = {sequence}[{index}] as T }}"),
            7 => format!(
                "if ({index} <= {other}) && ({other}‹|.saturating_sub(1)› <= {sequence}.len()) {{ n = {sequence}[{index}..{other}].len() }}"
            ),
            8 => format!("if {index} >= {other}‹|.saturating_sub(1)› {{ n = {index} - {other} }}"),
            9 => format!("if {sequence}.len() ‹>|>=› 0 {{ {target} = *{sequence}.last().unwrap() as T }}"),
            10 => format!("table[{index} % ‹4|5›] = {x} as u8;"),
            11 => format!(
                "{{ let mut i = 0; while i ‹<|<=› {sequence}.len() {{ {target} ^= {sequence}[i] as T; i = i.wrapping_add(1) }} }}"
            ),
            12 => format!("for i in ‹1|0›..{sequence}.len() {{ n = i - 1 }}"),
            _ => format!("if let Some(it) = {x}.checked_add(‹1|0›) {{ assert!(it > {x}) }}"),
        }
    }

    /// The same, where a model of std has the check.
    fn guarded_call(&mut self) -> String {
        let (x, y, target) = (self.variable(), self.variable(), self.variable());
        let (sequence, index) = (self.sequence(), self.index());
        let cuts = self.pick(&["chunks", "windows", "rchunks", "iter().step_by"]);
        match self.random.below(14) {
            0 => format!("if {x} ‹>|>=› 0 {{ {target} = {x}.{}() as T }}", self.pick(&["ilog2", "ilog10"])),
            1 => format!("if {x} <= {y}‹|.saturating_add(1)› {{ {target} = a.clamp({x}, {y}) }}"),
            2 => format!(
                "if {x} >= 0 && {x} ‹<|<=› 1 << (T::BITS / 2 - (T::MIN != 0) as u32) {{ {target} = {x}.pow(2) }}"
            ),
            3 => format!("if {y} ‹>|>=› 0 {{ {target} = {x}.{}({y}) }}", self.pick(&["rem_euclid", "wrapping_div"])),
            4 => format!("if {index} ‹>|>=› 0 {{ n = {sequence}.{cuts}({index}).count() }}"),
            5 => format!(
                "if ({index} ‹<|<=› items.len()) {{ let i = {index}; items.{}(i); }}",
                self.pick(&["remove", "swap_remove"])
            ),
            6 => format!(
                "{{ let i = {index}; if i‹|.saturating_sub(1)› <= items.len() {{ items.{}; }} }}",
                self.pick(&["insert(i, 9)", "drain(..i)", "split_off(i)", "rotate_left(i)", "copy_within(i.., 0)"])
            ),
            7 => format!(
                "if {sequence}.len() ‹==|<=› 2 {{ let mut two = [0; 2]; two.copy_from_slice(&{sequence}); n = two[1].into() }}"
            ),
            8 => format!("if {sequence}.len() ‹<=|>=› 1 {{ n = {sequence}.iter().sum::<u8>().into() }}"),
            9 => format!(
                "if ({index} ‹<|<=› {sequence}.len()) {{ n = *{sequence}.iter().rev().nth({index}).unwrap() as usize }}"
            ),
            10 => format!("if ({index} ‹<|<=› 3) {{ n = \"abé\"[{index}..].len() }}"),
            11 => format!(
                "{{ let cell = std::cell::RefCell::new({x}); let held = ({x} > 1).then(|| cell.borrow()); \
                 if {x} <= ‹1|2› {{ *cell.borrow_mut() = 0 }} }}"
            ),
            12 => format!("if ({x} as u32) ‹<|<=› 10 {{ n = char::from_digit({x} as u32, 10).unwrap() as usize }}"),
            _ => format!("if ({x} as i8) ‹>|>=› i8::MIN {{ {target} = ({x} as i8).abs() as T }}"),
        }
    }

    fn risky(&mut self) -> String {
        let (x, y, target, sequence, index) =
            (self.variable(), self.atom(), self.variable(), self.sequence(), self.index());
        match self.random.below(10) {
            0..=2 => format!("{target} = {x} {} {y};", self.pick(&["+", "-", "*", "/", "%", ">>"])),
            3 => format!("{target} = {sequence}[{index}] as T;"),
            4 => format!("{} {} 1;", self.pick(&["n", "at"]), self.pick(&["+=", "-="])),
            5 => format!("{target} = {}::try_from({x}).unwrap() as T;", self.pick(&TYPES)),
            6 => self
                .pick(&[
                    "items.remove(n);",
                    "data = data.split_at(n).1;",
                    "table.swap(n, dial.at);",
                    "items.insert(n, 4);",
                ])
                .to_owned(),
            _ => format!("assert!({} || {});", self.condition(), self.condition()),
        }
    }

    fn plain(&mut self) -> String {
        let (value, target) = (self.value(), self.variable());
        match self.random.below(24) {
            0 | 1 => format!("{} = {};", self.pick(&["n", "at"]), self.position()),
            2 => format!("{{ let it = {value}; *pick({}, &mut a, &mut c) = it; }}", self.condition()),
            3 => format!("{{ let it = {value}; let mut set = |new| {target} = new; if it > 3 {{ set(it) }} }}"),
            4 => format!(
                "shape = if {} {{ Shape::One({value}) }} else {{ Shape::Two {{ first: b, second: a as u8 }} }};",
                self.condition()
            ),
            5 => "if let Shape::One(it) | Shape::Two { first: it, .. } = &mut shape { std::mem::swap(it, &mut b) }"
                .to_owned(),
            6 => self
                .pick(&[
                    "items.push(a as u8);",
                    "items.pop();",
                    "items.truncate(n);",
                    "items.retain(|it| *it > 1);",
                    "items.extend_from_slice(data);",
                ])
                .to_owned(),
            7 => self
                .pick(&[
                    "if let [_, rest @ ..] = data { data = rest }",
                    "table.iter_mut().for_each(|it| *it /= 2);",
                    "table.reverse();",
                ])
                .to_owned(),
            8 => "dial.turn();".to_owned(),
            9 => {
                format!("{{ let (one, other) = (&turns, &turns); one.set(({value}) as u8); n = other.get().into(); }}")
            }
            11 => "n = turns.replace(n as u8).into();".to_owned(),
            12 => format!("{{ let it = {value}; stir(&mut {target}, it as u8 % 3) }}"),
            13 => format!("{{ let it = {value}; grow(&mut items, it as u8 % 3) }}"),
            14 => "{ let mut held = Box::new([&mut a, &mut b]); *held[n % 2] = c; }".to_owned(),
            10 if self.in_loop => format!("if {} {{ {} }}", self.condition(), self.pick(&["break", "continue"])),
            _ => format!("{target} = {value};"),
        }
    }

    fn statement(&mut self, depth: u32) {
        let line = match self.random.below(10) {
            0..=2 if depth > 0 => return self.block(depth - 1),
            3 | 4 => self.guarded(),
            5 => self.risky(),
            _ => self.plain(),
        };
        let Some((before, (choice, after))) =
            line.split_once('‹').and_then(|(before, rest)| Some((before, rest.split_once('›')?)))
        else {
            return self.line(line);
        };
        let (sound, weak) = choice.split_once('|').expect("a mark has two sides");
        self.program.mutations.push((self.program.body.len(), format!("{before}{weak}{after}")));
        self.line(format!("{before}{sound}{after}"));
    }

    fn block(&mut self, depth: u32) {
        let index = self.index();
        let header = match self.random.below(9) {
            0 => format!("for i in 0..{index} % 7 {{ n = i;"),
            1 => format!("for i in (1..={index}.min(5)).rev() {{ at = i;"),
            2 => "for (i, &byte) in data.iter().enumerate() { (n, c) = (i, byte as T);".to_owned(),
            3 => {
                format!("for part in data.{}(2) {{ n = part.len();", self.pick(&["chunks", "windows", "chunks_exact"]))
            }
            4 => format!(
                "let mut fuel = 9u8; while let (Some(left), true) = (fuel.checked_sub(1), {}) {{ fuel = left;",
                self.condition()
            ),
            _ => format!("if {} {{", self.condition()),
        };
        let outer = self.in_loop;
        self.in_loop |= !header.starts_with("if");
        // A second brace lets the shrinker tell where the block starts.
        self.line(header + " {");
        (0..1 + self.random.below(3)).for_each(|_| self.statement(depth));
        if self.random.below(2) == 0 {
            self.line(PROBE);
        }
        self.line("}}");
        self.in_loop = outer;
    }
}
