//! Writes a type as a crate of its own, so that the user's compiler can say how large it is.
//!
//! rustc chooses the order of fields and the place of an enum's tag, and only it knows the fields of std's types. But a
//! private type cannot be named from outside. So each type that is not std's gets a copy with the same `repr`, variants and
//! discriminants, which is all that rustc goes by. For `enum Token { End, Word(u8, Chars<'static>) }` that is
//!
//! ```text
//! pub enum T0<F0, F1> { V0, V1(F0, F1) }            T0<u8, std::str::Chars>
//! ```
//!
//! The fields' types are arguments so that they stand in an expression, where lifetimes can be left out.

use crate::Mono;
use aplomb_ir::generic::{AdtDecl, Documented, Generics, Measurement, ParamKind, Repr, StandaloneType};
use aplomb_ir::*;

/// Each question is a run of the compiler.
const MAX_QUESTIONS: usize = 256;
/// A type may hold another in exponentially many places.
const MAX_PARTS: usize = 5_000;

struct Writer<'m, 'l> {
    mono: &'m mut Mono<'l>,
    definitions: Vec<String>,
    /// The types whose copies are being written.
    open: Vec<Ty>,
    /// Those of std whose arguments are being tested for a size.
    asked: Vec<Ty>,
    parts: usize,
}

impl Mono<'_> {
    /// What the compiler says of a type, if it can be asked.
    pub fn measure(&mut self, ty: Ty) -> Option<Measurement> {
        let compiler = self.compiler?;
        if let Some(&known) = self.measurements.get(&ty) {
            return known;
        }
        let mut writer = Writer { mono: self, definitions: Vec::new(), open: Vec::new(), asked: Vec::new(), parts: 0 };
        let name = writer.ty(ty)?;
        let question = StandaloneType { definitions: writer.definitions.join("\n"), name };
        let answer = if self.measurements.len() < MAX_QUESTIONS { compiler(&question) } else { None };
        self.measurements.insert(ty, answer);
        answer
    }
}

impl Writer<'_, '_> {
    fn list(&mut self, types: &[Ty]) -> Option<String> {
        types.iter().map(|&ty| Some(self.ty(ty)? + ", ")).collect()
    }

