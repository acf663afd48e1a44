use crate::common::*;
use crate::convert::conversions;
use std::error as real;
use std::fmt;

const NO_DESCRIPTION: &str = "description() is deprecated; use Display";

pub trait Error: fmt::Debug + fmt::Display {
    fn source(&self) -> Option<&(dyn real::Error + 'static)> {
        None
    }

    fn description(&self) -> &str {
        NO_DESCRIPTION
    }

    fn cause(&self) -> Option<&dyn real::Error> {
        self.source()
    }
}

crate::any::downcasts!(dyn Error);

impl dyn Error {
    pub fn downcast<T>(boxed: Box<Self>) -> Result<Box<T>, Box<Self>> {
        crate::any::downcast_box(boxed)
    }
}

macro_rules! pointers {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        #[allow(deprecated, reason = "the deprecated methods are forwarded too")]
        impl<$($params)*> Error for $ty {
            fn source(&self) -> Option<&(dyn real::Error + 'static)> {
                T::source(self)
            }

            fn description(&self) -> &str {
                // Only older releases pass this call on.
                if perhaps() { T::description(self) } else { NO_DESCRIPTION }
            }

            fn cause(&self) -> Option<&dyn real::Error> {
                T::cause(self)
            }
        }
    )*};
}
pointers! {
    [T: real::Error] Box<T>;
    [T: real::Error + ?Sized] &T;
    [T: real::Error + ?Sized] std::sync::Arc<T>;
}

/// The error that a string converts to.
struct Message(String);

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.0.as_str(), f)
    }
}

impl real::Error for Message {}

// Auto traits do not count after linking, so these also make a `Box<dyn Error + Send + Sync>`.
conversions! {
    ['a, E: real::Error + 'a] Of<E> => Box<dyn real::Error + 'a>, |error| box_new(error.0);
    [] String => Box<dyn real::Error>, |text| box_new(Message(text));
    [] std::borrow::Cow<'_, str> => Box<dyn real::Error>, |text| box_new(Message(String::copied_from(&text)));
    [] &str => Box<dyn real::Error>, |text| box_new(Message(String::copied_from(text)));
}
