//! Finds where a source file invokes macros: derives, attributes and `name!(..)`, each with the input that it gets.

use aplomb_ir::Position;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Derive,
    Attribute,
    Call,
}

#[derive(Clone, Debug)]
pub struct Invocation {
    pub form: Form,
    /// As written: `["thiserror", "Error"]`.
    pub path: Vec<String>,
    /// The span that a procedural macro gives to its own tokens.
    pub call_site: Range<Position>,
    /// For a derive or an attribute: what it stands on, with its attributes.
    pub item: Range<Position>,
    /// For a derive: the contents of the attributes in `item`, which is where a user can write code.
    pub attributes: Vec<Range<Position>>,
    /// The text of all the input that may hold code.
    pub code: String,
}

/// None if the text is not made of Rust's tokens.
pub fn find(text: &str) -> Vec<Invocation> {
    let mut found = Vec::new();
    search(text.trim_start_matches('\u{feff}').parse().unwrap_or_default(), &mut found);
    found
}

fn search(stream: TokenStream, found: &mut Vec<Invocation>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        if attribute_at(&tokens, index).is_some() {
            add_attribute(group, &tokens, index - 1, found);
        } else if let [before @ .., TokenTree::Ident(_), bang] = &tokens[..index]
            && is_punct(bang, '!')
        {
            let mut start = before.len();
            while start >= 3 && is_punct(&tokens[start - 1], ':') && is_punct(&tokens[start - 2], ':') {
                start -= 3;
            }
            let path = leading_path(&tokens[start..]);
            found.push(Invocation::new(Form::Call, path, &tokens[start..=index], group.stream().to_string()));
        }
        search(group.stream(), found);
    }
}

/// `hash` is the position of the attribute's `#` among `tokens`.
fn add_attribute(attribute: &Group, tokens: &[TokenTree], hash: usize, found: &mut Vec<Invocation>) {
    let content: Vec<TokenTree> = attribute.stream().into_iter().collect();
    let path = leading_path(&content);
    if path == ["doc"] {
        return;
    }
    let item = item_around(tokens, hash);
    let lists = derive_lists(&content);
    if lists.is_empty() {
        let mut code = attribute.stream().to_string();
        code.extend(item.iter().filter(|token| !is_punct(token, '#')).map(|token| format!(" {token}")));
        let invocation = Invocation::new(Form::Attribute, path, &tokens[hash..hash + 2], code);
        found.push(Invocation { item: range(item), ..invocation });
        return;
    }
    let mut attributes = Vec::new();
    collect_attributes(item, &mut attributes);
    let mut code = Vec::from_iter(attributes.iter().map(|it| it.stream().to_string())).join(" ");
    // In a `macro_rules!`, a parameter can bring in any attribute.
    if has_parameter(item) {
        code.push('$');
    }
    for written in lists.iter().flat_map(|list| list.split(|token| is_punct(token, ','))).filter(|it| !it.is_empty()) {
        found.push(Invocation {
            item: range(item),
            attributes: attributes.iter().map(|it| range(&[it.clone().into()])).collect(),
            ..Invocation::new(Form::Derive, leading_path(written), written, code.clone())
        });
    }
}

impl Invocation {
    fn new(form: Form, path: Vec<String>, tokens: &[TokenTree], code: String) -> Invocation {
        Invocation { form, path, call_site: range(tokens), item: range(tokens), attributes: Vec::new(), code }
    }
}

/// The brackets at `index`, if a `#` stands before them.
fn attribute_at(tokens: &[TokenTree], index: usize) -> Option<&Group> {
    match tokens.get(index.checked_sub(1)?..=index)? {
        [hash, TokenTree::Group(group)] if is_punct(hash, '#') && group.delimiter() == Delimiter::Bracket => {
            Some(group)
        }
        _ => None,
    }
}

/// From the first of the attributes next to the one at `hash`, to the item's braces or semicolon.
fn item_around(tokens: &[TokenTree], hash: usize) -> &[TokenTree] {
    let mut start = hash;
    while start >= 2 && attribute_at(tokens, start - 1).is_some() {
        start -= 2;
    }
    let ends_item = |&index: &usize| match &tokens[index] {
        // Not the braces of `Buffer<{ 2 + 2 }>`.
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            !tokens.get(index + 1).is_some_and(|next| is_punct(next, '>') || is_punct(next, ','))
        }
        token => is_punct(token, ';'),
    };
    &tokens[start..=(hash..tokens.len()).find(ends_item).unwrap_or(tokens.len() - 1)]
}

/// What stands in each `derive(..)` of an attribute, which may be inside a `cfg_attr`.
fn derive_lists(content: &[TokenTree]) -> Vec<Vec<TokenTree>> {
    let mut lists = Vec::new();
    for pair in content.windows(2) {
        let [TokenTree::Ident(name), TokenTree::Group(arguments)] = pair else { continue };
        let arguments: Vec<TokenTree> = arguments.stream().into_iter().collect();
        if name == "derive" {
            lists.push(arguments);
        } else if name == "cfg_attr" {
            lists.extend(derive_lists(&arguments));
        }
    }
    lists
}

/// At any depth, but for doc comments.
fn collect_attributes(tokens: &[TokenTree], found: &mut Vec<Group>) {
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let content: Vec<TokenTree> = group.stream().into_iter().collect();
        match attribute_at(tokens, index) {
            Some(_) if leading_path(&content) == ["doc"] => {}
            Some(_) => found.push(group.clone()),
            None => collect_attributes(&content, found),
        }
    }
}

fn has_parameter(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(group) => has_parameter(&Vec::from_iter(group.stream())),
        token => is_punct(token, '$'),
    })
}

fn leading_path(tokens: &[TokenTree]) -> Vec<String> {
    let in_path = tokens.iter().take_while(|token| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':'));
    in_path.filter(|token| !is_punct(token, ':')).map(ToString::to_string).collect()
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// Of tokens that are not none.
fn range(tokens: &[TokenTree]) -> Range<Position> {
    let position = |at: proc_macro2::LineColumn| Position { line: at.line as u32, column: at.column as u32 + 1 };
    position(tokens[0].span().start())..position(tokens[tokens.len() - 1].span().end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derive_comes_with_its_item_and_the_code_in_its_attributes() {
        let text = "/// Says 1 + 1.\r\n#[cfg_attr(all(), derive(Debug, a::B))]\r\nstruct S { #[b(c = 1 / x)] f: u8 }\r\nfn g() {}";
        let derives = Vec::from_iter(find(text).into_iter().filter(|it| it.form == Form::Derive));
        let [_, derive] = &derives[..] else { panic!("{derives:?}") };
        assert_eq!(derive.path, ["a", "B"]);
        assert_eq!((derive.call_site.start.column, derive.call_site.end.column), (33, 37));
        assert_eq!((derive.item.start.line, derive.item.end.line, derive.attributes.len()), (1, 3, 2));
        assert!(derive.code.contains("1 / x") && !derive.code.contains('+'), "{}", derive.code);
    }
}
