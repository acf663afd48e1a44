//! The simplex method, in exact integers: one tableau, and a rule for choosing its pivots for each of two questions.
//!
//! [`bounds`] and [`weights`] ask how large a sum can be. Dataflow and certificates ask that of very many small systems.
//! [`Feasibility`] asks whether one large system has a solution, and again after its bounds change. Ownership asks that.

mod bounds;
mod feasibility;
mod tableau;

pub use bounds::{Constraint, Weights, bounds, weights};
pub use feasibility::{Amount, Clash, Feasibility, Overflow, Side};
