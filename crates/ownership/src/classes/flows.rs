//! Merges nodes as the statements say, and marks the cells that get names which no rewrite can follow.

use super::graph::{Graph, Grower, Node};
use super::outside::{Outside, Reach};
use crate::contexts::Instances;
use crate::shapes::*;
use aplomb_ir::*;
use rustc_hash::FxHashMap;

type Locals = FxHashMap<(FunctionId, Local), Node>;

struct Flows<'a> {
    nodes: Grower<'a>,
    outside: Outside,
    locals: Locals,
    /// For each concrete type, the values that are hidden in trait objects.
    erased: FxHashMap<Ty, Option<Node>>,
    function: FunctionId,
}

pub fn follow(program: &Program, holders: &Holders, instances: &Instances) -> (Graph, Locals) {
    let nodes = Grower { graph: Graph::default(), program, holders };
    let (outside, locals, erased) = Default::default();
    let mut flows = Flows { nodes, outside, locals, erased, function: FunctionId::new(0) };
    for &id in instances.keys() {
        let Function { body, origin, .. } = &program.functions[id];
        for (local, declared) in body.locals.iter_enumerated() {
            let Some(node) = flows.nodes.node(declared.ty) else { continue };
            let is_own = *origin != Origin::Std || program.roots.contains(&id);
            flows.nodes.graph.facts_mut(node).is_bare |= is_own && is_raw(program, declared.ty);
            flows.locals.insert((id, local), node);
        }
    }
    for &id in instances.keys() {
        flows.function = id;
        for statement in program.functions[id].body.statements() {
            flows.statement(statement);
        }
    }
    for &root in program.roots.iter() {
        flows.root(root);
    }
    let Flows { mut nodes, outside, locals, .. } = flows;
    outside.conclude(&mut nodes);
    (nodes.graph, locals)
}

