import Aplomb.Specs

/-! What the operations of `Aplomb.Lists` give, and what a traversal of a list meets. -/

namespace Aplomb

section
variable {start stop : Unsigned bits}

@[simp, grind =] theorem length_interval [Integral α] (start stop : α) :
    (interval start stop).length = (toInt stop - toInt start).toNat := by simp [interval]

@[simp, grind =] theorem length_intervalTo [Integral α] (start last : α) :
    (intervalTo start last).length = (toInt last + 1 - toInt start).toNat := by simp [intervalTo]

private theorem val_step (start : Unsigned bits) (step : Nat) (fits : start.val + step < 2 ^ bits) :
    (wrap (toInt start + step) : Unsigned bits).val = start.val + step := by
  show (((start.val : Int) + step) % 2 ^ bits).toNat % 2 ^ bits = _
  have : ((start.val : Int) + step) % 2 ^ bits = ((start.val + step) % 2 ^ bits : Nat) := by simp
  rw [this, Int.toNat_natCast, Nat.mod_mod, Nat.mod_eq_of_lt fits]

private theorem mem_steps {item : Unsigned bits} (fits : count = 0 ∨ start.val + count ≤ 2 ^ bits) :
    item ∈ (List.range count).map (fun step : Nat => (wrap (toInt start + step) : Unsigned bits)) ↔
      start.val ≤ item.val ∧ item.val < start.val + count := by
  simp only [List.mem_map, List.mem_range]
  constructor
  · rintro ⟨step, _, rfl⟩
    rw [val_step start step (by omega)]; omega
  · intro _
    exact ⟨item.val - start.val, by omega, Unsigned.ext (by rw [val_step start _ (by omega)]; omega)⟩

@[simp, grind =] theorem mem_interval : item ∈ interval start stop ↔ start.val ≤ item.val ∧ item.val < stop.val := by
  have := stop.fits
  rw [interval, mem_steps] <;> simp only [Unsigned.toInt_eq] <;> omega

@[simp, grind =] theorem mem_intervalTo : item ∈ intervalTo start stop ↔ start.val ≤ item.val ∧ item.val ≤ stop.val := by
  have := stop.fits
  rw [intervalTo, mem_steps] <;> simp only [Unsigned.toInt_eq] <;> omega

@[simp, grind =] theorem val_getElem_interval (inside : position < (interval start stop).length) :
    (interval start stop)[position].val = start.val + position := by
  have := stop.fits
  simp only [length_interval, Unsigned.toInt_eq] at inside
  simp only [interval, List.getElem_map, List.getElem_range]
  exact val_step start position (by omega)

theorem getElem?_interval {position : Nat} :
    (interval start stop)[position]? = some item ↔ item.val = start.val + position ∧ item.val < stop.val := by
  simp only [List.getElem?_eq_some_iff, Unsigned.eq_iff, val_getElem_interval, length_interval, Unsigned.toInt_eq, exists_prop]
  omega

end

attribute [simp, grind] littleEndian

theorem littleEndian_lt (bytes : List U8) : littleEndian bytes < 256 ^ bytes.length := by
  induction bytes with
  | nil => simp
  | cons byte _ _ => have := byte.fits; simp only [littleEndian, List.length_cons, Nat.pow_succ]; omega

@[simp, grind =] theorem length_lowBytes : (lowBytes count number).length = count := by
  induction count generalizing number <;> simp [lowBytes, *]

