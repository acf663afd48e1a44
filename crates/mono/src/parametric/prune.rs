//! Cuts a body down to what a real run does: the exact side of each model, and no promises.

use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn prune(body: &mut Body) {
    for block in &mut body.blocks {
        block.statements.retain(|statement| !matches!(statement.kind, StatementKind::Assume { .. }));
        for statement in &mut block.statements {
            if let StatementKind::Call { result, callee: Callee::Intrinsic(Intrinsic::Executing { .. }), .. } =
                &statement.kind
            {
                statement.kind = StatementKind::Assign(result.clone(), Rvalue::Use(Operand::boolean(true)));
            }
        }
    }
    loop {
        empty_unreached_blocks(body);
        if !decide_switches(body) {
            return;
        }
    }
}

fn empty_unreached_blocks(body: &mut Body) {
    let mut reached = FxHashSet::from_iter([BlockId::START]);
    let mut pending = vec![BlockId::START];
    while let Some(block) = pending.pop() {
        pending.extend(body.blocks[block].terminator.successors().filter(|&next| reached.insert(next)));
    }
    for (_, block) in body.blocks.iter_mut_enumerated().filter(|(id, _)| !reached.contains(id)) {
        *block = Block { statements: Vec::new(), terminator: Terminator::Unreachable };
    }
}

/// Returns whether any switch was on a local that only ever has one value.
fn decide_switches(body: &mut Body) -> bool {
    let mut sources: FxHashMap<Local, Option<&Rvalue>> = body.params().map(|param| (param, None)).collect();
    for statement in body.statements() {
        let value = if let StatementKind::Assign(_, value) = statement { Some(value) } else { None };
        if let Some(place) = statement.destination() {
            sources.entry(place.local).and_modify(|source| *source = None).or_insert(value);
        }
        if let Some(Rvalue::Borrow(_, place)) = value {
            sources.insert(place.local, None);
        }
    }
    let decide = |block: &Block| {
        let Terminator::Switch { value, cases, otherwise } = &block.terminator else { return None };
        let value = constant(value, &sources, sources.len())?;
        Some(cases.iter().find(|&&(case, _)| case == value).map_or(*otherwise, |&(_, target)| target))
    };
    let decided: Vec<_> = body.blocks.iter_enumerated().filter_map(|(id, block)| Some((id, decide(block)?))).collect();
    for &(block, target) in decided.iter() {
        body.blocks[block].terminator = Terminator::Goto(target);
    }
    !decided.is_empty()
}

fn constant(operand: &Operand, sources: &FxHashMap<Local, Option<&Rvalue>>, steps: usize) -> Option<u128> {
    match operand {
        Operand::Constant(_, Value::Scalar(value)) => Some(*value),
        _ => match (*sources.get(&operand.place()?.as_local()?)?)? {
            Rvalue::Use(operand) => constant(operand, sources, steps.checked_sub(1)?),
            _ => None,
        },
    }
}
