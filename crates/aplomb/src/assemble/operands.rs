//! Says why a check is unknown in terms of the source: "`width` may be 0".
//!
//! Dataflow knows which fact it lacks, but has only terms for values, with no names. So each sentence here states what a
//! failure of this kind means for this operation, which is true however the operands were computed.

use crate::report::wording;
use crate::sources::{Operand, Operation};
use aplomb_dataflow::Missing;
use aplomb_ir::CheckKind;

/// The methods of strings that take a position in bytes.
const CUTS: [&str; 9] =
    ["drain", "insert", "insert_str", "remove", "replace_range", "split_at", "split_at_mut", "split_off", "truncate"];

/// `None` if the operation is not one that fails in this way, as when the failure is in a macro's expansion.
pub fn claim(kind: CheckKind, operation: Option<&Operation>, missing: &Missing) -> Option<String> {
    // The bytes in the middle of a character in UTF-8.
    let cuts_character = matches!(missing, Missing::Bound(harmful) if harmful.low >= 0x80 && harmful.high == 0xBF);
    let Some(operation) = operation.filter(|it| kind != CheckKind::Range || !matches!(it, Operation::Macro { .. }))
    else {
        return (kind == CheckKind::Range && cuts_character)
            .then(|| "a string may be cut inside a character".to_owned());
    };
    Some(match (kind, operation) {
        (CheckKind::Overflow, Operation::Binary { left, operator, right }) => overflow(left, operator, right, missing),
        (CheckKind::Divide, Operation::Binary { right, .. }) => format!("`{}` may be 0", right.text),
        (CheckKind::Index, Operation::Index { base, index }) => {
            format!("`{}` may have nothing at `[{}]`", base.text, index.text)
        }
        (CheckKind::Range, Operation::Index { base, index }) if cuts_character => {
            format!("`{}` may cut `{}` inside a character", index.text, base.text)
        }
        (CheckKind::Range, Operation::Index { base, index }) => {
            format!("`{}` may be no valid range of `{}`", index.text, base.text)
        }
        (_, Operation::Method { receiver, name, args }) => method(kind, (&receiver.text, name, args), cuts_character),
        (CheckKind::Assert | CheckKind::Panic, Operation::Macro { name, args }) => {
            match (name.strip_prefix("debug_").unwrap_or(name), &args[..]) {
                ("assert", [condition, ..]) => format!("`{}` may be false", condition.text),
                ("assert_eq", [left, right, ..]) => format!("`{}` may differ from `{}`", left.text, right.text),
                ("assert_ne", [left, right, ..]) => format!("`{}` may equal `{}`", left.text, right.text),
                ("panic" | "unreachable" | "todo" | "unimplemented", _) => format!("this `{name}!` may be reached"),
                _ => return None,
            }
        }
        _ => return None,
    })
}

fn overflow(left: &Operand, operator: &str, right: &Operand, missing: &Missing) -> String {
    let (left_text, right_text) = (&left.text, &right.text);
    let claim = match operator.trim_end_matches('=') {
        "<<" | ">>" => return format!("`{right_text}` may be out of range as a number of bits to shift by"),
        "/" | "%" => return format!("`{left_text}` may be its type's minimum while `{right_text}` is -1"),
        "+" | "*" if right.is_literal => format!("`{left_text}` may be too large for `{operator} {right_text}`"),
        "+" | "*" if left.is_literal => format!("`{right_text}` may be too large for `{left_text} {operator}`"),
        "-" if right.is_literal => format!("`{left_text}` may be too small for `{operator} {right_text}`"),
        _ => format!("`{left_text} {operator} {right_text}` may overflow"),
    };
    match missing {
        Missing::Bound(harmful) if harmful.is_modest() => format!("{claim}, if a value is {}", harmful.text),
        _ => claim,
    }
}

fn method(kind: CheckKind, (receiver, name, args): (&str, &str, &[Operand]), cuts_character: bool) -> String {
    let call = format!("{name}({})", Vec::from_iter(args.iter().map(|arg| arg.text.as_str())).join(", "));
    let divides = name.split('_').any(|word| matches!(word, "div" | "rem" | "multiple"));
    match (kind, name, args) {
        (CheckKind::Unwrap, "unwrap" | "expect", _) => format!("`{receiver}` may be `None` or `Err`"),
        (CheckKind::Unwrap, "unwrap_err" | "expect_err", _) => format!("`{receiver}` may be `Ok`"),
        (CheckKind::Borrow, "borrow" | "borrow_mut", []) => format!("`{receiver}` may be borrowed already"),
        (CheckKind::Divide, _, [divisor]) if divides => format!("`{}` may be 0", divisor.text),
        (CheckKind::Range, ..) if cuts_character && CUTS.contains(&name) => {
            format!("`{call}` may cut `{receiver}` inside a character")
        }
        (CheckKind::Call, ..) => format!("`{receiver}.{call}` may panic"),
        _ => format!("`{receiver}.{call}` may end in {}", wording::failure(kind)),
    }
}
