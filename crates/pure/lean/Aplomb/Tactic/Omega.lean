import Lean.Elab.Tactic.Omega.Frontend

/-!
Drives `omega`'s own steps, for contexts that hold many facts which a claim does not need. Plain `omega` can take
minutes on those, and counts few heartbeats meanwhile. This search gives up on an elimination that grows too large, and
does not take the second case of a disjunction if the first was refuted without it.
-/

namespace Aplomb.Tactic
open Lean Meta Elab.Tactic.Omega

/-- Runs `action` for at most `limit` thousand heartbeats. If it fails or takes longer, nothing has happened. -/
def attempt (action : MetaM α) (limit : Option Nat := none) : MetaM (Option α) := do
  let saved ← saveState
  let context ← readThe Core.Context
  let mut most := context.maxHeartbeats
  if let some limit := limit then
    let own := (← IO.getNumHeartbeats) - context.initHeartbeats + 1000 * limit
    most := if most = 0 then own else min most own
  tryCatchRuntimeEx (withTheReader Core.Context ({ · with maxHeartbeats := most }) (some <$> action)) fun _ => do
    saved.restore
    return none

/-- Eliminating a variable can square the number of constraints. -/
def mostConstraints := 150

/-- A proof of `False` by Fourier–Motzkin elimination. -/
partial def eliminate (problem : Problem) : OmegaM (Option Expr) := do
  checkSystem "omega"
  if let some proof := problem.proveFalse? then return ← instantiateMVars (← proof)
  if problem.isEmpty || problem.constraints.size > mostConstraints then return none
  let smaller ← problem.fourierMotzkin
  eliminate (← if smaller.possible then smaller.solveEqualities else pure smaller)

mutual

partial def refute (state : MetaProblem) : OmegaM Expr := do
  if let some proof ← eliminate state.problem then return proof
  refuteCases state

partial def refuteCases (state : MetaProblem) : OmegaM Expr := do
  let disjunction :: later := state.disjunctions | failure
  let state := { state with disjunctions := later }
  let_expr Or left right := ← whnfD (← inferType disjunction) | failure
  -- The proof for one case, as a function of it. There is none if the case says nothing about numbers.
  let under (case : Expr) : OmegaM (Option Expr) := withoutModifyingState <| withLocalDeclD `case case fun assumed => do
    let (state, added) ← { state with facts := [assumed] }.processFacts
    if added = 0 then return none
    mkLambdaFVars #[assumed] (← refute state)
  let some first ← under left | refuteCases state
  unless first.bindingBody!.hasLooseBVars do return first.bindingBody!
  let some second ← under right | refuteCases state
  return mkApp6 (mkConst ``Or.elim) left right (mkConst ``False) disjunction first second

end

/-- A proof of `False`. The last disjunction among the facts is split first. -/
def contradict (facts : List Expr) : MetaM Expr :=
  OmegaM.run (cfg := {}) do refute (← { facts : MetaProblem }.processFacts).1

end Aplomb.Tactic
