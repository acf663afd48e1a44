//! Turns a loop that only piles up a backward function into plain recursion, on which induction works best.
//!
//! ```text
//! go n back = match n.next with                    go n = match n.next with
//!   | some r => go r (fun v => back (put n v))       | some r => let (k, b) ← go r; ok (k, fun x => put n (b x))
//!   | none => ok (n.key, fun k => back (key n k))    | none => ok (n.key, fun k => key n k)
//! ```
//!
//! This holds if every way out ends by passing one part of the result, or what that part returns, through `back`.

use crate::*;
use rustc_hash::FxHashMap;

/// Where the backward function's value comes out.
#[derive(Clone, Copy, PartialEq)]
struct Outlet {
    /// In the tuple that the loop returns, if it returns one.
    part: Option<usize>,
    /// Whether that is a function, which returns the value.
    is_delayed: bool,
}

/// Returns the functions that have changed. All the loop's callers are in `family`.
pub fn remove(module: &mut Module, id: FunctionId, family: &[FunctionId]) -> Vec<FunctionId> {
    let mut changed = Vec::new();
    for position in (0..module.functions[id].params.len()).rev() {
        let function = &module.functions[id];
        let back = function.vars[function.params[position]].ty.clone();
        let Some(Arrow { inputs, fallible: false, .. }) = back.arrow() else { continue };
        let parts = if let Type::Tuple(parts) = &function.output { parts.len() } else { 0 };
        let places = [None].into_iter().chain((0..parts).map(Some));
        let mut outlets = places.flat_map(|part| [false, true].map(|is_delayed| Outlet { part, is_delayed }));
        let [input] = &inputs[..] else { continue };
        let Some((outlet, stripped)) = outlets.find_map(|it| Some((it, strip(function, id, position, it, input)?)))
        else {
            continue;
        };
        module.functions[id] = stripped;
        let output = module.functions[id].output.clone();
        for &caller in family {
            let Function { body, vars, .. } = &mut module.functions[caller];
            body.iter_mut()
                .for_each(|body| body.walk_mut(&mut |it| compose(it, vars, (id, position), outlet, &output)));
        }
        changed = family.to_vec();
    }
    changed
}

/// The type with `new` in the place of the outlet's value.
fn retyped(ty: &Type, outlet: Outlet, new: &Type) -> Option<Type> {
    match (outlet.part, ty) {
        (Some(at), Type::Tuple(parts)) => {
            let mut parts = parts.to_vec();
            parts[at] = retyped(&parts[at], Outlet { part: None, ..outlet }, new)?;
            Some(Type::tuple(parts))
        }
        (None, Type::Function(arrow)) if outlet.is_delayed && !arrow.fallible => {
            Some(Type::function(arrow.inputs.clone(), new.clone(), false))
        }
        _ => (outlet.part.is_none() && !outlet.is_delayed).then(|| new.clone()),
    }
}

/// The loop as if `back` were the identity, with its own calls still passing what they did.
fn strip(function: &Function, id: FunctionId, position: usize, outlet: Outlet, input: &Type) -> Option<Function> {
    let mut function = function.clone();
    let (back, mut body) = (function.params.remove(position), function.body.take()?);
    function.output = retyped(&function.output, outlet, input)?;
    let mut definitions = FxHashMap::default();
    body.walk(&mut |block| definitions.extend(block.lets.iter().cloned()));
    let mut found =
        Found { back, definitions: &definitions, uses: body.use_counts(), back_uses: 0, retyped: Vec::new() };
    let mut fits = true;
    body.for_each_leaf(&mut |leaf| {
        if let End::Return(value) = leaf.end {
            fits &= match found.sole(value) {
                Some((var, Expr::Op(Op::Call(callee, _), args))) if *callee == id => {
                    found.retyped.push((var, outlet));
                    found.through(args[position], Outlet { part: None, is_delayed: true }).is_some()
                }
                _ => found.through(value, outlet).is_some(),
            };
        }
    });
    let mut calls = 0;
    body.for_each_op(|var, op, _| {
        let is_tail = found.retyped.iter().any(|&(own, _)| own == var);
        calls += usize::from(matches!(op, Op::Call(callee, _) if *callee == id) && !is_tail);
    });
    if !(fits && calls == 0 && found.uses.get(&back) == Some(&found.back_uses)) {
        return None;
    }
    for &(var, outlet) in &found.retyped {
        function.vars[var].ty = retyped(&function.vars[var].ty, outlet, input)?;
    }
    let param = function.vars.push(VarDecl { ty: input.clone(), name: None });
    function.vars[back].ty = Type::function(vec![input.clone()], input.clone(), false);
    body.lets.insert(0, (back, Expr::Lambda(vec![param], Box::new(End::Return(param.into()).into()))));
    function.body = Some(body);
    Some(function)
}

