import Core.Syntax

/-!
# What each statement does

The state of a run is a `Memory` and a `Control`. Pointers are in the second, so which paths a statement touches never
depends on an integer. `Program.action` says what happens next at a control; `Core.Semantics` applies that to memory.
-/

namespace Core

structure Position where
  function : Nat
  block : Nat
  statement : Nat
  deriving DecidableEq

structure Caller where
  resume : Position
  result : Nat
  site : Option Nat
  deriving DecidableEq

/-- Where each `&mut` is, and where it points, sorted. One that is not listed points outside. -/
abbrev Pointers := List (Path × Path)

structure Control where
  position : Position
  callers : List Caller
  pointers : Pointers
  deriving DecidableEq

inductive Point where
  | running (control : Control)
  | returned
  | failed (failure : Failure)
  deriving DecidableEq

inductive Effect where
  | copy (target source : Path)
  | select (target source : Path) (selector : Linear)
  | forget (target : Path)
  | set (target : Path) (value : Linear)

/-- One way to go on, open if its guard holds. -/
structure Arm where
  guard : List Linear := []
  effects : List Effect := []
  next : Point

inductive Action where
  | choose (arms : List Arm)
  | compute (target : Path) (operator : Operator) (left right : Linear) (next : Point)
  | call (function : Nat) (memory result : Path) (site : Option Nat) (next : Point)
  | handOut (pool : Nat) (values : List Linear) (next : Point)
  | takeIn (pool : Nat) (values : List Linear) (next : Point)

def Point.start (function : Nat) : Point := .running ⟨⟨function, 0, 0⟩, [], []⟩

def Failure.chargedTo (failure : Failure) (site : Option Nat) : Failure := { failure with site := failure.site <|> site }

namespace Pointers

def without (pointers : Pointers) (base : Path) : Pointers := pointers.filter fun (path, _) => !base.isPrefixOf path

def adding (pointers more : Pointers) : Pointers := pointers.merge more fun one other => one.1 ≤ other.1

def copied (pointers : Pointers) (target source : Path) : Pointers :=
  (pointers.without target).adding <| pointers.filterMap fun (path, pointee) =>
    if source.isPrefixOf path then some (target ++ path.drop source.length, pointee) else none

/-- What the pointers in a value lead to, in up to `hops` hops. -/
def reach (pointers : Pointers) (base : Path) : (hops : Nat) → List Path
  | 0 => []
  | hops + 1 =>
    let inside := pointers.filter fun (path, _) => base.isPrefixOf path
    inside.flatMap fun (_, pointee) => pointee :: (pointers.without base).reach pointee hops

end Pointers

/-- The effects on integers and on pointers together. -/
abbrev Change := List Effect × Pointers

/-- Whatever the value at `base` points to becomes arbitrary. -/
def release (pointers : Pointers) (base : Path) : Change :=
  let reached := pointers.reach base pointers.length
  (reached.map .forget, reached.foldl Pointers.without (pointers.without base))

/-- `none` stands for a place outside. -/
def transfer (pointers : Pointers) : (target source : Option Path) → Change
  | some target, some source => ([.copy target source], pointers.copied target source)
  | some target, none => ([.forget target], pointers.without target)
  | none, some source => release pointers source
  | none, none => ([], pointers)

def borrow (pointers : Pointers) : (target source : Option Path) → Change
  | some target, some source => ([], (pointers.without target).adding [(target, source)])
  | some target, none => ([], pointers.without target)
  | none, some source => (.forget source :: (release pointers source).1, (release pointers source).2)
  | none, none => ([], pointers)

/-- Negative exactly when `linear` is not. -/
def Linear.opposite (linear : Linear) : Linear :=
  ⟨-1 - linear.constant, linear.terms.map fun (coefficient, path) => (-coefficient, path)⟩

def machineRange (path : Path) (signed : Bool) (bits : Nat) : List Linear :=
  let low : Int := if signed then -2 ^ (bits - 1) else 0
  [⟨-low, [(1, path)]⟩, ⟨low + 2 ^ bits - 1, [(-1, path)]⟩]

namespace Control

def depth (control : Control) : Nat := control.callers.length

