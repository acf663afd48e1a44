//! Random libraries that compile and end, by construction: structs with private fields, and methods with branches,
//! loops, borrows, closures, sequences and recursion.

use crate::expressions::{INTEGERS, Variable, Writer};
use crate::sample::Random;

pub enum Line {
    Code(String),
    /// The expressions whose values it looks at.
    Probe(Vec<String>),
}

const PRELUDE: &str = "const TABLE: [u8; 5] = [3, 0, 200, 17, 4];
fn choose<'a, T>(first: bool, a: &'a mut T, b: &'a mut T) -> &'a mut T { if first { a } else { b } }";

pub fn generate(seed: u64, types: usize) -> Vec<Line> {
    let random = Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut generator = Generator { writer: Writer { random, scope: Vec::new() }, lines: Vec::new(), helper: None };
    PRELUDE.lines().for_each(|line| generator.code(line));
    (0..types).for_each(|number| generator.unit(number));
    generator.lines
}

struct Generator {
    writer: Writer,
    lines: Vec<Line>,
    /// The type that the private helper takes and gives, where it may be called.
    helper: Option<&'static str>,
}

impl Generator {
    fn code(&mut self, code: impl Into<String>) {
        self.lines.push(Line::Code(code.into()));
    }

    fn declare(&mut self, place: impl Into<String>, ty: &'static str, mutable: bool) {
        self.writer.scope.push(Variable { place: place.into(), ty, mutable });
    }

