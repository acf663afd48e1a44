//! Finds the orders of sorts that are surely total. With any other, std's sorts may panic.
//!
//! The comparison is [run](run) on two symbolic items. Where it compares the same *key* of both, the run is repeated for
//! each answer. The order is total if that tree is lexicographic: "less" and "greater" settle the result in opposite ways,
//! and "equal" leads to such a tree again.
//!
//! ```text
//! |a, b| b.score.cmp(&a.score).then(a.name.cmp(&b.name))
//!
//! score ─ less ───── false
//!       ├ greater ── true
//!       └ equal ──── name ─ less: true, greater: false, equal: false
//! ```
//!
//! Derived orders are such trees, and nothing is taken on trust from an attribute or a name.

mod run;
mod symbol;

use crate::Mono;
use aplomb_ir::*;
use run::{Answer, Question, Stop};
use std::cell::Cell;
use std::cmp::Ordering;
use symbol::{Side, Symbol};

/// The most statements that are run for one order.
const FUEL: usize = 200_000;
/// How deeply sequences may be nested in an item.
const MAX_NESTING: usize = 3;

impl Mono<'_> {
    pub fn settle_total_orders(&mut self) {
        for function in self.program.functions.indices() {
            if let Some((StdItem::IsTotal, _)) = self.std_function(function)
                && self.asks_about_total_order(function)
            {
                let body = &mut self.program.functions[function].body;
                *body = Body::new(&body.inputs(), Ty::BOOL);
                body.push(
                    BlockId::START,
                    StatementKind::Assign(Local::RESULT.into(), Rvalue::Use(Operand::boolean(true))),
                );
                body.blocks[BlockId::START].terminator = Terminator::Return;
            }
        }
    }

    fn asks_about_total_order(&self, asking: FunctionId) -> bool {
        let [yes, no] = [1, 0].map(Symbol::Scalar);
        let results = Results { unequal: [yes, no.clone()], equal: no };
        let order = |function| Order { mono: self, function, results, depth: 0, fuel: &Cell::new(FUEL) }.is_total(&[]);
        self.comparison_in(asking).is_some_and(order)
    }

    /// What a model calls when it calls its closure, which gives the same type as the model does.
    fn comparison_in(&self, model: FunctionId) -> Option<FunctionId> {
        let body = &self.program.functions[model].body;
        body.statements().find_map(|statement| match statement {
            StatementKind::Call { callee: Callee::Function(callee), result, .. } => {
                (self.program.place_ty(body, result) == body.output()).then_some(*callee)
            }
            _ => None,
        })
    }
}

/// What a comparison gives.
struct Results {
    /// For items that are in order, and for those that are not.
    unequal: [Symbol; 2],
    equal: Symbol,
}

/// A function of some state and two items.
struct Order<'a> {
    mono: &'a Mono<'a>,
    function: FunctionId,
    results: Results,
    depth: usize,
    fuel: &'a Cell<usize>,
}

type Answers = [(Question, Answer)];

impl Order<'_> {
    fn run(&self, answers: &Answers) -> Result<Symbol, Stop> {
        let items = [Side::Left, Side::Right].map(Symbol::Item);
        let arguments = match self.mono.program.functions[self.function].body.inputs().len() {
            2 => vec![Symbol::State, Symbol::Record(0, items.into())],
            _ => [&[Symbol::State], &items[..]].concat(),
        };
        run::Run { order: self, answers }.enter(self.function, arguments, 0)
    }

    /// Whether it is a total order on the pairs that give these answers, none of which tells the two apart.
    fn is_total(&self, answers: &Answers) -> bool {
        let question = match self.run(answers) {
            Ok(result) => return result == self.results.equal,
            Err(Stop::Fails) => return true,
            Err(Stop::Unsupported) => return false,
            Err(Stop::Asks(question)) => question,
        };
        let with = |answer| [answers, &[(question.clone(), answer)]].concat();
        match question {
            Question::Case(_, count) => (0..count).all(|case| self.is_total(&with(Answer::Case(case)))),
            Question::Compare { may_be_unordered, .. } => {
                let [less, greater, equal] =
                    [Ordering::Less, Ordering::Greater, Ordering::Equal].map(|it| with(Answer::Order(Some(it))));
                self.first_of(&less, &greater).is_some()
                    && self.is_total(&equal)
                    && (!may_be_unordered || self.always_gives(None, &with(Answer::Order(None))))
            }
            Question::Variants(_, count) => {
                let pair = |left, right| with(Answer::Variants(left, right));
                // The variants are ranked if each comes first in a different number of pairs.
                let mut wins = vec![0; count as usize];
                for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
                    let Some(first) = self.first_of(&pair(a, b), &pair(b, a)) else { return false };
                    wins[[a, b][first] as usize] += 1;
                }
                wins.sort_unstable();
                wins.into_iter().eq(0..count) && (0..count).all(|variant| self.is_total(&pair(variant, variant)))
            }
        }
    }

    /// Which of two mirrored cases is the one that is in order, if the other then is not.
    fn first_of(&self, one: &Answers, other: &Answers) -> Option<usize> {
        let unequal = &self.results.unequal;
        (0..2)
            .find(|&at| self.always_gives(Some(&unequal[at]), one) && self.always_gives(Some(&unequal[1 - at]), other))
    }

    /// Whether each run with these answers gives `result`, or else fails.
    fn always_gives(&self, result: Option<&Symbol>, answers: &Answers) -> bool {
        match self.run(answers) {
            Ok(given) => Some(&given) == result,
            Err(Stop::Fails) => true,
            Err(Stop::Unsupported) => false,
            Err(Stop::Asks(question)) => {
                let mut all = question.answers().into_iter();
                all.all(|answer| self.always_gives(result, &[answers, &[(question.clone(), answer)]].concat()))
            }
        }
    }

    /// Whether the models' comparison of sequences, in this instance, has a total order for their items.
    fn orders_items(&self, compare: FunctionId) -> bool {
        let Order { mono, depth, fuel, .. } = *self;
        let [less, equal, greater] =
            [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|it| Symbol::ordering(Some(it)));
        let results = Results { unequal: [less, greater], equal };
        let is_total = |function| Order { mono, function, results, depth: depth + 1, fuel }.is_total(&[]);
        depth < MAX_NESTING && mono.comparison_in(compare).is_some_and(is_total)
    }
}
