//! Instantiates what a counterexample may call: the entries at sample types, and whatever builds their arguments.

mod builders;
mod closures;
mod constructors;
mod generic_makers;
mod samples;
mod scripts;
mod spelling;
mod streams;
mod tasks;

use crate::Mono;
use crate::instances::Instance;
use aplomb_ir::generic::{Exposure, ItemId, ItemKind, Parent};
use aplomb_ir::*;
pub use builders::Shim;
use rustc_hash::FxHashMap;
pub use scripts::add_scripts;

/// For each trait of `std::fmt`, the witnesses that call it, each with its format string.
const FORMATS: [(StdItem, &str, &str); 8] = [
    (StdItem::Display, "display", "{}"),
    (StdItem::Display, "display_padded", "{:^1$}"),
    (StdItem::Display, "display_precisely", "{:#.1$}"),
    (StdItem::Debug, "debug", "{:?}"),
    (StdItem::LowerHex, "lower_hex", "{:x}"),
    (StdItem::UpperHex, "upper_hex", "{:X}"),
    (StdItem::Octal, "octal", "{:o}"),
    (StdItem::Binary, "binary", "{:b}"),
];

/// The types of the models' module `witness`, each with the source by which a counterexample defines it.
const DEFINITIONS: [(&str, &str); 5] = [
    ("Claiming", streams::CLAIMING),
    ("Trickle", streams::TRICKLE),
    ("Answers", closures::ANSWERS),
    ("Task", tasks::TASK),
    ("Later", tasks::LATER),
];

fn template(pieces: &[&str]) -> Spelling {
    Spelling::Template(pieces.iter().map(|&piece| piece.into()).collect())
}

struct ApiBuilder<'m, 'l> {
    mono: &'m mut Mono<'l>,
    /// The functions of the models' module `witness`, by name.
    witnesses: FxHashMap<&'l str, ItemId>,
    /// The types of that module, by name.
    witness_types: FxHashMap<&'l str, AdtId>,
    /// The types tried for any parameter, the likeliest first.
    samples: Vec<Ty>,
    /// Whether a file is worth writing for the program to open.
    uses_files: bool,
    /// The closure types among the samples, each with what makes one.
    closures: FxHashMap<Ty, Callable>,
}

impl Mono<'_> {
    pub fn add_api(&mut self, entries: &IndexVec<EntryId, ItemId>) {
        let items = self.library.items.iter_enumerated().filter(|(_, item)| item.origin == Origin::Std);
        let witnesses =
            items.filter_map(|(id, item)| Some((StdItem::WitnessModule.path_within(&item.name)?, id))).collect();
        self.program.api.destructors = self.solver.has_destructor.iter().copied().collect();
        let names_static = |&field: &Ty| spelling::names(&self.program.types, field, &Lifetime::Static);
        let adts = self.library.adts.iter_enumerated();
        let holders = adts.filter(|(_, decl)| decl.variants.iter().flat_map(|it| &it.fields).any(names_static));
        let holders = Vec::from_iter(holders.map(|(id, _)| id));
        self.program.api.static_holders.extend(holders);
        let adts = self.library.adts.iter_enumerated().filter(|(_, decl)| decl.adt.origin == Origin::Std);
        let witness_types =
            adts.filter_map(|(id, decl)| Some((StdItem::WitnessModule.path_within(&decl.adt.name)?, id))).collect();
        let (uses_files, samples, closures) = (streams::uses_files(&self.program), Vec::new(), FxHashMap::default());
        let mut api = ApiBuilder { mono: self, witnesses, witness_types, samples, uses_files, closures };
        api.name_dependencies();
        api.define_witness_types();
        api.samples = api.common_samples();
        for (entry, &item) in entries.iter_enumerated() {
            if api.mono.deadline.has_passed() {
                return;
            }
            for args in api.sample_args(item) {
                api.add_drivers(entry, item, &args);
                api.add_entry(entry, item, args);
            }
        }
        api.add_constants();
        api.add_builders(entries);
    }
}

impl ApiBuilder<'_, '_> {
    fn add(&mut self, callable: Callable) {
        self.mono.program.api.callables.push(callable);
    }

