//! Recursive descent over the grammar in `docs/imp.md`.

use crate::syntax::*;
use crate::tokens::{Kind, Token};
use crate::{Error, Outcome};
use aplomb_ir::BinaryOp;

/// Every later pass recurses as deeply.
const DEEPEST: usize = 5_000;

pub fn parse(text: &str, tokens: Vec<Token>) -> Outcome<Module<'_>> {
    let mut parser = Parser { text, tokens, next: 0, expressions: 0, depth: 0 };
    let mut functions = Vec::new();
    while parser.kind(0) == Kind::Name {
        let name = parser.name()?;
        let params = parser.arguments(Parser::name)?;
        functions.push(Function { name, params, body: parser.statement()? });
    }
    let name = Name { text: "main", span: parser.token(0).span.clone() };
    if !parser.take("{") {
        return parser.expected("a function or the main block");
    }
    functions.push(Function { name, params: Vec::new(), body: parser.statement()? });
    if parser.is_at(";") {
        return parser.fail("the main block holds one statement; a sequence needs a second pair of braces".into());
    }
    parser.expect("}")?;
    if parser.kind(0) != Kind::End {
        return parser.expected("the end of the file after the main block");
    }
    Ok(Module { functions, expressions: parser.expressions })
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    next: usize,
    expressions: usize,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn kind(&self, ahead: usize) -> Kind {
        self.token(ahead).kind
    }

    fn spelling(&self, ahead: usize) -> &'t str {
        &self.text[self.token(ahead).span.clone()]
    }

    fn is_at(&self, spelling: &str) -> bool {
        self.spelling(0) == spelling
    }

    fn take(&mut self, spelling: &str) -> bool {
        let is_there = self.is_at(spelling);
        self.next += usize::from(is_there);
        is_there
    }

    fn fail<T>(&self, problem: String) -> Outcome<T> {
        Err(Error::Source(self.token(0).span.clone(), problem))
    }

    fn expected<T>(&self, what: &str) -> Outcome<T> {
        let found = self.spelling(0);
        self.fail(match self.kind(0) {
            Kind::End => format!("expected {what}, found the end of the file"),
            Kind::Integer(..0) => format!("expected {what}, found the number `{found}`; subtraction needs a space"),
            _ if self.is_operator(0) => {
                format!("expected {what}, found `{found}`; each operation inside another needs parentheses")
            }
            _ => format!("expected {what}, found `{found}`"),
        })
    }

    fn expect(&mut self, spelling: &str) -> Outcome<()> {
        if self.take(spelling) { Ok(()) } else { self.expected(&format!("`{spelling}`")) }
    }

    fn name(&mut self) -> Outcome<Name<'t>> {
        if self.kind(0) != Kind::Name {
            return self.expected("a name");
        }
        let name = Name { text: self.spelling(0), span: self.token(0).span.clone() };
        self.next += 1;
        Ok(name)
    }

    fn integer(&mut self) -> Outcome<i64> {
        let Kind::Integer(value) = self.kind(0) else { return self.expected("a number") };
        self.next += 1;
        Ok(value)
    }

    fn start(&self) -> usize {
        self.token(0).span.start
    }

    /// An expression from `start` to the last token that was taken.
    fn since(&mut self, start: usize, form: Form<'t>) -> Expr<'t> {
        self.expressions += 1;
        Expr { id: self.expressions - 1, span: start..self.tokens[self.next - 1].span.end, form }
    }

    fn descend(&mut self) -> Outcome<()> {
        self.depth += 1;
        if self.depth > DEEPEST { self.fail(format!("this is nested more than {DEEPEST} deep")) } else { Ok(()) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = parse(self)?;
        self.depth = depth;
        Ok(parsed)
    }

    /// `()`, or one or more items in parentheses.
    fn arguments<T>(&mut self, item: fn(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        if self.take("()") {
            return Ok(Vec::new());
        }
        self.expect("(")?;
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        self.expect(")").map(|()| items)
    }

    /// Labels have no meaning.
    fn skip_label(&mut self) {
        if self.is_at(":") && matches!(self.kind(1), Kind::Integer(_)) {
            self.next += 2;
        }
    }

    fn keyword(&mut self, spelling: &str) -> bool {
        let is_there = self.take(spelling);
        if is_there {
            self.skip_label();
        }
        is_there
    }

    fn statement(&mut self) -> Outcome<Expr<'t>> {
        self.nested(Self::unnested_statement)
    }

    fn unnested_statement(&mut self) -> Outcome<Expr<'t>> {
        let start = self.start();
        let form = if self.keyword("()") {
            Form::Integer(0)
        } else if self.take("{") {
            let mut statements = vec![self.statement()?];
            while self.take(";") && !self.is_at("}") {
                statements.push(self.statement()?);
            }
            if !self.take("}") {
                return self.expected("`;` or `}`");
            }
            Form::Sequence(statements)
        } else if self.keyword("let") {
            let pattern = self.pattern()?;
            self.expect("=")?;
            let value = self.value()?.into();
            self.expect("in")?;
            Form::Let { pattern, value, body: self.statement()?.into() }
        } else if self.keyword("if") {
            let test = self.value()?.into();
            let [then, otherwise] = self.branches()?;
            Form::If { test, then, otherwise }
        } else if self.keyword("ifnull") {
            let test = self.variable()?.into();
            let [then, otherwise] = self.branches()?;
            Form::IfNull { test, then, otherwise }
        } else if self.keyword("assert") {
            self.expect("(")?;
            let (left, relation, right) = (self.atom()?, self.relation()?, self.atom()?);
            self.expect(")")?;
            Form::Assert(relation, left.into(), right.into())
        } else if self.keyword("alias") {
            self.expect("(")?;
            let left = self.path()?;
            self.expect("=")?;
            let right = self.path()?;
            self.expect(")")?;
            Form::Alias(left.into(), right.into())
        } else if self.keyword("return") {
            Form::Return(self.value()?.into())
        } else if self.keyword("fail") {
            Form::Fail
        } else {
            return self.write_or_value();
        };
        Ok(self.since(start, form))
    }

    fn branches(&mut self) -> Outcome<[Box<Expr<'t>>; 2]> {
        self.expect("then")?;
        let then = self.statement()?;
        self.expect("else")?;
        Ok([then.into(), self.statement()?.into()])
    }

    fn write_or_value(&mut self) -> Outcome<Expr<'t>> {
        if matches!(self.kind(0), Kind::Integer(_)) && self.spelling(1) == ":" {
            self.next += 2;
        }
        let (start, target) = (self.start(), self.value()?);
        let form = match target.form {
            Form::Variable(_) if self.take(":=") => Form::Write { cell: target.into(), value: self.value()?.into() },
            Form::Slot { array, index } if self.is_at("<-") => {
                self.next += 1;
                Form::WriteSlot { array, index, value: self.value()?.into() }
            }
            _ => return Ok(target),
        };
        Ok(self.since(start, form))
    }

    fn pattern(&mut self) -> Outcome<Pattern<'t>> {
        if self.take("_") {
            Ok(Pattern::Discard)
        } else if self.is_at("(") {
            self.nested(|parser| parser.arguments(Self::pattern)).map(Pattern::Tuple)
        } else {
            Ok(Pattern::Name(self.name()?.text))
        }
    }

    fn is_operator(&self, ahead: usize) -> bool {
        self.kind(ahead) == Kind::Operator || matches!(self.spelling(ahead), "=" | "*")
    }

    fn operator(&mut self) -> Outcome<Operator> {
        let Some(operator) = Operator::named(self.spelling(0)) else {
            let (found, known) = (self.spelling(0), "+ - * % = != < <= > >= && ||");
            return self.fail(format!("there is no operator `{found}`; there are `{known}`"));
        };
        self.next += 1;
        Ok(operator)
    }

    fn relation(&mut self) -> Outcome<BinaryOp> {
        let relation = match Operator::named(self.spelling(0)) {
            Some(Operator::Comparison(relation)) => relation,
            None if self.is_at("==") => BinaryOp::Eq,
            _ => return self.expected("a comparison"),
        };
        self.next += 1;
        Ok(relation)
    }

    fn value(&mut self) -> Outcome<Expr<'t>> {
        let start = self.start();
        let form = if self.take("mkref") {
            Form::NewCell(self.nested(Self::value)?.into())
        } else if self.take("mkarray") {
            Form::NewArray(self.nested(Self::value)?.into())
        } else {
            let left = self.atom()?;
            if !self.is_operator(0) {
                return Ok(left);
            }
            Form::Operation(self.operator()?, left.into(), self.atom()?.into())
        };
        Ok(self.since(start, form))
    }

    fn variable(&mut self) -> Outcome<Expr<'t>> {
        let name = self.name()?;
        Ok(self.since(name.span.start, Form::Variable(name.text)))
    }

    fn atom(&mut self) -> Outcome<Expr<'t>> {
        self.nested(|parser| {
            let (start, mut atom) = (parser.start(), parser.primary()?);
            loop {
                let form = if parser.take("[") {
                    let index = parser.atom()?.into();
                    parser.expect("]")?;
                    Form::Slot { array: atom.into(), index }
                } else if parser.take(".") {
                    parser.expect("length")?;
                    Form::Length(atom.into())
                } else {
                    return Ok(atom);
                };
                parser.descend()?;
                atom = parser.since(start, form);
            }
        })
    }

    fn primary(&mut self) -> Outcome<Expr<'t>> {
        let start = self.start();
        let form = match self.kind(0) {
            Kind::Integer(_) => Form::Integer(self.integer()?),
            Kind::Name if matches!(self.spelling(1), "(" | "()" | ":") => {
                let name = self.name()?;
                self.skip_label();
                Form::Call(name, self.arguments(Self::atom)?)
            }
            Kind::Name => return self.variable(),
            _ if self.take("true") => Form::Integer(0),
            _ if self.take("false") => Form::Integer(1),
            _ if self.take("null") => Form::Null,
            _ if self.take("_") => Form::Choice(Vec::new()),
            _ if self.take("*") => Form::Read(self.variable()?.into()),
            _ if !self.take("(") => return self.expected("a value"),
            _ if self.is_at("_") && self.spelling(1) == ":" => self.bounded_choice()?,
            _ if self.is_operator(0) && self.spelling(1) == ")" => self.prefix_operation(start)?,
            _ => {
                let mut parts = vec![self.value()?];
                if self.take(")") {
                    return Ok(parts.remove(0));
                }
                while self.take(",") && !self.is_at(")") {
                    parts.push(self.value()?);
                }
                self.expect(")")?;
                Form::Tuple(parts)
            }
        };
        Ok(self.since(start, form))
    }

    /// `(+)(a, b)`, after the first parenthesis.
    fn prefix_operation(&mut self, start: usize) -> Outcome<Form<'t>> {
        let operator = self.operator()?;
        self.keyword(")");
        match <[Expr; 2]>::try_from(self.arguments(Self::atom)?) {
            Ok([left, right]) => Ok(Form::Operation(operator, left.into(), right.into())),
            Err(_) => {
                Err(Error::Source(start..self.tokens[self.next - 1].span.end, "an operator takes 2 arguments".into()))
            }
        }
    }

    /// `(_ : ~ >= 0 /\ ~ < n)`, after the first parenthesis.
    fn bounded_choice(&mut self) -> Outcome<Form<'t>> {
        let mut bounds = Vec::new();
        self.next += 2;
        loop {
            if !self.take("T") {
                self.expect("~")?;
                bounds.push((self.relation()?, self.bound()?));
            }
            if !self.take("/\\") {
                return self.expect(")").map(|()| Form::Choice(bounds));
            }
        }
    }

    /// A number, or a variable with steps from it, as in `p * -> 0`.
    fn bound(&mut self) -> Outcome<Expr<'t>> {
        let start = self.start();
        if self.kind(0) != Kind::Name {
            let value = self.integer()?;
            return Ok(self.since(start, Form::Integer(value)));
        }
        self.nested(|parser| {
            let mut bound = parser.variable()?;
            let mut has_step = parser.is_at("*") || matches!(parser.kind(0), Kind::Integer(_));
            while has_step {
                let form = if parser.take("*") { Form::Read(bound.into()) } else { parser.component(bound)? };
                parser.descend()?;
                (bound, has_step) = (parser.since(start, form), parser.take("->"));
            }
            Ok(bound)
        })
    }

    fn component(&mut self, tuple: Expr<'t>) -> Outcome<Form<'t>> {
        match self.kind(0) {
            Kind::Integer(index @ 0..=0xffff) => self.integer().map(|_| Form::Component(tuple.into(), index as usize)),
            _ => self.expected("the number of a component"),
        }
    }

    fn path(&mut self) -> Outcome<Expr<'t>> {
        self.nested(|parser| {
            let (start, is_read) = (parser.start(), parser.take("*"));
            let inner = parser.start();
            let mut path = if parser.take("(") {
                parser.path().and_then(|path| parser.expect(")").map(|()| path))?
            } else {
                parser.variable()?
            };
            while parser.take(".") {
                let form = parser.component(path)?;
                parser.descend()?;
                path = parser.since(inner, form);
            }
            Ok(if is_read { parser.since(start, Form::Read(path.into())) } else { path })
        })
    }
}
