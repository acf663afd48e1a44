//! The body of a test that runs one of the package's binaries. Every input is written as an escaped literal.

use crate::report::Run;

/// A panic on another thread may leave the exit status 0, or the program waiting for ever. So this looks for the message.
const WATCH: &str = r#"    let stdin = std::fs::File::open(root.join("stdin")).unwrap();
    command.current_dir(&folder).stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    for line in BufReader::new(child.stderr.take().unwrap()).split(b'\n') {
        let line = String::from_utf8_lossy(&line.unwrap()).into_owned();
        if line.starts_with("thread '") && line.contains(" panicked at ") {
            let _ = child.kill();
            panic!("{}", line);
        }
    }
    child.wait().unwrap();
"#;

/// A `fn main`, which works in a folder of this name.
pub fn program(run: &Run, name: &str) -> String {
    let literal = |bytes: &[u8]| format!("b\"{}\"", bytes.escape_ascii());
    let mut lines = vec![
        format!("let root = std::path::Path::new(env!(\"CARGO_TARGET_TMPDIR\")).join({name:?});"),
        "let folder = root.join(\"work\");".to_owned(),
        "let _ = std::fs::remove_dir_all(&root);".to_owned(),
        "std::fs::create_dir_all(&folder).unwrap();".to_owned(),
        format!("std::fs::write(root.join(\"stdin\"), &{}[..]).unwrap();", literal(&run.stdin.0)),
    ];
    for (path, contents) in &run.files {
        if let Some((parent, _)) = path.rsplit_once('/') {
            lines.push(format!("std::fs::create_dir_all(folder.join({parent:?})).unwrap();"));
        }
        lines.push(format!("std::fs::write(folder.join({path:?}), &{}[..]).unwrap();", literal(&contents.0)));
    }
    lines.push(format!("let mut command = Command::new(env!({:?}));", format!("CARGO_BIN_EXE_{}", run.binary)));
    lines.push("command.env_clear().env(\"PATH\", std::env::var_os(\"PATH\").unwrap_or_default());".to_owned());
    lines.extend(run.env.iter().map(|(name, value)| format!("command.env({name:?}, {value:?});")));
    if !run.args.is_empty() {
        lines.push(format!("command.args(&{:?});", run.args));
    }
    let imports = "use std::io::{BufRead, BufReader};\nuse std::process::{Command, Stdio};";
    format!("{imports}\n\nfn main() {{\n    {}\n{WATCH}}}", lines.join("\n    "))
}
