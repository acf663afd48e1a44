//! Two types of one name, in two methods of one name.

trait Share {
    fn share(x: u8) -> u8;
}

trait Owner {
    type Part: Share;
}

pub struct Left;
pub struct Right;

impl Left {
    pub fn run() {
        struct Part;

        impl Share for Part {
            fn share(x: u8) -> u8 {
                8 / x //~ panics: Right::run(0)
            }
        }

        impl Owner for Left {
            type Part = Part;
        }
    }
}

impl Right {
    pub fn run(x: u8) -> u8 {
        struct Part;

        impl Share for Part {
            fn share(x: u8) -> u8 {
                x
            }
        }

        <Left as Owner>::Part::share(x)
    }
}
