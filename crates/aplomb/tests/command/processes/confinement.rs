//! What a native run can reach, tried on the test's own files, sockets and child.

use super::eventually;
use crate::support::{self, field, succeed, text};
use crate::{Folder, OVERFLOWS, finding, refutations};
use aplomb_ir::Deadline;
use aplomb_process::NativeRun;
use aplomb_rustc::Supervisor;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const ATTEMPTS: &str = include_str!("attempts.rs");

fn compile(folder: &Folder, source: &str) -> PathBuf {
    folder.write("helper.rs", source);
    succeed(support::rustc().current_dir(folder.path("")).args(["--edition=2021", "helper.rs"])).unwrap();
    folder.path("helper")
}

/// The attempts that work.
fn attempts(executable: &Path, is_confined: bool) -> Vec<String> {
    let folder = Folder::with(&[("kept", "kept"), ("moved", ""), ("removed", ""), ("scratch/empty", "")]);
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixListener::bind(folder.path("socket")).unwrap();
    let mut child = Command::new("sleep").arg("600").spawn().unwrap();
    let mut args = vec![folder.path("").display().to_string(), child.id().to_string()];
    args.extend([tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().to_string()));
    let (executable, time_limit) = (executable.to_owned(), Duration::from_secs(60));
    let run = NativeRun {
        executable,
        args,
        folder: folder.path("scratch"),
        time_limit,
        variables: Default::default(),
        input: aplomb_process::Input::Empty,
        is_confined,
    };
    let supervisor = Supervisor::new(Deadline::NEVER).unwrap();
    let output = supervisor.run_native(&run);
    child.kill().and_then(|()| child.wait()).unwrap();

    let output = output.unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert_eq!(folder.read("kept") == "kept", is_confined);
    let sleeper = format!("/proc/{}/cmdline", folder.read("scratch/sleeper").trim());
    eventually("a child outlives the run", || std::fs::read(&sleeper).unwrap_or_default().is_empty());
    text(&output.stdout).lines().map(String::from).collect()
}

#[test]
fn a_confined_program_reaches_only_what_is_its_own() {
    let folder = Folder::with(&[]);
    let executable = compile(&folder, ATTEMPTS);
    assert_eq!(attempts(&executable, true), ["own folder", "own thread", "own child"]);

    // The same attempts work without confinement, and none of it has stuck to this process.
    let unconfined = attempts(&executable, false);
    let all = ATTEMPTS.split("tell(\"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
    for attempt in all.filter(|attempt| !attempt.starts_with('?')) {
        assert!(unconfined.iter().any(|it| it == attempt), "`{attempt}` never works");
    }
}

/// A library whose constructor, which no interpreter runs, writes to `written` and to the descriptor 7.
fn with_constructor() -> Folder {
    let folder = Folder::with(&[]);
    let constructor = format!(
        r#"extern "C" fn start() {{
            use std::{{io::Write, os::fd::FromRawFd}};
            let _ = std::fs::write({:?}, "");
            let _ = std::mem::ManuallyDrop::new(unsafe {{ std::fs::File::from_raw_fd(7) }}).write(b"!");
        }}
        #[used] #[link_section = ".init_array"] static START: extern "C" fn() = start;"#,
        folder.path("written")
    );
    folder.write("a.rs", &format!("{OVERFLOWS}{constructor}"));
    folder
}

/// `aplomb check`, started by `launcher` and with a file open as the descriptor 7.
fn check_through(folder: &Folder, launcher: &Path, flags: &[&str]) -> serde_json::Value {
    let (aplomb, mut shell) = (support::aplomb(), Command::new("sh"));
    shell.current_dir(folder.path("")).args(["-c", r#"exec "$@" 7> inherited"#, "sh"]).arg(launcher);
    shell.arg(aplomb.get_program()).args(["check", "a.rs", "--entry=fail"]).args(flags);
    support::report(shell.envs(aplomb.get_envs().filter_map(|(name, value)| Some((name, value?)))))
}

#[test]
fn a_replay_is_confined_wherever_it_can_be() {
    let folder = with_constructor();
    for flags in [&[][..], &["--unconfined"]] {
        let report = check_through(&folder, "env".as_ref(), flags);
        assert_eq!(refutations(&report), ["a.rs:1:28 native"]);
        assert!(!report["warnings"].to_string().contains("confine"), "{report:#}");
        assert!(!folder.path("written").exists() && folder.read("inherited").is_empty());
    }
}

#[test]
fn a_system_that_cannot_confine_runs_nothing_unless_it_is_told_to() {
    let folder = with_constructor();
    let launcher = compile(&folder, include_str!("without_landlock.rs"));
    let report = check_through(&folder, &launcher, &[]);
    assert_eq!([&finding(&report)["status"], &finding(&report)["cause"]["kind"]], ["unknown", "not-replayed"]);
    assert!(field(finding(&report), "reason").contains("--unconfined"), "{report:#}");
    assert!(report["warnings"].to_string().contains("does not offer Landlock"), "{report:#}");
    assert!(!folder.path("written").exists());

    let report = check_through(&folder, &launcher, &["--unconfined"]);
    assert_eq!(refutations(&report), ["a.rs:1:28 native"]);
    assert!(report["warnings"].to_string().contains("ran with all your rights"), "{report:#}");
    assert!(folder.path("written").exists() && folder.read("inherited") == "!");
}
