import Theory.PostFixedPoint

/-! # Lattices of finite height, and three ways to make one -/

namespace Theory

/-- The height is finite because a bounded rank grows at each step up. -/
class FiniteHeight (α : Type) extends Lattice α where
  height : Nat
  rank : α → Nat
  rank_le (a : α) : rank a ≤ height
  rank_lt {a b : α} : a ≤ b → a ≠ b → rank a < rank b

export FiniteHeight (height rank)

variable {α β : Type}

def Monotone [LE α] [LE β] (function : α → β) : Prop := ∀ ⦃a b⦄, a ≤ b → function a ≤ function b

def joinAll [Lattice α] (elements : List α) : α := elements.foldr join bottom

theorem joinAll_le [Lattice α] {elements : List α} {bound : α} : joinAll elements ≤ bound ↔ ∀ a ∈ elements, a ≤ bound := by
  induction elements <;> simp_all [joinAll, Lattice.bottom_le, Lattice.join_le]

theorem le_joinAll [Lattice α] {elements : List α} {a} (member : a ∈ elements) : a ≤ joinAll elements :=
  joinAll_le.1 (Lattice.le_refl _) a member

theorem rank_monotone [FiniteHeight α] {a b : α} (below : a ≤ b) : rank a ≤ rank b := by
  by_cases same : a = b
  · simp [same]
  · exact Nat.le_of_lt (FiniteHeight.rank_lt below same)

/-- No strictly ascending chain has more steps than the height. -/
theorem steps_le_height [FiniteHeight α] (chain : Nat → α) (steps : Nat)
    (ascends : ∀ i < steps, chain i ≤ chain (i + 1) ∧ chain i ≠ chain (i + 1)) : steps ≤ height α := by
  refine Nat.le_trans ?_ (FiniteHeight.rank_le (chain steps))
  induction steps with
  | zero => omega
  | succ steps shorter =>
    have := shorter fun i below => ascends i (by omega)
    have := FiniteHeight.rank_lt (ascends steps (by omega)).1 (ascends steps (by omega)).2
    omega

/-- No value, one value, or any. -/
inductive Flat (α : Type) where
  | nothing
  | exactly (value : α)
  | anything
  deriving DecidableEq

instance : LE (Flat α) := ⟨fun a b => a = .nothing ∨ a = b ∨ b = .anything⟩

theorem Flat.le_iff {a b : Flat α} : a ≤ b ↔ a = .nothing ∨ a = b ∨ b = .anything := Iff.rfl

instance [DecidableEq α] : FiniteHeight (Flat α) where
  bottom := .nothing
  top := .anything
  join a b := if a = .nothing then b else if b = .nothing ∨ a = b then a else .anything
  meet a b := if a = .anything then b else if b = .anything ∨ a = b then a else .nothing
  le_refl := by grind [Flat.le_iff]
  le_trans := by grind [Flat.le_iff]
  le_antisymm := by grind [Flat.le_iff]
  bottom_le := by grind [Flat.le_iff]
  le_top := by grind [Flat.le_iff]
  join_le := by simp only [Flat.le_iff]; grind (splits := 30)
  le_meet := by simp only [Flat.le_iff]; grind (splits := 30)
  height := 2
  rank | .nothing => 0 | .exactly _ => 1 | .anything => 2
  rank_le a := by cases a <;> simp
  rank_lt {a b} := by cases a <;> cases b <;> simp [Flat.le_iff]

