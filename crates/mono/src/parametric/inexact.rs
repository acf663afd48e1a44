//! The models whose run is not all that the real function does.

use crate::Mono;
use aplomb_ir::generic::Item;
use aplomb_ir::parametric::Role;
use aplomb_ir::*;

/// These depend on Unicode's tables, of which the models have only a part.
const TABULATED: [&str; 9] = [
    "<char>::is_alphabetic",
    "<char>::is_alphanumeric",
    "<char>::is_lowercase",
    "<char>::is_numeric",
    "<char>::is_uppercase",
    "<char>::to_lowercase",
    "<char>::to_uppercase",
    "<str>::to_lowercase",
    "<str>::to_uppercase",
];

/// The functions by which the models say that std has a choice, and what the choice is.
const CHOICES: [(&str, &str); 2] = [
    ("::leaves_out_items", "how many items std takes from an iterator whose length it knows, which this code can tell"),
    ("::takes_other_route", "whether std calls an iterator's own `nth` or `find`, or only its `next`"),
];

/// The methods of slices that call their last argument as often as std likes, and on what it likes.
const COMPARING: [&str; 7] = [
    "sort_by",
    "sort_by_key",
    "sort_unstable_by",
    "sort_unstable_by_key",
    "binary_search_by",
    "binary_search_by_key",
    "partition_point",
];

/// Whether it is better left a function of which only the type is known.
pub fn is_tabulated(item: &Item) -> bool {
    item.origin == Origin::Std && TABULATED.contains(&&*item.name)
}

impl Mono<'_> {
    /// Its role, if what it gives differs from one run of the real code to the next.
    pub fn unspecified_role(&self, item: &Item, inputs: &[Ty]) -> Option<Role> {
        if item.origin != Origin::Std {
            return None;
        }
        if crate::futures::is_about_coroutines(item) {
            return Some(Role::Unsupported("`async` code".to_owned()));
        }
        if let Some((_, choice)) = CHOICES.iter().find(|(name, _)| item.name.ends_with(name)) {
            return Some(Role::Unsupported((*choice).to_owned()));
        }
        let method = item.name.rsplit("::").next()?;
        if COMPARING.contains(&method) && inputs.last().is_some_and(|&compare| self.changes_state(compare)) {
            return Some(Role::Unsupported("which elements std compares, which this closure can record".to_owned()));
        }
        let receiver = inputs.first().map(|&ty| self.program.types.pointee(ty).unwrap_or(ty))?;
        let receiver = self.program.adt(receiver).filter(|adt| adt.origin == Origin::Std)?;
        let is_hashed = ["std::collections::hash_map::", "std::collections::hash_set::"];
        let is_table = matches!(&*receiver.name, "std::collections::HashMap" | "std::collections::HashSet");
        // These may run the package's code, which may fail, so a call counts even if its result is not used.
        let by_order = || Role::Unsupported("the order of a hash table, which differs from run to run".to_owned());
        match method {
            "finish" if receiver.name == "std::hash::DefaultHasher" => Some(Role::Unspecified("a hash of std's")),
            "next" | "nth" | "fold" if is_hashed.iter().any(|module| receiver.name.starts_with(module)) => {
                Some(by_order())
            }
            "retain" | "fmt" if is_table => Some(by_order()),
            _ => None,
        }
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
