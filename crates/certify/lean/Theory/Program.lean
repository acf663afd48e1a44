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
  | some (.handOut _ _ next) | some (.takeIn _ _ next) => [⟨source, [], next⟩]

variable {program : Program} {function : Nat} {control : Control} {entry memory : Memory}

/-- A moment is the start of a function, or comes by a move, or is a failure that a callee has passed up. -/
theorem rule_cases {premises moment} (rule : program.Rule premises moment) :
    moment.point = .start moment.function ∨
    (∃ control before, { moment with point := .running control, memory := before } ∈ premises ∧
      ∃ move ∈ moves program control,
        move.source = control ∧ move.target = moment.point ∧ Step.semantics.all move.steps before moment.memory) ∨
    ∃ callee ∈ premises, ∃ failure site, callee.point = .failed failure ∧ moment.point = .failed (failure.chargedTo site) := by
  have performed (effects) {before after} (performs : Performs effects before after) :
      Step.semantics.all (effects.map .effect) before after := by
    induction effects generalizing before with
    | nil => exact performs
    | cons _ _ rest => obtain ⟨arbitrary, performs⟩ := performs; exact ⟨_, ⟨arbitrary, rfl⟩, rest performs⟩
  cases rule
  case root | callStarts => exact .inl rfl
  case callFails => exact .inr (.inr ⟨_, .tail _ (.head _), _, _, rfl, rfl⟩)
  all_goals refine .inr (.inl ⟨_, _, .head _, ?_⟩)
  case choose acts member guard performs =>
    simp only [moves, acts]
    exact ⟨_, List.mem_map_of_mem member, rfl, rfl, _, ⟨guard, rfl⟩, performed _ performs⟩
  case compute acts => simp only [moves, acts]; exact ⟨_, .head _, rfl, rfl, _, rfl, rfl⟩
  case callReturns acts => simp only [moves, acts]; exact ⟨_, .head _, rfl, rfl, _, ⟨_, rfl⟩, rfl⟩
  case handOut acts | takeIn acts _ _ => simp only [moves, acts]; exact ⟨_, .head _, rfl, rfl, rfl⟩

/-- The moves of a function, with those of the calls that it follows. -/
structure Moves (program : Program) (function : Nat) where
  all : Array Move
  complete {control : Control} : (.running control = Point.start function ∨ ∃ move ∈ all, move.target = .running control) →
    ∀ move ∈ moves program control, move ∈ all

/-- `none` unless the controls hold the function's start, and all that they lead to. -/
def Moves.among (program : Program) (function : Nat) (controls : List Control) : Option (Moves program function) :=
  let all := controls.flatMap (moves program)
  let isListed : Point → Bool | .running control => controls.contains control | _ => true
  if closed : isListed (.start function) ∧ all.all (isListed ·.target) then
    some ⟨all.toArray, fun {control} met move member => by
      have listed : isListed (.running control) := met.elim (· ▸ closed.1) fun ⟨earlier, member, leads⟩ =>
        leads ▸ List.all_eq_true.1 closed.2 earlier (List.mem_toArray.1 member)
      exact List.mem_toArray.2 (List.mem_flatMap.2 ⟨control, List.contains_iff_mem.1 listed, member⟩)⟩
  else none

/-- Its nodes are the moves. -/
def graphOf (nodes : Array Move) (function : Nat) : Graph Step :=
  let all := List.finRange nodes.size
  let predecessors := Map.tabulate fun node : Fin nodes.size => all.filter (nodes[·].target = .running nodes[node].source)
  ⟨nodes.size, fun node => .running nodes[node].source = Point.start function, predecessors.get, (nodes[·].steps)⟩

/-- A trace of the graph gets to this point with this memory. -/
def Arrives (nodes : Array Move) (function : Nat) (point : Point) (memory : Memory) : Prop :=
  point = .start function ∨
    ∃ node : Fin nodes.size, nodes[node].target = point ∧ (graphOf nodes function).Leaves Step.semantics node memory

theorem Arrives.move {nodes : Moves program function} {move after}
    (arrives : Arrives nodes.all function (.running control) memory) (member : move ∈ moves program control)
    (source : move.source = control) (runs : Step.semantics.all move.steps memory after) :
    Arrives nodes.all function move.target after := by
  have listed := nodes.complete (arrives.imp_right fun ⟨_, leads, _⟩ => ⟨_, Array.getElem_mem _, leads⟩) move member
  obtain ⟨node, below, rfl⟩ := Array.getElem_of_mem listed
  subst source
  refine .inr ⟨⟨node, below⟩, rfl, ?_⟩
  rcases arrives with isStart | ⟨earlier, leads, trace⟩
  · exact .of (.entry (decide_eq_true isStart) runs) nofun
  · refine .of (.edge (earlier := earlier) ?_ runs) (List.forall_mem_singleton.2 trace)
    refine Eq.mpr (congrArg (fun all : List (Fin nodes.all.size) => earlier ∈ all) (Map.get_tabulate _ _)) ?_
    exact List.mem_filter.2 ⟨List.mem_finRange _, decide_eq_true leads⟩

