//! What Rust's types say about the lengths of a function's arguments, which pure types do not.

use crate::types::{Form, form_of};
use aplomb_ir::parametric::Parametric;
use aplomb_ir::{FunctionId, Program, Ty, TyKind};
use aplomb_pure::Promise;

/// Fields that lie deeper are left out, which also ends the walk through a recursive type.
const MAX_DEPTH: usize = 4;

/// Each with the position of a pure parameter, and the fields that lead from it to a list.
pub fn promises(source: &Parametric, function: FunctionId) -> Vec<(usize, Vec<u32>, Promise)> {
    let first = source.functions[&function].given.len();
    let inputs = (first..).zip(source.program.functions[function].body.inputs());
    let of_input =
        |(position, ty)| within(&source.program, ty, &[]).into_iter().map(move |(way, it)| (position, way, it));
    inputs.flat_map(of_input).collect()
}

fn within(program: &Program, ty: Ty, way: &[u32]) -> Vec<(Vec<u32>, Promise)> {
    match (&program.types[ty], form_of(program, ty)) {
        (&TyKind::Ref(_, inner), _) | (_, Form::Wrapper(inner)) => within(program, inner, way),
        (&TyKind::Array(_, length), _) if let TyKind::Const(length) = program.types[length] => {
            vec![(way.to_vec(), Promise::Length(length))]
        }
        (_, Form::Sequence(_)) => vec![(way.to_vec(), Promise::Fits)],
        (_, Form::Record(fields)) if way.len() < MAX_DEPTH => {
            (0..).zip(fields).flat_map(|(index, field)| within(program, field, &[way, &[index]].concat())).collect()
        }
        _ => Vec::new(),
    }
}
