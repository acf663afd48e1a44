//! Resolves names and infers one type for each expression and function.

use crate::syntax::*;
use crate::types::{Mismatch, Shape, Type, Types};
use crate::{Error, Outcome};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Typing<'t> {
    pub types: Types,
    /// By the number of each expression that gives its value.
    pub expressions: Vec<Type>,
    /// In step with the module's functions.
    pub signatures: Vec<Signature>,
    /// Without the main block, which nothing can call.
    pub numbers: FxHashMap<&'t str, usize>,
}

#[derive(Clone)]
pub struct Signature {
    pub inputs: Vec<Type>,
    pub output: Type,
}

/// A component that is taken before the size of its tuple is known.
struct Projection {
    tuple: Type,
    index: usize,
    component: Type,
    span: Range<usize>,
}

struct Inference<'t> {
    typing: Typing<'t>,
    integer: Type,
    scope: Vec<(&'t str, Type)>,
    /// `None` in the main block.
    output: Option<Type>,
    projections: Vec<Projection>,
    elements: Vec<Type>,
}

pub fn infer<'t>(module: &Module<'t>) -> Outcome<Typing<'t>> {
    let mut types = Types::default();
    let integer = types.add(Shape::Integer);
    let (expressions, numbers) = (vec![integer; module.expressions], FxHashMap::default());
    let typing = Typing { types, expressions, signatures: Vec::new(), numbers };
    let (scope, projections, elements) = Default::default();
    let mut inference = Inference { typing, integer, scope, output: None, projections, elements };
    let main = module.functions.len() - 1;
    for (number, function) in module.functions.iter().enumerate() {
        if number != main && inference.typing.numbers.insert(function.name.text, number).is_some() {
            return twice("function", &function.name);
        }
        let inputs = function.params.iter().map(|_| inference.open()).collect();
        let signature = Signature { inputs, output: inference.open() };
        inference.typing.signatures.push(signature);
    }
    for (number, function) in module.functions.iter().enumerate() {
        let Signature { inputs, output } = inference.typing.signatures[number].clone();
        inference.scope.clear();
        for (param, ty) in function.params.iter().zip(inputs) {
            if inference.scope.iter().any(|(name, _)| *name == param.text) {
                return twice("parameter", param);
            }
            inference.scope.push((param.text, ty));
        }
        inference.output = (number != main).then_some(output);
        inference.statement(&function.body, inference.output)?;
    }
    inference.resolve_projections()?;
    inference.elements.iter().for_each(|&element| inference.typing.types.allow_zero(element));
    Ok(inference.typing)
}

fn twice<T>(what: &str, name: &Name) -> Outcome<T> {
    Err(Error::Source(name.span.clone(), format!("there is already a {what} named `{}`", name.text)))
}

impl<'t> Inference<'t> {
    fn add(&mut self, shape: Shape) -> Type {
        self.typing.types.add(shape)
    }

    fn open(&mut self) -> Type {
        self.add(Shape::Open)
    }

    fn unify(&mut self, expected: Type, found: Type, span: &Range<usize>) -> Outcome<()> {
        let types = &mut self.typing.types;
        // After a failure the two may be half merged, and look alike.
        let names = [expected, found].map(|ty| types.name(ty));
        types.unify(expected, found).map_err(|mismatch| {
            let problem = match mismatch {
                Mismatch::Shapes => format!("expected `{}`, found `{}`", names[0], names[1]),
                Mismatch::Endless => "this type would contain itself, which takes a reference in between".into(),
            };
            Error::Source(span.clone(), problem)
        })
    }

    fn expect(&mut self, expr: &Expr<'t>, expected: Type) -> Outcome<()> {
        let found = self.value(expr)?;
        self.unify(expected, found, &expr.span)
    }

