import Aplomb.Tactic.Inference

/-! `steps` and `invariant`: the tactics that run through a whole body. -/

namespace Aplomb

attribute [step] ensure_spec List.index_spec List.update_spec Unsigned.add_spec Unsigned.sub_spec Unsigned.mul_spec
  Signed.add_spec Signed.sub_spec Signed.mul_spec

namespace Tactic
open Lean Meta Elab.Tactic

/-- What the user says of a loop, as functions of its slots: the invariant, and maybe the measure. -/
abbrev Annotation := Array Expr → MetaM (Expr × Option Expr)

def noAnnotation : Annotation := fun slots => return (← mkLambdaFVars slots (mkConst ``True), none)

/-- The slots of a fold are how many elements it has taken, and its state. -/
def enterFold (goal : MVarId) (focus : Focus) (annotation : Annotation) : MetaM (List MVarId) := do
  let_expr List.foldlM _ _ state item step first items := focus.first | throwError "this is no fold"
  let (invariant, _) ← withLocalDeclsDND #[(`position, Nat.mkType), (`state, state)] annotation
  let rule := lemma ``Rule.fold #[item, state, ← focus.motive, step, first, items, invariant]
  let [entry, round, exit] ← refineWith goal rule 3 | return []
  entry.setTag `entry
  let (_, round) ← round.intro (← mkFreshUserName `again)
  return [entry] ++ (← introduce round 7).toList ++ (← introduceValue exit focus).toList

mutual

partial def enter (goal : MVarId) (focus : Focus) (annotation : Annotation) : MetaM (List MVarId) := do
  if focus.first.isAppOf ``List.foldlM then return ← enterFold goal focus annotation
  let loop ← Loop.of focus.first
  let diverges? ← focus.diverges?
  if (← loop.usesResult) && !(focus.frames.isEmpty && (focus.plug focus.first).isAppOf ``Result.Safe) then
    -- The invariant cannot speak of what comes back. So prove the loop safe by itself, and go on from any result.
    if diverges?.isNone then throwError "`{loop.function}` goes on after it calls itself. State a theorem about it."
    let safe ← mkFreshExprSyntheticOpaqueMVar (← mkAppM ``Result.Safe #[focus.first]) (← goal.getTag)
    let some alone ← focus? (← inferType safe) | return []
    return (← enter safe.mvarId! alone annotation) ++ (← applySpecification goal focus safe)
  let loop ← loop.changing (walker .probe)
  let (given, measure) ← loop.withSlots annotation
  let invariant ← loop.strengthen (walker .probe) goal given
  let measure ← if measure.isSome || diverges?.isSome then pure measure else loop.measure? (walker .probe) invariant
  loop.induct goal focus invariant measure

/-- It takes a loop only if the invariant that it finds proves all the rest. Else the user can still give a better one. -/
partial def walker (mode : Mode) (opensAssumed : MetaM Bool := pure true) : Walker where
  mode
  opensAssumed
  enter mode goal focus := attempt do
    let goals ← enter goal focus noAnnotation
    if mode == .probe then return goals else (walker .strict opensAssumed).walk goals

end

/-- Takes at most three quarters of the heartbeats that are left, so that the proof can go on after it. -/
def withBudget (action : MetaM α) : MetaM α := do
  let spent := (← IO.getNumHeartbeats) - (← readThe Core.Context).initHeartbeats
  withTheReader Core.Context (fun it => { it with maxHeartbeats := it.maxHeartbeats - (it.maxHeartbeats - spent) / 4 }) action

/-- The first walk skips each call whose checks are assumed. Only if that leaves a goal does a second look inside. -/
def run (goals : List MVarId) : MetaM (List MVarId) := withBudget do
  let (before, hasSkipped) := (← saveState, ← IO.mkRef false)
  let left ← (walker .lenient (do hasSkipped.set true; return false)).walk goals
  if left.isEmpty || !(← hasSkipped.get) then return left
  before.restore
  (walker .lenient).walk goals

/-- Makes the goals fit to read. Those that are about a run come first. -/
def present (goals : List MVarId) : MetaM (List MVarId) := do
  let mut (runs, claims) := ([], [])
  for goal in goals do
    let isRun ← goal.withContext do return (← focus? (← goal.getType)).isSome
    let tidied ← attempt (limit := some 1000) <| goal.withContext do
      let mut goal := goal
      if isRun then
        let context ← Simp.mkContext { failIfUnchanged := false } #[← ({} : SimpTheorems).addConst ``bind_assoc]
        return (← simpTarget goal context (mayCloseGoal := false)).1.getD goal
      for declaration in (← getLCtx).decls.toList.reduceOption.reverse do
        let isAgain (it : LocalDecl) := it.userName.hasMacroScopes && it.userName.eraseMacroScopes == `again
        let lctx ← getLCtx
        if isAgain declaration || declaration.type.hasAnyFVar (fun it => (lctx.find? it).any isAgain) then
          goal ← goal.tryClear declaration.fvarId
      return goal
    if isRun then runs := runs ++ [tidied.getD goal] else claims := claims ++ [tidied.getD goal]
  return runs ++ claims

def start (goal : MVarId) : MetaM (List MVarId) := do
  if (← goal.getTag).isAnonymous then goal.setTag `post
  return ((← withBudget (attempt (normalizeAll goal))).getD goal).toList

/--
Runs through the whole body in a goal `run.Meets post`, `run.Safe`, `run.Ensures post` or `run = ok value`.

It splits each `if` and `match`. At a call it applies a hypothesis or a `@[step]` theorem, or else unfolds the function.
At a loop it looks for an invariant. What it cannot prove is left as goals, each named for where it comes from, such as
`condition of checkedAdd` or `f.loop needs an invariant`.
-/
elab "steps" : tactic => liftMetaTactic fun goal => do present (← run (← start goal))

/--
`invariant x y => claim` is `steps`, with `claim` as the invariant of the first loop. The names stand for what changes in
the loop, in the order of its parameters; of an iterator that is its position. Simple bounds are added, and need not be
stated. If the goal needs the loop to end and no measure is found, add `termination_by measure`.
-/
syntax "invariant" (ppSpace colGt Parser.Term.funBinder)* " => " term (colGt " termination_by " term)? : tactic

elab_rules : tactic | `(tactic| invariant $binders* => $claim $[termination_by $measure]?) => do
  let annotation : Annotation := fun slots => Elab.Term.TermElabM.run' (ctx := { errToSorry := false }) do
    unless binders.size = slots.size do
      let described ← slots.toList.mapM fun slot => return m!"({slot} : {← inferType slot})"
      throwError "`invariant` needs a name for each of these: {MessageData.joinSep described " "}"
    let elaborate (body : Term) (type : Expr) : Elab.TermElabM Expr := do
      let function ← if binders.isEmpty then pure body else `(fun $binders* => $body)
      instantiateMVars (← Elab.Term.withSynthesize (Elab.Term.elabTermEnsuringType function (← mkForallFVars slots type)))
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
