//! Reads a counterexample as a maintainer would: how far-fetched is it, and which call did the damage?
//!
//! ```text
//! let mut ring = demo::Ring::new(4);
//! ring.resize(0);                       the culprit, since
//! ring.peek();                          the call that fails is given nothing that could be wrong
//! ```

use super::triage::Needs;
use super::{Counterexample, Run};
use proc_macro2::{TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Expr, Item, Stmt};

/// A number from here on is no ordinary input.
const HUGE: u128 = 1 << 24;

pub struct Scenario {
    pub needs: Needs,
    pub culprit: Option<Culprit>,
}

/// The call before the failing one that probably has the bug.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    /// Its result is passed to `mem::forget`.
    Forgotten(String),
    /// It is the last to change a value, or it makes one from these very arguments.
    Breaks(String),
}

struct Call {
    name: String,
    args: String,
    /// The variable that gets its result.
    result: Option<String>,
}

impl Scenario {
    pub fn of(run: &Counterexample) -> Scenario {
        let text = match (&run.program, &run.run) {
            (Some(program), _) => program.clone(),
            (None, Some(run)) => numbers_in(run),
            (None, None) => run.inputs.join("\n"),
        };
        let mut calls = Vec::new();
        let mut needs = if tokens(&text).iter().any(is_extreme) { Needs::ExtremeValue } else { Needs::OrdinaryInput };
        for item in syn::parse_file(&text).map(|file| file.items).unwrap_or_default() {
            match item {
                Item::Fn(main) => collect_statements(&main.block.stmts, &mut calls),
                // These are the search's own types. Any pipe may move few bytes at a time, and any closure vary.
                Item::Impl(block) if source(&block.self_ty) == "Claiming" => needs = Needs::LyingStream,
                Item::Impl(block) if matches!(&*source(&block.self_ty), "Trickle" | "Answers<T>") => {}
                Item::Struct(declared) if declared.ident == "Trickle" || declared.ident == "Answers" => {}
                _ => needs = needs.max(Needs::Unclear),
            }
        }
        if run.message.as_ref().is_some_and(|message| message.contains("capacity overflow")) {
            needs = needs.max(Needs::AbsurdCapacity);
        }
        match forgotten(&calls) {
            Some(call) => Scenario { needs: needs.max(Needs::Forget), culprit: Some(Culprit::Forgotten(call)) },
            None => Scenario { needs, culprit: breaking_call(&calls).map(Culprit::Breaks) },
        }
    }
}

/// Those that its inputs spell out, parted by spaces.
fn numbers_in(run: &Run) -> String {
    let contents = run.files.values().chain([&run.stdin]).map(|bytes| String::from_utf8_lossy(&bytes.0).into_owned());
    let texts = Vec::from_iter(run.args.iter().chain(run.env.values()).cloned().chain(contents));
    texts.join(" ").replace(|it: char| !it.is_ascii_digit(), " ")
}

/// The call whose result is forgotten before the failure. To forget a value afterwards only pleases the borrow checker.
fn forgotten(calls: &[Call]) -> Option<String> {
    let is_forget = |call: &Call| call.name == "std::mem::forget";
    let failing = calls.iter().rposition(|call| !is_forget(call))?;
    let variable = calls[..failing].iter().find(|call| is_forget(call))?.args.clone();
    let maker = calls.iter().find(|call| call.result.as_ref() == Some(&variable));
    Some(maker.map_or(variable, |call| call.name.clone()))
}

fn breaking_call(calls: &[Call]) -> Option<String> {
    let is_std = |call: &Call| ["std::", "String::", "Vec::", "Box::"].iter().any(|it| call.name.starts_with(it));
    let calls = Vec::from_iter(calls.iter().filter(|call| !is_std(call) && call.name != "drop"));
    let (failing, before) = calls.split_last()?;
    if tokens(&failing.args).iter().any(is_chosen) {
        return None;
    }
    match before {
        [] => None,
        [constructor] if constructor.args.is_empty() => None,
        [constructor] => Some(format!("{}({})", constructor.name, constructor.args)),
        [.., last] => Some(last.name.clone()),
    }
}

