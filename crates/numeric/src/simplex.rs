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
//! Every step is exact and leaves a valid bound, so stopping early, as on overflow, only loses precision. Dividing a
//! constraint by its coefficients' common factor rounds its constant down, which is where integers beat rationals.

use super::{INFINITY, Interval, Number, floor_div};
use aplomb_fixpoint::Lattice;
use num_integer::Integer as _;
use smallvec::SmallVec;

const MAX_PIVOTS: usize = 30;

/// The sum of each coefficient times its variable, plus the constant, is not negative.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub parts: SmallVec<[(usize, i64); 4]>,
    pub constant: Number,
}

/// An interval around the values of `sum` at the integer points that satisfy the constraints, and the work done.
pub fn bounds(variables: &[Interval], constraints: &[Constraint], sum: &[(usize, i64)]) -> (Interval, usize) {
    let mut work = 0;
    let mut upper = |sign| {
        let Some(mut tableau) = Tableau::new(variables, constraints, sum, sign, Rounding::On) else {
            return Interval::ALL;
        };
        let bound = tableau.minimise_bound();
        work += tableau.work;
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
    let mut tableau = Tableau::new(variables, constraints, sum, -1, Rounding::Off)?;
    tableau.minimise_bound();
    let used = tableau.slack_rows.iter().zip(tableau.row(0)).filter(|&(_, &cost)| cost < 0);
    let weights =
        used.filter_map(|(row, cost)| Some((row.checked_sub(1).filter(|&it| it < constraints.len())?, -cost)));
    Some(Weights { scale: tableau.scales[0], weights: weights.collect(), work: tableau.work })
}

#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    On,
    /// Every row stays an exact multiple of the constraint or bound that it stands for.
    Off,
}

fn times(value: Number, factor: i64) -> Number {
    match factor {
        1 => value,
        -1 => -value,
        _ => value.wrapping_mul(factor.into()),
    }
}

fn negatable(coefficient: Option<i64>) -> Option<i64> {
    coefficient.filter(|&it| it != i64::MIN)
}

/// Row 0 is a multiple of the sum; every other row is a constraint on the slacks.
struct Tableau {
    columns: usize,
    coefficients: Vec<i64>,
    constants: Vec<Number>,
    /// Which multiple each row is; 0 for one that may be rounded.
    scales: Vec<i64>,
    /// The first row that each column's slack, and each row, stands for now; 0 for a variable's first bound.
    slack_rows: Vec<usize>,
    origins: Vec<usize>,
    /// Slacks from a bound that does not exist. A conclusion that uses one is void.
    fictitious: Vec<bool>,
    work: usize,
}

impl Tableau {
    fn new(
        variables: &[Interval],
        constraints: &[Constraint],
        sum: &[(usize, i64)],
        sign: i64,
        rounding: Rounding,
    ) -> Option<Tableau> {
        let columns = variables.len();
        let mut from_high: Vec<bool> = variables.iter().map(|variable| !variable.has_low()).collect();
        sum.iter().for_each(|&(column, coefficient)| from_high[column] = (coefficient > 0) == (sign > 0));
        let origin = |column: usize| if from_high[column] { variables[column].high() } else { variables[column].low() };
        let fictitious = variables
            .iter()
            .zip(&from_high)
            .map(|(it, &high)| !if high { it.has_high() } else { it.has_low() })
            .collect();
        let rows = 1 + constraints.len() + columns;
        let (coefficients, constants) = (vec![0; columns * rows], Vec::with_capacity(rows));
        let scales = (0..rows).map(|row| (row == 0 || rounding == Rounding::Off).into()).collect();
        let (slack_rows, origins) = (vec![0; columns], (0..rows).collect());
        let mut tableau =
            Tableau { columns, coefficients, constants, scales, slack_rows, origins, fictitious, work: 0 };

        let rows = constraints.iter().map(|constraint| (&constraint.parts[..], constraint.constant, 1));
        for (parts, mut constant, sign) in [(sum, Number::ZERO, sign)].into_iter().chain(rows) {
            let row = tableau.add_row();
            for &(column, coefficient) in parts {
                let coefficient = coefficient.checked_mul(sign)?;
                constant += times(origin(column), coefficient);
                let cell = &mut tableau.coefficients[row * columns + column];
                let sum = if from_high[column] { cell.checked_sub(coefficient) } else { cell.checked_add(coefficient) };
                *cell = negatable(sum)?;
            }
            tableau.constants[row] = constant;
        }
        for (column, variable) in variables.iter().enumerate().filter(|(_, variable)| variable.is_finite()) {
            let row = tableau.add_row();
            tableau.coefficients[row * columns + column] = -1;
            tableau.constants[row] = variable.width();
        }
        Some(tableau)
    }

