//! Copies of functions in which the checks that a goal is not about end the run, and are no failures.
//!
//! ```text
//! fn f(a, b) { let c = a + b; g(c); c - 1 }      def f.assuming a b := do
//!                                                  assume (¬addOverflows a b); (g (a + b)).assumed; (a + b) -? 1
//! ```
//!
//! A run ends at its first panic. So if the copy never fails, no run of `f` fails at the subtraction, whatever is true of the
//! other checks. No goal rests on another, or on an engine.

use super::fidelity::reached;
use aplomb_ir::parametric::{Export, ListMeaning, Parametric, Role};
use aplomb_ir::{Body, Callee, FunctionId, Origin, SiteId, StatementKind};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const ASSUMING: &str = "assuming";

pub struct Copier<'s> {
    source: &'s mut Parametric,
    /// The site of each call whose failure is to end the run.
    assumed_site: SiteId,
    /// For a function of std, its copy that assumes every check. `None` while that is being made.
    copies: FxHashMap<FunctionId, Option<FunctionId>>,
}

impl Copier<'_> {
    /// `assumed_site` must be no site of the source.
    pub fn new(source: &mut Parametric, assumed_site: SiteId) -> Copier<'_> {
        Copier { source, assumed_site, copies: FxHashMap::default() }
    }

    /// Exports a copy that can fail only at the sites `kept`, and gives its position.
    pub fn export(&mut self, original: usize, kept: &BTreeSet<SiteId>) -> usize {
        let original = self.source.exports[original].clone();
        let function = self.copy(original.function, &|site| site.is_some_and(|site| !kept.contains(&site)));
        self.source.exports.push(Export { name: format!("{}::{ASSUMING}", original.name), function, ..original });
        self.source.exports.len() - 1
    }

    fn copy(&mut self, original: FunctionId, is_assumed: &dyn Fn(Option<SiteId>) -> bool) -> FunctionId {
        let mut function = self.source.program.functions[original].clone();
        for statement in function.body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            match &mut statement.kind {
                StatementKind::Check { condition, expected, site, .. } if is_assumed(*site) => {
                    statement.kind = StatementKind::Assume { condition: condition.clone(), expected: *expected };
                }
                StatementKind::Call { callee: Callee::Function(callee), site, .. }
                    if is_assumed(*site) && self.can_fail(*callee) =>
                {
                    match self.copy_of_std(*callee) {
                        Some(copy) => *callee = copy,
                        None => *site = Some(self.assumed_site),
                    }
                }
                _ => {}
            }
        }
        let mut meaning = self.source.functions[&original].clone();
        meaning.path.push(ASSUMING.to_owned());
        let id = self.source.program.functions.push(function);
        self.source.functions.insert(id, meaning);
        id
    }

    /// The simplifier inlines such a copy as it does the original, so that `unwrap` is still a `match`. What has a loop is
    /// left as it is, for its lemmas to apply.
    fn copy_of_std(&mut self, original: FunctionId) -> Option<FunctionId> {
        let (program, meaning) = (&self.source.program, &self.source.functions[&original]);
        let is_plain =
            program.functions[original].origin == Origin::Std && meaning.role == Role::Body && meaning.list.is_none();
        if let Some(&known) = self.copies.get(&original) {
            return known;
        } else if !is_plain || self.bodies_below(original).any(has_loop) {
            return None;
        }
        self.copies.insert(original, None);
        let copy = self.copy(original, &|_| true);
        self.copies.insert(original, Some(copy));
        Some(copy)
    }

    fn can_fail(&self, function: FunctionId) -> bool {
        let is_step = matches!(self.source.functions[&function].list, Some(ListMeaning::Step(_)));
        !is_step
            && self
                .bodies_below(function)
                .flat_map(Body::statements)
                .any(|it| matches!(it, StatementKind::Check { .. }))
    }

    fn bodies_below(&self, function: FunctionId) -> impl Iterator<Item = &Body> {
        let body = |id: FunctionId| &self.source.program.functions[id].body;
        let callee = |callee| if let Callee::Function(callee) = callee { Some(callee) } else { None };
        let callees = move |id| match self.source.functions.get(&id).map(|meaning| &meaning.role) {
            Some(Role::Body) => aplomb_analyses::callees(body(id)).filter_map(callee).collect(),
            Some(Role::Application { of, given, .. }) => given.values().chain([of]).copied().collect(),
            _ => Vec::new(),
        };
        reached(function, callees).map(body)
    }
}

fn has_loop(body: &Body) -> bool {
    let successors = |block: usize| Vec::from_iter(body.blocks[block].terminator.successors().map(|next| next.index()));
    let is_cycle = |blocks: &Vec<usize>| blocks.len() > 1 || successors(blocks[0]).contains(&blocks[0]);
    aplomb_pure::components(body.blocks.len(), successors).iter().any(is_cycle)
}
