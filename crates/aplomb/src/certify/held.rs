//! Which checks a saved program holds. The checker accepts the claim of any other too, since no run gets to it, so such a
//! claim says nothing about code that the file does not show.

use aplomb_certify::Failure;
use aplomb_ir::SiteId;
use serde::Deserialize;
use std::collections::BTreeSet;

/// As much of an [`aplomb_certify::Program`] as says where it can fail.
#[derive(Deserialize)]
pub struct Program {
    functions: Vec<Vec<Block>>,
    roots: Vec<usize>,
}

#[derive(Deserialize)]
struct Block {
    statements: Vec<Statement>,
}

/// At most one of these is present.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement {
    check: Option<Check>,
    may_fail: Option<MayFail>,
    #[serde(alias = "callApart")]
    call: Option<Call>,
}

#[derive(Deserialize)]
struct Check {
    failure: Failure,
}

#[derive(Deserialize)]
struct MayFail {
    failures: Vec<Failure>,
}

#[derive(Deserialize)]
struct Call {
    function: usize,
    site: Option<SiteId>,
}

impl Program {
    /// The failures in all that the roots call. One without a site belongs to the nearest call above it that has one.
    pub fn failures(&self) -> BTreeSet<Failure> {
        let mut pending: Vec<(usize, Option<SiteId>)> = self.roots.iter().map(|&root| (root, None)).collect();
        let (mut seen, mut failures) = (BTreeSet::new(), BTreeSet::new());
        while let Some((function, caller)) = pending.pop() {
            if !seen.insert((function, caller)) {
                continue;
            }
            for statement in self.functions.get(function).into_iter().flatten().flat_map(|block| &block.statements) {
                let checked = statement.check.iter().map(|check| &check.failure);
                for failure in checked.chain(statement.may_fail.iter().flat_map(|it| &it.failures)) {
                    failures.insert(Failure { site: failure.site.or(caller), kind: failure.kind });
                }
                if let Some(call) = &statement.call {
                    pending.push((call.function, call.site.or(caller)));
                }
            }
        }
        failures
    }
}
