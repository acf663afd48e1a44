//! Whether the user's compiled code may run on this system, and what the report says of that.

pub enum NativeRuns {
    Confined,
    /// The system cannot confine them, for this reason, and the user has allowed them all the same.
    Unconfined(String),
    /// The system cannot confine them, for this reason.
    Forbidden(String),
}

impl NativeRuns {
    pub fn on_this_system(allows_unconfined: bool) -> NativeRuns {
        match aplomb_process::can_confine() {
            Ok(()) => NativeRuns::Confined,
            Err(reason) if allows_unconfined => NativeRuns::Unconfined(reason.to_string()),
            Err(reason) => NativeRuns::Forbidden(reason.to_string()),
        }
    }

    pub fn are_allowed(&self) -> bool {
        !matches!(self, NativeRuns::Forbidden(_))
    }

    /// An error if nothing may run.
    pub fn must_be_confined(&self) -> Result<bool, String> {
        match self {
            NativeRuns::Confined => Ok(true),
            NativeRuns::Unconfined(_) => Ok(false),
            NativeRuns::Forbidden(_) => {
                Err("the compiled program was not run, as this system cannot confine it; see --unconfined".to_owned())
            }
        }
    }

    /// For a report in which a counterexample was due to be replayed.
    pub fn warning(&self) -> Option<String> {
        let (reason, consequence) = match self {
            NativeRuns::Confined => return None,
            NativeRuns::Unconfined(reason) => (reason, "counterexamples ran with all your rights"),
            NativeRuns::Forbidden(reason) => {
                (reason, "no counterexample was run; --unconfined runs them with all your rights")
            }
        };
        Some(format!("this system cannot confine a native run ({reason}), so {consequence}"))
    }
}
