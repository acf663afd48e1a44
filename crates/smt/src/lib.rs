//! Terms, the one encoding of each IR operator, and solver processes. This crate is internal: it has no stable
//! interface.
//!
//! Build [`Term`]s, directly or with an [`Encoder`]; assert them in a [`Script`]; and hand that to [`Z3::start`].
//!
//! ```
//! use aplomb_smt::{Script, Sort, Term, Var};
//!
//! let x = Var::new("x", Sort::Int).term();
//! let next = x.plus(&Term::int(1));
//! let mut script = Script::default();
//! script.assert(&next.times(&next).lt(&Term::int(0)));
//! assert_eq!(script.text(), "(declare-const $x Int)\n(assert (let ((?0 (+ $x 1))) (< (* ?0 ?0) 0)))\n");
//! ```

mod conversation;
mod encode;
mod error;
mod model;
mod process;
mod script;
mod sexp;
mod solver;
mod symbol;
mod term;
mod z3;

pub use encode::{Encoder, Encoding};
pub use error::Error;
pub use model::{Definition, Model};
pub use num_bigint::BigInt;
pub use script::Script;
pub use sexp::Sexp;
pub use solver::{Answer, Solver};
pub use symbol::{Fresh, Function, Sort, Symbol, Var};
pub use term::{IllSorted, Kind, Op, Quantifier, Term};
pub use z3::{Limits, PINNED_VERSION, Z3};
