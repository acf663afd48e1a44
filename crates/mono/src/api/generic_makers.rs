//! Instantiates the package's generic constructors for the types that other entries need.
//!
//! Each entry gets its own type arguments. `read<R: BufRead>(&mut Reader<R>)` gets a `BufReader` for its bound, but
//! nothing suggests that to `Reader::new<R>(R)`, which has none.

use super::ApiBuilder;
use crate::traits::Truth;
use aplomb_ir::generic::ItemId;
use aplomb_ir::*;

const CONSTRUCTORS_PER_TYPE: usize = 3;

impl ApiBuilder<'_, '_> {
    /// Does nothing if an entry makes a `ty` from other values already.
    pub(super) fn add_generic_makers(&mut self, ty: Ty, entries: &IndexVec<EntryId, ItemId>) {
        let program = &self.mono.program;
        let TyKind::Adt(id, ref args) = program.types[ty] else { return };
        let holds = |holder: Ty| program.types.mentions(holder, &|kind| *kind == program.types[ty]);
        let makes = |callable: &Callable| {
            let body = &program.functions[callable.function].body;
            holds(body.output()) && !body.inputs().into_iter().any(holds)
        };
        if args.is_empty() || program.adts[id].origin != Origin::Package || program.api.callables.iter().any(makes) {
            return;
        }
        let found =
            entries.iter_enumerated().filter_map(|(entry, &item)| Some((entry, item, self.args_to_make(item, ty)?)));
        for (entry, item, args) in Vec::from_iter(found.take(CONSTRUCTORS_PER_TYPE)) {
            self.add_entry(entry, item, args);
        }
    }

    /// The type arguments with which a function gives a `ty`, or that in an `Option` or a `Result`, without taking one.
    fn args_to_make(&mut self, item: ItemId, ty: Ty) -> Option<Vec<Ty>> {
        let (declared, types) = (&self.mono.library.items[item], &self.mono.program.types);
        let made = match self.mono.std_instance(declared.output) {
            Some((StdItem::Option | StdItem::Result, &[value, ..])) => value,
            _ => declared.output,
        };
        let (TyKind::Adt(id, params), TyKind::Adt(wanted, args)) = (&types[made], &types[ty]) else { return None };
        let takes_one = |&input: &Ty| types.mentions(input, &|kind| matches!(kind, TyKind::Adt(it, _) if it == id));
        if id != wanted || declared.inputs.iter().any(takes_one) {
            return None;
        }
        let mut chosen = vec![None; declared.generics.params.len()];
        for (&param, &arg) in params.iter().zip(args) {
            let TyKind::Generic(GenericTy::Param(position)) = types[param] else { return None };
            chosen[position as usize] = Some(arg);
        }
        let args = chosen.iter().copied().collect::<Option<Vec<Ty>>>()?;
        let (_, truth) = self.mono.satisfy(&declared.generics, Match { args: chosen, deferred: Vec::new() })?;
        (truth == Truth::Yes).then_some(args)
    }
}
