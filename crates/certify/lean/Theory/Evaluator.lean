import Theory.Forward

/-! # From an evaluator of abstract integers to an analysis of the core's memory -/

namespace Theory
open Core

/-- What the actions of the core are made of. -/
inductive Step where
  | guard (condition : List Linear)
  | effect (effect : Effect)
  | compute (target : Path) (operator : Operator) (left right : Linear)

def Step.semantics : Semantics Step Memory
  | .guard condition, before, after => Holds before condition ∧ after = before
  | .effect action, before, after => ∃ arbitrary, after = action.apply before arbitrary
  | .compute target operator left right, before, after =>
    after = before.set target (operator.apply (left.eval before) (right.eval before))

theorem put_apply (memory value : Memory) (target path : Path) :
    memory.put target value path = if target.isPrefixOf path then value (path.drop target.length) else memory path := by
  induction target generalizing memory path <;> cases path <;> grind [Memory.put, List.isPrefixOf]

structure Evaluator (α : Type) where
  number : Int → α
  add : α → α → α
  apply : Operator → α → α → α
  /-- Whether all the integers that an element stands for are negative. -/
  isNegative : α → Bool

/-- Whether any run gets to a point (`nothing` if none does), and what is known there of each tracked path. -/
abbrev Known (tracked : Array Path) (α : Type) := Flat Unit × Map tracked.size α

namespace Evaluator
variable {α : Type} [FiniteHeight α] (evaluator : Evaluator α) (tracked : Array Path)

structure IsMonotone : Prop where
  add {a b c d} : a ≤ b → c ≤ d → evaluator.add a c ≤ evaluator.add b d
  apply {operator a b c d} : a ≤ b → c ≤ d → evaluator.apply operator a c ≤ evaluator.apply operator b d
  isNegative {a b} : a ≤ b → evaluator.isNegative b → evaluator.isNegative a

structure Valid (meaning : Interpretation α Int) : Prop where
  number (x) : meaning.describes (evaluator.number x) x
  add {a b x y} : meaning.describes a x → meaning.describes b y → meaning.describes (evaluator.add a b) (x + y)
  apply {a b x y} (operator) : meaning.describes a x → meaning.describes b y →
    meaning.describes (evaluator.apply operator a b) (operator.apply x y)
  isNegative {a x} : meaning.describes a x → evaluator.isNegative a → x < 0

def total (known : Path → α) : List (Int × Path) → α
  | [] => evaluator.number 0
  | (coefficient, path) :: terms =>
    evaluator.add (evaluator.apply .multiply (evaluator.number coefficient) (known path)) (total known terms)

def eval (known : Path → α) (linear : Linear) : α :=
  evaluator.add (evaluator.number linear.constant) (evaluator.total known linear.terms)

/-- What is known of one path after a step, if `old` was known of it before. -/
def update (known : Path → α) (path : Path) (old : α) : Step → α
  | .guard _ => old
  | .effect (.copy target source) => if target.isPrefixOf path then known (source ++ path.drop target.length) else old
  | .effect (.select target _ _) | .effect (.forget target) => if target.isPrefixOf path then top else old
  | .effect (.set target value) => if path = target then evaluator.eval known value else old
  | .compute target operator left right =>
    if path = target then evaluator.apply operator (evaluator.eval known left) (evaluator.eval known right) else old

/-- Whether the step is a guard that cannot hold. -/
def blocks (known : Path → α) : Step → Bool
  | .guard condition => condition.any fun linear => evaluator.isNegative (evaluator.eval known linear)
  | _ => false

/-- Nothing is known of a path that is not tracked. -/
def lookup (known : Map tracked.size α) (path : Path) : α := (tracked.finIdxOf? path).elim top known.get

def transfer (step : Step) (known : Known tracked α) : Known tracked α :=
  if known.1 = .nothing ∨ evaluator.blocks (lookup tracked known.2) step then bottom
  else (top, .tabulate fun key => evaluator.update (lookup tracked known.2) tracked[key] (known.2.get key) step)

variable {evaluator}

