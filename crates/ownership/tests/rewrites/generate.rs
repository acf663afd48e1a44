//! Seeded `.imp` programs, well typed by construction, that copy, store, pass and return names of cells.
//!
//! Each value that a program chooses or reads is *observed* at once, by a comparison with [`MARK`].

use fastrand::Rng;
use std::fmt::Write;

pub const MARK: u128 = 987_654;
pub const ARRAY_LENGTH: usize = 2;
const FUNCTIONS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Int,
    /// `ref int`
    Cell,
    /// `ref ref int`
    Handle,
    /// `ref (int, ref int)`
    Record,
    /// `ref (int, List)`, or `null`
    List,
    Array,
}

const TYPES: [Type; 6] = [Type::Int, Type::Cell, Type::Handle, Type::Record, Type::List, Type::Array];

type Scope = Vec<(String, Type)>;

struct Generator {
    rng: Rng,
    /// A program with few types has more names for each cell.
    types: Vec<Type>,
    signatures: Vec<(Vec<Type>, Type)>,
    names: usize,
    observations: usize,
}

/// Each observation is on a line of its own, as `if NAME = MARK + n then () else ();` for the `n`th.
pub fn generate(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let types = (0..rng.usize(1..4)).map(|_| TYPES[rng.usize(1..TYPES.len())]).collect();
    let mut generator = Generator { rng, types, signatures: Vec::new(), names: 0, observations: 0 };
    for _ in 0..FUNCTIONS {
        let inputs = (0..generator.rng.usize(1..3)).map(|_| generator.some_type()).collect();
        let output = if generator.rng.bool() { Type::Int } else { generator.some_type() };
        generator.signatures.push((inputs, output));
    }
    let mut text = String::new();
    for (number, (inputs, output)) in generator.signatures.clone().into_iter().enumerate() {
        let scope: Scope = inputs.iter().map(|&ty| (generator.name(), ty)).collect();
        let params: String = scope.iter().map(|(name, _)| format!(", {name}")).collect();
        let (base, length) = (generator.value(output, &scope), generator.rng.usize(1..5));
        let body = generator.statements(length, scope, output, Some(number));
        writeln!(text, "f{number}(fuel{params}) if fuel <= 0 then {base} else {body}").unwrap();
    }
    let length = generator.rng.usize(5..12);
    text + &format!("{{ let fuel = 3 in {} }}", generator.statements(length, Scope::new(), Type::Int, None))
}

impl Generator {
    fn some_type(&mut self) -> Type {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn variable(&mut self, ty: Type, scope: &Scope) -> Option<String> {
        self.rng.choice(Vec::from_iter(scope.iter().filter(|it| it.1 == ty))).map(|it| it.0.clone())
    }

    /// An atom that reads nothing.
    fn value(&mut self, ty: Type, scope: &Scope) -> String {
        match self.variable(ty, scope).filter(|_| self.rng.u8(..4) > 0) {
            Some(name) if ty == Type::Int => format!("({name} + {})", self.rng.u8(..3)),
            Some(name) => name,
            None if ty == Type::Int => self.rng.u8(..9).to_string(),
            None if ty == Type::Array => format!("(mkarray {ARRAY_LENGTH})"),
            None if ty == Type::List && self.rng.u8(..3) == 0 => "null".to_owned(),
            None => format!("(mkref {})", self.content(ty, scope)),
        }
    }

    fn content(&mut self, ty: Type, scope: &Scope) -> String {
        match ty {
            Type::Handle => self.value(Type::Cell, scope),
            Type::Record => format!("({}, {})", self.value(Type::Int, scope), self.value(Type::Cell, scope)),
            Type::List => format!("({}, {})", self.value(Type::Int, scope), self.value(Type::List, scope)),
            _ => self.value(Type::Int, scope),
        }
    }

    fn observe(&mut self, value: &str) -> String {
        self.observations += 1;
        format!("\nif {value} = {} then () else ();\n", MARK + self.observations as u128)
    }

    /// A statement that goes on with `length` more steps, and ends in a value of type `result`.
    fn statements(&mut self, length: usize, mut scope: Scope, result: Type, function: Option<usize>) -> String {
        let Some(length) = length.checked_sub(1) else { return self.value(result, &scope) };
        let (ty, name, second) = (self.some_type(), self.name(), self.name());
        let ty = if matches!(ty, Type::Handle | Type::Record) && self.rng.bool() { Type::Cell } else { ty };
        let (target, index) = (self.variable(ty, &scope), self.rng.usize(..ARRAY_LENGTH));
        let if_null = (ty == Type::List).then(|| self.value(result, &scope));
        let start = match (self.rng.u8(..14), target.clone()) {
            (0..=3, Some(cell)) => {
                let inner = match ty {
                    Type::Handle | Type::Record => Some(Type::Cell),
                    _ => (ty == Type::List).then_some(ty),
                };
                scope.extend(inner.map(|inner| (second.clone(), inner)));
                scope.extend((ty != Type::Handle).then(|| (name.clone(), Type::Int)));
                match ty {
                    Type::Handle => format!("let {second} = *{cell} in {{"),
                    Type::Record => format!("let ({name}, {second}) = *{cell} in {{ {}", self.observe(&name)),
                    Type::List => {
                        let [value, null, some] = [&name, "0", "1"].map(|value| self.observe(value));
                        format!(
                            "let ({name}, {second}) = *{cell} in {{ {value} ifnull {second} then {{ {null} }} else {{ {some} }};"
                        )
                    }
                    Type::Array => format!("let {name} = {cell}[{index}] in {{ {}", self.observe(&name)),
                    _ => format!("let {name} = *{cell} in {{ {}", self.observe(&name)),
                }
            }
            (4..=6, Some(cell)) if ty == Type::Array => format!("{{ {cell}[{index}] <- {};", self.content(ty, &scope)),
            (4..=6, Some(cell)) => format!("{{ {cell} := {};", self.content(ty, &scope)),
            (7, Some(cell)) if self.rng.u8(..4) == 0 => {
                format!("{{ alias({cell} = {});", self.variable(ty, &scope).unwrap_or_default())
            }
            (7 | 8, Some(_)) => {
                let [then, otherwise] =
                    [2, 1].map(|length| self.statements(length, scope.clone(), Type::Int, function));
                format!("let {name} = _ in {{ {} if {name} then {then} else {otherwise};", self.observe(&name))
            }
            (9..=11, Some(_)) => {
                let callee = self.rng.usize(function.unwrap_or(0)..FUNCTIONS);
                let (inputs, output) = self.signatures[callee].clone();
                let args: String = inputs.iter().map(|&ty| format!(", {}", self.value(ty, &scope))).collect();
                scope.push((name.clone(), output));
                format!("let {name} = f{callee}((fuel - 1){args}) in {{")
            }
            _ => {
                let value = self.value(ty, &scope);
                scope.push((name.clone(), ty));
                format!("let {name} = {value} in {{")
            }
        };
        let rest = format!("{start} {} }}", self.statements(length, scope, result, function));
        match target.zip(if_null) {
            Some((list, if_null)) => format!("ifnull {list} then {if_null} else {rest}"),
            None => rest,
        }
    }
}
