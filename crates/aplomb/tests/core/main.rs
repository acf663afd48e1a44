//! Tests what `--certify` trusts: the lowering of the IR to its core, and the core's semantics in Lean.

mod generate;
#[path = "../../src/front_end/known_answers/mod.rs"]
mod known_answers;
#[path = "../support/sample.rs"]
#[allow(unused_macros, reason = "only its generator is used")]
mod sample;
#[path = "../support/mod.rs"]
mod support;

use aplomb_certify::{Checker, FORMAT, Plan};
use aplomb_dataflow::graph::Selector;
use aplomb_dataflow::{Claim, TypeInvariant};
use aplomb_interp::{Limits, Silent, Stop};
use aplomb_ir::{Deadline, Overflow, Program};
use aplomb_rustc::{Driver, Package, Supervisor};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

fn read(path: &Path, overflow: Overflow) -> Program {
    let (supervisor, package) = (Supervisor::new(Deadline::NEVER).unwrap(), Package::from_file(path, "2021").unwrap());
    let library =
        Driver::new(&supervisor, overflow).read(&package, Vec::new(), &known_answers::ALL, &|_| {}).unwrap().library;
    let options = aplomb_mono::Options { overflow, ..Default::default() };
    aplomb_mono::instantiate(library, &options, Deadline::NEVER).unwrap()
}

fn lean(mode: &str, input: &Value) -> String {
    let checker = Checker::find_or_build(&support::cache(), aplomb_pure::lean::VERSION, || {}).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input.to_string()).unwrap();
    support::succeed(Command::new(checker.path()).arg(mode).arg(file.path())).unwrap()
}

/// Far too much about each private field, so that the search keeps the most that the core lets it.
fn false_invariants(program: &Program) -> Vec<TypeInvariant> {
    let of_struct = |adt: &aplomb_ir::Adt| {
        let fields = (0..).zip(adt.variants.iter().take(1).flat_map(|variant| &variant.fields));
        let private = fields.filter(|(_, field)| !field.public).map(|(index, _)| Selector::Field(index));
        let inside =
            [&[][..], &[Selector::Field(0)], &[Selector::Field(0), Selector::Length], &[Selector::Discriminant]];
        let leaves = private.flat_map(|field| inside.map(|rest| [&[field], rest].concat()));
        let claim = |leaf: &Vec<Selector>, sign| Claim { sum: vec![(leaf.clone(), sign)], least: "1000".to_owned() };
        let claims = leaves.flat_map(|leaf| [claim(&leaf, 1), claim(&leaf, -1)]).collect();
        TypeInvariant { name: adt.name.clone(), facts: Vec::new(), claims }
    };
    program.adts.iter().map(of_struct).collect()
}

/// Asks for a certificate of every check, the ones that the engines leave open too.
#[test]
fn no_line_that_panics_is_certified() {
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/traps")).unwrap() {
        let path = entry.unwrap().path();
        let (source, program) = (std::fs::read_to_string(&path).unwrap(), read(&path, Overflow::Check));
        let draft = aplomb_certify::draft(&program, &program.checks, &false_invariants(&program), Deadline::NEVER);
        lean("check", &json!({ "format": FORMAT, "program": draft.program, "certificate": draft.certificate }));
        let open = program.checks.iter().filter(|&&check| !draft.certificate.claims.contains(&check.into()));
        let open: Vec<u32> = open.map(|check| program.sites[check.site].span.start.line).collect();
        for (line, _) in (1..).zip(source.lines()).filter(|(_, text)| text.contains("//~ panics:")) {
            assert!(open.contains(&line), "{}:{line} panics, but is certified", path.display());
        }
        // A struct that keeps its invariant shows that those were guesses worth making.
        if path.ends_with("out_of_sight.rs") {
            let kept = (1..).zip(source.lines()).find(|(_, text)| text.ends_with("10 / self.by")).unwrap().0;
            assert!(!open.contains(&kept));
        }
    }
}

#[test]
fn the_semantics_in_lean_runs_as_the_interpreter_does() {
    for seed in support::seeds(0..1) {
        let mut random = sample::Random((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("core_{seed}.rs"));
        let (source, types) = generate::library(&mut random);
        std::fs::write(&path, source).unwrap();
        let program = read(&path, Overflow::Check);
        let apart =
            program.functions.iter_enumerated().filter(|(_, it)| it.name.starts_with("apart")).map(|(id, _)| id);
        let core = aplomb_certify::lower(&program, &Plan { apart: apart.collect(), ..Plan::default() });

        let (mut runs, mut expected) = (Vec::new(), Vec::new());
        for (entry, junk) in program.entries.iter().flat_map(|entry| [(entry, 0), (entry, 1), (entry, 7), (entry, 100)])
        {
            let ty = types[entry.name[1..].parse::<usize>().unwrap()];
            let arguments: Vec<String> = (0..3).map(|_| generate::value(&mut random, ty)).collect();
            let memory: Vec<Value> = (1..).zip(&arguments).map(|(slot, value)| json!([[0, slot], value])).collect();
            let function = entry.functions[0];
            runs.push(json!({ "function": aplomb_certify::entry_of(function), "memory": memory, "junk": junk, "fuel": 200_000 }));
            let ending =
                match aplomb_interp::run_with_text(&program, function, &arguments, Limits::default(), &mut Silent) {
                    Ok(Ok(value)) => format!("returned {value}"),
                    Ok(Err(Stop::Failed(failure))) => {
                        let check = failure.check().unwrap();
                        format!("failed {} at {}", check.kind.name(), check.site.index())
                    }
                    _ => panic!("{} does not run", entry.name),
                };
            expected.push((format!("{}({})", entry.name, arguments.join(", ")), ending));
        }
        let endings = lean("run", &json!({ "format": FORMAT, "program": core, "runs": runs }));
        assert_eq!(endings.lines().count(), expected.len());
        assert!(["returned", "failed"].iter().all(|word| endings.contains(word)));
        for (ending, (call, expected)) in endings.lines().zip(expected) {
            assert_eq!(ending, expected, "{call} in {}", path.display());
        }
        std::fs::remove_file(path).unwrap();
    }
}
