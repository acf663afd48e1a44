//! Finds each definition of the HIR in the expanded code, which has its visibility and its attributes.
//!
//! The two have no ids or spans in common, and rustc numbers impls in the order of expansion, not of the text. But they
//! are the same tree. So we walk both from the root, and pair the children that have the same kind and name.
//!
//! Take `impl A { fn new() {} } impl B { pub fn new() {} }`. An impl's name is the list of its members, so both are
//! called `new`. A module lists its items in the order of the text, so the first is paired with the first. In a body we
//! do not rely on the order: each of the two may be either, and both `new`s count as public. If the two sides do not
//! have equally many of a name, none is paired. Of an unpaired definition, we assume what adds the most roots.

use crate::expanded::{Declaration, Kind, Symbol, Visibility};
use crate::hir::{self, Node, Owner};
use aplomb_ir::generic::Repr;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// By the index of a definition, the declarations of which it is one. No list is empty.
pub(super) struct Written<'a>(FxHashMap<u32, Vec<&'a Declaration>>);

/// The HIR's side of a [`Declaration`].
struct Definition<'a> {
    index: u32,
    kind: Kind,
    name: &'a str,
    members: Vec<Definition<'a>>,
    nested: Vec<Definition<'a>>,
}

impl<'a> Written<'a> {
    pub fn new(owners: &BTreeMap<u32, &Owner>, root: &'a [Declaration]) -> Written<'a> {
        let definitions = owners.get(&0).map(|root| definitions(owners, &root.members(), &mut vec![0]));
        let mut written = Written(FxHashMap::default());
        written.pair(definitions.iter().flatten().collect(), root.iter().collect(), true);
        written
    }

    fn pair(&mut self, definitions: Vec<&Definition>, declarations: Vec<&'a Declaration>, is_ordered: bool) {
        let mut namesakes: FxHashMap<_, (Vec<&Definition>, Vec<&Declaration>)> = FxHashMap::default();
        for it in definitions {
            let label = label(it.kind, it.name, it.members.iter().map(|member| member.name));
            namesakes.entry(label).or_default().0.push(it);
        }
        for it in declarations {
            let label = label(it.kind, &it.name, it.members.iter().map(|member| &*member.name));
            namesakes.entry(label).or_default().1.push(it);
        }
        for (label, (definitions, declarations)) in namesakes {
            if definitions.len() != declarations.len() {
                tracing::debug!("cannot find {label:?} in the expanded code");
            } else if is_ordered {
                for (definition, declaration) in definitions.into_iter().zip(declarations) {
                    self.record(&[definition], &[declaration]);
                }
            } else {
                self.record(&definitions, &declarations);
            }
        }
    }

    /// Notes that each of `definitions` is one of `declarations`.
    fn record(&mut self, definitions: &[&Definition], declarations: &[&'a Declaration]) {
        for definition in definitions {
            self.0.insert(definition.index, declarations.to_vec());
        }
        let members = definitions.iter().flat_map(|it| &it.members).collect();
        self.pair(members, declarations.iter().flat_map(|it| &it.members).collect(), definitions.len() == 1);
        let nested = definitions.iter().flat_map(|it| &it.nested).collect();
        self.pair(nested, declarations.iter().flat_map(|it| &it.nested).collect(), false);
    }

    fn candidates(&self, index: u32) -> impl Iterator<Item = &'a Declaration> {
        self.0.get(&index).into_iter().flatten().copied()
    }

    pub fn visibility(&self, index: u32) -> Visibility {
        self.candidates(index).map(|it| it.visibility).max().unwrap_or(Visibility::Public)
    }

    /// Of a `FieldDef` node.
    pub fn field_visibility(&self, field: &Node) -> Visibility {
        field.def_id("def_id").map_or(Visibility::Public, |id| self.visibility(id.index))
    }

    pub fn symbol(&self, index: u32) -> Symbol {
        self.candidates(index).map(|it| it.attributes.symbol).max().unwrap_or(Symbol::Possible)
    }

    pub fn repr(&self, index: u32) -> Option<Repr> {
        let first = self.candidates(index).next()?.attributes.repr;
        first.filter(|_| self.candidates(index).all(|it| it.attributes.repr == first))
    }

    /// True in doubt, since a counterexample then does not try to write the value down.
    pub fn is_non_exhaustive(&self, index: u32) -> bool {
        self.candidates(index).map(|it| it.attributes.non_exhaustive).max().unwrap_or(true)
    }

    pub fn is_exported_macro(&self, index: u32) -> bool {
        let is_exported = |it: &Declaration| it.attributes.macro_export || it.visibility == Visibility::Public;
        self.candidates(index).map(is_exported).max().unwrap_or(true)
    }

    /// `None` unless there is no doubt.
    pub fn declaration(&self, index: u32) -> Option<&'a Declaration> {
        if let [only] = self.0.get(&index)?[..] { Some(only) } else { None }
    }
}

fn label<'a>(kind: Kind, name: &'a str, members: impl Iterator<Item = &'a str>) -> (Kind, Vec<&'a str>) {
    (kind, if matches!(kind, Kind::Impl | Kind::ExternBlock) { members.collect() } else { vec![name] })
}

/// `holders` are the owners around these. A damaged dump may put an owner inside itself.
fn definitions<'a>(owners: &BTreeMap<u32, &'a Owner>, indices: &[u32], holders: &mut Vec<u32>) -> Vec<Definition<'a>> {
    let mut found = Vec::new();
    for &index in indices {
        let Some(&owner) = owners.get(&index).filter(|_| !holders.contains(&index)) else { continue };
        let Some((kind, name)) = kind_and_name(owner) else { continue };
        holders.push(index);
        let members = match kind {
            Kind::Struct | Kind::Union => fields(owner.kind()),
            Kind::Enum => variants(owner),
            _ => definitions(owners, &owner.members(), holders),
        };
        found.push(Definition { index, kind, name, members, nested: definitions(owners, &owner.nested, holders) });
        holders.pop();
    }
    found
}

fn kind_and_name(owner: &Owner) -> Option<(Kind, &str)> {
    let kind = match &*owner.kind().head {
        "Mod" => Kind::Module,
        "Struct" => Kind::Struct,
        "Enum" => Kind::Enum,
        "Union" => Kind::Union,
        "Trait" => Kind::Trait,
        "Impl" => Kind::Impl,
        "ForeignMod" => Kind::ExternBlock,
        "TyAlias" | "Type" => Kind::Alias,
        "Fn" => Kind::Function,
        "Const" => Kind::Constant,
        "Static" => Kind::Static,
        "Macro" => Kind::Macro,
        "Use" => return Some((Kind::Import, owner.imported_name()?)),
        _ => return None,
    };
    Some((kind, hir::plain_name(&owner.path)))
}

fn variants(owner: &Owner) -> Vec<Definition<'_>> {
    let variants = owner.kind().child("EnumDef").map_or(&[][..], |definition| definition.list("variants"));
    variants.iter().filter_map(|variant| part(Kind::Variant, variant, fields(variant))).collect()
}

fn fields(holder: &Node) -> Vec<Definition<'_>> {
    holder.all("FieldDef").into_iter().filter_map(|field| part(Kind::Field, field, Vec::new())).collect()
}

fn part<'a>(kind: Kind, node: &'a Node, members: Vec<Definition<'a>>) -> Option<Definition<'a>> {
    let (index, name) = (node.def_id("def_id")?.index, node.field("ident")?.ident());
    Some(Definition { index, kind, name, members, nested: Vec::new() })
}