instance [FiniteHeight α] [FiniteHeight β] : FiniteHeight (α × β) where
  le a b := a.1 ≤ b.1 ∧ a.2 ≤ b.2
  bottom := (bottom, bottom)
  top := (top, top)
  join a b := (join a.1 b.1, join a.2 b.2)
  meet a b := (meet a.1 b.1, meet a.2 b.2)
  le_refl _ := ⟨Lattice.le_refl _, Lattice.le_refl _⟩
  le_trans one other := ⟨Lattice.le_trans one.1 other.1, Lattice.le_trans one.2 other.2⟩
  le_antisymm one other := Prod.ext (Lattice.le_antisymm one.1 other.1) (Lattice.le_antisymm one.2 other.2)
  bottom_le _ := ⟨Lattice.bottom_le _, Lattice.bottom_le _⟩
  le_top _ := ⟨Lattice.le_top _, Lattice.le_top _⟩
  join_le := by simp only [Lattice.join_le]; grind
  le_meet := by simp only [Lattice.le_meet]; grind
  height := height α + height β
  rank a := rank a.1 + rank a.2
  rank_le a := Nat.add_le_add (FiniteHeight.rank_le a.1) (FiniteHeight.rank_le a.2)
  rank_lt {a b} below differs := by
    by_cases same : a.1 = b.1
    · exact Nat.add_lt_add_of_le_of_lt (rank_monotone below.1) (FiniteHeight.rank_lt below.2 (differs ∘ Prod.ext same))
    · exact Nat.add_lt_add_of_lt_of_le (FiniteHeight.rank_lt below.1 same) (rank_monotone below.2)

/-- A finite map, whose keys are numbered. -/
structure Map (size : Nat) (α : Type) where
  values : Vector α size
  deriving DecidableEq

namespace Map
variable {size : Nat}

def get (map : Map size α) (key : Fin size) : α := map.values[key]

def tabulate (value : Fin size → α) : Map size α := ⟨.ofFn value⟩

@[simp] theorem get_tabulate (value : Fin size → α) (key) : (tabulate value).get key = value key := by
  simp [get, tabulate]

def set (map : Map size α) (key : Fin size) (value : α) : Map size α := ⟨map.values.set key value⟩

theorem get_set (map : Map size α) (key other value) :
    (map.set key value).get other = if key = other then value else map.get other := by
  simp [get, set, Vector.getElem_set, Fin.ext_iff]

theorem ext {a b : Map size α} (same : ∀ key, a.get key = b.get key) : a = b :=
  congrArg Map.mk (Vector.ext fun key below => same ⟨key, below⟩)

theorem sum_le {keys : List β} {one other : β → Nat} (below : ∀ key, one key ≤ other key) :
    (keys.map one).sum ≤ (keys.map other).sum := by
  induction keys <;> grind

theorem sum_lt {keys : List β} {one other : β → Nat} (below : ∀ key, one key ≤ other key) {key} (member : key ∈ keys)
    (strictly : one key < other key) : (keys.map one).sum < (keys.map other).sum := by
  induction member with
  | head keys => have := sum_le (keys := keys) below; grind
  | tail => grind

instance [FiniteHeight α] : FiniteHeight (Map size α) where
  le a b := ∀ key, a.get key ≤ b.get key
  bottom := tabulate fun _ => bottom
  top := tabulate fun _ => top
  join a b := tabulate fun key => join (a.get key) (b.get key)
  meet a b := tabulate fun key => meet (a.get key) (b.get key)
  le_refl _ _ := Lattice.le_refl _
  le_trans one other key := Lattice.le_trans (one key) (other key)
  le_antisymm one other := ext fun key => Lattice.le_antisymm (one key) (other key)
  bottom_le := by simp [Lattice.bottom_le]
  le_top := by simp [Lattice.le_top]
  join_le := by simp [Lattice.join_le, forall_and]
  le_meet := by simp [Lattice.le_meet, forall_and]
  height := ((List.finRange size).map fun _ => height α).sum
  rank map := ((List.finRange size).map fun key => rank (map.get key)).sum
  rank_le _ := sum_le fun _ => FiniteHeight.rank_le _
  rank_lt below differs := by
    obtain ⟨key, differs⟩ := Classical.not_forall.1 (differs ∘ ext)
    exact sum_lt (fun key => rank_monotone (below key)) (List.mem_finRange key) (FiniteHeight.rank_lt (below key) differs)

end Map
end Theory
