//! Reads the bodies that `-Zdump-mir=built` prints, one to a file.

mod cursor;
mod statements;
pub mod strings;
pub mod syntax;
mod types;

use crate::Unreadable;
use crate::source::SourceSpan;
use cursor::{Cursor, Parsed, Respell};
use statements::Line;
use std::collections::BTreeMap;
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use syntax::*;

/// The file of each body by its definition's path: `demo.{impl#7}-area.1-1-000.built.after.mir` has `{impl#7}::area`.
pub fn list(folder: &Path) -> std::io::Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    // rustc makes the folder with the first body.
    if folder.exists() {
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if let Some(path) = name.split('.').nth(1).filter(|_| name.ends_with(".built.after.mir")) {
                files.insert(path.replace('-', "::"), entry.path());
            }
        }
    }
    Ok(files)
}

/// Whether a dump's first line has the names of `path`. Where file names ignore case, the dump of `step::go` and that
/// of `Step::go` overwrite each other.
pub fn is_dump_of(text: &str, path: &str) -> bool {
    let subject = text.lines().next().and_then(|line| line.strip_prefix("// MIR for `")?.rsplit_once('`'));
    let Some((subject, _)) = subject else { return false };
    let subject = format!("{subject}::");
    let mut segments = path.split("::").filter(|segment| !segment.starts_with("{extern#"));
    let rest = segments.try_fold(&*subject, |rest, segment| {
        if segment.starts_with("{impl#") {
            // As in `<impl at src/lib.rs:1:1: 1:9>::`.
            Some(rest.strip_prefix("<impl")?.split_once(">::")?.1)
        } else {
            rest.trim_start_matches("r#").strip_prefix(segment)?.strip_prefix("::")
        }
    });
    rest == Some("")
}

pub fn parse(text: &str, anonymous_params: &[&str], respell: Respell) -> Parsed<Body> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('|')).peekable();
    let mut parser = Parser { lines, anonymous_params, respell, body: Body::default(), locals: BTreeMap::new() };
    parser.header()?;
    parser.declarations()?;
    while parser.block()? {}
    parser.allocations()?;
    if !parser.body.blocks.contains_key(&0) || !parser.locals.keys().copied().eq(0..parser.locals.len() as u32) {
        return Err(Unreadable("MIR lacks a block or a local".into()));
    }
    Ok(Body { locals: parser.locals.into_values().collect(), ..parser.body })
}

struct Parser<'a, L: Iterator<Item = &'a str>> {
    lines: Peekable<L>,
    anonymous_params: &'a [&'a str],
    respell: Respell<'a>,
    body: Body,
    locals: BTreeMap<u32, Local>,
}

/// The span in the comment that ends a line: `// bb0[1]: scope 0 at src/lib.rs:4:5: 4:9`.
fn trailing_span(rest: &str) -> Option<SourceSpan> {
    let (_, comment) = rest.split_once(" // ")?;
    SourceSpan::parse(comment.split_once(" at ")?.1)
}

