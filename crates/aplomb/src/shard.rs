//! Splitting a check among machines, and `aplomb merge`.

use crate::cli::MergeArgs;
use crate::digest::Digest;
use crate::report::{self, Report, SCHEMA};
use crate::session::Failure;
use crate::sources::read_versioned;
use serde::{Deserialize, Serialize};
use std::process::ExitCode;
use std::str::FromStr;

/// `index` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    index: u16,
    count: u16,
}

/// What a shard's report says of itself.
#[derive(Serialize, Deserialize)]
pub struct Part {
    #[serde(flatten)]
    pub shard: Shard,
    /// The same in all the shards of one run.
    pub run: Digest,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard =
            numbers.map(|(index, count)| Shard { index, count }).filter(|it| (1..=it.count).contains(&it.index));
        shard.ok_or("expected I/N with I from 1 to N, as in 2/4")
    }
}

impl Shard {
    /// A function's shard depends on its name alone, and its closures go with it.
    pub fn holds(self, package: &str, function: &str) -> bool {
        let Digest(digits) = Digest::of([package, aplomb_ir::enclosing_function(function)]);
        u32::from_str_radix(&digits[..8], 16)
            .is_ok_and(|number| number % u32::from(self.count) + 1 == u32::from(self.index))
    }
}

pub fn merge(args: MergeArgs) -> Result<ExitCode, Failure> {
    let mut reports = Vec::new();
    for path in &args.reports {
        let mut report: Report = read_versioned(path, "a JSON report", ("schema", SCHEMA.into()))?;
        let part = report
            .take_part()
            .ok_or_else(|| Failure::BadInput(format!("`{}` was made without --shard", path.display())))?;
        reports.push((part, path.display(), report));
    }
    reports.sort_by_key(|(part, ..)| part.shard.index);
    let (Part { shard: Shard { count, .. }, run }, first, _) = &reports[0];
    if let Some((_, other, _)) = reports.iter().find(|(part, ..)| (part.shard.count, &part.run) != (*count, run)) {
        return Err(Failure::BadInput(format!(
            "`{first}` and `{other}` differ in their code, their flags or their number of shards"
        )));
    } else if let Some([(part, one, _), (_, other, _)]) =
        reports.array_windows().find(|[one, other]| one.0.shard == other.0.shard)
    {
        return Err(Failure::BadInput(format!("`{one}` and `{other}` are both shard {}/{count}", part.shard.index)));
    } else if let Some(missing) = (1..=*count).find(|&index| reports.iter().all(|(part, ..)| part.shard.index != index))
    {
        return Err(Failure::BadInput(format!("the set is incomplete: shard {missing}/{count} is missing")));
    }
    let mut merged = reports.into_iter().map(|(.., report)| report).reduce(Report::joined).expect("one is required");
    merged.locate(std::env::current_dir().unwrap_or_default());
    merged.conclude();
    report::print(&merged, args.format, None)?;
    Ok(merged.exit_code())
}
