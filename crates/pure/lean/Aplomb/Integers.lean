import Aplomb.Result
import Aplomb.Target

/-! Machine integers. `+`, `-` and `*` wrap; `+?`, `-?` and `*?` fail where the result does not fit. -/

namespace Aplomb

@[ext] structure Unsigned (bits : Nat) where
  val : Nat
  fits : val < 2 ^ bits
  deriving DecidableEq

@[ext] structure Signed (bits : Nat) where
  val : Int
  fits : -(2 ^ bits) ≤ 2 * val ∧ 2 * val < 2 ^ bits
  deriving DecidableEq

abbrev U8 := Unsigned 8
abbrev U16 := Unsigned 16
abbrev U32 := Unsigned 32
abbrev U64 := Unsigned 64
abbrev U128 := Unsigned 128
abbrev Usize := Unsigned pointerBits
abbrev I8 := Signed 8
abbrev I16 := Signed 16
abbrev I32 := Signed 32
abbrev I64 := Signed 64
abbrev I128 := Signed 128
abbrev Isize := Signed pointerBits

/-- The number with the same low bits. -/
def Unsigned.ofNat (number : Nat) : Unsigned bits := ⟨number % 2 ^ bits, Nat.mod_lt _ (Nat.two_pow_pos _)⟩

/-- The number with the same low bits. -/
def Signed.ofInt (number : Int) : Signed bits :=
  ⟨number.bmod (2 ^ bits), by
    have low := Int.le_bmod (x := number) (Nat.two_pow_pos bits)
    have high := Int.bmod_lt (x := number) (Nat.two_pow_pos bits)
    simp only [Int.natCast_pow, Int.cast_ofNat_Int] at low high
    omega⟩

/-- A type that `as` converts by way of the integers. -/
class Integral (α : Type) where
  toInt : α → Int
  /-- The value with the same low bits. -/
  wrap : Int → α

export Integral (toInt wrap)

/-- The integer types. -/
class Machine (α : Type) extends Integral α where
  width : Nat
  least : Int
  most : Int

instance : Machine (Unsigned bits) where
  toInt number := number.val
  wrap number := .ofNat (number % 2 ^ bits).toNat
  width := bits
  least := 0
  most := 2 ^ bits - 1

instance : Machine (Signed bits) where
  toInt := Signed.val
  wrap := .ofInt
  width := bits
  least := -(2 ^ bits / 2)
  most := (2 ^ bits - 1) / 2

instance : Integral Bool := ⟨fun truth => truth.toNat, (· != 0)⟩
instance : Integral Char := ⟨fun char => char.toNat, fun code => .ofNat code.toNat⟩

/-- Rust's `as` among integers, `bool` and `char`. -/
def convert [Integral α] (β : Type) [Integral β] (value : α) : β := wrap (toInt value)

instance : OfNat (Unsigned bits) number := ⟨.ofNat number⟩
instance : OfNat (Signed bits) number := ⟨.ofInt number⟩
instance : Repr (Unsigned bits) := ⟨fun number => reprPrec number.val⟩
instance : Repr (Signed bits) := ⟨fun number => reprPrec number.val⟩
instance : Inhabited (Unsigned bits) := ⟨0⟩
instance : Inhabited (Signed bits) := ⟨0⟩

instance : LT (Unsigned bits) := ⟨fun a b => a.val < b.val⟩
instance : LE (Unsigned bits) := ⟨fun a b => a.val ≤ b.val⟩
instance : LT (Signed bits) := ⟨fun a b => a.val < b.val⟩
instance : LE (Signed bits) := ⟨fun a b => a.val ≤ b.val⟩
instance : DecidableLT (Unsigned bits) := fun a b => Nat.decLt a.val b.val
instance : DecidableLE (Unsigned bits) := fun a b => Nat.decLe a.val b.val
instance : DecidableLT (Signed bits) := fun a b => Int.decLt a.val b.val
instance : DecidableLE (Signed bits) := fun a b => Int.decLe a.val b.val

