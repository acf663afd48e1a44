//! Reads what trust needs of a crate's expanded code: its imports, and the doc comments of its functions and macros.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use syn::UseTree;
use syn::ext::IdentExt;

#[derive(Debug, Default)]
pub struct Interface {
    pub imports: Vec<Import>,
    /// Only those whose docs, or whose impl's docs, were wanted.
    pub functions: Vec<Function>,
    /// Likewise.
    pub macros: Vec<String>,
    /// The names of its modules, types and traits.
    pub declared: BTreeSet<String>,
    pub type_aliases: BTreeSet<String>,
}

/// One name of a `use`, or an `extern crate`.
#[derive(Debug)]
pub struct Import {
    /// For a glob, that of its module.
    pub path: Vec<String>,
    /// Absent for a glob.
    pub name: Option<String>,
    pub is_public: bool,
    /// The innermost module around it that is not `pub`.
    pub hidden_in: Option<String>,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub block: Option<Block>,
}

/// A trait or an impl.
#[derive(Clone, Debug)]
pub struct Block {
    /// Absent for a trait, and for a type that is a parameter or has no name.
    pub ty: Option<String>,
    pub of_trait: Option<String>,
    has_wanted_docs: bool,
}

struct Reader<'a> {
    wants: &'a dyn Fn(&str) -> bool,
    found: Interface,
}

/// `wants` is asked about each doc comment. `None` if the text is not made of Rust's tokens.
pub fn read_interface(text: &str, wants: &dyn Fn(&str) -> bool) -> Option<Interface> {
    let mut reader = Reader { wants, found: Interface::default() };
    reader.items(super::without_shebang(text).parse().ok()?, None, None);
    Some(reader.found)
}

/// The `//!` comments at the start of a body.
fn inner_docs(body: &TokenStream) -> String {
    let (mut docs, mut tokens) = (String::new(), body.clone().into_iter());
    while let (Some(hash), Some(bang), Some(TokenTree::Group(attribute))) =
        (tokens.next(), tokens.next(), tokens.next())
        && is_punct(&hash, '#')
        && is_punct(&bang, '!')
    {
        docs.extend(doc_text(attribute.stream()));
    }
    docs
}

impl Reader<'_> {
    /// Cuts the tokens into items, each of which ends in braces or in a semicolon.
    fn items(&mut self, stream: TokenStream, block: Option<&Block>, hidden_in: Option<&str>) {
        let (mut docs, mut header) = (String::new(), Vec::<TokenTree>::new());
        let mut tokens = stream.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match &token {
                TokenTree::Punct(hash) if hash.as_char() == '#' && header.is_empty() => {
                    let is_inner = tokens.next_if(|next| is_punct(next, '!')).is_some();
                    if let Some(TokenTree::Group(attribute)) = tokens.next().filter(|_| !is_inner) {
                        docs.extend(doc_text(attribute.stream()));
                    }
                    continue;
                }
                TokenTree::Group(body)
                    if body.delimiter() == Delimiter::Brace
                        && keyword(&header).is_none_or(|(word, _)| word != "use")
                        // Not the braces of `Buffer<{ 2 + 2 }>`.
                        && !header.last().is_some_and(|last| is_punct(last, '<'))
                        && !tokens.peek().is_some_and(|next| is_punct(next, '>') || is_punct(next, ',')) =>
                {
                    self.item(&docs, &header, body.stream(), block, hidden_in);
                }
                _ if is_punct(&token, ';') => self.item(&docs, &header, TokenStream::new(), block, hidden_in),
                _ => {
                    header.push(token);
                    continue;
                }
            }
            docs.clear();
            header.clear();
        }
    }

    fn item(
        &mut self,
        docs: &str,
        header: &[TokenTree],
        body: TokenStream,
        block: Option<&Block>,
        hidden_in: Option<&str>,
    ) {
        let Some((word, rest)) = keyword(header) else { return self.items(body, None, Some("")) };
        let is_public = is_word(&header[0], "pub") && !matches!(header[1], TokenTree::Group(_));
        let name = rest.iter().find_map(name_of).unwrap_or_default();
        let has_wanted_docs = (self.wants)(&(docs.to_owned() + &inner_docs(&body)));
        let mut import = |path, name| {
            self.found.imports.push(Import { path, name, is_public, hidden_in: hidden_in.map(str::to_owned) });
        };
        match &*word {
            "use" => {
                let tree = rest.iter().skip_while(|token| is_punct(token, ':')).cloned().collect();
                if let Ok(tree) = syn::parse2(tree) {
                    each_import(&tree, Vec::new(), &mut import);
                }
            }
            "crate" => import(vec![name], rest.iter().rev().find_map(name_of)),
            "fn" => {
                if has_wanted_docs || block.is_some_and(|block| block.has_wanted_docs) {
                    self.found.functions.push(Function { name, block: block.cloned() });
                }
                self.items(body, None, Some(""));
            }
            "macro_rules" if has_wanted_docs => self.found.macros.push(name),
            "macro_rules" => {}
            "impl" => {
                let (of_trait, ty) = impl_header(rest);
                // What an inherent impl says is about some of its methods, which have docs of their own.
                let has_wanted_docs = has_wanted_docs && of_trait.is_some();
                self.items(body, Some(&Block { ty, of_trait, has_wanted_docs }), Some(""));
            }
            "type" if block.is_some() => {}
            "type" => {
                self.found.type_aliases.insert(name);
            }
            _ => {
                let inner =
                    (word == "trait").then(|| Block { ty: None, of_trait: Some(name.clone()), has_wanted_docs: false });
                self.items(body, inner.as_ref(), if is_public { hidden_in } else { Some(&name) });
                self.found.declared.insert(name);
            }
        }
    }
}

