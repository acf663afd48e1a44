//! Simplifies choices and joins.

use super::rewrite::{Frame, Lets, Outcome, Rewriter, after};
use crate::scalars::exact_of;
use crate::*;
use aplomb_ir::{BinaryOp, CheckKind, UnaryOp};

/// How many pure steps may be taken ahead of the condition that they depend on.
const MAX_SPECULATED: usize = 8;

/// A join, as far down in its scope as it can go.
pub fn join(label: Label, params: Vec<Var>, body: Block, mut scope: Block) -> Block {
    let is_loop = matches!(scope.end, End::Loop { .. });
    let mut users: Vec<&mut Block> = scope.end.blocks_mut().into_iter().filter(|block| block.jumps_to(label)).collect();
    if let ([only], false) = (&mut users[..], is_loop) {
        **only = join(label, params, body, std::mem::take(only));
        return scope;
    }
    let Block { lets, end } = scope;
    Block { lets, end: End::Join { label, params, body: Box::new(body), scope: Box::new(end.into()) } }
}

/// One arm of a choice that is being copied: its cases, the old variables of its pattern, and its code.
type Arm<'a> = (Vec<u128>, &'a [Var], &'a Block);

impl Rewriter<'_> {
    /// The value of a scalar, or the number of an enum's variant.
    pub fn case_of(&self, atom: Atom) -> Option<u128> {
        match self.definition(atom) {
            Some((Op::Construct(variant), _)) => Some((*variant).into()),
            Some((Op::Unary(UnaryOp::Not), &[inner])) if self.type_of(atom) == Type::BOOL => {
                self.facts.case(atom).or(self.facts.case(inner).map(|case| 1 - case))
            }
            _ => self.facts.case(atom),
        }
    }

    pub fn not(&mut self, lets: &mut Lets, condition: Atom) -> Atom {
        self.op(lets, Op::Unary(UnaryOp::Not), vec![condition], Type::BOOL)
    }

    /// A check and the operation that it guards become one.
    pub fn ensure(&mut self, lets: &mut Lets, condition: Atom, failure: Failure) -> Outcome {
        if let Some(case) = self.case_of(condition) {
            return if case == 1 { Outcome::Value(Atom::Unit) } else { Outcome::Fails(failure) };
        }
        match (failure, self.definition(condition)) {
            (Failure::Panic(CheckKind::Overflow), Some((Op::Unary(UnaryOp::Not), &[overflows])))
                if let Some((&Op::Binary(op), args)) = self.definition(overflows)
                    && let Some(exact) = exact_of(op) =>
            {
                self.op(lets, Op::Checked(exact), args.to_vec(), self.type_of(args[0]))
            }
            (Failure::Panic(CheckKind::Index), Some((Op::Binary(BinaryOp::Lt), &[position, length])))
                if let Some((Op::List(ListOp::Length), &[list])) = self.definition(length)
                    && let Some(element) = self.type_of(list).element() =>
            {
                self.op(lets, Op::List(ListOp::Index), vec![list, position], element.clone())
            }
            _ => self.bind(lets, Type::unit(), Expr::Op(Op::Ensure(failure), vec![condition])),
        };
        self.facts.note_case(condition, 1);
        Outcome::Value(Atom::Unit)
    }

    pub fn choice<'a>(
        &mut self,
        frame: &mut Frame<'a>,
        mut value: Atom,
        arms: &'a [(Pattern, Block)],
        otherwise: Option<&'a Block>,
    ) -> Block {
        let arm = |(pattern, block): &'a (Pattern, Block)| match pattern {
            Pattern::Scalars(cases) => (cases.clone(), &[][..], block),
            Pattern::Variant(variant, fields) => (vec![(*variant).into()], &fields[..], block),
            Pattern::Variants(variants) => (variants.iter().map(|&variant| variant.into()).collect(), &[][..], block),
        };
        let mut arms: Vec<Arm> = arms.iter().map(arm).collect();
        if let Some((Op::Discriminant, &[subject])) = self.definition(value)
            && let Some(data) = self.module.data_of(&self.type_of(subject))
        {
            let number = |case: &u128| data.variants.iter().position(|variant| variant.discriminant == *case);
            arms.iter_mut()
                .for_each(|(cases, ..)| *cases = cases.iter().filter_map(number).map(|it| it as u128).collect());
            arms.retain(|(cases, ..)| !cases.is_empty());
            value = subject;
        }
        let ty = self.type_of(value);
        let block_for = |case| {
            arms.iter()
                .find(|(cases, ..)| cases.contains(&case))
                .map(|it| (it.1, it.2))
                .or(otherwise.map(|it| (&[][..], it)))
        };
        if let Some(case) = self.case_of(value) {
            let Some((fields, block)) = block_for(case) else { return Block::default() };
            let mut lets = Lets::new();
            let types = self.module.fields(&ty, case as u32).unwrap_or_default().into_iter().take(fields.len());
            let field = |(index, ty)| self.op(&mut lets, Op::Payload { variant: case as u32, index }, vec![value], ty);
            let values: Vec<Atom> = (0..).zip(types).map(field).collect();
            return after(lets, self.enter(frame, fields, block, &values));
        }
        if ty == Type::BOOL {
            let [then, otherwise] = [1, 0].map(|case| {
                let mark = self.facts.mark();
                self.facts.note_case(value, case);
                let copy = block_for(case).map_or(Block::default(), |(_, block)| self.block(frame, block));
                self.facts.forget_since(mark);
                copy
            });
            return self.conditional(value, then, otherwise);
        }
        let mut otherwise = otherwise;
        if let Some(data) = self.module.data_of(&ty) {
            let is_left = |case: &u128| arms.iter().all(|(cases, ..)| !cases.contains(case));
            let left: Vec<u128> = (0..data.variants.len() as u128).filter(is_left).collect();
            let rest = otherwise.take_if(|_| left.len() <= 1).filter(|_| !left.is_empty());
            arms.extend(rest.map(|block| (left, &[][..], block)));
            arms.sort_by_key(|(cases, ..)| cases[0]);
        }
        let arms: Vec<(Pattern, Block)> = arms.into_iter().map(|arm| self.arm(frame, value, arm)).collect();
        let otherwise = otherwise.map(|block| self.block(frame, block));
        let arms = merged(arms, otherwise.as_ref());
        if let (Some(scalar), [(Pattern::Scalars(cases), then)], Some(otherwise)) = (ty.scalar(), &arms[..], &otherwise)
            && cases.len() <= MAX_SPECULATED
        {
            let (mut lets, mark) = (Lets::new(), self.facts.mark());
            let mut condition = Atom::boolean(false);
            for &case in cases {
                let is_it =
                    self.op(&mut lets, Op::Binary(BinaryOp::Eq), vec![value, Atom::Scalar(scalar, case)], Type::BOOL);
                condition = self.op(&mut lets, Op::OrElse, vec![condition, is_it], Type::BOOL);
            }
            self.facts.forget_since(mark);
            return after(lets, self.conditional(condition, then.clone(), otherwise.clone()));
        }
        let end = End::Match { value, arms, otherwise: otherwise.map(Box::new) };
        let blocks = end.blocks();
        match blocks.first() {
            None => Block::default(),
            Some(&first) if blocks.iter().all(|&block| block == first) && !binds_in(&end, first) => first.clone(),
            Some(_) => end.into(),
        }
    }

    fn arm<'a>(&mut self, frame: &mut Frame<'a>, value: Atom, (cases, old, block): Arm<'a>) -> (Pattern, Block) {
        let (ty, mark) = (self.type_of(value), self.facts.mark());
        let mut values = Vec::new();
        let pattern = match cases[..] {
            _ if ty.scalar().is_some() => Pattern::Scalars(cases),
            [case] => {
                let (variant, types) = (case as u32, self.module.fields(&ty, case as u32).unwrap_or_default());
                let fields: Vec<Var> = types.into_iter().map(|ty| self.vars.push(VarDecl { ty, name: None })).collect();
                values.extend(fields.iter().map(|&field| Atom::from(field)));
                self.facts.note_case(value, case);
                for (index, &field) in (0..).zip(&values) {
                    self.facts.note_computed(Op::Payload { variant, index }, vec![value], self.type_of(field), field);
                }
                if !values.is_empty() {
                    self.facts.note_computed(Op::Construct(variant), values.clone(), ty, value);
                }
                Pattern::Variant(variant, fields)
            }
            _ => Pattern::Variants(cases.into_iter().map(|case| case as u32).collect()),
        };
        let copy = self.enter(frame, old, block, &values);
        self.facts.forget_since(mark);
        (pattern, copy)
    }

    fn is_speculable(&self, block: &Block) -> bool {
        let is_pure = |(_, expr): &(Var, Expr)| {
            matches!(expr, Expr::Op(..)) && self.module.effect_of(&self.vars, expr) == Effect::None
        };
        block.lets.len() <= MAX_SPECULATED && block.lets.iter().all(is_pure)
    }

    fn conditional(&mut self, condition: Atom, then: Block, otherwise: Block) -> Block {
        let failure = |block: &Block| {
            if let (End::Fail(it), true) = (&block.end, block.lets.is_empty()) { Some(*it) } else { None }
        };
        let mut lets = Lets::new();
        // Nothing that is noted from here on is used, so it does not matter that the arms come first.
        let mark = self.facts.mark();
        let rest = match (failure(&then), failure(&otherwise)) {
            _ if then == otherwise => then,
            (_, Some(Failure::Impossible)) => then,
            (Some(Failure::Impossible), _) => otherwise,
            (_, Some(failure)) => {
                self.bind(&mut lets, Type::unit(), Expr::Op(Op::Ensure(failure), vec![condition]));
                then
            }
            (Some(failure), _) => {
                let opposite = self.not(&mut lets, condition);
                self.bind(&mut lets, Type::unit(), Expr::Op(Op::Ensure(failure), vec![opposite]));
                otherwise
            }
            _ if let Some((Op::Unary(UnaryOp::Not), &[opposite])) = self.definition(condition) => {
                self.conditional(opposite, otherwise, then)
            }
            _ => self.connect(&mut lets, condition, then, otherwise),
        };
        self.facts.forget_since(mark);
        after(lets, rest)
    }

    /// Recovers `&&` and `||`.
    fn connect(&mut self, lets: &mut Lets, condition: Atom, then: Block, otherwise: Block) -> Block {
        for (short, long, is_and) in [(&otherwise, &then, true), (&then, &otherwise, false)] {
            if !short.lets.is_empty() || !self.is_speculable(long) {
                continue;
            }
            let mut combine =
                |this: &mut Self, negates_first: bool, second: Atom, negates_second: bool, is_and: bool| {
                    lets.extend(long.lets.iter().cloned());
                    let first = if negates_first { this.not(lets, condition) } else { condition };
                    let second = if negates_second { this.not(lets, second) } else { second };
                    this.op(lets, if is_and { Op::AndAlso } else { Op::OrElse }, vec![first, second], Type::BOOL)
                };
            if let End::Match { value, arms, .. } = &long.end
                && self.type_of(*value) == Type::BOOL
                && let Some(at) = arms.iter().position(|(_, arm)| arm == short)
            {
                let (both, other) = (combine(self, false, *value, (at == 0) == is_and, is_and), arms[1 - at].1.clone());
                let (then, otherwise) = if is_and { (other, short.clone()) } else { (short.clone(), other) };
                return End::branch(both, then, otherwise).into();
            }
            let (mut end, theirs) = (short.end.clone(), long.end.atoms());
            let goes_alike = match (&end, &long.end) {
                (End::Jump(one, _), End::Jump(other, _)) => one == other,
                (one, other) => matches!((one, other), (End::Return(_), End::Return(_))),
            };
            let mut differing = end.atoms_mut().into_iter().zip(theirs).filter(|(own, theirs)| **own != **theirs);
            if goes_alike
                && let (Some((own, &second)), None) = (differing.next(), differing.next())
                && let Atom::Scalar(Scalar::Bool, fixed) = *own
            {
                *own = combine(self, (fixed == 1) == is_and, second, false, fixed == 0);
                return end.into();
            }
        }
        End::branch(condition, then, otherwise).into()
    }
}

/// Whether an arm uses what a pattern of the choice binds.
fn binds_in(choice: &End, arm: &Block) -> bool {
    let End::Match { arms, .. } = choice else { return false };
    let free = arm.free_vars();
    arms.iter().flat_map(|(pattern, _)| pattern.vars()).any(|var| free.contains(var))
}

/// Arms on scalars that do the same become one.
fn merged(arms: Vec<(Pattern, Block)>, otherwise: Option<&Block>) -> Vec<(Pattern, Block)> {
    let mut distinct: Vec<(Pattern, Block)> = Vec::new();
    for (pattern, block) in arms {
        match (pattern, distinct.iter_mut().find(|(_, earlier)| *earlier == block)) {
            (Pattern::Scalars(_), _) if otherwise == Some(&block) => {}
            (Pattern::Scalars(cases), Some((Pattern::Scalars(earlier), _))) => earlier.extend(cases),
            (pattern, _) => distinct.push((pattern, block)),
        }
    }
    distinct
}
