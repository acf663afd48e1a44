//! Writes a driver: one function for each call and each kind of literal, each on a line of its own.
//!
//! ```text
//! unsafe fn glue_3(m: &mut Machine, n: u32) { let a1: u8 = m.take(); let a0: &mut demo::Ring = m.take(); .. m.give(r) }
//! ```
//!
//! So an error of rustc's names the function at fault, and the driver is compiled again without it.

use super::{Host, selection};
use crate::catalogue::{Catalogue, Shape};
use crate::plan::Part;
use crate::print::pattern;
use aplomb_ir::{AdtKind, Spelling, Ty, TyKind, source_identifier};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::path::PathBuf;

pub const DRIVER_FILE: &str = "aplomb_driver.rs";
/// rustc reports errors in names, types, borrows and constants one kind after the other.
const MAX_ATTEMPTS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// The operand is 0 for the whole result, or else one more than an index into the signature's yields.
    Call(usize),
    /// A literal of this type. The operand is a record's variant, or the length of a slice, which is built in a box.
    Literal(Ty),
}

struct Function {
    purpose: Purpose,
    /// Those that it handles; none if it takes any.
    operands: Vec<u32>,
    body: String,
}

#[derive(Default)]
pub(super) struct Glue {
    functions: Vec<Function>,
    positions: FxHashMap<Purpose, usize>,
}

impl Glue {
    /// The glue that compiles, and its driver.
    pub fn compile(
        catalogue: &Catalogue,
        callables: &BTreeSet<usize>,
        host: &dyn Host,
    ) -> Result<(Glue, PathBuf), String> {
        let mut functions = write_functions(catalogue, callables);
        let mut definitions = Vec::from_iter(catalogue.program.api.definitions.iter().map(|(_, text)| text.as_str()));
        let mut errors = String::new();
        for _ in 0..MAX_ATTEMPTS {
            let _stage = tracing::info_span!("compile the driver", functions = functions.len()).entered();
            errors = match host.compile(&source(&functions, &definitions)) {
                Ok(executable) => {
                    let positions = functions.iter().enumerate().map(|(position, it)| (it.purpose, position)).collect();
                    return Ok((Glue { functions, positions }, executable));
                }
                Err(errors) => errors,
            };
            tracing::debug!("the driver does not compile:\n{errors}");
            let (faulty, count) = (lines_named_in(&errors), functions.len() + definitions.len());
            let mut next_line = 1;
            let mut is_sound = |lines: usize| {
                next_line += lines;
                faulty.range(next_line - lines..next_line).next().is_none()
            };
            functions.retain(|_| is_sound(1));
            definitions.retain(|text| is_sound(text.lines().count()));
            if functions.len() + definitions.len() == count {
                break;
            }
        }
        Err(format!("the driver does not compile: {}", errors.lines().next().unwrap_or_default()))
    }

    pub fn calls(&self, callable: usize) -> bool {
        self.positions.contains_key(&Purpose::Call(callable))
    }

    /// Its position in the driver's table, if there is such a function and it handles the operand.
    pub fn function(&self, purpose: Purpose, operand: u32) -> Option<u32> {
        let position = *self.positions.get(&purpose)?;
        let operands = &self.functions[position].operands;
        (operands.is_empty() || operands.contains(&operand)).then_some(position as u32)
    }
}

/// The operand with which a call keeps this part of its result.
pub(super) fn part_operand(catalogue: &Catalogue, callable: usize, path: &[Part]) -> Option<u32> {
    if path.is_empty() {
        return Some(0);
    }
    Some(catalogue.signatures[callable].yields.iter().position(|it| it.path == path)? as u32 + 1)
}

fn lines_named_in(errors: &str) -> BTreeSet<usize> {
    let places = errors.split(DRIVER_FILE).skip(1);
    places.filter_map(|rest| rest.strip_prefix(':')?.split(':').next()?.parse().ok()).collect()
}

