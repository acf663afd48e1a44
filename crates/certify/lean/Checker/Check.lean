import Checker.Jump
import Checker.Operators

/-!
# Certificates, and the checker

The checker runs the program on symbolic values: from the start of each summarised function, and from each invariant.
It searches for nothing. Every path is a goal, and a script says how to bring each to an end: in a contradiction, at an
invariant, at a return that keeps the summary, or at a failure that is not claimed to be impossible.
-/

namespace Checker
open Core

/-- Acts on the first goal. -/
inductive Instruction where
  /-- Takes this many steps that choose, hand out or take in. Each puts its arms in the place of the first goal. -/
  | step (count : Nat)
  /-- Takes a step that computes, with a result that is a sum. -/
  | exact (quotient : Linear)
  /-- Takes a step that computes, with a new symbol for the result. -/
  | bound (lemmas : List Lemma)
  /-- Takes a step that calls, by this summary. -/
  | call (summary : Nat)
  /-- Lets a new symbol be the sum over `divisor`, rounded down. -/
  | divide (dividend : Linear) (divisor : Int)
  /-- Makes a goal for each of the `count` values, from `low` on, that the integer at a path may have. -/
  | cases (path : Path) (low : Int) (count : Nat)
  | derive (parts : List (Nat × Linear))
  | jump (invariant : Nat) (values : Array Linear)
  /-- Ends a goal whose facts contradict each other. -/
  | absurd
  /-- Ends a goal that has returned or failed. -/
  | finish

structure Invariant where
  control : Control
  state : State
  script : List Instruction

/-- What a function does when it is called apart. -/
structure Summary where
  function : Nat
  /-- About the memory that it starts with. -/
  requires : List Linear
  /-- About that memory, as symbol 0, and the result, as symbol 1. -/
  ensures : List Linear
  /-- The kinds of failure without a site in which it may end. -/
  passes : List String
  script : List Instruction
  invariants : Array Invariant

structure Certificate where
  /-- The failures that cannot happen. -/
  claims : List Failure
  summaries : Array Summary
  /-- The invariant of each struct: what holds of all that is in its pool. The path `[i]` stands for integer `i`. -/
  pools : Array (List Linear)

/-- Reads the path `[i]` as the value at `i`. -/
def tuple {α} (values : List α) (zero : α) (path : Path) : α := values[path.headD 0]?.getD zero

def Certificate.pool (certificate : Certificate) (pool : Nat) : List Linear := certificate.pools.getD pool []

structure Goal where
  point : Point
  state : State
  /-- Whether a step has been taken. Without one, a jump would be a circular argument. -/
  moved : Bool

def Summary.goal (summary : Summary) : Goal :=
  ⟨.start summary.function, ⟨.unknown [0], learn [] (summary.requires.map (.substitute (Tree.unknown [0]).read)), 1⟩, false⟩

def Invariant.goal (invariant : Invariant) : Goal := ⟨.running invariant.control, invariant.state, false⟩

/-- The world in which `ensures` is read. -/
def outcome {α} (entry result : Path → α) : Path → α
  | 0 :: path => entry path
  | path => result path.tail

structure Context where
  program : Program
  certificate : Certificate
  summary : Summary

namespace Context

def permits (context : Context) (failure : Failure) : Bool :=
  !context.certificate.claims.contains failure && (failure.site.isSome || context.summary.passes.contains failure.kind)

def action (context : Context) (goal : Goal) : Option Action :=
  match goal.point with
  | .running control => context.program.action control
  | _ => none

/-- A struct's invariant, said of these sums over memory. -/
def pool (context : Context) (state : State) (pool : Nat) (values : List Linear) : List Linear :=
  (context.certificate.pool pool).map (.substitute (tuple (values.map state.value) (.number 0)))

