//! Bindings and choices, line by line.

use super::definitions::Writer;
use super::lines::*;
use super::locals::Live;
use super::operations::{Known, failure};
use super::plan::tail;
use super::term::{Term, separated};
use crate::*;
use rustc_hash::FxHashMap;

impl Writer<'_> {
    pub fn pattern(&mut self, var: Var, live: &mut Live) -> Term {
        match self.plan.parts.get(&var) {
            Some(parts) => Term::tuple(
                parts.iter().map(|it| it.map_or(Term::atom("_"), |it| self.pattern(it, live))).collect::<Vec<_>>(),
            ),
            None if self.plan.uses.contains_key(&var) => Term::atom(self.bind(var, live)),
            None => Term::atom("_"),
        }
    }

    pub fn live_in(&self, block: &Block) -> Live {
        let mut live = Live::default();
        block.for_each_use(|var| {
            self.plan.mentions(var, &mut |var| {
                live.insert(var);
            })
        });
        live
    }

    /// In the monad if it is `fallible`, and else as a term.
    pub fn block(&mut self, block: &Block, ty: &Type, fallible: bool) -> Lines {
        let last = tail(block, self.vars).filter(|(_, expr)| !matches!(expr, Expr::Op(Op::Payload { .. }, _)));
        let last = last.filter(|(_, expr)| !fallible || self.scope.module.effect_of(self.vars, expr) != Effect::None);
        let mut last_uses = FxHashMap::default();
        for (at, (_, expr)) in block.lets.iter().enumerate() {
            self.plan.mentions_in(expr, &mut |var| {
                last_uses.insert(var, at);
            });
        }
        let atoms = block.end.atoms().into_iter().filter_map(|atom| atom.var());
        for var in atoms {
            self.plan.mentions(var, &mut |var| {
                last_uses.insert(var, usize::MAX);
            });
        }
        last_uses.extend(block.end.blocks().into_iter().flat_map(|it| self.live_in(it)).map(|var| (var, usize::MAX)));

        let (before, mut lines) = (self.locals.clone(), Lines::new());
        for (at, (var, expr)) in block.lets.iter().enumerate().take(block.lets.len() - usize::from(last.is_some())) {
            let mut live = last_uses.iter().filter(|&(_, &last)| last > at).map(|(&var, _)| var).collect();
            lines.extend(self.binding(*var, expr, &mut live));
        }
        lines.extend(match last {
            Some((_, Expr::Block(inner))) => self.block(inner, ty, fallible),
            Some((_, expr)) => self.value(expr, ty, Known::Yes),
            None => self.end(&block.end, ty, fallible),
        });
        self.locals = before;
        lines
    }

    /// On as many lines as it takes.
    fn value(&mut self, expr: &Expr, ty: &Type, known: Known) -> Lines {
        if let (Expr::Lambda(params, body), Some(arrow)) = (expr, ty.arrow()) {
            let before = self.locals.clone();
            let binders = self.lambda_binders(params, body, Known::Yes);
            let body = self.block(body, &arrow.output, arrow.fallible);
            self.locals = before;
            let words =
                [(!params.is_empty()).then(|| format!("fun {binders} =>")), arrow.fallible.then(|| "do".to_owned())];
            return hanging(separated(words.into_iter().flatten(), " "), body);
        }
        let line = self.expr(expr, ty, known).to_string();
        match (expr, self.scope.module.data_of(ty)) {
            _ if line.len() <= WIDTH => vec![line],
            (Expr::Op(Op::List(ListOp::Literal), items), _) => {
                let mut lines = vec!["[".to_owned(), " ".to_owned()];
                fill(&mut lines, items.iter().map(|&item| format!("{},", self.atom(item, Known::Yes))).collect(), "  ");
                [lines, vec!["]".to_owned()]].concat()
            }
            (Expr::Op(Op::Construct(_), args), Some(data)) if line.starts_with('{') => {
                let (base, fields) = self.record_parts(data, args, ty);
                let head = base.map_or("{".to_owned(), |base| format!("{{ {base} with"));
                [head].into_iter().chain(indented(fields)).chain(["}".to_owned()]).collect()
            }
            _ => vec![line],
        }
    }

    fn binding(&mut self, var: Var, expr: &Expr, live: &mut Live) -> Lines {
        let (ty, is_pure) = (&self.vars[var].ty, self.scope.module.effect_of(self.vars, expr) == Effect::None);
        if let Expr::Op(Op::Payload { variant, index }, args) = expr {
            let (value, binder) = (self.atom(args[0], Known::No), self.pattern(var, live));
            let (pattern, is_total) = self.payload_pattern(&type_of(self.vars, args[0]), *variant, *index, binder);
            let otherwise = self.scope.library("fail").apply([failure(Failure::Impossible)]);
            return vec![format!(
                "let {pattern} := {value}{}",
                if is_total { String::new() } else { format!(" | {otherwise}") }
            )];
        }
        let is_annotated = match expr {
            Expr::Op(Op::Construct(_), _) => !matches!(ty, Type::Tuple(_)),
            Expr::Op(op, _) => matches!(op, Op::List(ListOp::Literal | ListOp::Repeat) | Op::PayloadOr { .. }),
            Expr::Atom(_) | Expr::Lambda(..) | Expr::Block(_) => true,
        };
        let mut lines = match expr {
            Expr::Block(block) if is_pure => {
                [vec![String::new()], indented(self.block(block, ty, false)).collect()].concat()
            }
            Expr::Block(block) => [vec!["(do".to_owned()], indented(self.block(block, ty, true)).collect()].concat(),
            _ => self.value(expr, ty, if is_annotated { Known::Yes } else { Known::No }),
        };
        if let (Expr::Block(_), false, Some(last)) = (expr, is_pure, lines.last_mut()) {
            last.push(')');
        }
        // A closing bracket must not start a line of the enclosing block.
        if lines.len() > 1 && matches!(expr, Expr::Op(..)) {
            let closing = lines.pop().unwrap_or_default();
            if let Some(last) = lines.last_mut() {
                *last = format!("{} {closing}", last.trim_end_matches(','));
            }
        }
        if is_pure || !ty.is_unit() {
            let annotation = if is_annotated { format!(" : {}", self.scope.ty(ty)) } else { String::new() };
            let arrow = if is_pure { ":=" } else { "←" };
            // `partial_fixpoint` cannot split on a variable whose definition it sees.
            let keyword = if is_pure && self.plan.matched.contains(&var) { "have" } else { "let" };
            lines[0] =
                format!("{keyword} {}{annotation} {arrow} {}", self.pattern(var, live), lines[0]).trim_end().to_owned();
        }
        lines
    }

    fn end(&mut self, end: &End, ty: &Type, fallible: bool) -> Lines {
        let End::Match { value, arms, otherwise } = end else {
            return vec![
                match end {
                    End::Return(value) => self.result_of(&Expr::Atom(*value), ty, fallible, Known::Yes),
                    End::Fail(kind) => self.failing(*kind),
                    _ => unreachable!("a structured module has no jumps"),
                }
                .to_string(),
            ];
        };
        let subject = type_of(self.vars, *value);
        let Some(data) = self.scope.module.data_of(&subject) else {
            return self.conditions(*value, arms, otherwise.as_deref(), ty, fallible);
        };
        let head = format!("match {} with", self.atom(*value, Known::No));
        let mut written = Vec::new();
        for (pattern, arm) in arms {
            let (before, mut live) = (self.locals.clone(), self.live_in(arm));
            let any = |&variant: &u32| {
                let rest = (!data.variants[variant as usize].fields.is_empty()).then(|| Term::atom(".."));
                self.scope.constructor(data, variant).apply(rest)
            };
            let pattern = match pattern {
                Pattern::Variants(variants) => separated(variants.iter().map(any), " | "),
                Pattern::Variant(variant, fields) => {
                    let fields: Vec<Term> = fields.iter().map(|&field| self.pattern(field, &mut live)).collect();
                    self.scope.constructor(data, *variant).apply(fields).to_string()
                }
                Pattern::Scalars(_) => "_".to_owned(),
            };
            written.push((format!("| {pattern} =>"), self.block(arm, ty, fallible)));
            self.locals = before;
        }
        if let (None, Some(longest)) = (otherwise, (0..written.len()).max_by_key(|&at| written[at].1.len()))
            && written[longest].1.len() > LONG_ARM
        {
            written[longest..].rotate_left(1);
        }
        written.extend(otherwise.iter().map(|arm| ("| _ =>".to_owned(), self.block(arm, ty, fallible))));
        [vec![head], arms_in_order(written, fallible)].concat()
    }

    fn conditions(
        &mut self,
        value: Atom,
        arms: &[(Pattern, Block)],
        otherwise: Option<&Block>,
        ty: &Type,
        fallible: bool,
    ) -> Lines {
        let (tested, last) = match (otherwise, arms.split_last()) {
            (Some(last), _) => (arms, last),
            (None, Some(((_, last), tested))) => (tested, last),
            (None, None) => return self.end(&End::Fail(Failure::Impossible), ty, fallible),
        };
        let mut written = Vec::new();
        for (pattern, arm) in tested {
            let condition = match (pattern, type_of(self.vars, value).scalar()) {
                (Pattern::Scalars(cases), Some(scalar)) if scalar != Scalar::Bool => {
                    let subject = self.atom(value, Known::No);
                    separated(
                        cases.iter().map(|&it| {
                            Term::non_associative(&subject, "=", &self.scalar(scalar, it, Known::Yes), 50, 61)
                        }),
                        " ∨ ",
                    )
                }
                _ => self.condition(value).closed(),
            };
            let keyword = if written.is_empty() { "if" } else { "else if" };
            written.push((format!("{keyword} {condition} then"), self.block(arm, ty, fallible)));
        }
        let mut last = self.block(last, ty, fallible);
        if last[0].starts_with("if ") {
            last[0].insert_str(0, "else ");
            return [written.into_iter().flat_map(|(head, body)| hanging(head, body)).collect(), last].concat();
        }
        written.push(("else".to_owned(), last));
        arms_in_order(written, fallible)
    }
}
