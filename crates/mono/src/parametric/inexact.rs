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

/// Whether it is better left a function of which only the type is known.
pub fn is_tabulated(item: &Item) -> bool {
    item.origin == Origin::Std && TABULATED.contains(&&*item.name)
}

impl Mono<'_> {
    /// Its role, if what it gives differs from one run of the real code to the next.
    pub fn unspecified_role(&self, item: &Item, inputs: &[Ty]) -> Option<Role> {
        let receiver = inputs.first().map(|&ty| self.program.types.pointee(ty).unwrap_or(ty))?;
        let receiver =
            self.program.adt(receiver).filter(|adt| adt.origin == Origin::Std && item.origin == Origin::Std)?;
        let method = item.name.rsplit("::").next()?;
        let is_hashed = ["std::collections::hash_map::", "std::collections::hash_set::"];
        let is_table = matches!(&*receiver.name, "std::collections::HashMap" | "std::collections::HashSet");
        // These may run the package's code, which may fail, so a call counts even if its result is not used.
        let by_order = || Role::Unsupported("the order of a hash table, which differs from run to run".to_owned());
        match method {
            "finish" if receiver.name == "std::hash::DefaultHasher" => Some(Role::Unspecified("a hash of std's")),
            "next" if is_hashed.iter().any(|module| receiver.name.starts_with(module)) => Some(by_order()),
            "retain" | "fmt" if is_table => Some(by_order()),
            _ => None,
        }
    }
}
