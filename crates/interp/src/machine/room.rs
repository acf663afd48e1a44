//! The meaning of each [`RoomOperation`].

use super::Machine;
use super::intrinsics::{Run, Use};
use crate::Stuck;
use crate::memory::Address;
use aplomb_ir::{Callee, Intrinsic, RoomOperation, StatementKind};

/// A request for more words than this is ignored, as real memory costs nothing until it is touched.
const MOST_RESERVED: u64 = 1 << 16;

impl Machine<'_> {
    pub(super) fn use_room(&mut self, this: &Use, operation: RoomOperation) -> Result<(), Stuck> {
        if operation == RoomOperation::Reserve && !self.sees_capacity() {
            return Ok(());
        }
        let (owner, count) = (self.word_argument(this, 0)? as Address, self.word_argument(this, 1).unwrap_or(0) as u64);
        let run = self.run(self.memory.read(owner)?, self.pointee(self.argument(this, 0)?.ty)?)?;
        let unlimited = u64::MAX >> (64 - self.program.pointer_bits);
        let capacity = self.room(run)?.checked_div(run.stride).unwrap_or(unlimited).max(run.length);
        match operation {
            RoomOperation::Capacity => {
                self.has_chosen_layout = true;
                self.memory.write(this.result, capacity.into())
            }
            RoomOperation::SetLength if count > capacity => Err(Stuck::WildPointer),
            RoomOperation::SetLength => self.memory.write(owner, Run { length: count, ..run }.word()),
            RoomOperation::Reserve if count <= capacity || count.saturating_mul(run.stride) > MOST_RESERVED => Ok(()),
            RoomOperation::Reserve => {
                let moved = self.boxed_copy(run, count.max(2 * capacity) * run.stride)?;
                self.memory.write(owner, moved.word())
            }
        }
    }

    /// Whether the program can tell how much room a sequence has.
    fn sees_capacity(&mut self) -> bool {
        let program = self.program;
        let sees = |statement: &StatementKind| match *statement {
            StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Room(operation)), .. } => {
                operation != RoomOperation::Reserve
            }
            StatementKind::Call { callee: Callee::External(id), .. } => program.externals[id].meaning.is_some(),
            _ => false,
        };
        *self.sees_capacity.get_or_insert_with(|| program.functions.iter().any(|it| it.body.statements().any(sees)))
    }
}
