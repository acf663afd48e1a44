//! Reads, moves, borrows and overwrites places, ending the loans in the way and expanding what is not known yet.

use crate::machine::{Machine, Name};
use crate::state::*;
use crate::stop::{Step, Stop, unsupported};
use crate::types::Form;
use aplomb_ir::{Local, Place, Projection, Ty, TyKind};
use aplomb_pure::{Atom, ListOp};

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

/// How far a walk along a place got in the state.
struct Reached {
    address: Address,
    ty: Ty,
    /// How many projections it followed. A read leaves those inside a pure value to the pure program.
    steps: usize,
}

impl Machine<'_, '_> {
    pub fn place_ty(&self, place: &Place) -> Ty {
        self.context.program.place_ty(self.body, place)
    }

    pub fn goes_through(&self, place: &Place, test: impl Fn(&TyKind) -> bool) -> bool {
        let prefix = |length| Place { local: place.local, projections: place.projections[..length].to_vec() };
        (0..place.projections.len()).any(|length| test(&self.context.program.types[self.place_ty(&prefix(length))]))
    }

    /// What a person would call the value in it.
    pub fn place_name(&self, place: &Place) -> Name {
        let program = self.context.program;
        let (mut ty, mut name) = (self.body.locals[place.local].ty, self.body.locals[place.local].name.clone());
        if let (None, Value::Borrow(loan, _)) = (&name, &self.state.locals[place.local]) {
            name = self.loans[*loan].name.clone();
        }
        for &projection in &place.projections {
            match (projection, program.adt(ty)) {
                _ if matches!(self.context.form(ty), Form::Wrapper(_)) => {}
                (Projection::Deref, _) => {}
                (Projection::Field { variant, index }, Some(adt)) => {
                    let field = &adt.variants[variant as usize].fields[index as usize].name;
                    name = field.parse::<u32>().is_err().then(|| field.as_str().into());
                }
                _ => name = None,
            }
            ty = program.project(ty, projection)?;
        }
        name
    }

    fn walk(&mut self, place: &Place, access: Access) -> Step<Reached> {
        if self.goes_through(place, |kind| matches!(kind, TyKind::RawPtr(..))) {
            return unsupported("a read or a write through a raw pointer");
        }
        let root = Root::Local(place.local).into();
        let mut reached = Reached { address: root, ty: self.body.locals[place.local].ty, steps: 0 };
        while let Some(&projection) = place.projections.get(reached.steps) {
            let next = self.context.program.project(reached.ty, projection).ok_or(Stop::Imprecise)?;
            let form = self.context.form(reached.ty);
            let child = match (self.at(&reached.address)?, &form, projection) {
                (_, Form::Wrapper(_), _) => None,
                (&Value::Loan(loan), ..) => {
                    self.end_loan(loan)?;
                    return self.walk(place, access);
                }
                (Value::Plain(_), ..) if access == Access::Read => break,
                (Value::Borrow(..), &Form::Sequence(element), Projection::Index(index))
                    if access == Access::Write && !place.projections[reached.steps..].contains(&Projection::Deref) =>
                {
                    self.single_out(&reached.address, (reached.ty, element), index)?;
                    Some(1)
                }
                (_, Form::Leaf, _) => return unsupported("a write through a shared reference"),
                (Value::Borrow(..) | Value::Node(Shape::Pinned, _), Form::Reference(_), _) => Some(0),
                (Value::Node(Shape::Variant(_, own), _), _, Projection::Field { variant, index })
                    if *own == variant =>
                {
                    Some(index as usize)
                }
                _ => match self.open(&reached.address, reached.ty, projection, access)? {
                    Opened::Again => continue,
                    Opened::Within(position) => {
                        reached.address.path.push(position);
                        continue;
                    }
                    Opened::Child(position) => Some(position),
                },
            };
            reached.address.path.extend(child);
            (reached.ty, reached.steps) = (next, reached.steps + 1);
        }
        Ok(reached)
    }

