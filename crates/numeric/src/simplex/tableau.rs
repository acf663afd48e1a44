//! A system of equations, each solved for one variable, and the step that solves one of them for another.
//!
//! The variables of the rows are *basic*. Each is a constant plus multiples of the variables of the columns. So one
//! solution is always at hand: the columns are 0, and the rows are their constants. A *pivot* lets the variables of a
//! row and a column change places, which moves to another solution. Rows are scaled, so that there are no fractions:
//!
//! ```text
//! s = -3 + 2x - y      pivot on s and x      2x = 3 + s + y
//! t =  5 -  x                                2t = 7 - s - y
//! ```

use crate::{INFINITY, Number, floor_div};
use num_integer::Integer as _;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The coefficients of a row: a slice in a small system, and a map in a large one, where nearly all are 0.
pub trait Cells {
    fn get(&self, column: usize) -> i64;
    fn set(&mut self, column: usize, coefficient: i64);
    /// Those that are not 0, each with its column, in order.
    fn parts(&self) -> impl Iterator<Item = (usize, i64)>;
    /// At least those that are not 0.
    fn each_mut(&mut self) -> impl Iterator<Item = &mut i64>;
}

impl Cells for &mut [i64] {
    fn get(&self, column: usize) -> i64 {
        self[column]
    }

    fn set(&mut self, column: usize, coefficient: i64) {
        self[column] = coefficient;
    }

    fn parts(&self) -> impl Iterator<Item = (usize, i64)> {
        self.iter().copied().enumerate().filter(|part| part.1 != 0)
    }

    fn each_mut(&mut self) -> impl Iterator<Item = &mut i64> {
        self.iter_mut()
    }
}

impl Cells for BTreeMap<usize, i64> {
    fn get(&self, column: usize) -> i64 {
        self.get(&column).copied().unwrap_or(0)
    }

    fn set(&mut self, column: usize, coefficient: i64) {
        if coefficient == 0 {
            self.remove(&column);
        } else {
            self.insert(column, coefficient);
        }
    }

    fn parts(&self) -> impl Iterator<Item = (usize, i64)> {
        self.iter().map(|(&column, &coefficient)| (column, coefficient))
    }

    fn each_mut(&mut self) -> impl Iterator<Item = &mut i64> {
        self.values_mut()
    }
}

/// `scale * variable = constant + the sum of each coefficient times its column`
pub struct Row<C> {
    pub variable: usize,
    /// Positive; or 0 if it only matters that the right side is an integer and not negative. Such a row may be rounded.
    pub scale: i64,
    pub constant: Number,
    pub cells: C,
}

pub struct Tableau<C> {
    pub rows: Vec<Row<C>>,
    /// The variable of each.
    pub columns: Vec<usize>,
    /// How many rows pivots have changed.
    pub work: usize,
}

impl<C: Cells> Row<C> {
    /// `None` on overflow, as everywhere here.
    pub fn add(&mut self, column: usize, coefficient: i64) -> Option<()> {
        self.cells.set(column, negatable(self.cells.get(column).checked_add(coefficient))?);
        Some(())
    }

    /// Takes out the common factor. That rounds the constant down, which is where integers beat rationals.
    fn reduce(&mut self) {
        if self.scale == 1 {
            return;
        }
        let mut divisor = self.scale;
        for (_, coefficient) in self.cells.parts() {
            divisor = if coefficient.abs() == 1 { 1 } else { divisor.gcd(&coefficient) };
            if divisor == 1 {
                return;
            }
        }
        if divisor > 1 {
            for cell in self.cells.each_mut().filter(|cell| **cell != 0) {
                *cell /= divisor;
            }
            self.constant = floor_div(self.constant, divisor.into());
            self.scale /= divisor;
        }
    }
}

impl<C: Cells> Tableau<C> {
    /// `rows` include all that have a coefficient in the column, which `pivot` must have.
    pub fn pivot(&mut self, pivot: usize, column: usize, rows: impl IntoIterator<Item = usize>) -> Option<()> {
        // `factor * entering = constant + solved`, with the leaving variable in the column of the entering one.
        let old = &mut self.rows[pivot];
        let (factor, sign) = (old.cells.get(column).abs(), old.cells.get(column).signum());
        let mut solved = SmallVec::<[(usize, i64); 16]>::new();
        for (at, coefficient) in old.cells.parts() {
            solved.push((at, sign * if at == column { old.scale.max(1) } else { -coefficient }));
        }
        let constant = times(old.constant, -sign);

        for number in rows {
            let row = &mut self.rows[number];
            let weight = row.cells.get(column);
            if weight == 0 {
                continue;
            } else if is_too_large(constant) || is_too_large(row.constant) {
                return None;
            }
            self.work += 1;
            if number == pivot {
                for &(at, coefficient) in &solved {
                    row.cells.set(at, coefficient);
                }
                (row.constant, row.scale) = (constant, row.scale.signum() * factor);
            } else {
                row.cells.set(column, 0);
                if factor != 1 {
                    for cell in row.cells.each_mut() {
                        *cell = negatable(cell.checked_mul(factor))?;
                    }
                }
                for &(at, coefficient) in &solved {
                    row.add(at, coefficient.checked_mul(weight)?)?;
                }
                row.constant = times(row.constant, factor) + times(constant, weight);
                row.scale = row.scale.checked_mul(factor)?;
            }
            row.reduce();
        }
        std::mem::swap(&mut self.columns[column], &mut self.rows[pivot].variable);
        Some(())
    }
}

/// Whether its product with a coefficient might not fit.
fn is_too_large(value: Number) -> bool {
    value.high().unsigned_abs() >> 24 > INFINITY.high().unsigned_abs()
}

#[inline]
pub fn times(value: Number, factor: i64) -> Number {
    match factor {
        1 => value,
        -1 => -value,
        _ => value.wrapping_mul(factor.into()),
    }
}

fn negatable(coefficient: Option<i64>) -> Option<i64> {
    coefficient.filter(|&it| it != i64::MIN)
}
