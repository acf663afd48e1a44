import Aplomb.Lemmas

/-! What casts, shifts, masks and signed division come to, and the facts that make nonlinear terms fit for `omega`. -/

namespace Aplomb

theorem toInt_bool (truth : Bool) : toInt truth = truth.toNat := rfl
theorem toInt_char (char : Char) : toInt char = char.toNat := rfl
theorem char_le_iff {a b : Char} : a ≤ b ↔ a.toNat ≤ b.toNat := .rfl
theorem char_lt_iff {a b : Char} : a < b ↔ a.toNat < b.toNat := .rfl
theorem char_eq_iff {a b : Char} : a = b ↔ a.toNat = b.toNat := Char.toNat_inj.symm

theorem toNat_cases (truth : Bool) : truth = true ∧ truth.toNat = 1 ∨ truth = false ∧ truth.toNat = 0 := by
  cases truth <;> simp

theorem char_range (char : Char) : char.toNat < 0x110000 ∧ (char.toNat < 0xd800 ∨ 0xdfff < char.toNat) := by
  have : char.toNat < 0xd800 ∨ 0xdfff < char.toNat ∧ char.toNat < 0x110000 := char.valid
  omega

namespace Unsigned
variable {a b : Unsigned bits}

theorem val_wrap : (wrap number : Unsigned bits).val = (number % (2 ^ bits : Nat)).toNat := by
  have positive : (0 : Int) < (2 ^ bits : Nat) := Int.natCast_pos.2 (Nat.two_pow_pos bits)
  have := Int.emod_lt_of_pos number positive
  exact Nat.mod_eq_of_lt (show (number % (2 ^ bits : Nat)).toNat < 2 ^ bits by omega)

theorem val_wrap_nat (number : Nat) : (wrap number : Unsigned bits).val = number % 2 ^ bits := by
  rw [val_wrap, ← Int.natCast_emod, Int.toNat_natCast]

theorem val_not : (~~~a).val = 2 ^ bits - 1 - a.val := Nat.mod_eq_of_lt (by have := a.fits; omega)
theorem val_neg : (-a).val = (2 ^ bits - a.val) % 2 ^ bits := by simp [Neg.neg]

theorem val_convert_any [Integral α] (value : α) :
    (convert (Unsigned bits) value).val = (wrap (toInt value) : Unsigned bits).val := rfl

theorem bitsOf_eq : bitsOf a = a.val := by
  show ((a.val : Int) % (2 ^ bits : Nat)).toNat = _
  rw [← Int.natCast_emod, Int.toNat_natCast, Nat.mod_eq_of_lt a.fits]

end Unsigned

namespace Signed
variable {a b : Signed bits}

theorem val_wrap : (wrap number : Signed bits).val = number.bmod (2 ^ bits) := rfl
theorem val_convert [Integral α] (value : α) : (convert (Signed bits) value).val = (toInt value).bmod (2 ^ bits) := rfl
theorem val_ofInt : (ofInt number : Signed bits).val = number.bmod (2 ^ bits) := rfl
theorem val_div : (a / b).val = (a.val.tdiv b.val).bmod (2 ^ bits) := rfl
theorem val_mod : (a % b).val = (a.val.tmod b.val).bmod (2 ^ bits) := rfl
theorem val_not : (~~~a).val = (-1 - a.val).bmod (2 ^ bits) := rfl
theorem val_and : (a &&& b).val = Int.bmod (bitsOf a &&& bitsOf b : Nat) (2 ^ bits) := rfl
theorem val_or : (a ||| b).val = Int.bmod (bitsOf a ||| bitsOf b : Nat) (2 ^ bits) := rfl
theorem val_xor : (a ^^^ b).val = Int.bmod (bitsOf a ^^^ bitsOf b : Nat) (2 ^ bits) := rfl
theorem val_shl : (a.shl amount).val = (a.val * (2 ^ (amount % bits) : Nat)).bmod (2 ^ bits) := rfl

theorem val_shr : (a.shr amount).val = (a.val / (2 ^ (amount % bits) : Nat)).bmod (2 ^ bits) := by
  rw [← Int.shiftRight_eq_div_pow]; rfl

theorem bitsOf_eq : bitsOf a = (a.val % (2 ^ bits : Nat)).toNat := rfl

