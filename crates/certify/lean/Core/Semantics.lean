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
  | .forget target => memory.put target arbitrary
  | .set target value => memory.set target (value.eval memory)

/-- The effects, in order, can turn the first memory into the second. -/
def Performs : List Effect → Memory → Memory → Prop
  | [], before, after => before = after
  | effect :: effects, before, after => ∃ arbitrary, Performs effects (effect.apply before arbitrary) after

inductive Ending where
  | returned (result : Memory)
  | failed (failure : Failure)

/-- From a point and a memory, some run of this many steps has this ending. -/
inductive Runs (program : Program) : Nat → Point → Memory → Ending → Prop where
  | returned {memory} : Runs program 0 .returned memory (.returned (memory.under [0, 0]))
  | failed {failure memory} : Runs program 0 (.failed failure) memory (.failed failure)
  | choose {control arms arm memory after steps ending} :
    program.action control = some (.choose arms) → arm ∈ arms →
    Holds memory arm.guard → Performs arm.effects memory after →
    Runs program steps arm.next after ending →
    Runs program (steps + 1) (.running control) memory ending
  | compute {control target operator left right next steps ending} {memory : Memory} :
    program.action control = some (.compute target operator left right next) →
    Runs program steps next (memory.set target (operator.apply (left.eval memory) (right.eval memory))) ending →
    Runs program (steps + 1) (.running control) memory ending
  | callReturns {control function given target site next inner result steps ending} {memory : Memory} :
    program.action control = some (.call function given target site next) →
    Runs program inner (.start function) (memory.under given) (.returned result) →
    Runs program steps next (memory.put target result) ending →
    Runs program (inner + steps + 1) (.running control) memory ending
  | callFails {control function given target site next inner failure} {memory : Memory} :
    program.action control = some (.call function given target site next) →
    Runs program inner (.start function) (memory.under given) (.failed failure) →
    Runs program (inner + 1) (.running control) memory (.failed (failure.chargedTo site))

/-- Some run from some root, with some input, ends in this failure. -/
def Program.CanFail (program : Program) (failure : Failure) : Prop :=
  ∃ root ∈ program.roots, ∃ steps memory, Runs program steps (.start root) memory (.failed failure)

end Core
