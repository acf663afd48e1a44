//! What each kind of check and each cause of `unknown` means, and what the user can do next.

use super::CauseKind;
use aplomb_ir::CheckKind;

pub struct Explanation {
    pub meaning: &'static str,
    pub advice: &'static str,
}

pub fn failure(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Overflow => "an arithmetic overflow",
        CheckKind::Divide => "a division by zero",
        CheckKind::Index => "an index out of bounds",
        CheckKind::Range => "an invalid range",
        CheckKind::Unwrap => "a failed unwrap",
        CheckKind::Assert => "a failed assertion",
        CheckKind::Panic => "an explicit panic",
        CheckKind::Borrow => "a conflicting `RefCell` borrow",
        CheckKind::Call => "a panic inside this call",
        CheckKind::Alias => "an `alias` that does not hold",
        CheckKind::Null => "a use of `null`",
    }
}

/// The usual repair, in a few words.
pub fn fix(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Overflow => "use a `checked_`, `saturating_` or `wrapping_` operation",
        CheckKind::Divide => "test the divisor, or use `checked_div`",
        CheckKind::Index => "use `get`, or compare with `len()` first",
        CheckKind::Range => "use `get(..)`, or test the ends first",
        CheckKind::Unwrap => "pass it on with `?`, or handle it",
        CheckKind::Assert | CheckKind::Panic => "return an error, or keep this case from arising",
        CheckKind::Borrow => "end the other borrow sooner, or use `try_borrow_mut`",
        CheckKind::Call => "meet the callee's conditions",
        CheckKind::Alias => "correct or remove the annotation",
        CheckKind::Null => "test the reference with `ifnull`",
    }
}

/// In a few words, for the checks of which nothing is known but this cause.
pub fn way_out(cause: CauseKind) -> &'static str {
    match cause {
        CauseKind::NoModel => "`--any NAME`, or `// aplomb: accept(call) REASON`",
        CauseKind::Unsupported => "use a supported form, or `// aplomb: accept(KIND) REASON`",
        CauseKind::Unread => "move its logic into a plain function, or accept it; `--all` says what was not read",
        CauseKind::Budget => "raise `--effort`, or start further in with `--entry`",
        CauseKind::Unfinished => "give it more time; `--all` says which limit stopped it",
        CauseKind::NoProver => "add `dataflow` to `--engines`",
        CauseKind::Internal => "please report it",
        _ => "`aplomb explain` has advice for each cause",
    }
}

pub fn of_kind(kind: CheckKind) -> Explanation {
    let (meaning, advice) = match kind {
        CheckKind::Overflow => (
            "A result does not fit its type, or a shift is by too many bits. A debug build panics; a release build wraps.",
            "Say what should happen, with `checked_add`, `saturating_add`, `wrapping_add` or their kin; or compute in a \
             wider type. `--release` shows only what can panic in a release build.",
        ),
        CheckKind::Divide => (
            "The divisor of `/` or `%` is zero, which panics in every build.",
            "Test it first, use `checked_div`, or give it a `NonZero` type.",
        ),
        CheckKind::Index => (
            "An index is not below the length, or a key is not in its map.",
            "Use `get`, or an iterator; or compare the index with `len()` first.",
        ),
        CheckKind::Range => (
            "A range ends before it starts or after its slice does, or cuts a string inside a character.",
            "Use `get(start..end)` or `split_at_checked`. In a string, test `is_char_boundary`.",
        ),
        CheckKind::Unwrap => (
            "`unwrap`, `expect` or one of their kin meets the other variant.",
            "Pass it on with `?`, or handle it with `let … else` or `unwrap_or`.",
        ),
        CheckKind::Assert => (
            "An `assert!`, `assert_eq!` or `debug_assert!` is false.",
            "If it guards an argument, return an error or take a type that rules the case out. If it states what should \
             always hold, the counterexample shows a bug before it.",
        ),
        CheckKind::Panic => (
            "A run reaches `panic!`, `unreachable!`, `todo!` or the like.",
            "Follow the counterexample to see how, and return an error there.",
        ),
        CheckKind::Borrow => (
            "A `RefCell` is borrowed while a conflicting borrow lives. Two arguments may be one cell.",
            "End the first borrow sooner, or use `try_borrow` and `try_borrow_mut`.",
        ),
        CheckKind::Call => (
            "A function outside the package panics on these arguments, or aplomb cannot see into it.",
            "Meet the conditions in its `# Panics` section, or use a variant that returns an error. If you trust its \
             crate, name that in `--trust`; `--any` does the like for one function.",
        ),
        CheckKind::Alias => (
            "In .imp, the two sides of an `alias` differ.",
            "Correct or remove it; aplomb needs few. `--alias trust` takes each as true.",
        ),
        CheckKind::Null => (
            "In .imp, `null` is read or written through.",
            "Test the reference with `ifnull`. Without `--check-null` such a run only ends.",
        ),
    };
    Explanation { meaning, advice }
}

