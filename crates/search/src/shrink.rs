//! Makes a failing plan as small and plain as it can be while it fails at the same check.

use crate::borrows::{Borrows, access_for, is_repeatable};
use crate::catalogue::{Catalogue, Shape};
use crate::dictionary::Dictionary;
use crate::feedback::Observer;
use crate::generate::Generator;
use crate::plan::{Expr, Form, Plan, Step};
use crate::run::{End, Runner};
use crate::sample::{CHAR, Sampler, fit};
use aplomb_interp::scalar::Numeric;
use aplomb_ir::{CheckId, Deadline, SiteId, Ty};
use fastrand::Rng;
use std::ops::Range;

/// The work allowed on one plan: this much, and as much as this many runs of it.
const BUDGET: (u64, u64) = (3_000_000, 40);
const MAX_PASSES: usize = 6;
/// How many random values are drawn in the hope of a smaller one.
const DRAWS: usize = 12;
/// More bytes than this are too many to shrink one by one.
const LONG: usize = 80;

/// What one run of a plan has shown.
pub(crate) struct Trial {
    /// In the way that is to be kept.
    pub fails: bool,
    /// In steps of the interpreter.
    pub spent: u64,
}

struct Shrinker<'c> {
    catalogue: &'c Catalogue<'c>,
    run: &'c mut dyn FnMut(&mut Plan) -> Trial,
    plan: Plan,
    budget: u64,
    deadline: Deadline,
    rng: Rng,
}

pub(crate) struct Shrunk {
    pub plan: Plan,
    pub chooses_layout: bool,
    pub sites: Vec<SiteId>,
}

/// On the interpreter.
pub(crate) fn shrink(catalogue: &Catalogue, check: CheckId, plan: Plan, cost: u64, deadline: Deadline) -> Shrunk {
    let (mut runner, fuel) = (Runner::new(catalogue, Observer::blind(), deadline), 2 * cost + 5000);
    let is_scalar = |ty| matches!(catalogue[ty].shape, Shape::Scalar(_));
    let mut run = |plan: &mut Plan| {
        let report = runner.run(plan, fuel, &mut |ty| is_scalar(ty).then(|| Expr::scalar(ty, 0)));
        plan.steps.truncate(report.steps);
        Trial { fails: report.end == End::Failed(Some(check)), spent: report.spent }
    };
    let plan = shrink_with(catalogue, &mut run, plan, cost, deadline);
    // Its fuel bounds the last run, which is needed even past the deadline.
    let mut runner = Runner::new(catalogue, Observer::blind(), Deadline::NEVER);
    let report = runner.run(&mut plan.clone(), fuel, &mut |_| None);
    let is_repeated = report.end == End::Failed(Some(check));
    let chooses_layout = catalogue.program.observes_layout() && (!is_repeated || runner.has_chosen_layout());
    Shrunk { plan, chooses_layout, sites: if is_repeated { report.sites } else { vec![check.site] } }
}

/// `run` may cut from a plan what its run did not use.
pub(crate) fn shrink_with(
    catalogue: &Catalogue,
    run: &mut dyn FnMut(&mut Plan) -> Trial,
    plan: Plan,
    cost: u64,
    deadline: Deadline,
) -> Plan {
    let (budget, rng) = (BUDGET.0 + BUDGET.1 * cost, Rng::with_seed(0));
    let mut shrinker = Shrinker { catalogue, run, plan, budget, deadline, rng };
    for _ in 0..MAX_PASSES {
        let before = shrinker.plan.clone();
        shrinker.steps();
        shrinker.expressions();
        if shrinker.plan == before {
            break;
        }
    }
    shrinker.drop_rather_than_forget();
    spell_out_short_repetitions(&mut shrinker.plan);
    shrinker.plan
}

