//! Has rustc print a crate's declarations, and its expanded code.

use super::{Driver, Error, Invocation, succeeded};
use crate::LinkError;
use crate::unit::Declarations;
use std::path::Path;

impl Driver<'_> {
    /// `folder` is for scratch files.
    pub(super) fn declarations(
        self,
        name: &str,
        invocation: &Invocation,
        folder: &Path,
    ) -> Result<Declarations, Error> {
        let (hir_file, expanded_file) = (folder.join("hir"), folder.join("expanded"));
        for (form, file) in [("hir-tree", &hir_file), ("expanded", &expanded_file)] {
            let mut command = self.command(invocation);
            command.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zunpretty={form}")).arg("-o").arg(file);
            let output = self.run(command)?;
            succeeded(output).map_err(|error| Error::Dump { name: name.to_owned(), message: error.to_string() })?;
        }
        Ok(Declarations::read(&hir_file, &expanded_file, self.deadline).map_err(LinkError::from)?)
    }
}
