//! The items that a source file has, in the rules and arguments of macros too, and whatever `cfg` says.

use super::SourceFile;
use crate::expanded::{Class, Item, Kind, Tokens};
use aplomb_ir::{FileId, Position, Span};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use std::ops::Range;

pub struct WrittenItem {
    pub kind: Kind,
    /// After its attributes.
    pub start: Position,
    pub end: Position,
    /// Its name, or for an impl each name and `$` in its header.
    pub words: Vec<String>,
    pub has_braces: bool,
    /// Of a macro.
    pub rules: Option<u64>,
}

impl WrittenItem {
    pub fn span(&self, file: FileId) -> Span {
        Span { file, start: self.start, end: self.end }
    }

    /// The same however they are spaced, and whether or not a `;` ends them.
    pub fn hash_of_rules(rules: &str) -> Option<u64> {
        let (tokens, mut hasher) = (Tokens::new(rules)?, FxHasher::default());
        for at in tokens.all().filter(|&at| matches!(tokens.class(at), Some(Class::Word | Class::Literal))) {
            tokens.text(at).hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}

#[derive(Default)]
pub struct Outline {
    /// From the first token to the last.
    pub code: Range<Position>,
    /// In the order of their starts.
    items: Vec<WrittenItem>,
    by_end: FxHashMap<Position, usize>,
    by_word: FxHashMap<String, Vec<usize>>,
    /// Where each word stands among the arguments of macros, in order.
    pub(super) arguments: FxHashMap<String, Vec<Range<Position>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Code,
    Arguments,
    Rules,
}

impl Outline {
    pub(super) fn new(file: &SourceFile) -> Outline {
        let mut outline = Outline::default();
        if let Some(tokens) = Tokens::new(&file.text) {
            outline.code = file.positions(tokens.bytes(tokens.all()));
            outline.search(file, &tokens, tokens.all(), Place::Code);
        }
        outline
    }

    fn search(&mut self, file: &SourceFile, tokens: &Tokens, range: Range<usize>, place: Place) {
        // Before this is the latest item, in whose header no other starts.
        let mut item_end = 0;
        for at in tokens.outermost(range.clone()) {
            if at >= item_end
                && tokens.class(at) == Some(Class::Word)
                && let Some(item) = Item::at(tokens, at..range.end)
            {
                item_end = item.end;
                self.add(file, tokens, &item);
            }
            if tokens.class(at) == Some(Class::Open) {
                let inner = match [3, 1].map(|back| at.checked_sub(back).map_or("", |at| tokens.text(at))) {
                    ["macro_rules", _] => Place::Rules,
                    [_, "!"] if place == Place::Code && at >= 2 && tokens.is_name(at - 2) => Place::Arguments,
                    _ => place,
                };
                self.search(file, tokens, tokens.inside(at), inner);
            } else if place == Place::Arguments && tokens.is_name(at) && tokens.text(at) != "_" {
                let positions = file.positions(tokens.bytes(at..at + 1));
                self.arguments.entry(tokens.name(at).to_owned()).or_default().push(positions);
            }
        }
    }

    fn add(&mut self, file: &SourceFile, tokens: &Tokens, item: &Item) {
        let named = if item.kind == Kind::Impl { item.header() } else { item.name..item.name + 1 };
        let words = named.filter(|&at| item.kind != Kind::Impl || tokens.is_name(at) || tokens.text(at) == "$");
        let words = Vec::from_iter(words.map(|at| tokens.name(at).to_owned()));
        let Range { start, end } = file.positions(tokens.bytes(item.start..item.end));
        self.by_end.insert(end, self.items.len());
        for word in &words {
            self.by_word.entry(word.clone()).or_default().push(self.items.len());
        }
        let rules = Some(tokens.source_of(tokens.inside(item.name + 1))).filter(|_| item.kind == Kind::Macro);
        let (has_braces, rules) = (item.body.is_some(), rules.and_then(WrittenItem::hash_of_rules));
        self.items.push(WrittenItem { kind: item.kind, start, end, words, has_braces, rules });
    }

    pub fn starting_at(&self, start: Position) -> Option<&WrittenItem> {
        self.items.get(self.items.binary_search_by_key(&start, |item| item.start).ok()?)
    }

    pub fn ending_at(&self, end: Position) -> Option<&WrittenItem> {
        self.items.get(*self.by_end.get(&end)?)
    }

    pub fn with_word<'o>(&'o self, word: &str) -> impl Iterator<Item = &'o WrittenItem> + use<'o> {
        self.by_word.get(word).into_iter().flatten().map(|&at| &self.items[at])
    }
}