    /// Takes a step towards a part that the value does not show yet.
    fn open(&mut self, address: &Address, ty: Ty, projection: Projection, access: Access) -> Step<Opened> {
        let value = self.at(address)?.clone();
        let variant = match projection {
            Projection::Index(local) => return self.open_sequence(address, ty, local),
            Projection::Field { variant, .. } => variant,
            Projection::Deref => 0,
        };
        match value {
            Value::Borrow(..) if access == Access::Read => return Ok(Opened::Within(0)),
            Value::Borrow(..) => self.open_bundle(address, ty, variant)?,
            Value::Plain(atom) => {
                let expanded = self.expand(atom, ty, variant)?;
                self.replace(address, expanded)?;
            }
            Value::Bottom
                if access == Access::Write
                    && let Form::Record(fields) = self.context.form(ty) =>
            {
                let fields = fields.into_iter().map(|field| self.dataless(field)).collect::<Step<Vec<_>>>()?;
                let shape = Shape::Variant(self.lower(ty)?, 0);
                self.replace(address, Value::Node(shape, fields.into_iter().map(Option::unwrap_or_default).collect()))?;
            }
            _ => return Err(Stop::Imprecise),
        }
        Ok(Opened::Again)
    }

    /// A pure value, taken apart one level.
    pub fn expand(&mut self, atom: Atom, ty: Ty, variant: u32) -> Step<Value> {
        if let Form::Reference(_) = self.context.form(ty) {
            return Ok(Value::Node(Shape::Pinned, vec![Value::Plain(atom)]));
        }
        let count = self.context.program.fields(ty, variant).ok_or(Stop::Imprecise)?.len() as u32;
        let fields = (0..count).map(|index| self.field(atom, variant, index).map(Value::Plain)).collect::<Step<_>>()?;
        Ok(Value::Node(Shape::Variant(self.type_of(atom), variant), fields))
    }

    /// Turns the borrow of a whole enum into borrows in its fields.
    fn open_bundle(&mut self, address: &Address, ty: Ty, variant: u32) -> Step {
        self.settle(address)?;
        let Value::Borrow(loan, content) = self.replace(address, Value::Bottom)? else { return Err(Stop::Imprecise) };
        let whole = self.term(&content)?;
        let (live, left) = self.unfold_fields(whole, ty, variant)?;
        self.replace(address, live)?;
        self.give_back(loan, left)
    }

    fn open_sequence(&mut self, address: &Address, ty: Ty, index: Local) -> Step<Opened> {
        let position = self.read(&index.into())?;
        let literal = |atom: Atom| if let Atom::Scalar(_, value) = atom { Some(value as usize) } else { None };
        match self.at(address)?.clone() {
            Value::Borrow(..) => return Ok(Opened::Within(0)),
            Value::Node(Shape::Put(own), _) if own == position => return Ok(Opened::Child(1)),
            Value::Node(Shape::Put(own), _) if literal(own).is_some() && literal(position).is_some() => {
                return Ok(Opened::Within(0));
            }
            value if self.has_disjoint_loan(&value) => return Ok(Opened::Within(0)),
            Value::Node(Shape::Items(_), items) if let Some(at) = literal(position).filter(|&at| at < items.len()) => {
                return Ok(Opened::Child(at));
            }
            Value::Plain(list) => {
                let item = self.item(ListOp::Get, &[list, position])?;
                self.replace(address, Value::Node(Shape::Put(position), vec![Value::Plain(list), Value::Plain(item)]))?;
            }
            _ => self.flatten(address, ty)?,
        }
        Ok(Opened::Again)
    }

    /// Whether a part of a sequence is lent to a variable that is still needed. Rust allows that only in a pattern, as
    /// in `[first, rest @ ..]`, and so whatever else is now taken from the sequence lies apart from it.
    pub fn has_disjoint_loan(&self, sequence: &Value) -> bool {
        let Value::Node(Shape::Put(_) | Shape::PutAll(_), parts) = sequence else { return false };
        let live = || self.liveness.before(self.body, self.point.0, self.point.1 + 1).0;
        let mut lent = &parts[1];
        while let Value::Loan(loan) = lent
            && let Some(Address { root: Root::Local(holder), path }) = self.state.borrow(*loan)
            && path.is_empty()
        {
            if live().contains(&holder) {
                return true;
            }
            lent = &self.state.locals[holder].children()[0];
        }
        false
    }

