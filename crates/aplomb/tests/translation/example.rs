//! Proofs about translated code.

use crate::lean::Project;
use crate::support::{self, succeed};
use libtest_mimic::Failed;
use std::fs;
use std::path::Path;

/// Each folder under `examples` that has proofs, and its main theorems.
pub const EXAMPLES: [(&str, &[&str]); 3] = [
    ("hash-map", &["Map.get_spec", "Map.get_mut_spec", "Map.insert_spec", "Map.remove_spec"]),
    ("leb128", &["round_trip"]),
    ("sha256", &["compress_spec"]),
];

pub fn proofs_hold(name: &str, theorems: &[&str]) -> Result<(), Failed> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name);
    let project = build_proofs(&package, &package.join("lean/Proofs.lean"))?;
    let namespace = name.replace('-', "_");
    let questions: String = theorems.iter().map(|theorem| format!("#print axioms {namespace}.{theorem}\n")).collect();
    fs::write(project.folder().join("Axioms.lean"), format!("import Proofs\n{questions}"))?;
    let axioms = project.lake(&["env", "lean", "Axioms.lean"])?;
    assert_eq!(axioms.matches("axioms: [propext, Classical.choice, Quot.sound]").count(), theorems.len(), "{axioms}");
    Ok(())
}

pub fn tactics_work() -> Result<(), Failed> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/translation/tactics");
    build_proofs(&folder.join("cases.rs"), &folder.join("Proofs.lean")).map(drop)
}

fn build_proofs(source: &Path, proofs: &Path) -> Result<Project, Failed> {
    let project = Project::shared();
    fs::copy(proofs, project.folder().join("Proofs.lean"))?;
    succeed(support::aplomb().arg("translate").arg(source).arg("--out").arg(project.folder()))?;
    project.build()?;
    Ok(project)
}
