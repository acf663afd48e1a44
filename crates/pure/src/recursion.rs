//! The recursive types and functions that a logic can take, and how.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

impl Function {
    /// The types that it mentions, perhaps more than once each.
    pub fn types(&self) -> Vec<&Type> {
        let mut vars = self.params.clone();
        if let Some(body) = &self.body {
            body.walk(&mut |block| vars.extend(block.binders()));
        }
        vars.into_iter().map(|var| &self.vars[var].ty).chain([&self.output]).collect()
    }
}

pub fn data_in<'t>(types: impl IntoIterator<Item = &'t Type>) -> Vec<DataId> {
    let mut found = Vec::new();
    for ty in types {
        ty.walk(&mut |part| {
            if let Type::Data(id, _) = part {
                found.push(*id);
            }
        });
    }
    found.sort();
    found.dedup();
    found
}

impl Data {
    pub fn field_types(&self) -> impl Iterator<Item = &Type> {
        self.variants.iter().flat_map(|variant| &variant.fields).map(|(_, ty)| ty)
    }
}

impl Module {
    /// The groups of data types that mention one another, each after those that it mentions.
    pub fn data_groups(&self) -> Vec<Vec<DataId>> {
        let mentioned = |at: usize| data_in(self.data[at].field_types()).into_iter().map(DataId::index).collect();
        components(self.data.len(), mentioned)
            .into_iter()
            .map(|group| group.into_iter().map(DataId::new).collect())
            .collect()
    }

    /// The types of the function values in which the group calls itself. A least fixed point cannot be shown to exist
    /// for such a recursion, so it is cut off at a depth, which is raised until it suffices.
    pub fn recursive_closures(&self, group: &[FunctionId]) -> Vec<&Type> {
        let mut types = Vec::new();
        for function in group.iter().map(|&id| &self.functions[id]) {
            let Some(body) = &function.body else { continue };
            body.walk(&mut |block| {
                for (var, expr) in &block.lets {
                    let Expr::Lambda(_, inner) = expr else { continue };
                    inner.for_each_op(|_, op, _| {
                        types.extend(
                            matches!(op, Op::Call(id, _) if group.contains(id)).then_some(&function.vars[*var].ty),
                        )
                    });
                }
            });
        }
        types
    }

    /// Whether a value of type `ty` may hold one whose type passes `test`.
    fn may_hold(&self, ty: &Type, test: &impl Fn(&Type) -> bool, seen: &mut FxHashSet<Type>) -> bool {
        let fields = match self.data_of(ty) {
            Some(data) => {
                (0..data.variants.len() as u32).flat_map(|it| self.fields(ty, it).unwrap_or_default()).collect()
            }
            None => ty.children().into_iter().cloned().collect::<Vec<_>>(),
        };
        test(ty) || (seen.insert(ty.clone()) && fields.iter().any(|field| self.may_hold(field, test, seen)))
    }

    /// Why a group of data types is no inductive definition, if it is none.
    fn data_fault(&self, group: &[DataId]) -> Option<&'static str> {
        let is_member = |ty: &Type| matches!(ty, Type::Data(id, _) if group.contains(id));
        let takes_member = |ty: &Type| ty.arrow().is_some_and(|it| it.inputs.iter().any(|it| it.mentions(&is_member)));
        group.iter().map(|&id| &self.data[id]).find_map(|data| {
            let own: Vec<Type> = data.params.iter().map(|&param| Type::Param(param)).collect();
            let is_irregular = |ty: &Type| matches!(ty, Type::Data(_, args) if is_member(ty) && **args != own);
            let is_negative = |ty: &Type| self.may_hold(ty, &takes_member, &mut FxHashSet::default());
            match data.field_types() {
                _ if data.field_types().any(|ty| ty.mentions(&is_irregular)) => {
                    Some("holds itself with other type arguments")
                }
                mut fields => fields.any(is_negative).then_some("holds a function of itself"),
            }
        })
    }
}

/// The functions that cannot be written in a logic, with the reasons.
pub fn inexpressible(module: &Module) -> Vec<(FunctionId, String)> {
    let mut bad_data: FxHashMap<DataId, String> = FxHashMap::default();
    for group in module.data_groups() {
        let name = module.data[group[0]].path.segments.join("::");
        let mentioned = data_in(group.iter().flat_map(|&id| module.data[id].field_types()));
        let inherited = mentioned.iter().find_map(|id| bad_data.get(id).cloned());
        let fault =
            inherited.or_else(|| Some(format!("unsupported: the type `{name}`, which {}", module.data_fault(&group)?)));
        bad_data.extend(group.into_iter().filter_map(|id| Some((id, fault.clone()?))));
    }
    let mut faults = Vec::new();
    for group in module.call_groups() {
        let closures = module.recursive_closures(&group);
        for &id in &group {
            let function = &module.functions[id];
            if let Some(fault) = data_in(function.types()).iter().find_map(|id| bad_data.get(id)) {
                faults.push((id, fault.clone()));
            } else if module.is_recursive(&group) && !function.fallible {
                faults.push((id, "unsupported: a trait's impl that is defined by itself".to_owned()));
            } else if !closures.is_empty()
                && module.may_hold(&function.output, &|ty| closures.contains(&ty), &mut FxHashSet::default())
            {
                faults.push((id, "unsupported: a function that returns code which calls it".to_owned()));
            }
        }
    }
    faults
}
