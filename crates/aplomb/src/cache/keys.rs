//! Digests of what a result depends on. They do not change when code only moves or is renumbered.
//!
//! A check's *cone* is the roots that reach it and all that they call. Values pass from one root to another only in the
//! package's own types or through shared memory, so the cone grows by every root that touches one of the same types, or
//! also touches shared memory. `Ring::get` thus depends on `Ring::push`, though neither calls the other.

use crate::digest::Digest;
use aplomb_analyses::{callees, types_inside};
use aplomb_ir::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Something through which roots affect each other. `None` is shared memory.
type Channel = Option<AdtId>;

pub struct Keys {
    /// Of the whole program, with its numbering, its positions and its public names.
    pub snapshot: Digest,
    pub checks: BTreeMap<CheckId, CheckKeys>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CheckKeys {
    /// Of its function's name, its number there and its kind.
    pub name: Digest,
    /// Of the check and the body that holds it.
    pub own: Digest,
    pub cone: Digest,
}

struct Hasher<'p> {
    program: &'p Program,
    types: BTreeMap<Ty, (Digest, BTreeSet<Channel>)>,
}

impl Keys {
    pub fn of(program: &Program) -> Keys {
        let mut hasher = Hasher { program, types: BTreeMap::new() };
        let (bodies, channels): (IndexVec<FunctionId, _>, IndexVec<FunctionId, _>) =
            program.functions.iter().map(|it| hasher.function(it)).unzip();
        let has_unread = program.externals.iter().any(|external| external.kind == ExternalKind::Unreadable);
        let modes = format!(
            "{:?}",
            (program.overflow, program.pointer_bits, program.big_endian, program.roots_cover_api, has_unread)
        );
        let (blame, mut checks) = (Blame::new(program), BTreeMap::<CheckId, CheckKeys>::new());
        for roots in groups(program, &channels) {
            let (order, shape) = traverse(program, &roots);
            let cone =
                Digest::of([&modes, &shape].into_iter().chain(order.iter().map(|&function| &bodies[function].0)));
            for (position, &function) in order.iter().enumerate() {
                for check in blame.checks_in(function) {
                    let Site { function: holder, ordinal, .. } = &program.sites[check.site];
                    let name = Digest::of([holder, &ordinal.to_string(), check.kind.name()]);
                    let own = Digest::of([&bodies[function], &name]);
                    let keys =
                        checks.entry(check).or_insert(CheckKeys { name: name.clone(), own, cone: Digest::default() });
                    keys.cone = Digest::of([&keys.cone.0, &cone.0, &position.to_string(), &name.0]);
                }
            }
        }
        let Program { api, entries, adts, trait_names, sites, roots, checks: listed, .. } = program;
        let rest = format!("{:?}", (modes, api, entries, adts, trait_names, sites, roots, listed, &program.granted));
        let all = Vec::from_iter(program.functions.indices());
        let snapshot =
            Digest::of([&rest, &traverse(program, &all).1].into_iter().chain(bodies.iter().map(|body| &body.0)));
        Keys { snapshot, checks }
    }
}

/// The roots, in groups between which no channel is shared; each is sorted by name.
fn groups(program: &Program, channels: &IndexVec<FunctionId, BTreeSet<Channel>>) -> Vec<Vec<FunctionId>> {
    let mut groups: Vec<(BTreeSet<Channel>, Vec<FunctionId>)> = Vec::new();
    for &root in &program.roots {
        let mut used: BTreeSet<Channel> =
            program.reachable_from(&[root]).into_iter().flat_map(|it| &channels[it]).copied().collect();
        let mut members = vec![root];
        for (more, others) in groups.extract_if(.., |group| !group.0.is_disjoint(&used)).collect::<Vec<_>>() {
            used.extend(more);
            members.extend(others);
        }
        groups.push((used, members));
    }
    let name = |&function: &FunctionId| &program.functions[function].name;
    let mut groups: Vec<Vec<FunctionId>> = groups.into_iter().map(|group| group.1).collect();
    groups.iter_mut().for_each(|members| members.sort_by_key(name));
    groups.sort_by_key(|members| name(&members[0]));
    groups
}

