//! With shell scripts that stand in for a solver that misbehaves.

use crate::int;
use aplomb_ir::Deadline;
use aplomb_process::Children;
use aplomb_smt::{Answer, Error, Function, Limits, Script, Solver, Sort, Symbol, Z3};
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

const HANGS: &str = "echo $$ > \"$0.pid\"; exec sleep 600";

struct Mock {
    folder: TempDir,
    children: Children,
}

impl Mock {
    fn new(body: &str) -> Mock {
        let mock = Mock { folder: TempDir::new().unwrap(), children: Children::default() };
        // Written by a child: a file that one of our threads has open for writing cannot be executed by another's.
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        assert!(Command::new("sh").args(["-c", write]).arg(mock.z3().path()).arg(body).status().unwrap().success());
        mock
    }

    /// Gives these replies in turn.
    fn replying(replies: &[&str]) -> Mock {
        let each: String = replies.iter().map(|reply| format!("echo '{reply}'; echo end-of-reply; ")).collect();
        Mock::new(&format!("{each}exec cat 3>&1 > /dev/null"))
    }

    fn z3(&self) -> Z3 {
        Z3::new(self.folder.path().join("z3"), self.children.clone())
    }

    fn start(&self, limits: &Limits) -> Solver {
        self.z3().start("test", Script::default(), &[], limits).unwrap()
    }

    fn wait_for_start(&self) -> String {
        loop {
            match std::fs::read_to_string(self.folder.path().join("z3.pid")) {
                Ok(id) if id.ends_with('\n') => return id.trim().to_owned(),
                _ => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    fn assert_gone(&self) {
        assert!(
            !Command::new("sh").args(["-c", "kill -0 $0", &self.wait_for_start()]).output().unwrap().status.success()
        );
    }
}

fn unlimited() -> Limits {
    Limits::until(Deadline::NEVER)
}

#[test]
fn a_crash_or_nonsense_is_never_an_answer() {
    for (mock, message) in [
        (Mock::new("echo unsat; kill -KILL $$"), "Z3 crashed (signal: 9"),
        (Mock::new("exit 3"), "Z3 crashed (exit status: 3)"),
        (Mock::new("exit 101"), "Z3 ran out of memory"),
        (Mock::new("exec cat /dev/zero"), "cannot be read: a reply without end"),
        (Mock::replying(&["maybe"]), "cannot be read: maybe"),
        (Mock::replying(&["sat unsat"]), "cannot be read: sat unsat"),
        (Mock::replying(&["(unsat"]), "cannot be read: (unsat"),
        (Mock::replying(&[""]), "cannot be read"),
        (Mock::replying(&["(error \"no\") unsat", "unsat"]), "Z3 rejected a query: no"),
    ] {
        let mut solver = mock.start(&unlimited());
        let error = solver.check().unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(solver.check(), Err(error));
    }
}

#[test]
fn a_model_that_does_not_fit_the_script_is_nonsense() {
    let predicate = Function::predicate(Symbol::new("p"), [Sort::Int]);
    let read = |definition: &str| {
        let mock = Mock::replying(&["sat", "(:rlimit 1)", &format!("((define-fun $p {definition}))")]);
        let mut solver = mock.start(&unlimited());
        solver.script.assert(&predicate.apply([int("x")]));
        assert_eq!(solver.check(), Ok(Answer::Sat));
        solver.model().map(|model| model.expand(&predicate.apply([int("y")])).to_string())
    };
    let shadowing = "((a Int)) Bool (let ((b a)) (exists ((a Int)) (! (< a b) :weight 0)))";
    assert_eq!(read(shadowing).unwrap(), "(exists (($x!2 Int)) (< $x!2 $y))");
    for wrong in [
        "() Bool true",
        "((a Int)) Bool a",
        "((a Int)) Bool (< a $x)",
        "((a Int)) Bool (not a)",
        "((a Int)) Bool (q a)",
    ] {
        assert!(matches!(read(wrong), Err(Error::Nonsense(_))), "{wrong}");
    }
}

#[test]
fn a_solver_that_does_not_even_read_ends_at_the_deadline() {
    let (mock, deadline) = (Mock::new(HANGS), Deadline::of_run(Duration::from_secs(2)));
    let mut solver = mock.start(&Limits::until(deadline));
    solver.script.comment(&"more than a pipe holds ".repeat(50_000));
    assert_eq!(solver.check(), Err(Error::Timeout));
    assert!(deadline.has_cut());
    mock.assert_gone();
}

#[test]
fn another_thread_can_end_the_whole_run() {
    let mock = Mock::new(HANGS);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| mock.start(&unlimited()).check());
        mock.wait_for_start();
        mock.children.stop();
        assert_eq!(waiting.join().unwrap(), Err(Error::Cancelled));
    });
    mock.assert_gone();
    assert_eq!(mock.start(&unlimited()).check(), Err(Error::Cancelled));
}

#[test]
fn a_conversation_that_was_had_before_needs_no_solver_until_it_differs() {
    let limits = unlimited();
    let mock = Mock::replying(&["unsat", "(:rlimit 7)"]);
    let mut first = mock.start(&limits);
    assert_eq!(first.check(), Ok(Answer::Unsat));
    let mut again = Mock::new("exit 3").start(&limits);
    assert_eq!((again.check(), again.spent()), (Ok(Answer::Unsat), first.spent()));

    let mock = Mock::replying(&["unsat", "(:rlimit 7)", "sat", "(:rlimit 9)"]);
    let mut longer = mock.start(&limits);
    assert_eq!([longer.check(), longer.check()], [Ok(Answer::Unsat), Ok(Answer::Sat)]);
}

#[test]
fn a_missing_executable_is_an_error() {
    let missing = Z3::new(TempDir::new().unwrap().path().join("z3"), Children::default());
    assert!(matches!(missing.version(Deadline::NEVER), Err(Error::Start(_))));
}
