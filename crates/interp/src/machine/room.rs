//! The meaning of each [`RoomOperation`].

use super::Machine;
use super::intrinsics::{Run, Use};
use crate::Stuck;
use crate::memory::Address;
use aplomb_ir::RoomOperation;

/// A request for more words than this is ignored, as real memory costs nothing until it is touched.
const MOST_RESERVED: u64 = 1 << 16;

impl Machine<'_> {
    pub(super) fn use_room(&mut self, this: &Use, operation: RoomOperation) -> Result<(), Stuck> {
        if operation == RoomOperation::Reserve
            && !*self.observes_layout.get_or_insert_with(|| self.program.observes_layout())
        {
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
}
