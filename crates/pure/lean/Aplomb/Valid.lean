import Aplomb.Prelude

/-! What goals say of a `str` or a `String`. -/

namespace Aplomb

/-- A byte of UTF-8 that is not the first of its character. -/
abbrev Continues (byte : U8) : Prop := 0x80 ≤ byte.val ∧ byte.val < 0xC0

/-- Well-formed UTF-8: the shortest form of each character, with no surrogates and nothing above `0x10FFFF`. -/
inductive Utf8 : List U8 → Prop where
  | empty : Utf8 []
  | one : a.val < 0x80 → Utf8 rest → Utf8 (a :: rest)
  | two : 0xC2 ≤ a.val ∧ a.val < 0xE0 → Continues b → Utf8 rest → Utf8 (a :: b :: rest)
  | three : 0xE0 ≤ a.val ∧ a.val < 0xF0 → Continues b → Continues c →
      (a.val = 0xE0 → 0xA0 ≤ b.val) ∧ (a.val = 0xED → b.val < 0xA0) → Utf8 rest → Utf8 (a :: b :: c :: rest)
  | four : 0xF0 ≤ a.val ∧ a.val ≤ 0xF4 → Continues b → Continues c → Continues d →
      (a.val = 0xF0 → 0x90 ≤ b.val) ∧ (a.val = 0xF4 → b.val < 0x90) → Utf8 rest → Utf8 (a :: b :: c :: d :: rest)

namespace Utf8
variable {text : List U8} {position : Nat}

theorem first_starts (valid : Utf8 text) (first : text[0]? = some byte) : ¬Continues byte := by
  cases valid <;> simp at first <;> subst first <;> omega

/-- A text can be cut at its end, and before any byte that starts a character. -/
theorem split (valid : Utf8 text) (starts : ∀ byte, text[position]? = some byte → ¬Continues byte) :
    Utf8 (text.take position) ∧ Utf8 (text.drop position) := by
  induction valid generalizing position with
  | empty => simp [empty]
  | one a rest later =>
    match position with
    | 0 => exact ⟨empty, one a rest⟩
    | _ + 1 => exact (later starts).imp (one a) id
  | two a b rest later =>
    match position with
    | 0 => exact ⟨empty, two a b rest⟩
    | 1 => exact absurd b (starts _ rfl)
    | _ + 2 => exact (later starts).imp (two a b) id
  | three a b c range rest later =>
    match position with
    | 0 => exact ⟨empty, three a b c range rest⟩
    | 1 => exact absurd b (starts _ rfl)
    | 2 => exact absurd c (starts _ rfl)
    | _ + 3 => exact (later starts).imp (three a b c range) id
  | four a b c d range rest later =>
    match position with
    | 0 => exact ⟨empty, four a b c d range rest⟩
    | 1 => exact absurd b (starts _ rfl)
    | 2 => exact absurd c (starts _ rfl)
    | 3 => exact absurd d (starts _ rfl)
    | _ + 4 => exact (later starts).imp (four a b c d range) id

/-- A character starts after each ASCII byte. -/
theorem after_ascii (valid : Utf8 text) (here : text[position]? = some byte) (ascii : byte.val < 0x80)
    (after : text[position + 1]? = some next) : ¬Continues next := by
  have ⟨_, rest⟩ := valid.split (position := position) (by simp [here]; omega)
  obtain ⟨inside, rfl⟩ := List.getElem?_eq_some_iff.1 here
  rw [List.drop_eq_getElem_cons inside] at rest
  generalize tail_eq : text.drop (position + 1) = tail at rest
  cases rest with
  | one _ rest => exact rest.first_starts (by simpa [← tail_eq] using after)
  | _ => omega

end Utf8
end Aplomb
