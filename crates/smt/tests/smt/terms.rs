use crate::int;
use aplomb_smt::{Sexp, Sort, Term, Var};

#[test]
fn shared_and_deep_terms_take_linear_space_and_no_stack() {
    let chain = |depth| (0..depth).fold(int("x"), |term, _| term.times(&term).minus(&int("y")));
    let (deep, twin) = (chain(50_000), chain(50_000));
    assert_eq!(deep, twin);
    assert!(deep.to_string().len() < 50 * 50_000);
    assert_eq!(deep.free_vars().len(), 2);
    let values = ["x", "y"].map(|name| (Var::new(name, Sort::Int), Term::int(2)));
    assert_eq!(deep.substitute(&values.into_iter().collect()), Term::int(2));
}

#[test]
fn substitution_neither_captures_nor_replaces_a_bound_variable() {
    let [x, y] = ["x", "y"].map(|name| Var::new(name, Sort::Int));
    let formula = Term::exists(vec![x.clone()], &x.term().lt(&y.term()));
    let values = [(y, x.term()), (x.clone(), Term::int(0))].into_iter().collect();
    assert_eq!(formula.substitute(&values).to_string(), "(exists (($x~0 Int)) (< $x~0 $x))");
}

#[test]
fn a_let_stays_inside_the_quantifier_that_binds_its_variables() {
    let square = int("x").times(&int("x"));
    let positive = square.plus(&square).gt(&Term::int(0));
    assert_eq!(
        positive.and(&positive.closed()).to_string(),
        "(let ((?0 (* $x $x))) (and (> (+ ?0 ?0) 0) (forall (($x Int)) (let ((?0 (* $x $x))) (> (+ ?0 ?0) 0)))))"
    );
}

#[test]
fn s_expressions_are_read_whole_or_not_at_all() {
    let read = |text: &str| Sexp::parse_all(text).map(|all| Sexp::List(all).to_string());
    assert_eq!(read("sat ; (note\n(|a )| \"say \"\"(\"\"\" (é))").unwrap(), r#"(sat (a ) "say \"(\"" (é)))"#);
    for broken in ["(a", "a)", "|a", "\"a", &("(".repeat(5000) + &")".repeat(5000))] {
        assert_eq!(read(broken), None);
    }
}
