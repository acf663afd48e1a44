//! Finds what a doc comment says of panics: a `# Panics` section, or a sentence such as "Panics if `n` is zero".
//!
//! Taking a text for such an announcement excuses a finding, so the rules for sentences are narrow.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

/// Who may be said to panic, and the words that may stand between.
const SUBJECTS: [&str; 8] = ["it", "this", "function", "method", "call", "constructor", "operation", "macro"];
const LINKS: [&str; 7] = ["and", "or", "but", "otherwise", "also", "always", "only"];
const AUXILIARIES: [&str; 7] = ["will", "may", "can", "might", "shall", "could", "must"];
const CAUSING: [&str; 8] = ["cause", "causes", "result", "results", "trigger", "triggers", "raise", "raises"];
const NEGATIONS: [&str; 9] = ["never", "not", "no", "cannot", "without", "none", "nothing", "neither", "nor"];
/// These show that "panics" before them is a noun.
const AFTER_NOUN: [&str; 6] = ["are", "is", "were", "can", "will", "from"];
const EXCEPTIONS: [&str; 2] = ["unless", "except"];
/// After one of these, it is something else that panics, or nothing.
const SUBORDINATORS: [&str; 13] = [
    "if", "when", "unlike", "which", "that", "where", "whereas", "whether", "see", "would", "than", "instead",
    "because",
];

/// A heading, a paragraph or an item of a list. Code in it keeps its backticks.
struct Block {
    heading: Option<HeadingLevel>,
    text: String,
}

/// The parts of a doc comment that announce a panic, if any does.
pub fn panics_text(markdown: &str) -> Option<String> {
    let blocks = blocks(&textwrap::dedent(markdown));
    let mut found = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let rest = &blocks[index + 1..];
        if is_title(block) {
            let is_inside = |it: &&Block| it.heading.is_none_or(|level| block.heading.is_some_and(|own| level > own));
            let section = Vec::from_iter(rest.iter().take_while(is_inside).map(|it| &*it.text)).join(". ");
            if !is_denial(&section) {
                found.push(section);
            }
        } else if block.heading.is_none() {
            found.extend(sentences(&block.text).filter(|it| announces(it)).map(str::to_owned));
        }
    }
    (!found.is_empty()).then(|| found.join(". "))
}

fn blocks(markdown: &str) -> Vec<Block> {
    let mut blocks = vec![Block { heading: None, text: String::new() }];
    let mut is_example = false;
    for event in Parser::new(markdown) {
        let last = blocks.len() - 1;
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_example = true,
            Event::End(TagEnd::CodeBlock) => is_example = false,
            Event::Start(Tag::Heading { level, .. }) => {
                blocks.push(Block { heading: Some(level), text: String::new() })
            }
            Event::Start(Tag::Paragraph | Tag::Item) => blocks.push(Block { heading: None, text: String::new() }),
            Event::Text(text) if !is_example => blocks[last].text += &text,
            // It must not end a sentence, nor be taken for words.
            Event::Code(code) => blocks[last].text += &format!("`{}`", code.replace([' ', ',', ';', '`'], "")),
            Event::SoftBreak | Event::HardBreak => blocks[last].text.push(' '),
            _ => {}
        }
    }
    blocks
}

/// `# Panics`, `## Errors and panics`, or a paragraph that is only `**Panics:**`.
fn is_title(block: &Block) -> bool {
    let words = words(&block.text);
    let is_panic = |word: &String| matches!(&**word, "panics" | "panic" | "panicking");
    let may_go_with_it = |word: &String| matches!(&**word, "and" | "errors" | "safety" | "conditions" | "if" | "when");
    words != ["panic", "safety"]
        && words.iter().any(is_panic)
        && words.iter().all(|word| is_panic(word) || may_go_with_it(word))
}

/// "Never.", "N/A", "This function does not panic."
fn is_denial(section: &str) -> bool {
    let Some(first) = sentences(section).next().map(words) else { return false };
    let is_denied = |at: usize| first[at.saturating_sub(2)..at].iter().any(|word| is_negation(word));
    let denies = (first.len() <= 2 && first.iter().any(|word| is_negation(word) || word == "n/a"))
        || first.iter().any(|word| word == "panic-free")
        || (0..first.len()).any(|at| first[at].starts_with("panic") && is_denied(at));
    denies && !first.iter().any(|word| EXCEPTIONS.contains(&&**word)) && !sentences(section).any(announces)
}

