//! Turns the invariants that dataflow found into pools, and into first guesses about them. They are not trusted.

use crate::export::Pool;
use crate::language::{Condition, Sum, path};
use aplomb_dataflow::TypeInvariant;
use aplomb_ir::Program;
use aplomb_numeric::Number;

/// A pool for each struct that has claims, and those claims, in which the path `[i]` stands for the pool's leaf `i`.
pub fn pools(program: &Program, invariants: &[TypeInvariant]) -> Vec<(Pool, Condition)> {
    let mut pools = Vec::new();
    for (adt, declared) in program.adts.iter_enumerated() {
        let (mut pool, mut facts) = (Pool { adt, leaves: Vec::new() }, Vec::new());
        let claims = invariants.iter().filter(|it| it.name == declared.name).flat_map(|it| &it.claims);
        for claim in claims.filter(|claim| !claim.is_about_items()) {
            let Ok(least) = claim.least.parse::<Number>() else { continue };
            let mut fact = Sum::constant(-least);
            for (leaf, factor) in &claim.sum {
                let position = pool.leaves.iter().position(|known| known == leaf).unwrap_or_else(|| {
                    pool.leaves.push(leaf.clone());
                    pool.leaves.len() - 1
                });
                fact = fact.plus(*factor, &Sum::atom(path(&[position as u32])));
            }
            facts.push(fact.tightened());
        }
        if !facts.is_empty() {
            pools.push((pool, facts));
        }
    }
    pools
}
