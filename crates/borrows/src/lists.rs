//! Writes the functions of std that are operations on lists, in the place of their models' loops.

use crate::machine::Machine;
use crate::protocol::Protocol;
use crate::stop::{Step, Stop};
use aplomb_ir::parametric::{ListMeaning, Listing};
use aplomb_ir::{BinaryOp, CheckKind, FunctionId, UnaryOp};
use aplomb_pure::{Atom, Block, End, Expr, Failure, Function, ListOp, Op, Pattern, Role, Traversal, Type, Var};

impl Machine<'_, '_> {
    /// Its code. `None` if its model is to be run.
    pub fn on_lists(&mut self, function: FunctionId, protocol: &Protocol, params: &[Var]) -> Step<Option<Block>> {
        let Some(meaning) = &self.context.source.functions[&function].list else { return Ok(None) };
        let (args, output): (Vec<Atom>, _) = (params.iter().map(|&it| it.into()).collect(), protocol.output.clone());
        let callees = self.context.callees(function);
        let result = match meaning {
            ListMeaning::Step(listing) => return self.declare_listing(listing, &protocol.inputs[0]).map(|()| None),
            ListMeaning::EqualBy if let [differ] = callees[..] => self.equal_by(differ, args[0], args[1])?,
            ListMeaning::EqualBy => return Ok(None),
            ListMeaning::Equal => self.emit(output, Op::Binary(BinaryOp::Eq), &args),
            ListMeaning::Reverse => self.list(ListOp::Reverse, &args),
            ListMeaning::Sort => self.list(ListOp::Sort, &args),
            ListMeaning::FromLeBytes => self.emit(output, Op::List(ListOp::FromLeBytes), &args),
            ListMeaning::ToLeBytes => self.emit(output, Op::List(ListOp::ToLeBytes), &args),
            ListMeaning::RotateLeft => {
                let halves = [self.list(ListOp::Drop, &args), self.list(ListOp::Take, &args)];
                self.list(ListOp::Append, &halves)
            }
            ListMeaning::Windows => {
                let has_size = self.emit(Type::BOOL, Op::Binary(BinaryOp::Ne), &[args[1], Atom::usize(0)]);
                self.emit(Type::unit(), Op::Ensure(Failure::Panic(CheckKind::Call)), &[has_size]);
                let windows = self.runs(ListOp::Windows, args[0], args[1]);
                let fields = [args[0], args[1], Atom::usize(0), self.length(windows)];
                self.emit(output, Op::Construct(0), &fields)
            }
        };
        Ok(Some(Block { lets: std::mem::take(&mut self.lets), end: End::Return(result) }))
    }

    fn equal_by(&mut self, differ: FunctionId, one: Atom, other: Atom) -> Step<Atom> {
        let lengths = [self.length(one), self.length(other)];
        let same_length = self.emit(Type::BOOL, Op::Binary(BinaryOp::Eq), &lengths);
        let (compare, _) = self.block(|this| {
            let pairs = this.zip(one, other)?;
            let agree = this.lambda(vec![this.element(pairs)?], true, |this, pair| {
                let differs = this.untuple(pair[0], 2).and_then(|sides| this.invoke(differ, &sides))?;
                Ok(this.emit(Type::BOOL, Op::Unary(UnaryOp::Not), &[differs]))
            })?;
            Ok(this.emit(Type::BOOL, Op::Traverse(Traversal::All), &[agree, pairs]))
        })?;
        let choice = End::branch(same_length, compare, End::Return(Atom::boolean(false)).into());
        Ok(self.bind(Type::BOOL, Expr::Block(Box::new(choice.into()))))
    }

    /// Adds the function from an iterator to its items, for the step that is being translated.
    fn declare_listing(&mut self, listing: &Listing, iterator: &Type) -> Step {
        let param = self.var(iterator.clone(), None);
        let (body, output) = self.block(|this| this.items(listing, param.into()))?;
        let step = &self.context.module.functions[self.function];
        let items = Function {
            path: step.path.child("items"),
            doc: None,
            role: Role::Support,
            type_params: step.type_params.clone(),
            params: vec![param],
            output,
            fallible: false,
            vars: self.vars.clone(),
            body: Some(body),
        };
        let items = self.context.module.functions.push(items);
        self.context.module.steps.insert(self.function, items);
        Ok(())
    }

