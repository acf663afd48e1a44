//! Lets a jump go straight to the arm that it would choose.
//!
//! An inlined `next` gives `join k(o) = match o { none => A, some x => B }`, with jumps `k(none)` and `k(some 1)`. Each
//! arm becomes a join of its own, so that `k` is small enough to be copied, and decided, at both jumps.

use crate::*;
use rustc_hash::FxHashSet;

/// The parameter on which a join's body branches at once.
pub fn dispatched(params: &[Var], body: &Block) -> Option<usize> {
    let End::Match { value: Atom::Var(value), .. } = body.end else { return None };
    params.iter().position(|&param| param == value).filter(|_| body.lets.is_empty())
}

/// Returns the labels of the new joins.
pub fn thread(function: &mut Function) -> Vec<Label> {
    let first_label = function.next_label();
    let (mut next_label, Some(body)) = (first_label, &mut function.body) else { return Vec::new() };
    let mut constructed = FxHashSet::default();
    body.for_each_op(|var, op, _| {
        if let Op::Construct(_) = op {
            constructed.insert(var);
        }
    });
    let mut decided = FxHashSet::default();
    body.walk(&mut |block| {
        if let End::Jump(label, args) = &block.end {
            let is_known = |at: &usize| args[*at].var().is_none_or(|var| constructed.contains(&var));
            decided.extend((0..args.len()).filter(is_known).map(|at| (*label, at)));
        }
    });
    body.walk_mut(&mut |block| {
        let End::Join { label, params, body, scope } = &mut block.end else { return };
        let is_tuple = |at: &usize| matches!(&function.vars[params[*at]].ty, Type::Tuple(parts) if !parts.is_empty());
        if let Some(at) = (0..params.len()).filter(is_tuple).find(|&at| decided.contains(&(*label, at))) {
            decided.retain(|(own, _)| own != label);
            spread(&mut function.vars, (*label, at), params, body, scope);
        }
    });
    body.walk_mut(&mut |block| {
        let End::Join { label, params, body, .. } = &mut block.end else { return };
        let Some(at) = dispatched(params, body) else { return };
        if !decided.remove(&(*label, at)) {
            return;
        }
        let bound: FxHashSet<Var> = params.iter().copied().chain(body.binders()).collect();
        let mut joins = Vec::new();
        for arm in body.end.blocks_mut() {
            let used: Vec<Var> = arm.free_vars().into_iter().filter(|var| bound.contains(var)).collect();
            let jump = End::Jump(next_label, used.iter().map(|&var| var.into()).collect());
            let mut code = std::mem::replace(arm, jump.into());
            joins.push((next_label, code.rename(&mut function.vars, &used), code));
            next_label += 1;
        }
        for (label, params, code) in joins {
            let scope = Box::new(std::mem::replace(&mut block.end, End::Fail(Failure::Impossible)).into());
            block.end = End::Join { label, params, body: Box::new(code), scope };
        }
    });
    (first_label.index()..next_label.index()).map(Label::new).collect()
}

/// Makes a join take the parts of a tuple in its place, since one of them may be what it branches on.
fn spread(vars: &mut Vars, (label, at): (Label, usize), params: &mut Vec<Var>, body: &mut Block, scope: &mut Block) {
    let types: Vec<Type> = vars[params[at]].ty.children().into_iter().cloned().collect();
    let mut declare = || types.iter().map(|ty| vars.push(VarDecl { ty: ty.clone(), name: None })).collect::<Vec<Var>>();
    let parts = declare();
    body.lets.insert(0, (params[at], Expr::Op(Op::Construct(0), parts.iter().map(|&part| part.into()).collect())));
    params.splice(at..=at, parts);
    scope.for_each_leaf_mut(&mut |leaf| match &mut leaf.end {
        End::Jump(target, args) if *target == label => {
            let parts = declare();
            leaf.lets
                .extend((0..).zip(&parts).map(|(index, &part)| (part, Expr::Op(Op::Field(index), vec![args[at]]))));
            args.splice(at..=at, parts.into_iter().map(Atom::from));
        }
        _ => {}
    });
}
