import Checker.Linear

/-!
# Symbolic memory

A *symbol* is a whole unknown value. A `world` gives them all: `world (symbol :: parts)` is one integer of one symbol.
A `Tree` describes a memory in terms of the world.
-/

namespace Checker
open Core

inductive Tree where
  /-- The value at this path of the world. -/
  | unknown (base : Path)
  | withNumber (number : Linear) (rest : Tree)
  | withPart (selector : Nat) (part rest : Tree)
  deriving Inhabited

namespace Tree

def eval (world : Memory) : Tree → Memory
  | unknown base, path => world (base ++ path)
  | withNumber number _, [] => number.eval world
  | withNumber _ rest, first :: path => rest.eval world (first :: path)
  | withPart _ _ rest, [] => rest.eval world []
  | withPart selector part rest, first :: path =>
    if first = selector then part.eval world path else rest.eval world (first :: path)

def number : Tree → Linear
  | unknown base => .read base
  | withNumber number _ => number
  | withPart _ _ rest => rest.number

def part (selector : Nat) : Tree → Tree
  | unknown base => unknown (base ++ [selector])
  | withNumber _ rest => rest.part selector
  | withPart other found rest => if selector = other then found else rest.part selector

def under (tree : Tree) : Path → Tree
  | [] => tree
  | selector :: path => (tree.part selector).under path

def read (tree : Tree) (path : Path) : Linear := (tree.under path).number

@[simp] theorem eval_number (world) (tree : Tree) : tree.number.eval world = tree.eval world [] := by
  induction tree <;> simp_all [number, eval]

@[simp] theorem eval_part (world selector path) (tree : Tree) :
    (tree.part selector).eval world path = tree.eval world (selector :: path) := by
  induction tree <;> grind [part, eval]

@[simp] theorem eval_under (world base) (tree : Tree) : (tree.under base).eval world = (tree.eval world).under base := by
  funext path
  induction base generalizing tree <;> simp_all [under, Memory.under]

@[simp] theorem eval_read (world path) (tree : Tree) : (tree.read path).eval world = tree.eval world path := by
  simp [read, Memory.under]

def withoutPart (selector : Nat) : Tree → Tree
  | unknown base => unknown base
  | withNumber number rest => withNumber number (rest.withoutPart selector)
  | withPart other found rest => if selector = other then rest else withPart other found (rest.withoutPart selector)

theorem eval_withoutPart (world selector path) (tree : Tree) (elsewhere : path.head? ≠ some selector) :
    (tree.withoutPart selector).eval world path = tree.eval world path := by
  induction tree <;> cases path <;> grind [withoutPart, eval]

def put (tree : Tree) : Path → Tree → Tree
  | [], value => value
  | selector :: path, value => withPart selector ((tree.part selector).put path value) (tree.withoutPart selector)

@[simp] theorem eval_put (world base) (tree value : Tree) :
    (tree.put base value).eval world = (tree.eval world).put base (value.eval world) := by
  funext path
  induction base generalizing tree path with
  | nil => simp [put, Memory.put]
  | cons selector base inner =>
    have : (tree.part selector).eval world = fun rest => tree.eval world (selector :: rest) := by funext; simp
    cases path <;> grind [put, eval, Memory.put, eval_withoutPart]

def withoutNumber : Tree → Tree
  | withNumber _ rest => rest
  | tree => tree

def set (tree : Tree) (target : Path) (value : Linear) : Tree :=
  tree.put target (withNumber value (tree.under target).withoutNumber)

theorem put_eq_set (memory value : Memory) (target : Path)
    (same : ∀ first path, value (first :: path) = memory (target ++ first :: path)) :
    memory.put target value = memory.set target (value []) := by
  funext path
  induction target generalizing memory path with
  | nil => cases path <;> simp_all [Memory.put, Memory.set]
  | cons selector target inner =>
    cases path with
    | nil => simp [Memory.put, Memory.set]
    | cons first path =>
      have := inner (fun rest => memory (selector :: rest)) same path
      grind [Memory.put, Memory.set]

@[simp] theorem eval_set (world target value) (tree : Tree) :
    (tree.set target value).eval world = (tree.eval world).set target (value.eval world) := by
  rw [set, eval_put, put_eq_set]
  · simp [eval]
  · intro first path
    have parts (tree : Tree) : tree.withoutNumber.eval world (first :: path) = tree.eval world (first :: path) := by
      cases tree <;> simp [withoutNumber, eval]
    simp [eval, parts, Memory.under]

end Tree
end Checker
