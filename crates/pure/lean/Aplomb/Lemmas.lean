import Aplomb.Prelude

/-! What machine integers and lists come to in terms of `Nat` and `Int`. -/

namespace Aplomb

namespace Unsigned
variable {a b : Unsigned bits}

theorem eq_iff : a = b ↔ a.val = b.val := Unsigned.ext_iff
@[simp, grind =] theorem lt_iff : a < b ↔ a.val < b.val := .rfl
@[simp, grind =] theorem le_iff : a ≤ b ↔ a.val ≤ b.val := .rfl
@[simp, grind =] theorem val_ofNat : (ofNat number : Unsigned bits).val = number % 2 ^ bits := rfl
@[simp] theorem val_literal : (no_index (OfNat.ofNat number) : Unsigned bits).val = number % 2 ^ bits := rfl
@[simp, grind =] theorem toInt_eq : toInt a = a.val := rfl
@[simp, grind =] theorem val_add : (a + b).val = (a.val + b.val) % 2 ^ bits := rfl
@[simp, grind =] theorem val_sub : (a - b).val = (2 ^ bits - b.val + a.val) % 2 ^ bits := rfl
@[simp, grind =] theorem val_mul : (a * b).val = a.val * b.val % 2 ^ bits := rfl

@[simp, grind =] theorem val_div : (a / b).val = a.val / b.val :=
  Nat.mod_eq_of_lt (Nat.lt_of_le_of_lt (Nat.div_le_self ..) a.fits)

@[simp, grind =] theorem val_mod : (a % b).val = a.val % b.val :=
  Nat.mod_eq_of_lt (Nat.lt_of_le_of_lt (Nat.mod_le ..) a.fits)

@[simp, grind =] theorem val_and : (a &&& b).val = a.val &&& b.val :=
  Nat.mod_eq_of_lt (Nat.and_lt_two_pow _ b.fits)

@[simp, grind =] theorem val_or : (a ||| b).val = a.val ||| b.val := Nat.mod_eq_of_lt (Nat.or_lt_two_pow a.fits b.fits)
@[simp, grind =] theorem val_xor : (a ^^^ b).val = a.val ^^^ b.val := Nat.mod_eq_of_lt (Nat.xor_lt_two_pow a.fits b.fits)
@[simp, grind =] theorem val_shl : (a.shl amount).val = a.val <<< (amount % bits) % 2 ^ bits := rfl

@[simp, grind =] theorem val_shr : (a.shr amount).val = a.val >>> (amount % bits) :=
  Nat.mod_eq_of_lt (Nat.lt_of_le_of_lt (Nat.shiftRight_le ..) a.fits)

@[simp, grind =] theorem val_convert : (convert (Unsigned wider) a).val = a.val % 2 ^ wider := by
  show ((a.val : Int) % 2 ^ wider).toNat % 2 ^ wider = _
  have : (a.val : Int) % 2 ^ wider = (a.val % 2 ^ wider : Nat) := by simp
  rw [this, Int.toNat_natCast, Nat.mod_mod]

theorem exceeds_iff : exceeds (Unsigned bits) exact ↔ exact < 0 ∨ (2 ^ bits : Nat) ≤ exact := by
  simp only [exceeds, Machine.least, Machine.most, Bool.or_eq_true, decide_eq_true_eq, Int.natCast_pow]
  grind

@[simp, grind =] theorem addOverflows_eq : addOverflows a b = decide (2 ^ bits ≤ a.val + b.val) := by
  rw [Bool.eq_iff_iff, addOverflows, exceeds_iff, toInt_eq, toInt_eq, decide_eq_true_eq]; omega

@[simp, grind =] theorem subOverflows_eq : subOverflows a b = decide (a.val < b.val) := by
  have := a.fits
  rw [Bool.eq_iff_iff, subOverflows, exceeds_iff, toInt_eq, toInt_eq, decide_eq_true_eq]; omega

@[simp, grind =] theorem mulOverflows_eq : mulOverflows a b = decide (2 ^ bits ≤ a.val * b.val) := by
  rw [Bool.eq_iff_iff, mulOverflows, exceeds_iff, toInt_eq, toInt_eq, decide_eq_true_eq, ← Int.natCast_mul]; omega

grind_pattern fits => self.val

end Unsigned

namespace Signed
variable {a b : Signed bits}

theorem eq_iff : a = b ↔ a.val = b.val := Signed.ext_iff
@[simp, grind =] theorem lt_iff : a < b ↔ a.val < b.val := .rfl
@[simp, grind =] theorem le_iff : a ≤ b ↔ a.val ≤ b.val := .rfl
@[simp, grind =] theorem toInt_eq : toInt a = a.val := rfl
@[simp] theorem val_literal : (no_index (OfNat.ofNat number) : Signed bits).val = Int.bmod number (2 ^ bits) := rfl
@[simp] theorem val_neg : (-a).val = (-a.val).bmod (2 ^ bits) := rfl
@[simp] theorem val_add : (a + b).val = (a.val + b.val).bmod (2 ^ bits) := rfl
@[simp] theorem val_sub : (a - b).val = (a.val - b.val).bmod (2 ^ bits) := rfl
@[simp] theorem val_mul : (a * b).val = (a.val * b.val).bmod (2 ^ bits) := rfl

/-- That a `Signed bits` has this value. -/
abbrev InRange (bits : Nat) (exact : Int) : Prop := -(2 ^ bits) ≤ 2 * exact ∧ 2 * exact < 2 ^ bits

theorem not_exceeds (fits : InRange bits exact) : exceeds (Signed bits) exact = false := by
  simp only [exceeds, Machine.least, Machine.most]
  grind

theorem bmod_of_inRange (fits : InRange bits exact) : exact.bmod (2 ^ bits) = exact := by
  apply Int.bmod_eq_of_le <;> simp only [Int.natCast_pow, Int.cast_ofNat_Int] <;> omega

grind_pattern fits => self.val

end Signed
end Aplomb

namespace List
open Aplomb

/-- Every list that Rust can hold does. -/
abbrev Fits (items : List α) : Prop := items.length < 2 ^ pointerBits

@[simp, grind =] theorem val_len (items : List α) : items.len.val = min items.length (2 ^ pointerBits - 1) := rfl

theorem val_len_of_fits {items : List α} (fits : items.Fits) : items.len.val = items.length := by
  rw [val_len]; omega

@[simp, grind =] theorem put_eq (items : List α) : items.put position item = items.set position.val item := rfl

@[simp, grind =] theorem part_eq (items : List α) (start size : Usize) :
    items.part start size = (items.drop start.val).take size.val := rfl

@[simp, grind =] theorem length_putAll {items : List α} (inside : start.val + new.length ≤ items.length) :
    (items.putAll start new).length = items.length := by
  simp [putAll]; omega

end List
