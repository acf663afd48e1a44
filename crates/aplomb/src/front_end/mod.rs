//! From the user's path to the programs that the engines read.

mod imp;
mod input;
mod instantiate;
pub mod kani;
mod known_answers;
mod subject;
mod trust;

pub use input::{Input, input};
pub use subject::{Names, Subject, Unread};
pub use trust::Granted;

use crate::docs::Announcements;
use crate::failure::Failure;
use crate::report::Functions;
use crate::session::Session;
use aplomb_ir::generic::{Definition, ItemKind, Library};
use aplomb_ir::{Origin, Overflow, Program, TrustedCrate};
use aplomb_rustc::{Driver, Linked, Package, Preparing, StdSources};
use instantiate::instantiate;
pub use instantiate::no_such_function;
use std::path::Path;
use std::sync::Arc;

/// Reads every selected package that has one of the wanted entries. Only bad input is an error.
pub fn read(session: &Arc<Session>, names: &Names) -> Result<(Vec<Subject>, Vec<Unread>), Failure> {
    let (options, for_stage) = (&session.options, names.clone());
    if let Some(path) = options.imp_file().map(Path::to_owned) {
        let has_cargo_options = options.cargo != Default::default() || options.profile().is_some();
        if has_cargo_options || options.edition.is_some() || options.kani || options.overflow() == Overflow::Wrap {
            let problem = "is an .imp file, so Cargo's options, --edition, --kani and --overflow do not apply";
            return Err(Failure::BadInput(format!("`{}` {problem}", path.display())));
        }
        if !names.granted.is_empty() {
            return Err(Failure::BadInput("--trust and --assume do not apply to an .imp file".to_owned()));
        }
        let read = move |session: &Session| imp::read(&path, &session.options, for_stage);
        return match session.stage("the front end", session.deadline(), read) {
            Err(Failure::Unfinished(reason)) => Ok((Vec::new(), vec![Unread { package: None, reason }])),
            subject => Ok((vec![subject?], Vec::new())),
        };
    }
    if options.imp != Default::default() {
        return Err(Failure::BadInput("--alias and --check-null apply only to an .imp file".to_owned()));
    }
    let packages = match packages(session) {
        Err(Failure::Unfinished(reason)) => return Ok((Vec::new(), vec![Unread { package: None, reason }])),
        packages => packages?,
    };
    names.granted.check_names(&packages)?;
    let is_alone = packages.len() == 1;
    let (mut subjects, mut unread) = (Vec::new(), Vec::new());
    for package in packages.into_iter().map(Arc::new) {
        session.progress.step("Reading", &package.name);
        let (for_stage, names) = (package.clone(), names.clone());
        match session
            .stage("the front end", session.deadline(), move |session| one(session, for_stage, names, is_alone))
        {
            Ok(more) => subjects.extend(more),
            Err(Failure::Unfinished(reason)) => {
                let untested = session.driver().untested_compiler(&package).ok().flatten();
                let reason = Vec::from_iter([reason].into_iter().chain(untested)).join("; ");
                unread.push(Unread { package: Some(package), reason });
            }
            Err(bad_input) => return Err(bad_input),
        }
    }
    if unread.is_empty() {
        // A harness is known by its whole name, which may be longer than the user's.
        let has_entry = |name: &String| {
            subjects.iter().flat_map(|it| &it.names.entries).any(|it| aplomb_ir::path_ends_with(it, name))
        };
        let has_harness = |pattern: &String| {
            subjects.iter().flat_map(|it| &it.names.entries).any(|it| names.harnesses.matches(pattern, it))
        };
        if let Some(pattern) = names.harnesses.patterns.iter().find(|pattern| !has_harness(pattern)) {
            return Err(kani::no_harness(Some(pattern)));
        } else if let Some(name) = names.entries.iter().find(|name| !has_entry(name)) {
            return Err(if options.kani { kani::no_harness(Some(name)) } else { no_such_function("--entry", name) });
        } else if let Some(name) = names.any.iter().find(|name| !subjects.iter().any(|it| it.names.any.contains(name)))
        {
            return Err(no_such_function("--any", name));
        } else if options.kani && subjects.is_empty() {
            return Err(kani::no_harness(None));
        }
    }
    Ok((subjects, unread))
}

