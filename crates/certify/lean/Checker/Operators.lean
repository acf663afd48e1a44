import Checker.Linear
import Core.Semantics

/-! # What may be concluded about the result of an operator that is not linear -/

namespace Checker
open Core Linear

/-- Says that `quotient` is `a / divisor`, rounded down. -/
def isQuotient (a : Linear) (divisor : Int) (quotient : Linear) : List Linear :=
  [a - divisor * quotient, divisor * quotient + number (divisor - 1) - a]

theorem quotient_unique {world a divisor quotient} (holds : Holds world (isQuotient a divisor quotient)) :
    a.eval world / divisor = quotient.eval world ∧
      a.eval world % divisor = a.eval world - divisor * quotient.eval world := by
  simp [isQuotient] at holds
  rw [Int.ediv_emod_unique (by omega)]
  omega

/-- With a constant on the right: the premises under which the result is a sum, and that sum. -/
def exactBy (operator : Operator) (a : Linear) (b : Int) (quotient : Linear) : Option (List Linear × Linear) :=
  match operator with
  | .multiply => some ([], b * a)
  | .shiftLeft => some ([], (2 ^ b.toNat : Int) * a)
  | .divide => some (a :: isQuotient a b quotient, quotient)
  | .remainder => some (a :: isQuotient a b quotient, a - b * quotient)
  | .modulo => some (isQuotient a b quotient, a - b * quotient)
  | .shiftRight => some (isQuotient a (2 ^ b.toNat) quotient, quotient)
  | .and =>
    if b.toNat = 2 ^ (b.toNat + 1).log2 - 1 then
      let size : Int := 2 ^ (b.toNat + 1).log2
      some (a :: isQuotient a size quotient, a - size * quotient)
    else none
  | .or | .xor => none

theorem exactBy_sound {operator a b quotient premises value world}
    (found : exactBy operator a b quotient = some (premises, value)) (hold : Holds world premises) :
    operator.apply (a.eval world) b = value.eval world := by
  cases operator <;> simp [exactBy] at found
  case and =>
    obtain ⟨mask, rfl, rfl⟩ := found
    rw [holds_cons] at hold
    rw [Operator.apply, mask, Nat.and_two_pow_sub_one_eq_mod, ← mask]
    simp [Int.max_eq_left hold.1, (quotient_unique hold.2).2]
  all_goals obtain ⟨rfl, rfl⟩ := found
  case multiply | shiftLeft => simp [Operator.apply, Int.mul_comm]
  case divide | remainder =>
    rw [holds_cons] at hold
    simp [Operator.apply, Int.tdiv_eq_ediv_of_nonneg hold.1, Int.tmod_eq_emod_of_nonneg hold.1, quotient_unique hold.2]
  case modulo | shiftRight => simp [Operator.apply, quotient_unique hold]

def exact (operator : Operator) (a b quotient : Linear) : Option (List Linear × Linear) :=
  match a.asNumber, b.asNumber with
  | some a, some b => some ([], number (operator.apply a b))
  | none, some b => exactBy operator a b quotient
  | some a, none => if operator = .multiply ∨ operator = .and then exactBy operator b a quotient else none
  | none, none => none

theorem exact_sound {operator a b quotient premises value world}
    (found : exact operator a b quotient = some (premises, value)) (hold : Holds world premises) :
    operator.apply (a.eval world) (b.eval world) = value.eval world := by
  unfold exact at found
  split at found
  next left right => grind [eval_of_asNumber left world, eval_of_asNumber right world, eval_number]
  next _ right => rw [eval_of_asNumber right, exactBy_sound found hold]
  next left _ =>
    split at found
    next commutes =>
      rw [eval_of_asNumber left, ← exactBy_sound found hold]
      rcases commutes with rfl | rfl <;> simp [Operator.apply, Int.mul_comm, Nat.and_comm]
    next => contradiction
  next => contradiction

