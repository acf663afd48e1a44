import Aplomb.Arithmetic
import Aplomb.Specs
import Aplomb.Tactic.Attributes
import Std.Tactic.BVDecide

/-!
Machine integers as `BitVec`, so that `bv_decide` can reason about them. `import Aplomb` leaves this file out.

`bv_decide` checks its SAT solver's answer by compiled code, and adds an axiom for that. `simp only [to_bits]` adds
none.
-/

namespace Aplomb

def Unsigned.bv (a : Unsigned bits) : BitVec bits := .ofNatLT a.val a.fits
def Unsigned.ofBV (word : BitVec bits) : Unsigned bits := ⟨word.toNat, word.isLt⟩
def Signed.bv (a : Signed bits) : BitVec bits := .ofInt bits a.val

namespace Unsigned
variable {a b : Unsigned bits}

@[simp] theorem toNat_bv : a.bv.toNat = a.val := rfl
@[simp, grind =] theorem bv_ofBV (word : BitVec bits) : (ofBV word).bv = word := rfl
@[simp, grind =] theorem ofBV_bv : ofBV a.bv = a := rfl

theorem eq_iff_bv : a = b ↔ a.bv = b.bv := by rw [eq_iff, BitVec.toNat_eq]; rfl
theorem lt_iff_bv : a < b ↔ a.bv < b.bv := .rfl
theorem le_iff_bv : a ≤ b ↔ a.bv ≤ b.bv := .rfl
theorem bv_literal : (no_index (OfNat.ofNat number) : Unsigned bits).bv = .ofNat bits number := rfl
theorem bv_add : (a + b).bv = a.bv + b.bv := rfl
theorem bv_sub : (a - b).bv = a.bv - b.bv := rfl
theorem bv_mul : (a * b).bv = a.bv * b.bv := rfl
theorem bv_div : (a / b).bv = a.bv / b.bv := BitVec.eq_of_toNat_eq (by simp)
theorem bv_mod : (a % b).bv = a.bv % b.bv := BitVec.eq_of_toNat_eq (by simp)
theorem bv_neg : (-a).bv = -a.bv := BitVec.eq_of_toNat_eq (by simp [val_neg])
theorem bv_and : (a &&& b).bv = a.bv &&& b.bv := BitVec.eq_of_toNat_eq (by simp)
theorem bv_or : (a ||| b).bv = a.bv ||| b.bv := BitVec.eq_of_toNat_eq (by simp)
theorem bv_xor : (a ^^^ b).bv = a.bv ^^^ b.bv := BitVec.eq_of_toNat_eq (by simp)
theorem bv_not : (~~~a).bv = ~~~a.bv := BitVec.eq_of_toNat_eq (by simp [val_not])
theorem bv_shl : (a.shl amount).bv = a.bv <<< (amount % bits) := rfl
theorem bv_shr : (a.shr amount).bv = a.bv >>> (amount % bits) := BitVec.eq_of_toNat_eq (by simp)
theorem bv_ite [Decidable condition] : (ite condition a b).bv = ite condition a.bv b.bv := apply_ite ..
theorem bv_convert : (convert (Unsigned wider) a).bv = a.bv.setWidth wider := BitVec.eq_of_toNat_eq (by simp)

theorem bv_wrap : (wrap number : Unsigned bits).bv = .ofInt bits number := BitVec.eq_of_toNat_eq (by simp [val_wrap])

theorem bv_convert_bool (truth : Bool) :
    (convert (Unsigned bits) truth).bv = if truth then .ofNat bits 1 else .ofNat bits 0 := by
  cases truth <;> exact bv_wrap

theorem addOverflows_bv : addOverflows a b = a.bv.uaddOverflow b.bv := addOverflows_eq
theorem subOverflows_bv : subOverflows a b = a.bv.usubOverflow b.bv := subOverflows_eq
theorem mulOverflows_bv : mulOverflows a b = a.bv.umulOverflow b.bv := mulOverflows_eq

end Unsigned

namespace Signed
variable {a b : Signed bits}

@[simp] theorem toInt_bv : a.bv.toInt = a.val := by rw [bv, BitVec.toInt_ofInt, bmod_of_inRange a.fits]

theorem bv_ofInt : (ofInt number : Signed bits).bv = .ofInt bits number := BitVec.eq_of_toInt_eq (by simp [val_ofInt])
theorem toNat_bv : a.bv.toNat = bitsOf a := BitVec.toNat_ofInt ..

