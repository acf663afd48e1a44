//! The type checker, which also checks scopes and effects. A fault that it finds is aplomb's own.

use crate::*;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

pub fn type_errors(module: &Module) -> Vec<(FunctionId, String)> {
    let error = |(id, function): (FunctionId, &Function)| {
        let mut checker =
            Checker { module, function, scope: function.params.iter().copied().collect(), labels: IndexMap::new() };
        let problem = checker.block(function.body.as_ref()?, &function.output, function.fallible).err()?;
        tracing::debug!("{problem} in {:?}: {:#?}", function.path, function.body);
        Some((id, format!("a fault in aplomb: its translation has {problem}")))
    };
    module.functions.iter_enumerated().filter_map(error).collect()
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    scope: IndexSet<Var, FxBuildHasher>,
    labels: IndexMap<Label, Vec<Type>>,
}

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, problem: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Checker<'_> {
    fn types(&self, atoms: &[Atom]) -> Checked<Vec<Type>> {
        let is_bound = |atom: &Atom| atom.var().is_none_or(|var| self.scope.contains(&var));
        require(atoms.iter().all(is_bound), || "a variable out of scope".to_owned())?;
        Ok(atoms.iter().map(|&atom| type_of(&self.function.vars, atom)).collect())
    }

    fn declared(&self, vars: &[Var]) -> Vec<Type> {
        vars.iter().map(|&var| self.function.vars[var].ty.clone()).collect()
    }

    fn under(&mut self, bound: &[Var], block: &Block, output: &Type, fallible: bool) -> Checked {
        let size = self.scope.len();
        self.scope.extend(bound);
        self.block(block, output, fallible)?;
        self.scope.truncate(size);
        Ok(())
    }

    /// A block that no jump leaves.
    fn closed(&mut self, bound: &[Var], block: &Block, output: &Type, fallible: bool) -> Checked {
        let labels = std::mem::take(&mut self.labels);
        self.under(bound, block, output, fallible)?;
        self.labels = labels;
        Ok(())
    }

    fn block(&mut self, block: &Block, output: &Type, fallible: bool) -> Checked {
        for (var, expr) in &block.lets {
            let ty = &self.function.vars[*var].ty;
            match expr {
                Expr::Atom(atom) => require(self.types(&[*atom])?[0] == *ty, || "an ill-typed binding".to_owned())?,
                Expr::Op(op, args) => {
                    require(self.fits(op, &self.types(args)?, ty) == Some(true), || format!("an ill-typed {op:?}"))?;
                    let is_pure = self.module.effect_of_op(&self.function.vars, op, args) == Effect::None;
                    require(fallible || is_pure, || format!("{op:?} where nothing may fail"))?;
                }
                Expr::Lambda(params, body) => {
                    let arrow =
                        ty.arrow().filter(|it| it.inputs == self.declared(params)).ok_or("an ill-typed function")?;
                    self.closed(params, body, &arrow.output, arrow.fallible)?;
                }
                Expr::Block(inner) => self.closed(&[], inner, ty, fallible)?,
            }
            require(self.scope.insert(*var), || "a variable that is bound twice".to_owned())?;
        }
        match &block.end {
            End::Return(value) => require(self.types(&[*value])?[0] == *output, || "an ill-typed result".to_owned()),
            End::Fail(_) => require(fallible, || "a failure where nothing may fail".to_owned()),
            End::Jump(label, args) => {
                require(self.labels.get(label) == Some(&self.types(args)?), || "a bad jump".to_owned())
            }
            End::Match { value, arms, otherwise } => {
                let ty = self.types(&[*value])?.remove(0);
                for (pattern, arm) in arms {
                    let fits = match pattern {
                        Pattern::Scalars(_) => ty.scalar().is_some(),
                        Pattern::Variants(_) => self.module.data_of(&ty).is_some(),
                        Pattern::Variant(variant, vars) => {
                            self.module.fields(&ty, *variant) == Some(self.declared(vars))
                        }
                    };
                    require(fits, || "an ill-typed pattern".to_owned())?;
                    self.under(pattern.vars(), arm, output, fallible)?;
                }
                otherwise.iter().try_for_each(|arm| self.under(&[], arm, output, fallible))
            }
            End::Join { label, params, body, scope } => {
                self.under(params, body, output, fallible)?;
                self.labels.insert(*label, self.declared(params));
                self.under(&[], scope, output, fallible)?;
                self.labels.pop();
                Ok(())
            }
            End::Loop { label, params, args, body } => {
                require(fallible && self.types(args)? == self.declared(params), || "an ill-typed loop".to_owned())?;
                self.labels.insert(*label, self.declared(params));
                self.under(params, body, output, fallible)?;
                self.labels.pop();
                Ok(())
            }
        }
    }

    fn fits(&self, op: &Op, args: &[Type], result: &Type) -> Option<bool> {
        use aplomb_ir::{BinaryOp, UnaryOp};
        let field =
            |variant: u32, index: u32| self.module.fields(args.first()?, variant)?.into_iter().nth(index as usize);
        let are_scalars = args.iter().chain([result]).all(|ty| ty.scalar().is_some());
        Some(match (op, args) {
            (Op::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros), [_]) => are_scalars,
            (Op::Convert | Op::Bits, [_]) => are_scalars,
            (Op::Binary(BinaryOp::Shl | BinaryOp::Shr), [value, _]) => are_scalars && value == result,
            (Op::Binary(BinaryOp::Eq | BinaryOp::Ne), [left @ Type::List(_), right]) => {
                left == right && *result == Type::BOOL
            }
            (Op::Binary(op), [left, right]) if op.gives_bool() => are_scalars && left == right && *result == Type::BOOL,
            (Op::Unary(_) | Op::Binary(_) | Op::Checked(_) | Op::Float(_) | Op::AndAlso | Op::OrElse, _) => {
                are_scalars && args.iter().all(|arg| arg == result)
            }
            (Op::Ensure(_), [Type::BOOL]) | (Op::Print, [_]) => result.is_unit(),
            (Op::Construct(variant), _) => self.module.fields(result, *variant)? == args,
            (Op::Field(index), [whole]) => self.module.is_record(whole) && field(0, *index)? == *result,
            (Op::Payload { variant, index }, [_]) => field(*variant, *index)? == *result,
            (Op::PayloadOr { variant, index }, [_, default]) => {
                field(*variant, *index)? == *result && default == result
            }
            (Op::Discriminant, [Type::Data(..)]) => result.scalar().is_some(),
            (Op::Text(_), []) => result.element()?.scalar()? == Scalar::U8,
            (Op::List(op), _) => fits_list(*op, args, result)?,
            (Op::Call(id, types), _) => {
                let callee = &self.module.functions[*id];
                let instance = |ty: &Type| ty.substitute(&callee.type_params, types);
                // A function that could not be translated has no signature.
                callee.body.is_none()
                    || (callee.inputs().iter().map(instance).eq(args.iter().cloned())
                        && instance(&callee.output) == *result)
            }
            (Op::Apply, [function, args @ ..]) => {
                function.arrow().is_some_and(|it| it.inputs == args && it.output == *result)
            }
            (Op::Fold, [step, list, first]) => {
                first == result
                    && *step == Type::function(vec![first.clone(), list.element()?.clone()], first.clone(), true)
            }
            (Op::Assumed, [run]) => *run == Type::function(Vec::new(), result.clone(), true),
            (Op::Traverse(traversal), [step, list, first @ ..]) => {
                self.fits_traversal(*traversal, step.arrow()?, list, first, result)?
            }
            (Op::Attempt, [attempt, default]) => default == result && attempt.arrow()?.output == *result,
            _ => false,
        })
    }

    fn fits_traversal(
        &self,
        traversal: Traversal,
        step: &Arrow,
        list: &Type,
        first: &[Type],
        result: &Type,
    ) -> Option<bool> {
        use Traversal::*;
        let (item, given) = (list.element()?, &step.output);
        let payload = |ty: &Type, kind: DataKind, variant: u32| {
            self.module.data_of(ty).filter(|data| data.kind == kind)?;
            self.module.fields(ty, variant)?.pop()
        };
        let fits = match (traversal, first) {
            (Fold, [state]) => given == state && result == state,
            (TryFold, [state]) => step.fallible && given == result && payload(result, DataKind::Flow, 0)? == *state,
            (Map, []) => result.element()? == given,
            (Filter, []) => !step.fallible && *given == Type::BOOL && result == list,
            (FilterMap, []) => *result.element()? == payload(given, DataKind::Option, 1)?,
            (All | Any, []) => *given == Type::BOOL && result == given,
            (Find, []) => *given == Type::BOOL && payload(result, DataKind::Option, 1)? == *item,
            (FindMap, []) => given == result && payload(result, DataKind::Option, 1).is_some(),
            _ => false,
        };
        Some(fits && step.inputs.iter().eq(first.iter().chain([item])))
    }
}

