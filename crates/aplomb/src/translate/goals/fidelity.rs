//! Whether a theorem about a function's translation speaks of every run of the function.
//!
//! The translation is one function of its arguments. Real code can do more: std may choose otherwise than its model, and the
//! caller's closure may answer differently each time. The program that the engines read shows each such place, so we look
//! for them there, and accept only what has none.

use super::live::Live;
use crate::translate::package::Translated;
use aplomb_ir::parametric::{Export, ListMeaning};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

pub struct Fidelity<'p> {
    program: &'p Program,
    translated: &'p Translated,
    live: Live<'p>,
    /// The export whose body has each site.
    owners: FxHashMap<SiteId, usize>,
    /// The functions of the translation that sort integers.
    sorts: Vec<FunctionId>,
    verdicts: FxHashMap<FunctionId, Result<usize, String>>,
}

pub fn sites(body: &Body) -> impl Iterator<Item = SiteId> {
    body.statements().filter_map(|statement| match *statement {
        StatementKind::Check { site, .. } | StatementKind::Call { site, .. } => site,
        _ => None,
    })
}

/// The two programs were linked apart, and all that follows takes a site's number to mean the same in both.
pub fn have_same_sites(one: &Program, other: &Program) -> bool {
    let is_same = |(a, b): (&Site, &Site)| (&a.function, a.ordinal, a.span) == (&b.function, b.ordinal, b.span);
    one.sites.len() >= other.sites.len() && one.sites.iter().zip(&other.sites).all(is_same)
}

impl<'p> Fidelity<'p> {
    pub fn new(program: &'p Program, translated: &'p Translated) -> Fidelity<'p> {
        let source = &translated.source;
        let mut owners = FxHashMap::default();
        for (position, export) in source.exports.iter().enumerate() {
            owners.extend(sites(&source.program.functions[export.function].body).map(|site| (site, position)));
        }
        let sorts = source.functions.iter().filter(|(_, it)| matches!(it.list, Some(ListMeaning::Sort)));
        let sorts = sorts.map(|(&id, _)| id).collect();
        Fidelity { program, translated, live: Live::new(program), owners, sorts, verdicts: FxHashMap::default() }
    }

    /// The export of which a function of the program is an instance.
    pub fn export_of(&self, function: FunctionId) -> Option<usize> {
        let (function, source) = (&self.program.functions[function], &self.translated.source);
        let is_own = function.origin == Origin::Package;
        if is_own && sites(&function.body).next().is_some() {
            return sites(&function.body).find_map(|site| self.owners.get(&site).copied());
        }
        // Outside code reads a constant through a function that no one wrote.
        let may_be_constant = function.origin == Origin::Std && function.body.inputs().is_empty();
        let is_namesake = |export: &Export| {
            (is_own || (may_be_constant && export.is_constant))
                && source.program.functions[export.function].name == function.name
        };
        let first = source.exports.iter().position(is_namesake)?;
        (source.exports.iter().rposition(is_namesake) == Some(first)).then_some(first)
    }

    /// The export whose goals hold of this function, or why there is none.
    pub fn of(&mut self, function: FunctionId) -> Result<usize, String> {
        if !self.verdicts.contains_key(&function) {
            let name = &self.program.functions[function].name;
            let verdict = self.judge(function).map_err(|why| format!("`{name}` {why}"));
            self.verdicts.insert(function, verdict);
        }
        self.verdicts[&function].clone()
    }

    fn judge(&mut self, function: FunctionId) -> Result<usize, String> {
        let Translated { source, translation, .. } = self.translated;
        let position = self.export_of(function).ok_or("can be run from outside, and is no function with a goal")?;
        let pure = match &translation.outcomes[position] {
            Ok(pure) => *pure,
            Err(obstacle) => return Err(format!("is not translated: {}", obstacle.reason)),
        };
        let generic = source.exports[position].function;
        let is_code = |given: &FunctionId| !source.functions[given].declaration.is_fact;
        let (declared, actual) = (&source.program.functions[generic].body, &self.program.functions[function].body);
        if source.functions[&generic].given.iter().any(is_code) || holds_code(&source.program, declared.inputs()) {
            return Err(
                "takes code from its caller, which the translation takes for a function of its arguments".to_owned()
            );
        }
        let signature = |body: &Body| [body.inputs(), vec![body.output()]].concat();
        let mut pairs = signature(declared).into_iter().zip(signature(actual));
        if !pairs.all(|(declared, actual)| self.is_plain_instance(declared, actual)) {
            return Err("has type arguments that may have a destructor, which its translation does not run".to_owned());
        }
        if let Some(&(unknown, _)) = translation.rests_on(pure).first() {
            let name = translation.module.functions[unknown].path.segments.join("::");
            return Err(format!("calls `{name}`, which has no definition in Lean"));
        }
        self.first_choice(function).map_or(Ok(position), Err)
    }

    /// Whether each type parameter in `declared` stands for another, or for mere numbers. A field may have an associated type
    /// that no argument shows, so fields are compared too.
    fn is_plain_instance(&self, declared: Ty, actual: Ty) -> bool {
        use TyKind::*;
        let (generic, program) = (&self.translated.source.program, self.program);
        let parts = |program: &Program, ty: Ty| [program.types[ty].children(), program.contents(ty)].concat();
        let next = |(declared, actual)| match generic.types[declared] {
            Opaque { .. } => Vec::new(),
            _ if !is_generic(generic, declared) => Vec::new(),
            _ => parts(generic, declared).into_iter().zip(parts(program, actual)).collect(),
        };
        reached((declared, actual), next).all(|(declared, actual)| match generic.types[declared] {
            Opaque { .. } => {
                !program.types.mentions(actual, &|kind| matches!(kind, Adt(..) | Closure { .. } | Dyn(_) | Unknown(_)))
            }
            _ => !is_generic(generic, declared) || parts(generic, declared).len() == parts(program, actual).len(),
        })
    }

    /// Every algorithm gives the same list of numbers, though the model does not say so.
    fn is_exact_sort(&self, function: FunctionId) -> bool {
        let (Function { name, origin, .. }, source) = (&self.program.functions[function], &self.translated.source);
        *origin == Origin::Std && self.sorts.iter().any(|&sort| source.program.functions[sort].name == *name)
    }

    /// The nearest thing below a function that its arguments do not decide.
    fn first_choice(&mut self, function: FunctionId) -> Option<String> {
        let program = self.program;
        // Each call comes with the function by which the package's code is left on the way there.
        let (mut pending, mut seen) = (VecDeque::from([((function, Vec::new()), function)]), FxHashSet::default());
        while let Some((call, way_out)) = pending.pop_front() {
            let (Function { body, origin, .. }, summary) = (&program.functions[call.0], self.live.of(&call));
            let within = &program.functions[way_out].name;
            if let Some(choice) = summary.statements.iter().find_map(|it| choice_in(program, body, it, within)) {
                return Some(choice);
            }
            for call in summary.calls.iter().filter(|&call| !self.is_exact_sort(call.0) && seen.insert(call.clone())) {
                pending.push_back((call.clone(), if *origin == Origin::Std { way_out } else { call.0 }));
            }
        }
        None
    }
}

