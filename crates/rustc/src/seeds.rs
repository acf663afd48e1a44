//! The inputs that a package keeps for its own tests: the literals of its tests, examples and documentation, its fixture
//! files and its fuzz corpus. Compiled search starts from them.

use crate::examples::{collect_docs, text_of};
use aplomb_fuzz::wire::MAX_BYTES;
use litrs::Literal;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

const MAX_FILES: usize = 4000;
const MAX_SOURCE_BYTES: u64 = 1 << 20;
/// Of literals, and of files.
const MAX_SEEDS: usize = 600;
const SHORTEST: usize = 3;
/// A folder whose name holds one of these words has only tests, or data for them.
const TEST_WORDS: [&str; 9] = ["test", "bench", "example", "fixture", "fuzz", "corpus", "sample", "data", "asset"];
const NO_INPUTS: [&str; 8] =
    ["Cargo.toml", "Cargo.lock", ".orig", ".py", ".sh", ".stderr", ".proptest-regressions", ".snap"];

/// Of a long file it takes the start. The result depends only on the files' names and contents.
pub fn seeds(root: &Path) -> Vec<Vec<u8>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_build_folder = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0
            || !(name.starts_with('.') || name == "target" || name == "node_modules" || is_build_folder())
    };
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted).flatten();
    let (mut literals, mut files) = (BTreeSet::new(), BTreeSet::new());
    for entry in entries.filter(|entry| entry.file_type().is_file()).take(MAX_FILES) {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let place = path.strip_prefix(root).unwrap_or(path).with_extension("").to_string_lossy().to_lowercase();
        let is_for_tests = TEST_WORDS.iter().any(|word| place.contains(word));
        let text = || String::from_utf8_lossy(&start_of(path, MAX_SOURCE_BYTES)).into_owned();
        if name.ends_with(".rs") {
            let (tokens, mut docs) = (text().parse::<TokenStream>().unwrap_or_default(), String::new());
            collect_docs(tokens.clone(), &mut docs);
            collect_examples(&docs, &mut literals);
            collect_literals(tokens, is_for_tests, &mut literals);
        } else if name == "README.md" {
            collect_examples(&text(), &mut literals);
        } else if is_for_tests && !NO_INPUTS.iter().any(|end| name.ends_with(end)) {
            files.insert(start_of(path, MAX_BYTES as u64));
        }
    }
    [literals, files].into_iter().flat_map(evenly_spread).collect()
}

fn start_of(file: &Path, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A file that cannot be read is no seed.
    let _ = std::fs::File::open(file).and_then(|file| file.take(length).read_to_end(&mut bytes));
    bytes
}

/// Neighbours in their order tend to be alike.
fn evenly_spread(mut all: BTreeSet<Vec<u8>>) -> Vec<Vec<u8>> {
    all.retain(|seed| (SHORTEST..=MAX_BYTES).contains(&seed.len()));
    let stride = all.len().div_ceil(MAX_SEEDS).max(1);
    all.into_iter().step_by(stride).collect()
}

fn collect_examples(markdown: &str, literals: &mut BTreeSet<Vec<u8>>) {
    for fenced in markdown.split("```").skip(1).step_by(2) {
        collect_literals(fenced.parse().unwrap_or_default(), true, literals);
    }
}

/// Unless all of it `is_test`, it takes only the blocks after an attribute that says `test`.
fn collect_literals(tokens: TokenStream, is_test: bool, literals: &mut BTreeSet<Vec<u8>>) {
    let (mut is_attribute, mut next_is_test) = (false, false);
    for token in tokens {
        match &token {
            TokenTree::Group(group) if is_attribute => {
                let text = group.stream().to_string().replace(' ', "");
                next_is_test |= text == "test" || text.starts_with("cfg(") && text.contains("test");
            }
            TokenTree::Group(group) => {
                let is_block = group.delimiter() == Delimiter::Brace;
                if is_test && group.delimiter() == Delimiter::Bracket {
                    literals.extend(bytes_in(group.stream()));
                }
                collect_literals(group.stream(), is_test || is_block && next_is_test, literals);
                next_is_test &= !is_block;
            }
            TokenTree::Literal(literal) if is_test => literals.extend(text_of(literal)),
            TokenTree::Literal(_) | TokenTree::Ident(_) | TokenTree::Punct(_) => {}
        }
        is_attribute =
            matches!(&token, TokenTree::Punct(it) if it.as_char() == '#' || is_attribute && it.as_char() == '!');
    }
}

/// Reads `0x3b, 48, b'a'`.
fn bytes_in(list: TokenStream) -> Option<Vec<u8>> {
    let items = list.into_iter().filter(|token| !matches!(token, TokenTree::Punct(mark) if mark.as_char() == ','));
    let byte = |token: TokenTree| match Literal::parse(token.to_string()).ok()? {
        Literal::Integer(integer) => integer.value::<u8>(),
        Literal::Byte(byte) => Some(byte.value()),
        _ => None,
    };
    items.map(|token| if matches!(token, TokenTree::Literal(_)) { byte(token) } else { None }).collect()
}

#[test]
fn seeds_come_from_tests_examples_and_fixtures_alone() {
    let root = tempfile::tempdir().unwrap();
    let library = "/// ```\n/// parse(\"in docs\");\n/// ```\nfn parse() { panic!(\"a message\") }\n\
                   #[cfg(test)]\nmod tests { fn t() { parse(&[0x41, b'B', 67]); } }\nfn later() { \"no seed\"; }";
    let files = [
        ("src/lib.rs", library),
        ("tests/it.rs", "fn t() { parse(\"in tests\") }"),
        ("fuzz/corpus/parse/0a1b", "in a corpus"),
        ("LICENSE", "no seed"),
        ("target/tests/x", "no seed"),
    ];
    for (path, text) in files {
        std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(root.path().join(path), text).unwrap();
    }
    assert_eq!(seeds(root.path()), ["ABC", "in docs", "in tests", "in a corpus"].map(str::as_bytes));
}
