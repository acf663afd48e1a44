//! Reads the calls that our version of Kani's attributes leaves in a body. `crates/rustc/kani` declares what they call.

use aplomb_ir::generic::{self, Definition, Item, Library};
use aplomb_ir::{Body, Callee, ItemRef, Operand, Origin, Program, Rvalue, SiteId, StatementKind, Value};

const MODULE: &str = "aplomb_marks::";

pub struct Mark<'a> {
    pub name: &'a str,
    /// Its arguments that are strings.
    pub texts: Vec<String>,
    /// The attribute, if it is in the package.
    pub site: Option<SiteId>,
}

/// The name of a function within the module of marks, without its type arguments.
pub fn name(function: &str, origin: Origin) -> Option<&str> {
    function.strip_prefix(MODULE).filter(|_| origin == Origin::Dependency)?.split('<').next()
}

/// The mark that a statement calls.
pub fn called<'p>(program: &'p Program, statement: &StatementKind) -> Option<&'p str> {
    let StatementKind::Call { callee: Callee::Function(id), .. } = statement else { return None };
    name(&program.functions[*id].name, program.functions[*id].origin)
}

/// The same, before instantiation.
pub fn called_in_library<'l>(library: &'l Library, statement: &StatementKind<generic::Callee>) -> Option<&'l str> {
    let StatementKind::Call { callee: generic::Callee::Item(ItemRef::Direct(id, _)), .. } = statement else {
        return None;
    };
    name(&library.items[*id].name, library.items[*id].origin)
}

pub fn of_item<'l>(library: &'l Library, item: &Item) -> Vec<Mark<'l>> {
    match &item.definition {
        Definition::Body(body) => in_body(body, |statement| called_in_library(library, statement)),
        Definition::Absent | Definition::Unreadable { .. } => Vec::new(),
    }
}

pub fn of_function<'p>(program: &'p Program, body: &Body) -> Vec<Mark<'p>> {
    in_body(body, |statement| called(program, statement))
}

/// A call ends its block, and the strings that it is given are made in that block, in their order.
fn in_body<'a, C>(body: &Body<C>, called: impl Fn(&StatementKind<C>) -> Option<&'a str>) -> Vec<Mark<'a>> {
    let mut marks = Vec::new();
    for block in &body.blocks {
        let mut texts = Vec::new();
        for statement in block.statements.iter().map(|statement| &statement.kind) {
            if let StatementKind::Assign(_, Rvalue::Use(operand)) = statement {
                texts.extend(text(operand));
            }
            if let (StatementKind::Call { args, site, .. }, Some(name)) = (statement, called(statement)) {
                texts.extend(args.iter().filter_map(text));
                marks.push(Mark { name, texts: std::mem::take(&mut texts), site: *site });
            }
        }
    }
    marks
}

fn text(operand: &Operand) -> Option<String> {
    let Operand::Constant(_, Value::Pointer(pointee)) = operand else { return None };
    let Value::Sequence(values) = &**pointee else { return None };
    let byte = |value: &Value| if let Value::Scalar(byte) = value { u8::try_from(*byte).ok() } else { None };
    String::from_utf8(values.iter().map(byte).collect::<Option<_>>()?).ok()
}
