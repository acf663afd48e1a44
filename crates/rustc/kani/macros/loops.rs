//! Contracts of loops. aplomb finds its own invariants, so the user's is only a claim to check at the head of the loop.

use crate::tokens::{check_of, error, fill, group_in, is, stream, without_invisible_groups};
use proc_macro::{Delimiter, TokenStream, TokenTree};

pub fn add_clause(name: &str, clause: TokenStream, item: TokenStream) -> Result<TokenStream, TokenStream> {
    let tokens = without_invisible_groups(item);
    let keyword = tokens.iter().position(|token| ["while", "loop", "for"].iter().any(|word| is(token, word)));
    let body = tokens.iter().rposition(|token| group_in(token, Delimiter::Brace).is_some());
    let Some((keyword, body)) = keyword.zip(body).filter(|(keyword, body)| keyword < body) else {
        return Err(error(&format!("`#[kani::{name}]` belongs on a loop")));
    };
    let (head, block) = (stream(&tokens[keyword + 1..body]), stream(&tokens[body..=body]));
    let changed = if name != "loop_invariant" || is(&tokens[keyword], "for") || looks_back(clause.clone()) {
        let keyword = tokens[keyword].clone().into();
        fill("$ $ { ::kani::aplomb_marks::unchecked_loop_clause(); $ }", &[keyword, head, block])
    } else if is(&tokens[keyword], "while") {
        fill("loop { $ if $ $ else { break } }", &[check_of(clause, "invariant"), head, block])
    } else {
        fill("loop { $ $ }", &[check_of(clause, "invariant"), block])
    };
    Ok([stream(&tokens[..keyword]), changed, stream(&tokens[body + 1..])].into_iter().collect())
}

/// Whether it asks for a value from before the loop, or from the last iteration.
fn looks_back(clause: TokenStream) -> bool {
    let tokens = Vec::from_iter(clause);
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Group(group) => {
            tokens[..index].last().is_some_and(|name| is(name, "on_entry") || is(name, "prev"))
                || looks_back(group.stream())
        }
        _ => false,
    })
}
