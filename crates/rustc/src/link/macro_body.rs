//! Tells from its tokens that a macro's expansion cannot panic.
//!
//! The rule is a list of what may appear: literals, variables, the caller's arguments, `let`, `if`, `match`,
//! declarations of data, and uses of the crate's own public items through `$crate`. Those are entries, whose panics are
//! reported where they are written. Anything else may panic: an operator, an index, a method, or another path.

use crate::expanded::Attributes;
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};

/// These give a literal, or an error, and run nothing.
const LITERAL_MACROS: &str =
    "cfg column compile_error concat env file include_bytes include_str line module_path option_env stringify";

/// These run nothing by themselves, and what follows them starts afresh: the `(a)` of `return (a)` is no call.
const KEYWORDS: &str = "as const else if let match mod move mut pub ref return static";

/// These bring in code that no token shows, as `for x in y` calls `next`, and an impl inherits methods.
const OTHER_KEYWORDS: &str = "async await extern for impl in trait union use";

const STD_DERIVES: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// What a macro's body may use.
pub(super) struct Scope<'s> {
    /// Whether `$crate::PATH` is a safe function, a constant, a type or a constructor of the crate.
    pub is_own_item: &'s dyn Fn(&[String]) -> bool,
    /// Whether the crate exports a macro of this name that cannot panic.
    pub is_safe_macro: &'s dyn Fn(&str) -> bool,
    /// Whether a bare `name!` means `$crate::name!`.
    pub local_inner_macros: bool,
}

/// What came before a token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    /// Nothing, a keyword or a separator.
    Start,
    /// Something that parentheses may follow: a name that is being declared, or one of the crate's own items.
    SafeCallee,
    /// Parentheses would call it, and brackets index it.
    Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Code,
    /// The arguments of another macro, which may put any token after a value.
    Arguments,
}

