//! Gives the package's public traits one more impl each, a *script*, whose methods return what a counterexample chooses:
//!
//! ```text
//! struct MySharding { shard: usize }
//! impl demo::Sharding for MySharding { fn shard(&self, _: u64) -> usize { self.shard } }
//! ```
//!
//! It implements the trait's supertraits in the same way. Outside code could write just this, so a proof has to cover it
//! anyway.

mod answers;
mod family;

use crate::emitter::Emitter;
use answers::{Answer, Fields, Number};
use aplomb_ir::generic::*;
use aplomb_ir::{Adt, AdtKind, Body, Field, Local, Operand, Origin, Place, Program, Terminator};
use aplomb_ir::{Mutability, StdItem, TraitRef, Ty, TyKind, Variant, source_identifier};
use family::Family;

/// A required method or constant, with `Self` replaced by the script's type.
struct Member {
    /// Its trait's position in the family.
    holder: usize,
    name: String,
    declared: ItemId,
    inputs: Vec<Ty>,
    output: Ty,
    answer: Answer,
}

struct Script {
    name: String,
    family: Family,
    fields: Fields,
    members: Vec<Member>,
}

/// `program` has the library's types, and the names of its declarations.
pub fn add_scripts(library: &mut Library, program: &mut Program) {
    for id in library.traits.indices() {
        // What takes no `self` cannot differ between values, so it differs between types.
        for number in [Number::Two, Number::Zero, Number::Max] {
            let Some(script) = Script::new(library, program, id, number) else { break };
            let Some(source) = script.source(library, program) else { break };
            program.api.definitions.push((script.family.this, source));
            script.declare(library, program);
            if !script.members.iter().any(|member| member.answer.has_number()) {
                break;
            }
        }
    }
}

impl Script {
    fn new(library: &Library, program: &mut Program, id: TraitId, number: Number) -> Option<Script> {
        let declared = &library.traits[id];
        if declared.origin != Origin::Package || declared.public_path.is_none() || declared.generics.params.len() != 1 {
            return None;
        }
        let name = format!("My{}{}", declared.name.rsplit("::").next()?, number.suffix());
        if program.adts.iter().any(|adt| adt.name == name) {
            return None;
        }
        let family = Family::of(library, program, id)?;
        let is_copy = family.traits.iter().any(|it| library.traits[it.id].std_item() == Some(StdItem::Copy));
        let mut script =
            Script { name, fields: Fields::new(family.this, is_copy, number), family, members: Vec::new() };
        for (holder, implemented) in script.family.traits.iter().enumerate() {
            for (name, declared) in &library.traits[implemented.id].items {
                let item = &library.items[*declared];
                if !matches!(item.definition, Definition::Absent) {
                    continue;
                }
                let is_plain = matches!(item.kind, ItemKind::Function { is_unsafe: false } | ItemKind::Constant);
                if !is_plain || item.generics.params.len() != implemented.args.len() {
                    return None;
                }
                let mut resolve = |ty: Ty| script.family.resolve(program, ty, implemented);
                let inputs: Vec<Ty> = item.inputs.iter().map(|&ty| resolve(ty)).collect::<Option<_>>()?;
                let output = resolve(item.output)?;
                let has_self = receiver(program, &inputs, script.family.this).is_some();
                let answer = script.fields.answer(library, program, name, output, has_self)?;
                script.members.push(Member { holder, name: name.clone(), declared: *declared, inputs, output, answer });
            }
        }
        Some(script)
    }

    /// `None` if outside code cannot name one of its types.
    fn source(&self, library: &Library, program: &mut Program) -> Option<String> {
        // Its own type gets its name for as long as that is being written.
        program.adts.push(self.adt());
        let source = self.write(library, program);
        program.adts.pop();
        source
    }

    fn write(&self, library: &Library, program: &Program) -> Option<String> {
        let mut source = format!("struct {} {{", self.name);
        for (name, ty) in &self.fields.all {
            let ty = program.ty_source(*ty)?.replace('&', "&'static ");
            source += &format!("\n    {}: {ty},", source_identifier(name));
        }
        source += "\n}";
        for (holder, implemented) in self.family.traits.iter().enumerate() {
            let header = program.trait_ref_source(implemented)?;
            let path = header.split_once(" as ")?.1.strip_suffix('>')?;
            source += &format!("\n\nimpl {path} for {} {{", self.name);
            for (name, ty) in self.family.types_of(implemented) {
                source += &format!("\n    type {name} = {};", program.ty_source(ty)?);
            }
            for member in self.members.iter().filter(|member| member.holder == holder) {
                source += &format!("\n    {}", self.member_source(library, program, member)?);
            }
            source += "\n}";
        }
        Some(source)
    }

