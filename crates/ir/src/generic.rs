//! The polymorphic form: declarations as the source has them, with traits, impls and lifetimes.

use crate::*;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

ids! {
    /// A function, closure, constant or static.
    ItemId;
    TraitId;
    ImplId;
}

/// A package together with everything that it is linked to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Library {
    pub types: Types,
    pub adts: IndexVec<AdtId, AdtDecl>,
    pub traits: IndexVec<TraitId, Trait>,
    pub impls: IndexVec<ImplId, Impl>,
    pub items: IndexVec<ItemId, Item>,
    /// Absolute paths.
    pub files: IndexVec<FileId, PathBuf>,
    pub sites: IndexVec<SiteId, Site>,
    /// The names that may stand for several types or traits of unread crates, which we cannot tell apart.
    pub namesakes: std::collections::BTreeSet<String>,
    /// The package's exported macros whose expansion may panic.
    pub fallible_macros: Vec<ExportedMacro>,
    /// The paths by which we know each definition of a dependency, each with its crate first. A type or a trait that we
    /// have not read may have several, and they may be those of namesakes.
    pub dependency_paths: std::collections::BTreeMap<Documented, std::collections::BTreeSet<String>>,
    /// The public path of each definition that a direct dependency of the package's library exports.
    pub dependency_exports: std::collections::BTreeMap<Documented, String>,
    /// The crate behind each unknown type that stands for an `impl Trait` without type arguments.
    pub hidden_types: std::collections::BTreeMap<Ty, String>,
    pub trusted: Vec<TrustedCrate>,
    /// The names of the macros that the package's source calls.
    pub called_macros: std::collections::BTreeSet<String>,
    /// The doc comments, as Markdown. The models have none.
    pub docs: std::collections::BTreeMap<Documented, String>,
    pub pointer_bits: u32,
    pub big_endian: bool,
}

/// What a doc comment is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Documented {
    Item(ItemId),
    Impl(ImplId),
    Adt(AdtId),
    Trait(TraitId),
}

/// A `macro_rules!` that outside code can expand, with any arguments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportedMacro {
    /// At its name. The site's `function` is that name, with its `!`.
    pub site: SiteId,
    /// The whole definition.
    pub span: Span,
    /// Whether its rules may have the word `unsafe`, so that safe code can call an `unsafe fn` through it.
    pub has_unsafe: bool,
}

/// The parameters in scope, those of the enclosing impl or trait first. A trait's first is `Self`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Generics {
    pub params: Vec<Param>,
    pub bounds: Vec<Bound>,
    pub lifetimes: Vec<String>,
    /// The first of each pair outlives the second.
    pub outlives: Vec<(Lifetime, Lifetime)>,
    /// The types that are bounded by `'static`.
    pub statics: Vec<Ty>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
    pub kind: ParamKind,
    pub default: Option<Ty>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamKind {
    Type {
        sized: bool,
    },
    /// An `impl Trait` among the arguments, which a caller cannot name.
    Anonymous,
    Const(Ty),
}

/// `T: Iterator<Item = u8>`
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bound {
    pub trait_ref: TraitRef,
    pub bindings: Vec<(String, Ty)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AdtDecl {
    pub adt: Adt,
    pub generics: Generics,
    /// In step with `adt.variants`.
    pub variants: Vec<VariantDecl>,
    /// Absent unless it is known.
    pub repr: Option<Repr>,
    /// The path of a module outside which no code can name a field that is not `pub`. Empty for the crate's root.
    pub private_to: String,
}

/// What `#[repr]` asks for. The default is also that of `transparent`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repr {
    pub is_c: bool,
    pub int: Option<IntTy>,
    pub packed: Option<u32>,
    pub align: Option<u32>,
}

/// A type as the source of a crate of its own, so that the compiler can be asked about it.
#[derive(Clone, Debug, Hash)]
pub struct StandaloneType {
    /// The items that `name` needs, beside those of `std`.
    pub definitions: String,
    /// As an expression would write it, without lifetimes.
    pub name: String,
}

