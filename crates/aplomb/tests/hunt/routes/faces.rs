//! The traits through which a value on a route is called. Unless it is one of std's, the trait is named `T`.

use super::holders::Wrapper;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    Required,
    /// A provided method calls the required one.
    Provided,
    Overridden,
    /// The body is that of a provided method.
    Inherited,
    /// A safe provided method calls an `unsafe` required one.
    Unsafe,
    Blanket,
    Sealed,
    GenericTrait,
    GenericMethod,
    /// The body is in a conversion to an associated type.
    Associated,
    /// The body runs when a returned iterator advances.
    Lazy,
    /// The body runs when a returned value is dropped.
    Guard,
    Equality,
    Index,
}

pub const FACES: [Face; 14] = [
    Face::Required,
    Face::Provided,
    Face::Overridden,
    Face::Inherited,
    Face::Unsafe,
    Face::Blanket,
    Face::Sealed,
    Face::GenericTrait,
    Face::GenericMethod,
    Face::Associated,
    Face::Lazy,
    Face::Guard,
    Face::Equality,
    Face::Index,
];

pub struct Parts {
    /// The items of the trait's module.
    pub traits: String,
    /// Items for the module of `W`.
    pub impls: String,
    pub bound: String,
    pub call: String,
}

impl Face {
    pub fn is_dyn(self) -> bool {
        !matches!(self, Face::GenericMethod | Face::Associated)
    }

    /// Whether the body may use the fields of `W`.
    pub fn has_self(self) -> bool {
        !matches!(self, Face::Inherited | Face::Associated | Face::Lazy | Face::Guard)
    }

    pub fn write(self, module: &str, wrapper: &Wrapper) -> Parts {
        let (step, raw) = ("fn step(&self, x: In) -> u8", "fn raw(&self, x: In) -> u8");
        let (own, base, body) = (format!("{module}::T"), format!("{module}::Base"), &wrapper.body);
        let implement = |name: &str, items: &str| format!("{} {{ {items} }}", wrapper.header.replace("TRAIT", name));
        let method = |name: &str, signature: &str| implement(name, &format!("{signature} {{ {body} }}"));
        let (mut bound, mut call) = (own.clone(), format!("{own}::step(SELF, x)"));
        let (traits, impls) = match self {
            Face::Required => (format!("pub trait T {{ {step}; }}"), method(&own, step)),
            Face::Provided => (format!("pub trait T {{ {raw}; {step} {{ self.raw(x) }} }}"), method(&own, raw)),
            Face::Overridden => (format!("pub trait T {{ {step} {{ x.0 }} }}"), method(&own, step)),
            Face::Inherited => (format!("pub trait T {{ {step} {{ {body} }} }}"), implement(&own, "")),
            Face::Unsafe => (
                format!("pub trait T {{ unsafe {raw}; {step} {{ unsafe {{ self.raw(x) }} }} }}"),
                method(&own, &format!("unsafe {raw}")),
            ),
            Face::Blanket => (
                format!(
                    "pub trait Base {{ {raw}; }} pub trait T {{ {step}; }}\n\
                     impl<B: Base + ?Sized> T for B {{ {step} {{ self.raw(x) }} }}"
                ),
                method(&base, raw),
            ),
            Face::Sealed => (
                format!("pub trait Base {{ {raw}; }} pub trait T: Base {{ {step} {{ self.raw(x) }} }}"),
                method(&base, raw) + &implement(&own, ""),
            ),
            Face::GenericTrait => {
                bound = format!("{own}<In>");
                ("pub trait T<A> { fn step(&self, x: A) -> u8; }".to_owned(), method(&bound, step))
            }
            Face::GenericMethod => {
                let step = "fn step<A: Into<In>>(&self, x: A) -> u8";
                let items = format!("{step} {{ let x: In = x.into(); {body} }}");
                (format!("pub trait T {{ {step}; }}"), implement(&own, &items))
            }
            Face::Associated => (
                format!("pub trait T {{ type Key: From<In>; {step} {{ Self::Key::from(x); 0 }} }}"),
                format!(
                    "pub struct Key(u8); impl From<In> for Key {{ fn from(x: In) -> Key {{ Key({{ {body} }}) }} }}\n"
                ) + &implement(&own, "type Key = Key;"),
            ),
            Face::Lazy => {
                let step = "fn step(&self, x: In) -> Box<dyn Iterator<Item = u8>>";
                call += ".next().unwrap_or(0)";
                let items = format!("{step} {{ Box::new(std::iter::once(x).map(|x: In| {{ {body} }})) }}");
                (format!("pub trait T {{ {step}; }}"), implement(&own, &items))
            }
            Face::Guard => {
                let step = "fn step(&self, x: In) -> Box<dyn Send>";
                call = format!("{{ drop({call}); 0u8 }}");
                let drop = format!("fn drop(&mut self) {{ let x = self.0; let _: u8 = {{ {body} }}; }}");
                let items = format!("{step} {{ Box::new(Guard(x)) }}");
                let guard = format!("struct Guard(In); impl Drop for Guard {{ {drop} }}\n");
                (format!("pub trait T {{ {step}; }}"), guard + &implement(&own, &items))
            }
            Face::Equality => {
                (bound, call) = ("PartialEq<In>".to_owned(), "u8::from(PartialEq::ne(SELF, &x))".to_owned());
                let items = format!("fn eq(&self, &x: &In) -> bool {{ let it: u8 = {{ {body} }}; it == 1 }}");
                (String::new(), implement(&bound, &items))
            }
            Face::Index => {
                bound = "std::ops::Index<In, Output = u8>".to_owned();
                call = "*std::ops::Index::index(SELF, x)".to_owned();
                let items =
                    format!("type Output = u8; fn index(&self, x: In) -> &u8 {{ let _: u8 = {{ {body} }}; &0 }}");
                (String::new(), implement("std::ops::Index<In>", &items))
            }
        };
        Parts { traits, impls, bound, call }
    }
}
