//! Instantiation, trait selection and roots, on libraries that are built without a compiler.

mod library;

use aplomb_ir::generic::{Definition, Generics};
use aplomb_ir::{Blame, CheckKind, Deadline, ExternalKind, FunctionId, ItemRef, Program, Ty, TyKind, audit, validate};
use aplomb_mono::{Error, Options};
use library::{Source, run_of};
use std::collections::BTreeSet;

fn instantiate_from(source: &Source, entries: &[&str]) -> Result<Program, Error> {
    let options = Options { entries: entries.iter().map(|&name| name.to_owned()).collect(), ..Options::default() };
    let program = aplomb_mono::instantiate(source.library.clone(), &options, Deadline::NEVER)?;
    validate(&program).unwrap();
    audit(&program).unwrap();
    Ok(program)
}

fn instantiate(source: &Source) -> Program {
    instantiate_from(source, &[]).unwrap()
}

fn entry<'p>(program: &'p Program, name: &str) -> &'p [FunctionId] {
    &program.entries.iter().find(|entry| entry.name == name).unwrap().functions
}

/// The functions whose panics a run from `starts` may get to.
fn panicking<'p>(program: &'p Program, starts: &[FunctionId]) -> Vec<&'p str> {
    let checks = Blame::new(program).checks_from(starts).into_iter().filter(|check| check.kind == CheckKind::Panic);
    Vec::from_iter(BTreeSet::from_iter(checks.map(|check| &*program.sites[check.site].function)))
}

#[test]
fn a_generic_function_has_one_instance_for_each_type_and_one_check_for_all() {
    let mut source = Source::new();
    let generic = source.function("generic", source.generics(&[]), &[]);
    let calls = [Ty::U8, Ty::BOOL, Ty::U8].map(|ty| ItemRef::Direct(generic, vec![ty]));
    source.public("start", Generics::default(), &calls);
    let program = instantiate(&source);
    assert_eq!(program.reachable_from(entry(&program, "start")).len(), 3);
    assert_eq!(program.checks.len(), 2);
}

#[test]
fn a_call_goes_to_the_impl_for_its_type_through_the_bounds_of_another() {
    let mut source = Source::new();
    let (id, t) = (source.declare_trait("Run"), source.t);
    for (name, ty) in [("of_u8", Ty::U8), ("of_bool", Ty::BOOL)] {
        let run = source.function(name, Generics::default(), &[]);
        source.implement(id, ty, run);
    }
    let [pair_of_t, pair_of_u8] = [t, Ty::U8].map(|ty| source.library.types.intern(TyKind::Tuple(vec![ty, ty])));
    let run = source.function("of_pair", source.generics(&[id]), &[run_of(id, t)]);
    source.implement(id, pair_of_t, run);
    source.public("start", Generics::default(), &[run_of(id, pair_of_u8)]);
    let program = instantiate(&source);
    assert_eq!(panicking(&program, entry(&program, "start")), ["of_pair", "of_u8", "start"]);
    // The caller can name the trait, and so run the impl that `start` does not.
    assert!(panicking(&program, &program.roots).contains(&"of_bool"));
}

#[test]
fn a_method_of_an_entry_s_type_parameter_is_the_caller_s_code() {
    let mut source = Source::new();
    let id = source.declare_trait("Run");
    source.public("start", source.generics(&[id]), &[run_of(id, source.t)]);
    let program = instantiate(&source);
    assert!(program.externals.iter().any(|external| external.kind == ExternalKind::Caller));
    assert!(program.checks.iter().all(|check| check.kind == CheckKind::Panic));
}

#[test]
fn a_dead_function_keeps_its_check_and_is_no_root() {
    let mut source = Source::new();
    source.function("dead", Generics::default(), &[]);
    source.public("start", Generics::default(), &[]);
    let program = instantiate(&source);
    assert_eq!((program.checks.len(), panicking(&program, &program.roots)), (2, vec!["start"]));
}

#[test]
fn what_an_unread_body_mentions_is_not_dead() {
    let mut source = Source::new();
    let mentions = vec![source.function("mentioned", Generics::default(), &[])];
    let start = source.public("start", Generics::default(), &[]);
    source.library.items[start].definition = Definition::Unreadable { reason: "on purpose".to_owned(), mentions };
    let program = instantiate(&source);
    assert!(panicking(&program, &program.roots).contains(&"mentioned"));
    assert!(program.checks.iter().any(|check| check.kind == CheckKind::Call));
}

#[test]
fn chosen_entries_replace_the_public_ones_and_must_exist() {
    let mut source = Source::new();
    source.function("private", Generics::default(), &[]);
    source.public("start", Generics::default(), &[]);
    let program = instantiate_from(&source, &["private"]).unwrap();
    assert_eq!(panicking(&program, &program.roots), ["private"]);
    assert!(matches!(instantiate_from(&source, &["absent"]), Err(Error::UnknownEntry(name)) if name == "absent"));
}
