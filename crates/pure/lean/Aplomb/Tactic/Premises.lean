import Aplomb.Tactic.Facts

/-! Chooses the hypotheses that `omega` gets for a claim. -/

namespace Aplomb.Tactic
open Lean Meta

def localProofs : MetaM (Array Expr) := do (← getLocalHyps).filterM isProof

/-- Whether `omega` can use a hypothesis. -/
partial def isArithmetic (statement : Expr) : Bool :=
  match statement.getAppFnArgs with
  | (``And, parts) | (``Or, parts) | (``Not, parts) | (``Iff, parts) => parts.any isArithmetic
  | (``Eq, parts) | (``LE.le, parts) | (``LT.lt, parts) | (``Dvd.dvd, parts) =>
    parts[0]?.any fun type => type.isConstOf ``Nat || type.isConstOf ``Int
  | _ => statement.isArrow && (isArithmetic statement.bindingDomain! && isArithmetic statement.bindingBody!)

/-- For each of these lists, what its elements are like. -/
def elementLemmas : List (Name × Name) := [
  (``List.chunks, ``List.length_of_mem_chunks), (``List.chunksExact, ``List.length_of_mem_chunksExact),
  (``List.windows, ``List.length_of_mem_windows), (``List.enumerateFrom, ``List.of_mem_enumerateFrom)]

def isLookup (statement : Expr) : Bool :=
  statement.eq?.any fun (_, lookup, result) => lookup.isAppOf ``getElem? && result.isAppOf ``some

/--
What the library, and each `∀ item ∈ items, …` among the `proofs`, say of the item in `items[position]? = some item` or
`item ∈ items`.
-/
def elementFacts (proofs : Array Expr) (found : Expr) : MetaM (Array Expr) := do
  let statement := (← instantiateMVars (← inferType found)).cleanupAnnotations
  unless isLookup statement || statement.isAppOf ``Membership.mem do return #[]
  let some member ← if isLookup statement then attempt (mkAppM ``List.mem_of_getElem? #[found]) else pure found
    | return #[]
  let membership ← inferType member
  let library ← elementLemmas.filterMapM fun (list, fact) =>
    if membership.appFn!.appArg!.isAppOf list then attempt (mkAppM fact #[member]) else pure none
  let own ← proofs.filterMapM fun all => do
    let .forallE _ type (.forallE _ premise ..) _ ← instantiateMVars (← inferType all) | return none
    let item := membership.appArg!
    unless ← withReducible (do isDefEq type (← inferType item) <&&> isDefEq (premise.instantiate1 item) membership) do
      return none
    return some (mkApp2 all item member)
  return own ++ library

def keep (all : Array α) (chosen : Array Bool) : Array α :=
  (all.zip chosen).filterMap fun (it, isChosen) => if isChosen then some it else none

structure Premise where
  proof : Expr
  statement : Expr
  variables : Array FVarId

/-- The hypotheses that bear on arithmetic. -/
structure Premises where
  all : Array Premise
  /-- For each choice among them that a claim has needed. -/
  derived : IO.Ref (Std.HashMap (Array Bool) Facts)
  /-- The claims that have been tried. -/
  tried : IO.Ref (Std.HashMap Expr (Option Expr))

def Premises.gather : MetaM Premises := do
  let mut proofs := #[]
  for proof in ← localProofs do proofs := proofs.push proof ++ (← elementFacts proofs proof)
  let all ← proofs.filterMapM fun proof => do
    let statement := (← instantiateMVars (← inferType proof)).cleanupAnnotations
    let isTable := isLookup statement && !statement.appFn!.appArg!.appFn!.appArg!.hasFVar
    unless isArithmetic statement || isTable do return none
    return some { proof, statement, variables := (collectFVars {} statement).fvarIds }
  return { all, derived := ← IO.mkRef {}, tried := ← IO.mkRef {} }

/-- Which premises share a variable with these, directly or by way of others. -/
partial def Premises.connected (premises : Premises) (variables : Array FVarId) : Array Bool :=
  let chosen := premises.all.map fun premise => premise.variables.any variables.contains
  let new := (keep premises.all chosen).flatMap (·.variables.filter (!variables.contains ·))
  if new.isEmpty then chosen else premises.connected (variables ++ new)

def Premises.facts (premises : Premises) (chosen : Array Bool) : MetaM Facts := do
  if let some facts := (← premises.derived.get)[chosen]? then return facts
  let taken := keep premises.all chosen
  let (plain, tables) := taken.partition (isArithmetic ·.statement)
  let derivation : FactsM Unit := do
    tables.forM (tableFacts ·.proof)
    derive (taken.map (·.statement))
  let (_, facts) ← derivation.run { hypotheses := plain.map (·.proof) }
  premises.derived.modify (·.insert chosen facts)
  return facts

/--
Proves a claim about `Nat` and `Int`. A proof by `omega` grows with every fact that it is given, so it gets those about
the claim's own variables first, and then those that are connected. Only a `thorough` search goes on to all, and to
tables.
-/
def Premises.search? (premises : Premises) (claim : Expr) (thorough := false) (about := claim) :
    MetaM (Option Expr) := do
  let variables := (collectFVars {} about).fvarIds
  let choices := [premises.all.map (·.variables.all variables.contains), premises.connected variables]
  let mut facts : Facts := {}
  for chosen in (if thorough then choices ++ [premises.all.map fun _ => true] else choices).eraseDups do
    (_, facts) ← (derive #[claim]).run (← premises.facts chosen)
    if let some proof ← facts.omega? claim then return proof
  if !thorough || facts.entries.isEmpty then return none
  { facts with hypotheses := facts.hypotheses ++ (← facts.entries.mapM rewritten) }.omega? claim

def Premises.prove? (premises : Premises) (claim : Expr) : MetaM (Option Expr) := do
  if claim.isTrue then return mkConst ``True.intro
  if claim.isFalse then return none
  if let some known := (← premises.tried.get)[claim]? then return known
  let proof ← premises.search? claim
  premises.tried.modify (·.insert claim proof)
  return proof

end Aplomb.Tactic
