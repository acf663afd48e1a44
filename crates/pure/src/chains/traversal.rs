//! Replaces a loop around a step by a traversal of the iterator's list.
//!
//! What the loop does with an item becomes a function, which ends either by going round *again* or by *leaving* early. The
//! traversal is the plainest one that can say so:
//!
//! | | Never leaves | May leave |
//! | --- | --- | --- |
//! | No state | `Fold` of `()` | `All`, `Any`, `Find`, `FindMap` |
//! | A list that only grows | `Map`, `Filter`, `FilterMap` | `TryFold` |
//! | Other state | `Fold` | `TryFold` |

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop, taken apart.
struct Stepping {
    label: Label,
    /// The call that gives the items.
    listing: (Op, Atom),
    /// The parameters but the iterator, and their first values.
    state: Vec<Var>,
    firsts: Vec<Atom>,
    item: Var,
    /// Rust's `Option`.
    option: DataId,
    /// What it does with an item. A jump to `label` passes the state alone, and a `Return` marks where it leaves.
    round: Block,
    /// What it does once the items have run out.
    ending: Block,
    /// What it does on leaving early, and the variables of the round that this uses.
    exit: Option<(Block, Vec<Var>)>,
}

/// Replaces an innermost loop, if there is one that can be.
pub fn replace_a_loop(module: &Module, function: &mut Function, flow: DataId) -> bool {
    let Function { body: Some(body), vars, .. } = function else { return false };
    let mut is_done = false;
    body.walk_mut(&mut |block| {
        if !is_done && let Some(stepping) = Stepping::of(module, vars, &block.end) {
            block.continue_with(Builder { module, vars, flow, code: Block::default() }.traverse(stepping));
            is_done = true;
        }
    });
    is_done
}

impl Stepping {
    fn of(module: &Module, vars: &Vars, whole: &End) -> Option<Stepping> {
        let End::Loop { label, params, args, body } = whole else { return None };
        let End::Match { value: Atom::Var(next), arms, otherwise: None } = &body.end else { return None };
        let [(Pattern::Variant(0, _), ending), (Pattern::Variant(1, item), round)] = &arms[..] else { return None };
        let (&Type::Data(option, _), &[item]) = (&vars[*next].ty, &item[..]) else { return None };

        // `result = step(iterator); next = result.0; rest = result.1`, among bindings that cannot fail.
        let mut step: Option<(Var, Op, Var)> = None;
        let (mut has_next, mut rest, mut common) = (false, None, Vec::new());
        for (var, expr) in &body.lets {
            let is_result = |args: &[Atom]| matches!(step, Some((result, ..)) if args == [Atom::Var(result)]);
            match expr {
                Expr::Op(Op::Call(callee, types), args) if step.is_none() && module.steps.contains_key(callee) => {
                    step = Some((*var, Op::Call(module.steps[callee], types.clone()), args.last()?.var()?));
                }
                Expr::Op(Op::Field(0), args) if is_result(args) && var == next => has_next = true,
                Expr::Op(Op::Field(1), args) if is_result(args) => rest = Some(*var),
                Expr::Op(..) if module.effect_of(vars, expr) == Effect::None => common.push((*var, expr.clone())),
                _ => return None,
            }
        }
        let ((result, listing, iterator), rest) = step.zip(rest).filter(|_| has_next)?;
        let position = params.iter().position(|&param| param == iterator)?;
        let with_next = |variant: u32, fields: Vec<Atom>, block: &Block| Block {
            lets: [&[(*next, Expr::Op(Op::Construct(variant), fields))], &common[..], &block.lets].concat(),
            end: block.end.clone(),
        };
        let (mut round, ending) = (with_next(1, vec![item.into()], round), with_next(0, Vec::new(), ending));

        // The iterator goes from step to step, and nowhere else.
        let mut is_passed_on = !ending.jumps_to(*label);
        round.for_each_leaf_mut(&mut |leaf| match &mut leaf.end {
            End::Jump(target, args) if target == label => is_passed_on &= args.remove(position) == rest.into(),
            _ => {}
        });
        let is_seen = |block: &Block| [iterator, rest, result].iter().any(|var| block.free_vars().contains(var));
        if !is_passed_on || is_seen(&round) || is_seen(&ending) {
            return None;
        }

        let mut bound: FxHashSet<Var> = params.iter().copied().chain([item]).collect();
        round.walk(&mut |block| bound.extend(block.binders()));
        let mut exits = Vec::new();
        let matched = [(*next, Expr::Op(Op::Construct(1), vec![item.into()]))];
        take_exits(&mut round, &mut FxHashSet::from_iter([*label]), &matched, &mut exits)?;
        let exit = exits.pop().map(|exit| {
            let used = exit.free_vars().into_iter().filter(|var| bound.contains(var)).collect();
            (exit, used)
        });
        let (mut state, mut firsts) = (params.clone(), args.clone());
        state.remove(position);
        let listing = (listing, firsts.remove(position));
        exits.is_empty().then_some(Stepping {
            label: *label,
            listing,
            state,
            firsts,
            item,
            option,
            round,
            ending,
            exit,
        })
    }

