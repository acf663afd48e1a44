import Aplomb
import Aplomb.Bits
import Sha256

/-! The Rust `compress` returns, and computes the next hash value as FIPS 180-4 defines it. -/

open Aplomb

/-! ## The standard, by its section numbers -/

namespace Fips

abbrev Word := BitVec 32

-- 4.1.2
def Ch (x y z : Word) := (x &&& y) ^^^ (~~~x &&& z)
def Maj (x y z : Word) := (x &&& y) ^^^ (x &&& z) ^^^ (y &&& z)
def Sigma₀ (x : Word) := x.rotateRight 2 ^^^ x.rotateRight 13 ^^^ x.rotateRight 22
def Sigma₁ (x : Word) := x.rotateRight 6 ^^^ x.rotateRight 11 ^^^ x.rotateRight 25
def σ₀ (x : Word) := x.rotateRight 7 ^^^ x.rotateRight 18 ^^^ x >>> 3
def σ₁ (x : Word) := x.rotateRight 17 ^^^ x.rotateRight 19 ^^^ x >>> 10

def primes : List Nat := (List.range' 2 310).filter fun n => (List.range' 2 16).all fun d => n ≤ d || n % d != 0

/-- Rounded down, bit by bit, for a root below `2 ^ 35`. -/
def cubeRoot (n : Nat) : Nat :=
  (List.range 35).foldr (fun bit root => if (root + 2 ^ bit) ^ 3 ≤ n then root + 2 ^ bit else root) 0

/-- 4.2.2: the first 32 bits of the fractional parts of the cube roots of the first 64 primes. -/
def K : List Word := primes.map fun prime => .ofNat 32 (cubeRoot (prime * 2 ^ 96))

/-- 6.2.2, step 1: the message schedule of a block `M`. -/
def W (M : List Word) (t : Nat) : Word :=
  if t < 16 then M[t]?.getD 0 else σ₁ (W M (t - 2)) + W M (t - 7) + σ₀ (W M (t - 15)) + W M (t - 16)

/-- A hash value, or the working variables. -/
structure State where
  (a b c d e f g h : Word)

def State.words (s : State) : List Word := [s.a, s.b, s.c, s.d, s.e, s.f, s.g, s.h]

/-- 6.2.2, step 3, for one `t`. -/
def State.round (s : State) (k w : Word) : State :=
  let T₁ := s.h + Sigma₁ s.e + Ch s.e s.f s.g + k + w
  let T₂ := Sigma₀ s.a + Maj s.a s.b s.c
  { h := s.g, g := s.f, f := s.e, e := s.d + T₁, d := s.c, c := s.b, b := s.a, a := T₁ + T₂ }

/-- 6.2.2, steps 2 and 3: the working variables after so many rounds. -/
def after (H : State) (M : List Word) : Nat → State
  | 0 => H
  | t + 1 => (after H M t).round (K[t]?.getD 0) (W M t)

/-- 6.2.2, step 4. -/
def next (H : State) (M : List Word) : List Word := .zipWith (· + ·) (after H M 64).words H.words

end Fips

/-! ## The code -/

namespace sha256
open Fips Unsigned

variable {hash block : List U32} {H : State}

theorem K_eq : K.map bv = Fips.K := by decide +kernel

@[step] theorem expand_spec (w2 w7 w15 w16 : U32) :
    (expand w2 w7 w15 w16).Meets (·.bv = σ₁ w2.bv + w7.bv + σ₀ w15.bv + w16.bv) := by
  simp [expand, to_bits, σ₀, σ₁, BitVec.rotateRight_def, BitVec.or_comm]

theorem Ch_eq (x y z : Word) : Ch x y z = z ^^^ (x &&& (y ^^^ z)) := by ext; grind [Ch]
theorem Maj_eq (x y z : Word) : Maj x y z = (x &&& y) ||| (z &&& (x ||| y)) := by ext; grind [Maj]

@[step] theorem round_spec {s : State} (holds : state.map bv = s.words) (k w : U32) :
    (round state k w).Meets (·.map bv = (s.round k.bv w.bv).words) := by
  obtain rfl : state = s.words.map ofBV := by simp [← holds, Function.comp_def]
  simp [round, List.index, State.words, State.round, to_bits, Ch_eq, Maj_eq, Sigma₀, Sigma₁,
    BitVec.rotateRight_def, BitVec.or_comm]

