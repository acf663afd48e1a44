//! The invariants of structs as typed data, from which the search for a certificate starts.

use crate::contracts::Contracts;
use crate::framework::Lattice;
use crate::graph::{Contract, Selector};
use crate::invariants::named_leaf;
use crate::survey::Survey;
use aplomb_analyses::is_raw;
use aplomb_ir::{AdtId, Program};
use aplomb_numeric::Number;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// That a sum of a struct's integers is no less than a bound. It holds no number of any one program, so a cache can keep it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub sum: Vec<(Vec<Selector>, i64)>,
    /// In decimal, since JSON's numbers are too short.
    pub least: String,
}

impl Claim {
    /// Whether it bounds the items of a sequence.
    pub fn is_about_items(&self) -> bool {
        self.sum.iter().any(|(path, _)| matches!(path.last(), Some(Selector::Least | Selector::Greatest)))
    }
}

/// The bounds in a struct's invariant, on those of its integers and sequences that every value has.
pub fn of_struct(program: &Program, contracts: &Contracts, adt: AdtId) -> Vec<Claim> {
    let is_plain = |it: &Selector| !matches!(it, Selector::Variant(_));
    let is_address = |path: &[Selector]| named_leaf(program, adt, path).is_some_and(|(_, ty)| is_raw(program, ty));
    let is_integer = |path: &[Selector]| path.iter().all(is_plain) && !is_address(path);
    let mut claims = Vec::new();
    for (combination, value, natural) in contracts.claims(Contract::Invariant(adt)) {
        if value.interval.is_bottom() || !combination.iter().all(|(path, _)| is_integer(path)) {
            continue;
        }
        let claim = |sign: i64, least: Number| {
            let sum = combination.iter().map(|(path, factor)| (path.to_vec(), sign * factor));
            Claim { sum: sum.collect(), least: least.to_string() }
        };
        if value.interval.low() > natural.low() {
            claims.push(claim(1, value.interval.low()));
        }
        if value.interval.high() < natural.high() {
            claims.push(claim(-1, -value.interval.high()));
        }
    }
    claims
}

/// The structs that may have an invariant: code that we cannot see can neither make one nor change its private fields.
pub fn guarded_structs(program: &Program) -> BTreeSet<AdtId> {
    Survey::new(program, &program.checks).guarded
}