impl Scope<'_> {
    /// `rules` are `(pattern) => {body}; ..`.
    pub fn cannot_panic(&self, rules: &TokenStream) -> bool {
        let tokens = Vec::from_iter(rules.clone());
        !has_unsafe(rules)
            && tokens.chunks(5).all(|rule| match rule {
                [_, _, _, TokenTree::Group(body), ..] => self.sequence(body, After::Start, Context::Code).is_some(),
                _ => false,
            })
    }

    /// What the content of `group` ends in, or `None` if it may panic.
    fn sequence(&self, group: &Group, mut after: After, context: Context) -> Option<After> {
        let tokens = Vec::from_iter(group.stream());
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            (after, rest) = self.step(rest, after, context)?;
        }
        Some(after)
    }

    /// Accepts the first few tokens, and returns the others.
    fn step<'t>(&self, tokens: &'t [TokenTree], after: After, context: Context) -> Option<(After, &'t [TokenTree])> {
        use TokenTree::{Group, Ident, Literal, Punct};
        match tokens {
            [dollar, Group(body), rest @ ..] if is(dollar, '$') => self.repetition(body, rest, after, context),
            [dollar, Ident(name), ..] if is(dollar, '$') && name == "crate" => Some((after, &tokens[1..])),
            // After a value it would be an operator, or the arguments of a call.
            [dollar, Ident(_), rest @ ..] if is(dollar, '$') => (after != After::Value).then_some((After::Value, rest)),
            [hash, Group(attribute), rest @ ..] if is(hash, '#') => {
                is_harmless_attribute(attribute, rest).then_some((after, rest))
            }
            [quote, Ident(_), rest @ ..] if is(quote, '\'') => Some((After::Start, rest)),
            [first, arrow, rest @ ..] if (is(first, '-') || is(first, '=')) && is(arrow, '>') => {
                Some((After::Start, rest))
            }
            [Punct(mark), rest @ ..] => {
                let is_doubled =
                    mark.spacing() == Spacing::Joint && rest.first().is_some_and(|it| is(it, mark.as_char()));
                let is_harmless = match mark.as_char() {
                    ',' | ';' | '@' => true,
                    ':' | '=' => !is_doubled,
                    '&' => after == After::Start && context == Context::Code,
                    _ => false,
                };
                is_harmless.then_some((After::Start, rest))
            }
            [Literal(_), rest @ ..] => Some((After::Value, rest)),
            [Ident(word), rest @ ..] => self.word(&word.to_string(), rest, context),
            [Group(group), rest @ ..] => {
                let is_harmless = match (group.delimiter(), after) {
                    (Delimiter::Brace, _) | (Delimiter::Parenthesis, After::SafeCallee) => true,
                    (_, after) => after == After::Start && context == Context::Code,
                };
                self.sequence(group, After::Start, context).filter(|_| is_harmless)?;
                Some((After::Value, rest))
            }
            [] => None,
        }
    }

    /// `$(body),*`, where `rest` starts after the parentheses.
    fn repetition<'t>(
        &self,
        body: &Group,
        rest: &'t [TokenTree],
        before: After,
        context: Context,
    ) -> Option<(After, &'t [TokenTree])> {
        let end = self.sequence(body, before, context)?;
        let (before_next, rest) = match rest {
            [separator, _, rest @ ..] if is(separator, ',') || is(separator, ';') => (After::Start, rest),
            [times, rest @ ..] if is(times, '*') || is(times, '+') || is(times, '?') => (end, rest),
            _ => return None,
        };
        // `$([$x])*` is an index from its second round on.
        if before_next != before {
            self.sequence(body, before_next, context)?;
        }
        // There may be no round at all.
        Some((if end == before { end } else { After::Value }, rest))
    }

    fn word<'t>(&self, word: &str, rest: &'t [TokenTree], context: Context) -> Option<(After, &'t [TokenTree])> {
        match (word, rest) {
            ("crate", [colon, ..]) if is(colon, ':') => self.own_path(rest),
            ("struct" | "enum", _) if context == Context::Code => {
                let (declaration, rest) = rest.split_at(declaration_length(rest)?);
                // Its expressions are constants, which the compiler evaluates. A macro or a block might hide an item.
                (!holds_code(declaration)).then_some((After::Start, rest))
            }
            ("fn", [dollar, _, rest @ ..]) if is(dollar, '$') => Some((After::SafeCallee, rest)),
            ("fn", [TokenTree::Ident(_), rest @ ..]) => Some((After::SafeCallee, rest)),
            (_, [bang, TokenTree::Group(arguments), rest @ ..]) if is(bang, '!') => {
                if self.local_inner_macros {
                    self.own_macro(word, arguments)?;
                } else if !is_among(LITERAL_MACROS, word) {
                    return None;
                }
                Some((After::Value, rest))
            }
            ("Some" | "Ok" | "Err", _) => Some((After::SafeCallee, rest)),
            _ if is_among(KEYWORDS, word) => Some((After::Start, rest)),
            _ if is_among(OTHER_KEYWORDS, word) => None,
            _ => Some((After::Value, rest)),
        }
    }

    /// What follows `$crate`.
    fn own_path<'t>(&self, mut tokens: &'t [TokenTree]) -> Option<(After, &'t [TokenTree])> {
        let mut path = Vec::new();
        while let [first, second, TokenTree::Ident(name), rest @ ..] = tokens
            && is(first, ':')
            && is(second, ':')
        {
            path.push(name.to_string().trim_start_matches("r#").to_owned());
            tokens = rest;
        }
        match (&path[..], tokens) {
            ([name], [bang, TokenTree::Group(arguments), rest @ ..]) if is(bang, '!') => {
                self.own_macro(name, arguments)?;
                Some((After::Value, rest))
            }
            _ => (self.is_own_item)(&path).then_some((After::SafeCallee, tokens)),
        }
    }

    fn own_macro(&self, name: &str, arguments: &Group) -> Option<After> {
        self.sequence(arguments, After::Start, Context::Arguments).filter(|_| (self.is_safe_macro)(name))
    }
}

