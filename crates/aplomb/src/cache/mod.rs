//! Results that are kept from one run to the next, in `target/aplomb`.
//!
//! A file holds one package's results under one set of flags and tools. It is replaced in one step and starts with its
//! own digest, so runs need no lock and damage is a miss.

mod keys;

use crate::digest::Digest;
use crate::finding::{Finding, Outcome};
use crate::options::CheckOptions;
use crate::output::write_atomically;
use crate::report::CauseKind;
use crate::schedule::Task;
use crate::session::Session;
use crate::{ways, z3};
use aplomb_dataflow::TypeInvariant;
use aplomb_ir::{CheckId, Deadline};
use keys::{CheckKeys, Keys};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// Where the engines took less than this, an edit gives every check a full try.
const WORTH_SAVING: Duration = Duration::from_secs(2);
/// An `unknown` is tried again by a run that has this many times the time.
const MORE_TIME: f64 = 1.3;

#[derive(Serialize, Deserialize)]
struct Saved {
    tools: Digest,
    snapshot: Digest,
    /// What the engines were given, and the most that they have used.
    allowed: Duration,
    used: Duration,
    z3: Option<String>,
    invariants: Vec<TypeInvariant>,
    results: Vec<Remembered>,
    ways: ways::Known,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    /// Means something only under the same snapshot, as do the numbers in a refutation.
    id: CheckId,
    /// A check that no root reaches has none.
    keys: Option<CheckKeys>,
    finding: Finding,
}

pub struct Cache {
    path: PathBuf,
    toolchain: String,
    keys: Keys,
    allowed: Duration,
    used: Duration,
    /// Kept only while nothing changes.
    pub ways: ways::Known,
}

impl Cache {
    /// Tells the task what is known. `None` where there is no target folder.
    pub fn open(session: &Session, options: &CheckOptions, task: &mut Task, deadline: Deadline) -> Option<Cache> {
        let _stage = tracing::info_span!("cache").entered();
        let (subject, package) = (task.subject, task.subject.package.as_ref()?);
        // The profile is in the name of the target folder, and rustc's arguments are in `toolchain`.
        let flags =
            (options.engines, options.thorough, options.shard, options.shows_invariants, options.common.overflow());
        let (names, may_replay) = (&subject.names, session.native_runs.are_allowed());
        let cargo_flags = options.common.selection().cargo_flags;
        let name = format!(
            "{:?}",
            (package.id()?, flags, may_replay, &names.entries, &names.any, &subject.granted, cargo_flags)
        );
        let path = package.target_dir()?.join(format!("results-{}", Digest::of([name]).0));
        let (toolchain, keys) = (session.driver().toolchain(package).ok()?, Keys::of(&subject.program));
        let mut cache = Cache {
            path,
            toolchain,
            keys,
            allowed: deadline.remaining(),
            used: Duration::ZERO,
            ways: Default::default(),
        };
        if let Some(saved) = cache.load().filter(|_| !options.no_cache && options.common.save_queries.is_none()) {
            saved.z3.iter().for_each(|version| session.recall_z3(version));
            cache.recall(saved, task, options.shows_invariants);
        }
        Some(cache)
    }

    /// The size of our binary tells apart builds of one version.
    fn tools(&self) -> Digest {
        let size = std::env::current_exe().and_then(std::fs::metadata).map(|file| file.len()).unwrap_or_default();
        Digest::of([env!("CARGO_PKG_VERSION"), &size.to_string(), &self.toolchain, &z3::identity()])
    }

    fn load(&self) -> Option<Saved> {
        let text = std::fs::read_to_string(&self.path).ok()?;
        let (_, json) = text.split_once('\n').filter(|(digest, json)| *digest == Digest::of([json]).0)?;
        serde_json::from_str(json).ok().filter(|saved: &Saved| saved.tools == self.tools())
    }

    fn recall(&mut self, mut saved: Saved, task: &mut Task, shows_invariants: bool) {
        if self.allowed.as_secs_f64() > MORE_TIME * saved.allowed.as_secs_f64() {
            saved.results.retain(|it| !matches!(it.finding, Finding::Unknown(_)));
            saved.ways = ways::Known::default();
        } else {
            (self.allowed, self.used) = (saved.allowed, saved.used);
        }
        if saved.snapshot == self.keys.snapshot {
            task.known = saved
                .results
                .into_iter()
                .filter(|it| task.checks.contains(&it.id))
                .map(|it| (it.id, it.finding))
                .collect();
            (task.invariants, self.ways) = (saved.invariants, saved.ways);
            return;
        }
        let keyed = saved.results.iter().filter_map(|it| Some((it.keys.as_ref()?, &it.finding)));
        let by = |key: fn(&CheckKeys) -> &Digest| BTreeMap::from_iter(keyed.clone().map(|it| (key(it.0), it.1)));
        let (by_name, by_own, by_cone) = (by(|keys| &keys.name), by(|keys| &keys.own), by(|keys| &keys.cone));
        for (&id, keys) in self.keys.checks.iter().filter(|(id, _)| task.checks.contains(id)) {
            match (by_cone.get(&keys.cone), by_own.get(&keys.own)) {
                // A counterexample may call any public function, so it is found and replayed anew.
                _ if matches!(by_name.get(&keys.name), Some(Finding::Refuted(_))) => _ = task.were_refuted.insert(id),
                // Invariants name lines.
                (Some(Finding::Proved(_)), _) if shows_invariants => {}
                (Some(&finding @ (Finding::Proved(_) | Finding::Unknown(_))), _) => {
                    _ = task.known.insert(id, finding.clone())
                }
                (_, Some(Finding::Unknown(_))) if saved.used >= WORTH_SAVING => _ = task.were_unknown.insert(id),
                _ => {}
            }
        }
    }

    /// A cache that cannot be written only costs time.
    pub fn save(mut self, session: &Session, outcome: &Outcome, used: Duration) {
        let z3 = session.z3_usage();
        let is_lasting = |finding: &Finding| match finding {
            Finding::Unknown(unknown) => {
                !z3.is_missing() && !matches!(unknown.cause.kind, CauseKind::Internal | CauseKind::Excluded)
            }
            _ => true,
        };
        let results = outcome.findings.iter().filter(|(_, finding)| is_lasting(finding)).map(|(&id, finding)| {
            Remembered { id, keys: self.keys.checks.get(&id).cloned(), finding: finding.clone() }
        });
        self.ways.decided.retain(|(_, finding)| is_lasting(finding));
        let saved = Saved {
            ways: std::mem::take(&mut self.ways),
            results: results.collect(),
            tools: self.tools(),
            snapshot: self.keys.snapshot.clone(),
            allowed: self.allowed,
            used: used.max(self.used),
            z3: z3.version.clone(),
            invariants: outcome.invariants.clone(),
        };
        let json = serde_json::to_string(&saved).expect("every key is a string");
        if let Err(failure) = write_atomically(&self.path, format!("{}\n{json}", Digest::of([&json]).0).as_bytes()) {
            tracing::warn!(reason = failure.reason(), "cannot keep the results");
        }
    }
}
