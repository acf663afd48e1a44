//! The paths that were followed, and how they become scripts that hold only the facts that some proof needs.

use super::facts::{FactId, Facts, Origin, TRIVIAL};
use super::tree::{Term, Tree, Var, Vars};
use crate::certificate::{self, Control, Instruction, Lemma, Pattern};
use crate::language::Path;
use aplomb_numeric::{Exact, Number};
use index_vec::IndexVec;
use rustc_hash::FxHashSet;

index_vec::define_index_type! { pub struct EventId = u32; }

/// An [`Instruction`], with the facts that it needs.
pub enum Event {
    /// Also stands, with no steps, at the start of a script and of each arm.
    Steps(usize),
    Exact(Term, Vec<FactId>),
    Bound(Vec<Application>),
    Call(usize),
    Divide(Term, Number),
    /// The facts that the next step needs.
    Needs(Vec<FactId>),
    Cases(Path, Number, usize),
    /// With one fact for each of the invariant's.
    Jump(usize, Vec<Term>, Vec<FactId>),
    Absurd(FactId),
    Finish(Vec<FactId>),
}

pub struct Application {
    pub lemma: Lemma,
    pub premises: Vec<FactId>,
    pub conclusions: Vec<FactId>,
}

pub struct Invariant {
    pub control: Control,
    pub own: u32,
    pub memory: Tree,
    pub facts: Vec<FactId>,
    pub start: EventId,
}

/// The events form trees, each event with the one before it. The first is the start of the function.
#[derive(Default)]
pub struct Record {
    pub events: IndexVec<EventId, (Option<EventId>, Event)>,
    pub invariants: Vec<Invariant>,
}

impl Record {
    /// The function's script, and its invariants.
    pub fn write(&self, vars: &mut Vars, facts: &Facts) -> (Vec<Instruction>, Vec<certificate::Invariant>) {
        let mut next: IndexVec<EventId, Vec<EventId>> = self.events.iter().map(|_| Vec::new()).collect();
        for (id, (before, _)) in self.events.iter_enumerated() {
            if let Some(before) = *before {
                next[before].push(id);
            }
        }
        let needed = self.needed(facts);
        let mut writer =
            Writer { record: self, vars, facts, next, needed, script: Vec::new(), derived: FxHashSet::default() };
        let invariants = self.invariants.iter().map(|invariant| writer.invariant(invariant)).collect();
        (writer.script_from(EventId::new(0)), invariants)
    }

    fn needed(&self, facts: &Facts) -> FxHashSet<FactId> {
        let (mut pending, mut jumps) = (Vec::new(), vec![Vec::new(); self.invariants.len()]);
        for (_, event) in &self.events {
            match event {
                Event::Exact(_, used) | Event::Needs(used) | Event::Finish(used) => pending.extend(used),
                Event::Absurd(fact) => pending.push(*fact),
                Event::Jump(invariant, _, supports) => jumps[*invariant].push(supports),
                Event::Steps(_) | Event::Bound(_) | Event::Call(_) | Event::Divide(..) | Event::Cases(..) => {}
            }
        }
        let mut needed = FxHashSet::default();
        while let Some(fact) = pending.pop() {
            match &facts.all[fact].origin {
                _ if !needed.insert(fact) => {}
                Origin::Given => {}
                Origin::Derived(parts) => pending.extend(parts.iter().map(|part| part.1)),
                Origin::Lemma(premises) => pending.extend(premises),
                Origin::Invariant(invariant, position) => {
                    pending.extend(jumps[*invariant].iter().map(|it| it[*position]))
                }
            }
        }
        needed
    }
}

struct Writer<'w> {
    record: &'w Record,
    vars: &'w mut Vars,
    facts: &'w Facts<'w>,
    next: IndexVec<EventId, Vec<EventId>>,
    needed: FxHashSet<FactId>,
    script: Vec<Instruction>,
    /// On the path to the current event.
    derived: FxHashSet<FactId>,
}

