//! Where the user has told pip to look for packages, and how to get there.

use crate::Error;
use configparser::ini::Ini;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use ureq::Proxy;

/// The sections of a configuration file that apply, the weaker first.
const SECTIONS: [&str; 2] = ["global", "install"];

#[derive(Debug, Default)]
pub(crate) struct Settings {
    /// Folders and pages of wheels, which are tried first.
    pub find_links: Vec<String>,
    pub indexes: Vec<String>,
    /// Replaces the system's certificates.
    pub certificates: Option<PathBuf>,
    pub proxy: Option<Proxy>,
}

pub(crate) type Environment = BTreeMap<String, String>;

impl Settings {
    pub fn of_user() -> Result<Settings, Error> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok().filter(|value| !value.is_empty())?))
        };
        let environment: Environment = std::env::vars_os().filter_map(text).collect();
        let settings = Settings::read(&files(&environment), &environment)?;
        Ok(Settings { proxy: settings.proxy.or_else(Proxy::try_from_env), ..settings })
    }

    /// A later file overrides an earlier one, and the environment overrides them all.
    pub fn read(files: &[PathBuf], environment: &Environment) -> Result<Settings, Error> {
        let mut ini = Ini::new();
        ini.set_multiline(true);
        ini.set_inline_comment_symbols(Some(&[]));
        for file in files.iter().filter(|file| file.is_file()) {
            let origin = format!("configuration {}", file.display());
            ini.load_and_append(file).map_err(|problem| Error::Settings { origin, problem })?;
        }
        let get = |name: &str| {
            let spelt = name.replace('-', "_");
            let in_section = |section: &&str| ini.get(section, name).or_else(|| ini.get(section, &spelt));
            let in_environment = environment.get(&format!("PIP_{}", spelt.to_uppercase())).cloned();
            in_environment.or_else(|| SECTIONS.iter().rev().find_map(in_section)).filter(|value| !value.is_empty())
        };
        let list = |name| get(name).unwrap_or_default().split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let mut indexes = Vec::from_iter(get("index-url").or_else(default_index));
        indexes.extend(list("extra-index-url"));
        if get("no-index").is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase())) {
            indexes.clear();
        }
        let bundle = || ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"].iter().find_map(|name| environment.get(*name));
        let proxy = get("proxy").map(|address| Proxy::new(&address)).transpose();
        Ok(Settings {
            find_links: list("find-links"),
            indexes,
            certificates: get("cert").or_else(|| bundle().cloned()).map(PathBuf::from),
            proxy: proxy.map_err(|error| Error::Settings { origin: "proxy".to_owned(), problem: error.to_string() })?,
        })
    }
}

/// The index that pip uses when nothing is configured, which its help names.
fn default_index() -> Option<String> {
    let mut pip = Command::new(if cfg!(windows) { "py" } else { "python3" });
    // `-I` keeps a `pip.py` in the current folder from being run.
    pip.args(["-I", "-m", "pip", "download", "--help"]).env("COLUMNS", "1000").stdin(Stdio::null());
    index_in_help(&String::from_utf8_lossy(&pip.output().ok()?.stdout))
}

pub(crate) fn index_in_help(help: &str) -> Option<String> {
    let (_, rest) = help.split_once("--index-url <url>")?.1.split_once("(default ")?;
    Some(rest.split_once(')')?.0.to_owned())
}

/// pip's configuration files, the weakest first: the system's, the user's, the virtual environment's, the chosen one.
pub(crate) fn files(environment: &Environment) -> Vec<PathBuf> {
    let variable = |name: &str| environment.get(name).map(PathBuf::from);
    let under = |name: &str, folder: &str| variable(name).map(|base| base.join(folder));
    let chosen = variable("PIP_CONFIG_FILE");
    if chosen.as_ref().is_some_and(|file| file.as_os_str() == if cfg!(windows) { "nul" } else { "/dev/null" }) {
        return Vec::new();
    }
    let (name, system, user) = if cfg!(windows) {
        ("pip.ini", vec![under("ProgramData", "pip")], vec![under("USERPROFILE", "pip"), under("APPDATA", "pip")])
    } else {
        let on_mac = |folder: Option<PathBuf>| folder.filter(|_| cfg!(target_os = "macos"));
        let shared = std::env::split_paths(environment.get("XDG_CONFIG_DIRS").map_or("/etc/xdg", String::as_str));
        let rest = [Some("/etc".into()), on_mac(Some("/Library/Application Support/pip".into()))];
        let config = under("XDG_CONFIG_HOME", "pip").or_else(|| under("HOME", ".config/pip"));
        let user = vec![under("HOME", ".pip"), config, on_mac(under("HOME", "Library/Application Support/pip"))];
        ("pip.conf", shared.map(|folder| Some(folder.join("pip"))).chain(rest).collect(), user)
    };
    let user = if chosen.as_ref().is_some_and(|file| file.exists()) { Vec::new() } else { user };
    let folders = system.into_iter().chain(user).chain([variable("VIRTUAL_ENV")]);
    folders.flatten().map(|folder| folder.join(name)).chain(chosen).collect()
}
