//! Gets a wheel from a folder, a page of links, or a package index (PEP 503).

use crate::Error;
use crate::settings::Settings;
use crate::wheel::{Wheel, sha256};
use aplomb_ir::Deadline;
use base64::Engine;
use oxiri::{Iri, IriRef};
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, ResponseExt};

const PROJECT: &str = "z3-solver";
const MAX_BYTES: u64 = 256 << 20;
/// A machine without a network should not wait long to find that out.
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const TRANSFER_LIMIT: Duration = Duration::from_secs(3600);

/// Tries each place in turn. If none has it, a failure says more than a place that merely lacks it.
pub(crate) fn wheel(settings: &Settings, wheel: &Wheel, deadline: Deadline) -> Result<Vec<u8>, Error> {
    if settings.indexes.is_empty() && settings.find_links.is_empty() {
        return Err(Error::NoIndex);
    }
    let pages = settings.indexes.iter().map(|index| format!("{}/{PROJECT}/", index.trim_end_matches('/')));
    let mut failure = Error::NotOffered { place: "pip's configuration".to_owned(), wheel: wheel.file_name.clone() };
    for place in settings.find_links.iter().cloned().chain(pages) {
        let found = match folder(&place) {
            Some(folder) => from_folder(&folder, wheel),
            None => agent(settings).and_then(|agent| from_page(&agent, &Address::new(&place), wheel, deadline)),
        };
        match found {
            Ok(bytes) => return Ok(bytes),
            Err(error) if matches!(failure, Error::NotOffered { .. }) => failure = error,
            Err(_) => {}
        }
    }
    Err(failure)
}

fn folder(place: &str) -> Option<PathBuf> {
    match place.strip_prefix("file://") {
        Some(path) => Some(percent_decode_str(path).decode_utf8_lossy().into_owned().into()),
        None => (!place.contains("://")).then(|| place.into()),
    }
}

fn from_folder(folder: &Path, wheel: &Wheel) -> Result<Vec<u8>, Error> {
    let path = folder.join(&wheel.file_name);
    if !path.is_file() {
        return Err(Error::NotOffered { place: folder.display().to_string(), wheel: wheel.file_name.clone() });
    }
    verified(std::fs::read(&path).map_err(Error::io(&path))?, wheel, path.display().to_string())
}

fn from_page(agent: &Agent, page: &Address, wheel: &Wheel, deadline: Deadline) -> Result<Vec<u8>, Error> {
    let (html, base) = page.get(agent, deadline)?;
    let link = link(&String::from_utf8_lossy(&html), &base, &wheel.file_name);
    let link = link.ok_or_else(|| Error::NotOffered { place: page.shown(), wheel: wheel.file_name.clone() })?;
    let mut file = Address::new(&link);
    if file.origin() == page.origin() {
        file.login = file.login.or_else(|| page.login.clone());
    }
    verified(file.get(agent, deadline)?.0, wheel, file.shown())
}

fn verified(bytes: Vec<u8>, wheel: &Wheel, source: String) -> Result<Vec<u8>, Error> {
    if sha256(&bytes) == wheel.sha256 { Ok(bytes) } else { Err(Error::Checksum(source)) }
}

/// Where the link to `file_name` leads.
fn link(html: &str, base: &str, file_name: &str) -> Option<String> {
    let mut targets = html
        .split("href=")
        .skip(1)
        .filter_map(|rest| rest.trim_start_matches(['"', '\'']).split(['"', '\'', '#', '>', ' ']).next());
    let target = targets.find(|target| target.split('?').next().is_some_and(|path| path.ends_with(file_name)))?;
    Some(Iri::parse(base).ok()?.resolve(&IriRef::parse(target.replace("&amp;", "&")).ok()?).ok()?.into_inner())
}

/// A URL, with its `user:password` kept apart so that no message shows it.
struct Address {
    url: String,
    login: Option<String>,
}

impl Address {
    fn new(url: &str) -> Address {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let login = rest.rsplit_once('@').filter(|(login, _)| !login.contains('/'));
        let url = format!("{scheme}://{}", login.map_or(rest, |(_, rest)| rest));
        Address { url, login: login.map(|(login, _)| login.to_owned()) }
    }

    /// The scheme, host and port.
    fn origin(&self) -> Vec<&str> {
        self.url.split('/').take(3).collect()
    }

    /// Without the query, which may hold a token.
    fn shown(&self) -> String {
        self.url.split('?').take(1).collect()
    }

    /// The content, and the URL that redirections led to.
    fn get(&self, agent: &Agent, deadline: Deadline) -> Result<(Vec<u8>, String), Error> {
        let mut request = agent.get(&self.url).header("Accept", "text/html, */*;q=0.1");
        if let Some(login) = &self.login {
            let pair = if login.contains(':') { login.clone() } else { format!("{login}:") };
            let encoded = base64::prelude::BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<u8>>());
            request = request.header("Authorization", format!("Basic {encoded}"));
        }
        let request = request.config().timeout_global(Some(deadline.remaining().min(TRANSFER_LIMIT))).build();
        let outcome = request.call().and_then(|mut response| {
            Ok((response.body_mut().with_config().limit(MAX_BYTES).read_to_vec()?, response.get_uri().to_string()))
        });
        outcome.map_err(|error| Error::Fetch { address: self.shown(), problem: error.to_string() })
    }
}

#[expect(deprecated, reason = "the other provider takes minutes to build, and a wheel is public and has a checksum")]
fn agent(settings: &Settings) -> Result<Agent, Error> {
    let found = match settings.certificates.as_deref() {
        Some(folder) if folder.is_dir() => rustls_native_certs::load_certs_from_paths(None, Some(folder)),
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file), None),
        None => rustls_native_certs::load_native_certs(),
    };
    if let Some(path) = settings.certificates.as_ref().filter(|_| found.certs.is_empty()) {
        let problem = "no certificate can be read there".to_owned();
        return Err(Error::Settings { origin: format!("certificate bundle {}", path.display()), problem });
    }
    let roots: Vec<_> = found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder().tls_config(tls.build()).proxy(settings.proxy.clone());
    Ok(config.timeout_resolve(Some(CONNECT_LIMIT)).timeout_connect(Some(CONNECT_LIMIT)).build().into())
}
