import Aplomb.Integers

/-! Arrays, slices, vectors and strings are all lists. These are the operations that count with a `usize`. -/

open Aplomb

namespace List

/-- The length. No list that Rust can hold is too long for it. -/
def len (items : List α) : Usize :=
  ⟨min items.length (2 ^ pointerBits - 1), by have := Nat.two_pow_pos pointerBits; omega⟩

/-- `items[position]` -/
def index (items : List α) (position : Usize) : Result α :=
  match items[position.val]? with
  | some item => ok item
  | none => fail .index

/-- The list with one element replaced, if it has that position. -/
def put (items : List α) (position : Usize) (item : α) : List α := items.set position.val item

/-- `items[position] = item` -/
def update (items : List α) (position : Usize) (item : α) : Result (List α) :=
  if position.val < items.length then ok (items.put position item) else fail .index

/-- The list with those from `start` on replaced by `part`, as far as that goes. -/
def putAll (items : List α) (start : Usize) (part : List α) : List α :=
  items.take start.val ++ part ++ items.drop (start.val + part.length)

/-- The `count` elements from `start` on. -/
def part (items : List α) (start count : Usize) : List α := (items.drop start.val).take count.val

end List

/-- The bytes of a text, in UTF-8. -/
def Aplomb.utf8 (text : String) : List U8 := text.toUTF8.data.toList.map fun byte => .ofNat byte.toNat
