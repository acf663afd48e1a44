//! Names for the variables of a printed program.

use crate::catalogue::Catalogue;
use aplomb_ir::{Ty, source_identifier};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Names(BTreeSet<String>);

impl Names {
    /// `wish` if it is a plain name that is still free, or else one like it.
    pub fn fresh(&mut self, wish: &str) -> String {
        let is_plain = wish.starts_with(|first: char| first.is_ascii_lowercase())
            && wish.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_reserved = source_identifier(wish) != wish || matches!(wish, "self" | "super" | "crate" | "drop");
        let stem = if is_plain && !is_reserved { wish } else { "value" };
        let (mut name, mut number) = (stem.to_string(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}{number}");
        }
        name
    }

    /// `BitReader` gives `bit_reader`.
    pub fn for_type(&mut self, catalogue: &Catalogue, ty: Ty) -> String {
        let adt = catalogue.program.adt(catalogue.referent(ty));
        let mut wish = String::new();
        for character in adt.and_then(|adt| adt.name.rsplit("::").next()).unwrap_or("value").chars() {
            if character.is_ascii_uppercase() && !wish.is_empty() {
                wish.push('_');
            }
            wish.push(character.to_ascii_lowercase());
        }
        self.fresh(&wish)
    }
}
