import Checker.Check
import Theory.PostFixedPoint

/-!
# The checker accepts only what is true

A certificate stands for a set of moments, `Certificate.describes`. If the checker accepts, then the rules of the
semantics lead from that set only into it: it is a post-fixed point. `Theory.postFixedPoint_sound` then says that it holds
every moment of every run, and no claimed failure is in it.

The work is in `keeps_of_ends`. A script covers the first step from its goal, and hands what follows to later goals.
-/

namespace Checker
open Core

namespace Context
variable {context : Context} {goal : Goal} {goals : List Goal} {entry memory : Memory}

/-- Some instructions bring the goal to an end. -/
inductive Ends (context : Context) : Goal → Prop where
  | of {goal instruction goals} : context.apply goal instruction = some goals → (∀ next ∈ goals, Ends context next) →
    Ends context goal

theorem ends_of_repeated {instruction count after} (applied : context.repeated instruction count goals = some after)
    (rest : ∀ goal ∈ after, context.Ends goal) : ∀ goal ∈ goals, context.Ends goal := by
  fun_induction repeated <;> try contradiction
  next => cases applied; exact rest
  next applies later =>
    obtain ⟨first, others⟩ := List.forall_mem_append.1 (later applied)
    exact List.forall_mem_cons.2 ⟨.of applies first, others⟩

theorem ends_of_fault {script} (ends : context.fault script goals = none) : ∀ goal ∈ goals, context.Ends goal := by
  fun_induction fault
  next => simp_all
  next => contradiction
  next applied rest => exact ends_of_repeated applied (rest ends)
  next => contradiction

/-- A goal that ends describes this point and memory. -/
def Covers (context : Context) (entry : Memory) (point : Point) (memory : Memory) : Prop :=
  ∃ state moved, context.Ends ⟨point, state, moved⟩ ∧ state.Describes entry memory

/-- Whatever the action leads to is covered, and what it passes on keeps the certificate's promises. -/
def Allows (context : Context) (entry memory : Memory) : Action → Prop
  | .choose arms =>
    ∀ arm ∈ arms, ∀ after, Holds memory arm.guard → Performs arm.effects memory after → context.Covers entry arm.next after
  | .compute target operator left right next =>
    context.Covers entry next (memory.set target (operator.apply (left.eval memory) (right.eval memory)))
  | .call function given target site next =>
    ∃ callee ∈ context.certificate.summaries, callee.function = function ∧ Holds (memory.under given) callee.requires ∧
      (∀ kind ∈ callee.passes, context.permits ⟨site, kind⟩) ∧
      ∀ result, Holds (outcome (memory.under given) result) callee.ensures →
        context.Covers entry next (memory.put target result)
  | .handOut pool values next =>
    Holds (tuple (values.map (·.eval memory)) 0) (context.certificate.pool pool) ∧ context.Covers entry next memory
  | .takeIn pool values next =>
    Holds (tuple (values.map (·.eval memory)) 0) (context.certificate.pool pool) → context.Covers entry next memory

/-- A call that started with the memory `entry` keeps its summary at this point, and for one more step. -/
def Keeps (context : Context) (entry memory : Memory) : Point → Prop
  | .returned => Holds (outcome entry (memory.under [0, 0])) context.summary.ensures
  | .failed failure => context.permits failure
  | .running control => ∀ action, context.program.action control = some action → context.Allows entry memory action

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

theorem holds_pool {state : State} {world pool values} (valid : state.TrueIn entry memory world) :
    Holds world (context.pool state pool values) ↔
      Holds (tuple (values.map (·.eval memory)) 0) (context.certificate.pool pool) := by
  rw [Context.pool, holds_substitute]
  refine iff_of_eq (congrArg (Holds · _) (funext fun path => ?_))
  simp only [tuple, List.getElem?_map]
  cases values[path.headD 0]? <;> simp [valid.value]

theorem keeps_of_action {action} (acts : context.action goal = some action) (allows : context.Allows entry memory action) :
    context.Keeps entry memory goal.point := by
  unfold Context.action at acts
  split at acts
  next point => exact point ▸ fun _ same => Option.some.inj (acts.symm.trans same) ▸ allows
  next => contradiction

section
variable (described : goal.state.Describes entry memory) (rest : ∀ goal ∈ goals, context.Ends goal)
include described rest

