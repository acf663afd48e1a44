//! Puts the shares into the source's own names.

use super::system::Reason;
use super::typing::{Shares, Step};
use super::{Inference, Unsupported};
use crate::shapes::{is_raw, std_name, steps};
use aplomb_ir::*;
use num_rational::BigRational;
use std::collections::{BTreeMap, BTreeSet};

/// For one conflict. Writes come first, and then copies.
const MOST_LINES: usize = 6;

pub struct Explanation {
    /// One for each different typing of each of the package's functions that handles cells.
    pub functions: Vec<FunctionShares>,
    pub conflicts: Vec<Conflict>,
    /// The entries that fractions cannot describe.
    pub unsupported: Vec<(String, Unsupported)>,
    /// The statements that follow a pointer without a share.
    blind_uses: BTreeSet<(Option<(FileId, Position)>, String)>,
}

pub struct FunctionShares {
    pub name: String,
    /// The calls that have this typing. Empty for an entry, and if all calls have it.
    pub calls: Vec<Span>,
    pub entry: Vec<Share>,
    pub exit: Vec<Share>,
    pub result: Vec<Share>,
    /// After each line of each file.
    pub lines: BTreeMap<(FileId, u32), Vec<Share>>,
}

#[derive(Clone, PartialEq)]
pub struct Share {
    /// As `p`, `*p` or `(*p).1`.
    pub name: String,
    /// Whether it is also the share of every cell behind that one.
    pub is_deep: bool,
    pub fraction: BigRational,
}

/// Lines whose demands on the shares of a cell cannot all be met.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Conflict {
    /// Each is a file, a start and an end.
    pub lines: Vec<((FileId, Position, Position), Reason)>,
    /// Whether it also rests on two arguments of an entry that may name one cell.
    pub involves_entry: bool,
}

impl Explanation {
    pub(crate) fn losses(&self) -> usize {
        self.blind_uses.len() + self.unsupported.len()
    }
}

pub fn explain(inference: &Inference) -> Explanation {
    let Inference { prepared, typing, solution, scope, .. } = inference;
    let (program, mut functions, mut blind_uses) = (&prepared.program, Vec::<FunctionShares>::new(), BTreeSet::new());
    for (&id, function) in &typing.functions {
        let Function { name, origin, body } = &program.functions[id];
        for (&block, plan) in &function.blocks {
            let uses =
                plan.steps.iter().filter_map(|step| if let Step::Statement(it) = step { Some(it) } else { None });
            for (known, statement) in uses.zip(&body.blocks[block].statements) {
                let span = statement.span.or(prepared.instances[&id]).map(|span| (span.file, span.start));
                blind_uses.extend(known.share.filter(|&share| !solution.owns(share)).map(|_| (span, name.clone())));
            }
        }
        if *origin == Origin::Package {
            let new = describe(inference, id);
            let is_same = |it: &&mut FunctionShares| {
                (&it.name, &it.entry, &it.exit, &it.result, &it.lines)
                    == (&new.name, &new.entry, &new.exit, &new.result, &new.lines)
            };
            match functions.iter_mut().find(is_same) {
                Some(known) => known.calls.extend(new.calls),
                None => functions.push(new),
            }
        }
    }
    let names: Vec<String> = functions.iter().map(|function| function.name.clone()).collect();
    for function in &mut functions {
        function.calls.retain(|_| names.iter().filter(|name| **name == function.name).count() > 1);
        function.calls.sort_by_key(|call| (call.file, call.start));
        function.calls.dedup();
    }
    functions.sort_by_key(|it| (it.lines.keys().next().copied(), it.calls.first().map(|call| (call.file, call.start))));
    let conflicts = BTreeSet::from_iter(solution.conflicts.iter().map(|numbers| conflict(inference, numbers)));
    let unsupported =
        scope.unsupported.iter().map(|&(root, why)| (program.functions[root].name.clone(), why)).collect();
    Explanation { functions, conflicts: conflicts.into_iter().collect(), unsupported, blind_uses }
}

fn conflict(inference: &Inference, numbers: &BTreeSet<usize>) -> Conflict {
    let mut constraints = Vec::from_iter(numbers.iter().map(|&number| &inference.typing.system.constraints[number]));
    constraints.sort_by_key(|constraint| constraint.reason);
    let mut seen = BTreeSet::new();
    let located = constraints.iter().filter_map(|it| Some((it.span?, it.reason))).filter(|it| it.1 != Reason::Shuffle);
    let first_on_line = located.filter(|(span, _)| seen.insert((span.file, span.start.line)));
    let mut lines =
        Vec::from_iter(first_on_line.take(MOST_LINES).map(|(it, reason)| ((it.file, it.start, it.end), reason)));
    lines.sort();
    Conflict { lines, involves_entry: constraints.iter().any(|it| it.reason == Reason::Entry) }
}

fn describe(inference: &Inference, id: FunctionId) -> FunctionShares {
    let (Function { name, body, .. }, signature) =
        (&inference.prepared.program.functions[id], &inference.typing.signatures[&id]);
    let shares = |shares: &Shares, is_result: bool| {
        let chosen = shares.iter().filter(|(local, _)| (**local == Local::RESULT) == is_result);
        let of_local = |(&local, vars): (&Local, &Vec<_>)| {
            let LocalDecl { ty, name } = &body.locals[local];
            let name = name.as_deref().unwrap_or(if is_result { "result" } else { "_" });
            let share = |(position, var): (&super::positions::Position, &super::system::Var)| Share {
                name: path_text(&inference.prepared.program, name, *ty, &position.path),
                is_deep: position.is_deep,
                fraction: inference.solution.shares[var.0].clone(),
            };
            inference.layouts.of(*ty).iter().zip(vars).map(share).collect::<Vec<_>>()
        };
        chosen.flat_map(of_local).collect::<Vec<Share>>()
    };
    let snapshots = inference.typing.functions[&id].snapshots.iter();
    FunctionShares {
        name: name.clone(),
        calls: Vec::from_iter(inference.prepared.instances[&id]),
        entry: shares(&signature.entry, false),
        exit: shares(&signature.exit, false),
        result: shares(&signature.exit, true),
        lines: snapshots.map(|(span, named)| ((span.file, span.start.line), shares(named, false))).collect(),
    }
}

/// It leaves out the steps that the source does not write: references, wrappers, and the variant of a nullable pointer.
fn path_text(program: &Program, name: &str, ty: Ty, path: &[Projection]) -> String {
    let mut text = name.to_owned();
    for (ty, step) in steps(program, ty, path) {
        let Projection::Field { variant, index } = step else {
            if is_raw(program, ty) || program.language == Language::Imp {
                text.insert(0, '*');
            }
            continue;
        };
        let field = match program.adt(ty).map(|adt| &adt.variants[variant as usize].fields) {
            Some(_) if program.language == Language::Imp => continue,
            Some(fields) if fields.len() == 1 && std_name(program, ty).is_some() => continue,
            Some(fields) => fields[index as usize].name.clone(),
            None => index.to_string(),
        };
        text = if text.starts_with('*') { format!("({text}).{field}") } else { format!("{text}.{field}") };
    }
    text
}
