//! Loops are unrolled while they seem to be counting towards an end, and otherwise become loops of the graph.
//!
//! For the latter we need a state for the head that covers every round. Run the body from the entering state, and
//! merge what comes back: the integers that changed become parameters. Undo the run and repeat from the merged
//! state, until a run changes nothing. That last run is the graph's loop.

use super::control::Pending;
use super::merge::Merge;
use super::value::{Root, Val};
use super::{Flattener, Frame, Halt, State};
use crate::symbolic::Term;
use aplomb_fixpoint::{Lattice, Order};
use aplomb_ir::BlockId;

/// Enough for one round for each decimal digit of a word.
const MAX_UNROLLED: usize = 22;
/// An integer that takes more values than this is not about to run out of them one by one.
const SHORT_COUNT: i128 = 20;

struct Loop<'l> {
    frame: &'l Frame<'l>,
    head: BlockId,
    body: &'l Order,
    /// The blocks outside it that it leads to, but for those that only panic.
    exits: Vec<BlockId>,
}

/// Where one run of a loop's body ended.
struct Round {
    repeated: Vec<State>,
    left: Pending,
}

impl Flattener<'_> {
    pub(super) fn run_loop(
        &mut self,
        frame: &Frame,
        head: BlockId,
        body: &Order,
        arrived: Vec<State>,
        pending: &mut Pending,
    ) -> Result<(), Halt> {
        let mut members: Vec<BlockId> = body.nodes().into_iter().map(BlockId::new).collect();
        if members.iter().any(|member| pending.blocks.contains_key(member)) {
            return Err(Halt::Irreducible);
        }
        members.push(head);
        members.sort_unstable();
        let targets = members.iter().flat_map(|&member| frame.body.blocks[member].terminator.successors());
        let exits = targets.filter(|&it| members.binary_search(&it).is_err() && frame.outline.may_return[it]).collect();
        let it = Loop { frame, head, body, exits };
        let Some(mut entry) = self.gather(&it, arrived) else { return Ok(()) };
        self.drop_dead_locals(frame, &mut entry, frame.outline.liveness.at_start(head));

        let start = self.nodes.len();
        let first = self.run_round(&it, &entry)?;
        let (after_first, repeated) = (self.nodes.len(), first.repeated.clone());
        let left = match self.unroll(&it, &entry, first)? {
            Some(left) => left,
            None => {
                self.nodes.truncate(after_first);
                self.settle(&it, &entry, start, repeated)?
            }
        };
        pending.absorb(left);
        Ok(())
    }

    /// One state for the runs that are at the head, if there are any.
    fn gather(&mut self, it: &Loop, states: Vec<State>) -> Option<State> {
        self.regroup(it.frame, states, it.frame.outline.liveness.at_start(it.head), 1).pop()
    }

    fn run_round(&mut self, it: &Loop, state: &State) -> Result<Round, Halt> {
        let (mut left, state) = (Pending::default(), self.fork(state));
        self.run_block(it.frame, it.head, vec![state], &mut left)?;
        self.run_order(it.frame, it.body, &mut left)?;
        let mut repeated = left.blocks.remove(&it.head).unwrap_or_default();
        let live = it.frame.outline.liveness.at_start(it.head);
        repeated.iter_mut().for_each(|state| self.drop_dead_locals(it.frame, state, live));
        Ok(Round { repeated, left })
    }

    /// The states that leave the loop, if it ends within the limits.
    fn unroll(&mut self, it: &Loop, entry: &State, mut round: Round) -> Result<Option<Pending>, Halt> {
        let (mut left, identity) = (Pending::default(), (it.frame.function, it.head));
        let limit = self.budget.spent() + self.policy().precision.unroll_work;
        for count in 0..MAX_UNROLLED {
            let skipped_an_exit = it.exits.iter().any(|exit| !round.left.blocks.contains_key(exit));
            left.absorb(round.left);
            let Some(next) = self.gather(it, round.repeated) else { return Ok(Some(left)) };
            if count == 0 && !self.may_end_soon(it.frame, entry, &next, skipped_an_exit) {
                return Ok(None);
            } else if self.budget.spent() >= limit || self.not_unrollable.contains(&identity) {
                break;
            }
            round = self.run_round(it, &next)?;
        }
        self.not_unrollable.insert(identity);
        Ok(None)
    }

    /// Guesses from the first round. One that `skipped_an_exit` was decided by constants, and is promising unless a
    /// counter has far to go. Otherwise some integer must have few values left and lose one, or lose half of them.
    fn may_end_soon(&self, frame: &Frame, before: &State, after: &State, skipped_an_exit: bool) -> bool {
        let mut changes = Vec::new();
        for (root, old) in before.memory.range(Root::first_of_frame(frame.id)..) {
            after.memory.get(root).into_iter().for_each(|new| collect_changes(old, new, &[], &mut changes));
        }
        let rounds_left = changes.iter().filter_map(|change| {
            let (old, new) = (self.terms.as_constant(change.old)?, self.terms.as_constant(change.new)?);
            let ends = change.neighbours.iter().filter_map(|&end| self.terms.as_constant(end));
            ends.map(|end| (end - old) / (new - old)).max().filter(|&rounds| rounds > 1)
        });
        let is_running_out = |change: &Change| {
            let (old, new) = (self.value_of(before, change.old).interval, self.value_of(after, change.new).interval);
            let is_halved = old.is_finite() && new.high() <= old.high() / 2 && new.low() >= old.low() / 2 - 1;
            new.leq(&old) && new != old && (old.width() <= SHORT_COUNT || is_halved)
        };
        (skipped_an_exit && rounds_left.min().is_none_or(|rounds| rounds <= SHORT_COUNT))
            || changes.iter().any(is_running_out)
    }

    /// Makes the graph's loop. The nodes from `start` on hold a first round, from which `repeated` came back.
    fn settle(&mut self, it: &Loop, entry: &State, start: usize, mut repeated: Vec<State>) -> Result<Pending, Halt> {
        // The head must be older than all that any round defines, and younger than the entering state.
        let (birth, head) = (self.nodes[start].birth, start + 1);
        let (mut entering, mut template, mut last) = (self.fork(entry), entry.clone(), None);
        loop {
            let states = [self.fork(&template), entering].into_iter().chain(repeated).collect();
            let mut merge = Merge::new(states, birth, true);
            let merged = self.merge_states(&mut merge, head);
            if let Some(left) = last.filter(|_| !merge.changed) {
                self.connect(merge, head);
                if self.prophecies.is_some() {
                    let body = it.body.nodes().into_iter().map(BlockId::new);
                    self.label_loop(it.frame, [it.head].into_iter().chain(body), &merged);
                }
                return Ok(left);
            }
            self.nodes.truncate(start);
            entering = self.fork(entry);
            template = State { node: self.add_node(Vec::new()), ..merged };
            self.nodes[head].birth = birth;
            let round = self.run_round(it, &template)?;
            (repeated, last) = (round.repeated, Some(round.left));
        }
    }
}

/// An integer or a length that one round changed.
struct Change {
    old: Term,
    new: Term,
    /// The integers in the same record, among which an iterator keeps its end.
    neighbours: Vec<Term>,
}

fn collect_changes(old: &Val, new: &Val, neighbours: &[Val], changes: &mut Vec<Change>) {
    let number = |value: &Val| match value {
        Val::Integer(term) => Some(*term),
        Val::Sequence(sequence) => Some(sequence.len),
        Val::Pointer(pointer) => pointer.window.map(|window| window.len),
        _ => None,
    };
    match number(old).zip(number(new)) {
        Some((old, new)) if old != new => {
            changes.push(Change { old, new, neighbours: neighbours.iter().filter_map(Val::term).collect() })
        }
        None if !old.is(new) => {
            old.parts().iter().zip(new.parts()).for_each(|(a, b)| collect_changes(a, b, old.parts(), changes))
        }
        _ => {}
    }
}
