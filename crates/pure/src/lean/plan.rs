//! Decides which variables are written out where they are used, and which tuples are taken apart where they are bound.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// How many operations and operands may be nested on one line.
const MAX_WEIGHT: usize = 14;

pub struct Plan {
    /// Without the bindings that are `inlined`, or are `parts` of a tuple.
    pub body: Block,
    pub inlined: FxHashMap<Var, Expr>,
    pub parts: FxHashMap<Var, Vec<Option<Var>>>,
    pub uses: FxHashMap<Var, usize>,
    /// The enums that are asked for their variant.
    pub matched: FxHashSet<Var>,
}

/// The one operation that a block comes down to, if it returns the value of its last binding.
pub fn tail<'b>(block: &'b Block, vars: &Vars) -> Option<&'b (Var, Expr)> {
    let End::Return(returned) = block.end else { return None };
    block
        .lets
        .last()
        .filter(|(var, _)| returned == (*var).into() || (returned == Atom::Unit && vars[*var].ty.is_unit()))
}

impl Plan {
    pub fn new(module: &Module, function: &Function, mut body: Block) -> Plan {
        let mut parts = FxHashMap::default();
        while take_tuples_apart(function, &mut body, &mut parts) {}
        let uses = body.use_counts();
        let (mut repeated, mut matched) = (FxHashSet::default(), FxHashSet::default());
        body.walk(&mut |block| {
            if let End::Match { value, .. } = block.end {
                matched.extend(value.var());
            }
        });
        body.for_each_op(|_, op, args| {
            if let (Op::Payload { .. }, [whole, ..]) = (op, args) {
                matched.extend(whole.var());
            }
        });
        matched.retain(|&var: &Var| function.vars[var].ty.scalar().is_none());
        body.for_each_op(|var, op, args| {
            if matches!(op, Op::Field(_) | Op::List(ListOp::Length)) && uses.get(&var) != Some(&1) {
                repeated.extend(args[0].var());
            }
        });
        let mut planner = Planner {
            module,
            vars: &function.vars,
            plan: Plan { body: Block::default(), inlined: FxHashMap::default(), parts, uses, matched },
            repeated,
            weights: FxHashMap::default(),
            names: function.params.iter().filter_map(|&it| function.vars[it].name.clone()).collect(),
        };
        planner.block(&mut body);
        Plan { body, ..planner.plan }
    }

    /// The variables with names that writing this one mentions.
    pub fn mentions(&self, var: Var, visit: &mut dyn FnMut(Var)) {
        match self.inlined.get(&var) {
            Some(expr) => self.mentions_in(expr, visit),
            None => visit(var),
        }
    }

    pub fn mentions_in(&self, expr: &Expr, visit: &mut dyn FnMut(Var)) {
        for var in expr.atoms().into_iter().filter_map(|atom| atom.var()) {
            self.mentions(var, visit);
        }
        expr.block().into_iter().for_each(|block| block.for_each_use(|var| self.mentions(var, visit)));
    }
}

/// Returns whether there were any more tuples of which only the fields are used.
fn take_tuples_apart(function: &Function, body: &mut Block, parts: &mut FxHashMap<Var, Vec<Option<Var>>>) -> bool {
    let (uses, mut fields) = (body.use_counts(), FxHashMap::<Var, Vec<(u32, Var)>>::default());
    let mut is_field = FxHashSet::default();
    body.for_each_op(|var, op, args| {
        if let (Op::Field(index), [Atom::Var(whole)]) = (op, args) {
            fields.entry(*whole).or_default().push((*index, var));
            is_field.insert(var);
        }
    });
    let (mut aliases, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for (whole, fields) in fields {
        let Type::Tuple(types) = &function.vars[whole].ty else { continue };
        if uses[&whole] == fields.len() && !function.params.contains(&whole) && !is_field.contains(&whole) {
            let mut own = vec![None; types.len()];
            let named_first = fields.iter().filter(|(_, var)| function.vars[*var].name.is_some()).chain(&fields);
            aliases.extend(named_first.map(|&(index, var)| (var, Atom::Var(*own[index as usize].get_or_insert(var)))));
            taken.extend(fields.into_iter().map(|(_, var)| var));
            parts.insert(whole, own);
        }
    }
    body.walk_mut(&mut |block| block.lets.retain(|(var, _)| !taken.contains(var)));
    body.replace(&aliases);
    !taken.is_empty()
}

struct Planner<'a> {
    module: &'a Module,
    vars: &'a Vars,
    plan: Plan,
    /// The operands of what is written out more than once.
    repeated: FxHashSet<Var>,
    weights: FxHashMap<Var, usize>,
    /// Those that have been introduced. A later value of such a variable needs no line of its own.
    names: FxHashSet<Arc<str>>,
}

