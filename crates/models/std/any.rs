use crate::common::*;
use crate::{fmt, typed};

pub trait Any: 'static {
    fn type_id(&self) -> TypeId;
}

impl<T: 'static + ?Sized> Any for T {
    fn type_id(&self) -> TypeId {
        TypeId::of::<T>()
    }
}

/// Its order, hash and text change from one build to the next, so they have no model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeId(u64);

impl TypeId {
    pub fn of<T: ?Sized>() -> TypeId {
        TypeId(typed::type_number::<T>())
    }
}

/// Writes the methods that look behind a trait object.
macro_rules! downcasts {
    ($object:ty) => {
        impl $object {
            pub fn is<T>(&self) -> bool {
                self.downcast_ref::<T>().is_some()
            }

            pub fn downcast_ref<T>(&self) -> Option<&T> {
                crate::typed::downcast(self)
            }

            pub fn downcast_mut<T>(&mut self) -> Option<&mut T> {
                crate::typed::downcast(self)
            }
        }
    };
}
pub(crate) use downcasts;
downcasts!(dyn Any);

pub(crate) fn downcast_box<D: ?Sized, T>(boxed: Box<D>) -> Result<Box<T>, Box<D>> {
    if typed::downcast::<&D, &T>(&boxed).is_none() {
        return Err(boxed);
    }
    Ok(Of(typed::downcast(boxed)).unwrap_unchecked())
}

impl Of<Box<dyn Any>> {
    pub fn downcast<T>(boxed: Box<dyn Any>) -> Result<Box<T>, Box<dyn Any>> {
        downcast_box(boxed)
    }
}

fmt::builtin! {
    [] Debug for dyn Any, |_, f| f.write_str("Any { .. }");
}
