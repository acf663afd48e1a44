//! Writes small libraries as the front end would, without std.

use aplomb_ir::generic::{
    Bound, Callee, Definition, Exposure, Generics, Impl, Item, ItemId, ItemKind, Library, Param, ParamKind, Parent,
    Trait, TraitId,
};
use aplomb_ir::{
    BlockId, Body, CheckKind, GenericTy, ItemRef, Local, Operand, Origin, Position, Rvalue, Site, SiteId, Span,
    StatementKind, Terminator, TraitRef, Ty, TyKind, Value,
};

/// Every function takes and returns nothing, and may have one type parameter.
pub struct Source {
    pub library: Library,
    /// That parameter.
    pub t: Ty,
}

impl Source {
    pub fn new() -> Source {
        let mut library = Library { pointer_bits: 64, ..Library::default() };
        library.files.push("/lib.rs".into());
        let t = library.types.intern(TyKind::Generic(GenericTy::Param(0)));
        Source { library, t }
    }

    /// A private function that makes these calls, and then panics.
    pub fn function(&mut self, name: &str, generics: Generics, calls: &[ItemRef]) -> ItemId {
        let mut body = Body::new(&[], Ty::UNIT);
        for callee in calls {
            let (result, site) = (body.add_local(Ty::UNIT).into(), Some(self.site(name)));
            let callee = Callee::Item(callee.clone());
            body.push(BlockId::START, StatementKind::Call { result, callee, args: Vec::new(), site });
        }
        let (condition, site) = (Operand::boolean(false), Some(self.site(name)));
        body.push(BlockId::START, StatementKind::Check { condition, expected: true, kind: CheckKind::Panic, site });
        let unit = Rvalue::Use(Operand::Constant(Ty::UNIT, Value::empty()));
        body.push(BlockId::START, StatementKind::Assign(Local::RESULT.into(), unit));
        body.blocks[BlockId::START].terminator = Terminator::Return;
        let site = Some(self.site(name));
        self.library.items.push(Item {
            name: name.to_owned(),
            origin: Origin::Package,
            kind: ItemKind::Function { is_unsafe: false },
            parent: Parent::Module,
            generics,
            inputs: Vec::new(),
            output: Ty::UNIT,
            promises: Vec::new(),
            module: String::new(),
            may_use_unsafe: false,
            exposure: Exposure::Private,
            public_path: None,
            site,
            hidden: Vec::new(),
            value: None,
            definition: Definition::Body(body),
        })
    }

    pub fn public(&mut self, name: &str, generics: Generics, calls: &[ItemRef]) -> ItemId {
        let id = self.function(name, generics, calls);
        let item = &mut self.library.items[id];
        (item.exposure, item.public_path) = (Exposure::Public, Some(format!("demo::{name}")));
        id
    }

    /// `<T: BOUNDS>`
    pub fn generics(&self, bounds: &[TraitId]) -> Generics {
        let param = Param { name: "T".to_owned(), kind: ParamKind::Type { sized: true }, default: None };
        let bound = |&id| Bound { trait_ref: TraitRef { id, args: vec![self.t] }, bindings: Vec::new() };
        Generics { params: vec![param], bounds: bounds.iter().map(bound).collect(), ..Generics::default() }
    }

    /// A public trait with one required function, `run`.
    pub fn declare_trait(&mut self, name: &str) -> TraitId {
        let id = self.library.traits.next_idx();
        let run = self.function(&format!("{name}::run"), self.generics(&[id]), &[]);
        (self.library.items[run].parent, self.library.items[run].definition) = (Parent::Trait(id), Definition::Absent);
        self.library.traits.push(Trait {
            name: name.to_owned(),
            origin: Origin::Package,
            public_path: Some(format!("demo::{name}")),
            declared: true,
            generics: self.generics(&[]),
            types: Vec::new(),
            items: vec![("run".to_owned(), run)],
        })
    }

    /// Makes `run` the function of an impl, which takes its generics.
    pub fn implement(&mut self, id: TraitId, self_ty: Ty, run: ItemId) {
        let block = self.library.impls.push(Impl {
            origin: Origin::Package,
            generics: self.library.items[run].generics.clone(),
            self_ty,
            trait_ref: Some(TraitRef { id, args: vec![self_ty] }),
            is_unsafe: false,
            site: self.library.items[run].site,
            types: Vec::new(),
            items: vec![("run".to_owned(), run)],
        });
        self.library.items[run].parent = Parent::Impl(block);
    }

    fn site(&mut self, function: &str) -> SiteId {
        let ordinal = self.library.sites.len() as u32;
        let start = Position { line: ordinal + 1, column: 1 };
        let span = Span { file: self.library.files.last_idx(), start, end: start };
        self.library.sites.push(Site {
            function: function.to_owned(),
            ordinal,
            span,
            expansion: None,
            callee_crate: None,
        })
    }
}

/// `<ty as id>::run`
pub fn run_of(id: TraitId, ty: Ty) -> ItemRef {
    ItemRef::OfTrait { bound: TraitRef { id, args: vec![ty] }, name: "run".to_owned(), args: Vec::new() }
}
