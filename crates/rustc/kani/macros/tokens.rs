//! Reads and writes token streams. This crate is compiled by the user's rustc alone, so it cannot use `syn`.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

pub fn parse(code: &str) -> TokenStream {
    code.parse().expect("the code is made of whole tokens")
}

/// `template` with each `$` replaced by the next of `parts`. The parts keep their places in the user's source.
pub fn fill(template: &str, parts: &[TokenStream]) -> TokenStream {
    fn replace<'a>(template: TokenStream, parts: &mut impl Iterator<Item = &'a TokenStream>) -> TokenStream {
        let mut filled = TokenStream::new();
        for token in template {
            match &token {
                TokenTree::Group(group) => filled.extend([regroup(group, replace(group.stream(), parts))]),
                _ if is(&token, "$") => filled.extend(parts.next().cloned()),
                _ => filled.extend([token]),
            }
        }
        filled
    }
    replace(parse(template), &mut parts.iter())
}

/// A call of the mark `name` that rustc takes to lie where `clause` does, which is where a failure is then reported.
pub fn call_at(clause: &TokenStream, name: &str, arguments: TokenStream) -> TokenStream {
    let spans = Vec::from_iter(clause.clone().into_iter().map(|token| token.span()));
    let mut call = Vec::from_iter(fill(&format!("::kani::aplomb_marks::{name}($)"), &[arguments]));
    // The name ends the path, and the brackets after it end the call.
    let name_index = call.len() - 2;
    for (index, token) in call.iter_mut().enumerate() {
        if let Some(&span) = if index < name_index { spans.first() } else { spans.last() } {
            token.set_span(token.span().located_at(span));
        }
    }
    stream(&call)
}

/// The same for a mark that takes the clause as a closure without parameters.
pub fn check_of(clause: TokenStream, name: &str) -> TokenStream {
    fill("$;", &[call_at(&clause, name, fill("|| $", &[clause.clone()]))])
}

/// The same brackets around other tokens.
pub fn regroup(group: &Group, stream: TokenStream) -> TokenTree {
    let mut changed = Group::new(group.delimiter(), stream);
    changed.set_span(group.span());
    TokenTree::Group(changed)
}

pub fn error(message: &str) -> TokenStream {
    parse(&format!("compile_error!({message:?});"))
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub fn text(tokens: &[TokenTree]) -> String {
    stream(tokens).to_string()
}

pub fn group_in(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// A macro wraps each `$item` or `$block` that it passes on in a group without brackets.
pub fn without_invisible_groups(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens = Vec::from_iter(stream);
    while let Some(TokenTree::Group(last)) = tokens.last() {
        if last.delimiter() != Delimiter::None {
            break;
        }
        let inner = last.stream();
        tokens.pop();
        tokens.extend(inner);
    }
    tokens
}

pub fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// Each token, with the number of `<` that are open after it.
pub fn nested(tokens: &[TokenTree]) -> impl Iterator<Item = (&TokenTree, i32)> {
    tokens.iter().enumerate().scan(0, |depth, (index, token)| {
        let is_arrow = index > 0 && is(&tokens[index - 1], "-");
        *depth += i32::from(is(token, "<")) - i32::from(is(token, ">") && !is_arrow);
        Some((token, *depth))
    })
}

/// The parts of a list. Only a list of types has brackets in `<` and `>`.
pub fn split(tokens: &[TokenTree], of_types: bool) -> Vec<Vec<TokenTree>> {
    let mut parts = vec![Vec::new()];
    for (token, depth) in nested(tokens) {
        if is(token, ",") && (depth == 0 || !of_types) {
            parts.push(Vec::new());
        } else {
            parts.last_mut().expect("the list is not empty").push(token.clone());
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// A function with a body.
pub struct Function {
    /// All that comes before the body.
    pub head: Vec<TokenTree>,
    /// The position of `fn` in `head`.
    pub keyword: usize,
    pub body: Group,
}

impl Function {
    /// The error names `attribute`.
    pub fn read(attribute: &str, item: TokenStream) -> Result<Function, TokenStream> {
        let mut head = without_invisible_groups(item);
        match (head.iter().position(|token| is(token, "fn")), head.pop()) {
            (Some(keyword), Some(TokenTree::Group(body))) => Ok(Function { head, keyword, body }),
            _ => Err(error(&format!("`#[kani::{attribute}]` belongs on a function with a body"))),
        }
    }

    /// The position of `const` or `async` in `head`.
    pub fn qualifier(&self, word: &str) -> Option<usize> {
        self.head[..self.keyword].iter().position(|token| is(token, word))
    }

    pub fn block(&self) -> TokenStream {
        TokenTree::Group(self.body.clone()).into()
    }

    pub fn with_body(self, statements: TokenStream) -> TokenStream {
        self.head.into_iter().chain([regroup(&self.body, statements)]).collect()
    }
}
