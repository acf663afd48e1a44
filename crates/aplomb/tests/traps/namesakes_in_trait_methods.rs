//! Two types of one name, in two methods of one name and of one type.

trait Share {
    fn share(x: u8) -> u8;
}

trait Owner {
    type Part: Share;
}

pub trait Left {
    fn run() -> u8;
}

pub trait Right {
    fn run(x: u8) -> u8;
}

impl Left for u8 {
    fn run() -> u8 {
        struct Part;

        impl Share for Part {
            fn share(x: u8) -> u8 {
                8 / x //~ panics: <u8 as Right>::run(0)
            }
        }

        impl Owner for u8 {
            type Part = Part;
        }

        Part::share(1)
    }
}

impl Right for u8 {
    fn run(x: u8) -> u8 {
        struct Part;

        impl Share for Part {
            fn share(x: u8) -> u8 {
                x
            }
        }

        <u8 as Owner>::Part::share(x)
    }
}
