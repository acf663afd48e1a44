//! Turns values with borrows into pure values and back, where they cross a boundary.

use crate::machine::Machine;
use crate::protocol::Layout;
use crate::rounds::{Port, Round};
use crate::state::*;
use crate::stop::{Step, Stop};
use crate::types::Form;
use aplomb_ir::Ty;
use aplomb_pure::{Atom, ListOp, Op, Type};
use std::collections::BTreeMap;

/// The loan that each port stands for, on this side of the boundary.
pub type Wiring = BTreeMap<usize, LoanId>;

/// Where the parts of a final value go.
pub enum Split {
    Ignore,
    Loan(LoanId),
    /// With each part's first value, which stands in if the final value has another shape. No translated code does that.
    Parts(Shape, Vec<(Atom, Split)>),
}

impl Machine<'_, '_> {
    /// The value that a pure one stands for, with a new borrow for each port.
    pub fn receive(&mut self, atom: Atom, ty: Ty, layout: &Layout, wiring: &mut Wiring) -> Step<Value> {
        let (ty, form) = self.context.bare(ty);
        let content = if let Form::Reference(target) = form { target } else { ty };
        Ok(match (layout, form) {
            (Layout::Port(port, inner), _) => {
                let loan = self.loan(self.type_of(atom), self.name_of(atom));
                wiring.insert(*port, loan);
                Value::borrow(loan, self.receive(atom, content, inner, wiring)?)
            }
            (Layout::Pinned(inner), _) => Value::Node(Shape::Pinned, vec![self.receive(atom, content, inner, wiring)?]),
            (Layout::Fields(layouts), Form::Record(fields)) => {
                let mut values = Vec::new();
                for ((index, layout), field) in (0..).zip(layouts).zip(fields) {
                    let part = self.field(atom, 0, index)?;
                    values.push(self.receive(part, field, layout, wiring)?);
                }
                Value::Node(Shape::Variant(self.type_of(atom), 0), values)
            }
            _ => Value::Plain(atom),
        })
    }

    /// The value that a pure one stands for, with a new borrow for each outermost one of its type; and what is left of it.
    pub fn unfold(&mut self, atom: Atom, ty: Ty) -> Step<(Value, Value)> {
        Ok(match self.context.bare(ty) {
            _ if !self.context.holds_borrows(ty) => (Value::Plain(atom), Value::Plain(atom)),
            (ty, Form::Record(_)) => self.unfold_fields(atom, ty, 0)?,
            _ => {
                let loan = self.loan(self.type_of(atom), self.name_of(atom));
                (Value::borrow(loan, Value::Plain(atom)), Value::Loan(loan))
            }
        })
    }

    pub fn unfold_fields(&mut self, atom: Atom, ty: Ty, variant: u32) -> Step<(Value, Value)> {
        let (mut live, mut left) = (Vec::new(), Vec::new());
        for (index, &field) in (0..).zip(self.context.program.fields(ty, variant).ok_or(Stop::Imprecise)?) {
            let (value, rest) = self.field(atom, variant, index).and_then(|part| self.unfold(part, field))?;
            live.push(value);
            left.push(rest);
        }
        let shape = Shape::Variant(self.type_of(atom), variant);
        Ok((Value::Node(shape.clone(), live), Value::Node(shape, left)))
    }

    /// The shape of a record, an enum or a literal sequence, and its parts with their types.
    fn parts(&mut self, value: Value, ty: Ty) -> Step<(Shape, Vec<(Value, Ty)>)> {
        let (ty, form) = self.context.bare(ty);
        match (value, form) {
            (Value::Plain(atom), Form::Record(_)) => self.expand(atom, ty, 0).and_then(|value| self.parts(value, ty)),
            (Value::Node(Shape::Variant(own, variant), values), _) => {
                let fields = self.context.program.fields(ty, variant).ok_or(Stop::Imprecise)?;
                Ok((Shape::Variant(own, variant), values.into_iter().zip(fields.iter().copied()).collect()))
            }
            (Value::Node(shape @ Shape::Items(_), values), Form::Sequence(element)) => {
                Ok((shape, values.into_iter().map(|value| (value, element)).collect()))
            }
            (Value::Node(shape @ Shape::Put(_), values), Form::Sequence(element)) => {
                Ok((shape, values.into_iter().zip([ty, element]).collect()))
            }
            (Value::Bottom | Value::Loan(_), _) => Err(Stop::Imprecise),
            _ => Err(Stop::Moved(Some(ty))),
        }
    }