theorem step_sound {count} (applied : context.apply goal (.step count) = some goals) :
    context.Keeps entry memory goal.point := by
  simp only [apply] at applied
  split at applied
  next acts =>
    cases applied
    refine keeps_of_action acts fun arm member after guard performs => ?_
    obtain ⟨next, follows, described⟩ := described.follow guard performs
    exact ⟨next, true, rest _ (List.mem_filterMap.2 ⟨_, member, by simp [follows]⟩), described⟩
  next acts =>
    obtain ⟨known, ⟨⟩⟩ := Option.ite_none_right_eq_some.1 applied
    obtain ⟨world, valid⟩ := described.world
    exact keeps_of_action acts ⟨(holds_pool valid).1 (holds_of_knows known valid.facts), _, _, rest _ (.head _), described⟩
  next acts =>
    cases applied
    exact keeps_of_action acts fun kept =>
      ⟨_, _, rest _ (.head _), described.map rfl fun _ valid => valid.assume ((holds_pool valid).2 kept)⟩
  next => contradiction

theorem exact_step_sound {quotient} (applied : context.apply goal (.exact quotient) = some goals) :
    context.Keeps entry memory goal.point := by
  simp only [apply] at applied
  split at applied
  case h_2 => contradiction
  next acts =>
  simp only [Option.bind_eq_some_iff, Option.ite_none_right_eq_some, Option.some.injEq] at applied
  obtain ⟨⟨premises, value⟩, found, known, rfl⟩ := applied
  refine keeps_of_action acts ⟨_, _, rest _ (.head _), described.map rfl fun world valid => ?_⟩
  have := exact_sound found (holds_of_knows known valid.facts)
  exact ⟨valid.entry, by simp [← this, valid.memory, valid.value], valid.facts⟩

theorem bound_sound {lemmas} (applied : context.apply goal (.bound lemmas) = some goals) :
    context.Keeps entry memory goal.point := by
  simp only [apply] at applied
  split at applied
  case h_2 => contradiction
  next _ operator left right _ acts =>
  simp only [Option.ite_none_right_eq_some, Option.some.injEq, List.all_eq_true] at applied
  obtain ⟨known, rfl⟩ := applied
  refine keeps_of_action acts ⟨_, _, rest _ (.head _), ?_⟩
  refine described.name (fun _ => operator.apply (left.eval memory) (right.eval memory)) rfl fun world valid named => ?_
  have named : world [goal.state.fresh] = _ := congrFun named []
  refine State.TrueIn.assume ⟨valid.entry, by simp [valid.memory, named], valid.facts⟩ fun fact member => ?_
  obtain ⟨statement, listed, member⟩ := List.mem_flatMap.1 member
  have premises := holds_of_knows (known statement listed) valid.facts
  obtain ⟨lemma, _, rfl⟩ := List.mem_map.1 listed
  exact Lemma.sound (by simp [named, valid.value]) premises fact member

theorem call_sound {index} (applied : context.apply goal (.call index) = some goals) :
    context.Keeps entry memory goal.point := by
  simp only [apply] at applied
  split at applied
  case h_2 => contradiction
  next callee acts found =>
  simp only [Option.ite_none_right_eq_some, Option.some.injEq, List.all_eq_true] at applied
  obtain ⟨⟨same, required, passed⟩, rfl⟩ := applied
  refine keeps_of_action acts ⟨callee, Array.mem_of_getElem? found, same, ?_, passed, fun result ensured => ?_⟩
  · obtain ⟨world, valid⟩ := described.world
    simpa [valid.memory] using holds_of_knows required valid.facts
  · refine ⟨_, _, rest _ (.head _), described.name result rfl fun world valid named => ?_⟩
    refine State.TrueIn.assume ⟨valid.entry, by simp [State.forget, valid.memory, named], valid.facts⟩ ?_
    simpa [eval_outcome, valid.memory, named] using ensured

end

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