def locate (control : Control) : Place → Option Path
  | .direct path => some (control.depth :: path)
  | .through pointer parts => do return (← control.pointers.lookup (← control.locate pointer)) ++ parts
  | .outside => none

def inFrame (control : Control) (linear : Linear) : Linear :=
  { linear with terms := linear.terms.map fun (coefficient, path) => (coefficient, control.depth :: path) }

/-- The innermost site, from `site` outwards. -/
def site (control : Control) (site : Option Nat) : Option Nat := site <|> control.callers.findSome? (·.site)

def statement (control : Control) (statement : Statement) : Action :=
  let { position, callers, pointers } := control
  let depth := control.depth
  let resume := { position with statement := position.statement + 1 }
  let next := Point.running ⟨resume, callers, pointers⟩
  let change (change : Change) := Action.choose [{ effects := change.1, next := .running ⟨resume, callers, change.2⟩ }]
  let fail (failure : Failure) := Point.failed { failure with site := control.site failure.site }
  let either (condition : List Linear) (yes no : Arm) :=
    let condition := condition.map control.inFrame
    Action.choose ({ yes with guard := condition } :: condition.map fun linear => { no with guard := [linear.opposite] })
  match statement with
  | .copy target source => change (transfer pointers (control.locate target) (control.locate source))
  | .select target source selector =>
    let target := depth :: target
    let effect := (control.locate source).elim (.forget target) (Effect.select target · (control.inFrame selector))
    change ([effect], pointers.without target)
  | .isInside target place => change ([.set (depth :: target) ⟨if (control.locate place).isSome then 1 else 0, []⟩], pointers)
  | .borrow target source => change (borrow pointers (control.locate target) (control.locate source))
  | .forget target => change (transfer pointers (control.locate target) none)
  | .release place => change (transfer pointers none (control.locate place))
  | .unlink path => change ([], pointers.without (depth :: path))
  | .assign target value => change ([.set (depth :: target) (control.inFrame value)], pointers)
  | .compute target operator left right =>
    .compute (depth :: target) operator (control.inFrame left) (control.inFrame right) next
  | .test target condition =>
    let answer (value : Int) : Arm := { effects := [.set (depth :: target) ⟨value, []⟩], next }
    either condition (answer 1) (answer 0)
  | .typed path signed bits => .choose [{ guard := machineRange (depth :: path) signed bits, next }]
  | .assume condition => .choose [{ guard := condition.map control.inFrame, next }]
  | .check condition failure => either condition { next } { next := fail failure }
  | .mayFail failures => .choose ({ next } :: failures.map fun failure => { next := fail failure })
  | .handOut pool values => .handOut pool (values.map control.inFrame) next
  | .takeIn pool values => .takeIn pool (values.map control.inFrame) next
  | .call function frame result site =>
    let pointers := (pointers.copied [depth + 1] [depth, frame]).without [depth, frame]
    let callee : Control := ⟨⟨function, 0, 0⟩, ⟨resume, result, site⟩ :: callers, pointers⟩
    .choose [{ effects := [.copy [depth + 1] [depth, frame]], next := .running callee }]
  | .callApart function memory result site =>
    let next := .running ⟨resume, callers, pointers.without [depth, result]⟩
    .call function [depth, memory] [depth, result] (control.site site) next

def terminator (control : Control) : Terminator → List Arm
  | .branch targets => targets.map fun (condition, block) =>
    let position := { control.position with block, statement := 0 }
    { guard := condition.map control.inFrame, next := .running { control with position } }
  | .exit =>
    match control.callers with
    | [] => [{ next := .returned }]
    | caller :: callers =>
      let (effects, pointers) := transfer control.pointers [callers.length, caller.result] [control.depth, 0]
      [{ effects, next := .running ⟨caller.resume, callers, pointers.without [control.depth]⟩ }]

end Control

/-- `none` if the control names a function or block that does not exist. -/
def Program.action (program : Program) (control : Control) : Option Action := do
  let block ← (← program.functions[control.position.function]?)[control.position.block]?
  match block.statements[control.position.statement]? with
  | some statement => control.statement statement
  | none => some (.choose (control.terminator block.terminator))

end Core
