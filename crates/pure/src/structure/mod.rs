//! Takes the jumps out of a module: each loop becomes a recursive function, and each join a binding.

mod accumulators;
mod exits;
mod loops;
mod order;
mod tidy;

use crate::simplify::simplify_function;
use crate::*;
use exits::{Exits, Sums, Target};

pub fn structure(module: &mut Module) {
    let flow = module.flow();
    for id in module.functions.indices() {
        let lifted = loops::lift(module, id, flow);
        for &function in lifted.iter().chain([&id]).filter(|_| !lifted.is_empty()) {
            simplify_function(module, function, &|_, _| false);
        }
        for &function in &lifted {
            for changed in accumulators::remove(module, function, &[&lifted[..], &[id]].concat()) {
                simplify_function(module, changed, &|_, _| false);
            }
        }
    }
    for function in &mut module.functions {
        if let Some(body) = &mut function.body {
            bind_joins(body, &mut Sums { vars: &mut function.vars, flow });
        }
    }
    tidy::fuse_updates(module);
    tidy::name_captures(module);
    tidy::drop_unused_type_params(module);
}

/// `join k(x) = rest in scope` becomes `let x = scope; rest`. If the scope may also leave for somewhere else, its value
/// says which way it went.
fn bind_joins(block: &mut Block, sums: &mut Sums) {
    for (_, expr) in &mut block.lets {
        if let Some(inner) = expr.block_mut() {
            bind_joins(inner, sums);
        }
    }
    for inner in block.end.blocks_mut() {
        bind_joins(inner, sums);
    }
    let End::Join { label, params, body, scope } = &mut block.end else { return };
    let (label, params, mut body, mut scope) = (*label, params.clone(), std::mem::take(body), std::mem::take(scope));
    let mut exits = Exits::of(&scope, sums.vars);
    exits.put_first(Target::Label(label));
    let value = sums.vars.push(VarDecl { ty: sums.type_of(&exits), name: None });
    sums.encode(&mut scope, &exits);
    let mut rest = sums.decode(value, &exits);
    rest.for_each_leaf_mut(&mut |leaf| {
        if let End::Jump(target, args) = &leaf.end
            && *target == label
        {
            for (arg, &param) in args.iter().filter_map(|arg| arg.var()).zip(&params) {
                sums.vars[arg].name = sums.vars[param].name.clone();
            }
            body.replace(&params.iter().copied().zip(args.iter().copied()).collect());
            leaf.continue_with(*std::mem::take(&mut body));
        }
    });
    block.lets.push((value, Expr::Block(scope)));
    block.continue_with(rest);
}