    /// `None` if we cannot be sure to write a type with the same layout.
    fn ty(&mut self, ty: Ty) -> Option<String> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return None;
        }
        Some(match self.mono.kind(ty).clone() {
            TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_) | TyKind::Str => {
                self.mono.program.ty_name(ty)
            }
            TyKind::Const(value) => value.to_string(),
            TyKind::Never => "std::convert::Infallible".to_owned(),
            TyKind::FnItem(_) => "()".to_owned(),
            TyKind::FnPtr { .. } => "fn()".to_owned(),
            TyKind::Dyn(_) => "dyn Send".to_owned(),
            TyKind::Tuple(fields) => format!("({})", self.list(&fields)?),
            TyKind::Array(element, length) => format!("[{}; {}]", self.ty(element)?, self.ty(length)?),
            TyKind::Slice(element) => format!("[{}]", self.ty(element)?),
            TyKind::Ref(_, target) => format!("&{}", self.target(target)?),
            TyKind::RawPtr(_, target) => format!("*const {}", self.target(target)?),
            TyKind::Box(target) => format!("std::boxed::Box<{}>", self.target(target)?),
            TyKind::Adt(id, args) if self.is_std(id) => self.std_adt(id, &args)?,
            // A type can hold itself only behind a pointer.
            TyKind::Adt(..) if self.open.contains(&ty) => self.mono.is_sized(ty)?.then(|| "u8".to_owned())?,
            TyKind::Adt(id, _) => self.copy(ty, &self.mono.library.adts[id])?,
            TyKind::Closure { .. } | TyKind::Opaque { .. } | TyKind::Unknown(_) | TyKind::Generic(_) => return None,
        })
    }

    /// Of what a pointer leads to, it only matters whether that has a size.
    fn target(&mut self, ty: Ty) -> Option<String> {
        if self.mono.is_sized(ty) == Some(true) { Some("u8".to_owned()) } else { self.ty(ty) }
    }

    /// The types that come from core's own code are linked as a dependency's are, but have no path in any dependency.
    fn is_std(&self, id: AdtId) -> bool {
        let adt = &self.mono.program.adts[id];
        let is_of_a_dependency = self.mono.library.dependency_paths.contains_key(&Documented::Adt(id));
        adt.origin == Origin::Std
            || (adt.origin == Origin::Dependency && !is_of_a_dependency && StdItem::StdCrate.holds(&adt.name))
    }

    fn std_adt(&mut self, id: AdtId, args: &[Ty]) -> Option<String> {
        let adt = &self.mono.library.adts[id].adt;
        // A private type of the models has no counterpart.
        let path = Some(&adt.name).filter(|name| StdItem::StdCrate.holds(name))?;
        let args = match (self.mono.std_adt(id), args) {
            (Some(StdItem::PhantomData), _) => "()".to_owned(),
            (Some(StdItem::Arc | StdItem::NonNull | StdItem::Rc | StdItem::Vec), &[target]) => self.target(target)?,
            _ => self.list(args)?,
        };
        Some(format!("{path}<{args}>"))
    }

    fn copy(&mut self, ty: Ty, decl: &AdtDecl) -> Option<String> {
        let (repr, variants) = (decl.repr?, self.mono.program.variants(ty)?.to_vec());
        let fields = Vec::from_iter(variants.iter().flat_map(|variant| &variant.fields).copied());
        self.open.push(ty);
        let args = self.list(&fields)?;
        self.open.pop();

        let mut params = Vec::from_iter((0..fields.len()).map(|position| format!("F{position}")));
        let (keyword, body) = match decl.adt.kind {
            AdtKind::Struct => ("struct", format!("({});", params.join(", "))),
            AdtKind::Enum => ("enum", enum_body(decl, repr, &variants, &params)),
            AdtKind::Union => {
                let fields = params.iter().map(|param| format!("f{param}: std::mem::ManuallyDrop<{param}>, "));
                ("union", format!(" {{ {} }}", String::from_iter(fields)))
            }
            AdtKind::Cell | AdtKind::Undropped | AdtKind::Foreign => return None,
        };
        // rustc leaves a field last if it is unsized in some instance of the struct.
        if decl.adt.kind == AdtKind::Struct
            && let (Some(param), Some(&last)) = (params.last_mut(), decl.variants[0].fields.last())
            && self.may_be_unsized(last, &decl.generics).or((fields.len() == 1).then_some(true))?
        {
            *param += ": ?Sized";
        }
        let name = format!("T{}", self.definitions.len());
        self.definitions.push(format!("{}pub {keyword} {name}<{}>{body}", attributes(repr), params.join(", ")));
        Some(format!("{name}<{args}>"))
    }

    /// For a type that is declared under `generics`. `None` if we cannot tell.
    fn may_be_unsized(&mut self, ty: Ty, generics: &Generics) -> Option<bool> {
        use StdItem::*;
        let ty = self.mono.program.types.substitute(ty, &[]);
        match self.mono.kind(ty).clone() {
            TyKind::Generic(GenericTy::Param(at)) => {
                let is_relaxed = generics.params.get(at as usize)?.kind == (ParamKind::Type { sized: false });
                // Another bound may ask for a size again.
                let is_bounded = generics.bounds.iter().any(|bound| bound.trait_ref.args[0] == ty);
                (!is_relaxed || !is_bounded).then_some(is_relaxed)
            }
            TyKind::Generic(_) | TyKind::Unknown(_) => None,
            TyKind::Tuple(fields) => fields.last().map_or(Some(false), |&last| self.may_be_unsized(last, generics)),
            TyKind::Adt(id, args) => {
                let decl = &self.mono.library.adts[id];
                match (decl.adt.kind, self.mono.std_adt(id)) {
                    (AdtKind::Enum | AdtKind::Union, _) | (_, Some(Arc | NonNull | PhantomData | Rc | Vec)) => {
                        Some(false)
                    }
                    (_, Some(Cell | ManuallyDrop | Mutex | RefCell | RwLock | UnsafeCell)) => {
                        self.may_be_unsized(*args.first()?, generics)
                    }
                    // A model's last field need not be the real one.
                    _ if self.is_std(id) => {
                        // Only behind a pointer can a type lead back to itself.
                        if self.asked.contains(&ty) {
                            return Some(false);
                        } else if self.asked.len() > crate::types::MAX_DEPTH as usize {
                            return None;
                        }
                        self.asked.push(ty);
                        let are_sized = args.iter().all(|&arg| self.may_be_unsized(arg, generics) == Some(false));
                        self.asked.pop();
                        are_sized.then_some(false)
                    }
                    _ => {
                        let Some(&last) = decl.variants.first()?.fields.last() else { return Some(false) };
                        let last = self.mono.program.types.substitute(last, &args);
                        self.may_be_unsized(last, generics)
                    }
                }
            }
            _ => Some(self.mono.program.types.is_unsized(ty)),
        }
    }
}

/// A discriminant is written only where the original has one, since that alone can rule out a niche.
fn enum_body(decl: &AdtDecl, repr: Repr, variants: &[VariantLayout], mut params: &[String]) -> String {
    let mut body = String::from(" {");
    for (index, (variant, declared)) in variants.iter().zip(&decl.variants).enumerate() {
        let own;
        (own, params) = params.split_at(variant.fields.len());
        body += &format!(" V{index}");
        if !own.is_empty() {
            body += &format!("({})", own.join(", "));
        }
        match repr.int {
            _ if declared.discriminant.is_none() => {}
            Some(IntTy { signed: false, .. }) => body += &format!(" = {}", variant.discriminant),
            _ => body += &format!(" = {}", variant.discriminant as i128),
        }
        body += ",";
    }
    body + " }"
}

fn attributes(repr: Repr) -> String {
    let hints = [
        repr.is_c.then(|| "C".to_owned()),
        repr.int.map(|int| int.to_string()),
        repr.packed.map(|bytes| format!("packed({bytes})")),
        repr.align.map(|bytes| format!("align({bytes})")),
    ];
    hints.into_iter().flatten().map(|hint| format!("#[repr({hint})] ")).collect()
}
