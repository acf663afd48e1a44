//! Asks Z3 for the inputs that take a fork, and writes them into the plan.

use super::frontier::Lead;
use super::tracer::{Formula, Input, Trace};
use crate::catalogue::{Catalogue, Shape};
use crate::plan::{Expr, Form, Plan};
use aplomb_ir::Ty;
use aplomb_smt::{Answer, Encoding, Error, Limits, Script, Solver, Term, Z3};
use aplomb_work::Allowance;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::hash::BuildHasher;

/// After this many crashes or senseless replies, no other solver is started.
const MAX_FAULTS: usize = 3;
/// A repetition up to this long is spelt out, so that its items can differ.
const SHORT_REPETITION: u64 = 128;

pub(super) enum Outcome {
    Solved(Plan),
    /// Not on this path, or the same was asked before.
    Blocked,
    /// On no path like it, or too hard.
    Hopeless,
}

enum Reply<'t> {
    Values(Assignment<'t>),
    Impossible,
    Undecided,
}

type Assignment<'t> = Vec<(&'t Input, Term)>;

pub(super) struct Oracle<'z> {
    z3: &'z Z3,
    /// Started when needed, and again after a fault.
    solver: Option<Solver>,
    limits: Limits,
    per_query: usize,
    /// By the solvers that have ended.
    spent: usize,
    /// The hash of each query so far.
    asked: FxHashSet<u64>,
    faults: usize,
    pub queries: usize,
}

impl<'z> Oracle<'z> {
    pub fn new(z3: &'z Z3, per_query: usize, allowance: &Allowance) -> Oracle<'z> {
        let (limits, asked) = (Limits::new(allowance, usize::MAX), FxHashSet::default());
        Oracle { z3, solver: None, limits, per_query, spent: 0, asked, faults: 0, queries: 0 }
    }

    pub fn spent(&self) -> usize {
        self.spent + self.solver.as_ref().map_or(0, Solver::spent)
    }

    pub fn is_broken(&self) -> bool {
        self.faults >= MAX_FAULTS
    }

    pub fn solve(&mut self, catalogue: &Catalogue, lead: &Lead) -> Outcome {
        let ((plan, trace), fork) = (&*lead.source, lead.fork());
        let path = related(&trace.constraints[..fork.prefix], &fork.condition);
        let query = Term::all(path.into_iter().chain([fork.condition.term.clone()]));
        if !self.asked.insert(rustc_hash::FxBuildHasher.hash_one((&query, fork.goal))) {
            return Outcome::Blocked;
        }
        let mut reply = self.ask(trace, &query);
        if matches!(reply, Reply::Impossible) {
            if !lead.is_early {
                return Outcome::Blocked;
            }
            // The path may rule out more than matters, so try the condition alone (QSYM, USENIX Security 2018).
            if query != fork.condition.term {
                reply = self.ask(trace, &fork.condition.term);
            }
        }
        match reply {
            Reply::Values(assignment) => {
                assigned(catalogue, plan, assignment).map_or(Outcome::Blocked, Outcome::Solved)
            }
            Reply::Impossible | Reply::Undecided => Outcome::Hopeless,
        }
    }

    fn ask<'t>(&mut self, trace: &'t Trace, query: &Term) -> Reply<'t> {
        self.queries += 1;
        self.converse(trace, query).unwrap_or_else(|error| {
            tracing::debug!("the symbolic search lost its solver: {error}");
            self.faults += usize::from(!matches!(error, Error::Timeout | Error::Steps | Error::Memory));
            self.spent = self.spent();
            self.solver = None;
            Reply::Undecided
        })
    }

    fn converse<'t>(&mut self, trace: &'t Trace, query: &Term) -> Result<Reply<'t>, Error> {
        let solver = match &mut self.solver {
            Some(solver) => solver,
            none => none.insert(self.z3.start("search", Script::default(), &[], &self.limits)?),
        };
        let inputs: Vec<_> = query.free_vars().iter().map(|var| &trace.inputs[var]).collect();
        solver.script.push();
        solver.script.assert(&Term::all(inputs.iter().map(|input| input.domain.clone())).and(query));
        let reply = match solver.check_afresh_within(self.per_query)? {
            Answer::Unsat => Reply::Impossible,
            Answer::Unknown(_) => Reply::Undecided,
            Answer::Sat => {
                let mut assignment = read_values(solver, &inputs)?;
                let modest = Term::all(inputs.iter().map(|input| input.modest.clone()));
                if !assignment.iter().all(|(input, value)| input.satisfies(value, &input.modest)) {
                    solver.script.assert(&modest);
                    if solver.check_afresh_within(self.per_query)? == Answer::Sat {
                        assignment = read_values(solver, &inputs)?;
                    }
                }
                Reply::Values(assignment)
            }
        };
        solver.script.pop();
        Ok(reply)
    }
}

fn read_values<'t>(solver: &mut Solver, inputs: &[&'t Input]) -> Result<Assignment<'t>, Error> {
    let values = solver.values(&inputs.iter().map(|input| input.var.term()).collect::<Vec<_>>())?;
    Ok(inputs.iter().copied().zip(values).collect())
}

/// The constraints that share an input with `condition`, directly or through each other. The other inputs keep
/// their values, and so the other constraints still hold.
fn related(constraints: &[Formula], condition: &Formula) -> Vec<Term> {
    let (mut inputs, mut before) = (condition.inputs, 0);
    while inputs != before {
        before = inputs;
        inputs = constraints.iter().rfold(inputs, |all, it| if it.inputs & all == 0 { all } else { all | it.inputs });
    }
    let mut seen = FxHashSet::default();
    constraints.iter().filter(|it| it.inputs & inputs != 0 && seen.insert(&it.term)).map(|it| it.term.clone()).collect()
}

/// `None` if a value is not one of its type, whatever the solver claims.
fn assigned(catalogue: &Catalogue, plan: &Plan, mut assignment: Assignment) -> Option<Plan> {
    let mut plan = plan.clone();
    // A new length renumbers the expressions after it.
    assignment.sort_by_key(|(input, _)| Reverse(input.node));
    for (input, value) in assignment {
        let word = Encoding::scalar(input.ty, &value).filter(|_| input.satisfies(&value, &input.domain))?;
        let expr = plan.nth_mut(0, &|_| true, input.node)?;
        match (expr.form, &catalogue[expr.ty].shape) {
            (Form::Scalar(_), _) => expr.form = Form::Scalar(word),
            (Form::Repeat(_), _) => expr.form = Form::Repeat(word.try_into().ok()?),
            (_, &Shape::Sequence { item, .. }) => {
                let filler = Expr::scalar(item, if expr.ty == Ty::STR { '0'.into() } else { 0 });
                expr.parts.resize(word.try_into().ok()?, filler);
            }
            _ => return None,
        }
    }
    spell_out_short_repetitions(&mut plan);
    Some(plan)
}

pub(super) fn spell_out_short_repetitions(plan: &mut Plan) {
    let is_short =
        |expr: &Expr| matches!(expr.form, Form::Repeat(..=SHORT_REPETITION)) && expr.parts[0].word().is_some();
    while let Some(expr) = plan.nth_mut(0, &is_short, 0) {
        let count = expr.length().unwrap_or_default() as usize;
        (expr.form, expr.parts) =
            (Form::Items, expr.parts.iter().cycle().take(count * expr.parts.len()).cloned().collect());
    }
}
