import Core.Control

/-! # Runs, and what it means that a check cannot fail -/

namespace Core

def Operator.apply : Operator → Int → Int → Int
  | .multiply, a, b => a * b
  | .divide, a, b => a.tdiv b
  | .remainder, a, b => a.tmod b
  | .modulo, a, b => a % b
  | .shiftLeft, a, b => a * 2 ^ b.toNat
  | .shiftRight, a, b => a / 2 ^ b.toNat
  | .and, a, b => (a.toNat &&& b.toNat : Nat)
  | .or, a, b => (a.toNat ||| b.toNat : Nat)
  | .xor, a, b => (a.toNat ^^^ b.toNat : Nat)

def Effect.apply (memory arbitrary : Memory) : Effect → Memory
  | .copy target source => memory.put target (memory.under source)
  | .select target source selector => memory.put target (memory.under (source ++ [(selector.eval memory).toNat]))
  | .forget target => memory.put target arbitrary
  | .set target value => memory.set target (value.eval memory)

/-- The effects, in order, can turn the first memory into the second. -/
def Performs : List Effect → Memory → Memory → Prop
  | [], before, after => before = after
  | effect :: effects, before, after => ∃ arbitrary, Performs effects (effect.apply before arbitrary) after

/-- What follows from nothing by some rules, each of which leads from a list of premises to a fact. -/
inductive Derived {Fact : Type} (rule : List Fact → Fact → Prop) : Fact → Prop where
  | of {premises fact} : rule premises fact → (∀ premise ∈ premises, Derived rule premise) → Derived rule fact

/-- A function, which started as a root or in a call apart with the memory `entry`, is at a point with a memory. -/
structure Moment where
  function : Nat
  entry : Memory
  point : Point
  memory : Memory

def Moment.start (function : Nat) (memory : Memory) : Moment := ⟨function, memory, .start function, memory⟩

/-- If the moments of the list happen, then so may this one. -/
inductive Program.Rule (program : Program) : List Moment → Moment → Prop where
  | root {function memory} : function ∈ program.roots → Rule program [] (.start function memory)
  | choose {function entry control memory arms arm after} :
    program.action control = some (.choose arms) → arm ∈ arms →
    Holds memory arm.guard → Performs arm.effects memory after →
    Rule program [⟨function, entry, .running control, memory⟩] ⟨function, entry, arm.next, after⟩
  | compute {function entry control memory target operator left right next} :
    program.action control = some (.compute target operator left right next) →
    Rule program [⟨function, entry, .running control, memory⟩]
      ⟨function, entry, next, memory.set target (operator.apply (left.eval memory) (right.eval memory))⟩
  | callStarts {function entry control memory callee given target site next} :
    program.action control = some (.call callee given target site next) →
    Rule program [⟨function, entry, .running control, memory⟩] (.start callee (memory.under given))
  | callReturns {function entry control memory callee given target site next last} :
    program.action control = some (.call callee given target site next) →
    Rule program [⟨function, entry, .running control, memory⟩, ⟨callee, memory.under given, .returned, last⟩]
      ⟨function, entry, next, memory.put target (last.under [0, 0])⟩
  | callFails {function entry control memory callee given target site next failure last} :
    program.action control = some (.call callee given target site next) →
    Rule program [⟨function, entry, .running control, memory⟩, ⟨callee, memory.under given, .failed failure, last⟩]
      ⟨function, entry, .failed (failure.chargedTo site), memory⟩
  | handOut {function entry control memory pool values next} :
    program.action control = some (.handOut pool values next) →
    Rule program [⟨function, entry, .running control, memory⟩] ⟨function, entry, next, memory⟩
  /-- The second premise is a moment, of this run or of any other, that hands out the same integers. -/
  | takeIn {function entry control memory pool values next giver began giving held given onward} :
    program.action control = some (.takeIn pool values next) →
    program.action giving = some (.handOut pool given onward) →
    values.map (·.eval memory) = given.map (·.eval held) →
    Rule program [⟨function, entry, .running control, memory⟩, ⟨giver, began, .running giving, held⟩]
      ⟨function, entry, next, memory⟩

/-- Some run from some root, with some input, has this moment. -/
abbrev Program.Reaches (program : Program) : Moment → Prop := Derived program.Rule

/-- Some run from some root, with some input, ends in this failure. -/
def Program.CanFail (program : Program) (failure : Failure) : Prop :=
  ∃ root ∈ program.roots, ∃ entry memory, program.Reaches ⟨root, entry, .failed failure, memory⟩

end Core
