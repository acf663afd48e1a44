//! A plan is a straight-line program of calls to the public API: what the search mutates, runs, shrinks and prints.

use aplomb_ir::Ty;
use serde::{Deserialize, Serialize};

/// A plan has at most this many steps, so that a set of its variables fits a word.
pub(crate) const MAX_STEPS: usize = 32;

/// A longer sequence is only ever a repetition, and is printed as a `Vec` or a `String` where it can be.
pub(crate) const MAX_ITEMS: u64 = 1 << 10;

/// The variable that a step defines. It keeps its number when steps come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Variable(pub u8);

impl Variable {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    /// The answers to `Intrinsic::Any`, in order.
    pub choices: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Step {
    pub variable: Variable,
    pub value: Expr,
    /// Leads from the value to the part that the variable gets. The run ends if a variant is not the one named.
    pub path: Vec<Part>,
    /// The variable's type.
    pub ty: Ty,
    /// How often the step runs. If that is more than once, its variable is not used.
    pub times: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Part {
    pub variant: u32,
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Expr {
    pub ty: Ty,
    pub form: Form,
    pub parts: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Form {
    Scalar(u128),
    /// A literal of this variant, with the parts as fields.
    Record(u32),
    /// An array or slice of the parts, or a `str` of them as characters.
    Items,
    /// As `Items`, with this many copies of the one part.
    Repeat(u64),
    /// A reference to the one part, or a box of it.
    Pointer,
    /// A call of this callable with the parts.
    Call(usize),
    Use(Variable, Access),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Access {
    /// `v`
    Value,
    /// `&v` or `&mut v`
    Borrow,
    /// `&*v` or `&mut *v`
    Reborrow,
}

impl Expr {
    pub fn leaf(ty: Ty, form: Form) -> Expr {
        Expr { ty, form, parts: Vec::new() }
    }

    pub fn scalar(ty: Ty, word: u128) -> Expr {
        Expr::leaf(ty, Form::Scalar(word))
    }

    pub fn word(&self) -> Option<u128> {
        match self.form {
            Form::Scalar(word) => Some(word),
            _ => None,
        }
    }

    /// The number of items, if it is a sequence.
    pub fn length(&self) -> Option<u64> {
        match self.form {
            Form::Items => Some(self.parts.len() as u64),
            Form::Repeat(count) => Some(count),
            _ => None,
        }
    }

    /// Spells a repetition out, if it is short enough.
    pub fn expand(&mut self) -> Option<()> {
        if let Form::Repeat(count) = self.form {
            let item = self.parts.first().filter(|_| count <= MAX_ITEMS)?.clone();
            (self.form, self.parts) = (Form::Items, vec![item; count as usize]);
        }
        Some(())
    }

    /// Visits it and everything in it, outermost first.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.parts.iter().for_each(|part| part.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.parts.iter().any(|part| part.any(test))
    }

    pub fn uses(&self, variable: Variable) -> bool {
        self.any(&|expr| matches!(expr.form, Form::Use(used, _) if used == variable))
    }

    pub fn uses_variables(&self) -> bool {
        self.any(&|expr| matches!(expr.form, Form::Use(..)))
    }

    pub fn size(&self) -> usize {
        1 + self.parts.iter().map(Expr::size).sum::<usize>()
    }

    /// Counts down `skip` over the expressions that pass `test`, in the order of `walk`.
    fn find_mut(&mut self, test: &impl Fn(&Expr) -> bool, skip: &mut usize) -> Option<&mut Expr> {
        if test(self) {
            match skip.checked_sub(1) {
                Some(fewer) => *skip = fewer,
                None => return Some(self),
            }
        }
        self.parts.iter_mut().find_map(|part| part.find_mut(test, skip))
    }
}

impl Step {
    pub fn callable(&self) -> Option<usize> {
        match self.value.form {
            Form::Call(callable) => Some(callable),
            _ => None,
        }
    }
}

impl Plan {
    /// The values of the steps from `first` on, then the choices.
    pub fn roots(&self, first: usize) -> impl Iterator<Item = &Expr> {
        self.steps[first..].iter().map(|step| &step.value).chain(&self.choices)
    }

    pub fn last_callable(&self) -> Option<usize> {
        self.steps.last()?.callable()
    }

    pub fn size(&self) -> usize {
        self.roots(0).map(Expr::size).sum()
    }

    /// How many expressions under [`Plan::roots`] pass `test`.
    pub fn count(&self, first: usize, test: &impl Fn(&Expr) -> bool) -> usize {
        let mut count = 0;
        self.roots(first).for_each(|root| root.walk(&mut |expr| count += usize::from(test(expr))));
        count
    }

    /// The `n`th of those that [`Plan::count`] counts.
    pub fn nth_mut(&mut self, first: usize, test: &impl Fn(&Expr) -> bool, mut n: usize) -> Option<&mut Expr> {
        let mut roots = self.steps[first..].iter_mut().map(|step| &mut step.value).chain(&mut self.choices);
        roots.find_map(|root| root.find_mut(test, &mut n))
    }

    pub fn is_used(&self, variable: Variable) -> bool {
        self.steps.iter().any(|step| step.value.uses(variable))
    }

    /// Removes a step, and those that need its variable.
    pub fn remove(&mut self, position: usize) {
        let variable = self.steps.remove(position).variable;
        while let Some(user) = self.steps.iter().position(|step| step.value.uses(variable)) {
            self.remove(user);
        }
    }

    /// Makes the uses of one variable, from step `first` on, uses of another.
    pub fn rename(&mut self, first: usize, old: Variable, new: Variable) {
        let is_old = |expr: &Expr| matches!(expr.form, Form::Use(used, _) if used == old && old != new);
        while let Some(Expr { form: Form::Use(used, _), .. }) = self.nth_mut(first, &is_old, 0) {
            *used = new;
        }
    }

    pub fn unused_variable(&self) -> Option<Variable> {
        (0..MAX_STEPS as u8).map(Variable).find(|&variable| self.steps.iter().all(|step| step.variable != variable))
    }
}
