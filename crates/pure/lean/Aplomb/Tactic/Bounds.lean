import Aplomb.Tactic.Premises
import Lean.Elab.Tactic.Meta
import Lean.Meta.Tactic.Cases
import Lean.Meta.Tactic.Delta

/-! Arithmetic on machine integers: rewrite to `Nat` and `Int`, drop each wrap that cannot happen, and call `omega`. -/

namespace Aplomb.Tactic
open Lean Meta

/-- Unfolds what no step does: a closure that cannot fail, which is called inside a value, and a struct's `Invariant`. -/
def unfoldInner (term : Expr) : MetaM Expr := do
  let isInner : Name → Bool | .str _ name => name.startsWith "closure_" || name == "Invariant" | _ => false
  if (term.find? (isInner ·.constName)).isNone then return term
  Core.transform term fun part => do
    let name := part.getAppFn.constName
    if ← pure (!isInner name) <||> isRecursiveDefinition name <||> isIrreducible name then return .continue
    return (← delta? part).elim .continue .visit

/-- Rewrites with `machine`. The premises are asked for only if a rewrite has a condition. -/
def normalize (statement : Expr) (premises : MetaM Premises) : MetaM Simp.Result := do
  let mut (context, procedures) ← machineContext
  -- A known constant makes shifts and products linear.
  for proof in ← localProofs do
    let some (_, term, value) := (← instantiateMVars (← inferType proof)).eq? | continue
    if value.int?.isSome && [``Unsigned.val, ``Signed.val, ``List.length].any term.isAppOf then
      context := context.setSimpTheorems (← context.simpTheorems.addTheorem (.fvar proof.fvarId!) proof)
  let discharge (condition : Expr) : SimpM (Option Expr) := do
    let result ← Simp.simp (← instantiateMVars condition)
    if result.expr.isFalse || result.expr.hasMVar then return none
    if result.expr.isTrue then return ← result.mkEqMPR (mkConst ``True.intro)
    (← (← premises).prove? result.expr).mapM fun proof => result.mkEqMPR proof
  return (← simp (← unfoldInner (← instantiateMVars statement)) context procedures (some discharge)).1

/-- The premises of a goal, gathered when they are first needed. -/
def lazyPremises (goal : MVarId) : MetaM (MetaM Premises) := do
  let cache ← IO.mkRef none
  return do
    if let some premises ← cache.get then return premises
    let premises ← goal.withContext Premises.gather
    cache.set (some premises)
    return premises

/-- Normalizes claims in one go, so that what they share is rewritten once. -/
def normalizeEach (claims : Array Expr) (premises : MetaM Premises) : MetaM (Array Expr) := do
  let some (_, normal) := (← normalize (← mkListLit (.sort 0) claims.toList) premises).expr.listLit? | failure
  return normal.toArray

/-- Which of the claims arithmetic proves, in a goal whose context is normalized. -/
def provable (goal : MVarId) (claims : Array Expr) : MetaM (Array Bool) := goal.withContext do
  let premises ← lazyPremises goal
  (← normalizeEach claims premises).mapM fun claim => return (← (← premises).prove? claim).isSome

/-- Whether a hypothesis says what a run does. It must keep its form, so that it matches the code. -/
def isSpecification (statement : Expr) : MetaM Bool := return (← subjectOf? statement).isSome

mutual

