//! The questions of which invariants are built, and how they pass between a graph and a predicate.

use super::atoms::{Atoms, item, within};
use aplomb_graph::graph::{Content, Edge, Graph, Instance, Leaf, LeafPath, Selector};
use aplomb_graph::numeric::Interval;
use aplomb_graph::symbolic::{self, Atom, Linear, Moment};
use aplomb_smt::Term;
use indexmap::IndexSet;

/// In a graph it is about that graph's atoms and contents. In a contract, each of those is the number of a leaf.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// The sum has no constant, and its first coefficient is positive.
    Within(Linear, Interval),
    /// Whether no character of a text starts before `index` and ends after it.
    Boundary { content: Content, start: Linear, len: Linear, index: Linear },
}

/// A question at one place. Both answers count as true where one of the guards is false.
pub struct Asked {
    pub question: Question,
    pub guards: Vec<symbolic::Term>,
}

/// The leaves that a contract's questions are about.
pub type Leaves = IndexSet<LeafPath>;

fn substitute(sum: &Linear, value: &mut impl FnMut(Atom) -> Option<Linear>) -> Option<Linear> {
    let add = |total: Linear, &(atom, factor): &(Atom, i64)| total.plus(factor, &value(atom)?);
    sum.parts.iter().try_fold(Linear::constant(sum.constant), add)
}

impl Question {
    /// Of a question and its negation, always the same one. `None` if the answer is fixed.
    pub fn within(sum: Linear, interval: Interval) -> Option<Question> {
        let sign = sum.parts.first()?.1.signum();
        let interval = interval.plus(&Interval::point(-sum.constant)).scaled(sign);
        let sum = Linear::sum([(sign, &Linear { constant: 0.into(), ..sum })])?;
        match (interval.has_low(), interval.has_high()) {
            (false, false) => None,
            (false, true) => Some(Question::Within(sum, Interval::at_least(interval.high() + 1))),
            _ => Some(Question::Within(sum, interval)),
        }
    }

    /// The same question in the form that tells whether two are alike, or its negation.
    pub fn normalised(self) -> Option<Question> {
        match self {
            Question::Within(sum, interval) => Question::within(sum, interval),
            Question::Boundary { ref index, .. } => (!index.parts.is_empty()).then_some(self),
        }
    }

    pub fn atoms(&self) -> Vec<Atom> {
        match self {
            Question::Within(sum, _) => sum.atoms().collect(),
            Question::Boundary { start, len, index, .. } => {
                start.atoms().chain(len.atoms()).chain(index.atoms()).collect()
            }
        }
    }

    pub fn content(&self) -> Option<Content> {
        if let Question::Boundary { content, .. } = self { Some(*content) } else { None }
    }

    fn with(&self, value: &mut impl FnMut(Atom) -> Option<Linear>) -> Option<Question> {
        Some(match self {
            Question::Within(sum, interval) => Question::Within(substitute(sum, value)?, *interval),
            Question::Boundary { content, start, len, index } => Question::Boundary {
                content: *content,
                start: substitute(start, value)?,
                len: substitute(len, value)?,
                index: substitute(index, value)?,
            },
        })
    }

    /// What it is on an edge into `node`.
    pub fn before(&self, graph: &Graph, node: usize, edge: &Edge) -> Option<Question> {
        let position = |atom| graph.nodes[node].parameters.iter().position(|&it| it == atom);
        self.with(&mut |atom| {
            Some(position(atom).map_or(Linear::atom(atom), |at| graph.terms.linear(edge.arguments[at])))
        })
    }

    /// What a contract's question is at an instance. `None` if that lacks a leaf.
    pub fn at(&self, graph: &Graph, instance: &Instance, leaves: &Leaves) -> Option<Asked> {
        let leaf = |number: usize| instance.leaves.iter().find(|leaf| leaf.path == leaves[number]);
        let mut guards = Vec::new();
        let mut question = self.with(&mut |atom| {
            let leaf = leaf(atom.index())?;
            guards.extend((leaf.guard != symbolic::Term::ONE).then_some(leaf.guard));
            Some(graph.terms.linear(leaf.term))
        })?;
        if let Question::Boundary { content, start, .. } = &mut question {
            let view = leaf(content.id as usize)?.view?;
            (*content, *start) = (view.content, graph.terms.linear(view.start));
        }
        Some(Asked { question, guards })
    }

    /// The contract's question that this one is at an instance, if all that it mentions are leaves. A boundary is
    /// asked of a whole sequence, so that it depends on no item outside.
    pub fn of_contract(&self, graph: &Graph, instance: &Instance, leaves: &mut Leaves) -> Option<Question> {
        let is_exact = |leaf: &&Leaf| !matches!(leaf.path.last(), Some(Selector::Least | Selector::Greatest));
        let exact = || instance.leaves.iter().filter(is_exact);
        let mut number = |leaf: &Leaf| Atom::new(leaves.insert_full(leaf.path.clone()).0);
        let leaf_of = |atom| exact().find(|leaf| graph.terms.as_atom(leaf.term) == Some(atom));
        match self {
            Question::Within(sum, interval) => {
                Question::within(substitute(sum, &mut |atom| Some(Linear::atom(number(leaf_of(atom)?))))?, *interval)
            }
            Question::Boundary { content, start, index, .. } => {
                let (text, view) =
                    exact().find_map(|it| Some((it, it.view.filter(|view| view.content == *content)?)))?;
                let index = Linear::sum([(1, start), (1, index), (-1, &graph.terms.linear(view.start))])?;
                let index = substitute(&index, &mut |atom| Some(Linear::atom(number(leaf_of(atom)?))))?;
                let text = number(text);
                let content = Content { id: text.raw(), birth: Moment::default() };
                Question::Boundary { content, start: Linear::default(), len: Linear::atom(text), index }.normalised()
            }
        }
    }

    fn formula(&self, atoms: &mut Atoms) -> Term {
        match self {
            Question::Within(sum, interval) => within(&atoms.sum(sum), interval),
            // As the models have it: what follows an ASCII byte starts a character.
            Question::Boundary { content, start, len, index } => {
                let index = atoms.sum(index);
                let position = atoms.sum(start).plus(&index);
                let follows_ascii = item(*content, position.minus(&Term::int(1))).lt(&Term::int(0x80));
                let continues = within(&item(*content, position), &Interval::new(0x80, 0xbf));
                Term::any([index.le(&Term::int(0)), index.ge(&atoms.sum(len)), follows_ascii, continues.not()])
            }
        }
    }
}

impl Asked {
    pub fn plainly(question: Question) -> Asked {
        Asked { question, guards: Vec::new() }
    }

    /// That the answer is yes, and that it is no.
    pub fn answers(&self, atoms: &mut Atoms) -> [Term; 2] {
        let exists = Term::all(self.guards.iter().map(|&guard| atoms.holds(guard)).collect::<Vec<_>>());
        let yes = self.question.formula(atoms);
        [exists.implies(&yes), exists.implies(&yes.not())]
    }
}
