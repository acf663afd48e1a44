//! Random expressions over the variables in scope.

use crate::sample::Random;

pub const INTEGERS: [&str; 8] = ["u8", "u8", "usize", "usize", "i8", "i32", "u64", "i64"];

#[derive(Clone, PartialEq)]
pub struct Variable {
    /// A place expression, such as `self.level` or `(*r3)`.
    pub place: String,
    pub ty: &'static str,
    pub mutable: bool,
}

/// Writes code that sees `self.items: Vec<u8>`, `data: &[u8]` and the variables of `scope`.
pub struct Writer {
    pub random: Random,
    pub scope: Vec<Variable>,
}

impl Writer {
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.below(options.len())].clone()
    }

    pub fn variable(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let suitable: Vec<Variable> = self.scope.iter().filter(|variable| test(variable)).cloned().collect();
        // Recent ones are likelier, so that values flow on.
        let position = |random: &mut Random| random.below(suitable.len()).max(random.below(suitable.len()));
        (!suitable.is_empty()).then(|| suitable[position(&mut self.random)].clone())
    }

    pub fn literal(&mut self, ty: &str) -> String {
        match self.random.below(12) {
            0 => format!("{ty}::MAX"),
            1 => format!("{ty}::MIN"),
            2 if ty.starts_with('i') => format!("(-{}{ty})", 1 + self.random.below(4)),
            _ => format!("{}{ty}", self.pick(&[0, 1, 1, 2, 3, 4, 7, 8, 15, 100])),
        }
    }

    pub fn atom(&mut self, ty: &str) -> String {
        match self.random.below(10) {
            0 | 1 => self.literal(ty),
            2 if ty == "usize" => self.pick(&["data.len()", "self.items.len()"]).to_owned(),
            3 => self
                .variable(|_| true)
                .map(|other| format!("({} as {ty})", other.place))
                .unwrap_or_else(|| self.literal(ty)),
            _ => {
                self.variable(|variable| variable.ty == ty).map_or_else(|| self.literal(ty), |variable| variable.place)
            }
        }
    }

    pub fn expression(&mut self, ty: &str) -> String {
        let (left, right) = (self.atom(ty), self.atom(ty));
        let (small, operation) = (1 + self.random.below(7), self.pick(&["add", "sub", "mul"]));
        match self.random.below(16) {
            0 => format!("{left} {} {right}", self.pick(&["+", "-", "*", "/", "%"])),
            1 | 2 => format!("{left} {} {small}", self.pick(&["+", "+", "-", "*"])),
            3 | 4 => format!("{left} {} {small}", self.pick(&["/", "%", ">>", "<<"])),
            5 => format!("{left} {} {right}", self.pick(&["&", "|", "^", "& !"])),
            6 | 7 => format!("{left}.{}_{operation}({right})", self.pick(&["wrapping", "saturating"])),
            8 => format!("{left}.checked_{operation}({right}).unwrap_or({small})"),
            9 => format!("{left}.{}({right})", self.pick(&["min", "max"])),
            10 => format!("{left}.wrapping_{}({right} as u32)", self.pick(&["shl", "shr"])),
            11 => format!(
                "{left}.{}() as {ty}",
                self.pick(&["leading_zeros", "count_ones", "trailing_zeros", "wrapping_neg"])
            ),
            12 => {
                let (sequence, index) = (self.pick(&["data", "self.items", "TABLE"]), self.atom("usize"));
                format!("{sequence}.get({index}).map_or({right}, |&item| item as {ty})")
            }
            13 => format!("self.window[{} % 4] as {ty}", self.atom("usize")),
            14 => format!("if {} {{ {left} }} else {{ {right} }}", self.condition()),
            _ => left,
        }
    }

    pub fn condition(&mut self) -> String {
        let ty = self.variable(|_| true).map_or("usize", |variable| variable.ty);
        let comparison = self.pick(&["<", "<", "<=", ">", ">=", "==", "!="]);
        let simple = format!("{} {comparison} {}", self.atom(ty), self.atom(ty));
        match self.random.below(8) {
            0 => format!("({simple} {} {})", self.pick(&["&&", "||"]), self.condition()),
            1 => format!("{} < {}.len()", self.atom("usize"), self.pick(&["data", "self.items"])),
            2 => format!("{} % {} == {}", self.atom(ty), 2 + self.random.below(3), self.random.below(2)),
            _ => simple,
        }
    }
}
