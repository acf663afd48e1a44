import Checker.Check

/-!
# The checker accepts only what is true

By induction on the length of runs. Suppose that all summaries and invariants are right for runs shorter than `n`.
A script starts from one of them and takes a step before it relies on any, so it is right for runs of length `n` too.
-/

namespace Checker
open Core

namespace Context
variable {context : Context} {limit : Nat} {goal : Goal} {goals : List Goal}

/-- The summary allows this ending, for a call that started with the memory `entry`. -/
def Allows (context : Context) (entry : Memory) : Ending → Prop
  | .returned result => Holds (outcome entry result) context.summary.ensures
  | .failed failure => context.permits failure

/-- Every run from the goal that is shorter than `limit` has an ending that the summary allows. -/
def Safe (context : Context) (limit : Nat) (goal : Goal) : Prop :=
  ∀ entry memory steps ending, steps < limit → goal.state.Describes entry memory →
    Runs context.program steps goal.point memory ending → context.Allows entry ending

/-- What a script has to show of a goal. -/
def Settled (context : Context) (limit : Nat) (goal : Goal) : Prop :=
  context.Safe (if goal.moved then limit else limit + 1) goal

/-- The induction hypothesis. -/
structure Trusted (context : Context) (limit : Nat) : Prop where
  summaries : ∀ summary ∈ context.certificate.summaries, Safe { context with summary } limit summary.goal
  invariants : ∀ invariant ∈ context.summary.invariants, context.Safe limit invariant.goal

theorem eval_outcome (world : Memory) (entry result : Tree) :
    (fun path => (outcome entry.read result.read path).eval world) = outcome (entry.eval world) (result.eval world) := by
  funext path
  unfold outcome
  split <;> simp

theorem describes_entry {summary : Summary} {entry} (required : Holds entry summary.requires) :
    summary.goal.state.Describes entry entry := by
  refine ⟨fun path => entry path.tail, fun world agree => ?_⟩
  have same : world.under [0] = entry := funext fun path => agree 0 path Nat.one_pos
  exact ⟨same, by simpa [Summary.goal], holds_learn holds_nil (by simpa [same])⟩

/-- To settle a goal that takes a step, look at the runs from it that are no longer than `limit`. -/
theorem settled_of_action {action} (acts : context.action goal = some action)
    (safe : ∀ control entry memory steps ending, context.program.action control = some action → steps ≤ limit →
      goal.state.Describes entry memory → Runs context.program steps (.running control) memory ending →
      context.Allows entry ending) : context.Settled limit goal := by
  intro entry memory steps ending short described run
  unfold Context.action at acts
  split at acts
  next control point => exact safe control entry memory steps ending acts (by grind) described (point ▸ run)
  next => contradiction

theorem step_sound {count} (applied : context.apply goal (.step count) = some goals)
    (rest : ∀ goal ∈ goals, context.Settled limit goal) : context.Settled limit goal := by
  simp only [apply] at applied
  split at applied <;> cases applied
  next arms acts =>
  refine settled_of_action acts fun control entry memory steps ending acts short described run => ?_
  cases run with
  | choose same member guard performs run =>
    cases acts.symm.trans same
    obtain ⟨next, follows, described⟩ := described.follow guard performs
    exact rest ⟨_, next, true⟩ (List.mem_filterMap.2 ⟨_, member, by simp [follows]⟩) _ _ _ _ short described run
  | compute same | callReturns same | callFails same => cases acts.symm.trans same

/-- A step that computes is sound if the next state describes the memory with the result in it. -/
theorem compute_sound {target operator left right next state}
    (acts : context.action goal = some (.compute target operator left right next))
    (rest : context.Settled limit ⟨next, state, true⟩)
    (step : ∀ entry memory, goal.state.Describes entry memory →
      state.Describes entry (memory.set target (operator.apply (left.eval memory) (right.eval memory)))) :
    context.Settled limit goal := by
  refine settled_of_action acts fun control entry memory steps ending acts short described run => ?_
  cases run with
  | compute same run =>
    cases acts.symm.trans same
    exact rest _ _ _ _ short (step _ _ described) run
  | choose same | callReturns same | callFails same => cases acts.symm.trans same

theorem exact_step_sound {quotient} (applied : context.apply goal (.exact quotient) = some goals)
    (rest : ∀ goal ∈ goals, context.Settled limit goal) : context.Settled limit goal := by
  simp only [apply] at applied
  split at applied
  case h_2 => contradiction
  next acts =>
  simp only [Option.bind_eq_some_iff, Option.ite_none_right_eq_some, Option.some.injEq] at applied
  obtain ⟨⟨premises, value⟩, found, known, rfl⟩ := applied
  refine compute_sound acts (rest _ (.head _)) fun _ _ described => described.map rfl fun world valid => ?_
  have := exact_sound found (holds_of_knows known valid.facts)
  exact ⟨valid.entry, by simp [← this, valid.memory, valid.value], valid.facts⟩

