import Aplomb.Specs

/-!
The proof rules that `steps` applies. In each, `goal` is the whole goal with a hole for the operation that runs first.
So one rule serves `Meets`, `Safe` and `Ensures`, whatever code comes after.
-/

namespace Aplomb.Rule
open Lean.Order
variable {α β σ : Type} (goal : Result α → Prop)

theorem returned (value : β) (next : β → Result α) (rest : goal (next value)) : goal (ok value >>= next) := rest

theorem branch (condition : Prop) [Decidable condition] (yes no : Result α) (whenTrue : condition → goal yes)
    (whenFalse : ¬condition → goal no) : goal (if condition then yes else no) := by
  split <;> simp_all

theorem meets {run : Result α} {post : α → Prop} (spec : run.Meets post) (rest : ∀ value, post value → goal (ok value)) :
    goal run := by
  obtain ⟨value, rfl, holds⟩ := spec
  exact rest value holds

theorem equals {run : Result α} {result : α} (spec : run = ok result) (rest : goal (ok result)) : goal run := spec ▸ rest

theorem safe {run : Result α} (spec : run.Safe) (diverges : goal diverge)
    (rest : ∀ value, run = ok value → goal (ok value)) : goal run := by
  cases run with
  | ok value => exact rest value rfl
  | fail failure => exact absurd rfl (spec failure)
  | diverge => exact diverges

theorem any (run : Result α) (fails : ∀ failure, goal (fail failure)) (diverges : goal diverge)
    (rest : ∀ value, run = ok value → goal (ok value)) : goal run := by
  cases run <;> simp_all

/-- Induction on a loop's measure. -/
theorem descend (holds : Nat → Prop) (step : ∀ bound, (∀ lower, lower < bound → holds lower) → holds bound) (bound : Nat) :
    holds bound := Nat.strongRecOn bound step

/-- What holds of a run that never ends can be proved of a loop without a measure. -/
theorem admissible (diverges : goal diverge) : admissible goal := admissible_flatOrder (b := diverge) goal diverges

/-- A fold is a loop that counts the elements. `next` stands for the rounds that are left. -/
theorem fold (goal : Result σ → Prop) (step : σ → α → Result σ) (first : σ) (items : List α) (invariant : Nat → σ → Prop)
    (entry : invariant 0 first)
    (round : ∀ (next : σ → Result σ) position state item, items[position]? = some item → position < items.length →
      invariant position state → (∀ state, invariant (position + 1) state → goal (next state)) → goal (step state item >>= next))
    (exit : ∀ state, invariant items.length state → goal (ok state)) : goal (items.foldlM step first) := by
  induction items generalizing invariant first with
  | nil => exact exit first entry
  | cons item rest ih =>
    refine round _ 0 first item rfl (by simp) entry fun state holds => ih state (invariant <| · + 1) holds ?_ exit
    exact fun next position state item found inside => round next (position + 1) state item found (by simpa)

/-- Carries questions through a body, when `steps` looks for an invariant or a measure. -/
def Questions (_ : List Prop) : Prop := True

end Aplomb.Rule
