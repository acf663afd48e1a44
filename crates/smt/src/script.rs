//! SMT-LIB commands as text, and the declarations that they have made.

use crate::{Function, Op, Sort, Term};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::fmt::{Display, Write};

/// Free variables and uninterpreted functions are declared at their first use.
#[derive(Clone, Debug, Default)]
pub struct Script {
    text: String,
    /// What a reply may mention, by the name that it has there.
    declared: IndexMap<String, Declared, FxBuildHasher>,
    /// The number of declarations at each open `push`.
    scopes: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Declared {
    Constant(Term),
    Function(Function),
}

impl Script {
    /// A script of Horn clauses, for Spacer: it is satisfiable if the predicates have a solution.
    pub fn horn() -> Script {
        let mut script = Script::default();
        script.command("(set-logic HORN)");
        script
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// For whoever reads a saved query.
    pub fn comment(&mut self, text: &str) {
        text.split(char::is_control).for_each(|line| self.command(format_args!("; {line}")));
    }

    pub fn assert(&mut self, formula: &Term) {
        assert_eq!(*formula.sort(), Sort::Bool, "only a formula can be asserted");
        self.declare_names_in(formula);
        self.command(format_args!("(assert {formula})"));
    }

    pub fn push(&mut self) {
        self.scopes.push(self.declared.len());
        self.command("(push)");
    }

    /// Takes back everything since the last [`Script::push`].
    pub fn pop(&mut self) {
        self.declared.truncate(self.scopes.pop().expect("each pop follows a push"));
        self.command("(pop)");
    }

    /// Takes back everything. Z3 simplifies more in a script without `push`, which pays on bit-vectors.
    pub fn reset(&mut self) {
        self.declared.clear();
        self.scopes.clear();
        self.command("(reset)");
    }

    pub(crate) fn declare_names_in(&mut self, term: &Term) {
        for var in term.free_vars() {
            if self.is_new(var.name.to_string(), Declared::Constant(var.term())) {
                self.command(format_args!("(declare-const {} {})", var.name, var.sort));
            }
        }
        for op in term.subterms(|_| true).into_iter().filter_map(Term::op) {
            if let Op::Call(function @ Function { name, params, result }) = op
                && self.is_new(name.to_string(), Declared::Function(function.clone()))
            {
                let params: Vec<_> = params.iter().map(Sort::to_string).collect();
                self.command(format_args!("(declare-fun {name} ({}) {result})", params.join(" ")));
            }
        }
    }

    fn is_new(&mut self, name: String, meaning: Declared) -> bool {
        let before = self.declared.insert(name, meaning.clone());
        assert!(before.as_ref().is_none_or(|before| *before == meaning), "one name for {before:?} and {meaning:?}");
        before.is_none()
    }

    pub(crate) fn lookup(&self, name: &str) -> Option<&Declared> {
        self.declared.get(name)
    }

    pub(crate) fn command(&mut self, command: impl Display) {
        writeln!(self.text, "{command}").expect("a string takes any text");
    }

    /// The commands since the last call.
    pub(crate) fn take_text(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}