    fn fresh(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.lines.len())
    }

    fn unit(&mut self, number: usize) {
        let ty = self.writer.pick(&INTEGERS);
        self.code(format!(
            "pub struct Unit{number} {{ level: {ty}, limit: {ty}, at: usize, items: Vec<u8>, window: [u8; 4], mode: Option<u8> }}"
        ));
        self.code(format!("impl Unit{number} {{ pub fn new(x: {ty}, count: usize) -> Self {{"));
        let limit = self.writer.pick(&["x", "x / 2", "9"]);
        self.code(format!(
            "Self {{ level: 0, limit: {limit}, at: 0, items: vec![1; count % 6], window: [0; 4], mode: None }} }}"
        ));
        for header in ["fn helper", "pub fn first", "pub fn second"] {
            self.writer.scope.clear();
            for (place, ty) in
                [("self.limit", ty), ("self.level", ty), ("self.at", "usize"), ("x", ty), ("count", "usize")]
            {
                self.declare(place, ty, true);
            }
            let is_helper = !header.starts_with("pub");
            self.helper = (!is_helper).then_some(ty);
            let depth = if is_helper { ", depth: u8" } else { "" };
            self.code(format!(
                "{header}(&mut self, probe: u16, mut x: {ty}, mut count: usize, mut data: &[u8]{depth}) -> {ty} {{"
            ));
            self.block(if is_helper { 1 } else { 2 });
            if is_helper && self.writer.random.below(2) == 0 {
                let next = self.writer.expression(ty);
                self.code(format!(
                    "if depth > 0 {{ let next = {next}; x = self.helper(probe, next, count, data, depth - 1); }}"
                ));
            }
            self.probe();
            self.code("x }");
        }
        self.code("}");
    }

    fn probe(&mut self) {
        let lengths = ["data.len()", "self.items.len()", "self.window[1]", "self.mode.unwrap_or(9)"].map(String::from);
        let names: Vec<String> =
            self.writer.scope.iter().map(|variable| variable.place.clone()).chain(lengths).collect();
        // Few variables leave a prover fewer ways to be confused, and many leave it more ways to be wrong.
        let count = self.writer.pick(&[1, 2, 3, 8]);
        let chosen = (0..count).map(|_| self.writer.pick(&names)).collect();
        self.lines.push(Line::Probe(chosen));
    }

    fn block(&mut self, depth: u32) {
        let outer = self.writer.scope.len();
        for _ in 0..2 + self.writer.random.below(3) {
            if depth > 0 && self.writer.random.below(2) == 0 {
                self.compound(depth - 1)
            } else {
                self.simple()
            }
            if self.writer.random.below(2) == 0 {
                self.probe();
            }
        }
        self.writer.scope.truncate(outer);
    }

    fn simple(&mut self) {
        let writer = &mut self.writer;
        let Some(Variable { place, ty, .. }) = writer.variable(|variable| variable.mutable) else { return };
        let (value, byte, index) = (writer.expression(ty), writer.atom("u8"), writer.atom("usize"));
        let condition = writer.condition();
        let code = match writer.random.below(20) {
            0..=3 => {
                let name = self.fresh("v");
                self.declare(&name, ty, true);
                format!("let mut {name}: {ty} = {value};")
            }
            4 => format!("if {condition} {{ return x; }}"),
            5 => format!("if self.items.len() < 12 {{ self.items.push({byte}); }}"),
            6 => format!("{place} = self.items.pop().unwrap_or({byte}) as {ty};"),
            7 => format!("self.items.{};", writer.pick(&["truncate(2)", "reverse()", "resize(3, 7)", "clear()"])),
            8 => format!("let at = {index}; if let Some(item) = self.items.get_mut(at) {{ *item = {byte}; }}"),
            9 => format!("self.window[{index} & 3] = {byte};"),
            10 => format!("self.mode = if {condition} {{ Some({byte}) }} else {{ None }};"),
            11 => format!(
                "if {index} <= data.len() {{ data = &data[{}]; }}",
                writer.pick(&["$..", "..$"]).replace('$', &index)
            ),
            12 => format!(
                "if {condition} {{ {place} = {}[{index}] as {ty}; }}",
                writer.pick(&["data", "self.items", "TABLE"])
            ),
            13 => format!(
                "{{ let (value, on) = ({value}, {byte} > 2); let mut set = |on| if on {{ {place} = value }}; set(on); }}"
            ),
            14 => match writer.variable(|other| other.mutable && other.ty == ty && other.place != place) {
                Some(other) => format!("std::mem::swap(&mut {place}, &mut {});", other.place),
                None => format!("{place} = self.mode.take().unwrap_or(0) as {ty};"),
            },
            15 | 16 if let Some(own) = self.helper => {
                let argument = writer.expression(own);
                format!(
                    "{{ let argument = {argument}; {place} = self.helper(probe, argument, {index}, data, 2) as {ty}; }}"
                )
            }
            _ => format!("{place} = {value};"),
        };
        self.code(code);
    }

    fn compound(&mut self, depth: u32) {
        let (outer, helper) = (self.writer.scope.clone(), self.helper);
        let (name, condition, bound) = (self.fresh("i"), self.writer.condition(), self.writer.atom("usize"));
        let mut closing = "}".to_owned();
        match self.writer.random.below(10) {
            0 | 1 => {
                self.code(format!("if {condition} {{"));
                self.block(depth);
                self.code("} else {");
            }
            2 => {
                let range = self.writer.pick(&["0..$", "(0..$).rev()", "1..=$", "(0..$).step_by(2)", "0..3usize"]);
                self.code(format!("for {name} in {} {{", range.replace('$', &format!("{bound}.min(20)"))));
                self.declare(name, "usize", false);
            }
            3 => {
                self.code(format!("let mut {name} = 0usize; while {name} < {bound} && {name} < 30 {{"));
                closing = format!("{name} += {}; if {condition} {{ break; }} }}", 1 + self.writer.random.below(3));
                self.declare(name, "usize", false);
            }
            4 => {
                let items = self.writer.pick(&[
                    "iter().copied()",
                    "iter().copied().rev()",
                    "chunks(3).map(|chunk| chunk.len() as u8)",
                    "windows(2).map(|pair| pair[1])",
                    "iter().copied().filter(|&item| item > 3)",
                ]);
                self.code(format!("for ({name}, {name}_item) in data.{items}.enumerate() {{"));
                self.declare(format!("{name}_item"), "u8", false);
                self.declare(name, "usize", false);
            }
            5 => {
                self.code(format!("while let [{name}, rest @ ..] = data {{ data = rest;"));
                self.declare(format!("(*{name})"), "u8", false);
            }
            6 => {
                self.code(format!("if let Some({name}) = self.mode {{"));
                self.declare(name, "u8", false);
            }
            _ => self.borrow(&name, &condition),
        }
        self.block(depth);
        self.code(closing);
        (self.writer.scope, self.helper) = (outer, helper);
    }

    /// Opens a block with a reference to one of two variables, which are then out of scope.
    fn borrow(&mut self, name: &str, condition: &str) {
        // Every block may return `x`.
        let can_lend = |variable: &Variable| variable.mutable && variable.place != "x";
        let first = self.writer.variable(can_lend);
        let second = self.writer.variable(|other| {
            can_lend(other) && first.as_ref().is_some_and(|first| first.ty == other.ty && first != other)
        });
        let (Some(first), Some(second)) = (first, second) else { return self.code("{") };
        let (a, b) = (&first.place, &second.place);
        let form = self.writer.random.below(3);
        self.code(match form {
            0 => format!("{{ let on = {condition}; let {name} = choose(on, &mut {a}, &mut {b});"),
            1 => format!("{{ let on = {condition}; let mut both = (&mut {a}, &mut {b}); if on {{ std::mem::swap(&mut both.0, &mut both.1); }} let {name} = both.0;"),
            _ => format!("{{ let {name} = if {condition} {{ &mut {a} }} else {{ &mut {b} }};"),
        });
        self.writer.scope.retain(|variable| *variable != first && *variable != second);
        self.declare(format!("(*{name})"), first.ty, true);
        self.helper = None;
    }
}
