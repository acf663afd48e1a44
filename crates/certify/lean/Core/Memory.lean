/-! # Memory: one integer at every path -/

namespace Core

/-- The depth of a call, a slot of its frame, and then the parts that lead into the slot's value. -/
abbrev Path := List Nat

/-- Paths that hold nothing in the real run hold any integer here. -/
abbrev Memory := Path → Int

namespace Memory

/-- The value at `base`, with all its parts. -/
def under (memory : Memory) (base : Path) : Memory := fun path => memory (base ++ path)

/-- Replaces the value at a path, with all its parts. -/
def put (memory : Memory) : Path → Memory → Memory
  | [], value, path => value path
  | _ :: _, _, [] => memory []
  | part :: base, value, first :: path =>
    if first = part then put (fun rest => memory (part :: rest)) base value path else memory (first :: path)

/-- Replaces one integer. -/
def set (memory : Memory) (target : Path) (value : Int) : Memory :=
  fun path => if path = target then value else memory path

end Memory

/-- A constant, plus each coefficient times the integer at its path. -/
structure Linear where
  constant : Int
  terms : List (Int × Path)
  deriving DecidableEq, Inhabited

def Linear.total (memory : Memory) : List (Int × Path) → Int
  | [] => 0
  | (coefficient, path) :: terms => coefficient * memory path + total memory terms

def Linear.eval (memory : Memory) (linear : Linear) : Int := linear.constant + total memory linear.terms

/-- As a condition, a list of sums says that none is negative. -/
def Holds (memory : Memory) (condition : List Linear) : Prop := ∀ linear ∈ condition, 0 ≤ linear.eval memory

end Core
