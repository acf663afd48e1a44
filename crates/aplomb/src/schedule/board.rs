//! The checks of one package: which step gets which, and what becomes of its answers.

use super::task::{Restriction, Task};
use crate::doubts::Doubts;
use crate::failure::Failure;
use crate::finding::{Finding, Findings, Outcome, Proof};
use crate::front_end::Subject;
use crate::replay;
use crate::session::Session;
use aplomb_dataflow::{Proofs, Residue, TypeInvariant};
use aplomb_horn::{Detail, Refinement};
use aplomb_ir::{CheckId, Deadline, Language, Program};
use aplomb_search::Effort::{self, Brief, Thorough};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Of a package's time for finding failures, what search may use. The rest is for compiling and replaying.
const SEARCH_SHARE: f64 = 0.7;
/// Only so few open checks are worth a long symbolic search.
const LAST_CHECKS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Dataflow,
    Search,
    /// For the checks that an earlier run did not prove.
    SearchAgain,
    Horn,
    /// Horn clauses over rewrites of the cells.
    Cells,
    /// Horn clauses that know more of sequences and recursive values.
    Details,
    /// More time for the Horn clauses that ran out of it.
    LongHorn,
    /// Horn clauses over what dataflow left.
    Refine,
    Symbolic(Effort),
}

/// A view of the Horn clauses that has had a quick try.
pub struct View {
    pub program: Arc<Program>,
    pub detail: Detail,
    /// What it was asked, and so may be asked again.
    pub tried: BTreeSet<CheckId>,
    /// The checks on which it ran out of time.
    pub hopeful: BTreeSet<CheckId>,
}

/// The checks of one package.
pub struct Board<'a> {
    pub session: &'a Arc<Session>,
    pub subject: &'a Subject,
    pub decided: Findings,
    pub open: BTreeMap<CheckId, Doubts>,
    pub were_refuted: BTreeSet<CheckId>,
    pub restricted: BTreeMap<CheckId, Restriction>,
    pub invariants: Vec<TypeInvariant>,
    pub residue: Option<Residue>,
    pub views: Vec<View>,
    /// The checks that a rewrite of cells could help.
    pub near_cells: OnceCell<BTreeSet<CheckId>>,
}

