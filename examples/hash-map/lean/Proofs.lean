import Aplomb
import HashMap

/-! The Rust `Map` behaves as a map: each operation returns, keeps it valid, and does to `find` what it should. -/

open Aplomb

namespace hash_map

/-! ## Chains -/

@[simp, grind] def Chain.find : Chain V → Usize → Option V
  | .End, _ => none
  | .Link own value rest, key => if own = key then some value else rest.find key

/-- No key occurs twice. -/
@[simp, grind] def Chain.Distinct : Chain V → Prop
  | .End => True
  | .Link own _ rest => rest.find own = none ∧ rest.Distinct

/-- `new` is `old`, but for what `key` has. -/
@[grind] def Chain.Changed (old new : Chain V) (key : Usize) (value : Option V) : Prop :=
  (∀ other, new.find other = if other = key then value else old.find other) ∧ (old.Distinct → new.Distinct)

theorem Chain.get_spec (chain : Chain V) (key : Usize) : (chain.get key).Meets (· = chain.find key) := by
  unfold get
  induction chain <;> unfold get.loop <;> grind [Result.meets_ok]

theorem Chain.get_mut_spec (chain : Chain V) (key : Usize) :
    (chain.get_mut key).Meets fun (found, back) =>
      found = chain.find key ∧ ∀ last, last.isSome = found.isSome → chain.Changed (back last) key last := by
  unfold get_mut
  induction chain with unfold get_mut.loop
  | End => step; simp [Changed]
  | Link own value rest ih =>
    dsimp only
    split
    · step; refine ⟨by grind, fun last _ => ?_⟩; cases last <;> grind
    · step with ⟨found, back⟩ ⟨rfl, changed⟩
      step; grind

theorem Chain.insert_spec (chain : Chain V) (key : Usize) (value : V) :
    (chain.insert key value).Meets fun (old, new) => old = chain.find key ∧ chain.Changed new key (some value) := by
  induction chain with unfold insert
  | End => step; grind
  | Link own old rest ih =>
    dsimp only
    split
    · step; grind
    · step with ⟨old, new⟩ ⟨rfl, changed⟩
      step; grind

theorem Chain.remove_spec (chain : Chain V) (key : Usize) (distinct : chain.Distinct) :
    (chain.remove key).Meets fun (old, new) => old = chain.find key ∧ chain.Changed new key none := by
  induction chain with unfold remove
  | End => step; grind
  | Link own old rest ih =>
    dsimp only
    split
    · step; grind
    · step with ⟨old, new⟩ ⟨rfl, changed⟩
      step; grind

/-! ## Buckets -/

/-- What a key has among `count` buckets, of which only the first may be left. -/
def lookup (buckets : List (Chain V)) (count : Nat) (key : Usize) : Option V :=
  buckets[key.val % count]?.bind (·.find key)

/-- Each key is in its own bucket, once. -/
def Placed (buckets : List (Chain V)) (count : Nat) : Prop :=
  ∀ position chain, buckets[position]? = some chain →
    chain.Distinct ∧ ∀ key, chain.find key ≠ none → key.val % count = position

/-- The map that it stands for. -/
def Map.find (map : Map V) (key : Usize) : Option V := lookup map.buckets map.buckets.length key

structure Map.Valid (map : Map V) : Prop where
  nonempty : 0 < map.buckets.length
  fits : map.buckets.Fits
  placed : Placed map.buckets map.buckets.length

/-- `new` is valid, and is `old` but for what `key` has. -/
def Map.Changed (old new : Map V) (key : Usize) (value : Option V) : Prop :=
  new.Valid ∧ ∀ other, new.find other = if other = key then value else old.find other

