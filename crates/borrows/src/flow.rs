//! Runs a whole body: each block once, after all that lead to it, and each loop until its head's state stays the same.
//!
//! The code comes in *pieces*, which form a tree. A branch starts a piece for each arm; a join starts one that hangs
//! from the nearest piece that all its sides descend from. A `break` or `return` is just an edge to a later block.

use crate::exchange::Wiring;
use crate::graph::Graph;
use crate::join::{Joined, Lenders, Side};
use crate::machine::Machine;
use crate::protocol::Protocol;
use crate::state::*;
use crate::stop::{Step, Stop, unsupported};
use aplomb_ir::{BlockId, IndexVec, Local, Operand, Terminator};
use aplomb_pure::{Atom, Block, End, Expr, Failure, Label, Pattern, Var};
use std::collections::BTreeMap;

/// How many rounds a loop's head may take to settle.
const MAX_ROUNDS: usize = 12;
/// How many times over its blocks a body may be copied.
const MAX_COPIES: usize = 20;

/// Ways to run a body, from the best result to the most tolerant.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Strategy {
    /// A loop has one abstraction for each region group of the function, where that applies.
    Merge,
    KeepApart,
    /// Branches that differ in their borrows, or in what they have initialized, each get a copy of the code after them.
    Copy,
}

#[derive(Default)]
struct Piece {
    parent: Option<Label>,
    params: Vec<Var>,
    lets: Vec<(Var, Expr)>,
    exit: Option<Exit>,
    joins: Vec<Label>,
}

enum Exit {
    End(End),
    Switch { value: Atom, arms: Vec<(Vec<u128>, Label)>, otherwise: Option<Label> },
    Loop(Label, Vec<Atom>),
}

/// A run that has reached a block, and the piece that it is writing.
#[derive(Clone)]
struct Arrival {
    piece: Label,
    side: Side,
}

pub struct Flow<'a, 'm, 'p> {
    machine: &'a mut Machine<'m, 'p>,
    protocol: &'a Protocol,
    lenders: Lenders,
    strategy: Strategy,
    graph: Graph,
    pieces: IndexVec<Label, Piece>,
    arrivals: IndexVec<BlockId, Vec<Arrival>>,
    /// The state at the head of each loop, for people.
    pub heads: BTreeMap<BlockId, String>,
}

impl<'a, 'm, 'p> Flow<'a, 'm, 'p> {
    pub fn new(machine: &'a mut Machine<'m, 'p>, protocol: &'a Protocol, lenders: Lenders, strategy: Strategy) -> Self {
        let body = machine.body;
        Flow {
            machine,
            protocol,
            lenders,
            strategy,
            graph: Graph::new(body),
            pieces: IndexVec::new(),
            arrivals: body.blocks.iter().map(|_| Vec::new()).collect(),
            heads: BTreeMap::new(),
        }
    }

    /// From the machine's state, with its code so far.
    pub fn run(&mut self) -> Step<Block> {
        let side =
            Side { state: std::mem::take(&mut self.machine.state), lets: std::mem::take(&mut self.machine.lets) };
        let piece = self.pieces.push(Piece::default());
        self.arrivals[BlockId::START].push(Arrival { piece, side });
        self.graph.order.clone().into_iter().try_for_each(|block| self.visit(block))?;
        if self.arrivals.iter().any(|waiting| !waiting.is_empty()) {
            return unsupported("a loop with two ways in");
        }
        Ok(self.assemble(piece))
    }

    fn visit(&mut self, block: BlockId) -> Step {
        let mut arrivals = std::mem::take(&mut self.arrivals[block]);
        if arrivals.len() > 1 && !self.graph.is_tail(self.machine.body, block) {
            match self.join(block, arrivals.clone()) {
                Ok(joined) => arrivals = vec![joined],
                Err(Stop::Imprecise) => {}
                Err(stop) => return Err(stop),
            }
        }
        if self.pieces.len() > MAX_COPIES * (self.machine.body.blocks.len() + 10) {
            return Err(Stop::Imprecise);
        }
        let is_head = !self.graph.loops[block].is_empty();
        arrivals
            .into_iter()
            .try_for_each(|it| if is_head { self.run_loop(block, it) } else { self.run_block(block, it) })
    }

    fn close(&mut self, arrival: Arrival, exit: Exit) {
        let piece = &mut self.pieces[arrival.piece];
        (piece.lets, piece.exit) = (arrival.side.lets, Some(exit));
    }

    fn start(&mut self, parent: Label, params: Vec<Var>, state: State) -> Arrival {
        let piece = self.pieces.push(Piece { parent: Some(parent), params, ..Piece::default() });
        Arrival { piece, side: Side { state, lets: Vec::new() } }
    }

