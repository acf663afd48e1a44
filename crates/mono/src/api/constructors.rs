//! The functions of std and of dependencies that build a value of one of their types.

use super::ApiBuilder;
use crate::traits::Truth;
use aplomb_ir::generic::{Definition, Documented, Exposure, ItemId, ItemKind};
use aplomb_ir::*;

/// The functions of a std type that serve to build one, unless a witness does.
const STD_CONSTRUCTORS: [&str; 5] = ["new", "from", "from_secs", "from_millis", "from_bits"];
const PER_DEPENDENCY_TYPE: usize = 6;

/// An instance of a member of an impl.
struct Member {
    id: ItemId,
    args: Vec<Ty>,
    inputs: Vec<Ty>,
    output: Ty,
    is_of_trait: bool,
}

impl ApiBuilder<'_, '_> {
    /// Lets counterexamples name the types and traits of the package's direct dependencies.
    pub(super) fn name_dependencies(&mut self) {
        for (&definition, path) in &self.mono.library.dependency_exports {
            let public_path = match definition {
                Documented::Adt(id) => &mut self.mono.program.adts[id].public_path,
                Documented::Trait(id) => &mut self.mono.program.trait_names[id].public_path,
                Documented::Item(_) | Documented::Impl(_) => continue,
            };
            public_path.get_or_insert_with(|| path.clone());
        }
    }

    pub(super) fn std_constructors(&mut self, ty: Ty) -> Vec<Callable> {
        let mut members = self.members_of(ty, &[StdItem::From], &|name| STD_CONSTRUCTORS.contains(&name));
        members.retain(|member| {
            let item = &self.mono.library.items[member.id];
            item.origin == Origin::Std && matches!(item.definition, Definition::Body(_))
        });
        // `new` reads better than a `from` that takes the same.
        let plain = Vec::from_iter(members.iter().filter(|it| !it.is_of_trait).map(|it| it.inputs.clone()));
        members.retain(|member| !member.is_of_trait || !plain.contains(&member.inputs));
        members.into_iter().filter_map(|member| self.public_function(member.id, member.args)).collect()
    }

    /// A few, of those that take the plainest data. The interpreter can run only those whose bodies have been read.
    pub(super) fn dependency_constructors(&mut self, ty: Ty) -> Vec<Callable> {
        let mut members = self.members_of(ty, &[StdItem::From, StdItem::Default, StdItem::FromStr], &|_| true);
        members.retain(|member| {
            let is_inside = matches!(self.mono.std_instance(member.output),
                Some((StdItem::Option | StdItem::Result, [inner, ..])) if *inner == ty);
            self.mono.library.items[member.id].origin == Origin::Dependency && (member.output == ty || is_inside)
        });
        members.sort_by_key(|member| {
            let is_read = matches!(self.mono.library.items[member.id].definition, Definition::Body(_));
            (
                self.mono.mentions_adt(&member.inputs, |adt| adt.origin != Origin::Std),
                !is_read,
                member.inputs.is_empty(),
            )
        });
        let callables = members.into_iter().filter_map(|member| self.public_function(member.id, member.args));
        callables.take(PER_DEPENDENCY_TYPE).collect()
    }

    /// The safe public functions that take no `ty`, among its own and those of its impls of `traits`.
    fn members_of(&mut self, ty: Ty, traits: &[StdItem], is_wanted: &dyn Fn(&str) -> bool) -> Vec<Member> {
        let library = self.mono.library;
        let mut found = Vec::new();
        for block in library.impls.iter().filter(|block| block.origin != Origin::Package) {
            let is_listed = |it: &TraitRef| self.mono.std_trait(it.id).is_some_and(|it| traits.contains(&it));
            if !block.trait_ref.as_ref().is_none_or(is_listed) {
                continue;
            }
            let bare = self.mono.program.types.substitute(block.self_ty, &[]);
            let mut matched = Match::new(block.generics.params.len());
            let is_for_it =
                matches!(self.mono.kind(bare), TyKind::Adt(..)) && matched.unify(&self.mono.program.types, bare, ty);
            if !is_for_it || matched.args.contains(&None) {
                continue;
            }
            let Some((args, Truth::Yes)) = self.mono.satisfy(&block.generics, matched) else { continue };
            for &(_, id) in block.items.iter().filter(|(name, _)| is_wanted(name)) {
                let item = &library.items[id];
                let is_callable = item.exposure == Exposure::Public
                    && item.kind == (ItemKind::Function { is_unsafe: false })
                    && item.generics.params.len() == args.len();
                if !is_callable {
                    continue;
                }
                let signature = self.mono.item_signature(id, &args);
                let types = &self.mono.program.types;
                if signature.inputs.iter().all(|&input| input != ty && types.pointee(input) != Some(ty)) {
                    let (inputs, output, is_of_trait) = (signature.inputs, signature.output, block.trait_ref.is_some());
                    found.push(Member { id, args: args.clone(), inputs, output, is_of_trait });
                }
            }
        }
        found
    }
}
