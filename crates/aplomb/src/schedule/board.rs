//! The checks of one package: which step gets which, and what becomes of its answers.

use super::audit;
use super::compiled::Compiled;
use super::switch::Switch;
use super::task::{Restriction, Task};
use crate::doubts::{Doubts, Unknown};
use crate::failure::Failure;
use crate::finding::{Finding, Findings, Outcome, Proof};
use crate::replay::Replay;
use crate::report::Status;
use crate::session::Session;
use aplomb_dataflow::{Premise, Proofs, Residue, TypeInvariant};
use aplomb_horn::{Detail, Refinement};
use aplomb_ir::{CheckId, Language, Limit, Program};
use aplomb_search::Depth::{self, Brief, Thorough};
use aplomb_search::{Counterexample, Searched};
use aplomb_work::{Allowance, Effort, Key};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Only so few open checks are worth a long symbolic search.
const LAST_CHECKS: usize = 3;
/// Of the time that is left, what search may use. One that is cut short must still have its finds replayed.
const SEARCH_SHARE: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Dataflow,
    Exhaustion,
    Search,
    Horn,
    /// Horn clauses over rewrites of the cells.
    Cells,
    /// Horn clauses that know more of sequences and recursive values.
    Details,
    /// More work on the Horn clauses that ran out of steps.
    LongHorn,
    /// Horn clauses over what dataflow left.
    Refine,
    Symbolic(Depth),
    /// Search on instrumented machine code.
    Compiled,
    /// Search on the binaries, with their arguments, variables and files.
    Applications,
}

/// A view of the Horn clauses that has had a quick try.
pub struct View {
    pub program: Arc<Program>,
    pub detail: Detail,
    /// What it was asked, and so may be asked again.
    pub tried: BTreeSet<CheckId>,
    /// The checks on which it ran out of steps.
    pub hopeful: BTreeSet<CheckId>,
}

/// The checks of one package.
pub struct Board<'a> {
    pub session: &'a Arc<Session>,
    pub task: Task<'a>,
    pub decided: Findings,
    pub open: BTreeMap<CheckId, Doubts>,
    pub views: Vec<View>,
    /// Of the program.
    key: Key,
    taken: Vec<Step>,
    invariants: Vec<TypeInvariant>,
    pub residue: Option<Arc<Residue>>,
    /// They run beside the later steps, which leave their checks alone.
    replays: Vec<Replay>,
    /// Present once the interpreter's search has left enough to be worth a build.
    compiled: Option<Compiled>,
    /// Whether a build has failed, perhaps by accident.
    pub lacks_build: bool,
    /// The checks that a rewrite of cells could help.
    near_cells: OnceCell<BTreeSet<CheckId>>,
}

