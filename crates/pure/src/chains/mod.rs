//! Turns a chain of iterators into operations on lists.
//!
//! Nothing here knows `sum`, `map` or `collect`. Their models say what they do, and each comes down to a loop around a
//! *step*: the `next` of an iterator whose items are a list (see [`Module::steps`]). So the models are inlined into one
//! another, all but the steps, and then each such loop becomes a traversal of that list. For `a.iter().map(f).sum()`:
//!
//! ```text
//! loop (iter, sum):                            items(iter).foldlM (fun sum x => do
//!   match next iter with                         let n ← f x
//!   | (none, _) => return sum          ⟶        sum +? n) sum
//!   | (some x, iter) =>
//!     n ← f x; sum ← sum +? n
//!     again (iter, sum)
//! ```
//!
//! The loop's body is the traversal's function, so each panic stays where it was among the others. This is tried for each
//! call that the package makes. If it leaves a loop, or needs an iterator that the caller goes on to use, the call stays.

mod calls;
mod loops;
mod traversal;

use crate::simplify::simplify_function;
use crate::*;
use calls::Call;
use rustc_hash::{FxHashMap, FxHashSet};

/// How large the list operations for one call may be, in the units of [`Block::size`].
const MAX_SIZE: usize = 72;
/// How large a function may be, and still be inlined on the way there.
const MAX_INLINED_SIZE: usize = 400;

/// The functions outside the package that come down to steps, as they are before any step is inlined.
pub fn stepping_functions(module: &Module) -> FxHashMap<FunctionId, Function> {
    let mut found = FxHashMap::default();
    for group in module.call_groups().into_iter().filter(|group| !module.is_recursive(group)) {
        let (id, function) = (group[0], &module.functions[group[0]]);
        let takes_steps = |callee: &FunctionId| module.steps.contains_key(callee) || found.contains_key(callee);
        if function.role == Role::Support
            && !module.steps.contains_key(&id)
            && function.callees().iter().any(takes_steps)
        {
            found.insert(id, function.clone());
        }
    }
    found
}

/// `inlinable` has the functions that the simplifier inlines.
pub fn rewrite(module: &mut Module, stepping: FxHashMap<FunctionId, Function>, inlinable: &FxHashSet<FunctionId>) {
    if stepping.is_empty() {
        return;
    }
    let (flow, callers) = (module.flow(), module.functions.indices());
    let candidates: FxHashSet<FunctionId> = stepping.keys().copied().collect();
    let recursive = module.call_groups().into_iter().filter(|group| module.is_recursive(group)).flatten().collect();
    let listings = module.steps.values().copied();
    let last_inlined = listings.chain(module.steps.keys().copied().filter(|it| inlinable.contains(it))).collect();
    let mut workshop =
        Workshop { module: module.clone(), stepping, recursive, flow, last_inlined, inlined: FxHashMap::default() };
    for caller in callers {
        if !module.functions[caller].path.is_own {
            continue;
        }
        let mut versions = FxHashSet::default();
        for call in Call::all_in(&module.functions[caller], &candidates) {
            if !workshop.prepare(call.callee) || !workshop.module.functions[call.callee].has_loops() {
                continue;
            }
            let (outlined, args) = call.outline(&module.functions[caller]);
            if let Some(version) = workshop.on_lists(outlined) {
                let version = module.functions.push(version);
                call.redirect(&mut module.functions[caller], version, &args);
                versions.insert(version);
            }
        }
        if !versions.is_empty() {
            simplify_function(module, caller, &|callee, _| versions.contains(&callee));
        }
    }
}

/// A copy of the module in which the steps are not inlined.
struct Workshop {
    module: Module,
    /// The stepping functions that have not been needed yet.
    stepping: FxHashMap<FunctionId, Function>,
    recursive: FxHashSet<FunctionId>,
    flow: DataId,
    /// For each function that has been prepared, whether it is inlined: it may hide a loop, or what the loop does.
    inlined: FxHashMap<FunctionId, bool>,
    /// What is inlined once the loops are gone.
    last_inlined: FxHashSet<FunctionId>,
}

impl Workshop {
    /// Returns whether it is inlined.
    fn prepare(&mut self, id: FunctionId) -> bool {
        if let Some(&is_inlined) = self.inlined.get(&id) {
            return is_inlined;
        }
        let unsimplified = self.stepping.remove(&id);
        let function = &self.module.functions[id];
        let mut is_inlined = function.role == Role::Support
            && (unsimplified.is_some() || !function.has_loops())
            && !self.module.steps.contains_key(&id)
            && !self.recursive.contains(&id);
        if is_inlined {
            if let Some(unsimplified) = unsimplified {
                self.module.functions[id] = unsimplified;
            }
            self.flatten(id);
            is_inlined = self.module.functions[id].body.as_ref().is_some_and(|body| body.size() <= MAX_INLINED_SIZE);
        }
        self.inlined.insert(id, is_inlined);
        is_inlined
    }

    fn flatten(&mut self, id: FunctionId) {
        for callee in self.module.functions[id].callees() {
            self.prepare(callee);
        }
        simplify_function(&mut self.module, id, &|callee, _| self.inlined.get(&callee) == Some(&true));
    }

    /// The same function without loops.
    fn on_lists(&mut self, function: Function) -> Option<Function> {
        let (id, flow) = (self.module.functions.push(function), self.flow);
        self.flatten(id);
        for rewrite in [loops::merge_equal_arms, loops::spread_state, loops::merge_nested] {
            while self.change(id, rewrite) {}
        }
        while self.change(id, |module, function| traversal::replace_a_loop(module, function, flow)) {}
        simplify_function(&mut self.module, id, &|callee, _| self.last_inlined.contains(&callee));
        let mut version = self.module.functions.pop()?;
        if version.has_loops() || version.body.as_ref()?.size() > MAX_SIZE {
            tracing::debug!("{:?} keeps a call of {:#?}", version.path, version.body);
            return None;
        }
        traversal::tidy(&mut version);
        Some(version)
    }

    /// Simplifies the function if `rewrite` says that it has changed it, and says so too.
    fn change(&mut self, id: FunctionId, rewrite: impl Fn(&Module, &mut Function) -> bool) -> bool {
        let mut function = self.module.functions[id].clone();
        let has_changed = rewrite(&self.module, &mut function);
        if has_changed {
            self.module.functions[id] = function;
            simplify_function(&mut self.module, id, &|_, _| false);
        }
        has_changed
    }
}
