//! `aplomb analyze`

mod render;
mod report;

use crate::certify;
use crate::failure::Failure;
use crate::front_end::{self, Names, Subject};
use crate::options::{Analysis, CommonOptions, Format};
use crate::output::{print_json, written};
use crate::report::{SCHEMA, Status};
use crate::session::Session;
use crate::sources::Sources;
use aplomb_certify::{Checker, Questions};
use aplomb_dataflow::inspect::{ByLine, Inspector, Integer, Lines, Numbers, Station, live_variables};
use aplomb_dataflow::numeric::Number;
use aplomb_dataflow::symbolic::Depth;
use aplomb_dataflow::{Reason, number};
use aplomb_ir::{Deadline, FunctionId, Origin};
use rayon::prelude::*;
use report::{Function, Known, Line, Report, Variable};
use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

pub fn analyze(
    analysis: Analysis,
    certified: bool,
    entries: Vec<String>,
    format: Format,
    options: &CommonOptions,
) -> Result<ExitCode, Failure> {
    let names = Names { entries, ..Names::default() };
    let prover = if certified { Some(Prover::new(analysis)?) } else { None };
    let report = Session::with(options, |session| {
        let (subjects, unread) = front_end::read(session, &names)?;
        let mut warnings: Vec<String> = unread.into_iter().map(|unread| unread.reason).collect();
        let (mut functions, only_entries) = (Vec::new(), !names.entries.is_empty());
        for subject in subjects {
            session.progress.step("Analysing", &subject.name);
            let unread = subject.functions.total - subject.functions.read;
            warnings.extend(
                (unread > 0).then(|| format!("{unread} of the functions of `{}` could not be read", subject.name)),
            );
            let chosen = chosen(&subject, only_entries);
            let found = match &prover {
                Some(prover) => prover.package(session, &subject, chosen),
                None => {
                    let work = move |session: &Session| Ok(package(&subject, analysis, chosen, session.deadline()));
                    session.stage("the analysis", session.deadline(), work)
                }
            };
            match found {
                Err(Failure::Unfinished(reason)) => warnings.push(reason),
                found => functions.extend(found?),
            }
        }
        Ok(Report { schema: SCHEMA, analysis, certified, functions, warnings })
    })?;
    match format {
        Format::Json => print_json(&report)?,
        Format::Dot => written(std::io::stdout().write_all(render::graph(&report).as_bytes()))?,
        _ => written(anstream::stdout().write_all(render::source(&report).as_bytes()))?,
    }
    let is_whole = report.warnings.is_empty() && report.functions.iter().all(|function| function.reason.is_none());
    Ok(if is_whole { ExitCode::SUCCESS } else { Status::Unknown.exit_code() })
}

fn chosen(subject: &Subject, only_entries: bool) -> Vec<FunctionId> {
    let program = &subject.program;
    let chosen: Vec<FunctionId> = match only_entries {
        true => program.entries.iter().filter(|it| !it.is_support).flat_map(|entry| entry.functions.clone()).collect(),
        false => program.reachable_from(&program.roots).into_iter().collect(),
    };
    chosen.into_iter().filter(|&id| program.functions[id].origin == Origin::Package).collect()
}

/// Runs an analysis that is proved in Lean.
struct Prover {
    checker: Checker,
    proved: aplomb_certify::Analysis,
    shown: Analysis,
}

impl Prover {
    fn new(shown: Analysis) -> Result<Prover, Failure> {
        let proved = match shown {
            Analysis::Sign => aplomb_certify::Analysis::Sign,
            Analysis::Constants => aplomb_certify::Analysis::Constants,
            Analysis::Intervals | Analysis::Relations | Analysis::Liveness => {
                return Err(Failure::BadInput(
                    "--certify needs `--analysis sign` or `--analysis constants`".to_owned(),
                ));
            }
        };
        Ok(Prover { checker: certify::checker()?, proved, shown })
    }

