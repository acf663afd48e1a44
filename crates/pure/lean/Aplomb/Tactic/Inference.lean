import Aplomb.Tactic.Loops

/-!
Finds the simple part of a loop's invariant, and its measure, by guessing and checking (Flanagan and Leino's Houdini).

For a binary search over `a`, the guesses that hold at the entry include `lo ≤ 0`, `lo ≤ hi`, `hi ≤ a.length` and
`a.length ≤ hi`. A round is run with all of them assumed, and each is checked where the next round starts. The first and
the last fail, and are dropped. Another run keeps the other two, so they are the invariant. Then `hi - lo` is seen to
fall. Nothing here is trusted: the proof runs the round once more.
-/

namespace Aplomb.Tactic
open Lean Meta

/--
Runs a round from the `invariant`. Tells which `questions`, about the old slots and the new, hold whenever it goes on.
-/
def Loop.probe (loop : Loop) (walker : Walker) (invariant : Expr)
    (questions : Array Expr → Array Expr → MetaM (Array Expr))
    (check : MVarId → Array Expr → MetaM (Array Bool) := provable) : MetaM (Array Bool) := withoutModifyingState do
  let safe (run : Expr) := mkAppM ``Result.Safe #[run]
  let (count, round) ← withLocalDeclD `again (← inferType loop.self) fun again => loop.withSlots fun slots => do
    let (count, later) ← loop.withSlots fun next => do
      let asked ← questions slots next
      let marker := lemma ``Rule.Questions #[← mkListLit (.sort 0) asked.toList]
      return (asked.size, ← mkForallFVars next (← mkArrow marker (← safe (loop.next again next))))
    let claim ← mkArrowN #[invariant.beta slots, later] (← safe (loop.round again slots))
    return (count, ← mkForallFVars (#[again] ++ slots) claim)
  let start ← introduce (← mkFreshExprSyntheticOpaqueMVar round).mvarId!
  let mut answers := Array.replicate count true
  for edge in ← { walker with mode := .probe }.walk start.toList do
    let some (_, claims) := (← instantiateMVars (← edge.getType)).appArg!.listLit?
      | throwError "the round was cut short"
    let asked := (answers.zip claims.toArray).map fun (isAlive, claim) => if isAlive then claim else mkConst ``False
    answers ← edge.withContext (check edge asked)
  return answers

def Loop.ofSlots (loop : Loop) (body : Array Expr → MetaM Expr) : MetaM Expr :=
  loop.withSlots fun slots => do mkLambdaFVars slots (← body slots)

/-- Drops the slots that each round passes on as they are. -/
def Loop.changing (loop : Loop) (walker : Walker) : MetaM Loop := do
  let same ← loop.probe walker (← loop.ofSlots fun _ => pure (mkConst ``True))
    (fun slots next => (slots.zip next).mapM fun (old, new) => mkEq old new)
    (fun _ => Array.mapM fun claim => pure claim.isEq <&&> withReducible (isDefEq claim.appFn!.appArg! claim.appArg!))
  loop.restrict (same.map not)

/-- The value of an integer or the length of a list, as a `Nat` or an `Int`. -/
def number? (value : Expr) : MetaM (Option Expr) := do
  match (← whnfR (← inferType value)).getAppFn.constName with
  | ``Unsigned => mkAppM ``Unsigned.val #[value]
  | ``Signed => mkAppM ``Signed.val #[value]
  | ``Nat => return value
  | ``List => mkAppM ``List.length #[value]
  | _ => return none

def asInt (number : Expr) : MetaM Expr := return if (← inferType number).isConstOf ``Nat then natCast number else number

/-- The numbers that stay the same in every round: those among the arguments, and those that the body compares with. -/
def Loop.limits (loop : Loop) : MetaM (Array Expr) := do
  let found ← IO.mkRef #[]
  let note (_ : Name) (value : Expr) : MetaM Expr := do
    if let some number ← number? value then found.modify fun all => if all.contains number then all else all.push number
    return value
  for argument in loop.arguments loop.initial do discard (mapLeaves note .anonymous argument)
  let outside ← getLCtx
  loop.withSlots fun slots => do
    let round ← zetaReduce (loop.round loop.self slots)
    round.forEach fun term => do
      unless [``LT.lt, ``LE.le, ``GT.gt, ``GE.ge, ``Eq, ``Ne].any (term.isAppOf ·) && term.getAppNumArgs ≥ 3 do return
      for side in [term.appFn!.appArg!, term.appArg!] do
        unless side.hasLooseBVars || side.hasAnyFVar (!outside.contains ·) do discard (note .anonymous side)
  found.get

/-- What a round may add to a sum: the largest value of each type that it widens, and the square of that. -/
def Loop.rates (loop : Loop) : MetaM (List Int) := do
  let rates ← IO.mkRef []
  let round ← unfoldInner (loop.round loop.self loop.initial)
  round.forEach fun term => do
    let_expr convert source _ _ _ _ := term | return
    let_expr Unsigned bits := ← whnfR source | return
    if let some width := bits.nat?.filter (· ≤ 32) then rates.modify ([2 ^ width - 1, (2 ^ width - 1) ^ 2] ++ ·)
  return (← rates.get).eraseDups

/--
Comparisons of each slot with the limits and the other slots, that the sum of two stays the same, and that one grows no
faster than another.
-/
def Loop.guesses (loop : Loop) (limits slots : Array Expr) : MetaM (Array Expr) := do
  let numbers ← slots.filterMapM number?
  let firsts ← loop.initial.filterMapM number?
  let rates ← loop.rates
  let mut guesses := #[]
  for number in numbers, first in firsts, position in [:numbers.size] do
    for other in limits ++ numbers[:position] do
      let isAlike := (← inferType number) == (← inferType other)
      let (a, b) ← if isAlike then pure (number, other) else pure (← asInt number, ← asInt other)
      guesses := guesses ++ #[← mkLE a b, ← mkLE b a, ← mkLT a b]
    for other in numbers[:position], otherFirst in firsts do
      let #[a, a₀, b, b₀] ← #[number, first, other, otherFirst].mapM asInt | continue
      guesses := guesses.push (mkIntEq (mkIntAdd a b) (mkIntAdd a₀ b₀))
      for rate in 1 :: rates do
        let grows (a a₀ b b₀ : Expr) := mkIntLE (mkIntSub a a₀) (mkIntMul (toExpr rate) (mkIntSub b b₀))
        guesses := guesses ++ #[grows a a₀ b b₀, grows b b₀ a a₀]
  return guesses

/-- Writes `a ≤ b` and `b ≤ a` as one equation. -/
def Loop.equations (loop : Loop) (guesses : Array Expr) : MetaM (Array Expr) := loop.withSlots fun slots => do
  let mut claims : Array Expr := #[]
  for guess in guesses.map (·.beta slots) do
    let_expr LE.le _ _ a b := guess | claims := claims.push guess; continue
    let converse := mkApp2 guess.appFn!.appFn! b a
    if claims.contains converse then claims := (claims.erase converse).push (← mkEq b a)
    else claims := claims.push guess
  claims.mapM (mkLambdaFVars slots ·)

/-- Drops each guess that follows from the context and the others, so that the user's goals stay short. -/
def Loop.prune (loop : Loop) (guesses : Array Expr) : MetaM (Array Expr) := loop.withSlots fun slots => do
  let mut (kept, later) := (#[], guesses.toList)
  for guess in guesses do
    later := later.tail
    let others := (kept ++ later).map fun other => (`h, other.beta slots)
    let isImplied ← withLocalDeclsDND others fun _ => do return (← (← Premises.gather).prove? (guess.beta slots)).isSome
    unless isImplied do kept := kept.push guess
  return kept

