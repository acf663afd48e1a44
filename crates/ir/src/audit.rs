//! Confirms that instantiation has lost nothing that it can be seen to have lost.
//!
//! An engine proves whatever no root reaches, and ignores a failure that has no site. So a lost call or a lost site
//! would be a false proof. This reads the finished [`Program`], and shares no logic with the code that made it.

use crate::*;
use std::collections::BTreeSet;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("a failure in `{function}` can leave the root `{root}` without a site")]
    FailureWithoutSite { root: String, function: String },
    #[error("a dynamic call in `{function}` has no target")]
    DispatchWithoutTarget { function: String },
    #[error("the root `{root}` mentions the type `{ty}`, which is not known, and no check says so")]
    UnrevealedType { root: String, ty: String },
}

pub fn audit(program: &Program) -> Result<(), Fault> {
    failures_have_sites(program)?;
    dispatches_have_targets(program)?;
    roots_are_revealed(program)
}

/// Follows the calls without a site from each root. Nothing that they lead to may fail without one.
fn failures_have_sites(program: &Program) -> Result<(), Fault> {
    let mut seen = BTreeSet::new();
    for &root in &program.roots {
        let mut pending = vec![root];
        while let Some(function) = pending.pop() {
            if !seen.insert(function) {
                continue;
            }
            for statement in program.functions[function].body.statements() {
                let can_fail = match *statement {
                    StatementKind::Check { site: None, .. } => true,
                    StatementKind::Call { site: None, callee, .. } => {
                        pending.extend(program.targets(callee));
                        program.external(callee).is_some_and(|external| external.may_panic)
                    }
                    _ => false,
                };
                if can_fail {
                    let [root, function] = [root, function].map(|it| program.functions[it].name.clone());
                    return Err(Fault::FailureWithoutSite { root, function });
                }
            }
        }
    }
    Ok(())
}

fn dispatches_have_targets(program: &Program) -> Result<(), Fault> {
    for function in program.reachable_from(&program.roots) {
        for statement in program.functions[function].body.statements() {
            if let StatementKind::Call { callee: Callee::Dispatch(id), .. } = *statement
                && program.dispatches[id].targets.is_empty()
                && program.dispatches[id].otherwise.is_none()
            {
                return Err(Fault::DispatchWithoutTarget { function: program.functions[function].name.clone() });
            }
        }
    }
    Ok(())
}

/// A type that we do not know may carry any code out. That is in order only if a check stays open for it.
fn roots_are_revealed(program: &Program) -> Result<(), Fault> {
    let always_open: BTreeSet<SiteId> =
        program.roots.iter().filter_map(|&root| first_unseen_call(program, root)).collect();
    for &root in &program.roots {
        let Function { name, body, .. } = &program.functions[root];
        let mut pending = [body.inputs(), vec![body.output()]].concat();
        while let Some(ty) = pending.pop() {
            match &program.types[ty] {
                TyKind::Unknown(_) if program.unrevealed.get(&ty).is_some_and(|site| always_open.contains(site)) => {}
                TyKind::Unknown(_) | TyKind::Generic(_) => {
                    return Err(Fault::UnrevealedType { root: name.clone(), ty: program.ty_name(ty) });
                }
                // A length holds no code.
                TyKind::Array(element, _) => pending.push(*element),
                kind => pending.extend(kind.children()),
            }
        }
    }
    Ok(())
}

/// The site of the call with which a function starts, if no engine can prove it.
fn first_unseen_call(program: &Program, function: FunctionId) -> Option<SiteId> {
    match program.functions[function].body.blocks[BlockId::START].statements.first()?.kind {
        StatementKind::Call { callee: Callee::External(id), site, .. } if program.externals[id].may_panic => site,
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add_function(program: &mut Program, name: &str, output: Ty, statement: StatementKind) -> FunctionId {
        let mut body = Body::new(&[], output);
        body.push(BlockId::START, statement);
        program.functions.push(Function { name: name.to_owned(), origin: Origin::Std, body })
    }

    fn call(callee: Callee, site: Option<SiteId>) -> StatementKind {
        StatementKind::Call { result: Local::RESULT.into(), callee, args: Vec::new(), site }
    }

    fn unseen_code(program: &mut Program) -> ExternalId {
        let (kind, name) = (ExternalKind::Unmodelled, "unseen".to_owned());
        program.externals.push(External::new(kind, name, true))
    }

    #[test]
    fn a_failure_needs_a_site_on_its_way_out() {
        let mut program = Program::default();
        let (condition, kind) = (Operand::boolean(false), CheckKind::Unwrap);
        let check = StatementKind::Check { condition, expected: true, kind, site: None };
        let failing = Callee::Function(add_function(&mut program, "unwrap", Ty::UNIT, check));
        let charged = add_function(&mut program, "charged", Ty::UNIT, call(failing, Some(SiteId::new(0))));
        program.roots.push(charged);
        assert_eq!(audit(&program), Ok(()));

        let uncharged = add_function(&mut program, "uncharged", Ty::UNIT, call(failing, None));
        program.roots.push(uncharged);
        let fault = Fault::FailureWithoutSite { root: "uncharged".into(), function: "unwrap".into() };
        assert_eq!(audit(&program), Err(fault));
    }

    #[test]
    fn only_a_live_dispatch_needs_a_target() {
        let mut program = Program::default();
        let dispatch = program.dispatches.push(Dispatch::default());
        let caller = add_function(&mut program, "f", Ty::UNIT, call(Callee::Dispatch(dispatch), Some(SiteId::new(0))));
        assert_eq!(audit(&program), Ok(()));

        program.roots.push(caller);
        assert_eq!(audit(&program), Err(Fault::DispatchWithoutTarget { function: "f".into() }));

        program.dispatches[dispatch].otherwise = Some(unseen_code(&mut program));
        assert_eq!(audit(&program), Ok(()));
    }

    #[test]
    fn an_unrevealed_type_needs_a_check_that_stays_open() {
        let mut program = Program::default();
        let unknown = program.types.intern(TyKind::Unknown("hidden".into()));
        let output = program.types.intern(TyKind::Box(unknown));
        let maker = add_function(&mut program, "make", output, call(Callee::Intrinsic(Intrinsic::Any), None));
        program.roots.push(maker);
        assert!(matches!(audit(&program), Err(Fault::UnrevealedType { .. })));

        let site = SiteId::new(0);
        program.unrevealed.insert(unknown, site);
        assert!(matches!(audit(&program), Err(Fault::UnrevealedType { .. })));

        let unseen = Callee::External(unseen_code(&mut program));
        let gap = add_function(&mut program, "gap", Ty::UNIT, call(unseen, Some(site)));
        program.roots.push(gap);
        assert_eq!(audit(&program), Ok(()));
    }
}