theorem eq_iff_bv : a = b ↔ a.bv = b.bv := by rw [eq_iff, ← BitVec.toInt_inj, toInt_bv, toInt_bv]
theorem lt_iff_bv : a < b ↔ a.bv.slt b.bv := by simp [BitVec.slt]
theorem le_iff_bv : a ≤ b ↔ a.bv.sle b.bv := by simp [BitVec.sle]
theorem bv_literal : (no_index (OfNat.ofNat number) : Signed bits).bv = .ofNat bits number := bv_ofInt
theorem bv_add : (a + b).bv = a.bv + b.bv := BitVec.eq_of_toInt_eq (by simp)
theorem bv_sub : (a - b).bv = a.bv - b.bv := BitVec.eq_of_toInt_eq (by simp)
theorem bv_mul : (a * b).bv = a.bv * b.bv := BitVec.eq_of_toInt_eq (by simp)
theorem bv_div : (a / b).bv = a.bv.sdiv b.bv := BitVec.eq_of_toInt_eq (by simp [val_div, BitVec.toInt_sdiv])
theorem bv_neg : (-a).bv = -a.bv := BitVec.eq_of_toInt_eq (by simp [BitVec.toInt_neg])

private theorem bv_of_toInt {word : BitVec bits} (same : number = word.toInt) :
    (ofInt number : Signed bits).bv = word := by
  rw [bv_ofInt, same, BitVec.ofInt_toInt]

private theorem bv_of_toNat {number : Nat} {word : BitVec bits} (same : number = word.toNat) :
    (ofInt number : Signed bits).bv = word := by simp [bv_ofInt, same]

theorem bv_mod : (a % b).bv = a.bv.srem b.bv := bv_of_toInt (by simp [BitVec.toInt_srem])
theorem bv_and : (a &&& b).bv = a.bv &&& b.bv := bv_of_toNat (by simp [toNat_bv])
theorem bv_or : (a ||| b).bv = a.bv ||| b.bv := bv_of_toNat (by simp [toNat_bv])
theorem bv_xor : (a ^^^ b).bv = a.bv ^^^ b.bv := bv_of_toNat (by simp [toNat_bv])
theorem bv_shr : (a.shr amount).bv = a.bv.sshiftRight (amount % bits) :=
  bv_of_toInt (by simp [BitVec.toInt_sshiftRight])
theorem bv_ite [Decidable condition] : (ite condition a b).bv = ite condition a.bv b.bv := apply_ite ..

theorem bv_not : (~~~a).bv = ~~~a.bv := by
  rw [BitVec.not_eq_neg_add, show ~~~a = ofInt (-1 - a.val) from rfl, bv_ofInt, show -1 - a.val = -a.val + -1 by omega]
  simp [BitVec.ofInt_add, BitVec.ofInt_neg, BitVec.sub_eq_add_neg, bv]

theorem bv_shl : (a.shl amount).bv = a.bv <<< (amount % bits) := by
  rw [shl, bv_ofInt, BitVec.ofInt_mul, BitVec.shiftLeft_eq_mul_twoPow]
  exact congrArg _ (BitVec.eq_of_toNat_eq (by rw [BitVec.toNat_twoPow]; exact BitVec.toNat_ofNat (2 ^ _) bits))

theorem bv_convert : (convert (Signed wider) a).bv = a.bv.signExtend wider := by
  rw [BitVec.signExtend, toInt_bv]; exact bv_ofInt

theorem bv_convert_to_unsigned : (convert (Unsigned wider) a).bv = a.bv.signExtend wider := by
  rw [BitVec.signExtend, toInt_bv]; exact Unsigned.bv_wrap

theorem bv_convert_from_unsigned {a : Unsigned bits} : (convert (Signed wider) a).bv = a.bv.setWidth wider :=
  bv_ofInt.trans (BitVec.ofNat_toNat wider a.bv)

theorem bv_convert_bool (truth : Bool) :
    (convert (Signed bits) truth).bv = if truth then .ofNat bits 1 else .ofNat bits 0 := by
  cases truth <;> exact bv_ofInt

private theorem exceeds_succ :
    exceeds (Signed (bits + 1)) exact = (decide (exact ≥ 2 ^ bits) || decide (exact < -2 ^ bits)) := by
  rw [exceeds_eq]; grind