impl Writer<'_> {
    fn invariant(&mut self, invariant: &Invariant) -> certificate::Invariant {
        let needed = invariant.facts.iter().filter(|fact| self.needed.contains(fact));
        let facts = needed.map(|&fact| self.vars.spell(self.facts.term(fact))).collect();
        let own = self.vars.symbol(invariant.own);
        let memory = self.pattern(&invariant.memory, own);
        let script = self.script_from(invariant.start);
        certificate::Invariant { control: invariant.control.clone(), own: invariant.own, memory, facts, script }
    }

    fn pattern(&mut self, tree: &Tree, here: Var) -> Pattern {
        let part = |(selector, part): &(u32, Tree)| {
            let here = self.vars.part(here, *selector);
            (*selector, self.pattern(part, here))
        };
        let parts = tree.parts.iter().map(part).collect();
        let base = (tree.base != here).then(|| self.vars.path(tree.base).clone());
        Pattern(base, tree.number.as_ref().map(|number| self.vars.spell(number)), parts)
    }

    fn script_from(&mut self, start: EventId) -> Vec<Instruction> {
        let mut pending = vec![(start, FxHashSet::default())];
        while let Some((mut id, derived)) = pending.pop() {
            self.derived = derived;
            self.event(id);
            while let [only] = self.next[id][..] {
                id = only;
                self.event(id);
            }
            pending.extend(self.next[id].iter().rev().map(|&arm| (arm, self.derived.clone())));
        }
        std::mem::take(&mut self.script)
    }

    fn event(&mut self, id: EventId) {
        let instruction = match &self.record.events[id].1 {
            Event::Steps(0) => return,
            Event::Steps(more) => match self.script.last_mut() {
                Some(Instruction::Step { count }) => return *count += more,
                _ => Instruction::Step { count: *more },
            },
            Event::Needs(facts) => return self.derive(facts),
            Event::Cases(path, low, count) => {
                Instruction::Cases { path: path.clone(), low: Exact(*low), count: *count }
            }
            Event::Exact(quotient, premises) => {
                self.derive(premises);
                Instruction::Exact { quotient: self.vars.spell(quotient) }
            }
            Event::Bound(applications) => {
                let is_needed = |it: &&Application| it.conclusions.iter().any(|fact| self.needed.contains(fact));
                let needed: Vec<&Application> = applications.iter().filter(is_needed).collect();
                for application in &needed {
                    self.derive(&application.premises);
                }
                Instruction::Bound { lemmas: needed.iter().map(|application| application.lemma).collect() }
            }
            Event::Call(summary) => Instruction::Call { summary: *summary },
            Event::Divide(dividend, divisor) => {
                Instruction::Divide { dividend: self.vars.spell(dividend), divisor: Exact(*divisor) }
            }
            Event::Jump(invariant, values, supports) => {
                let pairs = self.record.invariants[*invariant].facts.iter().zip(supports);
                let needed: Vec<FactId> =
                    pairs.filter(|pair| self.needed.contains(pair.0)).map(|pair| *pair.1).collect();
                self.derive(&needed);
                Instruction::Jump {
                    invariant: *invariant,
                    values: values.iter().map(|it| self.vars.spell(it)).collect(),
                }
            }
            Event::Absurd(fact) => {
                self.derive(&[*fact]);
                Instruction::Absurd
            }
            Event::Finish(ensured) => {
                self.derive(ensured);
                Instruction::Finish
            }
        };
        self.script.push(instruction);
    }

    /// Has the checker derive the facts, unless it knows them by now.
    fn derive(&mut self, facts: &[FactId]) {
        for &fact in facts.iter().filter(|&&fact| fact != TRIVIAL) {
            if let Origin::Derived(parts) = &self.facts.all[fact].origin
                && self.derived.insert(fact)
            {
                for part in parts {
                    self.derive(&[part.1]);
                }
                let parts = parts.iter().map(|&(weight, part)| (Exact(weight), self.vars.spell(self.facts.term(part))));
                self.script.push(Instruction::Derive { parts: parts.collect() });
            }
        }
    }
}