    fn run_block(&mut self, id: BlockId, mut arrival: Arrival) -> Step {
        let block = &self.machine.body.blocks[id];
        self.machine
            .on(&mut arrival.side, |machine| (0..block.statements.len()).try_for_each(|at| machine.run(id, at)))?;
        match &block.terminator {
            Terminator::Goto(target) => self.arrivals[*target].push(arrival),
            Terminator::Unreachable => self.close(arrival, Exit::End(End::Fail(Failure::Impossible))),
            Terminator::Return => {
                let returned = self.machine.on(&mut arrival.side, |machine| machine.finish(self.protocol))?;
                self.close(arrival, Exit::End(End::Return(returned)));
            }
            Terminator::Switch { value, cases, otherwise } => self.switch(arrival, value, cases, *otherwise)?,
        }
        Ok(())
    }

    fn switch(&mut self, mut arrival: Arrival, value: &Operand, cases: &[(u128, BlockId)], otherwise: BlockId) -> Step {
        let value = self.machine.on(&mut arrival.side, |machine| machine.atom(value))?;
        if let Atom::Scalar(_, known) = value {
            let target = cases.iter().find(|&&(case, _)| case == known).map_or(otherwise, |&(_, target)| target);
            self.arrivals[target].push(arrival);
            return Ok(());
        }
        let mut targets = indexmap::IndexMap::<BlockId, Vec<u128>>::new();
        cases
            .iter()
            .filter(|it| it.1 != otherwise)
            .for_each(|&(case, target)| targets.entry(target).or_default().push(case));
        let mut enter = |target: BlockId| {
            let arm = self.start(arrival.piece, Vec::new(), arrival.side.state.clone());
            self.arrivals[target].push(arm);
            self.pieces.last_idx()
        };
        let arms = targets.into_iter().map(|(target, cases)| (cases, enter(target))).collect();
        let otherwise = Some(enter(otherwise));
        self.close(arrival, Exit::Switch { value, arms, otherwise });
        Ok(())
    }

    fn forget_dead(&mut self, block: BlockId, side: &mut Side) -> Step {
        let live = self.machine.liveness.at_start(block).clone();
        self.machine.on(side, |machine| machine.forget(|local| !live.0.contains(&local)))
    }

    fn join(&mut self, block: BlockId, arrivals: Vec<Arrival>) -> Step<Arrival> {
        let (pieces, mut sides): (Vec<Label>, Vec<Side>) = arrivals.into_iter().map(|it| (it.piece, it.side)).unzip();
        sides.iter_mut().try_for_each(|side| self.forget_dead(block, side))?;
        let Joined { state, params, args, outline, is_lossy } = self.machine.join(&mut sides, &self.lenders, false)?;
        if self.strategy == Strategy::Copy && (is_lossy || !outline.ports.is_empty()) {
            return Err(Stop::Imprecise);
        }
        let parent =
            pieces.iter().copied().reduce(|one, other| self.common_ancestor(one, other)).ok_or(Stop::Imprecise)?;
        let joined = self.start(parent, params, state);
        self.pieces[parent].joins.push(joined.piece);
        for ((piece, side), args) in pieces.into_iter().zip(sides).zip(args) {
            self.close(Arrival { piece, side }, Exit::End(End::Jump(joined.piece, args)));
        }
        Ok(joined)
    }

    fn common_ancestor(&self, mut one: Label, mut other: Label) -> Label {
        while let (Some(parent), true) = (self.pieces[one.max(other)].parent, one != other) {
            (one, other) = (one.min(other), parent);
        }
        one
    }

    fn run_loop(&mut self, head: BlockId, mut entry: Arrival) -> Step {
        self.forget_dead(head, &mut entry.side)?;
        let (first_piece, merges) = (self.pieces.next_idx(), self.strategy == Strategy::Merge);
        // A guess at what changes saves most loops a round, and an inner loop a round for each of the outer's.
        let (mut guess, changed) = (entry.side.clone(), self.graph.changed_in(self.machine.body, head));
        self.machine.on(&mut guess, |machine| changed.into_iter().try_for_each(|local| machine.blur(local)))?;
        let mut current = self.machine.join(&mut [entry.side.clone(), guess], &self.lenders, merges)?;
        for _ in 0..MAX_ROUNDS {
            let start = self.start(entry.piece, current.params, current.state.clone());
            self.run_block(head, start)?;
            let blocks =
                self.graph.order.iter().filter(|&&block| block != head && self.graph.loops[head].contains(&block));
            blocks.copied().collect::<Vec<_>>().into_iter().try_for_each(|block| self.visit(block))?;

            let again = std::mem::take(&mut self.arrivals[head]);
            let (pieces, mut sides): (Vec<Label>, Vec<Side>) = again.into_iter().map(|it| (it.piece, it.side)).unzip();
            sides.iter_mut().try_for_each(|side| self.forget_dead(head, side))?;
            sides.splice(..0, [entry.side.clone(), Side { state: current.state.clone(), lets: Vec::new() }]);
            let next = self.machine.join(&mut sides, &self.lenders, merges)?;
            if next.outline == current.outline {
                if self.machine.context.options.describes_loops {
                    self.heads.insert(head, self.machine.describe_state(&current.state, self.protocol));
                }
                let mut each = sides.into_iter().zip(next.args);
                let (side, args) = each.next().ok_or(Stop::Imprecise)?;
                self.close(Arrival { piece: entry.piece, side }, Exit::Loop(first_piece, args));
                for (piece, (side, args)) in pieces.into_iter().zip(each.skip(1)) {
                    self.close(Arrival { piece, side }, Exit::End(End::Jump(first_piece, args)));
                }
                return Ok(());
            }
            self.pieces.truncate(first_piece.index());
            for waiting in self.arrivals.iter_mut() {
                waiting.retain(|arrival| arrival.piece < first_piece);
            }
            current = next;
        }
        Err(Stop::Imprecise)
    }