pub fn packages(session: &Session) -> Result<Vec<Package>, Failure> {
    let (options, driver) = (&session.options, session.driver());
    match input(options)? {
        Input::File(path) => {
            let package = Package::from_file(path, options.edition.as_deref().unwrap_or("2021"))?;
            Ok(vec![if options.kani { driver.with_kani(package)? } else { package }])
        }
        Input::Cargo(folder) => {
            session.progress.step("Compiling", "with Cargo");
            Ok(driver.cargo_packages(folder, options.selection())?)
        }
    }
}

/// The program of the same package for these entries, if there are any and it can be read.
pub fn with_entries(session: &Session, subject: &Subject, entries: Vec<String>) -> Option<Arc<Program>> {
    let package = subject.package.clone().filter(|_| !entries.is_empty())?;
    let names = Names { entries, granted: subject.granted.clone(), ..Names::default() };
    Some(one(session, package, names, false).ok()?.pop()?.program)
}

/// The package with all that it is linked to.
pub fn link(
    session: &Session,
    driver: Driver,
    package: &Package,
    trusted: Vec<TrustedCrate>,
) -> Result<Linked, Failure> {
    let announce = |work: Preparing| match work {
        Preparing::Models(compiler) => {
            session.progress.announce("Preparing", &format!("the models of the standard library, once for {compiler}"))
        }
        Preparing::StdSources => session.progress.announce("Preparing", "the code of `core` and `alloc`, once"),
        Preparing::Dependency(name) => session.progress.step("Reading", name),
    };
    Ok(driver.read(package, trusted, &known_answers::ALL, &announce)?)
}

/// The package, with those of `names` that it defines: nothing if it has none of the entries, and under `--kani` one
/// subject for each group of harnesses.
fn one(
    session: &Session,
    package: Arc<Package>,
    mut names: Names,
    mut is_alone: bool,
) -> Result<Vec<Subject>, Failure> {
    let mut granted = names.granted_by_package.remove(&package.name).unwrap_or_default();
    granted.check_names(std::slice::from_ref(&package))?;
    granted.add(&names.granted);
    let driver = Driver { reads_std_sources: true, ..session.driver() };
    let Linked { library, std_sources, mut warnings } =
        link(session, driver, &package, granted.read_crates(session, &package)?)?;
    let (functions, documented) = (count_functions(&library), Announcements::read(&library));
    let examples = aplomb_rustc::example_texts(&library.files);
    warnings.extend(session.driver().untested_compiler(&package)?);
    let (name, root, documented) = (package.name.clone(), package.root.clone(), Arc::new(documented));
    let (package, program, harness) = (Some(package), Arc::default(), None);
    let blank = Subject {
        name,
        root,
        package,
        program,
        functions,
        documented,
        names: Names::default(),
        granted,
        harness,
        obligations: Default::default(),
        lacks_std_sources: std_sources == StdSources::Missing,
        warnings,
    };
    if session.options.kani {
        return kani::subjects(session, &library, &names, blank);
    }
    if let Some(entries) = names.configured.remove(&blank.name).filter(|_| names.entries.is_empty()) {
        (names.entries, is_alone) = (entries, is_alone || names.any.is_empty());
    }
    let Some((mut program, names)) = instantiate(session, &blank, library, names, is_alone)? else {
        return Ok(Vec::new());
    };
    program.api.examples = examples;
    Ok(vec![Subject { program: Arc::new(program), names, ..blank }])
}

fn count_functions(library: &Library) -> Functions {
    let mut functions = Functions::default();
    let items = library.items.iter().filter(|item| item.origin == Origin::Package);
    for item in items.filter(|item| matches!(item.kind, ItemKind::Function { .. } | ItemKind::Closure)) {
        match &item.definition {
            Definition::Absent => continue,
            Definition::Body(_) => functions.read += 1,
            Definition::Unreadable { reason, .. } => tracing::info!(function = item.name, reason, "unread"),
        }
        functions.total += 1;
    }
    functions
}