@[simp] theorem littleEndian_lowBytes : littleEndian (lowBytes count number) = number % 256 ^ count := by
  induction count generalizing number with
  | zero => simp [lowBytes, Nat.mod_one]
  | succ count rest => simp [lowBytes, rest, Nat.pow_succ', Nat.mod_mul]

@[simp, grind =] theorem val_fromLeBytes : (fromLeBytes (Unsigned bits) bytes).val = littleEndian bytes % 2 ^ bits := by
  show ((littleEndian bytes : Int) % 2 ^ bits).toNat % 2 ^ bits = _
  have : (littleEndian bytes : Int) % 2 ^ bits = (littleEndian bytes % 2 ^ bits : Nat) := by simp
  rw [this, Int.toNat_natCast, Nat.mod_mod]

theorem toLeBytes_eq (value : Unsigned bits) : toLeBytes value = lowBytes (bits / 8) value.val := by
  show lowBytes (bits / 8) ((value.val : Int) % 2 ^ bits).toNat = _
  have : (value.val : Int) % 2 ^ bits = (value.val % 2 ^ bits : Nat) := by simp
  rw [this, Int.toNat_natCast, Nat.mod_eq_of_lt value.fits]

@[simp, grind =] theorem length_toLeBytes (value : Unsigned bits) : (toLeBytes value).length = bits / 8 := length_lowBytes

@[simp, grind =] theorem length_toLeBytes_signed (value : Signed bits) : (toLeBytes value).length = bits / 8 :=
  length_lowBytes

@[simp] theorem fromLeBytes_toLeBytes (value : Unsigned bits) (whole : bits % 8 = 0) :
    fromLeBytes (Unsigned bits) (toLeBytes value) = value := by
  have : 256 ^ (bits / 8) = 2 ^ bits := by rw [show 256 = 2 ^ 8 from rfl, ← Nat.pow_mul]; congr 1; omega
  apply Unsigned.ext
  rw [val_fromLeBytes, toLeBytes_eq, littleEndian_lowBytes, this, Nat.mod_mod, Nat.mod_eq_of_lt value.fits]

end Aplomb

namespace List
open Aplomb Result
variable {α β σ : Type} {items : List α}

@[simp, grind =] theorem length_enumerateFrom : (items.enumerateFrom first).length = items.length := by
  simp [enumerateFrom]

@[simp, grind =] theorem getElem_enumerateFrom (inside : position < (items.enumerateFrom first).length) :
    (items.enumerateFrom first)[position] = (.ofNat (first + position), items[position]'(by simpa using inside)) := by
  simp [enumerateFrom]

theorem getElem?_enumerateFrom {position : Nat} : (items.enumerateFrom first)[position]? = some pair ↔
    items[position]? = some pair.2 ∧ position < items.length ∧ pair.1 = .ofNat (first + position) := by
  grind

@[grind →] theorem of_mem_enumerateFrom (member : pair ∈ items.enumerateFrom 0) :
    pair.2 ∈ items ∧ pair.1.val < items.length := by
  obtain ⟨position, inside, rfl⟩ := getElem_of_mem member
  have := Nat.mod_le position (2 ^ pointerBits)
  rw [length_enumerateFrom] at inside
  simp only [getElem_enumerateFrom, getElem_mem, Unsigned.val_ofNat, Nat.zero_add, true_and]; omega

@[simp, grind =] theorem length_chunks : (items.chunks size).length = (items.length + size - 1) / size := by simp [chunks]
@[simp, grind =] theorem length_chunksExact : (items.chunksExact size).length = items.length / size := by simp [chunksExact]
@[simp, grind =] theorem length_windows : (items.windows size).length = items.length + 1 - size := by simp [windows]

@[simp] theorem getElem_chunks (inside : run < (items.chunks size).length) :
    (items.chunks size)[run] = (items.drop (run * size)).take size := by simp [chunks]

@[simp] theorem getElem_chunksExact (inside : run < (items.chunksExact size).length) :
    (items.chunksExact size)[run] = (items.drop (run * size)).take size := by simp [chunksExact]

@[simp] theorem getElem_windows (inside : start < (items.windows size).length) :
    (items.windows size)[start] = (items.drop start).take size := by simp [windows]

@[grind →] theorem length_of_mem_chunks (member : chunk ∈ items.chunks size) : 0 < chunk.length ∧ chunk.length ≤ size := by
  obtain ⟨run, inside, rfl⟩ := by simpa [chunks] using member
  have : 0 < size := Nat.pos_of_ne_zero (by rintro rfl; simp at inside)
  have := (Nat.le_div_iff_mul_le this).1 (Nat.succ_le_of_lt inside)
  simp only [length_take, length_drop, Nat.succ_mul] at *; omega

@[grind →] theorem length_of_mem_chunksExact (member : chunk ∈ items.chunksExact size) : chunk.length = size := by
  obtain ⟨run, inside, rfl⟩ := by simpa [chunksExact] using member
  have := Nat.mul_le_of_le_div size (run + 1) items.length inside
  simp only [length_take, length_drop, Nat.succ_mul] at *; omega

@[grind →] theorem length_of_mem_windows (member : window ∈ items.windows size) : window.length = size := by
  obtain ⟨start, inside, rfl⟩ := by simpa [windows] using member
  simp only [length_take, length_drop]; omega

@[grind →] theorem mem_of_mem_stepBy (member : item ∈ items.stepBy step) : item ∈ items := by
  obtain ⟨_, inside, first⟩ := mem_filterMap.1 member
  obtain ⟨_, _, rfl⟩ := mem_map.1 inside
  exact mem_of_mem_drop (mem_of_mem_take (mem_of_head? first))

theorem sorted_perm [Integral α] (items : List α) : items.sorted.Perm items := mergeSort_perm ..
@[simp, grind =] theorem length_sorted [Integral α] : items.sorted.length = items.length := items.sorted_perm.length_eq
@[simp, grind =] theorem mem_sorted [Integral α] : item ∈ items.sorted ↔ item ∈ items := items.sorted_perm.mem_iff

theorem pairwise_sorted [Integral α] (items : List α) : items.sorted.Pairwise fun a b => toInt a ≤ toInt b := by
  simpa [sorted] using pairwise_mergeSort (le := fun a b : α => toInt a ≤ toInt b) (by grind) (by grind) items

/-- `invariant` speaks of the elements that have been folded, and of the state after them. -/
theorem foldlM_spec {step : σ → α → Result σ} (invariant : List α → σ → Prop) (starts : invariant [] first)
    (keeps : ∀ done item rest state, items = done ++ item :: rest → invariant done state →
      (step state item).Meets (invariant (done ++ [item]))) :
    (items.foldlM step first).Meets (invariant items) := by
  induction items generalizing invariant first with
  | nil => exact meets_ok.2 starts
  | cons item _ rest =>
    refine (keeps [] item _ first rfl starts).bind fun _ holds => rest (invariant <| item :: ·) holds ?_
    exact fun done next later state split => keeps (item :: done) next later state (by simp [split])

/-- A fold in which each step adds the `term` of an element, as `sum` does. -/
theorem foldlM_sum_spec {step : Unsigned bits → α → Result (Unsigned bits)} (term : α → Nat)
    (adds : ∀ sum, ∀ item ∈ items, sum.val + term item < 2 ^ bits → (step sum item).Meets (·.val = sum.val + term item))
    (fits : first.val + (items.map term).sum < 2 ^ bits) :
    (items.foldlM step first).Meets (·.val = first.val + (items.map term).sum) := by
  refine foldlM_spec (fun done (sum : Unsigned bits) => sum.val = first.val + (done.map term).sum) (by simp) ?_
  rintro done item rest sum rfl holds
  simp only [map_append, map_cons, map_nil, sum_append, sum_cons, sum_nil] at *
  exact (adds sum item (by simp) (by omega)).weaken (by omega)

theorem sum_map_le (term : α → Nat) (each : ∀ item ∈ items, term item ≤ most) : (items.map term).sum ≤ items.length * most := by
  induction items with
  | nil => simp
  | cons item _ rest =>
    rw [map_cons, sum_cons, length_cons, Nat.succ_mul, Nat.add_comm]
    exact Nat.add_le_add (rest fun _ _ => each _ (by simp [*])) (each item (by simp))

theorem tryFold_spec {step : σ → α → Result (Flow σ β)} (invariant : List α → σ → Prop) (left : β → Prop)
    (starts : invariant [] first)
    (keeps : ∀ done item rest state, items = done ++ item :: rest → invariant done state →
      (step state item).Meets fun | .next state => invariant (done ++ [item]) state | .leave value => left value) :
    (items.tryFold step first).Meets fun | .next state => invariant items state | .leave value => left value := by
  induction items generalizing invariant first with
  | nil => exact meets_ok.2 starts
  | cons item _ rest =>
    refine (keeps [] item _ first rfl starts).bind fun
      | .leave _, holds => meets_ok.2 holds
      | .next _, holds => rest (invariant <| item :: ·) holds ?_
    exact fun done next later state split => keeps (item :: done) next later state (by simp [split])

theorem mapM_spec {step : α → Result β} (post : α → β → Prop) (each : ∀ item ∈ items, (step item).Meets (post item)) :
    (items.mapM step).Meets fun new => new.length = items.length ∧ ∀ pair ∈ items.zip new, post pair.1 pair.2 := by
  induction items with
  | nil => simp
  | cons item _ rest =>
    rw [mapM_cons]
    refine (each item (by simp)).bind fun _ _ => (rest (by grind)).bind fun _ _ => meets_ok.2 ?_
    simp only [zip_cons_cons]; grind

theorem mapM_length (step : α → Result β) : (items.mapM step).Ensures (·.length = items.length) := by
  induction items with
  | nil => simp
  | cons item rest ih =>
    rw [mapM_cons]
    cases step item <;> cases later : rest.mapM step <;> simp_all

/-! Where each step gives what a pure function does, the traversal is the pure one. -/

section
variable {test : α → Result Bool}

theorem mapM_eq {step : α → Result β} (pure : α → β) (each : ∀ item ∈ items, step item = ok (pure item)) :
    items.mapM step = ok (items.map pure) := by induction items <;> simp_all

theorem filterMapM_eq {step : α → Result (Option β)} (pure : α → Option β) (each : ∀ item ∈ items, step item = ok (pure item)) :
    items.filterMapM step = ok (items.filterMap pure) := by
  induction items with
  | nil => simp
  | cons item => cases found : pure item <;> simp_all

theorem findSomeM?_eq {step : α → Result (Option β)} (pure : α → Option β) (each : ∀ item ∈ items, step item = ok (pure item)) :
    items.findSomeM? step = ok (items.findSome? pure) := by
  induction items with
  | nil => simp
  | cons item => cases found : pure item <;> simp_all [findSomeM?]

theorem allM_eq (pure : α → Bool) (each : ∀ item ∈ items, test item = ok (pure item)) : items.allM test = ok (items.all pure) := by
  induction items with
  | nil => simp
  | cons item => cases found : pure item <;> simp_all [allM]

theorem anyM_eq (pure : α → Bool) (each : ∀ item ∈ items, test item = ok (pure item)) : items.anyM test = ok (items.any pure) := by
  induction items with
  | nil => simp
  | cons item => cases found : pure item <;> simp_all [anyM]

theorem findM?_eq (pure : α → Bool) (each : ∀ item ∈ items, test item = ok (pure item)) :
    items.findM? test = ok (items.find? pure) := by
  induction items with
  | nil => simp
  | cons item => cases found : pure item <;> simp_all [findM?]

end

/-! A traversal does not fail if no step does. -/

theorem foldlM_safe {step : σ → α → Result σ} (each : ∀ state, ∀ item ∈ items, (step state item).Safe) :
    (items.foldlM step first).Safe := by
  induction items generalizing first with
  | nil => exact safe_ok
  | cons item _ rest => exact (each first item (by simp)).bind fun _ _ => rest (by grind)

theorem tryFold_safe {step : σ → α → Result (Flow σ β)} (each : ∀ state, ∀ item ∈ items, (step state item).Safe) :
    (items.tryFold step first).Safe := by
  induction items generalizing first with
  | nil => exact safe_ok
  | cons item _ rest => exact (each first item (by simp)).bind fun | .next _, _ => rest (by grind) | .leave _, _ => safe_ok

theorem mapM_safe {step : α → Result β} (each : ∀ item ∈ items, (step item).Safe) : (items.mapM step).Safe := by
  induction items with
  | nil => exact safe_ok
  | cons item _ rest => rw [mapM_cons]; exact (each item (by simp)).bind fun _ _ => (rest (by grind)).bind fun _ _ => safe_ok

theorem filterMapM_safe {step : α → Result (Option β)} (each : ∀ item ∈ items, (step item).Safe) :
    (items.filterMapM step).Safe := by
  induction items with
  | nil => exact safe_ok
  | cons item _ rest =>
    rw [filterMapM_cons]
    exact (each item (by simp)).bind fun | none, _ => rest (by grind) | some _, _ => (rest (by grind)).bind fun _ _ => safe_ok

theorem findSomeM?_safe {step : α → Result (Option β)} (each : ∀ item ∈ items, (step item).Safe) :
    (items.findSomeM? step).Safe := by
  induction items with
  | nil => exact safe_ok
  | cons item _ rest => exact (each item (by simp)).bind fun | none, _ => rest (by grind) | some _, _ => safe_ok

theorem allM_safe {test : α → Result Bool} (each : ∀ item ∈ items, (test item).Safe) : (items.allM test).Safe := by
  induction items with
  | nil => exact safe_ok
  | cons item _ rest => exact (each item (by simp)).bind fun | true, _ => rest (by grind) | false, _ => safe_ok

theorem anyM_safe {test : α → Result Bool} (each : ∀ item ∈ items, (test item).Safe) : (items.anyM test).Safe := by
  induction items with
  | nil => exact safe_ok
  | cons item _ rest => exact (each item (by simp)).bind fun | false, _ => rest (by grind) | true, _ => safe_ok

theorem findM?_safe {test : α → Result Bool} (each : ∀ item ∈ items, (test item).Safe) : (items.findM? test).Safe := by
  induction items with
  | nil => exact safe_ok
  | cons item _ rest => exact (each item (by simp)).bind fun | false, _ => rest (by grind) | true, _ => safe_ok

end List
