import Aplomb.Specs

/-!
The proof rules that `steps` applies. In each, `goal` is the whole goal with a hole for the operation that runs first.
So one rule serves `Meets`, `Yields`, `Safe` and `Ensures`, whatever code comes after.
-/

namespace Aplomb.Rule
open Lean.Order
variable {α β σ : Type} (goal : Result α → Prop)

theorem returned (value : β) (next : β → Result α) (rest : goal (next value)) : goal (ok value >>= next) := rest

theorem branch (condition : Prop) [Decidable condition] (yes no : Result α) (whenTrue : condition → goal yes)
    (whenFalse : ¬condition → goal no) : goal (if condition then yes else no) := by
  split <;> simp_all

theorem meets {run : Result α} {post : α → Prop} (spec : run.Meets post)
    (rest : ∀ value, post value → goal (ok value)) :
    goal run := by
  obtain ⟨value, rfl, holds⟩ := spec
  exact rest value holds

theorem equals {run : Result α} {result : α} (spec : run = ok result) (rest : goal (ok result)) : goal run :=
  spec ▸ rest

theorem safe {run : Result α} (spec : run.Safe) (diverges : goal diverge)
    (rest : ∀ value, run = ok value → goal (ok value)) : goal run := by
  cases run with
  | ok value => exact rest value rfl
  | fail failure => exact absurd rfl (spec failure)
  | diverge => exact diverges

theorem yields {run : Result α} {post : α → Prop} (spec : run.Yields post) (diverges : goal diverge)
    (rest : ∀ value, post value → goal (ok value)) : goal run :=
  safe goal spec.1 diverges fun value returns => rest value (spec.2 value returns)

theorem any (run : Result α) (fails : ∀ failure, goal (fail failure)) (diverges : goal diverge)
    (rest : ∀ value, run = ok value → goal (ok value)) : goal run := by
  cases run <;> simp_all

/-- Induction on a loop's measure. -/
theorem descend (holds : Nat → Prop) (step : ∀ bound, (∀ lower, lower < bound → holds lower) → holds bound)
    (bound : Nat) :
    holds bound := Nat.strongRecOn bound step

/-- What holds of a run that never ends can be proved of a loop without a measure. -/
theorem admissible (diverges : goal diverge) : admissible goal := admissible_flatOrder (b := diverge) goal diverges

/-- `items[position]`, in a loop that counts with a `Nat`. -/
def element (items : List α) (position : Nat) : Result α := items[position]?.elim (fail .index) ok

theorem element_spec {items : List α} (inside : position < items.length) :
    (element items position).Meets fun item => items[position]? = some item := by simp [element, inside]

/-- A fold as a loop over the positions, so that what is known of loops serves it too. -/
def foldFrom (step : σ → α → Result σ) (items : List α) (position : Nat) (state : σ) : Result σ := do
  if position < items.length then
    let item ← element items position
    let state ← step state item
    foldFrom step items (position + 1) state
  else ok state
partial_fixpoint

def tryFoldFrom (step : σ → α → Result (Flow σ β)) (items : List α) (position : Nat) (state : σ) :
    Result (Flow σ β) := do
  if position < items.length then
    let item ← element items position
    match ← step state item with
    | .next state => tryFoldFrom step items (position + 1) state
    | .leave value => ok (.leave value)
  else ok (.next state)
partial_fixpoint

theorem foldlM_drop (step : σ → α → Result σ) (items : List α) (position : Nat) (state : σ) :
    (items.drop position).foldlM step state = foldFrom step items position state := by
  unfold foldFrom
  split
  next inside =>
    rw [List.drop_eq_getElem_cons inside, List.foldlM_cons]
    simp [element, inside, foldlM_drop step items (position + 1)]
  next => rw [List.drop_of_length_le (by omega)]; rfl
termination_by items.length - position

theorem tryFold_drop (step : σ → α → Result (Flow σ β)) (items : List α) (position : Nat) (state : σ) :
    (items.drop position).tryFold step state = tryFoldFrom step items position state := by
  unfold tryFoldFrom
  split
  next inside =>
    rw [List.drop_eq_getElem_cons inside, List.tryFold]
    simp only [element, List.getElem?_eq_getElem inside, Option.elim, Result.ok_bind,
      tryFold_drop step items (position + 1)]
    exact bind_congr fun flow => by cases flow <;> rfl
  next => rw [List.drop_of_length_le (by omega)]; rfl
termination_by items.length - position

/-- Carries questions through a body, when `steps` looks for an invariant or a measure. -/
def Questions (_ : List Prop) : Prop := True

end Aplomb.Rule