theorem exceeds_eq : exceeds (Signed bits) exact = decide (2 * exact < -(2 ^ bits) ∨ 2 ^ bits ≤ 2 * exact) := by
  simp only [exceeds, Machine.least, Machine.most]
  grind

theorem addOverflows_eq : addOverflows a b = exceeds (Signed bits) (a.val + b.val) := rfl
theorem subOverflows_eq : subOverflows a b = exceeds (Signed bits) (a.val - b.val) := rfl
theorem mulOverflows_eq : mulOverflows a b = exceeds (Signed bits) (a.val * b.val) := rfl

end Signed

/-! ## Results that do not wrap -/

/-- A wrapping subtraction has a name of its own, so that a rewrite can still tell its two operands. -/
def wrappingSub (modulus a b : Nat) : Nat := (modulus - b + a) % modulus

theorem Unsigned.val_wrappingSub {a b : Unsigned bits} : (a - b).val = wrappingSub (2 ^ bits) a.val b.val := rfl
theorem wrappingSub_eq : wrappingSub modulus a b = (modulus - b + a) % modulus := rfl

theorem wrappingSub_exact (fits : b ≤ a ∧ a < modulus) : wrappingSub modulus a b = a - b := by
  rw [wrappingSub, show modulus - b + a = modulus + (a - b) by omega, Nat.add_mod_left]
  exact Nat.mod_eq_of_lt (by omega)

theorem emod_exact {a modulus : Int} (fits : 0 ≤ a ∧ a < modulus) : a % modulus = a := Int.emod_eq_of_lt fits.1 fits.2

theorem bmod_exact {a : Int} {modulus : Nat} (fits : -modulus ≤ 2 * a ∧ 2 * a < modulus) : a.bmod modulus = a :=
  Int.bmod_eq_of_le (by omega) (by omega)

/-! ## Measures -/

/-- An integer as the measure of a loop. The floor is below any sum of two machine integers. -/
@[irreducible] def Rule.rank (number : Int) : Nat := (number + 2 ^ 130).toNat

theorem Rule.rank_lt_rank : rank a < rank b ↔ a < b ∧ -2 ^ 130 < b := by unfold rank; omega

/-! ## Counting bits -/

section
variable [Machine α] (value : α)

theorem length_bitList : (bitList value).length = Machine.width α := by simp [bitList]

theorem countOnes_le : (countOnes value).val ≤ Machine.width α :=
  Nat.le_trans (Nat.mod_le ..) (length_bitList value ▸ List.count_le_length)