impl<'a, L: Iterator<Item = &'a str>> Parser<'a, L> {
    fn next_line(&mut self) -> Parsed<Cursor<'a>> {
        while self.lines.next_if(|line| line.starts_with("//")).is_some() {}
        let line = self.lines.next().ok_or_else(|| Unreadable("MIR ends early".into()))?;
        Ok(Cursor::new(line, self.anonymous_params, self.respell))
    }

    fn header(&mut self) -> Parsed<()> {
        let mut line = self.next_line()?;
        if let Some(start) = line.rest.find("(_1: ").filter(|_| line.at("fn ")) {
            line.rest = &line.rest[start + 1..];
            let params =
                line.list(")", |line| Ok((line.numbered("_")?, line.expect(": ").and_then(|()| line.ty())?)))?;
            self.body.param_count = params.len();
            self.locals.extend(params.into_iter().map(|(number, ty)| (number, Local { ty, span: None })));
        }
        if self.lines.next_if(|line| line.starts_with("yields ")).is_some() {
            self.body.is_coroutine = true;
            self.next_line()?.expect("{")?;
        }
        Ok(())
    }

    fn declarations(&mut self) -> Parsed<()> {
        while self.lines.peek().is_some_and(|line| !line.starts_with("bb")) {
            let mut line = self.next_line()?;
            if line.eat("let ") {
                line.eat("mut ");
                let number = line.numbered("_")?;
                let ty = line.expect(": ").and_then(|()| line.ty())?;
                self.locals.insert(number, Local { ty, span: trailing_span(line.rest) });
            } else if line.eat("debug ") {
                let name = line.until(" => ")?.to_owned();
                self.body.variables.push(Variable { name, place: line.place()?, span: trailing_span(line.rest) });
            } else if !(line.at("scope ") || line.at("}")) {
                return line.fail("a declaration");
            }
        }
        Ok(())
    }

    /// False at the body's end.
    fn block(&mut self) -> Parsed<bool> {
        let mut header = self.next_line()?;
        if header.at("}") {
            return Ok(false);
        }
        let number = header.numbered("bb")?;
        if header.at(" (cleanup)") {
            while self.next_line()?.rest != "}" {}
            return Ok(true);
        }
        let (mut assignments, mut spans) = (Vec::new(), Vec::new());
        loop {
            let mut cursor = self.next_line()?;
            let line = cursor.line()?;
            let span = trailing_span(cursor.rest);
            let notes: Vec<&str> = std::iter::from_fn(|| self.lines.next_if(|line| line.starts_with("//"))).collect();
            let note = |label: &'static str| notes.iter().filter_map(move |note| note.strip_prefix(label));
            spans.extend(span.clone().into_iter().chain(note("// + span: ").filter_map(SourceSpan::parse)));
            match line {
                Line::Ignored => {}
                Line::Assign(place, mut value) => {
                    if let Rvalue::Closure { def_id, .. } = &mut value {
                        note("// + def_id: ").next().unwrap_or_default().clone_into(def_id);
                    }
                    assignments.push(Assignment { place, value, span });
                }
                Line::Terminator(mut terminator) => {
                    if let Terminator::Call { callee: Operand::Literal(..), callee_span, .. } = &mut terminator {
                        *callee_span = note("// + span: ").next().and_then(SourceSpan::parse);
                    }
                    self.body.blocks.insert(number, Block { assignments, terminator, terminator_span: span, spans });
                    return self.next_line()?.expect("}").map(|()| true);
                }
            }
        }
    }

    /// `alloc3 (size: 2, align: 1) {`, then rows of bytes.
    fn allocations(&mut self) -> Parsed<()> {
        while let Ok(mut header) = self.next_line() {
            let number = header.numbered("alloc")?;
            let mut rows = Vec::new();
            if header.rest.ends_with('{') {
                rows.extend(self.lines.by_ref().take_while(|row| *row != "}"));
            }
            let allocation = if header.eat(" (static: ") || header.eat(" (extern static: ") {
                Allocation::Static(header.path()?)
            } else if header.eat(" (size: ") {
                let size: usize = header.number()?;
                bytes_of(&rows).filter(|bytes| bytes.len() == size).map_or(Allocation::Other, Allocation::Bytes)
            } else {
                Allocation::Other
            };
            self.body.allocations.insert(number, allocation);
        }
        Ok(())
    }
}

/// Each row is `0x10 │ 61 62 │ ab`, or the same without the offset. `None` if they hold pointers or padding.
fn bytes_of(rows: &[&str]) -> Option<Vec<u8>> {
    let columns = rows.iter().map(|row| row.split('│').nth(usize::from(row.starts_with("0x"))).unwrap_or_default());
    columns.flat_map(str::split_whitespace).map(|byte| u8::from_str_radix(byte, 16).ok()).collect()
}
