import Aplomb.Tactic.Steps

/-! Tactics that walk through a translated body, one operation at a time. -/

namespace Aplomb

/--
What `step` tries on a condition. It is weaker than `bounds`, and stays as it is: proofs rely on which goals it leaves.
-/
macro "step_bounds" : tactic => `(tactic| first
  | assumption
  | (simp only [Unsigned.eq_iff, Unsigned.lt_iff, Unsigned.le_iff, Unsigned.val_literal, Unsigned.val_add,
      Unsigned.val_sub, Unsigned.val_mul, Unsigned.val_div, Unsigned.val_mod, Unsigned.addOverflows_eq,
      Unsigned.subOverflows_eq, Unsigned.mulOverflows_eq, Signed.eq_iff, Signed.lt_iff, Signed.le_iff, Signed.val_literal,
      Signed.val_neg, Int.reduceBmod, List.val_len, List.Fits, pointerBits, ne_eq, gt_iff_lt, ge_iff_le, Nat.reducePow,
      Nat.reduceMod, Int.cast_ofNat_Int] at *
     first | done | omega | grind)
  | grind)

/--
Proves a fact about machine integers and lengths. It knows shifts, masks, casts, division, products and constants.
-/
macro "bounds" : tactic => `(tactic| first | assumption | machine_omega | step_bounds)

open Lean Meta Tactic in
/-- Applies a `@[step]` theorem, or says which operation has none. -/
elab "registered_spec" : tactic => Elab.Tactic.liftMetaTactic fun goal => do
  let some focus ← focus? (← goal.getType) | throwError "the goal is not about a run"
  for spec in ← specificationsOf focus.first do
    if let some goals ← attempt (goal.apply spec) then return goals
  throwError "`{← operationName focus.first}` has no specification. \
    Mark a theorem about it `@[step]`, name one after `using`, or unfold it."

/-- Applies a theorem that says what the operation in the goal `Meets`. -/
syntax "apply_spec" : tactic

macro_rules | `(tactic| apply_spec) => `(tactic| first
  | apply ensure_spec | apply List.index_spec | apply List.update_spec
  | apply Unsigned.add_spec | apply Unsigned.sub_spec | apply Unsigned.mul_spec
  | apply Signed.add_spec | apply Signed.sub_spec | apply Signed.mul_spec
  | apply_assumption -exfalso -symm | registered_spec)

/--
On a goal `body.Meets post` or `body.Safe`, takes the first operation of `body`. It applies the theorem after `using`,
or one that `apply_spec` finds, and tries linear arithmetic on its conditions; those that are left come after the main
goal. The patterns after `with` name the operation's value and what is known about it. At `ok value`, `post value` is
left.
-/
syntax "step" (" using " term)? (" with" (ppSpace colGt rintroPat)+)? : tactic

macro_rules
  | `(tactic| step $[using $spec]? $[with $patterns*]?) => do
    let find ← match spec with
      | some spec => `(tactic| apply $spec)
      | none => `(tactic| apply_spec)
    let name ← match patterns with
      | some patterns => `(tactic| rintro $patterns*)
      | none => `(tactic| intro _ _)
    `(tactic| (
      try dsimp only
      first
        | with_reducible apply Result.meets_ok.2
        | with_reducible exact Result.safe_ok
        | ((with_reducible apply Result.Meets.safe); (with_reducible $find:tactic) <;> try step_bounds)
        | ((first
            | with_reducible apply Result.Meets.bind
            | with_reducible apply Result.Safe.step
            | apply Result.Meets.weaken)
           focus (with_reducible $find:tactic) <;> try step_bounds
           case' rest => $name:tactic; try dsimp only)))

end Aplomb
