//! Arguments from text, and results as text.

use crate::scalar::Numeric;
use crate::{Host, Limits, Machine, Object, Stop, Stuck};
use aplomb_ir::{Adt, AdtKind, FunctionId, Program, StdItem, Ty, TyKind, Value};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArgumentError {
    #[error("`{function}` takes {expected} argument(s), but {given} were given")]
    Count { function: String, expected: usize, given: usize },
    #[error("`{text}` is not a value of type `{ty}`")]
    Invalid { text: String, ty: String },
    #[error("an argument of type `{0}` cannot be given as text")]
    Unsupported(String),
}

/// Runs a function on a new machine, and gives its result much as `{:?}` would show it.
///
/// An argument is a number, `true` or `false`, the bare text of a `char` or string, or `[a, b]` for a sequence.
pub fn run_with_text(
    program: &Program,
    function: FunctionId,
    args: &[String],
    limits: Limits,
    host: &mut impl Host,
) -> Result<Result<String, Stop>, ArgumentError> {
    let inputs = program.functions[function].body.inputs();
    if inputs.len() != args.len() {
        let function = program.functions[function].name.clone();
        return Err(ArgumentError::Count { function, expected: inputs.len(), given: args.len() });
    }
    let values = inputs.iter().zip(args).map(|(&ty, text)| parse(program, ty, text)).collect::<Result<Vec<_>, _>>()?;
    let mut machine = Machine::new(program, limits);
    let mut run = || {
        let args = inputs.iter().zip(&values).map(|(&ty, value)| machine.import(ty, value));
        let args = args.collect::<Result<Vec<_>, _>>()?;
        let result = machine.call(function, &args, host)?;
        Ok(render(program, &mut machine, result, MAX_DEPTH)?)
    };
    Ok(run())
}

/// The one field of the model of `Vec` or `String`, which holds the elements.
fn storage(program: &Program, ty: Ty) -> Option<Ty> {
    match (program.adt(ty)?.std_item()?, program.fields(ty, 0)?) {
        (StdItem::Vec | StdItem::String, &[only]) => Some(only),
        _ => None,
    }
}

fn is_text(program: &Program, ty: Ty) -> bool {
    ty == Ty::STR || program.adt(ty).and_then(Adt::std_item) == Some(StdItem::String)
}

fn parse(program: &Program, ty: Ty, text: &str) -> Result<Value, ArgumentError> {
    let invalid = || ArgumentError::Invalid { text: text.into(), ty: program.ty_name(ty) };
    if let Some(numeric) = Numeric::of(program, ty) {
        return parse_scalar(&program.types[ty], numeric, text).map(Value::Scalar).ok_or_else(invalid);
    }
    if let Some(storage) = storage(program, ty) {
        let text = if is_text(program, ty) && program.types.pointee(storage) != Some(Ty::STR) {
            &format!("{:?}", text.as_bytes())
        } else {
            text
        };
        return Ok(Value::Record { variant: 0, fields: Arc::new([parse(program, storage, text)?]) });
    }
    match program.types[ty] {
        TyKind::Ref(_, inner) | TyKind::Box(inner) => Ok(Value::Pointer(Arc::new(parse(program, inner, text)?))),
        TyKind::Str => Ok(Value::Sequence(text.bytes().map(|byte| Value::Scalar(byte.into())).collect())),
        TyKind::Slice(element) | TyKind::Array(element, _) => {
            let items = list_items(text).ok_or_else(invalid)?;
            if crate::layout::array_length(program, ty).is_some_and(|length| length != items.len() as u64) {
                return Err(invalid());
            }
            Ok(Value::Sequence(items.into_iter().map(|item| parse(program, element, item)).collect::<Result<_, _>>()?))
        }
        _ => Err(ArgumentError::Unsupported(program.ty_name(ty))),
    }
}