/-- The goals that replace `goal`. For `step` this takes one step, whatever the count. -/
def apply (context : Context) (goal : Goal) (instruction : Instruction) : Option (List Goal) :=
  let state := goal.state
  let symbol := Linear.read [state.fresh]
  match instruction with
  | .step _ =>
    match context.action goal with
    | some (.choose arms) => some (arms.filterMap fun arm => (state.follow arm).map (⟨arm.next, ·, true⟩))
    | some (.handOut pool values next) =>
      if knows state.facts (context.pool state pool values) then some [⟨next, state, true⟩] else none
    | some (.takeIn pool values next) => some [⟨next, state.assume (context.pool state pool values), true⟩]
    | _ => none
  | .exact quotient =>
    match context.action goal with
    | some (.compute target operator left right next) =>
      (exact operator (state.value left) (state.value right) quotient).bind fun (premises, value) =>
        if knows state.facts premises then some [⟨next, { state with memory := state.memory.set target value }, true⟩]
        else none
    | _ => none
  | .bound lemmas =>
    match context.action goal with
    | some (.compute target operator left right next) =>
      let statements := lemmas.map (Lemma.statement (state.value left) (state.value right) symbol operator)
      let named := { state with memory := state.memory.set target symbol, fresh := state.fresh + 1 }
      if statements.all (knows state.facts ·.1) then some [⟨next, named.assume (statements.flatMap (·.2)), true⟩]
      else none
    | _ => none
  | .call index =>
    match context.action goal, context.certificate.summaries[index]? with
    | some (.call function given target site next), some callee =>
      let entry := (state.memory.under given).read
      let ensured := callee.ensures.map (.substitute (outcome entry (Tree.unknown [state.fresh]).read))
      if callee.function = function ∧ knows state.facts (callee.requires.map (.substitute entry)) ∧
          callee.passes.all fun kind => context.permits ⟨site, kind⟩
      then some [⟨next, (state.forget target).assume ensured, true⟩] else none
    | _, _ => none
  | .divide dividend divisor =>
    if 0 < divisor ∧ isBelow state.fresh dividend then
      some [{ goal with state := { state with fresh := state.fresh + 1 }.assume (isQuotient dividend divisor symbol) }]
    else none
  | .cases path low count =>
    let value := state.memory.read path
    let fixed (known : Int) : State :=
      let known := Linear.number known
      { state with memory := state.memory.set path known }.assume [value - known, known - value]
    if knows state.facts [value - Linear.number low, Linear.number (low + count - 1) - value] then
      some ((List.range count).map fun (offset : Nat) => { goal with state := fixed (low + offset) })
    else none
  | .derive parts =>
    if knows state.facts (parts.map (·.2)) then some [{ goal with state := state.assume [combine parts] }] else none
  | .jump index values =>
    context.summary.invariants[index]?.bind fun invariant =>
      if goal.moved ∧ goal.point = .running invariant.control ∧ state.implies invariant.state values then some []
      else none
  | .absurd => if knows state.facts [.number (-1)] then some [] else none
  | .finish =>
    match goal.point with
    | .running _ => none
    | .failed failure => if context.permits failure then some [] else none
    | .returned =>
      let meaning := outcome (Tree.unknown [0]).read (state.memory.under [0, 0]).read
      if knows state.facts (context.summary.ensures.map (.substitute meaning)) then some [] else none

/-- Applies an instruction so many times. -/
def repeated (context : Context) (instruction : Instruction) : Nat → List Goal → Option (List Goal)
  | 0, goals => some goals
  | _ + 1, [] => none
  | count + 1, goal :: goals =>
    match context.apply goal instruction with
    | some first => context.repeated instruction count (first ++ goals)
    | none => none

/-- `none` if the script ends every goal; or else how many instructions were left when it went wrong. -/
def fault (context : Context) : List Instruction → List Goal → Option Nat
  | [], goals => if goals.isEmpty then none else some 0
  | instruction :: script, goals =>
    match context.repeated instruction (if let .step count := instruction then count else 1) goals with
    | some goals => context.fault script goals
    | none => some (script.length + 1)

/-- Each script of the summary, with the goal from which it starts. -/
def obligations (context : Context) : List (List Instruction × Goal) :=
  (context.summary.script, context.summary.goal) :: context.summary.invariants.toList.map fun it => (it.script, it.goal)

def accepts (context : Context) : Bool :=
  context.obligations.all fun (script, goal) => (context.fault script [goal]).isNone

end Context

def Certificate.covers (certificate : Certificate) (root : Nat) : Bool :=
  certificate.summaries.any fun summary => summary.function == root && summary.requires.isEmpty

def accepts (program : Program) (certificate : Certificate) : Bool :=
  program.roots.all certificate.covers &&
    certificate.summaries.all fun summary => Context.accepts ⟨program, certificate, summary⟩

end Checker
