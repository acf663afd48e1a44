import Core.Memory

/-! # Arithmetic on sums, in a normal form, and the facts that a list of sums states -/

namespace Core.Linear

def number (value : Int) : Linear := ⟨value, []⟩

def read (path : Path) : Linear := ⟨0, [(1, path)]⟩

@[simp] theorem eval_number (memory value) : (number value).eval memory = value := by simp [number, eval, total]

@[simp] theorem eval_read (memory path) : (read path).eval memory = memory path := by simp [read, eval, total]

/-- Keeps the terms sorted by path, with none twice and none zero. -/
def insert (coefficient : Int) (path : Path) : List (Int × Path) → List (Int × Path)
  | [] => [(coefficient, path)]
  | (other, first) :: terms =>
    if path = first then if coefficient + other = 0 then terms else (coefficient + other, path) :: terms
    else if path < first then (coefficient, path) :: (other, first) :: terms
    else (other, first) :: insert coefficient path terms

theorem total_insert (memory coefficient path terms) :
    total memory (insert coefficient path terms) = coefficient * memory path + total memory terms := by
  fun_induction insert <;> grind [total]

/-- `sum + factor * other` -/
def plus (sum : Linear) (factor : Int) (other : Linear) : Linear :=
  if factor = 0 then sum else
  ⟨sum.constant + factor * other.constant, other.terms.foldr (fun term => insert (factor * term.1) term.2) sum.terms⟩

@[simp] theorem eval_plus (memory sum factor other) :
    (plus sum factor other).eval memory = sum.eval memory + factor * other.eval memory := by
  have folded (terms : List (Int × Path)) :
      total memory (terms.foldr (fun term => insert (factor * term.1) term.2) sum.terms)
        = total memory sum.terms + factor * total memory terms := by
    induction terms <;> grind [total, total_insert]
  unfold plus
  split
  · simp [*]
  · simp only [eval, folded, Int.mul_add]
    omega

instance : Add Linear := ⟨fun a b => a.plus 1 b⟩
instance : Sub Linear := ⟨fun a b => a.plus (-1) b⟩
instance : HMul Int Linear Linear := ⟨(number 0).plus⟩

@[simp] theorem eval_add (memory) (a b : Linear) : (a + b).eval memory = a.eval memory + b.eval memory := by
  show (a.plus 1 b).eval memory = _
  simp

@[simp] theorem eval_sub (memory) (a b : Linear) : (a - b).eval memory = a.eval memory - b.eval memory := by
  show (a.plus (-1) b).eval memory = _
  grind [eval_plus]

@[simp] theorem eval_mul (memory) (factor : Int) (a : Linear) : (factor * a).eval memory = factor * a.eval memory := by
  show ((number 0).plus factor a).eval memory = _
  simp

def asNumber (linear : Linear) : Option Int := if linear.terms.isEmpty then some linear.constant else none

theorem eval_of_asNumber {linear : Linear} {value} (known : linear.asNumber = some value) (memory) :
    linear.eval memory = value := by
  grind [asNumber, eval, total]

/-- Puts a sum in the place of each path. -/
def substitute (meaning : Path → Linear) (linear : Linear) : Linear :=
  linear.terms.foldr (fun term sum => sum.plus term.1 (meaning term.2)) (number linear.constant)

@[simp] theorem eval_substitute (memory meaning linear) :
    (substitute meaning linear).eval memory = linear.eval fun path => (meaning path).eval memory := by
  obtain ⟨constant, terms⟩ := linear
  induction terms with
  | nil => simp [substitute, eval, total, number]
  | cons term terms rest =>
    simp only [substitute, List.foldr_cons, eval_plus] at rest ⊢
    rw [rest]
    simp only [eval, total]
    omega

/-- Divides by the coefficients' common factor, and rounds the constant down: `2x - 3 ≥ 0` becomes `x - 2 ≥ 0`. -/
def tighten (linear : Linear) : Linear :=
  let factor : Int := linear.terms.foldl (fun factor term => Int.gcd factor term.1) 0
  if 1 < factor ∧ linear.terms.all (·.1 % factor = 0) then
    ⟨linear.constant / factor, linear.terms.map fun term => (term.1 / factor, term.2)⟩
  else linear

