import Checker.Check
import Lean.Data.Json

/-! # Reading programs and certificates. `docs/certificates.md` describes the format. -/

namespace Checker
open Core Lean

/-- An integer that JSON readers might round is written as a string. -/
instance : FromJson Int where
  fromJson?
    | .str digits => digits.toInt?.elim (.error "expected an integer") .ok
    | json => json.getInt?

def naturalFromJson (json : Json) : Except String Nat := do
  (← fromJson? (α := Int) json).toNat?.elim (.error "expected a natural number") .ok

instance : FromJson Nat := ⟨naturalFromJson⟩

/-- `[constant, [[coefficient, path], …]]`, with the terms in any order. -/
instance : FromJson Linear where
  fromJson? json := do
    let (constant, terms) ← fromJson? json
    return Linear.substitute .read ⟨constant, terms⟩

deriving instance FromJson for Place, Operator, Failure, Statement, Terminator, Block, Program
deriving instance FromJson for Core.Position, Caller, Control, Lemma, Instruction

/-- `[base, number, [[selector, tree], …]]`. Without a base, nothing is said of the rest. -/
partial def treeFromJson (here : Path) (json : Json) : Except String Tree := do
  let base : Option Path ← fromJson? (← json.getArrVal? 0)
  let number : Option Linear ← fromJson? (← json.getArrVal? 1)
  let parts : Array (Nat × Json) ← fromJson? (← json.getArrVal? 2)
  let rest ← parts.foldlM (init := Tree.unknown (base.getD here)) fun rest (selector, part) =>
    return .withPart selector (← treeFromJson (here ++ [selector]) part) rest
  return number.elim rest (.withNumber · rest)

instance : FromJson Invariant where
  fromJson? json := do
    let own ← json.getObjValAs? Nat "own"
    let memory ← treeFromJson [own] (← json.getObjVal? "memory")
    let state := ⟨memory, learn [] (← json.getObjValAs? _ "facts"), own + 2⟩
    return ⟨← json.getObjValAs? _ "control", state, ← json.getObjValAs? _ "script"⟩

deriving instance FromJson for Summary

/-- Format 1 has no `pools`. -/
instance : FromJson Certificate where
  fromJson? json := do
    let pools ← json.getObjValAs? (Option _) "pools"
    return ⟨← json.getObjValAs? _ "claims", ← json.getObjValAs? _ "summaries", pools.getD #[]⟩

end Checker