    /// A function of ours, which may hold on to any reference that it is given.
    fn helper(&self, function: FunctionId, spelling: Spelling) -> Callable {
        let holds = vec![Hold::Longer; self.mono.program.functions[function].body.param_count];
        Callable { function, spelling: Some(spelling), entry: None, holds }
    }

    fn witness(&mut self, name: &str, args: Vec<Ty>, spelling: Spelling) -> Option<Callable> {
        let function = self.mono.item_function(*self.witnesses.get(name)?, args);
        Some(self.helper(function, spelling))
    }

    fn witness_type(&mut self, name: &str, args: Vec<Ty>) -> Option<Ty> {
        Some(self.mono.intern(TyKind::Adt(*self.witness_types.get(name)?, args)))
    }

    fn define_witness_types(&mut self) {
        for (name, source) in DEFINITIONS {
            let Some(&id) = self.witness_types.get(name) else { continue };
            self.mono.program.adts[id].public_path = Some(name.to_owned());
            let args = vec![Ty::UNIT; self.mono.library.adts[id].generics.params.len()];
            let ty = self.mono.intern(TyKind::Adt(id, args));
            self.mono.program.api.definitions.push((ty, source.to_owned()));
        }
    }

    fn add_entry(&mut self, entry: EntryId, item: ItemId, args: Vec<Ty>) {
        let library = self.mono.library;
        if self.mono.program.entries[entry].access != Access::Public {
            let (holds, function) = (self.holds(item), self.mono.item_function(item, args));
            return self.add(Callable { function, spelling: None, entry: Some(entry), holds });
        }
        // Outside code cannot call `Drop::drop`, nor make a `Formatter`.
        let mut wrappers = Vec::new();
        if let Parent::Impl(block) = library.items[item].parent
            && let Some(special) = library.impls[block].trait_ref.as_ref().and_then(|it| self.mono.std_trait(it.id))
        {
            let this = self.mono.concrete(library.impls[block].self_ty, &args);
            if special == StdItem::Drop {
                wrappers.push(self.discard(this));
            }
            for (_, witness, spec) in FORMATS.into_iter().filter(|format| format.0 == special) {
                let rest: &[&str] = if spec.contains('$') { &[", ", " as usize)"] } else { &[")"] };
                let pieces = [format!("format!({spec:?}, ")].into_iter().chain(rest.iter().map(|&piece| piece.into()));
                wrappers.push(self.witness(witness, vec![this], Spelling::Template(pieces.collect())));
            }
        }
        if wrappers.is_empty() {
            wrappers.push(self.public_function(item, args));
        }
        for callable in wrappers.into_iter().flatten() {
            self.add(Callable { entry: Some(entry), ..callable });
        }
    }

    fn public_function(&mut self, item: ItemId, args: Vec<Ty>) -> Option<Callable> {
        let (spelling, holds) = (Some(self.spelling(item, &args)?), self.holds(item));
        Some(Callable { function: self.mono.item_function(item, args), spelling, entry: None, holds })
    }

    fn discard(&mut self, ty: Ty) -> Option<Callable> {
        self.witness("discard", vec![ty], Spelling::Function("drop".into()))
    }

    /// The public constants and statics of the package's own types.
    fn add_constants(&mut self) {
        for (id, item) in self.mono.library.items.iter_enumerated() {
            let is_static = item.kind == (ItemKind::Static { mutable: false });
            let is_readable = item.origin == Origin::Package && item.exposure == Exposure::Public;
            if !is_readable || !item.generics.params.is_empty() || !(is_static || item.kind == ItemKind::Constant) {
                continue;
            }
            let mut signature = self.mono.item_signature(id, &[]);
            let is_own = self.mono.program.adt(signature.output).is_some_and(|adt| adt.origin == Origin::Package);
            let Some(path) = self.path(id, &[]).filter(|_| is_own) else { continue };
            if is_static {
                signature.output = self.mono.intern(TyKind::Ref(Mutability::Shared, signature.output));
            }
            let function = self.mono.function(Instance::Forward(ItemRef::Direct(id, Vec::new())), signature);
            let text = if is_static { format!("&{path}") } else { path };
            self.add(self.helper(function, Spelling::Template(vec![text])));
        }
    }
}
