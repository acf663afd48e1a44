import Aplomb.Sequences

/-! What std's iterators and slice methods become, where Lean's own `List` has no such operation. -/

namespace Aplomb

/-- The numbers of `start..stop`. -/
def interval [Integral α] (start stop : α) : List α :=
  (List.range (toInt stop - toInt start).toNat).map fun step : Nat => wrap (toInt start + step)

/-- The numbers of `start..=last`. -/
def intervalTo [Integral α] (start last : α) : List α :=
  (List.range (toInt last + 1 - toInt start).toNat).map fun step : Nat => wrap (toInt start + step)

/-- The number that these bytes spell, the lowest first. -/
def littleEndian : List U8 → Nat
  | [] => 0
  | byte :: higher => byte.val + 256 * littleEndian higher

def fromLeBytes (α : Type) [Integral α] (bytes : List U8) : α := wrap (littleEndian bytes : Nat)

/-- The lowest `count` bytes of a number, the lowest first. -/
def lowBytes : (count number : Nat) → List U8
  | 0, _ => []
  | count + 1, number => .ofNat number :: lowBytes count (number / 256)

def toLeBytes [Machine α] (value : α) : List U8 := lowBytes (Machine.width α / 8) (bitsOf value)

end Aplomb

open Aplomb

namespace List

/-- Each element after its position, which counts from `first`. -/
def enumerateFrom (items : List α) (first : Nat) : List (Usize × α) :=
  (items.zipIdx first).map fun (item, position) => (.ofNat position, item)

/-- The runs of `size` elements that follow one another. The last may be shorter. -/
def chunks (items : List α) (size : Nat) : List (List α) :=
  (range ((items.length + size - 1) / size)).map fun run => (items.drop (run * size)).take size

/-- The same, without a last run that is shorter. -/
def chunksExact (items : List α) (size : Nat) : List (List α) :=
  (range (items.length / size)).map fun run => (items.drop (run * size)).take size

/-- The runs of `size` elements that start at each position. -/
def windows (items : List α) (size : Nat) : List (List α) :=
  (range (items.length + 1 - size)).map fun start => (items.drop start).take size

/-- The first element, and from there on each that is `step` further. -/
def stepBy (items : List α) (step : Nat) : List α := (items.chunks step).filterMap head?

/-- In ascending order. -/
def sorted [Integral α] (items : List α) : List α := items.mergeSort fun a b => toInt a ≤ toInt b

/-- A fold that ends at the first step which gives `leave`. -/
def tryFold (items : List α) (step : σ → α → Result (Flow σ β)) (state : σ) : Result (Flow σ β) :=
  match items with
  | [] => ok (.next state)
  | item :: rest => do
    match ← step state item with
    | .next state => rest.tryFold step state
    | .leave value => ok (.leave value)

end List
