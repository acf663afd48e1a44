//! Has the real pip and uv fetch made-up wheels from a folder. A shell script stands in for Z3.

use super::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use tempfile::TempDir;

const TOOLS: [Tool; 2] = [Tool::Pip, Tool::Uv];
const WORKS: &str = "#!/bin/sh\necho 'Z3 version 5.5.0 - 64 bit'\n";
const LINUX: Wheel =
    Wheel { tag: "manylinux_2_38_aarch64", uv_platform: "aarch64-manylinux_2_38", needs: "glibc 2.38", sha256: "" };
const WINDOWS: Wheel = Wheel { tag: "win_amd64", uv_platform: "x86_64-pc-windows-msvc", ..LINUX };

/// A folder that offers one wheel, and a cache to install it in.
struct Site {
    folder: TempDir,
    platform: Wheel<'static>,
    sha256: String,
    downloads: AtomicUsize,
}

impl Site {
    fn offering(platform: Wheel<'static>, z3: &str) -> Site {
        let folder = TempDir::with_prefix("aplomb tést ").unwrap();
        let archive = archive(&platform, z3);
        fs::create_dir(folder.path().join("wheels")).unwrap();
        fs::write(folder.path().join("wheels").join(platform.file_name()), &archive).unwrap();
        Site { folder, platform, sha256: wheel::sha256(&archive), downloads: AtomicUsize::new(0) }
    }

    fn target(&self) -> PathBuf {
        self.folder.path().join("cache").join(self.platform.executable())
    }

    /// As a user would whose tools know of our folder and of no index.
    fn run(&self, mut command: Command) -> io::Result<Output> {
        if !command.get_args().any(|arg| arg == "--version") {
            self.downloads.fetch_add(1, Ordering::SeqCst);
        }
        command.current_dir(&self.folder);
        command.envs([("PIP_CONFIG_FILE", "/dev/null"), ("PIP_NO_INDEX", "1"), ("PIP_FIND_LINKS", "wheels")]);
        command.envs([("UV_NO_CONFIG", "1"), ("UV_OFFLINE", "1"), ("UV_FIND_LINKS", "wheels"), ("UV_NO_CACHE", "1")]);
        command.output()
    }

    /// The error is the message for the user.
    fn install(&self, tool: Tool, deadline: Deadline) -> Result<(), String> {
        let scratch = TempDir::new_in(&self.folder).unwrap();
        let installer =
            Installer { tool: Some(tool), run: &|command| self.run(command), scratch: scratch.path(), deadline };
        let wheel = Wheel { sha256: &self.sha256, ..self.platform };
        installer.install_wheel(&wheel, &self.target()).map_err(|error| error.to_string())
    }

    fn installed(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path().join("cache")).unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.retain(|name| name != "z3.lock");
        names.sort();
        names
    }
}

fn archive(platform: &Wheel, z3: &str) -> Vec<u8> {
    let about = format!("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-{}\n", platform.tag);
    let executable = format!("z3_solver-5.5.0.0.data/data/bin/{}", platform.executable());
    let mut files = vec![
        (&*executable, z3),
        ("z3/lib/libz3.dll", "library"),
        ("z3/lib/vcruntime140.dll", "runtime"),
        ("z3_solver-5.5.0.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: z3-solver\nVersion: 5.5.0.0\n"),
        ("z3_solver-5.5.0.0.dist-info/WHEEL", &about),
    ];
    let record: String = files.iter().map(|(name, _)| format!("{name},,\n")).collect();
    files.push(("z3_solver-5.5.0.0.dist-info/RECORD", &record));

    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, content) in files {
        let file = archive.new_file(name).compression_method(rawzip::CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        // The descriptor is that of the plain content.
        let mut plain = config.wrap(io::sink());
        plain.write_all(content.as_bytes()).unwrap();
        entry.write_all(&miniz_oxide::deflate::compress_to_vec(content.as_bytes(), 1)).unwrap();
        entry.finish(plain.finish().unwrap().1).unwrap();
    }
    archive.finish().unwrap()
}

#[test]
fn racing_runs_download_once() {
    for tool in TOOLS {
        let site = Site::offering(LINUX, WORKS);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| site.install(tool, Deadline::NEVER).unwrap());
            }
        });
        assert_eq!(site.downloads.load(Ordering::SeqCst), 1);
        assert_eq!(site.installed(), ["z3"]);
        assert_eq!(fs::read_to_string(site.target()).unwrap(), WORKS);
    }
}

#[test]
fn on_windows_the_runtime_is_beside_the_executable_when_that_starts() {
    let z3 = WORKS.replace("echo", r#"test -f "$(dirname "$0")/vcruntime140.dll" && echo"#);
    for tool in TOOLS {
        let site = Site::offering(WINDOWS, &z3);
        site.install(tool, Deadline::NEVER).unwrap();
        assert_eq!(site.installed(), ["vcruntime140.dll", "z3.exe"]);
    }
}

#[test]
fn a_wheel_with_another_checksum_is_not_installed() {
    for (tool, words) in [(Tool::Pip, "DO NOT MATCH THE HASHES"), (Tool::Uv, "Hash mismatch")] {
        let site = Site { sha256: wheel::sha256(b"another"), ..Site::offering(LINUX, WORKS) };
        let error = site.install(tool, Deadline::NEVER).unwrap_err();
        assert!(error.contains(words) && site.installed().is_empty(), "{error}");
    }
}

#[test]
fn an_executable_that_does_not_start_is_not_installed() {
    let old_glibc = "#!/bin/sh\necho \"version GLIBC_2.38 not found\" >&2; exit 1\n";
    for (z3, words) in [(old_glibc, "GLIBC_2.38 not found"), ("#!/no/such/loader\n", "No such file")] {
        let site = Site::offering(LINUX, z3);
        let error = site.install(Tool::Uv, Deadline::NEVER).unwrap_err();
        assert!(error.contains("needs glibc 2.38, does not start") && error.contains(words), "{error}");
        assert!(site.installed().is_empty());
    }
}

#[test]
fn another_run_does_not_hold_us_past_the_deadline() {
    let site = Site::offering(LINUX, WORKS);
    let _held = lock(&site.target().with_extension("lock"), Deadline::NEVER).unwrap();
    let outcome = site.install(Tool::Pip, Deadline::after(Duration::from_millis(100)));
    assert_eq!(outcome.unwrap_err(), "another run is still installing it");
}
