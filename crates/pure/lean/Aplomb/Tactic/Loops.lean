import Aplomb.Tactic.Walk

/-!
Proves a goal that is at a loop by induction, from an invariant.

A loop's state is a row of *slots*: the arguments that change, with each structure taken apart into its fields. The
invariant and the measure are functions of the slots.
-/

namespace Aplomb.Tactic
open Lean Meta

structure Loop where
  /-- `fun slots => f.loop arguments` -/
  call : Expr
  /-- The slots' values at the entry. -/
  initial : Array Expr
  function : Expr
  /-- The function, given the arguments that stay the same: `fun varying => f.loop arguments`. -/
  self : Expr
  /-- Its definition, with a variable in the place of `self`: `fun again parameters => body`. -/
  functional : Expr
  /-- The positions of the arguments that some recursive call changes. -/
  varying : Array Nat

def Loop.withSlots (loop : Loop) (action : Array Expr → MetaM α) : MetaM α :=
  lambdaBoundedTelescope loop.call loop.initial.size fun slots _ => action slots

def Loop.arguments (loop : Loop) (slots : Array Expr) : Array Expr := (loop.call.beta slots).getAppArgs

/-- The call of `again` that starts a round with these slots. -/
def Loop.next (loop : Loop) (again : Expr) (slots : Array Expr) : Expr :=
  mkAppN again (loop.varying.map ((loop.arguments slots)[·]!))

