//! `#[kani::stub]`: changes a library so that one function runs in place of another.

use super::paths::Function;
use aplomb_ir::generic::{Callee, Definition, Item, ItemId, ItemKind, Library, Parent};
use aplomb_ir::{BlockId, Body, GenericTy, ItemRef, Local, Operand, Origin, SiteId, StatementKind, Terminator, TyKind};
use std::collections::{BTreeMap, BTreeSet};

/// The replacement of each original.
pub type Stubs = BTreeMap<Function, ItemId>;

/// A failure in a replacement from another crate is charged to `site`. The error says what cannot be replaced.
pub fn apply(library: &mut Library, stubs: &Stubs, site: SiteId) -> Result<(), String> {
    // A cycle of stubs never returns, so all that follows it would be proved.
    for (original, &replacement) in stubs {
        let stub = &library.items[replacement];
        if stubs.contains_key(&Function::Declared(replacement)) {
            return Err(format!("the stub `{}` is itself replaced by a stub", stub.name));
        } else if calls(library, stub, original, &mut BTreeSet::new()) {
            return Err(format!("the stub `{}` calls the function that it replaces", stub.name));
        }
    }
    for (original, &replacement) in stubs {
        if let Some(constant) = constant_that_calls(library, original) {
            return Err(format!("the constant `{}` is computed with a stubbed function", constant.name));
        }
        match original {
            Function::Declared(id) if library.items[*id].origin != Origin::Std => {
                forward(library, *id, replacement, site)?;
            }
            _ => redirect_calls(library, original, replacement)?,
        }
    }
    Ok(())
}

fn names(item: &ItemRef, function: &Function) -> bool {
    match (item, function) {
        (ItemRef::Direct(id, _), Function::Declared(wanted)) => id == wanted,
        (ItemRef::Foreign { path, .. }, Function::Foreign(wanted)) => path == wanted,
        _ => false,
    }
}

fn callees(item: &Item) -> Vec<&ItemRef> {
    let Definition::Body(body) = &item.definition else { return Vec::new() };
    let called = |statement| match statement {
        &StatementKind::Call { callee: Callee::Item(ref item), .. } => Some(item),
        _ => None,
    };
    body.statements().filter_map(called).collect()
}

/// The compiler computes a constant with the original, but we would do so with the replacement.
fn constant_that_calls<'l>(library: &'l Library, original: &Function) -> Option<&'l Item> {
    let mut seen = BTreeSet::new();
    let mut constants = library
        .items
        .iter()
        .filter(|item| item.origin != Origin::Std && matches!(item.kind, ItemKind::Constant | ItemKind::Static { .. }));
    constants.find(|constant| calls(library, constant, original, &mut seen))
}

/// Whether `item` calls `function` by name, directly or through items that are not yet `seen`.
fn calls(library: &Library, item: &Item, function: &Function, seen: &mut BTreeSet<ItemId>) -> bool {
    let mut pending = callees(item);
    while let Some(callee) = pending.pop() {
        if names(callee, function) {
            return true;
        }
        if let ItemRef::Direct(id, _) = callee
            && library.items[*id].origin != Origin::Std
            && seen.insert(*id)
        {
            pending.extend(callees(&library.items[*id]));
        }
    }
    false
}

fn does_not_fit(replacement: &Item) -> String {
    format!("the stub `{}` has another signature than the function that it replaces", replacement.name)
}

/// Makes the original's body one call of the replacement, so that calls through traits and pointers get there too.
fn forward(library: &mut Library, original: ItemId, replacement: ItemId, site: SiteId) -> Result<(), String> {
    let signature = |item: &Item| match &item.definition {
        Definition::Body(body) => (body.inputs(), body.output()),
        Definition::Absent | Definition::Unreadable { .. } => (item.inputs.clone(), item.output),
    };
    let (old, new) = (&library.items[original], &library.items[replacement]);
    if matches!((&old.definition, old.parent), (Definition::Absent, Parent::Trait(_))) {
        return Err(format!("`{}` has no body to replace: stub it in an impl, as `<Type as Trait>::name`", old.name));
    }
    let ((inputs, output), count) = (signature(old), old.generics.params.len());
    let are_both_read = [old, new].iter().all(|item| matches!(item.definition, Definition::Body(_)));
    if count != new.generics.params.len()
        || inputs.len() != signature(new).0.len()
        || count == 0 && are_both_read && signature(old) != signature(new)
    {
        return Err(does_not_fit(new));
    }
    let parameters = (0..count as u32).map(|index| library.types.intern(TyKind::Generic(GenericTy::Param(index))));
    let callee = Callee::Item(ItemRef::Direct(replacement, parameters.collect()));
    let mut body = Body::new(&inputs, output);
    let args = body.params().map(|param| Operand::Move(param.into())).collect();
    body.push(BlockId::START, StatementKind::Call { result: Local::RESULT.into(), callee, args, site: Some(site) });
    body.blocks[BlockId::START].terminator = Terminator::Return;
    library.items[original].definition = Definition::Body(body);
    Ok(())
}

/// For a function whose real body we do not have. The models keep their calls, since std need not make the same ones.
fn redirect_calls(library: &mut Library, original: &Function, replacement: ItemId) -> Result<(), String> {
    let new = library.items[replacement].clone();
    let indirectly = format!("the function that `{}` replaces is not only called by name", new.name);
    let is_of_trait = match original {
        Function::Declared(id) => match library.items[*id].parent {
            Parent::Impl(block) => library.impls[block].trait_ref.is_some(),
            parent => matches!(parent, Parent::Trait(_)),
        },
        Function::Foreign(path) => path.contains(" as "),
    };
    if is_of_trait {
        return Err(format!("`{}` replaces a trait's method in a crate whose code aplomb does not have", new.name));
    }
    for item in library.items.iter_mut().filter(|item| item.origin != Origin::Std) {
        let Definition::Body(body) = &mut item.definition else { continue };
        let mut is_value = false;
        body.for_each_ty(|ty| {
            is_value |= library.types.mentions(*ty, &|kind| matches!(kind, TyKind::FnItem(it) if names(it, original)));
        });
        if is_value {
            return Err(indirectly);
        }
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            if let StatementKind::Call { callee: Callee::Item(callee), args: values, .. } = &mut statement.kind
                && names(callee, original)
                && let ItemRef::Direct(_, args) | ItemRef::Foreign { args, .. } = callee
            {
                if args.len() != new.generics.params.len() || values.len() != new.inputs.len() {
                    return Err(does_not_fit(&new));
                }
                *callee = ItemRef::Direct(replacement, std::mem::take(args));
            }
        }
    }
    Ok(())
}