impl<'a> Board<'a> {
    pub fn new(session: &'a Arc<Session>, task: Task<'a>) -> Board<'a> {
        let Task {
            subject,
            checks,
            excluded,
            restricted,
            known: mut decided,
            invariants,
            were_refuted,
            were_unknown,
            ..
        } = task;
        // An edit far from a check can change whether it is granted.
        decided.retain(|id, finding| match finding {
            Finding::Proved(Proof::Granted) => subject.program.granted.contains_key(id),
            Finding::Proved(_) => true,
            Finding::Refuted(_) | Finding::Unknown(_) => !subject.program.granted.contains_key(id),
        });
        let doubts = |id| Doubts {
            is_excluded: excluded.contains(&id),
            is_retried: were_unknown.contains(&id),
            ..Doubts::default()
        };
        let open = checks.into_iter().filter(|id| !decided.contains_key(id)).map(|id| (id, doubts(id))).collect();
        let (residue, views, near_cells) = Default::default();
        Board { session, subject, decided, open, were_refuted, restricted, invariants, residue, views, near_cells }
    }

    pub fn finish(self) -> Outcome {
        let conclude = |(id, doubts): (CheckId, Doubts)| match self.subject.program.granted.contains_key(&id) {
            true => (id, Finding::Proved(Proof::Granted)),
            false => (id, Finding::Unknown(doubts.conclude())),
        };
        let findings = self.decided.into_iter().chain(self.open.into_iter().map(conclude)).collect();
        let (certified, warnings, ways) = Default::default();
        Outcome { findings, invariants: self.invariants, certified, warnings, ways }
    }

    /// The checks on which a step is worth its time.
    pub fn wanted(&self, step: Step) -> BTreeSet<CheckId> {
        let near_cells = || self.near_cells.get_or_init(|| aplomb_ownership::concerned_checks(&self.subject.program));
        let is_near_cells = |id| near_cells().contains(id);
        let is_wanted = |id, doubts: &Doubts| match step {
            Step::Dataflow => true,
            _ if doubts.is_excluded || self.subject.program.granted.contains_key(id) => false,
            Step::SearchAgain => doubts.is_retried || self.were_refuted.contains(id),
            _ if doubts.is_retried => false,
            _ if self.restricted.get(id) == Some(&Restriction::OnlyDataflow) => false,
            Step::Search | Step::Symbolic(_) if self.restricted.contains_key(id) => false,
            Step::Search => true,
            Step::Symbolic(_) if doubts.is_unseen_call() || doubts.replay.is_some() => false,
            Step::Symbolic(Brief) => !doubts.was_searched_symbolically,
            Step::Symbolic(Thorough) => {
                self.wanted(Step::Search).len() <= LAST_CHECKS
                    && matches!(doubts.horn, Some(aplomb_horn::Reason::MayFail(_)))
            }
            _ if doubts.is_unseen_call() || doubts.replay.is_some() => false,
            // In `.imp` nearly every value is in a cell, so the clauses of the program itself prove little.
            Step::Horn => self.subject.program.language == Language::Rust || !is_near_cells(id),
            Step::Cells => is_near_cells(id),
            Step::Refine => self.residue.is_some(),
            Step::Details => true,
            Step::LongHorn => self.views.iter().any(|view| view.hopeful.contains(id)),
        };
        self.open.iter().filter(|(id, doubts)| is_wanted(id, doubts)).map(|(&id, _)| id).collect()
    }

    pub fn run(&mut self, step: Step, deadline: Deadline) {
        let (wanted, open) = (self.wanted(step), self.open.len());
        let _step = tracing::info_span!("step", ?step, wanted = wanted.len()).entered();
        let outcome = match step {
            Step::Dataflow => self.run_dataflow(deadline),
            Step::Search | Step::SearchAgain => self.run_search(wanted.clone(), None, deadline),
            Step::Symbolic(effort) => self.run_search(wanted.clone(), Some(effort), deadline),
            Step::Refine => self.run_refine(wanted.clone(), deadline),
            Step::Horn => self.try_view((self.subject.program.clone(), Detail::Plain), &wanted, deadline),
            Step::Cells => self.try_rewrites(&wanted, deadline),
            Step::Details => self.try_details(&wanted, deadline),
            Step::LongHorn => self.try_thoroughly(&wanted, deadline),
        };
        tracing::info!(decided = open - self.open.len());
        for (_, doubts) in self.open.iter_mut().filter(|(id, _)| wanted.contains(id)) {
            doubts.was_searched_symbolically |= matches!(step, Step::Symbolic(Thorough));
            doubts.unfinished.extend(outcome.as_ref().err().map(Failure::reason));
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

    fn run_dataflow(&mut self, deadline: Deadline) -> Result<(), Failure> {
        self.session.progress.step("Proving", &self.subject.name);
        let program = self.subject.program.clone();
        let Proofs { checks: answers, invariants, residue } =
            self.session.stage("dataflow", deadline, move |_| Ok(aplomb_dataflow::prove(&program, deadline)))?;
        let findings = answers.into_iter().map(|(id, answer)| (id, answer.map(|()| Finding::Proved(Proof::Dataflow))));
        self.record(findings, |doubts| &mut doubts.dataflow);
        (self.invariants, self.residue) = (invariants, Some(residue));
        Ok(())
    }

    pub fn start_solving(&self) -> Result<aplomb_smt::Z3, Failure> {
        // The report says why there is none.
        let z3 = self.session.z3().map_err(|_| Failure::Unfinished("Horn clauses need Z3".to_owned()))?.clone();
        self.session.progress.step("Solving", &self.subject.name);
        Ok(z3)
    }

    fn run_refine(&mut self, wanted: BTreeSet<CheckId>, deadline: Deadline) -> Result<(), Failure> {
        let Some(residue) = self.residue.take() else { return Ok(()) };
        let (program, z3) = (self.subject.program.clone(), self.start_solving()?);
        let refine = move |_: &Session| Ok(aplomb_horn::refine(&program, &residue, &wanted, &z3, deadline));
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
        symbolic: Option<aplomb_search::Effort>,
        deadline: Deadline,
    ) -> Result<(), Failure> {
        self.session.progress.step("Searching", &self.subject.name);
        let (program, deadline) = (self.subject.program.clone(), deadline.portion(SEARCH_SHARE));
        let search = move |session: &Session| {
            Ok(match symbolic.map(|effort| (effort, session.z3())) {
                None => aplomb_search::search(&program, &wanted, deadline),
                Some((effort, Ok(z3))) => aplomb_search::solve(&program, &wanted, z3, effort, deadline),
                Some((_, Err(_))) => Vec::new(),
            })
        };
        let counterexamples = self.session.stage("search", deadline, search)?;
        self.session.progress.step("Replaying", &self.subject.name);
        let outcomes = replay::replay(self.session, self.subject, counterexamples).into_iter();
        self.record(outcomes.map(|(id, outcome)| (id, outcome.map(Finding::Refuted))), |doubts| &mut doubts.replay);
        Ok(())
    }
}
