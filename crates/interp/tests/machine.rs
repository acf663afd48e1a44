//! How runs end, on programs built by hand. The tests under `crates/aplomb/tests/run` cover the language.

use aplomb_interp::{ArgumentError, Failure, Limits, Silent, Stop, Stuck, evaluate_constant, run_with_text};
use aplomb_ir::*;

const FIRST: FunctionId = FunctionId::from_raw_unchecked(0);

/// One block that then returns.
fn add(program: &mut Program, mut body: Body, statements: Vec<StatementKind>) -> FunctionId {
    statements.into_iter().for_each(|statement| body.push(BlockId::START, statement));
    body.blocks[BlockId::START].terminator = Terminator::Return;
    program.functions.push(Function { name: "f".into(), origin: Origin::Package, body })
}

fn program_of(body: Body, statements: Vec<StatementKind>) -> Program {
    let mut program = Program { pointer_bits: 64, ..Program::default() };
    add(&mut program, body, statements);
    program
}

fn call(callee: Callee, site: Option<usize>) -> StatementKind {
    StatementKind::Call { result: Local::RESULT.into(), callee, args: Vec::new(), site: site.map(SiteId::new) }
}

fn run(program: &Program, args: &[&str]) -> Result<Result<String, Stop>, ArgumentError> {
    let args: Vec<String> = args.iter().map(|&arg| arg.into()).collect();
    run_with_text(program, FIRST, &args, Limits { fuel: 10_000, depth: 100, ..Limits::default() }, &mut Silent)
}

fn stuck(program: &Program) -> Stuck {
    match run(program, &[]) {
        Ok(Err(Stop::Stuck(stuck))) => stuck,
        other => panic!("the run ended with {other:?}"),
    }
}

#[test]
fn a_failure_belongs_to_the_innermost_site() {
    let unit = || Body::new(&[], Ty::UNIT);
    let calls = |callee, site| vec![call(Callee::Function(FunctionId::new(callee)), site)];
    let mut program = program_of(unit(), calls(1, Some(7)));
    add(&mut program, unit(), calls(2, Some(8)));
    add(&mut program, unit(), calls(3, None));
    let (condition, kind) = (Operand::boolean(false), CheckKind::Range);
    add(&mut program, unit(), vec![StatementKind::Check { condition, expected: true, kind, site: None }]);
    let failure = Failure { kind, sites: vec![SiteId::new(8), SiteId::new(7)] };
    assert_eq!(failure.check(), Some(CheckId { site: SiteId::new(8), kind }));
    assert_eq!(run(&program, &[]), Ok(Err(Stop::Failed(failure))));
}

#[test]
fn limits_end_a_run() {
    let mut program = program_of(Body::new(&[], Ty::UNIT), vec![call(Callee::Function(FIRST), None)]);
    assert_eq!(stuck(&program), Stuck::TooDeep);

    program.functions[FIRST].body = Body::new(&[], Ty::UNIT);
    program.functions[FIRST].body.blocks[BlockId::START].terminator = Terminator::Goto(BlockId::START);
    assert_eq!(stuck(&program), Stuck::OutOfFuel);

    let length = program.types.intern(TyKind::Const(1 << 50));
    let array = program.types.intern(TyKind::Array(Ty::U8, length));
    program.functions[FIRST].body.add_local(array);
    assert_eq!(stuck(&program), Stuck::OutOfMemory);
}

#[test]
fn what_the_interpreter_cannot_know_is_no_failure() {
    let says = |statement| stuck(&program_of(Body::new(&[], Ty::U8), vec![statement])).to_string();
    let [zero, one] = [0, 1].map(|value| Operand::scalar(Ty::U8, value));
    let difference = StatementKind::Assign(Local::RESULT.into(), Rvalue::Binary(BinaryOp::Sub, zero, one));
    assert_eq!(says(difference), "an exact operation overflows in `f`");
    let assumption = StatementKind::Assume { condition: Operand::boolean(true), expected: false };
    assert_eq!(says(assumption), "an assumption does not hold in `f`");
    assert_eq!(says(call(Callee::Intrinsic(Intrinsic::Any), None)), "`f` needs an arbitrary value");

    let mut program = program_of(Body::new(&[], Ty::U8), vec![call(Callee::External(ExternalId::new(0)), None)]);
    program.externals.push(External::new(ExternalKind::Unmodelled, "g".into(), true));
    assert_eq!(stuck(&program).to_string(), "no model for `g`");
}

#[test]
fn a_constant_may_refer_to_its_own_locals() {
    let mut program = Program::default();
    let reference = program.types.intern(TyKind::Ref(Mutability::Shared, Ty::U8));
    let mut body = Body::new(&[], reference);
    let local = body.add_local(Ty::U8);
    let statements = vec![
        StatementKind::Assign(local.into(), Rvalue::Use(Operand::scalar(Ty::U8, 9))),
        StatementKind::Assign(Local::RESULT.into(), Rvalue::Borrow(Mutability::Shared, local.into())),
    ];
    let constant = add(&mut program, body, statements);
    assert_eq!(evaluate_constant(&program, constant), Some(Value::Pointer(Value::Scalar(9).into())));
}

#[test]
fn arguments_are_read_from_text() {
    let mut program = Program::default();
    let byte = program.types.intern(TyKind::Int(IntTy { signed: true, width: Width::Bits(8) }));
    let bytes = program.types.intern(TyKind::Slice(byte));
    let ty = program.types.intern(TyKind::Ref(Mutability::Shared, bytes));
    let identity = StatementKind::Assign(Local::RESULT.into(), Rvalue::Use(Operand::Copy(Local::new(1).into())));
    add(&mut program, Body::new(&[ty], ty), vec![identity]);
    assert_eq!(run(&program, &["[-128, 0x7f,]"]), Ok(Ok("[-128, 127]".into())));
    assert_eq!(run(&program, &["[128]"]).unwrap_err().to_string(), "`128` is not a value of type `i8`");
    assert!(matches!(run(&program, &[]), Err(ArgumentError::Count { expected: 1, given: 0, .. })));
}