/-- The ring holds the sixteen words of the schedule that come before word `count`. -/
def Ring (M : List Word) (ring : List U32) (count : Nat) : Prop :=
  ring.length = 16 ∧ ∀ t < count, count ≤ t + 16 → ring[t % 16]?.map bv = some (W M t)

theorem Ring.start (full : block.length = 16) : Ring (block.map bv) block 16 :=
  ⟨full, fun t early _ => by rw [W]; grind⟩

theorem Ring.get (holds : Ring M ring count) (found : ring[t % 16]? = some word) (recent : t < count ∧ count ≤ t + 16) :
    word.bv = W M t := by
  simpa [found] using holds.2 t recent.1 recent.2

theorem Ring.expand (holds : Ring M ring (max t 16)) (late : 16 ≤ t)
    (next : word.bv = σ₁ w2.bv + w7.bv + σ₀ w15.bv + w16.bv)
    (at2 : ring[t2 % 16]? = some w2) (at7 : ring[t7 % 16]? = some w7) (at15 : ring[t15 % 16]? = some w15)
    (at16 : ring[t % 16]? = some w16) (before : t2 = t - 2 ∧ t7 = t - 7 ∧ t15 = t - 15) :
    Ring M (ring.set (t % 16) word) (max (t + 1) 16) := by
  obtain ⟨rfl, rfl, rfl⟩ := before
  have : word.bv = W M t := by
    rw [W, if_neg (by omega), next, holds.get at2 (by omega), holds.get at7 (by omega), holds.get at15 (by omega),
      holds.get (t := t - 16) (word := w16) (by rw [← at16]; congr 1; omega) (by omega)]
  exact ⟨by simp [holds.1], fun s _ _ => by have := holds.1; have := holds.2 s; grind⟩

theorem after_succ (holds : Ring M ring (max (t + 1) 16)) (constant : K[t]? = some k) (found : ring[t % 16]? = some w) :
    after H M (t + 1) = (after H M t).round k.bv w.bv := by
  simp [after, ← K_eq, constant, holds.get found (by omega)]

@[step] theorem rounds_spec (holds : hash.map bv = H.words) (full : block.length = 16) :
    (compress.loop1 block hash ⟨0, 64⟩).Meets (·.map bv = (after H (block.map bv) 64).words) := by
  invariant ring state t => state.map bv = (after H (block.map bv) t.val).words ∧
    Ring (block.map bv) ring (max t.val 16)
  · exact holds
  · exact .start full
  · rwa [after_succ (.expand ‹_› ‹_› ‹_› ‹_› ‹_› ‹_› ‹_› (by omega)) ‹_› ‹_›]
  · exact .expand ‹_› ‹_› ‹_› ‹_› ‹_› ‹_› ‹_› (by omega)
  · rwa [after_succ (ring := ring) (by grind) ‹_› (by rwa [Nat.mod_eq_of_lt ‹_›])]

@[step] theorem sums_spec (state hash : List U32) (eight : state.length = 8 ∧ hash.length = 8) :
    (compress.loop2 state hash ⟨0, 8⟩).Meets (· = .zipWith (· + ·) state hash) := by
  invariant sums i => ∀ j, sums[j]? = if j < i.val then (List.zipWith (· + ·) state hash)[j]? else hash[j]?
  exact List.ext_getElem? (by grind)

/-- `hash` is the hash value `H`, and `block` any block. -/
theorem compress_spec (holds : hash.map bv = H.words) (full : block.length = 16) :
    (compress hash block).Meets (·.map bv = next H (block.map bv)) := by
  have eight {list : List U32} {s : State} (holds : list.map bv = s.words) : list.length = 8 := by
    simpa [State.words] using congrArg List.length holds
  steps
  simp [next, ← holds, ← ‹_ = (after ..).words›, List.map_zipWith, bv_add]

-- The one block of "abc", from the initial hash value, gives that text's known hash.
#guard compress [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19]
    ([0x61626380] ++ .replicate 14 0 ++ [24])
  = ok [0xba7816bf, 0x8f01cfea, 0x414140de, 0x5dae2223, 0xb00361a3, 0x96177a9c, 0xb410ff61, 0xf20015ad]

end sha256
