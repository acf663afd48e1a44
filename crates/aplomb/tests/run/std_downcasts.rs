#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::error::Error;
use std::mem::{ManuallyDrop, needs_drop};
use std::{fmt, io};

#[derive(Debug)]
struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("drop {} ", self.0);
    }
}

impl fmt::Display for Loud {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "loud {}", self.0)
    }
}

impl Error for Loud {}

pub fn main() {
    let values: Vec<Box<dyn Any>> =
        vec![Box::new(1u8), Box::new(2i8), Box::new("text"), Box::new(Loud(3)), Box::new(vec![4u8]), Box::new([5u8; 2])];
    for mut value in values {
        show!(value, value.is::<u8>(), value.is::<[u8; 1]>(), value.is::<Vec<i8>>(), value.downcast_ref::<&str>());
        show!((*value).type_id() == TypeId::of::<Loud>(), value.downcast_ref::<[u8; 2]>());
        if let Some(loud) = value.downcast_mut::<Loud>() {
            loud.0 += 1;
        }
        show!(value.downcast::<Loud>().map_err(|other| other.downcast::<Vec<u8>>()));
    }
    show!(TypeId::of::<u64>() == TypeId::of::<usize>(), TypeId::of::<Option<u8>>() == Some(1u8).type_id());

    let errors: [Box<dyn Error + Send + Sync>; 5] = [
        Loud(6).into(),
        "text".into(),
        Cow::from("borrowed").into(),
        Box::new(std::sync::Arc::new(Loud(7))),
        io::Error::other(Loud(8)).into(),
    ];
    for error in errors {
        let inner = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
        show!(error.to_string(), error.is::<Loud>(), error.is::<fmt::Error>(), inner.map(|it| it.is::<Loud>()));
        show!(error.downcast::<Loud>().ok());
    }

    show!(needs_drop::<Loud>(), needs_drop::<(u8, Option<String>)>(), needs_drop::<ManuallyDrop<Loud>>());
    show!(needs_drop::<std::cell::RefCell<Vec<u8>>>(), needs_drop::<[Box<u8>; 1]>(), needs_drop::<&String>());
}

//@ impure: 
