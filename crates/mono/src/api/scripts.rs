//! Gives the package's public traits one more impl each, whose methods return what a counterexample chooses:
//!
//! ```text
//! struct MySharding { shard: usize }
//! impl demo::Sharding for MySharding { fn shard(&self, _: u64) -> usize { self.shard } }
//! ```
//!
//! Outside code could write just this, so a proof has to cover it anyway.

use aplomb_ir::generic::*;
use aplomb_ir::{Adt, AdtKind, BlockId, Body, Field, Local, Operand, Origin, Place, Program, Rvalue, StatementKind};
use aplomb_ir::{Mutability, StdItem, Terminator, TraitRef, Ty, TyKind, Variant, source_identifier};

/// A required method, with `Self` replaced by the script's type.
struct Method {
    name: String,
    declared: ItemId,
    inputs: Vec<Ty>,
    output: Ty,
}

/// `program` has the library's types, and the names of its declarations.
pub fn add_scripts(library: &mut Library, program: &mut Program) {
    for id in library.traits.indices() {
        add_script(library, program, id);
    }
}

fn add_script(library: &mut Library, program: &mut Program, id: TraitId) -> Option<()> {
    let declared = library.traits[id].clone();
    let has_no_supertraits = declared.generics.bounds.iter().all(|bound| {
        let of = &library.traits[bound.trait_ref.id];
        bound.trait_ref.id == id || of.is_auto() || of.std_item() == Some(StdItem::Sized)
    });
    let is_simple =
        declared.generics.params.len() == 1 && declared.generics.lifetimes.is_empty() && declared.types.is_empty();
    let is_blanket = |block: &Impl| {
        block.trait_ref.as_ref().is_some_and(|it| it.id == id)
            && matches!(program.types[block.self_ty], TyKind::Generic(_))
    };
    let is_open =
        declared.origin == Origin::Package && is_simple && has_no_supertraits && !library.impls.iter().any(is_blanket);
    let path = declared.public_path.as_ref().filter(|_| is_open)?;
    let name = format!("My{}", declared.name.rsplit("::").next()?);
    if program.adts.iter().any(|adt| adt.name == name) {
        return None;
    }

    let this = program.types.intern(TyKind::Adt(library.adts.next_idx(), Vec::new()));
    let required =
        declared.items.iter().filter(|(_, item)| matches!(library.items[*item].definition, Definition::Absent));
    let methods: Vec<Method> =
        required.map(|(name, item)| method(library, program, this, name, *item)).collect::<Option<_>>()?;
    let answers: Vec<&Method> = methods.iter().filter(|method| method.output != Ty::UNIT).collect();

    let (mut fields, mut members) = (String::new(), String::new());
    for answer in &answers {
        fields += &format!("\n    {}: {},", source_identifier(&answer.name), program.ty_source(answer.output)?);
    }
    for method in &methods {
        members += &format!("\n    {}", method_source(program, method)?);
    }
    let definition = format!("struct {name} {{{fields}\n}}\n\nimpl {path} for {name} {{{members}\n}}");
    program.api.definitions.push((this, definition));

    let fields = answers.iter().map(|answer| Field { name: answer.name.clone(), public: true }).collect();
    let variants = vec![Variant { name: name.clone(), non_exhaustive: false, fields }];
    let adt = Adt {
        name: name.clone(),
        origin: Origin::Dependency,
        kind: AdtKind::Struct,
        public_path: Some(name),
        is_forgeable: false,
        variants,
    };
    let variants =
        vec![VariantDecl { discriminant: None, fields: answers.iter().map(|answer| answer.output).collect() }];
    program.adts.push(adt.clone());
    library.adts.push(AdtDecl { adt, generics: Generics::default(), variants, repr: None, private_to: String::new() });

    let block = library.impls.next_idx();
    let mut items = Vec::new();
    for method in &methods {
        let field = answers.iter().position(|answer| answer.name == method.name);
        let item = Item {
            origin: Origin::Dependency,
            parent: Parent::Impl(block),
            generics: Generics::default(),
            inputs: method.inputs.clone(),
            output: method.output,
            exposure: Exposure::Private,
            site: None,
            definition: Definition::Body(answer_body(method, field)),
            ..library.items[method.declared].clone()
        };
        program.item_names.push(item.name.clone());
        items.push((method.name.clone(), library.items.push(item)));
    }
    let (origin, trait_ref) = (Origin::Dependency, Some(TraitRef { id, args: vec![this] }));
    library.impls.push(Impl {
        origin,
        generics: Generics::default(),
        self_ty: this,
        trait_ref,
        is_unsafe: false,
        site: None,
        types: Vec::new(),
        items,
    });
    Some(())
}

/// `None` unless it takes `self` and gives plain data.
fn method(library: &Library, program: &mut Program, this: Ty, name: &str, declared: ItemId) -> Option<Method> {
    let item = &library.items[declared];
    let inputs: Vec<Ty> = item.inputs.iter().map(|&ty| program.types.substitute(ty, &[this])).collect();
    let output = program.types.substitute(item.output, &[this]);
    let is_script = |kind: &TyKind| *kind == program.types[this];
    let (&receiver, rest) = inputs.split_first()?;
    let takes_self = matches!(program.types[receiver], TyKind::Ref(_, referent) if referent == this);
    let is_plain = item.kind == (ItemKind::Function { is_unsafe: false }) && item.generics.params.len() == 1;
    let names_script = rest.iter().chain([&output]).any(|&ty| program.types.mentions(ty, &is_script));
    (is_plain && takes_self && !names_script && is_data(program, output)).then(|| Method {
        name: name.into(),
        declared,
        inputs,
        output,
    })
}

/// Whether it is `Copy` and has no lifetime.
fn is_data(program: &Program, ty: Ty) -> bool {
    match &program.types[ty] {
        TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_) => true,
        TyKind::Tuple(parts) => parts.iter().all(|&part| is_data(program, part)),
        TyKind::Adt(id, args) => {
            let is_copy =
                matches!(program.adts[*id].std_item(), Some(StdItem::Option | StdItem::Result | StdItem::Ordering));
            is_copy && args.iter().all(|&arg| is_data(program, arg))
        }
        _ => false,
    }
}

fn method_source(program: &Program, method: &Method) -> Option<String> {
    let name = source_identifier(&method.name);
    let is_shared = matches!(program.types[method.inputs[0]], TyKind::Ref(Mutability::Shared, _));
    let mut params = String::from(if is_shared { "&self" } else { "&mut self" });
    for &input in &method.inputs[1..] {
        params += &format!(", _: {}", program.ty_source(input)?);
    }
    Some(match method.output {
        Ty::UNIT => format!("fn {name}({params}) {{}}"),
        output => format!("fn {name}({params}) -> {} {{ self.{name} }}", program.ty_source(output)?),
    })
}

fn answer_body(method: &Method, field: Option<usize>) -> Body<Callee> {
    let mut body = Body::new(&method.inputs, method.output);
    for param in body.params().skip(1) {
        let (result, args) = (body.add_local(Ty::UNIT).into(), vec![Operand::Move(param.into())]);
        body.push(BlockId::START, StatementKind::Call { result, callee: Callee::Drop, args, site: None });
    }
    if let Some(field) = field {
        let answer = Operand::Copy(Place::from(Local::new(1)).deref().field(0, field as u32));
        body.push(BlockId::START, StatementKind::Assign(Local::RESULT.into(), Rvalue::Use(answer)));
    }
    body.blocks[BlockId::START].terminator = Terminator::Return;
    body
}
