//! Traversals of blocks.

use crate::*;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Defines the shared and the mutable accessors from one text.
macro_rules! accessors {
    ($blocks:ident, $block:ident, $atoms:ident, $walk:ident $(, $mutable:tt)?) => {
        impl End {
            /// The blocks directly inside it, a join's scope before its body.
            pub fn $blocks(& $($mutable)? self) -> Vec<& $($mutable)? Block> {
                match self {
                    End::Return(_) | End::Fail(_) | End::Jump(..) => Vec::new(),
                    End::Match { arms, otherwise, .. } => {
                        let otherwise = otherwise.into_iter().map(|block| & $($mutable)? **block);
                        arms.into_iter().map(|(_, block)| block).chain(otherwise).collect()
                    }
                    End::Join { body, scope, .. } => vec![scope, body],
                    End::Loop { body, .. } => vec![body],
                }
            }

            pub fn $atoms(& $($mutable)? self) -> Vec<& $($mutable)? Atom> {
                match self {
                    End::Return(value) | End::Match { value, .. } => vec![value],
                    End::Jump(_, args) | End::Loop { args, .. } => args.into_iter().collect(),
                    End::Fail(_) | End::Join { .. } => Vec::new(),
                }
            }
        }

        impl Expr {
            pub fn $block(& $($mutable)? self) -> Option<& $($mutable)? Block> {
                match self {
                    Expr::Lambda(_, block) | Expr::Block(block) => Some(block),
                    Expr::Atom(_) | Expr::Op(..) => None,
                }
            }

            pub fn $atoms(& $($mutable)? self) -> Vec<& $($mutable)? Atom> {
                match self {
                    Expr::Atom(atom) => vec![atom],
                    Expr::Op(_, args) => args.into_iter().collect(),
                    Expr::Lambda(..) | Expr::Block(_) => Vec::new(),
                }
            }
        }

        impl Block {
            /// Visits it, then each block inside it.
            pub fn $walk(& $($mutable)? self, visit: &mut impl FnMut(& $($mutable)? Block)) {
                visit(self);
                for (_, expr) in & $($mutable)? self.lets {
                    if let Some(block) = expr.$block() {
                        block.$walk(visit);
                    }
                }
                for block in self.end.$blocks() {
                    block.$walk(visit);
                }
            }
        }
    };
}
accessors!(blocks, block, atoms, walk);
accessors!(blocks_mut, block_mut, atoms_mut, walk_mut, mut);

impl Block {
    /// The variables that this block itself binds, for itself or for a block directly inside it.
    pub fn binders(&self) -> Vec<Var> {
        let mut bound = Vec::new();
        for (var, expr) in &self.lets {
            bound.push(*var);
            if let Expr::Lambda(params, _) = expr {
                bound.extend(params);
            }
        }
        match &self.end {
            End::Match { arms, .. } => bound.extend(arms.iter().flat_map(|(pattern, _)| pattern.vars())),
            End::Join { params, .. } | End::Loop { params, .. } => bound.extend(params),
            End::Return(_) | End::Fail(_) | End::Jump(..) => {}
        }
        bound
    }

    pub fn for_each_use(&self, mut visit: impl FnMut(Var)) {
        self.walk(&mut |block| {
            let atoms = block.lets.iter().flat_map(|(_, expr)| expr.atoms()).chain(block.end.atoms());
            atoms.filter_map(|atom| atom.var()).for_each(&mut visit);
        });
    }

    pub fn for_each_op(&self, mut visit: impl FnMut(Var, &Op, &[Atom])) {
        self.walk(&mut |block| {
            for (var, expr) in &block.lets {
                if let Expr::Op(op, args) = expr {
                    visit(*var, op, args);
                }
            }
        });
    }

    pub fn use_counts(&self) -> FxHashMap<Var, usize> {
        let mut counts = FxHashMap::default();
        self.for_each_use(|var| *counts.entry(var).or_default() += 1);
        counts
    }

    pub fn free_vars(&self) -> IndexSet<Var, FxBuildHasher> {
        let mut bound = FxHashSet::default();
        self.walk(&mut |block| bound.extend(block.binders()));
        let mut free = IndexSet::default();
        self.for_each_use(|var| free.extend(Some(var).filter(|var| !bound.contains(var))));
        free
    }

    pub fn replace(&mut self, replacements: &FxHashMap<Var, Atom>) {
        self.walk_mut(&mut |block| {
            for atom in block.lets.iter_mut().flat_map(|(_, expr)| expr.atoms_mut()).chain(block.end.atoms_mut()) {
                *atom = atom.var().and_then(|var| replacements.get(&var).copied()).unwrap_or(*atom);
            }
        });
    }

    /// Gives it new variables in place of `old`, and returns those.
    pub fn rename(&mut self, vars: &mut Vars, old: &[Var]) -> Vec<Var> {
        let new: Vec<Var> = old.iter().map(|&var| vars.push(vars[var].clone())).collect();
        self.replace(&old.iter().copied().zip(new.iter().map(|&var| var.into())).collect());
        new
    }

