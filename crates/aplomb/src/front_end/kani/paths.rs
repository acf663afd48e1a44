//! Finds the function that a path in an attribute names.
//!
//! rustc does not resolve these paths for us, and a [`Library`] has no imports. So a path is first looked up from the
//! harness's own module. Failing that it has come through an import, which keeps the last segment, or the last two of a
//! method, unless it says `as`. Whatever remains in doubt is an error, never a guess.

use aplomb_ir::generic::{Callee, Definition, Item, ItemId, ItemKind, Library, Parent};
use aplomb_ir::{ItemRef, Origin, StatementKind};
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Function {
    Declared(ItemId),
    /// One of a crate that we have not read, by its path.
    Foreign(String),
}

/// `<a::Ring<T> as Iterator>::next` has the segments `a`, `Ring` and `next`, and the trait `Iterator`.
#[derive(Debug, PartialEq)]
struct Path {
    segments: Vec<String>,
    implemented: Option<String>,
}

impl Path {
    fn parse(text: &str) -> Path {
        let text = text.trim().replace("->", "");
        let (qualifier, rest) = text.strip_prefix('<').and_then(split_at_closing_bracket).unwrap_or(("", &text));
        let qualifier = without_type_arguments(qualifier).split_whitespace().collect::<Vec<_>>().join(" ");
        let (owner, implemented) = qualifier.split_once(" as ").unwrap_or((&qualifier, ""));
        let mut segments = [split(owner), split(&without_type_arguments(rest))].concat();
        if let [first, _, ..] = &mut segments[..]
            && (first == "core" || first == "alloc")
        {
            *first = "std".to_owned();
        }
        Path { segments, implemented: split(implemented).pop() }
    }

    /// The last `count` segments.
    fn end(&self, count: usize) -> &[String] {
        &self.segments[self.segments.len().saturating_sub(count)..]
    }

    /// The whole path, if this one is written in `scope` and uses no import.
    fn from(&self, scope: &str) -> Vec<String> {
        let mut whole = Path::parse(scope).segments;
        for segment in &self.segments {
            match segment.as_str() {
                "crate" => whole.clear(),
                "self" => {}
                "super" => whole.truncate(whole.len().saturating_sub(1)),
                _ => whole.push(segment.clone()),
            }
        }
        whole
    }
}

