//! Has rustc print a crate's expanded code, and then the declarations of its [skeleton](crate::skeleton).
//!
//! If no skeleton can stand for the crate, rustc prints the crate's own declarations, which only takes longer.

use super::units::read_dep_info;
use super::wrapper::value_of;
use super::{Driver, Error, Invocation, succeeded};
use crate::expanded::{self, Tokens};
use crate::hir::{self, Owner};
use crate::skeleton::{self, Skeleton, Surroundings, Unfaithful};
use crate::unit::{Declarations, Packed};
use crate::{LinkError, Upstream};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Output;

/// One crate that is being dumped.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub name: &'a str,
    pub invocation: &'a Invocation,
    pub upstream: &'a Upstream,
    /// For scratch files.
    pub folder: &'a Path,
}

/// What can be had while rustc is still printing the bodies.
pub(super) struct Draft {
    owners: Result<Vec<Owner>, Unfaithful>,
    written: Vec<expanded::Declaration>,
    files: Vec<String>,
}

impl Driver<'_> {
    pub(super) fn draft_declarations(self, subject: Subject) -> Result<Draft, Error> {
        let file = subject.folder.join("expanded");
        // With two kinds of output, rustc puts the list of sources beside the file. It makes no metadata.
        let flags = ["--emit=dep-info,metadata".to_owned(), "-Cextra-filename=".to_owned()];
        subject.expect(self.print(subject.invocation, "expanded,identified", &flags, &file)?)?;
        let read = |file: &Path| fs::read_to_string(file).map_err(Error::io("read a dump"));
        let (text, (files, _)) = (read(&file)?, read_dep_info(&read(&file.with_extension("d"))?));
        let tokens = Tokens::new(&text).ok_or_else(|| subject.error("its expanded code cannot be read".to_owned()))?;
        let owners = match Skeleton::new(&tokens, &subject.surroundings(&files)) {
            Ok(skeleton) => self.owners_of_skeleton(subject, &skeleton, &files)?,
            Err(reason) => Err(reason),
        };
        Ok(Draft { owners, written: expanded::read(&tokens), files })
    }

    pub(super) fn declarations(
        self,
        subject: Subject,
        draft: Draft,
        bodies: &BTreeMap<String, Packed>,
    ) -> Result<Declarations, Error> {
        let confirm =
            |owners: Vec<Owner>| skeleton::confirm(&owners, bodies, subject.invocation.modules).map(|()| owners);
        let owners = match draft.owners.and_then(confirm) {
            Ok(owners) => owners,
            Err(reason) => {
                tracing::debug!("`{}` is read without a skeleton: {reason}", subject.name);
                let file = subject.folder.join("whole");
                subject.expect(self.print(subject.invocation, "hir-tree", &[], &file)?)?;
                hir::read(&file, self.deadline).map_err(LinkError::from)?
            }
        };
        Ok(Declarations { owners, written: draft.written, files: draft.files })
    }

    fn owners_of_skeleton(
        self,
        subject: Subject,
        skeleton: &Skeleton,
        files: &[String],
    ) -> Result<Result<Vec<Owner>, Unfaithful>, Error> {
        let (source, file) = (subject.folder.join("skeleton.rs"), subject.folder.join("hir"));
        fs::write(&source, &skeleton.source).map_err(Error::io("write a scratch file"))?;
        // The other flags stay, since the crate's mark is a hash of some.
        let mut invocation = subject.invocation.clone();
        let Some(root) = invocation.args.iter_mut().find(|arg| Some(&**arg) == files.first()) else {
            return Ok(Err(Unfaithful("no argument of rustc is its first source".to_owned())));
        };
        *root = source.display().to_string();
        if let Err(error) = succeeded(self.print(&invocation, "hir-tree", &skeleton.flags, &file)?) {
            return Ok(Err(Unfaithful(format!("rustc rejects it: {error}"))));
        }
        Ok(skeleton.restore(hir::read(&file, self.deadline).map_err(LinkError::from)?))
    }

    fn print(self, invocation: &Invocation, form: &str, flags: &[String], file: &Path) -> Result<Output, Error> {
        let mut command = self.command(invocation);
        command.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zunpretty={form}")).args(flags).arg("-o").arg(file);
        self.run(command)
    }
}

impl Subject<'_> {
    fn surroundings(self, files: &[String]) -> Surroundings {
        let Upstream { real_names, macro_crates, files: libraries, .. } = self.upstream;
        let source = |file: &String| fs::read_to_string(self.invocation.working_dir.join(file)).ok();
        Surroundings {
            is_2015: value_of(&self.invocation.args, "--edition").is_none_or(|edition| edition == "2015"),
            real_names: real_names.clone().into_iter().chain(macro_crates.clone()).collect(),
            libraries: libraries.clone(),
            modules: self.invocation.modules,
            own_text: files.iter().filter_map(source).collect(),
        }
    }

    fn expect(self, output: Output) -> Result<(), Error> {
        succeeded(output).map(drop).map_err(|error| self.error(error.to_string()))
    }

    fn error(self, message: String) -> Error {
        Error::Dump { name: self.name.to_owned(), message }
    }
}
