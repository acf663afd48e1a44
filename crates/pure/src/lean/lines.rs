//! Indentation and line breaks.

pub const WIDTH: usize = 110;
/// A last arm that is longer than this, and than the others together, is not indented.
pub const LONG_ARM: usize = 12;

pub type Lines = Vec<String>;

pub fn indented(lines: Lines) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// `head` and then `body`, on one line if that fits.
pub fn hanging(head: String, body: Lines) -> Lines {
    match &body[..] {
        [only] if head.len() + only.len() < WIDTH && !only.starts_with("if ") => vec![format!("{head} {only}")],
        _ => [head].into_iter().chain(indented(body)).collect(),
    }
}

pub fn arms_in_order(mut arms: Vec<(String, Lines)>, fallible: bool) -> Lines {
    let total: usize = arms.iter().map(|(_, body)| body.len()).sum();
    let flat = arms.pop_if(|(_, last)| fallible && last.len() > LONG_ARM && 2 * last.len() > total);
    let flat = flat.into_iter().flat_map(|(head, body)| [head].into_iter().chain(body));
    arms.into_iter().flat_map(|(head, body)| hanging(head, body)).chain(flat).collect()
}

/// Appends words to the last line, and to new ones as each gets full.
pub fn fill(lines: &mut Lines, words: Vec<String>, indent: &str) {
    for word in words {
        match lines.last_mut().filter(|last| last.chars().count() + word.chars().count() < WIDTH) {
            Some(last) => *last += &format!(" {word}"),
            None => lines.push(format!("{indent}{word}")),
        }
    }
}
