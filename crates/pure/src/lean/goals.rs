//! Theorems for the user to prove.

use super::Printer;
use super::definitions::Writer;
use super::lines::fill;
use super::term::{Term, separated};
use super::words::{doc_comment, dotted, identifier};
use crate::*;

/// The file that belongs to the user.
pub const PROOFS: &str = "Proofs.lean";

/// That a function does not fail.
pub struct Goal {
    pub function: FunctionId,
    /// Why it is open.
    pub doc: String,
    /// What Rust's types say about the parameters, and pure types do not: a position among them, and the way from there.
    pub promises: Vec<(usize, Vec<u32>, Promise)>,
}

impl Printer<'_> {
    /// The user's file with the goals that it does not name yet, or a new one.
    pub fn with_goals(&self, proofs: Option<String>, goals: &[Goal]) -> String {
        let opening = || format!("import Aplomb\nimport {}\n\nopen Aplomb\n", self.name);
        let mut text = proofs.unwrap_or_else(opening);
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        for goal in goals {
            let name = self.goal_name(goal.function);
            if !text.split_whitespace().any(|word| word == name) {
                let theorem = self.with_writer(goal.function, &[], |writer| writer.theorem(&name, goal));
                text += &format!("\n{theorem}\n").replace('\n', newline);
            }
        }
        text
    }

    pub fn goal_name(&self, function: FunctionId) -> String {
        format!("{}.{}.never_fails", identifier(&self.names.namespace), dotted(&self.names.functions[&function]))
    }
}

impl Writer<'_> {
    fn theorem(&mut self, name: &str, goal: &Goal) -> String {
        let (module, path) = (self.scope.module, &self.scope.view.names.functions[&goal.function]);
        let function = &module.functions[goal.function];
        self.scope.view.within = path;
        let mut words = self.parameters(function);
        let mut hypotheses = Vec::new();
        for &param in &function.params {
            self.supplied_code_is_safe(
                Term::atom(self.locals.name(param)),
                &self.vars[param].ty,
                true,
                &mut hypotheses,
            );
        }
        for (position, way, promise) in &goal.promises {
            let param = function.params[*position];
            let start = (Term::atom(self.locals.name(param)), self.vars[param].ty.clone());
            let step = |(whole, ty): (Term, Type), &index: &u32| {
                Some((
                    self.project(whole, &ty, index as usize),
                    module.fields(&ty, 0)?.into_iter().nth(index as usize)?,
                ))
            };
            hypotheses.extend(way.iter().try_fold(start, step).map(|(list, _)| match promise {
                Promise::Length(length) => format!("{} = {length}", list.dot("length")),
                Promise::Fits => list.dot("Fits").to_string(),
            }));
        }
        words.extend((1..).zip(hypotheses).map(|(number, hypothesis)| format!("(h_{number} : {hypothesis})")));
        let call = Term::atom(self.scope.view.global(path)).apply(self.own_arguments(function));
        words.push(format!(": {} := by", call.dot("Safe")));
        let mut lines = vec![format!("theorem {name}")];
        fill(&mut lines, words, "    ");
        format!("{}\n{}\n  sorry", doc_comment(&goal.doc), lines.join("\n"))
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
