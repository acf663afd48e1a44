//! Finds one state that covers several, and the pure values that take each of them there.
//!
//! The states are laid over one another. Where they hold different data, the joined state has a parameter. A borrow and
//! its hole that lie at the same two places in every state stay linked. Every other borrow and hole is a port, and
//! whatever lies between those, differently in each state, is reduced and collapsed to backward functions, just as the
//! body of a function is:
//!
//! ```text
//! if c { p = &mut x }      x = loan a   y = 2        p = borrow a (1)        gives (1, fun v => (v, 2))
//! else { p = &mut y }      x = 1        y = loan b   p = borrow b (2)        gives (2, fun v => (1, v))
//! joined                   x = loan i   y = loan j   p = borrow o (s)        {back, loan o → i, j}
//! ```
//!
//! An abstraction that all the states have alike is *fixed*, and kept as it is.

use crate::exchange::Wiring;
use crate::machine::{Machine, Name};
use crate::rounds::{Direction, Port, Round};
use crate::state::*;
use crate::stop::{Step, Stop};
use crate::types::Form;
use aplomb_ir::Ty;
use aplomb_pure::{Atom, Expr, Type, Var};
use std::collections::BTreeSet;

/// A state, with the code that has led to it since the last branch.
#[derive(Clone, Default)]
pub struct Side {
    pub state: State,
    pub lets: Vec<(Var, Expr)>,
}

pub struct Joined {
    pub state: State,
    pub params: Vec<Var>,
    /// For each side.
    pub args: Vec<Vec<Atom>>,
    pub outline: Outline,
    /// Whether it has given up a value that only some sides had.
    pub is_lossy: bool,
}

/// A joined state but for the names of what is new in it.
#[derive(PartialEq)]
pub struct Outline {
    spots: Vec<Spot>,
    links: Vec<Link>,
    fixed: BTreeSet<AbstractionId>,
    pub ports: Vec<Port>,
}

/// The type of each lender of the function, and its region group.
pub struct Lenders {
    pub types: Vec<Ty>,
    pub groups: Vec<usize>,
}

#[derive(Clone, PartialEq)]
struct Spot {
    address: Address,
    role: Role,
    /// Absent inside an abstraction.
    ty: Option<Ty>,
}

#[derive(Clone, PartialEq)]
enum Role {
    Kept(Value),
    Data,
    Borrow,
    /// Some side has a loan here, or further in.
    Hole,
}

/// What becomes of a spot.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    None,
    /// Every side has this loan there, and it stays.
    Same(LoanId),
    /// It is linked to the spot with this number.
    To(usize),
    Port(usize),
    /// A borrow whose lender no side reads again.
    Orphan,
}

/// How often the sides may be adjusted before they fit.
const MAX_REPAIRS: usize = 200;

struct Overlay<'a, 'm, 'p> {
    machine: &'a mut Machine<'m, 'p>,
    sides: &'a mut [Side],
    spots: Vec<Spot>,
    /// Whether a side has changed in a way that may show elsewhere.
    is_stale: bool,
    is_lossy: bool,
}

impl Machine<'_, '_> {
    pub fn on<T>(&mut self, side: &mut Side, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let swap = |this: &mut Self, side: &mut Side| {
            std::mem::swap(&mut this.state, &mut side.state);
            std::mem::swap(&mut this.lets, &mut side.lets);
        };
        swap(self, side);
        let result = work(self);
        swap(self, side);
        result
    }

    /// With `merges`, the borrows that lead to one region group of the function end together.
    pub fn join(&mut self, sides: &mut [Side], lenders: &Lenders, merges: bool) -> Step<Joined> {
        let mut overlay = Overlay { machine: self, sides, spots: Vec::new(), is_stale: false, is_lossy: false };
        for _ in 0..MAX_REPAIRS {
            overlay.lay_over(lenders)?;
            if !overlay.is_stale {
                let fixed = overlay.fix_abstractions();
                let links = overlay.links(&fixed);
                if !overlay.pin_behind_ports(&links)? {
                    return overlay.finish(fixed, links, merges.then_some(lenders));
                }
            }
        }
        Err(Stop::Imprecise)
    }
}

