//! Runs a plan on the interpreter.

use crate::catalogue::Catalogue;
use crate::feedback::Observer;
use crate::plan::{Access, Expr, Form, MAX_STEPS, Plan, Step};
use aplomb_interp::scalar::Numeric;
use aplomb_interp::{Host, Limits, Machine, Object, Probe, Snapshot, Stop, Stuck};
use aplomb_ir::{BinaryOp, CheckId, Deadline, FunctionId, Origin, Program, SiteId, Ty, Value};
use std::sync::Arc;

/// Steps that cost this much are not run again for the next plan that starts with them.
const COSTLY_PREFIX: u64 = 8_000;
/// The work on one plan and its mutants before another is drawn, unless they are costly.
pub(crate) const BURST: u64 = 40_000;
const MAX_CHOICES: usize = 1 << 10;
const MAX_EXPORTED_PARTS: usize = 256;
/// What a run costs besides its steps on the interpreter, and what each part of its plan adds.
const OVERHEAD: u64 = 150;
const OVERHEAD_PER_PART: u64 = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Returned,
    /// `None` if the failure is not the package's.
    Failed(Option<CheckId>),
    Stuck(Stuck),
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub whole: u64,
    /// Without a costly prefix.
    pub tail: u64,
}

impl Cost {
    pub fn burst(self) -> u64 {
        BURST.max(2 * self.whole)
    }
}

pub(crate) struct Report {
    pub end: End,
    /// On the stack at a failure, innermost first.
    pub sites: Vec<SiteId>,
    /// The steps that were started.
    pub steps: usize,
    pub cost: Cost,
    /// The part of the cost that this run really spent.
    pub spent: u64,
}

struct Prefix {
    steps: Vec<Step>,
    snapshot: Snapshot,
    variables: [Option<Object>; MAX_STEPS],
}

pub(crate) struct Runner<'c> {
    catalogue: &'c Catalogue<'c>,
    machine: Machine<'c>,
    pub observer: Observer,
    variables: [Option<Object>; MAX_STEPS],
    prefix: Option<Prefix>,
    deadline: Deadline,
}

/// Gives the next of a plan's choices, and makes one up where it has none that fits.
struct PlanHost<'a> {
    program: &'a Program,
    observer: &'a mut Observer,
    choices: &'a mut Vec<Expr>,
    chosen: usize,
    choose: &'a mut dyn FnMut(Ty) -> Option<Expr>,
}

