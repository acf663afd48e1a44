import Aplomb.Tactic.Inference

/-! `steps` and `invariant`: the tactics that run through a whole body. -/

namespace Aplomb

attribute [step] ensure_spec assume_spec List.index_spec List.update_spec Unsigned.add_spec Unsigned.sub_spec
  Unsigned.mul_spec Signed.add_spec Signed.sub_spec Signed.mul_spec Rule.element_spec List.mapM_safe List.mapM_length
  List.filterMapM_safe List.findSomeM?_safe List.allM_safe List.anyM_safe List.findM?_safe

namespace Tactic
open Lean Meta Elab.Tactic

/-- The invariant that the user gives, and maybe the measure. They are functions of the same slots as the argument. -/
abbrev Annotation := Expr → MetaM (Expr × Option Expr)

def noAnnotation : Annotation := fun trivial => return (trivial, none)

/-- A function, with the names that another gives to its parameters. -/
def renamed : Expr → Expr → Expr
  | .lam own type body kind, .lam name _ rest _ =>
    .lam (if name.hasMacroScopes then own else name) type (renamed body rest) kind
  | function, _ => function

/-- Rewrites the first operation by an equation. -/
def rewriteFirst (goal : MVarId) (focus : Focus) (equation : Expr) : MetaM (MVarId × Focus) := do
  let some (_, _, first) := (← inferType equation).eq? | failure
  let goal ← goal.replaceTargetEq (focus.plug first) (← mkCongrArg (← focus.motive) equation)
  return (goal, { focus with first })

/-- Turns a fold into a loop, whose slots are how many elements it has taken and its state. -/
def asLoop (goal : MVarId) (focus : Focus) : MetaM (MVarId × Focus) := do
  let equation (name : Name) (step items first : Expr) := mkAppM name #[step, items, toExpr 0, first]
  match_expr focus.first with
  | List.foldlM _ _ _ _ step first items => rewriteFirst goal focus (← equation ``Rule.foldlM_drop step items first)
  | List.tryFold _ _ _ items step first => rewriteFirst goal focus (← equation ``Rule.tryFold_drop step items first)
  | _ => return (goal, focus)

/-- Replaces a call of a loop by its body. -/
def unroll (goal : MVarId) (focus : Focus) : MetaM MVarId := do
  let (goal, focus) ← asLoop goal focus
  let .const function levels := focus.first.getAppFn | failure
  let some unfolding ← getUnfoldEqnFor? function | failure
  return (← rewriteFirst goal focus (mkAppN (.const unfolding levels) focus.first.getAppArgs)).1

/-- Unrolls up to `rounds` rounds of each loop. `taken` has a name for each round so far. -/
partial def unroller (rounds : Nat) (mode : Mode) (taken : List Name := []) : Walker where
  mode
  enter mode goal focus := do
    let function := focus.first.getAppFn.constName
    if taken.count function ≥ rounds then return none
    return some { left := ← (unroller rounds mode (function :: taken)).walk [← unroll goal focus] }

/-- Whether the first test of a loop is decided, as it is where the loop counts up to a constant. -/
def isCounted (goal : MVarId) (focus : Focus) : MetaM Bool := withoutModifyingState do
  let some round ← focus? (← (← unroll goal focus).getType) | return false
  let_expr ite _ condition _ _ _ := round.first | return false
  let test := (← normalize condition (← lazyPremises goal)).expr
  return test.isTrue || test.isFalse

mutual

