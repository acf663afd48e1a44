import Lean.Util.Recognizers

/-!
Guesses the range of each term from the hypotheses, by interval propagation. Nothing here is trusted: `omega` proves
each range before a fact rests on it.
-/

namespace Aplomb.Tactic
open Lean

/-- Stands for no bound. It is above the product of any two machine integers. -/
def infinity : Int := 2 ^ 256 * 4

structure Interval where
  low : Int := -infinity
  high : Int := infinity

def Interval.meet (a b : Interval) : Interval := ⟨max a.low b.low, min a.high b.high⟩
def Interval.add (a b : Interval) : Interval := ⟨a.low + b.low, a.high + b.high⟩
def Interval.sub (a b : Interval) : Interval := ⟨a.low - b.high, a.high - b.low⟩
def Interval.size (a : Interval) : Int := max a.low.natAbs a.high.natAbs

/-- For an operation that is monotone in each operand. -/
def Interval.corners (operation : Int → Int → Int) (a b : Interval) : Interval :=
  let others := [operation a.low b.high, operation a.high b.low, operation a.high b.high]
  ⟨others.foldl min (operation a.low b.low), others.foldl max (operation a.low b.low)⟩

abbrev Ranges := Std.HashMap Expr Interval

/-- Terms share their parts, so a walk must stop at some `depth` to stay short. -/
def Ranges.of (ranges : Ranges) (term : Expr) (depth := 5) : Interval :=
  if let some value := term.int? then ⟨value, value⟩ else
  let known := ranges.getD term {}
  match depth, term.getAppFnArgs with
  | depth + 1, (``Nat.cast, #[_, _, a]) => known.meet ((ranges.of a depth).meet { low := 0 })
  | depth + 1, (``Neg.neg, #[_, _, a]) => known.meet (.sub ⟨0, 0⟩ (ranges.of a depth))
  | depth + 1, (``Int.toNat, #[a]) => known.meet (.corners max (ranges.of a depth) ⟨0, 0⟩)
  | depth + 1, (``Min.min, #[_, _, a, b]) => known.meet (.corners min (ranges.of a depth) (ranges.of b depth))
  | depth + 1, (``Max.max, #[_, _, a, b]) => known.meet (.corners max (ranges.of a depth) (ranges.of b depth))
  | depth + 1, (``Int.tdiv, #[a, _]) => known.meet ⟨-(ranges.of a depth).size, (ranges.of a depth).size⟩
  | depth + 1, (``Int.tmod, #[_, b]) => known.meet ⟨-(ranges.of b depth).size, (ranges.of b depth).size⟩
  | _, (``Int.bmod, #[_, modulus]) => known.meet (modulus.nat?.elim {} fun it => ⟨-(it / 2), (it - 1) / 2⟩)
  | depth + 1, (operation, #[type, _, _, _, a, b]) =>
    let (a, b) := (ranges.of a depth, ranges.of b depth)
    known.meet <| match operation with
      | ``HAdd.hAdd => a.add b
      | ``HSub.hSub => if type.isConstOf ``Nat then .corners max (a.sub b) ⟨0, 0⟩ else a.sub b
      | ``HMul.hMul => .corners (· * ·) a b
      | ``HDiv.hDiv => if 0 < b.low then .corners (· / ·) a b else ⟨-a.size, a.size⟩
      | ``HMod.hMod => if 0 < b.low then ⟨0, b.high - 1⟩ else {}
      | ``HPow.hPow => if a.low = 2 && a.high = 2 && b.high ≤ 256 then ⟨2 ^ b.low.toNat, 2 ^ b.high.toNat⟩ else {}
      | _ => {}
  | _, _ => known

/-- Notes that a term is in a range, and what follows for its parts. -/
def Ranges.narrow (ranges : Ranges) (term : Expr) (range : Interval) (depth := 3) : Ranges :=
  let range := range.meet (ranges.of term)
  let ranges := ranges.insert term range
  match depth, term.getAppFnArgs with
  | depth + 1, (``Nat.cast, #[_, _, a]) => Ranges.narrow ranges a range depth
  | depth + 1, (``HAdd.hAdd, #[_, _, _, _, a, b]) =>
    (Ranges.narrow ranges a (range.sub (Ranges.of ranges b)) depth).narrow b (range.sub (Ranges.of ranges a)) depth
  | _, _ => ranges

/-- Notes `a + gap ≤ b`. -/
def Ranges.order (ranges : Ranges) (a b : Expr) (gap : Int) : Ranges :=
  (ranges.narrow a { high := (ranges.of b).high - gap }).narrow b { low := (ranges.of a).low + gap }

partial def Ranges.assume (ranges : Ranges) (fact : Expr) : Ranges :=
  match fact.getAppFnArgs with
  | (``And, #[left, right]) => (ranges.assume left).assume right
  | (``LE.le, #[_, _, a, b]) => ranges.order a b 0
  | (``LT.lt, #[_, _, a, b]) => ranges.order a b 1
  | (``Eq, #[_, a, b]) => (ranges.order a b 0).order b a 0
  | (``Not, #[equation]) =>
    match equation.eq? with
    | some (_, a, b) => if b.int? == some (ranges.of a).low then ranges.order b a 1 else ranges
    | none => ranges
  | _ => ranges

end Aplomb.Tactic