fn announces(sentence: &str) -> bool {
    sentence.split([',', ';', '(']).any(|clause| {
        let words = words(clause);
        let is_verb = |word: &String| matches!(&**word, "panics" | "panic" | "panicking" | "`panic!`");
        let Some(at) = words.iter().position(is_verb) else { return false };
        // In "note that this will panic" and "if it is full this method panics", the clause starts at "this".
        let is_subject = |from: usize| {
            let starts_note = words[..from].ends_with(&["note".to_owned(), "that".to_owned()]);
            let is_after_condition =
                from > 2 && matches!(&*words[0], "if" | "when") && !words[1..from].iter().any(|it| it == "if");
            starts_note || (is_after_condition && matches!(&*words[from], "this" | "it") && at - from <= 3)
        };
        let from = (0..at).rfind(|&from| is_subject(from)).unwrap_or(0);
        let (before, next) = (&words[from..at], words.get(at + 1).map_or("", String::as_str));
        let is_other = |word: &String| is_negation(word) || SUBORDINATORS.contains(&&**word);
        if before.iter().any(is_other) || is_negation(next) || AFTER_NOUN.contains(&next) {
            return false;
        }
        let has = |list: &[&str]| before.iter().any(|word| list.contains(&&**word));
        let states_condition = matches!(next, "if" | "when" | "on" | "otherwise" | "unless");
        let has_subject = has(&SUBJECTS) || has(&LINKS) || before.len() <= 1 || states_condition;
        match (before.last().map(String::as_str), &*words[at]) {
            (None, "panics") => next != "in" || words[at..].iter().any(|word| word == "if" || word == "when"),
            (None, _) => states_condition,
            (Some(last), "panics") if last.starts_with('`') => before.len() == 1 && states_condition,
            (Some(last), "panics" | "panicking") => SUBJECTS.contains(&last) || LINKS.contains(&last),
            (Some("a"), _) => has(&CAUSING),
            (Some(last), _) => {
                has_subject && has(&AUXILIARIES) && (AUXILIARIES.contains(&last) || LINKS.contains(&last))
            }
        }
    })
}

/// Those that the text does not deny, as "never overflows" does.
pub fn affirmed_words(text: &str) -> Vec<String> {
    let mut affirmed = Vec::new();
    for clause in sentences(text).flat_map(|sentence| sentence.split([',', ';'])) {
        let words = words(clause);
        let is_denied = |at: usize| at > 0 && matches!(&*words[at - 1], "never" | "cannot" | "no" | "without");
        affirmed.extend((0..words.len()).filter(|&at| !is_denied(at)).map(|at| words[at].clone()));
    }
    affirmed
}

fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word) || word.ends_with("n't") || word.ends_with("n’t")
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(". ").filter(|sentence| !sentence.trim().is_empty())
}

/// In lower case, without the punctuation around them.
fn words(text: &str) -> Vec<String> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphanumeric() && it != '`'));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::panics_text;

    #[test]
    fn the_spellings_that_crates_use_are_known() {
        for text in [
            " # Panics\n If `i` is not below 8.",
            "Panics\n------\nOn overflow.",
            "## Errors and panics\n\nWhen it is full.",
            "**Panics:**\n\n- if it is full",
            "Adds one.\n\n***Panics*** if it is full.",
            "Adds one. Panics if it is full.",
            "This function will panic when `n` is 0.",
            "If `i` is out of bounds, this method panics.",
            "Returns the item, and panics otherwise.",
            "# Panics\nIf `i` is not below 8 then the function panics.",
            "# Safety and Panics\n`i` must not exceed 7, or a panic will occur.",
            "Note that this function will panic if it is full.",
            "If `i` is too large this function will panic.",
            "`get` panics if it is full.",
            "Gets the item, panicking if `i` is out of bounds.",
            "Panic on overflow.",
            "An empty slice causes a panic.",
            "# Panics\nNever, unless `n` is 0.",
            "# Panics\nIt does not panic on empty input. It panics if `n` is 0.",
        ] {
            assert!(panics_text(text).is_some(), "{text}");
        }
    }

    #[test]
    fn other_mentions_announce_nothing() {
        for text in [
            "Never panics.",
            "This function doesn't panic.",
            "It will not panic if `n` is 0.",
            "# Panics\nNever.",
            "# Panics\n\nThis function does not panic.\n\n# Examples\nAs above.",
            "Panics: never",
            "# Panics\nN/A",
            "# Panics\nThis function is panic-free.",
            "Panics in the callback are propagated.",
            "The old version may panic.",
            "Returns `None` instead of panicking.",
            "Unlike `at`, which panics, it returns `None`.",
            "If the closure panics, the lock is poisoned.",
            "Panics are caught.",
            "A panic-free version.\n# Panic safety\nIt is safe.",
            "```\n# Panics\n// Panics if it is full.\n```",
            "Safe, whereas `at` may panic.",
        ] {
            assert_eq!(panics_text(text), None, "{text}");
        }
    }

    #[test]
    fn a_section_ends_at_the_next_heading_of_its_level() {
        let text = panics_text("# Panics\nIf full.\n## More\nOr empty.\n# Examples\nNo overflow.").unwrap();
        assert!(text.contains("empty") && !text.contains("overflow"), "{text}");
    }
}