/-- A way to bound a result, named after what it needs to know of the operands. -/
inductive Lemma where
  | left
  | right
  | square
  /-- The right operand is at least, at most or exactly `bound`. -/
  | atLeast (bound : Nat)
  | atMost (bound : Nat)
  | exactly (bound : Nat)
  /-- The left operand is within `bound` of zero. -/
  | magnitude (bound : Nat)
  /-- Both operands fit in this many bits. -/
  | width (bits : Nat)
  /-- The operands are on the sides `s` and `t` of `x` and `y`: McCormick's envelope of a product. -/
  | corner (x y s t : Int)

/-- The premises and the conclusions about `r`, the result for `a` and `b`. -/
def Lemma.statement (a b r : Linear) : Operator → Lemma → List Linear × List Linear
  | .multiply, .square => ([a - b, b - a], [r])
  | .multiply, .corner x y s t =>
    ([s * (a - number x), t * (b - number y)], [(s * t) * (r - y * a - x * b + number (x * y))])
  | .divide, .atLeast k => ([a, b - number k], [r, a - (k : Int) * r])
  | .divide, .atMost k => ([a, b - number 1, number k - b], [(k : Int) * r + number (k - 1) - a])
  | .divide, .exactly k =>
    ([b - number 1, b - number k, number k - b],
      [a - (k : Int) * r + number (k - 1), (k : Int) * r + number (k - 1) - a])
  | .divide, .magnitude k | .remainder, .magnitude k => ([number k - a, number k + a], [number k - r, number k + r])
  | .remainder, .left | .and, .left => ([a], [r, a - r])
  | .remainder, .right => ([b - number 1], [b - number 1 - r, b - number 1 + r])
  | .modulo, .left => ([a], [a - r])
  | .modulo, .right => ([b - number 1], [r, b - number 1 - r])
  | .and, .right => ([b], [r, b - r])
  | .or, .left => ([a, b], [r - a, r - b, a + b - r])
  | .xor, .left => ([a, b], [r, a + b - r])
  | .or, .width k | .xor, .width k => ([number (2 ^ k - 1) - a, number (2 ^ k - 1) - b], [number (2 ^ k - 1) - r])
  | .shiftLeft, .atLeast k => ([a, b - number k], [r - (2 ^ k : Int) * a])
  | .shiftLeft, .atMost k => ([a, number k - b], [(2 ^ k : Int) * a - r])
  | .shiftRight, .atLeast k => ([a, b - number k], [r, a - (2 ^ k : Int) * r])
  | _, _ => ([], [])

theorem or_xor_le_add (a b : Nat) : a ||| b ≤ a + b ∧ a ^^^ b ≤ a + b := by
  induction a using Nat.strongRecOn generalizing b with
  | _ a smaller =>
    by_cases zero : a = 0
    · simp [zero]
    have := smaller (a / 2) (by omega) (b / 2)
    have := @Nat.or_div_two a b
    have := @Nat.xor_div_two a b
    have := @Nat.or_mod_two_eq_one a b
    have := @Nat.xor_mod_two_eq_one a b
    omega

theorem quotient_atLeast {a b k : Int} (natural : 0 ≤ a) (positive : 0 ≤ k) (bound : k ≤ b) :
    0 ≤ a / b ∧ k * (a / b) ≤ a := by
  have quotient : 0 ≤ a / b := Int.ediv_nonneg natural (by omega)
  have := Int.mul_le_mul_of_nonneg_right bound quotient
  by_cases zero : b = 0
  · simp [zero, natural]
  have := Int.mul_ediv_self_le (x := a) zero
  omega

theorem power_le {j k : Nat} (bound : j ≤ k) : (2 ^ j : Int) ≤ 2 ^ k := by
  exact_mod_cast Nat.pow_le_pow_right (n := 2) (by omega) bound

