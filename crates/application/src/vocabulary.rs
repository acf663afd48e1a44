//! The texts that the package's code mentions, and the types that it deserializes.

use aplomb_ir::*;
use std::collections::BTreeSet;

const MAX_TOKEN_BYTES: usize = 32;

#[derive(Default)]
pub(crate) struct Vocabulary {
    /// The short literals of the code that people wrote, characters included.
    pub tokens: Vec<Vec<u8>>,
    /// Those that may be a subcommand, a key or a keyword.
    pub words: Vec<String>,
    /// The words of each function that has several, in their order there. Keys that nest tend to follow each other.
    pub phrases: Vec<Vec<String>>,
    /// Those that start with a dash.
    pub flags: Vec<String>,
    /// Those that may part the fields of a line.
    pub separators: Vec<String>,
    /// The names that serde's visitors know.
    pub keys: Vec<String>,
    /// The types with a `Deserialize` impl, each with the words in that: for an enum, these are its tags.
    pub documents: Vec<(Ty, Vec<String>)>,
    /// The words of all code, also of what clap derives.
    names: BTreeSet<String>,
}

pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
}

impl Vocabulary {
    /// Without what only the package's other binaries call.
    pub fn of(program: &Program, entry: EntryId) -> Vocabulary {
        let mains = program.entries.iter().filter(|it| matches!(it.access, Access::Main(_)));
        let of_any = program.reachable_from(&Vec::from_iter(mains.flat_map(|it| it.functions.clone())));
        let of_others = &of_any - &program.reachable_from(&program.entries[entry].functions);
        let (mut vocabulary, mut tokens, mut keys) = (Vocabulary::default(), BTreeSet::new(), BTreeSet::new());
        for (id, function) in program.functions.iter_enumerated() {
            if function.origin != Origin::Package || of_others.contains(&id) {
                continue;
            }
            let literals = literals_of(program, function);
            let words = Vec::from_iter(texts(&literals).filter(|text| is_word(text)));
            vocabulary.names.extend(words.iter().map(|word| word.to_uppercase()));
            if function.name.contains("::visit_str") {
                keys.extend(words);
            } else if let Some(ty) = deserialized_by(program, function) {
                if vocabulary.documents.iter().all(|&(known, _)| known != ty) {
                    vocabulary.documents.push((ty, words));
                }
                continue;
            } else if ["Debug>::", "Serialize", "Deserialize", "Visitor", "clap"]
                .iter()
                .any(|it| function.name.contains(it))
            {
                continue;
            } else if words.len() > 1 {
                vocabulary.phrases.push(words);
            }
            tokens.extend(literals);
        }
        vocabulary.tokens = Vec::from_iter(tokens);
        let all = || texts(&vocabulary.tokens);
        let is_separator =
            |text: &String| text.len() <= 3 && !text.contains(|it: char| it.is_alphanumeric() || it == '\n');
        Vocabulary {
            words: all().filter(|text| is_word(text)).collect(),
            flags: all().filter(|text| text.starts_with('-') && !text.contains(' ')).collect(),
            separators: all().filter(is_separator).collect(),
            keys: Vec::from_iter(keys),
            ..vocabulary
        }
    }

    /// Whether the package names the variable, or a part of it. Any other is a dependency's.
    pub fn knows_variable(&self, variable: &str) -> bool {
        self.names.iter().any(|name| name == variable || name.len() >= 3 && variable.starts_with(name))
    }
}

fn texts(literals: &[Vec<u8>]) -> impl Iterator<Item = String> {
    literals.iter().filter_map(|literal| String::from_utf8(literal.clone()).ok())
}

fn deserialized_by(program: &Program, function: &Function) -> Option<Ty> {
    let TyKind::Adt(_, args) = &program.types[function.body.output()] else { return None };
    let ty = *args.first()?;
    // serde's own helper types have two underscores in their names.
    let is_own = program.adt(ty).is_some_and(|adt| adt.origin == Origin::Package && !adt.name.contains("__"));
    let is_impl = function.name.contains("Deserialize") && function.name.contains("::deserialize");
    (is_own && is_impl && !function.name.contains("Visitor")).then_some(ty)
}

/// In the order of the code.
fn literals_of(program: &Program, function: &Function) -> Vec<Vec<u8>> {
    let mut literals = Vec::new();
    for operand in function.body.statements().flat_map(StatementKind::operands) {
        if let Operand::Constant(ty, value) = operand {
            add_literals(program, *ty, value, &mut literals);
        }
    }
    for block in &function.body.blocks {
        if let Terminator::Switch { value, cases, .. } = &block.terminator {
            let ty = program.operand_ty(&function.body, value);
            for &(case, _) in cases {
                add_literals(program, ty, &Value::Scalar(case), &mut literals);
            }
        }
    }
    literals
}

fn add_literals(program: &Program, ty: Ty, value: &Value, literals: &mut Vec<Vec<u8>>) {
    match (value, program.types.element(ty), program.types.pointee(ty)) {
        (&Value::Scalar(word), ..) if program.types[ty] == TyKind::Char || ty == Ty::U8 && (9..127).contains(&word) => {
            literals.extend(char::from_u32(word as u32).map(|it| it.to_string().into_bytes()));
        }
        (Value::Sequence(items), Some(Ty::U8), _) if (1..=MAX_TOKEN_BYTES).contains(&items.len()) => {
            let byte = |item: &Value| if let &Value::Scalar(word) = item { Some(word as u8) } else { None };
            literals.push(items.iter().filter_map(byte).collect());
        }
        (Value::Sequence(items), Some(item_ty), _) if item_ty != Ty::U8 => {
            items.iter().take(MAX_TOKEN_BYTES).for_each(|item| add_literals(program, item_ty, item, literals));
        }
        (Value::Pointer(inner), _, Some(pointee)) => add_literals(program, pointee, inner, literals),
        (Value::Record { variant, fields }, ..) => {
            for (&ty, field) in program.fields(ty, *variant).unwrap_or_default().iter().zip(fields.iter()) {
                add_literals(program, ty, field, literals);
            }
        }
        _ => {}
    }
}
