//! What `?` is made of.

use crate::common::*;
use std::convert::Infallible;
use std::ops::ControlFlow::{Break, Continue};

type Flow<B, C> = std::ops::ControlFlow<B, C>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ControlFlow<B, C = ()> {
    Continue(C),
    Break(B),
}

impl<B, C> Of<Flow<B, C>> {
    pub fn is_break(&self) -> bool {
        matches!(self.0, Break(_))
    }

    pub fn is_continue(&self) -> bool {
        matches!(self.0, Continue(_))
    }

    pub fn break_value(self) -> Option<B> {
        if let Break(value) = self.0 {
            Some(value)
        } else {
            None
        }
    }

    pub fn continue_value(self) -> Option<C> {
        if let Continue(value) = self.0 {
            Some(value)
        } else {
            None
        }
    }
}

pub trait Try: FromResidual {
    type Output;
    type Residual;
    fn from_output(output: Self::Output) -> Self;
    fn branch(self) -> Flow<Self::Residual, Self::Output>;
}

pub trait FromResidual<R = <Self as Try>::Residual> {
    fn from_residual(residual: R) -> Self;
}

impl<T> Try for Option<T> {
    type Output = T;
    type Residual = Option<Infallible>;

    fn from_output(output: T) -> Self {
        Some(output)
    }

    fn branch(self) -> Flow<Option<Infallible>, T> {
        match self {
            Some(value) => Continue(value),
            None => Break(None),
        }
    }
}

impl<T> FromResidual<Option<Infallible>> for Option<T> {
    fn from_residual(_: Option<Infallible>) -> Self {
        None
    }
}

impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Residual = Result<Infallible, E>;

    fn from_output(output: T) -> Self {
        Ok(output)
    }

    fn branch(self) -> Flow<Result<Infallible, E>, T> {
        match self {
            Ok(value) => Continue(value),
            Err(error) => Break(Err(error)),
        }
    }
}

impl<T, E, F: From<E>> FromResidual<Result<Infallible, E>> for Result<T, F> {
    fn from_residual(residual: Result<Infallible, E>) -> Self {
        let Err(error) = residual;
        Err(F::from(error))
    }
}

impl<B, C> Try for Flow<B, C> {
    type Output = C;
    type Residual = Flow<B, Infallible>;

    fn from_output(output: C) -> Self {
        Continue(output)
    }

    fn branch(self) -> Flow<Flow<B, Infallible>, C> {
        match self {
            Continue(value) => Continue(value),
            Break(value) => Break(Break(value)),
        }
    }
}

impl<B, C> FromResidual<Flow<B, Infallible>> for Flow<B, C> {
    fn from_residual(residual: Flow<B, Infallible>) -> Self {
        let Break(value) = residual;
        Break(value)
    }
}