theorem bound_sound {lemmas} (applied : context.apply goal (.bound lemmas) = some goals)
    (rest : ∀ goal ∈ goals, context.Settled limit goal) : context.Settled limit goal := by
  simp only [apply] at applied
  split at applied
  case h_2 => contradiction
  next _ operator left right _ acts =>
  simp only [Option.ite_none_right_eq_some, Option.some.injEq, List.all_eq_true] at applied
  obtain ⟨known, rfl⟩ := applied
  refine compute_sound acts (rest _ (.head _)) fun _ memory described => ?_
  refine described.name (fun _ => operator.apply (left.eval memory) (right.eval memory)) rfl fun world valid named => ?_
  have named : world [goal.state.fresh] = _ := congrFun named []
  refine State.TrueIn.assume ⟨valid.entry, by simp [valid.memory, named], valid.facts⟩ fun fact member => ?_
  obtain ⟨statement, listed, member⟩ := List.mem_flatMap.1 member
  have premises := holds_of_knows (known statement listed) valid.facts
  obtain ⟨lemma, _, rfl⟩ := List.mem_map.1 listed
  exact Lemma.sound (by simp [named, valid.value]) premises fact member

theorem call_sound {index} (trusted : context.Trusted limit) (applied : context.apply goal (.call index) = some goals)
    (rest : ∀ goal ∈ goals, context.Settled limit goal) : context.Settled limit goal := by
  simp only [apply] at applied
  split at applied
  case h_2 => contradiction
  next _ given _ site _ callee acts found =>
  simp only [Option.ite_none_right_eq_some, Option.some.injEq, List.all_eq_true] at applied
  obtain ⟨⟨rfl, required, passed⟩, rfl⟩ := applied
  refine settled_of_action acts fun control entry memory steps ending acts short described run => ?_
  have summarised steps ending short := trusted.summaries callee (Array.mem_of_getElem? found)
    (memory.under given) _ steps ending short <| describes_entry <| by
      obtain ⟨world, valid⟩ := described.world
      simpa [valid.memory] using holds_of_knows required valid.facts
  cases run with
  | @callReturns _ _ _ _ _ _ _ result _ _ _ same inner run =>
    cases acts.symm.trans same
    have ensured : Holds _ _ := summarised _ _ (by omega) inner
    refine rest _ (.head _) _ _ _ _ (by simp; omega) (described.name result rfl fun world valid named => ?_) run
    refine State.TrueIn.assume ⟨valid.entry, by simp [State.perform, valid.memory, named], valid.facts⟩ ?_
    simpa [eval_outcome, valid.memory, named] using ensured
  | @callFails _ _ _ _ _ _ _ failure _ same inner =>
    cases acts.symm.trans same
    have permitted : permits _ _ := summarised _ _ (by omega) inner
    obtain ⟨_ | own, kind⟩ := failure
    · exact passed kind (by simp_all [permits])
    · simpa [Allows, permits, Failure.chargedTo] using permitted
  | choose same | compute same => cases acts.symm.trans same

theorem divide_sound {state : State} {entry memory dividend divisor} (described : state.Describes entry memory)
    (positive : 0 < divisor) (below : isBelow state.fresh dividend) :
    ({ state with fresh := state.fresh + 1 }.assume (isQuotient dividend divisor (.read [state.fresh]))).Describes
      entry memory := by
  obtain ⟨world, valid⟩ := described
  refine ⟨world.put [state.fresh] fun _ => dividend.eval world / divisor, fun other agree => ?_⟩
  have named := agree state.fresh [] (Nat.lt_succ_self _)
  have agree : Agree state.fresh world other := fun symbol path lower => by
    simp [agree symbol path (Nat.lt_succ_of_lt lower), Memory.put, Nat.ne_of_lt lower]
  have valid := valid other agree
  refine State.TrueIn.assume ⟨valid.entry, valid.memory, valid.facts⟩ ?_
  have := Int.mul_ediv_self_le (x := dividend.eval world) (Int.ne_of_gt positive)
  have := Int.lt_mul_ediv_self_add (x := dividend.eval world) positive
  simp [isQuotient, eval_of_isBelow below agree, named, Memory.put]
  omega

