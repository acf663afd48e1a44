//! The memory that several paths have in common, with a variable wherever they differ.
//!
//! A number gets a variable of its own only if its changes from path to path are no whole combination of earlier
//! numbers' changes. With `(i, j, left)` at `(0, 0, n)` and at `(1, 4, n - 1)`, the shape is `(g, 4g, n - g)`.

use super::tree::{Node, Term, Tree, Var};
use super::{Explorer, State};
use aplomb_numeric::{Linear, Number, fits, gcd};
use rustc_hash::FxHashMap;

const COEFFICIENT_BITS: u32 = 20;

pub struct Shape {
    /// The symbol for the memory. The next is for the variables.
    pub own: u32,
    pub memory: Tree,
    /// Each variable, with its value on each path.
    pub variables: Vec<(Var, Vec<Term>)>,
}

impl Shape {
    pub fn values(&self, path: usize) -> Vec<Term> {
        self.variables.iter().map(|(_, values)| values[path].clone()).collect()
    }

    /// What a term over the shape's variables is on one path.
    pub fn on_path(&self, term: &Term, path: usize) -> Term {
        let value = |var: &Var| self.variables.iter().find(|it| it.0 == *var).map(|it| it.1[path].clone());
        term.substitute(|var| value(var).unwrap_or_else(|| Term::atom(*var)))
    }
}

/// How a number differs from the first path's, on each other path: in its constant, and in each coefficient.
type Change = Linear<(usize, Option<Var>)>;

struct Builder<'b, 'e> {
    explorer: &'b mut Explorer<'e>,
    entering: &'b [State],
    own: u32,
    variables: Vec<(Var, Vec<Term>)>,
    /// In echelon form: changes, each with a term over the variables that changes so and is 0 on the first path.
    basis: Vec<(Change, Term)>,
    /// The selectors that lead from a variable to those of its parts that have bounds on the first path.
    bounded_parts: FxHashMap<Var, Vec<u32>>,
}

impl Explorer<'_> {
    /// The paths are those of `entering` and then `others`. Only the `slots`, each a depth and a slot, are kept.
    pub(super) fn shape(&mut self, entering: &[State], others: &[&Tree], slots: &[[u32; 2]]) -> Shape {
        let own = entering.iter().map(|state| state.fresh).max().expect("there is a path");
        let bounded_parts = self.bounded_parts(&entering[0]);
        let mut memory = Tree::unknown(self.vars.symbol(own));
        let mut builder =
            Builder { explorer: self, entering, own, variables: Vec::new(), basis: Vec::new(), bounded_parts };
        for slot in slots {
            let vars = &mut builder.explorer.vars;
            let memories = entering.iter().map(|state| &state.memory).chain(others.iter().copied());
            let (trees, here): (Vec<Tree>, _) =
                (memories.map(|it| it.under(vars, slot)).collect(), memory.under(vars, slot));
            let common = builder.common(&trees, here.base);
            if common != here {
                memory.put(&mut builder.explorer.vars, slot, common);
            }
        }
        Shape { own, memory, variables: builder.variables }
    }

    pub(super) fn bounded_parts(&self, state: &State) -> FxHashMap<Var, Vec<u32>> {
        let mut parts: FxHashMap<Var, Vec<u32>> = FxHashMap::default();
        for &var in state.known.bounds.keys() {
            for (whole, &selector) in self.vars.ancestry(var).skip(1).zip(self.vars.path(var).iter().rev()) {
                parts.entry(whole).or_default().push(selector);
            }
        }
        parts
    }
}

