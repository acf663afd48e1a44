//! Writes the constraints of a program, together with the must-alias analysis that says where shares may be traded.
//!
//! A function is gone through again whenever less turns out to be known at one of its joins, at its entry, or at the
//! exit of a callee. Only the last time counts.

mod calls;
mod control;
mod moves;
mod state;

use super::Failure;
use super::aliases::{Aliases, Name};
use super::fuel::Fuel;
use super::positions::Layouts;
use super::system::{Constraint, Reason, System, Var};
use crate::Prepared;
use crate::classes::Class;
use crate::shapes::{callers_of, cell_of};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// The share at each position of each local that has any.
pub type Shares = BTreeMap<Local, Vec<Var>>;

/// That a statement leaves the pointers in a name's cell as they are, because the name has a share of it.
pub type Guard = (FunctionId, BlockId, usize, Name);

/// Two names of one cell trade shares.
pub struct Shuffle {
    pub names: [Name; 2],
    /// The shares of both locals.
    pub before: [Vec<Var>; 2],
    pub after: [Vec<Var>; 2],
}

pub enum Step {
    Shuffle(Shuffle),
    /// The next statement of the block.
    Statement(Use),
    /// The callee never returns.
    Stop,
}

/// What is known at a statement.
#[derive(Default)]
pub struct Use {
    /// The share of the pointer that it follows.
    pub share: Option<Var>,
    /// Whether it compares two names of one cell.
    pub compares_aliases: bool,
}

#[derive(Default)]
pub struct BlockSteps {
    pub steps: Vec<Step>,
    /// For each successor, the steps on the way there.
    pub edges: Vec<Vec<Step>>,
}

#[derive(Default)]
pub struct FunctionTyping {
    /// Only for the blocks that can be reached.
    pub blocks: FxHashMap<BlockId, BlockSteps>,
    /// The shares of the named locals after each statement of the source.
    pub snapshots: Vec<(Span, Shares)>,
    guards: Vec<(Guard, Var)>,
    system: System,
}

#[derive(Clone, Default)]
pub struct Signature {
    pub entry: Shares,
    /// With the result's.
    pub exit: Shares,
}

#[derive(Default)]
pub struct Typing {
    pub functions: BTreeMap<FunctionId, FunctionTyping>,
    pub signatures: FxHashMap<FunctionId, Signature>,
    pub system: System,
}

impl Typing {
    pub fn guards(&self) -> impl Iterator<Item = (Guard, Var)> {
        self.functions.values().flat_map(|function| function.guards.iter().copied())
    }
}

/// What is known of a function's parameters, and at its exit also of its result. Each is absent until a run gets there.
#[derive(Default)]
struct Summary {
    entry: Option<Aliases>,
    exit: Option<Aliases>,
    callers: BTreeSet<FunctionId>,
}

struct Generator<'a> {
    prepared: &'a Prepared,
    layouts: &'a Layouts<'a>,
    withdrawn: &'a FxHashSet<Guard>,
    fuel: &'a Fuel,
    typing: Typing,
    summaries: FxHashMap<FunctionId, Summary>,
    /// The functions that may change which cell a pointer inside a cell names.
    rewirers: BTreeSet<FunctionId>,
    stale: BTreeSet<FunctionId>,
    running: BTreeSet<FunctionId>,
}

pub fn generate(
    prepared: &Prepared,
    layouts: &Layouts,
    roots: &[FunctionId],
    withdrawn: &FxHashSet<Guard>,
    fuel: &Fuel,
) -> Result<Typing, Failure> {
    let program = &prepared.program;
    let rewirers = callers_of(program, |function| {
        let body = &program.functions[function].body;
        let mut written = body.statements().filter_map(StatementKind::destination);
        prepared.classes.is_interrupted(function)
            || written
                .any(|it| cell_of(program, body, it).is_some() && !layouts.of(program.place_ty(body, it)).is_empty())
    });
    let typing = Typing { system: System { vars: Var::CONSTANTS, ..System::default() }, ..Typing::default() };
    let (summaries, stale, running) = Default::default();
    let mut generator = Generator { prepared, layouts, withdrawn, fuel, typing, summaries, rewirers, stale, running };
    for &root in roots.iter() {
        generator.enter_root(root);
    }
    while let Some(&function) = generator.stale.first() {
        generator.visit(function)?;
    }
    let mut typing = generator.typing;
    for function in typing.functions.values() {
        typing.system.append(&function.system);
    }
    Ok(typing)
}

impl Generator<'_> {
    fn fresh(&mut self) -> Var {
        self.typing.system.vars += 1;
        Var(self.typing.system.vars - 1)
    }

    /// Shares that only their nesting constrains so far.
    fn fresh_shares(&mut self, function: FunctionId, locals: impl Iterator<Item = Local>) -> Shares {
        let mut shares = Shares::new();
        for local in locals {
            let layout = self.layouts.of(self.prepared.program.functions[function].body.locals[local].ty);
            let vars: Vec<Var> = layout.iter().map(|_| self.fresh()).collect();
            let nested = layout.iter().zip(&vars).filter_map(|(position, &var)| Some((vars[position.parent?], var)));
            self.typing.system.nestings.extend(nested);
            if !vars.is_empty() {
                shares.insert(local, vars);
            }
        }
        shares
    }

    fn signature(&mut self, function: FunctionId) -> Signature {
        if !self.typing.signatures.contains_key(&function) {
            let params = self.prepared.program.functions[function].body.params();
            let entry = self.fresh_shares(function, params.clone());
            let exit = self.fresh_shares(function, params.chain([Local::RESULT]));
            self.typing.signatures.insert(function, Signature { entry, exit });
        }
        self.typing.signatures[&function].clone()
    }

    /// Any two pointers of one class may name one cell, and the cells of a recursive type may form a cycle.
    fn enter_root(&mut self, root: FunctionId) {
        let (mut aliases, mut by_class) = (Aliases::default(), BTreeMap::<Option<Class>, Vec<Var>>::new());
        for (param, shares) in self.signature(root).entry {
            let layout = self.layouts.of(self.prepared.program.functions[root].body.locals[param].ty);
            for (position, share) in layout.iter().zip(shares) {
                let class = self.prepared.classes.at(root, param, &position.path).filter(|_| !position.is_deep);
                by_class.entry(class).or_default().push(share);
                self.typing.system.sources.extend(class.map(|class| (share, class)));
            }
            aliases.insert(param, layout);
        }
        for (class, parts) in by_class {
            let whole = Vec::from_iter(class.map(|_| Var::ONE));
            self.typing.system.constraints.push(Constraint {
                parts,
                whole,
                reason: Reason::Entry,
                span: None,
                class: None,
            });
        }
        self.summaries.entry(root).or_default().entry = Some(aliases);
        self.stale.insert(root);
    }

    fn visit(&mut self, function: FunctionId) -> Result<(), Failure> {
        self.stale.remove(&function);
        self.running.insert(function);
        let typing = control::walk(self, function)?;
        self.running.remove(&function);
        self.typing.functions.insert(function, typing);
        Ok(())
    }
}

/// Keeps in `known` what also holds in `other`, and tells whether that changed it.
fn meet(known: &mut Option<Aliases>, other: Aliases) -> bool {
    match known {
        Some(known) => known.keep_common(&other),
        None => known.replace(other).is_none(),
    }
}
