//! `--assume counters`: finds the overflow checks that only a counter could fail.
//!
//! A *counter* is a 64-bit integer that starts at a constant and changes only by small constant steps. To wrap, it needs
//! more steps than a program has time for. Whether a value is one depends on everything that is ever stored in its
//! place, so this is one analysis of the whole program, which ignores the order of statements:
//!
//! ```text
//! stats.lines = 0;              `Stats::lines` is a step so far
//! stats.lines += 1;             a step plus a step: it rises to a counter, and the check is granted
//! stats.bytes += text.len();    a length is anything, so `Stats::bytes` is, and the check stays
//! stats.bytes += 1;             and so does this one
//! ```
//!
//! Code that only runs once a counter has overflowed is skipped, as in sparse conditional constant propagation. That is
//! how the model of `enumerate` counts.

mod places;

use aplomb_ir::*;
use places::{Growth, Node, Places};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The overflow checks that no run fails unless a counter wraps. None if the time runs out.
pub fn counter_checks(program: &Program, deadline: Deadline) -> BTreeSet<CheckId> {
    let mut analysis = Analysis { program, places: Places::new(program), live: BTreeSet::new() };
    analysis.live.extend(program.roots.iter().copied().chain(program.statics.iter().filter_map(|it| it.initializer)));
    for &root in &program.roots {
        let body = &program.functions[root].body;
        for param in body.params() {
            analysis.places.receive(Node::Local(root, param), body.locals[param].ty);
        }
        analysis.places.lend(body.output());
    }
    loop {
        if deadline.has_passed() {
            return BTreeSet::new();
        }
        let known = analysis.live.clone();
        for &function in &known {
            for statement in analysis.live_statements(function) {
                analysis.run(function, statement);
            }
        }
        if !analysis.places.take_growth() && analysis.live == known {
            break;
        }
    }
    let mut checks = Blame::new(program).checks_from(&program.roots);
    let failing = analysis.overflowing_sites();
    checks.retain(|check| check.kind == CheckKind::Overflow && !failing.contains(&check.site));
    checks
}

struct Analysis<'p> {
    program: &'p Program,
    places: Places<'p>,
    live: BTreeSet<FunctionId>,
}

