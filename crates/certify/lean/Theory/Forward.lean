import Theory.FixedPoint

/-! # Forward analysis of a graph, and why its result describes every trace -/

namespace Theory
variable {Statement State α : Type}

structure Graph (Statement : Type) where
  size : Nat
  isEntry : Fin size → Bool
  predecessors : Fin size → List (Fin size)
  statements : Fin size → List Statement

/-- What a statement may do to a state. -/
abbrev Semantics (Statement State : Type) := Statement → State → State → Prop

def Semantics.all (semantics : Semantics Statement State) : List Statement → State → State → Prop
  | [], before, after => before = after
  | statement :: rest, before, after => ∃ between, semantics statement before between ∧ semantics.all rest between after

/-- Some trace, from an entry and any state, leaves this node in this state. -/
inductive Graph.Leaves (graph : Graph Statement) (semantics : Semantics Statement State) : Fin graph.size → State → Prop
  | entry {node before after} : graph.isEntry node → semantics.all (graph.statements node) before after →
    graph.Leaves semantics node after
  | edge {earlier node before after} : graph.Leaves semantics earlier before → earlier ∈ graph.predecessors node →
    semantics.all (graph.statements node) before after → graph.Leaves semantics node after

/-- Which concrete states an abstract one stands for. -/
structure Interpretation (α State : Type) [Lattice α] where
  describes : α → State → Prop
  top_describes (state) : describes top state
  weaken {a b state} : a ≤ b → describes a state → describes b state

def Interpretation.Valid [Lattice α] (meaning : Interpretation α State) (semantics : Semantics Statement State)
    (transfer : Statement → α → α) : Prop :=
  ∀ {statement known before after}, semantics statement before after → meaning.describes known before →
    meaning.describes (transfer statement known) after

namespace Graph
variable (graph : Graph Statement)

/-- What is known after a node: join over its predecessors, then apply each statement's transfer. -/
def after [Lattice α] (transfer : Statement → α → α) (known : Fin graph.size → α) (node : Fin graph.size) : α :=
  let entering := if graph.isEntry node then top else joinAll ((graph.predecessors node).map known)
  (graph.statements node).foldl (fun known statement => transfer statement known) entering

/-- **Any post-fixed point describes every trace.** The height may be infinite and the transfer need not be monotone,
so this covers whatever widening and narrowing find. -/
theorem postFixedPoint_sound [Lattice α] {meaning : Interpretation α State} {semantics transfer known}
    (valid : meaning.Valid semantics transfer) (stable : ∀ node, graph.after transfer known node ≤ known node)
    {node state} (trace : graph.Leaves semantics node state) : meaning.describes (known node) state := by
  have across (statements : List Statement) {known before after} (runs : semantics.all statements before after)
      (described : meaning.describes known before) :
      meaning.describes (statements.foldl (fun known statement => transfer statement known) known) after := by
    induction statements generalizing known before with
    | nil => exact runs ▸ described
    | cons _ _ rest => obtain ⟨_, first, runs⟩ := runs; exact rest runs (valid first described)
  induction trace with
  | entry isEntry runs => exact meaning.weaken (stable _) (across _ runs (by simp [isEntry, meaning.top_describes]))
  | edge _ member runs described =>
    refine meaning.weaken (stable _) (across _ runs (meaning.weaken ?_ described))
    split
    · exact Lattice.le_top _
    · exact le_joinAll (List.mem_map_of_mem member)

variable [FiniteHeight α] {transfer : Statement → α → α}

/-- One round of the analysis, over all the nodes. -/
def round (transfer : Statement → α → α) (known : Map graph.size α) : Map graph.size α :=
  .tabulate (graph.after transfer known.get)

theorem round_monotone (monotone : ∀ statement, Monotone (transfer statement)) : Monotone (graph.round transfer) := by
  intro less more below node
  have across (statements : List Statement) : Monotone (statements.foldl fun known statement => transfer statement known) := by
    induction statements with
    | nil => exact fun _ _ => id
    | cons statement _ rest => exact fun _ _ below => rest (monotone statement below)
  simp only [round, Map.get_tabulate]
  apply across
  split
  · exact Lattice.le_refl _
  · simp only [joinAll_le, List.forall_mem_map]
    exact fun earlier member => Lattice.le_trans (below earlier) (le_joinAll (List.mem_map_of_mem member))

variable [DecidableEq α]

/-- The least fixed point of `round`. -/
def solve (monotone : ∀ statement, Monotone (transfer statement)) : Map graph.size α :=
  leastFixedPoint (graph.round_monotone monotone)

theorem solve_sound {meaning : Interpretation α State} {semantics} (monotone : ∀ statement, Monotone (transfer statement))
    (valid : meaning.Valid semantics transfer) {node state} (trace : graph.Leaves semantics node state) :
    meaning.describes ((graph.solve monotone).get node) state := by
  refine graph.postFixedPoint_sound (semantics := semantics) (transfer := transfer) valid (fun node => ?_) trace
  have fixed : graph.round transfer (graph.solve monotone) = graph.solve monotone := leastFixedPoint_fixed _
  have fixed := congrArg (·.get node) fixed
  simp only [round, Map.get_tabulate] at fixed
  exact fixed ▸ Lattice.le_refl _

end Graph
end Theory
