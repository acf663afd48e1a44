//! The doc comments of the package's items. The dumps have none, so this reads the source.

use crate::examples::collect_docs;
use aplomb_ir::generic::Library;
use aplomb_ir::{FileId, Origin};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

struct Comment {
    /// What it is about: `fn`, `struct` and so on, and the name.
    keyword: String,
    name: String,
    /// From the comment to the name.
    lines: RangeInclusive<usize>,
    text: String,
}

/// By the name of each function, constant, type and trait that has one.
pub fn doc_comments(library: &Library) -> FxHashMap<String, String> {
    let mut comments: Vec<(FileId, Comment)> = Vec::new();
    for (file, path) in library.files.iter_enumerated() {
        let mut found = Vec::new();
        collect(std::fs::read_to_string(path).unwrap_or_default().parse().unwrap_or_default(), &mut found);
        comments.extend(found.into_iter().map(|comment| (file, comment)));
    }
    let last = |name: &'_ str| name.rsplit("::").next().unwrap_or_default().to_owned();
    let mut texts = FxHashMap::default();
    for item in library.items.iter().filter(|item| item.origin == Origin::Package) {
        let (Some(span), name) = (item.site.map(|site| library.sites[site].span), last(&item.name)) else { continue };
        let is_own = |(file, it): &&(FileId, Comment)| {
            *file == span.file && it.name == name && it.lines.contains(&(span.start.line as usize))
        };
        texts.extend(comments.iter().find(is_own).map(|(_, comment)| (item.name.clone(), comment.text.clone())));
    }
    // A type has no place in the dumps, so it gets a comment only if no other has its name.
    let types = library.adts.iter().map(|decl| (&decl.adt.name, decl.adt.origin));
    let types = types.chain(library.traits.iter().map(|declared| (&declared.name, declared.origin)));
    let types: Vec<&String> = types.filter(|&(_, origin)| origin == Origin::Package).map(|(name, _)| name).collect();
    for (_, comment) in comments.iter().filter(|(_, it)| matches!(&*it.keyword, "struct" | "enum" | "trait")) {
        if let [only] = types.iter().filter(|name| last(name) == comment.name).collect::<Vec<_>>()[..] {
            texts.entry((*only).clone()).or_insert(comment.text.clone());
        }
    }
    texts
}

fn collect(tokens: TokenStream, found: &mut Vec<Comment>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    // Of the item that is being read.
    let (mut first_line, mut text) = (None, String::new());
    for (index, token) in tokens.iter().enumerate() {
        match (index.checked_sub(1).map(|before| &tokens[before]), token) {
            (Some(TokenTree::Punct(hash)), TokenTree::Group(attribute)) if hash.as_char() == '#' => {
                first_line.get_or_insert(hash.span().start().line);
                collect_docs(attribute.stream(), &mut text);
            }
            (Some(TokenTree::Ident(keyword)), TokenTree::Ident(name))
                if ["fn", "const", "static", "struct", "enum", "trait"].iter().any(|it| keyword == it)
                    && ["fn", "unsafe", "extern", "mut"].iter().all(|it| name != it) =>
            {
                let lines: Vec<&str> = text.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
                found.extend(first_line.take().filter(|_| !text.trim().is_empty()).map(|first| Comment {
                    keyword: keyword.to_string(),
                    name: name.to_string(),
                    lines: first..=name.span().start().line,
                    text: lines.join("\n"),
                }));
            }
            (_, TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                collect(group.stream(), found);
                (first_line, text) = (None, String::new());
            }
            (_, TokenTree::Punct(end)) if end.as_char() == ';' => (first_line, text) = (None, String::new()),
            _ => {}
        }
    }
}
