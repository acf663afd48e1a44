//! The call traits. Closures, functions and trait objects implement them without a model.

pub trait FnOnce<Args> {
    type Output;
    fn call_once(self, args: Args) -> Self::Output;
}

pub trait FnMut<Args>: FnOnce<Args> {
    fn call_mut(&mut self, args: Args) -> Self::Output;
}

pub trait Fn<Args>: FnMut<Args> {
    fn call(&self, args: Args) -> Self::Output;
}

impl<Args, F: Fn<Args> + ?Sized> FnOnce<Args> for &F {
    type Output = F::Output;
    fn call_once(self, args: Args) -> F::Output {
        F::call(self, args)
    }
}

impl<Args, F: Fn<Args> + ?Sized> FnMut<Args> for &F {
    fn call_mut(&mut self, args: Args) -> F::Output {
        F::call(self, args)
    }
}

impl<Args, F: Fn<Args> + ?Sized> Fn<Args> for &F {
    fn call(&self, args: Args) -> F::Output {
        F::call(self, args)
    }
}

impl<Args, F: FnMut<Args> + ?Sized> FnOnce<Args> for &mut F {
    type Output = F::Output;
    fn call_once(self, args: Args) -> F::Output {
        F::call_mut(self, args)
    }
}

impl<Args, F: FnMut<Args> + ?Sized> FnMut<Args> for &mut F {
    fn call_mut(&mut self, args: Args) -> F::Output {
        F::call_mut(self, args)
    }
}

// These three stand for unsized `F` too, which stable Rust cannot move.
impl<Args, F: FnOnce<Args>> FnOnce<Args> for Box<F> {
    type Output = F::Output;
    fn call_once(self, args: Args) -> F::Output {
        F::call_once(*self, args)
    }
}

impl<Args, F: FnMut<Args>> FnMut<Args> for Box<F> {
    fn call_mut(&mut self, args: Args) -> F::Output {
        F::call_mut(self, args)
    }
}

impl<Args, F: Fn<Args>> Fn<Args> for Box<F> {
    fn call(&self, args: Args) -> F::Output {
        F::call(self, args)
    }
}
