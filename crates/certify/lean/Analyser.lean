import Checker.Json
import Theory.Instances

/-!
# Runs a proved analysis on a function, for `aplomb analyze --certify`

`Theory.analyse_sound` holds for any choice of controls that `Moves.among` accepts, and of paths to track. So the choices that
are made here decide only how much is found, and how fast.
-/

namespace Analyser
open Core Lean Theory

deriving instance Hashable for Core.Position, Caller, Control

/-- Some places to be looked at, before a statement of a function that the root calls. -/
structure Watch where
  position : Core.Position
  places : List Place
  deriving FromJson

structure Query where
  root : Nat
  watches : List Watch
  deriving FromJson

def mostControls : Nat := 8000

/-- The most moves times tracked paths. -/
def mostValues : Nat := 2000000

/-- Puts each control in front of those that it leads to, but for the jumps back in loops. -/
partial def visit (program : Program) (found : Std.HashSet Control × List Control) : Point → Std.HashSet Control × List Control
  | .running control =>
    let (seen, order) := found
    if seen.contains control || seen.size ≥ mostControls then (seen, order) else
    let (seen, order) := ((moves program control).map (·.target)).foldl (visit program) (seen.insert control, order)
    (seen, control :: order)
  | _ => found

/-- Which paths may hold a known value after a step: those that are computed or copied from such paths. -/
def determined (paths : List Path) : Step → List Path
  | .guard _ => paths
  | .effect (.set target value) => assign target value.terms
  | .compute target _ left right => assign target (left.terms ++ right.terms)
  | .effect (.copy target source) => (paths.filter source.isPrefixOf).map (target ++ ·.drop source.length) ++ without target
  | .effect (.forget target) | .effect (.select target ..) => without target
where
  without (target : Path) := paths.filter (!target.isPrefixOf ·)
  assign (target : Path) (terms : List (Int × Path)) :=
    if terms.all (paths.contains ·.2) then paths.insert target else paths.erase target

/-- The paths worth tracking. One pass finds them, since what is unknown on entry to a loop stays so at its head. -/
def worthTracking (nodes : Array Move) : Array Path := Id.run do
  let mut arriving : Std.HashMap Control (List Path) := {}
  let mut seen : Std.HashSet Path := {}
  let mut tracked := #[]
  for move in nodes do
    let .running next := move.target | continue
    let paths := move.steps.foldl determined (arriving.getD move.source [])
    arriving := arriving.alter next fun earlier => some (earlier.elim paths (paths.foldr .insert ·))
    for path in paths do
      unless seen.contains path do
        seen := seen.insert path
        tracked := tracked.push path
  return tracked

/-- For each watch, null if no run gets there, and else the class of each place, or null. It is null as a whole if the
function is too large. -/
def answer (classes : Classes Int) (program : Program) (query : Query) : Json := Id.run do
  let controls := (visit program ({}, []) (.start query.root)).2
  let some nodes := Moves.among program query.root controls | return .null
  let tracked := (worthTracking nodes.all).take (mostValues / nodes.all.size)
  let table := analyse classes.monotone nodes tracked
  let look (watch : Watch) : Json :=
    let here := controls.filter fun control => control.position = watch.position ∧ control.depth = 1
    let reached := (here.map fun control => (control, table.at (.running control))).filter (·.2.1 ≠ .nothing)
    let value (place : Place) : Json :=
      match joinAll (reached.map fun (control, known) => (control.locate place).elim top (Evaluator.lookup tracked known.2)) with
      | .exactly value => toString value
      | _ => .null
    if reached.isEmpty then .null else toJson (watch.places.map value)
  return toJson (query.watches.map look)

end Analyser
