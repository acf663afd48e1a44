//! The definitions of functions.

use super::lines::{fill, indented};
use super::locals::{Live, Locals, stock_name};
use super::plan::Plan;
use super::term::{Term, separated};
use super::types::Scope;
use super::words::{doc_comment, dotted};
use super::{Printer, together};
use crate::recursion::data_in;
use crate::*;
use rustc_hash::FxHashSet;

pub struct Writer<'a> {
    pub printer: &'a Printer<'a>,
    pub scope: Scope<'a>,
    pub vars: &'a Vars,
    pub plan: &'a Plan,
    pub locals: Locals,
    /// The functions whose calls pass on the depth.
    pub bounded: &'a [FunctionId],
}

impl Printer<'_> {
    /// Functions that call one another.
    pub fn function_group(&self, group: &[FunctionId]) -> Vec<String> {
        if self.module.recursive_closures(group).is_empty() {
            let ending = if self.module.is_recursive(group) { "\npartial_fixpoint" } else { "" };
            return together(group.iter().map(|&id| self.with_writer(id, &[], |it| it.plain(id)) + ending).collect());
        }
        let mut items = together(group.iter().map(|&id| self.with_writer(id, group, |it| it.up_to(id))).collect());
        items.extend(group.iter().map(|&id| self.with_writer(id, &[], |it| it.deepened(id))));
        items
    }

    pub fn with_writer<T>(&self, id: FunctionId, bounded: &[FunctionId], write: impl FnOnce(&mut Writer) -> T) -> T {
        let (function, path) = (&self.module.functions[id], &self.names.functions[&id]);
        let plan = Plan::new(self.module, function, function.body.clone().unwrap_or_default());
        let mut scope = self.scope(path, &function.type_params);
        if !bounded.is_empty() {
            scope.view.within = path;
        }
        let data = data_in(function.types()).into_iter().filter_map(|id| self.names.data.get(&id));
        let globals = function.callees().into_iter().map(|callee| &self.names.functions[&callee]).chain(data);
        let mut reserved: FxHashSet<String> = globals.map(|path| path[0].clone()).collect();
        reserved.extend(scope.params.iter().map(|(_, name)| name.clone()));
        reserved.extend([self.names.namespace.clone(), "it".to_owned()]);
        reserved.extend(
            (!self.module.recursive_closures(&[&[id], bounded].concat()).is_empty() || !bounded.is_empty())
                .then(|| "depth".to_owned()),
        );
        write(&mut Writer {
            printer: self,
            scope,
            vars: &function.vars,
            plan: &plan,
            locals: Locals::new(reserved),
            bounded,
        })
    }
}

impl Writer<'_> {
    pub fn parameters(&mut self, function: &Function) -> Vec<String> {
        let mut live = Live::default();
        let parameter = |&param: &Var| {
            let name = self.bind(param, &mut live);
            format!("({name} : {})", self.scope.ty(&self.vars[param].ty))
        };
        let mut binders: Vec<String> = function.params.iter().map(parameter).collect();
        binders.splice(..0, Some(self.scope.binders(['{', '}']).trim().to_owned()).filter(|it| !it.is_empty()));
        binders
    }

    fn header(&mut self, keyword: &str, id: FunctionId, suffix: &str) -> String {
        let function = &self.scope.module.functions[id];
        let signature =
            self.signature(format!("{keyword} {}{suffix}", dotted(&self.scope.view.names.functions[&id])), function);
        let doc = function.doc.iter().filter(|_| suffix.is_empty()).map(|doc| doc_comment(doc));
        separated(doc.chain([signature]), "\n")
    }

    fn signature(&mut self, start: String, function: &Function) -> String {
        let mut lines = vec![start];
        let mut words = self.parameters(function);
        words.push(format!(": {}", self.scope.outcome(&function.output, function.fallible)));
        fill(&mut lines, words, "    ");
        lines.join("\n")
    }

    /// Has Lean confirm that the user's definition has the type of the Rust function.
    pub fn confirmation(&mut self, id: FunctionId) -> String {
        let function = &self.scope.module.functions[id];
        let signature = self.signature("example".to_owned(), function);
        let name = Term::atom(self.scope.view.names.full(&self.scope.view.names.functions[&id]));
        format!("{signature} :=\n  {}", name.apply(self.own_arguments(function)))
    }

    fn plain(&mut self, id: FunctionId) -> String {
        let function = &self.scope.module.functions[id];
        if function.body.is_none() {
            return self.header("opaque", id, "");
        }
        let header = self.header("def", id, "");
        let body = self.block(&self.plan.body, &function.output, function.fallible);
        format!(
            "{header} :={}\n{}",
            if function.fallible && body.len() > 1 { " do" } else { "" },
            separated(indented(body), "\n")
        )
    }

    fn up_to(&mut self, id: FunctionId) -> String {
        let header = self.header("def", id, &format!(".upTo (depth : {})", self.scope.library("Nat")));
        let body = self.block(&self.plan.body, &self.scope.module.functions[id].output, true);
        let body = separated(indented(indented(body).collect()), "\n");
        let stop = self.scope.library("diverge");
        format!(
            "{header} :=\n  match depth with\n  | 0 => {stop}\n  | depth + 1 => do\n{body}\ntermination_by structural depth"
        )
    }

    fn deepened(&mut self, id: FunctionId) -> String {
        let (header, function) = (self.header("def", id, ""), &self.scope.module.functions[id]);
        let name = Term::atom(self.scope.view.global(&self.scope.view.names.functions[&id])).dot("upTo");
        let call = name.apply([Term::atom("·")]).apply(self.own_arguments(function));
        format!("{header} :=\n  {} ({call})", self.scope.library("Result.deepen"))
    }

    /// For a call of the function on its own parameters.
    pub fn own_arguments(&self, function: &Function) -> Vec<Term> {
        let inputs = function.inputs();
        let is_untold =
            |(param, _): &&(TypeParam, String)| !inputs.iter().any(|it| it.mentions(&|it| *it == Type::Param(*param)));
        let types = self.scope.params.iter().filter(is_untold).map(|(_, name)| format!("({name} := {name})"));
        types.chain(function.params.iter().map(|&param| self.locals.name(param))).map(Term::atom).collect()
    }

    pub fn bind(&mut self, var: Var, live: &mut Live) -> String {
        let VarDecl { ty, name } = &self.vars[var];
        self.locals.bind(var, &name.as_deref().map_or_else(|| stock_name(self.scope.module, ty), str::to_owned), live)
    }
}
