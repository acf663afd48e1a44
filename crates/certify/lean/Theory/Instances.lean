import Theory.Program

/-! # Sign analysis and constant analysis -/

namespace Theory
open Core

/-- Sorts the integers into classes, and tells the class of a result where those of the operands decide it. -/
structure Classes (κ : Type) where
  of : Int → κ
  add : κ → κ → Option κ
  apply : Operator → κ → κ → Option κ
  isNegative : κ → Bool
  add_right {x y result} : add (of x) (of y) = some result → of (x + y) = result
  apply_right {operator x y result} : apply operator (of x) (of y) = some result → of (operator.apply x y) = result
  isNegative_right {x} : isNegative (of x) → x < 0

variable {κ : Type} {program : Program} {function : Nat} {control : Control} {entry memory : Memory}

def Flat.combine (operation : κ → κ → Option κ) : Flat κ → Flat κ → Flat κ
  | .nothing, _ | _, .nothing => .nothing
  | .exactly a, .exactly b => (operation a b).elim .anything .exactly
  | _, _ => .anything

theorem Flat.combine_monotone {operation} {a b c d : Flat κ} (left : a ≤ b) (right : c ≤ d) :
    combine operation a c ≤ combine operation b d := by
  cases a <;> cases b <;> cases c <;> cases d <;> simp_all [Flat.le_iff, combine]

namespace Classes
variable [DecidableEq κ] (classes : Classes κ)

def evaluator : Evaluator (Flat κ) where
  number x := .exactly (classes.of x)
  add := Flat.combine classes.add
  apply operator := Flat.combine (classes.apply operator)
  isNegative | .nothing => true | .exactly known => classes.isNegative known | .anything => false

def meaning : Interpretation (Flat κ) Int where
  describes known x := .exactly (classes.of x) ≤ known
  top_describes _ := Lattice.le_top _
  weaken below described := Lattice.le_trans described below

theorem monotone : classes.evaluator.IsMonotone := by
  refine ⟨Flat.combine_monotone, Flat.combine_monotone, ?_⟩
  rintro a b (rfl | rfl | rfl) <;> simp [evaluator]

theorem valid : classes.evaluator.Valid classes.meaning := by
  have combined {operation} {a b : Flat κ} {x y z : κ} (decides : ∀ result, operation x y = some result → z = result)
      (left : .exactly x ≤ a) (right : .exactly y ≤ b) : .exactly z ≤ Flat.combine operation a b := by
    refine Lattice.le_trans ?_ (Flat.combine_monotone left right)
    cases found : operation x y <;> simp_all [Flat.combine, Flat.le_iff]
  exact ⟨fun _ => Lattice.le_refl _, combined fun _ => classes.add_right, fun _ => combined fun _ => classes.apply_right,
    fun described negative => classes.isNegative_right (classes.monotone.isNegative described negative)⟩

/-- Where the analysis names a class for a tracked path, every run has an integer of that class there. -/
theorem sound {nodes : Moves program function} (reaches : program.Reaches ⟨function, entry, .running control, memory⟩)
    {tracked key known} (found : ((analyse classes.monotone nodes tracked).at (.running control)).2.get key = .exactly known) :
    classes.of (memory tracked[key]) = known := by
  have : Flat.exactly _ ≤ _ := (analyse_sound classes.monotone classes.valid nodes reaches tracked).2 key
  simpa [found, Flat.le_iff] using this

end Classes

def constants : Classes Int where
  of x := x
  add x y := some (x + y)
  apply operator x y := some (operator.apply x y)
  isNegative x := x < 0
  add_right := Option.some.inj
  apply_right := Option.some.inj
  isNegative_right := of_decide_eq_true

/-- A sign is -1, 0 or 1. -/
def signs : Classes Int where
  of := Int.sign
  add x y := if x = 0 ∨ x = y then some y else if y = 0 then some x else none
  apply operator x y := if operator = .multiply then some (x * y) else none
  isNegative x := x < 0
  isNegative_right := by simp
  add_right {x y result} := by
    have cases (z : Int) : z < 0 ∧ z.sign = -1 ∨ z = 0 ∧ z.sign = 0 ∨ 0 < z ∧ z.sign = 1 := by
      simp only [Int.sign_eq_neg_one_iff_neg, Int.sign_eq_zero_iff_zero, Int.sign_eq_one_iff_pos]
      omega
    have := cases x
    have := cases y
    have := cases (x + y)
    grind
  apply_right := by simp +contextual [Operator.apply]

theorem constants_sound {nodes : Moves program function}
    (reaches : program.Reaches ⟨function, entry, .running control, memory⟩) {tracked key value}
    (found : ((analyse constants.monotone nodes tracked).at (.running control)).2.get key = .exactly value) :
    memory tracked[key] = value := constants.sound reaches found

theorem signs_sound {nodes : Moves program function}
    (reaches : program.Reaches ⟨function, entry, .running control, memory⟩) {tracked key sign}
    (found : ((analyse signs.monotone nodes tracked).at (.running control)).2.get key = .exactly sign) :
    (memory tracked[key]).sign = sign := signs.sound reaches found

namespace Example

/-- `x = 1; y = -3; while * { x = x + 1 }` -/
def counting : Program := ⟨#[#[
  ⟨#[.assign [1] ⟨1, []⟩, .assign [2] ⟨-3, []⟩], .branch [([], 1), ([], 2)]⟩,
  ⟨#[.assign [1] ⟨1, [(1, [1])]⟩], .branch [([], 1), ([], 2)]⟩,
  ⟨#[], .exit⟩]], [0]⟩

def atReturn (classes : Classes Int) : Option (List (Flat Int)) :=
  let controls := [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0)].map fun (block, index) => ⟨⟨0, block, index⟩, [], []⟩
  (Moves.among counting 0 controls).map fun nodes =>
    ((analyse classes.monotone nodes #[[0, 1], [0, 2]]).at .returned).2.values.toList

#guard atReturn signs = some [.exactly 1, .exactly (-1)]
#guard atReturn constants = some [.anything, .exactly (-3)]

end Example
end Theory
