//! Theorems that would prove the checks which the engines leave unknown. `translate --goals` writes them, and
//! `check --proofs` makes them again, to see which are proved.

mod assuming;
mod calls;
mod claims;
mod fidelity;
pub mod folder;
mod invariants;
mod live;
mod plan;

pub use calls::{Calls, Gap, Structs};

use super::package::{self, Selection, Translated};
use super::stored::read;
use crate::excuses::Excuses;
use crate::failure::Failure;
use crate::finding::{Finding, Outcome};
use crate::front_end::{self, Names, Subject};
use crate::options::Engines;
use crate::schedule::{self, Task};
use crate::session::Session;
use crate::settings::Settings;
use aplomb_dataflow::TypeInvariant;
use aplomb_ir::{CheckId, FunctionId, SiteId};
use aplomb_pure::lean::{Claim, File, Goal, NEVER_FAILS, Printer, project_files};
use aplomb_pure::{self as pure, End, Op};
use aplomb_work::Allowance;
use assuming::Copier;
use fidelity::{Fidelity, reached};
use folder::{Record, Written};
use invariants::{Hypotheses, Invariants};
use plan::{Plan, Planned, Planner};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// Of the time that is left, what the engines may use before goals are made.
const ENGINES_SHARE: f64 = 0.7;

/// What the goals of one package are made from.
pub struct Inquiry {
    pub subject: Subject,
    /// The unknown checks that nothing excuses.
    pub open: BTreeSet<CheckId>,
    inferred: Vec<TypeInvariant>,
    selection: Selection,
}

pub struct Goals {
    /// Its exports are the package's own, of which there are `originals`, and then the copies.
    translated: Translated,
    originals: usize,
    record: Record,
    pub theorems: Vec<Theorem>,
    pub calls: Calls,
    /// For the functions of the program, the theorem that each never fails, or why that does not hold of it.
    pub instances: BTreeMap<FunctionId, Result<usize, String>>,
    pub obstacles: BTreeMap<CheckId, String>,
    pub warnings: Vec<String>,
}

/// One name, and the statements under it that count.
pub struct Theorem {
    /// The strongest first. The last is the one to write.
    pub forms: Vec<Form>,
    /// False if it is only here because the user has stated it.
    pub is_needed: bool,
    /// Whether a proof of it would help to prove some check.
    pub can_count: bool,
    /// The user's invariants that rest on it.
    pub keeps: Structs,
}

pub struct Form {
    pub goal: Goal,
    /// The sites that it answers for. `None` for the whole function.
    pub kept: Option<BTreeSet<SiteId>>,
    /// The structs whose invariants it assumes, and those of which it assumes the user's.
    pub assumes: Structs,
    pub assumes_users: Structs,
}

/// Checks each package with these engines, and makes its goals for the project in `folder`.
pub fn after_check(
    session: &Arc<Session>,
    engines: Engines,
    selection: &Selection,
    folder: &Path,
) -> Result<Vec<Goals>, Failure> {
    let (settings, written) = (Settings::read(&session.options, false)?, Written::read(folder)?);
    let (subjects, unread) =
        front_end::read(session, &Names { entries: selection.entries.clone(), ..settings.names() })?;
    if let Some(unread) = unread.into_iter().next() {
        return Err(Failure::Unfinished(unread.reason));
    }
    let allowance = Allowance::until(session.deadline().portion(ENGINES_SHARE));
    let tasks = subjects.iter().map(|subject| Task::new(subject, engines, allowance.clone()));
    let goals = |(subject, outcome)| {
        let inquiry =
            Inquiry { selection: selection.clone(), ..Inquiry::new(&Excuses::new(subject, &settings), &outcome) };
        let written = written.clone();
        session.stage("the goals", session.deadline(), move |session| inquiry.goals(session, &written, None))
    };
    subjects.iter().zip(schedule::decide(session, tasks.collect())).map(goals).collect()
}

impl Inquiry {
    pub fn new(excuses: &Excuses, outcome: &Outcome) -> Inquiry {
        let is_open = |(&id, finding): (&CheckId, &Finding)| {
            (matches!(finding, Finding::Unknown(_)) && excuses.of(id).is_none()).then_some(id)
        };
        let (subject, open) = (excuses.subject.clone(), outcome.findings.iter().filter_map(is_open).collect());
        Inquiry { subject, open, inferred: outcome.invariants.clone(), selection: Selection::default() }
    }

