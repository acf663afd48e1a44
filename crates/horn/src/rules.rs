//! Links the units: which rules define each predicate, and which lead to the failure of a check.

use crate::Reason;
use crate::encode::encode;
use crate::survey::Survey;
use crate::unit::*;
use aplomb_ir::{CheckId, CheckKind, Deadline, FunctionId, IndexVec};
use aplomb_smt::{Term, Var};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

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
        let vars = crate::encode::variables(&[&premises[..], std::slice::from_ref(conclusion)].concat());
        Term::all(premises.into_iter().chain(self.ranges(&vars)))
    }

    pub fn ranges(&self, vars: &[Var]) -> impl Iterator<Item = Term> {
        vars.iter().filter_map(|var| self.unit.ranges.get(var)).cloned()
    }
}

/// Each function is encoded when it is first needed.
pub struct Rules<'a> {
    pub survey: &'a Survey<'a>,
    wanted: &'a BTreeSet<CheckId>,
    deadline: Deadline,
    units: IndexVec<FunctionId, OnceLock<Result<Unit, Reason>>>,
    charges: IndexVec<FunctionId, OnceLock<BTreeSet<CheckId>>>,
}

impl<'a> Rules<'a> {
    pub fn new(survey: &'a Survey<'a>, wanted: &'a BTreeSet<CheckId>, deadline: Deadline) -> Rules<'a> {
        let functions = &survey.program.functions;
        let units = functions.iter().map(|_| OnceLock::new()).collect();
        Rules { survey, wanted, deadline, units, charges: functions.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn unit(&self, function: FunctionId) -> Result<&Unit, Reason> {
        let unit = self.units[function].get_or_init(|| {
            let name = &self.survey.program.functions[function].name;
            let _span = tracing::debug_span!("encode", name).entered();
            let encoded = catch_unwind(AssertUnwindSafe(|| encode(self.survey, function, self.wanted, self.deadline)));
            encoded.unwrap_or_else(|_| Err(Reason::Internal(name.clone())))
        });
        unit.as_ref().map_err(Reason::clone)
    }

    /// The wanted checks that a root, or a call of another function, answers for.
    pub fn charge_of(&self, function: FunctionId) -> &BTreeSet<CheckId> {
        self.charges[function].get_or_init(|| &self.survey.charge_of(function) & self.wanted)
    }

    /// The ways in which a run from `root` fails at `check`.
    pub fn goals(&self, root: FunctionId, check: CheckId) -> Result<Vec<Rule<'_>>, Reason> {
        self.failures(root, check, None, None)
    }

    /// `None` if a function could not be encoded, so that the predicate may hold of anything.
    pub fn defining(&self, predicate: Predicate, check: CheckId) -> Result<Option<Vec<Rule<'_>>>, Reason> {
        let owners = match predicate {
            Predicate::Fails(function, passed_up) => {
                let head = Atom::new(predicate, self.unit(function)?.inputs.iter().cloned());
                return self.failures(function, check, passed_up, Some(head)).map(Some);
            }
            Predicate::Cut(function, _) | Predicate::Returns(function) => vec![function],
            Predicate::Pool(pool) => self.survey.depositors(pool),
        };
        let mut rules = Vec::new();
        for owner in owners {
            let Ok(unit) = self.unit(owner) else { return Ok(None) };
            let clauses = unit.clauses.iter().filter(|(_, head)| head.predicate == predicate);
            rules.extend(clauses.flat_map(|(path, head)| along(unit, path, Some(head.clone()))));
        }
        Ok(Some(rules))
    }

    fn failures(
        &self,
        function: FunctionId,
        check: CheckId,
        passed_up: Option<CheckKind>,
        head: Option<Atom>,
    ) -> Result<Vec<Rule<'_>>, Reason> {
        let unit = self.unit(function)?;
        let mut rules = Vec::new();
        for failure in own_failures(unit, check, passed_up) {
            if let Some(external) = failure.unseen {
                return Err(Reason::Unseen(self.survey.program.externals[external].clone()));
            }
            let crux = match failure.condition.as_bool() {
                Some(_) => failure.path.branches.last().cloned(),
                None => Some(timeless(&failure.condition)),
            };
            for mut rule in along(unit, &failure.path, head.clone()) {
                rule.facts.extend(crux.clone());
                rules.push(Rule { crux: crux.clone(), ..rule });
            }
        }
        for call in &unit.calls {
            for way in self.ways_into(call, check, passed_up).filter(|&way| self.may_fail(call.callee, check, way)) {
                let fails = Atom::new(Predicate::Fails(call.callee, way), call.args.iter().cloned());
                for mut rule in along(unit, &call.path, head.clone()) {
                    rule.atoms.push(fails.clone());
                    rules.push(rule);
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
        let at_own_site = passed_up.is_none() && call.covers_sites && self.charge_of(call.callee).contains(&check);
        let is_charged = call.charge == charge(check, passed_up);
        [at_own_site.then_some(None), is_charged.then_some(Some(check.kind))].into_iter().flatten()
    }

    /// False if encoding has already ruled out every such failure.
    fn may_fail(&self, function: FunctionId, check: CheckId, passed_up: Option<CheckKind>) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![(function, passed_up)]);
        while let Some((function, passed_up)) = pending.pop() {
            let Ok(unit) = self.unit(function) else { return true };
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

fn charge(check: CheckId, passed_up: Option<CheckKind>) -> Charge {
    if passed_up.is_some() { Charge::Caller } else { Charge::Site(check.site) }
}

fn own_failures(unit: &Unit, check: CheckId, passed_up: Option<CheckKind>) -> impl Iterator<Item = &Failure> {
    unit.failures.iter().filter(move |failure| failure.charge == charge(check, passed_up) && failure.kind == check.kind)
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
