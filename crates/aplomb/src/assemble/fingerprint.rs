//! A name for a check that survives moved lines and reformatting. Baselines hold these, so the recipe is fixed.

use crate::digest::Digest;
use crate::report::Place;
use crate::sources::Sources;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const SHOWN_CHARACTERS: usize = 80;

/// The check's source in short, and the digest of its package, function, kind and tokens.
pub fn of(place: &Place, sources: &mut Sources) -> (String, Digest) {
    let lines = place.source.as_ref().and_then(|path| sources.indexed(path)?.between(place.start(), place.end));
    let code = lines.as_ref().map_or("", |(lines, span)| &lines[span.clone()]);
    // A closure's number changes when another is added before it.
    let function = aplomb_ir::enclosing_function(&place.function);
    let digest = Digest::of([&place.package, function, place.kind.name(), &essence(code)]);
    (Vec::from_iter(code.split_whitespace()).join(" ").chars().take(SHOWN_CHARACTERS).collect(), digest)
}

/// Without what a formatter may add or drop: space, comments, commas, semicolons and braces.
fn essence(code: &str) -> String {
    let mut essence = String::new();
    match code.parse() {
        Ok(tokens) => write(tokens, &mut essence),
        Err(_) => essence += code,
    }
    essence.retain(|character| !character.is_whitespace());
    essence
}

fn write(tokens: TokenStream, essence: &mut String) {
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => write(group.stream(), essence),
            TokenTree::Group(group) => {
                essence.push('(');
                write(group.stream(), essence);
                essence.push(')');
            }
            TokenTree::Punct(mark) if matches!(mark.as_char(), ',' | ';') => {}
            token => *essence += &token.to_string(),
        }
    }
}

#[test]
fn formatting_is_no_part_of_the_essence() {
    assert_eq!(essence("f(|x| {\r\n\tx + 1 // more\r\n}, y,)"), essence("f(|x| x+1, y)"));
    assert_ne!(essence("(a + b) * c"), essence("a + b * c"));
}