/-- The guesses that hold in every round, and then the `given` invariant, which is assumed. -/
def Loop.strengthen (loop : Loop) (walker : Walker) (goal : MVarId) (given : Expr) : MetaM Expr := do
  let premises ← lazyPremises goal
  let limits ← (← loop.limits).mapM fun limit => return (← normalize limit premises).expr
  let all ← loop.withSlots fun slots => do
    let guesses ← normalizeEach (← loop.guesses limits.toList.eraseDups.toArray slots) premises
    (guesses.filter fun guess => !guess.isTrue && !guess.isFalse).mapM (mkLambdaFVars slots ·)
  let conjoin (guesses : Array Expr) :=
    loop.ofSlots fun slots => pure (guesses.foldr (mkAnd <| ·.beta slots) (given.beta slots))
  let mut alive := keep all (← provable goal (all.map (·.beta loop.initial)))
  repeat
    let answers ← loop.probe walker (← conjoin alive) fun _ next => pure (alive.map (·.beta next))
    if answers.all id then break
    alive := keep alive answers
  conjoin (← loop.prune (← loop.equations alive))

/-- A slot, or the sum or difference of two, that only rises or only falls. Machine integers cannot do that for ever. -/
def Loop.measure? (loop : Loop) (walker : Walker) (invariant : Expr) : MetaM (Option Expr) := do
  let measures ← loop.withSlots fun slots => do
    let numbers ← (← slots.filterMapM number?).mapM asInt
    let pairs := numbers.zipIdx.flatMap fun (a, position) =>
      (numbers.take position).flatMap fun b => #[mkIntSub a b, mkIntAdd a b]
    (numbers ++ pairs).flatMapM fun term => #[term, mkIntNeg term].mapM (mkLambdaFVars slots <| lemma ``Rule.rank #[·])
  let answers ←
    loop.probe walker invariant fun slots next => pure (measures.map fun it => mkNatLT (it.beta next) (it.beta slots))
  return ((measures.zip answers).find? (·.2)).map (·.1)

end Aplomb.Tactic
