//! New contents for a file or for standard input: JSON, TOML and CSV of the package's own types, lines of fields, or bytes.
//!
//! Nothing says which of these a program reads. Coverage soon does.

use crate::vocabulary::Vocabulary;
use aplomb_fuzz::mutate::Rng;
use aplomb_ir::{AdtKind, Origin, Program, StdItem, Ty, TyKind};
use serde_json::{Map, Value as Json, json};

const MAX_DEPTH: usize = 6;
const MAX_KEYS: usize = 8;

pub(crate) struct Writer<'a> {
    pub program: &'a Program,
    pub vocabulary: &'a Vocabulary,
    pub seeds: &'a [Vec<u8>],
    pub rng: Rng,
}

impl Writer<'_> {
    pub fn document(&mut self) -> Vec<u8> {
        let has_types = !self.vocabulary.documents.is_empty();
        match self.rng.below(if has_types { 14 } else { 8 }) {
            0 if let Some(seed) = self.rng.pick(self.seeds) => seed.clone(),
            0 | 1 => Vec::from_iter(
                (0..1 << self.rng.below(6)).map(|_| [0, 1, 2, 255, self.rng.word() as u8][self.rng.below(5)]),
            ),
            2..5 => self.lines().into_bytes(),
            5 => self.settings().into_bytes(),
            _ => self.structured().into_bytes(),
        }
    }

    fn structured(&mut self) -> String {
        let ty = self.rng.pick(&self.vocabulary.documents).map(|&(ty, _)| ty).filter(|_| !self.rng.one_in(8));
        let (way, count) = (self.rng.below(10), 1 + self.rng.below(3));
        let values = Vec::from_iter((0..count).map(|_| match ty {
            Some(ty) => self.value_of(ty, 0),
            None => self.any_object(0),
        }));
        match (way, &values[0]) {
            (0..3, Json::Object(fields)) => toml_fields(fields).join("\n") + "\n",
            (3, Json::Object(fields)) => csv(fields, &values),
            (4, _) => Json::Array(values).to_string(),
            (5, _) => values.iter().map(|value| format!("{value}\n")).collect(),
            (_, first) => format!("{first}\n"),
        }
    }

    /// They are alike in their separator and in which fields are numbers.
    fn lines(&mut self) -> String {
        let known = self.rng.pick(&self.vocabulary.separators).filter(|_| !self.rng.one_in(3));
        let separator = known.map_or([" ", " ", ",", "\t", "=", ":"][self.rng.below(6)], String::as_str);
        let are_numbers = Vec::from_iter((0..1 + self.rng.below(5)).map(|at| !self.rng.one_in(2 + at)));
        let mut text = String::new();
        for _ in 0..1 + self.rng.below(3) {
            let field = |&is_number: &bool| if is_number { self.number(u64::MAX).to_string() } else { self.text() };
            text += &(Vec::from_iter(are_numbers.iter().map(field)).join(separator) + "\n");
        }
        text
    }

    /// As in an INI file.
    fn settings(&mut self) -> String {
        let sign = ["=", "=", " = ", ": "][self.rng.below(4)];
        let mut text = if self.rng.one_in(2) { format!("[{}]\n", self.text()) } else { String::new() };
        for _ in 0..1 + self.rng.below(6) {
            let value = if self.rng.one_in(4) { self.text() } else { self.number(u64::MAX).to_string() };
            text += &format!("{}{sign}{value}\n", self.any_key());
        }
        text
    }

    /// Mostly a small one.
    pub fn number(&mut self, greatest: u64) -> u64 {
        let number = match self.rng.below(12) {
            0..3 => 0,
            3..6 => 1,
            6..8 => 2 + self.rng.below(8) as u64,
            8 => [99, 100, 101, 1000][self.rng.below(4)],
            9 => u64::MAX >> [0, 1, 32, 33, 48, 56][self.rng.below(6)],
            10 => greatest,
            _ => self.rng.below(300) as u64,
        };
        number.min(greatest)
    }

    pub fn text(&mut self) -> String {
        match self.rng.below(12) {
            0..5 if let Some(word) = self.rng.pick(&self.vocabulary.words) => word.clone(),
            5 => String::new(),
            // Wherever such a text is cut, that is likely to be inside a character.
            6 | 7 => "a".repeat(self.rng.below(3)) + &["é", "€"][self.rng.below(2)].repeat(1 << self.rng.below(7)),
            _ => ["a", "b", "abcdefgh"][self.rng.below(3)].to_owned(),
        }
    }

    /// What serde's derived code would take for a `ty`.
    fn value_of(&mut self, ty: Ty, depth: usize) -> Json {
        let program = self.program;
        let count = if depth < MAX_DEPTH { self.rng.below(3) } else { 0 };
        match &program.types[ty] {
            _ if depth > 2 * MAX_DEPTH => Json::Null,
            TyKind::Bool => json!(self.rng.one_in(2)),
            TyKind::Char => json!("a"),
            TyKind::Str => json!(self.text()),
            TyKind::Float(_) => json!([0.0, 1.0, -1.0, 0.5, 1e300][self.rng.below(5)]),
            &TyKind::Int(int) => {
                let number = self.number(u64::MAX >> (64 - program.bits(int).min(64) + u32::from(int.signed)));
                if int.signed && self.rng.one_in(4) { json!(!(number as i64)) } else { json!(number) }
            }
            &(TyKind::Box(inner) | TyKind::Ref(_, inner)) => self.value_of(inner, depth + 1),
            TyKind::Tuple(parts) => parts.iter().map(|&part| self.value_of(part, depth + 1)).collect(),
            &TyKind::Array(item, length) if let TyKind::Const(length @ 0..=32) = program.types[length] => {
                (0..length).map(|_| self.value_of(item, depth + 1)).collect()
            }
            &TyKind::Slice(item) => (0..count).map(|_| self.value_of(item, depth + 1)).collect(),
            TyKind::Adt(id, _) if program.adts[*id].origin == Origin::Package => self.own_value(ty, depth),
            TyKind::Adt(id, args) => match (program.adts[*id].std_item(), &args[..]) {
                (Some(StdItem::String | StdItem::PathLike), _) => json!(self.text()),
                (Some(StdItem::Option), _) if count == 0 => Json::Null,
                (Some(StdItem::Option | StdItem::Rc | StdItem::Arc), &[inner]) => self.value_of(inner, depth + 1),
                (Some(StdItem::HashMap | StdItem::BTreeMap), &[key, value, ..]) => (0..count)
                    .map(|_| (plain(&self.value_of(key, depth + 1)), self.value_of(value, depth + 1)))
                    .collect(),
                (Some(_), &[item, ..]) => (0..count).map(|_| self.value_of(item, depth + 1)).collect(),
                _ => self.any_value(depth),
            },
            _ => self.any_value(depth),
        }
    }

    fn own_value(&mut self, ty: Ty, depth: usize) -> Json {
        let Some(adt) = self.program.adt(ty) else { return Json::Null };
        let index = self.rng.below(adt.variants.len());
        let (Some(variant), Some(types)) = (adt.variants.get(index), self.program.fields(ty, index as u32)) else {
            return self.any_value(depth);
        };
        let mut values = Vec::from_iter(types.iter().map(|&ty| self.value_of(ty, depth + 1)));
        let content = match &variant.fields[..] {
            [] => Json::Null,
            [only] if only.name == "0" => values.remove(0),
            [first, ..] if first.name == "0" => Json::Array(values),
            // A field that is left out may have a default, which is the likeliest to be safe.
            fields => {
                let is_sparse = self.rng.one_in(4);
                let pairs = Vec::from_iter(fields.iter().zip(values).filter(|_| !is_sparse || self.rng.one_in(2)));
                pairs.into_iter().map(|(field, value)| (self.key(&field.name), value)).collect()
            }
        };
        if adt.kind != AdtKind::Enum {
            return content;
        }
        let (name, vocabulary) = (self.key(&variant.name), self.vocabulary);
        let words = vocabulary.documents.iter().filter(|&&(known, _)| known == ty).flat_map(|(_, words)| words);
        let is_tag =
            |word: &&String| !adt.name.ends_with(*word) && adt.variants.iter().all(|it| !is_like(&it.name, word));
        let tags = Vec::from_iter(words.filter(is_tag));
        match (&tags[..], content) {
            // It may be `#[serde(untagged)]`.
            ([], content) if self.rng.one_in(8) => content,
            ([], Json::Null) => json!(name),
            ([], content) => json!({ name: content }),
            ([tag, holder, ..], content) if tag != holder => json!({ *tag: name, *holder: content }),
            ([tag, ..], Json::Object(fields)) => fields.into_iter().chain([((*tag).clone(), json!(name))]).collect(),
            ([tag, ..], _) => json!({ *tag: name }),
        }
    }

    /// How a document spells a field or a variant. If no key is like its name, it has been renamed, to any of them.
    fn key(&mut self, name: &str) -> String {
        let keys = &self.vocabulary.keys;
        let like = keys.iter().find(|key| *key == name).or_else(|| keys.iter().find(|key| is_like(key, name)));
        like.or_else(|| self.rng.pick(keys)).map_or(name, String::as_str).to_owned()
    }

    fn any_value(&mut self, depth: usize) -> Json {
        match self.rng.below(if depth < 3 { 12 } else { 9 }) {
            0..4 => json!(self.number(u64::MAX)),
            4..7 => json!(self.text()),
            7 => [json!(true), json!(false), Json::Null][self.rng.below(3)].clone(),
            8 => [json!(-1), json!(0.5), json!([])][self.rng.below(3)].clone(),
            9 | 10 => (0..1 + self.rng.below(3)).map(|_| self.any_value(depth + 1)).collect(),
            _ => self.any_object(depth + 1),
        }
    }

    fn any_object(&mut self, depth: usize) -> Json {
        match self.rng.pick(&self.vocabulary.phrases).filter(|_| depth == 0 || self.rng.one_in(2)) {
            Some(phrase) => {
                let rest = &phrase[self.rng.below(phrase.len()).min(self.rng.below(phrase.len()))..];
                let count = rest.len().min(1 + self.rng.below(MAX_KEYS));
                self.object_with(&rest[..count], depth)
            }
            None => (0..self.rng.below(4)).map(|_| (self.any_key(), self.any_value(depth + 1))).collect(),
        }
    }

    /// It has all the keys, some of them inside the one before.
    fn object_with(&mut self, mut keys: &[String], depth: usize) -> Json {
        let mut fields = Map::new();
        while let [key, rest @ ..] = keys {
            let inside = if self.rng.one_in(2) { 0 } else { rest.len().min(1 + self.rng.below(2)) };
            let value =
                if inside == 0 { self.any_value(depth + 1) } else { self.object_with(&rest[..inside], depth + 1) };
            fields.insert(key.clone(), value);
            keys = &rest[inside..];
        }
        Json::Object(fields)
    }

    fn any_key(&mut self) -> String {
        self.rng.pick(&self.vocabulary.words).map_or("a", String::as_str).to_owned()
    }

    /// Adds, removes or replaces one value, if the text is JSON or lines of it.
    pub fn change_json(&mut self, text: &[u8]) -> Option<Vec<u8>> {
        let read = serde_json::Deserializer::from_slice(text).into_iter::<Json>();
        let mut lines: Vec<Json> =
            read.map(|line| line.ok().filter(|it| it.is_object() || it.is_array())).collect::<Option<_>>()?;
        let at = self.rng.below(lines.len());
        match self.rng.pick(&self.vocabulary.documents).filter(|_| self.rng.one_in(3)) {
            Some(&(ty, _)) => lines.push(self.value_of(ty, 0)),
            None => self.change(lines.get_mut(at)?),
        }
        Some(String::from_iter(lines.iter().map(|line| format!("{line}\n"))).into_bytes())
    }

    fn change(&mut self, value: &mut Json) {
        let way = self.rng.below(6);
        match value {
            Json::Object(fields) if way < 2 || fields.is_empty() => {
                fields.insert(self.any_key(), self.any_value(1));
            }
            Json::Object(fields) => {
                let position = self.rng.below(fields.len());
                if let Some(inner) = fields.values_mut().nth(position) {
                    self.change(inner);
                }
            }
            Json::Array(items) => match (way, self.rng.below(items.len())) {
                _ if items.is_empty() => items.push(self.any_value(1)),
                (0, at) => items.push(items[at].clone()),
                (1, at) => drop(items.remove(at)),
                (_, at) => self.change(&mut items[at]),
            },
            Json::Number(_) if way > 0 => *value = json!(self.number(u64::MAX)),
            Json::String(_) if way > 0 => *value = json!(self.text()),
            _ => *value = self.any_value(1),
        }
    }
}

/// Whether `rename_all` can make one of the other.
fn is_like(left: &str, right: &str) -> bool {
    let letters = |text: &str| text.replace(['_', '-'], "").to_lowercase();
    letters(left) == letters(right)
}

/// Without the quotes of a string.
fn plain(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn toml_fields(fields: &Map<String, Json>) -> Vec<String> {
    let key = |key: &String| if crate::vocabulary::is_word(key) { key.clone() } else { json!(key).to_string() };
    let present = fields.iter().filter(|(_, value)| !value.is_null());
    present.map(|(name, value)| format!("{} = {}", key(name), toml(value))).collect()
}

fn toml(value: &Json) -> String {
    match value {
        Json::Object(fields) => format!("{{ {} }}", toml_fields(fields).join(", ")),
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(toml)).join(", ")),
        _ => value.to_string(),
    }
}

fn csv(first: &Map<String, Json>, records: &[Json]) -> String {
    let mut text = Vec::from_iter(first.keys().cloned()).join(",") + "\n";
    for record in records {
        let field = |key: &String| if record[key].is_null() { String::new() } else { plain(&record[key]) };
        text += &(Vec::from_iter(first.keys().map(field)).join(",") + "\n");
    }
    text
}
