//! From the theorems that are proved to the checks that are, and for the others to a reason.

use super::audit::{Answer, Audit};
use crate::translate::goals::{Form, Gap, Goals};
use aplomb_ir::CheckId;

pub struct Verdicts<'g> {
    goals: &'g Goals,
    /// For each theorem.
    counted: Vec<Result<Counted<'g>, String>>,
}

#[derive(Clone, Copy)]
struct Counted<'g> {
    form: &'g Form,
    trusts_compiler: bool,
}

pub enum Verdict {
    Proved {
        trusts_compiler: bool,
    },
    /// With the reason, unless goals have nothing to do with the check.
    Open(Option<String>),
}

impl<'g> Verdicts<'g> {
    /// `difference` says how the user's copy of the translation differs from the one that the proofs were checked against.
    pub fn new(goals: &'g Goals, audit: &Audit, difference: Option<&str>) -> Verdicts<'g> {
        let count = |(position, (name, answer)): (usize, &(String, Result<Answer, String>))| match answer.clone()? {
            Answer::Proved { statement, trusts_compiler } => {
                Ok(Counted { form: &goals.theorems[position].forms[statement], trusts_compiler })
            }
            answer => Err(objection(name, answer, audit.errors.first(), difference)),
        };
        let mut verdicts = Verdicts { goals, counted: audit.answers.iter().enumerate().map(count).collect() };
        while verdicts.pass_on_doubts(audit) {}
        verdicts
    }

    /// A theorem that assumes an invariant is no better than those which keep it. Returns whether one got worse.
    fn pass_on_doubts(&mut self, audit: &Audit) -> bool {
        let mut has_changed = false;
        for position in 0..self.counted.len() {
            for (keeper, theorem) in self.goals.theorems.iter().enumerate() {
                let Ok(own) = self.counted[position] else { break };
                let worse = match &self.counted[keeper] {
                    _ if theorem.keeps.is_disjoint(&own.form.assumes_users) => continue,
                    Ok(kept) if own.trusts_compiler || !kept.trusts_compiler => continue,
                    Ok(_) => Ok(Counted { trusts_compiler: true, ..own }),
                    // Between keepers, only the first cause is worth reading.
                    Err(why) if !self.goals.theorems[position].keeps.is_empty() => Err(why.clone()),
                    Err(why) => Err(format!("`{}` assumes an invariant, but {why}", audit.answers[position].0)),
                };
                (self.counted[position], has_changed) = (worse, true);
            }
        }
        has_changed
    }

    pub fn of(&self, check: CheckId) -> Verdict {
        let (mut trusts_compiler, mut objection) = (false, None);
        let traced = self.goals.calls.trace(check, |(function, site)| {
            let counted =
                self.goals.instances.get(&function)?.clone().and_then(|theorem| self.counted[theorem].clone());
            let counted = counted.map_err(|why| objection = objection.take().or(Some(why))).ok()?;
            if counted.form.kept.as_ref().is_some_and(|kept| !site.is_some_and(|site| kept.contains(&site))) {
                return None;
            }
            trusts_compiler |= counted.trusts_compiler;
            Some(counted.form.assumes.clone())
        });
        match traced {
            Ok(()) => Verdict::Proved { trusts_compiler },
            Err(Gap::Unreached) => Verdict::Open(None),
            Err(Gap::From(_)) => Verdict::Open(match self.goals.obstacles.get(&check) {
                Some(why) => Some(format!("no proof in Lean can count, since {why}")),
                None => objection.map(|why| format!("not proved in Lean: {why}")),
            }),
        }
    }
}

fn objection(theorem: &str, answer: Answer, error: Option<&String>, difference: Option<&str>) -> String {
    let fault = |name: &str, what: &str| match name.starts_with(theorem) {
        true => format!("`{theorem}` {what}"),
        false => format!("`{theorem}` rests on `{name}`, which {what}"),
    };
    let why = match &answer {
        Answer::Unproved { name } => fault(name, "has a `sorry`"),
        Answer::Broken { name } => fault(name, "has an error"),
        Answer::Unsound { name } => format!("`{theorem}` rests on the axiom `{name}`"),
        Answer::BadInvariant { name } => format!("`{name}` is not defined"),
        Answer::Weaker => format!("`{theorem}` has a weaker or another statement than its goal"),
        Answer::Absent | Answer::Proved { .. } => {
            let why = format!("there is no theorem `{theorem}`, and `steps` alone does not prove it");
            error.map_or(why.clone(), |error| format!("{why} ({error})"))
        }
    };
    match difference {
        Some(difference) if !matches!(answer, Answer::Unsound { .. }) => {
            format!("{difference}, and against today's translation {why}")
        }
        _ => why,
    }
}