theorem cases_sound {path low count} (described : goal.state.Describes entry memory)
    (applied : context.apply goal (.cases path low count) = some goals) :
    ∃ state, { goal with state } ∈ goals ∧ state.Describes entry memory := by
  obtain ⟨known, ⟨⟩⟩ := Option.ite_none_right_eq_some.1 applied
  obtain ⟨world, valid⟩ := described.world
  have within := holds_of_knows known valid.facts
  simp [valid.memory] at within
  obtain ⟨offset, below, same⟩ : ∃ offset : Nat, offset < count ∧ low + offset = memory path :=
    ⟨(memory path - low).toNat, by omega, by omega⟩
  have unchanged : memory.set path (memory path) = memory := by funext other; simp +contextual [Memory.set]
  refine ⟨_, List.mem_map.2 ⟨offset, List.mem_range.2 below, rfl⟩, described.map rfl fun _ valid => ?_⟩
  exact State.TrueIn.assume ⟨valid.entry, by simp [valid.memory, same, unchanged], valid.facts⟩ (by simp [valid.memory, same])

theorem finish_sound (described : goal.state.Describes entry memory) (applied : context.apply goal .finish = some goals) :
    context.Keeps entry memory goal.point := by
  obtain ⟨world, valid⟩ := described.world
  obtain ⟨point, state, moved⟩ := goal
  cases point <;> simp only [apply, Option.ite_none_right_eq_some, reduceCtorEq] at applied
  · simpa [Keeps, eval_outcome, valid.memory, valid.entry] using holds_of_knows applied.1 valid.facts
  · exact applied.1

/-- Only a goal that has moved can jump, so only such a goal relies on the invariants. -/
theorem keeps_of_ends (ends : context.Ends goal) (described : goal.state.Describes entry memory)
    (invariants : goal.moved → ∀ invariant ∈ context.summary.invariants, invariant.state.Describes entry memory →
      context.Keeps entry memory (.running invariant.control)) : context.Keeps entry memory goal.point := by
  induction ends with | @of goal instruction goals applied rest later =>
  cases instruction
  case step => exact step_sound described rest applied
  case exact => exact exact_step_sound described rest applied
  case bound => exact bound_sound described rest applied
  case call => exact call_sound described rest applied
  case finish => exact finish_sound described applied
  case cases =>
    obtain ⟨state, member, described⟩ := cases_sound described applied
    exact later { goal with state } member described invariants
  all_goals simp only [apply, Option.bind_eq_some_iff, Option.ite_none_right_eq_some, Option.some.injEq] at applied
  case divide =>
    obtain ⟨⟨positive, below⟩, rfl⟩ := applied
    exact List.forall_mem_singleton.1 later (divide_sound described positive below) invariants
  case derive =>
    obtain ⟨known, rfl⟩ := applied
    refine List.forall_mem_singleton.1 later (described.map rfl fun _ valid => valid.assume ?_) invariants
    simpa using combine_nonneg (holds_of_knows known valid.facts)
  case jump =>
    obtain ⟨invariant, found, ⟨moved, there, implied⟩, _⟩ := applied
    exact there ▸ invariants moved invariant (Array.mem_of_getElem? found) (described.jump implied)
  case absurd =>
    obtain ⟨world, valid⟩ := described.world
    simpa using holds_of_knows applied.1 valid.facts

theorem ends_of_accepts (accepted : context.accepts) {script} (listed : (script, goal) ∈ context.obligations) :
    context.Ends goal :=
  ends_of_fault (Option.isNone_iff_eq_none.1 (List.all_eq_true.1 accepted _ listed)) _ (.head _)

theorem Covers.keeps {point} (covered : context.Covers entry point memory) (accepted : context.accepts) :
    context.Keeps entry memory point := by
  obtain ⟨state, moved, ends, described⟩ := covered
  refine keeps_of_ends ends described fun _ invariant listed described => ?_
  have ends : context.Ends invariant.goal :=
    ends_of_accepts accepted (.tail _ (List.mem_map.2 ⟨invariant, Array.mem_toList_iff.2 listed, rfl⟩))
  exact keeps_of_ends ends described nofun

end Context

variable {program : Program} {certificate : Certificate}

def Summary.AppliesTo (summary : Summary) (moment : Moment) : Prop :=
  summary.function = moment.function ∧ Holds moment.entry summary.requires

/-- The moments that a certificate allows: some summary applies, and each one that applies is kept. -/
def Certificate.describes (certificate : Certificate) (program : Program) (moment : Moment) : Prop :=
  (∃ summary ∈ certificate.summaries, summary.AppliesTo moment) ∧
    ∀ summary ∈ certificate.summaries, summary.AppliesTo moment →
      Context.Keeps ⟨program, certificate, summary⟩ moment.entry moment.memory moment.point

