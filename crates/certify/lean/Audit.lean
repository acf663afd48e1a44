import Checker.Soundness
import Core.Run
import Lean
import Theory.Instances

/-! # Prints the axioms of the main theorems, and fails unless all are Lean's standard three -/

open Lean

def mainTheorems : List Name := [
  ``Theory.steps_le_height, ``Theory.leastFixedPoint_fixed, ``Theory.leastFixedPoint_least,
  ``Theory.postFixedPoint_sound, ``Theory.Graph.round_monotone, ``Theory.Graph.postFixedPoint_sound,
  ``Theory.Graph.solve_least, ``Theory.Graph.solve_sound, ``Theory.Evaluator.transfer_monotone,
  ``Theory.analyse_sound, ``Theory.analyse_cannotFail, ``Theory.signs_sound, ``Theory.constants_sound,
  ``Core.Program.run_sound, ``Checker.postFixedPoint_of_accepts, ``Checker.sound]

run_meta
  for name in mainTheorems do
    let axioms ← collectAxioms name
    logInfo m!"{name} depends on {axioms}"
    unless axioms.all [``propext, ``Classical.choice, ``Quot.sound].contains do
      throwError "{name} depends on an axiom that is not standard"
