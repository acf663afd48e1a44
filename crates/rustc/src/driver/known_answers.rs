//! Reads small programs with known answers while the models are prepared, to learn whether we understand the compiler.

use super::{Driver, Error, Invocation};
use crate::{CrateDump, Linker, Role, WrongAnswer};
use aplomb_ir::generic::Library;
use std::fs;

const CRATE_NAME: &str = "aplomb_known_answers";

/// The caller supplies these, since this crate cannot run a program.
pub struct KnownAnswers {
    /// A library in which each program is a module.
    pub source: &'static str,
    /// Runs the programs as they were read.
    pub wrong_answers: fn(&Library) -> Vec<WrongAnswer>,
}

impl KnownAnswers {
    pub(super) fn dump(&self, driver: Driver, user: &Invocation) -> Result<CrateDump, Error> {
        let file = driver.supervisor.scratch_folder("known-answers")?.join("known_answers.rs");
        fs::write(&file, self.source).map_err(Error::io("write a scratch file"))?;
        let args = ["--crate-name", CRATE_NAME, "--crate-type=lib", "--edition=2021", &file.display().to_string()];
        let invocation = Invocation { args: args.map(String::from).into(), wrapper: None, ..user.clone() };
        driver.dump_ours(CRATE_NAME, Role::File, &invocation)
    }

    /// Gives `models` back, told of what `compiler` prints in a way that we misread.
    pub(super) fn examine(
        &self,
        driver: Driver,
        compiler: &str,
        mut models: Linker,
        programs: CrateDump,
    ) -> Result<Linker, Error> {
        let _stage = tracing::info_span!("known_answers").entered();
        let mut linker = models.clone();
        driver.link(&mut linker, &programs)?;
        let library = linker.finish();
        models.distrust(compiler, &library, &(self.wrong_answers)(&library));
        Ok(models)
    }
}
