//! Why the run of a body ends without a translation.

use aplomb_ir::Ty;

#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// Described for the user.
    Unsupported(String),
    /// It met a borrow that had ended. rustc accepted the code, so we have lost track.
    Imprecise,
    /// It lets go of memory that has no value yet.
    Uninitialized,
    /// It moves or replaces a borrow that was taken to stay in place, of this type if that is known.
    Moved(Option<Ty>),
    /// A borrow that it was lent cannot go back before one that it lent has: the two ports, in that order.
    Entangled(usize, usize),
}

pub type Step<T = ()> = Result<T, Stop>;

pub fn unsupported<T>(what: impl Into<String>) -> Step<T> {
    Err(Stop::Unsupported(format!("unsupported: {}", what.into())))
}

impl Stop {
    pub fn reason(&self) -> String {
        match self {
            Stop::Unsupported(reason) => reason,
            Stop::Imprecise | Stop::Entangled(..) => "aplomb loses track of its borrows",
            Stop::Uninitialized => "unsupported: memory that is not initialized",
            Stop::Moved(_) => "unsupported: moving a mutable borrow from behind another, in this way",
        }
        .to_owned()
    }
}
