//! Lists the functions, impls and traits of Rust source text.
//!
//! It reads tokens, not a syntax tree: std uses unstable syntax that parsers refuse, and declares much inside macros.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Inventory {
    pub functions: Vec<Function>,
    /// The trait and the type of each impl of a trait.
    pub impls: Vec<(String, Type)>,
    /// Each struct and enum.
    pub types: Vec<Type>,
}

/// A type by its outermost name, such as `Vec`, `&mut` or `[]`, and the module that the mention is in.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type {
    pub module: String,
    pub name: String,
}

#[derive(Clone, PartialEq)]
pub enum Owner {
    Module(String),
    Trait(String),
    Inherent(Type),
    Impl(String, Type),
}

/// Or a constant.
pub struct Function {
    pub owner: Owner,
    pub name: String,
    pub is_public: bool,
    pub is_unstable: bool,
    pub documents_panic: bool,
    /// Every name in its body, if it has one.
    pub body: Option<BTreeSet<String>>,
}

impl Inventory {
    /// `module` is the public module that holds the text. If it is empty, the text is a crate with its modules inline.
    pub fn add(&mut self, text: &str, module: &str) {
        let tokens = text.parse().unwrap_or_else(|error| panic!("cannot read the tokens of `{module}`: {error}"));
        self.add_items(tokens, module, &Owner::Module(module.to_owned()));
    }

    /// An item is all up to a `;` or a block.
    fn add_items(&mut self, tokens: TokenStream, module: &str, owner: &Owner) {
        let (mut attributes, mut head) = (String::new(), Vec::new());
        for token in tokens {
            match &token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket && ends_with_hash(&head) => {
                    attributes += &format!("[{}]", group.stream());
                    head.pop();
                    continue;
                }
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    self.add_item(&attributes, &head, Some(group.stream()), module, owner);
                }
                TokenTree::Group(group)
                    if head.last().is_some_and(|last| is_one_of(last, &["$", ">"]))
                        && !head.iter().any(|word| is_one_of(word, &["fn", "impl"])) =>
                {
                    // A repetition in a macro, or a rule's body in round brackets.
                    self.add_items(group.stream(), module, owner);
                }
                TokenTree::Punct(mark) if mark.as_char() == ';' => {
                    self.add_item(&attributes, &head, None, module, owner)
                }
                _ => {
                    head.push(token);
                    continue;
                }
            }
            attributes.clear();
            head.clear();
        }
    }

    fn add_item(
        &mut self,
        attributes: &str,
        head: &[TokenTree],
        body: Option<TokenStream>,
        module: &str,
        owner: &Owner,
    ) {
        let keyword = head.iter().position(|word| is_one_of(word, &["fn", "impl", "trait", "struct", "enum", "mod"]));
        let constant = head.iter().position(|word| is_one_of(word, &["const"]));
        let Some(at) = keyword.or(constant) else {
            // The rules of a macro, or a call of one.
            return self.add_items(body.unwrap_or_default(), module, owner);
        };
        let name = head.get(at + 1).map(TokenTree::to_string).unwrap_or_default();
        let mention = |name| Type { module: module.to_owned(), name };
        match &*head[at].to_string() {
            "fn" | "const" => self.functions.push(Function {
                owner: owner.clone(),
                name,
                is_public: head[..at].iter().any(|word| is_one_of(word, &["pub"])),
                is_unstable: attributes.contains("[unstable"),
                documents_panic: attributes.contains("# Panic"),
                body: body.as_ref().map(names),
            }),
            "struct" | "enum" => self.types.push(mention(name)),
            "trait" => self.add_items(body.unwrap_or_default(), module, &Owner::Trait(name)),
            "mod" => {
                let inner = if module.is_empty() || module == "collections" { &name } else { module };
                self.add_items(body.unwrap_or_default(), inner, &Owner::Module(inner.to_owned()));
            }
            _ => {
                let header = without_arguments(&head[at + 1..]);
                let owner = match header.iter().position(|word| word == "for") {
                    Some(split) => {
                        let (implemented, this) = (header[split - 1].clone(), mention(type_name(&header[split + 1..])));
                        self.impls.push((implemented.clone(), this.clone()));
                        Owner::Impl(implemented, this)
                    }
                    None => Owner::Inherent(mention(type_name(&header))),
                };
                self.add_items(body.unwrap_or_default(), module, &owner);
            }
        }
    }
}

fn is_one_of(token: &TokenTree, words: &[&str]) -> bool {
    !matches!(token, TokenTree::Group(_)) && words.contains(&&*token.to_string())
}

fn ends_with_hash(head: &[TokenTree]) -> bool {
    head.last().is_some_and(|last| is_one_of(last, &["#"]))
}

/// The words of an impl's header up to its `where`, less lifetimes and all between `<` and `>`. The models' `Of<T>` is `T`.
fn without_arguments(header: &[TokenTree]) -> Vec<String> {
    let (mut words, mut depth, mut previous) = (Vec::<String>::new(), 0, None);
    for token in header.iter().take_while(|token| !is_one_of(token, &["where"])) {
        let mark = if let TokenTree::Punct(mark) = token { Some(mark.as_char()) } else { None };
        match mark {
            Some('<') if depth == 0 && words.last().is_some_and(|last| last == "Of") => {
                words.pop();
            }
            Some('<') => depth += 1,
            Some('>') if previous != Some('-') && depth > 0 => depth -= 1,
            Some('>' | '\'') => {}
            _ if depth > 0 || previous == Some('\'') => {}
            _ => words.push(token.to_string()),
        }
        previous = mark.filter(|_| matches!(token, TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint));
    }
    words
}

fn type_name(words: &[String]) -> String {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["&", "mut", ref rest @ ..] if !rest.iter().any(|word| word.starts_with('[')) => "&mut".to_owned(),
        ["&", "mut", ..] => "&mut[]".to_owned(),
        ["&", target] if target.starts_with('[') => "&[]".to_owned(),
        ["&", ..] => "&".to_owned(),
        ["*", ..] => "*".to_owned(),
        ["$", name, ..] => format!("${name}"),
        [only] if only.starts_with('[') => if only.contains(';') { "[;]" } else { "[]" }.to_owned(),
        [only] if only.starts_with('(') => "()".to_owned(),
        _ => words.last().copied().unwrap_or_default().to_owned(),
    }
}

fn names(body: &TokenStream) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for token in body.clone() {
        match token {
            TokenTree::Group(group) => found.extend(names(&group.stream())),
            TokenTree::Ident(name) => found.extend([name.to_string()]),
            _ => {}
        }
    }
    found
}
