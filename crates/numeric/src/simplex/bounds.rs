//! Bounds a linear sum of integer variables under linear constraints, by the dual simplex method.
//!
//! Each variable is written as its distance from the bound that is best for the sum, so the sum reads
//! `B - c₁s₁ - c₂s₂ …` with every `c` and `s` non-negative, and `B` is the bound that intervals give. A constraint
//! that `s = 0` violates is then added to the sum, in the largest multiple that keeps every `c` non-negative. That
//! lowers `B`, and the constraint's own slack takes the place of the variable that cancelled.
//!
//! To bound `i` in `0..=255`, with `n` in `0..=9` and `n - i - 1 >= 0`: put `i = 255 - s₁` and `n = 9 - s₂`. The
//! constraint is `t = -247 + s₁ - s₂ >= 0`, violated at `s = 0`. Eliminating `s₁` gives `i = 8 - t - s₂`, so `i <= 8`.
//!
//! Every step is exact and leaves a valid bound, so stopping early, as on overflow, only loses precision.

use super::tableau::{Cells, Row, Tableau, times};
use crate::{Interval, Number, floor_div};
use aplomb_fixpoint::Lattice;
use smallvec::SmallVec;

const MAX_PIVOTS: usize = 30;
/// The row of the sum. Every other row is a constraint on the slacks.
const SUM: usize = 0;

/// The sum of each coefficient times its variable, plus the constant, is not negative.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub parts: SmallVec<[(usize, i64); 4]>,
    pub constant: Number,
}

/// An interval around the values of `sum` at the integer points that satisfy the constraints, and the work done.
pub fn bounds(variables: &[Interval], constraints: &[Constraint], sum: &[(usize, i64)]) -> (Interval, usize) {
    let (mut work, mut cells) = (0, Vec::new());
    let mut upper = |sign| {
        let Some(mut problem) = Problem::new(&mut cells, variables, constraints, sum, sign, Rounding::On) else {
            return Interval::ALL;
        };
        let bound = problem.minimise_bound();
        work += problem.tableau.work;
        bound
    };
    let high = upper(1);
    let both = if high.is_bottom() { high } else { high.meet(&upper(-1).negated()) };
    (both, work)
}

/// Why `sum` has a lower bound: the sum times `scale`, less each constraint times its weight, is best bounded by the
/// variables' own intervals.
pub struct Weights {
    pub scale: i64,
    /// Each with the position of its constraint.
    pub weights: Vec<(usize, i64)>,
    pub work: usize,
}

/// Any weights give a valid bound, so what overflow leaves of them does no harm.
pub fn weights(variables: &[Interval], constraints: &[Constraint], sum: &[(usize, i64)]) -> Option<Weights> {
    let mut cells = Vec::new();
    let mut problem = Problem::new(&mut cells, variables, constraints, sum, -1, Rounding::Off)?;
    problem.minimise_bound();
    let Tableau { rows, columns, work } = problem.tableau;
    let mut weights = Vec::new();
    for (column, cost) in rows[SUM].cells.parts() {
        if cost < 0 && (1..=constraints.len()).contains(&columns[column]) {
            weights.push((columns[column] - 1, -cost));
        }
    }
    Some(Weights { scale: rows[SUM].scale, weights, work })
}

#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    On,
    /// Every row stays an exact multiple of the constraint or bound that it stands for.
    Off,
}

/// A row's slack is numbered by the position at which the row starts. The first slacks of the columns are all 0.
struct Problem<'a> {
    tableau: Tableau<&'a mut [i64]>,
    /// For each column, whether it is a slack from a bound that does not exist. A conclusion that uses one is void.
    fictitious: SmallVec<[bool; 32]>,
}

impl<'a> Problem<'a> {
    /// `cells` is room for the coefficients.
    fn new(
        cells: &'a mut Vec<i64>,
        variables: &[Interval],
        constraints: &[Constraint],
        sum: &[(usize, i64)],
        sign: i64,
        rounding: Rounding,
    ) -> Option<Problem<'a>> {
        let mut from_high: SmallVec<[bool; 32]> = variables.iter().map(|variable| !variable.has_low()).collect();
        for &(column, coefficient) in sum {
            from_high[column] = (coefficient > 0) == (sign > 0);
        }
        let is_fictitious =
            |(variable, &high): (&Interval, _)| if high { !variable.has_high() } else { !variable.has_low() };
        let fictitious = variables.iter().zip(&from_high).map(is_fictitious).collect();

        let scale = i64::from(rounding == Rounding::Off);
        let (width, height) = (variables.len().max(1), 1 + constraints.len() + variables.len());
        cells.clear();
        cells.resize(width * height, 0);
        let (mut cells, mut rows) = (cells.chunks_exact_mut(width), Vec::with_capacity(height));
        let given = constraints.iter().map(|constraint| (&constraint.parts[..], constraint.constant, 1, scale));
        for (parts, constant, sign, scale) in [(sum, Number::ZERO, sign, 1)].into_iter().chain(given) {
            let mut row = Row { variable: rows.len(), scale, constant, cells: cells.next()? };
            for &(column, coefficient) in parts {
                let (variable, coefficient) = (&variables[column], coefficient.checked_mul(sign)?);
                if from_high[column] {
                    row.constant += times(variable.high(), coefficient);
                    row.add(column, coefficient.checked_neg()?)?;
                } else {
                    row.constant += times(variable.low(), coefficient);
                    row.add(column, coefficient)?;
                }
            }
            rows.push(row);
        }
        for (column, variable) in variables.iter().enumerate().filter(|(_, variable)| variable.is_finite()) {
            let mut other_bound = Row { variable: rows.len(), scale, constant: variable.width(), cells: cells.next()? };
            other_bound.cells.set(column, -1);
            rows.push(other_bound);
        }
        Some(Problem { tableau: Tableau { work: rows.len(), rows, columns: vec![0; variables.len()] }, fictitious })
    }

    fn is_real(&self, row: &Row<&mut [i64]>) -> bool {
        row.cells.parts().all(|part| !self.fictitious[part.0])
    }

    fn minimise_bound(&mut self) -> Interval {
        let mut best = None;
        for _ in 0..MAX_PIVOTS {
            let rows = &self.tableau.rows;
            if self.is_real(&rows[SUM]) {
                best = Some((rows[SUM].constant, rows[SUM].scale));
            }
            let violated = rows.iter().enumerate().skip(1).filter(|(_, row)| row.constant.is_negative());
            let Some((pivot, row)) = violated.min_by_key(|&(_, row)| &row.constant) else { break };
            // Of the columns that can raise the row, the one that costs the sum least for each step.
            let helpful = row.cells.parts().filter(|part| part.1 > 0);
            let costs = helpful.map(|(column, gain)| (column, -i128::from(rows[SUM].cells[column]), i128::from(gain)));
            let Some((column, ..)) = costs
                .min_by(|(_, cost, gain), (_, other_cost, other_gain)| (cost * other_gain).cmp(&(other_cost * gain)))
            else {
                if self.is_real(row) {
                    return Interval::EMPTY;
                }
                break;
            };
            if self.tableau.pivot(pivot, column, 0..rows.len()).is_none() {
                break;
            }
            self.fictitious[column] = false;
        }
        best.map_or(Interval::ALL, |(constant, scale)| Interval::at_most(floor_div(constant, scale.into())))
    }
}
