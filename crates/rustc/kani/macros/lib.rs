//! Kani's attributes and derives. An attribute leaves calls of `kani::aplomb_marks`, by which aplomb finds it.

mod contracts;
mod derive;
mod loops;
mod tokens;

use proc_macro::TokenStream;
use tokens::{error, fill, parse, split, text, Function};

/// Each attribute is an expression of its arguments and its item, which gives the new item or an error.
macro_rules! attributes {
    ($($($name:ident)|+ => $expand:expr;)*) => {$($(
        #[proc_macro_attribute]
        pub fn $name(arguments: TokenStream, item: TokenStream) -> TokenStream {
            let expand: fn(&str, TokenStream, TokenStream) -> Result<TokenStream, TokenStream> = $expand;
            expand(stringify!($name), arguments, item).unwrap_or_else(|error| error)
        }
    )+)*};
}
attributes! {
    proof => |name, _, item| harness(name, Vec::new(), item);
    proof_for_contract => |name, arguments, item| harness(name, paths(name, arguments, 1)?, item);
    should_panic => |name, _, item| mark(name, Vec::new(), item);
    stub => |name, arguments, item| mark(name, paths(name, arguments, 2)?, item);
    stub_verified => |name, arguments, item| mark(name, paths(name, arguments, 1)?, item);
    requires | ensures | modifies => contracts::add_clause;
    loop_invariant | loop_modifies | loop_decreases => loops::add_clause;
    unwind | solver | recursion => |_, _, item| Ok(item);
}

/// They travel as text, since rustc would reject the path of a generic function without its type arguments.
fn paths(attribute: &str, arguments: TokenStream, count: usize) -> Result<Vec<String>, TokenStream> {
    let paths = split(&Vec::from_iter(arguments), true);
    if paths.len() != count {
        let expected = if count == 1 { "the path of a function" } else { "the paths of two functions" };
        return Err(error(&format!("`#[kani::{attribute}]` takes {expected}")));
    }
    Ok(paths.iter().map(|path| text(path)).collect())
}

fn call_of_mark(name: &str, texts: &[String]) -> TokenStream {
    let arguments: String = texts.iter().map(|text| format!("{text:?},")).collect();
    parse(&format!("::kani::aplomb_marks::{name}({arguments});"))
}

/// Starts a function's body with a call that tells aplomb of the attribute.
fn mark(name: &str, texts: Vec<String>, item: TokenStream) -> Result<TokenStream, TokenStream> {
    let mut function = Function::read(name, item)?;
    let rest = make_synchronous(&mut function);
    Ok(function.with_body(fill("$ $", &[call_of_mark(name, &texts), rest])))
}

/// Also declares a constant in the body, which shows that the function is a harness even if the body cannot be read.
fn harness(name: &str, texts: Vec<String>, item: TokenStream) -> Result<TokenStream, TokenStream> {
    let mut function = Function::read(name, item)?;
    let rest = make_synchronous(&mut function);
    Ok(function.with_body(fill("const APLOMB_HARNESS: () = (); $ $", &[call_of_mark(name, &texts), rest])))
}

/// A mark in an `async` body would be hidden in its future. So, as in Kani, such a harness becomes a plain function that
/// holds the `async` one and runs it. Returns the statements of the plain function.
fn make_synchronous(function: &mut Function) -> TokenStream {
    let Some(start) = function.qualifier("async") else { return function.block() };
    let inner = function.head.split_off(start);
    let keyword_and_name = &inner[function.keyword - start..][..2];
    function.head.extend(fill("$ ()", &[tokens::stream(keyword_and_name)]));
    let name = tokens::stream(&keyword_and_name[1..]);
    fill("$ $ let _ = ::kani::block_on($());", &[tokens::stream(&inner), function.block(), name])
}

/// Not a `macro_rules!`, whose expansion would have no place in the user's source.
#[proc_macro]
pub fn cover(arguments: TokenStream) -> TokenStream {
    fill("::kani::cover(::kani::aplomb_condition!($), \"\")", &[arguments])
}

#[proc_macro_derive(Arbitrary)]
pub fn derive_arbitrary(item: TokenStream) -> TokenStream {
    derive::derive("Arbitrary", "fn any()", item)
}

#[proc_macro_derive(BoundedArbitrary, attributes(bounded))]
pub fn derive_bounded_arbitrary(item: TokenStream) -> TokenStream {
    derive::derive("BoundedArbitrary", "fn bounded_any<const APLOMB_BOUND: usize>()", item)
}
