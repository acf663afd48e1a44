//! Suggestions for a name that the user has misspelt.

/// The empty string if nothing is known.
pub fn nearest<'k>(word: &str, known: &[&'k str]) -> &'k str {
    let likeness = |other: &str| strsim::jaro_winkler(word, other);
    known.iter().copied().max_by(|one, other| likeness(one).total_cmp(&likeness(other))).unwrap_or_default()
}
