//! Makes and changes inputs. The bytes of each are left to the mutations of compiled search.

use crate::corpus::{Corpus, Member};
use crate::documents::Writer;
use crate::help::{Command, Slot};
use crate::inputs::{Inputs, as_word};
use crate::trace::Asked;
use aplomb_fuzz::mutate::Mutator;
use aplomb_fuzz::wire::{Kind, Leaf};

const MAX_ARGS: usize = 16;
const MAX_FILES: usize = 8;
const HOSTS_PER_COMMAND: usize = 2;
const MAX_EXTENSION: usize = 4;
/// A slot with one of these in its name is likely to be for a file.
const FILE_WORDS: [&str; 9] = ["file", "path", "dir", "conf", "input", "output", "source", "log", "settings"];

pub(crate) struct Changer<'a> {
    pub writer: Writer<'a>,
    pub commands: &'a [Command],
}

impl Changer<'_> {
    /// A use of `command`, with the flags that it and the commands above it require.
    pub fn command_line(&mut self, command: &Command) -> Inputs {
        let (mut inputs, has_optional) = (Inputs::default(), !self.writer.rng.one_in(3));
        let Some(usage) = self.writer.rng.pick(&command.usages) else {
            inputs.args.clone_from(&command.path);
            for _ in 0..self.writer.rng.below(5) {
                inputs.args.push(self.argument(&inputs, &Slot::default()));
            }
            return inputs;
        };
        for piece in usage.iter().filter(|piece| has_optional || !piece.is_optional) {
            inputs.args.push(self.argument(&inputs, &piece.slot));
        }
        if !command.path.iter().all(|name| inputs.args.contains(name)) {
            inputs.args.splice(..0, command.path.iter().cloned());
        }
        inputs
    }

    fn argument(&mut self, inputs: &Inputs, slot: &Slot) -> String {
        let rng = &mut self.writer.rng;
        if let Some(choice) = rng.pick(&slot.choices) {
            return choice.clone();
        }
        let is_file = FILE_WORDS.iter().any(|word| slot.name.contains(word));
        match rng.below(if is_file { 40 } else { 12 }) {
            0..4 => self.writer.number(u64::MAX).to_string(),
            4..7 => as_word(self.writer.text().as_bytes()),
            7 => as_word(rng.pick(&self.writer.vocabulary.tokens).map_or(b"-1", Vec::as_slice)),
            8 | 9 if let Some(separator) = rng.pick(&self.writer.vocabulary.separators) => {
                let [first, second] = [(); 2].map(|()| self.writer.number(u64::MAX));
                as_word(format!("{first}{separator}{second}").as_bytes())
            }
            _ => self.file_name(inputs),
        }
    }

    /// One that the inputs do not have yet. A program may go by its extension.
    fn file_name(&mut self, inputs: &Inputs) -> String {
        let mut names = ('a'..='z').map(String::from);
        let name = names.find(|name| inputs.args.iter().chain(inputs.env.values()).all(|known| known != name));
        let extension = self.writer.rng.pick(&self.writer.vocabulary.words).filter(|_| self.writer.rng.one_in(6));
        name.unwrap_or_default() + &extension.map_or(String::new(), |word| format!(".{word}"))
    }

    /// For a file that a program finds in a folder, and then mostly picks by its extension.
    fn listed_name(&mut self) -> String {
        let words = self.writer.vocabulary.words.iter();
        let extensions = Vec::from_iter(words.filter(|word| word.len() <= MAX_EXTENSION));
        self.writer.rng.pick(&extensions).map_or("a".to_owned(), |extension| format!("a.{extension}"))
    }

    /// The inputs with one more of the files that their run has missed.
    pub fn supply(&mut self, inputs: &Inputs, asked: &Asked, corpus: &Corpus) -> Option<Inputs> {
        let is_empty = |folder: &&String| inputs.files.keys().all(|path| !path.starts_with(&format!("{folder}/")));
        let mut missing = Vec::new();
        for (path, &place) in
            asked.files.iter().filter(|&(path, _)| !inputs.files.contains_key(path) && is_empty(&path))
        {
            // It may have asked whether that is a folder.
            let is_folder = self.writer.rng.one_in(12);
            missing.push((if is_folder { format!("{path}/a") } else { path.clone() }, place));
        }
        for folder in &asked.folders {
            let name = self.listed_name();
            missing.push((if folder.is_empty() { name } else { format!("{folder}/{name}") }, 0));
        }
        let (path, place) = self.writer.rng.pick(&missing).filter(|_| inputs.files.len() < MAX_FILES)?.clone();
        let rng = &mut self.writer.rng;
        // The later have got further.
        let known = corpus.opened_at.get(&place).map(|known| known[rng.below(known.len()).max(rng.below(known.len()))]);
        let contents = match known.filter(|_| !rng.one_in(3)) {
            Some(position) => corpus.contents[position].clone(),
            None => self.contents(corpus),
        };
        let mut supplied = inputs.clone();
        supplied.add_file(path, contents);
        Some(supplied)
    }

    /// What got the newest member further may do the same for other subcommands. For each, the inputs of a few members
    /// that open a file at the same place in the program, with the newest's contents in it.
    pub fn transplants(&mut self, corpus: &Corpus) -> Vec<Inputs> {
        let Some(donor) = corpus.members.last() else { return Vec::new() };
        let uses = |member: &Member, command: &Command| command.path.iter().all(|it| member.inputs.args.contains(it));
        let mut transplants = Vec::new();
        for (path, contents) in &donor.inputs.files {
            let Some(place) = donor.asked.files.get(path) else { continue };
            let opened = |member: &Member| member.asked.files.iter().find(|it| it.1 == place).map(|it| it.0.clone());
            for command in self.commands.iter().filter(|command| !uses(donor, command)) {
                let users = corpus.members.iter().filter(|member| uses(member, command));
                let hosts = Vec::from_iter(users.filter_map(|member| Some((member, opened(member)?))));
                for (host, path) in (0..HOSTS_PER_COMMAND).filter_map(|_| self.writer.rng.pick(&hosts)) {
                    let mut inputs = host.inputs.clone();
                    inputs.files.remove(path);
                    inputs.add_file(path.clone(), contents.clone());
                    transplants.push(inputs);
                }
            }
        }
        transplants
    }

    fn contents(&mut self, corpus: &Corpus) -> Vec<u8> {
        let known = self.writer.rng.pick(&corpus.contents).filter(|_| self.writer.rng.one_in(4));
        known.cloned().unwrap_or_else(|| self.writer.document())
    }

    pub fn mutant(&mut self, parent: &Member, corpus: &Corpus) -> Inputs {
        let mut inputs = parent.inputs.clone();
        let mut changes = [1, 1, 1, 2, 3][self.writer.rng.below(5)];
        // Many changes do not apply to given inputs.
        for _ in 0..16 {
            let change = match self.writer.rng.below(32) {
                0..8 => self.change_bytes(&mut inputs, parent, corpus),
                8..10 => self.change_word(&mut inputs, parent),
                10..15 => self.change_contents(&mut inputs, parent, corpus),
                15..19 => self.add_flag(&mut inputs),
                19..23 => self.change_args(&mut inputs),
                23..25 => self.set_variable(&mut inputs, &parent.asked),
                25..28 => self.borrow(&mut inputs, corpus),
                28..31 => self.supply(&inputs, &parent.asked, corpus).map(|supplied| inputs = supplied),
                _ => self.writer.rng.pick(self.commands).map(|command| inputs.args = self.command_line(command).args),
            };
            changes -= usize::from(change.is_some());
            if changes == 0 {
                break;
            }
        }
        inputs.args.truncate(MAX_ARGS);
        inputs
    }

    /// One of the files, or standard input if that is read.
    fn some_contents<'i>(&mut self, inputs: &'i mut Inputs, asked: &Asked) -> Option<&'i mut Vec<u8>> {
        let position = self.writer.rng.below(inputs.files.len() + usize::from(asked.stdin));
        inputs.files.values_mut().chain(asked.stdin.then_some(&mut inputs.stdin)).nth(position)
    }

    fn mutated(&mut self, leaf: Leaf, parent: &Member, donors: &[Vec<u8>]) -> Vec<u8> {
        let mut leaves = [leaf];
        let (rng, tokens) = (&mut self.writer.rng, &self.writer.vocabulary.tokens);
        Mutator { rng, tokens, donors, hints: &parent.hints }.mutate(&mut leaves);
        let [leaf] = leaves;
        leaf.bytes
    }

    fn change_bytes(&mut self, inputs: &mut Inputs, parent: &Member, corpus: &Corpus) -> Option<()> {
        let contents = self.some_contents(inputs, &parent.asked)?;
        // Most programs refuse a text that is not UTF-8 as a whole.
        let is_text = std::str::from_utf8(contents).is_ok_and(|text| text.len() > 2 && !text.contains('\0'));
        let kind = if is_text && !self.writer.rng.one_in(8) { Kind::Text } else { Kind::Bytes };
        *contents = self.mutated(Leaf { kind, bytes: std::mem::take(contents) }, parent, &corpus.contents);
        Some(())
    }

    /// An argument or a variable.
    fn change_word(&mut self, inputs: &mut Inputs, parent: &Member) -> Option<()> {
        let position = self.writer.rng.below(inputs.args.len() + inputs.env.len());
        let word = inputs.args.iter_mut().chain(inputs.env.values_mut()).nth(position)?;
        *word = as_word(&self.mutated(Leaf { kind: Kind::Text, bytes: word.clone().into_bytes() }, parent, &[]));
        Some(())
    }

    fn change_contents(&mut self, inputs: &mut Inputs, parent: &Member, corpus: &Corpus) -> Option<()> {
        let contents = self.some_contents(inputs, &parent.asked)?;
        match self.writer.rng.below(6) {
            0..4 if let Some(changed) = self.writer.change_json(contents) => *contents = changed,
            0..3 if let Some(changed) = self.change_field(contents) => *contents = changed,
            3 if contents.len() < 1 << 10 => contents.extend(self.contents(corpus)),
            _ => *contents = self.contents(corpus),
        }
        Some(())
    }

    /// Replaces a number by a number, or a word by a text.
    fn change_field(&mut self, contents: &[u8]) -> Option<Vec<u8>> {
        let text = std::str::from_utf8(contents).ok()?;
        let mut pieces = Vec::from_iter(text.split_inclusive(|it: char| !it.is_alphanumeric()).map(String::from));
        let position = self.writer.rng.below(pieces.len());
        let piece = pieces.get_mut(position)?;
        let length = piece.find(|it: char| !it.is_alphanumeric()).unwrap_or(piece.len());
        let is_number = piece.starts_with(|first: char| first.is_ascii_digit());
        piece.replace_range(
            ..length,
            &if is_number { self.writer.number(u64::MAX).to_string() } else { self.writer.text() },
        );
        Some(pieces.concat().into_bytes())
    }

    /// One from the help, after the name of its command; or else one from the code, anywhere.
    fn add_flag(&mut self, inputs: &mut Inputs) -> Option<()> {
        let is_chosen = |command: &&Command| command.path.iter().all(|name| inputs.args.contains(name));
        let commands = self.commands.iter().filter(is_chosen);
        let flags = Vec::from_iter(commands.flat_map(|command| command.flags.iter().map(move |flag| (command, flag))));
        let (rng, unlisted) = (&mut self.writer.rng, Slot::default());
        let in_code = rng.pick(&self.writer.vocabulary.flags).filter(|_| flags.is_empty() || rng.one_in(4));
        let (at, name, value) = match in_code {
            Some(name) => (rng.below(inputs.args.len() + 1), name, rng.one_in(2).then_some(&unlisted)),
            None => {
                let &(command, flag) = rng.pick(&flags)?;
                let own_name = inputs.args.iter().position(|arg| Some(arg) == command.path.last());
                (own_name.map_or(0, |at| at + 1), &flag.name, flag.value.as_ref())
            }
        };
        let value = value.map(|slot| self.argument(inputs, slot));
        let name = as_word(name.as_bytes());
        match (inputs.args.iter().position(|arg| *arg == name), value) {
            (Some(known), Some(value)) if known + 1 < inputs.args.len() => inputs.args[known + 1] = value,
            (_, Some(value)) if name.ends_with('=') => inputs.args.insert(at, name + &value),
            (_, value) => drop(inputs.args.splice(at..at, [name].into_iter().chain(value))),
        }
        Some(())
    }

    fn change_args(&mut self, inputs: &mut Inputs) -> Option<()> {
        let (count, new) = (inputs.args.len(), self.argument(inputs, &Slot::default()));
        // The first are more often the names of commands.
        let at = self.writer.rng.below(count).max(self.writer.rng.below(count));
        match self.writer.rng.below(8) {
            0..2 => inputs.args.push(new),
            2 => inputs.args.insert(at, new),
            3 if count > 0 => drop(inputs.args.remove(at)),
            4 => inputs.args.push(inputs.args.get(at)?.clone()),
            _ if inputs.args.get(at)?.parse::<u64>().is_ok() => {
                inputs.args[at] = self.writer.number(u64::MAX).to_string()
            }
            _ => inputs.args[at] = new,
        }
        Some(())
    }

    fn set_variable(&mut self, inputs: &mut Inputs, asked: &Asked) -> Option<()> {
        let own = Vec::from_iter(asked.variables.iter().filter(|name| self.writer.vocabulary.knows_variable(name)));
        let name = *self.writer.rng.pick(&own)?;
        let value = self.argument(inputs, &Slot { name: name.to_lowercase(), choices: Vec::new() });
        inputs.env.insert(name.clone(), value);
        Some(())
    }

    /// Takes over another member's variables, or one of its flags, with the files that they name.
    fn borrow(&mut self, inputs: &mut Inputs, corpus: &Corpus) -> Option<()> {
        let donor = &corpus.members[corpus.draw(&mut self.writer.rng)].inputs;
        let is_new = |pair: &&[String]| pair[0].starts_with('-') && !inputs.args.contains(&pair[0]);
        let flags = Vec::from_iter(donor.args.windows(2).enumerate().filter(|(_, pair)| is_new(pair)));
        let mut with_file = |inputs: &mut Inputs, value: &String| match donor.files.get(value) {
            Some(contents) => {
                let name = self.file_name(inputs);
                inputs.add_file(name.clone(), contents.clone());
                name
            }
            None => value.clone(),
        };
        if let Some(&(at, pair)) = flags.get(inputs.args.len() % flags.len().max(1)) {
            let (at, value) = (at.min(inputs.args.len()), with_file(inputs, &pair[1]));
            inputs.args.splice(at..at, [pair[0].clone(), value]);
            return Some(());
        }
        for (name, value) in &donor.env {
            let value = with_file(inputs, value);
            inputs.env.insert(name.clone(), value);
        }
        (!donor.env.is_empty()).then_some(())
    }
}