theorem arrives_of_reaches (nodes : Moves program function) {moment} (reaches : program.Reaches moment)
    (inside : moment.function = function) (running : moment.point = .running control) :
    Arrives nodes.all function moment.point moment.memory := by
  induction reaches generalizing control with | of rule _ earlier =>
  rcases rule_cases rule with isStart | ⟨_, _, premise, _, member, source, target, runs⟩ | ⟨_, _, _, _, _, failed⟩
  · exact .inl (inside ▸ isStart)
  · exact target ▸ (earlier _ premise inside rfl).move member source runs
  · cases running.symm.trans failed

variable {α : Type} [FiniteHeight α] [DecidableEq α] {evaluator : Evaluator α} {meaning : Interpretation α Int}

/-- What is known on each of the ways to a point. -/
abbrev Table (tracked : Array Path) (α : Type) := List (Point × Known tracked α)

def Table.at {tracked} (table : Table tracked α) (point : Point) : Known tracked α :=
  joinAll ((table.filter (·.1 = point)).map (·.2))

/-- What the analysis knows of the tracked paths. -/
def analyse (monotone : evaluator.IsMonotone) (nodes : Moves program function) (tracked : Array Path) : Table tracked α :=
  let known := (graphOf nodes.all function).solve (Evaluator.transfer_monotone tracked monotone)
  (.start function, top) :: (List.finRange nodes.all.size).map fun node : Fin nodes.all.size =>
    (nodes.all[node].target, known.get node)

theorem analyse_describes (monotone : evaluator.IsMonotone) (valid : evaluator.Valid meaning)
    {nodes : Moves program function} {point} (arrives : Arrives nodes.all function point memory) (tracked) :
    (Evaluator.ofMemory tracked meaning).describes ((analyse monotone nodes tracked).at point) memory := by
  have listed {known} (member : (point, known) ∈ analyse monotone nodes tracked) :
      known ≤ (analyse monotone nodes tracked).at point :=
    le_joinAll (List.mem_map.2 ⟨_, List.mem_filter.2 ⟨member, decide_eq_true rfl⟩, rfl⟩)
  rcases arrives with rfl | ⟨node, rfl, trace⟩
  · exact Interpretation.weaken _ (listed (.head _)) (Interpretation.top_describes _ _)
  · refine Interpretation.weaken _ (listed (.tail _ (List.mem_map.2 ⟨node, List.mem_finRange _, rfl⟩))) ?_
    exact Graph.solve_sound (semantics := Step.semantics) (transfer := evaluator.transfer tracked) _
      (Evaluator.transfer_monotone tracked monotone) (Evaluator.transfer_valid tracked valid) trace

/-- **With a valid evaluator, the result at each control describes the memory of every run that gets there.** -/
theorem analyse_sound (monotone : evaluator.IsMonotone) (valid : evaluator.Valid meaning) (nodes : Moves program function)
    (reaches : program.Reaches ⟨function, entry, .running control, memory⟩) (tracked) :
    (Evaluator.ofMemory tracked meaning).describes ((analyse monotone nodes tracked).at (.running control)) memory :=
  analyse_describes monotone valid (arrives_of_reaches nodes reaches rfl rfl) tracked

/-- **A failure cannot happen if, in each function, the analysis finds no way to it**, nor to one of its kind without a site,
which a call might be charged with. -/
theorem analyse_cannotFail (monotone : evaluator.IsMonotone) (valid : evaluator.Valid meaning)
    (nodes : ∀ function, Moves program function) (tracked : Nat → Array Path) {failure : Failure}
    (unreached : ∀ function, ∀ site ∈ [failure.site, none],
      ((analyse monotone (nodes function) (tracked function)).at (.failed ⟨site, failure.kind⟩)).1 = .nothing) :
    ¬program.CanFail failure := by
  have never {moment} (reaches : program.Reaches moment) :
      ∀ site ∈ [failure.site, none], moment.point ≠ .failed ⟨site, failure.kind⟩ := by
    induction reaches with | @of _ moment rule reached earlier =>
    intro site listed failed
    rcases rule_cases rule with isStart | ⟨_, _, premise, _, member, source, target, runs⟩ |
      ⟨callee, premise, ⟨own, kind⟩, _, there, here⟩
    · cases failed.symm.trans isStart
    · have arrives := (arrives_of_reaches (nodes moment.function) (reached _ premise) rfl rfl).move member source runs
      rw [target, failed] at arrives
      exact (analyse_describes monotone valid arrives _).1 (unreached _ site listed)
    · cases failed.symm.trans here
      cases own with
      | none => exact earlier callee premise none (.tail _ (.head _)) there
      | some => exact earlier callee premise _ listed there
  exact fun ⟨_, _, _, _, reaches⟩ => never reaches _ (.head _) rfl

end Theory
