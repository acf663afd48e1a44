//! Gives a loop one abstraction for each region group of its function, so that their signatures look alike.

use super::*;
use crate::rounds::Direction;

/// Makes the inward ports of one group need the same, so that one abstraction holds them.
pub(super) fn merge_by_group(ports: &mut [Port], groups: &[Option<usize>]) {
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
    /// The region group of the function that a hole leads to, if it leads to one and to nothing else.
    pub(super) fn sole_group(&self, root: Root, lenders: &Lenders) -> Option<usize> {
        let (mut pending, mut seen, mut groups) = (vec![root], BTreeSet::new(), BTreeSet::new());
        while let Some(root) = pending.pop() {
            match root {
                Root::Lender(port) => {
                    groups.insert(lenders.groups[port]);
                }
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