fn choice_in(program: &Program, body: &Body, statement: &StatementKind, within: &str) -> Option<String> {
    use FloatFunction::*;
    match statement {
        StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Executing { is_exact: false }), .. } => {
            Some(format!("uses `{within}`, where std has a choice and the translation has only one way"))
        }
        StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Float(function)), .. }
            if !matches!(function, Abs | Floor | Ceil | Round | Trunc | Sqrt) =>
        {
            Some(format!("uses `{within}`, whose last place Rust leaves open"))
        }
        StatementKind::Assign(_, Rvalue::Cast(Cast::Bits, operand))
            if matches!(program.types[program.operand_ty(body, operand)], TyKind::Float(_)) =>
        {
            Some(format!("reads the bits of a float in `{within}`, and Lean does not keep those of a NaN"))
        }
        StatementKind::Call { callee, .. } => {
            // The destructor of a type that the caller chooses can change nothing that is translated.
            let is_harmless = |it: &External| it.kind == ExternalKind::Caller && it.name.starts_with("drop of ");
            let external = program.external(*callee).filter(|external| !is_harmless(external))?;
            Some(format!("runs code that aplomb does not see ({})", external.reason()))
        }
        _ => None,
    }
}

fn is_generic(program: &Program, ty: Ty) -> bool {
    program.types.mentions(ty, &|kind| matches!(kind, TyKind::Opaque { .. }))
}

pub fn holds_code(program: &Program, types: Vec<Ty>) -> bool {
    let is_code = |ty| matches!(program.types[ty], TyKind::Dyn(_) | TyKind::FnPtr { .. });
    types.into_iter().any(|ty| reached(ty, |ty| program.contents(ty)).any(is_code))
}

/// `start`, and all that `next` leads to from there.
pub fn reached<T: Copy + Eq + std::hash::Hash>(start: T, next: impl Fn(T) -> Vec<T>) -> impl Iterator<Item = T> {
    let (mut seen, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
    std::iter::from_fn(move || {
        let current = pending.pop()?;
        pending.extend(next(current).into_iter().filter(|&it| seen.insert(it)));
        Some(current)
    })
}
