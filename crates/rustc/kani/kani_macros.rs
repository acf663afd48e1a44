//! Kani's attributes, and `derive(Arbitrary)`.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

/// The attributes that make a function a harness.
const HARNESSES: [&str; 2] = ["proof", "proof_for_contract"];

macro_rules! attributes {
    (marked: $($marked:ident)*; ignored: $($ignored:ident)*;) => {
        $(#[proc_macro_attribute]
        pub fn $marked(_: TokenStream, item: TokenStream) -> TokenStream {
            mark(stringify!($marked), item)
        })*
        $(#[proc_macro_attribute]
        pub fn $ignored(_: TokenStream, item: TokenStream) -> TokenStream {
            item
        })*
    };
}
attributes! {
    marked: proof should_panic stub stub_verified proof_for_contract requires ensures;
    ignored: unwind solver recursion modifies;
}

fn parse(code: String) -> TokenStream {
    code.parse().expect("the code is made of whole tokens")
}

/// Starts a function's body with a call that tells aplomb of the attribute.
fn mark(name: &str, item: TokenStream) -> TokenStream {
    let mut tokens = without_invisible_groups(item);
    let keyword = tokens.iter().position(|token| is(token, "fn"));
    let (Some(keyword), Some(TokenTree::Group(body))) = (keyword, tokens.last().cloned()) else {
        return parse(format!("compile_error!(\"`#[kani::{name}]` belongs on a function with a body\");"));
    };
    let mut statements = parse(format!("::kani::aplomb_marks::{name}();"));
    match tokens[..keyword].iter().position(|token| is(token, "async")) {
        // A call in an `async` body would be hidden in its future. So, as in Kani, the harness becomes a plain function
        // that holds the `async` one.
        Some(start) if HARNESSES.contains(&name) => {
            statements.extend(parse("::kani::aplomb_marks::asynchronous();".to_owned()));
            statements.extend(tokens[start..].iter().cloned());
            let signature = [tokens[keyword].clone(), tokens[keyword + 1].clone()];
            tokens.truncate(start);
            tokens.extend(signature);
            tokens.extend(parse("()".to_owned()));
        }
        _ => statements.extend(tokens.pop()),
    }
    let mut marked = Group::new(Delimiter::Brace, statements);
    marked.set_span(body.span());
    tokens.push(TokenTree::Group(marked));
    tokens.into_iter().collect()
}

/// A macro wraps each `$item` or `$block` that it passes on in a group without brackets.
fn without_invisible_groups(stream: TokenStream) -> Vec<TokenTree> {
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

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// Each token, with the number of `<` that are open after it.
fn nested(tokens: &[TokenTree]) -> impl Iterator<Item = (&TokenTree, i32)> {
    tokens.iter().enumerate().scan(0, |depth, (index, token)| {
        let is_arrow = index > 0 && is(&tokens[index - 1], "-");
        *depth += i32::from(is(token, "<")) - i32::from(is(token, ">") && !is_arrow);
        Some((token, *depth))
    })
}

/// The parts of a list, without their attributes and visibilities. Only a list of types has brackets in `<` and `>`.
fn items(tokens: &[TokenTree], of_types: bool) -> Vec<Vec<TokenTree>> {
    let mut items = vec![Vec::new()];
    let mut previous = String::new();
    for (token, depth) in nested(tokens) {
        let is_prefix =
            is(token, "#") || is(token, "pub") || matches!((token, &*previous), (TokenTree::Group(_), "#" | "pub"));
        let item = items.last_mut().expect("the list is not empty");
        if is(token, ",") && (depth == 0 || !of_types) {
            items.push(Vec::new());
        } else if !(item.is_empty() && is_prefix) {
            item.push(token.clone());
        }
        previous = token.to_string();
    }
    items.retain(|item| !item.is_empty());
    items
}

fn text(tokens: &[TokenTree]) -> String {
    tokens.iter().cloned().collect::<TokenStream>().to_string()
}

fn inside(group: &Group, of_types: bool) -> Vec<Vec<TokenTree>> {
    items(&Vec::from_iter(group.stream()), of_types)
}

/// An expression that fills each field.
fn construct(path: String, fields: Option<&TokenTree>) -> String {
    match fields {
        Some(TokenTree::Group(fields)) if fields.delimiter() == Delimiter::Brace => {
            let fields: String =
                inside(fields, true).iter().map(|field| format!("{}: ::kani::any(),", field[0])).collect();
            format!("{path} {{ {fields} }}")
        }
        Some(TokenTree::Group(fields)) => {
            // `pub (A, B)` is a field too, though it looks like a visibility.
            let tokens = Vec::from_iter(fields.stream());
            let commas = nested(&tokens).filter(|&(token, depth)| depth == 0 && is(token, ",")).count();
            let count = commas + usize::from(tokens.last().is_some_and(|last| !is(last, ",")));
            format!("{path}({})", "::kani::any(),".repeat(count))
        }
        _ => path,
    }
}

#[proc_macro_derive(Arbitrary)]
pub fn derive_arbitrary(item: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = item.into_iter().collect();
    let Some(keyword) = tokens.iter().position(|token| is(token, "struct") || is(token, "enum")) else {
        return parse("compile_error!(\"aplomb derives `Arbitrary` only for structs and enums\");".to_owned());
    };
    let (name, rest) = (&tokens[keyword + 1], &tokens[keyword + 2..]);
    let opened = nested(rest).take_while(|&(_, depth)| depth > 0).count();
    let (generics, rest) = if opened > 0 { (&rest[1..opened], &rest[opened + 1..]) } else { (&[][..], rest) };
    let (mut parameters, mut arguments, mut bounds) = (String::new(), String::new(), String::new());
    for parameter in items(generics, true) {
        let default = nested(&parameter).position(|(token, depth)| depth == 0 && is(token, "="));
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
            let variant = |tokens: &Vec<TokenTree>| construct(format!("Self::{}", tokens[0]), tokens.get(1));
            let choice = |value, other| format!("if ::kani::any() {{ {other} }} else {{ {value} }}");
            inside(variants, false).iter().rev().map(variant).reduce(choice).unwrap_or("loop {}".to_owned())
        }
        fields => construct("Self".to_owned(), fields),
    };
    parse(format!(
        "impl<{parameters}> ::kani::Arbitrary for {name}<{arguments}> where {bounds} {{ fn any() -> Self {{ {value} }} }}"
    ))
}