impl<'a> Flows<'a> {
    fn body(&self) -> &'a Body {
        &self.nodes.program.functions[self.function].body
    }

    fn local(&self, function: FunctionId, local: Local) -> Option<Node> {
        self.locals.get(&(function, local)).copied()
    }

    fn place(&mut self, place: &Place) -> Option<Node> {
        let base = self.local(self.function, place.local);
        place.projections.iter().fold(base, |node, &step| self.nodes.child(node, step))
    }

    fn operand(&mut self, operand: &Operand) -> Option<Node> {
        let place = operand.place()?;
        let node = self.place(place);
        // A copy of an `UnsafeCell` is another cell, but would keep the name of the first.
        if matches!(operand, Operand::Copy(_)) || place.projections.contains(&Projection::Deref) {
            self.duplicate(node);
        }
        node
    }

    fn duplicate(&mut self, node: Option<Node>) {
        let (program, Some(node)) = (self.nodes.program, node) else { return };
        let ty = self.nodes.graph.ty(node);
        for (step, _) in parts(program, ty).into_iter().filter(|(step, _)| *step != Projection::Deref) {
            let part = self.nodes.child(Some(node), step);
            if is_inline_cell(program, ty) {
                self.lose_track(part);
                let content = self.nodes.child(part, Projection::Deref);
                self.duplicate(content);
            } else {
                self.duplicate(part);
            }
        }
    }

    fn lose_track(&mut self, node: Option<Node>) {
        if let Some(pointer) = node.filter(|&node| is_raw(self.nodes.program, self.nodes.graph.ty(node))) {
            self.nodes.graph.facts_mut(pointer).is_untracked = true;
        }
    }

    fn unify(&mut self, left: Option<Node>, right: Option<Node>) {
        self.nodes.graph.unify(left, right);
    }

    fn unify_part(&mut self, whole: Option<Node>, step: Projection, part: Option<Node>) {
        let own = self.nodes.child(whole, step);
        self.unify(own, part);
    }

    /// What a value points to, through any number of references and boxes.
    fn peeled(&mut self, node: Option<Node>) -> Option<Node> {
        match self.nodes.program.types[self.nodes.graph.ty(node?)] {
            TyKind::Ref(..) | TyKind::Box(_) => {
                let target = self.nodes.child(node, Projection::Deref);
                self.peeled(target)
            }
            _ => node,
        }
    }

    fn elements(&mut self, sequence: Option<Node>) -> Option<Node> {
        let sequence = self.peeled(sequence);
        self.nodes.child(sequence, ELEMENT)
    }

    fn expose(&mut self, node: Option<Node>, reach: Reach) {
        self.outside.expose(&mut self.nodes, node, reach);
    }

    fn statement(&mut self, statement: &StatementKind) {
        let Some(destination) = statement.destination() else { return };
        let target = self.place(destination);
        let operands: Vec<_> = statement.operands().into_iter().map(|operand| self.operand(operand)).collect();
        match statement {
            StatementKind::Assign(_, value) => self.assign(target, destination, value, &operands),
            StatementKind::Call { callee, .. } => self.call(target, *callee, &operands),
            StatementKind::Check { .. } | StatementKind::Assume { .. } => {}
        }
    }

    fn assign(&mut self, target: Option<Node>, destination: &Place, value: &Rvalue, operands: &[Option<Node>]) {
        let (program, body) = (self.nodes.program, self.body());
        match value {
            Rvalue::Use(_) => self.unify(target, operands[0]),
            Rvalue::Record { variant, .. } => {
                for (index, &field) in (0..).zip(operands) {
                    self.unify_part(target, Projection::Field { variant: *variant, index }, field);
                }
            }
            Rvalue::Array(_) => operands.iter().for_each(|&element| self.unify_part(target, ELEMENT, element)),
            Rvalue::Repeat(_) => {
                self.duplicate(operands[0]);
                self.unify_part(target, ELEMENT, operands[0]);
            }
            Rvalue::Borrow(_, place) => {
                let borrowed = self.place(place);
                self.unify_part(target, Projection::Deref, borrowed);
                // In normal form such a pointer names part of a cell, or memory that is no cell.
                if is_raw(program, program.place_ty(body, destination)) {
                    self.lose_track(target);
                    self.lose_track(cell_of(program, body, place).and_then(|cell| self.local(self.function, cell)));
                }
            }
            Rvalue::Cast(cast @ (Cast::Pointer | Cast::Erase), operand) => {
                let (source, to) = (operands[0], program.place_ty(body, destination));
                let from = program.operand_ty(body, operand);
                self.lose_track(source);
                self.lose_track(target);
                match program.types.pointee(from) {
                    _ if *cast == Cast::Erase => self.erase(source, from, to),
                    pointee if pointee == program.types.pointee(to) => {
                        let content = self.nodes.child(source, Projection::Deref);
                        self.unify_part(target, Projection::Deref, content);
                    }
                    _ => {
                        let [source, target] = [source, target].map(|it| self.nodes.child(it, Projection::Deref));
                        let elements = self.nodes.child(source, ELEMENT);
                        self.unify_part(target, ELEMENT, elements);
                    }
                }
            }
            Rvalue::Cast(..) | Rvalue::Unary(..) | Rvalue::Binary(..) | Rvalue::Discriminant(_) | Rvalue::Length(_) => {
            }
        }
    }

    fn erased(&mut self, concrete: Ty) -> Option<Node> {
        *self.erased.entry(concrete).or_insert_with(|| self.nodes.node(concrete))
    }

    fn erase(&mut self, source: Option<Node>, from: Ty, to: Ty) {
        let program = self.nodes.program;
        let (concrete, value) = match program.types.pointee(from) {
            Some(concrete) => (concrete, self.nodes.child(source, Projection::Deref)),
            None => (from, source),
        };
        let erased = self.erased(concrete);
        self.unify(erased, value);
        // Whoever gets the object may downcast it. To format it only reads, unless that borrows a `RefCell`.
        let only_formats = match program.types.pointee(to).map(|object| &program.types[object]) {
            Some(TyKind::Dyn(DynTy { principal: Some(id), .. })) => {
                program.trait_names[*id].name.starts_with("std::fmt::D")
            }
            _ => false,
        };
        let has_flag = reaches(program, concrete, |ty| std_name(program, ty) == Some("cell::RefCell"));
        if only_formats && !has_flag {
            self.outside.let_out(erased);
        } else {
            self.expose(erased, Reach::Public);
        }
    }

    fn call(&mut self, result: Option<Node>, callee: Callee, args: &[Option<Node>]) {
        let program = self.nodes.program;
        let receivers = usize::from(matches!(callee, Callee::Dispatch(_)));
        for target in program.targets(callee) {
            self.unify(result, self.local(target, Local::RESULT));
            for (param, &arg) in program.functions[target].body.params().zip(args).skip(receivers) {
                self.unify(arg, self.local(target, param));
            }
        }
        match callee {
            Callee::Intrinsic(intrinsic) => self.intrinsic(result, intrinsic, args),
            Callee::Dispatch(id) => {
                for &(concrete, target) in program.dispatches[id].targets.iter() {
                    self.receive(target, concrete);
                }
            }
            Callee::Function(_) | Callee::External(_) => {}
        }
        if let Some(external) = program.external(callee) {
            let (given, made) = match external.kind {
                ExternalKind::Caller | ExternalKind::Chosen => (Reach::Public, Reach::Public),
                ExternalKind::Unmodelled => (Reach::Public, Reach::Private),
                ExternalKind::Unsupported | ExternalKind::Unreadable => (Reach::Bytes, Reach::Bytes),
            };
            for &arg in args.iter() {
                self.expose(arg, given);
            }
            self.expose(result, made);
        }
    }

    /// The first parameter of `function` is, or points to, a value that a trait object hid.
    fn receive(&mut self, function: FunctionId, concrete: Ty) {
        let (mut receiver, erased) = (self.local(function, Local::new(1)), self.erased(concrete));
        while let Some(node) = receiver.filter(|&node| self.nodes.graph.ty(node) != concrete) {
            self.lose_track(receiver);
            receiver = self.nodes.child(receiver, Projection::Deref);
            // Behind anything but a plain pointer, we cannot tell which part it is.
            if receiver.is_none() {
                self.expose(Some(node), Reach::Bytes);
                self.expose(erased, Reach::Bytes);
            }
        }
        self.unify(receiver, erased);
    }

    fn root(&mut self, root: FunctionId) {
        let program = self.nodes.program;
        let body = &program.functions[root].body;
        for local in [Local::RESULT].into_iter().chain(body.params()) {
            self.expose(self.local(root, local), Reach::Public);
        }
        if let Some(concrete) = body.inputs().first().and_then(|&receiver| program.types.pointee(receiver))
            && self.erased.contains_key(&concrete)
        {
            self.receive(root, concrete);
        }
    }

    fn intrinsic(&mut self, result: Option<Node>, intrinsic: Intrinsic, args: &[Option<Node>]) {
        use Intrinsic::*;
        let (sequence, elements) = match intrinsic {
            Allocate | BoxNew => {
                if let (Allocate, Some(cell)) = (intrinsic, result) {
                    self.nodes.graph.facts_mut(cell).allocations += 1;
                }
                return self.unify_part(result, Projection::Deref, args[0]);
            }
            Any | Observe | ConstParam(_) | Withdraw(_) => return self.expose(result, Reach::Private),
            Static(_) => return self.expose(result, Reach::Bytes),
            Executing { .. } | Uninit | Print | SeqNew | Float(_) | Room(_) | Deposit(_) => return,
            SeqRepeat => (result, args[0]),
            SeqInsert => (args[0], args[2]),
            SeqRemove => (args[0], result),
            Subslice | SeqCopy | SeqSplitOff => (result, self.elements(args[0])),
            CopyInto | SeqAppend => (args[0], self.elements(args[1])),
            SplitAt => {
                let [front, back] =
                    [0, 1].map(|index| self.nodes.child(result, Projection::Field { variant: 0, index }));
                self.unify(front, back);
                (front, self.elements(args[0]))
            }
        };
        if matches!(intrinsic, SeqRepeat | SeqCopy | CopyInto) {
            self.duplicate(elements);
        }
        let own = self.elements(sequence);
        self.unify(own, elements);
    }
}
