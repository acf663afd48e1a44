//! Replaces calls of the models' intrinsics by what they stand for.

use super::{Lowering, Outcome};
use crate::Unreadable;
use aplomb_ir::generic::{Callee, Property, TypeFact};
use aplomb_ir::*;

enum Meaning {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Cast(Cast),
    Call(Intrinsic),
    Raw(RawOperation),
}

fn meaning(name: &str) -> Option<Meaning> {
    use Meaning::{Binary, Call, Raw, Unary};
    let float = |function| Call(Intrinsic::Float(function));
    Some(match name {
        "neg" => Unary(UnaryOp::Neg),
        "not" => Unary(UnaryOp::Not),
        "count_ones" => Unary(UnaryOp::CountOnes),
        "leading_zeros" => Unary(UnaryOp::LeadingZeros),
        "trailing_zeros" => Unary(UnaryOp::TrailingZeros),
        "swap_bytes" => Unary(UnaryOp::SwapBytes),
        "reverse_bits" => Unary(UnaryOp::ReverseBits),
        "add" => Binary(BinaryOp::Add),
        "sub" => Binary(BinaryOp::Sub),
        "mul" => Binary(BinaryOp::Mul),
        "div" => Binary(BinaryOp::Div),
        "rem" => Binary(BinaryOp::Rem),
        "wrapping_add" => Binary(BinaryOp::WrappingAdd),
        "wrapping_sub" => Binary(BinaryOp::WrappingSub),
        "wrapping_mul" => Binary(BinaryOp::WrappingMul),
        "add_overflows" => Binary(BinaryOp::AddOverflows),
        "sub_overflows" => Binary(BinaryOp::SubOverflows),
        "mul_overflows" => Binary(BinaryOp::MulOverflows),
        "and" => Binary(BinaryOp::And),
        "or" => Binary(BinaryOp::Or),
        "xor" => Binary(BinaryOp::Xor),
        "shl" => Binary(BinaryOp::Shl),
        "shr" => Binary(BinaryOp::Shr),
        "eq" => Binary(BinaryOp::Eq),
        "ne" => Binary(BinaryOp::Ne),
        "lt" => Binary(BinaryOp::Lt),
        "le" => Binary(BinaryOp::Le),
        "gt" => Binary(BinaryOp::Gt),
        "ge" => Binary(BinaryOp::Ge),
        "cast" => Meaning::Cast(Cast::Numeric),
        "cast_bits" => Meaning::Cast(Cast::Bits),
        "cast_pointer" => Meaning::Cast(Cast::Pointer),
        "any" => Call(Intrinsic::Any),
        "observe" => Call(Intrinsic::Observe),
        "executing" => Call(Intrinsic::Executing { is_exact: false }),
        "computing" => Call(Intrinsic::Executing { is_exact: true }),
        "uninit" => Call(Intrinsic::Uninit),
        "print" => Call(Intrinsic::Print),
        "allocate" => Call(Intrinsic::Allocate),
        "box_new" => Call(Intrinsic::BoxNew),
        "subslice" => Call(Intrinsic::Subslice),
        "split_at" => Call(Intrinsic::SplitAt),
        "copy_into" => Call(Intrinsic::CopyInto),
        "seq_new" => Call(Intrinsic::SeqNew),
        "seq_repeat" => Call(Intrinsic::SeqRepeat),
        "seq_copy" => Call(Intrinsic::SeqCopy),
        "seq_insert" => Call(Intrinsic::SeqInsert),
        "seq_remove" => Call(Intrinsic::SeqRemove),
        "seq_append" => Call(Intrinsic::SeqAppend),
        "seq_split_off" => Call(Intrinsic::SeqSplitOff),
        "abs" => float(FloatFunction::Abs),
        "floor" => float(FloatFunction::Floor),
        "ceil" => float(FloatFunction::Ceil),
        "round" => float(FloatFunction::Round),
        "trunc" => float(FloatFunction::Trunc),
        "sqrt" => float(FloatFunction::Sqrt),
        "exp" => float(FloatFunction::Exp),
        "ln" => float(FloatFunction::Ln),
        "log2" => float(FloatFunction::Log2),
        "log10" => float(FloatFunction::Log10),
        "sin" => float(FloatFunction::Sin),
        "cos" => float(FloatFunction::Cos),
        "tan" => float(FloatFunction::Tan),
        "pow" => float(FloatFunction::Pow),
        "raw::cast" => Raw(RawOperation::Cast),
        "raw::transmute" => Raw(RawOperation::Transmute),
        "raw::offset" => Raw(RawOperation::Offset),
        "raw::distance" => Raw(RawOperation::Distance),
        "raw::order" => Raw(RawOperation::Order),
        "raw::address" => Raw(RawOperation::Address),
        "raw::at_address" => Raw(RawOperation::AtAddress),
        "raw::slice" => Raw(RawOperation::Slice),
        "raw::read" => Raw(RawOperation::Read),
        "raw::write" => Raw(RawOperation::Write),
        "raw::copy" => Raw(RawOperation::Copy),
        "raw::fill" => Raw(RawOperation::Fill),
        "raw::allocate" => Raw(RawOperation::Allocate),
        "seq_reserve" => Call(Intrinsic::Room(RoomOperation::Reserve)),
        "seq_capacity" => Call(Intrinsic::Room(RoomOperation::Capacity)),
        "seq_set_length" => Call(Intrinsic::Room(RoomOperation::SetLength)),
        _ => return None,
    })
}

