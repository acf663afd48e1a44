//! One check in the style of rustc's diagnostics, and other pieces that the renderers share.

use crate::report::{Check, Place, Status, wording};
use crate::sources::Sources;
use annotate_snippets::{Group, Level, Renderer, normalize_untrusted_str as printable};

/// A panic's message is cut to this many characters beside the source line.
const LABEL_LIMIT: usize = 100;

/// One check in full, and after it the others of its group and the way out, if given.
pub fn of_check(sources: &mut Sources, check: &Check, symptoms: Option<String>, advice: Option<&str>) -> String {
    let level = match check.status {
        Status::Proved => Level::NOTE,
        Status::Refuted if check.fails => Level::ERROR,
        Status::Refuted | Status::Unknown => Level::WARNING,
    };
    if check.is_unread() {
        let reason = check.reason.iter().map(|reason| Level::NOTE.message(reason));
        return Renderer::styled().render(&[level.primary_title(check.title()).elements(reason)]);
    }
    let run = check.counterexample.as_ref();
    let calls =
        run.iter().flat_map(|run| &run.calls).map(|it| format!("`{}` ({}:{})", it.function, it.short_path(), it.line));
    let calls =
        Some(Vec::from_iter(calls)).filter(|it| !it.is_empty()).map(|it| format!("called through {}", it.join(", ")));
    let (label, notes) =
        (run.and_then(|run| run.message.as_deref()).map(label), calls.into_iter().chain(check.details()));
    let notes = notes.chain(symptoms).map(|note| (Level::NOTE, note));
    let docs = check.suggested_docs().map(|docs| format!("if that is meant, say so above the function:\n{docs}"));
    let help = advice.map(str::to_owned).into_iter().chain(docs).map(|help| (Level::HELP, help));
    diagnostic(sources, level, check.title(), &check.place, label, notes.chain(help).collect())
}

/// Where a run on the interpreter failed, if that is in the package.
pub fn of_failure(place: Option<&Place>) -> String {
    match place {
        Some(place) => {
            let title = format!("{} in `{}`", wording::failure(place.kind), place.function);
            diagnostic(&mut Sources::default(), Level::ERROR, title, place, None, Vec::new())
        }
        None => Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title("the run panicked"))]),
    }
}

fn diagnostic(
    sources: &mut Sources,
    level: Level,
    title: String,
    place: &Place,
    label: Option<String>,
    notes: Vec<(Level, String)>,
) -> String {
    let mut group = Group::with_title(level.primary_title(title).id(place.kind.name()));
    if let Some(path) = &place.source {
        group = sources.quote(group, path, (place.start(), place.end), label);
    }
    // A message may hold styles, so it is not cleaned for us.
    Renderer::styled().render(&[group.elements(notes.into_iter().map(|(level, note)| level.message(printable(&note))))])
}

fn label(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    line.char_indices().nth(LABEL_LIMIT).map_or(line.to_owned(), |(end, _)| format!("{}...", &line[..end]))
}

pub fn line<'s>(sources: &'s mut Sources, place: &Place) -> Option<&'s str> {
    sources.line(place.source.as_ref()?, place.line)
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
