//! Asks whether a failure contradicts its path and the lemmas so far. That takes no induction, so it may use exact
//! products and quotients.

use crate::lemmas::{Lemmas, instantiate};
use crate::rules::Rule;
use crate::unit::Origin;
use aplomb_smt::{Answer, Error, Solver, Term};

/// `Unsat` if no run satisfies the body of `goal`.
pub fn refute(solver: &mut Solver, goal: &Rule, lemmas: &Lemmas, steps: usize) -> Result<Answer, Error> {
    let known = goal.atoms.iter().flat_map(|atom| instantiate(&lemmas.of(atom.predicate), atom));
    let exact = Term::all(goal.facts.iter().filter(|fact| fact.origin == Origin::Nonlinear).map(|fact| fact.term()));
    solver.script.push();
    solver.script.assert(&goal.body(known, &exact));
    let mut answer = solver.check_within(steps)?;
    if answer != Answer::Unsat && !exact.is_literal() {
        solver.script.assert(&exact);
        answer = solver.check_within(steps)?;
    }
    solver.script.pop();
    Ok(answer)
}
