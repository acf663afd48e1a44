//! Overflow checks that a crate's dump shows, but that another crate's settings decide.
//!
//! rustc decides on an overflow check when it makes machine code. For generic and inline functions, it does that in
//! whichever crate uses them, and crates may share the result. So `u8::pow` has a check or not by the setting of a crate
//! that we cannot name, and a dependency that was compiled with checks may lose them in another crate. Where the
//! crates of a build differ, we allow for both: outside the package, an overflow may fail, and it may wrap.

use aplomb_ir::generic::{Callee, Definition, Library, Property};
use aplomb_ir::*;

pub fn allow_both(library: &mut Library) {
    for item in &mut library.items {
        let Definition::Body(body) = &mut item.definition else { continue };
        match item.origin {
            Origin::Package => {}
            Origin::Std => forget_whether_std_checks(body),
            Origin::Dependency => {
                forget_whether_std_checks(body);
                make_checks_optional(body, &whether_it_is_checked());
                let_arithmetic_wrap(body, &library.types);
            }
        }
    }
}

/// For a body of `core`, which is dumped without overflow checks but for those that it inherits from its user. False if
/// it has checks of both kinds: that of a signed division is made in every build.
pub(super) fn inherit_checks(body: &mut Body<Callee>, types: &Types) -> bool {
    let (mut divides, mut may_inherit) = (false, false);
    for statement in body.statements() {
        let StatementKind::Assign(result, value) = statement else { continue };
        let is_unsigned = result.as_local().is_some_and(|local| {
            matches!(types[body.locals[local].ty], TyKind::Int(IntTy { signed: false, .. }) | TyKind::Float(_))
        });
        use BinaryOp::*;
        match value {
            Rvalue::Binary(Div | Rem, ..) if !is_unsigned => divides = true,
            Rvalue::Binary(AddOverflows | SubOverflows | MulOverflows | Shl | Shr, ..) => may_inherit = true,
            Rvalue::Unary(UnaryOp::Neg, _) => may_inherit = true,
            _ => {}
        }
    }
    if !divides {
        make_checks_optional(body, &Callee::Property(Property::OverflowChecks));
        let_arithmetic_wrap(body, types);
    }
    !(divides && may_inherit)
}

/// Gives any `bool`. The interpreter stops at it, so no counterexample rests on one answer.
fn whether_it_is_checked() -> Callee {
    let what = "overflow checks that the profile turns on in some crates and off in others".to_owned();
    Callee::Unsupported { what, mentions: Vec::new() }
}

fn forget_whether_std_checks(body: &mut Body<Callee>) {
    for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
        if let StatementKind::Call { callee: callee @ Callee::Property(Property::OverflowChecks), .. } =
            &mut statement.kind
        {
            *callee = whether_it_is_checked();
        }
    }
}

/// Turns `check(fits); rest` into `if !fits { check(!is_on()) } rest`.
fn make_checks_optional(body: &mut Body<Callee>, is_on: &Callee) {
    let is_overflow_check = |statement: &Statement<Callee>| {
        matches!(statement.kind, StatementKind::Check { kind: CheckKind::Overflow, .. })
    };
    for block in body.blocks.indices().collect::<Vec<_>>() {
        // From the last, so that each `rest` is done already.
        while let Some(position) = body.blocks[block].statements.iter().rposition(is_overflow_check) {
            let statements = body.blocks[block].statements.split_off(position + 1);
            let Some(StatementKind::Check { condition, expected, kind, site }) =
                body.blocks[block].statements.pop().map(|check| check.kind)
            else {
                unreachable!("the block now ends in the check");
            };
            let terminator = body.blocks[block].terminator.clone();
            let rest = body.blocks.push(Block { statements, terminator });

            let (overflowed, is_checked) = (body.add_block(), Place::from(body.add_local(Ty::BOOL)));
            let (result, callee) = (is_checked.clone(), is_on.clone());
            body.push(overflowed, StatementKind::Call { result, callee, args: Vec::new(), site });
            body.push(
                overflowed,
                StatementKind::Check { condition: Operand::Copy(is_checked), expected: false, kind, site },
            );
            body.blocks[overflowed].terminator = Terminator::Goto(rest);

            let (then, otherwise) = if expected { (rest, overflowed) } else { (overflowed, rest) };
            body.blocks[block].terminator = Terminator::branch(condition, then, otherwise);
        }
    }
}

/// An exact operation promises that its result fits, which the check before it no longer ensures.
fn let_arithmetic_wrap(body: &mut Body<Callee>, types: &Types) {
    for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
        if let StatementKind::Assign(result, Rvalue::Binary(op, ..)) = &mut statement.kind
            && result.as_local().is_some_and(|local| matches!(types[body.locals[local].ty], TyKind::Int(_)))
        {
            *op = match *op {
                BinaryOp::Add => BinaryOp::WrappingAdd,
                BinaryOp::Sub => BinaryOp::WrappingSub,
                BinaryOp::Mul => BinaryOp::WrappingMul,
                other => other,
            };
        }
    }
}
