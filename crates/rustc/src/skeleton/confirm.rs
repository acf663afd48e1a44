//! Holds the paths that a skeleton gave against the dump of the bodies, where rustc has numbered the real crate.

use super::{Outcome, Unfaithful, is_wanted};
use crate::hir::{self, Owner};
use crate::unit::Packed;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Each named body in `modules` must have an owner, and the `self` of each method must be of its impl's type.
pub fn confirm(owners: &[Owner], bodies: &BTreeMap<String, Packed>, modules: &[&str]) -> Outcome {
    let paths: FxHashSet<&str> = owners.iter().map(|owner| owner.path.as_str()).collect();
    let is_lost = |path: &&String| !hir::last_segment(path).starts_with('{') && !paths.contains(path.as_str());
    if let Some(path) = bodies.keys().filter(|path| is_wanted(modules, path)).find(is_lost) {
        return Err(Unfaithful(format!("it does not declare `{path}`")));
    }
    let self_types: FxHashMap<&str, &str> =
        owners.iter().filter_map(|block| Some((block.path.as_str(), own_self_type(block)?))).collect();
    for method in owners.iter().filter(|owner| takes_self(owner)) {
        let Some(name) = self_types.get(hir::parent_path(&method.path)) else { continue };
        let Some(text) = bodies.get(&method.path).and_then(Packed::text) else { continue };
        let Some((_, parameters)) = text.split_once("(_1: ") else { continue };
        let first = parameters.lines().next().and_then(|line| line.split(", _2: ").next()).unwrap_or_default();
        if !first.contains(name) {
            return Err(Unfaithful(format!("`{}` is no method of `{name}`", method.path)));
        }
    }
    Ok(())
}

/// The name of the crate's own struct or enum that an impl is for.
fn own_self_type(block: &Owner) -> Option<&str> {
    let resolution = block.kind().at("0.self_ty.kind.0.1.res")?;
    let id = resolution.def_id("1").filter(|id| id.is_local)?;
    matches!(resolution.head_at("0"), "Struct" | "Enum").then(|| hir::plain_name(id.path))
}

fn takes_self(owner: &Owner) -> bool {
    let declaration = owner.kind().child("FnSig").and_then(|signature| signature.field("decl"));
    declaration.is_some_and(|it| matches!(it.head_at("implicit_self"), "Imm" | "Mut" | "RefImm" | "RefMut"))
}