struct Found<'a> {
    back: Var,
    definitions: &'a FxHashMap<Var, Expr>,
    uses: FxHashMap<Var, usize>,
    back_uses: usize,
    /// The variables between `back` and the result, each with where its value is in them.
    retyped: Vec<(Var, Outlet)>,
}

impl<'a> Found<'a> {
    /// The definition of a variable that has no other use.
    fn sole(&self, atom: Atom) -> Option<(Var, &'a Expr)> {
        let var = atom.var().filter(|var| self.uses[var] == 1)?;
        Some((var, self.definitions.get(&var)?))
    }

    fn through(&mut self, atom: Atom, outlet: Outlet) -> Option<()> {
        if atom == self.back.into() && outlet == (Outlet { part: None, is_delayed: true }) {
            self.back_uses += 1;
            return Some(());
        }
        let (var, definition) = self.sole(atom)?;
        self.retyped.push((var, outlet));
        match (outlet.part, outlet.is_delayed, definition) {
            (Some(at), _, Expr::Op(Op::Construct(_), parts)) => {
                self.through(parts[at], Outlet { part: None, ..outlet })
            }
            (None, true, Expr::Lambda(_, body)) if let End::Return(value) = body.end => {
                self.through(value, Outlet { part: None, is_delayed: false })
            }
            (None, false, Expr::Op(Op::Apply, args)) if args[0] == self.back.into() => {
                self.back_uses += 1;
                Some(())
            }
            _ => None,
        }
    }
}

/// Applies, after each call of the loop, the function that the call used to pass.
fn compose(block: &mut Block, vars: &mut Vars, (id, position): (FunctionId, usize), outlet: Outlet, output: &Type) {
    for (var, expr) in std::mem::take(&mut block.lets) {
        match expr {
            Expr::Op(op @ Op::Call(callee, _), mut args) if callee == id => {
                let (back, raw) = (args.remove(position), vars.push(VarDecl { ty: output.clone(), name: None }));
                block.lets.push((raw, Expr::Op(op, args)));
                let value = passed(&mut block.lets, vars, raw, back, outlet);
                block.lets.push((var, Expr::Atom(value.into())));
            }
            expr => block.lets.push((var, expr)),
        }
    }
}

/// `raw`, with the outlet's value passed through `back`.
fn passed(lets: &mut Vec<(Var, Expr)>, vars: &mut Vars, raw: Var, back: Atom, outlet: Outlet) -> Var {
    let declare = |vars: &mut Vars, ty: &Type| vars.push(VarDecl { ty: ty.clone(), name: None });
    let (own, new) = (vars[raw].ty.clone(), type_of(vars, back).arrow().map_or(Type::Never, |it| it.output.clone()));
    let expr = match (outlet.part, &own) {
        (Some(at), Type::Tuple(types)) => {
            let mut parts: Vec<Var> = types.iter().map(|ty| declare(vars, ty)).collect();
            lets.extend((0..).zip(&parts).map(|(index, &part)| (part, Expr::Op(Op::Field(index), vec![raw.into()]))));
            parts[at] = passed(lets, vars, parts[at], back, Outlet { part: None, ..outlet });
            Expr::Op(Op::Construct(0), parts.into_iter().map(Atom::from).collect())
        }
        (None, Type::Function(arrow)) if outlet.is_delayed => {
            vars[raw].name = Some("back".into());
            let params: Vec<Var> = arrow.inputs.iter().map(|ty| declare(vars, ty)).collect();
            let inner = declare(vars, &arrow.output);
            let mut lets =
                vec![(inner, Expr::Op(Op::Apply, [raw].iter().chain(&params).map(|&it| it.into()).collect()))];
            let end =
                End::Return(passed(&mut lets, vars, inner, back, Outlet { part: None, is_delayed: false }).into());
            Expr::Lambda(params, Box::new(Block { lets, end }))
        }
        _ => Expr::Op(Op::Apply, vec![back, raw.into()]),
    };
    let value = declare(vars, &retyped(&own, outlet, &new).unwrap_or(new));
    lets.push((value, expr));
    value
}
