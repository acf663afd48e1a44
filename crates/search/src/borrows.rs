//! A borrow checker for plans, stricter than rustc's, so that every plan that passes compiles.
//!
//! Each variable has a set of loans: the variables that it may refer to. A call's result gets the loans of all its
//! arguments, and so does an argument that the call can change. Using a variable ends the life of those whose loan
//! conflicts with that use, and a plan that uses a dead variable is rejected. In
//!
//! ```text
//! let mut slot = Slot::new(1);  let lease = slot.lease();  slot.get();
//! ```
//!
//! `lease` has a mutable loan on `slot`, so the third step ends it. Its drop at the end of `main` would still be a
//! use, so the check also says that `lease` is to be forgotten first, which is what the interpreter does anyway.

use crate::catalogue::Catalogue;
use crate::plan::{Access, Expr, Form, MAX_ITEMS, MAX_STEPS, Step, Variable};
use aplomb_ir::{Hold, Mutability, Spelling, Ty, TyKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variables(u32);

impl Variables {
    fn of(variable: Variable) -> Variables {
        Variables(1 << variable.0)
    }

    pub fn has(self, variable: Variable) -> bool {
        self.0 >> variable.0 & 1 == 1
    }

    fn iter(self) -> impl Iterator<Item = Variable> {
        (0..(u32::BITS - self.0.leading_zeros()) as u8).map(Variable).filter(move |&variable| self.has(variable))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Loans {
    shared: u32,
    mutable: u32,
    /// On a temporary, which must then become a variable of the printed program.
    temporary: bool,
}

impl Loans {
    fn add(&mut self, other: Loans) {
        self.shared |= other.shared;
        self.mutable |= other.mutable;
        self.temporary |= other.temporary;
    }
}

/// What the printed program must do around one step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Duties {
    /// To be forgotten before it.
    pub forgotten: Variables,
    /// One of its variables may go on referring to the arguments that the call holds.
    pub retains: bool,
}

/// The state between two steps.
#[derive(Clone)]
pub(crate) struct Borrows<'c> {
    catalogue: &'c Catalogue<'c>,
    pub alive: Variables,
    types: [Ty; MAX_STEPS],
    loans: [Loans; MAX_STEPS],
    /// Those that may refer to something declared after them.
    absorbed: u32,
}

/// The uses of variables in one step.
#[derive(Default)]
struct Uses {
    shared: u32,
    /// Mutable borrows and moves.
    exclusive: u32,
    moved: u32,
    /// Those in which the step may store a reference.
    changeable: u32,
}

impl<'c> Borrows<'c> {
    pub fn new(catalogue: &'c Catalogue<'c>) -> Borrows<'c> {
        let (types, loans) = ([Ty::UNIT; MAX_STEPS], [Loans::default(); MAX_STEPS]);
        Borrows { catalogue, alive: Variables::default(), types, loans, absorbed: 0 }
    }

    /// The state after `steps`, if they pass.
    pub fn after(catalogue: &'c Catalogue<'c>, steps: &[Step]) -> Option<Borrows<'c>> {
        let mut borrows = Borrows::new(catalogue);
        steps.iter().try_for_each(|step| borrows.step(step).map(|_| ()))?;
        Some(borrows)
    }

    pub fn variables(&self) -> impl Iterator<Item = (Variable, Ty)> {
        self.alive.iter().map(|variable| (variable, self.types[variable.index()]))
    }

    /// Those to be forgotten at the end, since they would be dropped after something that they refer to.
    pub fn outliving(&self) -> Variables {
        self.with_drop_glue(self.alive.0 & self.absorbed)
    }

    pub fn step(&mut self, step: &Step) -> Option<Duties> {
        let mut uses = Uses::default();
        let loans = self.expr(&step.value, true, &mut uses)?;
        let mut ended = 0;
        for variable in self.alive.iter() {
            let Loans { shared, mutable, .. } = self.loans[variable.index()];
            if mutable & (uses.shared | uses.exclusive) != 0 || shared & uses.exclusive != 0 {
                ended |= Variables::of(variable).0;
            }
        }
        if ended & (uses.shared | uses.exclusive) != 0 {
            return None;
        }
        self.alive.0 &= !(ended | uses.moved);

        let mut absorbs = false;
        for variable in Variables(uses.changeable).iter() {
            // What is stored through a reference lands in whatever that refers to.
            let own = self.loans[variable.index()];
            let holders = Variables::of(variable).0 | own.mutable | own.shared;
            let gained = Loans { shared: loans.shared & !holders, mutable: loans.mutable & !holders, ..loans };
            if gained != Loans::default() {
                for holder in Variables(holders).iter().filter(|it| self.catalogue[self.types[it.index()]].borrows) {
                    self.loans[holder.index()].add(gained);
                    self.absorbed |= Variables::of(holder).0;
                }
                absorbs = true;
            }
        }

        let result = &self.catalogue[step.ty];
        if step.times > 1 {
            // The result is dropped each time, and each time sees the loans of the time before.
            if uses.moved != 0 || absorbs || self.catalogue[step.value.ty].has_destructor {
                return None;
            }
        } else {
            self.alive.0 |= Variables::of(step.variable).0;
            self.types[step.variable.index()] = step.ty;
            self.loans[step.variable.index()] = if result.borrows { loans } else { Loans::default() };
        }
        Some(Duties { forgotten: self.with_drop_glue(ended), retains: absorbs })
    }

    fn with_drop_glue(&self, variables: u32) -> Variables {
        let has_glue = |variable: &Variable| self.catalogue[self.types[variable.index()]].has_drop_glue;
        Variables(Variables(variables).iter().filter(has_glue).map(|variable| Variables::of(variable).0).sum())
    }

    /// The loans of a value. Unless it is `held`, its outermost reference does not count.
    fn expr(&self, expr: &Expr, held: bool, uses: &mut Uses) -> Option<Loans> {
        let mut loans = Loans::default();
        match expr.form {
            Form::Use(variable, access) => return self.variable(expr.ty, variable, access, held, uses),
            Form::Call(callable) => {
                let callable = self.catalogue.callable(callable);
                let is_closure = matches!(callable.spelling, Some(Spelling::Closure(_)));
                for (arg, &hold) in expr.parts.iter().zip(&callable.holds) {
                    let of_arg = self.expr(arg, hold != Hold::Call, uses)?;
                    let is_free = of_arg == Loans::default() && !(is_closure && arg.uses_variables());
                    if (hold == Hold::Static || is_closure) && !is_free {
                        return None;
                    }
                    loans.add(of_arg);
                }
            }
            Form::Repeat(_) if !is_repeatable(self.catalogue, &expr.parts[0]) => return None,
            _ => {
                for part in expr.parts.iter().filter(|part| part.word().is_none()) {
                    loans.add(self.expr(part, true, uses)?);
                }
                loans.temporary |= held && is_temporary(self.catalogue, expr);
                if self.catalogue.needs_statics(expr.ty) && loans != Loans::default() {
                    return None;
                }
            }
        }
        Some(loans)
    }

    fn variable(&self, ty: Ty, variable: Variable, access: Access, held: bool, uses: &mut Uses) -> Option<Loans> {
        let (bit, own_ty) = (Variables::of(variable).0, self.types[variable.index()]);
        let mutability = self.catalogue.reference(ty).map(|(mutability, _)| mutability);
        let fits = access_for(self.catalogue, own_ty, ty) == Some(access);
        let moves = access == Access::Value && !self.catalogue.is_copy(ty);
        let is_exclusive = moves || mutability == Some(Mutability::Mutable);
        let earlier = if is_exclusive { uses.exclusive | uses.shared } else { uses.exclusive };
        if !fits || !self.alive.has(variable) || earlier & bit != 0 {
            return None;
        }
        let mut loans = self.loans[variable.index()];
        // A loan on the variable stands for those on its temporaries.
        if std::mem::take(&mut loans.temporary) {
            loans.shared |= bit;
        }
        if is_exclusive {
            uses.exclusive |= bit;
        } else {
            uses.shared |= bit;
        }
        if moves {
            uses.moved |= bit;
        } else if let Some((_, referent)) = self.catalogue.reference(ty) {
            let referent = &self.catalogue[referent];
            if referent.borrows && (is_exclusive || referent.has_cell) {
                uses.changeable |= bit;
            }
            if !held && !referent.borrows {
                return Some(Loans::default());
            }
            if held && access != Access::Value {
                *(if is_exclusive { &mut loans.mutable } else { &mut loans.shared }) |= bit;
            }
        }
        Some(loans)
    }
}

