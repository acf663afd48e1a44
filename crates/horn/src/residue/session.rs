//! One graph in one solver: strikes out the clauses that its runs contradict, and tries its goals.

use super::Predicate;
use super::atoms::{Atoms, flag};
use super::belief::Belief;
use super::harvest::Harvest;
use super::paths::{self, Premise, reaches};
use super::question::Asked;
use crate::houdini::{self, Claims};
use aplomb_dataflow::Seeds;
use aplomb_graph::graph::{Graph, Instance, Step, StepId};
use aplomb_smt::{Answer, Error, Solver, Term};
use std::collections::{BTreeMap, BTreeSet};

/// A predicate that is missing is believed of everything.
pub type Beliefs = BTreeMap<Predicate, Belief>;

/// A place where a predicate is a premise, or must hold.
struct Place {
    predicate: Predicate,
    /// That a run is there.
    flag: Term,
    answers: Vec<Term>,
}

pub struct Session<'a> {
    pub solver: Solver,
    /// For one query.
    steps: usize,
    atoms: Atoms<'a>,
    premises: Vec<Place>,
    duties: Vec<Place>,
}

/// The steps of a graph that guarantee a contract with a belief.
pub fn guarantees<'g>(graph: &'g Graph, beliefs: &Beliefs) -> impl Iterator<Item = (StepId, &'g Instance)> {
    graph.steps().filter_map(|(id, step)| match step {
        Step::Guarantee(it) if beliefs.contains_key(&Predicate::Contract(it.contract)) => Some((id, it)),
        _ => None,
    })
}

impl<'a> Session<'a> {
    /// Only the predicates in `beliefs` get premises and duties. With `goals`, the contracts count as settled.
    pub fn new(
        (mut solver, steps): (Solver, usize),
        (number, graph): (usize, &'a Graph),
        seeds: &Seeds,
        goals: &BTreeSet<StepId>,
        (harvest, beliefs): (&Harvest, &Beliefs),
    ) -> Session<'a> {
        let mut targets = goals.clone();
        targets.extend(guarantees(graph, beliefs).map(|(id, _)| id).filter(|_| goals.is_empty()));
        let nodes = graph.ancestors(targets.iter().map(|target| target.0));
        let heads: Vec<usize> =
            nodes.iter().copied().filter(|&it| beliefs.contains_key(&Predicate::Head(number, it))).collect();
        let edges = heads.iter().flat_map(|&head| &graph.nodes[head].incoming);
        targets.extend(edges.map(|edge| paths::end_of(graph, edge.from)));
        let mut atoms = Atoms::new(graph);
        paths::assert_paths(&mut solver.script, &mut atoms, seeds, &targets, |node| {
            harvest.joins.contains(&(number, node))
        });

        let mut session = Session { solver, steps, atoms, premises: Vec::new(), duties: Vec::new() };
        for head in heads {
            let predicate = Predicate::Head(number, head);
            let questions = &harvest.questions[&predicate];
            let asked = questions.iter().map(|question| Some(Asked::plainly(question.clone())));
            session.add_premise(predicate, Premise::Head(head), asked.collect());
            for edge in &graph.nodes[head].incoming {
                let asked = questions.iter().map(|question| question.before(graph, head, edge).map(Asked::plainly));
                session.add_duty(predicate, |atoms| paths::takes(atoms, edge), asked.collect());
            }
        }
        for (id, step) in graph.steps().filter(|(id, _)| nodes.contains(&id.0)) {
            let (Step::Rely(instance) | Step::Guarantee(instance)) = step else { continue };
            let predicate = Predicate::Contract(instance.contract);
            if beliefs.contains_key(&predicate) {
                let leaves = &harvest.leaves[&instance.contract];
                let asked = harvest.questions[&predicate].iter().map(|it| it.at(graph, instance, leaves)).collect();
                match step {
                    Step::Rely(_) => session.add_premise(predicate, Premise::Rely(id), asked),
                    _ if !goals.is_empty() => {}
                    _ => session.add_duty(predicate, |atoms| reaches(id).and(&atoms.holds(instance.guard)), asked),
                }
            }
        }
        session.define_atoms();
        session
    }

