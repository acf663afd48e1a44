//! Turns a polymorphic [`Library`] into a closed [`Program`]. This crate is internal: it has no stable interface.
//!
//! We start from the entries, with their type parameters opaque, and instantiate whatever they call. A check that
//! no root reaches counts as proved, so the delicate part is not what we can resolve but what we cannot: every call
//! of unseen code goes through `escape`, which makes a root of each function that such code might call back, and of
//! each that is left over and not plainly dead. `docs/roots.md` has the rules, and [`audit`] confirms the outcome.

mod api;
mod arbitrary;
mod bodies;
mod budget;
mod buffers;
mod calls;
mod candidates;
mod choices;
mod constants;
mod dispatch;
mod drops;
mod emitter;
mod entries;
mod escape;
mod forgery;
mod futures;
mod gaps;
mod infallible;
mod instances;
mod moves;
mod namesakes;
mod orders;
mod parametric;
mod properties;
mod sealed;
mod shims;
mod special;
mod standalone;
mod state_machine;
mod std_failures;
mod support;
mod traits;
mod trust;
mod typed;
mod types;
mod unbounded;
mod unions;
mod unseen_formatting;

use aplomb_ir::generic::{Definition, ItemKind, Library, Measurement, StandaloneType};
use aplomb_ir::*;
pub use entries::functions_named;
pub use parametric::parametrize;
use rustc_hash::FxHashMap;

/// Asks the package's compiler for the size and alignment of a type.
pub type Compiler<'a> = &'a dyn Fn(&StandaloneType) -> Option<Measurement>;

#[derive(Clone, Default)]
pub struct Options<'a> {
    pub overflow: Overflow,
    /// The functions to start from, in place of the package's own entries.
    pub entries: Vec<String>,
    /// The functions whose calls return any value.
    pub any: Vec<String>,
    /// The entries are Kani's harnesses: each is a run of its own, and `exit` and `abort` are failures.
    pub has_harnesses: bool,
    /// Without one, a size that rustc is free to choose is arbitrary.
    pub compiler: Option<Compiler<'a>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no function is named `{0}`")]
    UnknownEntry(String),
    #[error("no function is named `{0}`")]
    UnknownFunction(String),
    #[error("the time ran out")]
    Timeout,
}

struct Mono<'l> {
    /// Its types have moved to `program`.
    library: &'l Library,
    program: Program,
    deadline: Deadline,
    compiler: Option<Compiler<'l>>,
    specials: special::Specials,
    /// Whether we build for [`parametrize`], where what the caller supplies is a function like any other.
    is_parametric: bool,
    /// For [`parametrize`], the defaults that each function or its callees run in place of a method of an unknown type.
    kept_defaults: FxHashMap<FunctionId, parametric::Ordered<parametric::KeptDefault>>,
    has_harnesses: bool,
    has_chosen_entries: bool,
    arbitrary: arbitrary::Arbitrary,
    trusting: trust::Trusting,
    candidates: candidates::Candidates,
    choices: choices::Choices,
    instances: instances::Instances,
    normalizer: types::Normalizer,
    solver: traits::Solver,
    erasures: dispatch::Erasures,
    escapes: escape::Escapes,
    polls: futures::Polls,
    needs_drop: FxHashMap<Ty, bool>,
    /// For each type of unknown size, an opaque constant that stands for that size.
    unknown_sizes: FxHashMap<Ty, Ty>,
    measurements: FxHashMap<Ty, Option<Measurement>>,
}

/// A program with the library's names and no functions yet. It takes the library's types.
fn empty_program(library: &mut Library, options: &Options) -> Program {
    Program {
        types: std::mem::take(&mut library.types),
        adts: library.adts.iter().map(|decl| decl.adt.clone()).collect(),
        trait_names: (library.traits.iter())
            .map(|declared| Names {
                name: declared.name.clone(),
                origin: declared.origin,
                public_path: declared.public_path.clone(),
            })
            .collect(),
        item_names: library.items.iter().map(|item| item.name.clone()).collect(),
        files: library.files.clone(),
        sites: library.sites.clone(),
        roots_cover_api: options.entries.is_empty(),
        overflow: options.overflow,
        pointer_bits: library.pointer_bits,
        big_endian: library.big_endian,
        ..Program::default()
    }
}