pub fn of_cause(cause: CauseKind) -> Explanation {
    let (meaning, advice) = match cause {
        CauseKind::NoModel => (
            "The function is in a part of the standard library without a model, or in a large dependency.",
            "If you trust its crate to panic only where its docs say so, name that in `--trust`; `--any` takes one function \
             as harmless. If a check rests on its result, test that result before using it.",
        ),
        CauseKind::Unsupported => (
            "aplomb takes the result of a transmute, a union's field or a read through a raw pointer as arbitrary.",
            "Use a safe equivalent such as `from_ne_bytes`, or test the value afterwards.",
        ),
        CauseKind::Unread => (
            "A function has a form that aplomb cannot read, such as inline assembly; or reading did not finish.",
            "Move the logic into a plain function. If the time ran out, raise `--timeout`.",
        ),
        CauseKind::CallerCode => (
            "A closure or trait method of the caller's may return anything, and need not obey its trait's laws. \
             And the caller may choose a type of std, such as an integer, whose operators panic.",
            "Test what it returns, as with `n.min(buffer.len())`; or seal the trait.",
        ),
        CauseKind::SharedMemory => (
            "A value in a lock, a cell or a static may change between two reads. So may one that was lent to code which aplomb \
             cannot follow.",
            "Read it once into a variable, and test that.",
        ),
        CauseKind::Float => (
            "The provers know nothing of a float but what a cast to an integer keeps.",
            "Bound the integer after the cast, with `min` or `clamp`.",
        ),
        CauseKind::Summary => {
            ("Only simple bounds are kept across such a call.", "Split the function, or test its result.")
        }
        CauseKind::NoBound => (
            "No failing run was found, but one may need a huge input, as a counter that overflows after 2^64 steps does.",
            "Use a saturating or wrapping operation, or a narrower type for the input. Make a field private if only the \
             package should set it. `--assume counters` takes it that no 64-bit counter wraps.",
        ),
        CauseKind::NoRelation => (
            "The check holds only if several values stay related, perhaps in a way that is not linear.",
            "`aplomb analyze --analysis relations` shows what is known. Test the relation near its use, or iterate \
             rather than index. `aplomb translate --goals` lets you prove it in Lean, and `--proofs` counts that.",
        ),
        CauseKind::Path => (
            "Neither a run to the panic nor a reason against one was found.",
            "Let the types rule the case out, or return an error there. A harness under `--kani` can state a precondition.",
        ),
        CauseKind::Budget => (
            "An engine used up its count of steps, or the run its memory.",
            "The reason says which. Raise `--effort` or `--memory`, or start from a smaller function with `--entry`.",
        ),
        CauseKind::Unfinished => (
            "The run's time was over, or a solver stopped.",
            "The reason says which. Raise `--timeout`, or split the run with `--shard`.",
        ),
        CauseKind::NotReplayed => (
            "A refutation counts only if the compiled code panics at the same place.",
            "The reason says what it did. On a system that cannot confine a run, allow it with `--unconfined`. Otherwise see \
             that `cargo build` works; if it does, a model may be wrong, so please report it.",
        ),
        CauseKind::NoProver => ("Search alone can only refute.", "Add `dataflow` or `horn` to `--engines`."),
        CauseKind::Excluded => (
            "An `exclude` in the manifest matches the check, so it does not count for the exit status.",
            "Remove the exclusion to have every engine try it.",
        ),
        CauseKind::Internal => (
            "Part of aplomb failed, and its results were dropped. This says nothing about your code.",
            "Please report it, with the reason and the code.",
        ),
    };
    Explanation { meaning, advice }
}
