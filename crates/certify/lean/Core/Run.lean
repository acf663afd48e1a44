import Core.Semantics

/-! # An interpreter of the semantics, through which it is tested against aplomb's own -/

namespace Core

/-- Performs `pending`, and then takes the first open arm at each step. Arbitrary integers are `junk`. -/
def Program.run (program : Program) (junk : Int) : (fuel : Nat) → (pending : List Effect) → Point → Memory → Option Ending
  | 0, _, _, _ => none
  -- The sum is evaluated here, once, and not at each later read.
  | fuel + 1, .set target value :: pending, point, memory =>
    program.run junk fuel pending point (memory.set target (value.eval memory))
  | fuel + 1, effect :: pending, point, memory =>
    program.run junk fuel pending point (effect.apply memory fun _ => junk)
  | _ + 1, [], .returned, memory => some (.returned (memory.under [0, 0]))
  | _ + 1, [], .failed failure, _ => some (.failed failure)
  | fuel + 1, [], .running control, memory =>
    match program.action control with
    | none => none
    | some (.choose arms) =>
      match arms.find? fun arm => arm.guard.all (0 ≤ ·.eval memory) with
      | none => none
      | some arm => program.run junk fuel arm.effects arm.next memory
    | some (.compute target operator left right next) =>
      program.run junk fuel [] next (memory.set target (operator.apply (left.eval memory) (right.eval memory)))
    | some (.call function given target site next) =>
      match program.run junk fuel [] (.start function) (memory.under given) with
      | none => none
      | some (.returned result) => program.run junk fuel [] next (memory.put target result)
      | some (.failed failure) => some (.failed (failure.chargedTo site))

/-- What the interpreter gives is the ending of a run. -/
theorem Program.run_sound {program : Program} {junk fuel pending point memory ending}
    (ends : program.run junk fuel pending point memory = some ending) :
    ∃ after steps, Performs pending memory after ∧ Runs program steps point after ending := by
  fun_induction Program.run generalizing ending <;> try contradiction
  next rest =>
    obtain ⟨after, steps, performs, run⟩ := rest ends
    exact ⟨after, steps, ⟨fun _ => junk, performs⟩, run⟩
  next rest =>
    obtain ⟨after, steps, performs, run⟩ := rest ends
    exact ⟨after, steps, ⟨_, performs⟩, run⟩
  next => cases ends; exact ⟨_, _, rfl, .returned⟩
  next => cases ends; exact ⟨_, _, rfl, .failed⟩
  next acts _ found rest =>
    obtain ⟨_, _, performs, run⟩ := rest ends
    have guard := List.find?_some found
    exact ⟨_, _, rfl, .choose acts (List.mem_of_find?_eq_some found) (by simpa [Holds] using guard) performs run⟩
  next acts rest =>
    obtain ⟨_, _, rfl, run⟩ := rest ends
    exact ⟨_, _, rfl, .compute acts run⟩
  next acts _ returns inner rest =>
    obtain ⟨_, _, rfl, call⟩ := inner returns
    obtain ⟨_, _, rfl, run⟩ := rest ends
    exact ⟨_, _, rfl, .callReturns acts call run⟩
  next acts _ fails inner =>
    obtain ⟨_, _, rfl, call⟩ := inner fails
    cases ends
    exact ⟨_, _, rfl, .callFails acts call⟩

end Core
