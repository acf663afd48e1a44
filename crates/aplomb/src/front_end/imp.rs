//! Reads an `.imp` file.

use super::instantiate::no_such_function;
use super::subject::{Names, Subject};
use crate::failure::Failure;
use crate::options::CommonOptions;
use crate::report::Functions;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use aplomb_imp::{Error, Options};
use std::path::Path;
use std::sync::Arc;

pub fn read(path: &Path, options: &CommonOptions, names: Names) -> Result<Subject, Failure> {
    let cannot = |error| Failure::BadInput(format!("`{}` cannot be read: {error}", path.display()));
    let (text, absolute) = (std::fs::read_to_string(path).map_err(cannot)?, std::path::absolute(path).map_err(cannot)?);
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    let (alias, check_null) = (options.imp.alias.unwrap_or_default(), options.imp.check_null);
    let options = Options { alias, check_null, entries: names.entries.clone(), any: names.any.clone() };
    let program = aplomb_imp::compile(&absolute, text, &options).map_err(|error| match error {
        Error::UnknownEntry(name) => no_such_function("--entry", &name),
        Error::UnknownFunction(name) => no_such_function("--any", &name),
        Error::Source(span, problem) => {
            let snippet = Snippet::source(text).path(path.display().to_string());
            let report =
                Level::ERROR.primary_title(problem).element(snippet.annotation(AnnotationKind::Primary.span(span)));
            Failure::Rejected(Renderer::styled().render(&[report]))
        }
    })?;
    Ok(Subject {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        root: absolute.parent().unwrap_or(&absolute).to_owned(),
        package: None,
        functions: Functions { total: program.functions.len(), read: program.functions.len() },
        program: Arc::new(program),
        documented: Arc::default(),
        names,
        granted: Default::default(),
        harness: None,
        obligations: Default::default(),
        lacks_std_sources: false,
        warnings: Vec::new(),
    })
}