/// The functions that `roots` reach, in the order in which they are first called, and who calls whom in that numbering.
fn traverse(program: &Program, roots: &[FunctionId]) -> (Vec<FunctionId>, String) {
    let (mut order, mut positions) = (roots.to_vec(), roots.iter().copied().zip(0..).collect::<BTreeMap<_, usize>>());
    let (mut calls, mut done) = (vec![roots.len()], 0);
    while let Some(&function) = order.get(done) {
        for target in callees(&program.functions[function].body).flat_map(|callee| program.targets(callee)) {
            calls.push(*positions.entry(target).or_insert_with(|| {
                order.push(target);
                order.len() - 1
            }));
        }
        done += 1;
    }
    (order, format!("{calls:?}"))
}

impl Hasher<'_> {
    /// A type's digest covers the definitions of all that it holds.
    fn ty(&mut self, ty: Ty, channels: &mut BTreeSet<Channel>) -> Digest {
        let program = self.program;
        let (digest, own) = self.types.entry(ty).or_insert_with(|| {
            let (mut texts, mut channels) = (BTreeSet::new(), BTreeSet::new());
            for inner in types_inside(program, ty) {
                let variants = program.variants(inner).unwrap_or_default().iter();
                let layout = variants
                    .map(|it| (it.discriminant, Vec::from_iter(it.fields.iter().map(|&ty| program.ty_name(ty)))));
                texts.insert(format!("{:?}", (program.ty_name(inner), program.adt(inner), Vec::from_iter(layout))));
                match program.types[inner] {
                    TyKind::Adt(id, _) if program.adts[id].kind == AdtKind::Cell => _ = channels.insert(None),
                    TyKind::Adt(id, _) if program.adts[id].origin != Origin::Std => _ = channels.insert(Some(id)),
                    TyKind::RawPtr(..) => _ = channels.insert(None),
                    _ => {}
                }
            }
            (Digest::of([program.ty_name(ty)].into_iter().chain(texts)), channels)
        });
        channels.extend(own.iter());
        digest.clone()
    }

    /// Which functions it calls is left to [`traverse`].
    fn function(&mut self, function: &Function) -> (Digest, BTreeSet<Channel>) {
        let (program, mut body, mut channels) = (self.program, function.body.clone(), BTreeSet::new());
        let (mut types, mut texts) = (Vec::new(), vec![function.name.clone()]);
        let mut take = |ty: &mut Ty| {
            types.push(std::mem::replace(ty, Ty::UNIT));
        };
        body.for_each_ty(&mut take);
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            statement.span = None;
            for operand in statement.kind.operands_mut() {
                if let Operand::Constant(_, value) = operand {
                    take_erased(value, &mut take);
                }
            }
            if let StatementKind::Call { site, .. } | StatementKind::Check { site, .. } = &mut statement.kind {
                *site = site.map(|site| SiteId::from_raw(program.sites[site].ordinal));
            }
            let StatementKind::Call { callee, .. } = &mut statement.kind else { continue };
            texts.extend(program.external(*callee).map(|external| format!("{external:?}")));
            match callee {
                Callee::Function(id) => *id = FunctionId::new(0),
                Callee::External(id) => *id = ExternalId::new(0),
                Callee::Dispatch(id) => {
                    let targets = &program.dispatches[std::mem::replace(id, DispatchId::new(0))].targets;
                    texts.push(format!("{:?}", Vec::from_iter(targets.iter().map(|target| program.ty_name(target.0)))));
                }
                Callee::Intrinsic(Intrinsic::ConstParam(ty)) => take(ty),
                Callee::Intrinsic(Intrinsic::Static(id)) => {
                    let Static { name, initializer, .. } = &program.statics[std::mem::replace(id, StaticId::new(0))];
                    // Its numbering may change for nothing, which is only a miss.
                    let first_value = initializer.iter().flat_map(|&it| program.reachable_from(&[it]));
                    texts.extend([name.clone()].into_iter().chain(first_value.map(|it| program.function_text(it))));
                }
                Callee::Intrinsic(_) => {}
            }
        }
        texts.push(format!("{body:?}"));
        texts.extend(types.into_iter().map(|ty| self.ty(ty, &mut channels).0));
        (Digest::of(texts), channels)
    }
}

fn take_erased(value: &mut Value, take: &mut impl FnMut(&mut Ty)) {
    match value {
        Value::Scalar(_) => {}
        Value::Sequence(items) if matches!(items.first(), Some(Value::Scalar(_))) => {}
        Value::Record { fields: parts, .. } | Value::Sequence(parts) => {
            Arc::make_mut(parts).iter_mut().for_each(|part| take_erased(part, take));
        }
        Value::Pointer(content) => take_erased(Arc::make_mut(content), take),
        Value::Erased(ty, content) => {
            take(ty);
            take_erased(Arc::make_mut(content), take);
        }
    }
}
