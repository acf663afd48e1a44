//! Gives each loop a predicate over just the values that it changes, and the variables of those that it keeps.
//!
//! What changes is found by trial. Run the body as if nothing did; wherever a value comes back different, let it vary
//! and run the body again. The last attempt shows that all the rest is the same in every iteration.
//!
//! ```text
//! let mut iter = 0..n;            attempt 1:  iter = (0, n)   comes back as (1, n)
//! while let Some(_) = iter.next() attempt 2:  iter = (v, n)   comes back as (v + 1, n):   Head(n, v)
//! ```

use super::control::Waiting;
use super::fresh::named;
use super::value::Value;
use super::{Encoder, State};
use crate::Reason;
use crate::shape::Shape;
use crate::unit::{Atom, Cut, Predicate, Route};
use aplomb_fixpoint::Order;
use aplomb_ir::{BlockId, FunctionId, Local, Span, Ty};
use aplomb_smt::{Term, Var};
use std::collections::BTreeMap;

/// Which parts of a value vary from one iteration to the next.
#[derive(Clone, Default, PartialEq)]
enum Change {
    #[default]
    Nothing,
    Everything,
    /// The elements of a sequence, but not its length.
    Elements,
    /// The fields of a record that stays in this variant, or the two sides of a `&mut`.
    Parts(u32, Vec<Change>),
}

/// A variable of one of the inlined calls.
type Slot = (usize, Local);
type Changes = BTreeMap<Slot, Change>;

/// What a cut is made of.
#[derive(Default)]
struct Head {
    kept: Vec<Term>,
    varying: Vec<Term>,
}

