//! Proofs about a part of a crate: with an opaque function, the user's externals, and modules that call one another.

use crate::lean::Project;
use crate::support::{self, succeed};
use libtest_mimic::Failed;
use std::fs;

const SOURCE: &str = "
pub struct Pair(pub u8, pub u8);
fn second(pair: &Pair) -> u8 { unsafe { *(pair as *const Pair as *const u8).add(1) } }
pub mod text {
    pub fn is_word(letters: &[char]) -> bool { letters.iter().all(|letter| letter.is_alphabetic()) }
    pub fn score(pair: &crate::Pair) -> u8 { crate::numbers::bucket(crate::second(pair)) + 1 }
}
pub mod numbers {
    pub fn bucket(x: u8) -> u8 { x % 8 }
    pub fn again(pair: &crate::Pair) -> u8 { crate::text::score(pair) }
}
";

const EXTERNALS: &str = "import Parts.Types
open Aplomb
-- def numbers.bucket is only mentioned.
def parts.second (pair : parts.Pair) : Result U8 := ok pair.field1
namespace parts
def std.char.is_alphabetic (letter : Char) : Result Bool := ok letter.isAlpha
end parts
";

const PROOFS: &str = "import Aplomb
import Parts
open Aplomb parts
example (spec : ∀ x, (numbers.bucket x).Meets (·.val < 8)) : (numbers.again pair).Meets (·.val ≤ 8) :=
  (spec _).bind fun _ _ => (Unsigned.add_spec (by bounds)).weaken fun _ _ => by bounds
example : text.is_word letters = ok (letters.all Char.isAlpha) := List.allM_eq _ fun _ _ => rfl
";

pub fn proofs_rest_on_specifications() -> Result<(), Failed> {
    let (project, scratch) = (Project::shared(), tempfile::tempdir()?);
    let source = scratch.path().join("parts.rs");
    fs::write(&source, SOURCE)?;
    fs::create_dir_all(project.folder().join("Parts"))?;
    fs::write(project.folder().join("Parts/Externals.lean"), EXTERNALS)?;
    fs::write(project.folder().join("Proofs.lean"), PROOFS)?;
    let flags = ["--opaque=bucket", "--opaque=second", "--out"];
    let report = succeed(support::aplomb().arg("translate").arg(&source).args(flags).arg(project.folder()))?;
    assert!(report.contains("opaque `second`: defined in Parts/Externals.lean"), "{report}");
    project.build()
}