    fn define_atoms(&mut self) {
        self.atoms.definitions().iter().for_each(|definition| self.solver.script.assert(definition));
    }

    /// Names the answers at a place. One to a question that cannot be asked there is `otherwise`.
    fn place(&mut self, predicate: Predicate, at: Term, asked: Vec<Option<Asked>>, otherwise: bool) -> Place {
        let (number, mut answers) = (self.premises.len() + self.duties.len(), Vec::new());
        let meaning = self.atoms.meant(|atoms| {
            let both =
                |asked: &Option<Asked>| asked.as_ref().map_or([otherwise; 2].map(Term::bool), |it| it.answers(atoms));
            let named = asked.iter().flat_map(both).enumerate().map(|(index, answer)| {
                answers.push(flag(&format!("answer{number}.{index}")));
                answers[index].equals(&answer)
            });
            Term::all(named.collect::<Vec<_>>())
        });
        self.solver.script.assert(&at.implies(&meaning));
        Place { predicate, flag: at, answers }
    }

    fn add_premise(&mut self, predicate: Predicate, premise: Premise, asked: Vec<Option<Asked>>) {
        let place = self.place(predicate, premise.flag(), asked, true);
        self.premises.push(place);
    }

    fn add_duty(&mut self, predicate: Predicate, reached: impl FnOnce(&mut Atoms) -> Term, asked: Vec<Option<Asked>>) {
        let at = flag(&format!("duty{}", self.duties.len()));
        self.solver.script.assert(&at.implies(&self.atoms.meant(reached)));
        let place = self.place(predicate, at, asked, false);
        self.duties.push(place);
    }

    fn assume(&mut self, beliefs: &Beliefs) {
        for Place { predicate, flag, answers } in &self.premises {
            if let Some(belief) = beliefs.get(predicate) {
                self.solver.script.assert(&flag.implies(&belief.formula(answers)));
            }
        }
    }

    /// Widens the beliefs until this graph keeps them all.
    pub fn settle(&mut self, beliefs: &mut Beliefs) -> Result<(), Error> {
        loop {
            let before = beliefs.clone();
            self.solver.script.push();
            self.assume(&before);
            for duty in &self.duties {
                if let Some(belief) = beliefs.get_mut(&duty.predicate) {
                    let mut claims = AtDuty { belief, answers: &duty.answers };
                    houdini::strike_out(&mut self.solver, &duty.flag, &mut claims, self.steps)?;
                }
            }
            self.solver.script.pop();
            if self.premises.iter().all(|it| beliefs.get(&it.predicate) == before.get(&it.predicate)) {
                return Ok(());
            }
        }
    }

    /// Whether the beliefs rule out that the check at `goal` fails.
    pub fn proves(&mut self, goal: StepId, beliefs: &Beliefs) -> Result<bool, Error> {
        let Step::Check { condition, .. } = self.atoms.graph.nodes[goal.0].steps[goal.1] else { return Ok(false) };
        let fails = self.atoms.meant(|atoms| reaches(goal).and(&atoms.holds(condition).not()));
        self.define_atoms();
        self.solver.script.push();
        self.assume(beliefs);
        self.solver.script.assert(&fails);
        let answer = self.solver.check_within(self.steps)?;
        self.solver.script.pop();
        Ok(answer == Answer::Unsat)
    }
}

/// What a belief says at one duty.
struct AtDuty<'a> {
    belief: &'a mut Belief,
    answers: &'a [Term],
}

impl Claims for AtDuty<'_> {
    fn formula(&self) -> Option<Term> {
        (!self.belief.is_trivial()).then(|| self.belief.formula(self.answers))
    }

    fn probes(&self) -> Vec<Term> {
        self.answers.to_vec()
    }

    fn allow(&mut self, values: &[bool]) -> bool {
        let before = self.belief.clone();
        self.belief.allow(values);
        *self.belief != before
    }

    fn clear(&mut self) {
        *self.belief = Belief::of(Vec::new());
    }
}
