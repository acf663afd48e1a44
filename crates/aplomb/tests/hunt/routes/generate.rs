//! Libraries in which a failing body gets out to a client by a random route. They compile and panic by construction.
//!
//! Every value on a route is in effect a function of one byte, which panics on 0. The innermost has the failing body.
//! Each further one *holds* the last, say in a `Box<dyn _>`, and has a *face* of its own through which it is called, say
//! a sealed trait. An *exit* hands the outermost to the client, which calls it with 0. For example, the route
//! `Closure, Boxed in dep, Provided in dep, Opaque` is in short:
//!
//! ```text
//! dep:     struct W(Box<dyn Fn(In) -> u8>);  trait T { fn raw(..); fn step(..) { self.raw(..) } }  impl T for W { .. }
//! subject: pub fn get() -> impl dep::T { dep::make(|x: In| 200 / x.0) }
//! client:  dep::T::step(&subject::get(), ZERO)
//! ```
//!
//! All text names the library's items from `crate::`, and the dependency's from `dep::`.

use super::exits::{EXITS, Exit};
use super::faces::{FACES, Face};
use super::holders::{HOLDERS, Holder, Wrapper};
use crate::sample::Random;

/// Ends the one line of a program that can panic.
pub const FAILS: &str = "// fails";
const FAILURES: [&str; 4] =
    ["200 / x.0", "x.0 - 1", "[7u8; 255][usize::from(!x.0)]", "match x.0 { 0 => unreachable!(), it => it }"];

/// A module of the library and one of the dependency, and the client's statements, which pass on a `byte`.
pub struct Program {
    pub seed: u64,
    pub library: String,
    pub dependency: String,
    pub client: String,
    /// The choices that were made, from the failing body outwards.
    pub route: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Library,
    Dependency,
}

/// What the user of a value asks of its trait.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub is_dyn: bool,
    /// The dependency names it, so it cannot be the library's.
    pub is_foreign: bool,
    /// It is in a public signature.
    pub is_public: bool,
    /// The client names it.
    pub is_exported: bool,
}

pub struct Value {
    /// Makes it, anywhere in the library's module.
    pub expression: String,
    /// As a return type, so it may hold `impl`.
    pub ty: String,
    pub bound: String,
    /// A call, with `SELF` for a reference to the value, and `x` for the argument.
    pub call: String,
}

impl Value {
    pub fn call_on(&self, reference: &str) -> String {
        self.call.replace("SELF", reference)
    }
}

pub struct Writer {
    random: Random,
    program: Program,
    modules: usize,
    /// The paths of exported items in the library, each with the client's.
    exports: Vec<(String, String)>,
    /// Whether the failing body is the dependency's.
    is_failure_foreign: bool,
}

impl Program {
    pub fn new(seed: u64) -> Program {
        // A type of its own keeps the `dyn Fn`s and function pointers of one program from those of another.
        let input = format!("pub type In = (u8, [(); {seed}]);\n");
        let program = Program { seed, library: input.clone(), dependency: input, client: String::new(), route: vec![] };
        let random = Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut writer = Writer { random, program, modules: 0, exports: Vec::new(), is_failure_foreign: false };

        let (exit, depth) = (writer.pick(&EXITS), writer.pick(&[0, 0, 1, 1, 1, 2, 3]));
        let value = writer.value(depth, exit.needs());
        writer.finish(exit, &value)
    }
}

