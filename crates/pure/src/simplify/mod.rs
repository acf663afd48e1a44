//! One small simplifier, run on each function until nothing changes, callees first.

mod branches;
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
    let mut inlinable = FxHashSet::default();
    for mut group in module.call_groups() {
        let is_recursive = module.is_recursive(&group);
        group.sort_by_key(|&id| (module.functions[id].fallible, module.functions[id].role != Role::Support));
        for &id in if is_recursive { [&group[..], &group].concat() } else { group.clone() }.iter() {
            let may_inline =
                |callee, pass| inlinable.contains(&callee) && (pass < RECURSIVE_PASSES || !group.contains(&callee));
            simplify_function(module, id, &|callee, pass| callee != id && may_inline(callee, pass));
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
}

fn is_short(function: &Function) -> bool {
    let (mut weight, mut loops) = (0, false);
    if let Some(body) = &function.body {
        body.walk(&mut |block| loops |= matches!(block.end, End::Loop { .. }));
        body.for_each_op(|_, _, args| weight += args.len() / 2);
        weight = weight.max(body.size());
    }
    !loops && weight <= MAX_INLINED_SIZE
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
