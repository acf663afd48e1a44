//@ flags: --engines dataflow
//! What an unread body can spoil ends at the module that can name the private field.

pub mod far {
    pub struct Stride(u8);

    impl Stride {
        pub fn new() -> Stride {
            Stride(2)
        }

        pub fn count(&self) -> u8 {
            64 / self.0 //~ proved divide
        }
    }

    pub struct Shared(pub(crate) u8);

    impl Shared {
        pub fn new() -> Shared {
            Shared(2)
        }

        pub fn count(&self) -> u8 {
            64 / self.0 //~ unknown divide
        }
    }
}

pub mod near {
    pub struct Stride(u8);

    impl Stride {
        pub fn new() -> Stride {
            Stride(2)
        }

        pub fn count(&self) -> u8 {
            64 / self.0 //~ unknown divide
        }
    }

    pub mod inner {
        pub fn clear(own: &mut super::Stride, shared: &mut crate::far::Shared, names: [String; 99]) { //~ unknown call
            let [_first, _rest @ ..] = names;
            (own.0, shared.0) = (0, 0);
        }
    }
}
