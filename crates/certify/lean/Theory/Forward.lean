import Theory.FixedPoint

/-! # Forward analysis of a graph, and why its result describes every trace -/

namespace Theory
open Core (Derived)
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

/-- How a trace leaves a node, and in which state: it starts there in any state, or has left a predecessor. -/
inductive Graph.Rule (graph : Graph Statement) (semantics : Semantics Statement State) :
    List (Fin graph.size × State) → Fin graph.size × State → Prop
  | entry {node before after} : graph.isEntry node → semantics.all (graph.statements node) before after →
    graph.Rule semantics [] (node, after)
  | edge {earlier node before after} : earlier ∈ graph.predecessors node →
    semantics.all (graph.statements node) before after → graph.Rule semantics [(earlier, before)] (node, after)

/-- Some trace, from an entry and any state, leaves this node in this state. -/
abbrev Graph.Leaves (graph : Graph Statement) (semantics : Semantics Statement State) (node : Fin graph.size)
    (state : State) : Prop := Derived (graph.Rule semantics) (node, state)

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

/-- **Any post-fixed point describes every trace.** -/
theorem postFixedPoint_sound [Lattice α] {meaning : Interpretation α State} {semantics transfer known}
    (valid : meaning.Valid semantics transfer) (stable : ∀ node, graph.after transfer known node ≤ known node)
    {node state} (trace : graph.Leaves semantics node state) : meaning.describes (known node) state := by
  have across (statements : List Statement) {known before after} (runs : semantics.all statements before after)
      (described : meaning.describes known before) :
      meaning.describes (statements.foldl (fun known statement => transfer statement known) known) after := by
    induction statements generalizing known before with
    | nil => exact runs ▸ described
    | cons _ _ rest => obtain ⟨_, first, runs⟩ := runs; exact rest runs (valid first described)
  let atNodes : Interpretation (Fin graph.size → α) (Fin graph.size × State) :=
    ⟨fun known (node, state) => meaning.describes (known node) state, fun _ => meaning.top_describes _,
      fun below => meaning.weaken (below _)⟩
  refine Theory.postFixedPoint_sound atNodes (transfer := graph.after transfer) ?_ stable trace
  intro known fact ⟨_, rule, premises⟩
  cases rule with
  | entry isEntry runs => exact across _ runs (by simp [isEntry, meaning.top_describes])
  | edge member runs =>
    refine across _ runs (meaning.weaken ?_ (premises _ (.head _)))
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

/-- Does a round's work at one node. -/
def visit (transfer : Statement → α → α) (known : Map graph.size α) (node : Fin graph.size) : Map graph.size α :=
  known.set node (join (known.get node) (graph.after transfer known.get node))

theorem visit_le {known bound : Map graph.size α} {node} :
    graph.visit transfer known node ≤ bound ↔ known ≤ bound ∧ (graph.round transfer known).get node ≤ bound.get node := by
  show (∀ key, _ ≤ _) ↔ (∀ key, _ ≤ _) ∧ _
  simp only [visit, round, Map.get_set, Map.get_tabulate]
  refine ⟨fun below => ?_, fun ⟨old, new⟩ key => ?_⟩
  · have here := Lattice.join_le.1 (if_pos (c := node = node) rfl ▸ below node)
    refine ⟨fun key => ?_, here.2⟩
    by_cases same : node = key
    · exact same ▸ here.1
    · simpa only [if_neg same] using below key
  · split
    next same => exact same ▸ Lattice.join_le.2 ⟨old _, new⟩
    next => exact old key

/-- Visits the nodes in order, so that each sees what the earlier ones have just found. It takes a few sweeps to get where
rounds need as many as the longest path has nodes. -/
def sweep (transfer : Statement → α → α) (known : Map graph.size α) : Map graph.size α :=
  (List.finRange graph.size).foldl (graph.visit transfer) known

theorem sweep_monotone (monotone : ∀ statement, Monotone (transfer statement)) : Monotone (graph.sweep transfer) := by
  unfold sweep
  induction List.finRange graph.size with
  | nil => exact fun _ _ => id
  | cons node _ rest =>
    refine fun less more below => rest (graph.visit_le.2 ?_)
    obtain ⟨old, new⟩ := graph.visit_le.1 (Lattice.le_refl (graph.visit transfer more node))
    exact ⟨Lattice.le_trans below old, Lattice.le_trans (graph.round_monotone monotone below node) new⟩

/-- Sweeps and rounds have the same post-fixed points. -/
theorem sweep_le {known : Map graph.size α} :
    graph.sweep transfer known ≤ known ↔ graph.round transfer known ≤ known := by
  have visits (nodes : List (Fin graph.size)) (current) (above : known ≤ current) :
      nodes.foldl (graph.visit transfer) current ≤ known ↔
        current ≤ known ∧ ∀ node ∈ nodes, (graph.round transfer known).get node ≤ known.get node := by
    induction nodes generalizing current with
    | nil => simp
    | cons node nodes rest =>
      rw [List.foldl_cons, rest _ (Lattice.le_trans above (graph.visit_le.1 (Lattice.le_refl _)).1), visit_le,
        List.forall_mem_cons, and_assoc]
      exact and_congr_right fun below => by rw [Lattice.le_antisymm below above]
  rw [sweep, visits _ _ (Lattice.le_refl _)]
  exact ⟨fun stable node => stable.2 node (List.mem_finRange _), fun stable => ⟨Lattice.le_refl _, fun node _ => stable node⟩⟩

variable [DecidableEq α]

/-- The least post-fixed point of `round`. -/
def solve (monotone : ∀ statement, Monotone (transfer statement)) : Map graph.size α :=
  leastFixedPoint (graph.sweep_monotone monotone)

theorem solve_least (monotone : ∀ statement, Monotone (transfer statement)) {other}
    (stable : graph.round transfer other ≤ other) : graph.solve monotone ≤ other :=
  leastFixedPoint_least _ (graph.sweep_le.2 stable)

theorem solve_sound {meaning : Interpretation α State} {semantics} (monotone : ∀ statement, Monotone (transfer statement))
    (valid : meaning.Valid semantics transfer) {node state} (trace : graph.Leaves semantics node state) :
    meaning.describes ((graph.solve monotone).get node) state := by
  refine graph.postFixedPoint_sound (semantics := semantics) (transfer := transfer) valid (fun node => ?_) trace
  have fixed : graph.sweep transfer (graph.solve monotone) = graph.solve monotone := leastFixedPoint_fixed _
  have stable := graph.sweep_le.1 (fixed.symm ▸ Lattice.le_refl _ : graph.sweep transfer (graph.solve monotone) ≤ _)
  simpa only [round, Map.get_tabulate] using stable node

end Graph
end Theory
