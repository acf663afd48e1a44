//! A conversation with one solver process.

use crate::model::Reader;
use crate::process::Process;
use crate::{Model, Script, Sexp, Term};
use aplomb_ir::Deadline;
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::time::Duration;

/// How much of a solver's output an error quotes.
const QUOTED_CHARS: usize = 120;
/// How long Z3 may take to notice the time limit of one check.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Sat,
    Unsat,
    /// The solver gave up, for this reason.
    Unknown(String),
}

/// After any of these the process is gone, and each further request fails in the same way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("Z3 cannot be started: {0}")]
    Start(String),
    #[error("Z3 ran out of time")]
    Timeout,
    #[error("Z3 ran out of memory")]
    Memory,
    #[error("Z3 was stopped")]
    Cancelled,
    #[error("Z3 crashed ({0})")]
    Crashed(String),
    #[error("Z3 rejected a query: {0}")]
    Rejected(String),
    #[error("Z3 gave a reply that cannot be read: {0}")]
    Nonsense(String),
    #[error("a query cannot be saved: {0}")]
    Save(String),
}

impl Error {
    pub(crate) fn nonsense(reply: impl Display) -> Error {
        Error::Nonsense(excerpt(&reply.to_string()))
    }
}

fn excerpt(text: &str) -> String {
    text.trim().chars().take(QUOTED_CHARS).map(|each| if each.is_control() { ' ' } else { each }).collect()
}

/// Dropping it kills the process.
pub struct Solver {
    /// What is added here is sent with the next request.
    pub script: Script,
    pub(crate) process: Process,
    pub(crate) deadline: Deadline,
    pub(crate) transcript: Option<File>,
}

impl Solver {
    /// Whether the assertions can all hold.
    pub fn check(&mut self) -> Result<Answer, Error> {
        self.answer("(check-sat)", self.deadline)
    }

    /// Like [`Solver::check`], but after `limit` the answer is unknown, and the solver can be asked again.
    pub fn check_within(&mut self, limit: Duration) -> Result<Answer, Error> {
        self.answer_within("(check-sat)", limit)
    }

    /// Like [`Solver::check_within`], but Z3 forgets what it has learnt and simplifies the assertions as a whole,
    /// which pays when queries have little in common.
    pub fn check_afresh_within(&mut self, limit: Duration) -> Result<Answer, Error> {
        self.answer_within("(check-sat-using default)", limit)
    }

    fn answer_within(&mut self, command: &str, limit: Duration) -> Result<Answer, Error> {
        let milliseconds = limit.as_millis().clamp(1, u32::MAX.into());
        self.script.command(format_args!("(set-option :timeout {milliseconds})"));
        let answer = self.answer(command, Deadline::after(limit.saturating_add(GRACE).min(self.deadline.remaining())));
        self.script.command(format_args!("(set-option :timeout {})", u32::MAX));
        answer
    }

    fn answer(&mut self, command: &str, deadline: Deadline) -> Result<Answer, Error> {
        let reply = self.ask(command, deadline)?;
        match reply.atom() {
            Some("sat") => Ok(Answer::Sat),
            Some("unsat") => Ok(Answer::Unsat),
            Some("unknown") => match self.ask("(get-info :reason-unknown)", deadline)?.list() {
                Some([_, Sexp::Text(reason) | Sexp::Atom(reason)]) => Ok(Answer::Unknown(excerpt(reason))),
                _ => Ok(Answer::Unknown(String::new())),
            },
            _ => Err(self.process.fail(Error::nonsense(reply))),
        }
    }

    /// After [`Answer::Sat`]: the value of each term, whose names the assertions must have used.
    pub fn values(&mut self, terms: &[Term]) -> Result<Vec<Term>, Error> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let texts: Vec<_> = terms.iter().map(Term::to_string).collect();
        let reply = self.ask(format_args!("(get-value ({}))", texts.join(" ")), self.deadline)?;
        let read = |(pair, term): (&Sexp, &Term)| {
            Reader::new(&self.script).term(pair.list()?.get(1)?).filter(|value| value.sort() == term.sort())
        };
        let pairs = reply.list().filter(|pairs| pairs.len() == terms.len());
        let values = pairs.and_then(|pairs| pairs.iter().zip(terms).map(read).collect());
        values.ok_or_else(|| self.process.fail(Error::nonsense(reply)))
    }

    /// After [`Answer::Sat`].
    pub fn model(&mut self) -> Result<Model, Error> {
        let reply = self.ask("(get-model)", self.deadline)?;
        Model::read(&reply, &self.script).map_err(|error| self.process.fail(error))
    }

    pub(crate) fn version(&mut self) -> Result<String, Error> {
        let reply = self.ask("(get-info :version)", self.deadline)?;
        match reply.form() {
            Some((":version", [Sexp::Text(version)])) => Ok(excerpt(version)),
            _ => Err(self.process.fail(Error::nonsense(reply))),
        }
    }

    /// Sends the script and a command that has one reply. Z3 goes on after an error, without the command at fault,
    /// so nothing that it says later can be used.
    fn ask(&mut self, command: impl Display, deadline: Deadline) -> Result<Sexp, Error> {
        self.script.command(command);
        let commands = self.script.take_text();
        if let Some(Err(cause)) = self.transcript.as_mut().map(|file| file.write_all(commands.as_bytes())) {
            return Err(self.process.fail(Error::Save(cause.to_string())));
        }
        let text = self.process.ask(commands, deadline)?;
        let mut replies = Sexp::parse_all(&text).unwrap_or_default();
        let failure = match replies.first().and_then(Sexp::form) {
            Some(("error", [Sexp::Text(message)])) if message.contains("memory") => Error::Memory,
            Some(("error", [Sexp::Text(message)])) => Error::Rejected(excerpt(message)),
            _ if replies.len() == 1 => return Ok(replies.remove(0)),
            _ => Error::nonsense(text),
        };
        Err(self.process.fail(failure))
    }
}
