//! Runs Lean. It compiles modules one by one into a scratch folder, and keeps each in the user's cache, under a digest of its
//! text and of all that it imports. Nothing that the user has built is ever read.

use crate::digest::Digest;
use crate::failure::Failure;
use crate::output::{create_folder, write_atomically};
use crate::progress;
use crate::translate::goals::folder::{Source, imports, path_of};
use aplomb_ir::Deadline;
use aplomb_pure::lean::VERSION;
use aplomb_rustc::{Error, Supervisor};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::SystemTime;

pub const AUDITOR: &str = "Aplomb.Auditor";
const RUN_AUDITOR: &str = "import Aplomb.Auditor\nunsafe def main := Aplomb.Auditor.run\n";
const LAKEFILE: &str = "name = \"translation\"\n[[lean_lib]]\nname = \"Aplomb\"\n";
/// Stands in a key for `lean` itself, where the auditor does not compile the module.
const TRUSTED: &str = "trusted";
/// Beyond it, the files that were used longest ago leave the cache.
const CACHE_BYTES: u64 = 1 << 30;

pub struct Lean {
    /// Where it is installed.
    prefix: PathBuf,
    cache: PathBuf,
}

/// The modules of one package, as far as they are compiled.
pub struct Build<'a> {
    lean: &'a Lean,
    supervisor: &'a Supervisor,
    deadline: Deadline,
    folder: PathBuf,
    keys: BTreeMap<String, Digest>,
}

impl Lean {
    pub fn find(supervisor: &Supervisor) -> Result<Lean, Failure> {
        let no_cache = || Failure::BadInput("--proofs needs a cache folder; name one in APLOMB_CACHE".to_owned());
        let cache = aplomb_process::cache_folder().ok_or_else(no_cache)?.join("proofs");
        create_folder(&cache)?;
        // elan chooses the version by this file.
        let folder = supervisor.scratch_folder("lean")?;
        write(&folder.join("lean-toolchain"), format!("leanprover/lean4:v{VERSION}\n"))?;
        let ask = |flag| {
            let mut command = aplomb_certify::lake(&folder).map_err(|error| error.to_string())?;
            command.args(["env", "lean", flag]);
            let output = supervisor.run(command).map_err(|error| error.to_string())?;
            if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
        };
        let prefix = ask("--short-version").and_then(|version| match version == VERSION {
            true => ask("--print-prefix"),
            false => Err(format!("`lake` is that of Lean {version}")),
        });
        let prefix = prefix.map_err(|cause| {
            Failure::BadInput(format!(
                "--proofs needs Lean {VERSION}: {cause}\nInstall it with elan, or with `micromamba create -n lean -c conda-forge \
                 lean4={VERSION}`. Then put its `lake` on the PATH, or name it in APLOMB_LAKE."
            ))
        })?;
        let lean = Lean { prefix: prefix.into(), cache };
        lean.prune();
        Ok(lean)
    }

    fn prune(&self) {
        let file = |entry: fs::DirEntry| {
            entry.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len(), entry.path())))
        };
        let mut files = Vec::from_iter(fs::read_dir(&self.cache).into_iter().flatten().flatten().filter_map(file));
        files.sort();
        let mut total = 0;
        for (_, size, path) in files.into_iter().rev() {
            total += size;
            if total > CACHE_BYTES {
                // Another run may have removed it.
                let _ = fs::remove_file(path);
            }
        }
    }

    pub fn recall(&self, key: &Digest, extension: &str) -> Option<Vec<u8>> {
        let path = self.cache.join(&key.0).with_extension(extension);
        let bytes = fs::read(&path).ok()?;
        let _ = fs::File::options().append(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        // The file starts with its own digest, so damage is a miss.
        let (digest, content) = bytes.split_at_checked(key.0.len())?;
        (Digest::of([content]).as_ref() == digest).then(|| content.to_owned())
    }

    /// A cache that cannot be written only costs time.
    pub fn remember(&self, key: &Digest, extension: &str, content: &[u8]) {
        let path = self.cache.join(&key.0).with_extension(extension);
        if let Err(failure) = write_atomically(&path, &[Digest::of([content]).as_ref(), content].concat()) {
            tracing::warn!(reason = failure.reason(), "cannot keep what Lean has made");
        }
    }
}