/// The functions come first, and then the definitions.
fn source(functions: &[Function], definitions: &[&str]) -> String {
    let (mut source, mut table) = (String::new(), String::new());
    for (position, function) in functions.iter().enumerate() {
        let body = function.body.replace('\n', " ");
        source += &format!("unsafe fn glue_{position}(m: &mut aplomb_runtime::Machine, n: u32) {{ {body} }}\n");
        table += &format!("glue_{position}, ");
    }
    for line in definitions.iter().flat_map(|text| text.lines()) {
        source += &format!("{line}\n");
    }
    source + &format!("fn main() -> std::io::Result<()> {{ unsafe {{ aplomb_runtime::serve(&[{table}]) }} }}\n")
}

fn write_functions(catalogue: &Catalogue, callables: &BTreeSet<usize>) -> Vec<Function> {
    let mut pending = Vec::from_iter(callables.iter().flat_map(|&it| &catalogue.signatures[it].inputs).copied());
    let (mut functions, mut needed) = (Vec::new(), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if needed.insert(ty) {
            pending.extend(selection::parts(catalogue, ty));
            pending.extend(closure_maker(catalogue, ty).iter().flat_map(|&it| &catalogue.signatures[it].inputs));
            functions.extend(literal(catalogue, ty));
        }
    }
    functions.extend(callables.iter().filter_map(|&callable| call(catalogue, callable, &needed)));
    functions
}

pub(super) fn can_call(catalogue: &Catalogue, callable: usize) -> bool {
    let is_function_pointer =
        matches!(catalogue.program.types[catalogue.signatures[callable].output], TyKind::FnPtr { .. });
    // Our closures hold their results, so they are no function pointers.
    let coerces_closure = is_function_pointer && catalogue.callable(callable).entry.is_none();
    !coerces_closure && !catalogue.is_whole_run(callable) && expression(catalogue, callable, &mut Vec::new()).is_some()
}

/// No variable can be declared with a closure's type. So the one call that makes it stands where it is used.
pub(super) fn closure_maker(catalogue: &Catalogue, ty: Ty) -> Option<usize> {
    let is_closure = matches!(catalogue.program.types[ty], TyKind::Closure { .. });
    let maker = catalogue[ty].producers.iter().find(|it| is_closure && catalogue.is_builder(it))?;
    Some(maker.callable)
}

pub(super) fn makes_closure(catalogue: &Catalogue, callable: usize) -> bool {
    closure_maker(catalogue, catalogue.signatures[callable].output) == Some(callable)
}

/// A call of the variables `a0`, `a1` and so on, whose types it adds to `variables`.
fn expression(catalogue: &Catalogue, callable: usize, variables: &mut Vec<String>) -> Option<String> {
    let mut args = Vec::new();
    for &ty in &catalogue.signatures[callable].inputs {
        args.push(match closure_maker(catalogue, ty) {
            Some(maker) => expression(catalogue, maker, variables)?,
            None => {
                variables.push(catalogue.program.ty_source(ty)?);
                format!("a{}", variables.len() - 1)
            }
        });
    }
    Some(match catalogue.callable(callable).spelling.as_ref()? {
        Spelling::Function(path) | Spelling::Inferring(path) => format!("{path}({})", args.join(", ")),
        Spelling::Method(name) => format!("{}.{name}({})", args.first()?, args[1..].join(", ")),
        // Its result owns nothing, so each call may have a copy.
        Spelling::Closure(head) => {
            format!("move {head} std::ptr::read(&{})", args.first().map_or("()", String::as_str))
        }
        Spelling::Template(pieces) => {
            let args = args.into_iter().chain([String::new()]);
            pieces.iter().zip(args).flat_map(|(piece, arg)| [piece.clone(), arg]).collect()
        }
    })
}

