//! Names that mean something else in Lean, or that hide one another there.
#![allow(non_snake_case, non_camel_case_types, uncommon_codepoints)]

pub enum List<T> {
    Nil,
    Cons(T, Box<List<T>>),
}

pub struct Result {
    ok: u8,
    end: Vec<u8>,
    mk: Option<u8>,
    parse: parse::Error,
    other: parse::Error,
}

mod parse {
    #[derive(Clone, Copy)]
    pub enum Error {
        rec,
        fun { from: u8, Type: u8 },
    }

    pub fn convert(r#in: u8) -> u32 {
        r#in as u32 + super::convert(1)
    }
}

impl Result {
    fn ok(&self) -> u8 {
        //~ lean: def Result.ok' (self : Result) : Aplomb.Result U8
        self.ok + ok(self.end[0])
    }

    fn convert(&self) -> u32 {
        convert(self.ok()) + u32::from(self.mk.unwrap_or(0))
    }
}

fn ok(fail: u8) -> u8 {
    let (none, some, at) = (fail / 2, fail / 3, fail / 5);
    none + some - at
}

fn convert(größe: u8) -> u32 {
    größe as u32 * 2
}

fn length<T>(list: &List<T>) -> u8 {
    match list {
        List::Nil => 0,
        List::Cons(_, rest) => 1 + length(rest),
    }
}

struct Wrapper<T>(T);

impl Wrapper<u8> {
    fn get(self) -> u8 {
        self.0
    }
}

impl Wrapper<bool> {
    fn get(self) -> u8 {
        //~ lean: def Wrapper.get' (self : Wrapper Bool)
        self.0.into()
    }
}

pub fn check_names(a: u8, b: u8, c: u8) -> u32 {
    let parse = if a > b { parse::Error::rec } else { parse::Error::fun { from: a, Type: c } };
    let names = Result { ok: a, end: vec![b], mk: c.checked_sub(3), parse, other: parse };
    let length = length(&List::Cons(a, Box::new(List::Nil))) + Wrapper(b).get() / 2 + Wrapper(a > c).get();
    match (names.parse, names.other) {
        (parse::Error::fun { from, Type }, _) => parse::convert(from ^ Type),
        _ => names.convert() + u32::from(length),
    }
}
