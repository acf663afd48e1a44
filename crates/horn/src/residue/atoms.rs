//! Writes the terms of a dataflow graph for the solver, in linear arithmetic.
//!
//! Each atom is a constant of the solver. What it means is stated under a flag, which only the paths that mention
//! the atom set, so that a query pays for nothing else.

use crate::operators::{Operand, among, consequences, number};
use aplomb_dataflow::Seed;
use aplomb_graph::graph::{self, Content, Graph};
use aplomb_graph::numeric::{Interval, Number};
use aplomb_graph::symbolic::{self, Atom, Definition, Linear};
use aplomb_smt::{Function, Sort, Symbol, Term, Var};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Atoms<'a> {
    pub graph: &'a Graph,
    reads: FxHashMap<Atom, &'a graph::Read>,
    /// Those that the formula which is being built mentions.
    mentioned: Vec<Atom>,
    defined: FxHashSet<Atom>,
    undefined: Vec<Atom>,
}

pub fn flag(name: &str) -> Term {
    Var::new(name, Sort::Bool).term()
}

pub fn within(value: &Term, interval: &Interval) -> Term {
    crate::operators::within(value, &Term::int(0), interval)
}

pub fn item(content: Content, position: Term) -> Term {
    let function = Function::uninterpreted(Symbol::new("item"), [Sort::Int, Sort::Int], Sort::Int);
    function.apply([Term::int(content.id), position])
}

impl<'a> Atoms<'a> {
    pub fn new(graph: &'a Graph) -> Atoms<'a> {
        let reads = graph.reads.iter().map(|read| (read.item, read)).collect();
        Atoms { graph, reads, mentioned: Vec::new(), defined: FxHashSet::default(), undefined: Vec::new() }
    }

    /// The formula that `build` gives, and that its atoms mean what they should.
    pub fn meant(&mut self, build: impl FnOnce(&mut Self) -> Term) -> Term {
        let outer = std::mem::take(&mut self.mentioned);
        let formula = build(self);
        let mut mentioned = std::mem::replace(&mut self.mentioned, outer);
        mentioned.sort_unstable();
        mentioned.dedup();
        self.undefined.extend(mentioned.iter().filter(|&&atom| self.defined.insert(atom)));
        Term::all(mentioned.iter().map(|atom| flag(&format!("means{}", atom.index()))).chain([formula]))
    }

    /// What the flags that have been handed out since the last call stand for.
    pub fn definitions(&mut self) -> Vec<Term> {
        let mut definitions = Vec::new();
        while let Some(atom) = self.undefined.pop() {
            let meaning = self.meant(|this| this.meaning(atom));
            definitions.push(flag(&format!("means{}", atom.index())).implies(&meaning));
        }
        definitions
    }

    fn atom(&mut self, atom: Atom) -> Term {
        self.mentioned.push(atom);
        Var::new(&format!("v{}", atom.index()), Sort::Int).term()
    }

    pub fn sum(&mut self, sum: &Linear) -> Term {
        let part = |&(atom, factor): &(Atom, i64)| match factor {
            1 => self.atom(atom),
            _ => Term::int(factor).times(&self.atom(atom)),
        };
        let constant = (sum.constant != 0 || sum.parts.is_empty()).then(|| number(sum.constant));
        Term::sum(sum.parts.iter().map(part).chain(constant).collect::<Vec<_>>())
    }

    pub fn value(&mut self, term: symbolic::Term) -> Term {
        self.sum(&self.graph.terms.linear(term))
    }

    /// That a condition is true.
    pub fn holds(&mut self, condition: symbolic::Term) -> Term {
        let terms = &self.graph.terms;
        let affine = terms[condition];
        match terms.definition(condition) {
            Some(Definition::Test(form, interval)) => {
                let test = within(&self.sum(&terms.form_linear(form)), &interval);
                let is_true_at = |bit: i64| Term::bool(affine.offset + Number::from(affine.scale * bit) == 1);
                test.and(&is_true_at(1)).or(&test.not().and(&is_true_at(0)))
            }
            _ => self.value(condition).equals(&Term::int(1)),
        }
    }

    pub fn seed(&mut self, seed: &Seed) -> Term {
        self.holds(seed.guard).implies(&among(&self.sum(&seed.sum), &seed.values))
    }

    fn meaning(&mut self, atom: Atom) -> Term {
        let (terms, result) = (&self.graph.terms, self.atom(atom));
        let definition = match terms.atoms[atom].definition {
            Definition::Variable(_) if let Some(&&graph::Read { view, index, .. }) = self.reads.get(&atom) => {
                result.equals(&item(view.content, self.value(view.start).plus(&self.value(index))))
            }
            Definition::Variable(_) => Term::bool(true),
            Definition::Test(form, interval) => {
                result.equals(&Term::int(1)).equals(&within(&self.sum(&terms.form_linear(form)), &interval))
            }
            Definition::Apply(operator, left, right) => {
                let [left, right] = [left, right].map(|it| Operand { value: self.value(it), range: terms.range(it) });
                consequences(operator, &left, &right, &result)
            }
        };
        definition.and(&among(&result, &terms.forms[terms.atoms[atom].form].range))
    }
}