/// Declares `a0`, `a1` and so on, from the machine's stack.
fn take_all(types: &[String]) -> String {
    types.iter().enumerate().rev().map(|(index, ty)| format!("let a{index}: {ty} = m.take(); ")).collect()
}

fn call(catalogue: &Catalogue, callable: usize, needed: &FxHashSet<Ty>) -> Option<Function> {
    let (program, signature, mut variables) = (catalogue.program, &catalogue.signatures[callable], Vec::new());
    if makes_closure(catalogue, callable) {
        return None;
    }
    let mut expression = expression(catalogue, callable, &mut variables)?;
    // It may be spelt with a function whose result is of no interest.
    if signature.output == Ty::UNIT {
        expression = format!("{{ {expression}; }}");
    }
    let source = |ty| program.ty_source(ty).unwrap_or_else(|| "_".to_owned());
    let (mut operands, mut arms) = (vec![0], String::new());
    for (operand, part) in (1..).zip(&signature.yields) {
        let is_useful = needed.contains(&part.ty) || !catalogue.consumers(part.ty).is_empty();
        if !part.path.is_empty() && is_useful {
            let pattern = pattern(catalogue, signature.output, &part.path, "part");
            arms += &format!(
                "{operand} => match r {{ {pattern} => m.give::<{}>(part), _ => m.stop() }}, ",
                source(part.ty)
            );
            operands.push(operand);
        }
    }
    let (arguments, output) = (take_all(&variables), source(signature.output));
    let body = format!("{arguments}let r: {output} = {expression}; match n {{ {arms}_ => m.give(r) }}");
    Some(Function { purpose: Purpose::Call(callable), operands, body })
}

/// `None` also for what the machine builds by itself.
fn literal(catalogue: &Catalogue, ty: Ty) -> Option<Function> {
    let source = |ty| catalogue.program.ty_source(ty);
    let mut operands = Vec::new();
    let body = match catalogue[ty].shape {
        Shape::Record(ref variants) => {
            let mut arms = String::new();
            for &variant in variants {
                let Some(fields) =
                    catalogue.fields(ty, variant).iter().map(|&it| source(it)).collect::<Option<Vec<_>>>()
                else {
                    continue;
                };
                let value = record(catalogue, ty, variant, fields.len())?;
                arms += &format!("{variant} => {{ {}m.give::<{}>({value}) }} ", take_all(&fields), source(ty)?);
                operands.push(variant);
            }
            operands.first()?;
            format!("match n {{ {arms}_ => m.stop() }}")
        }
        Shape::Sequence { .. } if super::encode::is_bytes(catalogue, ty) => return None,
        Shape::Sequence { item, length: Some(length) } => format!("m.array::<{}, {length}>()", source(item)?),
        Shape::Sequence { item, length: None } => format!("m.gather::<{}>(n)", source(item)?),
        Shape::Pointer(inner) if catalogue.reference(ty).is_none() && !catalogue.is_unsized(inner) => {
            format!("{}m.give(Box::new(a0))", take_all(&[source(inner)?]))
        }
        Shape::Pointer(_) | Shape::Scalar(_) | Shape::Opaque => return None,
    };
    Some(Function { purpose: Purpose::Literal(ty), operands, body })
}

/// With braces, which suit every kind of struct and variant.
fn record(catalogue: &Catalogue, ty: Ty, variant: u32, fields: usize) -> Option<String> {
    let Some(adt) = catalogue.program.adt(ty) else {
        return Some(format!("({})", String::from_iter((0..fields).map(|index| format!("a{index}, ")))));
    };
    let (variant, mut path) = (&adt.variants[variant as usize], adt.public_path.clone()?);
    if adt.kind == AdtKind::Enum {
        path += &format!("::{}", source_identifier(&variant.name));
    }
    let fields =
        variant.fields.iter().enumerate().map(|(index, it)| format!("{}: a{index}, ", source_identifier(&it.name)));
    Some(format!("{path} {{ {}}}", String::from_iter(fields)))
}
