//! The ways in which a struct `W` holds the next value on a route.

use super::generate::{FAILS, Home, Needs, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    /// Its body fails, or makes the next value itself.
    Nothing,
    /// It holds a number of a generic type, and fails by dividing it.
    Operand,
    Generic,
    /// In a field whose type is an associated type.
    Projection,
    Boxed,
    Counted,
    Leaked,
    /// As an object of a subtrait.
    Upcast,
}

/// Those for a value that holds another.
pub const HOLDERS: [Holder; 8] = [
    Holder::Nothing,
    Holder::Generic,
    Holder::Generic,
    Holder::Projection,
    Holder::Boxed,
    Holder::Counted,
    Holder::Leaked,
    Holder::Upcast,
];

/// The pieces of `W`, of its impls, and of the function `make` that returns one.
#[derive(Default)]
pub struct Wrapper {
    pub helpers: String,
    pub declaration: String,
    /// `impl<..> TRAIT for W<..>`
    pub header: String,
    /// Of the method that leads to the failure.
    pub body: String,
    /// Of `make`, with its generics.
    pub parameters: String,
    /// The type that `make` returns.
    pub made: String,
    pub construction: String,
    /// What the library passes to `make`.
    pub argument: String,
    /// The type arguments that `W` then has.
    pub arguments: String,
}

impl Wrapper {
    pub fn empty(body: String) -> Wrapper {
        Wrapper {
            declaration: "struct W(());".into(),
            header: "impl TRAIT for W".into(),
            body,
            parameters: "()".into(),
            made: "W".into(),
            construction: "W(())".into(),
            ..Wrapper::default()
        }
    }

    pub fn operand() -> Wrapper {
        let generics = "<N: 'static + Copy + From<u8> + Into<u8> + std::ops::Div<Output = N>>";
        Wrapper {
            declaration: "struct W<N>(N);".into(),
            header: format!("impl{generics} TRAIT for W<N>"),
            body: format!("let by = N::from(x.0); let quotient =\nself.0 / by; {FAILS}\nquotient.into()"),
            parameters: format!("{generics}(number: N)"),
            made: "W<N>".into(),
            construction: "W(number)".into(),
            argument: "200u8".into(),
            arguments: "<u8>".into(),
            ..Wrapper::default()
        }
    }
}

impl Holder {
    pub fn needs(self, home: Home) -> Needs {
        let is_generic = matches!(self, Holder::Generic | Holder::Projection);
        Needs { is_dyn: !is_generic, is_foreign: home == Home::Dependency, is_public: is_generic, is_exported: false }
    }

    pub fn wrap(self, inner: &Value, home: Home) -> Wrapper {
        let Value { bound, ty, .. } = inner;
        let common = Wrapper {
            parameters: format!("<I: 'static + {bound}>(inner: I)"),
            argument: inner.expression.clone(),
            body: inner.call_on("&self.0"),
            construction: "W(inner)".into(),
            ..Wrapper::default()
        };
        let object = |field: String, construction: &str| Wrapper {
            declaration: format!("struct W({field});"),
            body: format!("let inner: &dyn {bound} = &*self.0; {}", inner.call_on("inner")),
            parameters: common.parameters.clone(),
            construction: format!("W({construction})"),
            argument: common.argument.clone(),
            ..Wrapper::empty(String::new())
        };
        match self {
            Holder::Nothing | Holder::Operand => unreachable!("{self:?} holds no value"),
            Holder::Generic => Wrapper {
                declaration: "struct W<I>(I);".into(),
                header: format!("impl<I: {bound}> TRAIT for W<I>"),
                made: "W<I>".into(),
                arguments: format!("<{ty}>"),
                ..common
            },
            Holder::Projection => Wrapper {
                helpers: format!(
                    "pub trait Pick {{ type Out: {bound}; }} impl<I: {bound}> Pick for (I,) {{ type Out = I; }}\n"
                ),
                declaration: "struct W<P: Pick>(P::Out);".into(),
                header: "impl<P: Pick> TRAIT for W<P>".into(),
                made: "W<(I,)>".into(),
                construction: "W::<(I,)>(inner)".into(),
                arguments: format!("<({ty},)>"),
                ..common
            },
            // The library makes the object, and the dependency only calls it.
            Holder::Boxed if home == Home::Dependency => Wrapper {
                parameters: format!("(inner: Box<dyn {bound}>)"),
                argument: format!("Box::new({})", inner.expression),
                ..object(format!("Box<dyn {bound}>"), "inner")
            },
            Holder::Boxed => object(format!("Box<dyn {bound}>"), "Box::new(inner)"),
            Holder::Counted => object(format!("std::rc::Rc<dyn {bound}>"), "std::rc::Rc::new(inner)"),
            Holder::Leaked => object(format!("&'static dyn {bound}"), "Box::leak(Box::new(inner))"),
            Holder::Upcast => Wrapper {
                helpers: format!("trait Sub: {bound} {{}} impl<I: {bound}> Sub for I {{}}\n"),
                ..object("Box<dyn Sub>".into(), "Box::new(inner)")
            },
        }
    }
}
