//! Makes each loop a recursive function.
//!
//! The code after a `break` hangs inside the loop, as the arm of some choice. Unless it is short and ends the function,
//! it is first moved out, to a join around the loop, and the loop's function returns what that join needs.

use super::exits::{Exits, Sums};
use super::order::Order;
use crate::*;
use rustc_hash::FxHashSet;

/// How much code after a loop may stay in it, in the units of [`Block::size`].
const MAX_TAIL: usize = 10;

struct Lifter<'a> {
    module: &'a mut Module,
    parent: FunctionId,
    vars: Vars,
    order: Order,
    flow: DataId,
    next_label: Label,
    lifted: Vec<FunctionId>,
}

/// A join that has been moved out of a loop.
type Moved = (Label, Vec<Var>, Block);

/// Returns the new functions, inner ones first.
pub fn lift(module: &mut Module, parent: FunctionId, flow: DataId) -> Vec<FunctionId> {
    let function = &mut module.functions[parent];
    let next_label = function.next_label();
    let order = Order::new(function);
    let Some(mut body) = function.body.take() else { return Vec::new() };
    let vars = std::mem::take(&mut function.vars);
    order.arrange_labels(&mut body, &vars);
    let mut lifter = Lifter { module, parent, vars, order, flow, next_label, lifted: Vec::new() };
    lifter.visit(&mut body);
    let Lifter { vars, mut lifted, .. } = lifter;
    if lifted.len() > 1 {
        for (number, &id) in (1..).zip(&lifted) {
            if let Some(name) = module.functions[id].path.segments.last_mut() {
                *name += &format!("{number}");
            }
        }
    }
    (module.functions[parent].vars, module.functions[parent].body) = (vars, Some(body));
    lifted.reverse();
    lifted
}

impl Lifter<'_> {
    fn visit(&mut self, block: &mut Block) {
        for (_, expr) in &mut block.lets {
            if let Some(inner) = expr.block_mut() {
                self.visit(inner);
            }
        }
        let End::Loop { label, params, body, .. } = &mut block.end else {
            return block.end.blocks_mut().into_iter().for_each(|inner| self.visit(inner));
        };
        let mut bound: FxHashSet<Var> = params.iter().copied().collect();
        body.walk(&mut |inner| bound.extend(inner.binders()));
        let mut moved = Vec::new();
        self.move_exits(body, &mut FxHashSet::from_iter([*label]), &bound, &mut moved);
        let mut lifted = self.lift_loop(std::mem::replace(&mut block.end, End::Fail(Failure::Impossible)));
        for (label, params, mut body) in moved.into_iter().rev() {
            self.visit(&mut body);
            lifted = End::Join { label, params, body: Box::new(body), scope: Box::new(lifted) }.into();
        }
        block.continue_with(lifted);
    }

    fn is_short_tail(&self, block: &Block) -> bool {
        let mut loops = false;
        block.walk(&mut |inner| loops |= matches!(inner.end, End::Loop { .. }));
        !loops && block.size() <= MAX_TAIL && !Exits::of(block, &self.vars).has_jumps()
    }

    /// `staying` has the labels that lead back to the loop's head, and `bound` the variables of the loop.
    fn move_exits(
        &mut self,
        block: &mut Block,
        staying: &mut FxHashSet<Label>,
        bound: &FxHashSet<Var>,
        moved: &mut Vec<Moved>,
    ) {
        let captured = |code: &Block| -> Vec<Var> {
            self.order.sorted(code.free_vars().into_iter().filter(|var| bound.contains(var)).collect(), &self.vars)
        };
        if !block.reaches(staying) {
            let is_fixed = |arg: &Atom| arg.var().is_some_and(|var| !bound.contains(&var));
            let is_bare_jump =
                matches!(&block.end, End::Jump(_, args) if block.lets.is_empty() && !args.iter().any(is_fixed));
            if !(is_bare_jump || self.is_short_tail(block)) {
                let used = captured(block);
                let twin =
                    moved.iter().find(|(_, params, code)| params.is_empty() && code == block).map(|&(label, ..)| label);
                let jump = End::Jump(twin.unwrap_or(self.next_label), used.iter().map(|&var| var.into()).collect());
                let mut code = std::mem::replace(block, jump.into());
                if twin.is_none() {
                    moved.push((self.next_label, code.rename(&mut self.vars, &used), code));
                    self.next_label += 1;
                }
            }
            return;
        }
        match &mut block.end {
            End::Join { label, params, body, scope } if !body.reaches(staying) => {
                let extra: Vec<Var> = captured(body).into_iter().filter(|var| !params.contains(var)).collect();
                scope.for_each_leaf_mut(&mut |leaf| match &mut leaf.end {
                    End::Jump(target, args) if target == label => args.extend(extra.iter().map(|&var| Atom::from(var))),
                    _ => {}
                });
                let params = [params.clone(), body.rename(&mut self.vars, &extra)].concat();
                moved.push((*label, params, *std::mem::take(body)));
                let scope = *std::mem::take(scope);
                block.continue_with(scope);
                self.move_exits(block, staying, bound, moved);
            }
            end => {
                if let End::Join { label, .. } | End::Loop { label, .. } = end {
                    staying.insert(*label);
                }
                for inner in end.blocks_mut() {
                    self.move_exits(inner, staying, bound, moved);
                }
            }
        }
    }

    /// Gives the code that calls the new function.
    fn lift_loop(&mut self, mut whole: End) -> Block {
        let parent = &self.module.functions[self.parent];
        let id = self.module.functions.push(Function {
            path: parent.path.child("loop"),
            doc: None,
            role: Role::Loop(self.parent),
            type_params: parent.type_params.clone(),
            params: Vec::new(),
            output: Type::Never,
            fallible: true,
            vars: Vars::new(),
            body: None,
        });
        self.lifted.push(id);
        for body in whole.blocks_mut() {
            self.visit(body);
        }
        let whole = Block::from(whole);
        let exits = Exits::of(&whole, &self.vars);
        let End::Loop { label, params, args, mut body } = whole.end else { return whole };
        let fixed = body.free_vars().into_iter().filter(|var| !params.contains(var)).collect();
        let fixed = self.order.sorted(fixed, &self.vars);

        let mut sums = Sums { vars: &mut self.vars, flow: self.flow };
        let output = sums.type_of(&exits);
        sums.encode(&mut body, &exits);
        let types: Vec<Type> = self.module.functions[id].type_params.iter().map(|&param| Type::Param(param)).collect();
        let mut call = |args: &[Atom]| {
            let args = fixed.iter().map(|&var| var.into()).chain(args.iter().copied()).collect();
            (sums.vars.push(VarDecl { ty: output.clone(), name: None }), Expr::Op(Op::Call(id, types.clone()), args))
        };
        body.for_each_leaf_mut(&mut |leaf| match &leaf.end {
            End::Jump(target, args) if *target == label => {
                let (result, again) = call(args);
                leaf.continue_with(Block { lets: vec![(result, again)], end: End::Return(result.into()) });
            }
            _ => {}
        });
        let (result, first) = call(&args);
        let mut caller = sums.decode(result, &exits);
        caller.lets.insert(0, (result, first));
        let function = &mut self.module.functions[id];
        (function.params, function.output) = ([fixed, params].concat(), output);
        (function.vars, function.body) = (self.vars.clone(), Some(*body));
        caller
    }
}
