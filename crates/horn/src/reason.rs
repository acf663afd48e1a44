//! Why a check is not proved, in words for the user.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    /// The check is a call of code that we cannot see.
    #[error("{}", .0.reason())]
    Unseen(aplomb_ir::External),
    /// The clauses have no solution. They leave things out, so the failure need not be real.
    #[error("the Horn clauses allow a failure from `{0}`")]
    MayFail(String),
    #[error("the Horn solver found no invariant within its budget (see --effort)")]
    Budget,
    #[error("the Horn solver had stopped making progress before it got to this check (see --effort)")]
    NotReached,
    #[error("the Horn solver {0}")]
    Deadline(aplomb_ir::Limit),
    #[error("`{0}` is too large for Horn clauses")]
    TooLarge(String),
    #[error("unsupported in Horn clauses: memory that may be changed under a second name")]
    Aliasing,
    #[error("Horn clauses cannot follow a `&mut` that unseen code may keep ({})", .0.reason())]
    KeptBorrow(aplomb_ir::External),
    #[error("unsupported in Horn clauses: a place is read while a call's argument borrows it")]
    TwoPhaseBorrow,
    #[error("unsupported in Horn clauses: a loop with two ways in, in `{0}`")]
    Irreducible(String),
    #[error("Z3 gave an invariant that could not be confirmed")]
    Unconfirmed,
    #[error("Z3 gave up on the Horn clauses ({0})")]
    GaveUp(String),
    #[error(transparent)]
    Solver(#[from] aplomb_smt::Error),
    #[error("internal error in the Horn clauses of `{0}`")]
    Internal(String),
}

impl Reason {
    /// Whether more work, or another setting of the solver, might prove the check.
    pub fn may_be_overcome(&self) -> bool {
        matches!(
            self,
            Reason::Budget
                | Reason::NotReached
                | Reason::Deadline(_)
                | Reason::Unconfirmed
                | Reason::GaveUp(_)
                | Reason::Solver(_)
        )
    }
}
