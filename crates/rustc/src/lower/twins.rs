//! Tells apart the `impl Trait` parameters that are written alike, since MIR prints each as it is written.
//!
//! No code can name such a parameter, so its type gets into a statement only along with a value. In
//! `fn f(a: impl Tr, b: impl Tr)`, MIR has `_3 = &_2` and `_0 = Tr::get(move _3)`. We group the locals that meet in a
//! statement and have the twins' name in their types: here `_2` and `_3`. That group has the argument `b` alone, so in
//! its lines the name means the second parameter, and we rewrite it to `impl Tr/1`. A group with both, or with neither,
//! leaves the body unread.
//!
//! A call that passes on several twins, as `g::<impl Tr, impl Tr>(move _1, move _2)` does, joins no groups. Its names are
//! taken to be in the order of its arguments. If that is wrong, the arguments have the wrong types and the validator
//! rejects the body.

use super::Outcome;
use crate::Unreadable;
use aplomb_ir::generic::{Param, ParamKind};
use aplomb_ir::{GenericTy, Ty, TyKind, Types};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// Gives each twin among `params` a name of its own, and returns the MIR with those names. `inputs` are the declared ones.
pub fn rename<'t>(text: &'t str, params: &mut [Param], inputs: &[Ty], types: &Types) -> Outcome<Cow<'t, str>> {
    let mut positions: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (position, param) in params.iter().enumerate().filter(|(_, param)| param.kind == ParamKind::Anonymous) {
        positions.entry(param.name.clone()).or_default().push(position);
    }
    let mut text = Cow::Borrowed(text);
    for (name, twins) in positions.iter().filter(|(_, twins)| twins.len() > 1) {
        let mut meanings = BTreeMap::new();
        for (local, &input) in (1..).zip(inputs) {
            let is_param =
                |&twin: &usize| types.mentions(input, &|kind| *kind == TyKind::Generic(GenericTy::Param(twin as u32)));
            meanings.insert(local, twins.iter().copied().filter(is_param).collect());
        }
        let all_names: Vec<&str> = super::anonymous_names(params);
        let renamed = Twins { name, all_names, meanings }.rewrite(&text);
        text = Cow::Owned(renamed.ok_or_else(|| {
            Unreadable(format!("cannot tell its `{name}` parameters apart; make them named type parameters"))
        })?);
        for &twin in twins {
            params[twin].name = format!("{name}/{twin}");
        }
    }
    Ok(text)
}

struct Twins<'a> {
    name: &'a str,
    /// Of all the `impl Trait` parameters. One may start with another.
    all_names: Vec<&'a str>,
    /// For each local with the name in its type, the parameters that it may mean there.
    meanings: BTreeMap<u32, BTreeSet<usize>>,
}

impl Twins<'_> {
    fn rewrite(mut self, text: &str) -> Option<String> {
        let lines = code_pieces(text);
        self.meanings.retain(|_, twins| !twins.is_empty());
        for line in &lines {
            if line.starts_with("let ") && !self.occurrences(line).is_empty() {
                // The result is an `impl Trait`, whose arguments are all the parameters.
                let local = locals_in(line).next().filter(|&local| local != 0)?;
                self.meanings.entry(local).or_default();
            }
        }
        self.spread_meanings(&lines);
        let mut rewritten = String::new();
        for line in lines {
            let (ends, mut copied) = (self.occurrences(line), 0);
            let twins = self.twins_named_in(line, ends.len())?;
            for (end, twin) in ends.into_iter().zip(twins) {
                rewritten += &format!("{}/{twin}", &line[copied..end]);
                copied = end;
            }
            rewritten += &line[copied..];
        }
        Some(rewritten)
    }

    /// What each of the `count` names in a line means.
    fn twins_named_in(&self, line: &str, count: usize) -> Option<Vec<usize>> {
        let all = self.meanings_in(line);
        if count == 0 || all.len() == 1 {
            return Some(all.iter().copied().cycle().take(count).collect());
        }
        let each = Vec::from_iter(self.passed_on(line)?.iter().map(|local| &self.meanings[local]));
        let are_distinct = all.len() == each.len() && each.iter().all(|twins| twins.len() == 1);
        are_distinct.then(|| each.into_iter().flatten().copied().cycle().take(count).collect())
    }

    /// The arguments of a call that has one for each use of the name, and whose result has the name nowhere in its type.
    fn passed_on(&self, line: &str) -> Option<Vec<u32>> {
        let (result, call) = line.split_once(" = ").filter(|(_, call)| call.contains(") -> "))?;
        let is_twin = |local: &u32| self.meanings.contains_key(local);
        let arguments = Vec::from_iter(locals_in(call).filter(is_twin));
        // A verbose dump has the names in the callee's signature too.
        let fits =
            arguments.len() > 1 && [arguments.len(), 2 * arguments.len()].contains(&self.occurrences(call).len());
        (fits && self.occurrences(result).is_empty() && !locals_in(result).any(|it| is_twin(&it))).then_some(arguments)
    }

    fn spread_meanings(&mut self, lines: &[&str]) {
        let lines = Vec::from_iter(lines.iter().filter(|line| self.passed_on(line).is_none()));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for line in &lines {
                let twins = self.meanings_in(line);
                for local in locals_in(line) {
                    if let Some(known) = self.meanings.get_mut(&local).filter(|known| **known != twins) {
                        known.clone_from(&twins);
                        changed = true;
                    }
                }
            }
        }
    }

    fn meanings_in(&self, line: &str) -> BTreeSet<usize> {
        locals_in(line).filter_map(|local| self.meanings.get(&local)).flatten().copied().collect()
    }

    /// Where each use of the name ends. Comments and notes do not count.
    fn occurrences(&self, line: &str) -> Vec<usize> {
        let is_whole = |&start: &usize| {
            let (from, after) = (&line[start..], &line[start + self.name.len()..]);
            !self.all_names.iter().any(|other| other.len() > self.name.len() && from.starts_with(other))
                && after.chars().next().is_none_or(|next| ",;)>] ".contains(next))
                && !after.starts_with(" for ")
        };
        let starts = line.match_indices(self.name).map(|(start, _)| start).filter(is_whole);
        if line.starts_with(['/', '|']) { Vec::new() } else { starts.map(|start| start + self.name.len()).collect() }
    }
}

/// The lines, without their indentation. The header is cut before each parameter.
fn code_pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for mut line in text.split_inclusive('\n').map(|line| line.trim_start_matches(' ')) {
        if line.starts_with("fn ") {
            for number in 2.. {
                let Some(start) = line.find(&format!(", _{number}: ")) else { break };
                pieces.push(&line[..start]);
                line = &line[start..];
            }
        }
        pieces.push(line);
    }
    pieces
}

fn locals_in(line: &str) -> impl Iterator<Item = u32> {
    let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter_map(|word| word.strip_prefix('_')?.parse().ok())
}
