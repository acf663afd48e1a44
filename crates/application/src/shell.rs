//! Writes a run for a POSIX shell. Whatever the inputs hold, the shell takes them as text.

use crate::Inputs;
use std::collections::BTreeSet;

/// The lines that make the files and run the binary, which they find on the `PATH`.
pub fn shell_command(binary: &str, inputs: &Inputs) -> String {
    let mut lines = Vec::new();
    if !inputs.files.is_empty() {
        lines.push(r#"cd "$(mktemp -d)""#.to_owned());
    }
    for folder in BTreeSet::from_iter(inputs.files.keys().filter_map(|path| Some(path.rsplit_once('/')?.0))) {
        lines.push(format!("mkdir -p {}", quote(&format!("./{folder}"))));
    }
    for (path, contents) in &inputs.files {
        lines.push(format!("{} > {}", printing(contents), quote(path)));
    }
    let mut words = Vec::new();
    if !inputs.stdin.is_empty() {
        words.push(format!("{} |", printing(&inputs.stdin)));
    }
    if !inputs.unset.is_empty() {
        words.push("env".to_owned());
        words.extend(inputs.unset.iter().map(|name| format!("-u {}", quote(name))));
    }
    words.extend(inputs.env.iter().map(|(name, value)| format!("{name}={}", quote(value))));
    words.push(quote(binary));
    words.extend(inputs.args.iter().map(|arg| quote(arg)));
    if inputs.stdin.is_empty() {
        words.push("< /dev/null".to_owned());
    }
    lines.push(words.join(" "));
    lines.join("\n")
}

fn quote(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.,/:+".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// A command that prints just these bytes.
fn printing(bytes: &[u8]) -> String {
    let octal = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("\\{byte:03o}")));
    let mut format = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '%' => format += "%%",
                '\\' => format += r"\\",
                '\n' => format += r"\n",
                // `printf` would take it for an option.
                '-' if format.is_empty() => format += &octal(b"-"),
                ' '..='~' if character != '\'' => format.push(character),
                _ if character.is_alphanumeric() => format.push(character),
                _ => format += &octal(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        format += &octal(chunk.invalid());
    }
    format!("printf '{format}'")
}

#[cfg(unix)]
#[test]
fn the_shell_takes_every_input_as_text() {
    let (word, bytes) =
        ("a'b $(echo c) `echo d` \\ * é ~", [b"-%s\\n'", &Vec::from_iter(0..=255)[..], "é€1".as_bytes()].concat());
    let script = r#"printf '%s|%s|' "$0" "$NAME"; cat - './-x y/$z'; rm -r './-x y'; rmdir "$PWD""#;
    let inputs = Inputs {
        args: ["-c", script, word].map(String::from).into(),
        env: [("NAME".to_owned(), word.to_owned())].into(),
        unset: ["OTHER".to_owned()].into(),
        stdin: bytes.clone(),
        files: [("-x y/$z".to_owned(), bytes.clone())].into(),
    };
    let output = std::process::Command::new("sh").args(["-c", &shell_command("sh", &inputs)]).output().unwrap();
    assert_eq!(output.stdout, [format!("{word}|{word}|").as_bytes(), &bytes, &bytes].concat());
}
