//! Translates Rust into pure functions, by running each body once on unknown inputs and tracking who holds what. This
//! crate is internal: it has no stable interface.
//!
//! The method is that of Aeneas (Ho and Protzenko, ICFP 2022; Ho, Fromherz and Protzenko, ICFP 2024). A `&mut T` is the
//! only way to reach its target, so it can carry the target's value and hand it back later. A function that returns
//! such a borrow also returns a *backward function*, from the borrow's final value to those of its arguments.

mod calls;
mod constants;
mod describe;
mod ending;
mod exchange;
mod externals;
mod facts;
mod flow;
mod functions;
mod graph;
mod intrinsics;
mod join;
mod lists;
mod machine;
mod objects;
mod opaque;
mod outcomes;
mod places;
mod prepare;
mod protocol;
mod rounds;
mod state;
mod statements;
mod stop;
mod types;

use aplomb_ir::generic::ItemId;
use aplomb_ir::parametric::Parametric;
use aplomb_ir::{Body, Deadline, ExternalId, FunctionId, Program, SiteId, Span};
use aplomb_pure::{self as pure, Module};
pub use facts::{Measure, facts, number_at};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

pub struct Options {
    /// The documentation of the package's items, by name.
    pub docs: FxHashMap<String, String>,
    /// The functions of which only the type is to be known.
    pub opaque: FxHashSet<ItemId>,
    pub describes_loops: bool,
    /// Whether to panic at a state that is not well formed.
    pub checks_invariants: bool,
    /// A call with this site ends the run where it would fail, as an `Assume` does. Only the copies for goals have either.
    pub assumed_site: Option<SiteId>,
    /// The functions whose turn comes after it are skipped.
    pub deadline: Deadline,
}

pub struct Translation {
    pub module: Module,
    /// This and `outcomes` are in step with the exports of the source.
    pub exported: Vec<pure::FunctionId>,
    pub outcomes: Vec<Result<pure::FunctionId, Obstacle>>,
    /// The functions without a body that translated code may call.
    pub unknowns: FxHashMap<pure::FunctionId, Unknown>,
    /// For each function, those among them that it reaches or is.
    foundations: FxHashMap<pure::FunctionId, BTreeSet<pure::FunctionId>>,
    pub loop_heads: Vec<LoopHead>,
}

/// Why only the type of a function is known. It is taken to be a function of its arguments, and nothing confirms that.
#[derive(Clone, Debug)]
pub enum Unknown {
    /// It is std's, and has no model.
    External(aplomb_ir::External),
    /// The options say so. With its name.
    Opaque(String),
    /// It is the package's, and could not be translated.
    Skipped { name: String, obstacle: Obstacle },
}

impl Translation {
    /// The unknown functions that it reaches, or is. A theorem about it speaks of the Rust only if there are none.
    pub fn rests_on(&self, function: pure::FunctionId) -> Vec<(pure::FunctionId, &Unknown)> {
        self.foundations.get(&function).into_iter().flatten().map(|id| (*id, &self.unknowns[id])).collect()
    }
}

/// Why a function is not translated.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub reason: String,
    pub span: Option<Span>,
}

pub struct LoopHead {
    pub function: String,
    pub span: Option<Span>,
    pub state: String,
}

struct Context<'p> {
    source: &'p Parametric,
    program: &'p Program,
    options: &'p Options,
    module: Module,
    types: types::Types,
    specs: FxHashMap<FunctionId, protocol::Spec>,
    ids: FxHashMap<FunctionId, pure::FunctionId>,
    externals: FxHashMap<(ExternalId, pure::Type), pure::FunctionId>,
    /// The bodies that serve better in the place of a call than their signatures do.
    inlinable: FxHashMap<FunctionId, Body>,
    /// Of the functions that are at fault themselves.
    obstacles: FxHashMap<pure::FunctionId, Obstacle>,
    unknowns: FxHashMap<pure::FunctionId, Unknown>,
    /// The functions that may be left unknown if they are not whole, so that their callers can be.
    separable: FxHashMap<pure::FunctionId, FunctionId>,
    /// The functions whose outcome may depend on more than their arguments.
    worldly: FxHashSet<FunctionId>,
    /// What each function calls, and where, before any is inlined.
    calls: FxHashMap<pure::FunctionId, Vec<(pure::FunctionId, Option<Span>)>>,
    loop_heads: BTreeMap<FunctionId, Vec<LoopHead>>,
}

pub fn translate(source: &Parametric, options: &Options) -> Translation {
    let mut context = Context {
        source,
        program: &source.program,
        options,
        module: Module { pointer_bits: source.program.pointer_bits, ..Module::default() },
        types: Default::default(),
        specs: Default::default(),
        ids: Default::default(),
        externals: Default::default(),
        inlinable: Default::default(),
        obstacles: Default::default(),
        unknowns: Default::default(),
        separable: Default::default(),
        worldly: opaque::worldly_functions(source),
        calls: Default::default(),
        loop_heads: Default::default(),
    };
    let exported: Vec<_> = source.exports.iter().map(|export| context.function_id(export.function)).collect();
    for (_, &id) in source.exports.iter().zip(&exported).filter(|(export, _)| export.is_left_out) {
        context.obstacles.insert(id, Obstacle { reason: "no entry reaches it".to_owned(), span: None });
    }
    context.translate_all();
    let outcomes = context.polish(&exported);
    let external =
        |((it, _), &id): (&(ExternalId, _), _)| (id, Unknown::External(source.program.externals[*it].clone()));
    context.unknowns.extend(context.externals.iter().map(external));
    Translation {
        foundations: context.foundations(),
        module: context.module,
        exported,
        outcomes,
        unknowns: context.unknowns,
        loop_heads: context.loop_heads.into_values().flatten().collect(),
    }
}
