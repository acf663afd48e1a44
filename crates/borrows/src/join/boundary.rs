//! Builds the joined state, and the values that each side passes to it.

use super::merge::merge_by_group;
use super::*;
use crate::exchange::Wiring;
use crate::machine::Name;
use crate::rounds::{Direction, Round};
use aplomb_pure::Type;

impl Overlay<'_, '_, '_> {
    /// The type and the name of the pure value at a spot, or behind its borrow.
    fn describe(&mut self, spot: &Spot) -> Step<(Type, Name)> {
        let values = self.values(&spot.address)?;
        let own_name = |value: &Value| match value {
            Value::Plain(atom) => self.machine.name_of(*atom),
            Value::Borrow(loan, _) | Value::Loan(loan) => self.machine.loans[*loan].name.clone(),
            _ => None,
        };
        let name = match (spot.address.root, &spot.address.path[..]) {
            (Root::Local(local), []) => self.machine.body.locals[local].name.clone(),
            (Root::Local(local), [0]) if let Value::Borrow(loan, _) = self.sides[0].state.locals[local] => {
                self.machine.body.locals[local].name.clone().or(self.machine.loans[loan].name.clone())
            }
            _ => None,
        };
        let name = name.or_else(|| values.iter().find_map(own_name));
        match (spot.ty, &values[0]) {
            (Some(ty), _) => Ok((self.machine.lower(ty)?, name)),
            (None, Value::Loan(loan)) => Ok((self.machine.loans[*loan].ty.clone(), name)),
            (None, _) => Err(Stop::Imprecise),
        }
    }

    /// What lies behind the boundary on one side: its lenders are the inward ports.
    fn behind(&self, side: &Side, ports: &[&Spot], fixed: &BTreeSet<AbstractionId>) -> State {
        let mut state = State { abstractions: side.state.abstractions.clone(), ..State::default() };
        state.abstractions.retain(|id, _| !fixed.contains(id));
        for (port, spot) in ports.iter().enumerate() {
            let value = side.state.get(&spot.address).cloned().unwrap_or_default();
            if let (Role::Borrow, Value::Borrow(loan, _)) = (&spot.role, &value) {
                state.outside.insert(*loan, port);
            }
            state.lenders.push(if spot.role == Role::Hole { value } else { Value::Bottom });
        }
        state
    }

    /// The joined state before its ports have abstractions, its parameters for data, and the loan of each port.
    fn skeleton(
        &mut self,
        spots: &[Spot],
        links: &[Link],
        fixed: &BTreeSet<AbstractionId>,
    ) -> Step<(State, Vec<Var>, Wiring)> {
        let mut state = self.sides[0].state.clone();
        state.abstractions.retain(|id, _| fixed.contains(id));
        let (mut params, mut wiring, mut new_loans) = (Vec::new(), Wiring::new(), Vec::new());
        for (at, (spot, &link)) in spots.iter().zip(links).enumerate() {
            let (ty, name) = if let Role::Kept(_) = spot.role { (Type::unit(), None) } else { self.describe(spot)? };
            let value = state.get_mut(&spot.address).ok_or(Stop::Imprecise)?;
            let loan = match (link, &*value) {
                (Link::None, _) if spot.role == Role::Data => {
                    params.push(self.machine.var(ty, name));
                    *value = Value::Plain(params[params.len() - 1].into());
                    None
                }
                (Link::None, _) => None,
                (Link::Same(loan), _) => Some(loan),
                // A fixed abstraction must not change.
                (Link::Port(_), &Value::Loan(loan)) if spot.ty.is_none() => Some(loan),
                (Link::To(partner), _) if partner < at => new_loans[partner],
                _ => Some(self.machine.loan(ty, name)),
            };
            match (loan, value) {
                (Some(loan), Value::Borrow(own, _)) if spot.role == Role::Borrow => *own = loan,
                (Some(loan), value) => *value = Value::Loan(loan),
                (None, _) => {}
            }
            if let (Link::Port(port), Some(loan)) = (link, loan) {
                wiring.insert(port, loan);
            }
            new_loans.push(loan);
        }
        Ok((state, params, wiring))
    }

    pub(super) fn finish(
        mut self,
        fixed: BTreeSet<AbstractionId>,
        links: Vec<Link>,
        merge: Option<&Lenders>,
    ) -> Step<Joined> {
        let spots = std::mem::take(&mut self.spots);
        let at_ports: Vec<&Spot> =
            spots.iter().zip(&links).filter(|(_, it)| matches!(it, Link::Port(_))).map(|it| it.0).collect();
        let behind: Vec<State> = self.sides.iter().map(|side| self.behind(side, &at_ports, &fixed)).collect();
        let mut ports = Vec::new();
        for (port, spot) in at_ports.iter().enumerate() {
            let needs = || behind.iter().flat_map(|state| state.ports_needed_by(&state.lenders[port])).collect();
            let direction = if spot.role == Role::Hole { Direction::Inward(needs()) } else { Direction::Outward(None) };
            ports.push(Port { ty: self.describe(spot)?.0, direction });
        }
        if let Some(lenders) = merge {
            let groups: Vec<_> =
                at_ports.iter().map(|spot| self.sides[0].state.sole_group(spot.address.root, lenders)).collect();
            merge_by_group(&mut ports, &groups);
        }
        let root = Round::schedule(&ports).ok_or(Stop::Imprecise)?;

        let (state, mut params, wiring) = self.skeleton(&spots, &links, &fixed)?;
        let mut args = Vec::new();
        for (side, behind) in self.sides.iter_mut().zip(behind) {
            args.push(self.machine.on(side, |machine| {
                let data = spots.iter().filter(|spot| spot.role == Role::Data);
                let mut args: Vec<Atom> =
                    data.map(|spot| machine.term(&machine.at(&spot.address)?.clone())).collect::<Step<_>>()?;
                machine.state = behind;
                args.extend(machine.serve(&root, &ports, &|_| None).map_err(|stop| match stop {
                    Stop::Entangled(..) => Stop::Imprecise,
                    stop => stop,
                })?);
                Ok(args)
            })?);
        }

        let parts: Vec<Var> = root.parts(&ports).into_iter().map(|ty| self.machine.var(ty, None)).collect();
        let atoms: Vec<Atom> = parts.iter().map(|&part| part.into()).collect();
        let mut joined = Side { state, lets: Vec::new() };
        self.machine.on(&mut joined, |machine| machine.accept(&root, &ports, &atoms, &wiring))?;
        params.extend(parts);
        Ok(Joined {
            state: joined.state,
            params,
            args,
            outline: Outline { spots, links, fixed, ports },
            is_lossy: self.is_lossy,
        })
    }
}

impl State {
    /// The outward ports that must come back before the loans in a value can end.
    fn ports_needed_by(&self, value: &Value) -> BTreeSet<usize> {
        let (mut pending, mut seen) = (value.loans(), BTreeSet::new());
        let mut ports = BTreeSet::new();
        while let Some(loan) = pending.pop() {
            ports.extend(self.outside.get(&loan));
            if let Some(holder) = self.holder(loan).filter(|&holder| seen.insert(holder)) {
                pending.extend(self.abstractions[&holder].inputs.iter().flat_map(Value::loans));
            }
        }
        ports
    }
}
