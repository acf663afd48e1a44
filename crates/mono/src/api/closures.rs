//! The closures that a counterexample can pass.

use super::ApiBuilder;
use crate::traits::Truth;
use aplomb_ir::generic::{Definition, Exposure, ItemId, Parent};
use aplomb_ir::*;

/// How many of a type's methods a closure that is given to one of them may call.
const MAX_REENTRIES: usize = 3;

/// The source of the models' `witness::Answers`.
pub(super) const ANSWERS: &str = "/// Gives each of the first values once, and then the last for ever.
struct Answers<T> { first: Vec<T>, last: T, given: std::sync::atomic::AtomicUsize }

impl<T: Clone> Answers<T> {
    fn new(first: Vec<T>, last: T) -> Self { Answers { first, last, given: 0.into() } }
    fn next(&self) -> T {
        let given = self.given.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        self.first.get(given).unwrap_or(&self.last).clone()
    }
}";

impl ApiBuilder<'_, '_> {
    /// The types of closures with this signature that implement `kind`, one of the `Fn` traits. The plainest is first.
    pub(super) fn closures_for(&mut self, kind: StdItem, inputs: &[Ty], output: Ty) -> Vec<Ty> {
        let constant = self.constant_closure(inputs, output);
        if kind == StdItem::FnOnce {
            // A constant closure is written with a literal, which a crate's type may not have.
            let needs_calls = constant.is_none() || self.mono.mentions_adt(&[output], |adt| adt.origin != Origin::Std);
            let once = if needs_calls { self.once_closure(inputs, output) } else { None };
            return constant.into_iter().chain(once).collect();
        }
        let answering = if output == Ty::UNIT { None } else { self.answering_closure(inputs, output) };
        constant.into_iter().chain(answering).collect()
    }

    /// One that always gives the same value. It captures nothing, so it can also be a function pointer.
    pub(super) fn constant_closure(&mut self, inputs: &[Ty], output: Ty) -> Option<Ty> {
        if self.mono.needs_drop(output) || self.owns_memory(output) {
            return None;
        }
        let maker = self.closure_maker("constant", inputs, output, Spelling::Closure(self.head(inputs)))?;
        Some(self.closure_made_by(maker))
    }

    /// One that gives copies of several values in turn.
    pub(super) fn answering_closure(&mut self, inputs: &[Ty], output: Ty) -> Option<Ty> {
        let is_cloned = TraitRef { id: self.mono.specials.find_trait(StdItem::Clone)?, args: vec![output] };
        if self.mono.holds(&is_cloned) != Truth::Yes {
            return None;
        }
        let ending = format!("); move {} answers.next() }}", self.head(inputs));
        let spelling = Spelling::Template(vec!["{ let answers = Answers::new(".into(), ", ".into(), ending]);
        let maker = self.closure_maker("answering", inputs, output, spelling)?;
        Some(self.closure_made_by(Callable { holds: vec![Hold::Static; 2], ..maker }))
    }

    /// One that gives its value away.
    fn once_closure(&mut self, inputs: &[Ty], output: Ty) -> Option<Ty> {
        let pieces = vec!["{ let answer = ".into(), format!("; move {} answer }}", self.head(inputs))];
        let maker = self.closure_maker("once", inputs, output, Spelling::Template(pieces))?;
        Some(self.closure_made_by(Callable { holds: vec![Hold::Static], ..maker }))
    }

    /// `|_: u8, _|`
    fn head(&self, inputs: &[Ty]) -> String {
        let param = |&ty: &Ty| self.mono.program.ty_source(ty).map_or("_".into(), |source| format!("_: {source}"));
        format!("|{}|", inputs.iter().map(param).collect::<Vec<String>>().join(", "))
    }

    /// A family has one witness for each number of parameters.
    fn closure_maker(&mut self, family: &str, inputs: &[Ty], output: Ty, spelling: Spelling) -> Option<Callable> {
        self.witness(&format!("{family}{}", inputs.len()), [inputs, &[output]].concat(), spelling)
    }

    fn owns_memory(&mut self, ty: Ty) -> bool {
        matches!(self.mono.kind(ty), TyKind::Box(_))
            || self.mono.parts(ty).is_none_or(|parts| parts.into_iter().any(|part| self.owns_memory(part)))
    }

    /// The types of closures that call another `&self` method of the impl that holds `item`.
    pub(super) fn reentering_closures(&mut self, item: ItemId) -> Vec<Ty> {
        let library = self.mono.library;
        let Parent::Impl(block) = library.items[item].parent else { return Vec::new() };
        let mut closures = Vec::new();
        for &(_, id) in &library.impls[block].items {
            let method = &library.items[id];
            let is_plain = method.generics.params.is_empty() && matches!(method.definition, Definition::Body(_));
            let is_safe = method.kind == (generic::ItemKind::Function { is_unsafe: false });
            if !is_plain || !is_safe || method.exposure != Exposure::Public || closures.len() == MAX_REENTRIES {
                continue;
            }
            let signature = self.mono.item_signature(id, &[]);
            let (&[receiver], Some(path)) = (&signature.inputs[..], self.path(id, &[])) else { continue };
            let TyKind::Ref(Mutability::Shared, subject) = *self.mono.kind(receiver) else { continue };
            let args =
                vec![subject, self.mono.intern(TyKind::FnItem(ItemRef::Direct(id, Vec::new()))), signature.output];
            let spelling = Spelling::Template(vec![format!("|| {{ {path}("), "); }".into()]);
            closures.extend(self.witness("reentering", args, spelling).map(|maker| self.closure_made_by(maker)));
        }
        closures
    }

    fn closure_made_by(&mut self, maker: Callable) -> Ty {
        let ty = self.mono.program.functions[maker.function].body.output();
        self.closures.insert(ty, maker);
        ty
    }
}
