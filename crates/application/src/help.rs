//! Learns a program's subcommands and flags from what it prints, in the manner of clap, argh or getopts:
//!
//! ```text
//! Usage: logstat percentile [OPTIONS] --p <P> <FILE>
//!
//! Options:
//!   -u, --unit <UNIT>  How to show it [possible values: ms, s]
//! ```

use crate::inputs::{Inputs, as_word};
use crate::servers::{Mode, Servers};
use crate::vocabulary::is_word;
use std::io;

const MAX_COMMANDS: usize = 64;
const MAX_DEPTH: usize = 3;

/// The program itself, or a subcommand.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Command {
    /// The arguments that choose it.
    pub path: Vec<String>,
    pub usages: Vec<Vec<Piece>>,
    pub flags: Vec<Flag>,
    pub subcommands: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Piece {
    pub slot: Slot,
    pub is_optional: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Flag {
    pub name: String,
    pub value: Option<Slot>,
}

/// The place of one argument.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Slot {
    /// What the help calls it, in lower case.
    pub name: String,
    /// If there are any, it is one of these.
    pub choices: Vec<String>,
}

/// The program itself comes first.
pub(crate) fn learn(servers: &Servers) -> io::Result<Vec<Command>> {
    let (mut commands, mut paths) = (Vec::<Command>::new(), vec![Vec::new()]);
    while let Some(path) = paths.get(commands.len()).filter(|_| commands.len() < MAX_COMMANDS).cloned() {
        let mut command = Command::default();
        // A program that parses its own arguments may only print its usage when it gets none.
        for request in [&["--help"][..], &["-h"], &[]] {
            let args = path.iter().cloned().chain(request.iter().map(|&it| it.to_owned())).collect();
            command = parse(&String::from_utf8_lossy(&servers.run(&Inputs::of_args(args), Mode::Plain)?.output));
            if command != Command::default() {
                break;
            }
        }
        // It may have printed the same help for any arguments.
        let is_repeated =
            commands.iter().any(|known| known.subcommands == command.subcommands && path.starts_with(&known.path));
        if path.len() < MAX_DEPTH && !is_repeated {
            paths.extend(command.subcommands.iter().map(|name| [&path[..], std::slice::from_ref(name)].concat()));
        }
        commands.push(Command { path, ..command });
    }
    Ok(commands)
}

fn parse(help: &str) -> Command {
    let (mut command, mut heading, mut list_indent) = (Command::default(), String::new(), None);
    for line in help.lines().map(|line| as_word(line.replace('\t', "    ").as_bytes())) {
        let (mut text, indent) = (line.trim(), line.len() - line.trim_start().len());
        if indent == 0 {
            let (start, rest) = text.split_once(':').unwrap_or_default();
            (heading, list_indent) = (start.to_lowercase(), None);
            text = if heading == "usage" { rest.trim() } else { "" };
        }
        // Two spaces part a thing from its description.
        let subject = text.split("  ").next().unwrap_or_default();
        let first = subject.split([' ', ',']).next().unwrap_or_default();
        if first.starts_with('-') && first.len() > 1 {
            command.flags.extend(flag(subject));
        } else if heading == "usage" && !text.is_empty() {
            command.usages.push(usage(subject));
        } else if heading.contains("command") && is_word(first) && *list_indent.get_or_insert(indent) == indent {
            command.subcommands.extend((first != "help").then(|| first.to_owned()));
        }
        if let Some(Flag { value: Some(slot), .. }) = command.flags.last_mut() {
            slot.choices.extend(possible_values(text));
        }
    }
    command
}

/// From `-c, --config <FILE>`.
fn flag(subject: &str) -> Option<Flag> {
    let words = subject.split([' ', ',', '=', '[']).filter(|word| !word.is_empty());
    let name = words.clone().take_while(|word| word.starts_with('-')).last()?.trim_end_matches('.');
    let value = words.clone().find(|word| !word.starts_with('-')).map(|word| slot(word, name));
    (!matches!(name, "--help" | "--version")).then(|| Flag { name: name.to_owned(), value })
}

/// From `[possible values: a, b]`, or from `- a: what it means`.
fn possible_values(text: &str) -> Vec<String> {
    let listed = text.split_once("possible values: ").and_then(|(_, rest)| rest.split(']').next());
    let listed = listed.or_else(|| text.strip_prefix("- ")?.split(':').next()).unwrap_or_default();
    listed.split(", ").filter(|word| is_word(word)).map(String::from).collect()
}

/// From `logstat [OPTIONS] percentile --p <P> [FILE]...`.
fn usage(line: &str) -> Vec<Piece> {
    let (mut pieces, mut depth) = (Vec::new(), 0);
    for word in line.split(' ').skip(1) {
        depth += word.matches('[').count();
        let slot = slot(word, "");
        let is_group = matches!(&*slot.name, "" | "options" | "flags" | "command" | "subcommand");
        if !is_group {
            pieces.push(Piece { slot, is_optional: depth > 0 });
        }
        depth = depth.saturating_sub(word.matches(']').count());
    }
    pieces
}

/// `flag` is the one that it follows, if that is known.
fn slot(word: &str, flag: &str) -> Slot {
    let bare = word.trim_matches(['[', ']', '<', '>', '(', ')', '{', '}', '.']);
    let is_literal = bare.starts_with('-') || flag.is_empty() && bare == word && bare.contains(char::is_lowercase);
    let choices =
        if is_literal || bare.contains('|') { bare.split('|').map(String::from).collect() } else { Vec::new() };
    Slot { name: format!("{flag}{bare}").to_lowercase(), choices }
}

#[test]
fn help_gives_subcommands_flags_and_operands() {
    let command = parse(
        "Counts lines\n\nUsage: tool [OPTIONS] --p <P> [FILE]... <COMMAND>\n\nCommands:\n  add   Adds, and goes\n        on here\n  \
         help  Helps\n\nOptions:\n  -u, --unit <UNIT>  A unit [possible values: ms, s]\n  -v...  Loud\n  -h, --help  Helps",
    );
    assert_eq!(command.subcommands, ["add"]);
    let flags = command.flags.iter().map(|it| (&*it.name, it.value.as_ref().map(|slot| slot.choices.join(" "))));
    assert_eq!(Vec::from_iter(flags), [("--unit", Some("ms s".to_owned())), ("-v", None)]);
    let pieces = command.usages[0].iter().map(|it| (&*it.slot.name, it.slot.choices.len(), it.is_optional));
    assert_eq!(Vec::from_iter(pieces), [("--p", 1, false), ("p", 0, false), ("file", 0, true)]);
}
