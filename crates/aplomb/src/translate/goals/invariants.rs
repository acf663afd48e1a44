//! The invariants of structs that goals may assume: those that dataflow has inferred, and those that the user defines.
//!
//! A user's invariant holds of every value that outside code can get if each root that makes or changes the struct has a goal
//! that it keeps it. That is an induction over the calls that outside code makes, so each such goal may assume it too.

use super::calls::{Calls, Structs};
use super::fidelity::{Fidelity, holds_code};
use super::folder::Written;
use crate::translate::package::Translated;
use aplomb_dataflow::{Claim, TypeInvariant};
use aplomb_ir::parametric::Parametric;
use aplomb_ir::{AdtId, FunctionId, Origin, Program, Ty, TyKind};
use aplomb_pure::lean::{Fact, invariants_in};
use aplomb_pure::{DataId, Module};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Invariants {
    /// By the struct's name, since the translation numbers types in its own way.
    known: BTreeMap<String, Known>,
    /// For each export, the user's invariants that it must keep.
    pub keepers: BTreeMap<usize, Structs>,
    pub warnings: Vec<String>,
}

struct Known {
    id: AdtId,
    inferred: Vec<Claim>,
    is_users: bool,
}

impl Invariants {
    pub fn inferred(program: &Program, calls: &Calls, inferred: &[TypeInvariant]) -> Invariants {
        let mut invariants = Invariants::default();
        for &id in &calls.guarded {
            let name = &program.adts[id].name;
            if program.adts.iter().filter(|adt| adt.origin == Origin::Package && adt.name == *name).count() == 1 {
                let inferred = inferred.iter().filter(|it| it.name == *name).flat_map(|it| it.claims.clone()).collect();
                invariants.known.insert(name.clone(), Known { id, inferred, is_users: false });
            }
        }
        invariants
    }

    /// Takes up each predicate of the user's that goals can establish.
    pub fn add_users(&mut self, written: &Written, translated: &Translated, calls: &Calls, fidelity: &mut Fidelity) {
        let (printer, module) = (translated.printer(), &translated.translation.module);
        for data in printer.own_structs().filter(|&data| written.may_declare(&printer.invariant_name(data))) {
            let name = module.data[data].path.segments.join("::");
            if let Err(why) = self.add_user(&name, data, translated, calls, fidelity) {
                self.warnings.push(format!("no goal can assume `{}`: {why}", printer.invariant_name(data)));
            }
        }
    }

    fn add_user(
        &mut self,
        name: &str,
        data: DataId,
        Translated { source, translation, .. }: &Translated,
        calls: &Calls,
        fidelity: &mut Fidelity,
    ) -> Result<(), String> {
        let unguarded = || format!("code that aplomb does not see may make or change a `{name}`");
        let known = self.known.get_mut(name).ok_or_else(unguarded)?;
        let is_it = |&(&id, _): &(&AdtId, &Ty)| {
            source.program.adts[id].origin == Origin::Package && source.program.adts[id].name == name
        };
        let (&id, &ty) = source.generic_adts.iter().find(is_it).ok_or_else(unguarded)?;
        if source.program.adts[id].variants[0].fields.iter().any(|field| field.public) {
            return Err(format!("`{name}` has a public field"));
        } else if source.program.holds_borrows(ty) {
            return Err(format!("`{name}` holds a mutable borrow"));
        } else if calls.in_statics.contains(&known.id) {
            return Err(format!("a static may hold a `{name}`"));
        }
        let mut keepers = Vec::new();
        for (&root, _) in calls.changes.iter().filter(|(_, changed)| changed.contains(&known.id)) {
            let export = fidelity.of(root).map_err(|why| format!("every function must keep it, but {why}"))?;
            let output = &translation.module.functions[translation.exported[export]].output;
            // The translation of an object keeps only the methods that the package calls, which may be none.
            let declared = source.program.functions[source.exports[export].function].body.output();
            let is_erased = calls.in_objects.contains(&known.id) && holds_code(&source.program, vec![declared]);
            if is_erased || invariants_in(&translation.module, output, &[data]).is_none() {
                let function = &source.exports[export].name;
                return Err(format!(
                    "`{function}` returns a mutable borrow, code, a trait object or a recursive type, which may hide the struct"
                ));
            }
            keepers.push(export);
        }
        known.is_users = true;
        for export in keepers {
            self.keepers.entry(export).or_default().insert(known.id);
        }
        Ok(())
    }

    /// The hypotheses about a function's arguments, invariants included, and the structs that those are of.
    pub fn hypotheses(&self, source: &Parametric, function: FunctionId) -> Hypotheses {
        let (mut structs, mut users) = (Structs::new(), Structs::new());
        let facts = aplomb_borrows::facts(source, function, &mut |ty| {
            let TyKind::Adt(id, _) = source.program.types[ty] else { return Vec::new() };
            let Some(known) = self.known.get(&source.program.adts[id].name) else { return Vec::new() };
            // What is inferred of a field of type `T` need not hold for every `T`.
            let generic = source.generic_adts[&id];
            let mut facts = super::claims::facts(&known.inferred, &source.program, generic);
            if known.is_users {
                facts.push(Fact::Invariant);
                users.insert(known.id);
            }
            if !facts.is_empty() {
                structs.insert(known.id);
            }
            facts
        });
        Hypotheses { facts, structs, users }
    }

    /// What an export must ensure of its result.
    pub fn kept_by(&self, export: usize, module: &Module, output: &aplomb_pure::Type) -> Option<Vec<Fact>> {
        let is_kept = |name: String| self.known.get(&name).is_some_and(|it| self.keepers[&export].contains(&it.id));
        let kept =
            module.data.iter_enumerated().filter(|(_, it)| it.path.is_own && is_kept(it.path.segments.join("::")));
        invariants_in(module, output, &Vec::from_iter(kept.map(|(id, _)| id)))
    }
}

#[derive(Clone)]
pub struct Hypotheses {
    pub facts: Vec<Vec<Fact>>,
    /// The structs whose invariants are among them, and those of which the user's is.
    pub structs: Structs,
    pub users: Structs,
}

impl Hypotheses {
    /// Those that hold in every call.
    pub fn of_types(source: &Parametric, function: FunctionId) -> Hypotheses {
        let facts = aplomb_borrows::facts(source, function, &mut |_| Vec::new());
        Hypotheses { facts, structs: Structs::new(), users: Structs::new() }
    }
}