fn collect_statements(statements: &[Stmt], calls: &mut Vec<Call>) {
    for statement in statements {
        match statement {
            Stmt::Local(local) => {
                let known = calls.len();
                if let Some(init) = &local.init {
                    collect_calls(&init.expr, calls);
                }
                if let Some(call) = calls[known..].last_mut() {
                    call.result =
                        tokens(&source(&local.pat)).iter().map(ToString::to_string).find(|word| word != "mut");
                }
            }
            Stmt::Expr(Expr::ForLoop(repeated), _) => collect_statements(&repeated.body.stmts, calls),
            Stmt::Expr(expr, _) => collect_calls(expr, calls),
            // It is a `format!`, whose template is no input.
            Stmt::Macro(_) => calls.push(Call { name: "format!".to_owned(), args: String::new(), result: None }),
            Stmt::Item(_) => {}
        }
    }
}

/// The calls in a chain such as `Ring::new(4).unwrap().peek()`, in order, without those that only take a result apart.
fn collect_calls(expr: &Expr, calls: &mut Vec<Call>) {
    match expr {
        Expr::MethodCall(call) => {
            collect_calls(&call.receiver, calls);
            let name = call.method.to_string();
            if !matches!(name.as_str(), "ok" | "err" | "unwrap") {
                calls.push(Call { name, args: source(&call.args), result: None });
            }
        }
        Expr::Call(call) => {
            calls.push(Call { name: source(&call.func), args: source(&call.args), result: None });
        }
        Expr::Field(field) => collect_calls(&field.base, calls),
        _ => {}
    }
}

fn source(node: &impl Spanned) -> String {
    node.span().source_text().unwrap_or_default()
}

/// Without the brackets around them.
fn tokens(text: &str) -> Vec<TokenTree> {
    leaves(text.parse().unwrap_or_default())
}

fn leaves(tokens: TokenStream) -> Vec<TokenTree> {
    let inside = |token| if let TokenTree::Group(group) = token { leaves(group.stream()) } else { vec![token] };
    tokens.into_iter().flat_map(inside).collect()
}

fn number(token: &TokenTree) -> Option<u128> {
    syn::parse2::<syn::LitInt>(token.clone().into()).ok()?.base10_parse().ok()
}

fn is_extreme(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if name == "MAX" || name == "MIN") || number(token) >= Some(HUGE)
}

/// Whether the shrinker kept a value from becoming zero or empty, which shows that the failure needs it.
fn is_chosen(token: &TokenTree) -> bool {
    is_extreme(token)
        || matches!(token, TokenTree::Literal(_)) && number(token) != Some(0) && token.to_string() != "\"\""
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(program: &str, message: &str) -> (Needs, String) {
        let run = serde_json::json!({
            "entry": "", "replayed": "native", "program": program, "inputs": [], "message": message, "calls": [],
        });
        let Scenario { needs, culprit } = Scenario::of(&serde_json::from_value(run).unwrap());
        (needs, culprit.map_or(String::new(), |(Culprit::Forgotten(call) | Culprit::Breaks(call))| call))
    }

    #[test]
    fn a_counterexample_shows_what_it_needs_and_which_call_is_to_blame() {
        for (body, needs, culprit) in [
            (r#"a::f("MAX std::mem::forget(x)");"#, Needs::OrdinaryInput, ""),
            ("a::f(&[1, usize::MAX]);", Needs::ExtremeValue, ""),
            ("a::Ring::new(0).peek();", Needs::OrdinaryInput, "a::Ring::new(0)"),
            ("a::Ring::new().peek();", Needs::OrdinaryInput, ""),
            ("let mut r = a::Ring::new(); r.resize(3); r.at(0);", Needs::OrdinaryInput, "resize"),
            ("let mut r = a::Ring::new(); r.resize(3); r.at(7);", Needs::OrdinaryInput, ""),
            ("let mut r = a::r(); let d = r.drain().unwrap(); std::mem::forget(d); r.at(7);", Needs::Forget, "drain"),
            ("let r = a::r(); r.at(7); std::mem::forget(r);", Needs::OrdinaryInput, ""),
        ] {
            assert_eq!(read(&format!("fn main() {{ {body} }}"), ""), (needs, culprit.to_owned()), "{body}");
        }
        assert_eq!(read("fn main() { a::f(usize::MAX); }", "capacity overflow").0, Needs::AbsurdCapacity);
    }
}
