//! Ends borrows, which happens only when something is in need of what they hold.
//!
//! ```text
//! let c = slot(&mut g, 3);   g = loan a   {back, loan b → a}   c = borrow b (s1)     let (s1, back) ← slot g 3
//! *c = 7;                    g = loan a   {back, loan b → a}   c = borrow b (7)
//! return g;                  g = s2                            c = ⊥                 let s2 := back 7
//! ```

use crate::machine::Machine;
use crate::state::*;
use crate::stop::{Step, Stop};

impl Machine<'_, '_> {
    /// Fills the hole of a borrow that is gone. Loans inside the value travel with it.
    pub fn give_back(&mut self, loan: LoanId, value: Value) -> Step {
        if let Value::Plain(atom) = value {
            self.suggest_name(atom, &self.loans[loan].name.clone());
        }
        match self.state.hole(loan) {
            Some(hole) if matches!(hole.root, Root::Input(..)) && value.has_borrows() => Err(Stop::Moved(None)),
            Some(hole) => self.replace(&hole, value).map(drop),
            None => self.discard(value),
        }
    }

    /// Lets go of a value, and so ends its outermost borrows.
    pub fn discard(&mut self, value: Value) -> Step {
        if !value.has_borrows() {
            return Ok(());
        }
        // One of its borrows may have left its hole in another.
        let held = self.hold(value);
        while let Some(address) = self.first_borrow(&held) {
            self.return_borrow(&address)?;
        }
        self.state.transit.pop();
        Ok(())
    }

    /// Keeps a value where the end of a loan can reach it.
    pub fn hold(&mut self, value: Value) -> Address {
        self.state.transit.push(value);
        Root::Transit(self.state.transit.len() - 1).into()
    }

    fn first_borrow(&self, address: &Address) -> Option<Address> {
        match self.state.get(address)? {
            Value::Borrow(..) => Some(address.clone()),
            value => self.first_borrow(&address.child(value.children().iter().position(Value::has_borrows)?)),
        }
    }

    fn return_borrow(&mut self, address: &Address) -> Step {
        match self.replace(address, Value::Bottom)? {
            Value::Borrow(loan, content) if !content.loans().contains(&loan) => self.give_back(loan, *content),
            _ => Err(Stop::Imprecise),
        }
    }

    pub fn end_loan(&mut self, loan: LoanId) -> Step {
        if let Some(&port) = self.state.outside.get(&loan) {
            // Whoever asked knows the inward port.
            return Err(Stop::Entangled(port, port));
        }
        match self.state.holder(loan) {
            Some(holder) => self.end_abstraction(holder),
            None => self.return_borrow(&self.state.borrow(loan).ok_or(Stop::Imprecise)?),
        }
    }

    /// Ends every loan in a value.
    pub fn settle(&mut self, address: &Address) -> Step {
        while let Some(&loan) = self.at(address)?.loans().first() {
            self.end_loan(loan)?;
        }
        Ok(())
    }

    fn end_abstraction(&mut self, id: AbstractionId) -> Step {
        // With its borrows set aside, a loan that leads back here finds none, and the cycle is an error.
        let abstraction = self.state.abstractions.get_mut(&id).ok_or(Stop::Imprecise)?;
        let (borrows, count) = (std::mem::take(&mut abstraction.borrows), abstraction.inputs.len());
        (0..count).try_for_each(|at| self.settle(&Root::Input(id, at).into()))?;
        let inputs = self.state.abstractions.remove(&id).ok_or(Stop::Imprecise)?.inputs;
        let inputs: Vec<_> = inputs.iter().map(|input| self.term(input)).collect::<Step<_>>()?;
        let result = self.apply(inputs[0], &inputs[1..])?;
        let values = self.untuple(result, borrows.len())?;
        borrows.into_iter().zip(values).try_for_each(|(loan, value)| self.give_back(loan, Value::Plain(value)))
    }

    /// Ends the abstractions that wait for nothing, and forgets those that nothing waits for.
    pub fn collect_garbage(&mut self) -> Step {
        loop {
            let state = &self.state;
            let find = |test: &dyn Fn(&Abstraction) -> bool| {
                state.abstractions.iter().find(|(_, abstraction)| test(abstraction)).map(|(&id, _)| id)
            };
            if let Some(id) = find(&|it| it.borrows.iter().all(|&loan| state.hole(loan).is_none())) {
                self.state.abstractions.remove(&id);
            } else if let Some(id) = find(&|it| !it.inputs.iter().any(Value::has_loans)) {
                self.end_abstraction(id)?;
            } else {
                return Ok(());
            }
        }
    }
}
