//! Keeps a package's [`Memo`] from one run to the next, in `target/aplomb`.
//!
//! A file serves one set of flags and tools. It is replaced in one step and starts with its own digest, so runs need no
//! lock and damage is a miss.

use crate::digest::Digest;
use crate::front_end::Subject;
use crate::options::CheckOptions;
use crate::output::write_atomically;
use crate::session::Session;
use crate::z3;
use aplomb_work::{Key, Memo};
use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

/// Opens the caches of one run.
pub struct Caches<'a> {
    session: &'a Session,
    options: &'a CheckOptions,
    /// Of our own executable and of Z3. `None` if the former cannot be read.
    tools: OnceCell<Option<Key>>,
}

#[derive(Default)]
pub struct Cache {
    pub memo: Arc<Memo>,
    /// With the digest of the tools, which starts the file. Absent where there is no target folder.
    file: Option<(PathBuf, Digest)>,
}

impl<'a> Caches<'a> {
    pub fn new(session: &'a Session, options: &'a CheckOptions) -> Caches<'a> {
        Caches { session, options, tools: OnceCell::new() }
    }

    pub fn open(&self, subject: &Subject) -> Cache {
        let _stage = tracing::info_span!("cache").entered();
        let Some((path, tools)) = self.file(subject) else { return Cache::default() };
        let is_wanted = !self.options.no_cache && self.options.common.save_queries.is_none();
        let bytes = if is_wanted { std::fs::read(&path).unwrap_or_default() } else { Vec::new() };
        let memo = bytes.strip_prefix(tools.as_ref()).map(Memo::load).unwrap_or_default();
        Cache { memo: Arc::new(memo), file: Some((path, tools)) }
    }

    fn file(&self, subject: &Subject) -> Option<(PathBuf, Digest)> {
        let (options, package, names) = (self.options, subject.package.as_ref()?, &subject.names);
        // The profile is in the name of the target folder, and rustc's arguments are in the toolchain.
        let flags = (options.engines, options.effort, options.shard, options.common.overflow());
        let build = (options.common.selection().cargo_flags, self.session.native_runs.are_allowed());
        let name = format!("{:?}", (package.id()?, flags, build, &names.entries, &names.any, &subject.granted));
        let path = package.target_dir()?.join(format!("results-{}", Digest::of([name]).0));
        let ours = || Some(Key::of((std::fs::read(std::env::current_exe().ok()?).ok()?, z3::identity())));
        let tools = ((*self.tools.get_or_init(ours))?, self.session.driver().toolchain(package).ok()?);
        Some((path, Digest::of([format!("{tools:?}")])))
    }
}

impl Cache {
    /// A cache that cannot be written only costs time.
    pub fn save(&self) {
        if let Some((path, tools)) = &self.file
            && let Some(memo) = self.memo.save()
            && let Err(failure) = write_atomically(path, &[tools.as_ref(), &memo].concat())
        {
            tracing::warn!(reason = failure.reason(), "cannot keep the results");
        }
    }
}
