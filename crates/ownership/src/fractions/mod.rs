//! Fractional ownership, as in ConSORT (Toman, Ren, Suenaga, Igarashi and Kobayashi, ESOP 2020).
//!
//! Each name of a cell has a share from 0 to 1, and the shares of one cell add up to at most 1. To write takes all of
//! it. So while a name has any share, no other name writes, and it can carry a copy of the content. Names that surely
//! name one cell may trade shares, and one that gets its first share also gets the content.
//!
//! ```text
//! let p = mkref 0 in      p: 1                  p = 0
//! let q = p in            p: 0     q: 1         q = p
//! q := 1;                 p: 0     q: 1         q = 1
//!                         p: 1                  p = q       q dies, and gives its share back
//! assert(*p = 1)          p: 1                  assert(p = 1)
//! ```
//!
//! `typing` writes the constraints, `solve` finds shares, [`System::check`](system::System::check) confirms them, and
//! `plain` writes the right-hand column.

mod aliases;
mod explain;
mod fuel;
mod plain;
mod positions;
mod scope;
mod solve;
mod system;
mod typing;

use crate::{Prepared, Rewritten};
use aplomb_ir::Deadline;
use fuel::Fuel;
use positions::Layouts;
use scope::Scope;
use solve::Solution;
use typing::Typing;

pub use explain::{Conflict, Explanation, FunctionShares, Share};
pub use scope::Unsupported;
pub use system::Reason;

/// What one rewrite may take. An explanation, which the user has asked for by itself, has only a deadline.
const REWRITE_STEPS: usize = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the inference of ownership {0}")]
    Timeout(aplomb_ir::Limit),
    #[error("the inference of ownership ran out of steps")]
    Exhausted,
    #[error("the fractions of ownership grew too large")]
    Overflow,
    #[error("internal error: the inferred ownership breaks one of its constraints")]
    Rejected,
}

struct Inference<'a> {
    prepared: &'a Prepared,
    layouts: Layouts<'a>,
    scope: Scope,
    typing: Typing,
    solution: Solution,
}

/// What is known of the names inside a cell is first taken to survive every write to another cell. Where the name
/// turns out to have no share at the time, that is withdrawn, and the shares are found again.
fn infer<'a>(prepared: &'a Prepared, fuel: &Fuel) -> Result<Inference<'a>, Failure> {
    let layouts = Layouts::new(prepared);
    let (scope, mut withdrawn) = (Scope::new(prepared, &layouts), Default::default());
    loop {
        let typing = typing::generate(prepared, &layouts, &scope.roots, &withdrawn, fuel)?;
        let solution = solve::solve(&typing.system, fuel)?;
        let count = withdrawn.len();
        withdrawn.extend(typing.guards().filter(|(_, share)| !solution.owns(*share)).map(|(guard, _)| guard));
        if withdrawn.len() == count {
            typing.system.check(&solution.shares, &solution.weak)?;
            tracing::debug!(steps = fuel.spent(), "inferred ownership");
            return Ok(Inference { prepared, layouts, scope, typing, solution });
        }
    }
}

pub fn rewrite(prepared: &Prepared, deadline: Deadline) -> Result<Rewritten, Failure> {
    let inference = infer(prepared, &Fuel::new(REWRITE_STEPS, deadline))?;
    let left_out: Vec<_> = inference.scope.unsupported.iter().map(|(root, _)| *root).collect();
    let (program, is_exact) = plain::rewrite(&inference);
    // Fractions know nothing of what earlier calls left in the cells that a root is given.
    let starts_empty = inference.scope.roots.iter().all(|root| inference.typing.signatures[root].entry.is_empty());
    Ok(prepared.rewritten(program, &left_out, is_exact && starts_empty && left_out.is_empty()))
}

pub fn explain(prepared: &Prepared, deadline: Deadline) -> Result<Explanation, Failure> {
    infer(prepared, &Fuel::new(usize::MAX, deadline)).map(|inference| explain::explain(&inference))
}