impl Writer {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())]
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.random.below(times) == 0
    }

    fn finish(mut self, exit: Exit, value: &Value) -> Program {
        let module = self.new_module(Home::Library);
        let (items, names, mut client) = exit.write(value, &module);
        self.note(exit, Home::Library);
        self.add_module(&module, &items, names);
        for (inner, outer) in &self.exports {
            client = client.replace(inner, outer);
        }
        let Program { seed, library, dependency, .. } = &self.program;
        Program {
            library: format!("pub mod p{seed} {{\n{library}}}\n"),
            dependency: format!("pub mod p{seed} {{\n{}}}\n", dependency.replace("dep::", "crate::")),
            client: format!("use subject::p{seed}::In; let x: In = (byte, [(); {seed}]);\n{client}")
                .replace("crate::", "subject::"),
            ..self.program
        }
    }

    /// A value that holds `depth` others.
    fn value(&mut self, depth: usize, needs: Needs) -> Value {
        let value = if self.one_in(4) { self.function(depth) } else { self.object(depth, needs) };
        // Such a call makes the body reached, and safe as far as the library itself goes.
        if self.one_in(3) {
            let (call, seed) = (value.call_on(&format!("&{}", value.expression)), self.program.seed);
            let name = format!("harmless_{depth}");
            self.program.library += &format!("pub fn {name}() -> u8 {{ let x: In = (1, [(); {seed}]); {call} }}\n");
            self.program.route.push("called harmlessly".to_owned());
        }
        value
    }

    /// A body that needs no `self`: it fails, or makes the next value and calls it.
    fn free_body(&mut self, depth: usize) -> String {
        if depth == 0 {
            return format!("\n{} {FAILS}\n", self.pick(&FAILURES));
        }
        let inner = self.value(depth - 1, Needs::default());
        inner.call_on(&format!("&{}", inner.expression))
    }

    fn function(&mut self, depth: usize) -> Value {
        let (bound, pointer) = ("Fn(In) -> u8".to_owned(), "fn(In) -> u8");
        let (body, opaque) = (self.free_body(depth), format!("impl {bound}"));
        let module = self.new_module(Home::Library);
        let (kind, ty, made) = self.pick(&[
            ("Closure", opaque.as_str(), "|x: In| { BODY }"),
            ("Capture", &opaque, "let mask = 0; move |mut x: In| { x.0 |= mask; BODY }"),
            ("FunctionItem", &opaque, "fn item(x: In) -> u8 { BODY } item"),
            ("ClosurePointer", pointer, "|x: In| { BODY }"),
            ("ConstantPointer", pointer, "fn item(x: In) -> u8 { BODY } const ALL: [fn(In) -> u8; 1] = [item]; ALL[0]"),
        ]);
        self.program.route.push(kind.to_owned());
        self.add_module(&module, &format!("pub(crate) fn make() -> {ty} {{ {} }}", made.replace("BODY", &body)), &[]);
        Value { expression: format!("{module}::make()"), ty: ty.to_owned(), bound, call: "(SELF)(x)".to_owned() }
    }

    fn object(&mut self, depth: usize, needs: Needs) -> Value {
        let holder = match depth {
            0 => self.pick(&[Holder::Nothing, Holder::Nothing, Holder::Nothing, Holder::Operand]),
            _ => self.pick(&HOLDERS),
        };
        // The dependency cannot make the library's values.
        let may_be_foreign = depth == 0 || holder != Holder::Nothing;
        let home = if may_be_foreign && self.one_in(4) { Home::Dependency } else { Home::Library };
        let is_trait_foreign = home == Home::Dependency || needs.is_foreign || self.one_in(4);
        let trait_home = if is_trait_foreign { Home::Dependency } else { Home::Library };
        let fits = |face: &Face| match face {
            Face::Inherited => holder == Holder::Nothing && (depth == 0 || !is_trait_foreign),
            _ => (face.is_dyn() || !needs.is_dyn) && (face.has_self() || holder == Holder::Nothing),
        };
        let face = self.pick(&Vec::from_iter(FACES.into_iter().filter(fits)));
        if depth == 0 {
            self.is_failure_foreign = home == Home::Dependency || (face == Face::Inherited && is_trait_foreign);
        }

        let wrapper = match holder {
            Holder::Nothing => Wrapper::empty(self.free_body(depth)),
            Holder::Operand => Wrapper::operand(),
            _ => {
                let inner = self.value(depth - 1, holder.needs(home));
                holder.wrap(&inner, home)
            }
        };
        self.note(holder, home);
        self.note(face, trait_home);

        let trait_module = self.new_module(trait_home);
        let may_be_private = !needs.is_public && !needs.is_exported && !is_trait_foreign;
        let is_trait_private = may_be_private && self.one_in(2);
        let parts = face.write(&trait_module, &wrapper);
        let traits =
            if is_trait_private { parts.traits.replace("pub trait", "pub(crate) trait") } else { parts.traits };
        let is_exported = !traits.is_empty() && !is_trait_private && (needs.is_exported || self.one_in(3));
        self.add_module(&trait_module, &traits, if is_exported { &["T"] } else { &[] });

        // A panic in a type that the client knows to be the dependency's would be no concern of the library.
        let is_hidden = (self.is_failure_foreign && home == Home::Dependency) || self.one_in(2);
        let module = self.new_module(home);
        let opaque = format!("impl {}", parts.bound);
        let (visibility, made, ty) = match is_hidden {
            true => ("", opaque.clone(), opaque),
            false => ("pub ", wrapper.made.clone(), format!("{module}::W{}", wrapper.arguments)),
        };
        let make = if home == Home::Dependency { "pub fn make" } else { "pub(crate) fn make" };
        let Wrapper { declaration, helpers, parameters, construction, argument, .. } = &wrapper;
        let items = format!(
            "{helpers}{visibility}{declaration}\n{}\n{make}{parameters} -> {made} {{ {construction} }}",
            parts.impls
        );
        let is_exported = !is_hidden && self.one_in(3);
        self.add_module(&module, &items, if is_exported { &["W"] } else { &[] });
        Value { expression: format!("{module}::make({argument})"), ty, bound: parts.bound, call: parts.call }
    }

    fn note(&mut self, choice: impl std::fmt::Debug, home: Home) {
        self.program.route.push(format!("{choice:?}{}", if home == Home::Dependency { " in dep" } else { "" }));
    }

    /// The path of a module that is yet to be added.
    fn new_module(&mut self, home: Home) -> String {
        self.modules += 1;
        let root = if home == Home::Dependency { "dep" } else { "crate" };
        format!("{root}::p{}::m{}", self.program.seed, self.modules)
    }

    /// In the library, the module is private unless it has names to export, and then mostly too.
    fn add_module(&mut self, path: &str, items: &str, exported: &[&str]) {
        if items.is_empty() {
            return;
        }
        let (parent, name) = path.rsplit_once("::").expect("a module has a parent");
        let module = format!("mod {name} {{ use super::In;\n{items}\n}}\n");
        if path.starts_with("dep::") {
            self.program.dependency += &format!("pub {module}");
            return;
        }
        if exported.is_empty() {
            self.program.library += &module;
            return;
        }
        // What goes before the module, what follows it for each name, and the path that the name then has.
        let (before, export, outer) = self.pick(&[
            ("pub ", "", "MOD::NAME"),
            ("#[doc(hidden)]\npub\n", "", "MOD::NAME"),
            ("", "pub use MOD::NAME as MOD_NAME;", "MOD_NAME"),
            ("", "pub mod MOD_NAME { pub use super::MOD::{NAME}; }", "MOD_NAME::NAME"),
            ("", "pub mod MOD_NAME { pub use super::MOD::*; }", "MOD_NAME::NAME"),
            (
                "",
                "mod MOD_hop_NAME { pub use super::MOD::NAME as MOD_NAME; } pub use self::MOD_hop_NAME::*;",
                "MOD_NAME",
            ),
            (
                "",
                "mod MOD_hop_NAME { pub mod a { pub use super::super::MOD::*; } } pub use MOD_hop_NAME::a as MOD_NAME;",
                "MOD_NAME::NAME",
            ),
            (
                "",
                "macro_rules! export { ($v:vis $it:ident) => { $v use MOD::NAME as $it; } } export!(pub MOD_NAME);",
                "MOD_NAME",
            ),
        ]);
        self.program.library += &format!("{before}{module}");
        for item in exported {
            let fill = |text: &str| text.replace("MOD", name).replace("NAME", item);
            self.program.library += &(fill(export) + "\n");
            self.exports.push((format!("{path}::{item}"), format!("{parent}::{}", fill(outer))));
        }
    }
}
