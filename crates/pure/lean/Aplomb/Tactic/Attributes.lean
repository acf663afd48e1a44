import Lean.Meta.Tactic.Simp.RegisterCommand

/-! The attributes that teach the tactics. Lean wants them declared in a file before the first that uses them. -/

/-- Rewrites that turn machine integers into `Nat` and `Int`. `bounds` and `steps` use them. -/
register_simp_attr machine

/-- Rewrites that turn machine integers into `BitVec`. `Aplomb.Bits` has them. -/
register_simp_attr to_bits

namespace Aplomb.Tactic
open Lean Meta

/-- The run that a statement is about: its first argument of type `Result`, as in `run.Safe` or `run = ok 1`. -/
def runPosition? (statement : Expr) : MetaM (Option Nat) :=
  statement.getAppArgs.findIdxM? fun argument => return (← whnfR (← inferType argument)).isAppOf `Aplomb.Result

/-- The run that a theorem of this type is about, by the head of its application. -/
def subjectOf? (type : Expr) : MetaM (Option Expr) :=
  forallTelescope type fun _ conclusion => do
    let conclusion := conclusion.cleanupAnnotations
    let some position ← runPosition? conclusion | return none
    return some (conclusion.getArg! position).getAppFn

/-- For each function, the theorems about it, the latest first. -/
initialize specifications : SimpleScopedEnvExtension (Name × Name) (NameMap (List Name)) ←
  registerSimpleScopedEnvExtension {
    initial := {}
    addEntry := fun all (function, spec) => all.insert function (spec :: all.getD function [])
  }

initialize registerBuiltinAttribute {
  name := `step
  descr := "a theorem that `step` and `steps` apply to calls of a function"
  add := fun spec _ kind => MetaM.run' do
    let type := (← getConstVal spec).type
    let some (.const function _) ← subjectOf? type
      | throwError "`@[step]` needs a theorem that ends in `f … = ok value`, or in `Meets`, `Yields`, `Safe` or `Ensures`"
    specifications.add (function, spec) kind
}

end Aplomb.Tactic
