import Aplomb.Tactic.Focus
import Lean.Elab.PreDefinition.PartialFixpoint.Eqns
import Lean.Meta.Tactic.Split

/-!
Symbolic execution: takes the first operation of a goal, over and over, along every path.

On `(do let n ← a +? 1; if n < 9 then v.index n else ok 0).Safe` it applies `add_spec`, proves `a.val + 1 < 2 ^ 64` or
leaves that, and assumes `n.val = a.val + 1`. It splits the `if`. One path applies `index_spec`, and both end at `ok`.
-/

namespace Aplomb.Tactic
open Lean Meta

inductive Mode where
  /-- Leaves what it cannot prove. -/
  | lenient
  /-- Fails at the first thing that it cannot prove. -/
  | strict
  /-- Proves nothing, and leaves only the `Questions` that it meets. -/
  | probe
  deriving BEq, Inhabited

/-- The goals that are left, and those that are still to be walked. -/
structure Progress where
  left : List MVarId := []
  next : List MVarId := []

structure Walker where
  mode : Mode
  /-- Takes a goal that is at a loop into the loop's body, if it can. -/
  enter : Mode → MVarId → Focus → MetaM (Option Progress)
  /-- Whether to look into a call whose checks are all assumed. -/
  opensAssumed : MetaM Bool := pure true
  /-- Whether to fail at the next goal that is left, as a `strict` walk always does. -/
  givesUp : MetaM Bool := pure false
  deriving Inhabited

def isLoop (run : Expr) : MetaM Bool :=
  return run.isAppOf ``List.foldlM || run.isAppOf ``List.tryFold ||
    (Elab.PartialFixpoint.eqnInfoExt.find? (← getEnv) run.getAppFn.constName).isSome

def operationName (run : Expr) : MetaM String :=
  match run.getAppFn with
  | .const name _ => return toString (name.replacePrefix `Aplomb .anonymous)
  | .fvar variable' => return toString (← variable'.getUserName).eraseMacroScopes
  | _ => return toString (← ppExpr run)

/-- The hypotheses, then the `@[step]` theorems, that are about the function that `run` calls. -/
def specificationsOf (run : Expr) : MetaM (List Expr) := do
  let isAbout (hypothesis : Expr) :=
    return (← subjectOf? (← instantiateMVars (← inferType hypothesis))) == some run.getAppFn
  let registered := (specifications.getState (← getEnv)).getD run.getAppFn.constName []
  return (← (← localProofs).filterM isAbout).toList.reverse ++ (← registered.mapM mkConstWithFreshMVarLevels)

/-- A theorem, with its variables chosen so that its conclusion `fits`, and its premises as goals. -/
def instantiate? (theorem' : Expr) (fits : Expr → MetaM Bool) : MetaM (Option (Expr × List MVarId)) := attempt do
  let (variables, kinds, conclusion) ← forallMetaTelescope (← inferType theorem')
  guard (← withTransparency .instances (fits conclusion.cleanupAnnotations.headBeta))
  let mut premises := []
  for unknown in variables, kind in kinds do
    let unknown := unknown.mvarId!
    if ← unknown.isAssigned then continue
    let type ← instantiateMVars (← unknown.getType)
    if kind.isInstImplicit then unknown.assign (← synthInstance type)
    -- A premise may tell a variable that the code does not.
    else if ← isProp type then unless ← pure type.hasExprMVar <&&> withReducible unknown.assumptionCore do
      premises := premises ++ [unknown]
  for unknown in variables do
    guard (premises.contains unknown.mvarId! || !(← instantiateMVars unknown).hasExprMVar)
  premises.forM (·.setKind .syntheticOpaque)
  return (← instantiateMVars (mkAppN theorem' variables), premises)

/-- A theorem as a statement about `run`. -/
def specify? (theorem' run : Expr) : MetaM (Option (Expr × List MVarId)) := instantiate? theorem' fun conclusion => do
  let some position ← runPosition? conclusion | return false
  isDefEq (conclusion.getArg! position) run

/-- The names that the code gives to a value, or to the parts of a tuple. -/
def valueNames (next : Option Expr) : MetaM (List Name) := do
  let some (.lam name _ body _) := next | return [`result]
  let some matcher ← matchMatcherApp? body | return [name]
  match matcher.discrs, matcher.alts, matcher.altNumParams with
  | #[.bvar 0], #[arm], #[count] =>
    return (List.range count).map fun position => (position.repeat Expr.bindingBody! arm).bindingName!
  | _, _, _ => return [name]

