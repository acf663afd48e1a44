//! `requires`, `ensures` and `modifies`. The first of them gives the function a frame, and each adds its clause:
//!
//! ```text
//! #[requires(*n < 9)]                  fn bump(n: &mut u8) -> u8 {
//! #[ensures(|r| *r == old(*n))]            contract(0);
//! fn bump(n: &mut u8) -> u8 { BODY }       requires(|| *n < 9);
//!                                          entered();
//!                                          let old_0 = old(|| *n);
//!                                          let result: u8 = if is_replaced() { any_result() } else { run(|| BODY) };
//!                                          let result = ensures(result, |r| *r == *old_0.value());
//!                                          result
//!                                      }
//! ```
//!
//! Whether a clause is asserted, assumed or skipped depends on the harness, and aplomb decides that later.

use crate::call_of_mark;
use crate::tokens::{
    call_at, check_of, error, fill, group_in, is, nested, parse, regroup, split, stream, text, Function,
};
use proc_macro::{Delimiter, TokenStream, TokenTree};

pub fn add_clause(name: &str, clause: TokenStream, item: TokenStream) -> Result<TokenStream, TokenStream> {
    let function = Function::read(name, item)?;
    if clause.is_empty() {
        return Err(error(&format!("`#[kani::{name}]` takes an expression")));
    }
    if function.qualifier("async").is_some() {
        let statements = fill("::kani::aplomb_marks::unchecked_async_clause(); $", &[function.body.stream()]);
        return Ok(function.with_body(statements));
    }
    let mut statements = Vec::from_iter(function.body.stream());
    if end_of_preconditions(&statements).is_none() {
        statements = Vec::from_iter(frame(&function));
    }
    let split_at = end_of_preconditions(&statements).expect("the function has a frame");
    let result: TokenStream = statements.pop().into_iter().collect();
    let (entry, rest) = statements[split_at..].split_at(parse(ENTERED).into_iter().count());
    let (mut before, mut olds, mut after) = (TokenStream::new(), Vec::new(), TokenStream::new());
    match name {
        "requires" => before = check_of(clause, name),
        "modifies" => {
            for target in split(&Vec::from_iter(clause), true) {
                before.extend(call_of_mark(name, &[text(&target)]));
            }
        }
        _ => {
            let arguments = fill("$, $", &[result.clone(), hoist_olds(clause.clone(), statements.len(), &mut olds)]);
            after = fill("let $ = $;", &[result.clone(), call_at(&clause, name, arguments)]);
        }
    }
    let olds = olds.into_iter().collect();
    let parts = [stream(&statements[..split_at]), before, stream(entry), olds, stream(rest), after, result];
    Ok(function.with_body(parts.into_iter().collect()))
}

const ENTERED: &str = "::kani::aplomb_marks::entered();";

/// Where [`ENTERED`] starts, if the function has its frame.
fn end_of_preconditions(statements: &[TokenTree]) -> Option<usize> {
    let wanted = Vec::from_iter(parse(ENTERED).into_iter().map(|token| token.to_string()));
    let is_wanted = |window: &[TokenTree]| window.iter().zip(&wanted).all(|(token, text)| token.to_string() == *text);
    statements.windows(wanted.len()).position(is_wanted)
}

fn frame(function: &Function) -> TokenStream {
    let signature = &function.head[function.keyword..];
    let is_list = |(token, depth)| depth == 0 && group_in(token, Delimiter::Parenthesis).is_some();
    let (copies, output) = match nested(signature).position(is_list) {
        Some(list) => (copies_of_mutable(&signature[list]), output_type(&signature[list + 1..])),
        None => (TokenStream::new(), parse("_")),
    };
    // Each way out of the body must lead to the postconditions. A closure sees to that, but a `const fn` cannot call one.
    let run = if function.qualifier("const").is_some() {
        fill("'aplomb_body: { $ $ }", &[copies, returns_to_breaks(function.block())])
    } else {
        fill("::kani::aplomb_marks::run(|| -> $ { $ $ })", &[output.clone(), copies, function.block()])
    };
    let template = "::kani::aplomb_marks::contract(0); $
        let aplomb_result: $ = if ::kani::aplomb_marks::is_replaced() { ::kani::aplomb_marks::any_result() } else { $ };
        aplomb_result";
    fill(template, &[parse(ENTERED), output, run])
}

