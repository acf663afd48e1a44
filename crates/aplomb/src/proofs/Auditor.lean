import Lean

/-!
The Lean side of `aplomb check --proofs`. It has two commands.

* `compile SOURCE MODULE OLEAN` compiles one of the user's files. Unlike `lean`, it writes the module even if some
  declarations have errors, so that the others can count.
* `audit REQUEST ANSWERS` says of each goal whether it is proved. A statement is a constant of a module that imports
  nothing of the user's, so no name, notation or instance of theirs can change its meaning. The user's theorem only serves to
  build a proof of that constant, which the kernel checks.
-/

open Lean Meta

namespace Aplomb.Auditor

structure Statement where
  name : String
  /-- The user's predicates, which it takes as arguments. -/
  invariants : Array String
  /-- Whether to try `steps` on it, if there is no theorem. -/
  attempt : Bool
  deriving FromJson

structure Question where
  name : String
  /-- The strongest first. -/
  statements : Array Statement
  deriving FromJson

structure Request where
  trusted : Array String
  /-- The user's modules. -/
  own : Array String
  questions : Array Question
  deriving FromJson

inductive Answer where
  | proved (statement : Nat) (trustsCompiler : Bool)
  | absent
  | weaker
  | badInvariant (name : String)
  | unproved (name : String)
  | broken (name : String)
  | unsound (name : String)
  deriving ToJson

def options : Options := Elab.async.set {} false

def compile (source module olean : String) : IO Unit := do
  let input := Parser.mkInputContext (← IO.FS.readFile source) source
  let (header, parser, messages) ← Parser.parseHeader input
  let (env, messages) ← Elab.processHeader header {} messages input (mainModule := module.toName)
  let report (messages : MessageLog) : IO Unit := do
    for message in messages.toList.filter (·.severity == .error) do
      let text := ((← message.data.toString).splitOn "\n").headD ""
      IO.println s!"{source}:{message.pos.line}: {text}"
  report messages
  unless messages.hasErrors do
    let state ← Elab.IO.processCommands input parser (Elab.Command.mkState env {} (Elab.async.set {} true))
    report state.commandState.messages
    writeModule state.commandState.env olean

/-- What the user's modules declare. -/
abbrev Own := Std.HashMap Name ConstantInfo

/-- Has the kernel check them all again, since an option or a tactic can add a declaration without it. -/
def recheck (env : Environment) (modules : Array Name) : IO Own := do
  let others := env.header.moduleNames.filter (!modules.contains ·)
  let base ← importModules (others.map ({ module := · })) {}
  let mut own : Own := {}
  for module in env.header.moduleNames, data in env.header.moduleData do
    if modules.contains module then
      own := own.insertMany (data.constants.map fun constant => (constant.name, constant))
  discard <| base.replay (own.filter fun name _ => !base.contains name)
  return own

def attempt (action : MetaM α) : MetaM (Option α) :=
  withCurrHeartbeats <| tryCatchRuntimeEx (some <$> action) fun _ => pure none

/-- The name of a new theorem, if the tactic proves the statement. -/
def prove (statement : Statement) (tactic : String) : MetaM (Option Name) := attempt do
  let type := mkAppN (.const statement.name.toName []) (statement.invariants.map (.const ·.toName []))
  let name := (`Aplomb.Auditor.goal).appendIndexAfter (← mkFreshId).hash.toNat
  withDeclNameForAuxNaming name do
    let goal ← mkFreshExprSyntheticOpaqueMVar (← unfoldDefinition type)
    let tactic ← ofExcept (Parser.runParserCategory (← getEnv) `tactic s!"(intros; {tactic})")
    let (left, _) ← Elab.runTactic goal.mvarId! tactic { declName? := name, errToSorry := false }
    let value ← instantiateMVars goal
    guard (left.isEmpty && !value.hasSorry)
    addDecl (.thmDecl { name, levelParams := [], type, value })
    return name

