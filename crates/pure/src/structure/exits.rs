//! The ways out of a piece of code, as a value: `next a` for the first, `leave (next b)` for the second, and so on.

use crate::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Label(Label),
    Return,
}

/// Each with the types of what it takes along.
pub struct Exits(Vec<(Target, Vec<Type>)>);

fn exit_of(end: &End) -> Option<(Target, Vec<Atom>)> {
    match end {
        End::Return(value) => Some((Target::Return, vec![*value])),
        End::Jump(label, args) => Some((Target::Label(*label), args.clone())),
        _ => None,
    }
}

impl Exits {
    /// A jump to a label that the block itself defines is none.
    pub fn of(block: &Block, vars: &Vars) -> Exits {
        let mut inner = Vec::new();
        block.walk(&mut |block| {
            if let End::Join { label, .. } | End::Loop { label, .. } = block.end {
                inner.push(Target::Label(label));
            }
        });
        let mut exits: Vec<(Target, Vec<Type>)> = Vec::new();
        block.for_each_leaf(&mut |leaf| {
            if let Some((target, args)) = exit_of(&leaf.end)
                && !inner.contains(&target)
                && exits.iter().all(|(known, _)| *known != target)
            {
                exits.push((target, args.into_iter().map(|arg| type_of(vars, arg)).collect()));
            }
        });
        exits.sort_by_key(|(target, _)| *target == Target::Return);
        Exits(exits)
    }

    pub fn put_first(&mut self, first: Target) {
        self.0.sort_by_key(|(target, _)| *target != first);
    }

    pub fn has_jumps(&self) -> bool {
        self.0.iter().any(|(target, _)| *target != Target::Return)
    }
}

pub struct Sums<'a> {
    pub vars: &'a mut Vars,
    pub flow: DataId,
}

impl Sums<'_> {
    pub fn type_of(&self, exits: &Exits) -> Type {
        self.sum(&exits.0)
    }

    fn sum(&self, exits: &[(Target, Vec<Type>)]) -> Type {
        let payloads = exits.iter().rev().map(|(_, types)| Type::tuple(types.clone()));
        payloads.reduce(|rest, own| Type::Data(self.flow, [own, rest].into())).unwrap_or(Type::Never)
    }

    /// Makes the block return the way that it would have left.
    pub fn encode(&mut self, block: &mut Block, Exits(exits): &Exits) {
        block.for_each_leaf_mut(&mut |leaf| {
            let Some((target, args)) = exit_of(&leaf.end) else { return };
            let Some(at) = exits.iter().position(|(own, _)| *own == target) else { return };
            let mut value = leaf.tuple(self.vars, args);
            for level in (0..=at).rev().filter(|level| level + 1 < exits.len()) {
                let ty = self.sum(&exits[level..]);
                value = leaf.bind(self.vars, ty, Op::Construct((level < at).into()), vec![value]);
            }
            leaf.end = End::Return(value);
        });
    }

    /// Leaves the way that `value` says.
    pub fn decode(&mut self, value: Var, exits: &Exits) -> Block {
        self.decode_among(value, &exits.0)
    }

    fn decode_among(&mut self, value: Var, exits: &[(Target, Vec<Type>)]) -> Block {
        let (target, types) = match exits {
            [] => return Block::default(),
            [only] => only,
            _ => {
                let arm = |(variant, exits)| {
                    let payload = self.vars.push(VarDecl { ty: self.sum(exits), name: None });
                    (Pattern::Variant(variant, vec![payload]), self.decode_among(payload, exits))
                };
                let arms = [(1, &exits[1..]), (0, &exits[..1])].map(arm).into();
                return End::Match { value: value.into(), arms, otherwise: None }.into();
            }
        };
        let mut block = Block::default();
        let args = block.untuple(self.vars, value.into(), types);
        block.end = if let Target::Label(label) = target { End::Jump(*label, args) } else { End::Return(args[0]) };
        block
    }
}