impl Planner<'_> {
    fn block(&mut self, block: &mut Block) {
        for (var, mut expr) in std::mem::take(&mut block.lets) {
            if let Some(inner) = expr.block_mut() {
                self.block(inner);
            }
            match self.weight(&expr).filter(|&weight| self.inlines(var, &expr, weight, block)) {
                Some(weight) => {
                    self.weights.insert(var, weight);
                    self.plan.inlined.insert(var, expr);
                }
                None => {
                    self.names.extend(self.vars[var].name.clone());
                    block.lets.push((var, expr));
                }
            }
        }
        self.names.extend(block.binders().into_iter().filter_map(|var| self.vars[var].name.clone()));
        for inner in block.end.blocks_mut() {
            self.block(inner);
        }
    }

    fn weight_of(&self, atoms: Vec<&Atom>) -> usize {
        atoms.into_iter().map(|atom| atom.var().and_then(|var| self.weights.get(&var).copied()).unwrap_or(1)).sum()
    }

    /// `None` if it takes lines of its own.
    fn weight(&self, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Op(Op::Field(_), args) => Some(self.weight_of(vec![&args[0]])),
            Expr::Op(Op::Text(text), _) => Some(1 + text.len() / 8),
            Expr::Op(Op::Payload { .. }, _) => None,
            Expr::Atom(_) | Expr::Op(..) => Some(1 + self.weight_of(expr.atoms())),
            Expr::Lambda(_, body) | Expr::Block(body) => Some(1 + self.block_weight(body)?),
        }
    }

    fn block_weight(&self, block: &Block) -> Option<usize> {
        match (&block.lets[..], &block.end) {
            ([(_, only)], _) if tail(block, self.vars).is_some() => self.weight(only),
            ([], End::Return(_) | End::Fail(_)) => Some(self.weight_of(block.end.atoms())),
            ([], End::Match { value, arms, .. }) if type_of(self.vars, *value) == Type::BOOL => arms
                .iter()
                .map(|(_, arm)| self.block_weight(arm))
                .sum::<Option<usize>>()
                .map(|it| it + self.weight_of(vec![value])),
            _ => None,
        }
    }

    fn inlines(&self, var: Var, expr: &Expr, weight: usize, block: &Block) -> bool {
        let is_unnamed = self.vars[var].name.as_ref().is_none_or(|name| self.names.contains(name))
            || block.end == End::Return(var.into());
        match expr {
            _ if self.module.effect_of(self.vars, expr) != Effect::None || self.plan.parts.contains_key(&var) => false,
            Expr::Op(Op::Field(_), _) => true,
            Expr::Op(Op::List(ListOp::Length), _) if is_unnamed => true,
            Expr::Op(Op::Construct(_) | Op::Call(..) | Op::List(ListOp::Literal), args) if args.is_empty() => true,
            _ => {
                let is_alone = self.plan.uses.get(&var) == Some(&1) && !self.repeated.contains(&var);
                is_alone && weight <= MAX_WEIGHT && (is_unnamed || matches!(expr, Expr::Lambda(..)))
            }
        }
    }
}