impl<'c> Runner<'c> {
    pub fn new(catalogue: &'c Catalogue<'c>, observer: Observer, deadline: Deadline) -> Runner<'c> {
        let machine = Machine::new(catalogue.program, Limits::default());
        Runner { catalogue, machine, observer, variables: [None; MAX_STEPS], prefix: None, deadline }
    }

    /// How many of the plan's steps a run would skip.
    pub fn saved_steps(&self, plan: &Plan) -> usize {
        let is_proper = |steps: &[Step]| steps.len() < plan.steps.len() && plan.steps.starts_with(steps);
        self.prefix.as_ref().filter(|prefix| is_proper(&prefix.steps)).map_or(0, |prefix| prefix.steps.len())
    }

    /// Leaves in `plan` the choices that the run made.
    pub fn run(&mut self, plan: &mut Plan, fuel: u64, choose: &mut dyn FnMut(Ty) -> Option<Expr>) -> Report {
        let first = self.saved_steps(plan);
        match self.prefix.as_ref().filter(|_| first > 0) {
            Some(prefix) => {
                self.machine.restore(&prefix.snapshot);
                self.variables = prefix.variables;
            }
            None => {
                self.prefix = None;
                self.machine.reset();
            }
        }
        let saved = self.machine.fuel_used();
        // Small enough that the compiled program needs little memory and stack.
        let limits = Limits { fuel, words: 1 << 21, repeated_words: 1 << 24, depth: 1000, deadline: self.deadline };
        self.machine.set_limits(Limits { fuel: fuel.saturating_add(saved), ..limits });
        self.observer.clear();

        let (program, observer) = (self.catalogue.program, &mut self.observer);
        let mut host = PlanHost { program, observer, choices: &mut plan.choices, chosen: 0, choose };
        let mut evaluator = Evaluator { program, machine: &mut self.machine, variables: &mut self.variables };
        let (mut end, mut steps, mut fuel_at_prefix) = (End::Returned, first, saved);
        let mut sites = Vec::new();
        while let Some(step) = plan.steps.get(steps) {
            steps += 1;
            match evaluator.step(step, &mut host) {
                Ok(true) => {}
                Ok(false) => break,
                Err(stop) => {
                    end = match stop {
                        Stop::Failed(failure) => {
                            let check = failure.check();
                            sites = failure.sites;
                            End::Failed(check)
                        }
                        Stop::Stuck(stuck) => End::Stuck(stuck),
                    };
                    break;
                }
            }
            let used = evaluator.machine.fuel_used();
            if used - fuel_at_prefix > COSTLY_PREFIX && host.chosen == 0 && steps < plan.steps.len() {
                let (snapshot, variables) = (evaluator.machine.snapshot(), *evaluator.variables);
                self.prefix = Some(Prefix { steps: plan.steps[..steps].to_vec(), snapshot, variables });
                fuel_at_prefix = used;
            }
        }
        let chosen = host.chosen;
        plan.choices.truncate(chosen);
        let cost = self.machine.fuel_used() + OVERHEAD + OVERHEAD_PER_PART * plan.size() as u64;
        let spent = cost - saved + self.observer.touched() as u64;
        Report { end, sites, steps, cost: Cost { whole: cost, tail: cost - fuel_at_prefix }, spent }
    }

    /// In the last run.
    pub fn has_chosen_layout(&self) -> bool {
        self.machine.has_chosen_layout()
    }

    /// What the variable of a step held at the end of the last run, if that is small and the step finished.
    pub fn value_of(&mut self, step: &Step) -> Option<Value> {
        self.machine.export(self.variables[step.variable.index()]?, MAX_EXPORTED_PARTS)
    }
}

struct Evaluator<'a, 'p> {
    program: &'p Program,
    machine: &'a mut Machine<'p>,
    variables: &'a mut [Option<Object>; MAX_STEPS],
}

impl Evaluator<'_, '_> {
    /// Whether the value has the variants that the step's path names.
    fn step(&mut self, step: &Step, host: &mut PlanHost) -> Result<bool, Stop> {
        self.variables[step.variable.index()] = None;
        for _ in 1..step.times {
            self.object(&step.value, host)?;
        }
        let mut object = self.object(&step.value, host)?;
        for part in &step.path {
            if self.machine.variant(object)? != part.variant {
                return Ok(false);
            }
            object = self.machine.field(object, part.variant, part.index)?;
        }
        self.variables[step.variable.index()] = Some(object);
        Ok(true)
    }

    /// A new object with the value of `expr`.
    fn object(&mut self, expr: &Expr, host: &mut PlanHost) -> Result<Object, Stop> {
        let object = match expr.form {
            Form::Call(callable) => {
                let args = expr.parts.iter().map(|arg| self.object(arg, host)).collect::<Result<Vec<_>, _>>()?;
                return self.machine.call(self.program.api.callables[callable].function, &args, host);
            }
            Form::Items | Form::Repeat(_) if expr.ty == Ty::STR => {
                let text = text_of(expr);
                let object = self.machine.allocate_sequence(expr.ty, text.len() as u64)?;
                self.machine.set_scalars(object, text.bytes().map(u128::from))?;
                return Ok(object);
            }
            Form::Repeat(count) => {
                let item = self.object(&expr.parts[0], host)?;
                return Ok(self.machine.repeat(expr.ty, item, count)?);
            }
            Form::Items => self.machine.allocate_sequence(expr.ty, expr.parts.len() as u64)?,
            _ => self.machine.allocate(expr.ty)?,
        };
        self.write(object, expr, host)?;
        Ok(object)
    }

