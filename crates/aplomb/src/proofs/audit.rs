//! Has Lean say which goals of one package are proved.

use super::lean::{AUDITOR, Build};
use crate::failure::Failure;
use crate::translate::goals::Goals;
use crate::translate::goals::folder::{Source, module_of, path_of, with_imports};
use crate::translate::project::sealed;
use crate::translate::stored::read;
use aplomb_pure::lean::{File, PROOFS};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

/// `Answer` in `Auditor.lean`. A `name` is that of the declaration at fault.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Answer {
    Proved { statement: usize, trusts_compiler: bool },
    Absent,
    Weaker,
    BadInvariant { name: String },
    Unproved { name: String },
    Broken { name: String },
    Unsound { name: String },
}

pub struct Audit {
    /// For each theorem, its name, and the answer or why there is none.
    pub answers: Vec<(String, Result<Answer, String>)>,
    /// Those of the user's files.
    pub errors: Vec<String>,
}

/// The text of each module that aplomb writes.
pub struct Trusted(BTreeMap<String, String>);

impl Trusted {
    pub fn new(files: impl IntoIterator<Item = File>) -> Trusted {
        let files = files.into_iter().filter(|file| file.path.ends_with(".lean")).map(sealed);
        let mut modules = BTreeMap::from_iter(files.map(|file| (module_of(&file.path), file.text)));
        modules.insert(AUDITOR.to_owned(), include_str!("Auditor.lean").to_owned());
        Trusted(modules)
    }

    /// With all that it imports, which is never a file of the user's.
    pub fn sources(&self, module: &str) -> Result<Vec<Source>, Failure> {
        with_imports(module, &|module| Ok(self.0.get(module).cloned()))
    }

    fn compile(&self, build: &mut Build, module: &str) -> Result<(), Failure> {
        for source in self.sources(module)? {
            if !build.has(&source.module) {
                build.add_trusted(&source)?;
            }
        }
        Ok(())
    }
}

pub fn audit(build: &mut Build, goals: &Goals, folder: &Path, is_anew: bool) -> Result<Audit, Failure> {
    let printer = goals.printer();
    let forms = Vec::from_iter(goals.theorems.iter().flat_map(|theorem| &theorem.forms).map(|form| &form.goal));
    let (file, statements) = printer.statements(&forms);
    let statements_module = module_of(&file.path);
    let trusted = Trusted::new(goals.files(None)?.into_iter().chain([file]));
    trusted.compile(build, AUDITOR)?;
    trusted.compile(build, &statements_module)?;

    // The user's copy of a module that aplomb writes is never read.
    let find = |module: &str| match trusted.0.get(module) {
        Some(text) => Ok(Some(text.clone())),
        None => read(&folder.join(path_of(module))),
    };
    let (mut own, mut errors) = (Vec::new(), Vec::new());
    for source @ Source { module, .. } in &with_imports(&module_of(PROOFS), &find)? {
        if trusted.0.contains_key(module) {
            trusted.compile(build, module)?;
        } else {
            errors.extend(build.add_users(source, is_anew)?);
            if build.has(module) {
                own.push(module.clone());
            }
        }
    }

    let (mut statements, mut names, mut questions) = (statements.into_iter(), Vec::new(), Vec::new());
    for theorem in &goals.theorems {
        let name = printer.goal_name(&theorem.forms[0].goal);
        // With the invariants, `steps` can prove no less.
        let most = theorem.forms.last().map(|form| &form.assumes).filter(|_| theorem.can_count);
        let forms = theorem.forms.iter().zip(&mut statements).map(|(form, statement)| {
            json!({ "name": statement.name, "invariants": statement.invariants, "attempt": Some(&form.assumes) == most })
        });
        questions.push(json!({ "name": name, "statements": Vec::from_iter(forms) }));
        names.push(name);
    }
    let request = json!({ "trusted": [statements_module], "own": own, "questions": questions });
    let (lines, problem) = build.audit(&request.to_string(), is_anew)?;
    let found: BTreeMap<String, Answer> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let problem = problem.unwrap_or("Lean gave no answer".to_owned());
    let answer = |name: String| (name.clone(), found.get(&name).cloned().ok_or(problem.clone()));
    Ok(Audit { answers: names.into_iter().map(answer).collect(), errors })
}
