//! From the user's path to the programs that the engines read.

mod imp;
pub mod kani;
mod known_answers;
mod trust;

pub use trust::Granted;

use crate::cli::CommonArgs;
use crate::docs::Announcements;
use crate::failure::Failure;
use crate::report::Functions;
use crate::session::Session;
use aplomb_ir::generic::{Definition, ItemKind, Library, StandaloneType};
use aplomb_ir::{FileId, Origin, Overflow, Program, TrustedCrate};
use aplomb_mono::Options;
use aplomb_rustc::{Driver, Linked, Package, Preparing, StdSources};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A package or a single file that has been read.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    /// The folder to which reports give paths.
    pub root: PathBuf,
    /// Absent for `.imp`, which has no compiler.
    pub package: Option<Arc<Package>>,
    pub program: Arc<Program>,
    pub functions: Functions,
    pub documented: Arc<Announcements>,
    /// Those of the user's names that apply to it.
    pub names: Names,
    /// With only the crates that it is built with.
    pub granted: Granted,
    /// Present if all its checks together decide one claim about a Kani harness.
    pub harness: Option<kani::Harness>,
    pub obligations: kani::Obligations,
    pub lacks_std_sources: bool,
    pub warnings: Vec<String>,
}

impl Subject {
    /// The folder from which tools are given paths: the current one if the code is under it, so that a run from the
    /// root of a repository gives paths from there.
    pub fn base(&self) -> PathBuf {
        let root = self.package.as_ref().map_or(&*self.root, |package| package.workspace_root());
        std::env::current_dir().ok().filter(|here| root.starts_with(here)).unwrap_or_else(|| root.to_owned())
    }

    /// As reports give it.
    pub fn file_name(&self, file: FileId) -> String {
        file_name(&self.root, &self.program.files[file])
    }
}

pub fn file_name(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A package, or the whole input, that the front end could not finish.
pub struct Unread {
    pub package: Option<Arc<Package>>,
    pub reason: String,
}

/// The functions that `--entry`, `--harness` and `--any` name, and what is trusted and assumed.
#[derive(Clone, Default)]
pub struct Names {
    pub entries: Vec<String>,
    pub harnesses: kani::Filter,
    pub any: Vec<String>,
    /// The entries that packages' settings name, which `entries` overrides.
    pub configured: BTreeMap<String, Vec<String>>,
    /// For every package.
    pub granted: Granted,
    /// What each package's own settings add.
    pub granted_by_package: BTreeMap<String, Granted>,
}

/// Reads every selected package that has one of the wanted entries. Only bad input is an error.
pub fn read(session: &Arc<Session>, names: &Names) -> Result<(Vec<Subject>, Vec<Unread>), Failure> {
    let (args, for_stage) = (&session.args, names.clone());
    if let Some(path) = args.imp_file().map(Path::to_owned) {
        let has_cargo_options = args.cargo != Default::default() || args.profile().is_some();
        if has_cargo_options || args.edition.is_some() || args.kani || args.overflow() == Overflow::Wrap {
            let problem = "is an .imp file, so Cargo's options, --edition, --kani and --overflow do not apply";
            return Err(Failure::BadInput(format!("`{}` {problem}", path.display())));
        }
        if !names.granted.is_empty() {
            return Err(Failure::BadInput("--trust and --assume do not apply to an .imp file".to_owned()));
        }
        let read = move |session: &Session| imp::read(&path, &session.args, for_stage);
        return match session.stage("the front end", session.deadline(), read) {
            Err(Failure::Unfinished(reason)) => Ok((Vec::new(), vec![Unread { package: None, reason }])),
            subject => Ok((vec![subject?], Vec::new())),
        };
    }
    if args.imp != Default::default() {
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
            return Err(if args.kani { kani::no_harness(Some(name)) } else { no_such_function("--entry", name) });
        } else if let Some(name) = names.any.iter().find(|name| !subjects.iter().any(|it| it.names.any.contains(name)))
        {
            return Err(no_such_function("--any", name));
        } else if args.kani && subjects.is_empty() {
            return Err(kani::no_harness(None));
        }
    }
    Ok((subjects, unread))
}

