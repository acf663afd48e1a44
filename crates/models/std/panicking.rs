/// Which macro failed, as `assert_eq!` and its kin tell the function that panics.
pub enum AssertKind {
    Eq,
    Ne,
    Match,
}
