import Aplomb.Integers

/-! What Rust's floats have beyond Lean's. Lean does not keep the sign or payload of a NaN. -/

namespace Aplomb

/-- A float type. Every `Float32` is a `Float`, so most operations take that way. -/
class Floating (α : Type) where
  widen : α → Float
  /-- Rounds to the nearest. -/
  narrow : Float → α
  /-- How many binary digits it has. -/
  digits : Nat

instance : Floating Float := ⟨id, id, 53⟩
instance : Floating Float32 := ⟨Float32.toFloat, Float.toFloat32, 24⟩

open Floating

/-- The magnitude of a finite number, in units of the least one, `2 ^ -1074`. -/
def magnitude (number : Float) : Nat :=
  let exponent := number.toBits.toNat >>> 52 % 2 ^ 11
  let fraction := number.toBits.toNat % 2 ^ 52
  if exponent = 0 then fraction else (2 ^ 52 + fraction) <<< (exponent - 1)

/-- `count * 2 ^ scale`, rounded to so many digits, with a tie going to the even neighbour. -/
def rounded (digits count : Nat) (scale : Int) : Float :=
  let dropped := count.log2 + 1 - digits
  let kept := count >>> dropped
  let twiceRest := 2 * (count % 2 ^ dropped)
  let kept := if twiceRest > 2 ^ dropped || (twiceRest = 2 ^ dropped && kept % 2 = 1) then kept + 1 else kept
  kept.toUInt64.toFloat.scaleB (dropped + scale)

/-- Rust's `as`, from an integer to a float. -/
def intToFloat [Integral α] (β : Type) [Floating β] (value : α) : β :=
  let size := rounded (digits β) (toInt value).natAbs 0
  narrow (if toInt value < 0 then -size else size)

/-- Rust's `as`, from a float to an integer: it truncates, and stops at the type's bounds. -/
def floatToInt [Floating α] (β : Type) [Machine β] (value : α) : β :=
  let size : Int := (magnitude (widen value) >>> 1074 : Nat)
  if (widen value).isNaN then wrap 0
  else wrap (max (Machine.least β) (min (Machine.most β) (if widen value < 0 then -size else size)))

/-- Rust's `as` between floats. -/
def floatToFloat [Floating α] (β : Type) [Floating β] (value : α) : β := narrow (widen value)

/-- Rust's `%`, which is exact and has the sign of the dividend. -/
def floatRem [Floating α] (a b : α) : α :=
  let (dividend, divisor) := (widen a, widen b)
  if !dividend.isFinite || divisor.isNaN || divisor == 0 then narrow (0 / 0)
  else if divisor.isInf || dividend == 0 then a
  else
    let size := rounded 53 (magnitude dividend % magnitude divisor) (-1074)
    narrow (if dividend < 0 then -size else size)

def floatTrunc [Floating α] (value : α) : α :=
  narrow (if widen value < 0 then (widen value).ceil else (widen value).floor)

def f64ToBits (value : Float) : U64 := .ofNat value.toBits.toNat
def f32ToBits (value : Float32) : U32 := .ofNat value.toBits.toNat
def f64OfBits (bits : U64) : Float := .ofBits bits.val.toUInt64
def f32OfBits (bits : U32) : Float32 := .ofBits bits.val.toUInt32

end Aplomb
