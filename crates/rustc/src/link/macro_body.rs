//! Tells from its tokens that a macro only forwards its arguments, and so cannot panic by itself.
//!
//! The body must be a list, with `,` or `;` between its parts, and each part one of these:
//!
//! ```text
//! 7   true   $name   (LIST)   [LIST]   {LIST}   $(LIST),*   $crate::PATH   $crate::PATH(LIST)   $crate::name!(LIST)
//! ```
//!
//! Anything else may panic. Even a bare name, a `&` or a `let` lets the macro run a foreign `Deref` or `Drop`.

use proc_macro2::TokenTree::{self, Group, Ident, Literal, Punct};
use proc_macro2::{Delimiter, TokenStream};

/// What a macro's body may use.
pub(super) struct Scope<'s> {
    /// Whether `$crate::PATH` is a function, a constant or a constructor whose panics are all reported at its definition.
    pub is_own_item: &'s dyn Fn(&[String]) -> bool,
    /// Whether the crate exports a macro of this name that cannot panic.
    pub is_safe_macro: &'s dyn Fn(&str) -> bool,
}

pub(super) fn has_unsafe(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        Group(group) => has_unsafe(&group.stream()),
        Ident(word) => word == "unsafe",
        Punct(_) | Literal(_) => false,
    })
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, Punct(punct) if punct.as_char() == mark)
}

fn is_separator(token: &TokenTree) -> bool {
    is(token, ',') || is(token, ';')
}

fn is_repeat_mark(token: &TokenTree) -> bool {
    is(token, '*') || is(token, '+') || is(token, '?')
}

impl Scope<'_> {
    /// `rules` are `(pattern) => {body}; ..`.
    pub fn cannot_panic(&self, rules: &TokenStream) -> bool {
        let tokens = Vec::from_iter(rules.clone());
        tokens.chunks(5).all(|rule| matches!(rule, [_, _, _, Group(body), ..] if self.is_list(body.stream())))
    }

    fn is_list(&self, tokens: TokenStream) -> bool {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            rest = match self.after_part(rest) {
                Some([]) => return true,
                Some([separator, rest @ ..]) if is_separator(separator) => rest,
                _ => return false,
            };
        }
        true
    }

    /// The tokens after the first part, if that is harmless.
    fn after_part<'t>(&self, tokens: &'t [TokenTree]) -> Option<&'t [TokenTree]> {
        match tokens {
            [Literal(_), rest @ ..] => Some(rest),
            [Ident(word), rest @ ..] if word == "true" || word == "false" => Some(rest),
            [Group(group), rest @ ..] => self.is_list(group.stream()).then_some(rest),
            [dollar, Ident(name), rest @ ..] if is(dollar, '$') && name == "crate" => self.after_own_path(rest),
            [dollar, Ident(_), rest @ ..] if is(dollar, '$') => Some(rest),
            [dollar, Group(repeated), rest @ ..] if is(dollar, '$') && self.is_list(repeated.stream()) => {
                // Without a separator, one repetition would call or index the one before.
                let stands_apart = repeated.stream().into_iter().last().is_some_and(|last| is_separator(&last));
                match rest {
                    [separator, mark, rest @ ..] if is_separator(separator) && is_repeat_mark(mark) => Some(rest),
                    [mark, rest @ ..] if is_repeat_mark(mark) && stands_apart => Some(rest),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The same for a part that starts with `$crate`, given the tokens after that.
    fn after_own_path<'t>(&self, mut rest: &'t [TokenTree]) -> Option<&'t [TokenTree]> {
        let mut path = Vec::new();
        while let [first, second, Ident(segment), after @ ..] = rest
            && is(first, ':')
            && is(second, ':')
        {
            path.push(segment.to_string());
            rest = after;
        }
        match (rest, &path[..]) {
            ([bang, Group(arguments), rest @ ..], [name]) if is(bang, '!') => {
                ((self.is_safe_macro)(name) && self.is_list(arguments.stream())).then_some(rest)
            }
            ([Group(arguments), rest @ ..], _) if arguments.delimiter() == Delimiter::Parenthesis => {
                ((self.is_own_item)(&path) && self.is_list(arguments.stream())).then_some(rest)
            }
            _ => (self.is_own_item)(&path).then_some(rest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scope;

    fn cannot_panic(body: &str) -> bool {
        let scope = Scope { is_own_item: &|path| path == ["own"], is_safe_macro: &|name| name == "safe" };
        scope.cannot_panic(&format!("() => {{}}; ($a:expr) => {{ {body} }};").parse().unwrap())
    }

    #[test]
    fn forwarding_cannot_panic() {
        for body in [
            "$crate::own([$($a),*], \"text\", true)",
            "{ $crate::own($a); $($crate::own($b);)* }",
            "$crate::safe!($crate::own, $a)",
            "($a, 1,)",
        ] {
            assert!(cannot_panic(body), "{body}");
        }
    }

    #[test]
    fn anything_else_may() {
        for body in [
            "$a + 1",
            "$a[0]",
            "$a.len()",
            "$f($a)",
            "$operator $crate::own",
            "$crate::own $operator $a",
            "$crate::own($a)($a)",
            "$($crate::own)+*",
            "$($tokens)*",
            "$crate::other($a)",
            "$crate::other!($a)",
            "$crate::safe!($a / 0)",
            "$crate::own(&$a)",
            "$crate::own(imported)",
            "let kept = $crate::own();",
            "unsafe { $crate::own() }",
            "::core::panic!()",
        ] {
            assert!(!cannot_panic(body), "{body}");
        }
    }
}