partial def enter (goal : MVarId) (focus : Focus) (annotation : Annotation) : MetaM (List MVarId) := do
  let (goal, focus) ← asLoop goal focus
  let loop ← Loop.of focus.first
  let diverges? ← focus.diverges?
  if (← loop.usesResult) && !(focus.frames.isEmpty && (focus.plug focus.first).isAppOf ``Result.Safe) then
    -- The invariant cannot speak of what comes back. So prove the loop safe by itself, and go on from any result.
    if diverges?.isNone then throwError "`{loop.function}` goes on after it calls itself. State a theorem about it."
    let safe ← mkFreshExprSyntheticOpaqueMVar (← mkAppM ``Result.Safe #[focus.first]) (← goal.getTag)
    let some alone ← focus? (← inferType safe) | return []
    return (← enter safe.mvarId! alone annotation) ++ (← applySpecification goal focus safe)
  let loop ← loop.changing (walker .probe)
  let (given, measure) ← annotation (← loop.ofSlots fun _ => pure (mkConst ``True))
  let loop := { loop with call := renamed loop.call given }
  let invariant ← loop.strengthen (walker .probe) goal given
  let measure ← if measure.isSome || diverges?.isSome then pure measure else loop.measure? (walker .probe) invariant
  loop.induct goal focus invariant measure

/--
It takes a loop only if the invariant that it finds, or a short unrolling, proves all the rest. Else the user can still
give a better one.
-/
partial def walker (mode : Mode) (opensAssumed : MetaM Bool := pure true) : Walker where
  mode
  opensAssumed
  enter mode goal focus := do
    let byInduction : MetaM (Option Progress) := attempt do
      let goals ← enter goal focus noAnnotation
      if mode == .probe then return { next := goals }
      return { left := ← (walker .strict opensAssumed).walk goals }
    if let some progress ← byInduction then return progress
    attempt (limit := some 30000) do
      guard (← pure (mode != .probe) <&&> isCounted goal focus)
      return { left := ← (unroller 17 .strict).walk [goal] }

end

/-- Takes at most three quarters of the heartbeats that are left, so that the proof can go on after it. -/
def withBudget (action : MetaM α) : MetaM α := do
  let spent := (← IO.getNumHeartbeats) - (← readThe Core.Context).initHeartbeats
  withTheReader Core.Context
    (fun it => { it with maxHeartbeats := it.maxHeartbeats - (it.maxHeartbeats - spent) / 4 }) action

/-- The first walk skips each call whose checks are assumed. Only if that leaves a goal does a second look inside. -/
def run (goals : List MVarId) (mode := Mode.lenient) : MetaM (List MVarId) := withBudget do
  let hasSkipped ← IO.mkRef false
  -- What it leaves after a skip is of no use, so it stops there.
  let skipping := { walker mode (do hasSkipped.set true; return false) with givesUp := hasSkipped.get }
  if let some left ← attempt (skipping.walk goals) then return left
  guard (← hasSkipped.get)
  (walker mode).walk goals

/-- Clears the hypothesis about a loop's later rounds, once the goal is past them. -/
def forgetRounds (goal : MVarId) : MetaM MVarId := goal.withContext do
  let target ← instantiateMVars (← goal.getType)
  let mut past := #[]
  for local' in ← getLCtx do
    let isAgain := local'.userName.hasMacroScopes && local'.userName.eraseMacroScopes == `again
    if isAgain && !target.containsFVar local'.fvarId || (← instantiateMVars local'.type).hasAnyFVar past.contains then
      past := past.push local'.fvarId
  goal.tryClearMany past

/-- Makes the goals fit to read. Those that are about a run come first. -/
def present (goals : List MVarId) : MetaM (List MVarId) := do
  let flatten ← Simp.mkContext { failIfUnchanged := false } #[← ({} : SimpTheorems).addConst ``bind_assoc]
  let mut (runs, claims) := (#[], #[])
  for goal in goals do
    if (← goal.withContext do focus? (← goal.getType)).isSome then
      let flat ← attempt (limit := some 1000) (simpTarget goal flatten (mayCloseGoal := false))
      runs := runs.push (← forgetRounds ((flat.bind (·.1)).getD goal))
    else claims := claims.push (← forgetRounds goal)
  return (runs ++ claims).toList

def start (goal : MVarId) : MetaM (List MVarId) := do
  if (← goal.getTag).isAnonymous then goal.setTag `post
  return ((← withBudget (attempt (normalizeAll goal))).getD goal).toList

/--
Runs through the whole body in a goal `run.Meets post`, `run.Yields post`, `run.Safe`, `run.Ensures post` or `run = ok value`.

It splits each `if` and `match`. At a call it applies a hypothesis or a `@[step]` theorem, or else unfolds the function.
At a loop it looks for an invariant. What it cannot prove is left as goals, each named for where it comes from, such as
`condition of checkedAdd` or `f.loop needs an invariant`. `steps unrolling 5` needs no invariant for loops that end
within 5 rounds.
-/
syntax "steps" (ppSpace colGt &"unrolling " num)? : tactic

elab_rules : tactic | `(tactic| steps $[unrolling $rounds]?) => liftMetaTactic fun goal => do
  let goals ← start goal
  present (← match rounds with
    | some rounds => withBudget ((unroller rounds.getNat .lenient).walk goals)
    | none => run goals)

/-- `steps`, which fails at the first thing that it cannot prove. `check --proofs` tries it on goals without a theorem. -/
elab "all_steps" : tactic => liftMetaTactic fun goal => do run (← start goal) .strict

/--
`invariant x y => claim` is `steps`, with `claim` as the invariant of the first loop. The names stand for what changes
in the loop, in the order of its parameters; of an iterator that is its position. Simple bounds are added, and need not
be stated. If the goal needs the loop to end and no measure is found, add `termination_by measure`.
-/
syntax "invariant" (ppSpace colGt Parser.Term.funBinder)* " => " term (colGt " termination_by " term)? : tactic

elab_rules : tactic | `(tactic| invariant $binders* => $claim $[termination_by $measure]?) => do
  let annotation : Annotation := fun trivial => Elab.Term.TermElabM.run' (ctx := { errToSorry := false }) do
    lambdaTelescope trivial fun slots _ => do
      let described ← slots.toList.mapM fun slot => return m!"({slot} : {← inferType slot})"
      unless binders.size = slots.size do
        throwError "`invariant` needs a name for each of these: {MessageData.joinSep described " "}"
    let elaborate (body : Term) (type : Expr) : Elab.TermElabM Expr := do
      let function ← if binders.isEmpty then pure body else `(fun $binders* => $body)
      let type ← lambdaTelescope trivial fun slots _ => mkForallFVars slots type
      instantiateMVars (← Elab.Term.withSynthesize (Elab.Term.elabTermEnsuringType function type))
    return (← elaborate claim (.sort 0), ← measure.mapM (elaborate · Nat.mkType))
  liftMetaTactic fun goal => do
    let reached ← withBudget ({ mode := .lenient, enter := fun _ _ _ => pure none : Walker }.walk (← start goal))
    let atLoop (goal : MVarId) := goal.withContext do
      (← focus? (← goal.getType)).filterM (isLoop ·.first)
    let some (goal, focus) ← reached.findSomeM? fun goal => return (← atLoop goal).map (goal, ·)
      | throwError "`invariant` reaches no loop. It stops at{indentD (Elab.goalsToMessageData reached)}"
    goal.setTag `post
    let inside ← goal.withContext (enter goal focus annotation)
    present ((← run inside) ++ reached.erase goal)

end Tactic
end Aplomb