    fn member_source(&self, library: &Library, program: &Program, member: &Member) -> Option<String> {
        let (name, answer) = (source_identifier(&member.name), self.fields.source(program, &member.answer)?);
        let output = program.ty_source(member.output)?.replace('&', "&'static ");
        if library.items[member.declared].kind == ItemKind::Constant {
            return Some(format!("const {name}: {output} = {answer};"));
        }
        let mut params = Vec::from_iter(receiver(program, &member.inputs, self.family.this).map(String::from));
        for &input in &member.inputs[params.len()..] {
            params.push(format!("_: {}", program.ty_source(input)?));
        }
        let params = params.join(", ");
        Some(match member.output {
            Ty::UNIT => format!("fn {name}({params}) {{}}"),
            _ => format!("fn {name}({params}) -> {output} {{ {answer} }}"),
        })
    }

    fn adt(&self) -> Adt {
        let fields = self.fields.all.iter().map(|(name, _)| Field { name: name.clone(), public: true }).collect();
        Adt {
            name: self.name.clone(),
            origin: Origin::Dependency,
            kind: AdtKind::Struct,
            public_path: Some(self.name.clone()),
            is_forgeable: false,
            variants: vec![Variant { name: self.name.clone(), non_exhaustive: false, fields }],
        }
    }

    fn declare(&self, library: &mut Library, program: &mut Program) {
        let (adt, generics) = (self.adt(), Generics::default());
        let fields = Vec::from_iter(self.fields.all.iter().map(|&(_, ty)| ty));
        let id = program.adts.push(adt.clone());
        if fields.iter().any(|&ty| program.types.pointee(ty).is_some()) {
            program.api.static_holders.insert(id);
        }
        let variants = vec![VariantDecl { discriminant: None, fields }];
        library.adts.push(AdtDecl { adt, generics, variants, repr: None, private_to: String::new() });
        for (holder, implemented) in self.family.traits.iter().enumerate() {
            self.declare_impl(library, program, holder, implemented);
        }
    }

    fn declare_impl(&self, library: &mut Library, program: &mut Program, holder: usize, implemented: &TraitRef) {
        let (block, mut items) = (library.impls.next_idx(), Vec::new());
        for member in self.members.iter().filter(|member| member.holder == holder) {
            let item = Item {
                origin: Origin::Dependency,
                parent: Parent::Impl(block),
                generics: Generics::default(),
                inputs: member.inputs.clone(),
                output: member.output,
                exposure: Exposure::Private,
                site: None,
                definition: Definition::Body(self.body(program, member)),
                ..library.items[member.declared].clone()
            };
            program.item_names.push(item.name.clone());
            items.push((member.name.clone(), library.items.push(item)));
        }
        library.impls.push(Impl {
            origin: Origin::Dependency,
            generics: Generics::default(),
            self_ty: self.family.this,
            trait_ref: Some(implemented.clone()),
            is_unsafe: false,
            site: None,
            types: self.family.types_of(implemented),
            items,
        });
    }

    fn body(&self, program: &mut Program, member: &Member) -> Body<Callee> {
        let mut body = Body::new(&member.inputs, member.output);
        let out = &mut Emitter::new(&mut body);
        let first = Place::from(Local::new(1));
        let this = if member.inputs.first() == Some(&self.family.this) { first } else { first.deref() };
        let answer = self.fields.emit(out, program, &member.answer, &this);
        out.assign(Local::RESULT, aplomb_ir::Rvalue::Use(answer));
        for param in out.body.params().collect::<Vec<_>>().into_iter().rev() {
            out.compute(Ty::UNIT, Callee::Drop, vec![Operand::Move(param.into())]);
        }
        out.terminate(Terminator::Return);
        body
    }
}

/// How the first of these parameters is written, if it can be `self`.
fn receiver(program: &Program, inputs: &[Ty], this: Ty) -> Option<&'static str> {
    let &first = inputs.first()?;
    match program.types[first] {
        TyKind::Ref(Mutability::Shared, referent) if referent == this => Some("&self"),
        TyKind::Ref(Mutability::Mutable, referent) if referent == this => Some("&mut self"),
        _ => (first == this).then_some("self"),
    }
}
