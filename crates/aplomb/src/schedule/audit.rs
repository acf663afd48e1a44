//! Every compiled run audits the provers: one that fails at a proved check has the last word.

use crate::finding::{Finding, Findings, Refutation};
use crate::front_end::Subject;
use aplomb_ir::{CheckId, Program};

/// Whether a proof claims that no call of the public API fails. One that rests on what the user trusts or assumes does
/// not, and nor does one for chosen entries.
pub fn is_possible(program: &Program) -> bool {
    program.granted.is_empty()
        && program.trusted_calls.is_empty()
        && program.entries.iter().all(|entry| !entry.is_support)
}

/// Replaces each proof that a replay has refuted.
pub fn overrule(decided: &mut Findings, replayed: &[(CheckId, Result<Refutation, String>)]) {
    for (id, outcome) in replayed {
        if let (Some(Finding::Proved(proof)), Ok(refutation)) = (decided.get(id), outcome) {
            decided
                .insert(*id, Finding::Refuted(Refutation { false_proof: Some(proof.clone()), ..refutation.clone() }));
        }
    }
}

pub fn warnings(subject: &Subject, findings: &Findings) -> Vec<String> {
    let mut warnings = Vec::new();
    for (&id, finding) in findings {
        let Finding::Refuted(Refutation { false_proof: Some(proof), .. }) = finding else { continue };
        let (place, engine) = (subject.place(id), proof.engine());
        warnings.push(format!(
            "APLOMB IS AT FAULT: its engine `{engine}` proved the check at {}:{}, but the compiled code panics there. \
             Other proofs in this report may be wrong too. Please report this, with the counterexample",
            place.path, place.line
        ));
    }
    warnings
}
