//! What the user's Lean project holds. None of it is trusted: it only decides which statements are made.

use crate::failure::Failure;
use crate::translate::stored::{is_ours, read};
use aplomb_pure::lean::PROOFS;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Lean's own modules, which no file of the user's may stand for.
const CORE: [&str; 4] = ["Init", "Lake", "Lean", "Std"];

pub struct Source {
    pub module: String,
    pub text: String,
}

/// The text of `Proofs.lean`, and of the user's files that it imports.
#[derive(Clone)]
pub struct Written(String);

/// What shaped the goals when they were written. With it, `check` makes the same statements even if its engines prove more.
#[derive(Clone, Default)]
pub struct Record {
    /// For each function with a copy, the ordinals of the sites that can fail there.
    pub kept: BTreeMap<String, BTreeSet<u32>>,
    /// The private functions that fail on some arguments.
    pub fallible: BTreeSet<String>,
}

pub fn module_of(path: &str) -> String {
    path.trim_end_matches(".lean").replace('/', ".")
}

pub fn path_of(module: &str) -> String {
    module.replace('.', "/") + ".lean"
}

pub fn imports(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter_map(|line| {
        let mut words = line.split_whitespace().skip_while(|word| matches!(*word, "public" | "meta"));
        let module = words.next().filter(|&word| word == "import").and(words.next())?.replace(['«', '»'], "");
        let is_name = module.split('.').all(|part| !part.is_empty() && !part.contains(['/', '\\', ':']));
        (is_name && !CORE.contains(&module.split('.').next()?)).then_some(module)
    })
}

/// `module` and all that it imports, as far as `find` has their text, each after its own imports.
pub fn with_imports(
    module: &str,
    find: &dyn Fn(&str) -> Result<Option<String>, Failure>,
) -> Result<Vec<Source>, Failure> {
    let (mut sources, mut seen) = (Vec::new(), BTreeSet::new());
    // A module comes up twice: to be found, and with its text once its imports are done.
    let mut pending = vec![(module.to_owned(), None)];
    while let Some((module, text)) = pending.pop() {
        if let Some(text) = text {
            sources.push(Source { module, text });
        } else if seen.insert(module.clone())
            && let Some(text) = find(&module)?
        {
            let imported = Vec::from_iter(imports(&text).map(|import| (import, None)));
            pending.push((module, Some(text)));
            pending.extend(imported);
        }
    }
    Ok(sources)
}

impl Written {
    pub fn read(folder: &Path) -> Result<Written, Failure> {
        let sources = with_imports(&module_of(PROOFS), &|module| {
            Ok(read(&folder.join(path_of(module)))?.filter(|text| !is_ours(text)))
        })?;
        Ok(Written(sources.into_iter().map(|source| source.text + "\n").collect()))
    }

    /// Whether some declaration may have this name. In a `namespace` it has only the end of it.
    pub fn may_declare(&self, name: &str) -> bool {
        let words = self.0.split_whitespace();
        let is_keyword = |word| matches!(word, "theorem" | "def" | "abbrev" | "structure" | "inductive" | "axiom");
        let mut declared = words.clone().zip(words.skip(1)).filter(|(keyword, _)| is_keyword(*keyword));
        declared.any(|(_, word)| {
            let word = word.trim_start_matches("_root_.").trim_end_matches(':');
            word.contains('.') && name.strip_suffix(word).is_some_and(|start| start.is_empty() || start.ends_with('.'))
        })
    }
}

impl Record {
    /// `None` if no goals of this module have been written.
    pub fn read(folder: &Path, module: &str) -> Result<Option<Record>, Failure> {
        let Some(text) = read(&folder.join(path_of(module)))? else { return Ok(None) };
        let mut record = Record::default();
        for line in text.lines() {
            if let Some(name) = line.strip_prefix("-- needs its callers: ") {
                record.fallible.insert(name.to_owned());
            } else if let Some((ordinals, name)) = line.strip_prefix("-- sites ").and_then(|it| it.split_once(" of ")) {
                let ordinals = ordinals.split(' ').filter_map(|ordinal| ordinal.parse::<u32>().ok());
                record.kept.entry(name.to_owned()).or_default().extend(ordinals);
            }
        }
        Ok(Some(record))
    }

    pub fn comment(&self) -> String {
        let mut comment = String::new();
        for (name, ordinals) in &self.kept {
            comment +=
                &format!("-- sites {} of {name}\n", Vec::from_iter(ordinals.iter().map(u32::to_string)).join(" "));
        }
        comment.extend(self.fallible.iter().map(|name| format!("-- needs its callers: {name}\n")));
        comment
    }
}
