//! `aplomb merge`

use crate::failure::Failure;
use crate::options::Format;
use crate::render;
use crate::report::{Report, SCHEMA};
use crate::shard::{Part, Shard};
use crate::sources::read_versioned;
use std::path::PathBuf;
use std::process::ExitCode;

pub fn merge(paths: &[PathBuf], format: Format, all: bool) -> Result<ExitCode, Failure> {
    let mut reports = Vec::new();
    for path in paths {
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
    render::print(&merged, format, all, None)?;
    Ok(merged.exit_code())
}
