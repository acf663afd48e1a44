//! `// aplomb: accept(KIND, ...) REASON`, which excuses those checks on its line, or in the next statement or item.

use crate::front_end::Subject;
use crate::sources::file_name;
use crate::spelling::nearest;
use crate::syntax::{Comment, File};
use aplomb_ir::{CheckId, CheckKind, FileId, Position, Span};
use std::ops::Range;

const MARK: &str = "aplomb:";
const FORM: &str = "write `// aplomb: accept(KIND, ...) REASON`";

/// Those in one package's sources.
pub struct Acceptances<'s> {
    subject: &'s Subject,
    comments: Vec<Acceptance>,
}

struct Acceptance {
    file: FileId,
    line: u32,
    scope: Scope,
    /// The kinds and the reason, or what is wrong with it.
    content: Result<(Vec<CheckKind>, String), String>,
}

enum Scope {
    OwnLine,
    Code(Range<Position>),
}

impl<'s> Acceptances<'s> {
    pub fn read(subject: &'s Subject) -> Acceptances<'s> {
        let mut comments = Vec::new();
        for (id, path) in subject.program.files.iter_enumerated() {
            let text = crate::sources::read_text(path).unwrap_or_default();
            if text.contains(MARK) {
                let file = File::parse(text);
                comments.extend(file.comments().iter().filter_map(|comment| Acceptance::of(id, &file, comment)));
            }
        }
        Acceptances { subject, comments }
    }

    /// The reason of the innermost comment that accepts a check.
    pub fn reason(&self, check: CheckId) -> Option<&str> {
        let accepting = self.comments.iter().rev().find(|comment| self.accepts(comment, check))?;
        accepting.content.as_ref().ok().map(|(_, reason)| &**reason)
    }

    fn accepts(&self, comment: &Acceptance, check: CheckId) -> bool {
        let Span { file, start, end } = self.subject.program.sites[check.site].span;
        let is_in_scope = match &comment.scope {
            // In a sum that goes on below, the comment is about the part on its line.
            Scope::OwnLine => comment.line == end.line || (comment.line == start.line && !self.has_part_on_line(check)),
            Scope::Code(code) => code.contains(&start),
        };
        file == comment.file
            && is_in_scope
            && comment.content.as_ref().is_ok_and(|(kinds, _)| kinds.contains(&check.kind))
    }

    /// Whether another check of its kind starts where it does, and ends on that line.
    fn has_part_on_line(&self, check: CheckId) -> bool {
        let program = &self.subject.program;
        let whole = program.sites[check.site].span;
        let mut spans = program.checks.iter().filter(|it| it.kind == check.kind).map(|it| program.sites[it.site].span);
        spans.any(|part| (part.file, part.start, part.end.line) == (whole.file, whole.start, whole.start.line))
    }

    /// One for each comment that is malformed, or that accepts none of `findings` if those are all that there are.
    pub fn warnings(&self, findings: Option<&[CheckId]>) -> Vec<String> {
        let mut warnings = Vec::new();
        for comment in &self.comments {
            let is_idle = findings.is_some_and(|findings| !findings.iter().any(|&id| self.accepts(comment, id)));
            let problem = match &comment.content {
                Err(problem) => problem,
                Ok(_) if is_idle => "no check of that kind fails there; remove it, or correct its kind or its place",
                Ok(_) => continue,
            };
            let path = file_name(&self.subject.base(), &self.subject.program.files[comment.file]);
            warnings.push(format!("the comment at {path}:{} accepts nothing: {problem}", comment.line));
        }
        warnings
    }
}

impl Acceptance {
    fn of(id: FileId, file: &File, comment: &Comment) -> Option<Acceptance> {
        let words = comment.text.trim().strip_prefix(MARK).filter(|rest| !rest.starts_with(':'))?;
        let scope = match comment.next_token {
            None => Scope::OwnLine,
            Some(next) => match &file.tokens[file.statement_at(next)] {
                [] => Scope::OwnLine,
                tokens => Scope::Code(tokens[0].start..tokens[tokens.len() - 1].end),
            },
        };
        Some(Acceptance { file: id, line: comment.line, scope, content: parse(words) })
    }
}

fn parse(words: &str) -> Result<(Vec<CheckKind>, String), String> {
    let list = words.trim().strip_prefix("accept").and_then(|rest| rest.trim().strip_prefix('('));
    let (names, reason) = list.and_then(|rest| rest.split_once(')')).ok_or(FORM)?;
    let kind = |name: &str| {
        CheckKind::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            let nearest = nearest(name, &CheckKind::ALL.map(CheckKind::name));
            format!("`{name}` is no kind of check; the nearest is `{nearest}`")
        })
    };
    let kinds =
        names.trim().trim_end_matches(',').split(',').map(|name| kind(name.trim())).collect::<Result<_, _>>()?;
    let reason = reason.trim_start_matches([' ', '\t', ':', '-']).trim();
    if !reason.contains(char::is_alphanumeric) {
        return Err(format!("it gives no reason; {FORM}"));
    }
    Ok((kinds, reason.to_owned()))
}
