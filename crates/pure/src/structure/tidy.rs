//! Last touches, which would only hinder the simplifier.

use crate::*;
use aplomb_ir::IndexVec;
use rustc_hash::FxHashSet;

/// A bounds check whose item is not read, and the write that it guards, become one update.
pub fn fuse_updates(module: &mut Module) {
    for id in module.functions.indices() {
        let Some(mut body) = module.functions[id].body.take() else { continue };
        let (uses, vars, mut updates) = (body.use_counts(), &module.functions[id].vars, Vec::new());
        body.walk_mut(&mut |block| {
            for check in (0..block.lets.len()).rev() {
                let (item, Expr::Op(Op::List(ListOp::Index), place)) = block.lets[check].clone() else { continue };
                let quiet =
                    block.lets[check + 1..].iter_mut().take_while(|it| module.effect_of(vars, &it.1) != Effect::Real);
                let write = quiet.into_iter().find_map(|(var, expr)| match expr {
                    Expr::Op(Op::List(op @ ListOp::Put), args) if args.starts_with(&place) => Some((*var, op)),
                    _ => None,
                });
                if let Some((list, op)) = write.filter(|_| !uses.contains_key(&item)) {
                    *op = ListOp::Update;
                    updates.extend(place[0].var().map(|old| (list, old)));
                    block.lets.remove(check);
                }
            }
        });
        let function = &mut module.functions[id];
        for (new, old) in updates.into_iter().rev() {
            function.vars[new].name = function.vars[new].name.clone().or(function.vars[old].name.clone());
        }
        function.body = Some(body);
    }
}

pub fn drop_unused_type_params(module: &mut Module) {
    let mut used: IndexVec<FunctionId, FxHashSet<TypeParam>> =
        module.functions.iter().map(|_| FxHashSet::default()).collect();
    let note = |found: &mut FxHashSet<TypeParam>, ty: &Type| {
        ty.walk(&mut |part| {
            if let Type::Param(param) = part {
                found.insert(*param);
            }
        })
    };
    for group in module.call_groups() {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &id in &group {
                let (function, mut found) = (&module.functions[id], FxHashSet::default());
                for ty in function.inputs().iter().chain([&function.output]) {
                    note(&mut found, ty);
                }
                if let Some(body) = &function.body {
                    body.walk(&mut |block| {
                        block.binders().into_iter().for_each(|it| note(&mut found, &function.vars[it].ty))
                    });
                    body.for_each_op(|_, op, _| {
                        let Op::Call(callee, types) = op else { return };
                        let passed = module.functions[*callee].type_params.iter().zip(types);
                        passed
                            .filter(|(param, _)| used[*callee].contains(param))
                            .for_each(|(_, ty)| note(&mut found, ty));
                    });
                }
                changed |= found.len() > used[id].len();
                used[id] = found;
            }
        }
    }
    let before: IndexVec<FunctionId, Vec<TypeParam>> =
        module.functions.iter().map(|it| it.type_params.clone()).collect();
    for (id, function) in module.functions.iter_mut_enumerated() {
        function.type_params.retain(|param| used[id].contains(param));
        let Some(body) = &mut function.body else { continue };
        body.walk_mut(&mut |block| {
            for (_, expr) in &mut block.lets {
                if let Expr::Op(Op::Call(callee, types), _) = expr {
                    let mut params = before[*callee].iter();
                    types.retain(|_| params.next().is_some_and(|param| used[*callee].contains(param)));
                }
            }
        });
    }
}

/// rustc gives no names to what a closure captures, so it gets those that it has where the closure is called.
pub fn name_captures(module: &mut Module) {
    let mut names = Vec::new();
    for caller in module.functions.iter().filter(|function| function.path.is_own) {
        caller.body.iter().for_each(|body| {
            body.for_each_op(|_, op, args| {
                let &Op::Call(callee, _) = op else { return };
                if let Function { role: Role::Closure(_), params, .. } = &module.functions[callee] {
                    let named = params
                        .iter()
                        .zip(args)
                        .filter_map(|(&param, arg)| Some((param, caller.vars[arg.var()?].name.clone()?)));
                    names.extend(named.map(|(param, name)| (callee, param, name)));
                }
            })
        });
    }
    for (closure, param, name) in names {
        module.functions[closure].vars[param].name.get_or_insert(name);
    }
}
