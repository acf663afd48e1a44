//! Lays the sides over one another, and adjusts them until they have one shape.

use super::*;
use crate::exchange::Wiring;
use crate::protocol::Layout;
use crate::types::Form;

impl Overlay<'_, '_, '_> {
    pub(super) fn lay_over(&mut self, lenders: &Lenders) -> Step {
        (self.spots, self.is_stale) = (Vec::new(), false);
        self.on_each(|machine| machine.collect_garbage())?;
        let held = self.sides.iter().flat_map(|side| side.state.locals.iter()).map(|(local, _)| local);
        let body = self.machine.body;
        let locals = BTreeSet::from_iter(held).into_iter().map(|local| (Root::Local(local), body.locals[local].ty));
        for (root, ty) in locals.chain(lenders.types.iter().enumerate().map(|(at, &ty)| (Root::Lender(at), ty))) {
            self.align(root.into(), ty)?;
        }
        Ok(())
    }

    fn align(&mut self, address: Address, ty: Ty) -> Step {
        let is_bottom = |value: &Value| *value == Value::Bottom;
        if self.is_stale || self.sides.iter().all(|side| side.state.get(&address).is_some_and(is_bottom)) {
            return Ok(());
        }
        let (values, (ty, form)) = (self.values(&address)?, self.machine.context.bare(ty));
        let any = |test: &dyn Fn(&Value) -> bool| values.iter().any(test);
        let is_loan = |value: &Value| matches!(value, Value::Loan(_));
        let is_inert = values.iter().zip(&*self.sides).all(|(value, side)| match value.has_loans() {
            true => is_loan(value) || !side.state.leads_to_borrows(value),
            false => self.machine.is_all_pinned(value, ty),
        });
        let role = if any(&is_bottom) {
            self.is_lossy = true;
            return self.repair(|machine| machine.replace(&address, Value::Bottom).and_then(|it| machine.discard(it)));
        } else if !any(&|value| *value != values[0]) && !values[0].has_loans() && !values[0].has_borrows() {
            Role::Kept(values[0].clone())
        } else if is_inert && !any(&Value::has_loans) && !any(&|value| value.contains(&is_bottom)) {
            Role::Data
        } else if any(&is_loan) && is_inert {
            Role::Hole
        } else if any(&is_loan) {
            return self.repair(|machine| machine.reveal(&address, ty));
        } else if !any(&|value| !matches!(value, Value::Borrow(..))) {
            self.spots.push(Spot { address: address.clone(), role: Role::Borrow, ty: Some(ty) });
            return match self.align(address.child(0), if let Form::Reference(target) = form { target } else { ty }) {
                Err(Stop::Moved(_)) if any(&|value| value.children()[0].has_borrows()) => {
                    self.repair(|machine| machine.pin_behind(&address, ty))
                }
                outcome => outcome,
            };
        } else if let Some(children) = self.common_children(&address, ty, &form)? {
            return children.into_iter().enumerate().try_for_each(|(at, child)| self.align(address.child(at), child));
        } else if is_inert || any(&|value| matches!(value, Value::Plain(_))) && !any(&Value::has_borrows) {
            Role::Hole
        } else if let Some(pinned) = values.iter().find_map(|value| self.machine.pinned_in(value, ty)) {
            return Err(Stop::Moved(Some(pinned)));
        } else {
            return self.repair(|machine| match machine.at(&address)? {
                Value::Borrow(..) => Ok(()),
                _ => machine.flatten(&address, ty),
            });
        };
        self.spots.push(Spot { address, role, ty: Some(ty) });
        Ok(())
    }

    fn repair(&mut self, work: impl FnMut(&mut Machine) -> Step) -> Step {
        self.is_stale = true;
        self.on_each(work)
    }

    /// The types of the children, if all sides can be given one shape.
    fn common_children(&mut self, address: &Address, ty: Ty, form: &Form) -> Step<Option<Vec<Ty>>> {
        if let Form::Record(_) | Form::Reference(_) = form {
            self.on_each(|machine| match *machine.at(address)? {
                Value::Plain(atom) => machine.expand(atom, ty, 0).and_then(|it| machine.replace(address, it)).map(drop),
                _ => Ok(()),
            })?;
        }
        let values = self.values(address)?;
        let Value::Node(shape, children) = &values[0] else { return Ok(None) };
        let agrees =
            |value: &Value| matches!(value, Value::Node(own, parts) if own == shape && parts.len() == children.len());
        Ok(values.iter().all(agrees).then(|| match (shape, form) {
            (Shape::Variant(_, variant), _) => {
                self.machine.context.program.fields(ty, *variant).unwrap_or_default().into()
            }
            (Shape::Put(_), &Form::Sequence(element)) => vec![ty, element],
            (Shape::Items(_), &Form::Sequence(inner)) | (_, &Form::Reference(inner)) => vec![inner; children.len()],
            _ => vec![ty; children.len()],
        }))
    }
}

impl State {
    /// Whether it has borrows, or will have once its loans have ended.
    fn leads_to_borrows(&self, value: &Value) -> bool {
        let lent = |loan| self.get(&self.borrow(loan)?)?.children().first();
        value.has_borrows() || value.loans().into_iter().filter_map(lent).any(|content| self.leads_to_borrows(content))
    }
}

impl Machine<'_, '_> {
    /// Leaves the borrows behind a reference with its lender.
    pub(super) fn pin_behind(&mut self, reference: &Address, ty: Ty) -> Step {
        self.settle(reference)?;
        let value = self.replace(reference, Value::Bottom)?;
        let (loan, atom) = self.lend_plainly(value, ty)?;
        self.replace(reference, Value::borrow(loan, Value::Plain(atom))).map(drop)
    }

    /// If there is a hole at `address`, brings back the borrows that its value has.
    fn reveal(&mut self, address: &Address, ty: Ty) -> Step {
        let Value::Loan(loan) = *self.at(address)? else { return Ok(()) };
        let Some(borrow) =
            self.state.borrow(loan).filter(|at| self.at(at).is_ok_and(|it| it.children()[0].has_borrows()))
        else {
            return self.end_loan(loan);
        };
        self.settle(&borrow)?;
        let Value::Borrow(_, content) = self.replace(&borrow, Value::Bottom)? else { return Err(Stop::Imprecise) };
        let (lent, atom) = self.lend_content(loan, *content, ty, &Layout::Plain, &mut Wiring::new())?;
        self.replace(&borrow, Value::borrow(lent, Value::Plain(atom))).map(drop)
    }
}
