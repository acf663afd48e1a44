import Aplomb
import Aplomb.Bits
import Cases

open Aplomb cases

/-! ## Arithmetic -/

example (a : U32) : (a.shr 7).val = a.val / 128 ∧ a &&& 127 < 128 := by bounds
example (a : I32) : (convert I8 a).val = (a.val + 128) % 256 - 128 := by bounds
example (a : I16) : -7 < a % 7 ∧ (a / 7).val * 7 + (a % 7).val = a.val := by bounds
example (a b : Usize) (positive : 0 < b) : a % b < b := by bounds
example (a : U64) (nonzero : a ≠ 0) : trailingZeros a < 64 := by bounds

example (a : U8) (wraps : a + 1 = 0) : a = 255 := by
  fail_if_success have : a < a + 1 := by bounds
  bounds

/-! ## Whole bodies -/

example : (per amount unit).Safe := by steps
example : (gap position).Safe := by steps
example : (hex byte).Safe := by steps
example : (area a b).Meets (·.val = a.val * b.val) := by steps
example (safe : ∀ f n, (adjust f n).Safe) : (call adjust n ()).Safe := by steps
example : (a +? (1 : U8)).Ensures (a < ·) := by steps

example (a : U8) : (do let n ← (factorial a).assumed; assume (n < 9); n +? 1).Safe := by steps

/-! ## Loops -/

example (full : bytes.length = 100) : (total bytes).Meets (·.val ≤ 25500) := by steps
example : (digits number).Meets (· ≤ 3) := by steps unrolling 3
example (items : List T) : (last items).Safe := by steps
example (fits : bytes.Fits) : (halve bytes).Safe := by steps

example (fits : bytes.Fits) : (fill bytes value).Meets fun new => ∀ k < bytes.length, new[k]? = some value := by
  invariant new i => ∀ k < i.val, new[k]? = some value

-- A copy that assumes a check does not return where that fails, so it has no `Meets`.
example (spec : ∀ n, (factorial n).Yields (· < 9)) : (factorial n >>= (· +? 1)).Yields (· ≤ 9) := by steps
example (spec : ∀ n, (factorial n).Yields fun m => ∃ k < 9, m.val = 2 * k) : (factorial n >>= (· +? 1)).Safe := by steps
example (spec : (per a b).Ensures claim) : ((per a b).assumed >>= ok).Yields claim := by steps
example : (ok [(0 : U8), 2]).Meets (∀ item ∈ ·, item.val < 3) := by steps
example : (digits number).assumed.Yields (1 ≤ ·) := by all_steps

/-! ## What is left is named -/

/--
error: unsolved goals
case «condition of checkedAdd»
a : U8
⊢ a.val + 1 < 256
-/
#guard_msgs in example (a : U8) : (a +? 1).Safe := by steps

opaque unknown : U8 → Result U8

/-- error: `unknown` has no specification. Mark a theorem about it `@[step]`, name one after `using`, or unfold it. -/
#guard_msgs in example : (unknown 1 >>= ok).Safe := by step

/--
error: unsolved goals
case «unknown has no specification»
⊢ (unknown 1).Safe
-/
#guard_msgs in example : (unknown 1).Safe := by steps

/-- error: `invariant` needs a name for each of these: (bytes : List U8) (start : Usize) -/
#guard_msgs in example : (fill list value).Safe := by invariant _ => True

@[step] theorem factorial_zero : factorial 0 = ok 1 := by unfold factorial; rfl

example : (factorial 0 >>= (· +? 254)).Meets (· = 255) := by steps

/-! ## Bits -/

example (n : I16) : (zigzag n >>= unzigzag).Meets (· = n) := by bit_blast [zigzag, unzigzag]
example (word : Usize) (position : U32) : (bit word position).Meets (· ≤ 1) := by bit_blast [bit]
example (a : U16) : a &&& (a - 1) ≤ a := by bit_blast
example (a : I32) (b : I8) : a.shr (bitsOf b) < 0 ↔ a < 0 := by bit_blast
example (a : U8) : leadingZeros (reverseBits a) = trailingZeros a := by bit_blast
example (a b : U8) : swapBytes (fromLeBytes U16 [a, b]) = fromLeBytes U16 [b, a] := by bit_blast