    fn package(
        &self,
        session: &Arc<Session>,
        subject: &Subject,
        chosen: Vec<FunctionId>,
    ) -> Result<BTreeSet<Function>, Failure> {
        let (program, roots) = (subject.program.clone(), chosen.clone());
        let questions = session.stage("lowering", session.deadline(), move |_| Ok(Questions::new(&program, &roots)))?;
        let answers = certify::analyse(session, &self.checker, self.proved, &questions)?;
        let function = |(query, (id, answer)): (usize, (FunctionId, Option<_>))| {
            let numbers = answer.map(|answer| questions.numbers(query, self.proved, &answer));
            let known = numbers.map(|it| it.into_iter().map(|(line, it)| (line, Known::of(self.shown, it))).collect());
            let known = known.ok_or_else(|| "it has too many statements for the analysis in Lean".to_owned());
            Function::new(subject, id, &Lines::of(&subject.program.functions[id].body), known)
        };
        Ok(chosen.into_iter().zip(answers).enumerate().map(function).filter(|it| !it.lines.is_empty()).collect())
    }
}

fn package(subject: &Subject, analysis: Analysis, chosen: Vec<FunctionId>, deadline: Deadline) -> BTreeSet<Function> {
    let program = &subject.program;
    let inspector = Inspector::new(program);
    let function = |id: FunctionId| {
        let (body, lines) = (&program.functions[id].body, Lines::of(&program.functions[id].body));
        let numbers = |depth| -> Result<ByLine<Known>, Reason> {
            let numbers = inspector.numbers(id, &lines, depth, deadline)?;
            Ok(numbers.into_iter().map(|(line, numbers)| (line, Known::of(analysis, numbers))).collect())
        };
        let known = match analysis {
            Analysis::Liveness => {
                Ok(live_variables(body, &lines).into_iter().map(|(line, it)| (line, Known::live(it))).collect())
            }
            Analysis::Relations => numbers(Depth::Relations),
            Analysis::Sign | Analysis::Constants | Analysis::Intervals => numbers(Depth::Ranges),
        };
        Function::new(subject, id, &lines, known.map_err(|reason| reason.to_string()))
    };
    chosen.into_par_iter().map(function).filter(|function| !function.lines.is_empty()).collect()
}

impl Function {
    fn new(subject: &Subject, id: FunctionId, lines: &Lines, known: Result<ByLine<Known>, String>) -> Function {
        let stations = Vec::from_iter(lines.arrivals.values().copied().collect::<BTreeSet<Station>>());
        let node = |station: &Station| stations.binary_search(station).ok();
        let edges = lines.edges.iter().map(|(from, to)| (node(from), node(to))).collect();
        let (reason, mut known) = (known.as_ref().err().cloned(), known.unwrap_or_default());
        let mut sources = Sources::default();
        let line = |station: &Station| {
            let Station::Line(file, line) = *station else { return None };
            let text = sources.text(&subject.program.files[file]).and_then(|it| it.lines().nth(line as usize - 1));
            let (text, known) = (text.unwrap_or_default().trim_end().to_owned(), known.remove(station));
            let reachable = known.is_some() || reason.is_some();
            Some(Line { file: subject.file_name(file), line, text, reachable, known: known.unwrap_or_default() })
        };
        let (lines, name) = (stations.iter().filter_map(line).collect(), subject.program.functions[id].name.clone());
        Function { package: subject.name.clone(), lines, name, edges, reason }
    }
}

impl Known {
    fn live(names: BTreeSet<String>) -> Known {
        Known {
            variables: names
                .into_iter()
                .map(|name| Variable { name, value: "live".into(), low: None, high: None })
                .collect(),
            relations: Vec::new(),
        }
    }

    fn of(analysis: Analysis, Numbers { integers, relations }: Numbers) -> Known {
        let variable = |Integer { name, bounds }| {
            let value = match (analysis, bounds.as_point()) {
                (Analysis::Sign, _) => {
                    let signs = [(bounds.low() < 0, "-"), (bounds.contains(0), "0"), (bounds.high() > 0, "+")];
                    signs.iter().filter(|sign| sign.0).map(|sign| sign.1).collect()
                }
                (_, Some(only)) => only.to_string(),
                (Analysis::Constants, None) => return None,
                _ => {
                    let low = if bounds.has_low() { number(bounds.low()) } else { String::new() };
                    if bounds.has_high() { format!("{low}..={}", number(bounds.high())) } else { format!("{low}..") }
                }
            };
            let end = |exists: bool, end: Number| (exists && analysis != Analysis::Sign).then(|| end.to_string());
            Some(Variable {
                name,
                value,
                low: end(bounds.has_low(), bounds.low()),
                high: end(bounds.has_high(), bounds.high()),
            })
        };
        Known { variables: integers.into_iter().filter_map(variable).collect(), relations }
    }
}