    fn write(&mut self, to: Object, expr: &Expr, host: &mut PlanHost) -> Result<(), Stop> {
        match expr.form {
            Form::Scalar(word) => self.machine.set_scalar(to, word)?,
            Form::Record(variant) => {
                self.machine.set_variant(to, variant)?;
                for (index, part) in (0..).zip(&expr.parts) {
                    let field = self.machine.field(to, variant, index)?;
                    self.write(field, part, host)?;
                }
            }
            Form::Items if expr.parts.iter().all(|part| part.word().is_some()) => {
                self.machine.set_scalars(to, expr.parts.iter().filter_map(Expr::word))?;
            }
            Form::Items => {
                for (index, part) in (0..).zip(&expr.parts) {
                    let element = self.machine.element(to, index)?;
                    self.write(element, part, host)?;
                }
            }
            Form::Pointer => {
                let target = self.object(&expr.parts[0], host)?;
                self.machine.set_target(to, target)?;
            }
            Form::Use(variable, access) => {
                let object = self.variables[variable.index()].ok_or(Stuck::Malformed)?;
                match access {
                    Access::Value | Access::Reborrow => self.machine.assign(to, object)?,
                    Access::Borrow => self.machine.set_target(to, object)?,
                }
            }
            Form::Call(_) | Form::Repeat(_) => {
                let value = self.object(expr, host)?;
                self.machine.assign(to, value)?;
            }
        }
        Ok(())
    }
}

/// The content of a `str`.
pub(crate) fn text_of(expr: &Expr) -> String {
    let once: String = expr.parts.iter().filter_map(|part| char::from_u32(part.word()? as u32)).collect();
    match expr.form {
        Form::Repeat(count) => once.repeat(count as usize),
        _ => once,
    }
}

/// `None` unless `expr` is a small literal.
fn literal_value(expr: &Expr) -> Option<Value> {
    let parts = || expr.parts.iter().map(literal_value).collect::<Option<Arc<[_]>>>();
    Some(match expr.form {
        Form::Repeat(count) if count > MAX_CHOICES as u64 => return None,
        Form::Items | Form::Repeat(_) if expr.ty == Ty::STR => {
            Value::Sequence(text_of(expr).bytes().map(|byte| Value::Scalar(byte.into())).collect())
        }
        Form::Scalar(word) => Value::Scalar(word),
        Form::Record(variant) => Value::Record { variant, fields: parts()? },
        Form::Items => Value::Sequence(parts()?),
        Form::Repeat(count) => Value::Sequence(vec![literal_value(&expr.parts[0])?; count as usize].into()),
        Form::Pointer => Value::Pointer(Arc::new(literal_value(&expr.parts[0])?)),
        Form::Call(_) | Form::Use(..) => return None,
    })
}

impl Host for PlanHost<'_> {
    fn any(&mut self, ty: Ty, function: FunctionId) -> Option<Value> {
        // A model's arbitrary value stands for one that the real function decides, so it is not ours to choose.
        if self.program.functions[function].origin == Origin::Std || self.chosen == MAX_CHOICES {
            return None;
        }
        if self.choices.get(self.chosen).is_none_or(|choice| choice.ty != ty) {
            self.choices.insert(self.chosen, (self.choose)(ty)?);
        }
        self.chosen += 1;
        literal_value(&self.choices[self.chosen - 1])
    }

    #[inline]
    fn branched(&mut self, probe: Probe, arm: usize) {
        self.observer.branched(probe, arm);
    }

    #[inline]
    fn compared(&mut self, probe: Probe, op: BinaryOp, numeric: Numeric, left: u128, right: u128) {
        self.observer.compared(probe, op, numeric, left, right);
    }

    #[inline]
    fn matched(&mut self, probe: Probe, value: u128, cases: &[u128]) {
        self.observer.matched(probe, value, cases);
    }
}
