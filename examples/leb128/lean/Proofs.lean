import Aplomb
import Leb128

/-! `write` appends the LEB128 encoding of a number, and `read` gives the number back, whatever follows it. -/

open Aplomb

namespace leb128

def encoding (number : Nat) : List U8 :=
  if number < 128 then [.ofNat number] else .ofNat (number % 128 + 128) :: encoding (number / 128)

@[step] theorem write_spec (number : U64) (out : List U8) :
    (write number out).Meets (· = out ++ encoding number.val) := by
  invariant rest written => written ++ encoding rest.val = out ++ encoding number.val
  · have : convert U8 rest ||| 128 = .ofNat (rest.val % 128 + 128) := by bounds
    grind [encoding.eq_def rest.val]
  · have : convert U8 rest = .ofNat rest.val := by bounds
    grind [encoding.eq_def rest.val]

/-- What is left of a number without its lowest `count` groups of seven bits. -/
def above (number count : Nat) : Nat := number / 128 ^ count

theorem above_succ : above number (count + 1) = above (number / 128) count := by
  simp [above, Nat.div_div_eq_div_mul, Nat.pow_succ']

theorem encoding_length (number : Nat) : 0 < (encoding number).length ∧ above number (encoding number).length = 0 := by
  fun_induction encoding <;> simp_all [above_succ]
  simp [above, *]

theorem encoding_short (number : Nat) : (encoding number).length ≤ number / 128 + 1 := by
  fun_induction encoding <;> grind

/-- Each byte holds one group, and its top bit says whether another byte follows. -/
theorem encoding_byte {byte : U8} (starts : encoding number <+: bytes) (found : bytes[i]? = some byte)
    (inside : i < (encoding number).length) :
    above number i = above number (i + 1) * 128 + byte.val % 128 ∧
      (128 ≤ byte.val ↔ i + 1 < (encoding number).length) := by
  obtain ⟨rest, rfl⟩ := starts
  fun_induction encoding number generalizing i with
  | case1 => grind [above]
  | case2 number =>
    have := encoding_length (number / 128)
    cases i <;> grind [above_succ, above.eq_def _ 0]

theorem read_spec (number : U64) (bytes : List U8) (starts : encoding number.val <+: bytes) (fits : bytes.Fits) :
    (read bytes).Meets (· = some (number, (encoding number.val).len)) := by
  have ⟨nonempty, ends⟩ := encoding_length number.val
  have inside := starts.length_le
  have whole : above number.val 0 = number.val := Nat.div_one _
  invariant length => length.val ≤ (encoding number.val).length
  · have := encoding_byte starts ‹_› (by omega)
    invariant high i => high.val = above number.val i.val
    · have : above number.val (i.val - 1) ≤ number.val := Nat.div_le_self ..
      obtain ⟨byte, found⟩ : ∃ byte, bytes[i.val - 1]? = some byte := ⟨_, List.getElem?_eq_getElem (by omega)⟩
      grind [encoding_byte starts found]
    · grind [encoding_byte starts (i := i.val - 1)]
  all_goals
    have := encoding_byte starts ‹_› (by omega)
    bounds

theorem round_trip (number : U64) : (write number [] >>= read).Meets (·.map (·.1) = some number) := by
  have := encoding_short number.val
  step with _ rfl
  step using read_spec number with _ rfl
  rfl

end leb128
