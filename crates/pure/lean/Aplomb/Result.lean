/-! The outcome of running Rust code, as a monad. -/

namespace Aplomb

/-- Why a run stops early. All but `impossible` are panics, named as aplomb names its checks. -/
inductive Failure where
  | overflow | divide | index | range | unwrap | assert | panic | borrow | call
  /-- A place that no run of the Rust code reaches. -/
  | impossible
  deriving Repr, DecidableEq

/-- A value, a failure, or a run that never ends. -/
inductive Result (α : Type) where
  | ok (value : α)
  | fail (failure : Failure)
  | diverge
  deriving Repr, DecidableEq

export Result (ok fail diverge)

namespace Result

instance : Inhabited (Result α) := ⟨diverge⟩

@[inline] protected def bind (first : Result α) (rest : α → Result β) : Result β :=
  match first with
  | ok value => rest value
  | fail failure => fail failure
  | diverge => diverge

instance : Monad Result where
  pure := ok
  bind := Result.bind

@[simp] theorem pure_eq (value : α) : pure value = ok value := rfl
@[simp] theorem ok_bind (value : α) (rest : α → Result β) : ok value >>= rest = rest value := rfl
@[simp] theorem fail_bind (failure : Failure) (rest : α → Result β) : fail failure >>= rest = fail failure := rfl
@[simp] theorem diverge_bind (rest : α → Result β) : diverge >>= rest = diverge := rfl

instance : LawfulMonad Result := LawfulMonad.mk'
  (id_map := fun result => by cases result <;> rfl)
  (pure_bind := fun _ _ => rfl)
  (bind_assoc := fun result _ _ => by cases result <;> rfl)

-- With divergence as the least result, `partial_fixpoint` defines recursive functions without a proof that they end.
open Lean.Order in
instance : PartialOrder (Result α) := inferInstanceAs (PartialOrder (FlatOrder diverge))
open Lean.Order in
instance : CCPO (Result α) := inferInstanceAs (CCPO (FlatOrder diverge))
open Lean.Order in
instance : MonoBind Result where
  bind_mono_left below := by
    cases below
    · exact FlatOrder.rel.bot
    · exact FlatOrder.rel.refl
  bind_mono_right {_ _ first _ _} below := by
    cases first
    · exact below _
    · exact FlatOrder.rel.refl
    · exact FlatOrder.rel.refl

/-- The value, if there is one. -/
def getD (result : Result α) (default : α) : α :=
  match result with
  | ok value => value
  | _ => default

/-- The outcome of a recursion that is cut off at some depth, for a depth at which it is not cut off. -/
def deepen (upTo : Nat → Result α) (depth : Nat := 0) : Result α :=
  match upTo depth with
  | diverge => deepen upTo (2 * depth + 1)
  | outcome => outcome
partial_fixpoint

end Result

/-- Fails unless the condition holds. -/
@[inline] def ensure (condition : Prop) [Decidable condition] (failure : Failure) : Result Unit :=
  if condition then ok () else fail failure

/-- A check that is proved already: the runs that would fail it count as runs that never end. -/
def assume (condition : Prop) [Decidable condition] : Result Unit := if condition then ok () else diverge

/-- A run whose checks are all proved already. -/
def Result.assumed (run : Result α) : Result α :=
  match run with
  | fail _ => diverge
  | other => other

/-- How a loop or a branch ends: the code after it comes next, or it leaves for somewhere further out. -/
inductive Flow (α β : Type) where
  | next (value : α)
  | leave (value : β)

/-- Writes to standard output, which the model does not keep. -/
def print (_text : α) : Result Unit := ok ()

end Aplomb

def Option.discriminant (option : Option α) : Int := if option.isSome then 1 else 0
def Except.discriminant (result : Except ε α) : Int := if result.isOk then 0 else 1