    fn assemble(&mut self, label: Label) -> Block {
        let Piece { lets, exit, joins, .. } = std::mem::take(&mut self.pieces[label]);
        let mut end = match exit {
            None => End::Fail(Failure::Impossible),
            Some(Exit::End(end)) => end,
            Some(Exit::Switch { value, arms, otherwise }) => End::Match {
                value,
                arms: arms.into_iter().map(|(cases, arm)| (Pattern::Scalars(cases), self.assemble(arm))).collect(),
                otherwise: otherwise.map(|arm| Box::new(self.assemble(arm))),
            },
            Some(Exit::Loop(label, args)) => {
                let params = self.pieces[label].params.clone();
                End::Loop { label, params, args, body: Box::new(self.assemble(label)) }
            }
        };
        for label in joins {
            let params = self.pieces[label].params.clone();
            end = End::Join { label, params, body: Box::new(self.assemble(label)), scope: Box::new(end.into()) };
        }
        Block { lets, end }
    }
}

impl Machine<'_, '_> {
    fn forget(&mut self, is_dead: impl Fn(Local) -> bool) -> Step {
        let held = self.state.locals.iter().map(|(local, _)| local);
        for local in Vec::from_iter(held.filter(|&local| is_dead(local))) {
            let value = std::mem::take(&mut self.state.locals[local]);
            self.discard(value)?;
        }
        Ok(())
    }

    /// Forgets the data in a local, or behind it.
    fn blur(&mut self, local: Local) -> Step {
        let (mut address, mut ty) = (Address::from(Root::Local(local)), self.body.locals[local].ty);
        if let (Value::Borrow(..), crate::types::Form::Reference(target)) =
            (self.at(&address)?, self.context.bare(ty).1)
        {
            (address, ty) = (address.child(0), target);
        }
        let value = self.at(&address)?.clone();
        if !value.contains(&|part| matches!(part, Value::Bottom | Value::Loan(_))) && self.is_all_pinned(&value, ty) {
            let unknown = self.lower(ty).map(|lowered| self.var(lowered, None))?;
            self.replace(&address, Value::Plain(unknown.into()))?;
        }
        Ok(())
    }

    /// Gives the parameters their values.
    pub fn begin(&mut self, protocol: &Protocol) -> Step<Vec<Var>> {
        let (mut params, mut wiring) = (Vec::new(), Wiring::new());
        for ((local, (ty, layout)), lowered) in self.body.params().zip(&protocol.params).zip(&protocol.inputs) {
            let param = self.var(lowered.clone(), self.body.locals[local].name.clone());
            self.state.locals[local] = self.receive(param.into(), *ty, layout, &mut wiring)?;
            params.push(param);
        }
        let is_inward = |port: usize| wiring.get(&port).map_or(Value::Bottom, |&loan| Value::Loan(loan));
        self.state.lenders = (0..protocol.ports.len()).map(is_inward).collect();
        Ok(params)
    }

    /// All that the function returns.
    fn finish(&mut self, protocol: &Protocol) -> Step<Atom> {
        let result = self.operand(&Operand::Move(Local::RESULT.into()))?;
        let held = self.hold(result);
        self.forget(|_| true)?;
        self.settle(&held)?;
        let (result, mut wiring) = (self.state.transit.pop().ok_or(Stop::Imprecise)?, Wiring::new());
        let result = self.surrender(result, protocol.result.0, &protocol.result.1, &mut wiring)?;
        self.state.outside.extend(wiring.into_iter().map(|(port, loan)| (loan, port)));
        let mut parts =
            self.serve(&protocol.root, &protocol.ports, &|port| Some(protocol.sites[port].content.clone()))?;
        parts.splice(..0, protocol.has_result.then_some(result));
        Ok(self.tuple(&parts))
    }
}
