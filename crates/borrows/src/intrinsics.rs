//! The operations on sequences that the models of std are built from.

use crate::machine::Machine;
use crate::state::*;
use crate::stop::{Step, Stop, unsupported};
use crate::types::Form;
use aplomb_ir::{Intrinsic, Local, Operand, RoomOperation, Ty};
use aplomb_pure::{Atom, ListOp, Op, Type};

impl Machine<'_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Operand], output: Ty) -> Step<Value> {
        let op = match intrinsic {
            Intrinsic::Any | Intrinsic::ConstParam(_) => {
                return unsupported("a result that the arguments do not decide");
            }
            Intrinsic::Room(RoomOperation::Capacity | RoomOperation::SetLength) => {
                return unsupported("the capacity of a vector");
            }
            Intrinsic::Static(_) => return unsupported("a static that can change"),
            Intrinsic::Allocate | Intrinsic::Observe | Intrinsic::Deposit(_) | Intrinsic::Withdraw(_) => {
                return unsupported("a shared cell");
            }
            Intrinsic::Executing { .. } => return Ok(Value::Plain(Atom::boolean(true))),
            Intrinsic::Room(RoomOperation::Reserve) => return Ok(Value::Plain(Atom::Unit)),
            Intrinsic::Uninit => return Ok(self.placeholder(output)?.map_or(Value::Bottom, Value::Plain)),
            Intrinsic::BoxNew => return self.operand(&args[0]),
            Intrinsic::SeqNew => return Ok(Value::Node(Shape::Items(self.lower(output)?), Vec::new())),
            Intrinsic::Subslice | Intrinsic::SplitAt => {
                return self.slice(intrinsic == Intrinsic::SplitAt, args, output);
            }
            Intrinsic::CopyInto => {
                let (target, source) = (self.settled(&args[0])?, self.atom(&args[1])?);
                let (loan, _) = self.lend_plainly(target, self.operand_ty(&args[0]))?;
                return self.give_back(loan, Value::Plain(source)).map(|()| Value::Plain(Atom::Unit));
            }
            Intrinsic::SeqInsert | Intrinsic::SeqRemove | Intrinsic::SeqAppend | Intrinsic::SeqSplitOff => {
                return self.resize(intrinsic, args, output);
            }
            Intrinsic::SeqCopy | Intrinsic::SeqRepeat if self.context.holds_borrows(output) => {
                return unsupported("copies of a mutable borrow");
            }
            Intrinsic::SeqCopy => return self.atom(&args[0]).map(Value::Plain),
            Intrinsic::SeqRepeat => Op::List(ListOp::Repeat),
            Intrinsic::Print => Op::Print,
            Intrinsic::Float(function) => Op::Float(function),
        };
        let args: Vec<Atom> = args.iter().map(|arg| self.atom(arg)).collect::<Step<_>>()?;
        self.lower(output).map(|output| Value::Plain(self.emit(output, op, &args)))
    }

    /// Some value of the type, for memory that is written before it is read.
    fn placeholder(&mut self, ty: Ty) -> Step<Option<Atom>> {
        let lowered = self.lower(ty)?;
        let (ty, form) = self.context.bare(ty);
        let parts = match form {
            _ if self.context.holds_borrows(ty) => return Ok(None),
            _ if let Some(scalar) = lowered.scalar() => return Ok(Some(Atom::Scalar(scalar, 0))),
            Form::Record(fields) => fields,
            Form::Sequence(element)
                if let (Some(count), Some(item)) = (self.array_length(ty)?, self.placeholder(element)?) =>
            {
                return Ok(Some(self.emit(lowered, Op::List(ListOp::Repeat), &[item, count])));
            }
            _ => return Ok(None),
        };
        let parts = parts.into_iter().map(|part| self.placeholder(part)).collect::<Step<Option<Vec<Atom>>>>()?;
        Ok(parts.map(|parts| self.assemble(&Shape::Variant(lowered, 0), &parts)))
    }

    fn slice(&mut self, splits: bool, args: &[Operand], output: Ty) -> Step<Value> {
        let whole = self.operand(&args[0])?;
        let (mut address, target) = (self.hold(whole), self.context.form(self.operand_ty(&args[0])));
        if let Form::Reference(target) = target {
            address = address.child(0);
            while self.has_disjoint_loan(self.at(&address)?) {
                address = address.child(0);
            }
            self.flatten(&address, target)?;
            // The borrows in a bundle are pinned while a part of it is lent.
            if self.at(&address)?.has_borrows() {
                address.path.push(0);
            }
        }
        let (list, position) = (self.term(&self.at(&address)?.clone())?, self.atom(&args[1])?);
        let parts = match splits {
            true => vec![self.list(ListOp::Take, &[list, position]), self.list(ListOp::Drop, &[list, position])],
            false => vec![self.atom(&args[2]).map(|count| self.list(ListOp::Part, &[list, position, count]))?],
        };
        let mut values: Vec<Value> = parts.into_iter().map(Value::Plain).collect();
        if let Form::Reference(_) = target {
            let mut holes = if splits { Vec::new() } else { vec![Value::Plain(list)] };
            for value in &mut values {
                let part = self.loan(self.type_of(list), None);
                *value = Value::borrow(part, std::mem::take(value));
                holes.push(Value::Loan(part));
            }
            self.replace(&address, Value::Node(if splits { Shape::Append } else { Shape::PutAll(position) }, holes))?;
        }
        self.state.transit.pop().map_or(Ok(()), |whole| self.discard(whole))?;
        Ok(if splits { Value::Node(Shape::Variant(self.lower(output)?, 0), values) } else { values.remove(0) })
    }

    /// An operation that moves values without loans into, out of or between sequences. `backward` undoes `forward`,
    /// so that each borrow finds its final value; it is also shown the first values.
    fn rearrange(
        &mut self,
        inputs: Vec<(Value, Ty)>,
        outputs: &[Ty],
        forward: impl FnOnce(&mut Self, &[Atom]) -> Step<Vec<Atom>>,
        backward: impl FnOnce(&mut Self, &[Atom], &[Atom]) -> Step<Vec<Atom>>,
    ) -> Step<Vec<Value>> {
        let packed = inputs.into_iter().map(|(value, ty)| self.pack(value, ty)).collect::<Step<Vec<_>>>()?;
        let (firsts, splits): (Vec<Atom>, _) = packed.into_iter().unzip();
        let (mut values, mut finals): (_, Vec<(Value, Type)>) = (Vec::new(), Vec::new());
        for (atom, &ty) in forward(self, &firsts)?.into_iter().zip(outputs) {
            let (live, left) = self.unfold(atom, ty)?;
            values.push(live);
            finals.push((left, self.type_of(atom)));
        }
        self.derive(finals, splits, |this, finals| backward(this, &firsts, finals))?;
        Ok(values)
    }

    fn resize(&mut self, intrinsic: Intrinsic, args: &[Operand], output: Ty) -> Step<Value> {
        let mut values = self.operands(args, true)?;
        let (Value::Borrow(loan, content), Form::Reference(ty)) =
            (values.remove(0), self.context.form(self.operand_ty(&args[0])))
        else {
            return Err(Stop::Imprecise);
        };
        let mut inputs = vec![(*content, ty)];
        inputs.extend(values.into_iter().zip(args[1..].iter().map(|arg| self.operand_ty(arg))));
        let forward = |this: &mut Self, first: &[Atom]| {
            Ok(match intrinsic {
                Intrinsic::SeqInsert => vec![this.list(ListOp::Insert, first), Atom::Unit],
                Intrinsic::SeqRemove => vec![this.list(ListOp::Remove, first), this.item(ListOp::Get, first)?],
                Intrinsic::SeqAppend => vec![this.list(ListOp::Append, first), Atom::Unit],
                _ => vec![this.list(ListOp::Take, first), this.list(ListOp::Drop, first)],
            })
        };
        let backward = |this: &mut Self, first: &[Atom], last: &[Atom]| {
            Ok(match intrinsic {
                Intrinsic::SeqInsert => {
                    let item = this.item(ListOp::GetOr, &[last[0], first[1], first[2]])?;
                    vec![this.list(ListOp::Remove, &[last[0], first[1]]), first[1], item]
                }
                Intrinsic::SeqRemove => vec![this.list(ListOp::Insert, &[last[0], first[1], last[1]])],
                Intrinsic::SeqAppend => {
                    let cut = [last[0], this.length(first[0])];
                    vec![this.list(ListOp::Take, &cut), this.list(ListOp::Drop, &cut)]
                }
                _ => vec![this.list(ListOp::Append, last)],
            })
        };
        let mut values = self.rearrange(inputs, &[ty, output], forward, backward)?;
        self.give_back(loan, values.remove(0))?;
        Ok(values.remove(0))
    }

    /// Takes the borrows of one item out of a bundle, so that they can move.
    pub fn single_out(&mut self, address: &Address, (ty, element): (Ty, Ty), index: Local) -> Step {
        let position = self.read(&index.into())?;
        self.settle(address)?;
        let list = self.replace(address, Value::Bottom)?;
        let parts = self.rearrange(
            vec![(list, ty)],
            &[ty, element],
            |this, first| Ok(vec![first[0], this.item(ListOp::Get, &[first[0], position])?]),
            |this, _, last| Ok(vec![this.list(ListOp::Put, &[last[0], position, last[1]])]),
        )?;
        self.replace(address, Value::Node(Shape::Put(position), parts)).map(drop)
    }
}
