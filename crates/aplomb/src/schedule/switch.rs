//! What `APLOMB_COMPILED_SEARCH` asks for.

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Switch {
    Off,
    WhereItPays,
    /// Attack the proofs too, whatever that costs.
    Audit,
}

impl Switch {
    pub fn read() -> Switch {
        match std::env::var("APLOMB_COMPILED_SEARCH").as_deref() {
            Ok("off") => Switch::Off,
            Ok("audit") => Switch::Audit,
            _ => Switch::WhereItPays,
        }
    }
}
