import Aplomb.Lemmas

/-! How to say what a run does, and what the library's own operations do. -/

namespace Aplomb
namespace Result

/-- The run returns, with a value of which `post` holds. -/
def Meets (run : Result α) (post : α → Prop) : Prop := ∃ value, run = ok value ∧ post value

/-- The run does not fail. It need not end. -/
def Safe (run : Result α) : Prop := ∀ failure, run ≠ fail failure

/-- If the run returns, `post` holds of its value. It may fail, and need not end. -/
def Ensures (run : Result α) (post : α → Prop) : Prop := ∀ value, run = ok value → post value

/-- The run does not fail, and `post` holds of its value if it returns. It need not end. -/
def Yields (run : Result α) (post : α → Prop) : Prop := run.Safe ∧ run.Ensures post

@[simp] theorem meets_ok : (ok value).Meets post ↔ post value := by simp [Meets]
@[simp] theorem not_meets_fail : ¬(fail cause).Meets post := by simp [Meets]
@[simp] theorem safe_ok : (ok value).Safe := by simp [Safe]

@[simp] theorem ensures_ok : (ok value).Ensures post ↔ post value := by simp [Ensures]
@[simp] theorem ensures_fail : (fail cause).Ensures post := nofun
@[simp] theorem ensures_diverge : diverge.Ensures post := nofun
theorem not_meets_diverge : ¬diverge.Meets post := by simp [Meets]
theorem not_safe_fail : ¬(fail cause : Result α).Safe := fun safe => safe cause rfl
theorem safe_diverge : (diverge : Result α).Safe := nofun

@[simp] theorem yields_ok : (ok value).Yields post ↔ post value := by simp [Yields]
@[simp] theorem not_yields_fail : ¬(fail cause).Yields post := fun yields => not_safe_fail yields.1
@[simp] theorem yields_diverge : diverge.Yields post := ⟨safe_diverge, ensures_diverge⟩

theorem Meets.ensures {run : Result α} (meets : run.Meets post) : run.Ensures post := by
  obtain ⟨_, rfl, holds⟩ := meets
  exact ensures_ok.2 holds

theorem Meets.safe {run : Result α} (meets : run.Meets post) : run.Safe := by
  obtain ⟨_, rfl, _⟩ := meets
  exact safe_ok

theorem Meets.bind {run : Result α} {next : α → Result β} (first : run.Meets middle)
    (rest : ∀ value, middle value → (next value).Meets post) : (run >>= next).Meets post := by
  obtain ⟨value, rfl, holds⟩ := first
  exact rest value holds

theorem Meets.weaken {run : Result α} (first : run.Meets middle) (rest : ∀ value, middle value → post value) :
    run.Meets post := by
  obtain ⟨value, rfl, holds⟩ := first
  exact ⟨value, rfl, rest value holds⟩

theorem Safe.step {run : Result α} {next : α → Result β} (first : run.Meets middle)
    (rest : ∀ value, middle value → (next value).Safe) : (run >>= next).Safe := by
  obtain ⟨value, rfl, holds⟩ := first
  exact rest value holds

/-- For a run that is only known not to fail, such as one of code that the caller supplies. -/
theorem Safe.bind {run : Result α} {next : α → Result β} (first : run.Safe)
    (rest : ∀ value, run = ok value → (next value).Safe) : (run >>= next).Safe := by
  cases run with
  | ok value => exact rest value rfl
  | fail failure => exact absurd rfl (first failure)
  | diverge => nofun

theorem Meets.yields {run : Result α} (meets : run.Meets post) : run.Yields post := ⟨meets.safe, meets.ensures⟩

theorem Yields.bind {run : Result α} {next : α → Result β} (first : run.Yields middle)
    (rest : ∀ value, middle value → (next value).Yields post) : (run >>= next).Yields post := by
  cases run <;> simp_all

theorem Ensures.assumed {run : Result α} (ensures : run.Ensures post) : run.assumed.Yields post := by
  cases run <;> simp_all [Result.assumed]

end Result

theorem assume_spec {condition : Prop} [Decidable condition] : (assume condition).Yields fun _ => condition := by
  unfold assume
  split <;> simp [*]

theorem ensure_spec {condition : Prop} [Decidable condition] (holds : condition) :
    (ensure condition cause).Meets fun _ => condition := by
  simp [ensure, holds]

namespace Unsigned
variable {a b : Unsigned bits}

theorem add_spec (fits : a.val + b.val < 2 ^ bits) : (a +? b).Meets fun sum => sum.val = a.val + b.val := by
  simp [checkedAdd, Nat.not_le.2 fits, Nat.mod_eq_of_lt fits]

theorem sub_spec (fits : b.val ≤ a.val) : (a -? b).Meets fun rest => rest.val + b.val = a.val := by
  have := a.fits
  have wraps : 2 ^ bits - b.val + a.val = 2 ^ bits + (a.val - b.val) := by omega
  simp [checkedSub, Nat.not_lt.2 fits, wraps, Nat.mod_eq_of_lt (show a.val - b.val < 2 ^ bits by omega), fits]

theorem mul_spec (fits : a.val * b.val < 2 ^ bits) : (a *? b).Meets fun product => product.val = a.val * b.val := by
  simp [checkedMul, Nat.not_le.2 fits, Nat.mod_eq_of_lt fits]

end Unsigned

namespace Signed
variable {a b : Signed bits}

theorem add_spec (fits : InRange bits (a.val + b.val)) : (a +? b).Meets fun sum => sum.val = a.val + b.val := by
  simp [checkedAdd, addOverflows, not_exceeds fits, bmod_of_inRange fits]

theorem sub_spec (fits : InRange bits (a.val - b.val)) : (a -? b).Meets fun rest => rest.val = a.val - b.val := by
  simp [checkedSub, subOverflows, not_exceeds fits, bmod_of_inRange fits]

theorem mul_spec (fits : InRange bits (a.val * b.val)) : (a *? b).Meets fun product => product.val = a.val * b.val := by
  simp [checkedMul, mulOverflows, not_exceeds fits, bmod_of_inRange fits]

end Signed
end Aplomb

open Aplomb

theorem List.index_spec {items : List α} (inside : position.val < items.length) :
    (items.index position).Meets fun item => items[position.val]? = some item := by
  simp [List.index, inside]

theorem List.update_spec {items : List α} (inside : position.val < items.length) :
    (items.update position item).Meets fun updated => updated = items.set position.val item := by
  simp [List.update, inside]
