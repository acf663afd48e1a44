//! Links the units: which rules define each predicate, and which lead to the failure of a check.

use crate::Reason;
use crate::unit::*;
use crate::units::Units;
use aplomb_ir::{CheckId, CheckKind, FunctionId, SiteId};
use aplomb_smt::{Term, Var};
use indexmap::IndexSet;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The atoms and the facts imply the head, or without one, that the check fails.
#[derive(Clone)]
pub struct Rule<'a> {
    pub unit: &'a Unit,
    pub head: Option<Atom>,
    pub atoms: Vec<Atom>,
    pub facts: Vec<Arc<Fact>>,
    /// In a rule that leads to a failure, the fact that tells most about it.
    pub crux: Option<Arc<Fact>>,
}

impl Rule<'_> {
    /// The premises, with the ranges of their variables and of those in `conclusion`.
    pub fn body(&self, premises: impl IntoIterator<Item = Term>, conclusion: &Term) -> Term {
        let linear = self.facts.iter().filter(|fact| fact.origin != Origin::Nonlinear);
        let premises: Vec<Term> = premises.into_iter().chain(linear.map(|fact| fact.term())).collect();
        let vars: IndexSet<Var> =
            Term::all(premises.iter().cloned()).free_vars().into_iter().chain(conclusion.free_vars()).collect();
        let ranges = vars.iter().filter_map(|var| self.unit.variables.ranges.get(var)).cloned();
        Term::all(premises.into_iter().chain(ranges))
    }

    /// Adds what holds on every path of the variables that it mentions.
    fn completed(mut self) -> Self {
        let Variables { definitions, comparisons, .. } = &self.unit.variables;
        if definitions.is_empty() && comparisons.is_empty() {
            return self;
        }
        let args =
            self.atoms.iter().chain(&self.head).flat_map(|atom| atom.args.iter()).flat_map(|arg| &arg.uses().all);
        let mut vars: IndexSet<&Var> = self.facts.iter().flat_map(|fact| fact.vars()).chain(args).collect();
        let (mut more, mut visited) = (Vec::new(), 0);
        while let Some(&var) = vars.get_index(visited) {
            for fact in definitions.get(var).into_iter().flatten() {
                vars.extend(fact.vars());
                more.push(fact.clone());
            }
            visited += 1;
        }
        let compared = vars.iter().filter_map(|&var| comparisons.get(var)).flatten();
        more.extend(compared.filter(|(other, _)| vars.contains(other)).map(|(_, fact)| fact.clone()));
        self.facts.extend(more);
        self
    }
}

impl Units<'_> {
    /// The ways in which a run from `root` fails at `check`.
    pub fn goals(&self, root: FunctionId, check: CheckId) -> Result<Vec<Rule<'_>>, Reason> {
        self.failures(UnitId::root(root), check, None, None)
    }

    /// `None` if a function has no unit, so that the predicate may hold of anything.
    pub fn defining(&self, predicate: Predicate, check: CheckId) -> Result<Option<Vec<Rule<'_>>>, Reason> {
        let owners = match predicate {
            Predicate::Fails(function, passed_up) => {
                let id = UnitId::summary(function);
                let head = Atom::new(predicate, self.unit(id)?.inputs.iter().cloned());
                return self.failures(id, check, passed_up, Some(head)).map(Some);
            }
            Predicate::Cut(id, _) => self.unit(id).ok().map(|unit| vec![unit]),
            Predicate::Returns(function) => self.unit(UnitId::summary(function)).ok().map(|unit| vec![unit]),
            Predicate::Pool(pool) => self.depositors(pool),
        };
        let Some(owners) = owners else { return Ok(None) };
        let mut rules = Vec::new();
        for unit in owners {
            let clauses = unit.clauses.iter().filter(|(_, head)| head.predicate == predicate);
            rules.extend(clauses.flat_map(|(path, head)| along(unit, path, Some(head.clone()))).map(Rule::completed));
        }
        Ok(Some(rules))
    }

    fn failures(
        &self,
        id: UnitId,
        check: CheckId,
        passed_up: Option<CheckKind>,
        head: Option<Atom>,
    ) -> Result<Vec<Rule<'_>>, Reason> {
        let unit = self.unit(id)?;
        let mut rules = Vec::new();
        for failure in own_failures(unit, check, passed_up) {
            if let Some(external) = failure.unseen {
                return Err(Reason::Unseen(self.program.externals[external].clone()));
            }
            let crux = match failure.condition.as_bool() {
                Some(_) => failure.path.branches.last().cloned(),
                None => Some(timeless(&failure.condition)),
            };
            for mut rule in along(unit, &failure.path, head.clone()) {
                rule.facts.extend(crux.clone());
                rules.push(Rule { crux: crux.clone(), ..rule }.completed());
            }
        }
        for call in &unit.calls {
            for way in self.ways_into(call, check, passed_up).filter(|&way| self.may_fail(call.callee, check, way)) {
                let fails = Atom::new(Predicate::Fails(call.callee, way), call.args.iter().cloned());
                for mut rule in along(unit, &call.path, head.clone()) {
                    rule.atoms.push(fails.clone());
                    rules.push(rule.completed());
                }
            }
        }
        Ok(rules)
    }

    /// The ways in which a callee's failure makes its caller fail, as [`Predicate::Fails`] tells them apart.
    fn ways_into(
        &self,
        call: &Call,
        check: CheckId,
        passed_up: Option<CheckKind>,
    ) -> impl Iterator<Item = Option<CheckKind>> {
        let at_own_site =
            passed_up.is_none() && call.covers_sites && self.charge_of(UnitId::summary(call.callee)).contains(&check);
        let is_charged = call.site == charged_site(check, passed_up);
        [at_own_site.then_some(None), is_charged.then_some(Some(check.kind))].into_iter().flatten()
    }

    /// False if flattening has already ruled out every such failure.
    fn may_fail(&self, function: FunctionId, check: CheckId, passed_up: Option<CheckKind>) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![(function, passed_up)]);
        while let Some((function, passed_up)) = pending.pop() {
            let Ok(unit) = self.unit(UnitId::summary(function)) else { return true };
            if own_failures(unit, check, passed_up).next().is_some() {
                return true;
            }
            for call in &unit.calls {
                let ways = self.ways_into(call, check, passed_up).map(|way| (call.callee, way));
                pending.extend(ways.filter(|&next| seen.insert(next)));
            }
        }
        false
    }
}

fn charged_site(check: CheckId, passed_up: Option<CheckKind>) -> Option<SiteId> {
    passed_up.is_none().then_some(check.site)
}

fn own_failures(unit: &Unit, check: CheckId, passed_up: Option<CheckKind>) -> impl Iterator<Item = &Failure> {
    unit.failures
        .iter()
        .filter(move |failure| failure.site == charged_site(check, passed_up) && failure.kind == check.kind)
}

/// A rule for each route of a path.
fn along<'a>(unit: &'a Unit, path: &'a Path, head: Option<Atom>) -> impl Iterator<Item = Rule<'a>> {
    path.routes.iter().map(move |route| {
        let facts = path.branches.iter().chain(&path.facts).cloned().chain([timeless(&route.condition)]).collect();
        Rule { unit, head: head.clone(), atoms: route.atoms.clone(), facts, crux: None }
    })
}

fn timeless(condition: &Term) -> Arc<Fact> {
    let body = Expression::new(condition.clone());
    Arc::new(Fact { guards: Vec::new(), body, origin: Origin::Branch, moment: Moment::MAX })
}