fn fits_list(op: ListOp, args: &[Type], result: &Type) -> Option<bool> {
    use ListOp::*;
    let list = if matches!(op, Literal | Repeat | Interval | IntervalTo | ToLeBytes) { result } else { args.first()? };
    let (item, count) = (list.element()?, &Type::USIZE);
    let is_integer = |ty: &Type| matches!(ty, Type::Scalar(Scalar::Int(_)));
    let (pairs, runs) =
        (|a: &Type, b: &Type| Type::list(Type::tuple(vec![a.clone(), b.clone()])), Type::list(list.clone()));
    let (inputs, output) = match op {
        Literal => (vec![item; args.len()], list),
        Repeat => (vec![item, count], list),
        Length => (vec![list], count),
        Get | Index => (vec![list, count], item),
        GetOr => (vec![list, count, item], item),
        Put | Update | Insert => (vec![list, count, item], list),
        PutAll => (vec![list, count, list], list),
        Part => (vec![list, count, count], list),
        Take | Drop | Remove | StepBy => (vec![list, count], list),
        Reverse | Sort => (vec![list], list),
        Zip => (vec![list, args.get(1)?], &pairs(item, args.get(1)?.element()?)),
        Enumerate => (vec![list, count], &pairs(count, item)),
        Interval | IntervalTo => (vec![Some(item).filter(|it| is_integer(it))?; 2], list),
        Chunks | ChunksExact | Windows => (vec![list, count], &runs),
        FromLeBytes => return Some(args.len() == 1 && item.scalar()? == Scalar::U8 && is_integer(result)),
        ToLeBytes => return Some(matches!(args, [number] if is_integer(number)) && item.scalar()? == Scalar::U8),
        Append => (vec![list, list], list),
    };
    Some(inputs.into_iter().eq(args) && output == result)
}