    /// Visits the blocks in which a run of this one may end: with a value, a failure or a jump.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Block)) {
        match self.end {
            End::Return(_) | End::Fail(_) | End::Jump(..) => visit(self),
            _ => self.end.blocks().into_iter().for_each(|block| block.for_each_leaf(visit)),
        }
    }

    pub fn for_each_leaf_mut(&mut self, visit: &mut impl FnMut(&mut Block)) {
        match self.end {
            End::Return(_) | End::Fail(_) | End::Jump(..) => visit(self),
            _ => self.end.blocks_mut().into_iter().for_each(|block| block.for_each_leaf_mut(visit)),
        }
    }

    pub fn jumps_to(&self, label: Label) -> bool {
        matches!(self.end, End::Jump(target, _) if target == label)
            || self.end.blocks().into_iter().any(|block| block.jumps_to(label))
    }

    /// Whether it jumps to any of these.
    pub fn reaches(&self, labels: &FxHashSet<Label>) -> bool {
        matches!(self.end, End::Jump(label, _) if labels.contains(&label))
            || self.end.blocks().into_iter().any(|inner| inner.reaches(labels))
    }

    /// Binds a new variable, after its other bindings.
    pub fn bind(&mut self, vars: &mut Vars, ty: Type, op: Op, args: Vec<Atom>) -> Atom {
        self.lets.push((vars.push(VarDecl { ty, name: None }), Expr::Op(op, args)));
        vars.last_idx().into()
    }

    /// The tuple of these, which for one part is that part.
    pub fn tuple(&mut self, vars: &mut Vars, parts: Vec<Atom>) -> Atom {
        match parts[..] {
            [] => Atom::Unit,
            [only] => only,
            _ => {
                let ty = Type::tuple(parts.iter().map(|&part| type_of(vars, part)).collect());
                self.bind(vars, ty, Op::Construct(0), parts)
            }
        }
    }

    /// The inverse of [`Block::tuple`].
    pub fn untuple(&mut self, vars: &mut Vars, tuple: Atom, types: &[Type]) -> Vec<Atom> {
        if types.len() == 1 {
            return vec![tuple];
        }
        (0..).zip(types).map(|(index, ty)| self.bind(vars, ty.clone(), Op::Field(index), vec![tuple])).collect()
    }

    /// Goes on with `rest` in place of its own end.
    pub fn continue_with(&mut self, rest: Block) {
        self.lets.extend(rest.lets);
        self.end = rest.end;
    }

    /// A rough count of the lines that it takes.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |block| size += 1 + block.lets.len());
        size
    }
}

impl Function {
    /// Greater than any label that it has.
    pub fn next_label(&self) -> Label {
        let mut next = Label::new(0);
        self.body.iter().for_each(|body| {
            body.walk(&mut |block| {
                if let End::Join { label, .. } | End::Loop { label, .. } = block.end {
                    next = next.max(label + 1);
                }
            })
        });
        next
    }

    pub fn has_loops(&self) -> bool {
        let mut loops = false;
        self.body.iter().for_each(|body| body.walk(&mut |block| loops |= matches!(block.end, End::Loop { .. })));
        loops
    }

    /// A call of it from a function with the same type parameters.
    pub fn call(&self, id: FunctionId) -> Op {
        Op::Call(id, self.type_params.iter().map(|&param| Type::Param(param)).collect())
    }

    /// Those that it calls, perhaps more than once each.
    pub fn callees(&self) -> Vec<FunctionId> {
        let mut callees = Vec::new();
        if let Some(body) = &self.body {
            body.for_each_op(|_, op, _| {
                if let Op::Call(callee, _) = op {
                    callees.push(*callee);
                }
            });
        }
        callees
    }
}

/// The groups of nodes that reach one another, each after those that it reaches. The nodes are numbered from 0.
pub fn components(count: usize, successors: impl Fn(usize) -> Vec<usize>) -> Vec<Vec<usize>> {
    let mut graph = petgraph::Graph::<(), ()>::new();
    let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
    for from in 0..count {
        // The search takes the last edge first.
        for to in successors(from).into_iter().rev() {
            graph.add_edge(nodes[from], nodes[to], ());
        }
    }
    let numbers = |component: Vec<petgraph::graph::NodeIndex>| {
        let mut numbers: Vec<usize> = component.into_iter().map(|node| node.index()).collect();
        numbers.sort_unstable();
        numbers
    };
    petgraph::algo::tarjan_scc(&graph).into_iter().map(numbers).collect()
}

impl Module {
    /// The groups of functions that call one another, callees first.
    pub fn call_groups(&self) -> Vec<Vec<FunctionId>> {
        let callees = |at: usize| self.functions[at].callees().into_iter().map(FunctionId::index).collect();
        let groups = components(self.functions.len(), callees);
        groups.into_iter().map(|group| group.into_iter().map(FunctionId::new).collect()).collect()
    }

    pub fn is_recursive(&self, group: &[FunctionId]) -> bool {
        group.len() > 1 || self.functions[group[0]].callees().contains(&group[0])
    }
}