/-- `bv_decide` and `native_decide` each add an axiom `test = true`, once compiled code has found it so. Anyone can give an
axiom such a name, so we run the test again. -/
unsafe def isEvaluated (own : Own) (name : Name) : MetaM Bool := do
  let some (_, test, .const ``true []) := (← getConstInfo name).type.eq? | return false
  let env ← getEnv
  let altersCode (name : Name) :=
    (Compiler.getImplementedBy? env name).isSome || isExtern env name || Compiler.hasCSimpAttribute env name
  if !name.components.contains `_native || own.keys.any altersCode then return false
  return (← attempt (evalExpr Bool (.const ``Bool []) test)) == some true

/-- Follows all that a proof of the statement with this number rests on. -/
unsafe def judge (own : Own) (number : Nat) (proof : Name) : MetaM Answer := do
  let env ← getEnv
  let mut (pending, seen, trustsCompiler) := (#[proof], NameSet.empty, false)
  while let some name := pending.back? do
    pending := pending.pop
    if seen.contains name then continue
    seen := seen.insert name
    let constant ← getConstInfo name
    if constant.isAxiom && ![``propext, ``Classical.choice, ``Quot.sound].contains name then
      unless ← isEvaluated own name do return .unsound name.toString
      trustsCompiler := true
    if own.contains name || (env.getModuleIdxFor? name).isNone then
      let used := constant.getUsedConstantsAsSet
      if used.contains ``sorryAx then
        let shown := (privateToUserName name).toString
        return if (constant.value? true).any (·.hasSyntheticSorry) then .broken shown else .unproved shown
      pending := pending ++ used.toArray
    else
      pending := pending ++ (← collectAxioms name)
  return .proved number trustsCompiler

/-- The theorem may leave out hypotheses, or have ones about lengths that follow from the statement's. -/
unsafe def answerByTheorem (own : Own) (question : Question) : MetaM Answer := do
  if (← getConstInfo question.name.toName).type.hasSorry then return .broken question.name
  let tactic := s!"(with_reducible apply _root_.{question.name}) <;> first
    | with_reducible assumption
    | (simp only [List.Fits, Aplomb.pointerBits]; omega)"
  for statement in question.statements, number in 0...* do
    if let some proof ← prove statement tactic then return ← judge own number proof
  let env ← getEnv
  match (question.statements.flatMap (·.invariants)).find? (!env.contains ·.toName) with
  | some name => return .badInvariant name
  | none => return .weaker

unsafe def answerBySteps (own : Own) (question : Question) : MetaM Answer := do
  for statement in question.statements.reverse, back in 1...* do
    if statement.attempt then
      if let some proof ← prove statement "all_steps" then return ← judge own (question.statements.size - back) proof
  return .absent

/-- Writes each answer at once, and the quick ones first, for a run that is cut short. -/
unsafe def audit (request answers : String) : IO Unit := do
  let request : Request ← IO.ofExcept (Json.parse (← IO.FS.readFile request) >>= fromJson?)
  let imports := (request.trusted ++ request.own).map ({ module := ·.toName })
  let env ← importModules imports options (loadExts := true)
  let own ← if request.own.isEmpty then pure {} else recheck env (request.own.map (·.toName))
  let file ← IO.FS.Handle.mk answers .write
  let (stated, unstated) := request.questions.partition (env.contains ·.name.toName)
  for question in stated ++ unstated do
    let find := if env.contains question.name.toName then answerByTheorem else answerBySteps
    let context := { fileName := "", fileMap := default, options, openDecls := [.simple `Aplomb []] }
    let (answer, _) ← (find own question).run'.toIO context { env }
    file.putStrLn (toJson (question.name, answer)).compress
    file.flush

unsafe def run (arguments : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  enableInitializersExecution
  match arguments with
  | ["compile", source, module, olean] => compile source module olean
  | ["audit", request, answers] => audit request answers
  | _ => throw (.userError "unknown command")

end Aplomb.Auditor
