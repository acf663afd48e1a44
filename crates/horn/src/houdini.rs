//! Guess many claims, and strike out those that some run contradicts (Houdini: Flanagan and Leino, FME 2001).
//!
//! Ask for a run that breaks any claim, drop all that this run breaks, and ask again. What is left holds of every run.

use aplomb_smt::{Answer, Error, Solver, Term};

/// Claims about the runs that a solver's assertions allow.
pub trait Claims {
    /// That all of them hold. `None` if there are none.
    fn formula(&self) -> Option<Term>;

    /// The formulas whose values in a run tell which claims it breaks.
    fn probes(&self) -> Vec<Term>;

    /// Drops those that a run with these values breaks, and tells whether there were any.
    fn allow(&mut self, values: &[bool]) -> bool;

    fn clear(&mut self);
}

/// Leaves only the claims that follow from `premise`. Without a clear answer within `steps`, none does.
pub fn strike_out(solver: &mut Solver, premise: &Term, claims: &mut impl Claims, steps: usize) -> Result<(), Error> {
    solver.script.push();
    solver.script.assert(premise);
    while let Some(formula) = claims.formula() {
        solver.script.assert(&formula.not());
        let has_lost = match solver.check_within(steps)? {
            Answer::Unsat => break,
            Answer::Sat => {
                let values = solver.values(&claims.probes())?;
                claims.allow(&Vec::from_iter(values.iter().map(|value| value.as_bool() == Some(true))))
            }
            Answer::Unknown(_) => false,
        };
        if !has_lost {
            claims.clear();
        }
    }
    solver.script.pop();
    Ok(())
}
