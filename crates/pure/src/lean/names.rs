//! Gives each declaration a name of its own, and says how to refer to it.

use super::words::{dotted, identifier, word};
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// What Lean or we declare inside the namespace of a type or a function.
const GENERATED: &str = "mk rec recOn casesOn noConfusion noConfusionType below brecOn ctorIdx ctorElim ctorElimType \
    toCtorIdx discriminant eq_1 eq_def eq_unfold match_1 mutual fixpoint_induct partial_correctness upTo";

/// What generated code names outside its own namespace, by where that is.
const OF_APLOMB: &str = "Result Flow ok fail diverge ensure assume Utf8 print utf8 convert wrap bitsOf U8 U16 U32 U64 U128 Usize I8 \
    I16 I32 I64 I128 Isize addOverflows subOverflows mulOverflows countOnes leadingZeros trailingZeros reverseBits \
    swapBytes intToFloat floatToInt floatToFloat floatRem floatTrunc f32ToBits f64ToBits f32OfBits f64OfBits \
    interval intervalTo fromLeBytes toLeBytes";
const OF_LEAN: &str =
    "Bool Char Float Float32 Unit Empty List Option Except Nat Int true false some none decide id Aplomb";

pub struct Names {
    pub namespace: String,
    pub data: FxHashMap<DataId, Vec<String>>,
    pub functions: FxHashMap<FunctionId, Vec<String>>,
    declared: FxHashSet<Vec<String>>,
}

/// Of a variant or a field.
pub fn member(name: &str) -> String {
    let word = if name.parse::<u32>().is_ok() { format!("field{name}") } else { word(name) };
    if GENERATED.split(' ').any(|taken| taken == word) { word + "'" } else { word }
}

/// Distinct, even where a trait object has two methods of one name.
pub fn field_names(variant: &Variant) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (name, _) in &variant.fields {
        let mut name = member(name);
        while names.contains(&name) {
            name.push('\'');
        }
        names.push(name);
    }
    names
}

pub fn is_library_name(word: &str) -> bool {
    OF_APLOMB.split(' ').chain(OF_LEAN.split(' ')).any(|name| name == word)
}

impl Names {
    /// The package's own items come first, so that no name of theirs depends on what else is there.
    pub fn new(
        module: &Module,
        namespace: &str,
        data: &[DataId],
        exported: &[FunctionId],
        rest: &[FunctionId],
    ) -> Names {
        // Lean's own namespaces have capitals.
        let (namespace, declared) = (word(namespace).to_ascii_lowercase(), FxHashSet::default());
        let mut names = Names { namespace, data: FxHashMap::default(), functions: FxHashMap::default(), declared };
        for &id in data {
            let (data, path) = (&module.data[id], names.declare(&module.data[id].path, true));
            let members = match data.kind {
                DataKind::Struct => field_names(&data.variants[0]),
                _ => data.variants.iter().map(|variant| member(&variant.name)).collect(),
            };
            names.declared.extend(members.into_iter().map(|member| [&path[..], &[member]].concat()));
            names.data.insert(id, path);
        }
        let is_loop = |id: &&FunctionId| matches!(module.functions[**id].role, Role::Loop(_));
        for &id in exported.iter().chain(rest.iter().filter(|id| !is_loop(id))).chain(rest.iter().filter(is_loop)) {
            let function = &module.functions[id];
            let path = match function.role {
                _ if names.functions.contains_key(&id) => continue,
                Role::Loop(parent) if let Some(parent) = names.functions.get(&parent) => {
                    let own = &function.path.segments[function.path.segments.len() - 1..];
                    names.unique([&parent[..], own].concat(), false)
                }
                role => names.declare(&function.path, role == Role::Exported),
            };
            names.functions.insert(id, path);
        }
        names
    }

    fn declare(&mut self, path: &Path, is_stable: bool) -> Vec<String> {
        let prefix = (!path.is_own).then(|| "std".to_owned());
        self.unique(prefix.into_iter().chain(path.segments.iter().map(|segment| word(segment))).collect(), is_stable)
    }

    fn unique(&mut self, wanted: Vec<String>, is_stable: bool) -> Vec<String> {
        let (last, outer) = wanted.split_last().map_or(("x", &[][..]), |(last, outer)| (last, outer));
        let candidate = |number: usize| match number {
            0 => last.to_owned(),
            _ if is_stable => format!("{last}{}", "'".repeat(number)),
            _ => format!("{last}_{}", number + 1),
        };
        let free =
            (0..).map(candidate).filter(|last| outer.is_empty() || GENERATED.split(' ').all(|taken| taken != last));
        let path =
            free.map(|last| [outer, &[last]].concat()).find(|path| !self.declared.contains(path)).unwrap_or_default();
        self.declared.insert(path.clone());
        path
    }

    /// How any file names it.
    pub fn full(&self, path: &[String]) -> String {
        format!("{}.{}", identifier(&self.namespace), dotted(path))
    }
}

/// The names as seen from inside one declaration.
#[derive(Clone)]
pub struct View<'a> {
    pub names: &'a Names,
    /// The namespace that Lean searches first.
    pub within: &'a [String],
    /// Fields that hide what has their name.
    pub hidden: Vec<String>,
}

impl View<'_> {
    fn is_hidden(&self, path: &[String], outermost: usize) -> bool {
        let is_declared = |depth: usize| self.names.declared.contains(&[&self.within[..depth], path].concat());
        self.hidden.contains(&path[0]) || (outermost..=self.within.len()).any(is_declared)
    }

    pub fn global(&self, path: &[String]) -> String {
        match self.is_hidden(path, 1) {
            true if self.hidden.contains(&self.names.namespace) => format!("_root_.{}", self.names.full(path)),
            true => self.names.full(path),
            false => dotted(path),
        }
    }

    pub fn library(&self, name: &str) -> String {
        let path: Vec<String> = name.split('.').map(str::to_owned).collect();
        match self.is_hidden(&path, 0) {
            true if OF_APLOMB.split(' ').any(|own| own == path[0]) => format!("Aplomb.{name}"),
            true if matches!(name, "some" | "none") => format!(".{name}"),
            true if matches!(name, "true" | "false") => format!("Bool.{name}"),
            true if name == "decide" => "Decidable.decide".to_owned(),
            true => format!("_root_.{name}"),
            false => name.to_owned(),
        }
    }
}
