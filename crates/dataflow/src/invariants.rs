//! Writes the invariants of structs in the source's own names, in something close to Rust.

use crate::claims::{self, Claim};
use crate::contracts::{Combination, Contracts};
use crate::framework::Lattice;
use crate::graph::{Contract, LeafPath, Selector};
use crate::numeric::{Interval, Number};
use crate::reason::number;
use aplomb_ir::{AdtId, Origin, Program, Ty, TyKind};

/// What holds of every value of a struct that outside code can get.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TypeInvariant {
    pub name: String,
    pub facts: Vec<String>,
    pub claims: Vec<Claim>,
}

pub fn describe(program: &Program, contracts: &Contracts) -> Vec<TypeInvariant> {
    let of_struct = |contract| {
        let Contract::Invariant(adt) = contract else { return None };
        let (facts, claims) = (facts(program, contracts, adt), claims::of_struct(program, contracts, adt));
        (!facts.is_empty()).then(|| TypeInvariant { name: program.adts[adt].name.clone(), facts, claims })
    };
    contracts.inferred().into_iter().filter_map(of_struct).collect()
}

fn facts(program: &Program, contracts: &Contracts, adt: AdtId) -> Vec<String> {
    let claims: Vec<_> = contracts.claims(Contract::Invariant(adt)).collect();
    let alone = |path| claims.iter().find(|claim| matches!(&claim.0[..], [(only, _)] if only == path));
    let mut facts = Vec::new();
    for &(combination, value, natural) in &claims {
        // A relation that follows from its leaves' own bounds is not worth reading.
        let bounds = combination.iter().map(|(path, factor)| Some(alone(path)?.1.interval.scaled(*factor)));
        let implied = bounds.reduce(|a, b| Some(a?.plus(&b?))).flatten().filter(|_| combination.len() > 1);
        let name = |path: &[Selector]| field_name(program, adt, path);
        let known = implied.map_or(*natural, |implied| implied.meet(natural));
        // The bounds on a sequence's items need not be reached.
        let side = |(path, factor): &(LeafPath, i64)| match path.last() {
            Some(Selector::Least) => Some(-factor),
            Some(Selector::Greatest) => Some(*factor),
            _ => None,
        };
        let bounds = match combination.iter().find_map(side) {
            Some(..0) => Interval::at_least(value.interval.low()),
            Some(_) => Interval::at_most(value.interval.high()),
            None => value.interval,
        };
        facts.extend(comparisons(combination, &bounds, &known, name).unwrap_or_default());
    }
    facts
}

/// How `combination ∈ bounds` reads, where `known` goes without saying.
pub fn comparisons(
    combination: &Combination,
    bounds: &Interval,
    known: &Interval,
    name: impl Fn(&[Selector]) -> Option<String>,
) -> Option<Vec<String>> {
    if bounds.is_bottom() {
        return None;
    }
    let side = |sign: i64, constant: Number| {
        let parts =
            combination.iter().filter(|part| part.1.signum() == sign).map(|(path, factor)| match factor.abs() {
                1 => name(path),
                factor => Some(format!("{factor} * {}", name(path)?)),
            });
        let sum = parts.collect::<Option<Vec<String>>>()?.join(" + ");
        Some(match constant {
            _ if sum.is_empty() => number(constant),
            Number::ZERO => sum,
            _ => format!("{sum} {} {}", if constant < 0 { '-' } else { '+' }, number(constant.abs())),
        })
    };
    let bounds = bounds.meet(known);
    let compare =
        |operator: &str, bound: Number| Some(format!("{} {operator} {}", side(1, Number::ZERO)?, side(-1, bound)?));
    if let Some(only) = bounds.as_point().filter(|_| bounds != *known) {
        return Some(vec![compare("==", only)?]);
    }
    let is_relation = combination.iter().any(|part| part.1 < 0);
    let low = if is_relation && bounds.low() == 1 { (">", Number::ZERO) } else { (">=", bounds.low()) };
    let high = if is_relation && bounds.high() == -1 { ("<", Number::ZERO) } else { ("<=", bounds.high()) };
    let ends = [(bounds.low() > known.low()).then_some(low), (bounds.high() < known.high()).then_some(high)];
    ends.into_iter().flatten().map(|(operator, bound)| compare(operator, bound)).collect()
}

/// How the source would name a leaf of a struct.
pub fn field_name(program: &Program, adt: AdtId, path: &[Selector]) -> Option<String> {
    Some(named_leaf(program, adt, path)?.0)
}

/// That the enum whose discriminant is at `path` is in one of the variants whose values pass `test`.
pub fn variant_claim(
    program: &Program,
    adt: AdtId,
    path: &[Selector],
    test: impl Fn(Number) -> bool,
) -> Option<String> {
    let [enum_path @ .., Selector::Discriminant] = path else { return None };
    let (name, ty) = named_leaf(program, adt, enum_path)?;
    let variants = program.adt(ty)?.variants.iter().zip(program.variants(ty)?);
    let allowed = variants.filter(|(_, layout)| test(Number::from(layout.discriminant as i128)));
    Some(format!("{name} is {}", Vec::from_iter(allowed.map(|(variant, _)| variant.name.as_str())).join(" | ")))
}

pub fn named_leaf(program: &Program, adt: AdtId, path: &[Selector]) -> Option<(String, Ty)> {
    let is_instance = |ty: &Ty| matches!(program.types[*ty], TyKind::Adt(id, _) if id == adt);
    let mut instances: Vec<Ty> = program.layouts.keys().copied().filter(is_instance).collect();
    instances.sort();
    instances.into_iter().find_map(|ty| leaf_name(program, "self", ty, path))
}

/// `None` if a value of this instance has nothing at `path`.
pub fn leaf_name(program: &Program, root: &str, mut ty: Ty, path: &[Selector]) -> Option<(String, Ty)> {
    let (mut name, mut variant) = (root.to_owned(), 0);
    for &selector in path {
        match selector {
            Selector::Variant(index) => {
                name = format!("({name} as {})", program.adt(ty)?.variants.get(index as usize)?.name);
                variant = index;
            }
            Selector::Field(_) if program.types.pointee(ty).is_some() => ty = program.types.pointee(ty)?,
            Selector::Field(index) => {
                let inner = *program.fields(ty, variant)?.get(index as usize)?;
                match program.adt(ty).map(|adt| (adt, &adt.variants[variant as usize].fields[index as usize])) {
                    // The model of a `Vec` or a `String` has fields that the real one has not.
                    Some((adt, field)) if adt.origin == Origin::Std && !field.public => {}
                    Some((_, field)) => name = format!("{name}.{}", field.name),
                    None => name = format!("{name}.{index}"),
                }
                (ty, variant) = (inner, 0);
            }
            Selector::Discriminant => name = format!("variant({name})"),
            Selector::Length => name += ".len()",
            Selector::Item => (name, ty) = (name + "[_]", program.types.element(ty)?),
            Selector::Tally => {
                let item = program.adt(program.types.element(ty)?);
                name = format!("count({name}, {})", item.map_or("true", |adt| &adt.variants[1].name));
            }
            Selector::Least => name = format!("min({name})"),
            Selector::Greatest => name = format!("max({name})"),
        }
    }
    Some((name, ty))
}
