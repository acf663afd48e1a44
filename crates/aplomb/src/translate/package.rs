//! One package, from its source to pure functions.

use crate::failure::Failure;
use crate::front_end;
use crate::session::Session;
use aplomb_borrows::Translation;
use aplomb_ir::parametric::Parametric;
use aplomb_rustc::Package;
use std::sync::Arc;

pub const STAGE: &str = "the translation";

pub struct Translated {
    pub package: Arc<Package>,
    pub source: Parametric,
    pub translation: Translation,
}

pub fn run(session: &Session, package: Arc<Package>, describes_loops: bool) -> Result<Translated, Failure> {
    // The generated names must not depend on whether std's sources are installed.
    let library = front_end::link(session, session.driver(), &package, Vec::new())?.library;
    let (docs, deadline) = (crate::docs::by_name(&library), session.deadline());
    let (overflow, measure) = (session.driver().overflow_in(&package), |ty: &_| session.driver().measure(&package, ty));
    let options = aplomb_mono::Options { overflow, compiler: Some(&measure), ..Default::default() };
    let source = aplomb_mono::parametrize(library, &options, deadline).map_err(|_| Failure::timeout(STAGE))?;
    // The rest of the time is for simplifying what has been translated by then.
    let deadline = aplomb_ir::Deadline::after(deadline.remaining() / 2);
    let options =
        aplomb_borrows::Options { docs, describes_loops, checks_invariants: cfg!(debug_assertions), deadline };
    let translation = aplomb_borrows::translate(&source, &options);
    Ok(Translated { package, source, translation })
}