pub fn instantiate(mut library: Library, options: &Options, deadline: Deadline) -> Result<Program, Error> {
    let mut program = empty_program(&mut library, options);
    api::add_scripts(&mut library, &mut program);
    let mut mono = Mono::new(&library, program, options, deadline);
    mono.find_forgeable_types();
    let mut entries = mono.add_entries(options)?;
    mono.find_all_roots()?;
    let support = if mono.needs_support() { Some(mono.add_support(&mut entries)?) } else { None };
    mono.add_gaps_for_unrevealed_types();
    for (_, unread) in mono.instances.damaged.clone() {
        mono.spoil_invariants_near(unread);
    }
    mono.escapes.freeze();
    mono.instances.queue.renew_budget();
    mono.add_api(&entries);
    mono.close()?;
    mono.evaluate_constants()?;
    mono.list_checks()?;
    mono.settle_total_orders();
    mono.confirm_arbitrary_names()?;
    mono.record_trust();
    if let Some(support) = support {
        support::silence(&mut mono.program, &support);
    }
    Ok(mono.program)
}

impl<'l> Mono<'l> {
    fn new(library: &'l Library, program: Program, options: &Options<'l>, deadline: Deadline) -> Mono<'l> {
        let specials = special::Specials::new(library);
        Mono {
            library,
            is_parametric: false,
            kept_defaults: Default::default(),
            has_harnesses: options.has_harnesses,
            candidates: Default::default(),
            choices: Default::default(),
            has_chosen_entries: !options.entries.is_empty(),
            arbitrary: arbitrary::Arbitrary::named(library, &options.any),
            trusting: Default::default(),
            solver: traits::Solver::new(library, &program.types, specials.find_trait(StdItem::Drop)),
            escapes: escape::Escapes::new(library, &program.types),
            instances: Default::default(),
            normalizer: Default::default(),
            erasures: Default::default(),
            polls: Default::default(),
            needs_drop: Default::default(),
            unknown_sizes: Default::default(),
            measurements: Default::default(),
            compiler: options.compiler,
            specials,
            program,
            deadline,
        }
    }

    fn find_all_roots(&mut self) -> Result<(), Error> {
        self.close()?;
        while self.root_unreached_bodies()
            || self.expose_dispatches_without_targets()
            || self.extend_choices()
            || self.revise_reliances()
        {
            self.close()?;
        }
        Ok(())
    }

    /// Builds functions, dispatch targets and roots until none of them calls for more.
    fn close(&mut self) -> Result<(), Error> {
        loop {
            if self.deadline.has_passed() {
                return Err(Error::Timeout);
            }
            self.build_all()?;
            if !(self.extend_dispatches() | self.process_escapes()) && self.instances.queue.next().is_none() {
                return Ok(());
            }
        }
    }

    fn list_checks(&mut self) -> Result<(), Error> {
        let uncalled = self.instantiate_uncalled()?;
        while self.extend_choices() {
            self.build_all()?;
        }
        self.distrust_below_documented_panics();
        self.fill_choices();
        self.add_missing_sites();
        let blame = Blame::new(&self.program);
        let outlets = self.describe_outlets(&blame);
        let mut checks = blame.checks_from(&self.program.roots);
        checks.extend(uncalled.into_iter().flat_map(|function| blame.checks_in(function)));
        // Those of a constant, or of a body that we could not instantiate, are in no function.
        for item in self.library.items.iter().filter(|item| item.origin == Origin::Package) {
            let Definition::Body(body) = &item.definition else { continue };
            for statement in body.statements() {
                if let StatementKind::Check { kind, site: Some(site), .. } = *statement
                    && !(kind == CheckKind::Overflow && self.program.overflow == Overflow::Unbounded)
                {
                    checks.insert(CheckId { site, kind });
                }
            }
        }
        (self.program.checks, self.program.outlets) = (checks, outlets);
        self.reopen_checks_of_damaged_bodies();
        self.add_gaps_for_exported_macros();
        Ok(())
    }

    /// Code that no root reaches has checks too. It must not add to what the rest may call, so no dispatch is extended.
    fn instantiate_uncalled(&mut self) -> Result<Vec<FunctionId>, Error> {
        let called = self.items_reached_from(&self.program.roots);
        let mut uncalled = Vec::new();
        for (id, item) in self.library.items.iter_enumerated() {
            let is_code = matches!(item.kind, ItemKind::Function { .. } | ItemKind::Closure);
            if item.origin == Origin::Package
                && is_code
                && !matches!(item.definition, Definition::Absent)
                && !called.contains(&id)
            {
                tracing::debug!("nothing reaches `{}`", item.name);
                uncalled.push(self.generic_instance(id));
            }
        }
        self.build_all()?;
        Ok(uncalled)
    }

    fn build_all(&mut self) -> Result<(), Error> {
        while let Some(function) = self.instances.queue.next() {
            if self.deadline.has_passed() {
                return Err(Error::Timeout);
            }
            self.build_within_budget(function);
        }
        Ok(())
    }
}
