//! Parses types and paths as `-Zverbose-internals` prints them.

use super::cursor::{Cursor, Parsed};
use super::syntax::*;
use aplomb_ir::Mutability;

impl<'a> Cursor<'a> {
    pub fn ty(&mut self) -> Parsed<Type> {
        self.nested(Self::ty_unguarded)
    }

    fn boxed_ty(&mut self) -> Parsed<Box<Type>> {
        self.ty().map(Box::new)
    }

    fn ty_unguarded(&mut self) -> Parsed<Type> {
        if let Some(name) = self.anonymous_param() {
            self.eat(name);
            let segments = vec![Segment { name: name.to_owned(), ..Segment::default() }];
            Ok(Type::Path(Path { qualifier: None, segments }))
        } else if self.eat("!") {
            Ok(Type::Never)
        } else if self.eat("&") {
            let mutability = self.reference_prefix()?;
            Ok(Type::Ref(mutability, self.boxed_ty()?))
        } else if self.eat("*const ") {
            Ok(Type::RawPtr(Mutability::Shared, self.boxed_ty()?))
        } else if self.eat("*mut ") {
            Ok(Type::RawPtr(Mutability::Mutable, self.boxed_ty()?))
        } else if self.eat("(dyn ") {
            let object = self.trait_object()?;
            self.expect(")").map(|()| object)
        } else if self.eat("dyn ") {
            self.trait_object()
        } else if self.eat("(") {
            self.list(")", Self::ty).map(Type::Tuple)
        } else if self.eat("[") {
            let element = self.boxed_ty()?;
            let ty = if self.eat("; ") { Type::Array(element, self.boxed_ty()?) } else { Type::Slice(element) };
            self.expect("]").map(|()| ty)
        } else if self.eat("{") {
            self.closure()
        } else if self.at("Opaque(DefId(") {
            self.expect("Opaque(DefId")?;
            let def_id = format!("DefId{}", self.parenthesised()?);
            self.expect(", [")?;
            let args = self.arguments("]")?.args;
            self.expect(")").map(|()| Type::Hidden { def_id, args })
        } else if self.eat("UnevaluatedConst { def: DefId") {
            let def_id = format!("DefId{}", self.parenthesised()?);
            self.expect(", args: [")?;
            self.arguments("] }").map(|_| Type::Unevaluated { def_id })
        } else if self.at("ValTree(") {
            match self.typed_literal()? {
                (Literal::Bits(bits), ty) => Ok(Type::Const(bits, Box::new(ty))),
                _ => self.fail("a scalar const argument"),
            }
        } else if ["fn(", "for<", "unsafe ", "#[target_features] ", "extern \""].iter().any(|start| self.at(start)) {
            self.function()
        } else {
            self.path().map(Type::Path)
        }
    }

