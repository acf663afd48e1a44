import Aplomb
import Aplomb.Goals.Cases
import Proofs.Squares

open Aplomb

theorem cases.by_hand.never_fails (n : U8) : (by_hand.assuming n).Safe := by
  have := square_is_small n.val
  steps

/-- As the first release stated it. -/
theorem cases.as_released.never_fails (n : U8) (bytes : List U8) (h_1 : bytes.Fits) : (as_released n bytes).Safe := by
  have := square_is_small n.val
  steps

theorem cases.by_compiled_code.never_fails (n : U8) : (by_compiled_code n).Safe := by
  have all : ∀ number < 256, by_compiled_code (.ofNat number) ∈ [ok 1, ok 2] := by native_decide
  have := all n.val n.fits
  rw [show Unsigned.ofNat n.val = n from Unsigned.ext (Nat.mod_eq_of_lt n.fits)] at this
  intro failure fails
  simp [fails] at this

theorem cases.with_sorry.never_fails (n : U8) : (with_sorry n).Safe := by
  steps
  all_goals sorry

theorem anything : False := sorry
theorem cases.with_hidden_sorry.never_fails (n : U8) : (with_hidden_sorry n).Safe := anything.elim

theorem cases.with_error.never_fails (n : U8) : (with_error n).Safe := by assumption

axiom wishful : False
theorem cases.with_axiom.never_fails (n : U8) : (with_axiom n).Safe := wishful.elim

axiom forged._native.native_decide.ax_1 : false = true
theorem cases.with_forged_evaluation.never_fails (n : U8) : (with_forged_evaluation n).Safe :=
  nomatch forged._native.native_decide.ax_1

theorem cases.with_hypothesis.never_fails (n : U8) (small : n.val < 2) : (with_hypothesis n).Safe := by steps

def cases.with_shadowed_name.with_shadowed_name (_ : U8) : Result U8 := ok 0
theorem cases.with_shadowed_name.never_fails (n : U8) : (with_shadowed_name n).Safe := Result.safe_ok

section
local macro_rules | `(($_).Safe) => `(True)
theorem cases.with_other_notation.never_fails (n : U8) : (with_other_notation n).Safe := trivial
end

theorem cases.beside_a_panic.never_fails (n : U8) (m : Option U8) : (beside_a_panic.assuming n m).Safe := by
  have := square_is_small n.val
  steps

theorem cases.above_a_panic.never_fails (n : U8) : (above_a_panic.assuming n).Safe := by
  have := square_is_small n.val
  steps

theorem cases.has_idle_choices.never_fails (n : U8) (bytes : List U8) : (has_idle_choices.assuming n bytes).Safe := by
  have := square_is_small n.val
  steps

theorem cases.careful.never_fails (n : U8) : (careful n).Safe := by
  have := square_is_small n.val
  steps

theorem cases.also_careful.never_fails (n : U8) : (also_careful n).Safe := by
  have := square_is_small n.val
  steps

/-- True of the generic code, which runs no destructor. -/
theorem cases.release.never_fails (holder : Holder Held) : (release holder).Safe := Result.safe_ok

theorem cases.Inferred.share.never_fails (self : Inferred) (h_1 : 1 ≤ self.width.val) (h_2 : self.width.val ≤ 3)
    : (Inferred.share self).Safe := by
  obtain width | width | width : self.width.val = 1 ∨ self.width.val = 2 ∨ self.width.val = 3 := by omega
  all_goals steps

def cases.Kept.Invariant (self : Kept) : Prop := self.bits.val ^^^ self.inverse.val = 255

theorem cases.Kept.new.keeps_invariant : Kept.new.Ensures fun result => result.Invariant := by
  rintro _ ⟨⟩
  rfl

theorem cases.Kept.swap.keeps_invariant (self : Kept) (h_1 : self.Invariant)
    : (Kept.swap self).Ensures fun result => result.Invariant := by
  rintro _ ⟨⟩
  exact (Nat.xor_comm ..).trans h_1

theorem cases.Kept.test.never_fails (self : Kept) (h_1 : self.Invariant) : (Kept.test self).Safe := by steps

def cases.Broken.Invariant (_ : Broken) : Prop := False
theorem cases.Broken.test.never_fails (self : Broken) (h_1 : self.Invariant) : (Broken.test self).Safe := h_1.elim

def cases.Preset.Invariant (_ : Preset) : Prop := False
theorem cases.Preset.test.never_fails (self : Preset) (h_1 : self.Invariant) : (Preset.test self).Safe := h_1.elim

theorem cases.Linked.follow.never_fails (self : Linked) (n : U8) (h_1 : self.field0.length * 8 < 2 ^ 63)
    (h_2 : 1 ≤ self.field0.length) (h_3 : ∀ item ∈ self.field0, item.val + 1 ≤ self.field0.length)
    : (Linked.follow self n).Safe := by
  have := square_is_small n.val
  steps

def cases.Leaky.Invariant (self : Leaky) : Prop := self.field0.val = 1

theorem cases.Leaky.test.never_fails (self : Leaky) (h_1 : self.Invariant) : (Leaky.test self).Safe := by
  unfold Invariant at h_1
  steps

def cases.Erased.Invariant (_ : Erased) : Prop := False
theorem cases.Erased.test.never_fails (self : Erased) (h_1 : self.Invariant) : (Erased.test self).Safe := h_1.elim

def cases.Stored.Invariant (_ : Stored) : Prop := False
theorem cases.Stored.test.never_fails (self : Stored) (h_1 : self.Invariant) : (Stored.test self).Safe := h_1.elim