impl<'a> Board<'a> {
    pub fn new(session: &'a Arc<Session>, task: Task<'a>, key: Key) -> Board<'a> {
        let doubts = |id| Doubts { is_excluded: task.excluded.contains(&id), ..Doubts::default() };
        let open = task.checks.iter().map(|&id| (id, doubts(id))).collect();
        let (decided, views, taken, invariants, residue, replays, compiled, lacks_build, near_cells) =
            Default::default();
        Board {
            session,
            task,
            decided,
            open,
            views,
            key,
            taken,
            invariants,
            residue,
            replays,
            compiled,
            lacks_build,
            near_cells,
        }
    }

    /// Also tells whether another run would find the same. A native build may fail by accident.
    pub fn finish(mut self) -> (Outcome, bool) {
        let mut is_lasting = !self.lacks_build;
        for replay in std::mem::take(&mut self.replays) {
            let replayed = replay.finish();
            is_lasting &= replayed.was_built;
            audit::overrule(&mut self.decided, &replayed.outcomes);
            let findings = replayed.outcomes.into_iter().map(|(id, outcome)| (id, outcome.map(Finding::Refuted)));
            self.record(findings, |doubts| &mut doubts.replay);
        }
        let mut premises = self.premises();
        for (id, doubts) in self.open {
            let finding = match self.task.unproved.remove(&id) {
                _ if self.task.subject.program.granted.contains_key(&id) => Finding::Proved(Proof::Granted),
                Some(unproved) if doubts.replay.is_none() && !doubts.is_excluded => Finding::Unknown(unproved),
                _ => Finding::Unknown(Unknown { premise: premises.remove(&id), ..doubts.conclude() }),
            };
            self.decided.insert(id, finding);
        }
        (Outcome { residue: self.residue, ..Outcome::new(self.decided, self.invariants) }, is_lasting)
    }

    /// The facts on which the checks rest that nothing has decided.
    fn premises(&self) -> BTreeMap<CheckId, Premise> {
        let Some(residue) = self.residue.clone() else { return BTreeMap::new() };
        let open = self.open.iter().filter(|(id, doubts)| self.is_worth_more_than_dataflow(id, doubts));
        let (checks, program, allowance) =
            (open.map(|(&id, _)| id).collect(), self.task.subject.program.clone(), self.task.allowance.clone());
        let find = move |_: &Session| Ok(aplomb_dataflow::premises(&program, &residue, &checks, &allowance));
        self.session.stage("premises", self.task.allowance.deadline, find).unwrap_or_default()
    }

    fn is_worth_more_than_dataflow(&self, id: &CheckId, doubts: &Doubts) -> bool {
        !doubts.is_excluded
            && !doubts.has_counterexample
            && !self.task.subject.program.granted.contains_key(id)
            && self.task.restricted.get(id) != Some(&Restriction::OnlyDataflow)
    }

    /// How many checks the steps after dataflow could still decide.
    pub fn undecided(&self) -> usize {
        self.open.iter().filter(|(id, doubts)| self.is_worth_more_than_dataflow(id, doubts)).count()
    }

    /// The checks on which a step is worth its work.
    pub fn wanted(&self, step: Step) -> BTreeSet<CheckId> {
        let (program, undecided) = (&self.task.subject.program, self.undecided());
        let is_near_cells =
            |id| self.near_cells.get_or_init(|| aplomb_ownership::concerned_checks(program)).contains(id);
        let runs_binaries = step == Step::Applications && self.has_application();
        let is_wanted = |id, doubts: &Doubts| match step {
            _ if self.taken.contains(&step) => false,
            Step::Dataflow => true,
            _ if !self.is_worth_more_than_dataflow(id, doubts) => false,
            Step::Search | Step::Symbolic(_) if self.task.restricted.contains_key(id) => false,
            Step::Search | Step::Exhaustion => true,
            Step::Applications => runs_binaries,
            Step::Compiled => self.compiled.as_ref().is_some_and(|compiled| compiled.can_reach(id)),
            _ if doubts.is_unseen_call() => false,
            Step::Symbolic(Brief) => !doubts.was_searched_symbolically,
            Step::Symbolic(Thorough) => {
                undecided <= LAST_CHECKS && matches!(doubts.horn, Some(aplomb_horn::Reason::MayFail(_)))
            }
            // In `.imp` nearly every value is in a cell, so the clauses of the program itself prove little.
            Step::Horn => program.language == Language::Rust || !is_near_cells(id),
            Step::Cells => is_near_cells(id),
            Step::Refine => self.residue.is_some(),
            Step::Details => true,
            Step::LongHorn => self.views.iter().any(|view| view.hopeful.contains(id)),
        };
        self.open.iter().filter(|(id, doubts)| is_wanted(id, doubts)).map(|(&id, _)| id).collect()
    }

    pub fn run(&mut self, step: Step, effort: Effort) {
        let (wanted, open) = (self.wanted(step), self.undecided());
        if wanted.is_empty() && !(step == Step::Compiled && Switch::read() == Switch::Audit) {
            return;
        }
        let _step = tracing::info_span!("step", ?step, wanted = wanted.len()).entered();
        let allowance = Allowance { effort, ..self.task.allowance.clone() };
        let outcome = match step {
            Step::Dataflow => self.run_dataflow(allowance),
            Step::Exhaustion => self.run_exhaustion(wanted.clone(), allowance),
            Step::Search => self.run_search(wanted.clone(), None, allowance),
            Step::Symbolic(depth) => self.run_search(wanted.clone(), Some(depth), allowance),
            Step::Compiled => self.run_compiled(wanted.clone(), allowance),
            Step::Applications => self.run_applications(wanted.clone(), allowance),
            Step::Refine => self.run_refine(wanted.clone(), allowance),
            Step::Horn => self.try_view((self.task.subject.program.clone(), Detail::Plain), &wanted, &allowance),
            Step::Cells => self.try_rewrites(&wanted, &allowance),
            Step::Details => self.try_details(&wanted, &allowance),
            Step::LongHorn => self.try_thoroughly(&wanted, &allowance),
        };
        self.taken.push(step);
        tracing::info!(decided = open - self.undecided());
        for (_, doubts) in self.open.iter_mut().filter(|(id, _)| wanted.contains(id)) {
            doubts.was_searched_symbolically |= step == Step::Symbolic(Thorough);
            doubts.unfinished.extend(outcome.as_ref().err().map(Failure::reason));
            doubts.lacked_memory |= outcome.is_err() && self.task.allowance.deadline.limit() == Limit::Memory;
        }
    }

    /// Takes an engine's answers: a finding, or a doubt to note.
    pub fn record<D>(
        &mut self,
        answers: impl IntoIterator<Item = (CheckId, Result<Finding, D>)>,
        slot: fn(&mut Doubts) -> &mut Option<D>,
    ) {
        for (id, answer) in answers {
            match (answer, self.open.get_mut(&id)) {
                (_, None) => {}
                (Err(doubt), Some(doubts)) => *slot(doubts) = Some(doubt),
                (Ok(finding), Some(_)) => {
                    self.open.remove(&id);
                    self.decided.insert(id, finding);
                }
            }
        }
    }

    fn run_dataflow(&mut self, allowance: Allowance) -> Result<(), Failure> {
        self.session.progress.step("Proving", &self.task.subject.name);
        let (program, checks, deadline) =
            (self.task.subject.program.clone(), self.task.checks.clone(), allowance.deadline);
        let prove = move |_: &Session| Ok(aplomb_dataflow::prove(&program, &checks, &allowance));
        let Proofs { checks: answers, invariants, residue } = self.session.stage("dataflow", deadline, prove)?;
        let findings = answers.into_iter().map(|(id, answer)| (id, answer.map(|()| Finding::Proved(Proof::Dataflow))));
        self.record(findings, |doubts| &mut doubts.dataflow);
        (self.invariants, self.residue) = (invariants, Some(Arc::new(residue)));
        Ok(())
    }

    fn run_exhaustion(&mut self, wanted: BTreeSet<CheckId>, allowance: Allowance) -> Result<(), Failure> {
        let (program, deadline) = (self.task.subject.program.clone(), allowance.deadline);
        let prove = move |_: &Session| Ok(aplomb_exhaustion::prove(&program, &wanted, &allowance));
        let proved = self.session.stage("exhaustion", deadline, prove)?;
        self.record(proved.into_iter().map(|id| (id, Ok(Finding::Proved(Proof::Exhaustion)))), |doubts| {
            &mut doubts.horn
        });
        Ok(())
    }

    pub fn start_solving(&self) -> Result<aplomb_smt::Z3, Failure> {
        // The report says why there is none.
        let z3 = self.session.z3().map_err(|_| Failure::Unfinished("Horn clauses need Z3".to_owned()))?.clone();
        self.session.progress.step("Solving", &self.task.subject.name);
        Ok(z3)
    }

    fn run_refine(&mut self, wanted: BTreeSet<CheckId>, allowance: Allowance) -> Result<(), Failure> {
        let Some(residue) = self.residue.clone() else { return Ok(()) };
        let (program, z3, deadline) = (self.task.subject.program.clone(), self.start_solving()?, allowance.deadline);
        let refine = move |_: &Session| Ok(aplomb_horn::refine(&program, &residue, &wanted, &z3, &allowance));
        let Refinement { proved, invariants } = self.session.stage("the Horn solver", deadline, refine)?;
        let findings = proved.into_iter().map(|id| (id, Ok(Finding::Proved(Proof::Horn(Vec::new())))));
        self.record(findings, |doubts| &mut doubts.horn);
        for invariant in invariants {
            match self.invariants.iter_mut().find(|known| known.name == invariant.name) {
                Some(known) => known.facts.extend(invariant.facts),
                None => self.invariants.push(invariant),
            }
        }
        Ok(())
    }

    fn run_search(
        &mut self,
        wanted: BTreeSet<CheckId>,
        depth: Option<Depth>,
        allowance: Allowance,
    ) -> Result<(), Failure> {
        self.session.progress.step("Searching", &self.task.subject.name);
        let (program, key, deadline) = (self.task.subject.program.clone(), self.key, allowance.deadline);
        let allowance = Allowance { deadline: deadline.portion(SEARCH_SHARE), ..allowance };
        let search = move |session: &Session| {
            let plainly = || aplomb_search::search(&program, &wanted, &allowance);
            Ok(match depth.map(|depth| (depth, session.z3())) {
                None => allowance.remember(("search", key, &wanted), plainly),
                Some((depth, Ok(z3))) => Searched {
                    counterexamples: aplomb_search::solve(&program, &wanted, z3, depth, &allowance),
                    ..Searched::default()
                },
                Some((_, Err(_))) => Searched::default(),
            })
        };
        let mut searched = self.session.stage("search", deadline, search)?;
        self.replay(std::mem::take(&mut searched.counterexamples));
        if depth.is_none() {
            self.compiled = Compiled::start(self.session, &self.task, searched);
        }
        Ok(())
    }

    fn run_compiled(&mut self, wanted: BTreeSet<CheckId>, allowance: Allowance) -> Result<(), Failure> {
        // If all is proved, no search has started the build.
        let start = || Compiled::start(self.session, &self.task, Searched::default());
        let Some(compiled) = self.compiled.take().or_else(start) else { return Ok(()) };
        self.session.progress.step("Fuzzing", &self.task.subject.name);
        let proved = self.decided.iter().filter(|(_, finding)| finding.status() == Status::Proved);
        match compiled.search(self.key, wanted, proved.map(|(&id, _)| id).collect(), allowance)? {
            Some(counterexamples) => self.replay(counterexamples),
            None => self.lacks_build = true,
        }
        Ok(())
    }

    fn replay(&mut self, counterexamples: Vec<Counterexample>) {
        for counterexample in &counterexamples {
            self.open.entry(counterexample.check).and_modify(|doubts| doubts.has_counterexample = true);
        }
        self.replays.push(Replay::start(self.session, self.task.subject, counterexamples));
    }
}
