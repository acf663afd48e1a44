//! Types as text: for people, and as Rust source for code outside the package.

use crate::generic::{Generics, Impl, ItemId, Library, TraitId};
use crate::*;

impl Program {
    pub fn ty_name(&self, ty: Ty) -> String {
        self.writer(Naming::Program(self)).write_ty(ty).unwrap_or_default()
    }

    /// How outside code writes the type, if it can.
    pub fn ty_source(&self, ty: Ty) -> Option<String> {
        self.writer(Naming::Source(self)).write_ty(ty)
    }

    /// `<Self as Trait<..>>`, as outside code writes it.
    pub fn trait_ref_source(&self, bound: &TraitRef) -> Option<String> {
        self.writer(Naming::Source(self)).write_trait_ref(bound)
    }

    pub fn item_name(&self, item: &ItemRef) -> String {
        self.writer(Naming::Program(self)).write_item(item).unwrap_or_default()
    }

    fn writer<'a>(&'a self, names: Naming<'a>) -> Writer<'a> {
        Writer { types: &self.types, names }
    }
}

impl Library {
    /// A type's name without its arguments, for a message: `std::vec::Vec`, `[T]`.
    pub fn type_head(&self, ty: Ty) -> String {
        match &self.types[ty] {
            TyKind::Adt(id, _) => self.adts[*id].adt.name.clone(),
            TyKind::Box(_) => "std::boxed::Box".into(),
            TyKind::Slice(_) => "[T]".into(),
            TyKind::Array(..) => "[T; N]".into(),
            TyKind::RawPtr(Mutability::Shared, _) => "*const T".into(),
            TyKind::RawPtr(Mutability::Mutable, _) => "*mut T".into(),
            _ => {
                let writer = Writer { types: &self.types, names: Naming::Library(self, &Generics::default()) };
                writer.write_ty(ty).unwrap_or_default()
            }
        }
    }

    /// How an impl appears in its members' names: `Ring`, `<[u8]>` or `<Ring<T> as Iterator>`.
    pub fn impl_name(&self, block: &Impl) -> String {
        let writer = Writer { types: &self.types, names: Naming::Library(self, &block.generics) };
        let name = match (&block.trait_ref, &self.types[block.self_ty]) {
            (Some(bound), _) => writer.write_trait_ref(bound),
            (None, TyKind::Adt(id, _)) => Some(self.adts[*id].adt.name.clone()),
            (None, _) => writer.write_ty(block.self_ty).map(|name| format!("<{name}>")),
        };
        name.unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
enum Naming<'a> {
    Program(&'a Program),
    Source(&'a Program),
    /// Leaves the modules out of std's names, as the source does.
    Library(&'a Library, &'a Generics),
}

impl<'a> Naming<'a> {
    fn adt_name(self, id: AdtId) -> Option<&'a str> {
        match self {
            Naming::Program(program) => Some(&program.adts[id].name),
            Naming::Source(program) => program.adts[id].public_path.as_deref(),
            Naming::Library(library, _) => Some(shorten(&library.adts[id].adt.name)),
        }
    }

    fn trait_name(self, id: TraitId) -> Option<&'a str> {
        match self {
            Naming::Program(program) => Some(&program.trait_names[id].name),
            Naming::Source(program) => program.trait_names[id].public_path.as_deref(),
            Naming::Library(library, _) => Some(shorten(&library.traits[id].name)),
        }
    }

    fn item_name(self, id: ItemId) -> &'a str {
        match self {
            Naming::Program(program) | Naming::Source(program) => &program.item_names[id],
            Naming::Library(library, _) => &library.items[id].name,
        }
    }

    fn param_name(self, index: u32) -> &'a str {
        match self {
            Naming::Library(_, generics) => generics.params.get(index as usize).map_or("_", |param| &param.name),
            Naming::Program(_) | Naming::Source(_) => "_",
        }
    }

    /// Text for a type that source code cannot write.
    fn describe(self, text: String) -> Option<String> {
        (!matches!(self, Naming::Source(_))).then_some(text)
    }
}

fn shorten(name: &str) -> &str {
    name.rsplit_once("::").filter(|_| name.starts_with("std::")).map_or(name, |(_, last)| last)
}

struct Writer<'a> {
    types: &'a Types,
    names: Naming<'a>,
}