/// What the user's path names, `.imp` aside.
pub enum Input<'a> {
    File(&'a Path),
    Cargo(&'a Path),
}

pub fn packages(session: &Session) -> Result<Vec<Package>, Failure> {
    let (args, driver) = (&session.args, session.driver());
    match input(args)? {
        Input::File(path) => {
            let package = Package::from_file(path, args.edition.as_deref().unwrap_or("2021"))?;
            Ok(vec![if args.kani { driver.with_kani(package)? } else { package }])
        }
        Input::Cargo(folder) => {
            session.progress.step("Compiling", "with Cargo");
            Ok(driver.cargo_packages(folder, args.selection())?)
        }
    }
}

pub fn input(args: &CommonArgs) -> Result<Input<'_>, Failure> {
    let path = args.path.as_deref().unwrap_or(Path::new("."));
    let bad_input = |problem: &str| Err(Failure::BadInput(format!("`{}` {problem}", path.display())));
    let is_folder = match path.metadata() {
        Ok(metadata) => metadata.is_dir(),
        Err(error) => return bad_input(&format!("cannot be opened: {error}")),
    };
    if !is_folder && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rs")) {
        if args.cargo != Default::default() {
            return bad_input("is a single file, so Cargo's options do not apply");
        }
        if args.profile().is_some_and(|name| !matches!(name, "dev" | "release")) {
            return bad_input("is a single file, whose only profiles are `dev` and `release`");
        }
        return Ok(Input::File(path));
    }
    let folder = if is_folder {
        path
    } else if path.ends_with("Cargo.toml") {
        path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    } else {
        return bad_input("is neither a Cargo package nor a .rs file nor an .imp file");
    };
    // Cargo would look in the folders above, and check something that the user did not name.
    if folder != Path::new(".") && !folder.join("Cargo.toml").is_file() {
        return bad_input("has no Cargo.toml; name a package, a workspace or a .rs file");
    }
    if args.edition.is_some() {
        return bad_input("is a Cargo package, whose manifest gives the edition; --edition is for a single file");
    }
    Ok(Input::Cargo(folder))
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
    if session.args.kani {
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

/// Unless it `is_alone`, a name that the library lacks may be another's, and we try again without it.
fn instantiate(
    session: &Session,
    subject: &Subject,
    mut library: Library,
    mut names: Names,
    is_alone: bool,
) -> Result<Option<(Program, Names)>, Failure> {
    let _stage = tracing::info_span!("instantiate").entered();
    let driver = session.driver();
    let overflow = subject.package.as_ref().map_or(driver.overflow, |package| driver.overflow_in(package));
    let measure = |ty: &StandaloneType| driver.measure(subject.package.as_ref()?, ty);
    let mut program = loop {
        let options = Options {
            overflow,
            entries: names.entries.clone(),
            any: names.any.clone(),
            has_harnesses: session.args.kani,
            compiler: Some(&measure),
        };
        let attempt = if is_alone { std::mem::take(&mut library) } else { library.clone() };
        match aplomb_mono::instantiate(attempt, &options, session.deadline()) {
            Ok(program) => break program,
            Err(aplomb_mono::Error::Timeout) => return Err(Failure::timeout("the front end")),
            Err(aplomb_mono::Error::UnknownEntry(name)) if is_alone => return Err(no_such_function("--entry", &name)),
            Err(aplomb_mono::Error::UnknownFunction(name)) if is_alone => return Err(no_such_function("--any", &name)),
            Err(aplomb_mono::Error::UnknownEntry(name)) => {
                names.entries.retain(|entry| *entry != name);
                if names.entries.is_empty() {
                    return Ok(None);
                }
            }
            Err(aplomb_mono::Error::UnknownFunction(name)) => names.any.retain(|function| *function != name),
        }
    };
    confirm(&program)?;
    subject.granted.apply_assumptions(session, &mut program);
    Ok(Some((program, names)))
}

/// Makes sure that the program is well-formed, and has lost no failure.
fn confirm(program: &Program) -> Result<(), Failure> {
    if cfg!(debug_assertions)
        && let Err(invalid) = aplomb_ir::validate(program)
    {
        return Err(Failure::Unfinished(format!("internal error: invalid IR: {invalid}")));
    }
    aplomb_ir::audit(program).map_err(|fault| Failure::Unfinished(format!("internal error: {fault}")))
}

fn no_such_function(flag: &str, name: &str) -> Failure {
    Failure::BadInput(format!("{flag}: there is no function named `{name}`"))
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
