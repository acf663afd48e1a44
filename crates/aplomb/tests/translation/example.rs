//! Proofs about translated code.

use crate::lean::Project;
use crate::support::{self, succeed};
use libtest_mimic::Failed;
use std::fs;
use std::path::Path;

const AXIOMS: &str = "import Proofs
#print axioms hash_map.Map.get_spec
#print axioms hash_map.Map.get_mut_spec
#print axioms hash_map.Map.insert_spec
#print axioms hash_map.Map.remove_spec
";

pub fn proofs_hold() -> Result<(), Failed> {
    let (project, package) = (Project::shared(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/hash-map"));
    fs::copy(package.join("lean/Proofs.lean"), project.folder().join("Proofs.lean"))?;
    succeed(support::aplomb().arg("translate").arg(package).arg("--out").arg(project.folder()))?;
    project.build()?;
    fs::write(project.folder().join("Axioms.lean"), AXIOMS)?;
    let axioms = project.lake(&["env", "lean", "Axioms.lean"])?;
    assert_eq!(axioms.matches("axioms: [propext, Classical.choice, Quot.sound]").count(), 4, "{axioms}");
    Ok(())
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
