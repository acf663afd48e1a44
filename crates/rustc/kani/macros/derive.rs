//! `derive(Arbitrary)` and `derive(BoundedArbitrary)`.

use crate::tokens::{error, group_in, is, nested, parse, split, text};
use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

/// A field, variant or generic parameter, without its attributes and visibility.
fn bare(mut item: &[TokenTree]) -> &[TokenTree] {
    loop {
        item = match item {
            [first, TokenTree::Group(_), rest @ ..] if is(first, "#") || is(first, "pub") => rest,
            [first, rest @ ..] if is(first, "pub") => rest,
            _ => return item,
        }
    }
}

fn inside(group: &Group, of_types: bool) -> Vec<Vec<TokenTree>> {
    split(&Vec::from_iter(group.stream()), of_types)
}

fn any_value(field: &[TokenTree]) -> &'static str {
    let is_bounded = |token| group_in(token, Delimiter::Bracket).is_some_and(|it| it.stream().to_string() == "bounded");
    if field.windows(2).any(|pair| is(&pair[0], "#") && is_bounded(&pair[1])) {
        "::kani::bounded_any::<_, APLOMB_BOUND>()"
    } else {
        "::kani::any()"
    }
}

/// An expression that fills each field.
fn construct(path: String, fields: Option<&TokenTree>) -> String {
    match fields {
        Some(TokenTree::Group(fields)) if fields.delimiter() == Delimiter::Brace => {
            let fields: String =
                inside(fields, true).iter().map(|field| format!("{}: {},", bare(field)[0], any_value(field))).collect();
            format!("{path} {{ {fields} }}")
        }
        Some(TokenTree::Group(fields)) => {
            let fields: String = inside(fields, true).iter().map(|field| format!("{},", any_value(field))).collect();
            format!("{path}({fields})")
        }
        _ => path,
    }
}

/// An impl of the trait `derived`, whose one function has this `signature`.
pub fn derive(derived: &str, signature: &str, item: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = item.into_iter().collect();
    let Some(keyword) = tokens.iter().position(|token| is(token, "struct") || is(token, "enum")) else {
        return error(&format!("aplomb derives `{derived}` only for structs and enums"));
    };
    let (name, rest) = (&tokens[keyword + 1], &tokens[keyword + 2..]);
    let opened = nested(rest).take_while(|&(_, depth)| depth > 0).count();
    let (generics, rest) = if opened > 0 { (&rest[1..opened], &rest[opened + 1..]) } else { (&[][..], rest) };
    let (mut parameters, mut arguments, mut bounds) = (String::new(), String::new(), String::new());
    for parameter in split(generics, true) {
        let parameter = bare(&parameter);
        let default = nested(parameter).position(|(token, depth)| depth == 0 && is(token, "="));
        parameters += &(text(&parameter[..default.unwrap_or(parameter.len())]) + ",");
        arguments += &match &*parameter[0].to_string() {
            "'" => text(&parameter[..2]) + ",",
            "const" => format!("{},", parameter[1]),
            name => {
                bounds += &format!("{name}: ::kani::Arbitrary,");
                format!("{name},")
            }
        };
    }
    if let Some(clause) = rest.iter().position(|token| is(token, "where")) {
        bounds += &text(&rest[clause + 1..rest.len() - 1]);
    }
    let body = rest.first().filter(|first| !is(first, "where")).or(rest.last());
    let value = match body {
        Some(TokenTree::Group(variants)) if is(&tokens[keyword], "enum") => {
            let variant =
                |tokens: &Vec<TokenTree>| construct(format!("Self::{}", bare(tokens)[0]), bare(tokens).get(1));
            let choice = |value, other| format!("if ::kani::any() {{ {other} }} else {{ {value} }}");
            inside(variants, false).iter().rev().map(variant).reduce(choice).unwrap_or("loop {}".to_owned())
        }
        fields => construct("Self".to_owned(), fields),
    };
    parse(&format!(
        "impl<{parameters}> ::kani::{derived} for {name}<{arguments}> where {bounds} {{ {signature} -> Self {{ {value} }} }}"
    ))
}