theorem Map.empty_loop_spec (count : Usize) (made : Nat) (below : made ≤ count.val) :
    (empty.loop (V := V) count (.replicate made .End)).Meets (·.buckets = .replicate count.val .End) := by
  have fits := count.fits
  have length : (List.replicate made (Chain.End (V := V))).len.val = made := by bounds
  unfold empty.loop
  split
  · have : made < count.val := by bounds
    step
    rw [← List.replicate_succ']
    exact empty_loop_spec count (made + 1) this
  · step; congr 1; bounds
termination_by count.val - made

theorem Map.empty_spec (count : Usize) (nonempty : 0 < count.val) :
    (empty (V := V) count).Meets fun map => map.Valid ∧ ∀ key, map.find key = none := by
  unfold empty
  apply (empty_loop_spec count 0 (Nat.zero_le _)).weaken
  intro map buckets
  have fits := count.fits
  refine ⟨⟨by grind, by grind, ?_⟩, ?_⟩ <;> grind [Placed, find, lookup]

theorem Map.default_spec : (Default.default (V := V)).Meets fun map => map.Valid ∧ ∀ key, map.find key = none :=
  empty_spec 8 (by decide)

/-- Whatever is done to a key in its bucket is done to it in the map. -/
theorem Map.bucket_spec {map : Map V} (valid : map.Valid) (key : Usize) :
    (map.bucket key).Meets fun (chain, back) =>
      chain.Distinct ∧ chain.find key = map.find key ∧
      ∀ new value, chain.Changed new key value → map.Changed (back new) key value := by
  obtain ⟨nonempty, fits, placed⟩ := valid
  have position : (key % map.buckets.len).val = key.val % map.buckets.length := by
    rw [Unsigned.val_mod, List.val_len_of_fits fits]
  have inside := Nat.mod_lt key.val nonempty
  unfold bucket
  step
  step with chain found
  step
  rw [position] at found
  have own := placed _ _ found
  refine ⟨own.1, by simp [find, lookup, found], fun new value changed => ?_⟩
  simp only [Map.Changed, find, lookup, List.put_eq, position, List.length_set]
  refine ⟨⟨by simpa, by simpa, ?_⟩, ?_⟩ <;> grind [Placed]

/-! ## Growing -/

theorem Map.absorb_spec {map : Map V} (valid : map.Valid) (chain : Chain V) (distinct : chain.Distinct) :
    (map.absorb chain).Meets fun new => new.Valid ∧ ∀ key, new.find key = (chain.find key).or (map.find key) := by
  unfold absorb
  induction chain generalizing map with unfold absorb.loop
  | End => simpa
  | Link key value rest ih =>
    step using bucket_spec with ⟨chain, back⟩ ⟨_, _, lift⟩
    step using Chain.insert_spec with ⟨_, new⟩ ⟨_, changed⟩
    have ⟨valid, finds⟩ := lift _ _ changed
    step using ih valid with last _
    grind

theorem Map.grow_loop_spec {map : Map V} (valid : map.Valid) (old : List (Chain V)) (fits : old.Fits)
    (placed : Placed old count) :
    (grow.loop map old).Meets fun new => new.Valid ∧ ∀ key, new.find key = (lookup old count key).or (map.find key) := by
  have length := List.val_len_of_fits fits
  unfold grow.loop
  split
  · have nonempty : 0 < old.length := by bounds
    have last : (old.len - 1).val = old.length - 1 := by bounds
    step with chain found
    rw [last] at found ⊢
    have own := placed _ _ found
    step using absorb_spec valid chain own.1 with map ⟨valid, finds⟩
    step using grow_loop_spec valid (count := count) (old.eraseIdx (old.length - 1)) (by grind) (by grind [Placed])
      with new ⟨valid, finds⟩
    refine ⟨valid, fun key => ?_⟩
    cases _ : chain.find key <;> grind [lookup]
  · have : old = [] := List.eq_nil_of_length_eq_zero (by bounds)
    simpa [this, lookup]
termination_by old.length
decreasing_by grind

theorem Map.grow_spec {map : Map V} (valid : map.Valid) :
    map.grow.Meets fun new => new.Valid ∧ ∀ key, new.find key = map.find key := by
  have ⟨nonempty, fits, placed⟩ := valid
  unfold grow
  dsimp only
  split
  · step with count _
    step using empty_spec with empty ⟨valid, _⟩
    step using grow_loop_spec valid _ fits placed with new _
    grind [find]
  · simpa

/-! ## The map -/

theorem Map.get_spec {map : Map V} (valid : map.Valid) (key : Usize) : (map.get key).Meets (· = map.find key) := by
  obtain ⟨nonempty, fits, _⟩ := valid
  have position : (key % map.buckets.len).val = key.val % map.buckets.length := by
    rw [Unsigned.val_mod, List.val_len_of_fits fits]
  have inside := Nat.mod_lt key.val nonempty
  unfold get
  step
  step with chain found
  step using Chain.get_spec with value rfl
  simp [find, lookup, ← position, found, -Unsigned.val_mod]

/-- `last` is what the caller leaves behind the reference, if it got one. -/
theorem Map.get_mut_spec {map : Map V} (valid : map.Valid) (key : Usize) :
    (map.get_mut key).Meets fun (found, back) =>
      found = map.find key ∧ ∀ last, last.isSome = found.isSome → map.Changed (back last) key last := by
  unfold get_mut
  step using bucket_spec with ⟨chain, back⟩ ⟨_, finds, lift⟩
  step using Chain.get_mut_spec with ⟨found, inner⟩ ⟨rfl, changed⟩
  step
  exact ⟨finds, fun last same => lift _ _ (changed last same)⟩

theorem Map.remove_spec {map : Map V} (valid : map.Valid) (key : Usize) :
    (map.remove key).Meets fun (old, new) => old = map.find key ∧ map.Changed new key none := by
  unfold remove
  step using bucket_spec with ⟨chain, back⟩ ⟨distinct, finds, lift⟩
  step using Chain.remove_spec with ⟨old, new⟩ ⟨rfl, changed⟩
  step
  exact ⟨finds, lift _ _ changed⟩

theorem Map.insert_spec {map : Map V} (valid : map.Valid) (key : Usize) (value : V) :
    (map.insert key value).Meets fun (old, new) => old = map.find key ∧ map.Changed new key (some value) := by
  have roomy : (if map.room = 0 then map.grow else ok map).Meets fun new => new.Valid ∧ ∀ key, new.find key = map.find key := by
    split
    · exact grow_spec valid
    · simpa
  unfold insert
  step using roomy with grown ⟨valid, same⟩
  step using bucket_spec valid with ⟨chain, back⟩ ⟨_, finds, lift⟩
  step using Chain.insert_spec with ⟨old, new⟩ ⟨rfl, changed⟩
  have ⟨⟨nonempty, fits, placed⟩, _⟩ := lift _ _ changed
  have done (room) : chain.find key = map.find key ∧ map.Changed { back new with room } key (some value) :=
    ⟨by grind, ⟨nonempty, fits, placed⟩, by grind [find]⟩
  split
  · split
    · step; step; exact done _
    · step; exact done _
  · step; exact done _

end hash_map
