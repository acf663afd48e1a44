//! Finds what a function with a contract may do besides giving its result, and the clauses that we cannot check.
//! Each answer is the reason for leaving a harness `unknown`.

use super::marks;
use aplomb_ir::generic::{ItemKind, Library};
use aplomb_ir::*;
use std::collections::BTreeSet;

/// Those that a run can get to, going on only from the blocks that are `passable`.
pub fn blocks_reached(body: &Body, passable: impl Fn(&Block) -> bool) -> BTreeSet<BlockId> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![BlockId::START]);
    while let Some(id) = pending.pop() {
        if passable(&body.blocks[id]) && reached.insert(id) {
            pending.extend(body.blocks[id].terminator.successors());
        }
    }
    reached
}

pub fn unchecked_clause(program: &Program, function: FunctionId) -> Option<String> {
    let Function { name, body, .. } = &program.functions[function];
    let calls = |block: &Block, mark| block.statements.iter().any(|it| marks::called(program, &it.kind) == Some(mark));
    if body.blocks.iter().any(|block| calls(block, "unchecked_loop_clause")) {
        let supported = "a `loop_invariant` of a `while` or a `loop`, without `on_entry` and `prev`";
        return Some(format!("a loop in `{name}` has a contract, and aplomb checks only {supported}"));
    }
    if body.blocks.iter().any(|block| calls(block, "unchecked_async_clause")) {
        return Some(format!("`{name}` has a contract, and aplomb does not check those of `async` functions"));
    }
    let before_ensures = blocks_reached(body, |block| !calls(block, "ensures"));
    let skips_ensures = body.blocks.iter().any(|block| calls(block, "ensures"))
        && before_ensures.into_iter().any(|id| body.blocks[id].terminator == Terminator::Return);
    skips_ensures
        .then(|| format!("a macro returns from the `const fn` `{name}`, and aplomb cannot check `ensures` there"))
}

/// A static that can change, and that a call of `function` may use. Those of the models do not count.
pub fn static_used<'p>(program: &'p Program, library: &Library, function: FunctionId) -> Option<&'p str> {
    let is_users = |name: &&str| {
        let mut statics = library.items.iter().filter(|item| matches!(item.kind, ItemKind::Static { .. }));
        statics.any(|item| item.origin != Origin::Std && item.name == *name)
    };
    let used = |statement: &StatementKind| match statement {
        StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Static(id)), .. } => {
            Some(&*program.statics[*id].name)
        }
        _ => None,
    };
    let reached = program.reachable_from(&[function]).into_iter();
    reached.flat_map(|id| program.functions[id].body.statements()).filter_map(used).find(is_users)
}

/// We replace a call only by a result, so the function must have no other effect.
pub fn obstacle_to_replacing(program: &Program, library: &Library, function: FunctionId) -> Option<String> {
    let Function { name, body, .. } = &program.functions[function];
    let effect = if body.inputs().into_iter().any(|ty| lets_write(program, ty)) {
        "can write through its arguments".to_owned()
    } else {
        format!("uses the static `{}`", static_used(program, library, function)?)
    };
    Some(format!("`{name}` {effect}, and aplomb supports `stub_verified` only for a function that just gives a result"))
}

/// Whether the holder of a value can change something that the caller sees afterwards.
fn lets_write(program: &Program, ty: Ty) -> bool {
    let (mut pending, mut seen) = (vec![ty], BTreeSet::new());
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty) {
            continue;
        }
        match &program.types[ty] {
            TyKind::Ref(Mutability::Mutable, _) | TyKind::RawPtr(..) => return true,
            TyKind::Dyn(_) | TyKind::Opaque { .. } | TyKind::Unknown(_) => return true,
            TyKind::Adt(id, _) => match program.variants(ty) {
                Some(variants) if program.adts[*id].kind != AdtKind::Cell => {
                    pending.extend(variants.iter().flat_map(|variant| &variant.fields));
                }
                _ => return true,
            },
            TyKind::FnPtr { .. } | TyKind::FnItem(_) => {}
            kind => pending.extend(kind.children()),
        }
    }
    false
}

/// Checks `modifies`: whatever the function writes or borrows mutably through a parameter must lie in a listed place.
/// Its real body is a closure, so the borrows here are that closure's captures.
pub fn unlisted_write(program: &Program, function: FunctionId) -> Option<String> {
    let Function { name, body, .. } = &program.functions[function];
    let clauses = marks::of_function(program, body).into_iter().filter(|mark| mark.name == "modifies");
    let listed = Vec::from_iter(clauses.flat_map(|mark| mark.texts).map(|text| path_in_clause(&text)));
    for param in body.params().filter(|&param| lets_write(program, body.locals[param].ty)) {
        let ty = &program.types[body.locals[param].ty];
        let is_plain = matches!(ty, TyKind::Ref(Mutability::Mutable, pointee) if !lets_write(program, *pointee));
        if !is_plain {
            let param = body.locals[param].name.as_deref().unwrap_or("an argument");
            return Some(format!("aplomb cannot check `modifies` for what `{name}` may write through `{param}`"));
        }
        for place in body.statements().flat_map(written).filter(|place| place.local == param) {
            let path = path_of(program, body, place);
            if !listed.iter().any(|allowed| path.starts_with(allowed)) {
                return Some(format!("`{name}` may write to `{}`, which no `modifies` lists", path.join(".")));
            }
        }
    }
    None
}

/// The places that a statement writes, or lets other code write.
fn written(statement: &StatementKind) -> Vec<&Place> {
    let mut places = Vec::from_iter(statement.destination());
    if let StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) = statement {
        places.push(place);
    }
    let passed_on = statement.operands().into_iter().filter_map(Operand::place);
    places.extend(passed_on.filter(|place| place.projections.is_empty()));
    places
}

/// `&mut (*self).level` is `self`, then `level`. Anything but a variable and its fields gives a path that no place has.
fn path_in_clause(text: &str) -> Vec<String> {
    let text = text.replace(['&', '*', '(', ')'], " ");
    let text = text.trim();
    text.strip_prefix("mut ").unwrap_or(text).split('.').map(|name| name.trim().to_owned()).collect()
}

/// The variable of a place, and its fields as far as they are those of structs and tuples.
fn path_of(program: &Program, body: &Body, place: &Place) -> Vec<String> {
    let mut path = vec![body.locals[place.local].name.as_deref().unwrap_or("_").to_owned()];
    let mut outer = Place::from(place.local);
    for &projection in &place.projections {
        match (projection, program.adt(program.place_ty(body, &outer))) {
            (Projection::Deref, _) => {}
            (Projection::Field { index, .. }, None) => path.push(index.to_string()),
            (Projection::Field { index, .. }, Some(adt)) if adt.kind == AdtKind::Struct => {
                path.push(adt.variants[0].fields[index as usize].name.clone());
            }
            _ => break,
        }
        outer = outer.project(projection);
    }
    path
}
