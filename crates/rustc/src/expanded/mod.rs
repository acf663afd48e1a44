//! Reads visibility and attributes from the code that `-Zunpretty=expanded,identified` prints.
//! The other dumps lack them.

mod attributes;
mod interface;
mod item;
mod parse;
mod tokens;

pub use attributes::{Attributes, Symbol};
pub use interface::{Import, Interface, read_interface};
pub use item::{Item, imported_names};
use serde::{Deserialize, Serialize};
pub use tokens::{Class, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Module,
    Struct,
    Enum,
    Union,
    Variant,
    Field,
    Trait,
    Impl,
    ExternBlock,
    ExternCrate,
    Alias,
    Function,
    Constant,
    Static,
    /// One name or `*` of a `use`.
    Import,
    Macro,
}

/// From the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    Module,
    /// `pub(super)`
    Parent,
    /// `pub(crate)`, or `pub(in ..)`, which is no wider.
    Crate,
    Public,
}

/// An item, a variant or a field.
#[derive(Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub kind: Kind,
    /// Without `r#`. Empty for an impl or an `extern` block, and a number for the field of a tuple.
    pub name: String,
    pub visibility: Visibility,
    pub attributes: Attributes,
    /// What stands between its braces, unless that is code, in the order of the source.
    pub members: Vec<Declaration>,
    /// The items in its body, and in the constant expressions of its header.
    pub nested: Vec<Declaration>,
    /// Of a `macro_rules!`.
    pub rules: Option<String>,
}

/// The items at the crate's root. Those that we cannot read are left out.
pub fn read(tokens: &Tokens) -> Vec<Declaration> {
    parse::members(tokens, tokens.all())
}

/// rustc keeps a file's `#!/usr/bin/env ..`, and may print it after the few lines that import the prelude.
fn without_shebang(text: &str) -> String {
    let is_shebang = |line: &&str| line.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    match text.lines().take(8).find(is_shebang) {
        Some(shebang) => text.replacen(&format!("{shebang}\n"), "", 1),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use aplomb_ir::generic::Repr;

    fn read(text: &str) -> Vec<Declaration> {
        super::read(&Tokens::new(text).unwrap())
    }

    /// Each name, with `+` if it is public, then its members in braces and its nested items in brackets.
    fn outline(declarations: &[Declaration]) -> String {
        let one = |declaration: &Declaration| {
            let mark = if declaration.visibility == Visibility::Public { "+" } else { "" };
            let (members, nested) = (outline(&declaration.members), outline(&declaration.nested));
            format!("{mark}{}{{{members}}}[{nested}]", declaration.name).replace("{}", "").replace("[]", "")
        };
        declarations.iter().map(one).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn items_are_found_wherever_they_stand() {
        let text = "pub struct A<F: Fn(u8) -> u8, const N: usize = { 1 }>(pub (u8, u8), pub(crate) Map<F, u8>, pub F);
            enum E { X = (1 << 2), Y { y: [u8; { pub const N: usize = 1; N }] } }
            impl T for A<{ 2 }> { pub const unsafe extern \"C\" fn r#fn() { if a < b {} pub static mut S: u8 = 1; } }
            pub use ::a::{self, b as c, d::*};
            unsafe extern \"C\" { pub safe fn abs(); }
            macro_rules! m { () => { pub fn not_yet() {} } }";
        assert_eq!(outline(&read(text)), "+A{+0 1 +2} E{X Y{y}}[+N] {+fn[+S]} +a +c +* {+abs} m");
    }

    #[test]
    fn syntax_that_only_rustc_knows_hides_no_item() {
        let text =
            "fn try() { super let x = builtin # offset_of(A, b); do yeet; f(|| { pub fn async(u8) {} }) } pub mod m {}";
        assert_eq!(outline(&read(text)), "try[+async] +m");
    }

    #[test]
    fn what_is_no_item_adds_none() {
        assert_eq!(outline(&read("extern crate std;\n#!/bin/run it's\npub fn a() {} novel b { fn c() {} }")), "+a");
    }

    #[test]
    fn attributes_count_in_every_spelling() {
        let text = "#[unsafe(no_mangle)] #[allow(\nunused,\n)] fn a() {} fn b() { #![export_name = \"x\"] }
            #[novel] fn c() {} #[doc = \"no_mangle\"] #[rustfmt::skip] fn d() {}";
        let symbols: Vec<_> = read(text).iter().map(|function| function.attributes.symbol).collect();
        assert_eq!(symbols, [Symbol::Certain, Symbol::Certain, Symbol::Possible, Symbol::None]);

        let text = "struct A; #[repr(C)] struct B; #[repr(C)] #[repr(packed)] struct C; #[repr(simd)] struct D;";
        let reprs: Vec<_> = read(text).iter().map(|adt| adt.attributes.repr).collect();
        let c = Repr { is_c: true, ..Repr::default() };
        assert_eq!(reprs, [Some(Repr::default()), Some(c), Some(Repr { packed: Some(1), ..c }), None]);
    }
}
