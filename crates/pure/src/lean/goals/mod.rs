//! Theorems for the user to prove, and the same statements as constants to compare those with.

mod facts;

pub use facts::{Fact, Number, invariants_in};

use super::definitions::Writer;
use super::lines::fill;
use super::term::{Term, separated};
use super::words::{doc_comment, identifier};
use super::{File, Printer};
use crate::*;
use facts::{Propositions, invariant_parameter};

/// The file that belongs to the user.
pub const PROOFS: &str = "Proofs.lean";
/// The last word in the name of a goal that a function does not fail.
pub const NEVER_FAILS: &str = "never_fails";
const GOALS: &str = "Aplomb.Goals";
const STATEMENTS: &str = "Aplomb.Statements";
/// Few proofs need all the hypotheses of a goal.
const NEW_PROOFS: &str = "import Aplomb\n\nset_option linter.unusedVariables false\n\nopen Aplomb\n";
const FIRST_PROOF: &str = "  steps\n  all_goals sorry";

#[derive(Clone)]
pub struct Goal {
    /// The theorem is named after it.
    pub function: FunctionId,
    /// What the theorem calls: the function, or its copy that assumes some checks.
    pub subject: FunctionId,
    /// Of each parameter.
    pub hypotheses: Vec<Vec<Fact>>,
    pub claim: Claim,
    pub doc: String,
}

#[derive(Clone)]
pub enum Claim {
    NeverFails,
    /// If it returns, these hold of its result.
    Ensures(Vec<Fact>),
}

/// A constant whose value is a goal's statement.
pub struct Statement {
    pub name: String,
    /// The user's predicates, which it takes as arguments.
    pub invariants: Vec<String>,
}

/// A goal's parameters and hypotheses, and what it concludes.
struct Sentence {
    binders: Vec<String>,
    conclusion: String,
    invariants: Vec<DataId>,
}

/// The module of what only a package's goals speak of.
pub fn goals_module(package: &str) -> String {
    format!("{GOALS}.{}", super::project::module_name(package))
}

impl Printer<'_> {
    pub fn goal_name(&self, goal: &Goal) -> String {
        let last = if let Claim::NeverFails = goal.claim { NEVER_FAILS } else { "keeps_invariant" };
        format!("{}.{last}", self.full_name(goal.function))
    }

    /// The predicate that the user may define for a struct.
    pub fn invariant_name(&self, id: DataId) -> String {
        format!("{}.Invariant", self.names.full(&self.names.data[&id]))
    }

    /// Those of the package's structs that are written.
    pub fn own_structs(&self) -> impl Iterator<Item = DataId> {
        let is_own_struct = |data: &Data| data.path.is_own && data.kind == DataKind::Struct;
        self.data.iter().flatten().copied().filter(move |&id| is_own_struct(&self.module.data[id]))
    }

    fn goals_module(&self) -> String {
        format!("{GOALS}.{}", self.name)
    }

    /// The [`goals_module`]: the functions that `base` does not write, and then `comment`.
    pub fn goals_file(&self, base: &Printer, comment: &str) -> File {
        let is_new = |group: &&Vec<DataId>| !base.names.data.contains_key(&group[0]);
        let mut items = Vec::from_iter(self.data.iter().filter(is_new).flat_map(|group| self.data_group(group)));
        for group in self.functions.iter().filter(|group| !base.functions.contains(group)) {
            items.extend(self.function_group(group));
        }
        let imports = [self.name.clone(), "Aplomb.Valid".to_owned()];
        let mut file = self.code_file(&self.goals_module(), &imports, items, true);
        file.text += comment;
        file
    }

    /// The user's file with the goals that it does not name yet, or a new one.
    pub fn with_goals(&self, proofs: Option<String>, goals: &[Goal]) -> String {
        let mut text = proofs.unwrap_or_else(|| NEW_PROOFS.to_owned());
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mentions = |text: &str, name: &str| text.split_whitespace().any(|word| word == name);
        let is_new = |goal: &&Goal| !mentions(&text, &self.goal_name(goal));
        let new = Vec::from_iter(goals.iter().filter(is_new));
        if !mentions(&text, &self.goals_module()) && (!new.is_empty() || !mentions(&text, &self.name)) {
            text.insert_str(0, &format!("import {}{newline}", self.goals_module()));
        }
        for goal in new {
            let Sentence { mut binders, conclusion, .. } = self.sentence(goal, false);
            let mut lines = vec![doc_comment(&goal.doc), format!("theorem {}", self.goal_name(goal))];
            binders.push(format!(": {conclusion} := by"));
            fill(&mut lines, binders, "    ");
            text += &format!("\n{}\n{FIRST_PROOF}\n", lines.join("\n")).replace('\n', newline);
        }
        text
    }

    /// A module that imports nothing of the user's, and has one statement for each goal.
    pub fn statements(&self, goals: &[&Goal]) -> (File, Vec<Statement>) {
        let mut text = format!("-- What the goals say.\nimport Aplomb\nimport {}\n\n", self.goals_module());
        text += "set_option autoImplicit false\nopen Aplomb\n";
        let mut statements = Vec::new();
        for (number, goal) in goals.iter().enumerate() {
            // In the theorem's namespace, so that each name means the same.
            let name = format!("{}.«statement {number}»", self.full_name(goal.function));
            let Sentence { binders, conclusion, invariants } = self.sentence(goal, true);
            text += &format!("\ndef {name}");
            for (position, &id) in invariants.iter().enumerate() {
                text += &format!(" ({} : {})", invariant_parameter(position), self.type_of_invariant(id));
            }
            let quantifier = if binders.is_empty() { String::new() } else { format!("∀ {}, ", binders.join(" ")) };
            text += &format!(" : Prop :=\n  {quantifier}{conclusion}\n");
            statements
                .push(Statement { name, invariants: invariants.iter().map(|&it| self.invariant_name(it)).collect() });
        }
        (File { path: STATEMENTS.replace('.', "/") + ".lean", text }, statements)
    }

    fn type_of_invariant(&self, id: DataId) -> String {
        let params = Vec::from_iter((0..self.module.data[id].params.len()).map(|at| format!("«type {at}»")));
        let binders: String = params.iter().map(|param| format!("{{{param} : Type}} → ")).collect();
        format!("{binders}_root_.{} {} → Prop", self.names.full(&self.names.data[&id]), params.join(" "))
    }

    fn sentence(&self, goal: &Goal, abstracts_invariants: bool) -> Sentence {
        self.with_writer(goal.subject, &[], |writer| writer.sentence(goal, abstracts_invariants))
    }
}

