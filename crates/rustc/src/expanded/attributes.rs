//! What an item's attributes say. Expansion has already applied `cfg`, `cfg_attr` and every attribute that is a macro.

use super::tokens::{Class, Tokens};
use aplomb_ir::IntTy;
use aplomb_ir::generic::Repr;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// These let the linker, or the runtime, reach a function or a static.
const FOR_THE_LINKER: [&str; 5] = ["no_mangle", "export_name", "link_section", "used", "panic_handler"];

/// These are known to do no such thing, and to make no code.
const INERT: &str = "allow automatically_derived cfg cold coverage deny deprecated expect forbid ignore inline \
    instruction_set link_name must_use non_exhaustive optimize repr should_panic target_feature thread_local \
    track_caller warn";

/// Nor do the attributes of these tools, such as `#[rustfmt::skip]`.
const TOOLS: [&str; 5] = ["clippy", "diagnostic", "miri", "rust_analyzer", "rustfmt"];

/// Whether the linker can reach an item by a name or a section of the user's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Symbol {
    None,
    /// It has an attribute that we do not know.
    Possible,
    Certain,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attributes {
    pub symbol: Symbol,
    /// Absent unless it is one of these.
    pub repr: Option<Repr>,
    pub non_exhaustive: bool,
    pub macro_export: bool,
    /// Its doc comments, each ended by a line break.
    pub docs: String,
}

impl Attributes {
    pub const NONE: Attributes = Attributes {
        symbol: Symbol::None,
        repr: Some(Repr { is_c: false, int: None, packed: None, align: None }),
        non_exhaustive: false,
        macro_export: false,
        docs: String::new(),
    };

    /// Takes in the attribute or doc comment at `at`.
    pub(super) fn add(&mut self, tokens: &Tokens, at: usize) {
        let comment = tokens.text(at);
        match tokens.class(at) {
            Some(Class::DocComment) if comment.starts_with("//") => self.add_docs(&comment[3..]),
            Some(Class::DocComment) => self.add_docs(comment.get(3..comment.len() - 2).unwrap_or_default()),
            _ => self.add_content(tokens, tokens.attribute_content(at)),
        }
    }

    /// `content` stands between an attribute's brackets.
    fn add_content(&mut self, tokens: &Tokens, content: Range<usize>) {
        let after_name = content.start + 1;
        match tokens.name(content.start) {
            _ if tokens.class(content.start) != Some(Class::Word) => {
                (self.symbol, self.repr, self.macro_export) = (self.symbol.max(Symbol::Possible), None, true);
            }
            "unsafe" => self.add_content(tokens, tokens.inside(after_name)),
            "doc" => {
                if tokens.text(after_name) == "="
                    && let Ok(text) = litrs::StringLit::parse(tokens.text(after_name + 1))
                {
                    self.add_docs(text.value());
                }
            }
            "repr" => self.add_repr(tokens.source_of(tokens.inside(after_name))),
            "non_exhaustive" => self.non_exhaustive = true,
            "macro_export" => self.macro_export = true,
            name if FOR_THE_LINKER.contains(&name) => self.symbol = Symbol::Certain,
            name if Attributes::is_inert(name) => {}
            _ => self.symbol = self.symbol.max(Symbol::Possible),
        }
    }

    /// Whether an attribute whose path starts with `name` makes neither code nor a symbol.
    fn is_inert(name: &str) -> bool {
        INERT.split_whitespace().chain(TOOLS).any(|inert| inert == name)
    }

    fn add_docs(&mut self, text: &str) {
        // The later lines of a `/** .. */` may each start with a star.
        let is_starred = text.lines().skip(1).all(|line| line.trim().is_empty() || line.trim().starts_with('*'));
        for (number, line) in text.split('\n').enumerate() {
            let after_star = line.trim_start().strip_prefix('*').filter(|_| is_starred && number > 0);
            self.docs += after_star.unwrap_or(line).trim_end_matches('\r');
            self.docs.push('\n');
        }
    }

    fn add_repr(&mut self, arguments: &str) {
        self.repr =
            arguments.replace(' ', "").split_terminator(',').fold(self.repr, |repr, hint| with_hint(repr?, hint));
    }
}

/// `None` for a hint that we do not know.
fn with_hint(repr: Repr, hint: &str) -> Option<Repr> {
    let (name, number) = match hint.split_once('(') {
        Some((name, rest)) => (name, Some(rest.strip_suffix(')')?.parse().ok()?)),
        None => (hint, None),
    };
    Some(match name {
        "Rust" | "transparent" => repr,
        "C" => Repr { is_c: true, ..repr },
        "packed" => Repr { packed: number.or(Some(1)), ..repr },
        "align" => Repr { align: repr.align.max(number), ..repr },
        _ => Repr { int: Some(IntTy::from_name(name)?), ..repr },
    })
}
