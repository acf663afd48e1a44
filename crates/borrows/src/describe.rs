//! A state as text, for people who want to see why a loop's signature came out as it did.

use crate::machine::Machine;
use crate::protocol::Protocol;
use crate::state::*;
use indexmap::IndexSet;

struct Writer<'a, 'm, 'p> {
    machine: &'a Machine<'m, 'p>,
    /// In the order of their first mention.
    loans: IndexSet<LoanId>,
}

impl Machine<'_, '_> {
    /// One line for each variable that borrows or lends, each borrow of the caller's, and each abstraction.
    pub fn describe_state(&self, state: &State, protocol: &Protocol) -> String {
        let mut writer = Writer { machine: self, loans: IndexSet::new() };
        let name = |local: aplomb_ir::Local| {
            self.body.locals[local].name.as_deref().map_or(format!("_{}", local.index()), str::to_owned)
        };
        let mut lines = Vec::new();
        for (site, value) in protocol.sites.iter().zip(&state.lenders).filter(|(_, value)| value.has_loans()) {
            lines.push(format!("the caller's {} = {}", name(site.place.local), writer.value(value)));
        }
        for (local, value) in state.locals.iter().filter(|(_, it)| it.has_loans() || it.has_borrows()) {
            lines.push(format!("{} = {}", name(local), writer.value(value)));
        }
        for abstraction in state.abstractions.values() {
            let awaited: Vec<LoanId> = abstraction.inputs.iter().flat_map(Value::loans).collect();
            lines.push(format!(
                "abstraction: {} back after {}",
                writer.loans(&abstraction.borrows),
                writer.loans(&awaited)
            ));
        }
        lines.join("\n")
    }
}

impl Writer<'_, '_, '_> {
    fn loans(&mut self, loans: &[LoanId]) -> String {
        loans.iter().map(|&loan| format!("#{}", self.loans.insert_full(loan).0 + 1)).collect::<Vec<_>>().join(", ")
    }

    fn value(&mut self, value: &Value) -> String {
        let children: Vec<String> = value.children().iter().map(|child| self.value(child)).collect();
        match value {
            Value::Bottom => "⊥".to_owned(),
            Value::Plain(_) => "_".to_owned(),
            Value::Loan(loan) => format!("loan {}", self.loans(&[*loan])),
            Value::Borrow(loan, _) => format!("borrow {} of {}", self.loans(&[*loan]), children[0]),
            Value::Node(Shape::Pinned, _) => format!("&mut {}", children[0]),
            Value::Node(Shape::Variant(ty, variant), _) => {
                let data = self.machine.context.module.data_of(ty);
                format!("{}({})", data.map_or("", |data| &data.variants[*variant as usize].name), children.join(", "))
            }
            Value::Node(..) => format!("[{}]", children.join(", ")),
        }
    }
}
