//! One small simplifier, run on each function until nothing changes, callees first.

mod branches;
mod closures;
mod facts;
mod identities;
mod prune;
mod rewrite;
mod thread;

use crate::*;
use rustc_hash::FxHashSet;

/// A function may shrink for ever only if two rules undo each other.
const MAX_PASSES: usize = 40;
/// Functions that call one another are inlined only in this many passes, since that need not end.
const RECURSIVE_PASSES: usize = 4;
/// In the units of [`Block::size`].
const MAX_INLINED_SIZE: usize = 28;

pub fn simplify(module: &mut Module) {
    let unsimplified = crate::chains::stepping_functions(module);
    // A closure is inlined only in the package's functions, so that its code stays in the package's files.
    let (mut inlinable, mut short_closures) = (FxHashSet::default(), FxHashSet::default());
    for mut group in module.call_groups() {
        let is_recursive = module.is_recursive(&group);
        group.sort_by_key(|&id| (module.functions[id].fallible, module.functions[id].role != Role::Support));
        for &id in if is_recursive { [&group[..], &group].concat() } else { group.clone() }.iter() {
            let is_own = module.functions[id].path.is_own;
            let may_inline = |callee, pass| {
                (inlinable.contains(&callee) || (is_own && short_closures.contains(&callee)))
                    && (pass < RECURSIVE_PASSES || !group.contains(&callee))
            };
            simplify_function(module, id, &|callee, pass| callee != id && may_inline(callee, pass));
            let closure = if is_recursive { Some(id) } else { closures::split(module, id) };
            if let Some(closure) = closure.filter(|&it| is_short_closure(module, it)) {
                short_closures.insert(closure);
            } else {
                short_closures.remove(&id);
            }
            let function = &module.functions[id];
            // A record that takes part in a recursion can only be written out where it is used.
            let is_wanted =
                (function.role == Role::Support && is_short(function)) || (is_recursive && !function.fallible);
            if is_wanted && function.body.is_some() && !function.callees().contains(&id) {
                inlinable.insert(id);
            } else {
                inlinable.remove(&id);
            }
        }
    }
    crate::chains::rewrite(module, unsimplified, &inlinable);
}

fn is_short_closure(module: &Module, id: FunctionId) -> bool {
    let function = &module.functions[id];
    matches!(function.role, Role::Closure(_))
        && function.body.is_some()
        && is_short(function)
        && !function.callees().contains(&id)
}

fn is_short(function: &Function) -> bool {
    let mut weight = 0;
    if let Some(body) = &function.body {
        body.for_each_op(|_, _, args| weight += args.len() / 2);
        weight = weight.max(body.size());
    }
    !function.has_loops() && weight <= MAX_INLINED_SIZE
}

pub(crate) fn simplify_function(module: &mut Module, id: FunctionId, may_inline: &dyn Fn(FunctionId, usize) -> bool) {
    for pass in 0..MAX_PASSES {
        let mut function = module.functions[id].clone();
        prune::prune(module, &mut function);
        let arms = thread::thread(&mut function);
        let function = rewrite::rewrite(module, &function, &arms, &|callee| may_inline(callee, pass));
        let before = std::mem::replace(&mut module.functions[id], function);
        if before.body == module.functions[id].body {
            break;
        }
    }
    let mut function = module.functions[id].clone();
    prune::prune(module, &mut function);
    module.functions[id] = function;
}
