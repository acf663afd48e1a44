//! Questions to one solver, and the work that they take.
//!
//! Work is counted in Z3's own steps, its `rlimit`. Some three million take a second.

use crate::conversation::Conversation;
use crate::error::excerpt;
use crate::model::Reader;
use crate::{Error, Model, Script, Sexp, Term};
use std::fmt::Display;
use std::fs::File;
use std::io::Write;

/// What Z3 does not count, in its steps: starting, a request, and reading a byte.
const START_STEPS: usize = 80_000;
const REQUEST_STEPS: usize = 300;
const BYTES_PER_STEP: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Sat,
    Unsat,
    /// The solver gave up, for this reason.
    Unknown(String),
}

/// Dropping it kills the process.
pub struct Solver {
    /// What is added here is sent with the next request.
    pub script: Script,
    conversation: Conversation,
    transcript: Option<File>,
    /// The most for all its checks together.
    most_steps: usize,
    /// What Z3 has counted, and what we add to that.
    counted: usize,
    overhead: usize,
}

impl Solver {
    pub(crate) fn new(
        script: Script,
        conversation: Conversation,
        transcript: Option<File>,
        most_steps: usize,
    ) -> Solver {
        Solver { script, conversation, transcript, most_steps, counted: 0, overhead: START_STEPS }
    }

    /// The work so far, which is the same on any machine, and whether or not the replies were remembered.
    pub fn spent(&self) -> usize {
        self.counted + self.overhead
    }

    /// Whether the assertions can all hold.
    pub fn check(&mut self) -> Result<Answer, Error> {
        self.check_within(usize::MAX)
    }

    /// Like [`Solver::check`], but after so many `steps` the answer is unknown, and the solver can be asked again.
    pub fn check_within(&mut self, steps: usize) -> Result<Answer, Error> {
        self.answer_within("(check-sat)", steps)
    }

    /// Like [`Solver::check_within`], but Z3 forgets what it has learnt and simplifies the assertions as a whole,
    /// which pays when queries have little in common.
    pub fn check_afresh_within(&mut self, steps: usize) -> Result<Answer, Error> {
        self.answer_within("(check-sat-using default)", steps)
    }

    fn answer_within(&mut self, command: &str, steps: usize) -> Result<Answer, Error> {
        // To Z3, a limit of 0 is none.
        let Ok(left @ 1..) = u32::try_from(self.most_steps.saturating_sub(self.counted).min(u32::MAX as usize)) else {
            return Err(self.conversation.fail(Error::Steps));
        };
        let limit = steps.clamp(1, left as usize);
        self.script.command(format_args!("(set-option :rlimit {limit})"));
        let answer = self.answer(command);
        if answer == Err(Error::Steps) {
            self.counted += limit;
        }
        let answer = answer?;
        self.script.command("(set-option :rlimit 0)");
        let reply = self.ask("(get-info :rlimit)")?;
        match reply.form() {
            Some((":rlimit", [Sexp::Atom(count)])) if let Ok(count) = count.parse() => {
                self.counted = self.counted.max(count)
            }
            _ => return Err(self.conversation.fail(Error::nonsense(reply))),
        }
        match answer {
            Answer::Unknown(_) if self.counted >= self.most_steps => Err(self.conversation.fail(Error::Steps)),
            answer => Ok(answer),
        }
    }

    fn answer(&mut self, command: &str) -> Result<Answer, Error> {
        let reply = self.ask(command)?;
        match reply.atom() {
            Some("sat") => Ok(Answer::Sat),
            Some("unsat") => Ok(Answer::Unsat),
            Some("unknown") => match self.ask("(get-info :reason-unknown)")?.list() {
                Some([_, Sexp::Text(reason) | Sexp::Atom(reason)]) => Ok(Answer::Unknown(excerpt(reason))),
                _ => Ok(Answer::Unknown(String::new())),
            },
            _ => Err(self.conversation.fail(Error::nonsense(reply))),
        }
    }

    /// After [`Answer::Sat`]: the value of each term, whose names the assertions must have used.
    pub fn values(&mut self, terms: &[Term]) -> Result<Vec<Term>, Error> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let texts: Vec<_> = terms.iter().map(Term::to_string).collect();
        let reply = self.ask(format_args!("(get-value ({}))", texts.join(" ")))?;
        let read = |(pair, term): (&Sexp, &Term)| {
            Reader::new(&self.script).term(pair.list()?.get(1)?).filter(|value| value.sort() == term.sort())
        };
        let pairs = reply.list().filter(|pairs| pairs.len() == terms.len());
        let values = pairs.and_then(|pairs| pairs.iter().zip(terms).map(read).collect());
        values.ok_or_else(|| self.conversation.fail(Error::nonsense(reply)))
    }

    /// After [`Answer::Sat`].
    pub fn model(&mut self) -> Result<Model, Error> {
        let reply = self.ask("(get-model)")?;
        Model::read(&reply, &self.script).map_err(|error| self.conversation.fail(error))
    }

    /// Whether it calls an empty script unsatisfiable.
    pub(crate) fn denies_everything(&mut self) -> bool {
        self.answer("(check-sat)") == Ok(Answer::Unsat)
    }

    pub(crate) fn version(&mut self) -> Result<String, Error> {
        let reply = self.ask("(get-info :version)")?;
        match reply.form() {
            Some((":version", [Sexp::Text(version)])) => Ok(excerpt(version)),
            _ => Err(self.conversation.fail(Error::nonsense(reply))),
        }
    }

    /// Sends the script and a command that has one reply. Z3 goes on after an error, without the command at fault,
    /// so nothing that it says later can be used.
    fn ask(&mut self, command: impl Display) -> Result<Sexp, Error> {
        self.script.command(command);
        let commands = self.script.take_text();
        if let Some(Err(cause)) = self.transcript.as_mut().map(|file| file.write_all(commands.as_bytes())) {
            return Err(self.conversation.fail(Error::Save(cause.to_string())));
        }
        self.overhead += REQUEST_STEPS + commands.len() / BYTES_PER_STEP;
        let text = self.conversation.ask(commands)?;
        let mut replies = Sexp::parse_all(&text).unwrap_or_default();
        let is_about_steps = |message: &str| message.contains("resource limit") || message.contains("canceled");
        let failure = match replies.first().and_then(Sexp::form) {
            Some(("error", [Sexp::Text(message)])) if message.contains("memory") => Error::Memory,
            Some(("error", [Sexp::Text(message)])) if is_about_steps(message) => {
                self.conversation.remember(&text);
                Error::Steps
            }
            Some(("error", [Sexp::Text(message)])) => Error::Rejected(excerpt(message)),
            _ if replies.len() == 1 => {
                self.conversation.remember(&text);
                return Ok(replies.remove(0));
            }
            _ => Error::nonsense(text),
        };
        Err(self.conversation.fail(failure))
    }
}