/// The compiler's answer, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measurement {
    pub size: u128,
    pub alignment: u128,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VariantDecl {
    /// The constant after `=`, if there is one.
    pub discriminant: Option<ItemId>,
    /// With their lifetimes.
    pub fields: Vec<Ty>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trait {
    /// For a trait of the standard library, its usual path: `std::iter::Iterator`.
    pub name: String,
    pub origin: Origin,
    pub public_path: Option<String>,
    /// False if we know only its name.
    pub declared: bool,
    /// Supertraits, and the bounds of associated types, are among the bounds.
    pub generics: Generics,
    pub types: Vec<String>,
    /// Methods and constants; one without a default is [`Definition::Absent`].
    pub items: Vec<(String, ItemId)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Impl {
    pub origin: Origin,
    pub generics: Generics,
    pub self_ty: Ty,
    /// Absent for an inherent impl.
    pub trait_ref: Option<TraitRef>,
    pub is_unsafe: bool,
    /// In the package: its header.
    pub site: Option<SiteId>,
    /// An associated type's own parameters follow the impl's.
    pub types: Vec<(String, Ty)>,
    pub items: Vec<(String, ItemId)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    /// As a user would write it: `parse`, `Ring::push`, `<Ring as Iterator>::next`, `parse::{closure#0}`.
    pub name: String,
    pub origin: Origin,
    pub kind: ItemKind,
    pub parent: Parent,
    pub generics: Generics,
    /// The declared signature, with its lifetimes. A constant or static has only an output.
    pub inputs: Vec<Ty>,
    pub output: Ty,
    /// The bounds of each `impl Trait` in `output`. One that is written inside another has an unknown type as subject.
    pub promises: Vec<Bound>,
    /// The path, within its crate, of the module that it is written in.
    pub module: String,
    /// Whether it is an `unsafe fn`, or has an `unsafe` block. A closure counts as one with the item around it.
    pub may_use_unsafe: bool,
    pub exposure: Exposure,
    /// How outside code names a free function, if it can.
    pub public_path: Option<String>,
    /// In the package: the item as a whole, which takes the blame if its body cannot be read.
    pub site: Option<SiteId>,
    /// What each [`GenericTy::Hidden`] of this item stands for.
    pub hidden: Vec<(u32, Ty)>,
    /// For a constant in a type: its value, where a body shows what the compiler made of it.
    pub value: Option<u128>,
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ItemKind {
    Function {
        is_unsafe: bool,
    },
    /// Its body takes the closure (by reference or by value, as its first parameter's type says), then the arguments.
    Closure,
    Constant,
    Static {
        mutable: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parent {
    Module,
    Impl(ImplId),
    Trait(TraitId),
    Item(ItemId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exposure {
    Private,
    /// Outside code can reach it.
    Public,
    /// The `main` of the binary crate with this name.
    Main(String),
    /// Reached through the linker, as a `#[no_mangle]` function is.
    Linked,
    /// Outside code may reach it in a way that we cannot write down. It is a root, but no entry.
    Possible,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Definition {
    Body(Body<Callee>),
    /// A trait's required item, or one in an `extern` block.
    Absent,
    /// It may use any of `mentions`, with any values.
    Unreadable {
        reason: String,
        mentions: Vec<ItemId>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Callee {
    /// A function; or a constant, which takes nothing; or a static, which takes nothing and gives its address.
    Item(ItemRef),
    /// The body of a static, which gives its first value.
    Initializer(ItemId),
    /// Code that the caller of an entry supplies, by its name.
    Supplied(String),
    /// The first argument is a function pointer.
    Pointer,
    /// Drops whatever part of its one moved argument has not been moved out already.
    Drop,
    /// Rust's unsizing coercion of its argument to the result's type.
    Unsize,
    /// Takes nothing and gives a fact that instantiation decides.
    Property(Property),
    Intrinsic(Intrinsic),
    Raw(crate::RawOperation),
    Union(UnionAccess),
    /// An operation that the IR cannot express and that cannot panic, described for the user. Its result may use
    /// the items in `mentions`, as a coroutine uses its body.
    Unsupported {
        what: String,
        mentions: Vec<ItemId>,
    },
}

/// The use of a union `U`'s field of type `F`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnionAccess {
    /// `(F) -> U`. All fields start at the same byte, so any of that type will do.
    Make,
    /// The same, where the result's place holds a `U` already.
    Write,
    /// `(U) -> U`, both in one place: puts it in the variant of this field, and keeps its bytes.
    Activate(u32),
    /// `(U) -> &F`: borrows this field of the argument's place, whichever variant that is in.
    Borrow(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Property {
    /// The value of a const generic argument.
    Value(Ty),
    OfType(TypeFact, Ty),
    /// Whether arithmetic that overflows fails.
    OverflowChecks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TypeFact {
    Size,
    /// A lower bound on the size, which is always known.
    MinSize,
    /// A loose upper bound on the size, at most `isize::MAX`.
    MaxSize,
    Alignment,
    /// True only if cloning a value is copying it, with no code to run.
    IsPlain,
    /// False only if `mem::needs_drop` is.
    MayNeedDrop,
    /// False only if the size is not 0.
    MayBeZeroSized,
}

impl Trait {
    pub fn item(&self, name: &str) -> Option<ItemId> {
        named(&self.items, name)
    }
}

impl Impl {
    pub fn item(&self, name: &str) -> Option<ItemId> {
        named(&self.items, name)
    }
}

/// Looks up a member of a trait, an impl or a bound.
pub fn named<T: Copy>(members: &[(String, T)], name: &str) -> Option<T> {
    members.iter().find(|(member, _)| member == name).map(|&(_, found)| found)
}

/// The name of the associated type that stands for the `index`th `impl Trait` in the result of a trait's method.
pub fn anonymous_type_name(method: &str, index: u32) -> String {
    format!("{method}#{index}")
}

/// The inverse of [`anonymous_type_name`].
pub fn anonymous_type(name: &str) -> Option<(&str, u32)> {
    name.split_once('#').and_then(|(method, index)| Some((method, index.parse().ok()?)))
}
