//! Users' names and texts as Lean's tokens.

const KEYWORDS: &str = "\
    Prop Sort StateRefT Type abbrev add_decl_doc assert_not_exists assert_not_imported at attribute axiom bif \
    binder_predicate break by by_elab calc catch cbv_eval cbv_simproc cbv_simproc_decl class coinductive \
    coinductive_fixpoint continue dbg_trace decreasing_by def deprecated_module deprecated_syntax deriving do \
    docs_to_verso dsimproc dsimproc_decl elab elab_rules else end eval_prec eval_prio example exists export extends \
    finally for forall from fun generalizing grind_annotated grind_pattern grind_propagator have haveI hiding idbg \
    if import in include include_str inductive inductive_fixpoint inferInstanceAs infix infixl infixr \
    init_grind_norm init_quot initialize instance leading_parser let letI let_delayed let_expr let_fun let_tmp local \
    logNamedError logNamedErrorAt logNamedWarning logNamedWarningAt macro macro_rules match match_expr matches \
    max_prec meta mod_cast mut mutual namespace nat_lit no_index nofun nomatch noncomputable nonrec \
    norm_cast_add_elim notation omit opaque open partial partial_fixpoint postfix prefix private protected public \
    recommended_spelling renaming repeat return run_cmd run_elab run_meta scoped seal section \
    set_library_suggestions set_option show show_term show_term_elab simproc simproc_decl sorry structure suffices \
    syntax tactic_alt tactic_extension tactic_name tactic_tag termination_by then theorem throwNamedError \
    throwNamedErrorAt trailing_parser try unif_hint universe unless unlock_limits unsafe unseal until using variable \
    where while with with_weak_namespace without_expected_type";
/// Lean has many keywords that start so.
const KEYWORD_FAMILIES: [&str; 3] = ["builtin_", "declare_", "register_"];

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word) || KEYWORD_FAMILIES.iter().any(|start| word.starts_with(start))
}

/// The letters and digits of a name, with `_` between its words: `{closure#0}` is `closure_0`.
pub fn word(name: &str) -> String {
    let parts = name
        .trim_start_matches("r#")
        .split(|char: char| char.is_ascii() && !char.is_ascii_alphanumeric() && char != '_');
    let word = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_").replace(['«', '»'], "_");
    match word.chars().find(|&char| char != '_') {
        Some(first) if !first.is_ascii_digit() && word != "_root_" => word,
        _ => format!("x{word}"),
    }
}

/// A [`word`], perhaps with primes, as one identifier.
pub fn identifier(word: &str) -> String {
    if is_keyword(word) || !word.is_ascii() { format!("«{word}»") } else { word.to_owned() }
}

pub fn dotted(words: &[String]) -> String {
    words.iter().map(|word| identifier(word)).collect::<Vec<_>>().join(".")
}

pub fn string_literal(text: &str) -> String {
    let escaped = |char: char| match char {
        '"' | '\\' => format!("\\{char}"),
        '\n' => "\\n".to_owned(),
        _ if char.is_control() => format!("\\x{:02x}", u32::from(char)),
        _ => char.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

pub fn doc_comment(text: &str) -> String {
    let text =
        text.replace("-/", "-\\/").replace("/-", "/\\-").replace(|char: char| char.is_control() && char != '\n', " ");
    let text = text.trim();
    if text.contains('\n') { format!("/--\n{text}\n-/") } else { format!("/-- {text} -/") }
}
