//! `[package.metadata.aplomb]` and `[workspace.metadata.aplomb]`

use crate::failure::Failure;
use crate::front_end::{self, Granted, Input, Names};
use crate::options::{self, CommonOptions, FailOn};
use crate::report::Place;
use crate::spelling::nearest;
use aplomb_ir::{CheckKind, Deadline, Overflow};
use aplomb_rustc::{Driver, Error, Manifests, Supervisor};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const BASELINE: &str = "aplomb-baseline.json";
const KEYS: [&str; 14] = [
    "thorough", "entries", "exclude", "fail-on", "baseline", "timeout", "engines", "overflow", "profile", "trust",
    "assume", "effort", "memory", "proofs",
];
const EXCLUSION_KEYS: [&str; 4] = ["function", "file", "kind", "reason"];

#[derive(Default)]
pub struct Settings {
    /// They go before the user's own, which therefore win.
    pub flags: Vec<String>,
    /// Where the baseline is if no flag names one, and whether it must be there.
    pub baseline: Option<(PathBuf, bool)>,
    pub warnings: Vec<String>,
    workspace: Table,
    packages: BTreeMap<String, Table>,
}

#[derive(Default)]
struct Table {
    entries: Vec<String>,
    exclusions: Vec<Exclusion>,
    granted: Granted,
    fail_on: Option<FailOn>,
    baseline: Option<PathBuf>,
    proofs: Option<PathBuf>,
    flags: Vec<String>,
    names_profile: bool,
}

/// Matches the checks that meet all its conditions.
struct Exclusion {
    function: Option<String>,
    file: Option<PathBuf>,
    kind: Option<CheckKind>,
    reason: String,
}

impl Settings {
    pub fn read(common: &CommonOptions, has_entries: bool) -> Result<Settings, Failure> {
        let (None, Input::Cargo(folder)) =
            (common.imp_file(), front_end::input(common).unwrap_or(Input::File(Path::new(""))))
        else {
            return Ok(Settings::default());
        };
        let supervisor = Supervisor::new(Deadline::after(common.timeout))?;
        let Manifests { root, workspace, members } =
            match Driver::new(&supervisor, common.overflow()).manifests(folder, &common.selection()) {
                // So will the check, whose report says so.
                Err(Error::Timeout) => return Ok(Settings::default()),
                manifests => manifests?,
            };
        let cargo = &common.cargo;
        let mut settings = Settings {
            workspace: Table::read(&workspace, "workspace", &root.join("Cargo.toml"))?,
            ..Settings::default()
        };
        for member in members {
            settings.packages.insert(member.name, Table::read(&member.metadata, "package", &member.path)?);
        }
        let is_alone = settings.packages.len() == 1 && cargo.packages.len() <= 1;
        let tables = [&settings.workspace].into_iter().chain(settings.packages.values().filter(|_| is_alone));
        // A profile says what overflow does, so it also wins over an `overflow` from a weaker place.
        let forget_overflow = |flags: &mut Vec<String>| flags.retain(|flag| !flag.starts_with("--overflow="));
        for table in tables.clone() {
            if table.names_profile {
                forget_overflow(&mut settings.flags);
            }
            settings.flags.extend(table.flags.iter().cloned());
        }
        if common.profile().is_some() {
            forget_overflow(&mut settings.flags);
        }
        let named = tables.filter_map(|table| table.baseline.clone()).next_back();
        settings.baseline = Some(named.map_or((root.join(BASELINE), false), |path| (path, true)));
        if !has_entries && !common.kani && !settings.packages.is_empty() {
            settings.flags.extend(settings.workspace.entries.iter().map(|name| format!("--entry={name}")));
        }
        let overruled =
            settings.packages.iter().filter(|(_, it)| !is_alone && (!it.flags.is_empty() || it.baseline.is_some()));
        let keys = "`baseline`, `timeout`, `memory`, `effort`, `engines`, `overflow`, `profile` and `thorough`";
        settings.warnings = overruled
            .map(|(name, _)| {
                format!("with several packages, {keys} come from the workspace's table, not from `{name}`")
            })
            .collect();
        Ok(settings)
    }

    /// The entries that the tables name, and what they grant.
    pub fn names(&self) -> Names {
        let named = self.packages.iter().filter(|(_, table)| !table.entries.is_empty());
        Names {
            configured: named.map(|(name, table)| (name.clone(), table.entries.clone())).collect(),
            granted: self.workspace.granted.clone(),
            granted_by_package: self.packages.iter().map(|(name, it)| (name.clone(), it.granted.clone())).collect(),
            ..Names::default()
        }
    }

    /// The folder of each package's proofs, and under `None` that of all others.
    pub fn proofs(&self) -> BTreeMap<Option<String>, PathBuf> {
        let tables = self.packages.iter().map(|(name, table)| (Some(name.clone()), table));
        tables
            .chain([(None, &self.workspace)])
            .filter_map(|(name, table)| Some((name, table.proofs.clone()?)))
            .collect()
    }

    pub fn fail_on(&self, package: &str) -> Option<FailOn> {
        self.packages.get(package).and_then(|table| table.fail_on).or(self.workspace.fail_on)
    }

