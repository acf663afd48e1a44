//! Which functions say in their documentation that they panic. The dumps have no comments, so this reads the source.

use aplomb_ir::generic::{Item, ItemKind, Library, Parent};
use aplomb_ir::{FileId, IndexVec, Origin};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

/// By the name of each of the package's functions, whether its documentation has a `# Panics` section.
#[derive(Default)]
pub struct DocumentedPanics(FxHashMap<String, bool>);

/// A function with such a section.
struct Heading {
    name: String,
    /// From its first attribute to its name.
    lines: RangeInclusive<usize>,
    /// The name of the trait that declares it.
    in_trait: Option<String>,
}

/// The functions that document their panics, and the texts in the documentation's examples.
pub fn read_docs(library: &Library) -> (DocumentedPanics, Vec<Vec<u8>>) {
    let tokens = |path| std::fs::read_to_string(path).unwrap_or_default().parse().unwrap_or_default();
    let sources: IndexVec<FileId, TokenStream> = library.files.iter().map(tokens).collect();
    (DocumentedPanics::of(library, &sources), crate::examples::example_texts(sources))
}

impl DocumentedPanics {
    fn of(library: &Library, sources: &IndexVec<FileId, TokenStream>) -> DocumentedPanics {
        let headings: FxHashMap<FileId, Vec<Heading>> = (sources.iter_enumerated())
            .map(|(file, tokens)| {
                let mut found = Vec::new();
                collect(tokens.clone(), None, &mut found);
                (file, found)
            })
            .collect();
        let is_documented = |item: &Item| {
            let Some(span) = item.site.map(|site| library.sites[site].span) else { return false };
            let name = item.name.rsplit("::").next().unwrap_or_default();
            let is_own = |it: &Heading| it.lines.contains(&(span.start.line as usize)) && it.name == name;
            let is_inherited = |it: &Heading| {
                it.name == name && it.in_trait.is_some() && it.in_trait.as_deref() == implemented(library, item)
            };
            headings[&span.file].iter().any(is_own) || headings.values().flatten().any(is_inherited)
        };
        let mut by_name = FxHashMap::default();
        for item in &library.items {
            if item.origin == Origin::Package && matches!(item.kind, ItemKind::Function { .. }) {
                *by_name.entry(item.name.clone()).or_insert(true) &= is_documented(item);
            }
        }
        DocumentedPanics(by_name)
    }

    /// Whether the function of this name has the section. A closure has that of the function around it.
    pub fn covers(&self, function: &str) -> bool {
        self.0.get(aplomb_ir::enclosing_function(function)) == Some(&true)
    }
}

/// The last name of the package's own trait whose method `item` implements.
fn implemented<'l>(library: &'l Library, item: &Item) -> Option<&'l str> {
    let Parent::Impl(block) = item.parent else { return None };
    let implemented = &library.traits[library.impls[block].trait_ref.as_ref()?.id];
    implemented.name.rsplit("::").next().filter(|_| implemented.origin == Origin::Package)
}

fn collect(tokens: TokenStream, in_trait: Option<&str>, found: &mut Vec<Heading>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    // Of the item that is being read: the line of its section, and its name if it is a trait.
    let (mut section, mut opened_trait) = (None, None);
    for (index, token) in tokens.iter().enumerate() {
        match (index.checked_sub(1).map(|before| &tokens[before]), token) {
            (Some(TokenTree::Punct(hash)), TokenTree::Group(attribute)) if hash.as_char() == '#' => {
                section = section.or(has_heading(attribute.stream()).then(|| hash.span().start().line));
            }
            (Some(TokenTree::Ident(keyword)), TokenTree::Ident(name)) if keyword == "trait" => {
                opened_trait = Some(name.to_string());
            }
            (Some(TokenTree::Ident(keyword)), TokenTree::Ident(name)) if keyword == "fn" => {
                found.extend(section.take().map(|first| Heading {
                    name: name.to_string(),
                    lines: first..=name.span().start().line,
                    in_trait: in_trait.map(str::to_owned),
                }));
            }
            (_, TokenTree::Group(group)) => {
                let is_body = group.delimiter() == Delimiter::Brace;
                collect(group.stream(), opened_trait.take_if(|_| is_body).as_deref(), found);
                section.take_if(|_| is_body);
            }
            (_, TokenTree::Punct(end)) if end.as_char() == ';' => section = None,
            _ => {}
        }
    }
}

/// Whether an attribute is documentation with the heading. A comment reaches us as an escaped string literal.
fn has_heading(attribute: TokenStream) -> bool {
    let text = attribute.to_string();
    let lines = text.split(['"', '\n']).flat_map(|part| part.split("\\n"));
    text.starts_with("doc")
        && lines.map(|line| line.trim_end_matches("\\r").trim().trim_start_matches("* ")).any(|line| {
            let title = line.trim_matches(['#', '*', ':', ' ']).to_lowercase();
            (line.starts_with('#') && matches!(&*title, "panics" | "panic")) || line.starts_with("**Panics")
        })
}
