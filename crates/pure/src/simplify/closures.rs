//! Gives a closure the signature that a person would: what it captures, its arguments, and only the results that are news.
//!
//! `|x| x < limit`, as a `FnMut`, takes `(limit, x)` and returns its answer together with `limit`, which it might have
//! changed. Its code moves to a new function that returns the answer alone, and that is pure if it cannot fail. The old
//! function only calls the new one, and is inlined.

use crate::*;
use rustc_hash::FxHashMap;

/// Returns the new function. `None` if this is no closure.
pub fn split(module: &mut Module, id: FunctionId) -> Option<FunctionId> {
    let Role::Closure(position) = module.functions[id].role else { return None };
    let mut inner = module.functions[id].clone();
    let (mut body, captures) = (inner.body.take()?, *inner.params.get(position)?);
    let captured = match &inner.vars[captures].ty {
        Type::Tuple(parts) => parts.to_vec(),
        only => vec![only.clone()],
    };
    let results = match &inner.output {
        Type::Tuple(parts) if inner.output != inner.vars[captures].ty => parts.to_vec(),
        only => vec![only.clone()],
    };
    let known = known_results(&body, &results, captures);
    let news: Vec<Type> = results.iter().zip(&known).filter(|(_, it)| it.is_none()).map(|(ty, _)| ty.clone()).collect();
    inner.fallible = module.effect_of_block(&inner.vars, &body) != Effect::None;

    inner.output = Type::tuple(news.clone());
    if news.len() < results.len() {
        body.for_each_leaf_mut(&mut |leaf| {
            let End::Return(value) = leaf.end else { return };
            let parts = leaf.untuple(&mut inner.vars, value, &results).into_iter().zip(&known);
            let parts = parts.filter(|(_, it)| it.is_none()).map(|(part, _)| part).collect();
            leaf.end = End::Return(leaf.tuple(&mut inner.vars, parts));
        });
    }
    if captured.len() != 1 {
        let parts: Vec<Var> =
            captured.iter().map(|ty| inner.vars.push(VarDecl { ty: ty.clone(), name: None })).collect();
        body.lets.insert(0, (captures, Expr::Op(Op::Construct(0), parts.iter().map(|&part| part.into()).collect())));
        inner.params.splice(position..=position, parts);
    }
    inner.body = Some(body);
    let (call, output) = (inner.call(module.functions.next_idx()), inner.output.clone());
    let new = module.functions.push(inner);
    super::simplify_function(module, new, &|_, _| false);

    let outer = &mut module.functions[id];
    let (mut body, vars) = (Block::default(), &mut outer.vars);
    let mut args: Vec<Atom> = outer.params.iter().map(|&param| param.into()).collect();
    args.splice(position..=position, body.untuple(vars, captures.into(), &captured));
    let returned = body.bind(vars, output, call, args);
    let mut news = body.untuple(vars, returned, &news).into_iter();
    let parts = known.into_iter().filter_map(|known| known.or_else(|| news.next())).collect();
    body.end = End::Return(body.tuple(vars, parts));
    (outer.body, outer.role, outer.path.is_own) = (Some(body), Role::Support, false);
    Some(new)
}

/// For each part of the result, its value if that is `()` or the captures as they came.
fn known_results(body: &Block, results: &[Type], captures: Var) -> Vec<Option<Atom>> {
    let mut tuples = FxHashMap::default();
    body.for_each_op(|var, op, args| {
        if let Op::Construct(_) = op {
            tuples.insert(Atom::Var(var), args.to_vec());
        }
    });
    let known = |(at, ty): (usize, &Type)| {
        let (mut returns, mut is_kept) = (false, true);
        body.for_each_leaf(&mut |leaf| {
            let End::Return(value) = leaf.end else { return };
            let part = if results.len() == 1 { Some(value) } else { tuples.get(&value).map(|parts| parts[at]) };
            (returns, is_kept) = (true, is_kept && part == Some(captures.into()));
        });
        if ty.is_unit() { Some(Atom::Unit) } else { (returns && is_kept).then_some(captures.into()) }
    };
    results.iter().enumerate().map(known).collect()
}
