import Aplomb.Tactic.Intervals
import Aplomb.Tactic.Omega
import Aplomb.Tactic.Rewrites

/-!
`omega` takes whatever is not linear for an unknown. This file gives it linear facts about each such term.

Take `x.val < 10 ⊢ x.val * y.val ≤ 2295` with `y : U8`. The type of `y` gives `y.val ≤ 255`. Interval propagation
guesses the box `0..9` by `0..255`, and `omega` confirms it. One of the planes that enclose a product over that box is
`x.val * y.val ≤ 9 * y.val`, and with it the goal is linear.
-/

namespace Aplomb.Tactic
open Lean Meta

/-- What `omega` is given. -/
structure Facts where
  hypotheses : Array Expr := #[]
  /-- Proofs of facts about terms. -/
  derived : Array Expr := #[]
  /-- The entries of short tables. They are many cases, so they come last. -/
  entries : Array Expr := #[]
  ranges : Ranges := {}
  seen : Std.HashSet Expr := {}

/-- Proves a claim from the facts as they are. -/
def Facts.omega? (facts : Facts) (claim : Expr) : MetaM (Option Expr) := attempt (limit := some 10000) do
  let refutation ← withLocalDeclD `denial (mkNot claim) fun denial => do
    -- The claim's own disjunctions are the likeliest to matter.
    mkLambdaFVars #[denial] (← contradict (facts.derived ++ facts.hypotheses |>.push denial).toList)
  return mkApp2 (mkConst ``Classical.byContradiction) claim refutation

abbrev FactsM := StateRefT Facts MetaM

def know (proof : Expr) : FactsM Unit := do
  let fact ← inferType proof
  modify fun facts => { facts with derived := facts.derived.push proof, ranges := facts.ranges.assume fact }

def mkNatLT (a b : Expr) : Expr := mkApp4 (.const ``LT.lt [0]) Nat.mkType (mkConst ``instLTNat) a b

def natCast (number : Expr) : Expr := mkApp3 (.const ``Nat.cast [0]) Int.mkType (mkConst ``instNatCastInt) number

/-- A theorem or a definition without universe levels, applied. -/
def lemma (name : Name) (arguments : Array Expr) : Expr := mkAppN (mkConst name) arguments

/-- Takes a lemma whose one premise is left, if `omega` proves that. -/
def knowIf (implication : Expr) : FactsM Unit := do
  if let some premise ← (← get).omega? (← inferType implication).bindingDomain! then know (mkApp implication premise)

def machineContext : MetaM (Simp.Context × Simp.SimprocsArray) := do
  let (some theorems, some procedures) := (← getSimpExtension? `machine, ← Simp.getSimprocExtension? `machine)
    | throwError "the simp set `machine` is missing"
  let context ← Simp.mkContext { failIfUnchanged := false, implicitDefEqProofs := false } #[← theorems.getTheorems]
    (← getSimpCongrTheorems)
  return (context, #[← procedures.getSimprocs, ← Simp.getSimprocs])

/-- A lemma that speaks of machine integers, in terms of `Nat` and `Int`. -/
def rewritten (proof : Expr) : MetaM Expr := do
  let (context, procedures) ← machineContext
  let (result, _) ← simp (← inferType proof) context procedures
  mkExpectedTypeHint (← result.mkEqMP proof) result.expr

def rangeOf (term : Expr) : FactsM Interval := return (← get).ranges.of term

def unsignedFacts (term bits number : Expr) : FactsM Unit := do
  let some width ← evaluateNat? bits | return
  know (← mkExpectedTypeHint (lemma ``Unsigned.fits #[bits, number]) (mkNatLT term (toExpr (2 ^ width))))
  let counts :=
    [(``countOnes, ``countOnes_le), (``leadingZeros, ``leadingZeros_le), (``trailingZeros, ``trailingZeros_le)]
  for (count, fact) in counts do
    if number.isAppOfArity count 3 then know (← rewritten (lemma fact number.getAppArgs))

def signedFacts (term bits number : Expr) : FactsM Unit := do
  let some width ← evaluateNat? bits | return
  let twice := mkIntMul (toExpr (2 : Int)) term
  let size : Int := 2 ^ width
  let fits := mkAnd (mkIntLE (toExpr (-size)) twice) (mkIntLT twice (toExpr size))
  know (← mkExpectedTypeHint (lemma ``Signed.fits #[bits, number]) fits)
  modify fun facts => { facts with ranges := facts.ranges.narrow term ⟨-size / 2, size / 2 - 1⟩ }

def productFacts (a b : Expr) : FactsM Unit := do
  let (rangeA, rangeB) := (← rangeOf a, ← rangeOf b)
  know (if a == b then lemma ``Fact.square #[a] else lemma ``Fact.commute #[a, b])
  if rangeA.size < infinity / 2 && rangeB.size < infinity / 2 then
    knowIf (lemma ``Fact.product (#[a, b] ++ #[rangeA.low, rangeA.high, rangeB.low, rangeB.high].map toExpr))

def bitwiseFacts (a b : Expr) : FactsM Unit := do
  let width (term : Expr) : FactsM Nat := return (2 * (← rangeOf term).high.toNat).log2
  let (widthA, widthB) := (← width a, ← width b)
  if max widthA widthB > 128 then return
  knowIf (lemma ``Fact.bitwise #[toExpr (max widthA widthB), a, b])
  if let some equation := maskEquation? a b then
    let ground (term : Expr) : FactsM TransformStep := do
      unless term.isAppOfArity ``HMul.hMul 6 || term.isAppOfArity ``HPow.hPow 6 do return .continue
      return (← evaluateNat? term).elim .continue (.done <| toExpr ·)
    know (← mkExpectedTypeHint equation (← transform (← inferType equation) ground))
  else if widthA < widthB then knowIf (lemma ``Fact.disjoint #[toExpr widthA, a, b])
  else if widthB < widthA then knowIf (lemma ``Fact.disjoint #[toExpr widthB, b, a])

/-- From `table[position]? = some item`: the table's range, and for a short table each entry. -/
def tableFacts (found : Expr) : FactsM Unit := do
  let_expr Eq _ lookup result := ← instantiateMVars (← inferType found) | return
  let_expr getElem? _ _ _ _ _ table position := lookup | return
  let_expr some type item := result | return
  unless (← whnfR type).isAppOf ``Unsigned || (← whnfR type).isAppOf ``Signed do return
  let some items ← elements? table | return
  let some values := (← items.mapM fun it => do evaluateInt? (← mkAppM ``toInt #[it])).mapM id | return
  let some first := values[0]? | return
  let range ← mkAppM ``Fact.table_range #[found, toExpr (values.foldl min first), toExpr (values.foldl max first)]
  know (← rewritten (mkApp range (← mkEqRefl (toExpr true))))
  if values.size ≤ 32 then
    let value ← mkAppM ``toInt #[item]
    let entry := fun (it, index) rest => mkOr (mkAnd (mkNatEq position (toExpr index)) (mkIntEq value (toExpr it))) rest
    let listed ← mkExpectedTypeHint (← mkAppM ``Fact.table_entry #[found]) (values.zipIdx.foldr entry (mkConst ``False))
    modify fun facts => { facts with entries := facts.entries.push listed }

/-- The facts that hold whatever the hypotheses say. -/
def plainFacts (term : Expr) : FactsM Unit := do
  match term.getAppFnArgs with
  | (``Unsigned.val, #[bits, number]) => unsignedFacts term bits number
  | (``Signed.val, #[bits, number]) => signedFacts term bits number
  | (``Char.toNat, #[char]) => know (lemma ``char_range #[char])
  | (``Bool.toNat, #[truth]) => know (lemma ``Bool.toNat_le #[truth]); know (← rewritten (lemma ``toNat_cases #[truth]))
  | (``ite, #[.const ``Nat _, condition, decide, a, b]) => know (lemma ``Fact.choice #[condition, decide, a, b])
  | (``Int.bmod, #[a, modulus]) =>
    let balanced := lemma ``Fact.balanced #[a, modulus]
    if modulus.nat?.any (0 < ·) then know (mkApp balanced (← mkDecideProof (← inferType balanced).bindingDomain!))
  | _ => pure ()

/-- The facts that need the ranges of the operands. -/
def rangedFacts (term : Expr) : FactsM Unit := do
  let cast := natCast
  match term.getAppFnArgs with
  | (``Int.tdiv, #[a, b]) | (``Int.tmod, #[a, b]) =>
    know (lemma ``Fact.truncated #[a, b])
    if b.int?.isNone then
      know (lemma ``Fact.truncated_size #[a, b])
      productFacts b (lemma ``Int.tdiv #[a, b])
  | (operation, #[.const ``Nat _, _, _, _, a, b]) =>
    match operation with
    | ``HMul.hMul => if a.nat?.isNone && b.nat?.isNone then productFacts (cast a) (cast b)
    | ``HAnd.hAnd | ``HOr.hOr | ``HXor.hXor => bitwiseFacts a b
    | ``HDiv.hDiv | ``HMod.hMod =>
      if b.nat?.isSome then return
      know (lemma ``Fact.quotient #[a, b])
      productFacts (cast b) (cast (← mkAppM ``HDiv.hDiv #[a, b]))
    | ``HPow.hPow =>
      let range ← rangeOf b
      if a.nat? == some 2 && range.high ≤ 256 then
        knowIf (lemma ``Fact.power #[b, toExpr range.low.toNat, toExpr range.high.toNat])
    | _ => pure ()
  | (operation, #[.const ``Int _, _, _, _, a, b]) =>
    if b.int?.isSome then return
    if operation == ``HMul.hMul && a.int?.isNone then productFacts a b
    if operation == ``HDiv.hDiv || operation == ``HMod.hMod then
      knowIf (lemma ``Fact.floored #[a, b])
      productFacts b (← mkAppM ``HDiv.hDiv #[a, b])
  | _ => pure ()

/-- Adds the numbers in a statement that are new, each after its parts. -/
partial def collect (term : Expr) (found : Array Expr) : FactsM (Array Expr) := do
  if term.hasLooseBVars || term.int?.isSome || (← get).seen.contains term then return found
  modify fun facts => { facts with seen := facts.seen.insert term }
  match term with
  | .forallE _ premise conclusion _ => collect conclusion (← collect premise found)
  | .mdata _ inner => collect inner found
  | _ =>
    let found ← term.getAppArgs.foldlM (fun found argument => collect argument found) found
    let type ← inferType term
    if type.isConstOf ``Nat then modify fun facts => { facts with ranges := facts.ranges.narrow term { low := 0 } }
    return if type.isConstOf ``Nat || type.isConstOf ``Int then found.push term else found

/-- Derives the facts about the terms of these statements. -/
def derive (statements : Array Expr) : FactsM Unit := do
  let terms ← statements.foldlM (fun found statement => collect statement found) #[]
  let known ← (← get).hypotheses.mapM fun it => do instantiateMVars (← inferType it)
  let propagate : FactsM Unit := modify fun facts => { facts with ranges := known.foldl (·.assume ·) facts.ranges }
  terms.forM plainFacts
  propagate; propagate
  for term in terms do
    let before := (← get).derived.size
    rangedFacts term
    if (← get).derived.size > before then propagate

end Aplomb.Tactic