    pub fn goals(&self, session: &Session, written: &Written, record: Option<&Record>) -> Result<Goals, Failure> {
        let (subject, program) = (&self.subject, &*self.subject.program);
        let package = subject.package.clone().ok_or(Failure::BadInput("only Rust can be translated".to_owned()))?;
        let base = package::run(session, package, &self.selection, false)?;
        if !fidelity::have_same_sites(program, &base.source.program) {
            return Err(Failure::Unfinished(
                "internal error: the translation has other checks than the engines".into(),
            ));
        }
        let (calls, mut fidelity) = (Calls::new(program), Fidelity::new(program, &base));
        let mut invariants = Invariants::inferred(program, &calls, &self.inferred);
        invariants.add_users(written, &base, &calls, &mut fidelity);
        let mut planner =
            Planner { subject, source: &base.source, calls: &calls, fidelity: &mut fidelity, invariants: &invariants };
        let mut plan = planner.plan(session, &self.open, record);
        plan.goals.retain(|&export, _| base.translation.outcomes[export].is_ok());
        add_users_goals(&mut plan, &base, written);
        let mut instances = BTreeMap::new();
        for function in program.functions.indices() {
            if fidelity.export_of(function).is_some_and(|export| plan.goals.contains_key(&export)) {
                instances.insert(function, fidelity.of(function).map(|export| plan.goals.range(..export).count()));
            }
        }

        let (originals, record) = (base.source.exports.len(), plan.record(&base.source));
        let mut translated = base;
        let copies = add_copies(session, &mut translated, &plan);
        let mut theorems = Vec::new();
        for (export, planned) in &plan.goals {
            theorems.push(self.never_fails(&translated, *export, copies.get(export).copied(), planned, &invariants)?);
        }
        for &export in invariants.keepers.keys() {
            theorems.extend(keeps_invariant(&translated, export, &invariants)?);
        }
        let (obstacles, warnings) = (plan.obstacles, invariants.warnings);
        Ok(Goals { translated, originals, record, theorems, calls, instances, obstacles, warnings })
    }

    fn never_fails(
        &self,
        translated: &Translated,
        export: usize,
        copy: Option<pure::FunctionId>,
        planned: &Planned,
        invariants: &Invariants,
    ) -> Result<Theorem, Failure> {
        let (function, original) = (whole(translated, export)?, &translated.source.exports[export]);
        let mut choices = vec![Hypotheses::of_types(&translated.source, original.function)];
        let with_invariants = invariants.hypotheses(&translated.source, original.function);
        let is_needed = !planned.checks.is_empty();
        if !with_invariants.structs.is_empty() && (planned.is_root || !is_needed) {
            choices.push(with_invariants);
        }
        let (doc, mut forms) = (self.doc(&original.name, planned), Vec::new());
        for (subject, kept) in [(function, None)].into_iter().chain(copy.map(|copy| (copy, planned.kept()))) {
            for Hypotheses { facts, structs, users } in choices.iter().cloned() {
                let goal = Goal { function, subject, hypotheses: facts, claim: Claim::NeverFails, doc: doc.clone() };
                forms.push(Form { goal, kept: kept.clone(), assumes: structs, assumes_users: users });
            }
        }
        Ok(Theorem { forms, is_needed, can_count: is_needed && planned.obstacle.is_none(), keeps: Structs::new() })
    }

    fn doc(&self, function: &str, planned: &Planned) -> String {
        let place = |check: &CheckId| {
            let place = self.subject.place(*check);
            (place.file, place.line, check.kind.name())
        };
        let mut doc = format!("`{function}` does not panic at what aplomb has left open:");
        for (file, line, kind) in BTreeSet::from_iter(planned.checks.iter().map(place)) {
            doc += &format!("\n* {kind} at {file}:{line}");
        }
        doc.extend(planned.obstacle.iter().map(|why| format!("\n\n`check --proofs` cannot count this: {why}.")));
        doc
    }
}

/// The user may prove a caller in place of the function that holds a check.
fn add_users_goals(plan: &mut Plan, base: &Translated, written: &Written) {
    let printer = base.printer();
    for (export, outcome) in base.translation.outcomes.iter().enumerate() {
        if outcome.as_ref().is_ok_and(|&id| written.may_declare(&format!("{}.{NEVER_FAILS}", printer.full_name(id)))) {
            plan.goals.entry(export).or_insert(Planned { sites: [None].into(), ..Planned::default() });
        }
    }
}