/// From what follows the parameters. It is `_` for a type that a `let` cannot have.
fn output_type(after_parameters: &[TokenTree]) -> TokenStream {
    let end = after_parameters.iter().position(|token| is(token, "where")).unwrap_or(after_parameters.len());
    let Some(output) = after_parameters[..end].get(2..) else { return parse("()") };
    let written = text(output);
    let has_impl = written.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == "impl");
    if has_impl || written == "!" {
        parse("_")
    } else {
        stream(output)
    }
}

/// `let mut x = x;` for each `mut x` among the parameters, so that a postcondition sees what the caller gave.
fn copies_of_mutable(parameters: &TokenTree) -> TokenStream {
    fn in_pattern(pattern: &[TokenTree], copies: &mut TokenStream) {
        for (index, token) in pattern.iter().enumerate() {
            match &pattern[..=index] {
                [.., TokenTree::Group(group)] => in_pattern(&Vec::from_iter(group.stream()), copies),
                [.., before, _, _] if is(before, "&") || is(before, "ref") => {}
                [.., keyword, TokenTree::Ident(_)] if is(keyword, "mut") && !is(token, "self") => {
                    copies.extend(fill("let mut $ = $;", &[token.clone().into(), token.clone().into()]));
                }
                _ => {}
            }
        }
    }
    let mut copies = TokenStream::new();
    let Some(parameters) = group_in(parameters, Delimiter::Parenthesis) else { return copies };
    for parameter in split(&Vec::from_iter(parameters.stream()), true) {
        // The type follows the first colon that is no part of a `::`.
        let is_colon = |index: usize| parameter.get(index).is_some_and(|token| is(token, ":"));
        let colon = (1..parameter.len()).find(|&index| is_colon(index) && !is_colon(index - 1) && !is_colon(index + 1));
        in_pattern(&parameter[..colon.unwrap_or(0)], &mut copies);
    }
    copies
}

/// Leaves the functions and macros that the body defines alone. aplomb notices a `return` that a macro hides.
fn returns_to_breaks(body: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(body);
    let (mut changed, mut is_in_definition) = (TokenStream::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let starts_function = is(token, "fn") && matches!(tokens.get(index + 1), Some(TokenTree::Ident(_)));
        is_in_definition |= starts_function || is(token, "macro_rules");
        match token {
            _ if is_in_definition => {
                is_in_definition = !is(token, ";") && group_in(token, Delimiter::Brace).is_none();
                changed.extend([token.clone()]);
            }
            TokenTree::Group(group) => changed.extend([regroup(group, returns_to_breaks(group.stream()))]),
            _ if is(token, "return") => changed.extend(parse("break 'aplomb_body")),
            _ => changed.extend([token.clone()]),
        }
    }
    changed
}

/// Replaces each `old(..)` by a variable, and adds its `let` to `olds`. `serial` differs for each clause of a function.
fn hoist_olds(clause: TokenStream, serial: usize, olds: &mut Vec<TokenStream>) -> TokenStream {
    let mut changed: Vec<TokenTree> = Vec::new();
    for token in clause {
        let TokenTree::Group(group) = &token else {
            changed.push(token);
            continue;
        };
        let follows_old = match &changed[..] {
            [.., first, second, _] if is(first, ":") && is(second, ":") => false,
            [.., first, second, _] if !is(first, ".") && is(second, ".") => false,
            [.., last] => is(last, "old"),
            [] => false,
        };
        if follows_old && group.delimiter() == Delimiter::Parenthesis {
            let name = parse(&format!("aplomb_old_{serial}_{}", olds.len()));
            olds.push(fill("let $ = ::kani::aplomb_marks::old(|| $);", &[name.clone(), group.stream()]));
            changed.pop();
            changed.extend(fill("(*$.value())", &[name]));
        } else {
            changed.push(regroup(group, hoist_olds(group.stream(), serial, olds)));
        }
    }
    stream(&changed)
}