    fn add_row(&mut self) -> usize {
        self.work += 1;
        self.constants.push(Number::ZERO);
        self.constants.len() - 1
    }

    fn row(&self, row: usize) -> &[i64] {
        &self.coefficients[row * self.columns..][..self.columns]
    }

    fn is_real(&self, row: usize) -> bool {
        self.row(row).iter().zip(&self.fictitious).all(|(&coefficient, &fictitious)| coefficient == 0 || !fictitious)
    }

    fn minimise_bound(&mut self) -> Interval {
        let mut best = None;
        for _ in 0..MAX_PIVOTS {
            if self.is_real(0) {
                best = Some((self.constants[0], self.scales[0]));
            }
            let violated = self.constants.iter().enumerate().skip(1).filter(|(_, constant)| constant.is_negative());
            let Some((row, _)) = violated.min_by_key(|&(_, constant)| constant) else { break };
            let cost = |a: usize, b: usize| -i128::from(self.row(0)[a]) * i128::from(self.row(row)[b]);
            let helpful = (0..self.columns).filter(|&column| self.row(row)[column] > 0);
            let Some(column) = helpful.min_by(|&a, &b| cost(a, b).cmp(&cost(b, a))) else {
                if self.is_real(row) {
                    return Interval::EMPTY;
                }
                break;
            };
            if self.pivot(row, column).is_none() {
                break;
            }
        }
        best.map_or(Interval::ALL, |(constant, scale)| Interval::at_most(floor_div(constant, scale.into())))
    }

    /// Makes the value of row `pivot` the slack of `column`. `None` on overflow.
    fn pivot(&mut self, pivot: usize, column: usize) -> Option<()> {
        // `factor * old slack = solved · slacks + constant`, with the new slack in the old one's column.
        let factor = self.row(pivot)[column];
        let mut solved = SmallVec::<[(usize, i64); 16]>::new();
        for (at, &part) in self.row(pivot).iter().enumerate().filter(|(_, part)| **part != 0) {
            solved.push((at, if at == column { self.scales[pivot].max(1) } else { part.checked_neg()? }));
        }
        self.scales[pivot] = self.scales[pivot].signum();
        let constant = -self.constants[pivot];
        let too_large = |value: Number| value.high().unsigned_abs() >> 24 > INFINITY.high().unsigned_abs();

        for row in 0..self.constants.len() {
            let cells = &mut self.coefficients[row * self.columns..][..self.columns];
            let (keep, add) = if row == pivot { (0, 1) } else { (factor, cells[column]) };
            if add == 0 {
                continue;
            } else if too_large(constant) || too_large(self.constants[row]) {
                return None;
            }
            self.work += 1;
            cells[column] = 0;
            if keep != 1 {
                cells.iter_mut().try_for_each(|cell| negatable(cell.checked_mul(keep)).map(|it| *cell = it))?;
            }
            for &(at, part) in &solved {
                cells[at] = negatable(cells[at].checked_add(part.checked_mul(add)?))?;
            }
            self.constants[row] = times(self.constants[row], keep) + times(constant, add);
            self.scales[row] = self.scales[row].checked_mul(factor)?;
            self.normalise(row);
        }
        std::mem::swap(&mut self.slack_rows[column], &mut self.origins[pivot]);
        self.fictitious[column] = false;
        Some(())
    }

    fn normalise(&mut self, row: usize) {
        let mut divisor = self.scales[row];
        for coefficient in self.row(row).iter().filter(|&&coefficient| coefficient != 0) {
            divisor = if coefficient.abs() == 1 { 1 } else { divisor.gcd(coefficient) };
            if divisor == 1 {
                return;
            }
        }
        if divisor > 1 {
            self.coefficients[row * self.columns..][..self.columns].iter_mut().for_each(|cell| *cell /= divisor);
            self.constants[row] = floor_div(self.constants[row], divisor.into());
            self.scales[row] /= divisor;
        }
    }
}
