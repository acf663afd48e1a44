//! The private places that hold shared state. What every write there keeps, every read may assume.
//!
//! A *home* is a private static, or a private field of a guarded struct, whose type holds a cell or a counted pointer.
//! Only the package can get at it, so [flattening](crate::flatten) sees each cell go in, and each write to one.

use aplomb_analyses::{types_inside, types_inside_any};
use aplomb_ir::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Home {
    Static(StaticId),
    Field(AdtId, u32),
    /// A cell that the graph has made, and may move into a home. No finished graph mentions one.
    Fresh(u32),
}

#[derive(Default)]
pub struct Homes {
    all: BTreeSet<Home>,
    /// The functions that give statics their first values.
    pub initializers: BTreeMap<FunctionId, StaticId>,
}

pub fn initializers(program: &Program) -> BTreeMap<FunctionId, StaticId> {
    program.statics.iter_enumerated().filter_map(|(id, it)| Some((it.initializer?, id))).collect()
}

/// The statics that only `reached` code can get at.
pub fn private_statics(program: &Program, reached: &BTreeSet<FunctionId>) -> BTreeSet<StaticId> {
    let private = program.statics.iter_enumerated().filter(|(_, it)| it.is_private && program.roots_cover_api);
    let mut private = BTreeSet::from_iter(private.map(|(id, _)| id));
    // Such a function may be a constant that we could not evaluate, and whose value leads to the static.
    for (_, function) in program.functions.iter_enumerated().filter(|(id, _)| !reached.contains(id)) {
        for statement in function.body.statements() {
            if let StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Static(id)), .. } = statement {
                private.remove(id);
            }
        }
    }
    private
}

impl Homes {
    pub fn new(program: &Program, guarded: &BTreeSet<AdtId>, reached: &BTreeSet<FunctionId>) -> Homes {
        let mut types = BTreeMap::<Home, BTreeSet<Ty>>::new();
        for id in private_statics(program, reached) {
            types.entry(Home::Static(id)).or_default().insert(program.statics[id].ty);
        }
        for (&ty, variants) in &program.layouts {
            let TyKind::Adt(adt, _) = program.types[ty] else { continue };
            for (index, &field) in variants.iter().flat_map(|variant| &variant.fields).enumerate() {
                if guarded.contains(&adt) && !program.adts[adt].variants[0].fields[index].public {
                    types.entry(Home::Field(adt, index as u32)).or_default().insert(field);
                }
            }
        }
        let invented = invented_cells(program, reached);
        let is_home = |home: Home, ty: Ty| {
            // Generic code could write what a contract about one instance does not allow for.
            let is_generic = program.types.mentions(ty, &|kind| matches!(kind, TyKind::Opaque { .. }));
            (matches!(home, Home::Static(_)) || shares(program, guarded, ty))
                && !is_generic
                && types_inside(program, ty).iter().all(|part| !invented.contains(part))
        };
        types.retain(|&home, types| types.len() == 1 && types.iter().all(|&ty| is_home(home, ty)));
        Homes { all: types.into_keys().collect(), initializers: initializers(program) }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn of_static(&self, id: StaticId) -> Option<Home> {
        self.all.get(&Home::Static(id)).copied()
    }

    pub fn of_field(&self, adt: AdtId, index: u32) -> Option<Home> {
        self.all.get(&Home::Field(adt, index)).copied()
    }

    pub fn of_struct(&self, adt: AdtId) -> impl Iterator<Item = Home> {
        self.all.range(Home::Field(adt, 0)..=Home::Field(adt, u32::MAX)).copied()
    }
}

pub fn is_counted_pointer(program: &Program, ty: Ty) -> bool {
    program.adt(ty).is_some_and(|adt| matches!(adt.std_item(), Some(StdItem::Rc | StdItem::Arc | StdItem::Weak)))
}

/// Whether a value of the type leads by itself to memory that has other names.
pub fn is_shared(program: &Program, ty: Ty) -> bool {
    program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Cell) || is_counted_pointer(program, ty)
}

/// Whether it holds shared memory that belongs to the home of the whole. That in a sequence, behind a reference or in a
/// guarded struct does not.
pub fn shares(program: &Program, guarded: &BTreeSet<AdtId>, ty: Ty) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![ty]);
    while let Some(part) = pending.pop() {
        match program.types[part] {
            _ if is_shared(program, part) => return true,
            _ if !seen.insert(part) => {}
            TyKind::Adt(id, _) if guarded.contains(&id) || program.adts[id].kind == AdtKind::Union => {}
            TyKind::Box(content) => pending.push(content),
            _ => pending.extend(program.variants(part).unwrap_or_default().iter().flat_map(|it| &it.fields)),
        }
    }
    false
}

/// The types that lie in a value which may be leaked: one on the heap, or one that is not dropped.
pub fn leakable_types(program: &Program, reached: &BTreeSet<FunctionId>) -> BTreeSet<Ty> {
    let may_leak = |&ty: &Ty| match program.types[ty] {
        TyKind::Box(_) | TyKind::RawPtr(..) | TyKind::Slice(_) | TyKind::Array(..) => true,
        _ => program.adt(ty).is_some_and(|adt| !matches!(adt.kind, AdtKind::Struct | AdtKind::Enum)),
    };
    let locals = reached.iter().flat_map(|&function| &program.functions[function].body.locals);
    let used = types_inside_any(program, locals.map(|local| local.ty));
    types_inside_any(program, used.into_iter().filter(may_leak)).into_iter().collect()
}

/// A model may drop a value and stand in any value for it later, and so a cell could leave its home unseen.
fn invented_cells(program: &Program, reached: &BTreeSet<FunctionId>) -> BTreeSet<Ty> {
    let mut invented = BTreeSet::new();
    for body in reached.iter().map(|&function| &program.functions[function].body) {
        for statement in body.statements() {
            if let StatementKind::Call { result, callee: Callee::Intrinsic(Intrinsic::Any), .. } = statement {
                invented.insert(program.place_ty(body, result));
            }
        }
    }
    invented.into_iter().flat_map(|ty| types_inside(program, ty)).filter(|&ty| is_shared(program, ty)).collect()
}