pub(super) fn has_unsafe(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Group(group) => has_unsafe(&group.stream()),
        TokenTree::Ident(word) => word == "unsafe",
        _ => false,
    })
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn is_braces(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Up to and with the `;` or the braces that end a declaration of data.
fn declaration_length(tokens: &[TokenTree]) -> Option<usize> {
    tokens.iter().position(|token| is(token, ';') || is_braces(token)).map(|last| last + 1)
}

/// Whether `test` holds of any two neighbouring tokens, at any depth.
fn has_pair(tokens: &[TokenTree], test: &dyn Fn(&TokenTree, &TokenTree) -> bool) -> bool {
    let is_inside = |token: &TokenTree| match token {
        TokenTree::Group(group) => has_pair(&Vec::from_iter(group.stream()), test),
        _ => false,
    };
    tokens.windows(2).any(|pair| test(&pair[0], &pair[1])) || tokens.iter().any(is_inside)
}

fn holds_code(declaration: &[TokenTree]) -> bool {
    let opens_impl = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "impl");
    has_pair(declaration, &|first, _| is(first, '!') || opens_impl(first))
}

/// `rest` starts after the attribute.
fn is_harmless_attribute(attribute: &Group, rest: &[TokenTree]) -> bool {
    match &Vec::from_iter(attribute.stream())[..] {
        // The caller's own.
        [dollar, TokenTree::Ident(name)] => is(dollar, '$') && name != "crate",
        [TokenTree::Ident(name), TokenTree::Group(traits)] if name == "derive" => {
            let is_std = |token: TokenTree| is(&token, ',') || is_among(STD_DERIVES, &token.to_string());
            // The derived code calls that of the fields, and to clone a `RefCell<u8>` or a `dep::Thing` may panic.
            let has_other_types = |declaration: &[TokenTree]| {
                has_pair(declaration, &|first, second| is(first, '<') || (is(first, ':') && is(second, ':')))
            };
            traits.stream().into_iter().all(is_std)
                && declaration_length(rest).is_some_and(|length| !has_other_types(&rest[..length]))
        }
        [TokenTree::Ident(name), ..] => Attributes::is_inert(&name.to_string()),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::Scope;

    fn cannot_panic(body: &str) -> bool {
        let scope = Scope {
            is_own_item: &|path| path == ["own"],
            is_safe_macro: &|name| name == "safe",
            local_inner_macros: false,
        };
        scope.cannot_panic(&format!("() => {{}}; ($a:expr) => {{ {body} }};").parse().unwrap())
    }

    #[test]
    fn forwarding_and_data_cannot_panic() {
        for body in [
            "$crate::own(&[$($a),*], stringify!($a + 1))",
            "{ let mut x = $crate::own($a); if $b { return Err(x); } $($crate::own(&mut x);)* Ok((x, 'a')) }",
            "$(#[$meta])* #[derive(Clone, Debug)] pub(crate) struct $name { $($field: [u8; 2 * 3]),* }",
            "#[inline] pub fn $name(x: &'static str) -> u8 { $crate::safe!(@inner x, $($a)*) }",
        ] {
            assert!(cannot_panic(body), "{body}");
        }
    }

    #[test]
    fn anything_else_may_panic() {
        let bodies = "$a / $b | $a == $b | $a & $b | $a[0] | $a.len() | -$a | $a? | $a(1) | drop($a) | $a $([0]),* | \
            $([$a])* | $($a)+* | $($a)-* | $crate::other() | $crate::own()() | $crate::own(Option::unwrap) | $a::new() | \
            $crate::own::$name() | panic!() | $crate::unsure!() | safe!() | $crate::safe!($a, [0]) | $a += 1 | \
            for x in $a {} | unsafe { $a } | impl Tr for $a {} | #[dep::make] struct A; | struct A([u8; m!()]); | \
            #[derive(Clone)] struct A(RefCell<u8>); | #[derive(Other)] struct A;";
        for body in bodies.split(" | ") {
            assert!(!cannot_panic(body), "{body}");
        }
    }
}
