//! Parses one statement or terminator.

use super::cursor::{Cursor, Parsed};
use super::syntax::*;
use crate::Unreadable;
use aplomb_ir::Mutability;

pub enum Line {
    Assign(Place, Rvalue),
    Terminator(Terminator),
    /// Of no consequence to a run.
    Ignored,
}

const IGNORED: [&str; 8] = [
    "StorageLive(",
    "StorageDead(",
    "FakeRead(",
    "PlaceMention(",
    "AscribeUserType(",
    "BackwardIncompatibleDropHint(",
    "assume(",
    "nop",
];

impl Cursor<'_> {
    pub fn line(&mut self) -> Parsed<Line> {
        if IGNORED.iter().any(|start| self.at(start)) {
            return Ok(Line::Ignored);
        }
        if !(self.at("_") || self.at("(")) {
            return self.terminator().map(Line::Terminator);
        }
        let place = self.place()?;
        self.expect(" = ")?;
        if self.eat("yield(") {
            self.until(") -> [resume: ")?;
            let (resume, drop) = (self.numbered("bb")?, self.numbered(", drop: bb")?);
            return Ok(Line::Terminator(Terminator::Yield { resume, drop }));
        }
        if !["copy ", "move ", "const ", "ConstValue("].iter().any(|start| self.at(start)) {
            return Ok(self.rvalue()?.map_or(Line::Ignored, |value| Line::Assign(place, value)));
        }
        let operand = self.operand()?;
        if self.eat("(") {
            let args = self.list(")", Self::operand)?;
            let target = if self.eat(" -> [return: ") { Some(self.numbered("bb")?) } else { None };
            Ok(Line::Terminator(Terminator::Call { result: place, callee: operand, callee_span: None, args, target }))
        } else if self.eat(" as ") {
            let to = self.ty()?;
            self.expect(" (")?;
            self.eat("PointerCoercion(");
            Ok(Line::Assign(place, Rvalue::Cast { operand, to, kind: self.name()?.to_owned() }))
        } else {
            self.expect(";").map(|()| Line::Assign(place, Rvalue::Use(operand)))
        }
    }

    fn terminator(&mut self) -> Parsed<Terminator> {
        if self.eat("goto -> ") || self.eat("falseEdge -> [real: ") || self.eat("falseUnwind -> [real: ") {
            self.numbered("bb").map(Terminator::Goto)
        } else if self.eat("return;") {
            Ok(Terminator::Return)
        } else if self.eat("unreachable;") {
            Ok(Terminator::Unreachable)
        } else if self.eat("coroutine_drop;") {
            Ok(Terminator::CoroutineDrop)
        } else if self.eat("drop(") {
            let place = self.place()?;
            self.expect(") -> [return: ")?;
            Ok(Terminator::Drop { place, target: self.numbered("bb")? })
        } else if self.eat("assert(") {
            let expected = !self.eat("!");
            let condition = self.operand()?;
            self.expect(", \"")?;
            let message = self.until("\"")?.to_owned();
            self.until(") -> [success: ")?;
            Ok(Terminator::Assert { condition, expected, message, target: self.numbered("bb")? })
        } else if self.eat("switchInt(") {
            let value = self.operand()?;
            self.expect(") -> ")?;
            let mut cases = Vec::new();
            if self.eat("[") {
                while !self.eat("otherwise: ") {
                    cases.push((self.number()?, self.numbered(": bb")?));
                    self.expect(", ")?;
                }
            }
            Ok(Terminator::Switch { value, cases, otherwise: self.numbered("bb")? })
        } else if self.at("asm!(") {
            Err(Unreadable("it holds inline assembly".into()))
        } else {
            self.fail("a statement")
        }
    }

    /// Any but a use or a cast; `None` for a borrow that only the borrow checker sees.
    fn rvalue(&mut self) -> Parsed<Option<Rvalue>> {
        let value = if self.eat("&raw const (fake) ") {
            // Taken only to read a slice's length.
            Rvalue::Borrow(Mutability::Shared, self.place()?)
        } else if self.eat("&raw const ") {
            Rvalue::RawBorrow(Mutability::Shared, self.place()?)
        } else if self.eat("&raw mut ") {
            Rvalue::RawBorrow(Mutability::Mutable, self.place()?)
        } else if self.eat("&/*tls*/ ") {
            self.eat("mut ");
            Rvalue::ThreadLocal(self.path()?)
        } else if self.eat("&") {
            let mutability = self.reference_prefix()?;
            if self.at("fake ") {
                return Ok(None);
            }
            Rvalue::Borrow(mutability, self.place()?)
        } else if self.eat("(") {
            Rvalue::Tuple(self.list(")", Self::operand)?)
        } else if self.eat("[") {
            self.array()?
        } else if self.eat("{") {
            let is_coroutine = self.until("}")?.starts_with("coroutine@");
            Rvalue::Closure { def_id: String::new(), captures: self.fields()?, is_coroutine }
        } else if self.eat("deref_copy ") {
            Rvalue::Use(Operand::Copy(self.place()?))
        } else if self.eat("discriminant(") {
            let place = self.place()?;
            self.expect(")").map(|()| Rvalue::Discriminant(place))?
        } else if self.eat("SizeOf(") || self.eat("AlignOf(") {
            self.ty().and_then(|_| self.expect(")")).map(|()| Rvalue::Layout)?
        } else if self.eat("ShallowInitBox(") {
            self.until(", ").and_then(|_| self.ty()).and_then(|_| self.expect(")")).map(|()| Rvalue::EmptyBox)?
        } else if self.at("Len(_") || self.at("Len((") {
            let place = self.expect("Len(").and_then(|()| self.place())?;
            self.expect(")").map(|()| Rvalue::Length(place))?
        } else {
            Rvalue::Apply(self.path()?, self.fields()?)
        };
        self.expect(";").map(|()| Some(value))
    }

    fn array(&mut self) -> Parsed<Rvalue> {
        if self.eat("]") {
            return Ok(Rvalue::Array(Vec::new()));
        }
        let first = self.operand()?;
        if self.eat("; ") {
            let length = self.ty()?;
            return self.expect("]").map(|()| Rvalue::Repeat(first, length));
        }
        self.eat(", ");
        Ok(Rvalue::Array([first].into_iter().chain(self.list("]", Self::operand)?).collect()))
    }

    /// `(a, b)`, ` { x: a, y: b }`, or nothing.
    fn fields(&mut self) -> Parsed<Vec<Operand>> {
        if self.eat("(") {
            self.list(")", Self::operand)
        } else if self.eat(" { ") {
            self.list(" }", |this| this.until(": ").and_then(|_| this.operand()))
        } else {
            Ok(Vec::new())
        }
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.eat("copy ") {
            return self.place().map(Operand::Copy);
        } else if self.eat("move ") {
            return self.place().map(Operand::Move);
        }
        let is_const = self.eat("const ");
        if self.at("ConstValue(") || self.at("ValTree(") {
            self.typed_literal().map(|(literal, ty)| Operand::Literal(literal, ty))
        } else if is_const {
            self.path().map(Operand::Named)
        } else {
            self.fail("an operand")
        }
    }

    pub fn place(&mut self) -> Parsed<Place> {
        let mut place = if self.eat("(") {
            let is_deref = self.eat("*");
            let mut place = self.nested(Self::place)?;
            place.projections.push(if is_deref { Projection::Deref } else { self.field_or_downcast()? });
            self.expect(")").map(|()| place)?
        } else {
            Place { local: self.numbered("_")?, projections: Vec::new() }
        };
        while self.eat("[") {
            place.projections.push(self.subscript()?);
            self.expect("]")?;
        }
        Ok(place)
    }

    fn field_or_downcast(&mut self) -> Parsed<Projection> {
        if self.eat(" as ") {
            return Ok(Projection::Downcast(self.name()?.to_owned()));
        }
        let index = self.numbered(".")?;
        self.expect(": ")?;
        Ok(Projection::Field(index, self.ty()?))
    }

    /// `_3`, `1 of 4`, `-1 of 4`, `1..3`, `1:-2`, `1:` or `:-2`.
    fn subscript(&mut self) -> Parsed<Projection> {
        if self.at("_") {
            return self.numbered("_").map(Projection::Index);
        }
        let from_end = self.eat("-");
        let start = if self.at(":") { 0 } else { self.number()? };
        if self.eat(" of ") {
            self.number::<u64>()?;
            Ok(Projection::Element(if from_end { Offset::FromEnd(start) } else { Offset::FromStart(start) }))
        } else if self.eat("..") {
            Ok(Projection::Subslice(start, Offset::FromStart(self.number()?)))
        } else {
            self.expect(":")?;
            Ok(Projection::Subslice(start, Offset::FromEnd(if self.eat("-") { self.number()? } else { 0 })))
        }
    }
}
