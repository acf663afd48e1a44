//! Tests the rewrites on seeded `.imp` programs. `APLOMB_SEEDS=1000..9000` tries other seeds.

mod generate;

use aplomb_horn::{Detail, Rounds};
use aplomb_imp::{AliasMode, Options};
use aplomb_interp::scalar::Numeric;
use aplomb_interp::{Host, Limits, Machine, Probe};
use aplomb_ir::*;
use aplomb_ownership::{Method, rewrite};
use fastrand::Rng;
use generate::{ARRAY_LENGTH, MARK, generate};

/// The content of each copy that has no share. No run may observe it.
const POISON: Value = Value::Scalar(666_666);

/// The number of an observation, and the value that it saw.
type Trace = Vec<(u128, u128)>;

fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("APLOMB_SEEDS") else { return usual };
    let (start, end) = range.split_once("..").expect("APLOMB_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

fn compile(text: &str) -> Program {
    let options = Options { alias: AliasMode::Trust, ..Options::default() };
    let program = aplomb_imp::compile("generated.imp".as_ref(), text, &options);
    program.unwrap_or_else(|error| panic!("{error:?} in\n{text}"))
}

enum Choices<'a> {
    Random(Rng),
    /// Whatever the original run observes next.
    Following(&'a Trace),
}

struct Observer<'a> {
    program: &'a Program,
    choices: Choices<'a>,
    trace: Trace,
}

impl Observer<'_> {
    /// A content that agrees with the next observations. Of the cells that it names, they say nothing.
    fn content(&self, ty: Ty, next: &mut dyn FnMut() -> Value) -> Value {
        let record = |variant, fields: Vec<Value>| Value::Record { variant, fields: fields.into() };
        let unobserved = |ty| self.content(ty, &mut || POISON);
        match &self.program.types[ty] {
            TyKind::Bool => Value::Scalar(1),
            TyKind::Tuple(fields) if fields.len() == 1 => record(0, vec![unobserved(fields[0])]),
            TyKind::Tuple(fields) => record(0, fields.iter().map(|&field| self.content(field, next)).collect()),
            TyKind::Box(slice) if self.program.types.is_unsized(*slice) => {
                Value::Pointer(Value::Sequence(vec![next(); ARRAY_LENGTH].into()).into())
            }
            TyKind::Box(content) => Value::Pointer(unobserved(*content).into()),
            TyKind::Adt(..) if next() == Value::Scalar(1) => {
                record(1, vec![unobserved(self.program.fields(ty, 1).unwrap()[0])])
            }
            TyKind::Adt(..) => record(0, Vec::new()),
            _ => next(),
        }
    }
}

impl Host for Observer<'_> {
    fn any(&mut self, ty: Ty, function: FunctionId) -> Option<Value> {
        let mut coming = match &mut self.choices {
            Choices::Random(rng) => return Some(Value::Scalar(rng.u128(..2))),
            // What comes back from a pool holds addresses, which no observation tells.
            _ if self.program.functions[function].origin == Origin::Std => return None,
            Choices::Following(original) => original.iter().skip(self.trace.len()),
        };
        Some(self.content(ty, &mut || coming.next().map_or(POISON, |&(_, value)| Value::Scalar(value))))
    }

    fn compared(&mut self, _: Probe, _: BinaryOp, _: Numeric, left: u128, right: u128) {
        self.trace.extend(right.checked_sub(MARK).filter(|&number| number < MARK).map(|number| (number, left)));
    }
}

/// Also tells whether the run returned.
fn run(program: &Program, choices: Choices) -> (Trace, bool) {
    let mut observer = Observer { program, choices, trace: Trace::new() };
    let ended = Machine::new(program, Limits::default()).call(program.roots[0], &[], &mut observer);
    (observer.trace, ended.is_ok())
}

#[test]
fn every_run_of_a_program_is_a_run_of_its_rewrites() {
    let (mut observations, mut exact, mut lossy, mut whole_heap_runs) = (0, 0, 0, 0);
    for seed in seeds(0..200) {
        let text = generate(seed);
        let program = compile(&text);
        for method in Method::IN_ORDER {
            let rewritten =
                rewrite(&program, method, Deadline::NEVER).unwrap_or_else(|error| panic!("{seed}: {error}"));
            let plain = rewritten.program.under_prophecies();
            assert_eq!(plain.roots.len(), 1, "seed {seed}");
            validate(&plain).unwrap();
            (exact, lossy) = if rewritten.is_exact {
                (exact + 1, lossy)
            } else {
                (exact, lossy + u32::from(method != Method::Heap))
            };
            for choices in 0..4 {
                let (original, returned) = run(&program, Choices::Random(Rng::with_seed(choices)));
                let (trace, also_returned) = run(&plain, Choices::Following(&original));
                let agrees = match method {
                    Method::Heap if !also_returned => original.starts_with(&trace),
                    // A rewrite may go on past an `alias` that does not hold.
                    _ => trace.starts_with(&original) && (!returned || also_returned && trace == original),
                };
                assert!(agrees, "seed {seed}, {method:?}:\n{text}\noriginal:  {original:?}\nrewritten: {trace:?}");
                observations += original.len();
                whole_heap_runs += u32::from(method == Method::Heap && also_returned);
            }
        }
    }
    assert!(observations > 1000 && exact > 50 && lossy > 50 && whole_heap_runs > 50, "too little was tested");
}

/// Covers what the interpreter cannot: pools, and what the Horn clauses know of slots and nodes.
#[test]
fn no_view_proves_that_a_run_did_not_happen() {
    let z3 = aplomb_smt::Z3::installed().expect("the tests need Z3: run `cargo xtask test` or `aplomb setup`");
    let mut asked = 0;
    for seed in seeds(0..12) {
        let text = generate(seed);
        let (trace, _) = run(&compile(&text), Choices::Random(Rng::with_seed(seed)));
        let denied: Vec<_> = trace.iter().rev().take(3).collect();
        let deny = |line: &str| {
            let words: Vec<&str> = line.split(' ').collect();
            let is_here = |it: &&&(u128, u128)| words.get(3).is_some_and(|word| **word == (MARK + it.0).to_string());
            denied
                .iter()
                .find(is_here)
                .map_or(line.to_owned(), |it| format!("if _ then assert({} != {}) else ();", words[1], it.1))
        };
        let text = text.lines().map(deny).collect::<Vec<_>>().join("\n");
        let program = compile(&text);
        let denials = program.checks.iter().copied().filter(|check| check.kind == CheckKind::Assert).collect();
        for method in &Method::IN_ORDER[1..] {
            let rewritten = rewrite(&program, *method, Deadline::NEVER).unwrap().program.under_prophecies();
            for detail in Detail::worth_trying(&rewritten).into_iter().chain([Detail::Plain]) {
                for (check, answer) in aplomb_horn::prove(
                    &rewritten,
                    &denials,
                    &z3,
                    (Rounds::Quick, detail, aplomb_horn::Background::Loops),
                    &aplomb_work::Allowance::until(Deadline::NEVER),
                ) {
                    let line = program.sites[check.site].span.start.line;
                    assert!(answer.is_err(), "seed {seed}: {method:?} and {detail:?} prove line {line} of\n{text}");
                    assert!(!matches!(answer, Err(aplomb_horn::Reason::Internal(_))), "seed {seed}: {answer:?}");
                    asked += 1;
                }
            }
        }
    }
    assert!(asked > 20, "too little was tested");
}