fn parse_scalar(kind: &TyKind, numeric: Numeric, text: &str) -> Option<u128> {
    let digits = text.replace('_', "");
    let word = match (kind, numeric) {
        (TyKind::Bool, _) => text.parse::<bool>().ok()?.into(),
        (TyKind::Char, _) => text.parse::<char>().ok()?.into(),
        (_, Numeric::F32) => digits.parse::<f32>().ok()?.to_bits().into(),
        (_, Numeric::F64) => digits.parse::<f64>().ok()?.to_bits().into(),
        _ => {
            let (digits, radix) = digits.strip_prefix("0x").map_or((digits.as_str(), 10), |digits| (digits, 16));
            if numeric.is_signed() {
                i128::from_str_radix(digits, radix).ok()? as u128
            } else {
                u128::from_str_radix(digits, radix).ok()?
            }
        }
    };
    (numeric.wrap(word) == word).then_some(word)
}

/// Splits `[a, [b, c]]` at its outermost commas.
fn list_items(text: &str) -> Option<Vec<&str>> {
    let inside = text.trim().strip_prefix('[')?.strip_suffix(']')?.trim();
    let mut depth = 0;
    let items = inside.split_terminator(move |character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == ',' && depth == 0
    });
    Some(items.map(str::trim).collect())
}

// What lies deeper, or later in a sequence, is shown as `..`.
const MAX_DEPTH: usize = 24;
const MAX_ELEMENTS: u64 = 1000;

fn render(program: &Program, machine: &mut Machine, object: Object, depth: usize) -> Result<String, Stuck> {
    let ty = object.ty;
    let Some(depth) = depth.checked_sub(1) else { return Ok("..".into()) };
    if let Some(numeric) = Numeric::of(program, ty) {
        return Ok(render_scalar(&program.types[ty], numeric, machine.scalar(object)?));
    }
    let mut content = object;
    while storage(program, content.ty).is_some() {
        content = machine.field(content, 0, 0)?;
    }
    if let TyKind::Ref(..) | TyKind::Box(_) = program.types[content.ty] {
        content = machine.target(content)?;
    }
    if is_text(program, ty) {
        let bytes = machine.parts(content)?.into_iter().map(|byte| machine.scalar(byte).map(|byte| byte as u8));
        return Ok(format!("{:?}", String::from_utf8_lossy(&bytes.collect::<Result<Vec<_>, _>>()?)));
    }
    if content != object {
        return render(program, machine, content, depth);
    }

    let mut parts = Vec::new();
    if program.types.element(ty).is_some() {
        for index in 0..machine.length(object).min(MAX_ELEMENTS) {
            let element = machine.element(object, index)?;
            parts.push(render(program, machine, element, depth)?);
        }
        if machine.length(object) > MAX_ELEMENTS {
            parts.push("..".into());
        }
        return Ok(format!("[{}]", parts.join(", ")));
    }
    let adt = program.adt(ty).filter(|adt| matches!(adt.kind, AdtKind::Struct | AdtKind::Enum | AdtKind::Cell));
    if adt.is_none() && !matches!(program.types[ty], TyKind::Tuple(_)) || program.fields(ty, 0).is_none() {
        return Ok(format!("<{}>", program.ty_name(ty)));
    }
    for part in machine.parts(object)? {
        parts.push(render(program, machine, part, depth)?);
    }
    let Some(adt) = adt else {
        return Ok(format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" }));
    };
    let variant = &adt.variants[machine.variant(object)? as usize];
    Ok(match variant.fields.first() {
        None => variant.name.clone(),
        Some(first) if first.name == "0" => format!("{}({})", variant.name, parts.join(", ")),
        Some(_) => {
            let fields = variant.fields.iter().zip(parts).map(|(field, part)| format!("{}: {part}", field.name));
            format!("{} {{ {} }}", variant.name, fields.collect::<Vec<_>>().join(", "))
        }
    })
}

fn render_scalar(kind: &TyKind, numeric: Numeric, word: u128) -> String {
    match (kind, numeric) {
        (TyKind::Bool, _) => (word != 0).to_string(),
        (TyKind::Char, _) => format!("{:?}", char::from_u32(word as u32).unwrap_or(char::REPLACEMENT_CHARACTER)),
        (_, Numeric::F32) => format!("{:?}", f32::from_bits(word as u32)),
        (_, Numeric::F64) => format!("{:?}", f64::from_bits(word as u64)),
        (_, Numeric::Unsigned(_)) => word.to_string(),
        _ => (word as i128).to_string(),
    }
}