    /// What a reference holds, pinned or not.
    fn content(value: &mut Value) -> Step<&mut Value> {
        if let Value::Plain(atom) = *value {
            *value = Value::Node(Shape::Pinned, vec![Value::Plain(atom)]);
        }
        value.children_mut().first_mut().ok_or(Stop::Imprecise)
    }

    /// Hands over a value without loans: each port's borrow goes to `wiring`.
    pub fn surrender(&mut self, mut value: Value, ty: Ty, layout: &Layout, wiring: &mut Wiring) -> Step<Atom> {
        match (layout, self.context.bare(ty).1) {
            (Layout::Port(port, inner), _) => {
                let (loan, atom) = self.lend(value, ty, inner, wiring)?;
                wiring.insert(*port, loan);
                Ok(atom)
            }
            (Layout::Pinned(_), _) if matches!(value, Value::Borrow(..)) => Err(Stop::Moved(Some(ty))),
            (Layout::Pinned(inner), Form::Reference(target)) => {
                self.surrender(std::mem::take(Self::content(&mut value)?), target, inner, wiring)
            }
            (Layout::Fields(layouts), _) => {
                let (shape, parts) = self.parts(value, ty)?;
                let each = parts.into_iter().zip(layouts);
                let atoms: Vec<Atom> =
                    each.map(|((part, ty), layout)| self.surrender(part, ty, layout, wiring)).collect::<Step<_>>()?;
                Ok(self.assemble(&shape, &atoms))
            }
            _ => self.term(&value),
        }
    }

    /// [`Machine::lend`], with every borrow behind it pinned.
    pub fn lend_plainly(&mut self, value: Value, ty: Ty) -> Step<(LoanId, Atom)> {
        self.lend(value, ty, &Layout::Plain, &mut Wiring::new())
    }

    /// Makes a reference, an enum or a sequence, without loans, into one borrow of a pure value.
    fn lend(&mut self, value: Value, ty: Ty, inner: &Layout, wiring: &mut Wiring) -> Step<(LoanId, Atom)> {
        match (value, self.context.bare(ty).1) {
            (Value::Borrow(loan, content), Form::Reference(target)) => {
                self.lend_content(loan, *content, target, inner, wiring)
            }
            (Value::Borrow(loan, content), _) => Ok((loan, self.term(&content)?)),
            (value, _) => self.pack_parts(value, ty).and_then(|packed| self.gather(packed)),
        }
    }

    /// The same for a reference that has been taken apart.
    pub fn lend_content(
        &mut self,
        loan: LoanId,
        mut content: Value,
        ty: Ty,
        layout: &Layout,
        wiring: &mut Wiring,
    ) -> Step<(LoanId, Atom)> {
        if matches!(layout, Layout::Plain) && self.is_all_pinned(&content, ty) {
            return Ok((loan, self.term(&content)?));
        }
        let hollowed = self.hollow(&mut content, ty, layout, wiring)?;
        self.give_back(loan, content)?;
        self.gather(hollowed)
    }

    /// One loan, whose final value is split.
    fn gather(&mut self, (atom, split): (Atom, Split)) -> Step<(LoanId, Atom)> {
        let loan = self.loan(self.type_of(atom), self.name_of(atom));
        self.derive(vec![(Value::Loan(loan), self.type_of(atom))], vec![split], |_, finals| Ok(finals.to_vec()))?;
        Ok((loan, atom))
    }