impl Shrinker<'_> {
    /// Keeps the change if the plan still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Plan) -> Option<()>) -> bool {
        if self.budget == 0 || self.deadline.has_passed() {
            return false;
        }
        let mut plan = self.plan.clone();
        if change(&mut plan).is_none() || plan == self.plan || !self.catalogue.allows(&plan) {
            return false;
        }
        let trial = (self.run)(&mut plan);
        self.budget = self.budget.saturating_sub(trial.spent);
        let fails = trial.fails && plan.choices.len() <= self.plan.choices.len();
        if fails {
            self.plan = plan;
        }
        fails
    }

    /// Lowers a number that fails at `high` as far as a binary search can; `set` writes it into a plan.
    fn lower(&mut self, mut low: u128, mut high: u128, set: impl Fn(&mut Plan, u128) -> Option<()>) {
        while low < high {
            let middle = low + (high - low) / 2;
            if self.attempt(|plan| set(plan, middle)) { high = middle } else { low = middle + 1 }
        }
    }

    fn steps(&mut self) {
        for position in (0..self.plan.steps.len()).rev() {
            let Some(step) = self.plan.steps.get(position).cloned() else { continue };
            let earlier = self.plan.steps[..position].iter().filter(|earlier| earlier.ty == step.ty);
            // The first leaves the uses of the variable as they are, and so removes them too.
            let stand_ins: Vec<_> = [step.variable].into_iter().chain(earlier.map(|it| it.variable)).collect();
            let is_removed = stand_ins.into_iter().any(|stand_in| {
                self.attempt(|plan| {
                    plan.rename(position, step.variable, stand_in);
                    plan.remove(position);
                    Some(())
                })
            });
            if !is_removed {
                self.lower(1, step.times.into(), |plan, times| {
                    plan.steps.get_mut(position).map(|it| it.times = times as u32)
                });
                self.attempt(|plan| inline(self.catalogue, plan, position));
            }
        }
        for position in (0..self.plan.choices.len()).rev() {
            for count in [4, 2, 1] {
                self.attempt(|plan| {
                    (position + count <= plan.choices.len())
                        .then(|| drop(plan.choices.drain(position..position + count)))
                });
            }
        }
    }

    fn expressions(&mut self) {
        let mut index = 0;
        while let Some(expr) = node(&mut self.plan, index).map(|expr| expr.clone()) {
            match (expr.form, &self.catalogue[expr.ty].shape) {
                (Form::Scalar(word), &Shape::Scalar(numeric)) => self.scalar(index, numeric, word),
                (Form::Items | Form::Repeat(_), &Shape::Sequence { length, .. }) => {
                    self.sequence(index, length.is_some());
                    if expr.ty == Ty::STR {
                        index += self.characters(index);
                    }
                }
                (Form::Call(callable), _) if self.catalogue.callable(callable).entry.is_some() => {}
                _ => self.replace(index, &expr),
            }
            index += 1;
        }
    }

    fn set(&mut self, index: usize, form: Form) -> bool {
        self.attempt(|plan| node(plan, index).map(|expr| expr.form = form))
    }

    /// Prefers the smallest values, then the limits of the type.
    fn scalar(&mut self, index: usize, numeric: Numeric, word: u128) {
        let plain = match numeric {
            CHAR => ['a', 'b', '0', '1', ' ', 'é'].map(u128::from),
            _ if numeric.is_float() => [0.0, 1.0, -1.0, 2.0, f64::INFINITY, f64::NAN].map(|it| numeric.from_float(it)),
            _ => [0, 1, 2, u128::MAX, numeric.max(), numeric.min()].map(|it| numeric.wrap(it)),
        };
        let mut plainer = plain.into_iter().take_while(|&plain| plain != word);
        let (few, limits) = (plainer.by_ref().take(3).collect::<Vec<_>>(), plainer);
        if few.into_iter().any(|plain| self.set(index, Form::Scalar(plain))) {
            return;
        }
        let is_negative = numeric.is_signed() && (word as i128) < 0;
        let signed = |size: u128| if is_negative { size.wrapping_neg() } else { size };
        let set = |plan: &mut Plan, size| {
            node(plan, index).zip(fit(numeric, signed(size))).map(|(expr, word)| expr.form = Form::Scalar(word))
        };
        let is_integer = numeric != CHAR && !numeric.is_float();
        // A threshold says more than a limit does, but only one that is short to write.
        let short = signed(word).min(if numeric.bits() > 8 { 9999 } else { 99 });
        if is_integer && (short == signed(word) || self.attempt(|plan| set(plan, short))) {
            self.lower(0, short, set);
        } else if !limits.into_iter().any(|limit| self.set(index, Form::Scalar(limit)))
            && is_integer
            && !plain.contains(&word)
        {
            self.lower(0, signed(word), set);
        }
    }

    /// Gives their number.
    fn characters(&mut self, text: usize) -> usize {
        let words: Vec<_> =
            node(&mut self.plan, text).map_or(Vec::new(), |it| it.parts.iter().filter_map(Expr::word).collect());
        for (offset, &word) in words.iter().enumerate() {
            self.scalar(text + 1 + offset, CHAR, word);
        }
        words.len()
    }

    fn sequence(&mut self, index: usize, is_fixed: bool) {
        let Some(Expr { form, parts, .. }) = node(&mut self.plan, index).cloned() else { return };
        if let Form::Repeat(count) = form {
            let least = if is_fixed { count } else { 0 };
            return self.lower(least.into(), count.into(), |plan, count| {
                node(plan, index).map(|it| it.form = Form::Repeat(count as u64))
            });
        }
        if parts.len() > LONG && parts[0].ty == Ty::U8 {
            self.zero(index, 0..parts.len());
        }
        let mut chunk = if is_fixed { 0 } else { parts.len() };
        while chunk > 0 {
            let mut start = 0;
            while let Some(length) =
                node(&mut self.plan, index).map(|it| it.parts.len()).filter(|&length| start < length)
            {
                let cut = |plan: &mut Plan| {
                    node(plan, index).map(|it| drop(it.parts.drain(start..length.min(start + chunk))))
                };
                if !self.attempt(cut) {
                    start += chunk;
                }
            }
            chunk /= 2;
        }
        let Some(items) = node(&mut self.plan, index).map(|it| it.parts.clone()).filter(|it| it.len() > 3) else {
            return;
        };
        let greatest = items.iter().max_by_key(|item| item.word());
        for item in [items.first(), items.last(), greatest].into_iter().flatten() {
            let repeated = |it: &mut Expr| (it.form, it.parts) = (Form::Repeat(items.len() as u64), vec![item.clone()]);
            if is_repeatable(self.catalogue, item) && self.attempt(|plan| node(plan, index).map(repeated)) {
                break;
            }
        }
    }

    /// Makes bytes zero, as many at a time as it can. A binary format mostly lets none be removed.
    fn zero(&mut self, index: usize, range: Range<usize>) {
        let (zero, middle) = (Expr::scalar(Ty::U8, 0), range.start + range.len() / 2);
        let is_zero =
            |bytes: &mut Expr| bytes.parts.get(range.clone()).is_none_or(|it| it.iter().all(|byte| *byte == zero));
        if node(&mut self.plan, index).is_none_or(is_zero) || range.len() < 4 {
            return;
        }
        if !self.attempt(|plan| node(plan, index)?.parts.get_mut(range.clone()).map(|bytes| bytes.fill(zero))) {
            self.zero(index, range.start..middle);
            self.zero(index, middle..range.end);
        }
    }

    /// Tries the smaller values of the same type that lie inside it or that chance offers.
    fn replace(&mut self, index: usize, expr: &Expr) {
        let mut others = Vec::new();
        expr.walk(&mut |inner| others.extend((inner.ty == expr.ty).then(|| inner.clone())));
        let sampler =
            Sampler { rng: &mut self.rng, dictionary: &Dictionary::default(), outputs: &[], is_lavish: false };
        let mut generator = Generator::new(self.catalogue, sampler);
        others.extend((0..DRAWS).filter_map(|_| generator.value(expr.ty)));
        others.retain(|other| other.size() < expr.size() || expr.uses_variables() && !other.uses_variables());
        others.sort_by_key(Expr::size);
        others.into_iter().any(|other| self.attempt(|plan| node(plan, index).map(|expr| *expr = other)));
    }

    /// A guard that is forgotten makes a stranger program than one that is dropped.
    fn drop_rather_than_forget(&mut self) {
        let catalogue = self.catalogue;
        self.budget = self.budget.max(BUDGET.0);
        for position in (1..self.plan.steps.len()).rev() {
            let Some(mut borrows) =
                self.plan.steps.get(..=position).and_then(|steps| Borrows::after(catalogue, &steps[..position]))
            else {
                continue;
            };
            let before: Vec<_> = borrows.variables().collect();
            let Some(duties) = borrows.step(&self.plan.steps[position]) else { continue };
            for (variable, ty) in before.into_iter().filter(|&(variable, _)| duties.forgotten.has(variable)) {
                let drops = |&&(callable, _): &&(usize, usize)| {
                    let signature = &catalogue.signatures[callable];
                    signature.inputs == [ty] && signature.output == Ty::UNIT
                };
                let Some(&(callable, _)) = catalogue.consumers(ty).iter().find(drops) else { continue };
                self.attempt(|plan| {
                    let parts = vec![Expr::leaf(ty, Form::Use(variable, access_for(catalogue, ty, ty)?))];
                    let value = Expr { ty: Ty::UNIT, form: Form::Call(callable), parts };
                    let step =
                        Step { variable: plan.unused_variable()?, value, path: Vec::new(), ty: Ty::UNIT, times: 1 };
                    plan.steps.insert(position, step);
                    Some(())
                });
            }
        }
    }
}