    /// Makes a sequence or an enum one pure value, or one bundle if it has borrows.
    pub fn flatten(&mut self, address: &Address, ty: Ty) -> Step {
        self.settle(address)?;
        let value = self.replace(address, Value::Bottom)?;
        let is_bundle = self.context.holds_borrows(ty) && self.pinned_in(&value, ty).is_none();
        let flat = match is_bundle {
            true => self.lend_plainly(value, ty).map(|(loan, atom)| Value::borrow(loan, Value::Plain(atom)))?,
            false => Value::Plain(self.term(&value)?),
        };
        self.replace(address, flat).map(drop)
    }

    /// The one value of a type such as `()`, which MIR need not assign.
    pub fn dataless(&mut self, ty: Ty) -> Step<Option<Value>> {
        let (ty, Form::Record(fields)) = self.context.bare(ty) else { return Ok(None) };
        let fields = fields.into_iter().map(|field| self.dataless(field)).collect::<Step<Option<Vec<_>>>>()?;
        let shape = Shape::Variant(self.lower(ty)?, 0);
        Ok(fields.map(|fields| Value::Node(shape, fields)))
    }

    /// The value as it is now, with any borrows read through.
    pub fn read(&mut self, place: &Place) -> Step<Atom> {
        if let Some(only) = self.dataless(self.place_ty(place))? {
            return self.snapshot(&only);
        }
        let Reached { address, mut ty, steps } = self.walk(place, Access::Read)?;
        self.settle(&address)?;
        let mut atom = self.snapshot(&self.at(&address)?.clone())?;
        for &projection in &place.projections[steps..] {
            atom = match projection {
                _ if matches!(self.context.form(ty), Form::Wrapper(_)) => atom,
                Projection::Deref => atom,
                Projection::Field { variant, index } => self.field(atom, variant, index)?,
                Projection::Index(index) => {
                    self.read(&index.into()).and_then(|at| self.item(ListOp::Get, &[atom, at]))?
                }
            };
            ty = self.context.program.project(ty, projection).ok_or(Stop::Imprecise)?;
        }
        Ok(atom)
    }

    /// What the state has at a place, without a look inside. `None` if it lies within a pure value.
    pub fn outline(&mut self, place: &Place) -> Step<Option<Value>> {
        let Reached { address, steps, .. } = self.walk(place, Access::Read)?;
        match self.at(&address)? {
            &Value::Loan(loan) => self.end_loan(loan).and_then(|()| self.outline(place)),
            value => Ok((steps == place.projections.len()).then(|| value.clone())),
        }
    }

    /// The address of a place that is about to change. Its value is not a loan.
    pub fn locate(&mut self, place: &Place) -> Step<Address> {
        let address = self.walk(place, Access::Write)?.address;
        match *self.at(&address)? {
            Value::Loan(loan) => self.end_loan(loan).and_then(|()| self.locate(place)),
            _ => Ok(address),
        }
    }

    pub fn borrow(&mut self, place: &Place) -> Step<Value> {
        let (ty, name) = (self.place_ty(place), self.place_name(place));
        let address = self.locate(place)?;
        let loan = self.lower(ty).map(|lowered| self.loan(lowered, name))?;
        let content = match self.replace(&address, Value::Loan(loan))? {
            Value::Bottom => self.dataless(ty)?.unwrap_or_default(),
            content => content,
        };
        Ok(Value::borrow(loan, content))
    }

    /// The type of a pinned borrow that would move with the value.
    pub fn pinned_in(&mut self, value: &Value, ty: Ty) -> Option<Ty> {
        let (ty, form) = self.context.bare(ty);
        match (value, form) {
            _ if !self.context.holds_borrows(ty) => None,
            (Value::Bottom | Value::Borrow(..) | Value::Loan(_), _) => None,
            (Value::Plain(_), Form::Record(fields)) => {
                fields.into_iter().find_map(|field| self.pinned_in(value, field))
            }
            (Value::Node(Shape::Variant(_, variant), values), form) => {
                let fields = self.context.program.fields(ty, *variant)?;
                let inner = values.iter().zip(fields).find_map(|(value, &field)| self.pinned_in(value, field));
                if matches!(form, Form::Enum) { inner.and(Some(ty)) } else { inner }
            }
            (Value::Node(Shape::Items(_), _), _) => None,
            (Value::Node(Shape::Put(_), parts), _) => self.pinned_in(&parts[0], ty),
            _ => Some(ty),
        }
    }

