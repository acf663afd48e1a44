//! What is believed of one predicate: every clause of at most two answers that no known state contradicts.

use aplomb_smt::Term;

/// Answers are numbered: `2 * n` is yes to question `n`, and `2 * n + 1` is no. A clause may name one answer twice.
pub type Clause = (usize, usize);

#[derive(Clone, PartialEq)]
pub struct Belief {
    clauses: Vec<Clause>,
    /// Until some state is known, the belief is that there is none.
    pub is_inhabited: bool,
}

impl Belief {
    pub fn impossible(questions: usize) -> Belief {
        let pairs = (0..2 * questions).flat_map(|first| (first..2 * questions).map(move |second| (first, second)));
        Belief { clauses: pairs.filter(|&(first, second)| first ^ 1 != second).collect(), is_inhabited: false }
    }

    pub fn of(clauses: Vec<Clause>) -> Belief {
        Belief { clauses, is_inhabited: true }
    }

    pub fn is_trivial(&self) -> bool {
        self.is_inhabited && self.clauses.is_empty()
    }

    /// Allows a state in which these answers are true.
    pub fn allow(&mut self, answers: &[bool]) {
        self.is_inhabited = true;
        self.clauses.retain(|&(first, second)| answers[first] || answers[second]);
    }

    /// Allows all that `other` does.
    pub fn widen(&mut self, other: &Belief) {
        self.is_inhabited |= other.is_inhabited;
        self.clauses.retain(|clause| other.clauses.binary_search(clause).is_ok());
    }

    /// The clauses that no shorter one implies.
    pub fn essential(&self) -> Vec<Clause> {
        let is_sure = |answer| self.clauses.binary_search(&(answer, answer)).is_ok();
        self.clauses
            .iter()
            .copied()
            .filter(|&(first, second)| first == second || !is_sure(first) && !is_sure(second))
            .collect()
    }

    pub fn formula(&self, answers: &[Term]) -> Term {
        let clauses = self.essential().into_iter().map(|(first, second)| answers[first].or(&answers[second]));
        Term::all(clauses.chain([Term::bool(self.is_inhabited)]))
    }
}