theorem addOverflows_bv {a b : Signed (bits + 1)} : addOverflows a b = a.bv.saddOverflow b.bv := by
  simp [addOverflows_eq, exceeds_succ, BitVec.saddOverflow]

theorem subOverflows_bv {a b : Signed (bits + 1)} : subOverflows a b = a.bv.ssubOverflow b.bv := by
  simp [subOverflows_eq, exceeds_succ, BitVec.ssubOverflow]

theorem mulOverflows_bv {a b : Signed (bits + 1)} : mulOverflows a b = a.bv.smulOverflow b.bv := by
  simp [mulOverflows_eq, exceeds_succ, BitVec.smulOverflow]

end Signed

/-! ## Counting and moving bits, as folds that unfold at a given width -/

theorem Unsigned.bitList_eq (a : Unsigned bits) : bitList a = (List.range bits).map a.bv.getLsbD := by
  rw [bitList, bitsOf_eq]; rfl

theorem Signed.bitList_eq (a : Signed bits) : bitList a = (List.range bits).map a.bv.getLsbD := by
  rw [bitList, ← toNat_bv]; rfl

theorem bv_count (truths : List Bool) :
    (Unsigned.ofNat (truths.count true) : U32).bv = truths.foldr
      (fun bit count => count + (BitVec.ofBool bit).setWidth 32) 0 := by
  show BitVec.ofNat 32 _ = _
  induction truths with
  | nil => rfl
  | cons bit _ rest => cases bit <;> simp [BitVec.ofNat_add, rest]

theorem bv_idxOf (truths : List Bool) :
    (Unsigned.ofNat (truths.idxOf true) : U32).bv = truths.foldr
      (fun bit count => (BitVec.ofBool !bit).signExtend 32 &&& (count + 1)) 0 := by
  show BitVec.ofNat 32 _ = _
  induction truths with
  | nil => rfl
  | cons bit _ rest =>
    rw [List.foldr_cons, ← rest]
    cases bit
    · rw [show BitVec.signExtend 32 (.ofBool !false) = .allOnes 32 from rfl, BitVec.allOnes_and]
      simp [List.idxOf_cons, BitVec.ofNat_add]
    · exact BitVec.zero_and.symm

theorem Unsigned.bv_reverseBits (a : Unsigned bits) :
    (reverseBits a).bv = (bitList a).foldl (fun high bit => 2 * high + (BitVec.ofBool bit).setWidth bits) 0 := by
  rw [reverseBits, bv_wrap]
  refine (List.foldl_hom (BitVec.ofNat bits) fun high bit => ?_).symm
  exact BitVec.eq_of_toNat_eq (by simp)

theorem Unsigned.bv_swapBytes (a : Unsigned bits) : (swapBytes a).bv =
    (List.range (bits / 8)).foldl
      (fun high byte => 256 * high + ((a.bv >>> (8 * byte)).setWidth 8).setWidth bits) 0 := by
  rw [swapBytes, bv_wrap, bitsOf_eq]
  exact (List.foldl_hom (BitVec.ofNat bits) fun high byte => BitVec.eq_of_toNat_eq (by simp)).symm

theorem Unsigned.bv_fromLeBytes (bytes : List U8) :
    (fromLeBytes (Unsigned bits) bytes).bv = bytes.foldr (fun byte high => byte.bv.setWidth bits + 256 * high) 0 := by
  rw [fromLeBytes, bv_wrap]
  induction bytes with
  | nil => rfl
  | cons byte _ rest =>
    rw [List.foldr_cons, ← rest]; exact BitVec.eq_of_toNat_eq (by simp [littleEndian, -Int.natCast_add])

attribute [to_bits] countOnes leadingZeros trailingZeros Unsigned.bitList_eq Signed.bitList_eq bv_count bv_idxOf
  Unsigned.bv_reverseBits Unsigned.bv_swapBytes Unsigned.bv_fromLeBytes List.range List.range.loop List.map_cons
  List.map_nil List.reverse_cons List.reverse_nil List.cons_append List.nil_append List.foldl_cons List.foldl_nil
  List.foldr_cons List.foldr_nil

/-! ## Shifts by a variable -/

section
variable {word : BitVec bits} {amount : BitVec width}