impl Encoder<'_> {
    pub(super) fn run_loop(&mut self, head: BlockId, body: &Order, waiting: &mut Waiting) -> Result<(), Reason> {
        let frame = self.frame();
        let blocks = [head].into_iter().chain(body.nodes().into_iter().map(BlockId::new));
        let span = blocks.flat_map(|block| &frame.body.blocks[block].statements).find_map(|statement| statement.span);
        let (entry, mut changes) = (self.take_state(), Changes::new());
        loop {
            let unit = &self.unit;
            let before = (unit.cuts.len(), unit.clauses.len(), unit.failures.len(), unit.calls.len());
            self.state = entry.clone();
            let (predicate, kept) = self.cut(&changes, Some((frame.function, span)));
            let (at_head, pinned) = (self.state.clone(), std::mem::replace(&mut self.pinned, kept));
            let mut inside = Waiting::new();
            self.run_block(head, &mut inside)?;
            self.run_order(body, &mut inside)?;
            let kept = std::mem::replace(&mut self.pinned, pinned);
            let mut repeating = inside.remove(&Some(head)).unwrap_or_default().into_iter();
            let assumed = changes.clone();
            for state in repeating.by_ref() {
                self.state = state;
                self.compare_states(&at_head, &mut changes);
                // Passing a value forces its prophecies, which is a change to their other holders.
                let varying = self.varying(&changes);
                self.compare_states(&at_head, &mut changes);
                self.imply(Atom::new(predicate, kept.iter().map(Var::term).chain(varying)));
            }
            if changes == assumed {
                inside.into_iter().for_each(|(target, states)| waiting.entry(target).or_default().extend(states));
                return Ok(());
            }
            self.unit.cuts.truncate(before.0);
            self.unit.clauses.truncate(before.1);
            self.unit.failures.truncate(before.2);
            self.unit.calls.truncate(before.3);
        }
    }

    /// Replaces the routes of the current state by one predicate.
    pub(super) fn cut_here(&mut self) {
        self.cut(&Changes::new(), None);
    }

    /// Makes a predicate that the current state implies, and goes on from any state that satisfies it.
    fn cut(&mut self, changes: &Changes, place: Option<(FunctionId, Option<Span>)>) -> (Predicate, Vec<Var>) {
        let first = self.varying(changes);
        self.state.settle();
        let mut head = Head { kept: self.pinned.iter().map(Var::term).collect(), varying: Vec::new() };
        for (slot @ (depth, local), value) in slots(&self.state) {
            let declared = &self.stack[depth].body.locals[local];
            let (change, name) = (changes.get(&slot).unwrap_or(&Change::Nothing), declared.name.as_deref());
            let general = self.generalise(&value, declared.ty, change, name.unwrap_or_default(), &mut head);
            self.state.frames[depth].insert(local, general);
        }
        let (predicate, kept) = (Predicate::Cut(self.function, self.unit.cuts.len()), variables(&head.kept));
        self.imply(Atom::new(predicate, kept.iter().map(Var::term).chain(first)));
        let params: Vec<Term> = kept.iter().map(Var::term).chain(head.varying).collect();
        let atoms = vec![Atom::new(predicate, params.iter().cloned())];
        self.state.path.routes = vec![Route { condition: Term::bool(true), atoms }];
        self.steps += params.len();
        self.epoch += 1;
        self.state.last_index = None;
        self.unit.cuts.push(Cut { moment: self.now, params, kept: kept.len(), place });
        (predicate, kept)
    }

    fn generalise(&mut self, value: &Value, ty: Ty, change: &Change, name: &str, head: &mut Head) -> Value {
        match change {
            Change::Nothing => {
                value.collect_terms(&mut head.kept);
                value.clone()
            }
            Change::Everything => {
                let fresh = self.fresh(ty, name);
                self.flatten(&fresh, ty, &Term::bool(true), &mut head.varying);
                fresh
            }
            Change::Elements => {
                let (length, _) = self.sequence(value, ty);
                head.kept.push(length.clone());
                let element = self.program.types.element(self.peel(ty).0).unwrap_or(Ty::UNIT);
                let general = Value::Sequence(length, self.fresh_items(element, None, name));
                self.flatten_items(&general, ty, &Term::bool(true), &mut head.varying);
                general
            }
            Change::Parts(variant, changes) => {
                let (ty, shape) = self.peel(ty);
                let mut parts = Vec::new();
                for (index, ((part, part_ty), change)) in
                    self.parts(value, ty, *variant).iter().zip(changes).enumerate()
                {
                    let name = match (shape, index) {
                        (Shape::Record(_), _) => self.field_name(name, ty, *variant, index),
                        (_, 0) => name.to_owned(),
                        _ => named(name, |name| format!("final({name})")),
                    };
                    parts.push(self.generalise(part, *part_ty, change, &name, head));
                }
                match shape {
                    Shape::Record(variants) => Value::record(variants, *variant, parts),
                    _ => Value::borrow(parts[0].clone(), parts[1].clone()),
                }
            }
        }
    }

    fn parts(&mut self, value: &Value, ty: Ty, variant: u32) -> Vec<(Value, Ty)> {
        match self.peel(ty) {
            (ty, Shape::Borrow(target)) => self.pair(value, ty).map(|side| (side, target)).into(),
            (ty, _) => {
                self.variant(value, ty, variant).1.into_iter().zip(self.field_types(ty, variant).to_vec()).collect()
            }
        }
    }

    /// The scalars of all that varies, in the current state.
    fn varying(&mut self, changes: &Changes) -> Vec<Term> {
        let mut scalars = Vec::new();
        for (&(depth, local), change) in changes {
            let value = self.state.frames[depth].get(&local).cloned().unwrap_or(Value::Unknown);
            self.add_varying(&value, self.stack[depth].body.locals[local].ty, change, &mut scalars);
        }
        scalars
    }

    fn add_varying(&mut self, value: &Value, ty: Ty, change: &Change, scalars: &mut Vec<Term>) {
        match change {
            Change::Nothing => {}
            Change::Elements => self.flatten_items(value, ty, &Term::bool(true), scalars),
            Change::Everything => self.flatten(value, ty, &Term::bool(true), scalars),
            Change::Parts(variant, changes) => {
                for ((part, ty), change) in self.parts(value, ty, *variant).iter().zip(changes) {
                    self.add_varying(part, *ty, change, scalars);
                }
            }
        }
    }

    /// Adds to `changes` whatever differs between the head and the current state.
    fn compare_states(&mut self, at_head: &State, changes: &mut Changes) {
        self.state.settle();
        for (slot @ (depth, local), before) in slots(at_head) {
            let after = self.state.frames[depth].get(&local).cloned().unwrap_or(Value::Unknown);
            self.compare(&before, &after, self.stack[depth].body.locals[local].ty, changes.entry(slot).or_default());
        }
        changes.retain(|_, change| *change != Change::Nothing);
    }

    fn compare(&mut self, before: &Value, after: &Value, ty: Ty, change: &mut Change) {
        if *change == Change::Everything || before == after || *before == Value::Unknown {
            return;
        }
        let (ty, shapes) = (self.peel(ty).0, &self.survey.shapes);
        let is_same = |before: &Term, after: &Term| *before == self.specialise(after.clone());
        let variant = match (before, after) {
            (Value::Scalar(before), Value::Scalar(after)) if is_same(before, after) => return,
            (Value::Sequence(before, old), Value::Sequence(after, new)) if is_same(before, after) => {
                if old != new {
                    *change = if shapes.listed_length(ty).is_some() { Change::Everything } else { Change::Elements };
                }
                return;
            }
            (Value::Borrow(_), Value::Borrow(_)) => Some(0),
            (Value::Record(before, _), Value::Record(after, _))
                if is_same(before, after) && !shapes.is_recursive(ty) =>
            {
                before.as_int().and_then(|variant| u32::try_from(variant).ok())
            }
            _ => None,
        };
        let Some(variant) = variant else { return *change = Change::Everything };
        let (before, after) = (self.parts(before, ty, variant), self.parts(after, ty, variant));
        let mut parts = match std::mem::take(change) {
            Change::Parts(_, parts) => parts,
            _ => vec![Change::Nothing; before.len()],
        };
        for (((before, ty), (after, _)), change) in before.iter().zip(&after).zip(&mut parts) {
            self.compare(before, after, *ty, change);
        }
        if parts.iter().any(|part| *part != Change::Nothing) {
            *change = Change::Parts(variant, parts);
        }
    }
}

fn slots(state: &State) -> Vec<(Slot, Value)> {
    let frames = state.frames.iter().enumerate();
    frames.flat_map(|(depth, locals)| locals.iter().map(move |(&local, it)| ((depth, local), it.clone()))).collect()
}

/// The variables of all the terms, each once.
pub fn variables(terms: &[Term]) -> Vec<Var> {
    let (mut seen, mut found) = (rustc_hash::FxHashSet::default(), Vec::new());
    let mut pending: Vec<&Term> = terms.iter().rev().collect();
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            found.extend(term.as_var().cloned());
            pending.extend(term.args().iter().rev());
        }
    }
    found
}
