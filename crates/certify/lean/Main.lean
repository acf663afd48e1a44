import Analyser
import Checker.Soundness
import Core.Run

/-!
# The `checker` program

`checker check FILE` exits with 0 if it accepts the certificate, and with 1, saying where, if not.
`checker sign FILE` and `checker constants FILE` print the answer to each of the file's `queries`, one a line.
`checker run FILE` runs the file's program on its `runs`, and prints one ending a line. A bad file gives 2.
-/

open Checker Core Lean

/-- Each format only adds to the one before. -/
def newestFormat : Nat := 2

/-- Where a rejected certificate goes wrong. -/
def objection (program : Program) (certificate : Certificate) : String := Id.run do
  for summary in certificate.summaries do
    let context : Context := ⟨program, certificate, summary⟩
    for ((script, goal), index) in context.obligations.zipIdx do
      if let some left := context.fault script [goal] then
        let start := if index = 0 then "its start" else s!"invariant {index - 1}"
        let fault := if left = 0 then "leaves a path open" else s!"fails at instruction {script.length - left}"
        return s!"in function {summary.function}, the script from {start} {fault}"
  return "a root has no summary that holds for every input"

def check (program : Program) (certificate : Certificate) : IO UInt32 := do
  if accepts program certificate then
    IO.println s!"accepted {certificate.claims.length}"
    return 0
  IO.println (objection program certificate)
  return 1

structure Trial where
  function : Nat
  /-- The integers at the start; all others are `junk`. -/
  memory : List (Path × Int)
  junk : Int
  fuel : Nat
  deriving FromJson

def Trial.ending (trial : Trial) (program : Program) : String :=
  let memory path := (trial.memory.lookup path).getD trial.junk
  match program.run trial.junk trial.fuel [] (.start trial.function) memory with
  | some (.returned, last) => s!"returned {last [0, 0, 0]}"
  | some (.failed ⟨site, kind⟩, _) => s!"failed {kind} at {site.elim "no site" toString}"
  | _ => "stuck"

def command (mode path : String) : IO UInt32 := do
  let json ← IO.ofExcept (Json.parse (← IO.FS.readFile path))
  let field {α} [FromJson α] (name : String) : IO α := IO.ofExcept (json.getObjValAs? α name)
  if (← field "format") > newestFormat then throw (.userError s!"the format is newer than version {newestFormat}")
  let program ← field "program"
  if mode = "check" then return ← check program (← field "certificate")
  if mode = "run" then
    for trial in (← field "runs" : List Trial) do
      IO.println (trial.ending program)
  else
    let classes := if mode = "sign" then Theory.signs else Theory.constants
    let queries : List Analyser.Query ← field "queries"
    for task in queries.map fun query => Task.spawn fun _ => Analyser.answer classes program query do
      IO.println task.get.compress
  return 0

def main (arguments : List String) : IO UInt32 := do
  try
    let [mode, path] := arguments | throw (.userError "usage: checker MODE FILE")
    unless ["check", "sign", "constants", "run"].contains mode do throw (.userError s!"there is no mode {mode}")
    command mode path
  catch error =>
    IO.println error
    return 2