/// How a variable of type `own` gives a value of type `wanted`, if it can.
pub(crate) fn access_for(catalogue: &Catalogue, own: Ty, wanted: Ty) -> Option<Access> {
    match (catalogue.reference(own), catalogue.reference(wanted)) {
        (Some((Mutability::Mutable, had)), Some((_, referent))) if had == referent => Some(Access::Reborrow),
        _ if own == wanted => Some(Access::Value),
        (_, Some((_, referent))) if referent == own => Some(Access::Borrow),
        _ => None,
    }
}

/// Whether it is a reference to something that rustc does not promote to a constant.
pub(crate) fn is_temporary(catalogue: &Catalogue, expr: &Expr) -> bool {
    // Inside another value a slice is written `&[1][..]`, which is a call.
    let is_slice = |part: &Expr| matches!(catalogue.program.types[part.ty], TyKind::Slice(_));
    let holds_slice = || expr.parts[0].parts.iter().any(|part| part.any(&is_slice));
    expr.form == Form::Pointer
        && catalogue.reference(expr.ty).is_some()
        && (!is_constant(catalogue, expr) || holds_slice())
}

fn is_constant(catalogue: &Catalogue, expr: &Expr) -> bool {
    let is_plain = match expr.form {
        Form::Scalar(_) => return true,
        Form::Record(_) => !catalogue[expr.ty].has_drop_glue && !catalogue[expr.ty].has_cell,
        Form::Items => true,
        Form::Repeat(count) => count <= MAX_ITEMS || catalogue[expr.parts[0].ty].is_zero_sized,
        Form::Pointer => catalogue.is_copy(expr.ty),
        Form::Call(_) | Form::Use(..) => false,
    };
    is_plain && expr.parts.iter().all(|part| is_constant(catalogue, part))
}

/// Whether `[item; n]` compiles, with `const { item }` unless it is `Copy`.
pub(crate) fn is_repeatable(catalogue: &Catalogue, item: &Expr) -> bool {
    is_constant(catalogue, item) && (catalogue.is_copy(item.ty) || !item.any(&|part| part.form == Form::Pointer))
}
