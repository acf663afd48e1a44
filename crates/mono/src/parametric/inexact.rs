//! The models whose run is not all that the real function does.

use super::paths::last_segment;
use crate::Mono;
use aplomb_ir::generic::{Item, ItemId, Parent};
use aplomb_ir::parametric::Role;
use aplomb_ir::*;

impl Mono<'_> {
    /// Whether it is better left a function of which only the type is known.
    pub fn is_tabulated(&self, id: ItemId) -> bool {
        let item = &self.library.items[id];
        // These cast pointers, and depend on the platform.
        let is_about_paths = item.origin == Origin::Std && StdItem::at(&item.module) == Some(StdItem::PathModules);
        self.std_item(id) == Some(StdItem::Tabulated) || (is_about_paths && !self.implements_added_member(item))
    }

    fn implements_added_member(&self, item: &Item) -> bool {
        let Parent::Impl(block) = item.parent else { return false };
        let Some(implemented) = &self.library.impls[block].trait_ref else { return false };
        let member = self.library.traits[implemented.id].item(last_segment(&item.name));
        member.and_then(|member| self.std_item(member)).is_some_and(StdItem::is_added_member)
    }

    /// Its role, if what it gives differs from one run of the real code to the next.
    pub fn unspecified_role(&self, id: ItemId, inputs: &[Ty]) -> Option<Role> {
        let item = Some(&self.library.items[id]).filter(|item| item.origin == Origin::Std)?;
        let choice = match self.std_item(id) {
            _ if crate::futures::is_about_coroutines(item) => "`async` code",
            Some(StdItem::LeavesOutItems) => {
                "how many items std takes from an iterator whose length it knows, which this code can tell"
            }
            Some(StdItem::TakesOtherRoute) => "whether std calls an iterator's own `nth` or `find`, or only its `next`",
            Some(StdItem::Comparing) if inputs.last().is_some_and(|&compare| self.changes_state(compare)) => {
                "which elements std compares, which this closure can record"
            }
            _ => {
                let receiver = inputs.first().map(|&ty| self.program.types.pointee(ty).unwrap_or(ty))?;
                return role_of_hashing(self.program.adt(receiver)?, last_segment(&item.name));
            }
        };
        Some(Role::Unsupported(choice.to_owned()))
    }

    /// Whether a call of this closure may change something outside it.
    fn changes_state(&self, ty: Ty) -> bool {
        match self.kind(ty) {
            TyKind::Closure { captures, .. } => captures.iter().any(|&capture| self.changes_state(capture)),
            TyKind::Ref(Mutability::Mutable, target) => match self.kind(*target) {
                TyKind::Closure { .. } | TyKind::FnItem(_) | TyKind::FnPtr { .. } | TyKind::Opaque { .. } => {
                    self.changes_state(*target)
                }
                _ => true,
            },
            _ => self.program.holds_borrows(ty),
        }
    }
}

/// For a method of std that shows a hash, or the order of a hash table.
fn role_of_hashing(receiver: &Adt, method: &str) -> Option<Role> {
    let shows_order = match (receiver.std_item(), method) {
        (Some(StdItem::DefaultHasher), "finish") => return Some(Role::Unspecified("a hash of std's")),
        (Some(StdItem::HashMap | StdItem::HashSet), "retain" | "fmt") => true,
        (_, "next" | "nth" | "fold") => {
            receiver.is_in(StdItem::HashMapModule) || receiver.is_in(StdItem::HashSetModule)
        }
        _ => false,
    };
    // These may run the package's code, which may fail, so a call counts even if its result is not used.
    shows_order.then(|| Role::Unsupported("the order of a hash table, which differs from run to run".to_owned()))
}
