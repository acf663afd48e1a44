//! Decides whether linear sums can meet their bounds, by the simplex method of Dutertre and de Moura (CAV 2006).
//!
//! Each row gives one *basic* variable as a sum of others. Those others always keep their bounds. A basic variable that
//! breaks one changes places with a variable of its row that has room to make up for it. If none has, the bounds of the
//! row contradict each other.
//!
//! ```text
//! s = x + y    s <= 1    x >= 1    y >= δ      s is 1 + δ, and neither x nor y can fall:
//!                                              the three bounds conflict, though only by δ
//! ```

use super::tableau::{Cells, Row, Tableau, times};
use crate::Number;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// The tableau counts in δs, and 1 is 2 to this power of them. No coefficient can make up for such a difference.
const ONE_IN_BITS: u32 = 100;

/// A number plus a multiple of δ, which is above 0 and as small as need be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    pub real: i64,
    pub deltas: i64,
}

impl Amount {
    pub fn new(real: i64, deltas: i64) -> Amount {
        Amount { real, deltas }
    }

    fn in_deltas(self) -> Number {
        (Number::from(self.real) << ONE_IN_BITS) + Number::from(self.deltas)
    }

    fn of_deltas(total: Number) -> Result<Amount, Overflow> {
        let real: Number = (total + (Number::ONE << (ONE_IN_BITS - 1))) >> ONE_IN_BITS;
        let [real, deltas] = [real, total - (real << ONE_IN_BITS)].map(crate::small);
        Ok(Amount { real: real.ok_or(Overflow)?, deltas: deltas.ok_or(Overflow)? })
    }
}

/// A coefficient has outgrown 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Low,
    High,
}

/// Bounds that cannot all hold.
pub struct Clash {
    pub bounds: Vec<(usize, Side)>,
    /// Whether they could if δ were 0. Each of them is then met exactly.
    pub is_by_delta: bool,
}

#[derive(Clone, Copy)]
enum Position {
    Row(usize),
    Column(usize),
}

struct Variable {
    position: Position,
    /// The tableau has its distance from this. So for a column, this is its value.
    origin: Number,
    low: Option<Amount>,
    high: Option<Amount>,
}

/// Variables and sums are numbered together, from 0. At first none has a bound.
pub struct Feasibility {
    tableau: Tableau<BTreeMap<usize, i64>>,
    variables: Vec<Variable>,
    /// For each column, the rows in which it is.
    uses: Vec<FxHashSet<usize>>,
    /// The basic variables that may break a bound.
    suspects: BTreeSet<usize>,
}

impl Feasibility {
    /// Each sum is of variables, each with its coefficient.
    pub fn new<Sum>(variables: usize, sums: impl IntoIterator<Item = Sum>) -> Result<Feasibility, Overflow>
    where
        Sum: IntoIterator<Item = (usize, i64)>,
    {
        let (mut rows, mut uses) = (Vec::new(), vec![FxHashSet::default(); variables]);
        for sum in sums {
            let mut row =
                Row { variable: variables + rows.len(), scale: 1, constant: Number::ZERO, cells: BTreeMap::new() };
            for (variable, coefficient) in sum {
                row.add(variable, coefficient).ok_or(Overflow)?;
            }
            for &column in row.cells.keys() {
                uses[column].insert(rows.len());
            }
            rows.push(row);
        }
        let positions = (0..variables).map(Position::Column).chain((0..rows.len()).map(Position::Row));
        Ok(Feasibility {
            tableau: Tableau { rows, columns: (0..variables).collect(), work: 0 },
            variables: positions
                .map(|position| Variable { position, origin: Number::ZERO, low: None, high: None })
                .collect(),
            uses,
            suspects: BTreeSet::new(),
        })
    }

    /// As a numerator and a positive denominator.
    pub fn value(&self, variable: usize) -> Result<(Amount, i64), Overflow> {
        let (numerator, denominator) = self.fraction(variable);
        Ok((Amount::of_deltas(numerator)?, denominator))
    }

    fn fraction(&self, variable: usize) -> (Number, i64) {
        let Variable { position, origin, .. } = self.variables[variable];
        match position {
            Position::Column(_) => (origin, 1),
            Position::Row(row) => {
                let Row { constant, scale, .. } = self.tableau.rows[row];
                (times(origin, scale) + constant, scale)
            }
        }
    }

