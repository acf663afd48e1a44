//! The call graph and the uses of raw pointers. Liveness is tested with the framework, in `dataflow`.

use aplomb_analyses::{CallGraph, RawUse, raw_uses};
use aplomb_ir::*;
use std::collections::BTreeSet;
use std::path::Path;

#[test]
fn components_come_callees_first_and_leave_out_what_no_root_reaches() {
    let text = "leaf(x) x\neven(x) odd(x)\nodd(x) { leaf(x); even(x) }\ndead(x) leaf(x)\n{ even(1) }";
    let program = aplomb_imp::compile(Path::new("/a.imp"), text, &Default::default()).unwrap();
    let id = |name| program.functions.position(|function| function.name == name).unwrap();
    let (graph, root) = (CallGraph::new(&program), program.roots[0]);
    let components = graph.components(&program.roots);
    let position = |function| components.iter().position(|members| members.contains(&function));
    assert!(position(id("leaf")) < position(id("odd")) && position(id("even")) < position(root));
    assert_eq!((position(id("odd")), position(id("dead"))), (position(id("even")), None));
    assert_eq!(components.iter().filter(|members| graph.is_recursive(members)).count(), 1);
    assert!(graph.above([id("leaf")]).is_superset(&BTreeSet::from([id("dead"), id("even"), root])));
    assert!(!graph.below_through(root, |callee| callee != id("odd")).contains(&id("leaf")));
}

#[test]
fn making_a_raw_pointer_and_writing_through_it_are_uses_and_copying_and_reading_are_not() {
    let mut program = Program::default();
    let raw = program.types.intern(TyKind::RawPtr(Mutability::Mutable, Ty::U8));
    let mut body = Body::new(&[], Ty::UNIT);
    let [x, p, q] = [Ty::U8, raw, raw].map(|ty| Place::from(body.add_local(ty)));
    let copy = |place: &Place| Rvalue::Use(Operand::Copy(place.clone()));
    for (target, value, expected) in [
        (p.clone(), Rvalue::Borrow(Mutability::Mutable, x.clone()), vec![RawUse::Address(&x)]),
        (p.clone().deref(), copy(&x), vec![RawUse::Write]),
        (q, copy(&p), vec![]),
        (x.clone(), copy(&p.clone().deref()), vec![]),
    ] {
        assert_eq!(raw_uses(&program, &body, &StatementKind::Assign(target, value)), expected);
    }
}
