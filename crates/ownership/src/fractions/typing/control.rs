//! Blocks, branches and joins.

use super::state::{State, Walker};
use super::{BlockSteps, FunctionTyping, Generator, Shares, meet};
use crate::fractions::Failure;
use crate::fractions::aliases::{ABSENT, Aliases};
use crate::fractions::fuel::STEPS_PER_STATEMENT;
use crate::fractions::system::Reason;
use crate::shapes::{cell_of, places};
use aplomb_analyses::Liveness;
use aplomb_fixpoint::{Direction, Flow, Order};
use aplomb_ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A block that several edges lead to.
#[derive(Default)]
struct Join {
    aliases: Option<Aliases>,
    shares: Shares,
    is_passed: bool,
}

struct Control {
    liveness: Liveness,
    joins: FxHashMap<BlockId, Join>,
    /// The states at the other blocks.
    waiting: FxHashMap<BlockId, State>,
    /// Whether a join lost a fact after it was passed.
    is_outdated: bool,
}

pub fn walk(generator: &mut Generator, function: FunctionId) -> Result<FunctionTyping, Failure> {
    let body = &generator.prepared.program.functions[function].body;
    let mut edges = body.blocks.iter().map(|_| 0).collect::<IndexVec<BlockId, usize>>();
    let targets = body.blocks.iter().flat_map(|block| block.terminator.successors());
    for target in targets {
        edges[target] += 1;
    }
    let joins = edges.indices().filter(|&block| edges[block] > 1).map(|block| (block, Join::default())).collect();
    let mut control =
        Control { liveness: Liveness::new(body), joins, waiting: FxHashMap::default(), is_outdated: false };
    let order = Order::new(&Flow::of_body(body), Direction::Forward).nodes();
    loop {
        generator.fuel.spend(STEPS_PER_STATEMENT * body.statements().count())?;
        let (shares, aliases) = (generator.signature(function).entry, generator.summaries[&function].entry.clone());
        let state = State { aliases: aliases.expect("a run gets to the function"), shares };
        let (typing, point, span) =
            (FunctionTyping::default(), (BlockId::START, 0), generator.prepared.instances[&function]);
        let mut walker = Walker { generator, function, body, typing, state, steps: Vec::new(), point, span };
        control.waiting.insert(BlockId::START, std::mem::take(&mut walker.state));
        for block in order.iter().copied().map(BlockId::new) {
            if walker.resume(block, &mut control) {
                walker.block(block, &mut control)?;
            }
        }
        if !std::mem::take(&mut control.is_outdated) {
            return Ok(walker.typing);
        }
        for join in control.joins.values_mut() {
            join.is_passed = false;
        }
    }
}

/// The locals that are used after each statement of a block.
fn live_after(
    liveness: &Liveness,
    body: &Body,
    block: BlockId,
    is_wanted: impl Fn(Local) -> bool,
) -> Vec<BTreeSet<Local>> {
    let statements = &body.blocks[block].statements;
    let mut live = liveness.before(body, block, statements.len()).0;
    live.retain(|&local| is_wanted(local));
    let mut sets = Vec::new();
    // A branch or a test learns about what the statement before it looked at.
    let mut is_tested = matches!(body.blocks[block].terminator, Terminator::Switch { .. });
    for Statement { kind, .. } in statements.iter().rev() {
        let used = || places(kind).map(|place| place.local).filter(|&local| is_wanted(local));
        let is_test = matches!(kind, StatementKind::Assign(_, Rvalue::Binary(..) | Rvalue::Discriminant(_)));
        sets.push(live.iter().copied().chain(used().filter(|_| is_tested && is_test)).collect());
        live.extend(used());
        if let Some(assigned) = kind.destination().and_then(Place::as_local) {
            live.remove(&assigned);
        }
        is_tested = kind.destination().is_none();
    }
    sets.reverse();
    sets
}