    /// If the state is one list, and a round only appends at most one item to it: that item, for each new list.
    fn appended(&self) -> Option<FxHashMap<Atom, Atom>> {
        let [list] = self.state[..] else { return None };
        let (uses, mut singles, mut appended) = (self.round.use_counts(), FxHashMap::default(), FxHashMap::default());
        self.round.for_each_op(|var, op, args| match (op, args) {
            (Op::List(ListOp::Literal), &[item]) => {
                singles.insert(Atom::Var(var), item);
            }
            (Op::List(ListOp::Append), [front, back]) if *front == list.into() && uses.get(&var) == Some(&1) => {
                appended.extend(singles.get(back).map(|&item| (Atom::Var(var), item)));
            }
            _ => {}
        });
        let passed = self.passed();
        let only_grows = passed.iter().all(|it| *it == list.into() || appended.contains_key(it));
        (only_grows && !appended.is_empty() && uses.get(&list) == Some(&passed.len())).then_some(appended)
    }

    /// All that the rounds pass on.
    fn passed(&self) -> Vec<Atom> {
        let mut passed = Vec::new();
        self.round.for_each_leaf(&mut |leaf| match &leaf.end {
            End::Jump(target, args) if *target == self.label => passed.extend(args),
            _ => {}
        });
        passed
    }

    /// Whether it leaves where a condition is false, as `all` does.
    fn leaves_unless(&self) -> bool {
        let mut found = false;
        self.round.walk(&mut |block| {
            let End::Match { arms, .. } = &block.end else { return };
            found |=
                arms.iter().any(|(case, arm)| *case == Pattern::Scalars(vec![0]) && matches!(arm.end, End::Return(_)));
        });
        found
    }
}

/// Cuts out the code from which no way leads back to the loop's head, unless all it does is fail. `staying` has the
/// labels inside the loop. `None` if another loop is there.
///
/// `matched` builds each enum that was taken apart on the way here. An exit does that itself, and so needs only the fields.
fn take_exits(
    block: &mut Block,
    staying: &mut FxHashSet<Label>,
    matched: &[(Var, Expr)],
    exits: &mut Vec<Block>,
) -> Option<()> {
    if !block.reaches(staying) {
        let mut only_fails = true;
        block.for_each_leaf(&mut |leaf| only_fails &= matches!(leaf.end, End::Fail(_)));
        if !only_fails {
            let mut exit = std::mem::replace(block, End::Return(Atom::Unit).into());
            let used = exit.free_vars();
            exit.lets.splice(..0, matched.iter().filter(|(var, _)| used.contains(var)).cloned());
            exits.push(exit);
        }
        return Some(());
    }
    match &mut block.end {
        End::Loop { .. } => return None,
        End::Join { label, .. } => {
            staying.insert(*label);
        }
        End::Match { value: Atom::Var(subject), arms, otherwise: None } => {
            return arms.iter_mut().try_for_each(|(pattern, arm)| {
                let mut matched = matched.to_vec();
                if let Pattern::Variant(variant, fields) = pattern {
                    matched.push((
                        *subject,
                        Expr::Op(Op::Construct(*variant), fields.iter().map(|&it| it.into()).collect()),
                    ));
                }
                take_exits(arm, staying, &matched, exits)
            });
        }
        _ => {}
    }
    block.end.blocks_mut().into_iter().try_for_each(|inner| take_exits(inner, staying, matched, exits))
}

/// How a round ends.
enum Ending {
    Again(Vec<Atom>),
    Leave,
}

