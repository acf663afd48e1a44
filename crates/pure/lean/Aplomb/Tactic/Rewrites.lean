import Aplomb.Arithmetic
import Aplomb.ListLemmas
import Aplomb.Tactic.Attributes

/-! The simp set `machine`, which leaves only `Nat` and `Int`. A mask becomes `%` and a shift becomes `/` or `*`. -/

namespace Aplomb.Tactic
open Lean Meta

attribute [machine] Unsigned.eq_iff Unsigned.lt_iff Unsigned.le_iff Unsigned.val_ofNat Unsigned.toInt_eq
  Unsigned.val_add Unsigned.val_wrappingSub Unsigned.val_mul Unsigned.val_div Unsigned.val_mod Unsigned.val_neg
  Unsigned.val_and Unsigned.val_or Unsigned.val_xor Unsigned.val_not Unsigned.val_shl Unsigned.val_shr
  Unsigned.val_convert_any Unsigned.val_wrap Unsigned.bitsOf_eq Unsigned.addOverflows_eq Unsigned.subOverflows_eq
  Unsigned.mulOverflows_eq Signed.eq_iff Signed.lt_iff Signed.le_iff Signed.val_ofInt Signed.toInt_eq Signed.val_add
  Signed.val_sub Signed.val_mul Signed.val_div Signed.val_mod Signed.val_neg Signed.val_and Signed.val_or Signed.val_xor
  Signed.val_not Signed.val_shl Signed.val_shr Signed.val_convert Signed.val_wrap Signed.bitsOf_eq
  Signed.addOverflows_eq Signed.subOverflows_eq Signed.mulOverflows_eq Signed.exceeds_eq Signed.InRange Rule.rank_lt_rank
  toInt_bool toInt_char char_le_iff char_lt_iff char_eq_iff wrappingSub_eq Option.discriminant Except.discriminant
  Nat.shiftLeft_eq Nat.shiftRight_eq_div_pow Int.shiftRight_eq_div_pow Nat.and_two_pow_sub_one_eq_mod Nat.one_mul
  Nat.mul_one Nat.div_one Nat.add_zero Nat.zero_add Nat.sub_zero Nat.zero_mul Nat.mul_zero Nat.zero_or Nat.or_zero
  Nat.div_div_eq_div_mul Nat.zero_le Nat.le_refl Int.sub_zero Int.one_mul Int.toNat_natCast Int.cast_ofNat_Int

attribute [machine high] Unsigned.val_wrap_nat

-- These have conditions, which `bounds` gives to `omega`.
attribute [machine high] wrappingSub_exact Nat.mod_mod_of_dvd
attribute [machine low] Fact.or_eq_add
attribute [machine] Nat.mod_eq_of_lt emod_exact bmod_exact Nat.min_eq_left Int.toNat_of_nonneg
  Int.tdiv_eq_ediv_of_nonneg Int.tmod_eq_emod_of_nonneg Fact.or_shifted Fact.shifted_or List.length_putAll

attribute [machine] List.Fits List.val_len List.put_eq List.part_eq List.length_nil List.length_cons List.length_append
  List.length_set List.length_take List.length_drop List.length_replicate List.length_reverse List.length_map
  List.length_zip List.length_zipWith List.length_insertIdx List.length_eraseIdx List.getElem?_cons_zero
  List.getElem?_cons_succ List.drop_zero List.nil_append List.cons_append List.append_nil

-- The items of a list that is written out, as in the invariant of a new struct.
attribute [machine ↓] List.forall_mem_cons
attribute [machine] List.mem_cons List.not_mem_nil List.mem_replicate

attribute [machine] length_interval length_intervalTo mem_interval mem_intervalTo getElem?_interval littleEndian
  val_fromLeBytes length_toLeBytes length_toLeBytes_signed List.length_enumerateFrom List.getElem?_enumerateFrom
  List.length_chunks List.length_chunksExact List.length_windows List.length_sorted List.getElem?_zip_eq_some
  List.reverse_reverse List.reverse_cons List.reverse_nil

attribute [machine] ne_eq gt_iff_lt ge_iff_le Nat.not_lt Nat.not_le Int.not_lt Int.not_le Classical.not_not not_or
  decide_eq_true_eq decide_eq_false_iff_not beq_iff_eq bne_iff_ne beq_eq_false_iff_ne bne_eq_false_iff_eq
  Bool.and_eq_true Bool.or_eq_true Bool.and_eq_false_imp Bool.or_eq_false_iff Bool.not_eq_true Bool.not_eq_false
  Bool.not_eq_true' Bool.not_eq_false' Option.some.injEq Prod.mk.injEq Option.isSome_some Option.isSome_none eq_self
  iff_self true_and and_true false_and and_false true_or or_true false_or or_false not_true_eq_false not_false_eq_true
  implies_true false_implies exists_false forall_const forall_eq forall_eq'