    fn integers<const N: usize>(&mut self, exprs: [&Expr<'t>; N]) -> Outcome<Type> {
        exprs.into_iter().try_for_each(|expr| self.expect(expr, self.integer)).map(|()| self.integer)
    }

    fn content_of(&mut self, reference: &Expr<'t>) -> Outcome<Type> {
        let content = self.open();
        let expected = self.add(Shape::Reference { content, may_be_null: false });
        self.expect(reference, expected).map(|()| content)
    }

    fn element_of(&mut self, array: &Expr<'t>) -> Outcome<Type> {
        let element = self.open();
        let expected = self.add(Shape::Array(element));
        self.expect(array, expected).map(|()| element)
    }

    /// `result` is absent where the statement's value is dropped.
    fn statement(&mut self, statement: &Expr<'t>, result: Option<Type>) -> Outcome<()> {
        match &statement.form {
            Form::Sequence(statements) => (1..).zip(statements).try_for_each(|(count, statement)| {
                self.statement(statement, result.filter(|_| count == statements.len()))
            }),
            Form::Let { pattern, value, body } => {
                let (outer, bound) = (self.scope.len(), self.value(value)?);
                let expected = self.bind(pattern);
                self.unify(expected, bound, &value.span)?;
                self.statement(body, result)?;
                self.scope.truncate(outer);
                Ok(())
            }
            Form::If { test, then, otherwise } | Form::IfNull { test, then, otherwise } => {
                match statement.form {
                    Form::If { .. } => self.integers([test])?,
                    _ => self.content_of(test)?,
                };
                self.statement(then, result)?;
                self.statement(otherwise, result)
            }
            Form::Return(value) => match self.output {
                Some(output) => self.expect(value, output),
                None => Err(Error::Source(statement.span.clone(), "the main block cannot return".into())),
            },
            Form::Fail => Ok(()),
            _ => match result {
                Some(result) => self.expect(statement, result),
                None => self.value(statement).map(drop),
            },
        }
    }

    fn bind(&mut self, pattern: &Pattern<'t>) -> Type {
        match pattern {
            Pattern::Discard => self.open(),
            Pattern::Name(name) => {
                let ty = self.open();
                self.scope.push((name, ty));
                ty
            }
            Pattern::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.bind(part)).collect();
                self.add(Shape::Tuple(parts))
            }
        }
    }

    fn value(&mut self, expr: &Expr<'t>) -> Outcome<Type> {
        let ty = match &expr.form {
            Form::Integer(_) => self.integer,
            Form::Variable(name) => match self.scope.iter().rfind(|(bound, _)| bound == name) {
                Some(&(_, ty)) => ty,
                None => return Err(Error::Source(expr.span.clone(), format!("there is no variable `{name}` here"))),
            },
            Form::Null => {
                let content = self.open();
                self.add(Shape::Reference { content, may_be_null: true })
            }
            Form::Choice(bounds) => {
                bounds.iter().try_fold(self.integer, |_, (_, bound): &(_, Expr)| self.integers([bound]))?
            }
            Form::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.value(part)).collect::<Outcome<_>>()?;
                self.add(Shape::Tuple(parts))
            }
            Form::Component(tuple, index) => {
                let (tuple, component) = (self.value(tuple)?, self.open());
                self.projections.push(Projection { tuple, index: *index, component, span: expr.span.clone() });
                component
            }
            Form::Operation(_, left, right) | Form::Assert(_, left, right) => self.integers([left, right])?,
            Form::Call(name, args) => self.call(name, args, &expr.span)?,
            Form::NewCell(content) => {
                let content = self.value(content)?;
                self.add(Shape::Reference { content, may_be_null: false })
            }
            Form::Read(cell) => self.content_of(cell)?,
            Form::Write { cell, value } => {
                let content = self.content_of(cell)?;
                self.expect(value, content).map(|()| self.integer)?
            }
            Form::NewArray(length) => {
                let (_, element) = (self.integers([length])?, self.open());
                self.elements.push(element);
                self.add(Shape::Array(element))
            }
            Form::Length(array) => self.element_of(array).map(|_| self.integer)?,
            Form::Slot { array, index } => self.element_of(array).and_then(|it| self.integers([index]).map(|_| it))?,
            Form::WriteSlot { array, index, value } => {
                let (element, integer) = (self.element_of(array)?, self.integers([index])?);
                self.expect(value, element).map(|()| integer)?
            }
            Form::Alias(left, right) => {
                let shared = self.value(left)?;
                self.expect(right, shared).map(|()| self.integer)?
            }
            Form::Sequence(_)
            | Form::Let { .. }
            | Form::If { .. }
            | Form::IfNull { .. }
            | Form::Return(_)
            | Form::Fail => unreachable!("the grammar has no value with a statement inside"),
        };
        self.typing.expressions[expr.id] = ty;
        Ok(ty)
    }

    fn call(&mut self, name: &Name, args: &[Expr<'t>], span: &Range<usize>) -> Outcome<Type> {
        let Some(&number) = self.typing.numbers.get(name.text) else {
            return Err(Error::Source(name.span.clone(), format!("there is no function `{}`", name.text)));
        };
        let Signature { inputs, output } = self.typing.signatures[number].clone();
        if inputs.len() != args.len() {
            let (count, plural) = (inputs.len(), if inputs.len() == 1 { "" } else { "s" });
            let problem = format!("`{}` takes {count} argument{plural}, not {}", name.text, args.len());
            return Err(Error::Source(span.clone(), problem));
        }
        args.iter().zip(inputs).try_for_each(|(arg, input)| self.expect(arg, input)).map(|()| output)
    }

    /// A tuple that nothing else gives a size has just the components that are taken of it.
    fn resolve_projections(&mut self) -> Outcome<()> {
        while !self.projections.is_empty() {
            let types = &self.typing.types;
            let known = self.projections.iter().position(|it| !matches!(types.shape(it.tuple), Shape::Open));
            let Projection { tuple, index, component, span } = self.projections.remove(known.unwrap_or(0));
            if known.is_none() {
                let is_same = |it: &&Projection| types.representative(it.tuple) == types.representative(tuple);
                let last = self.projections.iter().filter(is_same).fold(index, |last, it| last.max(it.index));
                let parts = (0..=last).map(|_| self.open()).collect();
                let sized = self.add(Shape::Tuple(parts));
                self.unify(tuple, sized, &span)?;
            }
            match self.typing.types.shape(tuple) {
                Shape::Tuple(parts) if index < parts.len() => self.unify(component, parts[index], &span)?,
                _ => {
                    let problem = format!("`{}` has no component {index}", self.typing.types.name(tuple));
                    return Err(Error::Source(span, problem));
                }
            }
        }
        Ok(())
    }
}