theorem finish_sound (applied : context.apply goal .finish = some goals) : context.Settled limit goal := by
  intro entry memory steps ending _ described run
  obtain ⟨world, valid⟩ := described.world
  obtain ⟨point, state, moved⟩ := goal
  cases run <;> simp only [apply, Option.ite_none_right_eq_some, reduceCtorEq] at applied
  · simpa [Allows, eval_outcome, valid.memory, valid.entry] using holds_of_knows applied.1 valid.facts
  · exact applied.1

theorem apply_sound {instruction} (trusted : context.Trusted limit) (applied : context.apply goal instruction = some goals)
    (rest : ∀ goal ∈ goals, context.Settled limit goal) : context.Settled limit goal := by
  cases instruction
  case step => exact step_sound applied rest
  case exact => exact exact_step_sound applied rest
  case bound => exact bound_sound applied rest
  case call => exact call_sound trusted applied rest
  case finish => exact finish_sound applied
  all_goals
    simp only [apply, Option.bind_eq_some_iff, Option.ite_none_right_eq_some, Option.some.injEq] at applied
    intro entry memory steps ending short described run
  case divide =>
    obtain ⟨⟨positive, below⟩, rfl⟩ := applied
    exact rest _ (.head _) _ _ _ _ short (divide_sound described positive below) run
  case derive =>
    obtain ⟨known, rfl⟩ := applied
    refine rest _ (.head _) _ _ _ _ short (described.map rfl fun _ valid => valid.assume ?_) run
    simpa using combine_nonneg (holds_of_knows known valid.facts)
  case jump =>
    obtain ⟨invariant, found, ⟨moved, there, implied⟩, _⟩ := applied
    rw [there] at run
    exact trusted.invariants invariant (Array.mem_of_getElem? found) _ _ _ _ (by simpa [moved] using short)
      (described.jump implied) run
  case absurd =>
    obtain ⟨world, valid⟩ := described.world
    simpa using holds_of_knows applied.1 valid.facts

theorem repeated_sound {instruction count after} (trusted : context.Trusted limit)
    (applied : context.repeated instruction count goals = some after)
    (rest : ∀ goal ∈ after, context.Settled limit goal) : ∀ goal ∈ goals, context.Settled limit goal := by
  fun_induction repeated <;> grind [apply_sound]

theorem fault_sound {script} (trusted : context.Trusted limit) (ends : context.fault script goals = none) :
    ∀ goal ∈ goals, context.Settled limit goal := by
  fun_induction fault
  next => simp_all
  next => contradiction
  next applied rest => exact repeated_sound trusted applied (rest ends)
  next => contradiction

end Context

/-- Every summary and invariant of an accepted certificate is right, for runs of every length. -/
theorem trusted_of_accepts {program certificate} (accepted : accepts program certificate) (limit : Nat) :
    ∀ summary ∈ certificate.summaries, Context.Trusted ⟨program, certificate, summary⟩ limit := by
  induction limit with
  | zero => exact fun _ _ => ⟨fun _ _ _ _ _ _ => nofun, fun _ _ _ _ _ _ => nofun⟩
  | succ limit shorter =>
    simp only [accepts, Context.accepts, Bool.and_eq_true, Array.all_eq_true', List.all_eq_true] at accepted
    have settled summary member obligation listed :=
      Context.fault_sound (shorter summary member)
        (Option.isNone_iff_eq_none.1 (accepted.2 summary member obligation listed)) _ (.head _)
    exact fun summary member => ⟨fun callee member => settled callee member _ (.head _), fun invariant listed =>
      settled summary member _ (.tail _ (List.mem_map_of_mem (Array.mem_toList_iff.2 listed)))⟩

/-- **If the checker accepts, then no run from a root ends in a claimed failure.** -/
theorem sound {program certificate} (accepted : accepts program certificate) :
    ∀ failure ∈ certificate.claims, ¬program.CanFail failure := by
  intro failure claimed ⟨root, isRoot, steps, memory, run⟩
  have covered := List.all_eq_true.1 (Bool.and_eq_true_iff.1 accepted).1 root isRoot
  simp only [Certificate.covers, Array.any_eq_true', Bool.and_eq_true, beq_iff_eq, List.isEmpty_iff] at covered
  obtain ⟨summary, member, rfl, unconditional⟩ := covered
  have := (trusted_of_accepts accepted (steps + 1) summary member).summaries summary member memory memory steps _
    (Nat.lt_succ_self _) (Context.describes_entry (by simp [unconditional])) run
  simp [Context.Allows, Context.permits, claimed] at this

end Checker