    /// The items that the iterator has left.
    fn items(&mut self, listing: &Listing, iterator: Atom) -> Step<Atom> {
        Ok(match listing {
            Listing::Elements => {
                let [items] = self.fields(iterator, ["items"])?;
                self.between(items, iterator)?
            }
            Listing::Windows => {
                let [items, size] = self.fields(iterator, ["items", "size"])?;
                let windows = self.runs(ListOp::Windows, items, size);
                self.between(windows, iterator)?
            }
            Listing::Chunks | Listing::ChunksExact => {
                let [rest, size] = self.fields(iterator, ["rest", "size"])?;
                self.runs(if let Listing::Chunks = listing { ListOp::Chunks } else { ListOp::ChunksExact }, rest, size)
            }
            Listing::Range => {
                let ends = self.fields(iterator, ["start", "end"])?;
                self.emit(Type::list(self.type_of(ends[0])), Op::List(ListOp::Interval), &ends)
            }
            Listing::RangeInclusive => {
                let [start, end, exhausted] = self.fields(iterator, ["start", "end", "exhausted"])?;
                let ty = Type::list(self.type_of(start));
                let none = self.emit(ty.clone(), Op::List(ListOp::Literal), &[]);
                let all = self.emit(ty, Op::List(ListOp::IntervalTo), &[start, end]);
                self.either(exhausted, none, all)
            }
            Listing::Inner(inner) => self.inner_items(inner, iterator)?,
            Listing::Reversed(own) => self.items(own, iterator).map(|items| self.list(ListOp::Reverse, &[items]))?,
            Listing::Enumerate(inner) => {
                let (items, [count]) = (self.inner_items(inner, iterator)?, self.fields(iterator, ["count"])?);
                let pairs = Type::list(Type::tuple(vec![Type::USIZE, self.element(items)?]));
                self.emit(pairs, Op::List(ListOp::Enumerate), &[items, count])
            }
            Listing::Skip(inner) => {
                let (items, [count]) = (self.inner_items(inner, iterator)?, self.fields(iterator, ["n"])?);
                self.list(ListOp::Drop, &[items, count])
            }
            Listing::Take(inner) => {
                let (items, counts) = (self.inner_items(inner, iterator)?, self.fields(iterator, ["limit", "taken"])?);
                let left = self.emit(Type::USIZE, Op::Binary(BinaryOp::Sub), &counts);
                self.list(ListOp::Take, &[items, left])
            }
            Listing::StepBy(inner) => {
                let (items, [gap, started]) =
                    (self.inner_items(inner, iterator)?, self.fields(iterator, ["gap", "started"])?);
                let after_gap = self.list(ListOp::Drop, &[items, gap]);
                let step = self.emit(Type::USIZE, Op::Binary(BinaryOp::Add), &[gap, Atom::usize(1)]);
                let items = self.either(started, after_gap, items);
                self.list(ListOp::StepBy, &[items, step])
            }
            Listing::Zip(sides) => {
                let [a, b] = self.fields(iterator, ["a", "b"])?;
                let [a, b] = [self.items(&sides[0], a)?, self.items(&sides[1], b)?];
                self.zip(a, b)?
            }
            Listing::Chain(sides) => {
                let [a, b] = self.fields(iterator, ["a", "b"])?;
                let both = [self.items_if_any(&sides[0], a)?, self.items_if_any(&sides[1], b)?];
                self.list(ListOp::Append, &both)
            }
        })
    }

    fn inner_items(&mut self, inner: &Listing, adaptor: Atom) -> Step<Atom> {
        self.field(adaptor, 0, 0).and_then(|original| self.items(inner, original))
    }

    /// Of an `Option` of an iterator.
    fn items_if_any(&mut self, listing: &Listing, option: Atom) -> Step<Atom> {
        let iterator = self.field_type(option, 1, 0).map(|ty| self.var(ty, None))?;
        let (some, ty) = self.block(|this| this.items(listing, iterator.into()))?;
        let (none, _) = self.block(|this| Ok(this.emit(ty.clone(), Op::List(ListOp::Literal), &[])))?;
        let arms = vec![(Pattern::Variant(0, Vec::new()), none), (Pattern::Variant(1, vec![iterator]), some)];
        Ok(self.bind(ty, Expr::Block(Box::new(End::Match { value: option, arms, otherwise: None }.into()))))
    }

    /// The fields of a model's struct, by their names.
    fn fields<const N: usize>(&mut self, record: Atom, names: [&str; N]) -> Step<[Atom; N]> {
        let mut values = [Atom::Unit; N];
        for (value, name) in values.iter_mut().zip(names) {
            let declared = self.context.module.data_of(&self.type_of(record)).and_then(|data| data.variants.first());
            let index = declared.and_then(|it| it.fields.iter().position(|(own, _)| own == name));
            *value = self.field(record, 0, index.ok_or(Stop::Imprecise)? as u32)?;
        }
        Ok(values)
    }

    /// The items from the iterator's `front` to its `back`.
    fn between(&mut self, items: Atom, iterator: Atom) -> Step<Atom> {
        let [front, back] = self.fields(iterator, ["front", "back"])?;
        let count = self.emit(Type::USIZE, Op::Binary(BinaryOp::Sub), &[back, front]);
        Ok(self.list(ListOp::Part, &[items, front, count]))
    }

    fn element(&self, list: Atom) -> Step<Type> {
        self.type_of(list).element().cloned().ok_or(Stop::Imprecise)
    }

    fn runs(&mut self, op: ListOp, list: Atom, size: Atom) -> Atom {
        self.emit(Type::list(self.type_of(list)), Op::List(op), &[list, size])
    }

    fn zip(&mut self, one: Atom, other: Atom) -> Step<Atom> {
        let pair = Type::tuple(vec![self.element(one)?, self.element(other)?]);
        Ok(self.emit(Type::list(pair), Op::List(ListOp::Zip), &[one, other]))
    }

    fn either(&mut self, condition: Atom, then: Atom, otherwise: Atom) -> Atom {
        let choice = End::branch(condition, End::Return(then).into(), End::Return(otherwise).into());
        self.bind(self.type_of(then), Expr::Block(Box::new(choice.into())))
    }
}