    /// Whether a pure value could stand for it, because no borrow in it can move, and none can be put there.
    pub fn is_all_pinned(&mut self, value: &Value, ty: Ty) -> bool {
        let (ty, form) = self.context.bare(ty);
        match (value, form) {
            _ if !self.context.holds_borrows(ty) => true,
            (Value::Borrow(..) | Value::Loan(_) | Value::Node(Shape::Items(_), _), _) => false,
            (Value::Node(Shape::Pinned, content), Form::Reference(target)) => self.is_all_pinned(&content[0], target),
            (Value::Node(Shape::Put(_), parts), _) => !parts[0].has_borrows(),
            (Value::Node(Shape::Variant(_, variant), values), form) => {
                let fields = self.context.program.fields(ty, *variant).unwrap_or_default();
                values.iter().zip(fields).all(|(value, &field)| self.is_all_pinned(value, field))
                    && !(matches!(form, Form::Enum) && self.pinned_in(value, ty).is_none())
            }
            _ => true,
        }
    }

    /// Ends the loans that hide whether a value's borrows are pinned, and makes sure that none is.
    fn release(&mut self, address: &Address, ty: Ty) -> Step {
        fn outer_loan(value: &Value) -> Option<LoanId> {
            match value {
                Value::Loan(loan) => Some(*loan),
                Value::Node(_, children) => children.iter().find_map(outer_loan),
                _ => None,
            }
        }
        while let Some(loan) = outer_loan(self.at(address)?) {
            self.end_loan(loan)?;
        }
        self.pinned_in(&self.at(address)?.clone(), ty).map_or(Ok(()), |pinned| Err(Stop::Moved(Some(pinned))))
    }

    /// Moves out a value whose type holds borrows.
    pub fn take(&mut self, place: &Place) -> Step<Value> {
        let address = self.locate(place)?;
        self.release(&address, self.place_ty(place))?;
        let value = self.replace(&address, Value::Bottom)?;
        // A sequence keeps a stale copy of an item that has moved out, and no one reads that.
        let mut parent = address;
        if parent.path.pop() == Some(1)
            && let Value::Node(Shape::Put(_), parts) = self.at(&parent)?
        {
            self.replace(&parent, parts[0].clone())?;
        }
        Ok(value)
    }

    /// Stores the last value in transit.
    pub fn write(&mut self, place: &Place) -> Step {
        let ty = self.place_ty(place);
        let address = if place.projections.is_empty() { Root::Local(place.local).into() } else { self.locate(place)? };
        if !place.projections.is_empty() && self.context.holds_borrows(ty) {
            self.release(&address, ty)?;
        }
        let value = self.state.transit.pop().ok_or(Stop::Imprecise)?;
        if let Some(name) = self.body.locals[place.local].name.clone().filter(|_| place.projections.is_empty()) {
            match &value {
                Value::Plain(atom) => self.suggest_name(*atom, &Some(name)),
                Value::Borrow(loan, content) => {
                    self.loans[*loan].name.get_or_insert(name.clone());
                    if let Value::Plain(atom) = **content {
                        self.suggest_name(atom, &Some(name));
                    }
                }
                _ => {}
            }
        } else if let (Value::Plain(atom), Some(Projection::Deref)) = (&value, place.projections.last()) {
            self.suggest_name(*atom, &self.place_name(place));
        }
        let old = self.replace(&address, value)?;
        self.discard(old)
    }
}

enum Opened {
    /// The value has changed.
    Again,
    /// The same projection applies to this child.
    Within(usize),
    /// This child is the part.
    Child(usize),
}