instance : Add (Unsigned bits) := ⟨fun a b => .ofNat (a.val + b.val)⟩
instance : Sub (Unsigned bits) := ⟨fun a b => .ofNat (2 ^ bits - b.val + a.val)⟩
instance : Mul (Unsigned bits) := ⟨fun a b => .ofNat (a.val * b.val)⟩
instance : Div (Unsigned bits) := ⟨fun a b => .ofNat (a.val / b.val)⟩
instance : Mod (Unsigned bits) := ⟨fun a b => .ofNat (a.val % b.val)⟩
instance : Neg (Unsigned bits) := ⟨fun a => 0 - a⟩
instance : AndOp (Unsigned bits) := ⟨fun a b => .ofNat (a.val &&& b.val)⟩
instance : OrOp (Unsigned bits) := ⟨fun a b => .ofNat (a.val ||| b.val)⟩
instance : XorOp (Unsigned bits) := ⟨fun a b => .ofNat (a.val ^^^ b.val)⟩
instance : Complement (Unsigned bits) := ⟨fun a => .ofNat (2 ^ bits - 1 - a.val)⟩

/-- The bits of an integer, in two's complement. -/
def bitsOf [Machine α] (value : α) : Nat := (toInt value % 2 ^ Machine.width α).toNat

instance : Add (Signed bits) := ⟨fun a b => .ofInt (a.val + b.val)⟩
instance : Sub (Signed bits) := ⟨fun a b => .ofInt (a.val - b.val)⟩
instance : Mul (Signed bits) := ⟨fun a b => .ofInt (a.val * b.val)⟩
instance : Div (Signed bits) := ⟨fun a b => .ofInt (a.val.tdiv b.val)⟩
instance : Mod (Signed bits) := ⟨fun a b => .ofInt (a.val.tmod b.val)⟩
instance : Neg (Signed bits) := ⟨fun a => .ofInt (-a.val)⟩
instance : AndOp (Signed bits) := ⟨fun a b => .ofInt (bitsOf a &&& bitsOf b : Nat)⟩
instance : OrOp (Signed bits) := ⟨fun a b => .ofInt (bitsOf a ||| bitsOf b : Nat)⟩
instance : XorOp (Signed bits) := ⟨fun a b => .ofInt (bitsOf a ^^^ bitsOf b : Nat)⟩
instance : Complement (Signed bits) := ⟨fun a => .ofInt (-1 - a.val)⟩

-- A shift takes its amount modulo the width.
def Unsigned.shl (a : Unsigned bits) (amount : Nat) : Unsigned bits := .ofNat (a.val <<< (amount % bits))
def Unsigned.shr (a : Unsigned bits) (amount : Nat) : Unsigned bits := .ofNat (a.val >>> (amount % bits))
def Signed.shl (a : Signed bits) (amount : Nat) : Signed bits := .ofInt (a.val * 2 ^ (amount % bits))
def Signed.shr (a : Signed bits) (amount : Nat) : Signed bits := .ofInt (a.val >>> (amount % bits))

section
variable [Machine α]

/-- Whether `α` has no such value. -/
def exceeds (α : Type) [Machine α] (exact : Int) : Bool := exact < Machine.least α || Machine.most α < exact

def addOverflows (a b : α) : Bool := exceeds α (toInt a + toInt b)
def subOverflows (a b : α) : Bool := exceeds α (toInt a - toInt b)
def mulOverflows (a b : α) : Bool := exceeds α (toInt a * toInt b)

def checkedAdd [Add α] (a b : α) : Result α := if addOverflows a b then fail .overflow else ok (a + b)
def checkedSub [Sub α] (a b : α) : Result α := if subOverflows a b then fail .overflow else ok (a - b)
def checkedMul [Mul α] (a b : α) : Result α := if mulOverflows a b then fail .overflow else ok (a * b)

infix:65 " +? " => checkedAdd
infix:65 " -? " => checkedSub
infix:70 " *? " => checkedMul

/-- The bits, the lowest first. -/
def bitList (value : α) : List Bool := (List.range (Machine.width α)).map (bitsOf value).testBit

def countOnes (value : α) : U32 := .ofNat ((bitList value).count true)
def trailingZeros (value : α) : U32 := .ofNat ((bitList value).idxOf true)
def leadingZeros (value : α) : U32 := .ofNat ((bitList value).reverse.idxOf true)
def reverseBits (value : α) : α := wrap ((bitList value).foldl (fun high bit => 2 * high + bit.toNat) 0 : Nat)

def swapBytes (value : α) : α :=
  wrap ((List.range (Machine.width α / 8)).foldl (fun high byte => 256 * high + bitsOf value >>> (8 * byte) % 256) 0 : Nat)

end

end Aplomb