impl Walker<'_, '_> {
    /// Takes up the state at the start of a block, if a run gets there.
    fn resume(&mut self, block: BlockId, control: &mut Control) -> bool {
        let state = match control.joins.get_mut(&block) {
            None => control.waiting.remove(&block),
            Some(join) => {
                join.is_passed = true;
                join.aliases.clone().map(|aliases| {
                    let shares = aliases.locals().map(|local| (local, join.shares[&local].clone())).collect();
                    State { aliases, shares }
                })
            }
        };
        state.map(|state| self.state = state).is_some()
    }

    fn block(&mut self, id: BlockId, control: &mut Control) -> Result<(), Failure> {
        let (block, mut edges) = (&self.body.blocks[id], Vec::new());
        let live = live_after(&control.liveness, self.body, id, |local| !self.layout(local).is_empty());
        let mut goes_on = true;
        for (index, (statement, live)) in block.statements.iter().zip(&live).enumerate() {
            (self.point, self.span) = ((id, index), statement.span.or(self.span));
            goes_on = self.statement(&statement.kind, live)?;
            if !goes_on {
                break;
            }
            let locals = &self.body.locals;
            self.retire_dead(|local| !live.contains(&local) && locals[local].name.is_none());
            if let Some(span) = statement.span {
                let named = self.state.shares.iter().filter(|(local, _)| locals[**local].name.is_some());
                self.typing.snapshots.push((span, named.map(|(&local, shares)| (local, shares.clone())).collect()));
            }
            self.retire_dead(|local| !live.contains(&local));
        }
        if goes_on && block.terminator == Terminator::Return {
            self.leave();
        }
        let (steps, at_end) = (std::mem::take(&mut self.steps), self.state.clone());
        self.point = (id, block.statements.len());
        for (arm, target) in block.terminator.successors().enumerate().filter(|_| goes_on) {
            self.state = at_end.clone();
            self.take_arm(&block.terminator, arm);
            self.retire_dead(|local| !control.liveness.at_start(target).0.contains(&local));
            self.go_to(target, control);
            edges.push(std::mem::take(&mut self.steps));
        }
        self.typing.blocks.insert(id, BlockSteps { steps, edges });
        Ok(())
    }

    /// The last arm is the one for all other values.
    fn take_arm(&mut self, terminator: &Terminator, arm: usize) {
        let Terminator::Switch { value, cases, .. } = terminator else { return };
        let is_taken = |value: u128| cases.iter().position(|case| case.0 == value).unwrap_or(cases.len()) == arm;
        let program = &self.generator.prepared.program;
        let Some(Rvalue::Discriminant(place)) = self.just_computed(value).cloned() else {
            return if is_taken(0) != is_taken(1) {
                self.learn(value, is_taken(1))
            };
        };
        let variants = program.variants(program.place_ty(self.body, &place)).unwrap_or_default();
        // Only the discriminants of small numbers are sure to be encoded as the cases are.
        if cell_of(program, self.body, &place).is_some() || variants.iter().any(|it| it.discriminant > 127) {
            return;
        }
        self.introduce(place.local);
        for (index, position) in self.layout(place.local).iter().enumerate() {
            if let Some([Projection::Field { variant, .. }, ..]) = position.path.strip_prefix(&place.projections[..])
                && !is_taken(variants[*variant as usize].discriminant)
            {
                self.state.aliases.merge(ABSENT, self.state.aliases.number((place.local, index)));
            }
        }
        self.state.aliases.close();
    }

    fn go_to(&mut self, target: BlockId, control: &mut Control) {
        let Some(join) = control.joins.get_mut(&target) else {
            control.waiting.insert(target, std::mem::take(&mut self.state));
            return;
        };
        self.gather_all();
        control.is_outdated |= meet(&mut join.aliases, self.state.aliases.clone()) && join.is_passed;
        let locals: Vec<Local> = join.aliases.iter().flat_map(Aliases::locals).collect();
        if join.shares.is_empty() {
            join.shares = self.generator.fresh_shares(self.function, locals.iter().copied());
        }
        join.shares.retain(|local, _| locals.contains(local));
        self.provide(&join.shares, |local| local, Reason::Join);
    }
}