/-- One round, which goes on by calling `again`. -/
def Loop.round (loop : Loop) (again : Expr) (slots : Array Expr) : Expr :=
  loop.functional.beta (#[again] ++ loop.arguments slots)

/-- The constructor and the fields of a value, if it is a tuple or a structure of the Rust code. -/
def fields? (value : Expr) : MetaM (Option (Expr × Array (Name × Expr))) := do
  let type ← whnfR (← inferType value)
  let .const name levels := type.getAppFn | return none
  let isLibrary := (← findModuleOf? name).any fun module => module.getRoot == `Init || module.getRoot == `Aplomb
  unless isNonRecStructure (← getEnv) name && (name == ``Prod || !isLibrary) do return none
  let constructor := getStructureCtor (← getEnv) name
  let value ← withReducible (whnfCore value)
  let fields ← (getStructureFields (← getEnv) name).mapIdxM fun position field => do
    if value.isAppOf constructor.name then return (field, value.getArg! (constructor.numParams + position))
    return (field, ← mkProjection value field)
  return some (mkAppN (.const constructor.name levels) type.getAppArgs, fields)

/-- Calls `visit` on each field of a value that is no structure itself, and builds the value again from the results. -/
partial def mapLeaves [Monad m] [MonadLiftT MetaM m] [Inhabited (m Expr)] (visit : Name → Expr → m Expr) (name : Name)
    (value : Expr) : m Expr := do
  let some (constructor, fields) ← fields? value | visit name value
  return mkAppN constructor (← fields.mapM fun (name, field) => mapLeaves visit name field)

/-- The loop that `run` calls, with a slot for every field of each argument that varies. -/
def Loop.of (run : Expr) : MetaM Loop := do
  let function := run.getAppFn
  let some info := Elab.PartialFixpoint.eqnInfoExt.find? (← getEnv) function.constName | throwError "this is no loop"
  unless info.declNames.size = 1 do throwError "`{function}` is mutually recursive. State a theorem about it."
  let varying :=
    (Array.range run.getAppNumArgs).filter fun position => (info.fixedParamPerms.perms[0]!)[position]?.join.isNone
  let names := info.type.getForallBinderNames.toArray
  let slot (name : Name) (value : Expr) : StateRefT (Array (Expr × Expr)) MetaM Expr := do
    let unknown ← mkFreshExprMVar (← inferType value) (userName := name)
    modify (·.push (unknown, value))
    return unknown
  let (arguments, slots) ← StateRefT'.run (s := #[]) <| run.getAppArgs.mapIdxM fun position argument =>
    if varying.contains position then mapLeaves slot names[position]! argument else pure argument
  let call ← mkLambdaFVars (slots.map (·.1)) (mkAppN function arguments) (binderInfoForMVars := .default)
  let types ← varying.mapM fun position => inferType (run.getArg! position)
  let self ← withLocalDeclsDND (types.map (`x, ·)) fun unknowns => do
    let arguments := (varying.zip unknowns).foldl (fun all (position, it) => all.set! position it) run.getAppArgs
    mkLambdaFVars unknowns (mkAppN function arguments)
  let functional ← withLocalDeclD `again (← inferType self) fun again => do
    let value := info.value.instantiateLevelParams info.levelParams function.constLevels!
    mkLambdaFVars #[again] <| value.replace fun term =>
      if term.isAppOfArity function.constName! run.getAppNumArgs then mkAppN again (varying.map (term.getArg! ·))
      else none
  if (functional.find? (·.isConstOf function.constName!)).isSome then
    throwError "`{function}` passes itself to another function. State a theorem about it."
  return { call, initial := slots.map (·.2), function, self, functional, varying }

/-- Keeps only the slots that `change`. The others hold their first value throughout. -/
def Loop.restrict (loop : Loop) (change : Array Bool) : MetaM Loop := loop.withSlots fun slots => do
  let values := slots.mapIdx fun position slot => if change[position]! then slot else loop.initial[position]!
  let call ← mkLambdaFVars (keep slots change) (loop.call.beta values)
  return { loop with call, initial := keep loop.initial change }

/-- Whether the body uses what a later round returns, as a loop over `iter_mut` does. -/
def Loop.usesResult (loop : Loop) : MetaM Bool := lambdaBoundedTelescope loop.functional 1 fun again body =>
  let isUse (term : Expr) := term.isAppOfArity ``Bind.bind 6 && (term.getArg! 4).containsFVar again[0]!.fvarId!
  return (body.find? isUse).isSome

/-- That a round reaches the goal if the later rounds do, given the invariant and that the measure falls. -/
def Loop.obligation (loop : Loop) (focus : Focus) (invariant : Expr) (measure : Option Expr) : MetaM Expr := do
  withLocalDeclD (← mkFreshUserName `again) (← inferType loop.self) fun again => loop.withSlots fun slots => do
    let later ← loop.withSlots fun next => do
      let mut claim := focus.plug (loop.next again next)
      if let some measure := measure then claim ← mkArrow (mkNatLT (measure.beta next) (measure.beta slots)) claim
      mkForallFVars next (← mkArrow (invariant.beta next) claim)
    mkForallFVars (#[again] ++ slots)
      (← mkArrow (invariant.beta slots) (← mkArrow later (focus.plug (loop.round again slots))))

/-- From the `obligation`, proves the goal for all slots that meet the invariant, by induction on the measure. -/
def Loop.byMeasure (loop : Loop) (focus : Focus) (invariant measure obligation : Expr) : MetaM Expr := do
  let holds ← withLocalDeclD `bound Nat.mkType fun bound => loop.withSlots fun slots => do
    let claim ← mkArrow (mkNatLE (measure.beta slots) bound)
      (← mkArrow (invariant.beta slots) (focus.plug (loop.call.beta slots)))
    mkLambdaFVars #[bound] (← mkForallFVars slots claim)
  let descend := lemma ``Rule.descend #[holds]
  let atMeasure (all : Expr) (slots : Array Expr) :=
    mkApp (mkAppN all slots) (lemma ``Nat.le_refl #[measure.beta slots])
  let some unfolding ← getUnfoldEqnFor? loop.function.constName! | throwError "the loop has no equation"
  let step ← forallBoundedTelescope (← inferType descend).bindingDomain! (some 2) fun outer claim =>
    forallBoundedTelescope claim.headBeta (some (loop.initial.size + 2)) fun inner _ => do
      let (slots, within, kept) := (inner.pop.pop, inner.pop.back!, inner.back!)
      let later ← loop.withSlots fun next => withLocalDeclD `kept (invariant.beta next) fun kept =>
        withLocalDeclD `falls (mkNatLT (measure.beta next) (measure.beta slots)) fun falls => do
          let lower := lemma ``Nat.lt_of_lt_of_le #[measure.beta next, measure.beta slots, outer[0]!, falls, within]
          mkLambdaFVars (next ++ #[kept, falls])
            (mkApp (atMeasure (mkApp2 outer[1]! (measure.beta next) lower) next) kept)
      let equation ←
        mkCongrArg (← focus.motive) (mkAppN (.const unfolding loop.function.constLevels!) (loop.arguments slots))
      mkLambdaFVars (outer ++ inner) (← mkEqMPR equation (mkAppN obligation (#[loop.self] ++ slots ++ #[kept, later])))
  return atMeasure (mkApp2 descend step (measure.beta loop.initial)) loop.initial

/-- Proves `admissible fun again => ∀ slots, invariant → goal (again arguments)`, from the outside in. -/
partial def admissible (focus : Focus) (diverges : Expr) (predicate : Expr) : MetaM Expr :=
  lambdaBoundedTelescope predicate 1 fun again claim => do
    let .forallE name type rest _ := claim | do
      let some inner ← focus? claim | throwError "the goal is not about the loop"
      return ← applied inner.first.getAppArgs.toList (← inferType again[0]!)
    withLocalDeclD name type fun bound => do
      let inner ← admissible focus diverges (← mkLambdaFVars again (rest.instantiate1 bound))
      mkAppM ``Order.admissible_pi
        #[← mkLambdaFVars (again.push bound) (rest.instantiate1 bound), ← mkLambdaFVars #[bound] inner]
where
  applied (arguments : List Expr) (type : Expr) : MetaM Expr := do
    let argument :: later := arguments | return lemma ``Rule.admissible #[← focus.valueType, ← focus.motive, diverges]
    let rest := type.bindingBody!
    let predicate := Expr.lam `x type.bindingDomain!
      (.lam `again rest (focus.plug (mkAppN (.bvar 0) later.toArray)) .default) .default
    mkAppOptM ``Order.admissible_apply
      #[none, Expr.lam `x type.bindingDomain! rest .default, none, predicate, argument, ← applied later rest]

/-- The same for a goal that allows a run without end, by Scott induction. -/
def Loop.byFixpoint (loop : Loop) (focus : Focus) (invariant diverges obligation : Expr) : MetaM Expr := do
  let principle ←
    mkConstWithFreshMVarLevels (← realizeGlobalConstNoOverloadCore (loop.function.constName! ++ `fixpoint_induct))
  let (unknowns, _, conclusion) ← forallMetaTelescope (← inferType principle)
  unless ← isDefEq conclusion.appArg! loop.self do throwError "the loop's induction principle does not fit"
  let (motive, step) ← withLocalDeclD `again (← inferType loop.self) fun again => do
    let claim ← loop.withSlots fun slots => do
      mkForallFVars slots (← mkArrow (invariant.beta slots) (focus.plug (loop.next again slots)))
    let step ← withLocalDeclD `later claim fun later => loop.withSlots fun slots =>
      withLocalDeclD `kept (invariant.beta slots) fun kept =>
        mkLambdaFVars (#[again, later] ++ slots ++ #[kept]) (mkAppN obligation (#[again] ++ slots ++ #[kept, later]))
    return (← mkLambdaFVars #[again] claim, step)
  let fixed ← unknowns.pop.pop.pop.mapM instantiateMVars
  return mkAppN (← instantiateMVars principle)
    (fixed ++ #[motive, ← admissible focus diverges motive, step] ++ loop.initial)

/--
The goals are that the invariant holds at the entry, and a round. Without a measure the goal must allow `diverge`.
-/
def Loop.induct (loop : Loop) (goal : MVarId) (focus : Focus) (invariant : Expr) (measure : Option Expr) :
    MetaM (List MVarId) := do
  let entry ← mkFreshExprSyntheticOpaqueMVar (invariant.beta loop.initial) `entry
  let round ← mkFreshExprSyntheticOpaqueMVar (← loop.obligation focus invariant measure) (← goal.getTag)
  let all ← match measure, ← focus.diverges? with
    | some measure, _ => loop.byMeasure focus invariant measure round
    | none, some diverges => loop.byFixpoint focus invariant diverges round
    | none, none =>
      throwError "no measure of `{loop.function}` was found that falls in each round. Give one after `termination_by`."
  goal.assign (mkApp all entry)
  let (_, inside) ← round.mvarId!.intro (← mkFreshUserName `again)
  return entry.mvarId! :: (← introduce inside (loop.initial.size + 2)).toList

end Aplomb.Tactic
