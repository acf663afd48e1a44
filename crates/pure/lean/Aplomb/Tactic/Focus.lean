import Aplomb.Rules
import Aplomb.Tactic.Bounds

/-! Splits a goal about a run into the operation that runs first, and all that is around it. -/

namespace Aplomb.Tactic
open Lean Meta

structure Focus where
  /-- The goal as a function of its whole run, such as `fun run => run.Safe`. -/
  claim : Expr → Expr
  whole : Expr
  first : Expr
  /-- Each `>>=` and `assumed` that `first` is inside, the innermost first. -/
  frames : List Expr

private def isBind (term : Expr) : Bool := term.isAppOfArity ``Bind.bind 6

/-- A frame around another run. -/
private def refill (run frame : Expr) : Expr :=
  if isBind frame then mkApp2 frame.appFn!.appFn! run frame.appArg! else mkApp frame.appFn! run

/-- The goal, with another run in the place of `first`. -/
def Focus.plug (focus : Focus) (run : Expr) : Expr := focus.claim (focus.frames.foldl refill run)

/-- `plug`, as a term. -/
def Focus.motive (focus : Focus) : MetaM Expr :=
  return .lam `run (← inferType focus.first) (focus.plug (.bvar 0)) .default

/-- The code that takes the value of `first`. -/
def Focus.next? (focus : Focus) : Option Expr := (focus.frames.find? isBind).map (·.appArg!)

def Focus.isAssumed (focus : Focus) : Bool := focus.frames.any (!isBind ·)

/-- Substitutes each `let` on the way to the first operation. -/
def focus? (statement : Expr) : MetaM (Option Focus) := do
  let statement := (← instantiateMVars statement).cleanupAnnotations.headBeta
  let some position ← runPosition? statement | return none
  let claim run := mkAppN statement.getAppFn (statement.getAppArgs.set! position run)
  let whole := statement.getArg! position
  let mut (first, frames) := (← withReducible (whnfCore whole), [])
  while isBind first || first.isAppOfArity ``Result.assumed 2 do
    frames := first :: frames
    first ← withReducible (whnfCore (if isBind first then first.appFn!.appArg! else first.appArg!))
  return some { claim, whole, first, frames }

/-- What the goal comes to if `first` does not return, but has this `outcome`. -/
def Focus.stopped (focus : Focus) (outcome : Expr) : MetaM Expr := do
  let type := (← whnfR (← inferType focus.whole)).appArg!
  let isFailure := outcome.isAppOf ``Result.fail && !focus.isAssumed
  return focus.claim
    (if isFailure then lemma ``Result.fail #[type, outcome.appArg!] else lemma ``Result.diverge #[type])

/-- Rewrites a statement about `ok`, `fail` or `diverge` to what it means. -/
def meaning (statement : Expr) : MetaM Simp.Result := do
  let names := [``Result.meets_ok, ``Result.not_meets_fail, ``Result.not_meets_diverge, ``Result.safe_ok,
    ``Result.not_safe_fail, ``Result.safe_diverge, ``Result.ensures_ok, ``Result.ensures_fail, ``Result.ensures_diverge,
    ``Result.yields_ok, ``Result.not_yields_fail, ``Result.yields_diverge, ``Result.ok.injEq]
  let theorems ← names.foldlM (·.addConst ·) ({} : SimpTheorems)
  return (← simp statement (← Simp.mkContext { failIfUnchanged := false } #[theorems]) #[← Simp.getSimprocs]).1

/-- Proves the goal for an `outcome` of `first` that it allows. -/
def Focus.allows? (focus : Focus) (outcome : Expr) : MetaM (Option Expr) := do
  let result ← meaning (← focus.stopped outcome)
  unless result.expr.isTrue do return none
  mkExpectedTypeHint (← result.mkEqMPR (mkConst ``True.intro)) (focus.plug outcome)

def Focus.valueType (focus : Focus) : MetaM Expr := return (← whnfR (← inferType focus.first)).appArg!

def Focus.diverges? (focus : Focus) : MetaM (Option Expr) := do
  focus.allows? (lemma ``Result.diverge #[← focus.valueType])

def Focus.fails? (focus : Focus) : MetaM (Option Expr) := withLocalDeclD `failure (mkConst ``Failure) fun failure => do
  (← focus.allows? (lemma ``Result.fail #[← focus.valueType, failure])).mapM (mkLambdaFVars #[failure] ·)

/-- Closes a goal by a rule whose last `count` premises are left. Those are the new goals. -/
def refineWith (goal : MVarId) (rule : Expr) (count : Nat) : MetaM (List MVarId) := do
  let mut (proof, goals) := (rule, [])
  for _ in [:count] do
    let premise ←
      mkFreshExprSyntheticOpaqueMVar (← whnfCore (← inferType proof)).bindingDomain!.headBeta (← goal.getTag)
    (proof, goals) := (mkApp proof premise, goals ++ [premise.mvarId!])
  goal.assign proof
  return goals

end Aplomb.Tactic
