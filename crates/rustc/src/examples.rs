//! The texts in the examples of a package's documentation, which are inputs that its parsers accept.

use litrs::Literal;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::Path;

const MOST_TEXTS: usize = 256;
const LONGEST: usize = 200;

pub fn example_texts(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<Vec<u8>> {
    let mut texts = BTreeSet::new();
    for file in files {
        let tokens = std::fs::read_to_string(file).unwrap_or_default().parse().unwrap_or_default();
        let mut docs = String::new();
        collect_docs(tokens, &mut docs);
        for fenced in docs.split("```").skip(1).step_by(2) {
            collect_texts(fenced.parse().unwrap_or_default(), &mut texts);
        }
    }
    texts.into_iter().filter(|text| (2..=LONGEST).contains(&text.len())).take(MOST_TEXTS).collect()
}

pub(crate) fn text_of(literal: &proc_macro2::Literal) -> Option<Vec<u8>> {
    match Literal::parse(literal.to_string()).ok()? {
        Literal::String(text) => Some(text.value().as_bytes().to_vec()),
        Literal::ByteString(bytes) => Some(bytes.value().to_vec()),
        _ => None,
    }
}

/// A comment reaches us as `doc = "..."`.
pub(crate) fn collect_docs(tokens: TokenStream, docs: &mut String) {
    match &tokens.into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Ident(name), _, TokenTree::Literal(line)] if name == "doc" => {
            *docs += &String::from_utf8_lossy(&text_of(line).unwrap_or_default());
            docs.push('\n');
        }
        others => {
            for token in others {
                if let TokenTree::Group(group) = token {
                    collect_docs(group.stream(), docs);
                }
            }
        }
    }
}

fn collect_texts(tokens: TokenStream, texts: &mut BTreeSet<Vec<u8>>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => collect_texts(group.stream(), texts),
            TokenTree::Literal(literal) => texts.extend(text_of(&literal)),
            TokenTree::Ident(_) | TokenTree::Punct(_) => {}
        }
    }
}
