//! Which probes the tests reached, as it is kept on disk.

use super::{list, text};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// How a test got to a probe.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Way {
    /// Safe code called the library.
    Call,
    /// Safe code expanded one of the library's macros.
    Expansion,
    /// The test's process had panicked before, or was unwinding.
    AfterPanic,
    /// The test's process had entered an `unsafe` block of its own before.
    AfterUnsafe,
}

impl Way {
    /// The recorder writes these words too.
    fn word(self) -> &'static str {
        match self {
            Way::Call => "call",
            Way::Expansion => "expansion",
            Way::AfterPanic => "after-panic",
            Way::AfterUnsafe => "after-unsafe",
        }
    }

    pub fn named(word: &str) -> Option<Way> {
        [Way::Call, Way::Expansion, Way::AfterPanic, Way::AfterUnsafe].into_iter().find(|it| it.word() == word)
    }
}

/// Each way in which a probe was reached, with the first test that did so.
pub type Visits = BTreeMap<Way, String>;

/// Its position is that of its check in the copy which aplomb reads.
pub struct Probe {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The lines of the outermost function or macro around it.
    pub item: RangeInclusive<usize>,
    pub visits: Visits,
}

pub struct Reach {
    pub probes: Vec<Probe>,
    /// How many tests and examples ran.
    pub ran: usize,
    /// The test programs and examples that did not compile, and the tests that ran out of time.
    pub left_out: Vec<String>,
}

impl Reach {
    pub fn to_json(&self) -> Value {
        let probe = |Probe { file, line, column, item, visits }: &Probe| {
            let visits = BTreeMap::from_iter(visits.iter().map(|(way, test)| (way.word(), test)));
            json!({ "file": file, "line": line, "column": column, "item": [item.start(), item.end()], "visits": visits })
        };
        json!({ "probes": Vec::from_iter(self.probes.iter().map(probe)), "ran": self.ran, "left_out": self.left_out })
    }

    pub fn from_json(reach: &Value) -> Option<Reach> {
        let number = |value: &Value| usize::try_from(value.as_u64()?).ok();
        let probe = |probe: &Value| {
            let visits = probe["visits"].as_object()?.iter();
            Some(Probe {
                file: probe["file"].as_str()?.to_owned(),
                line: number(&probe["line"])?,
                column: number(&probe["column"])?,
                item: number(&probe["item"][0])?..=number(&probe["item"][1])?,
                visits: visits.map(|(way, test)| Some((Way::named(way)?, text(test).into()))).collect::<Option<_>>()?,
            })
        };
        Some(Reach {
            probes: reach["probes"].as_array()?.iter().map(probe).collect::<Option<_>>()?,
            ran: number(&reach["ran"])?,
            left_out: list(&reach["left_out"]).iter().map(|it| text(it).to_owned()).collect(),
        })
    }
}