/// Writes the code that takes a loop's place. The round and the code after it both bind the loop's variables, until the
/// simplifier gives each its own.
struct Builder<'a> {
    module: &'a Module,
    vars: &'a mut Vars,
    flow: DataId,
    code: Block,
}

impl Builder<'_> {
    fn tuple_type(&self, parts: &[Var]) -> Type {
        Type::tuple(parts.iter().map(|&part| self.vars[part].ty.clone()).collect())
    }

    /// A new variable, which `block` takes apart into `parts`.
    fn whole(&mut self, parts: &[Var], block: &mut Block) -> Var {
        let whole = self.vars.push(VarDecl { ty: self.tuple_type(parts), name: None });
        let part = |(index, &part): (u32, &Var)| match parts.len() {
            1 => (part, Expr::Atom(whole.into())),
            _ => (part, Expr::Op(Op::Field(index), vec![whole.into()])),
        };
        block.lets.splice(..0, (0..).zip(parts).map(part));
        whole
    }

    /// Binds the traversal, whose function is the round with what `give` makes of each ending.
    fn emit(
        &mut self,
        stepping: &Stepping,
        traversal: Traversal,
        [given, result]: [&Type; 2],
        mut give: impl FnMut(&mut Block, &mut Vars, Ending) -> Atom,
    ) -> Atom {
        let mut round = stepping.round.clone();
        round.for_each_leaf_mut(&mut |leaf| {
            let ending = match &leaf.end {
                End::Jump(target, args) if *target == stepping.label => Ending::Again(args.clone()),
                End::Return(_) => Ending::Leave,
                _ => return,
            };
            leaf.end = End::Return(give(leaf, self.vars, ending));
        });
        let (call, iterator) = stepping.listing.clone();
        let list = Type::list(self.vars[stepping.item].ty.clone());
        let (mut params, mut args) = (vec![stepping.item], vec![self.code.bind(self.vars, list, call, vec![iterator])]);
        if let Traversal::Fold | Traversal::TryFold = traversal {
            params.insert(0, self.whole(&stepping.state, &mut round));
            args.push(self.code.tuple(self.vars, stepping.firsts.clone()));
        }
        let fallible = traversal == Traversal::TryFold || self.may_fail(&round);
        let inputs = params.iter().map(|&param| self.vars[param].ty.clone()).collect();
        let function = self.vars.push(VarDecl { ty: Type::function(inputs, given.clone(), fallible), name: None });
        self.code.lets.push((function, Expr::Lambda(params, Box::new(round))));
        args.insert(0, function.into());
        self.code.bind(self.vars, result.clone(), Op::Traverse(traversal), args)
    }

    fn may_fail(&self, block: &Block) -> bool {
        self.module.effect_of_block(self.vars, block) != Effect::None
    }

    fn traverse(mut self, mut stepping: Stepping) -> Block {
        let mut ending = std::mem::take(&mut stepping.ending);
        let rest = match stepping.exit.take() {
            Some((exit, used)) => self.search(&stepping, ending, exit, &used),
            None => {
                let last = match stepping.appended() {
                    Some(appended) => self.collect(&stepping, &appended),
                    None => {
                        let state = self.tuple_type(&stepping.state);
                        self.emit(&stepping, Traversal::Fold, [&state; 2], |leaf, vars, ending| match ending {
                            Ending::Again(state) => leaf.tuple(vars, state),
                            Ending::Leave => Atom::Unit,
                        })
                    }
                };
                let state = self.whole(&stepping.state, &mut ending);
                self.code.lets.push((state, Expr::Atom(last)));
                ending
            }
        };
        self.code.continue_with(rest);
        self.code
    }

    /// The final list of a loop that only appends.
    fn collect(&mut self, stepping: &Stepping, appended: &FxHashMap<Atom, Atom>) -> Atom {
        let list = self.tuple_type(&stepping.state);
        let element = list.element().cloned().unwrap_or(Type::Never);
        let new =
            |ending: Ending| if let Ending::Again(state) = ending { appended.get(&state[0]).copied() } else { None };
        let items = if stepping.passed().iter().all(|it| appended.contains_key(it)) {
            self.emit(stepping, Traversal::Map, [&element, &list], |_, _, ending| new(ending).unwrap_or(Atom::Unit))
        } else if appended.values().all(|&it| it == stepping.item.into()) && !self.may_fail(&stepping.round) {
            self.emit(stepping, Traversal::Filter, [&Type::BOOL, &list], |_, _, it| Atom::boolean(new(it).is_some()))
        } else {
            let option = Type::Data(stepping.option, [element].into());
            self.emit(stepping, Traversal::FilterMap, [&option, &list], |leaf, vars, ending| {
                let item = new(ending);
                leaf.bind(vars, option.clone(), Op::Construct(item.is_some().into()), Vec::from_iter(item))
            })
        };
        self.code.bind(self.vars, list, Op::List(ListOp::Append), vec![stepping.firsts[0], items])
    }

    /// For a loop that may leave early, to `exit`, which needs the variables `used`. Returns the code after the traversal.
    fn search(&mut self, stepping: &Stepping, mut ending: Block, mut exit: Block, used: &[Var]) -> Block {
        let leaves = |ending: Ending| matches!(ending, Ending::Leave);
        if stepping.state.is_empty() && used.is_empty() {
            let is_all = stepping.leaves_unless();
            let traversal = if is_all { Traversal::All } else { Traversal::Any };
            let holds =
                self.emit(stepping, traversal, [&Type::BOOL; 2], |_, _, it| Atom::boolean(leaves(it) != is_all));
            return if is_all { End::branch(holds, ending, exit) } else { End::branch(holds, exit, ending) }.into();
        }
        let (traversal, result, state) = if stepping.state.is_empty() {
            let traversal = if used == [stepping.item] { Traversal::Find } else { Traversal::FindMap };
            (traversal, Type::Data(stepping.option, [self.tuple_type(used)].into()), Vec::new())
        } else {
            let flow = Type::Data(self.flow, [self.tuple_type(&stepping.state), self.tuple_type(used)].into());
            (Traversal::TryFold, flow, vec![self.whole(&stepping.state, &mut ending)])
        };
        let value = if traversal == Traversal::Find {
            self.emit(stepping, traversal, [&Type::BOOL, &result], |_, _, it| Atom::boolean(leaves(it)))
        } else {
            self.emit(stepping, traversal, [&result; 2], |leaf, vars, ending| {
                let (variant, fields) = match ending {
                    Ending::Again(_) if state.is_empty() => (0, Vec::new()),
                    Ending::Again(state) => (0, vec![leaf.tuple(vars, state)]),
                    Ending::Leave => (1, vec![leaf.tuple(vars, used.iter().map(|&var| var.into()).collect())]),
                };
                leaf.bind(vars, result.clone(), Op::Construct(variant), fields)
            })
        };
        let found = vec![self.whole(used, &mut exit)];
        let arms = vec![(Pattern::Variant(0, state), ending), (Pattern::Variant(1, found), exit)];
        End::Match { value, arms, otherwise: None }.into()
    }
}

