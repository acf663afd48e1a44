//! Runs constants on the interpreter, and puts their values where they are used.

use crate::instances::{Instance, Signature};
use crate::{Error, Mono};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

impl Mono<'_> {
    /// The value of a scalar constant that a type depends on, and so cannot wait for the rest of the program.
    pub fn evaluate_now(&mut self, constant: &ItemRef) -> Option<u128> {
        if let ItemRef::Direct(id, _) = constant
            && let Some(value) = self.library.items[*id].value
        {
            return Some(value);
        }
        let output = self.declared_signature(constant)?.output;
        let Callee::Function(function) = self.resolve(constant, &Signature { inputs: Vec::new(), output }) else {
            return None;
        };
        match self.evaluate(function)? {
            Value::Scalar(value) => Some(value),
            _ => None,
        }
    }

    /// Builds what the constant needs, and runs it.
    pub fn evaluate(&mut self, function: FunctionId) -> Option<Value> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![function];
        while let Some(function) = pending.pop() {
            if seen.insert(function) {
                self.build(function);
                pending.extend(self.program.functions[function].body.statements().filter_map(called));
            }
        }
        aplomb_interp::evaluate_constant(&self.program, function)
    }

    /// Makes `value` the whole body of a constant, and gives it as an operand.
    pub fn fix_value(&mut self, constant: FunctionId, value: Value) -> Operand {
        let ty = self.program.functions[constant].body.output();
        let value = Operand::Constant(ty, value);
        let mut body = Body::new(&[], ty);
        body.push(BlockId::START, StatementKind::Assign(Local::RESULT.into(), Rvalue::Use(value.clone())));
        body.blocks[BlockId::START].terminator = Terminator::Return;
        self.program.functions[constant].body = body;
        value
    }

    pub fn evaluate_constants(&mut self) -> Result<(), Error> {
        let mut replacements = FxHashMap::default();
        // Those that others use tend to come later.
        for function in
            self.program.functions.indices().rev().filter(|&function| self.is_constant(function)).collect::<Vec<_>>()
        {
            if self.deadline.has_passed() {
                return Err(Error::Timeout);
            }
            match aplomb_interp::evaluate_constant(&self.program, function) {
                Some(value) => {
                    replacements.insert(function, Ok(self.fix_value(function, value)));
                }
                None if self.can_run_in_place(function) || self.assume_that_it_compiles(function) => {}
                None => {
                    let what = format!("the value of `{}`", self.program.functions[function].name);
                    replacements.insert(function, Err(self.external(ExternalKind::Unsupported, what, false)));
                }
            }
        }
        let blocks = self.program.functions.iter_mut().flat_map(|function| &mut function.body.blocks);
        for statement in blocks.flat_map(|block| &mut block.statements) {
            let replacement = called(&statement.kind).and_then(|function| replacements.get(&function));
            match (replacement, &mut statement.kind) {
                (Some(Ok(value)), StatementKind::Call { result, .. }) => {
                    statement.kind = StatementKind::Assign(result.clone(), Rvalue::Use(value.clone()));
                }
                (Some(Err(unknown)), StatementKind::Call { callee, .. }) => *callee = Callee::External(*unknown),
                _ => {}
            }
        }
        Ok(())
    }

    /// A constant that fails does not compile. So the assertions of one that depends on the caller's const arguments
    /// are facts about those. Tells whether that lets it run in place.
    fn assume_that_it_compiles(&mut self, constant: FunctionId) -> bool {
        let reads_parameter = |function: FunctionId| {
            let mut statements = self.program.functions[function].body.statements();
            statements
                .any(|it| matches!(it, StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::ConstParam(_)), .. }))
        };
        if !self.program.reachable_from(&[constant]).into_iter().any(reads_parameter) {
            return false;
        }
        let original = self.program.functions[constant].body.clone();
        for statement in self.program.functions[constant].body.blocks.iter_mut().flat_map(|block| &mut block.statements)
        {
            if let StatementKind::Check { condition, expected, .. } = statement.kind.clone() {
                statement.kind = StatementKind::Assume { condition, expected };
            }
        }
        let can_run = self.can_run_in_place(constant);
        if !can_run {
            self.program.functions[constant].body = original;
        }
        can_run
    }

    /// Whether calling a constant at run time does no harm: it has no check to fail, and no static leads back to it.
    fn can_run_in_place(&self, constant: FunctionId) -> bool {
        self.program.reachable_from(&[constant]).into_iter().all(|function| {
            let can_fail = |statement: &StatementKind| match statement {
                StatementKind::Call { callee, .. } => {
                    self.program.external(*callee).is_some_and(|external| external.may_panic)
                }
                statement => matches!(statement, StatementKind::Check { .. }),
            };
            let body = &self.program.functions[function].body;
            let leads_back =
                |callee| callee == constant && matches!(self.instances.get(callee).0, Instance::StaticValue(_));
            !body.statements().any(can_fail) && !body.statements().filter_map(called).any(leads_back)
        })
    }
}

fn called(statement: &StatementKind) -> Option<FunctionId> {
    match statement {
        StatementKind::Call { callee: Callee::Function(function), .. } => Some(*function),
        _ => None,
    }
}
