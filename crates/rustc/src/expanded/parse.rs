//! Finds the declarations in expanded code.
//!
//! That code is not all Rust that `syn` accepts: std's macros leave `super let` and `builtin # offset_of` in it, and an
//! old edition may call a function `try`. So `syn` parses what we need of an item, which is its attributes, its
//! visibility and its imports. Types and expressions are only searched for blocks, since a block may hold items.

use super::{Attributes, Declaration, Kind, Visibility};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseBuffer, ParseStream};
use syn::token::{Brace, Bracket, Paren};
use syn::{Result, Token, UseTree, braced, bracketed, parenthesized};

/// What a pair of braces holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Items,
    Code,
}

pub fn root(input: ParseStream) -> Result<Vec<Declaration>> {
    let (mut items, mut attributes) = (Vec::new(), Attributes::NONE);
    statements(input, Content::Items, &mut attributes, &mut items)?;
    Ok(items)
}

/// What stands in a module, trait, impl or block. Its inner attributes go to `holder`.
fn statements(
    input: ParseStream,
    content: Content,
    holder: &mut Attributes,
    items: &mut Vec<Declaration>,
) -> Result<()> {
    while input.peek(Token![#]) && input.peek2(Token![!]) && input.peek3(Bracket) {
        skip(input, 2)?;
        holder.add(input.parse::<Group>()?.stream());
    }
    while !input.is_empty() {
        statement(input, content, items)?;
    }
    Ok(())
}

/// Reads an item, or else up to where the next one could start.
fn statement(input: ParseStream, content: Content, items: &mut Vec<Declaration>) -> Result<()> {
    let (attributes, visibility) = (outer_attributes(input)?, visibility(input)?);
    let Some(kind) = keyword(input)? else {
        // What an item that we do not understand holds must not pass for its neighbours.
        let mut ignored = Vec::new();
        let inner = if content == Content::Code { items } else { &mut ignored };
        search_until(input, inner, |input| input.peek(Token![;]) || input.peek(Brace))?;
        return if input.is_empty() { Ok(()) } else { search_token(input, inner) };
    };
    if kind == Kind::Import {
        let names = imported_names(input)?.into_iter();
        items.extend(names.map(|name| Declaration::new(kind, name, visibility, attributes.clone())));
        return Ok(());
    }
    let name = if matches!(kind, Kind::Impl | Kind::ExternBlock) { String::new() } else { name(input)? };
    let mut item = Declaration::new(kind, name, visibility, attributes);
    after_name(input, &mut item)?;
    items.push(item);
    Ok(())
}

fn outer_attributes(input: ParseStream) -> Result<Attributes> {
    let mut attributes = Attributes::NONE;
    while input.peek(Token![#]) && input.peek2(Bracket) {
        skip(input, 1)?;
        attributes.add(input.parse::<Group>()?.stream());
    }
    Ok(attributes)
}

fn visibility(input: ParseStream) -> Result<Visibility> {
    Ok(match input.parse()? {
        syn::Visibility::Inherited => Visibility::Module,
        syn::Visibility::Restricted(scope) if scope.path.is_ident("self") => Visibility::Module,
        syn::Visibility::Restricted(scope) if scope.path.is_ident("super") => Visibility::Parent,
        syn::Visibility::Restricted(_) => Visibility::Crate,
        _ => Visibility::Public,
    })
}

/// Reads the words before an item's name. `None` if no item that we care for starts here.
fn keyword(input: ParseStream) -> Result<Option<Kind>> {
    while let Some((word, _)) = input.cursor().ident() {
        let is_named = input.peek2(Ident::peek_any);
        skip(input, 1)?;
        let kind = match word.to_string().as_str() {
            "mod" if is_named => Kind::Module,
            "struct" if is_named => Kind::Struct,
            "enum" if is_named => Kind::Enum,
            "union" if is_named && !input.peek(Token![as]) => Kind::Union,
            "trait" if is_named => Kind::Trait,
            "type" if is_named => Kind::Alias,
            "fn" if is_named => Kind::Function,
            "macro" if is_named => Kind::Macro,
            "impl" => Kind::Impl,
            "use" => Kind::Import,
            "const" if is_named && input.peek2(Token![:]) => Kind::Constant,
            "static" if is_named => {
                input.parse::<Option<Token![mut]>>()?;
                Kind::Static
            }
            "macro_rules" if input.peek(Token![!]) && input.peek2(Ident::peek_any) => {
                skip(input, 1)?;
                Kind::Macro
            }
            "extern" => {
                input.parse::<Option<syn::LitStr>>()?;
                if !input.peek(Brace) {
                    continue;
                }
                Kind::ExternBlock
            }
            "const" | "unsafe" | "safe" | "async" | "default" | "auto" => continue,
            _ => break,
        };
        return Ok(Some(kind));
    }
    Ok(None)
}

fn after_name(input: ParseStream, item: &mut Declaration) -> Result<()> {
    match item.kind {
        Kind::Constant | Kind::Static | Kind::Alias => {
            return search_until(input, &mut item.nested, |input| input.peek(Token![;]));
        }
        Kind::Macro => {
            item.rules = Some(input.parse::<Group>()?.stream());
            return Ok(());
        }
        Kind::Struct => {
            let ends_generics =
                |input: ParseStream| input.peek(Paren) || input.peek(Token![where]) || ends_header(input);
            search_type_until(input, &mut item.nested, ends_generics)?;
            if input.peek(Paren) {
                item.members = fields(input, &mut item.nested)?;
            }
        }
        _ => {}
    }
    search_type_until(input, &mut item.nested, ends_header)?;
    match item.kind {
        _ if !input.peek(Brace) => {}
        Kind::Struct | Kind::Union => item.members = fields(input, &mut item.nested)?,
        Kind::Enum => item.members = variants(input, &mut item.nested)?,
        Kind::Function => statements(&group_content(input)?, Content::Code, &mut item.attributes, &mut item.nested)?,
        _ => statements(&group_content(input)?, Content::Items, &mut item.attributes, &mut item.members)?,
    }
    Ok(())
}

fn ends_header(input: ParseStream) -> bool {
    input.peek(Brace) || input.peek(Token![;])
}

/// In braces or in parentheses.
fn fields(input: ParseStream, nested: &mut Vec<Declaration>) -> Result<Vec<Declaration>> {
    let are_named = input.peek(Brace);
    let (list, mut fields) = (group_content(input)?, Vec::new());
    while !list.is_empty() {
        let (attributes, visibility) = (outer_attributes(&list)?, visibility(&list)?);
        let name = if are_named { name(&list)? } else { fields.len().to_string() };
        fields.push(Declaration::new(Kind::Field, name, visibility, attributes));
        search_type_until(&list, nested, |input| input.peek(Token![,]))?;
        list.parse::<Option<Token![,]>>()?;
    }
    Ok(fields)
}

fn variants(input: ParseStream, nested: &mut Vec<Declaration>) -> Result<Vec<Declaration>> {
    let (list, mut variants) = (group_content(input)?, Vec::new());
    while !list.is_empty() {
        let attributes = outer_attributes(&list)?;
        // After the comma of a discriminant such as `f::<u8, ()>()`, anything may come.
        if list.peek(Ident::peek_any) {
            let mut variant = Declaration::new(Kind::Variant, name(&list)?, Visibility::Module, attributes);
            if list.peek(Brace) || list.peek(Paren) {
                variant.members = fields(&list, nested)?;
            }
            variants.push(variant);
        }
        search_until(&list, nested, |input| input.peek(Token![,]))?;
        list.parse::<Option<Token![,]>>()?;
    }
    Ok(variants)
}

/// The names that a `use` brings in, with `*` for a glob; none if `syn` does not accept it.
fn imported_names(input: ParseStream) -> Result<Vec<String>> {
    fn collect(tree: &UseTree, parent: &str, names: &mut Vec<String>) {
        match tree {
            UseTree::Path(path) => collect(&path.tree, &path.ident.unraw().to_string(), names),
            UseTree::Name(name) if name.ident == "self" => names.push(parent.to_owned()),
            UseTree::Name(name) => names.push(name.ident.unraw().to_string()),
            UseTree::Rename(rename) => names.push(rename.rename.unraw().to_string()),
            UseTree::Glob(_) => names.push("*".to_owned()),
            UseTree::Group(group) => group.items.iter().for_each(|item| collect(item, parent, names)),
        }
    }
    input.parse::<Option<Token![::]>>()?;
    let (mut tokens, mut names) = (Vec::new(), Vec::new());
    while !input.is_empty() && !input.peek(Token![;]) {
        tokens.push(input.parse::<TokenTree>()?);
    }
    if let Ok(tree) = syn::parse2::<UseTree>(TokenStream::from_iter(tokens)) {
        collect(&tree, "", &mut names);
    }
    Ok(names)
}

/// Passes over tokens, and collects the items in the blocks among them.
fn search_until(input: ParseStream, items: &mut Vec<Declaration>, is_end: fn(ParseStream) -> bool) -> Result<()> {
    while !input.is_empty() && !is_end(input) {
        search_token(input, items)?;
    }
    Ok(())
}

/// The same where `<` and `>` are brackets, between which nothing is the end.
fn search_type_until(input: ParseStream, items: &mut Vec<Declaration>, is_end: fn(ParseStream) -> bool) -> Result<()> {
    let mut depth = 0;
    while !input.is_empty() && (depth > 0 || !is_end(input)) {
        if input.peek(Token![->]) {
            skip(input, 1)?;
        } else if input.peek(Token![<]) {
            depth += 1;
        } else if input.peek(Token![>]) {
            depth -= 1;
        }
        search_token(input, items)?;
    }
    Ok(())
}

fn search_token(input: ParseStream, items: &mut Vec<Declaration>) -> Result<()> {
    if input.peek(Brace) {
        let mut attributes = Attributes::NONE;
        statements(&group_content(input)?, Content::Code, &mut attributes, items)
    } else if input.peek(Paren) || input.peek(Bracket) {
        search_until(&group_content(input)?, items, |_| false)
    } else {
        skip(input, 1)
    }
}

fn group_content<'a>(input: &ParseBuffer<'a>) -> Result<ParseBuffer<'a>> {
    let content;
    if input.peek(Brace) {
        braced!(content in input);
    } else if input.peek(Paren) {
        parenthesized!(content in input);
    } else {
        bracketed!(content in input);
    }
    Ok(content)
}

fn name(input: ParseStream) -> Result<String> {
    Ok(Ident::parse_any(input)?.unraw().to_string())
}

fn skip(input: ParseStream, count: usize) -> Result<()> {
    for _ in 0..count {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

impl Declaration {
    fn new(kind: Kind, name: String, visibility: Visibility, attributes: Attributes) -> Declaration {
        Declaration { kind, name, visibility, attributes, members: Vec::new(), nested: Vec::new(), rules: None }
    }
}
