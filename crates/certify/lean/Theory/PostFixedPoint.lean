import Core.Semantics

/-!
# Any post-fixed point describes all that can happen

This is the one argument behind the analyses of `Theory.Forward` and behind the checker of certificates. What can happen is
what some rules derive. A rule may have several premises, as the return from a call has.
-/

namespace Theory
open Core

/-- The greater an element, the less it tells. -/
class Lattice (α : Type) extends LE α where
  bottom : α
  top : α
  join : α → α → α
  meet : α → α → α
  le_refl (a : α) : a ≤ a
  le_trans {a b c : α} : a ≤ b → b ≤ c → a ≤ c
  le_antisymm {a b : α} : a ≤ b → b ≤ a → a = b
  bottom_le (a : α) : bottom ≤ a
  le_top (a : α) : a ≤ top
  join_le {a b c : α} : join a b ≤ c ↔ a ≤ c ∧ b ≤ c
  le_meet {a b c : α} : c ≤ meet a b ↔ c ≤ a ∧ c ≤ b

export Lattice (bottom top join meet)

variable {α Key Fact : Type}

instance : Lattice Prop where
  le a b := a → b
  bottom := False
  top := True
  join := Or
  meet := And
  le_refl _ := id
  le_trans one other := other ∘ one
  le_antisymm one other := propext ⟨one, other⟩
  bottom_le _ := False.elim
  le_top _ _ := trivial
  join_le := or_imp
  le_meet := imp_and

/-- Functions, point by point. Those into `Prop` are the sets. -/
instance [Lattice α] : Lattice (Key → α) where
  le a b := ∀ key, a key ≤ b key
  bottom _ := bottom
  top _ := top
  join a b key := join (a key) (b key)
  meet a b key := meet (a key) (b key)
  le_refl _ _ := Lattice.le_refl _
  le_trans one other key := Lattice.le_trans (one key) (other key)
  le_antisymm one other := funext fun key => Lattice.le_antisymm (one key) (other key)
  bottom_le _ _ := Lattice.bottom_le _
  le_top _ _ := Lattice.le_top _
  join_le := (forall_congr' fun _ => Lattice.join_le).trans forall_and
  le_meet := (forall_congr' fun _ => Lattice.le_meet).trans forall_and

/-- Which concrete facts an abstract element stands for. -/
structure Interpretation (α Fact : Type) [Lattice α] where
  describes : α → Fact → Prop
  top_describes (fact) : describes top fact
  weaken {a b fact} : a ≤ b → describes a fact → describes b fact

/-- What follows from a set of facts by one use of a rule. -/
def consequences (rule : List Fact → Fact → Prop) (known : Fact → Prop) (fact : Fact) : Prop :=
  ∃ premises, rule premises fact ∧ ∀ premise ∈ premises, known premise

/-- `transfer` gives an element that describes the consequences of what its argument describes. -/
def Interpretation.Follows [Lattice α] (meaning : Interpretation α Fact) (rule : List Fact → Fact → Prop)
    (transfer : α → α) : Prop :=
  ∀ {known fact}, consequences rule (meaning.describes known) fact → meaning.describes (transfer known) fact

/-- **Any post-fixed point describes all that the rules derive.** The height may be infinite and the transfer need not be
monotone, so this covers whatever widening, narrowing or guessing finds. -/
theorem postFixedPoint_sound [Lattice α] (meaning : Interpretation α Fact) {rule transfer known}
    (valid : meaning.Follows rule transfer) (stable : transfer known ≤ known) {fact} (derived : Derived rule fact) :
    meaning.describes known fact := by
  induction derived with
  | of applies _ premises => exact meaning.weaken stable (valid ⟨_, applies, premises⟩)

/-- The collecting semantics: a set of facts stands for its members. -/
def collecting : Interpretation (Fact → Prop) Fact := ⟨id, fun _ => trivial, fun below => below _⟩

theorem collecting_valid {rule : List Fact → Fact → Prop} : collecting.Follows rule (consequences rule) := id

end Theory