theorem total_divided (memory) (factor : Int) (terms : List (Int × Path)) (divides : terms.all (·.1 % factor = 0)) :
    total memory terms = total memory (terms.map fun term => (term.1 / factor, term.2)) * factor := by
  induction terms with
  | nil => simp [total]
  | cons term terms rest =>
    simp only [List.all_cons, Bool.and_eq_true, decide_eq_true_eq] at divides
    have := Int.ediv_mul_cancel (Int.dvd_of_emod_eq_zero divides.1)
    have := rest divides.2
    simp only [List.map_cons, total]
    grind

theorem tighten_iff (memory) (linear : Linear) : 0 ≤ linear.tighten.eval memory ↔ 0 ≤ linear.eval memory := by
  unfold tighten
  extract_lets factor
  split
  next divides =>
    simp only [eval]
    rw [total_divided memory factor linear.terms divides.2, ← Int.add_mul_ediv_right _ _ (by omega)]
    exact Int.ediv_nonneg_iff_of_pos (by omega)
  next => rfl

def isTrue (linear : Linear) : Bool := linear.terms.isEmpty && 0 ≤ linear.constant

def isFalse (linear : Linear) : Bool := linear.terms.isEmpty && linear.constant < 0

end Core.Linear

namespace Checker
open Core

@[simp] theorem holds_nil {memory} : Holds memory [] := by simp [Holds]

@[simp] theorem holds_cons {memory linear rest} :
    Holds memory (linear :: rest) ↔ 0 ≤ linear.eval memory ∧ Holds memory rest := by simp [Holds]

@[simp] theorem holds_substitute {memory meaning} {condition : List Linear} :
    Holds memory (condition.map (.substitute meaning)) ↔ Holds (fun path => (meaning path).eval memory) condition := by
  simp [Holds]

/-- Adds to a list of facts. -/
def learn (facts more : List Linear) : List Linear := (more.filter (!·.isTrue)).map .tighten ++ facts

theorem holds_learn {memory facts more} (old : Holds memory facts) (new : Holds memory more) :
    Holds memory (learn facts more) := by
  grind [Holds, learn, Linear.tighten_iff]

/-- Whether each goal is one of the facts, or a weaker bound on the same terms. No search is done. -/
def knows (facts goals : List Linear) : Bool :=
  goals.all fun goal =>
    let goal := goal.tighten
    goal.isTrue || facts.any fun fact => fact.constant ≤ goal.constant && fact.terms == goal.terms

theorem holds_of_knows {memory facts goals} (known : knows facts goals) (hold : Holds memory facts) :
    Holds memory goals := by
  intro goal member
  rw [← Linear.tighten_iff]
  have := List.all_eq_true.1 known goal member
  generalize goal.tighten = goal at this
  simp only [Bool.or_eq_true, List.any_eq_true] at this
  rcases this with trivially | ⟨fact, member, stronger⟩
  · grind [Linear.isTrue, Linear.eval, Linear.total]
  · have := hold fact member
    grind [Linear.eval]

/-- A weighted sum of facts, as in Farkas' lemma. -/
def combine (parts : List (Nat × Linear)) : Linear := parts.foldr (fun part sum => sum.plus part.1 part.2) (.number 0)

theorem combine_nonneg {memory} {parts : List (Nat × Linear)} (hold : Holds memory (parts.map (·.2))) :
    0 ≤ (combine parts).eval memory := by
  induction parts with
  | nil => simp [combine]
  | cons part parts rest =>
    simp only [List.map_cons, holds_cons] at hold
    have := Int.mul_nonneg (Int.natCast_nonneg part.1) hold.1
    have := rest hold.2
    simp only [combine, List.foldr_cons, Linear.eval_plus] at this ⊢
    omega

end Checker
