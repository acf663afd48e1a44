//! The syntax tree. A statement is an expression, since each has a value.

use aplomb_ir::BinaryOp;
use std::ops::Range;

pub struct Module<'t> {
    /// The last is the main block.
    pub functions: Vec<Function<'t>>,
    /// How many numbers the expressions have taken.
    pub expressions: usize,
}

pub struct Function<'t> {
    pub name: Name<'t>,
    pub params: Vec<Name<'t>>,
    pub body: Expr<'t>,
}

#[derive(Clone)]
pub struct Name<'t> {
    pub text: &'t str,
    pub span: Range<usize>,
}

pub struct Expr<'t> {
    pub id: usize,
    pub span: Range<usize>,
    pub form: Form<'t>,
}

type Child<'t> = Box<Expr<'t>>;

pub enum Form<'t> {
    Integer(i64),
    Variable(&'t str),
    Null,
    /// Any integer that stands in each of these relations to its bound.
    Choice(Vec<(BinaryOp, Expr<'t>)>),
    Tuple(Vec<Expr<'t>>),
    /// Only in the path of an `alias` or a bound.
    Component(Child<'t>, usize),
    Operation(Operator, Child<'t>, Child<'t>),
    Call(Name<'t>, Vec<Expr<'t>>),
    NewCell(Child<'t>),
    Read(Child<'t>),
    Write {
        cell: Child<'t>,
        value: Child<'t>,
    },
    NewArray(Child<'t>),
    Length(Child<'t>),
    Slot {
        array: Child<'t>,
        index: Child<'t>,
    },
    WriteSlot {
        array: Child<'t>,
        index: Child<'t>,
        value: Child<'t>,
    },
    /// Not empty.
    Sequence(Vec<Expr<'t>>),
    Let {
        pattern: Pattern<'t>,
        value: Child<'t>,
        body: Child<'t>,
    },
    If {
        test: Child<'t>,
        then: Child<'t>,
        otherwise: Child<'t>,
    },
    IfNull {
        test: Child<'t>,
        then: Child<'t>,
        otherwise: Child<'t>,
    },
    Assert(BinaryOp, Child<'t>, Child<'t>),
    Alias(Child<'t>, Child<'t>),
    Return(Child<'t>),
    Fail,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Arithmetic(BinaryOp),
    /// Never negative.
    Modulo,
    /// Gives 0 if it holds, and else 1.
    Comparison(BinaryOp),
}

pub enum Pattern<'t> {
    Name(&'t str),
    Discard,
    Tuple(Vec<Pattern<'t>>),
}

impl Operator {
    pub fn named(name: &str) -> Option<Operator> {
        Some(match name {
            // Zero means true.
            "+" | "&&" => Operator::Arithmetic(BinaryOp::Add),
            "*" | "||" => Operator::Arithmetic(BinaryOp::Mul),
            "-" => Operator::Arithmetic(BinaryOp::Sub),
            "%" => Operator::Modulo,
            "=" => Operator::Comparison(BinaryOp::Eq),
            "!=" => Operator::Comparison(BinaryOp::Ne),
            "<" => Operator::Comparison(BinaryOp::Lt),
            "<=" => Operator::Comparison(BinaryOp::Le),
            ">" => Operator::Comparison(BinaryOp::Gt),
            ">=" => Operator::Comparison(BinaryOp::Ge),
            _ => return None,
        })
    }
}