/// Translates again, with a copy for each goal that has checks to assume.
fn add_copies(session: &Session, translated: &mut Translated, plan: &Plan) -> BTreeMap<usize, pure::FunctionId> {
    let assumed_site = translated.source.program.sites.next_idx();
    let mut copier = Copier::new(&mut translated.source, assumed_site);
    let positions =
        plan.goals.iter().filter_map(|(&export, planned)| Some((export, copier.export(export, &planned.kept()?))));
    let positions = Vec::from_iter(positions);
    if !positions.is_empty() {
        translated.translate_again(session, assumed_site);
    }
    let translation = &translated.translation;
    let module = &translation.module;
    let assumes_any = |&copy: &pure::FunctionId| {
        reached(copy, |id| module.functions[id].callees())
            .any(|id| module.functions[id].body.as_ref().is_some_and(assumes))
    };
    let copy = |(export, position): (usize, usize)| {
        Some((export, translation.outcomes[position].clone().ok().filter(assumes_any)?))
    };
    positions.into_iter().filter_map(copy).collect()
}

fn assumes(body: &pure::Block) -> bool {
    let mut found = false;
    body.walk(&mut |block| found |= block.end == End::Fail(pure::Failure::Assumed));
    body.for_each_op(|_, op, _| found |= matches!(op, Op::Assumed | Op::Ensure(pure::Failure::Assumed)));
    found
}

/// `None` if its result holds none of the structs.
fn keeps_invariant(
    translated: &Translated,
    export: usize,
    invariants: &Invariants,
) -> Result<Option<Theorem>, Failure> {
    let (function, original) = (whole(translated, export)?, &translated.source.exports[export]);
    let module = &translated.translation.module;
    let lost = || Failure::Unfinished(format!("internal error: the result of `{}` has changed", original.name));
    let claim = invariants.kept_by(export, module, &module.functions[function].output).ok_or_else(lost)?;
    if claim.is_empty() {
        return Ok(None);
    }
    let Hypotheses { facts, structs, users } = invariants.hypotheses(&translated.source, original.function);
    let doc = format!("If `{}` returns, the invariant holds of what it leaves.", original.name);
    let goal = Goal { function, subject: function, hypotheses: facts, claim: Claim::Ensures(claim), doc };
    let forms = vec![Form { goal, kept: None, assumes: structs, assumes_users: users }];
    Ok(Some(Theorem { forms, is_needed: true, can_count: true, keeps: invariants.keepers[&export].clone() }))
}

/// For an export that the first translation had whole. Only a lack of time can undo that.
fn whole(translated: &Translated, export: usize) -> Result<pure::FunctionId, Failure> {
    translated.translation.outcomes[export].clone().map_err(|obstacle| Failure::Unfinished(obstacle.reason))
}

impl Goals {
    /// Of the package's own functions, as `translate` writes them.
    fn base_printer(&self) -> Printer<'_> {
        self.printer_with([])
    }

    /// Of those and of the copies.
    pub fn printer(&self) -> Printer<'_> {
        self.printer_with(self.theorems.iter().flat_map(|theorem| &theorem.forms).map(|form| form.goal.subject))
    }

    fn printer_with(&self, copies: impl IntoIterator<Item = pure::FunctionId>) -> Printer<'_> {
        let Translated { package, translation, .. } = &self.translated;
        let written = Vec::from_iter(translation.outcomes[..self.originals].iter().flatten().copied().chain(copies));
        Printer::new(&translation.module, &package.name, &translation.exported[..self.originals], &written)
    }

    /// The module that has the copies.
    pub fn file(&self) -> File {
        self.printer().goals_file(&self.base_printer(), &self.record.comment())
    }

    /// That, and all that it imports. With `folder`, as `translate` would write them there, around the user's externals.
    pub fn files(&self, folder: Option<&Path>) -> Result<Vec<File>, Failure> {
        let printer = self.base_printer();
        let externals = folder.map(|folder| read(&folder.join(printer.externals_path()))).transpose()?.flatten();
        let mut files = project_files(&[&printer], true);
        files.extend(printer.files(externals.as_deref()));
        files.push(self.file());
        Ok(files)
    }

    /// The user's file with the theorems that it lacks, or a new one.
    pub fn added_to(&self, proofs: Option<String>) -> String {
        self.printer().with_goals(proofs, &self.needed())
    }

    pub fn names(&self) -> Vec<String> {
        let printer = self.printer();
        self.needed().iter().map(|goal| printer.goal_name(goal)).collect()
    }

    /// What the user is to prove.
    fn needed(&self) -> Vec<Goal> {
        let needed = self.theorems.iter().filter(|theorem| theorem.is_needed);
        needed.filter_map(|theorem| theorem.forms.last()).map(|form| form.goal.clone()).collect()
    }
}