impl Writer<'_> {
    fn sentence(&mut self, goal: &Goal, abstracts_invariants: bool) -> Sentence {
        let (function, names) = (&self.scope.module.functions[goal.subject], self.scope.view.names);
        self.scope.view.within = &names.functions[&goal.function];
        let mut binders = self.parameters(function);
        let locals = Vec::from_iter(function.params.iter().map(|&param| self.locals.name(param)));
        let mut hypotheses = Vec::new();
        for (&param, name) in function.params.iter().zip(&locals) {
            self.supplied_code_is_safe(Term::atom(name), &self.vars[param].ty, true, &mut hypotheses);
        }
        // A parameter may have the function's own name.
        let mut view = self.scope.view.clone();
        let path = &names.functions[&goal.subject];
        view.hidden.extend(locals.contains(&identifier(&path[0])).then(|| path[0].clone()));
        let mut call = Term::atom(view.global(path)).apply(self.own_arguments(function));
        if !function.fallible {
            call = self.scope.library("ok").apply([call]);
        }

        let taken = [&locals[..], std::slice::from_ref(&names.namespace)].concat();
        let mut propositions = Propositions {
            writer: self,
            params: &function.params,
            taken,
            abstracts_invariants,
            invariants: Vec::new(),
        };
        for ((&param, name), facts) in function.params.iter().zip(&locals).zip(&goal.hypotheses) {
            let (value, ty) = (Term::atom(name), &self.vars[param].ty);
            hypotheses.extend(facts.iter().filter_map(|fact| propositions.state(&value, ty, fact)));
        }
        for (number, hypothesis) in (1..).zip(hypotheses) {
            binders.push(format!("({} : {hypothesis})", propositions.fresh(&format!("h_{number}"))));
        }
        let conclusion = match &goal.claim {
            Claim::NeverFails => call.dot("Safe").to_string(),
            Claim::Ensures(facts) => {
                let result = Term::atom(propositions.fresh("result"));
                // To leave out a part of the claim would make it weaker.
                let part = |fact| propositions.state(&result, &function.output, fact).unwrap_or("_root_.False".into());
                let mut parts = Vec::from_iter(facts.iter().map(part));
                if parts.len() > 1 {
                    parts = parts.into_iter().map(|part| format!("({part})")).collect();
                }
                format!("{} fun {result} => {}", call.dot("Ensures"), parts.join(" ∧ "))
            }
        };
        Sentence { binders, conclusion, invariants: propositions.invariants }
    }

    /// The panics of a caller's closures and methods are not the function's own.
    fn supplied_code_is_safe(&self, value: Term, ty: &Type, opens_records: bool, hypotheses: &mut Vec<String>) {
        if let Some(arrow) = ty.arrow().filter(|arrow| arrow.fallible) {
            let args: Vec<Term> = (1..=arrow.inputs.len()).map(|number| Term::atom(format!("a_{number}"))).collect();
            let quantifier = if args.is_empty() { String::new() } else { format!("∀ {}, ", separated(&args, " ")) };
            hypotheses.push(format!("{quantifier}{}", value.apply(args).dot("Safe")));
        } else if opens_records && self.scope.module.is_record(ty) {
            for (index, field) in self.scope.module.fields(ty, 0).unwrap_or_default().iter().enumerate() {
                self.supplied_code_is_safe(self.project(value.clone(), ty, index), field, false, hypotheses);
            }
        }
    }
}
