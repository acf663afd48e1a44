//! Removes what no result depends on, and the parameters of joins and loops that only ever have one value.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn prune(module: &Module, function: &mut Function) {
    let Some(body) = &mut function.body else { return };
    let (mut params, mut args) = (FxHashMap::default(), FxHashMap::<Label, Vec<Vec<Atom>>>::default());
    body.walk(&mut |block| {
        if let End::Join { label, params: own, .. } | End::Loop { label, params: own, .. } = &block.end {
            params.insert(*label, own.clone());
        }
        if let End::Jump(label, own) | End::Loop { label, args: own, .. } = &block.end {
            args.entry(*label).or_default().push(own.clone());
        }
    });
    body.replace(&constant_params(body, &args));

    let mut marker = Marker { module, vars: &function.vars, params: &params, needs: FxHashMap::default() };
    marker.block(body, None);
    let (mut live, mut pending) = (FxHashSet::default(), vec![None]);
    while let Some(owner) = pending.pop() {
        pending.extend(marker.needs.remove(&owner).into_iter().flatten().filter(|&var| live.insert(var)).map(Some));
    }
    body.walk_mut(&mut |block| {
        block.lets.retain(|(var, _)| live.contains(var));
        if let End::Jump(label, args) | End::Loop { label, args, .. } = &mut block.end {
            let mut own = params[label].iter();
            args.retain(|_| own.next().is_some_and(|param| live.contains(param)));
        }
        if let End::Join { params, .. } | End::Loop { params, .. } = &mut block.end {
            params.retain(|param| live.contains(param));
        }
    });
}

fn constant_params(body: &Block, args: &FxHashMap<Label, Vec<Vec<Atom>>>) -> FxHashMap<Var, Atom> {
    let mut constants = FxHashMap::<Var, Atom>::default();
    body.walk(&mut |block| {
        let (End::Join { label, params, .. } | End::Loop { label, params, .. }) = &block.end else { return };
        for (at, &param) in params.iter().enumerate() {
            let mut values =
                args.get(label).into_iter().flatten().map(|args| args[at]).filter(|&it| it != param.into());
            let Some(value) = values.next().filter(|&first| values.all(|other| other == first)) else { continue };
            let mut is_out_of_scope = false;
            if let (End::Join { scope, .. }, Atom::Var(var)) = (&block.end, value) {
                scope.walk(&mut |inner| is_out_of_scope |= inner.binders().contains(&var));
            }
            if !is_out_of_scope {
                constants.insert(param, value.var().and_then(|var| constants.get(&var).copied()).unwrap_or(value));
            }
        }
    });
    constants
}

struct Marker<'a> {
    module: &'a Module,
    vars: &'a Vars,
    params: &'a FxHashMap<Label, Vec<Var>>,
    /// What each variable needs if it is live; under `None`, what the function does.
    needs: FxHashMap<Option<Var>, Vec<Var>>,
}

impl Marker<'_> {
    fn need<'x>(&mut self, owner: Option<Var>, atoms: impl IntoIterator<Item = &'x Atom>) {
        self.needs.entry(owner).or_default().extend(atoms.into_iter().filter_map(|atom| atom.var()));
    }

    fn block(&mut self, block: &Block, owner: Option<Var>) {
        for (var, expr) in &block.lets {
            if self.module.effect_of(self.vars, expr) == Effect::Real {
                self.need(owner, [&(*var).into()]);
            }
            self.need(Some(*var), expr.atoms());
            if let Some(inner) = expr.block() {
                self.block(inner, Some(*var));
            }
        }
        match &block.end {
            End::Jump(label, args) | End::Loop { label, args, .. } => {
                self.params[label].iter().zip(args).for_each(|(&param, arg)| self.need(Some(param), [arg]))
            }
            end => self.need(owner, end.atoms()),
        }
        for inner in block.end.blocks() {
            self.block(inner, owner);
        }
    }
}
