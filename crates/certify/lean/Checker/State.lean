import Checker.Tree
import Core.Semantics

/-! # What is known at one point of a run, and how a step changes that -/

namespace Checker
open Core

/-- Symbol 0 is the memory with which the function started. The symbols from `fresh` on are not in use. -/
structure State where
  memory : Tree
  facts : List Linear
  fresh : Nat

/-- Two worlds give the symbols below `limit` the same values. -/
def Agree (limit : Nat) (one other : Memory) : Prop :=
  ∀ symbol path, symbol < limit → other (symbol :: path) = one (symbol :: path)

theorem Agree.refl (limit world) : Agree limit world world := fun _ _ _ => rfl

structure State.TrueIn (state : State) (entry memory world : Memory) : Prop where
  entry : world.under [0] = entry
  memory : state.memory.eval world = memory
  facts : Holds world state.facts

/-- The state is true in some world, whatever the symbols that are not in use stand for. -/
def State.Describes (state : State) (entry memory : Memory) : Prop :=
  ∃ world, ∀ other, Agree state.fresh world other → state.TrueIn entry memory other

namespace State
variable {state next : State} {entry memory after : Memory}

theorem Describes.world (described : state.Describes entry memory) : ∃ world, state.TrueIn entry memory world :=
  described.imp fun world valid => valid world (.refl _ _)

theorem Describes.map (described : state.Describes entry memory) (same : next.fresh = state.fresh)
    (step : ∀ world, state.TrueIn entry memory world → next.TrueIn entry after world) : next.Describes entry after :=
  described.imp fun _ valid other agree => step other (valid other (same ▸ agree))

/-- The next symbol may stand for any value. -/
theorem Describes.name (described : state.Describes entry memory) (value : Memory) (more : next.fresh = state.fresh + 1)
    (step : ∀ world, state.TrueIn entry memory world → world.under [state.fresh] = value →
      next.TrueIn entry after world) : next.Describes entry after := by
  obtain ⟨world, valid⟩ := described
  refine ⟨world.put [state.fresh] value, fun other agree => step other (valid other ?_) ?_⟩
  · intro symbol path below
    rw [agree symbol path (by omega)]
    simp [Memory.put, Nat.ne_of_lt below]
  · funext path
    simp [Memory.under, agree state.fresh path (by omega), Memory.put]

/-- A sum over memory, as a sum over the world. -/
def value (state : State) (linear : Linear) : Linear := linear.substitute state.memory.read

theorem TrueIn.value {world} (valid : state.TrueIn entry memory world) (linear : Linear) :
    (state.value linear).eval world = linear.eval memory := by
  simp [State.value, valid.memory]

def assume (state : State) (facts : List Linear) : State := { state with facts := learn state.facts facts }

theorem TrueIn.assume {world facts} (valid : state.TrueIn entry memory world) (hold : Holds world facts) :
    (state.assume facts).TrueIn entry memory world :=
  ⟨valid.entry, valid.memory, holds_learn valid.facts hold⟩

def forget (state : State) (target : Path) : State :=
  { state with memory := state.memory.put target (.unknown [state.fresh]), fresh := state.fresh + 1 }

def perform (state : State) : Effect → State
  | .copy target source => { state with memory := state.memory.put target (state.memory.under source) }
  | .select target source selector =>
    match (state.value selector).asNumber with
    | some known => { state with memory := state.memory.put target (state.memory.under (source ++ [known.toNat])) }
    | none => state.forget target
  | .forget target => state.forget target
  | .set target value => { state with memory := state.memory.set target (state.value value) }

@[simp] theorem eval_unknown (world base) : (Tree.unknown base).eval world = world.under base := by
  funext path
  simp [Tree.eval, Memory.under]

theorem Describes.forget (described : state.Describes entry memory) (target value) :
    (state.forget target).Describes entry (memory.put target value) :=
  described.name value rfl fun _ valid named => ⟨valid.entry, by simp [State.forget, valid.memory, named], valid.facts⟩

theorem Describes.perform {effects} (described : state.Describes entry memory) (step : Performs effects memory after) :
    (effects.foldl State.perform state).Describes entry after := by
  induction effects generalizing state memory with
  | nil => exact step ▸ described
  | cons effect effects rest =>
    obtain ⟨arbitrary, step⟩ := step
    refine rest ?_ step
    cases effect with
    | copy =>
      exact described.map rfl fun _ valid => ⟨valid.entry, by simp [State.perform, Effect.apply, valid.memory], valid.facts⟩
    | select target source selector =>
      simp only [State.perform]
      split
      next known =>
        refine described.map rfl fun world valid => ⟨valid.entry, ?_, valid.facts⟩
        simp [Effect.apply, valid.memory, ← valid.value, Linear.eval_of_asNumber known]
      next => exact described.forget _ _
    | forget => exact described.forget _ _
    | set =>
      exact described.map rfl fun _ valid =>
        ⟨valid.entry, by simp [State.perform, Effect.apply, valid.memory, valid.value], valid.facts⟩

/-- `none` if a guard is a false statement about constants. -/
def follow (state : State) (arm : Arm) : Option State :=
  let guard := arm.guard.map state.value
  if guard.any (·.isFalse) then none else some (arm.effects.foldl perform (state.assume guard))

theorem Describes.follow {arm : Arm} (described : state.Describes entry memory) (guard : Holds memory arm.guard)
    (step : Performs arm.effects memory after) : ∃ next, state.follow arm = some next ∧ next.Describes entry after := by
  have hold world (valid : state.TrueIn entry memory world) : Holds world (arm.guard.map state.value) := by
    simpa [Holds, valid.value] using guard
  have ⟨world, valid⟩ := described.world
  have possible : ¬(arm.guard.map state.value).any (·.isFalse) := by
    simp only [List.any_eq_true]
    intro ⟨linear, member, wrong⟩
    have := hold world valid linear member
    grind [Linear.isFalse, Linear.eval, Linear.total]
  exact ⟨_, if_neg possible, (described.map (next := state.assume _) rfl fun _ valid => valid.assume (hold _ valid)).perform step⟩

end State
end Checker
