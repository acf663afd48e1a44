import Core.Semantics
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

namespace Evaluator
variable {α : Type} [FiniteHeight α] (evaluator : Evaluator α) (tracked : List Path)

structure IsMonotone : Prop where
  add {a b c d} : a ≤ b → c ≤ d → evaluator.add a c ≤ evaluator.add b d
  apply {operator a b c d} : a ≤ b → c ≤ d → evaluator.apply operator a c ≤ evaluator.apply operator b d

structure Valid (meaning : Interpretation α Int) : Prop where
  number (x) : meaning.describes (evaluator.number x) x
  add {a b x y} : meaning.describes a x → meaning.describes b y → meaning.describes (evaluator.add a b) (x + y)
  apply {a b x y} (operator) : meaning.describes a x → meaning.describes b y →
    meaning.describes (evaluator.apply operator a b) (operator.apply x y)

def total (known : Path → α) : List (Int × Path) → α
  | [] => evaluator.number 0
  | (coefficient, path) :: terms =>
    evaluator.add (evaluator.apply .multiply (evaluator.number coefficient) (known path)) (total known terms)

def eval (known : Path → α) (linear : Linear) : α :=
  evaluator.add (evaluator.number linear.constant) (evaluator.total known linear.terms)

/-- What is known of one path after a step. -/
def update (known : Path → α) (path : Path) : Step → α
  | .guard _ => known path
  | .effect (.copy target source) =>
    if target.isPrefixOf path then known (source ++ path.drop target.length) else known path
  | .effect (.forget target) => if target.isPrefixOf path then top else known path
  | .effect (.set target value) => if path = target then evaluator.eval known value else known path
  | .compute target operator left right =>
    if path = target then evaluator.apply operator (evaluator.eval known left) (evaluator.eval known right)
    else known path

/-- Nothing is known of a path that is not tracked. -/
def lookup (known : Map tracked.length α) (path : Path) : α :=
  ((List.finRange tracked.length).find? (tracked[·] = path)).elim top known.get

def transfer (step : Step) (known : Map tracked.length α) : Map tracked.length α :=
  .tabulate fun key => evaluator.update (lookup tracked known) tracked[key] step

variable {evaluator}

/-- The analysis is monotone if the evaluator is. -/
theorem transfer_monotone (monotone : evaluator.IsMonotone) (step) : Monotone (evaluator.transfer tracked step) := by
  intro less more below key
  have paths (path) : lookup tracked less path ≤ lookup tracked more path := by
    unfold lookup
    cases List.find? _ _
    · exact Lattice.le_refl _
    · exact below _
  have sums (linear) : evaluator.eval (lookup tracked less) linear ≤ evaluator.eval (lookup tracked more) linear := by
    refine monotone.add (Lattice.le_refl _) ?_
    induction linear.terms with
    | nil => exact Lattice.le_refl _
    | cons _ _ rest => exact monotone.add (monotone.apply (Lattice.le_refl _) (paths _)) rest
  simp only [transfer, Map.get_tabulate]
  rcases step with _ | (_ | _ | _) | _ <;> simp only [update] <;> (try split) <;>
    simp only [paths, sums, Lattice.le_refl, monotone.apply]

/-- A map describes a memory if it describes the integer at each tracked path. -/
def ofMemory (meaning : Interpretation α Int) : Interpretation (Map tracked.length α) Memory where
  describes known memory := ∀ key, meaning.describes (known.get key) (memory tracked[key])
  top_describes _ key := by
    show meaning.describes ((Map.tabulate _).get key) _
    simp [meaning.top_describes]
  weaken below described key := meaning.weaken (below key) (described key)

/-- The analysis is valid if the evaluator is. -/
theorem transfer_valid {meaning} (valid : evaluator.Valid meaning) :
    (ofMemory tracked meaning).Valid Step.semantics (evaluator.transfer tracked) := by
  intro step known before after runs described key
  have paths (path) : meaning.describes (lookup tracked known path) (before path) := by
    unfold lookup
    cases found : List.find? _ _ with
    | none => exact meaning.top_describes _
    | some key =>
      have same := List.find?_some found
      exact of_decide_eq_true same ▸ described key
  have sums (linear : Linear) : meaning.describes (evaluator.eval (lookup tracked known) linear) (linear.eval before) := by
    refine valid.add (valid.number _) ?_
    induction linear.terms with
    | nil => exact valid.number 0
    | cons _ _ rest => exact valid.add (valid.apply .multiply (valid.number _) (paths _)) rest
  simp only [transfer, Map.get_tabulate]
  rcases step with _ | (_ | _ | _) | _ <;> (first | obtain ⟨_, rfl⟩ := runs | cases runs) <;>
    simp only [update, Effect.apply, put_apply, Memory.set, Memory.under] <;> (try split) <;>
    simp only [paths, sums, meaning.top_describes, valid.apply]

end Evaluator
end Theory
