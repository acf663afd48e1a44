//! Brings loops into the shape in which a step can be seen. Each function returns whether it has changed anything.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Makes loops and joins take the fields of tuples and adaptors in their place. Then the iterator inside a `Map` is a
/// parameter of its own, and the simplifier finds the parts that never change.
pub fn spread_state(module: &Module, function: &mut Function) -> bool {
    let Function { body: Some(body), vars, .. } = function else { return false };
    let mut iterators = FxHashSet::default();
    body.for_each_op(|_, op, args| {
        if let (Op::Call(callee, _), Some(&iterator)) = (op, args.last())
            && module.steps.contains_key(callee)
        {
            iterators.insert(type_of(vars, iterator));
        }
    });
    let is_spread = |ty: &Type| match module.data_of(ty) {
        None => matches!(ty, Type::Tuple(_)),
        Some(data) => {
            let is_adaptor = !data.path.is_own && !iterators.contains(ty) && ty.mentions(&|it| iterators.contains(it));
            is_adaptor && data.kind == DataKind::Struct
        }
    };
    // The walk meets a label before the jumps to it.
    let mut spread = FxHashMap::<Label, (usize, Vec<Type>)>::default();
    body.walk_mut(&mut |block| {
        if let End::Join { label, params, body, .. } | End::Loop { label, params, body, .. } = &mut block.end
            && let Some(at) = params.iter().position(|&param| is_spread(&vars[param].ty))
            && let Some(types) = module.fields(&vars[params[at]].ty, 0)
        {
            let fields: Vec<Var> = types.iter().map(|ty| vars.push(VarDecl { ty: ty.clone(), name: None })).collect();
            body.lets.insert(0, (params[at], Expr::Op(Op::Construct(0), fields.iter().map(|&it| it.into()).collect())));
            params.splice(at..=at, fields);
            spread.insert(*label, (at, types));
        }
        if let End::Jump(label, args) | End::Loop { label, args, .. } = &mut block.end
            && let Some((at, types)) = spread.get(label)
        {
            let fields: Vec<Var> = types.iter().map(|ty| vars.push(VarDecl { ty: ty.clone(), name: None })).collect();
            block.lets.extend((0..).zip(&fields).map(|(index, &it)| (it, Expr::Op(Op::Field(index), vec![args[*at]]))));
            args.splice(*at..=*at, fields.into_iter().map(Atom::from));
        }
    });
    !spread.is_empty()
}

/// A loop that starts with another, as one over a `filter` starts with a search, becomes one loop. To go round the inner
/// one is to go round the outer one with the rest of its state as it is.
pub fn merge_nested(module: &Module, function: &mut Function) -> bool {
    let Function { body: Some(body), vars, .. } = function else { return false };
    let mut has_merged = false;
    body.walk_mut(&mut |block| {
        let End::Loop { label: outer, params: state, body: round, .. } = &mut block.end else { return };
        let uses = round.use_counts();
        let Some(whole) = first_loop(module, vars, round) else { return };
        let End::Loop { label, params, args, body } = &whole.end else { return };
        let position = |arg: &Atom| state.iter().position(|&param| *arg == param.into() && uses[&param] == 1);
        let Some(positions) = args.iter().map(position).collect::<Option<Vec<usize>>>() else { return };
        let mut body = (**body).clone();
        body.for_each_leaf_mut(&mut |leaf| {
            if let End::Jump(target, passed) = &leaf.end
                && target == label
            {
                let mut all: Vec<Atom> = state.iter().map(|&param| param.into()).collect();
                for (&at, &value) in positions.iter().zip(passed) {
                    all[at] = value;
                }
                leaf.end = End::Jump(*outer, all);
            }
        });
        body.replace(&params.iter().copied().zip(args.iter().copied()).collect());
        whole.continue_with(body);
        has_merged = true;
    });
    has_merged
}

/// The block that ends in the loop with which this one starts, if nothing that may fail comes first.
fn first_loop<'b>(module: &Module, vars: &Vars, block: &'b mut Block) -> Option<&'b mut Block> {
    if block.lets.iter().any(|(_, expr)| module.effect_of(vars, expr) != Effect::None) {
        return None;
    }
    match block.end {
        End::Loop { .. } => Some(block),
        End::Join { ref mut scope, .. } => first_loop(module, vars, scope),
        _ => None,
    }
}

/// A choice whose arms differ only in the names of their variables is its first arm. The models have such choices where
/// one arm makes a promise to provers.
pub fn merge_equal_arms(_: &Module, function: &mut Function) -> bool {
    let Function { body: Some(body), vars, .. } = function else { return false };
    let mut has_merged = false;
    body.walk_mut(&mut |block| {
        let End::Match { arms, otherwise: None, .. } = &block.end else { return };
        let [(pattern, first), (_, second)] = &arms[..] else { return };
        let is_flat = |arm: &Block| arm.end.blocks().is_empty() && arm.lets.iter().all(|(_, it)| it.block().is_none());
        if !is_flat(first) || !is_flat(second) || first.free_vars().iter().any(|var| pattern.vars().contains(var)) {
            return;
        }
        let (mut renamed, mut names) = (second.clone(), FxHashMap::default());
        for ((own, _), (other, _)) in renamed.lets.iter_mut().zip(&first.lets) {
            if vars[*own].ty == vars[*other].ty {
                names.insert(std::mem::replace(own, *other), Atom::Var(*other));
            }
        }
        renamed.replace(&names);
        if renamed == *first {
            block.continue_with(renamed);
            has_merged = true;
        }
    });
    has_merged
}