@[machine] theorem _root_.Aplomb.Unsigned.val_ite [Decidable condition] (a b : Unsigned bits) :
    (ite condition a b).val = ite condition a.val b.val := apply_ite ..

@[machine] theorem _root_.Aplomb.Signed.val_ite [Decidable condition] (a b : Signed bits) :
    (ite condition a b).val = ite condition a.val b.val := apply_ite ..

@[machine] theorem fst_ite [Decidable condition] (a b : α × β) : (ite condition a b).1 = ite condition a.1 b.1 :=
  apply_ite ..
@[machine] theorem snd_ite [Decidable condition] (a b : α × β) : (ite condition a b).2 = ite condition a.2 b.2 :=
  apply_ite ..

/-- The value of a `Nat` that has no variables. -/
def evaluateNat? (term : Expr) : MetaM (Option Nat) := do
  if term.hasFVar || term.hasMVar then return none
  let .ok value := Kernel.whnf (← getEnv) {} term | return none
  return if value.isConstOf ``Nat.zero then some 0 else value.rawNatLit?

/-- The value of an `Int` that has no variables. -/
def evaluateInt? (term : Expr) : MetaM (Option Int) := do
  let some above ← evaluateNat? (mkApp (mkConst ``Int.toNat) term) | return none
  let some size ← evaluateNat? (mkApp (mkConst ``Int.natAbs) term) | return none
  return some (if above = size then size else -size)

/-- The elements of a constant list, unless they are very many. -/
def elements? (list : Expr) : MetaM (Option (Array Expr)) := do
  if list.hasFVar || list.hasMVar then return none
  let mut (items, rest) := (#[], list)
  for _ in [:1025] do
    let .ok cell := Kernel.whnf (← getEnv) {} rest | break
    match_expr cell with
    | List.nil _ => return some items
    | List.cons _ item tail => (items, rest) := (items.push item, tail)
    | _ => break
  return none

/-- `term = value`, for the kernel to check by computing. -/
def computes (term : Expr) (value : Option Expr) : MetaM Simp.Step := do
  let some value := value | return .continue
  return .done { expr := value, proof? := ← mkExpectedTypeHint (← mkEqRefl value) (← mkEq term value) }

simproc_decl unsignedConstant (Unsigned.val _) := fun term => do computes term ((← evaluateNat? term).map toExpr)
simproc_decl signedConstant (Signed.val _) := fun term => do computes term ((← evaluateInt? term).map toExpr)
simproc_decl widthConstant (Machine.width _) := fun term => do computes term ((← evaluateNat? term).map toExpr)

simproc_decl lengthConstant (List.length _) := fun term => do
  let list := term.appArg!
  if let some items ← elements? list then return ← computes term (toExpr items.size)
  -- A long `[0; N]` is not listed.
  unless list.isConst do return .continue
  let some definition ← withDefault (unfoldDefinition? list) | return .continue
  let_expr List.replicate _ count item := definition | return .continue
  let length ← mkAppOptM ``List.length_replicate #[none, count, item]
  return .visit { expr := count, proof? := ← mkExpectedTypeHint length (← mkEq term count) }

/-- Unfolds `pointerBits` as an operand, but not in a type, where `Usize` should stay as it is. -/
def unfoldPointerBits (term : Expr) : SimpM Simp.DStep := do
  unless term.appArg!.isConstOf ``pointerBits do return .continue
  return .visit (mkApp term.appFn! (toExpr pointerBits))

dsimproc_decl natPointerPower ((_ : Nat) ^ (_ : Nat)) := unfoldPointerBits
dsimproc_decl intPointerPower ((_ : Int) ^ (_ : Nat)) := unfoldPointerBits
dsimproc_decl pointerShift ((_ : Nat) % _) := unfoldPointerBits

/-- What `a &&& b` is if one of them is a single run of ones. -/
def maskEquation? (a b : Expr) : Option Expr := do
  let (fact, number, mask) ← (b.nat?.map (``Fact.mask, a, ·)) <|> (a.nat?.map (``Fact.mask_left, b, ·))
  let low := (mask ^^^ (mask - 1)).log2
  let count := ((mask >>> low) + 1).log2
  guard (mask = (2 ^ count - 1) * 2 ^ low)
  return mkApp3 (mkConst fact) number (toExpr low) (toExpr count)

simproc_decl mask ((_ : Nat) &&& _) := fun term => do
  let some equation := maskEquation? term.appFn!.appArg! term.appArg! | return .continue
  let value := (← inferType equation).appArg!
  return .visit { expr := value, proof? := ← mkExpectedTypeHint equation (← mkEq term value) }

attribute [machine_proc ↓] unsignedConstant signedConstant widthConstant lengthConstant
attribute [machine_proc] natPointerPower intPointerPower pointerShift mask

end Aplomb.Tactic
