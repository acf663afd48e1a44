//! Seeded libraries whose cells have many names: in `Rc`s, in two arguments, and behind a callback that calls back in.

use crate::program::Line;
use crate::sample::Random;

const METHODS: usize = 3;

const PRELUDE: &str = "
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub struct Hub { own: Cell<u8>, shared: Rc<Cell<u8>>, guarded: Rc<RefCell<(u8, Cell<u8>)>>, pub open: Cell<u8> }

fn put(cell: &Cell<u8>, value: u8) { cell.set(value) }
fn pick<'a>(first: bool, a: &'a Cell<u8>, b: &'a Cell<u8>) -> &'a Cell<u8> { if first { a } else { b } }
fn count(cell: &Cell<u8>, times: u8) { if times > 0 { cell.set((cell.get() % 4 + 1) % 4); count(cell, times - 1) } }

impl Hub {
    pub fn new() -> Hub {
        Hub { own: Cell::new(0), shared: Rc::new(Cell::new(1)), guarded: Rc::new(RefCell::new((2, Cell::new(3)))), open: Cell::new(0) }
    }
    pub fn fork(&self) -> Hub {
        Hub { own: self.own.clone(), shared: self.shared.clone(), guarded: self.guarded.clone(), open: Cell::new(0) }
    }
}
";

/// Calls every function in many orders, with arguments that are often the same cells.
pub const DRIVER: &str = "
fn call(hubs: &[Hub; 3], spare: &Cell<u8>, code: usize, depth: u8) {
    let (this, other, flag) = (&hubs[code % 3], &hubs[code / 3 % 3], code / 9 % 2 == 0);
    let given = [spare, &this.open, &other.open][code / 18 % 3];
    let mut back = || if depth > 0 { given.set(7); call(hubs, spare, code / 7, depth - 1) };
    [Hub::step0, Hub::step1, Hub::step2][code / 54 % 3](this, other, given, &mut back, flag, 0);
    [alone0, alone1, alone2][code / 54 % 3](flag, 0);
}

fn exercise() {
    for start in 1..200usize {
        let first = Hub::new();
        let (hubs, spare) = ([first.fork(), first, Hub::new()], Cell::new(5));
        (1..5).for_each(|turn| call(&hubs, &spare, (start * 7919 + turn * 104729) * turn, 1));
    }
}
";

struct Generator {
    random: Random,
    lines: Vec<Line>,
    /// Each gives a `&Cell<u8>`.
    cells: Vec<String>,
    /// Each is an `Rc<Cell<u8>>`.
    counted: Vec<String>,
    is_method: bool,
}

pub fn generate(seed: u64) -> Vec<Line> {
    let lines = PRELUDE.lines().map(|line| Line::Code(line.to_owned())).collect();
    let mut generator = Generator {
        random: Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1),
        lines,
        cells: Vec::new(),
        counted: Vec::new(),
        is_method: true,
    };
    for number in 0..METHODS {
        let head = "(&self, other: &Hub, given: &Cell<u8>, back: &mut dyn FnMut(), flag: bool, probe: usize)";
        let cells = ["&self.own", "&other.own", "&*self.shared", "&*other.shared", "&self.open", "given"];
        generator.function(format!("impl Hub {{ pub fn step{number}{head} {{"), &cells, true);
        generator.code("}".to_owned());
        generator.function(
            format!("pub fn alone{number}(flag: bool, probe: usize) {{ let first = Cell::new(1u8);"),
            &["&first"],
            false,
        );
    }
    generator.lines
}

impl Generator {
    fn code(&mut self, text: String) {
        self.lines.push(Line::Code(text));
    }

    fn function(&mut self, head: String, cells: &[&str], is_method: bool) {
        let start = self.random.below(cells.len());
        self.cells = cells.iter().cycle().skip(start).take(cells.len().min(3)).map(|&it| it.to_owned()).collect();
        (self.counted, self.is_method) = (Vec::from_iter(is_method.then(|| "self.shared".to_owned())), is_method);
        self.code(head);
        (0..8).for_each(|_| self.statement());
        self.code("}".to_owned());
    }

    fn cell(&mut self) -> String {
        let index = self.random.below(self.cells.len());
        format!("({})", self.cells[index])
    }

    fn statement(&mut self) {
        let (name, value, cell, other) =
            (format!("v{}", self.lines.len()), self.random.below(4), self.cell(), self.cell());
        let (hub, counted) = (["self", "other"][self.random.below(2)], self.counted.last().cloned());
        let mut seen = format!("{}.get()", self.cell());
        let text = match (self.random.below(if self.is_method { 15 } else { 11 }), counted) {
            (0, _) => format!("{cell}.set({value});"),
            (1, _) => format!("if flag {{ put({cell}, {value}) }}"),
            (2, _) => format!("{cell}.swap({other});"),
            (3, _) => format!("for _ in 0..{value} {{ {cell}.set({other}.get() % 4 / 2); }}"),
            (4, _) => format!("count({cell}, {value});"),
            (5, _) => {
                self.cells.push(name.clone());
                format!("let {name} = pick(flag, {cell}, {other});")
            }
            (6, Some(counted)) => {
                seen = format!("Rc::strong_count(&{counted})");
                format!("let {name} = {counted}.clone(); {name}.set({value}); if flag {{ drop({name}) }}")
            }
            (7 | 8, Some(counted)) => {
                self.cells.push(format!("&*{name}"));
                self.counted.push(name.clone());
                format!("let {name} = if flag {{ {counted}.clone() }} else {{ Rc::new({cell}.clone()) }};")
            }
            (9, _) => {
                seen = name.clone();
                format!(
                    "let mut {name} = {value}u8; let p = &mut {name} as *mut u8; let q = p; unsafe {{ *q = *p + {cell}.get() % 2 }}"
                )
            }
            (11, _) => "back();".to_owned(),
            (12, _) => {
                seen = "other.guarded.borrow().0".to_owned();
                format!("{hub}.guarded.borrow_mut().0 = {cell}.get() % 3;")
            }
            (13, _) => {
                seen = "self.guarded.borrow().1.get()".to_owned();
                format!("{hub}.guarded.borrow().1.set({value});")
            }
            (14, _) => {
                seen = name.clone();
                format!(
                    "let {name} = {{ let _guard = self.guarded.borrow(); other.guarded.try_borrow_mut().is_ok() }};"
                )
            }
            _ => {
                self.cells.push(format!("&*{name}"));
                self.counted.push(name.clone());
                format!("let {name} = Rc::new(Cell::new({value}u8));")
            }
        };
        self.code(text);
        self.lines.push(Line::Probe(vec![format!("({seen} as usize)")]));
    }
}
