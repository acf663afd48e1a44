//! Which of the package's dependencies a counterexample needs.

use crate::front_end::Subject;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;

/// Each as `NAME@VERSION`.
pub fn named_in(program: &str, subject: &Subject) -> Vec<String> {
    let mut roots = BTreeSet::new();
    collect_roots(program.parse().unwrap_or_default(), &mut roots);
    let nameable = subject.package.iter().flat_map(|package| package.nameable_dependencies());
    nameable.filter(|(name, _)| roots.contains(*name)).map(|(_, spec)| spec).collect()
}

/// The first segments of paths.
fn collect_roots(tokens: TokenStream, roots: &mut BTreeSet<String>) {
    let tokens = Vec::from_iter(tokens);
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
    let is_separator = |pair: Option<&[TokenTree]>| pair.is_some_and(|pair| pair.iter().all(is_colon));
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (at.checked_sub(2).and_then(|start| tokens.get(start..at)), tokens.get(at + 1..at + 3));
        match token {
            TokenTree::Group(group) => collect_roots(group.stream(), roots),
            TokenTree::Ident(name) if is_separator(after) && !is_separator(before) => {
                roots.insert(name.to_string().trim_start_matches("r#").to_owned());
            }
            _ => {}
        }
    }
}