theorem Unsigned.val_eq_toNat_mod (amount : Unsigned width) (bits : Nat) (fits : bits < 2 ^ width) :
    amount.val % bits = (amount.bv % .ofNat width bits).toNat := by simp [Nat.mod_eq_of_lt fits]

theorem Signed.bitsOf_eq_toNat_mod (amount : Signed width) (bits : Nat) (fits : bits < 2 ^ width) :
    bitsOf amount % bits = (amount.bv % .ofNat width bits).toNat := by simp [Nat.mod_eq_of_lt fits, toNat_bv]

theorem shiftLeft_toNat : word <<< amount.toNat = word <<< amount := rfl
theorem shiftRight_toNat : word >>> amount.toNat = word >>> amount := rfl
theorem sshiftRight_toNat : word.sshiftRight amount.toNat = word.sshiftRight' amount := rfl

end

/-! ## Bodies without loops, as formulas -/

namespace Result
variable [Decidable condition] {yes no : Result α}

theorem ite_bind (next : α → Result β) : ite condition yes no >>= next = ite condition (yes >>= next) (no >>= next) :=
  apply_ite (· >>= next) ..

theorem meets_ite :
    (ite condition yes no).Meets post ↔ (condition → yes.Meets post) ∧ (¬condition → no.Meets post) := by
  split <;> simp [*]

theorem safe_ite : (ite condition yes no).Safe ↔ (condition → yes.Safe) ∧ (¬condition → no.Safe) := by
  split <;> simp [*]

end Result

attribute [to_bits] Unsigned.bv_ofBV Unsigned.eq_iff_bv Unsigned.lt_iff_bv Unsigned.le_iff_bv Unsigned.bv_literal
  Unsigned.bv_add Unsigned.bv_sub Unsigned.bv_mul Unsigned.bv_div Unsigned.bv_mod Unsigned.bv_neg Unsigned.bv_and
  Unsigned.bv_or Unsigned.bv_xor Unsigned.bv_not Unsigned.bv_shl Unsigned.bv_shr Unsigned.bv_ite Unsigned.bv_convert
  Unsigned.bv_convert_bool Unsigned.addOverflows_bv Unsigned.subOverflows_bv Unsigned.mulOverflows_bv Signed.eq_iff_bv
  Signed.lt_iff_bv Signed.le_iff_bv Signed.bv_literal Signed.bv_add Signed.bv_sub Signed.bv_mul Signed.bv_div
  Signed.bv_mod Signed.bv_neg Signed.bv_and Signed.bv_or Signed.bv_xor Signed.bv_not Signed.bv_shl Signed.bv_shr
  Signed.bv_ite Signed.bv_convert Signed.bv_convert_to_unsigned Signed.bv_convert_from_unsigned Signed.bv_convert_bool
  Signed.addOverflows_bv Signed.subOverflows_bv Signed.mulOverflows_bv Unsigned.val_eq_toNat_mod
  Signed.bitsOf_eq_toNat_mod shiftLeft_toNat shiftRight_toNat sshiftRight_toNat pointerBits ne_eq gt_iff_lt ge_iff_le

attribute [to_bits] checkedAdd checkedSub checkedMul ensure assume Result.ok_bind Result.fail_bind Result.diverge_bind
  Result.ite_bind Result.meets_ite Result.safe_ite Result.meets_ok Result.safe_ok Result.not_meets_fail
  Result.not_safe_fail Result.safe_diverge Result.ok.injEq Option.some.injEq Prod.mk.injEq List.cons.injEq

/--
Proves a claim about machine integers, or about a body without loops, with a SAT solver. If the claim is false it gives
a counterexample. The definitions in brackets are unfolded first.
-/
syntax "bit_blast" (" [" Lean.Parser.Tactic.simpLemma,* "]")? : tactic

macro_rules | `(tactic| bit_blast $[[$lemmas,*]]?) => do
  let lemmas := (lemmas.getD ⟨#[]⟩).getElems
  -- With implicit proofs, the kernel might check a step by computing with a variable's bits.
  `(tactic| (simp -failIfUnchanged -implicitDefEqProofs only
      [to_bits, Nat.reducePow, Nat.reduceLT, Nat.reduceMul, Nat.reduceDiv, Nat.reduceMod, $lemmas,*] at *
    <;> bv_decide))

end Aplomb
