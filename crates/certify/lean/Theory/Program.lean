import Theory.Evaluator

/-! # The graph of a program of the core, whose traces include the program's runs -/

namespace Theory
open Core

/-- One way from a control to the next point. -/
structure Move where
  source : Control
  steps : List Step
  target : Point

def moves (program : Program) (source : Control) : List Move :=
  match program.action source with
  | none => []
  | some (.choose arms) => arms.map fun arm => ⟨source, .guard arm.guard :: arm.effects.map .effect, arm.next⟩
  | some (.compute target operator left right next) => [⟨source, [.compute target operator left right], next⟩]
  | some (.call _ _ result _ next) => [⟨source, [.effect (.forget result)], next⟩]

/-- One step of `Runs` that goes on: a call apart returns. -/
inductive Advances (program : Program) (control : Control) (memory : Memory) : Point → Memory → Prop
  | choose {arms arm after} : program.action control = some (.choose arms) → arm ∈ arms → Holds memory arm.guard →
    Performs arm.effects memory after → Advances program control memory arm.next after
  | compute {target operator left right next} : program.action control = some (.compute target operator left right next) →
    Advances program control memory next (memory.set target (operator.apply (left.eval memory) (right.eval memory)))
  | call {function given target site next steps result} :
    program.action control = some (.call function given target site next) →
    Runs program steps (.start function) (memory.under given) (.returned result) →
    Advances program control memory next (memory.put target result)

/-- A run of `function` that stays among `controls` gets to this point with this memory, after one step or more. -/
inductive Reaches (program : Program) (function : Nat) (controls : List Control) : Point → Memory → Prop
  | first {control memory point after} : .running control = Point.start function → control ∈ controls →
    Advances program control memory point after → Reaches program function controls point after
  | next {control memory point after} : Reaches program function controls (.running control) memory →
    control ∈ controls → Advances program control memory point after → Reaches program function controls point after

theorem move_of_advances {program control memory point after} (advances : Advances program control memory point after) :
    ∃ move ∈ moves program control,
      move.source = control ∧ move.target = point ∧ Step.semantics.all move.steps memory after := by
  have performed (effects) {before after} (performs : Performs effects before after) :
      Step.semantics.all (effects.map .effect) before after := by
    induction effects generalizing before with
    | nil => exact performs
    | cons _ _ rest => obtain ⟨arbitrary, performs⟩ := performs; exact ⟨_, ⟨arbitrary, rfl⟩, rest performs⟩
  cases advances with simp only [moves, *]
  | choose _ member guard performs =>
    exact ⟨_, List.mem_map_of_mem member, rfl, rfl, _, ⟨guard, rfl⟩, performed _ performs⟩
  | compute => exact ⟨_, .head _, rfl, rfl, _, rfl, rfl⟩
  | call => exact ⟨_, .head _, rfl, rfl, _, ⟨_, rfl⟩, rfl⟩

/-- Its nodes are the moves. -/
def graphOf (nodes : List Move) (function : Nat) : Graph Step where
  size := nodes.length
  isEntry node := .running nodes[node].source = Point.start function
  predecessors node := (List.finRange nodes.length).filter (nodes[·].target = .running nodes[node].source)
  statements node := nodes[node].steps

theorem trace_of_reaches {program function controls point memory}
    (reaches : Reaches program function controls point memory) {nodes} (all : nodes = controls.flatMap (moves program)) :
    ∃ node : Fin nodes.length, nodes[node].target = point ∧ (graphOf nodes function).Leaves Step.semantics node memory := by
  have find {control move} (listed : control ∈ controls) (member : move ∈ moves program control) :
      ∃ node : Fin nodes.length, nodes[node] = move :=
    List.get_of_mem (all ▸ List.mem_flatMap.2 ⟨control, listed, member⟩)
  induction reaches with
  | first isStart listed advances =>
    obtain ⟨move, member, rfl, target, runs⟩ := move_of_advances advances
    obtain ⟨node, rfl⟩ := find listed member
    exact ⟨node, target, .entry (decide_eq_true isStart) runs⟩
  | next _ listed advances earlier =>
    obtain ⟨move, member, rfl, target, runs⟩ := move_of_advances advances
    obtain ⟨node, rfl⟩ := find listed member
    obtain ⟨earlier, leads, trace⟩ := earlier
    exact ⟨node, target, .edge trace (List.mem_filter.2 ⟨List.mem_finRange _, decide_eq_true leads⟩) runs⟩

variable {α : Type} [FiniteHeight α] [DecidableEq α] {evaluator : Evaluator α}

/-- What the analysis knows of the tracked paths at a point. -/
def analyse (monotone : evaluator.IsMonotone) (program : Program) (function : Nat) (controls : List Control)
    (tracked : List Path) (point : Point) : Map tracked.length α :=
  let nodes := controls.flatMap (moves program)
  let known := (graphOf nodes function).solve (Evaluator.transfer_monotone tracked monotone)
  joinAll (((List.finRange nodes.length).filter (nodes[·].target = point)).map known.get)

/-- **With a valid evaluator, the result at each point describes the memory of every run that gets there.** -/
theorem analyse_sound {meaning} (monotone : evaluator.IsMonotone) (valid : evaluator.Valid meaning)
    {program function controls point memory} (reaches : Reaches program function controls point memory) (tracked) :
    (Evaluator.ofMemory tracked meaning).describes (analyse monotone program function controls tracked point) memory := by
  obtain ⟨node, target, trace⟩ := trace_of_reaches reaches rfl
  have described := Graph.solve_sound (semantics := Step.semantics) (transfer := evaluator.transfer tracked) _
    (Evaluator.transfer_monotone tracked monotone) (Evaluator.transfer_valid tracked valid) trace
  refine Interpretation.weaken _ ?_ described
  unfold analyse
  exact le_joinAll (List.mem_map.2 ⟨node, List.mem_filter.2 ⟨List.mem_finRange _, decide_eq_true target⟩, rfl⟩)

end Theory
