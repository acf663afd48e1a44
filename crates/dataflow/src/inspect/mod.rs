//! What is known of a function's variables whenever a run arrives at a line, whatever the function's arguments.

mod lines;

pub use lines::{Lines, Station};

use crate::budget::Budget;
use crate::contracts::Combination;
use crate::flatten::{Inlining, MAX_WORK, Policies, Watches};
use crate::framework::Lattice;
use crate::graph::{Graph, Selector, Step};
use crate::invariants::{comparisons, leaf_name};
use crate::numeric::{Interval, Number};
use crate::survey::Survey;
use crate::symbolic::Depth;
use crate::unit::{SOLVE_WORK, Unit, guarded};
use crate::{Reason, solve};
use aplomb_analyses::Liveness;
use aplomb_ir::{Body, Deadline, FunctionId, Local, Mutability, Program, TyKind};
use std::collections::{BTreeMap, BTreeSet};

/// The most integers at one line whose differences are bounded, and of which one may be the sum of two others.
const PAIRED: usize = 10;
const SUMMED: usize = 6;

/// A line that no run reaches has no entry.
pub type ByLine<T> = BTreeMap<Station, T>;

/// An integer or a length in a variable that is still to be read.
pub struct Integer {
    pub name: String,
    pub bounds: Interval,
}

#[derive(Default)]
pub struct Numbers {
    pub integers: Vec<Integer>,
    /// Those that do not follow from the bounds, in something close to Rust.
    pub relations: Vec<String>,
}

/// The named variables that may still be read by name.
pub fn live_variables(body: &Body, lines: &Lines) -> ByLine<BTreeSet<String>> {
    let mut live = ByLine::<BTreeSet<String>>::new();
    for (point, locals) in watches(body, lines) {
        let names = locals.into_iter().filter_map(|local| body.locals[local].name.as_deref().map(str::to_owned));
        live.entry(lines.arrivals[&point]).or_default().extend(names);
    }
    live
}

fn watches(body: &Body, lines: &Lines) -> Watches {
    let liveness = Liveness::new(body);
    let named = |&(block, index)| {
        let live = liveness.before(body, block, index).0.into_iter();
        ((block, index), live.filter(|&local| body.locals[local].name.is_some()).collect())
    };
    lines.arrivals.keys().map(named).collect()
}

pub struct Inspector<'p> {
    survey: Survey<'p>,
    policies: Policies,
}

impl<'p> Inspector<'p> {
    pub fn new(program: &'p Program) -> Inspector<'p> {
        let survey = Survey::new(program, &program.checks);
        Inspector { policies: Policies::new(&survey, Inlining::Deep), survey }
    }

    pub fn numbers(
        &self,
        function: FunctionId,
        lines: &Lines,
        depth: Depth,
        deadline: Deadline,
    ) -> Result<ByLine<Numbers>, Reason> {
        let program = self.survey.program;
        let (name, body) = (&program.functions[function].name, &program.functions[function].body);
        let (watches, budget) = (watches(body, lines), Budget::new(MAX_WORK, deadline));
        let mut graph = Unit::new(&self.survey, &self.policies, function, false, &watches, &budget)?.graph;
        let mut found = ByLine::<BTreeMap<Combination, Interval>>::new();
        guarded(name, || {
            if depth == Depth::Relations {
                add_relations(&mut graph);
            }
            let outcome = solve::probe(&mut graph, depth, &Budget::new(SOLVE_WORK, deadline), |probe, bounds| {
                let here: BTreeMap<_, _> = probe.values.iter().map(|value| value.0.clone()).zip(bounds).collect();
                let known = found.entry(lines.arrivals[&probe.point]).or_insert_with(|| here.clone());
                known.retain(|sum, bounds| here.get(sum).inspect(|more| *bounds = bounds.join(more)).is_some());
            });
            outcome.map_err(|failure| Reason::of_failure(failure, name, deadline))
        })?;
        Ok(found.into_iter().map(|(line, known)| (line, describe(program, body, &known))).collect())
    }
}

fn add_relations(Graph { nodes, terms, .. }: &mut Graph) {
    for step in nodes.iter_mut().flat_map(|node| &mut node.steps) {
        let Step::Probe(probe) = step else { continue };
        let is_number = |value: &&(Combination, _)| value.0[0].0.last() != Some(&Selector::Discriminant);
        let leaves: Vec<_> = probe.values.iter().filter(is_number).take(PAIRED).cloned().collect();
        let mut subtract = |(sum, term): &(Combination, _), (leaf, other): &(Combination, _)| {
            (sum.iter().cloned().chain([(leaf[0].0.clone(), -1)]).collect(), terms.subtract(*term, *other))
        };
        for (first, second) in (0..leaves.len()).flat_map(|first| (0..leaves.len()).map(move |second| (first, second)))
        {
            let difference = subtract(&leaves[first], &leaves[second]);
            let thirds = (second + 1..leaves.len().min(SUMMED))
                .filter(|&third| first < SUMMED && ![second, third].contains(&first));
            probe.values.extend(thirds.map(|third| subtract(&difference, &leaves[third])));
            probe.values.extend((first < second).then_some(difference));
        }
    }
}

fn describe(program: &Program, body: &Body, known: &BTreeMap<Combination, Interval>) -> Numbers {
    let name = |path: &[Selector]| {
        let [Selector::Field(local), parts @ ..] = path else { return None };
        let local = &body.locals[Local::from_raw(*local)];
        // The leaves of a `&mut` are those of what it points to.
        let ty =
            if let TyKind::Ref(Mutability::Mutable, pointee) = program.types[local.ty] { pointee } else { local.ty };
        let (name, _) = leaf_name(program, local.name.as_deref()?, ty, parts)?;
        let points_to_integer = program.types.pointee(local.ty).is_some_and(|it| program.integer(it).is_some());
        Some(if points_to_integer { format!("*{name}") } else { name })
    };
    let alone = |path| known.get(&vec![(Clone::clone(path), 1)]);
    let mut numbers = Numbers::default();
    for (sum, bounds) in known {
        let implied =
            sum.iter().filter_map(|(path, factor)| Some(alone(path)?.scaled(*factor))).reduce(|a, b| a.plus(&b));
        let has_constant = sum.iter().any(|(path, _)| alone(path).is_some_and(|it| it.as_point().is_some()));
        match (&sum[..], implied) {
            ([(path, _)], _) if path.last() != Some(&Selector::Discriminant) => {
                numbers.integers.extend(name(path).map(|name| Integer { name, bounds: *bounds }));
            }
            ([_, _, more @ ..], Some(implied)) if !has_constant && (more.is_empty() || bounds.as_point().is_some()) => {
                // A bound that is far from zero is that of a type, give or take.
                let near =
                    |bound: Number, otherwise| if bound.abs() < i128::from(i32::MAX / 2) { bound } else { otherwise };
                let bounds = Interval::new(near(bounds.low(), implied.low()), near(bounds.high(), implied.high()));
                numbers.relations.extend(comparisons(sum, &bounds, &implied, name).unwrap_or_default());
            }
            _ => {}
        }
    }
    numbers
}
