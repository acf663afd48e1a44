//! What the user has said of single findings: comments in the source, and the exclusions of the settings.

use crate::acceptance::Acceptances;
use crate::front_end::Subject;
use crate::report::Suppression;
use crate::settings::Settings;
use aplomb_ir::CheckId;

/// Those of one package.
pub struct Excuses<'a> {
    pub subject: &'a Subject,
    settings: &'a Settings,
    pub comments: Acceptances<'a>,
}

impl<'a> Excuses<'a> {
    pub fn new(subject: &'a Subject, settings: &'a Settings) -> Excuses<'a> {
        Excuses { subject, settings, comments: Acceptances::read(subject) }
    }

    pub fn of(&self, check: CheckId) -> Option<Suppression> {
        match self.comments.reason(check) {
            Some(reason) => Some(Suppression::Comment { reason: reason.to_owned() }),
            None => self.exclusion(check).map(|reason| Suppression::Exclusion { reason: reason.to_owned() }),
        }
    }

    pub fn exclusion(&self, check: CheckId) -> Option<&str> {
        self.settings.exclusion(&self.subject.place(check))
    }
}
