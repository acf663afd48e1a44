//! A source file with a statement added to some of its blocks. Every line keeps its number.

use super::blocks::Block;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

pub struct Source {
    /// From the package's folder.
    pub path: PathBuf,
    pub text: String,
    /// By the number of each one's probe.
    pub blocks: BTreeMap<usize, Block>,
}

pub struct Edited {
    pub text: String,
    /// By the number of each block, where its new statement is in the text.
    pub statements: BTreeMap<usize, Range<usize>>,
}

impl Source {
    pub fn edit(&self, statement: impl Fn(usize, &Block) -> String) -> Edited {
        // A closing brace has no number, so it goes before a statement at the same offset.
        let mut insertions = Vec::new();
        for (&number, block) in &self.blocks {
            insertions.push((block.start, Some(number)));
            if let Some(end) = block.end {
                insertions.push((end, None));
            }
        }
        insertions.sort();

        let (mut text, mut statements, mut copied) = (String::new(), BTreeMap::new(), 0);
        for (offset, number) in insertions {
            text += &self.text[copied..offset];
            copied = offset;
            let Some(number) = number else {
                text.push('}');
                continue;
            };
            let block = &self.blocks[&number];
            if block.end.is_some() {
                text.push('{');
            }
            let start = text.len();
            text += &statement(number, block);
            statements.insert(number, start..text.len());
        }
        text += &self.text[copied..];
        Edited { text, statements }
    }
}

impl Edited {
    /// The line and column of an offset, as aplomb counts them.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}
