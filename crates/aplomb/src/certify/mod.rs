//! `aplomb check --certify`

mod checker;
mod held;
mod recheck;
mod stored;

pub use checker::{analyse, checker};
pub use recheck::recheck;

use crate::doubts::Unknown;
use crate::failure::Failure;
use crate::finding::{Finding, Outcome, Proof};
use crate::front_end::Subject;
use crate::options::CheckOptions;
use crate::output::{create_folder, write_atomically};
use crate::report::CauseKind;
use crate::session::Session;
use aplomb_certify::{Checker, Ruling};
use aplomb_ir::CheckId;
use checker::rule;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use stored::{Options, Stored};

pub struct Certifier {
    checker: Checker,
    folder: Option<PathBuf>,
}

impl Certifier {
    pub fn new(options: &CheckOptions) -> Result<Certifier, Failure> {
        options.save_certificates.iter().try_for_each(|folder| create_folder(folder))?;
        Ok(Certifier { checker: checker()?, folder: options.save_certificates.clone() })
    }

    pub fn certify(
        &self,
        session: &Arc<Session>,
        subjects: &[Subject],
        outcomes: &mut [Outcome],
    ) -> Result<(), Failure> {
        for (served, (subject, outcome)) in subjects.iter().zip(outcomes).enumerate() {
            session.progress.step("Certifying", &subject.name);
            let namesakes = subjects[..served].iter().filter(|other| other.name == subject.name).count();
            match self.certify_one(session, subject, outcome) {
                Ok(None) => {}
                Ok(Some(json)) if namesakes == 0 => self.save(&subject.name, &json)?,
                Ok(Some(json)) => self.save(&format!("{}.{}", subject.name, namesakes + 1), &json)?,
                Err(Failure::Unfinished(why)) => {
                    outcome.warnings.push(format!("`{}` is not certified: {why}", subject.name))
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(())
    }

    /// Gives the certificate, if it is accepted.
    fn certify_one(
        &self,
        session: &Arc<Session>,
        subject: &Subject,
        outcome: &mut Outcome,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let proved = outcome
            .findings
            .iter()
            .filter(|(_, finding)| matches!(finding, Finding::Proved(proof) if !matches!(proof, Proof::Granted)));
        let wanted: BTreeSet<CheckId> = proved.map(|(&id, _)| id).collect();
        let (program, invariants, deadline) = (subject.program.clone(), outcome.invariants.clone(), session.deadline());
        let search = move |_: &Session| Ok(aplomb_certify::draft(&program, &wanted, &invariants, deadline));
        let draft = session.stage("the search for a certificate", deadline, search)?;
        let claimed: BTreeSet<CheckId> = draft.certificate.claims.iter().filter_map(|claim| claim.check()).collect();
        match rule(
            session,
            &self.checker,
            &Stored::new(subject, Options::of(&session.options, subject), draft),
            deadline,
        )? {
            (Ruling::Accepted, json) => {
                outcome.certified = claimed;
                Ok(Some(json))
            }
            (Ruling::Died(how), _) => Err(Failure::Unfinished(how)),
            (Ruling::Rejected(objection) | Ruling::Unreadable(objection), _) => {
                let reason = format!("internal error: the checker rejected aplomb's certificate: {objection}");
                let unknown = || Unknown::new(reason.clone(), CauseKind::Internal.of("a rejected certificate"));
                outcome.findings.extend(claimed.into_iter().map(|id| (id, Finding::Unknown(unknown()))));
                outcome.warnings.push(format!("{reason}; this is a fault in aplomb, and not in `{}`", subject.name));
                Ok(None)
            }
        }
    }

    fn save(&self, name: &str, json: &[u8]) -> Result<(), Failure> {
        let Some(folder) = &self.folder else { return Ok(()) };
        write_atomically(&folder.join(format!("{name}.certificate.json")), json)
    }
}
