//! Installs a made-up wheel from indexes that each test serves on the loopback interface.

use super::*;
use settings::Environment;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

const CONTENT: &[u8] = b"not really Z3";
const PAGE: &str = r#"<a href="z3-0.whl">old</a> <a href="../../files/z3-1.whl?a=1&amp;b=2#sha256=0">new</a>"#;

fn archive() -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    let name = format!("z3.data/data/bin/z3{}", std::env::consts::EXE_SUFFIX);
    let (mut entry, config) = archive.new_file(name.as_str()).start().unwrap();
    let mut writer = config.wrap(&mut entry);
    writer.write_all(&miniz_oxide::deflate::compress_to_vec(CONTENT, 1)).unwrap();
    let (_, descriptor) = writer.finish().unwrap();
    entry.finish(descriptor).unwrap();
    archive.finish().unwrap()
}

struct Server {
    address: String,
    /// The head of each request so far.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `respond` maps a request's target to a status and a body, or to silence. It also serves as a proxy to itself.
    fn start(respond: impl Fn(&str) -> Option<(u16, Vec<u8>)> + Send + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let mut read_head =
                    || lines.by_ref().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let mut head = read_head();
                if head.starts_with("CONNECT") {
                    (&stream).write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                    head = read_head();
                }
                requests.lock().unwrap().push(head.clone());
                let Some((status, body)) = respond(head.split(' ').nth(1).unwrap()) else {
                    lines.for_each(drop);
                    continue;
                };
                let head =
                    format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                (&stream).write_all(&[head.as_bytes(), &body].concat()).unwrap();
            }
        });
        server
    }

    fn offering(wheel: Vec<u8>) -> Server {
        Server::start(move |target| match target {
            _ if target.ends_with("/simple/z3-solver/") => Some((200, PAGE.into())),
            _ if target.ends_with("/files/z3-1.whl?a=1&b=2") => Some((200, wheel.clone())),
            _ => Some((404, Vec::new())),
        })
    }

    fn index(&self) -> String {
        format!("http://{}/simple", self.address)
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn environment(variables: &[(&str, &str)]) -> Environment {
    variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// The content that was installed, or the message for the user.
fn attempt(cache: &TempDir, variables: &[(&str, &str)], deadline: Deadline) -> Result<Vec<u8>, String> {
    let wheel = Wheel { file_name: "z3-1.whl".to_owned(), sha256: wheel::sha256(&archive()) };
    let target = cache.path().join("z3-1").join("z3");
    let settings = Settings::read(&[], &environment(variables));
    let outcome = settings.and_then(|settings| install_from(&settings, &wheel, &target, deadline));
    assert_eq!(target.exists(), outcome.is_ok());
    outcome.map(|()| fs::read(target).unwrap()).map_err(|error| error.to_string())
}

fn install_with(variables: &[(&str, &str)]) -> Result<Vec<u8>, String> {
    attempt(&TempDir::new().unwrap(), variables, Deadline::NEVER)
}

#[test]
fn racing_runs_download_once() {
    let (server, cache) = (Server::offering(archive()), TempDir::new().unwrap());
    let run = || assert_eq!(attempt(&cache, &[("PIP_INDEX_URL", &server.index())], Deadline::NEVER).unwrap(), CONTENT);
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(run))));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn each_failure_of_an_index_is_named_and_installs_nothing() {
    let mut tampered = archive();
    tampered[40] ^= 1;
    for (server, message) in [
        (Server::offering(tampered), "/files/z3-1.whl does not have the expected checksum"),
        (Server::start(|_| Some((200, b"<html>\xff".into()))), "/simple/z3-solver/ does not offer z3-1.whl"),
        (Server::start(|_| Some((503, Vec::new()))), "503"),
    ] {
        let error = install_with(&[("PIP_INDEX_URL", &server.index())]).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn neither_a_silent_index_nor_another_run_holds_us_past_the_deadline() {
    let (server, cache) = (Server::start(|_| None), TempDir::new().unwrap());
    let soon = || attempt(&cache, &[("PIP_INDEX_URL", &server.index())], Deadline::after(Duration::from_millis(200)));
    assert!(soon().unwrap_err().contains("timeout"));
    let _held = lock(&cache.path().join("z3-1/z3.lock"), Deadline::NEVER).unwrap();
    assert_eq!(soon().unwrap_err(), "another run is still installing it");
}

#[test]
fn a_login_goes_to_its_own_index_only_and_into_no_message() {
    let files = Server::offering(archive());
    let page = format!("<a href='http://{}/files/z3-1.whl?a=1&b=2'>", files.address);
    let (elsewhere, own) = (Server::start(move |_| Some((200, page.clone().into()))), Server::offering(Vec::new()));
    let with_login = |server: &Server| install_with(&[("PIP_INDEX_URL", &server.index().replace("//", "//me:s%40t@"))]);
    let logins = |server: &Server| server.requests().iter().filter(|head| head.contains("Basic bWU6c0B0")).count();
    assert_eq!(with_login(&elsewhere).unwrap(), CONTENT);
    assert!(!with_login(&own).unwrap_err().contains("me:"));
    assert_eq!([logins(&elsewhere), logins(&files), logins(&own)], [1, 0, 2]);
}

#[test]
fn requests_go_through_the_proxy() {
    let (index, proxy) = (Server::start(|_| Some((403, Vec::new()))), Server::offering(archive()));
    let variables = [("PIP_INDEX_URL", &*index.index()), ("PIP_PROXY", &format!("http://{}", proxy.address))];
    assert_eq!(install_with(&variables).unwrap(), CONTENT);
    assert_eq!(index.requests().len(), 0);
}

#[test]
fn extra_indexes_and_folders_of_wheels_are_tried() {
    let (broken, extra) = (Server::start(|_| Some((500, Vec::new()))), Server::offering(archive()));
    let indexes = [("PIP_INDEX_URL", &*broken.index()), ("PIP_EXTRA_INDEX_URL", &extra.index())];
    assert_eq!(install_with(&indexes).unwrap(), CONTENT);

    let wheels = TempDir::new().unwrap();
    let offline = [indexes[0], indexes[1], ("PIP_NO_INDEX", "1"), ("PIP_FIND_LINKS", wheels.path().to_str().unwrap())];
    assert!(install_with(&offline).unwrap_err().contains("does not offer"));
    fs::write(wheels.path().join("z3-1.whl"), archive()).unwrap();
    assert_eq!(install_with(&offline).unwrap(), CONTENT);
    assert_eq!(broken.requests().len(), 1);
}

#[test]
fn a_bundle_without_certificates_is_an_error() {
    let (server, empty) = (Server::offering(archive()), tempfile::NamedTempFile::new().unwrap());
    let outcome = install_with(&[("PIP_INDEX_URL", &server.index()), ("PIP_CERT", empty.path().to_str().unwrap())]);
    assert!(outcome.unwrap_err().contains("no certificate can be read"));
}

#[cfg(unix)]
#[test]
fn settings_override_each_other_as_in_pip() {
    let home = TempDir::new().unwrap();
    let write = |name: &str, text: &str| {
        fs::create_dir_all(home.path().join(name).parent().unwrap()).unwrap();
        fs::write(home.path().join(name), text).unwrap();
    };
    let indexes = |more: &[(&str, &str)]| {
        let environment = environment(&[&[("HOME", home.path().to_str().unwrap())], more].concat());
        let mut files = settings::files(&environment);
        files.retain(|file| file.starts_with(&home));
        Settings::read(&files, &environment).unwrap().indexes.join(" ")
    };
    write(".pip/pip.conf", "[global]\nindex-url = legacy\nextra-index-url =\n    one\n    two#x\n");
    assert_eq!(indexes(&[]), "legacy one two#x");
    write(".config/pip/pip.conf", "# a comment\n[global]\nindex-url = global\n[install]\nindex_url: install\n");
    assert_eq!(indexes(&[]), "install one two#x");
    assert_eq!(indexes(&[("PIP_INDEX_URL", "variable")]), "variable one two#x");
    write("chosen", "[global]\nindex-url = chosen\n");
    assert_eq!(indexes(&[("PIP_CONFIG_FILE", home.path().join("chosen").to_str().unwrap())]), "chosen");
}

#[test]
fn the_default_index_is_the_one_that_pip_names() {
    let help = "  --retries <n>  (default 5 times).\n  -i, --index-url <url>  Base URL (default https://index.example/simple).";
    assert_eq!(settings::index_in_help(help).as_deref(), Some("https://index.example/simple"));
    assert_eq!(settings::index_in_help("No module named pip"), None);
}