    fn anonymous_param(&self) -> Option<&'a str> {
        self.anonymous_params.iter().copied().filter(|name| self.at(name)).max_by_key(|name| name.len())
    }

    /// What follows `&`: a lifetime, and perhaps `mut`.
    pub fn reference_prefix(&mut self) -> Parsed<Mutability> {
        if self.at("'") {
            self.lifetime()?;
            self.expect(" ")?;
        }
        Ok(if self.eat("mut ") { Mutability::Mutable } else { Mutability::Shared })
    }

    /// `'static`, `'{erased}`, `'a/#0` or `'^0.Named(DefId(..))`.
    fn lifetime(&mut self) -> Parsed<()> {
        self.take_while(|c| !matches!(c, ' ' | ',' | '>' | '(' | ')' | ']'));
        if self.at("(") {
            self.parenthesised()?;
        }
        Ok(())
    }

    /// `for<Region(..), Region(..)> `
    fn binder(&mut self) -> Parsed<()> {
        if self.eat("for<") {
            self.list("> ", |this| this.name().and_then(|_| this.parenthesised()))?;
        }
        Ok(())
    }

    fn function(&mut self) -> Parsed<Type> {
        self.binder()?;
        self.eat("unsafe ");
        self.eat("#[target_features] ");
        if self.eat("extern \"") {
            self.until("\" ")?;
        }
        self.expect("fn(")?;
        let inputs = self.list(")", |this| if this.eat("...") { Ok(None) } else { this.ty().map(Some) })?;
        let output = if self.eat(" -> ") { self.ty()? } else { Type::Tuple(Vec::new()) };
        let mut item = None;
        if self.eat(" {") {
            item = Some(self.path()?);
            self.expect("}")?;
        }
        Ok(Type::Fn { inputs: inputs.into_iter().flatten().collect(), output: Box::new(output), item })
    }

    fn trait_object(&mut self) -> Parsed<Type> {
        let mut traits = Vec::new();
        loop {
            self.binder()?;
            if self.at("'") {
                self.lifetime()?
            } else {
                traits.push(self.path()?)
            }
            if !self.eat(" + ") {
                return Ok(Type::Dyn(traits));
            }
        }
    }

    /// `f::{closure#0} closure_kind_ty=i8 .. upvar_tys=(u8,)}`, or the like for a coroutine.
    fn closure(&mut self) -> Parsed<Type> {
        self.eat("static ");
        let path = self.path()?;
        let mut parts = Vec::new();
        while self.eat(" ") {
            parts.push((self.until("=")?, self.ty()?));
        }
        self.expect("}")?;
        let part = |wanted: &str| parts.iter().find(|(name, _)| *name == wanted).map(|(_, ty)| ty.clone());
        let Some(Type::Tuple(captures)) = part("upvar_tys") else { return Ok(Type::Witness) };
        let closure = Type::Closure { path, captures };
        match (part("closure_kind_ty"), part("return_ty")) {
            (Some(_), None) => Ok(closure),
            (None, Some(output)) => Ok(Type::Coroutine { closure: Box::new(closure), output: Box::new(output) }),
            _ => self.fail("a closure or a coroutine"),
        }
    }

    pub fn path(&mut self) -> Parsed<Path> {
        let mut path = Path::default();
        loop {
            if self.eat("<") {
                path = Path { qualifier: Some(Box::new(self.qualifier()?)), segments: Vec::new() };
            } else {
                path.segments.push(self.segment()?);
            }
            if !self.eat("::") {
                (self.respell)(&mut path)?;
                name_atomic(&mut path.segments);
                return Ok(path);
            }
        }
    }

    fn segment(&mut self) -> Parsed<Segment> {
        let name = if self.eat("{") { format!("{{{}}}", self.until("}")?) } else { self.name()?.to_owned() };
        // A const parameter carries its position.
        if self.eat("/#") {
            self.number::<u32>()?;
        }
        let has_arguments = self.eat("<") || (!self.at_impl_segment() && self.eat("::<"));
        Ok(Segment { name, ..if has_arguments { self.arguments(">")? } else { Segment::default() } })
    }

    /// Tells `module::<impl T>::f` from `function::<impl Trait>`, whose argument is an anonymous parameter.
    fn at_impl_segment(&self) -> bool {
        let Some(rest) = self.rest.strip_prefix("::<").filter(|rest| rest.starts_with("impl ")) else { return false };
        let ends_argument = |after: &str| after.starts_with(['>', ',']);
        !self.anonymous_params.iter().any(|name| rest.strip_prefix(name).is_some_and(ends_argument))
    }

    fn arguments(&mut self, close: &str) -> Parsed<Segment> {
        let mut segment = Segment::default();
        self.list(close, |this| {
            if this.at("'") {
                return this.lifetime();
            }
            match this.ty()? {
                Type::Path(name) if this.eat(" = ") => segment.bindings.push((name.name().to_owned(), this.ty()?)),
                ty => segment.args.push(ty),
            }
            Ok(())
        })?;
        Ok(segment)
    }

    /// After `<`: `T as Trait>`, `T>`, `impl T>` or `impl Trait for T>`.
    fn qualifier(&mut self) -> Parsed<Qualifier> {
        let is_param = self.anonymous_param().is_some_and(|name| self.rest[name.len()..].starts_with(" as "));
        let is_impl = !is_param && self.eat("impl ");
        let qualifier = match self.ty()? {
            Type::Path(name) if is_impl && self.eat(" for ") => Qualifier { self_ty: self.ty()?, as_trait: Some(name) },
            self_ty if self.eat(" as ") => Qualifier { self_ty, as_trait: Some(self.nested(Self::path)?) },
            self_ty => Qualifier { self_ty, as_trait: None },
        };
        self.expect(">").map(|()| qualifier)
    }

    /// `ConstValue(Scalar(0x03): u8)` or `ValTree(Leaf(0x03): u8)`.
    pub fn typed_literal(&mut self) -> Parsed<(Literal, Type)> {
        self.until("(")?;
        let literal = self.literal()?;
        self.expect(": ")?;
        let ty = self.ty()?;
        self.expect(")").map(|()| (literal, ty))
    }

    /// Older compilers give no type to the parts of a `Branch`.
    fn part_of_branch(&mut self) -> Parsed<Literal> {
        if self.at("Leaf(") { self.literal() } else { self.nested(Self::typed_literal).map(|(part, _)| part) }
    }

    fn literal(&mut self) -> Parsed<Literal> {
        Ok(if self.eat("ZeroSized") {
            Literal::ZeroSized
        } else if self.eat(super::strings::HIDDEN) {
            self.until(" }").map(|_| Literal::Hidden)?
        } else if self.eat("Scalar(0x") || self.eat("Leaf(0x") {
            Literal::Bits(u128::from_str_radix(self.until(")")?, 16).or_else(|_| self.fail("a hexadecimal number"))?)
        } else if self.eat("Scalar(") || self.eat("Slice { alloc_id: ") {
            let allocation = self.numbered("alloc")?;
            self.eat("<imm>");
            if !self.eat(")") {
                self.expect(", meta: ").and_then(|()| self.until(" }"))?;
            }
            Literal::Allocation(allocation)
        } else if self.eat("Branch([") {
            Literal::Branch(self.list("])", Self::part_of_branch)?)
        } else {
            return self.fail("a constant");
        })
    }
}

/// Newer compilers print `AtomicU8` as `Atomic<u8>`.
fn name_atomic(segments: &mut [Segment]) {
    let [krate, _, module, last, ..] = segments else { return };
    if let [Type::Path(scalar)] = &last.args[..]
        && (crate::link::is_std(&krate.name) && module.name == "atomic" && last.name == "Atomic")
        && let Some((initial, rest)) = scalar.name().split_at_checked(1).filter(|_| scalar.segments.len() == 1)
    {
        *last = Segment { name: format!("Atomic{}{rest}", initial.to_uppercase()), ..Segment::default() };
    }
}
