//! One package, from its source to pure functions.

use crate::failure::Failure;
use crate::front_end;
use crate::session::Session;
use aplomb_borrows::Translation;
use aplomb_ir::parametric::Parametric;
use aplomb_ir::{Deadline, Origin, SiteId};
use aplomb_mono::functions_named;
use aplomb_pure::lean::Printer;
use aplomb_rustc::Package;
use std::sync::Arc;

pub const STAGE: &str = "the translation";

/// The functions that the user names.
#[derive(Clone, Default)]
pub struct Selection {
    /// None stands for all.
    pub entries: Vec<String>,
    pub opaque: Vec<String>,
}

pub struct Translated {
    pub package: Arc<Package>,
    pub source: Parametric,
    pub translation: Translation,
    /// The names of the selection that this package knows.
    pub found: Selection,
    options: aplomb_borrows::Options,
}

impl Translated {
    /// After copies have been added to the source.
    pub fn translate_again(&mut self, session: &Session, assumed_site: SiteId) {
        self.options.assumed_site = Some(assumed_site);
        self.translation = translate(session, &self.source, &mut self.options);
    }

    pub fn printer(&self) -> Printer<'_> {
        let Translation { module, exported, outcomes, .. } = &self.translation;
        let whole: Vec<_> = outcomes.iter().flatten().copied().collect();
        Printer::new(module, &self.package.name, exported, &whole)
    }
}

pub fn run(
    session: &Session,
    package: Arc<Package>,
    selection: &Selection,
    describes_loops: bool,
) -> Result<Translated, Failure> {
    // The generated names must not depend on whether std's sources are installed.
    let library = front_end::link(session, session.driver(), &package, Vec::new())?.library;
    let (docs, deadline) = (crate::docs::by_name(&library), session.deadline());
    let (overflow, measure) = (session.driver().overflow_in(&package), |ty: &_| session.driver().measure(&package, ty));
    let named = |name: &String| {
        let own = functions_named(&library, name, Origin::Package);
        if own.is_empty() { functions_named(&library, name, Origin::Dependency) } else { own }
    };
    let (mut found, opaque) = (selection.clone(), selection.opaque.iter().flat_map(named).collect());
    found.entries.retain(|name| !functions_named(&library, name, Origin::Package).is_empty());
    found.opaque.retain(|name| !named(name).is_empty());
    let entries = selection.entries.clone();
    let options = aplomb_mono::Options { overflow, entries, compiler: Some(&measure), ..Default::default() };
    let source = aplomb_mono::parametrize(library, &options, deadline).map_err(|_| Failure::timeout(STAGE))?;
    let (assumed_site, checks_invariants) = (None, cfg!(debug_assertions));
    let mut options =
        aplomb_borrows::Options { docs, opaque, describes_loops, checks_invariants, assumed_site, deadline };
    let translation = translate(session, &source, &mut options);
    Ok(Translated { package, source, translation, found, options })
}

fn translate(session: &Session, source: &Parametric, options: &mut aplomb_borrows::Options) -> Translation {
    // The rest of the time is for simplifying what has been translated by then.
    options.deadline = Deadline::after(session.deadline().remaining() / 2);
    aplomb_borrows::translate(source, options)
}
