//! Types as text: for people, and as Rust source for code outside the package.

use crate::*;

impl Program {
    pub fn ty_name(&self, ty: Ty) -> String {
        self.write_ty(ty, Purpose::Name).unwrap_or_default()
    }

    /// How outside code writes the type, if it can.
    pub fn ty_source(&self, ty: Ty) -> Option<String> {
        self.write_ty(ty, Purpose::Source)
    }

    pub fn trait_ref_name(&self, bound: &TraitRef) -> String {
        self.write_trait_ref(bound, Purpose::Name).unwrap_or_default()
    }

    /// `<Self as Trait<..>>`, as outside code writes it.
    pub fn trait_ref_source(&self, bound: &TraitRef) -> Option<String> {
        self.write_trait_ref(bound, Purpose::Source)
    }

    pub fn item_name(&self, item: &ItemRef) -> String {
        let with_args =
            |name: &str, args: &[Ty]| format!("{name}{}", angled(args.iter().map(|&arg| self.ty_name(arg)).collect()));
        match item {
            ItemRef::Direct(id, args) => with_args(&self.item_names[*id], args),
            ItemRef::OfTrait { bound, name, args } => {
                with_args(&format!("{}::{name}", self.trait_ref_name(bound)), args)
            }
            ItemRef::Constructor { adt, variant } => format!("{}::{{constructor#{variant}}}", self.ty_name(*adt)),
            ItemRef::Foreign { path, .. } => path.clone(),
        }
    }

    fn write_trait_ref(&self, bound: &TraitRef, purpose: Purpose) -> Option<String> {
        let args = self.write_all(&bound.args, purpose)?;
        let (this, rest) = args.split_first()?;
        Some(format!("<{this} as {}{}>", self.write_trait(bound.id, purpose)?, angled(rest.to_vec())))
    }

    fn write_trait(&self, id: generic::TraitId, purpose: Purpose) -> Option<&str> {
        purpose.pick(&self.trait_names[id].name, &self.trait_names[id].public_path)
    }

    fn write_all(&self, types: &[Ty], purpose: Purpose) -> Option<Vec<String>> {
        types.iter().map(|&ty| self.write_ty(ty, purpose)).collect()
    }

    fn write_ty(&self, ty: Ty, purpose: Purpose) -> Option<String> {
        let one = |ty: &Ty| self.write_ty(*ty, purpose);
        let all = |types: &[Ty]| self.write_all(types, purpose);
        let unnameable = |text: String| (purpose == Purpose::Name).then_some(text);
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
                format!("{}{}", purpose.pick(&self.adts[*id].name, &self.adts[*id].public_path)?, angled(all(args)?))
            }
            TyKind::Array(element, length) => format!("[{}; {}]", one(element)?, one(length)?),
            TyKind::Slice(element) => format!("[{}]", one(element)?),
            TyKind::Box(inner) => format!("Box<{}>", one(inner)?),
            TyKind::Ref(Mutability::Shared, inner) => format!("&{}", one(inner)?),
            TyKind::Ref(Mutability::Mutable, inner) => format!("&mut {}", one(inner)?),
            TyKind::RawPtr(Mutability::Shared, inner) => format!("*const {}", one(inner)?),
            TyKind::RawPtr(Mutability::Mutable, inner) => format!("*mut {}", one(inner)?),
            TyKind::FnPtr { inputs, output } => format!("fn({}) -> {}", all(inputs)?.join(", "), one(output)?),
            TyKind::Dyn(object) => format!("dyn {}", self.write_dyn(object, purpose)?),
            TyKind::Const(value) => (*value as i128).to_string(),
            TyKind::Closure { body, .. } => unnameable(self.item_names[*body].clone())?,
            TyKind::FnItem(item) => unnameable(format!("{{fn {}}}", self.item_name(item)))?,
            TyKind::Opaque { name, .. } => unnameable(name.clone())?,
            TyKind::Unknown(what) => unnameable(format!("{{{what}}}"))?,
            TyKind::Generic(generic) => unnameable(format!("{generic:?}"))?,
        })
    }

    fn write_dyn(&self, object: &DynTy, purpose: Purpose) -> Option<String> {
        let Some(principal) = object.principal else { return Some("Send".into()) };
        let name = self.write_trait(principal, purpose)?;
        if let ([inputs], [(_, output)]) = (&object.args[..], &object.bindings[..])
            && name.starts_with("std::ops::Fn")
            && let TyKind::Tuple(inputs) = &self.types[*inputs]
        {
            let inputs = self.write_all(inputs, purpose)?.join(", ");
            return Some(format!("{name}({inputs}) -> {}", self.write_ty(*output, purpose)?));
        }
        let mut args = self.write_all(&object.args, purpose)?;
        for (name, ty) in &object.bindings {
            args.push(format!("{name} = {}", self.write_ty(*ty, purpose)?));
        }
        Some(format!("{name}{}", angled(args)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Name,
    Source,
}

impl Purpose {
    fn pick<'a>(self, name: &'a str, public_path: &'a Option<String>) -> Option<&'a str> {
        match self {
            Purpose::Name => Some(name),
            Purpose::Source => public_path.as_deref(),
        }
    }
}

fn angled(args: Vec<String>) -> String {
    if args.is_empty() { String::new() } else { format!("<{}>", args.join(", ")) }
}