fn spell_out_short_repetitions(plan: &mut Plan) {
    while let Some(sequence) = plan.nth_mut(0, &|expr| matches!(expr.form, Form::Repeat(..=3)), 0) {
        sequence.expand();
    }
}

fn node(plan: &mut Plan, index: usize) -> Option<&mut Expr> {
    plan.nth_mut(0, &|_| true, index)
}

/// Puts a literal that is bound to a variable where that is used.
fn inline(catalogue: &Catalogue, plan: &mut Plan, position: usize) -> Option<()> {
    let is_literal =
        |step: &&Step| step.path.is_empty() && step.callable().is_none_or(|it| catalogue.callable(it).entry.is_none());
    let Step { variable, value, .. } = plan.steps.get(position).filter(is_literal)?.clone();
    let is_use = |expr: &Expr| matches!(expr.form, Form::Use(used, _) if used == variable);
    if plan.count(0, &is_use) != 1 {
        return None;
    }
    let user = plan.nth_mut(0, &is_use, 0)?;
    *user = match catalogue.reference(user.ty) {
        _ if user.ty == value.ty => value,
        Some((_, referent)) if referent == value.ty => Expr { ty: user.ty, form: Form::Pointer, parts: vec![value] },
        _ => return None,
    };
    plan.steps.remove(position);
    Some(())
}
