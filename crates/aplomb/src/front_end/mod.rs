//! From the user's path to the programs that the engines read.

mod imp;

use crate::report::Functions;
use crate::session::{Failure, Session};
use aplomb_ir::generic::{Definition, ItemKind, Library};
use aplomb_ir::{FileId, Origin, Overflow, Program};
use aplomb_mono::Options;
use aplomb_rustc::{DocumentedPanics, Package};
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
    pub documented: Arc<DocumentedPanics>,
}

impl Subject {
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

/// The functions that `--entry` and `--any` name.
#[derive(Clone, Default)]
pub struct Names {
    pub entries: Vec<String>,
    pub any: Vec<String>,
}

/// Reads every selected package that has one of the wanted entries. Only bad input is an error.
pub fn read(session: &Arc<Session>, names: &Names) -> Result<(Vec<Subject>, Vec<Unread>), Failure> {
    let (args, for_stage) = (&session.args, names.clone());
    if let Some(path) = args.imp_file().map(Path::to_owned) {
        if args.cargo != Default::default() || args.edition.is_some() || args.overflow == Overflow::Wrap {
            let problem = "is an .imp file, so Cargo's options, --edition and --overflow do not apply";
            return Err(Failure::BadInput(format!("`{}` {problem}", path.display())));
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
    let is_alone = packages.len() == 1;
    let (mut subjects, mut unread, mut found) = (Vec::new(), Vec::new(), Names::default());
    for package in packages.into_iter().map(Arc::new) {
        session.progress.step("Reading", &package.name);
        let (for_stage, names) = (package.clone(), names.clone());
        match session
            .stage("the front end", session.deadline(), move |session| one(session, for_stage, names, is_alone))
        {
            Ok(Some((subject, its_names))) => {
                subjects.push(subject);
                found.entries.extend(its_names.entries);
                found.any.extend(its_names.any);
            }
            Ok(None) => {}
            Err(Failure::Unfinished(reason)) => unread.push(Unread { package: Some(package), reason }),
            Err(bad_input) => return Err(bad_input),
        }
    }
    for (flag, wanted, found) in [("--entry", &names.entries, &found.entries), ("--any", &names.any, &found.any)] {
        if let Some(name) = wanted.iter().find(|name| unread.is_empty() && !found.contains(name)) {
            return Err(no_such_function(flag, name));
        }
    }
    Ok((subjects, unread))
}

pub fn packages(session: &Session) -> Result<Vec<Package>, Failure> {
    let args = &session.args;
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
        return Ok(vec![Package::from_file(path, args.edition.as_deref().unwrap_or("2021"))?]);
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
    session.progress.step("Compiling", "with Cargo");
    Ok(session.driver().cargo_packages(folder, args.selection())?)
}

/// The package with those of `names` that it defines; `None` if it has none of the entries.
fn one(
    session: &Session,
    package: Arc<Package>,
    mut names: Names,
    is_alone: bool,
) -> Result<Option<(Subject, Names)>, Failure> {
    let mut library = session.driver().read(&package, &|what| session.progress.announce("Preparing", what))?;
    let (functions, (documented, examples)) = (count_functions(&library), aplomb_rustc::read_docs(&library));
    let _stage = tracing::info_span!("instantiate").entered();
    let mut program = loop {
        let options =
            Options { overflow: session.args.overflow, entries: names.entries.clone(), any: names.any.clone() };
        // Among several packages, a name that this one lacks may be another's, and we try again without it.
        let attempt = if is_alone { std::mem::take(&mut library) } else { library.clone() };
        match aplomb_mono::instantiate(attempt, &options, session.deadline()) {
            Ok(program) => break program,
            Err(aplomb_mono::Error::Timeout) => return Err(Failure::timeout("the front end")),
            Err(aplomb_mono::Error::UnknownEntry(name)) => {
                if is_alone {
                    return Err(no_such_function("--entry", &name));
                }
                names.entries.retain(|entry| *entry != name);
                if names.entries.is_empty() {
                    return Ok(None);
                }
            }
            Err(aplomb_mono::Error::UnknownFunction(name)) => {
                if is_alone {
                    return Err(no_such_function("--any", &name));
                }
                names.any.retain(|function| *function != name);
            }
        }
    };
    program.api.examples = examples;
    if cfg!(debug_assertions)
        && let Err(invalid) = aplomb_ir::validate(&program)
    {
        return Err(Failure::Unfinished(format!("internal error: invalid IR: {invalid}")));
    }
    let (name, root, program) = (package.name.clone(), package.root.clone(), Arc::new(program));
    Ok(Some((Subject { name, root, package: Some(package), program, functions, documented: documented.into() }, names)))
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