impl<'a> Build<'a> {
    pub fn new(lean: &'a Lean, supervisor: &'a Supervisor, deadline: Deadline) -> Result<Build<'a>, Failure> {
        Ok(Build { lean, supervisor, deadline, folder: supervisor.scratch_folder("proofs")?, keys: BTreeMap::new() })
    }

    pub fn has(&self, module: &str) -> bool {
        self.keys.contains_key(module)
    }

    /// Has Lake compile the library's modules, side by side, unless the cache has them. Each comes after its imports.
    pub fn cache_library(mut self, sources: &[Source]) -> Result<(), Failure> {
        for source in sources {
            let (key, _) = self.prepare(source, TRUSTED)?;
            self.keys.insert(source.module.clone(), key);
        }
        // Of several runs, one builds it. Without the lock they would only repeat that.
        let _lock = fs::File::create(self.lean.cache.with_extension("lock")).and_then(|it| it.lock().map(|()| it));
        if self.keys.values().all(|key| self.lean.recall(key, "olean").is_some()) {
            return Ok(());
        }
        progress::announce("Building", "the Lean library (once, about a minute)");
        write(&self.folder.join("lakefile.toml"), LAKEFILE)?;
        let mut lake = Command::new(self.lean.prefix.join("bin/lake"));
        lake.current_dir(&self.folder).arg("query").args(self.keys.keys().map(|module| format!("+{module}:olean")));
        let output = self.supervisor.run(lake)?;
        let paths = text(&output.stdout);
        let compiled = Vec::from_iter(paths.lines().map_while(|path| fs::read(self.folder.join(path)).ok()));
        if !output.status.success() || compiled.len() != self.keys.len() {
            return Err(Failure::BadInput(format!("the Lean library does not build:\n{}", text(&output.stderr))));
        }
        for (key, compiled) in self.keys.values().zip(compiled) {
            self.lean.remember(key, "olean", &compiled);
        }
        Ok(())
    }

    /// Compiles one of aplomb's own modules, which must have no error.
    pub fn add_trusted(&mut self, source: &Source) -> Result<(), Failure> {
        let (key, olean) = self.prepare(source, TRUSTED)?;
        if let Some(compiled) = self.lean.recall(&key, "olean") {
            write(&olean, compiled)?;
        } else {
            let output = self.run(&[&path_of(&source.module), "-o", &olean_of(source)])?;
            let Some(compiled) = fs::read(&olean).ok().filter(|_| output.status.success()) else {
                let said = text(&[output.stdout, output.stderr].concat());
                let error =
                    said.lines().find(|line| line.contains("error")).map_or(output.status.to_string(), str::to_owned);
                return Err(Failure::Unfinished(format!("Lean does not accept aplomb's `{}`: {error}", source.module)));
            };
            self.lean.remember(&key, "olean", &compiled);
        }
        self.keys.insert(source.module.clone(), key);
        Ok(())
    }

    /// Compiles one of the user's modules, as far as it goes, and gives its errors.
    pub fn add_users(&mut self, source: &Source, is_anew: bool) -> Result<Vec<String>, Failure> {
        let (key, olean) = self.prepare(source, &self.keys[AUDITOR].0)?;
        let recalled = self.lean.recall(&key, "olean").zip(self.lean.recall(&key, "errors")).filter(|_| !is_anew);
        let errors = if let Some((compiled, errors)) = recalled {
            write(&olean, compiled)?;
            errors
        } else {
            let output = self.run_auditor(&["compile", &path_of(&source.module), &source.module, &olean_of(source)])?;
            let Some(compiled) = fs::read(&olean).ok().filter(|_| output.status.success()) else {
                let said = text(&[output.stdout, output.stderr].concat());
                return Ok(vec![
                    said.lines().next().map_or(format!("Lean ended with {}", output.status), str::to_owned),
                ]);
            };
            self.lean.remember(&key, "olean", &compiled);
            self.lean.remember(&key, "errors", &output.stdout);
            output.stdout
        };
        self.keys.insert(source.module.clone(), key);
        Ok(text(&errors).lines().map(str::to_owned).collect())
    }

    /// Writes the source, and gives its key and the path for what it compiles to.
    fn prepare(&self, source: &Source, compiler: &str) -> Result<(Digest, PathBuf), Failure> {
        let path = self.folder.join(path_of(&source.module));
        write(&path, &source.text)?;
        let imported = Digest::of(imports(&source.text).filter_map(|module| self.keys.get(&module)));
        Ok((
            Digest::of([VERSION, compiler, &source.module, &source.text, &imported.0]),
            self.folder.join(olean_of(source)),
        ))
    }

    /// The auditor's answers, one a line, and why it did not get to the end, if it did not.
    pub fn audit(&self, request: &str, is_anew: bool) -> Result<(String, Option<String>), Failure> {
        let key = Digest::of([request, &Digest::of(self.keys.values()).0]);
        if let Some(answers) = self.lean.recall(&key, "answers").filter(|_| !is_anew) {
            return Ok((text(&answers), None));
        }
        write(&self.folder.join("request.json"), request)?;
        let outcome = self.run_auditor(&["audit", "request.json", "answers.json"]);
        let answers = fs::read(self.folder.join("answers.json")).unwrap_or_default();
        let problem = match outcome {
            Ok(output) if output.status.success() => None,
            Ok(output) => Some(match text(&output.stderr).lines().next() {
                Some(said) => format!("Lean rejects the proofs: {}", said.trim_start_matches("uncaught exception: ")),
                None => format!("Lean ended with {}", output.status),
            }),
            Err(failure) => Some(failure.reason()),
        };
        if problem.is_none() {
            self.lean.remember(&key, "answers", &answers);
        }
        Ok((text(&answers), problem))
    }

    fn run_auditor(&self, arguments: &[&str]) -> Result<Output, Failure> {
        write(&self.folder.join("run auditor.lean"), RUN_AUDITOR)?;
        self.run(&[&["--run", "run auditor.lean"], arguments].concat())
    }

    fn run(&self, arguments: &[&str]) -> Result<Output, Failure> {
        let _stage = tracing::info_span!("lean", ?arguments).entered();
        let mut command = Command::new(self.lean.prefix.join("bin/lean"));
        command.args(arguments).current_dir(&self.folder);
        command.env("LEAN_PATH", &self.folder).env("LEAN_SYSROOT", &self.lean.prefix);
        match self.supervisor.run_until(command, self.deadline) {
            Err(Error::Timeout) => Err(Failure::timeout("Lean")),
            output => Ok(output?),
        }
    }
}

fn olean_of(source: &Source) -> String {
    source.module.replace('.', "/") + ".olean"
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Failure> {
    create_folder(&path.with_file_name(""))?;
    fs::write(path, content).map_err(|error| Failure::BadInput(format!("cannot write {}: {error}", path.display())))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().to_owned()
}
