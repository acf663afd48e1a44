//! Seeded damage to each kind of text that aplomb parses. `APLOMB_SEEDS` chooses more of it.

use crate::Folder;
use crate::support::{self, seeds};
use aplomb_ir::Deadline;
use aplomb_rustc::{CrateDump, Linker, Role, Unit};
use aplomb_smt::{Function, Limits, Script, Sort, Symbol, Var, Z3};

/// Cuts, doubles or replaces a few bytes.
fn mutated(text: &str, seed: usize) -> Vec<u8> {
    const PIECES: [&str; 8] = ["", "0", "-1", "99999999999", "\"", "}", "null", "é"];
    let number = |salt: usize, limit: usize| {
        (seed * 31 + salt).wrapping_mul(0x9e37_79b9_7f4a_7c15_u64 as usize).rotate_left(23) % limit
    };
    let (bytes, digits) = (text.as_bytes(), Vec::from_iter(text.match_indices(char::is_numeric).map(|it| it.0)));
    let start = if seed.is_multiple_of(2) { number(0, bytes.len()) } else { digits[number(0, digits.len())] };
    let (end, piece) = (bytes.len().min(start + 1 + number(1, 2) * number(2, 12)), PIECES.get(number(3, 10)));
    [&bytes[..start], &piece.map_or(bytes[start..end].repeat(2), |piece| piece.as_bytes().to_vec()), &bytes[end..]]
        .concat()
}

#[test]
fn no_damage_to_a_file_is_a_crash() {
    let imp = "f(p) { p := *p + 1 }\n{ let (a, b) = (mkref 1, _) in let c = mkarray 3 in { f(a); c[0] <- b; assert(*a = 2); assert(b > 0) } }";
    let folder = Folder::with(&[("a.imp", imp)]);
    let (_, report) = folder.outcome(&[
        "check",
        "a.imp",
        "--shard=1/1",
        "--baseline=b.json",
        "--update-baseline",
        "--engines=dataflow",
        "--format=json",
    ]);
    let samples = [
        (imp, &["check", "damaged.imp", "--engines=dataflow"][..]),
        (&folder.read("b.json"), &["check", "a.imp", "--engines=dataflow", "--baseline=damaged.imp"]),
        (&report, &["merge", "damaged.imp"]),
        (&report, &["merge", "damaged.imp", "--format=html"]),
        (&report, &["merge", "damaged.imp", "--format=cargo"]),
    ];
    for ((sample, args), seed) in samples.iter().cycle().zip(seeds(0..400)) {
        std::fs::write(folder.path("damaged.imp"), mutated(sample, seed as usize)).unwrap();
        let (status, said) = folder.outcome(args);
        assert!(
            status <= 3 && !said.contains("panicked at") && !said.contains("internal error"),
            "seed {seed}: {said}"
        );
    }
}

#[test]
fn no_damage_to_a_certificate_is_a_crash() {
    let folder = Folder::with(&[]);
    for seed in seeds(0..30) {
        std::fs::write(folder.path("a.json"), mutated(crate::certify::RELEASED, seed as usize)).unwrap();
        let (status, said) = folder.outcome(&["recheck", "a.json"]);
        assert!(status <= 2 && !said.contains("panicked at") && !said.contains("PANIC"), "seed {seed}: {said}");
    }
}

#[test]
fn no_damage_to_a_dump_makes_its_reader_panic() {
    let source = "pub enum E<'a, T> { A(&'a mut [T; 2]), B { b: (u8, char) } }\n\
                  pub trait Get { const N: usize = 1; fn get(self) -> u8; }\n\
                  impl<T: Copy + Into<u8>> Get for E<'_, T> { fn get(self) -> u8 { match self {\n\
                      E::A(a) => (|i: usize| a[i].into())(Self::N), E::B { b: (1.., 'é') } => b\"a\\n\"[0], _ => -1.5 as u8 } } }";
    let folder = Folder::with(&[("a.rs", source)]);
    let keep = r#"rustc "$@" || exit; for arg; do case "$arg" in
        -Zdump-mir-dir=*/mir) cp -r "${arg#*=}" .;; */hir|*/expanded) cp "$arg" .;; esac; done"#;
    support::report(folder.aplomb(&["check", "a.rs", "--engines=dataflow"]).env("RUSTC", folder.script("rustc", keep)));
    let (mir_dir, hir_file, working_dir) = (folder.path("mir"), folder.path("hir"), folder.path(""));
    let mut files = Vec::from_iter(std::fs::read_dir(&mir_dir).unwrap().map(|entry| entry.unwrap().path()));
    let expanded_file = folder.path("expanded");
    files.extend([hir_file.clone(), expanded_file.clone()]);
    files.sort();
    let reads = || {
        let Ok(unit) = Unit::read("a.rs", &mir_dir, &hir_file, &expanded_file) else { return false };
        let dump = CrateDump::new("a", Role::Library, unit.into(), working_dir.clone());
        Linker::new(64, false).add_crate(&dump, Deadline::NEVER).is_ok()
    };
    assert!(reads());
    for (file, seed) in files.iter().cycle().zip(seeds(0..300)) {
        let whole = std::fs::read_to_string(file).unwrap();
        std::fs::write(file, mutated(&whole, seed as usize)).unwrap();
        assert!(std::panic::catch_unwind(reads).is_ok(), "seed {seed}, in {}", file.display());
        std::fs::write(file, whole).unwrap();
    }
}

#[test]
fn a_damaged_model_is_refused_or_well_sorted() {
    let model = "((define-fun $p ((a Int) (b (_ BitVec 8))) Bool (let ((c (- a 1 2))) (and (distinct (abs c) (mod a 3)) \
                 (exists ((d (Array Int Int))) (! (<= (select d 0) (* 2 c)) :weight 0)) \
                 (= ((_ zero_extend 4) ((_ extract 7 4) b)) (bvadd #x0f (_ bv3 8) (concat #b1 #b0000001)))))))";
    let folder = Folder::with(&[]);
    let replies = r#"printf '%s\nend-of-reply\n' sat "(:rlimit 1)"; cat "$0.model"; echo; echo end-of-reply; exec cat 3>&1 > /dev/null"#;
    let z3 = Z3::new(folder.script("z3", replies), Default::default());
    let sorts = [Sort::Int, Sort::BitVec(8)];
    let args = [Var::new("x", sorts[0].clone()).term(), Var::new("y", sorts[1].clone()).term()];
    let atom = Function::predicate(Symbol::new("p"), sorts).apply(args);
    let read = |reply: &[u8]| {
        std::fs::write(folder.path("z3.model"), reply).unwrap();
        let mut solver = z3.start("test", Script::default(), &[], &Limits::until(Deadline::NEVER)).unwrap();
        solver.script.assert(&atom);
        solver.check().unwrap();
        solver.model().map(|model| model.expand(&atom))
    };
    assert_ne!(read(model.as_bytes()).unwrap(), atom);
    for seed in seeds(0..200) {
        let Ok(meaning) = read(&mutated(model, seed as usize)) else { continue };
        let is_closed = meaning.free_vars().iter().all(|var| atom.free_vars().contains(var));
        assert!(*meaning.sort() == Sort::Bool && is_closed, "seed {seed}: {meaning}");
    }
}
