//! Finds the declarations in expanded code. Types and expressions are only searched for blocks, which may hold items.

use super::item::{self, Item};
use super::tokens::{Class, Tokens};
use super::{Attributes, Declaration, Kind, Visibility};
use std::ops::Range;

/// What stands in a module, trait, impl or `extern` block.
pub fn members(tokens: &Tokens, mut range: Range<usize>) -> Vec<Declaration> {
    let mut found = Vec::new();
    while !range.is_empty() {
        if let Some(item) = Item::at(tokens, range.clone()) {
            declare(tokens, range.start, &item, &mut found);
            range.start = item.end;
        } else {
            // What an item that we do not understand holds must not pass for its neighbours.
            let last = tokens.outermost(range.clone()).find(|&at| matches!(tokens.text(at), ";" | "{"));
            range.start = last.map_or(range.end, |last| tokens.after(last));
        }
    }
    found
}

/// Collects the items in the blocks among `range`, and with `is_block` those directly in it too.
fn search(tokens: &Tokens, mut range: Range<usize>, is_block: bool, found: &mut Vec<Declaration>) {
    while !range.is_empty() {
        let at = range.start;
        if is_block && let Some(item) = Item::at(tokens, range.clone()) {
            declare(tokens, at, &item, found);
            range.start = item.end;
        } else if tokens.after_attribute(at).is_some() {
            range.start = tokens.after_attributes(at);
        } else {
            if tokens.class(at) == Some(Class::Open) {
                search(tokens, tokens.inside(at), tokens.text(at) == "{", found);
            }
            range.start = tokens.after(at);
        }
    }
}

/// `first` is where its attributes start.
fn declare(tokens: &Tokens, first: usize, item: &Item, found: &mut Vec<Declaration>) {
    let mut attributes = outer_attributes(tokens, first);
    let content = item.body.filter(|&body| tokens.text(body) == "{").map(|body| tokens.inside(body));
    if let Some(content) = content.as_ref().filter(|_| item.kind != Kind::Macro) {
        for at in tokens.attributes(content.start).filter(|&at| tokens.is_inner_attribute(at)) {
            attributes.add(tokens, at);
        }
    }
    let named = |name: &str| Declaration::new(item.kind, name, item.visibility, attributes.clone());
    let mut declaration = match item.kind {
        Kind::ExternCrate => return,
        Kind::Import => {
            found.extend(item::imported_names(tokens, item.name..item.end - 1, "").into_iter().map(named));
            return;
        }
        Kind::Impl | Kind::ExternBlock => named(""),
        _ => named(tokens.name(item.name)),
    };
    if item.kind == Kind::Macro {
        declaration.rules = Some(tokens.source_of(tokens.inside(item.name + 1)).to_owned());
    } else {
        let searched = if item.has_members() { item.header() } else { item.name..item.end };
        search(tokens, searched, false, &mut declaration.nested);
    }
    declaration.members = match (item.kind, content) {
        (Kind::Struct | Kind::Union, _) => {
            item.parentheses(tokens).or(item.body).map_or(Vec::new(), |open| fields(tokens, open))
        }
        (Kind::Enum, Some(content)) => variants(tokens, content),
        (_, Some(content)) if item.has_members() => members(tokens, content),
        _ => Vec::new(),
    };
    found.push(declaration);
}

/// The inner attributes before them are those of what holds the item.
fn outer_attributes(tokens: &Tokens, first: usize) -> Attributes {
    let mut attributes = Attributes::NONE;
    for at in tokens.attributes(first).filter(|&at| !tokens.is_inner_attribute(at)) {
        attributes.add(tokens, at);
    }
    attributes
}

/// In braces or in parentheses.
fn fields(tokens: &Tokens, open: usize) -> Vec<Declaration> {
    let mut fields = Vec::new();
    for field in tokens.split_at_commas(tokens.inside(open)) {
        let (visibility, name) = item::visibility(tokens, tokens.after_attributes(field.start));
        let name = if tokens.text(open) == "{" { tokens.name(name).to_owned() } else { fields.len().to_string() };
        fields.push(Declaration::new(Kind::Field, &name, visibility, outer_attributes(tokens, field.start)));
    }
    fields
}

fn variants(tokens: &Tokens, list: Range<usize>) -> Vec<Declaration> {
    let mut variants = Vec::new();
    for written in tokens.split_at_commas(list) {
        let (attributes, name) = (outer_attributes(tokens, written.start), tokens.after_attributes(written.start));
        let mut variant = Declaration::new(Kind::Variant, tokens.name(name), Visibility::Module, attributes);
        if tokens.class(name + 1) == Some(Class::Open) {
            variant.members = fields(tokens, name + 1);
        }
        variants.push(variant);
    }
    variants
}

impl Declaration {
    fn new(kind: Kind, name: &str, visibility: Visibility, attributes: Attributes) -> Declaration {
        let name = name.to_owned();
        Declaration { kind, name, visibility, attributes, members: Vec::new(), nested: Vec::new(), rules: None }
    }
}
