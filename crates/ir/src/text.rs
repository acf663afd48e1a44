//! The text form of a program, for people who debug a pass. Nothing reads it back.

use crate::*;
use std::fmt::{self, Write};

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for root in &self.roots {
            let role = if self.entries.iter().any(|entry| entry.functions.contains(root)) { "entry" } else { "root" };
            writeln!(f, "{role} f{} {}", root.index(), self.functions[*root].name)?;
        }
        for (id, dispatch) in self.dispatches.iter_enumerated() {
            let targets = list(&dispatch.targets, |(ty, target)| format!("{}: f{}", self.ty_name(*ty), target.index()));
            let rest = if dispatch.otherwise.is_some() { " or unseen code" } else { "" };
            writeln!(f, "dispatch d{} [{targets}]{rest}", id.index())?;
        }
        self.functions.indices().try_for_each(|id| write!(f, "\n{}", self.function_text(id)))
    }
}

impl Program {
    pub fn function_text(&self, id: FunctionId) -> String {
        format!("fn f{} {} {}", id.index(), self.functions[id].name, self.body_text(&self.functions[id].body))
    }

    pub fn body_text(&self, body: &Body) -> String {
        let declare = |local: Local| {
            let decl = &body.locals[local];
            let name = decl.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
            format!("_{}{name}: {}", local.index(), self.ty_name(decl.ty))
        };
        let mut text = format!("({}) -> {} {{\n", list(body.params(), declare), self.ty_name(body.output()));
        for local in body.locals.indices().skip(body.param_count + 1) {
            _ = writeln!(text, "    let {}", declare(local));
        }
        for (id, block) in body.blocks.iter_enumerated() {
            _ = writeln!(text, "  b{}:", id.index());
            for statement in &block.statements {
                _ = writeln!(text, "    {}", self.statement_text(&statement.kind));
            }
            _ = writeln!(text, "    {}", self.terminator_text(&block.terminator));
        }
        text + "}\n"
    }

    pub fn statement_text(&self, statement: &StatementKind) -> String {
        let at = |site: &Option<SiteId>| {
            let start = site.and_then(|site| self.sites.get(site)).map(|site| site.span.start);
            start.map(|start| format!(" @{}:{}", start.line, start.column)).unwrap_or_default()
        };
        let holds =
            |condition, expected: bool| format!("{}{}", if expected { "" } else { "!" }, self.operand_text(condition));
        match statement {
            StatementKind::Assign(place, value) => format!("{place} = {}", self.rvalue_text(value)),
            StatementKind::Call { result, callee, args, site } => {
                format!("{result} = {}({}){}", self.callee_text(*callee), self.operands_text(args), at(site))
            }
            StatementKind::Check { condition, expected, kind, site } => {
                format!("check {} {}{}", kind.name(), holds(condition, *expected), at(site))
            }
            StatementKind::Assume { condition, expected } => format!("assume {}", holds(condition, *expected)),
        }
    }

    fn callee_text(&self, callee: Callee) -> String {
        match callee {
            Callee::Function(id) => format!("f{} {}", id.index(), self.functions[id].name),
            Callee::Intrinsic(intrinsic) => format!("{intrinsic:?}"),
            Callee::Dispatch(id) => format!("d{}", id.index()),
            Callee::External(id) => {
                let external = &self.externals[id];
                format!("{:?}[{}]{}", external.kind, external.name, if external.may_panic { "!" } else { "" })
            }
        }
    }

    fn terminator_text(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Goto(target) => format!("goto b{}", target.index()),
            Terminator::Switch { value, cases, otherwise } => {
                let cases = list(cases, |(case, target)| format!("{}: b{}", *case as i128, target.index()));
                format!("switch {} [{cases}] else b{}", self.operand_text(value), otherwise.index())
            }
            Terminator::Return => "return".into(),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    fn rvalue_text(&self, value: &Rvalue) -> String {
        let operands = list(value.operands(), |operand| self.operand_text(operand));
        match value {
            Rvalue::Use(_) => operands,
            Rvalue::Unary(op, _) => format!("{op:?}({operands})"),
            Rvalue::Binary(op, ..) => format!("{op:?}({operands})"),
            Rvalue::Cast(cast, _) => format!("{operands} as {cast:?}"),
            Rvalue::Borrow(Mutability::Shared, place) => format!("&{place}"),
            Rvalue::Borrow(Mutability::Mutable, place) => format!("&mut {place}"),
            Rvalue::Record { variant, .. } => format!("#{variant}({operands})"),
            Rvalue::Array(_) => format!("[{operands}]"),
            Rvalue::Repeat(_) => format!("[{operands}; _]"),
            Rvalue::Discriminant(place) => format!("discriminant({place})"),
            Rvalue::Length(place) => format!("length({place})"),
        }
    }

    fn operands_text(&self, operands: &[Operand]) -> String {
        list(operands, |operand| self.operand_text(operand))
    }

    fn operand_text(&self, operand: &Operand) -> String {
        match operand {
            Operand::Copy(place) => place.to_string(),
            Operand::Move(place) => format!("move {place}"),
            Operand::Constant(ty, value) => format!("{value}: {}", self.ty_name(*ty)),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "_{}", self.local.index())?;
        self.projections.iter().try_for_each(|projection| match projection {
            Projection::Deref => write!(f, ".*"),
            Projection::Field { variant: 0, index } => write!(f, ".{index}"),
            Projection::Field { variant, index } => write!(f, "#{variant}.{index}"),
            Projection::Index(local) => write!(f, "[_{}]", local.index()),
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        match self {
            Value::Scalar(value) => write!(f, "{}", *value as i128),
            Value::Record { variant, fields } => write!(f, "#{variant}({})", list(&fields[..], Value::to_string)),
            Value::Sequence(items) if items.len() > SHOWN => {
                write!(f, "[{}, {} more]", list(&items[..SHOWN], Value::to_string), items.len() - SHOWN)
            }
            Value::Sequence(items) => write!(f, "[{}]", list(&items[..], Value::to_string)),
            Value::Pointer(target) => write!(f, "&{target}"),
            Value::Erased(_, value) => write!(f, "erased({value})"),
        }
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}