fn type_fact(name: &str) -> Option<TypeFact> {
    Some(match name {
        "size_of" => TypeFact::Size,
        "min_size_of" => TypeFact::MinSize,
        "may_be_zero_sized" => TypeFact::MayBeZeroSized,
        "max_size_of" => TypeFact::MaxSize,
        "align_of" => TypeFact::Alignment,
        "is_plain" => TypeFact::IsPlain,
        "may_need_drop" => TypeFact::MayNeedDrop,
        _ => return None,
    })
}

impl Lowering<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        item: &ItemRef,
        (result, result_ty): (Place, Ty),
        args: Vec<Operand>,
        types: &[Ty],
    ) -> Outcome<()> {
        let type_arg = if let ItemRef::Direct(_, args) = item { args.first().copied() } else { None };
        let check =
            name.strip_prefix("check::").and_then(|name| CheckKind::ALL.into_iter().find(|kind| kind.name() == name));
        let call = |callee, args| StatementKind::Call { result: result.clone(), callee, args, site: None };
        let assign = |value| StatementKind::Assign(result.clone(), value);
        let statement = match (meaning(name), name, &args[..], type_arg) {
            (Some(Meaning::Unary(op)), _, [only], _) => assign(Rvalue::Unary(op, only.clone())),
            (Some(Meaning::Binary(op)), _, [left, right], _) => assign(Rvalue::Binary(op, left.clone(), right.clone())),
            (Some(Meaning::Cast(cast)), _, [only], _) => assign(Rvalue::Cast(cast, only.clone())),
            (Some(Meaning::Call(intrinsic)), ..) => call(Callee::Intrinsic(intrinsic), args),
            (Some(Meaning::Raw(operation)), ..) => call(Callee::Raw(operation), args),
            (_, _, [condition], _) if let Some(kind) = check => {
                StatementKind::Check { condition: condition.clone(), expected: true, kind, site: None }
            }
            (_, "assume", [condition], _) => StatementKind::Assume { condition: condition.clone(), expected: true },
            (_, "unreachable", ..) => return Ok(()),
            (_, "other_task", ..) => call(Callee::Supplied("another task".to_owned()), args),
            (_, "overflow_checks", ..) => call(Callee::Property(Property::OverflowChecks), args),
            (_, _, _, Some(ty)) if let Some(fact) = type_fact(name) => {
                call(Callee::Property(Property::OfType(fact, ty)), args)
            }
            (_, "same", [value], _) => assign(Rvalue::Use(value.clone())),
            (_, "forget", [value], _) => {
                StatementKind::Assign(self.body.add_local(types[0]).into(), Rvalue::Use(value.clone()))
            }
            (_, _, [pointer, rest @ ..], _) => {
                let target = match pointer.place() {
                    Some(pointer) => pointer.clone().deref(),
                    None => Place::from(self.temporary(types[0], Rvalue::Use(pointer.clone()))).deref(),
                };
                match (name, rest, self.kind(result_ty)) {
                    ("read", [], _) => assign(Rvalue::Use(Operand::Copy(target))),
                    ("write", [value], _) => StatementKind::Assign(target, Rvalue::Use(value.clone())),
                    ("overwrite", [Operand::Copy(source) | Operand::Move(source)], _) => {
                        StatementKind::Assign(target, Rvalue::Use(Operand::Copy(source.clone().deref())))
                    }
                    ("drop_in_place", [], _) => call(Callee::Drop, vec![Operand::Move(target)]),
                    ("discriminant", [], _) => assign(Rvalue::Discriminant(target)),
                    ("len", [], _) => assign(Rvalue::Length(target)),
                    ("dereference", [], TyKind::Ref(mutability, _)) => assign(Rvalue::Borrow(*mutability, target)),
                    _ => return Err(Unreadable(format!("it misuses the intrinsic `{name}`"))),
                }
            }
            _ => return Err(Unreadable(format!("it misuses the intrinsic `{name}`"))),
        };
        self.emit(statement);
        Ok(())
    }
}
