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

const OPEN: &str = "
pub fn pick(table: &[u8; 4], at: usize, adjust: impl Fn(u8) -> u8) -> u8 { adjust(table[at % 4] / 2 + 1) }
pub fn distance(a: i8, b: i8) -> i8 { if 0 <= a && a <= b { b - a } else { 0 } }
pub fn refuted(a: u8) -> u8 { a + 1 }
";

/// In the order of the goals.
const PROOFS: [&str; 2] = ["unfold pick; step; step; step; exact h_1 _ _", "unfold distance; split; step; simp"];

pub fn goals_can_be_proved() -> Result<(), Failed> {
    let (project, scratch) = (Project::shared(), tempfile::tempdir()?);
    let (source, proofs) = (scratch.path().join("open.rs"), project.folder().join("Proofs.lean"));
    let translate = |code: &str| -> Result<String, Failed> {
        fs::write(&source, code)?;
        // Search proves nothing, so whatever it does not refute is open.
        let flags = ["--goals", "--engines=search", "--out"];
        succeed(support::aplomb().arg("translate").arg(&source).args(flags).arg(project.folder()))?;
        Ok(fs::read_to_string(&proofs)?)
    };
    let stated = translate(OPEN)?;
    assert_eq!(stated.matches("sorry").count(), PROOFS.len(), "{stated}");
    let proved = PROOFS.iter().fold(stated, |text, proof| text.replacen("sorry", proof, 1));
    fs::write(&proofs, &proved)?;
    project.build()?;

    assert_eq!(translate(OPEN)?, proved);
    let extended = translate(&format!("{OPEN} pub fn half(a: u8) -> u8 {{ a / 2 + 1 }}"))?;
    assert!(extended.strip_prefix(&proved).is_some_and(|new| new.contains("half.never_fails")), "{extended}");
    project.lake(&["build"]).map(drop)
}
