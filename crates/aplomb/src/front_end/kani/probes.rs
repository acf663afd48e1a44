//! Asks whether a run can get somewhere: to a `cover!` that holds, or past the preconditions of a contract under proof.
//!
//! The engines answer that by refuting a check. So in a copy of the program each such place may fail, if the run chooses
//! so; if it does not, it goes on to the next place.

use super::marks;
use aplomb_ir::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Probe {
    Cover,
    /// At `proof_for_contract`. If no run gets past the preconditions, the proof says nothing.
    Precondition,
}

#[derive(Clone)]
pub struct Probes {
    /// Its only checks are those of `probes`.
    pub program: Arc<Program>,
    pub probes: BTreeMap<CheckId, Probe>,
}

/// The check that stands for what is known of a harness or a `cover!` as a whole.
pub fn check_at(site: SiteId) -> CheckId {
    CheckId { site, kind: CheckKind::Panic }
}

/// `harnesses` are the sites of the `proof_for_contract` attributes.
pub fn of(original: &Program, harnesses: &BTreeSet<SiteId>) -> Option<Probes> {
    let (mut bodies, mut probes) = (Vec::new(), BTreeMap::new());
    for id in original.reachable_from(&original.roots) {
        let probe_at = |statement: &StatementKind| match (marks::called(original, statement)?, statement) {
            ("cover", StatementKind::Call { site, args, .. }) => Some((Probe::Cover, (*site)?, args[0].clone())),
            ("entered", &StatementKind::Call { site: Some(site), .. }) if harnesses.contains(&site) => {
                Some((Probe::Precondition, site, Operand::boolean(true)))
            }
            _ => None,
        };
        if original.functions[id].body.statements().all(|statement| probe_at(statement).is_none()) {
            continue;
        }
        let mut body = original.functions[id].body.clone();
        for block in body.blocks.indices() {
            for statement in std::mem::take(&mut body.blocks[block].statements) {
                let Some((probe, site, condition)) = probe_at(&statement.kind) else {
                    body.blocks[block].statements.push(statement);
                    continue;
                };
                probes.insert(check_at(site), probe);
                may_fail(&mut body, block, condition, check_at(site));
            }
        }
        bodies.push((id, body));
    }
    if probes.is_empty() {
        return None;
    }
    let mut program = Program { checks: probes.keys().copied().collect(), ..original.clone() };
    for (id, body) in bodies {
        program.functions[id].body = body;
    }
    Some(Probes { program: Arc::new(program), probes })
}

fn may_fail(body: &mut Body, block: BlockId, condition: Operand, CheckId { site, kind }: CheckId) {
    let [stops, fails] = [(); 2].map(|()| Place::from(body.add_local(Ty::BOOL)));
    let any = Callee::Intrinsic(Intrinsic::Any);
    body.push(block, StatementKind::Call { result: stops.clone(), callee: any, args: Vec::new(), site: None });
    body.push(
        block,
        StatementKind::Assign(fails.clone(), Rvalue::Binary(BinaryOp::And, Operand::Move(stops), condition)),
    );
    body.push(block, StatementKind::Check { condition: Operand::Move(fails), expected: false, kind, site: Some(site) });
}