/// Last touches: the models' names give way to plain ones, and a choice that only rebuilds its enum is that enum.
pub fn tidy(function: &mut Function) {
    let Function { body: Some(body), vars, path, .. } = function else { return };
    // Only the package's names outlast inlining.
    path.is_own = true;
    vars.iter_mut().for_each(|var| var.name = None);
    let mut steps = FxHashSet::default();
    body.for_each_op(|_, op, args| steps.extend(args.first().copied().filter(|_| matches!(op, Op::Traverse(_)))));
    body.walk_mut(&mut |block| {
        for (var, expr) in block.lets.iter().filter(|(var, _)| steps.contains(&Atom::Var(*var))) {
            let Expr::Lambda(params, _) = expr else { continue };
            vars[*var].name = Some("step".into());
            for (&param, name) in params.iter().rev().zip(["item", "state"]) {
                vars[param].name = Some(name.into());
            }
        }
        let End::Match { value, arms, otherwise: None } = &block.end else { return };
        let rebuilds = |(pattern, arm): &(Pattern, Block)| match (pattern, &arm.lets[..], &arm.end) {
            (_, [], End::Return(returned)) => returned == value,
            (Pattern::Variant(variant, fields), [(var, Expr::Op(Op::Construct(own), args))], End::Return(returned)) => {
                (own, *returned, &vars[*var].ty) == (variant, Atom::Var(*var), &type_of(vars, *value))
                    && args.iter().map(|arg| arg.var()).eq(fields.iter().copied().map(Some))
            }
            _ => false,
        };
        if !arms.is_empty() && arms.iter().all(rebuilds) {
            block.end = End::Return(*value);
        }
    });
}
