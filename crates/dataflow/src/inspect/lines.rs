//! A function's control flow from one line of its source to another.

use crate::framework::*;
use aplomb_ir::{BlockId, Body, FileId, Terminator};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Station {
    Entry,
    Line(FileId, u32),
    Exit,
}

#[derive(Default)]
pub struct Lines {
    /// The statements before which a run may come from another line.
    pub arrivals: BTreeMap<(BlockId, usize), Station>,
    pub edges: BTreeSet<(Station, Station)>,
}

impl Lines {
    pub fn of(body: &Body) -> Lines {
        let previous = solve(&LastLine(body), &Flow::of_body(body)).expect("the analysis has no budget");
        let mut lines = Lines::default();
        for ((id, block), Set(mut previous)) in body.blocks.iter_enumerated().zip(previous) {
            let exit = (block.terminator == Terminator::Return).then_some((usize::MAX, Station::Exit));
            for (index, here) in stations(body, id).chain(exit) {
                for from in std::mem::replace(&mut previous, [here].into()).into_iter().filter(|&from| from != here) {
                    lines.edges.insert((from, here));
                    lines.arrivals.extend((here != Station::Exit).then_some(((id, index), here)));
                }
            }
        }
        lines
    }
}

fn stations(body: &Body, block: BlockId) -> impl Iterator<Item = (usize, Station)> {
    let spans = body.blocks[block].statements.iter().enumerate().filter_map(|(index, it)| Some((index, it.span?)));
    spans.map(|(index, span)| (index, Station::Line(span.file, span.start.line)))
}

/// The lines that a run may have been on last.
struct LastLine<'b>(&'b Body);

impl Analysis for LastLine<'_> {
    type State = Set<Station>;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self, block: usize) -> Set<Station> {
        Set(BTreeSet::from_iter((block == 0).then_some(Station::Entry)))
    }

    fn transfer(&self, block: usize, before: &Set<Station>) -> Set<Station> {
        stations(self.0, BlockId::new(block)).last().map_or_else(|| before.clone(), |(_, last)| Set([last].into()))
    }
}