impl Overlay<'_, '_, '_> {
    fn values(&self, address: &Address) -> Step<Vec<Value>> {
        self.sides.iter().map(|side| side.state.get(address).cloned().ok_or(Stop::Imprecise)).collect()
    }

    fn on_each(&mut self, mut work: impl FnMut(&mut Machine) -> Step) -> Step {
        self.sides.iter_mut().try_for_each(|side| self.machine.on(side, |machine| work(machine)))
    }

    fn lay_over(&mut self, lenders: &Lenders) -> Step {
        (self.spots, self.is_stale) = (Vec::new(), false);
        self.on_each(|machine| machine.collect_garbage())?;
        let locals = self.machine.body.locals.iter_enumerated().map(|(local, decl)| (Root::Local(local), decl.ty));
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

    /// For each spot, the loan that each side has there, if every side has one.
    fn loans_at(&self, spot: &Spot) -> Option<Vec<LoanId>> {
        let loan = |side: &Side| match side.state.get(&spot.address)? {
            Value::Borrow(loan, _) | Value::Loan(loan) => Some(*loan),
            _ => None,
        };
        self.sides.iter().map(loan).collect()
    }

    /// Finds the fixed abstractions, and adds their holes to the spots.
    fn fix_abstractions(&mut self) -> BTreeSet<AbstractionId> {
        let first = &self.sides[0].state;
        let is_alike = |&id: &AbstractionId| {
            self.sides.iter().all(|side| side.state.abstractions.get(&id) == first.abstractions.get(&id))
        };
        let mut fixed: BTreeSet<AbstractionId> = first.abstractions.keys().copied().filter(is_alike).collect();
        let holes = self.spots.iter().filter(|spot| spot.role == Role::Hole).filter_map(|spot| self.loans_at(spot));
        let shared: Vec<LoanId> = holes.filter_map(same_in_all).collect();
        loop {
            let is_anchored = |&loan: &LoanId| {
                let is_fixed = |hole: Address| matches!(hole.root, Root::Input(id, _) if fixed.contains(&id));
                shared.contains(&loan) || self.sides.iter().all(|side| side.state.hole(loan).is_none_or(is_fixed))
            };
            let Some(&loose) = fixed.iter().find(|id| !first.abstractions[id].borrows.iter().all(is_anchored)) else {
                break;
            };
            fixed.remove(&loose);
        }
        let loans = fixed.iter().flat_map(|id| &first.abstractions[id].inputs).flat_map(Value::loans);
        self.spots.extend(loans.filter_map(|loan| first.hole(loan)).map(|address| Spot {
            address,
            role: Role::Hole,
            ty: None,
        }));
        fixed
    }

    fn links(&self, fixed: &BTreeSet<AbstractionId>) -> Vec<Link> {
        let loans: Vec<_> = self.spots.iter().map(|spot| self.loans_at(spot)).collect();
        let mut ports = 0..;
        let has_hole = |(&loan, side): (&LoanId, &Side)| side.state.hole(loan).is_some();
        let link = |(at, spot): (usize, &Spot)| {
            let is_partner = |other: usize| other != at && loans[at].is_some() && loans[other] == loans[at];
            let is_held = |loan| self.sides[0].state.holder(loan).is_some_and(|id| fixed.contains(&id));
            match (loans[at].clone().and_then(same_in_all), (0..loans.len()).find(|&other| is_partner(other))) {
                _ if !matches!(spot.role, Role::Borrow | Role::Hole) => Link::None,
                (Some(loan), partner) if partner.is_some() || is_held(loan) => Link::Same(loan),
                (_, Some(partner)) => Link::To(partner),
                _ if spot.role == Role::Borrow && !loans[at].iter().flatten().zip(&*self.sides).any(has_hole) => {
                    Link::Orphan
                }
                (_, None) => ports.next().map_or(Link::None, Link::Port),
            }
        };
        self.spots.iter().enumerate().map(link).collect()
    }

    /// A port carries a pure value, so the borrows behind one must stay in place. Returns whether any had to be pinned.
    fn pin_behind_ports(&mut self, links: &[Link]) -> Step<bool> {
        for (spot, link) in self.spots.clone().into_iter().zip(links) {
            if let (Role::Borrow, Link::Port(_), Some(ty)) = (spot.role, link, spot.ty)
                && self.values(&spot.address.child(0))?.iter().any(Value::has_borrows)
            {
                return self.on_each(|machine| machine.pin_behind(&spot.address, ty)).map(|()| true);
            }
        }
        Ok(false)
    }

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

    fn finish(mut self, fixed: BTreeSet<AbstractionId>, links: Vec<Link>, merge: Option<&Lenders>) -> Step<Joined> {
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

        let mut state = self.sides[0].state.clone();
        state.abstractions.retain(|id, _| fixed.contains(id));
        let (mut params, mut wiring, mut new_loans) = (Vec::new(), Wiring::new(), Vec::new());
        for (at, (spot, &link)) in spots.iter().zip(&links).enumerate() {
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
            wiring.extend(if let Link::Port(port) = link { Some(port).zip(loan) } else { None });
            new_loans.push(loan);
        }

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

fn same_in_all(loans: Vec<LoanId>) -> Option<LoanId> {
    loans.iter().all(|&loan| loan == loans[0]).then_some(loans[0])
}

/// Makes the inward ports of one group need the same, so that one abstraction holds them.
fn merge_by_group(ports: &mut [Port], groups: &[Option<usize>]) {
    let needs =
        |port: &Port| if let Direction::Inward(needs) = &port.direction { needs.clone() } else { BTreeSet::new() };
    let before: Vec<BTreeSet<usize>> = ports.iter().map(needs).collect();
    for (port, group) in ports.iter_mut().zip(groups).filter(|(_, group)| group.is_some()) {
        if let Direction::Inward(needs) = &mut port.direction
            && !needs.is_empty()
        {
            needs.extend(before.iter().zip(groups).filter(|(_, own)| *own == group).flat_map(|(needs, _)| needs));
        }
    }
}

impl State {
    /// Whether it has borrows, or will have once its loans have ended.
    fn leads_to_borrows(&self, value: &Value) -> bool {
        let lent = |loan| self.get(&self.borrow(loan)?)?.children().first();
        value.has_borrows() || value.loans().into_iter().filter_map(lent).any(|content| self.leads_to_borrows(content))
    }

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

    /// The region group of the function that a hole leads to, if it leads to one and to nothing else.
    fn sole_group(&self, root: Root, lenders: &Lenders) -> Option<usize> {
        let (mut pending, mut seen, mut groups) = (vec![root], BTreeSet::new(), BTreeSet::new());
        while let Some(root) = pending.pop() {
            match root {
                Root::Lender(port) => _ = groups.insert(lenders.groups[port]),
                Root::Input(id, _) if seen.insert(id) => {
                    pending
                        .extend(self.abstractions[&id].borrows.iter().filter_map(|&loan| Some(self.hole(loan)?.root)));
                }
                Root::Input(..) => {}
                Root::Local(_) | Root::Transit(_) => return None,
            }
        }
        groups.first().copied().filter(|_| groups.len() == 1)
    }
}

impl Machine<'_, '_> {
    /// Leaves the borrows behind a reference with its lender.
    fn pin_behind(&mut self, reference: &Address, ty: Ty) -> Step {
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
        let (lent, atom) =
            self.lend_content(loan, *content, ty, &crate::protocol::Layout::Plain, &mut Wiring::new())?;
        self.replace(&borrow, Value::borrow(lent, Value::Plain(atom))).map(drop)
    }
}