    /// Hands over all the outermost borrows of a value without loans.
    pub fn pack(&mut self, value: Value, ty: Ty) -> Step<(Atom, Split)> {
        match self.context.bare(ty).1 {
            _ if !self.context.holds_borrows(ty) => Ok((self.term(&value)?, Split::Ignore)),
            Form::Record(_) => self.pack_parts(value, ty),
            _ => self.lend_plainly(value, ty).map(|(loan, atom)| (atom, Split::Loan(loan))),
        }
    }

    fn pack_parts(&mut self, value: Value, ty: Ty) -> Step<(Atom, Split)> {
        let (shape, parts) = self.parts(value, ty)?;
        let parts: Vec<(Atom, Split)> = parts.into_iter().map(|(part, ty)| self.pack(part, ty)).collect::<Step<_>>()?;
        let atoms: Vec<Atom> = parts.iter().map(|&(atom, _)| atom).collect();
        Ok((self.assemble(&shape, &atoms), Split::Parts(shape, parts)))
    }

    /// Takes the data out of a value and leaves its borrows, with loans in them. A port's borrow is left as its twin.
    fn hollow(&mut self, value: &mut Value, ty: Ty, layout: &Layout, wiring: &mut Wiring) -> Step<(Atom, Split)> {
        let (atom, around) = match (layout, self.context.bare(ty).1) {
            (Layout::Plain, _) if self.is_all_pinned(value, ty) => (self.term(value)?, None),
            (Layout::Port(port, _), _) => {
                let (loan, atom) = self.lend_plainly(std::mem::take(value), ty)?;
                let twin = self.loan(self.type_of(atom), self.name_of(atom));
                wiring.extend([(*port, loan), (port + 1, twin)]);
                (atom, Some(twin))
            }
            (_, Form::Reference(target)) => {
                let inner = if let Layout::Pinned(inner) = layout { inner } else { layout };
                return self.hollow(Self::content(value)?, target, inner, wiring);
            }
            (_, Form::Record(_)) => {
                let (shape, mut parts) = self.parts(std::mem::take(value), ty)?;
                let mut hollowed = Vec::new();
                for (index, (part, ty)) in parts.iter_mut().enumerate() {
                    let layout = if let Layout::Fields(layouts) = layout { &layouts[index] } else { layout };
                    hollowed.push(self.hollow(part, *ty, layout, wiring)?);
                }
                *value = Value::Node(shape.clone(), parts.into_iter().map(|(part, _)| part).collect());
                let atoms: Vec<Atom> = hollowed.iter().map(|&(atom, _)| atom).collect();
                return Ok((self.assemble(&shape, &atoms), Split::Parts(shape, hollowed)));
            }
            _ => self.lend_plainly(std::mem::take(value), ty).map(|(loan, atom)| (atom, Some(loan)))?,
        };
        let hole = self.loan(self.type_of(atom), None);
        *value = around.map_or(Value::Loan(hole), |loan| Value::borrow(loan, Value::Loan(hole)));
        Ok((atom, Split::Loan(hole)))
    }

    /// Adds an abstraction: from `inputs`, once their loans have ended, `compute` makes one value for each of `splits`.
    pub fn derive(
        &mut self,
        inputs: Vec<(Value, Type)>,
        splits: Vec<Split>,
        compute: impl FnOnce(&mut Self, &[Atom]) -> Step<Vec<Atom>>,
    ) -> Step {
        let mut found = Vec::new();
        let (inputs, types): (Vec<Value>, _) = inputs.into_iter().unzip();
        let function = self.lambda(types, false, |this, finals| {
            let values = compute(this, finals)?;
            splits.iter().zip(values).try_for_each(|(split, value)| this.distribute(split, value, &mut found))?;
            Ok(this.tuple(&found.iter().map(|&(_, atom)| atom).collect::<Vec<_>>()))
        })?;
        if !found.is_empty() {
            self.add_abstraction(Value::Plain(function), inputs, found.into_iter().map(|(loan, _)| loan).collect());
        }
        Ok(())
    }