impl Writer<'_> {
    fn write_item(&self, item: &ItemRef) -> Option<String> {
        Some(match item {
            ItemRef::Direct(id, args) => format!("{}{}", self.names.item_name(*id), angled(self.write_all(args)?)),
            ItemRef::OfTrait { bound, name, args } => {
                format!("{}::{name}{}", self.write_trait_ref(bound)?, angled(self.write_all(args)?))
            }
            ItemRef::Constructor { adt, variant } => format!("{}::{{constructor#{variant}}}", self.write_ty(*adt)?),
            ItemRef::Foreign { path, .. } => path.clone(),
        })
    }

    fn write_trait_ref(&self, bound: &TraitRef) -> Option<String> {
        let args = self.write_all(&bound.args)?;
        let (this, rest) = args.split_first()?;
        Some(format!("<{this} as {}{}>", self.names.trait_name(bound.id)?, angled(rest.to_vec())))
    }

    fn write_all(&self, types: &[Ty]) -> Option<Vec<String>> {
        types.iter().map(|&ty| self.write_ty(ty)).collect()
    }

    fn write_ty(&self, ty: Ty) -> Option<String> {
        let one = |ty: &Ty| self.write_ty(*ty);
        let all = |types: &[Ty]| self.write_all(types);
        let unnameable = |text: String| self.names.describe(text);
        Some(match &self.types[ty] {
            TyKind::Bool => "bool".into(),
            TyKind::Char => "char".into(),
            TyKind::Str => "str".into(),
            TyKind::Int(int) => int.to_string(),
            TyKind::Float(FloatTy::F32) => "f32".into(),
            TyKind::Float(FloatTy::F64) => "f64".into(),
            TyKind::Never => unnameable("!".into())?,
            TyKind::Tuple(fields) if fields.len() == 1 => format!("({},)", one(&fields[0])?),
            TyKind::Tuple(fields) => format!("({})", all(fields)?.join(", ")),
            TyKind::Adt(id, args) => {
                format!("{}{}", self.names.adt_name(*id)?, angled(all(args)?))
            }
            TyKind::Array(element, length) => format!("[{}; {}]", one(element)?, one(length)?),
            TyKind::Slice(element) => format!("[{}]", one(element)?),
            TyKind::Box(inner) => format!("Box<{}>", one(inner)?),
            TyKind::Ref(Mutability::Shared, inner) => format!("&{}", one(inner)?),
            TyKind::Ref(Mutability::Mutable, inner) => format!("&mut {}", one(inner)?),
            TyKind::RawPtr(Mutability::Shared, inner) => format!("*const {}", one(inner)?),
            TyKind::RawPtr(Mutability::Mutable, inner) => format!("*mut {}", one(inner)?),
            TyKind::FnPtr { inputs, output } => format!("fn({}) -> {}", all(inputs)?.join(", "), one(output)?),
            TyKind::Dyn(object) => format!("dyn {}", self.write_dyn(object)?),
            TyKind::Const(value) => (*value as i128).to_string(),
            TyKind::Closure { body, .. } => unnameable(self.names.item_name(*body).to_owned())?,
            TyKind::FnItem(item) => unnameable(format!("{{fn {}}}", self.write_item(item)?))?,
            TyKind::Opaque { name, .. } => unnameable(name.clone())?,
            TyKind::Unknown(what) => unnameable(format!("{{{what}}}"))?,
            TyKind::Generic(GenericTy::Param(index)) => unnameable(self.names.param_name(*index).to_owned())?,
            TyKind::Generic(GenericTy::Projection { bound, name, .. }) => {
                format!("{}::{name}", self.write_trait_ref(bound)?)
            }
            TyKind::Generic(GenericTy::WithLifetimes(inner, _)) => one(inner)?,
            TyKind::Generic(GenericTy::Hidden { .. } | GenericTy::Unevaluated(_)) => unnameable("_".into())?,
        })
    }

    fn write_dyn(&self, object: &DynTy) -> Option<String> {
        let Some(principal) = object.principal else { return Some("Send".into()) };
        let name = self.names.trait_name(principal)?;
        if let ([inputs], [(_, output)]) = (&object.args[..], &object.bindings[..])
            && crate::StdItem::at(name).is_some_and(crate::StdItem::is_fn_trait)
            && let TyKind::Tuple(inputs) = &self.types[*inputs]
        {
            let inputs = self.write_all(inputs)?.join(", ");
            return Some(format!("{name}({inputs}) -> {}", self.write_ty(*output)?));
        }
        let mut args = self.write_all(&object.args)?;
        for (name, ty) in &object.bindings {
            args.push(format!("{name} = {}", self.write_ty(*ty)?));
        }
        Some(format!("{name}{}", angled(args)))
    }
}

fn angled(args: Vec<String>) -> String {
    if args.is_empty() { String::new() } else { format!("<{}>", args.join(", ")) }
}

/// `name` as source code must write it: `type` becomes `r#type`.
pub fn source_identifier(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final \
        fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true \
        try type typeof unsafe unsized use virtual where while yield";
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("r#{name}") } else { name.to_owned() }
}