impl Builder<'_, '_> {
    fn common(&mut self, trees: &[Tree], here: Var) -> Tree {
        self.explorer.budget.spend(trees.len());
        let first = &trees[0];
        if trees.iter().all(|tree| tree == first) {
            return first.clone();
        }
        let base = if trees.iter().all(|tree| tree.base == first.base) { first.base } else { here };
        let implicit = self.bounded_parts.get(&first.base).filter(|_| base == here).into_iter().flatten().copied();
        let mut selectors: Vec<u32> =
            trees.iter().flat_map(|tree| &tree.parts).map(|it| it.0).chain(implicit).collect();
        selectors.sort_unstable();
        selectors.dedup();
        let mut node = Node { base, number: None, parts: Vec::new() };
        if base == here || trees.iter().any(|tree| tree.number.is_some()) {
            let unsaid = (base != here).then(|| Term::atom(here));
            node.number = self.number(trees).or(unsaid);
        }
        for selector in selectors {
            let vars = &mut self.explorer.vars;
            let (parts, inner): (Vec<Tree>, _) =
                (trees.iter().map(|it| it.under(vars, &[selector])).collect(), vars.part(here, selector));
            let part = self.common(&parts, inner);
            if base != here || part != Tree::unknown(inner) {
                node.parts.push((selector, part));
            }
        }
        node.into()
    }

    /// `None` if on some entering path nothing is there.
    fn number(&mut self, trees: &[Tree]) -> Option<Term> {
        let values: Vec<Term> = trees.iter().map(|tree| tree.read(&mut self.explorer.vars, &[])).collect();
        if values.iter().all(|value| *value == values[0]) {
            return values.into_iter().next();
        }
        let is_there =
            |(tree, state): (&Tree, &State)| tree.number.is_some() || state.known.bounds.contains_key(&tree.base);
        trees.iter().zip(self.entering).all(is_there).then(|| self.express(values))
    }

    fn express(&mut self, values: Vec<Term>) -> Term {
        let first = values[0].clone();
        let differences: Vec<Term> = values.iter().map(|value| value - &first).collect();
        let change = differences.iter().enumerate().fold(Change::constant(0), |change, (path, difference)| {
            let terms = difference.rename(|&var| (path, Some(var))).offset(-difference.constant);
            (&change + &terms).plus(difference.constant, &Change::atom((path, None)))
        });
        let is_small = |term: &Term| term.parts.iter().all(|it| fits(it.1, COEFFICIENT_BITS));
        let reduced = self.reduce(change.clone());
        if let Some((rest, scale, explained)) = &reduced
            && rest.parts.is_empty()
            && gcd(explained.common_factor(), explained.constant) % scale == 0
            && is_small(explained)
        {
            return &first + &explained.clone().divided(*scale);
        }
        let symbol = self.explorer.vars.symbol(self.own + 1);
        let var = self.explorer.vars.part(symbol, self.variables.len() as u32);
        let stride = change.common_factor();
        let (number, values) = match stride > 1 && fits(stride, COEFFICIENT_BITS) {
            true => {
                let steps = differences.into_iter().map(|difference| difference.divided(stride));
                (first.clone().plus(stride, &Term::atom(var)), steps.collect())
            }
            false => (Term::atom(var), values),
        };
        self.variables.push((var, values));
        if let Some((rest, scale, explained)) = reduced.filter(|it| !it.0.parts.is_empty()) {
            self.basis.push((rest, &(&number - &first).scaled(scale) - &explained));
        }
        number
    }

    /// Gives `rest`, `scale` and `term` such that `scale * change` is the change of `term`, plus `rest`.
    fn reduce(&self, mut rest: Change) -> Option<(Change, Number, Term)> {
        let (mut scale, mut explained) = (Number::ONE, Term::constant(0));
        for (row, term) in &self.basis {
            let (key, pivot) = &row.parts[0];
            let found = rest.coefficient(key);
            if found != 0 {
                let divisor = gcd(*pivot, found) * pivot.signum();
                let (keep, take) = (pivot / divisor, found / divisor);
                if !fits(keep, COEFFICIENT_BITS) || !fits(take, COEFFICIENT_BITS) || !fits(scale, COEFFICIENT_BITS) {
                    return None;
                }
                (rest, explained) = (rest.scaled(keep).plus(-take, row), explained.scaled(keep).plus(take, term));
                scale *= keep;
            }
        }
        (rest.is_modest() && explained.is_modest()).then_some((rest, scale, explained))
    }
}