    /// The reason for which a check is excluded.
    pub fn exclusion(&self, place: &Place) -> Option<&str> {
        let own = self.packages.get(&place.package).into_iter().flat_map(|table| &table.exclusions);
        own.chain(&self.workspace.exclusions).find(|it| it.matches(place)).map(|it| &*it.reason)
    }
}

impl Exclusion {
    fn matches(&self, place: &Place) -> bool {
        let function = aplomb_ir::enclosing_function(&place.function);
        let is_named =
            |name: &String| name.strip_suffix('*').map_or(function == name, |start| function.starts_with(start));
        self.function.as_ref().is_none_or(is_named)
            && self
                .file
                .as_ref()
                .is_none_or(|file| place.source.as_ref().is_some_and(|source| source.starts_with(file)))
            && self.kind.is_none_or(|kind| kind == place.kind)
    }
}

impl Table {
    fn read(metadata: &Value, owner: &str, manifest: &Path) -> Result<Table, Failure> {
        let bad =
            |problem| Failure::BadInput(format!("[{owner}.metadata.aplomb] in `{}`: {problem}", manifest.display()));
        metadata
            .get("aplomb")
            .map_or(Ok(Table::default()), |table| Table::parse(table, &manifest.with_file_name("")).map_err(bad))
    }

    fn parse(table: &Value, folder: &Path) -> Result<Table, String> {
        let table = Keys::of(table, &KEYS)?;
        let (timeout, engines) =
            (table.get::<f64>("timeout")?, table.get::<Vec<String>>("engines")?.map(|it| it.join(",")));
        timeout
            .map(|it| options::seconds(&it.to_string()))
            .transpose()
            .map_err(|problem| format!("`timeout`: {problem}"))?;
        engines.as_deref().map(options::engines).transpose().map_err(|problem| format!("`engines`: {problem}"))?;
        let overflow = table.get::<Overflow>("overflow")?.and(table.get::<String>("overflow")?);
        let thorough = table.get::<bool>("thorough")?.filter(|&it| it).map(|_| "--thorough".to_owned());
        let profile = table.get::<String>("profile")?;
        profile.as_deref().map(options::profile).transpose().map_err(|problem| format!("`profile`: {problem}"))?;
        let names_profile = profile.is_some();
        let timeout = timeout.map(|it| it.to_string());
        let (effort, memory) = (table.get::<f64>("effort")?.map(|it| it.to_string()), table.get::<String>("memory")?);
        effort.as_deref().map(options::effort).transpose().map_err(|problem| format!("`effort`: {problem}"))?;
        memory.as_deref().map(options::bytes).transpose().map_err(|problem| format!("`memory`: {problem}"))?;
        if effort.is_some() && thorough.is_some() {
            return Err("`thorough` is `effort = 4`, so give only one of them".to_owned());
        }
        let flags = [
            ("timeout", timeout),
            ("memory", memory),
            ("effort", effort),
            ("engines", engines),
            ("overflow", overflow),
            ("profile", profile),
        ];
        let exclusions: Vec<Value> = table.get("exclude")?.unwrap_or_default();
        let exclusion = |it| Exclusion::parse(it, folder).map_err(|problem| format!("`exclude`: {problem}"));
        Ok(Table {
            entries: table.get("entries")?.unwrap_or_default(),
            exclusions: exclusions.iter().map(exclusion).collect::<Result<_, _>>()?,
            granted: Granted {
                trust: table.get("trust")?.unwrap_or_default(),
                assume: table.get("assume")?.unwrap_or_default(),
            },
            fail_on: table.get("fail-on")?,
            baseline: table.get::<PathBuf>("baseline")?.map(|path| folder.join(path)),
            proofs: table.get::<PathBuf>("proofs")?.map(|path| folder.join(path)),
            flags: flags
                .into_iter()
                .filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)))
                .chain(thorough)
                .collect(),
            names_profile,
        })
    }
}

impl Exclusion {
    fn parse(table: &Value, folder: &Path) -> Result<Exclusion, String> {
        let table = Keys::of(table, &EXCLUSION_KEYS)?;
        let reason =
            table.get::<String>("reason")?.filter(|it| !it.trim().is_empty()).ok_or("each needs a `reason`")?;
        let (function, file, kind) = (table.get("function")?, table.get::<PathBuf>("file")?, table.get("kind")?);
        if function.is_none() && file.is_none() && kind.is_none() {
            return Err("each needs a `function`, a `file` or a `kind`".to_owned());
        }
        Ok(Exclusion { function, file: file.map(|file| folder.join(file)), kind, reason })
    }
}

/// A table that has only known keys.
struct Keys<'v>(&'v Value);

impl<'v> Keys<'v> {
    fn of(table: &'v Value, known: &[&str]) -> Result<Keys<'v>, String> {
        let mut keys =
            table.as_object().ok_or(format!("expected a table with keys among `{}`", known.join("`, `")))?.keys();
        match keys.find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(format!("unknown key `{key}`; the nearest is `{}`", nearest(key, known))),
            None => Ok(Keys(table)),
        }
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, String> {
        Option::deserialize(&self.0[key]).map_err(|error| format!("`{key}`: {error}"))
    }
}