theorem Lemma.sound {a b r : Linear} {operator lemma world}
    (result : r.eval world = Operator.apply operator (a.eval world) (b.eval world))
    (hold : Holds world (statement a b r operator lemma).1) : Holds world (statement a b r operator lemma).2 := by
  revert hold
  fun_cases statement a b r operator lemma <;>
    simp only [holds_cons, holds_nil, eval_add, eval_sub, eval_mul, eval_number, result, Operator.apply, and_true,
      and_imp, imp_self] <;>
    clear result <;> generalize a.eval world = a <;> try generalize b.eval world = b
  next =>
    intro _ _
    obtain rfl : a = b := by omega
    exact Int.natAbs_mul_self (a := a) ▸ Int.natCast_nonneg _
  next => intro left right; have := Int.mul_nonneg left right; grind
  next k =>
    intro natural _
    have := quotient_atLeast (b := b) (k := k) natural (by omega) (by omega)
    rw [Int.tdiv_eq_ediv_of_nonneg natural]
    omega
  next k =>
    intro natural _ _
    have := Int.mul_le_mul_of_nonneg_right (show b ≤ k by omega) (Int.ediv_nonneg natural (show 0 ≤ b by omega))
    have := Int.lt_mul_ediv_self_add (x := a) (show 0 < b by omega)
    rw [Int.tdiv_eq_ediv_of_nonneg natural]
    omega
  next k =>
    intro _ _ _
    obtain rfl : b = k := by omega
    have := Int.mul_tdiv_add_tmod a k
    have := Int.tmod_lt_of_pos a (show (0 : Int) < k by omega)
    have := Int.lt_tmod_of_pos a (show (0 : Int) < k by omega)
    omega
  next => have := Int.natAbs_tdiv_le_natAbs a b; omega
  next => have := Int.natAbs_tmod a b; have := Nat.mod_le a.natAbs b.natAbs; omega
  next =>
    intro natural
    have := Int.tmod_nonneg b natural
    have := Int.natAbs_tmod a b
    have := Nat.mod_le a.natAbs b.natAbs
    omega
  next => have := @Nat.and_le_left a.toNat b.toNat; omega
  next =>
    intro _
    have := Int.tmod_lt_of_pos a (show 0 < b by omega)
    have := Int.lt_tmod_of_pos a (show 0 < b by omega)
    omega
  next =>
    intro natural
    have := Int.tmod_eq_emod_of_nonneg (b := b) natural
    have := Int.natAbs_tmod a b
    have := Nat.mod_le a.natAbs b.natAbs
    omega
  next =>
    intro _
    have := Int.emod_nonneg a (show b ≠ 0 by omega)
    have := Int.emod_lt_of_pos a (show 0 < b by omega)
    omega
  next => have := @Nat.and_le_right a.toNat b.toNat; omega
  next =>
    have := @Nat.left_le_or a.toNat b.toNat
    have := @Nat.right_le_or a.toNat b.toNat
    have := or_xor_le_add a.toNat b.toNat
    omega
  next => have := or_xor_le_add a.toNat b.toNat; omega
  next k =>
    have := @Nat.or_lt_two_pow a.toNat b.toNat k
    have := Nat.two_pow_pos k
    have : ((2 ^ k : Nat) : Int) = 2 ^ k := by simp
    omega
  next k =>
    have := @Nat.xor_lt_two_pow a.toNat b.toNat k
    have := Nat.two_pow_pos k
    have : ((2 ^ k : Nat) : Int) = 2 ^ k := by simp
    omega
  next k =>
    intro natural _
    have := Int.mul_le_mul_of_nonneg_left (power_le (show k ≤ b.toNat by omega)) natural
    grind
  next k =>
    intro natural _
    have := Int.mul_le_mul_of_nonneg_left (power_le (show b.toNat ≤ k by omega)) natural
    grind
  next k =>
    intro natural _
    have := quotient_atLeast natural (Int.pow_nonneg (by omega)) (power_le (show k ≤ b.toNat by omega))
    omega

end Checker
