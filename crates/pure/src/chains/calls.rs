//! Takes one call out of a function, to be worked on by itself, and puts what comes of that in its place.

use crate::*;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Call {
    pub callee: FunctionId,
    result: Var,
    /// The fields of the result that are read, if nothing else is done with it. An iterator that is borrowed comes back
    /// as one, and is seldom read.
    used: Option<Vec<u32>>,
}

impl Call {
    pub fn all_in(function: &Function, callees: &FxHashSet<FunctionId>) -> Vec<Call> {
        let Some(body) = &function.body else { return Vec::new() };
        let (uses, mut fields, mut calls) = (body.use_counts(), FxHashMap::<Var, Vec<u32>>::default(), Vec::new());
        body.for_each_op(|var, op, args| match (op, args) {
            (Op::Field(index), &[Atom::Var(whole)]) => fields.entry(whole).or_default().push(*index),
            (Op::Call(callee, _), _) if callees.contains(callee) => calls.push((var, *callee)),
            _ => {}
        });
        let with_fields = |(result, callee): (Var, FunctionId)| {
            let mut used = fields.remove(&result).unwrap_or_default();
            let is_taken_apart = (matches!(function.vars[result].ty, Type::Tuple(_)) || used.is_empty())
                && uses.get(&result).copied().unwrap_or(0) == used.len();
            used.sort();
            used.dedup();
            Call { callee, result, used: is_taken_apart.then_some(used) }
        };
        calls.into_iter().map(with_fields).collect()
    }

    /// A function that builds the call's arguments as `caller` does, makes the call, and returns what is used of it.
    /// With the variables of `caller` that it takes.
    pub fn outline(&self, caller: &Function) -> (Function, Vec<Atom>) {
        let mut definitions = FxHashMap::default();
        caller.body.iter().for_each(|body| {
            body.for_each_op(|var, op, args| {
                if var == self.result || matches!(op, Op::Construct(_)) {
                    definitions.insert(var, (op.clone(), args.to_vec()));
                }
            })
        });
        let (vars, body, copies) = (Vars::new(), Block::default(), IndexMap::new());
        let mut copier = Copier { old: &caller.vars, definitions, copies, vars, body };
        let mut result = copier.copy(self.result.into());
        let Copier { definitions, mut copies, mut vars, mut body, .. } = copier;
        if let Some(used) = &self.used {
            let types = field_types(&caller.vars[self.result].ty, used);
            let field = |(&index, ty)| body.bind(&mut vars, ty, Op::Field(index), vec![result]);
            let fields = used.iter().zip(types).map(field).collect();
            result = body.tuple(&mut vars, fields);
        }
        body.end = End::Return(result);
        copies.retain(|old, _| !definitions.contains_key(old));
        let outlined = Function {
            path: caller.path.clone(),
            doc: None,
            role: Role::Support,
            type_params: caller.type_params.clone(),
            params: copies.values().filter_map(|new| new.var()).collect(),
            output: type_of(&vars, result),
            fallible: true,
            vars,
            body: Some(body),
        };
        (outlined, copies.into_keys().map(Atom::from).collect())
    }

    /// Makes it a call of `version`, which has the signature of its outline.
    pub fn redirect(&self, caller: &mut Function, version: FunctionId, args: &[Atom]) {
        let call = Expr::Op(caller.call(version), args.to_vec());
        if let Some(used) = &self.used {
            caller.vars[self.result].ty = Type::tuple(field_types(&caller.vars[self.result].ty, used));
        }
        let Some(body) = &mut caller.body else { return };
        body.walk_mut(&mut |block| {
            for (var, expr) in &mut block.lets {
                match (&mut *expr, &self.used) {
                    _ if *var == self.result => *expr = call.clone(),
                    (Expr::Op(Op::Field(index), whole), Some(used)) if *whole == [self.result.into()] => {
                        *index = used.partition_point(|earlier| earlier < index) as u32;
                        if used.len() == 1 {
                            *expr = Expr::Atom(self.result.into());
                        }
                    }
                    _ => {}
                }
            }
        });
    }
}

fn field_types(tuple: &Type, fields: &[u32]) -> Vec<Type> {
    fields.iter().map(|&index| tuple.children()[index as usize].clone()).collect()
}

struct Copier<'a> {
    old: &'a Vars,
    /// What is copied. Any other variable becomes a parameter.
    definitions: FxHashMap<Var, (Op, Vec<Atom>)>,
    copies: IndexMap<Var, Atom>,
    vars: Vars,
    body: Block,
}

impl Copier<'_> {
    fn copy(&mut self, atom: Atom) -> Atom {
        let Atom::Var(var) = atom else { return atom };
        if let Some(&copy) = self.copies.get(&var) {
            return copy;
        }
        let copy = match self.definitions.get(&var).cloned() {
            Some((op, args)) => {
                let args = args.into_iter().map(|arg| self.copy(arg)).collect();
                self.body.bind(&mut self.vars, self.old[var].ty.clone(), op, args)
            }
            None => self.vars.push(self.old[var].clone()).into(),
        };
        self.copies.insert(var, copy);
        copy
    }
}