impl<'p> Analysis<'p> {
    /// Those that can run while no counter has wrapped, less the checks that then pass.
    fn live_statements(&self, function: FunctionId) -> Vec<&'p StatementKind> {
        let body = &self.program.functions[function].body;
        let flags = self.known_flags(function);
        let known = |operand: &Operand| flags.get(&operand.place()?.as_local()?).copied();
        let (mut live, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![BlockId::START]);
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let passes = |statement: &&StatementKind| matches!(statement, StatementKind::Check { condition, expected, .. } if known(condition) == Some(*expected));
            live.extend(body.blocks[id].statements.iter().map(|statement| &statement.kind).filter(|it| !passes(it)));
            match &body.blocks[id].terminator {
                Terminator::Switch { value, cases, otherwise } if let Some(flag) = known(value) => {
                    let case = cases.iter().find(|&&(case, _)| case == u128::from(flag));
                    pending.push(case.map_or(*otherwise, |&(_, target)| target));
                }
                terminator => pending.extend(terminator.successors()),
            }
        }
        live
    }

    /// The booleans that tell whether a counter's step overflows. Each is written once, and never borrowed.
    fn known_flags(&self, function: FunctionId) -> FxHashMap<Local, bool> {
        let body = &self.program.functions[function].body;
        let mut writes: FxHashMap<Local, usize> = body.params().map(|param| (param, 1)).collect();
        for statement in body.statements() {
            let borrowed =
                if let StatementKind::Assign(_, Rvalue::Borrow(_, place)) = statement { Some(place) } else { None };
            for place in statement.destination().into_iter().chain(borrowed) {
                *writes.entry(place.local).or_default() += 1;
            }
        }
        let mut flags = FxHashMap::default();
        for statement in body.statements() {
            let StatementKind::Assign(place, value) = statement else { continue };
            let known = |operand: &Operand| flags.get(&operand.place()?.as_local()?).copied();
            let flag = match value {
                Rvalue::Binary(BinaryOp::AddOverflows, left, right) => {
                    self.is_step(function, left, right).then_some(false)
                }
                Rvalue::Binary(BinaryOp::SubOverflows, left, right) => {
                    (self.is_signed(function, left) && self.is_step(function, left, right)).then_some(false)
                }
                Rvalue::Use(operand) => known(operand),
                Rvalue::Unary(UnaryOp::Not, operand) => known(operand).map(|flag: bool| !flag),
                _ => None,
            };
            if let (Some(local), Some(flag)) = (place.as_local().filter(|local| writes[local] == 1), flag) {
                flags.insert(local, flag);
            }
        }
        flags
    }

    /// Whether one operand is at most a counter, and the other a step.
    fn is_step(&self, function: FunctionId, left: &Operand, right: &Operand) -> bool {
        let [left, right] = [left, right].map(|operand| self.places.of_operand(function, operand));
        left.min(right) == Growth::Step && left.max(right) <= Growth::Counter
    }

    fn is_signed(&self, function: FunctionId, operand: &Operand) -> bool {
        let ty = self.program.operand_ty(&self.program.functions[function].body, operand);
        matches!(self.program.integer(ty), Some(Integer::Machine { signed: true, .. }))
    }

    fn run(&mut self, function: FunctionId, statement: &StatementKind) {
        for operand in statement.operands() {
            if let Operand::Constant(ty, value) = operand {
                self.places.store_constant(None, *ty, value);
            }
        }
        match statement {
            StatementKind::Assign(place, value) => self.assign(function, place, value),
            StatementKind::Call { result, callee, args, .. } => self.call(function, result, *callee, args),
            StatementKind::Check { .. } | StatementKind::Assume { .. } => {}
        }
    }

    fn assign(&mut self, function: FunctionId, place: &Place, value: &Rvalue) {
        let (program, body) = (self.program, &self.program.functions[function].body);
        let ty = program.place_ty(body, place);
        let growth = match value {
            Rvalue::Use(operand) => self.places.of_operand(function, operand),
            Rvalue::Binary(BinaryOp::Add | BinaryOp::WrappingAdd | BinaryOp::Sub, left, right)
                if self.is_step(function, left, right) =>
            {
                Growth::Counter
            }
            Rvalue::Cast(Cast::Numeric, operand) if !self.is_signed(function, operand) => {
                self.places.of_operand(function, operand)
            }
            Rvalue::Borrow(_, borrowed) if matches!(program.types[ty], TyKind::Ref(Mutability::Shared, _)) => {
                self.places.of_place(function, borrowed)
            }
            Rvalue::Borrow(_, borrowed) => return self.places.alias(function, borrowed),
            Rvalue::Cast(Cast::Pointer, operand) => {
                // The target of a shared reference is not on the heap, but that of the new pointer may be.
                if let TyKind::Ref(Mutability::Shared, target) = program.types[program.operand_ty(body, operand)] {
                    self.places.store(Node::Heap(target), target, self.places.of_operand(function, operand));
                }
                Growth::Anything
            }
            Rvalue::Record { variant, fields } => {
                for (index, field) in (0..).zip(fields) {
                    self.pass(function, field, self.places.field(ty, *variant, index));
                }
                return;
            }
            Rvalue::Array(_) | Rvalue::Repeat(_) => {
                return value.operands().into_iter().for_each(|item| self.put_on_heap(function, item));
            }
            _ => Growth::Anything,
        };
        self.places.store(self.places.node(function, place), ty, growth);
    }

    fn pass(&mut self, function: FunctionId, operand: &Operand, to: Node) {
        let ty = self.program.operand_ty(&self.program.functions[function].body, operand);
        self.places.store(to, ty, self.places.of_operand(function, operand));
    }

    fn put_on_heap(&mut self, function: FunctionId, operand: &Operand) {
        let ty = self.program.operand_ty(&self.program.functions[function].body, operand);
        self.pass(function, operand, Node::Heap(ty));
    }

    fn call(&mut self, function: FunctionId, result: &Place, callee: Callee, args: &[Operand]) {
        let (program, caller) = (self.program, &self.program.functions[function]);
        let (node, output) = (self.places.node(function, result), program.place_ty(&caller.body, result));
        for target in program.targets(callee) {
            let body = &program.functions[target].body;
            // Every `clone` of a `u64` is this one function, which would mix them all.
            if let (Callee::Function(_), true, [original]) = (callee, only_copies(body), args) {
                self.places.store(node, output, self.places.of_operand(function, original));
                continue;
            }
            self.live.insert(target);
            // An erased receiver is no integer here, so it counts as anything there.
            for (param, arg) in body.params().zip(args) {
                let growth = self.places.of_operand(function, arg);
                self.places.store(Node::Local(target, param), body.locals[param].ty, growth);
            }
            self.places.store(node, output, self.places.of_place(target, &Local::RESULT.into()));
        }
        if let Some(external) = program.external(callee) {
            let inputs = Vec::from_iter(args.iter().map(|arg| program.operand_ty(&caller.body, arg)));
            self.places.call_unseen(external, &inputs, node, output);
        }
        let Callee::Intrinsic(intrinsic) = callee else { return };
        match (intrinsic, args) {
            (Intrinsic::Allocate | Intrinsic::BoxNew | Intrinsic::SeqRepeat, [item, ..])
            | (Intrinsic::SeqInsert, [_, _, item]) => self.put_on_heap(function, item),
            (Intrinsic::SeqRemove, _) => self.places.store(node, output, self.places.of_node(Node::Heap(output))),
            // A model stands in any value for one that the program has made. The user's `any` makes one up.
            (Intrinsic::Any, _) if caller.origin != Origin::Std => self.places.forge(Some(node), output),
            (Intrinsic::Any | Intrinsic::Observe | Intrinsic::Static(_) | Intrinsic::Withdraw(_), _) => {
                self.places.receive(node, output)
            }
            _ => self.places.store(node, output, Growth::Anything),
        }
    }

    /// The sites of the overflow checks that can fail though no counter wraps.
    fn overflowing_sites(&self) -> BTreeSet<SiteId> {
        let bodies = Vec::from_iter(self.live.iter().map(|&function| (function, self.live_statements(function))));
        let (mut sites, mut passing_up, mut has_grown) = (BTreeSet::new(), BTreeSet::new(), true);
        while std::mem::take(&mut has_grown) {
            for (function, statement) in
                bodies.iter().flat_map(|(function, all)| all.iter().map(move |it| (function, it)))
            {
                let site = match **statement {
                    StatementKind::Check { kind: CheckKind::Overflow, site, .. } => site,
                    StatementKind::Call { callee, site, .. }
                        if self.program.targets(callee).iter().any(|target| passing_up.contains(target)) =>
                    {
                        site
                    }
                    _ => continue,
                };
                has_grown |= match site {
                    Some(site) => sites.insert(site),
                    None => passing_up.insert(*function),
                };
            }
        }
        sites
    }
}

/// Whether the body only returns what its one parameter refers to.
fn only_copies(body: &Body) -> bool {
    let mut statements = body.statements();
    match (statements.next(), statements.next()) {
        (Some(StatementKind::Assign(result, Rvalue::Use(Operand::Copy(source)))), None) => {
            body.param_count == 1
                && result.as_local() == Some(Local::RESULT)
                && *source == Place::from(Local::new(1)).deref()
        }
        _ => false,
    }
}
