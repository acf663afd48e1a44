//! `aplomb explain`

use crate::failure::Failure;
use crate::output::written;
use crate::report::CauseKind;
use crate::report::wording::{Explanation, failure, of_cause, of_kind};
use crate::spelling::nearest;
use aplomb_ir::CheckKind;
use std::io::{self, Write};
use std::process::ExitCode;

const WIDTH: usize = 100;

const IF_INTENDED: &str = "If the panic is intended, describe it in a `# Panics` section and set `fail-on = \"unexpected\"`, \
    or write `// aplomb: accept(KIND) REASON` above it. `--write-tests tests` turns a counterexample into a test.";
const IF_ACCEPTED: &str =
    "To live with it, write `// aplomb: accept(KIND) REASON` above it, or run with `--update-baseline`.";

pub fn explain(name: Option<&str>) -> Result<ExitCode, Failure> {
    let kinds = CheckKind::ALL.map(|kind| (kind.name().to_owned(), failure(kind), of_kind(kind), IF_INTENDED));
    let causes = CauseKind::ALL.map(|cause| (cause.name(), cause.description(), of_cause(cause), IF_ACCEPTED));
    let topics = || kinds.iter().chain(&causes);
    let text = match name.map(|name| name.trim_start_matches("aplomb::").to_lowercase()) {
        None => {
            let rows = |topics: &[(String, &str, _, _)]| {
                String::from_iter(topics.iter().map(|it| format!("  {:14}{}\n", it.0, it.1)))
            };
            format!("Kinds of check:\n{}\nCauses of `unknown`:\n{}", rows(&kinds), rows(&causes))
        }
        Some(name) => {
            let Some((_, title, Explanation { meaning, advice }, otherwise)) = topics().find(|topic| topic.0 == name)
            else {
                let names: Vec<&str> = topics().map(|topic| &*topic.0).collect();
                return Err(Failure::BadInput(format!(
                    "there is no `{name}` to explain; the nearest is `{}`",
                    nearest(&name, &names)
                )));
            };
            let paragraphs = [meaning, advice, otherwise].map(|paragraph| textwrap::fill(paragraph, WIDTH));
            format!("{name}: {title}\n\n{}\n", paragraphs.join("\n\n"))
        }
    };
    written(io::stdout().write_all(text.as_bytes())).map(|()| ExitCode::SUCCESS)
}
