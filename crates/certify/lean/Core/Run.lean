import Core.Semantics

/-! # An interpreter of the semantics, through which it is tested against aplomb's own -/

namespace Core

/-- Performs `pending`, and then takes the first open arm at each step. Arbitrary integers are `junk`. It keeps no pools. -/
def Program.run (program : Program) (junk : Int) :
    (fuel : Nat) → (pending : List Effect) → Point → Memory → Option (Point × Memory)
  | 0, _, _, _ => none
  -- The sum is evaluated here, once, and not at each later read.
  | fuel + 1, .set target value :: pending, point, memory =>
    program.run junk fuel pending point (memory.set target (value.eval memory))
  | fuel + 1, effect :: pending, point, memory =>
    program.run junk fuel pending point (effect.apply memory fun _ => junk)
  | _ + 1, [], .returned, memory => some (.returned, memory)
  | _ + 1, [], .failed failure, memory => some (.failed failure, memory)
  | fuel + 1, [], .running control, memory =>
    match program.action control with
    | some (.choose arms) =>
      match arms.find? fun arm => arm.guard.all (0 ≤ ·.eval memory) with
      | none => none
      | some arm => program.run junk fuel arm.effects arm.next memory
    | some (.compute target operator left right next) =>
      program.run junk fuel [] next (memory.set target (operator.apply (left.eval memory) (right.eval memory)))
    | some (.call function given target site next) =>
      match program.run junk fuel [] (.start function) (memory.under given) with
      | some (.returned, last) => program.run junk fuel [] next (memory.put target (last.under [0, 0]))
      | some (.failed failure, _) => some (.failed (failure.chargedTo site), memory)
      | _ => none
    | _ => none

/-- If a run gets to where the interpreter starts, then one gets to where it ends. -/
theorem Program.run_sound {program : Program} {junk fuel pending point memory ending}
    (ends : program.run junk fuel pending point memory = some ending) :
    ∃ after, Performs pending memory after ∧ ∀ function entry,
      program.Reaches ⟨function, entry, point, after⟩ → program.Reaches ⟨function, entry, ending.1, ending.2⟩ := by
  fun_induction Program.run generalizing ending <;> try contradiction
  next rest =>
    obtain ⟨after, performs, run⟩ := rest ends
    exact ⟨after, ⟨fun _ => junk, performs⟩, run⟩
  next rest =>
    obtain ⟨after, performs, run⟩ := rest ends
    exact ⟨after, ⟨_, performs⟩, run⟩
  next => cases ends; exact ⟨_, rfl, fun _ _ => id⟩
  next => cases ends; exact ⟨_, rfl, fun _ _ => id⟩
  next acts _ found rest =>
    obtain ⟨_, performs, run⟩ := rest ends
    have guard := List.find?_some found
    refine ⟨_, rfl, fun _ _ here => run _ _ ?_⟩
    exact .of (.choose acts (List.mem_of_find?_eq_some found) (by simpa [Holds] using guard) performs) (by simpa)
  next acts rest =>
    obtain ⟨_, rfl, run⟩ := rest ends
    exact ⟨_, rfl, fun _ _ here => run _ _ (.of (.compute acts) (by simpa))⟩
  next acts _ returns inner rest =>
    obtain ⟨_, rfl, call⟩ := inner returns
    obtain ⟨_, rfl, run⟩ := rest ends
    refine ⟨_, rfl, fun function entry here => run _ _ (.of (.callReturns acts) ?_)⟩
    simpa using ⟨here, call _ _ (.of (.callStarts (function := function) (entry := entry) acts) (by simpa))⟩
  next acts _ last fails inner =>
    obtain ⟨_, rfl, call⟩ := inner fails
    cases ends
    refine ⟨_, rfl, fun function entry here => .of (.callFails (last := last) acts) ?_⟩
    simpa using ⟨here, call _ _ (.of (.callStarts (function := function) (entry := entry) acts) (by simpa))⟩

end Core