/-- The analysis is monotone if the evaluator is. -/
theorem transfer_monotone (monotone : evaluator.IsMonotone) (step) : Monotone (evaluator.transfer tracked step) := by
  intro ⟨lessOften, less⟩ ⟨moreOften, more⟩ ⟨often, below⟩
  have paths (path) : lookup tracked less path ≤ lookup tracked more path := by
    unfold lookup
    cases tracked.finIdxOf? path
    · exact Lattice.le_refl _
    · exact below _
  have sums (linear) : evaluator.eval (lookup tracked less) linear ≤ evaluator.eval (lookup tracked more) linear := by
    refine monotone.add (Lattice.le_refl _) ?_
    induction linear.terms with
    | nil => exact Lattice.le_refl _
    | cons _ _ rest => exact monotone.add (monotone.apply (Lattice.le_refl _) (paths _)) rest
  have stops : moreOften = .nothing ∨ evaluator.blocks (lookup tracked more) step →
      lessOften = .nothing ∨ evaluator.blocks (lookup tracked less) step := by
    refine Or.imp (fun never => Lattice.le_antisymm (never ▸ often) (Lattice.bottom_le _)) ?_
    cases step <;> simp only [blocks, List.any_eq_true, imp_self]
    exact fun ⟨linear, member, negative⟩ => ⟨linear, member, monotone.isNegative (sums linear) negative⟩
  unfold transfer
  split
  next => exact Lattice.bottom_le _
  next goesOn =>
    rw [if_neg (goesOn ∘ stops)]
    refine ⟨Lattice.le_refl _, fun key => ?_⟩
    have old : less.get key ≤ more.get key := below key
    simp only [Map.get_tabulate]
    rcases step with _ | (_ | _ | _ | _) | _ <;> simp only [update] <;> (try split) <;>
      simp only [old, paths, sums, Lattice.le_refl, monotone.apply]

/-- What is known describes a memory if it allows that a run gets there, and describes the integer at each tracked path. -/
def ofMemory (meaning : Interpretation α Int) : Interpretation (Known tracked α) Memory where
  describes known memory := known.1 ≠ .nothing ∧ ∀ key, meaning.describes (known.2.get key) (memory tracked[key])
  top_describes _ := ⟨nofun, fun key => by
    show meaning.describes ((Map.tabulate _).get key) _
    simp [meaning.top_describes]⟩
  weaken below described :=
    ⟨fun never => described.1 (Lattice.le_antisymm (never ▸ below.1) (Lattice.bottom_le _)),
      fun key => meaning.weaken (below.2 key) (described.2 key)⟩

/-- The analysis is valid if the evaluator is. -/
theorem transfer_valid {meaning} (valid : evaluator.Valid meaning) :
    (ofMemory tracked meaning).Valid Step.semantics (evaluator.transfer tracked) := by
  intro step ⟨often, known⟩ before after runs ⟨reached, described⟩
  have paths (path) : meaning.describes (lookup tracked known path) (before path) := by
    unfold lookup
    cases found : tracked.finIdxOf? path with
    | none => exact meaning.top_describes _
    | some key => exact (Array.finIdxOf?_eq_some_iff.1 found).1 ▸ described key
  have sums (linear : Linear) : meaning.describes (evaluator.eval (lookup tracked known) linear) (linear.eval before) := by
    refine valid.add (valid.number _) ?_
    induction linear.terms with
    | nil => exact valid.number 0
    | cons _ _ rest => exact valid.add (valid.apply .multiply (valid.number _) (paths _)) rest
  have goesOn : ¬evaluator.blocks (lookup tracked known) step := by
    cases step <;> simp only [blocks, List.any_eq_true, Bool.false_eq_true, not_false_eq_true]
    exact fun ⟨linear, member, negative⟩ => Int.not_le.2 (valid.isNegative (sums linear) negative) (runs.1 linear member)
  rw [transfer, if_neg (not_or.2 ⟨reached, goesOn⟩)]
  refine ⟨nofun, fun key => ?_⟩
  have old : meaning.describes (known.get key) (before tracked[key]) := described key
  simp only [Map.get_tabulate]
  rcases step with _ | (_ | _ | _ | _) | _ <;> (first | obtain ⟨_, rfl⟩ := runs | cases runs) <;>
    simp only [update, Effect.apply, put_apply, Memory.set, Memory.under] <;> (try split) <;>
    simp only [old, paths, sums, meaning.top_describes, valid.apply]

end Evaluator
end Theory