/// Splits at the `>` for a `<` just before the text.
fn split_at_closing_bracket(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1;
    let end = text.find(|character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        depth == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}

fn without_type_arguments(text: &str) -> String {
    match text.split_once('<').and_then(|(before, rest)| Some((before, split_at_closing_bracket(rest)?.1))) {
        Some((before, after)) => before.to_owned() + &without_type_arguments(after),
        None => text.to_owned(),
    }
}

fn split(path: &str) -> Vec<String> {
    let segments = path.split("::").map(|segment| segment.trim().trim_start_matches("r#").replace(' ', ""));
    segments.filter(|segment| !segment.is_empty()).collect()
}

struct Candidate {
    function: Function,
    path: Path,
    is_own: bool,
    is_method: bool,
}

pub struct Resolver {
    candidates: Vec<Candidate>,
    /// The names that the package gives to other things, by `use .. as` or by `type`.
    aliases: BTreeSet<String>,
    /// The names that it imports from other crates.
    imported: BTreeSet<String>,
    /// Every segment of the paths of its functions and types.
    own_names: BTreeSet<String>,
}

impl Resolver {
    pub fn new(library: &Library) -> Resolver {
        let (mut candidates, mut foreign) = (Vec::new(), BTreeSet::new());
        for (id, item) in library.items.iter_enumerated() {
            // The other functions of the models are their own helpers.
            let is_real = item.origin != Origin::Std || item.name.starts_with("std::") || item.name.starts_with('<');
            if matches!(item.kind, ItemKind::Function { .. }) && is_real {
                let is_own = item.origin == Origin::Package;
                let is_method = matches!(item.parent, Parent::Impl(_) | Parent::Trait(_));
                let public_path = item.public_path.iter().filter(|_| !is_own);
                for path in public_path.chain([&item.name]).map(|name| Path::parse(name)) {
                    candidates.push(Candidate { function: Function::Declared(id), path, is_own, is_method });
                }
            }
            if let Definition::Body(body) = &item.definition {
                for statement in body.statements() {
                    if let StatementKind::Call { callee: Callee::Item(ItemRef::Foreign { path, .. }), .. } = statement {
                        foreign.insert(path);
                    }
                }
            }
        }
        for name in foreign {
            let path = Path::parse(name);
            let is_method = path.end(2)[0].starts_with(char::is_uppercase);
            candidates.push(Candidate { function: Function::Foreign(name.clone()), path, is_own: false, is_method });
        }
        // The path of a trait's method starts with that of a type, which may be another crate's.
        let functions = candidates.iter().filter(|it| it.is_own && it.path.implemented.is_none());
        let types = library.adts.iter().filter(|decl| decl.adt.origin == Origin::Package);
        let own_segments =
            functions.flat_map(|it| it.path.segments.clone()).chain(types.flat_map(|decl| split(&decl.adt.name)));
        let own_names = own_segments.chain(["crate", "self", "super"].map(String::from)).collect();
        let mut resolver = Resolver { candidates, aliases: BTreeSet::new(), imported: BTreeSet::new(), own_names };
        for file in &library.files {
            let text = std::fs::read_to_string(file).unwrap_or_default();
            resolver.read_imports(text.trim_start_matches('\u{feff}').parse().unwrap_or_default());
        }
        resolver
    }

    fn read_imports(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Group(group) => self.read_imports(group.stream()),
                TokenTree::Ident(word) if word == "type" => self.aliases.extend(tokens.peek().map(ToString::to_string)),
                TokenTree::Ident(word) if word == "use" => {
                    let words = words(tokens.by_ref().take_while(|token| token.to_string() != ";").collect());
                    self.aliases.extend(words.windows(2).filter(|pair| pair[0] == "as").map(|pair| pair[1].clone()));
                    if words.first().is_some_and(|first| !self.own_names.contains(first)) {
                        self.imported.extend(words);
                    }
                }
                _ => {}
            }
        }
    }

    /// The functions that `written` may name on `harness`. The error says why we cannot tell.
    pub fn resolve(&self, library: &Library, harness: &Item, written: &str) -> Result<BTreeSet<Function>, String> {
        let path = Path::parse(written);
        let matching = |test: &dyn Fn(&Candidate) -> bool| {
            let found = self.candidates.iter().filter(|it| test(it));
            let (same, other): (Vec<_>, Vec<_>) = found.partition(|it| it.path.implemented == path.implemented);
            // `Ring::next` names a trait's method only if there is no inherent one.
            let found = if same.is_empty() && path.implemented.is_none() { other } else { same };
            BTreeSet::from_iter(found.into_iter().map(|it| it.function.clone()))
        };
        let Some(first) = path.segments.first() else { return Err(format!("`{written}` is no path")) };
        let names_a_crate = written.trim_start().starts_with("::");
        let scopes = match harness.parent {
            _ if names_a_crate => Vec::new(),
            Parent::Item(around) if first != "self" && first != "super" => {
                vec![&library.items[around].name, &harness.module]
            }
            _ => vec![&harness.module],
        };
        let mut found = BTreeSet::new();
        for whole in scopes.into_iter().map(|scope| path.from(scope)) {
            if found.is_empty() {
                found = matching(&|it| it.is_own && it.path.segments == whole);
            }
        }
        let starts_in_package = !names_a_crate && self.own_names.contains(first);
        if found.is_empty() && !starts_in_package && !self.aliases.contains(first) {
            found = matching(&|it| !it.is_own && path.segments.len() > 1 && it.path.segments == path.segments);
        }
        if found.is_empty() {
            let is_method = path.segments.len() > 1 && path.end(2)[0].starts_with(char::is_uppercase);
            let kept = path.end(if is_method || path.implemented.is_some() { 2 } else { 1 });
            if let Some(alias) = kept.iter().find(|name| self.aliases.contains(*name)) {
                return Err(format!(
                    "`{alias}` may be an alias, which aplomb does not follow: write the path from `crate`"
                ));
            }
            let may_be_own = starts_in_package || path.implemented.is_some();
            found = matching(&|it| {
                it.is_method == (kept.len() == 2) && it.path.end(kept.len()) == kept && (may_be_own || !it.is_own)
            });
            // It may be another crate's that nothing calls by name.
            if self.imported.contains(first)
                && !self.candidates.iter().any(|it| !it.is_own && found.contains(&it.function))
            {
                found.clear();
            }
        }
        Ok(found)
    }
}

fn words(tokens: TokenStream) -> Vec<String> {
    let of_token = |token| match token {
        TokenTree::Group(group) => words(group.stream()),
        TokenTree::Ident(word) => vec![word.to_string().trim_start_matches("r#").to_owned()],
        TokenTree::Punct(_) | TokenTree::Literal(_) => Vec::new(),
    };
    tokens.into_iter().flat_map(of_token).collect()
}

#[cfg(test)]
mod tests {
    use super::Path;

    #[test]
    fn a_written_path_and_a_printed_name_come_to_the_same() {
        let same = |written, printed| assert_eq!(Path::parse(written), Path::parse(printed));
        same("< a :: Ring :: < Vec<u8> > as core::iter::Iterator >\n:: next", "<a::Ring<T> as Iterator>::next");
        same("Ring::<fn() -> u8>::r#new::<(u8, u16)>", "Ring::new");
        same("::alloc::fmt::format", "std::fmt::format");
        same("u8::pow", "<u8>::pow");
        assert_ne!(Path::parse("<Ring as Iterator>::next"), Path::parse("Ring::next"));
        assert_eq!(Path::parse("super::b::f").from("a::proofs"), ["a", "b", "f"]);
    }
}
