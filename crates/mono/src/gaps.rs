//! Checks that stand for code which we cannot see at all. Each is a root of its own, which no engine can prove.

use crate::Mono;
use crate::emitter::Emitter;
use crate::instances::{Instance, Signature};
use aplomb_ir::*;

impl Mono<'_> {
    /// With no site, the audit rejects the program.
    pub fn add_gap(&mut self, external: ExternalId, site: Option<SiteId>) -> FunctionId {
        let gap = self.function(Instance::Gap(external, site), Signature { inputs: Vec::new(), output: Ty::UNIT });
        if self.instances.claim(gap) {
            let mut out = Emitter::new(&mut self.program.functions[gap].body);
            out.call(Local::RESULT, Callee::External(external), Vec::new(), site);
            out.terminate(Terminator::Return);
            self.program.roots.push(gap);
        }
        gap
    }

    /// A value of a type that we do not know may carry any code out.
    pub fn add_gaps_for_unrevealed_types(&mut self) {
        for root in self.program.roots.clone() {
            let site = match self.instances.get(root).0 {
                Instance::Item(item, _) => self.library.items[item].site,
                Instance::Outlet(_, site) => Some(site),
                _ => None,
            };
            let Some(site) = site else { continue };
            let mut pending = self.instances.get(root).1.types();
            while let Some(ty) = pending.pop() {
                match self.kind(ty).clone() {
                    TyKind::Unknown(what) => {
                        let what = format!("a signature with a type that could not be worked out: {what}");
                        let external = self.external(ExternalKind::Unsupported, what, true);
                        self.add_gap(external, Some(site));
                        self.program.unrevealed.insert(ty, site);
                    }
                    TyKind::Array(element, _) => pending.push(element),
                    kind => pending.extend(kind.children()),
                }
            }
        }
    }

    /// An exported macro expands in its caller's crate, with any arguments. So its uses here prove nothing about it.
    pub fn add_gaps_for_exported_macros(&mut self) {
        if self.has_chosen_entries {
            return;
        }
        for exported in &self.library.fallible_macros {
            let what = format!("what `{}` expands to in other crates", self.program.sites[exported.site].function);
            let is_inside = |check: &CheckId| {
                let (span, whole) = (self.program.sites[check.site].span, exported.span);
                span.file == whole.file && whole.start <= span.start && span.end <= whole.end
            };
            let inside: Vec<CheckId> = self.program.checks.iter().copied().filter(is_inside).collect();
            let condition = Callee::External(self.external(ExternalKind::Unsupported, what.clone(), false));
            let expansion = self.external(ExternalKind::Unsupported, what, true);
            let gap = self.add_gap(expansion, Some(exported.site));
            Emitter::new(&mut self.program.functions[gap].body).fail_any_of(inside, condition);
            self.program.checks.insert(CheckId { site: exported.site, kind: CheckKind::Call });
        }
    }
}
