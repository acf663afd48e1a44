//! Decides which abstractions are fixed, which borrows stay linked to their holes, and which are ports.

use super::*;

impl Overlay<'_, '_, '_> {
    /// For each spot, the loan that each side has there, if every side has one.
    fn loans_at(&self, spot: &Spot) -> Option<Vec<LoanId>> {
        let loan = |side: &Side| match side.state.get(&spot.address)? {
            Value::Borrow(loan, _) | Value::Loan(loan) => Some(*loan),
            _ => None,
        };
        self.sides.iter().map(loan).collect()
    }

    /// Finds the fixed abstractions, and adds their holes to the spots.
    pub(super) fn fix_abstractions(&mut self) -> BTreeSet<AbstractionId> {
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

    pub(super) fn links(&self, fixed: &BTreeSet<AbstractionId>) -> Vec<Link> {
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
    pub(super) fn pin_behind_ports(&mut self, links: &[Link]) -> Step<bool> {
        for (spot, link) in self.spots.clone().into_iter().zip(links) {
            if let (Role::Borrow, Link::Port(_), Some(ty)) = (spot.role, link, spot.ty)
                && self.values(&spot.address.child(0))?.iter().any(Value::has_borrows)
            {
                return self.on_each(|machine| machine.pin_behind(&spot.address, ty)).map(|()| true);
            }
        }
        Ok(false)
    }
}

fn same_in_all(loans: Vec<LoanId>) -> Option<LoanId> {
    loans.iter().all(|&loan| loan == loans[0]).then_some(loans[0])
}
