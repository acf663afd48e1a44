//! The ways in which a library hands a value to its client.

use super::generate::{Needs, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    /// As much of its type as can be named.
    Returned,
    Opaque,
    Object,
    /// As the item of an iterator.
    Item,
    Field,
    /// Behind a `Deref`.
    Target,
    /// From a trait's method, on one of std's types.
    TraitMethod,
    /// From a conversion that the client finds by inference.
    Conversion,
    OutParameter,
    Callback,
    /// To a generic method of the client's own impl.
    Visitor,
    /// From a function pointer in a static.
    Static,
    /// Inside a generic struct, whose inherent method calls it.
    GenericHandle,
    /// Inside a struct's private `dyn` field, which an inherent method calls.
    ObjectHandle,
}

pub const EXITS: [Exit; 14] = [
    Exit::Returned,
    Exit::Opaque,
    Exit::Object,
    Exit::Item,
    Exit::Field,
    Exit::Target,
    Exit::TraitMethod,
    Exit::Conversion,
    Exit::OutParameter,
    Exit::Callback,
    Exit::Visitor,
    Exit::Static,
    Exit::GenericHandle,
    Exit::ObjectHandle,
];

impl Exit {
    pub fn needs(self) -> Needs {
        use Exit::*;
        Needs {
            is_dyn: matches!(self, Object | Target | Conversion | OutParameter | Callback | Static | ObjectHandle),
            is_foreign: false,
            is_public: self != ObjectHandle,
            is_exported: !matches!(self, GenericHandle | ObjectHandle),
        }
    }

    /// The items of `module`, those among them that the client names, and the client's statements.
    pub fn write(self, value: &Value, module: &str) -> (String, &'static [&'static str], String) {
        let Value { expression: made, ty, bound, .. } = value;
        let (object, call) = (format!("Box<dyn {bound}>"), |reference: &str| value.call_on(reference));
        let get = format!("{module}::get");
        let (items, client) = match self {
            Exit::Returned => (format!("pub fn get() -> {ty} {{ {made} }}"), call(&format!("&{get}()"))),
            Exit::Opaque => (format!("pub fn get() -> impl {bound} {{ {made} }}"), call(&format!("&{get}()"))),
            Exit::Object => (format!("pub fn get() -> {object} {{ Box::new({made}) }}"), call(&format!("&*{get}()"))),
            Exit::Item => (
                format!("pub fn get() -> impl Iterator<Item = {ty}> {{ std::iter::repeat_with(|| {made}) }}"),
                call(&format!("&{get}().next().unwrap()")),
            ),
            Exit::Field => (
                format!("pub struct Out<V> {{ pub it: V }} pub fn get() -> Out<{ty}> {{ Out {{ it: {made} }} }}"),
                call(&format!("&{get}().it")),
            ),
            Exit::Target => (
                format!(
                    "pub struct Out({object}); pub fn get() -> Out {{ Out(Box::new({made})) }}\n\
                     impl std::ops::Deref for Out {{ type Target = dyn {bound}; \
                     fn deref(&self) -> &Self::Target {{ &*self.0 }} }}"
                ),
                call(&format!("&*{get}()")),
            ),
            Exit::TraitMethod => (
                format!(
                    "pub trait Source {{ fn get() -> impl {bound}; }}\n\
                     impl Source for u8 {{ fn get() -> impl {bound} {{ {made} }} }}"
                ),
                call(&format!("&<u8 as {module}::Source>::get()")),
            ),
            Exit::Conversion => (
                format!(
                    "pub struct Out(pub {object}); pub fn get(out: Out) -> Out {{ out }}\n\
                     impl From<()> for Out {{ fn from(_: ()) -> Out {{ Out(Box::new({made})) }} }}"
                ),
                call(&format!("&*{get}(().into()).0")),
            ),
            Exit::OutParameter => (
                format!("pub fn get(out: &mut Option<{object}>) {{ *out = Some(Box::new({made})); }}"),
                format!("let mut out = None; {get}(&mut out); {}", call("&*out.unwrap()")),
            ),
            Exit::Callback => (
                format!("pub fn get(back: impl FnOnce(&dyn {bound}) -> u8) -> u8 {{ back(&{made}) }}"),
                format!("{get}(|it| {})", call("it")),
            ),
            Exit::Visitor => (
                format!(
                    "pub trait Visitor {{ fn visit<V: {bound}>(self, it: V) -> u8; }}\n\
                     pub fn get(visitor: impl Visitor) -> u8 {{ visitor.visit({made}) }}"
                ),
                format!(
                    "struct Mine(In); impl {module}::Visitor for Mine {{ \
                     fn visit<V: {bound}>(self, it: V) -> u8 {{ let x = self.0; {} }} }}\n{get}(Mine(x))",
                    call("&it")
                ),
            ),
            Exit::Static => {
                (format!("pub static get: fn() -> {object} = || Box::new({made});"), call(&format!("&*{get}()")))
            }
            Exit::GenericHandle => (
                format!(
                    "pub struct Out<V>(V); pub fn get() -> Out<{ty}> {{ Out({made}) }}\n\
                     impl<V: {bound}> Out<V> {{ pub fn run(&self, x: In) -> u8 {{ {} }} }}",
                    call("&self.0")
                ),
                format!("{get}().run(x)"),
            ),
            Exit::ObjectHandle => (
                format!(
                    "pub struct Out({object}); pub fn get() -> Out {{ Out(Box::new({made})) }}\n\
                     impl Out {{ pub fn run(&self, x: In) -> u8 {{ {} }} }}",
                    call("&*self.0")
                ),
                format!("{get}().run(x)"),
            ),
        };
        let names: &[&str] = match self {
            Exit::TraitMethod => &["Source"],
            Exit::Visitor => &["get", "Visitor"],
            _ => &["get"],
        };
        (items, names, client)
    }
}