/-- **What an accepted certificate describes is a post-fixed point of the semantics.** -/
theorem postFixedPoint_of_accepts (accepted : accepts program certificate) :
    Theory.consequences program.Rule (certificate.describes program) ≤ certificate.describes program := by
  simp only [accepts, Bool.and_eq_true, Array.all_eq_true', List.all_eq_true] at accepted
  obtain ⟨roots, scripts⟩ := accepted
  have starts {function memory} (applies : ∃ summary ∈ certificate.summaries, summary.AppliesTo (.start function memory)) :
      certificate.describes program (.start function memory) := by
    refine ⟨applies, fun summary member ⟨same, required⟩ => Context.Covers.keeps ?_ (scripts summary member)⟩
    cases same
    exact ⟨_, _, Context.ends_of_accepts (scripts summary member) (.head _), Context.describes_entry required⟩
  intro moment ⟨premises, rule, known⟩
  cases rule with
  | root isRoot =>
    have covered := roots _ isRoot
    simp only [Certificate.covers, Array.any_eq_true', Bool.and_eq_true, beq_iff_eq, List.isEmpty_iff] at covered
    obtain ⟨summary, member, same, unconditional⟩ := covered
    exact starts ⟨summary, member, same, by simp [unconditional]⟩
  | choose acts listed guard performs =>
    obtain ⟨some, kept⟩ := known _ (.head _)
    exact ⟨some, fun summary member applies =>
      (kept summary member applies _ acts _ listed _ guard performs).keeps (scripts summary member)⟩
  | compute acts =>
    obtain ⟨some, kept⟩ := known _ (.head _)
    exact ⟨some, fun summary member applies =>
      Context.Covers.keeps (kept summary member applies _ acts) (scripts summary member)⟩
  | callStarts acts =>
    obtain ⟨⟨summary, member, applies⟩, kept⟩ := known _ (.head _)
    obtain ⟨callee, listed, same, required, _⟩ := kept summary member applies _ acts
    exact starts ⟨callee, listed, same, required⟩
  | callReturns acts =>
    obtain ⟨some, kept⟩ := known _ (.head _)
    refine ⟨some, fun summary member applies => ?_⟩
    obtain ⟨callee, listed, same, required, _, goesOn⟩ := kept summary member applies _ acts
    exact (goesOn _ ((known _ (.tail _ (.head _))).2 callee listed ⟨same, required⟩)).keeps (scripts summary member)
  | @callFails _ _ _ _ _ _ _ _ _ failure _ acts =>
    obtain ⟨some, kept⟩ := known _ (.head _)
    refine ⟨some, fun summary member applies => ?_⟩
    obtain ⟨callee, listed, same, required, passed, _⟩ := kept summary member applies _ acts
    have permitted : Context.permits _ _ := (known _ (.tail _ (.head _))).2 callee listed ⟨same, required⟩
    obtain ⟨_ | own, kind⟩ := failure
    · simp [Context.permits] at permitted
      exact passed kind permitted.2
    · simpa [Context.Keeps, Context.permits, Failure.chargedTo] using permitted
  | handOut acts =>
    obtain ⟨some, kept⟩ := known _ (.head _)
    exact ⟨some, fun summary member applies => (kept summary member applies _ acts).2.keeps (scripts summary member)⟩
  | takeIn acts gives same =>
    obtain ⟨some, kept⟩ := known _ (.head _)
    obtain ⟨⟨giver, listed, applies⟩, keptThere⟩ := known _ (.tail _ (.head _))
    have invariant := (keptThere giver listed applies _ gives).1
    exact ⟨some, fun summary member applies =>
      (kept summary member applies _ acts (same ▸ invariant)).keeps (scripts summary member)⟩

/-- **If the checker accepts, then no run from a root ends in a claimed failure.** -/
theorem sound (accepted : accepts program certificate) : ∀ failure ∈ certificate.claims, ¬program.CanFail failure := by
  intro failure claimed ⟨root, _, entry, memory, reaches⟩
  obtain ⟨⟨summary, member, applies⟩, kept⟩ :=
    Theory.postFixedPoint_sound Theory.collecting Theory.collecting_valid (postFixedPoint_of_accepts accepted) reaches
  simpa [Context.Keeps, Context.permits, claimed] using kept summary member applies

end Checker