def nameVariable (goal : MVarId) (variable' : FVarId) (name : Name) : MetaM MVarId := goal.withContext do
  let name := name.eraseMacroScopes
  goal.rename variable' (((← getLCtx).erase variable').getUnusedName (if name.isInternal then `result else name))

/-- Takes a tuple apart, and names its parts. -/
partial def destructure (goal : MVarId) (value : FVarId) (names : List Name) : MetaM MVarId := goal.withContext do
  let type ← whnfR (← value.getType)
  unless type.isAppOf ``Prod || type.isAppOf ``PUnit do return ← nameVariable goal value (names.headD `result)
  let #[case] ← goal.cases value | return goal
  let #[first, rest] := case.fields | return case.mvarId
  destructure (← nameVariable case.mvarId first.fvarId! (names.headD `result)) rest.fvarId!
    (if names.length > 1 then names.tail else names)

/--
Introduces the value of an operation, and the next `count` facts. A value that is given by an equation is replaced.
-/
def introduceValue (goal : MVarId) (focus : Focus) (count := 1) : MetaM (Option MVarId) := do
  let (value, goal) ← goal.intro `value
  let (facts, goal) ← goal.introN count
  for fact in facts do
    let statement ← goal.withContext do whnfCore (← fact.getType)
    unless statement.eq?.any (·.2.1 == .fvar value) do continue
    if let some (_, goal) ← attempt do substCore (← goal.replaceLocalDeclDefEq fact statement) fact then return goal
  let (_, goal) ← goal.revert facts
  introduce (← destructure goal value (← valueNames focus.next?)) count

/-- Normalizes and names whatever is new since `before`. -/
def tidy (before : LocalContext) (goal : MVarId) : MetaM (Option MVarId) := do
  let mut goal := goal
  for new in (← goal.getDecl).lctx do
    if before.contains new.fvarId || new.isImplementationDetail then continue
    if ← goal.withContext (isProp new.type) then
      let some next ← normalizeHypothesis goal new.fvarId | return none
      goal := next
    else if new.userName.hasMacroScopes then goal ← nameVariable goal new.fvarId new.userName
  return goal

/-- The body of a call, unless the function is recursive, or Lean's own. -/
def body? (call : Expr) : MetaM (Option Expr) := do
  let .const function _ := call.getAppFn | return none
  if call.isAppOfArity ``Pure.pure 4 then return ← mkAppM ``Result.ok #[call.appArg!]
  if let some projection ← getProjectionFnInfo? function then
    let arguments := call.getAppArgs
    let some record := arguments[projection.numParams]? | return none
    return (← project? record projection.i).map (·.beta arguments[projection.numParams + 1:])
  if (← findModuleOf? function).any (·.getRoot == `Init) || (← isRecursiveDefinition function) then return none
  unfoldDefinition? call

def grind (goal : MVarId) : MetaM Unit := goal.withContext do
  let (left, _) ← Elab.runTactic goal (← `(tactic| grind)) { errToSorry := false }
  guard left.isEmpty

/-- Leaves a goal, with the reason as its name, unless no run gets there. -/
def Walker.stuck (walker : Walker) (goal : MVarId) (reason : String) : MetaM Progress := do
  if walker.mode == .probe then return {}
  if (← attempt (do closeByArithmetic (← goal.exfalso))).isSome then return {}
  goal.setTag (.mkSimple reason)
  return { left := [goal] }

/-- Proves a goal that is not about a run, conjunct by conjunct. -/
partial def Walker.conclude (walker : Walker) (goal : MVarId) : MetaM Progress := goal.withContext do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations.headBeta
  if walker.mode == .probe then return { left := if target.isAppOf ``Rule.Questions then [goal] else [] }
  if ← withReducible goal.assumptionCore then return {}
  if let some (left, right) := target.and? then
    return { next := ← refineWith goal (lemma ``And.intro #[left, right]) 2 }
  if target.isForall then return { next := (← introduce goal).toList }
  let premises ← lazyPremises goal
  let result ← normalize target premises
  let goal ← applySimpResultToTarget goal target result
  if result.expr.isAppOf ``And || result.expr.isForall then return { next := [goal] }
  if (← attempt (closeNormalized goal premises)).isSome then return {}
  if (← attempt (grind goal) (limit := some 8000)).isSome then return {}
  return { left := [goal] }

/-- The `Ensures` theorems about a run whose conditions hold. -/
def ensuredOf (run : Expr) : MetaM (Array Expr) := do
  let mut ensured := #[]
  for theorem' in ← specificationsOf run do
    let saved ← saveState
    let some (spec, premises) ← specify? theorem' run | continue
    let isUsable ← pure ((← inferType spec).cleanupAnnotations.isAppOf ``Result.Ensures) <&&>
      premises.allM fun it => return (← attempt (it.assumption <|> closeByArithmetic it)).isSome
    if isUsable then ensured := ensured.push spec else saved.restore
  return ensured

/-- Goes on after an operation that need not return. `rule` lacks the goal for the case that it does. -/
def afterPartial (goal : MVarId) (focus : Focus) (rule : Expr) : MetaM (List MVarId) := do
  let [rest] ← refineWith goal rule 1 | return []
  let ensured ← ensuredOf focus.first
  let (#[value, returns], rest) ← rest.introN 2 | return []
  let facts ← rest.withContext <| ensured.mapM fun spec => do
    let fact := mkApp2 spec (.fvar value) (.fvar returns)
    return { userName := `h, type := (← inferType fact).headBeta, value := fact : Hypothesis }
  let (added, rest) ← rest.assertHypotheses facts
  let (_, rest) ← rest.revert (#[value, returns] ++ added) (preserveOrder := true)
  return (← introduceValue rest focus (1 + added.size)).toList

/-- Takes the first operation by a statement about it. Fails if that says too little for this goal. -/
def applySpecification (goal : MVarId) (focus : Focus) (spec : Expr) : MetaM (List MVarId) := do
  let (type, motive) := (← focus.valueType, ← focus.motive)
  let statement := (← instantiateMVars (← inferType spec)).cleanupAnnotations.headBeta
  match_expr statement with
  | Result.Meets _ _ post =>
    (← refineWith goal (lemma ``Rule.meets #[type, motive, focus.first, post, spec]) 1).filterMapM
      (introduceValue · focus)
  | Result.Yields _ _ post =>
    let some diverges ← focus.diverges? | failure
    (← refineWith goal (lemma ``Rule.yields #[type, motive, focus.first, post, spec, diverges]) 1).filterMapM
      (introduceValue · focus)
  | Result.Safe _ _ =>
    let some diverges ← focus.diverges? | failure
    afterPartial goal focus (lemma ``Rule.safe #[type, motive, focus.first, spec, diverges])
  | Eq _ _ result =>
    guard (result.isAppOfArity ``Result.ok 2)
    refineWith goal (lemma ``Rule.equals #[type, motive, focus.first, result.appArg!, spec]) 1
  | _ => failure

/-- Closes the goal if arithmetic refutes its last hypothesis. -/
def isFeasible (goal : MVarId) : MetaM Bool := goal.withContext do
  let premises ← Premises.gather
  let some last := premises.all.back? | return true
  let some refutation ← premises.search? (mkConst ``False) (about := last.statement) | return true
  goal.assign (← mkFalseElim (← goal.getType) refutation)
  return false

/-- Takes an operation that is `ok`, `fail`, `diverge`, an `if` or a `match`. -/
def control? (goal : MVarId) (focus : Focus) : MetaM (Option (List MVarId)) := do
  let finish (statement : Expr) : MetaM (List MVarId) := do
    let result ← meaning statement
    guard (result.expr != statement)
    return [← applySimpResultToTarget (← goal.replaceTargetDefEq statement) statement result]
  match_expr focus.first with
  | Result.ok type value =>
    let frame :: frames := focus.frames | finish (focus.claim focus.first)
    let outer := { focus with first := frame, frames }
    if frame.isAppOf ``Result.assumed then return some [← goal.replaceTargetDefEq (outer.plug focus.first)]
    refineWith goal (lemma ``Rule.returned #[← outer.valueType, type, ← outer.motive, value, frame.appArg!]) 1
  | Result.fail _ cause =>
    goal.setTag (.mkSimple s!"fail {← ppExpr cause}")
    finish (← focus.stopped focus.first)
  | Result.diverge _ => finish (← focus.stopped focus.first)
  | ite _ condition decide yes no =>
    let arms ← refineWith goal (lemma ``Rule.branch #[← focus.valueType, ← focus.motive, condition, decide, yes, no]) 2
    (← arms.filterMapM (introduce · 1)).filterM isFeasible
  | _ =>
    unless ← isMatcherApp focus.first do return none
    let arms ← Split.splitMatch (← goal.replaceTargetDefEq (focus.plug focus.first)) focus.first
    let tag ← goal.getTag
    arms.forM (·.setTag tag)
    arms.filterMapM (tidy (← getLCtx))

mutual

/-- Takes a call by the first theorem whose conditions hold. Failing that, the conditions of the first are left. -/
partial def Walker.bySpecification? (walker : Walker) (goal : MVarId) (focus : Focus) (mayFail : Bool) :
    MetaM (Option Progress) := do
  let theorems ← specificationsOf focus.first
  let apply (mode : Mode) (theorem' : Expr) : MetaM (Option Progress) := attempt do
    let some (spec, premises) ← specify? theorem' focus.first | failure
    let next ← applySpecification goal focus spec
    let name ← operationName focus.first
    premises.forM (·.setTag (.mkSimple s!"condition of {name}"))
    return { next, left := ← { walker with mode }.walk premises }
  if walker.mode != .probe && (mayFail || theorems.length > 1) then
    if let some progress ← theorems.findSomeM? (apply .strict) then return progress
  if mayFail then return none
  theorems.findSomeM? (apply (if walker.mode == .probe then .probe else .lenient))

partial def Walker.call (walker : Walker) (goal : MVarId) (focus : Focus) : MetaM Progress := do
  -- A hypothesis that is the whole goal, as that of a loop's next round is.
  if focus.first.getAppFn.isFVar then
    for hypothesis in (← localProofs).reverse do
      unless (← instantiateMVars (← inferType hypothesis)).containsFVar focus.first.getAppFn.fvarId! do continue
      if let some (proof, premises) ← instantiate? hypothesis (isDefEq · (focus.plug focus.first)) then
        goal.assign proof
        premises.forM (·.setTag `kept)
        return { next := premises }
  let fails? ← focus.fails?
  let isOpened ← pure !focus.isAssumed <||> walker.opensAssumed
  if isOpened then
    if let some progress ← walker.bySpecification? goal focus fails?.isSome then return progress
  -- Where the call may fail, an `Ensures` theorem says all that is needed.
  if isOpened && (← pure fails?.isNone <||> Array.isEmpty <$> ensuredOf focus.first) then
    if let some body ← body? focus.first then return { next := [← goal.replaceTargetDefEq (focus.plug body)] }
    if ← isLoop focus.first then
      if let some progress ← walker.enter walker.mode goal focus then return progress
  if let (some fails, some diverges) := (fails?, ← focus.diverges?) then
    let rule := lemma ``Rule.any #[← focus.valueType, ← focus.motive, focus.first, fails, diverges]
    return { next := ← afterPartial goal focus rule }
  let name ← operationName focus.first
  walker.stuck goal (if ← isLoop focus.first then s!"{name} needs an invariant" else s!"{name} has no specification")

partial def Walker.advance (walker : Walker) (goal : MVarId) : MetaM Progress := goal.withContext do
  checkSystem "steps"
  let some focus ← focus? (← goal.getType) | walker.conclude goal
  if let some next ← control? goal focus then return { next }
  walker.call goal focus

/-- The goals that are left. -/
partial def Walker.walk (walker : Walker) (goals : List MVarId) : MetaM (List MVarId) := do
  let mut (pending, left) := (goals, [])
  while true do
    let goal :: later := pending | break
    let progress ← match ← attempt (walker.advance goal) with
      | some progress => pure progress
      | none =>
        let context ← readThe Core.Context
        let isLate :=
          0 < context.maxHeartbeats && context.initHeartbeats + context.maxHeartbeats < (← IO.getNumHeartbeats)
        goal.setTag (.mkSimple (if isLate then "steps ran out of heartbeats" else "steps cannot go on"))
        pure { left := [goal] }
    unless progress.left.isEmpty do guard (walker.mode != .strict && !(← walker.givesUp))
    (pending, left) := (progress.next ++ later, left ++ progress.left)
  return left

end

end Aplomb.Tactic
