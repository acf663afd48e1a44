//! Writes the way from a value to one of its parts.

use crate::catalogue::{Catalogue, is_std};
use crate::plan::Part;
use aplomb_ir::{AdtKind, Ty, source_identifier};

/// `.ok().unwrap().0`. `None` if the way leads into a crate's enum, which only a pattern opens.
pub(super) fn postfix(catalogue: &Catalogue, mut ty: Ty, path: &[Part]) -> Option<String> {
    let mut text = String::new();
    for part in path {
        text += &match catalogue.program.adt(ty) {
            _ if catalogue.is_crate_enum(ty) => return None,
            Some(adt) if is_std(adt, "std::option::Option") => ".unwrap()".into(),
            // `Result::unwrap` would need `Debug`.
            Some(adt) if is_std(adt, "std::result::Result") => {
                format!(".{}().unwrap()", ["ok", "err"][part.variant as usize])
            }
            Some(adt) => format!(".{}", source_identifier(&adt.variants[0].fields[part.index as usize].name)),
            None => format!(".{}", part.index),
        };
        ty = catalogue.fields(ty, part.variant)[part.index as usize];
    }
    Some(text)
}

/// `Ok(demo::Opened::Current(binding))`
pub(crate) fn pattern(catalogue: &Catalogue, ty: Ty, path: &[Part], binding: &str) -> String {
    let Some((part, rest)) = path.split_first() else { return binding.to_owned() };
    let (fields, index) = (catalogue.fields(ty, part.variant), part.index as usize);
    let inner = pattern(catalogue, fields[index], rest, binding);
    let positional =
        Vec::from_iter((0..fields.len()).map(|at| if at == index { inner.as_str() } else { "_" })).join(", ");
    let Some(adt) = catalogue.program.adt(ty) else { return format!("({positional},)") };
    let (variant, path) = (&adt.variants[part.variant as usize], adt.public_path.as_ref().unwrap_or(&adt.name));
    let path = match adt.kind {
        _ if is_std(adt, "std::option::Option") || is_std(adt, "std::result::Result") => variant.name.clone(),
        AdtKind::Enum => format!("{path}::{}", source_identifier(&variant.name)),
        _ => path.clone(),
    };
    if adt.kind == AdtKind::Enum && variant.fields[0].name == "0" && !variant.non_exhaustive {
        return format!("{path}({positional})");
    }
    format!("{path} {{ {}: {inner}, .. }}", source_identifier(&variant.fields[index].name))
}