/-- Adds a hypothesis in normal form, with each `∧` and `∃` taken apart. There is no goal left if it is false. -/
partial def addHypothesis (goal : MVarId) (name : Name) (proof : Expr) : MetaM (Option MVarId) := goal.withContext do
  let statement ← instantiateMVars (← inferType proof)
  let rec add (goal : MVarId) (name : Name) (statement proof : Expr) : MetaM (Option MVarId) := do
    if let some (left, right) := statement.and? then
      let some goal ← add goal (← mkFreshUserName `h) left (lemma ``And.left #[left, right, proof]) | return none
      return ← add goal (← mkFreshUserName `h) right (lemma ``And.right #[left, right, proof])
    if statement.isTrue then return goal
    let isKnown := (← goal.getDecl).lctx.any fun it => !it.isImplementationDetail && it.type == statement
    if isKnown && name.hasMacroScopes then return goal
    if statement.isFalse then
      goal.assign (← mkFalseElim (← goal.getType) proof)
      return none
    return (← goal.note name proof statement).2
  -- Each conjunct may help to drop a wrap in the next.
  if let some (left, right) := statement.cleanupAnnotations.and? then
    let some goal ← addHypothesis goal (← mkFreshUserName `h) (lemma ``And.left #[left, right, proof]) | return none
    return ← addHypothesis goal (← mkFreshUserName `h) (lemma ``And.right #[left, right, proof])
  -- One that has a name stays as it is, as a proof may take it apart.
  if name.hasMacroScopes && statement.cleanupAnnotations.isAppOfArity ``Exists 2 then
    let witness := if let .lam binder .. := statement.cleanupAnnotations.appArg! then binder else `witness
    let elimination ← mkAppOptM ``Exists.elim #[none, none, ← goal.getType, proof]
    let rest ← mkFreshExprSyntheticOpaqueMVar (← inferType elimination).bindingDomain! (← goal.getTag)
    goal.assign (mkApp elimination rest)
    let (_, goal) ← rest.mvarId!.intro ((← getLCtx).getUnusedName witness.eraseMacroScopes)
    return ← introduce goal 1
  if ← isSpecification statement then return ← add goal name statement proof
  let result ← normalize statement (← lazyPremises goal)
  -- `grind` does not see that integers with the same value are the same.
  let isKept ← statement.eq?.elim (pure false) fun (type, _, other) => do
    return other.int?.isNone && result.expr.isEq && [``Unsigned, ``Signed].any (← whnfR type).isAppOf
  if isKept then
    return ← add (← goal.note name proof statement).2 (← mkFreshUserName `h) result.expr (← result.mkEqMP proof)
  add goal name result.expr (← result.mkEqMP proof)

/--
Puts a hypothesis in normal form. One that is a conjunction and has a name stays too, as a proof may use the name.
-/
partial def normalizeHypothesis (goal : MVarId) (hypothesis : FVarId) : MetaM (Option MVarId) := goal.withContext do
  let name ← hypothesis.getUserName
  let statement ← instantiateMVars (← hypothesis.getType)
  let isKept := statement.isAppOf ``And && !name.hasMacroScopes
  -- The hypothesis is hidden meanwhile. Else `x % 8 = x` could be rewritten to `x = x` by its own help.
  let hidden := (← getLCtx).setKind hypothesis .implDetail
  let inner ← withLCtx' hidden (mkFreshExprSyntheticOpaqueMVar (← goal.getType) (← goal.getTag))
  let target := if isKept then goal else inner.mvarId!
  unless isKept do goal.assign inner
  let some goal ← addHypothesis target name (.fvar hypothesis) | return none
  if isKept then return goal else goal.tryClear hypothesis

/-- Introduces up to `most` variables and hypotheses, in normal form. -/
partial def introduce (goal : MVarId) (most : Nat := 1000) : MetaM (Option MVarId) := goal.withContext do
  let target ← withReducible (whnfCore (← instantiateMVars (← goal.getType)))
  unless target.isForall && 0 < most do return goal
  let isHypothesis ← isProp target.bindingDomain!
  let name ← if isHypothesis then mkFreshUserName `h else pure ((← getLCtx).getUnusedName target.bindingName!)
  let (new, goal) ← goal.intro name
  let some goal ← if isHypothesis then normalizeHypothesis goal new else pure goal | return none
  introduce goal (most - 1)

end

def normalizeAll (goal : MVarId) : MetaM (Option MVarId) := goal.withContext do
  let mut goal := goal
  for hypothesis in ← localProofs do
    let some next ← normalizeHypothesis goal hypothesis.fvarId! | return none
    goal := next
  return goal

/-- The discriminant of a variable, as in `kind as u8`. -/
def discriminant? (statement : Expr) : Option Expr :=
  statement.find? fun term => term.getAppFn.constName matches .str _ "discriminant" && term.isApp && term.appArg!.isFVar

mutual

/-- Closes a goal that is in normal form, or fails. -/
partial def closeNormalized (goal : MVarId) (premises : MetaM Premises) : MetaM Unit := goal.withContext do
  let target ← instantiateMVars (← goal.getType)
  if target.isTrue then return ← goal.assign (mkConst ``True.intro)
  if let some proof ← (← premises).search? target (thorough := true) then return ← goal.assign proof
  let statements := (← premises).all.map (·.statement)
  let some discriminant := (statements.push target).findSome? discriminant? | throwError "arithmetic does not prove it"
  let context ← Simp.mkContext { failIfUnchanged := false }
    #[← ({} : SimpTheorems).addDeclToUnfold discriminant.getAppFn.constName!]
  for case in ← goal.cases discriminant.appArg!.fvarId! do
    let (some (_, goal), _) ← simpGoal case.mvarId context (fvarIdsToSimp := ← case.mvarId.getNondepPropHyps) | continue
    if let some goal ← normalizeAll goal then closeByArithmetic goal

/-- Closes a goal whose context is in normal form, or fails. -/
partial def closeByArithmetic (goal : MVarId) : MetaM Unit := do
  let some goal ← introduce goal | return
  goal.withContext do
    let (target, premises) := (← instantiateMVars (← goal.getType), ← lazyPremises goal)
    closeNormalized (← applySimpResultToTarget goal target (← normalize target premises)) premises

end

/-- The first thing that `bounds` tries. -/
elab "machine_omega" : tactic => Elab.Tactic.liftMetaFinishingTactic fun goal => do
  if let some goal ← normalizeAll goal then closeByArithmetic goal

end Aplomb.Tactic
