//! The intrinsics. A sequence has the elements of this run, and a length that may follow the inputs.

use super::Tracer;
use super::value::{Location, Scalar, Value, Window};
use aplomb_interp::scalar::{self, Numeric};
use aplomb_ir::{BinaryOp, Intrinsic, Origin, RoomOperation, StaticId, Ty, TyKind};

impl Tracer<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value], result_ty: Ty) -> Option<Value> {
        let number = |index: usize| args.get(index)?.clone().scalar();
        let target = |index: usize| args.get(index)?.target();
        Some(match intrinsic {
            Intrinsic::Any if self.program.functions[self.point.function].origin == Origin::Std => return None,
            Intrinsic::Any => self.next_choice(result_ty)?,
            Intrinsic::Room(RoomOperation::Reserve) => Value::Blank,
            Intrinsic::ConstParam(_)
            | Intrinsic::Observe
            | Intrinsic::Room(_)
            | Intrinsic::Deposit(_)
            | Intrinsic::Withdraw(_) => {
                return None;
            }
            Intrinsic::Executing { .. } => Value::Scalar(Scalar::fixed(Numeric::Unsigned(1), 1)),
            Intrinsic::Uninit => self.blank(result_ty)?,
            Intrinsic::Static(id) => self.static_location(id)?.into(),
            Intrinsic::Allocate | Intrinsic::BoxNew => self.allocate(args.first()?.clone()).into(),
            Intrinsic::Print => Value::Blank,
            Intrinsic::Subslice => self.subslice(target(0)?, &number(1)?, number(2)?)?.into(),
            Intrinsic::SplitAt => Value::sequence(self.split(target(0)?, number(1)?)?.map(Value::from).into()),
            Intrinsic::CopyInto => {
                let elements = self.read(&target(1)?)?;
                self.write(&target(0)?, elements).map(|()| Value::Blank)?
            }
            Intrinsic::SeqNew => self.allocate(Value::sequence(Vec::new())).into(),
            Intrinsic::SeqRepeat => {
                let elements = self.copies(args.first()?.clone(), number(1)?.word)?;
                self.allocate_sequence(elements, number(1)?).into()
            }
            Intrinsic::SeqCopy => self.boxed_copy(&target(0)?)?.into(),
            Intrinsic::SeqInsert | Intrinsic::SeqRemove | Intrinsic::SeqAppend | Intrinsic::SeqSplitOff => {
                self.resize(intrinsic, &target(0)?, args.get(1..)?)?
            }
            Intrinsic::Float(function) => {
                let (TyKind::Float(float), first) = (&self.program.types[result_ty], number(0)?) else { return None };
                let word = scalar::float_function(function, *float, first.word, number(1).map_or(0, |it| it.word));
                Value::Scalar(Scalar::fixed(first.numeric, word))
            }
        })
    }

    fn static_location(&mut self, id: StaticId) -> Option<Location> {
        if !self.statics.contains_key(&id) {
            let initializer = self.program.statics[id].initializer.filter(|_| self.guard.is_none())?;
            let content = self.call(initializer, Vec::new(), None)?;
            let object = self.allocate(content).object;
            self.statics.insert(id, object);
        }
        Some(Location::whole(self.statics[&id]))
    }

    fn subslice(&mut self, whole: Location, start: &Scalar, length: Scalar) -> Option<Location> {
        let start = self.binary(BinaryOp::Add, &self.window(&whole)?.start, start)?;
        Some(Location { window: Some(Window { start, length }), ..whole })
    }

    fn split(&mut self, whole: Location, middle: Scalar) -> Option<[Location; 2]> {
        let rest = self.binary(BinaryOp::Sub, &self.window(&whole)?.length, &middle)?;
        let back = self.subslice(whole.clone(), &middle, rest)?;
        Some([self.subslice(whole, &self.size(0), middle)?, back])
    }

    fn boxed_copy(&mut self, sequence: &Location) -> Option<Location> {
        let elements = self.read(sequence)?.parts().to_vec();
        Some(self.allocate_sequence(elements, self.window(sequence)?.length))
    }

    /// Changes the boxed sequence at `owner`, which is always the whole of its object.
    fn resize(&mut self, intrinsic: Intrinsic, owner: &Location, args: &[Value]) -> Option<Value> {
        let sequence = self.read(owner)?.target()?;
        let (length, first) = (self.window(&sequence)?.length, args.first()?.clone());
        let (length, result) = match intrinsic {
            Intrinsic::SeqInsert => {
                let position = first.scalar()?;
                // To push says nothing about the length.
                let position = if position == length { position.word as usize } else { self.pin(&position)? };
                self.parts_mut(&sequence).filter(|all| position <= all.len())?.insert(position, args.get(1)?.clone());
                (self.binary(BinaryOp::Add, &length, &self.size(1))?, Value::Blank)
            }
            Intrinsic::SeqRemove => {
                let position = self.pin(&first.scalar()?)?;
                let removed = self.parts_mut(&sequence).filter(|all| position < all.len())?.remove(position);
                (self.binary(BinaryOp::Sub, &length, &self.size(1))?, removed)
            }
            Intrinsic::SeqAppend => {
                let more = first.target()?;
                let elements = self.read(&more)?;
                self.parts_mut(&sequence)?.extend_from_slice(elements.parts());
                (self.binary(BinaryOp::Add, &length, &self.window(&more)?.length)?, Value::Blank)
            }
            _ => {
                let middle = first.scalar()?;
                let [_, back] = self.split(sequence.clone(), middle.clone())?;
                let back = self.boxed_copy(&back)?;
                self.parts_mut(&sequence)?.truncate(middle.word as usize);
                (middle, back.into())
            }
        };
        let resized = self.subslice(sequence, &self.size(0), length)?;
        self.write(owner, resized.into()).map(|()| result)
    }
}
