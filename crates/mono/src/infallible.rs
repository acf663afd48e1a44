//! What is known of the functions of std that have no model: above all, which cannot panic by themselves.

use crate::Mono;
use crate::escape::Reach;
use aplomb_ir::*;

/// What a function without a model may do.
pub struct Conduct {
    /// With the types that it meets.
    pub reach: Reach,
    pub may_panic: bool,
    pub trust: Option<Trust>,
}

/// Whether even `clone`, `eq` or `deref` can panic on this type.
pub fn is_fallible_type(special: StdItem) -> bool {
    matches!(special, StdItem::RefCell | StdItem::LazyCell | StdItem::LazyLock)
}

impl Mono<'_> {
    /// What asks the operating system is checked against std's code for Unix alone: on WebAssembly, for one,
    /// `env::temp_dir` and `process::id` always panic.
    fn is_unix(&self) -> bool {
        self.specials.find_item(StdItem::TargetIsUnix).is_some()
    }

    /// Whether its own methods cannot panic, but for each [`StdItem::FallibleMethod`].
    fn has_infallible_methods(&self, ty: Option<StdItem>) -> bool {
        match ty {
            Some(StdItem::Path | StdItem::OsStr | StdItem::PathLike) => true,
            Some(StdItem::SystemType) => self.is_unix(),
            _ => false,
        }
    }

    /// `types` are all those that the call involves. The package's own impls have their own checks.
    pub fn conduct(&self, item: &ItemRef, types: &[Ty]) -> Conduct {
        if let Some(conduct) = self.trusted_conduct(item, &[]) {
            return conduct;
        }
        let may_run_unseen_code = |kind: &TyKind| match kind {
            _ if self.vouchers_for_type(kind).is_some() => false,
            TyKind::Adt(id, _) => {
                self.program.adts[*id].origin == Origin::Dependency || self.std_adt(*id).is_some_and(is_fallible_type)
            }
            kind => matches!(kind, TyKind::Unknown(_) | TyKind::FnItem(ItemRef::Foreign { .. })),
        };
        let is_all_seen = !types.iter().any(|&ty| self.program.types.mentions(ty, &may_run_unseen_code));
        let path = self.library.std_path_of(item).unwrap_or_default();
        let is_infallible = match (StdItem::at(&path), item) {
            (special, _)
                if matches!(special, Some(StdItem::LowLevelFunction | StdItem::Exit))
                    || StdItem::ArchModule.holds(&path) =>
            {
                return Conduct { reach: Reach::Unmodelled, may_panic: false, trust: None };
            }
            (Some(StdItem::InfallibleMethod), _) => true,
            (Some(StdItem::SystemFunction), _) => self.is_unix(),
            (Some(StdItem::InfallibleOnSystemTypes), ItemRef::OfTrait { bound, .. }) => {
                let this = self.program.types.pointee(bound.args[0]).unwrap_or(bound.args[0]);
                self.has_infallible_methods(self.std_type(this))
            }
            (Some(_), _) => false,
            (None, _) => self.has_infallible_methods(path.rsplit_once("::").and_then(|(owner, _)| StdItem::at(owner))),
        };
        let is_std = StdItem::StdCrate.holds(&path);
        // An error that comes out of a trait object or a function pointer may be a dependency's.
        let is_erased = |kind: &TyKind| matches!(kind, TyKind::Dyn(_) | TyKind::FnPtr { .. });
        let calls_erased = types.iter().any(|&ty| self.program.types.mentions(ty, &is_erased));
        let vouchers = self.vouchers_among(types);
        match (is_std && is_all_seen, is_infallible) {
            (true, true) if !vouchers.is_empty() => Conduct::of(self.relied(vouchers)),
            (true, true) => Conduct { reach: Reach::Caller, may_panic: false, trust: None },
            (true, false) if !calls_erased => Conduct { reach: Reach::Std, may_panic: true, trust: None },
            _ => Conduct { reach: Reach::Unmodelled, may_panic: true, trust: None },
        }
    }
}