private theorem true_mem_bitList (nonzero : bitsOf value ≠ 0) : true ∈ bitList value := by
  have ⟨position, set⟩ := Nat.exists_testBit_of_ne_zero nonzero
  have positive : (0 : Int) < (2 ^ Machine.width α : Nat) := Int.natCast_pos.2 (Nat.two_pow_pos _)
  have below : bitsOf value < 2 ^ Machine.width α :=
    (Int.toNat_lt' (Nat.two_pow_pos _)).2 (Int.emod_lt_of_pos _ positive)
  have inside := (Nat.pow_lt_pow_iff_right (by decide)).1 (Nat.lt_of_le_of_lt (Nat.ge_two_pow_of_testBit set) below)
  exact List.mem_map.2 ⟨position, List.mem_range.2 inside, set⟩

theorem trailingZeros_le : (trailingZeros value).val ≤ Machine.width α ∧
    (bitsOf value ≠ 0 → (trailingZeros value).val < Machine.width α) := by
  rw [← length_bitList value]
  exact ⟨Nat.le_trans (Nat.mod_le ..) List.idxOf_le_length,
    fun nonzero => Nat.lt_of_le_of_lt (Nat.mod_le ..) (List.idxOf_lt_length_of_mem (true_mem_bitList value nonzero))⟩

theorem leadingZeros_le : (leadingZeros value).val ≤ Machine.width α ∧
    (bitsOf value ≠ 0 → (leadingZeros value).val < Machine.width α) := by
  rw [← length_bitList value, ← List.length_reverse]
  exact ⟨Nat.le_trans (Nat.mod_le ..) List.idxOf_le_length, fun nonzero =>
    Nat.lt_of_le_of_lt (Nat.mod_le ..)
      (List.idxOf_lt_length_of_mem (List.mem_reverse.2 (true_mem_bitList value nonzero)))⟩

end

/-! ## Facts about terms that are not linear -/

namespace Fact

/-- A run of `count` ones, from bit `low` on, picks out a digit. -/
theorem mask (number low count : Nat) :
    number &&& (2 ^ count - 1) * 2 ^ low = number / 2 ^ low % 2 ^ count * 2 ^ low := by
  apply Nat.eq_of_testBit_eq
  intro position
  simp only [Nat.testBit_and, Nat.testBit_mul_two_pow, Nat.testBit_two_pow_sub_one, Nat.testBit_mod_two_pow,
    Nat.testBit_div_two_pow]
  by_cases above : low ≤ position <;> simp [above, Bool.and_comm]

theorem mask_left (number low count : Nat) :
    (2 ^ count - 1) * 2 ^ low &&& number = number / 2 ^ low % 2 ^ count * 2 ^ low := by
  rw [Nat.and_comm, mask]

theorem bitwise (width a b : Nat) (fit : a < 2 ^ width ∧ b < 2 ^ width) :
    (a &&& b) + (a ||| b) = a + b ∧ (a &&& b) + (a ^^^ b) =
      (a ||| b) ∧ a &&& b ≤ a ∧ a &&& b ≤ b ∧ a ||| b < 2 ^ width := by
  refine and_assoc.1 ⟨?_, Nat.and_le_left, Nat.and_le_right, Nat.or_lt_two_pow fit.1 fit.2⟩
  induction width generalizing a b with
  | zero => simp_all
  | succ width ih =>
    have high := ih (a / 2) (b / 2) (by omega)
    rw [← Nat.and_div_two, ← Nat.or_div_two, ← Nat.xor_div_two] at high
    have := @Nat.and_mod_two_eq_one a b
    have := @Nat.or_mod_two_eq_one a b
    have := @Nat.xor_mod_two_eq_one a b
    omega

theorem or_eq_add {a b : Nat} (apart : a &&& b = 0) : a ||| b = a + b := by
  have := @Nat.lt_two_pow_self (a + b)
  have := (bitwise (a + b) a b (by omega)).1
  omega

theorem or_shifted {low high shift : Nat} (below : low < 2 ^ shift) :
    low ||| high * 2 ^ shift = low + high * 2 ^ shift := by
  rw [Nat.or_comm, Nat.add_comm, Nat.mul_comm, Nat.two_pow_add_eq_or_of_lt below]

theorem shifted_or {low high shift : Nat} (below : low < 2 ^ shift) :
    high * 2 ^ shift ||| low = high * 2 ^ shift + low := by
  rw [Nat.or_comm, or_shifted below, Nat.add_comm]

theorem disjoint (width a b : Nat) (apart : a < 2 ^ width ∧ b % 2 ^ width = 0) : a ||| b = a + b ∧ b ||| a = a + b := by
  rw [Nat.or_comm b, ← Nat.div_mul_cancel (Nat.dvd_of_mod_eq_zero apart.2), or_shifted apart.1]
  exact ⟨rfl, rfl⟩

/-- McCormick's envelope: the four planes that enclose a product over a box. -/
theorem product (a b a₀ a₁ b₀ b₁ : Int) (box : a₀ ≤ a ∧ a ≤ a₁ ∧ b₀ ≤ b ∧ b ≤ b₁) :
    a₀ * b + b₀ * a ≤ a * b + a₀ * b₀ ∧ a₁ * b + b₁ * a ≤ a * b + a₁ * b₁ ∧
    a * b + a₁ * b₀ ≤ a₁ * b + b₀ * a ∧ a * b + a₀ * b₁ ≤ a₀ * b + b₁ * a := by
  have := @Int.mul_nonneg (a - a₀) (b - b₀) (by omega) (by omega)
  have := @Int.mul_nonneg (a₁ - a) (b₁ - b) (by omega) (by omega)
  have := @Int.mul_nonneg (a₁ - a) (b - b₀) (by omega) (by omega)
  have := @Int.mul_nonneg (a - a₀) (b₁ - b) (by omega) (by omega)
  simp only [Int.sub_mul, Int.mul_sub, Int.mul_comm a b₀, Int.mul_comm a b₁] at *
  omega

theorem square (a : Int) : 0 ≤ a * a := by
  rw [← Int.natAbs_mul_self]
  exact Int.natCast_nonneg _

theorem commute (a b : Int) : a * b = b * a := Int.mul_comm a b

theorem power (exponent least most : Nat) (range : least ≤ exponent ∧ exponent ≤ most) :
    2 ^ least ≤ 2 ^ exponent ∧ 2 ^ exponent ≤ 2 ^ most :=
  ⟨Nat.pow_le_pow_right (by decide) range.1, Nat.pow_le_pow_right (by decide) range.2⟩

theorem quotient (a b : Nat) :
    b * (a / b) + a % b = a ∧ 0 ≤ a / b ∧ a / b ≤ a ∧ 0 ≤ a % b ∧ a % b ≤ a ∧ (0 < b → a % b < b) :=
  ⟨Nat.div_add_mod a b, Nat.zero_le _, Nat.div_le_self .., Nat.zero_le _, Nat.mod_le .., Nat.mod_lt a⟩

theorem floored (a b : Int) (positive : 0 < b) :
    b * (a / b) + a % b = a ∧ 0 ≤ a % b ∧ a % b < b ∧ (0 ≤ a / b ∧ a / b ≤ a ∨ a ≤ a / b ∧ a / b < 0) := by
  refine ⟨Int.mul_ediv_add_emod a b, Int.emod_nonneg a (by omega), Int.emod_lt_of_pos a positive, ?_⟩
  have := Int.natAbs_ediv_le_natAbs a b
  have := Int.ediv_nonneg_iff_of_pos (a := a) positive
  omega

theorem truncated (a b : Int) : b * a.tdiv b + a.tmod b = a ∧ (0 ≤ a ∧ 0 ≤ a.tmod b ∨ a < 0 ∧ a.tmod b ≤ 0) ∧
    (b ≠ 0 → (a.tmod b).natAbs < b.natAbs) := by
  refine ⟨Int.mul_tdiv_add_tmod a b, ?_, fun nonzero => Int.natAbs_tmod a b ▸ Nat.mod_lt _ (by omega)⟩
  have := Int.tmod_nonneg (a := a) b
  have := Int.tmod_nonneg (a := -a) b
  rw [Int.neg_tmod] at this
  omega

theorem truncated_size (a b : Int) : (a.tdiv b).natAbs ≤ a.natAbs := Int.natAbs_tdiv_le_natAbs a b

theorem balanced (a : Int) (modulus : Nat) (positive : 0 < modulus) :
    a.bmod modulus = (a + modulus / 2) % modulus - modulus / 2 := by
  have low := Int.le_bmod (x := a) positive
  have high := Int.bmod_lt (x := a) positive
  rw [← Int.emod_add_emod, ← Int.bmod_emod (x := a), Int.emod_add_emod, Int.emod_eq_of_lt] <;> omega

theorem choice (condition : Prop) [Decidable condition] (a b : Nat) :
    condition ∧ ite condition a b = a ∨ ¬condition ∧ ite condition a b = b := by
  by_cases holds : condition <;> simp [holds]

theorem table_range [Integral α] {table : List α} {position : Nat} {item : α} (found : table[position]? = some item)
    (least most : Int) (all : table.all (fun it => least ≤ toInt it && toInt it ≤ most) = true) :
    least ≤ toInt item ∧ toInt item ≤ most := by
  simpa using List.all_eq_true.1 all item (List.mem_of_getElem? found)

/-- `position = start ∧ value = first ∨ position = start + 1 ∧ value = second ∨ …` -/
def Listed (position : Nat) (value : Int) (start : Nat) : List Int → Prop
  | [] => False
  | first :: rest => position = start ∧ value = first ∨ Listed position value (start + 1) rest

theorem table_entry [Integral α] {table : List α} {position : Nat} {item : α} (found : table[position]? = some item) :
    Listed position (toInt item) 0 (table.map toInt) := by
  suffices ∀ start, Listed (start + position) (toInt item) start (table.map toInt) by simpa using this 0
  induction table generalizing position with
  | nil => simp at found
  | cons first rest ih =>
    intro start
    cases position with
    | zero => simp_all [Listed]
    | succ position => exact .inr (Nat.add_right_comm start 1 position ▸ ih (by simpa using found) (start + 1))

end Fact
end Aplomb
