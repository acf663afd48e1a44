//! All that one run of a binary is given.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Variables that nearly every shell sets, so that no counterexample may rest on their absence. A run has these values
/// unless its inputs give others. They keep it in its folder.
pub(crate) const USUAL_VARIABLES: [(&str, &str); 17] = [
    ("HOME", "."),
    ("TMPDIR", "."),
    ("USER", "user"),
    ("LOGNAME", "user"),
    ("HOSTNAME", "host"),
    ("SHELL", "sh"),
    ("EDITOR", "vi"),
    ("TERM", "dumb"),
    ("LANG", "C"),
    ("LC_ALL", "C"),
    ("TZ", "UTC"),
    ("XDG_CACHE_HOME", ""),
    ("XDG_CONFIG_HOME", ""),
    ("XDG_DATA_HOME", ""),
    ("XDG_RUNTIME_DIR", ""),
    ("XDG_STATE_HOME", ""),
    ("CARGO_HOME", "."),
];

/// Variables that every run has, and that are the shell's to set.
pub(crate) const SHELL_VARIABLES: [(&str, &str); 2] = [("PATH", "/nonexistent"), ("PWD", ".")];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// Without the program's name. No argument or variable holds a control character.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The variables that the run needs to be absent.
    pub unset: BTreeSet<String>,
    pub stdin: Vec<u8>,
    /// By paths that stay inside the run's folder.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Inputs {
    pub(crate) fn of_args(args: Vec<String>) -> Inputs {
        Inputs { args, ..Inputs::default() }
    }

    /// In bytes, and one more for each input.
    pub fn size(&self) -> usize {
        self.texts().map(|text| text.len() + 1).sum()
    }

    fn texts(&self) -> impl Iterator<Item = &[u8]> {
        let words = self.args.iter().chain(self.env.values()).map(String::as_bytes);
        words.chain([&self.stdin].into_iter().chain(self.files.values()).map(Vec::as_slice))
    }

    pub(crate) fn mentions(&self, piece: &[u8]) -> bool {
        !piece.is_empty() && self.texts().any(|text| text.windows(piece.len()).any(|window| window == piece))
    }

    /// It replaces a file that is where one of its folders must be.
    pub(crate) fn add_file(&mut self, path: String, contents: Vec<u8>) {
        let is_inside = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
        self.files.retain(|known, _| !is_inside(&path, known) && !is_inside(known, &path));
        self.files.insert(path, contents);
    }
}

/// As an argument or a variable's value.
pub(crate) fn as_word(bytes: &[u8]) -> String {
    bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|it| !it.is_control()).collect()
}

/// A path that a run has asked for, as a key of [`Inputs::files`]. The run's folder itself is empty.
pub(crate) fn as_path(bytes: &[u8]) -> Option<String> {
    const MAX_LENGTH: usize = 200;
    let text = std::str::from_utf8(bytes).ok().filter(|text| !text.starts_with('/') && text.len() <= MAX_LENGTH)?;
    let parts = Vec::from_iter(text.split('/').filter(|part| !matches!(*part, "" | ".")));
    (!parts.contains(&"..") && !text.contains(char::is_control)).then(|| parts.join("/"))
}

/// Whether a counterexample may set it. The loader, the shell and `std` have variables of their own.
pub(crate) fn is_settable(name: &str) -> bool {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_reserved = ["LD_", "RUST_", "BASH"].iter().any(|start| name.starts_with(start)) && name != "RUST_LOG";
    is_plain
        && !is_reserved
        && !matches!(name, "ENV" | "IFS")
        && SHELL_VARIABLES.iter().all(|(known, _)| *known != name)
}

#[test]
fn a_file_stays_inside_the_folder() {
    let paths = ["./a//b", "a/../../b", "/etc/passwd", "a\nb", "."].map(|path| as_path(path.as_bytes()));
    assert_eq!(paths, [Some("a/b".to_owned()), None, None, None, Some(String::new())]);
}
