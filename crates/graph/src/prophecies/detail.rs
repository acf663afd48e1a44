//! What a predicate knows of a sequence or a recursive value. Each choice proves other checks, and costs the solver
//! time, so they are tried one by one.

use super::shapes::Shapes;
use aplomb_ir::{Program, Projection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The length of a sequence; the size of a recursive value and the sums of its fields.
    Plain,
    /// Also the element at one index, which may be any. What holds of it holds of every element.
    Slots,
    /// The least and the greatest value of a field, over all nodes.
    Bounds,
    /// A field's value in the first node, and whether it rises or falls from each node to the next.
    Order,
}

impl Detail {
    /// Those that could prove more than `Plain` does.
    pub fn worth_trying(program: &Program) -> Vec<Detail> {
        let (shapes, reached) = (Shapes::new(program), program.reachable_from(&program.roots));
        let bodies = || reached.iter().map(|&function| &program.functions[function].body);
        let writes_slot = bodies().any(|body| {
            let mut written = body.statements().filter_map(|statement| statement.destination());
            written.any(|place| {
                matches!(place.projections.last(), Some(Projection::Index(_)))
                    && program.integer(program.place_ty(body, place)).is_some()
            })
        });
        let recurs = bodies().flat_map(|body| &body.locals).any(|local| shapes.is_recursive(local.ty));
        let details = [(Detail::Slots, writes_slot), (Detail::Bounds, recurs), (Detail::Order, recurs)];
        details.into_iter().filter(|(_, applies)| *applies).map(|(detail, _)| detail).collect()
    }
}
