//! Simple types under unification. A type may contain itself only through a reference.

use rustc_hash::FxHashSet;

/// What lies deeper is written as `..`.
const SHOWN_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(usize);

#[derive(Clone, Debug)]
pub enum Shape {
    /// Nothing has constrained it. In the end it is `int`.
    Open,
    Integer,
    Reference {
        content: Type,
        may_be_null: bool,
    },
    Tuple(Vec<Type>),
    Array(Type),
}

pub enum Mismatch {
    Shapes,
    /// A tuple or array would have to contain itself.
    Endless,
}

#[derive(Default)]
pub struct Types {
    parents: Vec<Type>,
    shapes: Vec<Shape>,
}

impl Shape {
    fn parts(&self) -> &[Type] {
        match self {
            Shape::Open | Shape::Integer => &[],
            Shape::Reference { content: part, .. } | Shape::Array(part) => std::slice::from_ref(part),
            Shape::Tuple(parts) => parts,
        }
    }
}

impl Types {
    pub fn add(&mut self, shape: Shape) -> Type {
        let added = Type(self.shapes.len());
        self.parents.push(added);
        self.shapes.push(shape);
        added
    }

    /// The same for all types that have been unified.
    pub fn representative(&self, mut ty: Type) -> Type {
        while self.parents[ty.0] != ty {
            ty = self.parents[ty.0];
        }
        ty
    }

    pub fn shape(&self, ty: Type) -> &Shape {
        &self.shapes[self.representative(ty).0]
    }

    pub fn unify(&mut self, left: Type, right: Type) -> Result<(), Mismatch> {
        let (left, right) = (self.representative(left), self.representative(right));
        // The older type stays the representative, which keeps chains short.
        let (old, new) = if left.0 < right.0 { (left, right) } else { (right, left) };
        let shape = match (self.shapes[old.0].clone(), self.shapes[new.0].clone()) {
            _ if old == new => return Ok(()),
            (Shape::Open, _) if self.contains(new, old, false) => return Err(Mismatch::Endless),
            (_, Shape::Open) if self.contains(old, new, false) => return Err(Mismatch::Endless),
            (Shape::Open, shape) | (shape, Shape::Open) | (shape @ Shape::Integer, Shape::Integer) => shape,
            // References merge before their contents do, so that cycles end.
            (Shape::Reference { content, may_be_null }, Shape::Reference { content: other, may_be_null: or }) => {
                self.parents[new.0] = old;
                self.shapes[old.0] = Shape::Reference { content, may_be_null: may_be_null || or };
                return self.unify(content, other);
            }
            (Shape::Array(element), Shape::Array(other)) => {
                self.unify(element, other).map(|()| Shape::Array(element))?
            }
            (Shape::Tuple(parts), Shape::Tuple(others)) if parts.len() == others.len() => {
                parts.iter().zip(others).try_for_each(|(&part, other)| self.unify(part, other))?;
                Shape::Tuple(parts)
            }
            _ => return Err(Mismatch::Shapes),
        };
        let (old, new) = (self.representative(old), self.representative(new));
        (self.parents[new.0], self.shapes[old.0]) = (old, shape);
        Ok(())
    }

    /// Whether `part` is strictly inside `whole`.
    pub fn contains(&self, whole: Type, part: Type, through_references: bool) -> bool {
        let (mut pending, mut seen) = (vec![whole], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            let shape = self.shape(ty);
            if through_references || !matches!(shape, Shape::Reference { .. }) {
                pending.extend(shape.parts().iter().map(|&it| self.representative(it)).filter(|&it| seen.insert(it)));
            }
        }
        seen.contains(&self.representative(part))
    }

    /// The slots of a new array hold zeros, which for references is `null`.
    pub fn allow_zero(&mut self, ty: Type) {
        let (mut pending, mut seen) = (vec![self.representative(ty)], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match self.shapes[ty.0].clone() {
                Shape::Reference { content, .. } => self.shapes[ty.0] = Shape::Reference { content, may_be_null: true },
                shape => pending
                    .extend(shape.parts().iter().map(|&it| self.representative(it)).filter(|&it| seen.insert(it))),
            }
        }
    }

    pub fn name(&self, ty: Type) -> String {
        self.name_within(ty, SHOWN_DEPTH)
    }

    fn name_within(&self, ty: Type, depth: usize) -> String {
        let inner = |&ty: &Type| self.name_within(ty, depth - 1);
        match self.shape(ty) {
            Shape::Open => "_".into(),
            Shape::Integer => "int".into(),
            _ if depth == 0 => "..".into(),
            Shape::Reference { content, .. } => format!("ref {}", inner(content)),
            Shape::Array(element) => format!("[{}]", inner(element)),
            Shape::Tuple(parts) if parts.len() == 1 => format!("({},)", inner(&parts[0])),
            Shape::Tuple(parts) => format!("({})", parts.iter().map(inner).collect::<Vec<_>>().join(", ")),
        }
    }
}
