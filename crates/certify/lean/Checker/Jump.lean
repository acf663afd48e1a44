import Checker.State

/-!
# Showing that a state implies an invariant

An invariant is a `State` with two symbols of its own. Symbol `own` is the memory itself, for the parts of which it says
nothing. The parts of `own + 1` are its variables, for which each jump gives values. Lower symbols keep their meaning.

With `i = 0` on entry to a loop and `n` in symbol 0, the invariant may say that `i` holds the variable `g`, and that
`n - g ≥ 0`. The first jump gives `g := 0` and must know `n ≥ 0`; the jump back gives `g := g + 1`.
-/

namespace Checker
open Core

def isBelow (limit : Nat) (linear : Linear) : Bool := linear.terms.all fun term => term.2.head?.any (· < limit)

theorem eval_of_isBelow {limit linear one other} (below : isBelow limit linear) (agree : Agree limit one other) :
    linear.eval other = linear.eval one := by
  obtain ⟨constant, terms⟩ := linear
  induction terms with
  | nil => rfl
  | cons term terms rest =>
    obtain ⟨coefficient, _ | ⟨symbol, path⟩⟩ := term <;> simp [isBelow] at below rest
    have := agree symbol path below.1
    have := rest below.2
    grind [Linear.eval, Linear.total]

/-- What each path of the invariant's world stands for, in the world of the state that jumps. -/
def meaning (own : Nat) (memory : Tree) (values : Array Linear) : Path → Linear
  | [] => .number 0
  | symbol :: path =>
    if symbol < own then .read (symbol :: path)
    else if symbol = own then memory.read path
    else values.getD (path.headD 0) (.number 0)

/-- Whether a tree is `unknown base`, but for the paths with these first selectors; `none` is the empty path. -/
def Tree.isUnknown (base : Path) (except : List (Option Nat)) : Tree → Bool
  | .unknown other => other == base
  | .withNumber _ rest => except.contains none && rest.isUnknown base except
  | .withPart selector _ rest => except.contains (some selector) && rest.isUnknown base except

theorem Tree.eval_of_isUnknown {base except path} {tree : Tree} (unknown : tree.isUnknown base except)
    (other : path.head? ∉ except) (world) : tree.eval world path = world (base ++ path) := by
  induction tree <;> cases path <;> grind [isUnknown, eval]

/-- Whether `pattern` describes `actual`, which is the memory at `here`, but for the paths in `except`. -/
def covers (own : Nat) (meaning : Path → Linear) (here : Path) (except : List (Option Nat)) (actual : Tree) :
    (pattern : Tree) → Bool
  | .unknown base => base == own :: here || (base.head?.any (· < own) && actual.isUnknown base except)
  | .withNumber number rest =>
    isBelow (own + 2) number && number.substitute meaning == actual.number &&
      covers own meaning here (none :: except) actual rest
  | .withPart selector part rest =>
    covers own meaning (here ++ [selector]) [] (actual.part selector) part &&
      covers own meaning here (some selector :: except) actual rest

theorem covers_sound {own memory values world other here except} {actual pattern : Tree}
    (agree : Agree (own + 2) (fun path => (meaning own memory values path).eval world) other)
    (located : ∀ path, actual.eval world path = memory.eval world (here ++ path))
    (covered : covers own (meaning own memory values) here except actual pattern) (path : Path)
    (remaining : path.head? ∉ except) : pattern.eval other path = actual.eval world path := by
  induction pattern generalizing here except actual path with
  | unknown base =>
    simp only [covers, Bool.or_eq_true, Bool.and_eq_true, beq_iff_eq] at covered
    rcases covered with rfl | ⟨lower, unknown⟩
    · simp [Tree.eval, agree own _ (by omega), meaning, located]
    · obtain _ | ⟨symbol, base⟩ := base <;> simp at lower
      simp [Tree.eval, agree symbol _ (by omega), meaning, lower, Tree.eval_of_isUnknown unknown remaining]
  | withNumber number rest inRest =>
    simp only [covers, Bool.and_eq_true, beq_iff_eq] at covered
    cases path with
    | nil => rw [Tree.eval, eval_of_isBelow covered.1.1 agree, ← Linear.eval_substitute, covered.1.2, Tree.eval_number]
    | cons => exact inRest located covered.2 _ (by simpa using remaining)
  | withPart selector part rest inPart inRest =>
    simp only [covers, Bool.and_eq_true] at covered
    cases path with
    | nil => exact inRest located covered.2 _ (by simpa using remaining)
    | cons first path =>
      rw [Tree.eval]
      split
      next same => rw [inPart (by simp [located]) covered.1 path (by simp), Tree.eval_part, same]
      next differs => exact inRest located covered.2 _ (by simpa [differs] using remaining)

/-- Whether `state` implies `invariant`, with these values for its variables. -/
def State.implies (state invariant : State) (values : Array Linear) : Bool :=
  let own := invariant.fresh - 2
  let meaning := meaning own state.memory values
  0 < own && covers own meaning [] [] state.memory invariant.memory &&
    invariant.facts.all (isBelow (own + 2)) && knows state.facts (invariant.facts.map (.substitute meaning))

theorem State.Describes.jump {state invariant : State} {entry memory values} (described : state.Describes entry memory)
    (implied : state.implies invariant values) : invariant.Describes entry memory := by
  obtain ⟨world, valid⟩ := described.world
  simp only [implies, Bool.and_eq_true, decide_eq_true_eq] at implied
  obtain ⟨⟨⟨positive, covered⟩, below⟩, known⟩ := implied
  refine ⟨fun path => (meaning (invariant.fresh - 2) state.memory values path).eval world, fun other agree => ?_⟩
  rw (occs := [1]) [show invariant.fresh = invariant.fresh - 2 + 2 by omega] at agree
  refine ⟨?_, ?_, fun fact member => ?_⟩
  · funext path
    simp [← valid.entry, Memory.under, agree 0 path (by omega), meaning, positive]
  · funext path
    rw [covers_sound agree (by simp) covered path (by simp), valid.memory]
  · rw [eval_of_isBelow (List.all_eq_true.1 below fact member) agree]
    exact holds_substitute.1 (holds_of_knows known valid.facts) fact member

end Checker
