//! Older compilers hide the text of a string in a verbose dump. A plain dump has it, on the same line of code.

use litrs::StringLit;
use std::fmt::Write;

/// It is followed by the length.
pub const HIDDEN: &str = "Slice { data: ConstAllocation { .. }, meta: ";
/// Above the numbers of the dump's own allocations.
const FIRST_ALLOCATION: usize = 1 << 30;

fn is_code(line: &&str) -> bool {
    !line.trim_start().starts_with(['/', '|'])
}

/// The verbose dump, as a newer compiler would print it. A string that the plain one does not confirm stays hidden.
pub fn restore(verbose: &str, plain: &str) -> String {
    let (mut restored, mut allocations, mut number) = (String::new(), String::new(), FIRST_ALLOCATION);
    let mut plain = plain.lines().filter(is_code);
    for line in verbose.lines() {
        let twin = if is_code(&line) { plain.next() } else { None };
        let mut parts = line.split(HIDDEN);
        let (start, hidden) = (parts.next().unwrap_or_default(), Vec::from_iter(parts));
        let texts =
            twin.filter(|twin| !hidden.is_empty() && place(twin) == place(line)).map(strings_in).unwrap_or_default();
        let has_length = |(rest, text): (&&str, &String)| rest.starts_with(&format!("{} }}", text.len()));
        if texts.len() == hidden.len() && hidden.iter().zip(&texts).all(has_length) {
            restored += start;
            for (rest, text) in hidden.iter().zip(&texts) {
                number += 1;
                let bytes: String = text.bytes().map(|byte| format!(" {byte:02x}")).collect();
                let _ = write!(restored, "Slice {{ alloc_id: alloc{number}, meta: {rest}");
                let _ = writeln!(allocations, "alloc{number} (size: {}, align: 1) {{\n{bytes}\n}}", text.len());
            }
        } else {
            restored += line;
        }
        restored.push('\n');
    }
    restored + &allocations
}

fn place(line: &str) -> Option<&str> {
    line.rsplit_once(" at ").map(|(_, span)| span)
}

fn strings_in(mut line: &str) -> Vec<String> {
    let mut strings = Vec::new();
    while let Some(start) = line.find("const \"") {
        line = &line[start + "const ".len()..];
        let mut ends = line.match_indices('"').skip(1).map(|(end, _)| &line[..=end]);
        let Some(literal) = ends.find_map(|text| StringLit::parse(text).ok()) else { break };
        strings.push(literal.value().to_owned());
        line = &line[literal.raw_input().len()..];
    }
    strings
}

#[test]
fn only_a_string_of_the_right_place_and_length_is_restored() {
    let verbose =
        format!("// note\n_1 = f(const ConstValue({HIDDEN}3 }}: &str)); // bb0[1]: scope 0 at a.rs:1:2: 1:9\n");
    let restored = restore(&verbose, "_1 = f(const \"\\\"é\"); // scope 0 at a.rs:1:2: 1:9\n");
    assert!(!restored.contains(HIDDEN) && restored.ends_with(" 22 c3 a9\n}\n"), "{restored}");
    for other in
        ["_1 = f(const \"ab\"); // scope 0 at a.rs:1:2: 1:9", "_1 = f(const \"abc\"); // scope 0 at a.rs:2:2: 2:9", ""]
    {
        assert_eq!(restore(&verbose, other), verbose);
    }
}