    fn distribute(&mut self, split: &Split, whole: Atom, found: &mut Vec<(LoanId, Atom)>) -> Step {
        let (shape, parts) = match split {
            Split::Ignore => return Ok(()),
            Split::Loan(loan) => {
                found.push((*loan, whole));
                return Ok(());
            }
            Split::Parts(shape, parts) => (shape, parts),
        };
        for (index, (first, split)) in (0..).zip(parts) {
            let part = match shape {
                Shape::Variant(ty, _) if self.context.module.is_record(ty) => self.field(whole, 0, index)?,
                &Shape::Variant(_, variant) => {
                    self.emit(self.type_of(*first), Op::PayloadOr { variant, index }, &[whole, *first])
                }
                Shape::Put(_) if index == 0 => whole,
                Shape::Put(position) => self.item(ListOp::GetOr, &[whole, *position, *first])?,
                _ => self.item(ListOp::GetOr, &[whole, Atom::usize(index.into()), *first])?,
            };
            self.distribute(split, part, found)?;
        }
        Ok(())
    }

    /// Behind the boundary: what a round gives, once the borrows that it takes are back. The state's lenders are the
    /// inward ports, and `contents` has the type and layout of those that are not plain.
    pub fn serve(
        &mut self,
        round: &Round,
        ports: &[Port],
        contents: &dyn Fn(usize) -> Option<(Ty, Layout)>,
    ) -> Step<Vec<Atom>> {
        let mut parts = Vec::new();
        for &port in &round.gives {
            self.settle(&Root::Lender(port).into()).map_err(|stop| match stop {
                Stop::Entangled(_, outward) => Stop::Entangled(port, outward),
                stop => stop,
            })?;
            let (value, mut wiring) = (std::mem::take(&mut self.state.lenders[port]), Wiring::new());
            parts.push(match contents(port) {
                Some((ty, layout)) => self.surrender(value, ty, &layout, &mut wiring)?,
                None => self.term(&value)?,
            });
            self.state.outside.extend(wiring.into_iter().map(|(nested, loan)| (loan, nested + 1)));
        }
        for next in &round.then {
            let before = self.state.clone();
            parts.push(self.lambda(next.inputs(ports), false, |this, finals| {
                for (port, &value) in next.takes.iter().zip(finals) {
                    let lent = this.state.outside.extract_if(.., |_, own| own == port).next();
                    lent.map_or(Ok(()), |(loan, _)| this.give_back(loan, Value::Plain(value)))?;
                }
                this.serve(next, ports, contents).map(|parts| this.tuple(&parts))
            })?);
            self.state = before;
        }
        Ok(parts)
    }

    /// Before the boundary: takes what a round gives, and leaves an abstraction for each round after it.
    pub fn accept(&mut self, round: &Round, ports: &[Port], parts: &[Atom], wiring: &Wiring) -> Step {
        let (values, functions) = parts.split_at(round.gives.len());
        for (next, &function) in round.then.iter().zip(functions) {
            self.suggest_name(function, &Some("back".into()));
            self.await_round(next, ports, Value::Plain(function), wiring);
        }
        round.gives.iter().zip(values).try_for_each(|(port, &value)| self.give_back(wiring[port], Value::Plain(value)))
    }

    /// The backward function of a later round is lent by this one.
    fn await_round(&mut self, round: &Round, ports: &[Port], function: Value, wiring: &Wiring) {
        let mut borrows: Vec<LoanId> = round.gives.iter().map(|port| wiring[port]).collect();
        for next in &round.then {
            borrows.push(self.loan(next.function(ports), Some("back".into())));
            self.await_round(next, ports, Value::Loan(borrows[borrows.len() - 1]), wiring);
        }
        self.add_abstraction(function, round.takes.iter().map(|port| Value::Loan(wiring[port])).collect(), borrows);
    }
}