    pub fn bound(&self, variable: usize, side: Side) -> Option<Amount> {
        if side == Side::Low { self.variables[variable].low } else { self.variables[variable].high }
    }

    pub fn set_bounds(&mut self, variable: usize, low: Option<Amount>, high: Option<Amount>) {
        (self.variables[variable].low, self.variables[variable].high) = (low, high);
        match (self.variables[variable].position, self.breach(variable)) {
            (Position::Row(_), _) => {
                self.suspects.insert(variable);
            }
            (Position::Column(_), Some((_, bound))) => self.move_origin(variable, bound),
            (Position::Column(_), None) => {}
        }
    }

    fn breach(&self, variable: usize) -> Option<(Side, Amount)> {
        let (Variable { low, high, .. }, (value, scale)) = (&self.variables[variable], self.fraction(variable));
        let below = low.filter(|low| value < times(low.in_deltas(), scale)).map(|low| (Side::Low, low));
        below.or(high.filter(|high| value > times(high.in_deltas(), scale)).map(|high| (Side::High, high)))
    }

    /// A column moves with its origin, and takes its rows along. A row stays where it is.
    fn move_origin(&mut self, variable: usize, origin: Amount) {
        let Variable { position, origin: old, .. } = self.variables[variable];
        let change = origin.in_deltas() - old;
        self.variables[variable].origin += change;
        match position {
            Position::Row(row) => {
                let row = &mut self.tableau.rows[row];
                row.constant -= times(change, row.scale);
            }
            Position::Column(column) => {
                for &row in &self.uses[column] {
                    let row = &mut self.tableau.rows[row];
                    row.constant += times(change, row.cells[&column]);
                    self.suspects.insert(row.variable);
                }
            }
        }
    }

    /// `None` once every bound is met. The variable that is in fewest rows enters, which keeps the rows short. That
    /// may go round in circles, so in the end the least one does (Bland's rule).
    ///
    /// `spend` is told how many coefficients each pivot will update, and may end the search.
    pub fn repair<E: From<Overflow>>(&mut self, spend: impl Fn(usize) -> Result<(), E>) -> Result<Option<Clash>, E> {
        let mut patience = 4 * self.variables.len();
        while let Some(basic) = self.suspects.pop_first() {
            let (Position::Row(row), Some((side, bound))) = (self.variables[basic].position, self.breach(basic)) else {
                continue;
            };
            // For each column of the row, the bound towards which it would have to move.
            let (mut limits, mut best) = (Vec::new(), None);
            patience = patience.saturating_sub(1);
            for (column, coefficient) in self.tableau.rows[row].cells.parts() {
                let variable = self.tableau.columns[column];
                let limit = if (coefficient > 0) == (side == Side::Low) { Side::High } else { Side::Low };
                limits.push((variable, limit));
                let has_room =
                    self.bound(variable, limit).map(Amount::in_deltas) != Some(self.variables[variable].origin);
                let rank = (if patience > 0 { self.uses[column].len() } else { 0 }, variable, column);
                if has_room && best.is_none_or(|best| rank < best) {
                    best = Some(rank);
                }
            }
            self.move_origin(basic, bound);
            let Some((.., column)) = best else {
                limits.push((basic, side));
                self.suspects.insert(basic);
                let distance = Amount::of_deltas(self.tableau.rows[row].constant)?;
                return Ok(Some(Clash { bounds: limits, is_by_delta: distance.real == 0 }));
            };
            spend(limits.len() * self.uses[column].len())?;
            self.pivot(row, column)?;
        }
        Ok(None)
    }

    fn pivot(&mut self, pivot: usize, column: usize) -> Result<(), Overflow> {
        let changed = Vec::from_iter(self.uses[column].iter().copied());
        self.tableau.pivot(pivot, column, changed.iter().copied()).ok_or(Overflow)?;
        let Tableau { rows, columns, .. } = &self.tableau;
        self.variables[rows[pivot].variable].position = Position::Row(pivot);
        self.variables[columns[column]].position = Position::Column(column);
        for row in changed {
            self.suspects.insert(rows[row].variable);
            for &column in rows[pivot].cells.keys() {
                if rows[row].cells.contains_key(&column) {
                    self.uses[column].insert(row);
                } else {
                    self.uses[column].remove(&row);
                }
            }
        }
        Ok(())
    }
}