/// The word that says what an item is, and the tokens after it.
fn keyword(header: &[TokenTree]) -> Option<(String, &[TokenTree])> {
    const QUALIFIERS: [&str; 8] = ["pub", "const", "async", "unsafe", "safe", "default", "auto", "extern"];
    const KINDS: [&str; 11] =
        ["use", "crate", "fn", "macro_rules", "impl", "type", "trait", "mod", "struct", "enum", "union"];
    let is_telling =
        |token: &TokenTree| matches!(token, TokenTree::Ident(word) if !QUALIFIERS.iter().any(|it| word == it));
    let at = header.iter().position(is_telling)?;
    let word = header[at].to_string();
    (KINDS.contains(&&*word) && at + 1 < header.len()).then(|| (word, &header[at + 1..]))
}

/// The last names of the trait and of the type in what follows `impl`.
fn impl_header(tokens: &[TokenTree]) -> (Option<String>, Option<String>) {
    let (mut depth, mut has_left_parameters) = (0, false);
    let (mut parameters, mut of_trait, mut last) = (Vec::new(), None, None);
    for (index, token) in tokens.iter().enumerate() {
        let follows = |mark| index > 0 && is_punct(&tokens[index - 1], mark);
        match token {
            _ if is_punct(token, '<') => depth += 1,
            _ if is_punct(token, '>') && !follows('-') => depth -= 1,
            _ if depth > 0 && !has_left_parameters && (follows('<') || follows(',')) => {
                parameters.extend(name_of(token))
            }
            _ if depth > 0 => {}
            _ if is_word(token, "where") => break,
            _ if is_word(token, "for") && of_trait.is_none() => of_trait = last.take(),
            // What follows `dyn`, `fn` or a qualified path is no type's name.
            _ if is_word(token, "dyn")
                || is_word(token, "fn")
                || (follows('>') && is_punct(token, ':') && of_trait.is_some()) =>
            {
                return (of_trait, None);
            }
            TokenTree::Group(_) => last = None,
            _ => {
                has_left_parameters = true;
                last = name_of(token).or(last);
            }
        }
    }
    let starts_separator =
        |mark: &proc_macro2::Punct| mark.as_char() == ':' && mark.spacing() == proc_macro2::Spacing::Joint;
    let is_projection = tokens.windows(2).any(|pair| {
        name_of(&pair[0]).is_some_and(|name| parameters.contains(&name))
            && matches!(&pair[1], TokenTree::Punct(mark) if starts_separator(mark))
    });
    (of_trait, last.filter(|name| !parameters.contains(name) && !is_projection))
}

fn each_import(tree: &UseTree, mut path: Vec<String>, visit: &mut impl FnMut(Vec<String>, Option<String>)) {
    let (last, alias) = match tree {
        UseTree::Path(step) => {
            path.push(step.ident.unraw().to_string());
            return each_import(&step.tree, path, visit);
        }
        UseTree::Group(group) => return group.items.iter().for_each(|item| each_import(item, path.clone(), visit)),
        UseTree::Glob(_) => return visit(path, None),
        UseTree::Name(name) => (&name.ident, None),
        UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.unraw().to_string())),
    };
    if last != "self" {
        path.push(last.unraw().to_string());
    }
    let name = alias.or(path.last().cloned());
    visit(path, name);
}

/// A line of a doc comment, from what stands between an attribute's brackets.
fn doc_text(attribute: TokenStream) -> Option<String> {
    match &Vec::from_iter(attribute)[..] {
        [name, _, text] if is_word(name, "doc") => {
            Some(syn::parse2::<syn::LitStr>(text.clone().into()).ok()?.value() + "\n")
        }
        _ => None,
    }
}

fn name_of(token: &TokenTree) -> Option<String> {
    if let TokenTree::Ident(name) = token { Some(name.unraw().to_string()) } else { None }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == word)
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_known_by_its_trait_and_its_type() {
        let text = "/// yes\npub const unsafe fn free() {} /// no\nfn other() {}
            impl<'a, T: Fn(u8) -> u8> a::Ring<T, { 2 }> where T: Copy { /** yes */ pub fn r#at(&self) -> [u8; 2] {} }
            /// yes\nimpl<I> ops::Index<I> for &'static mut Ring<I> { type Output = u8; fn index() {} }
            impl<T> Ext for T { #[doc = \"yes\"] #[inline] fn any() {} } impl Ext for [u8] { /** yes */ fn slice() {} }
            const _: () = { pub trait Ext { /** yes */ fn required(); } };";
        let found = read_interface(text, &|docs| docs.contains("yes")).unwrap();
        let describe = |function: &Function| match &function.block {
            Some(Block { ty, of_trait, .. }) => {
                format!("{}/{}/{}", ty.as_deref().unwrap_or("_"), of_trait.as_deref().unwrap_or("_"), function.name)
            }
            None => function.name.clone(),
        };
        assert_eq!(
            Vec::from_iter(found.functions.iter().map(describe)),
            ["free", "Ring/_/at", "Ring/Index/index", "_/Ext/any", "_/Ext/slice", "_/Ext/required"]
        );
    }
}
