//! Has pip or uv fetch a wheel. They run in the user's folder and environment, so that their settings apply.

use crate::wheel::{Part, Wheel, sha256};
use crate::{Error, Installer, complaint};
use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Pip,
    Uv,
}

impl fmt::Display for Tool {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Tool::Pip => "pip",
            Tool::Uv => "uv",
        })
    }
}

/// One way to start a tool.
struct Launcher {
    tool: Tool,
    program: &'static str,
    args: &'static [&'static str],
}

/// In the order in which they are tried. `-I` keeps a `pip.py` in the current folder from being run.
const LAUNCHERS: [Launcher; 4] = [
    Launcher { tool: Tool::Pip, program: "pip3", args: &[] },
    Launcher { tool: Tool::Pip, program: "pip", args: &[] },
    Launcher { tool: Tool::Pip, program: if cfg!(windows) { "py" } else { "python3" }, args: &["-I", "-m", "pip"] },
    Launcher { tool: Tool::Uv, program: "uv", args: &[] },
];

impl Installer<'_> {
    /// If pip fails we do not try uv, which would go round the index or the proxy that the user gave to pip.
    pub(crate) fn fetch(&self, wheel: &Wheel) -> Result<Vec<Part>, Error> {
        let launcher = self.launcher()?;
        match launcher.tool {
            Tool::Pip => self.with_pip(self.command(launcher), wheel),
            Tool::Uv => self.with_uv(self.command(launcher), wheel),
        }
    }

    /// Being on the `PATH` is not enough: a Python may lack pip, and a version manager's shim may lead nowhere.
    fn launcher(&self) -> Result<&'static Launcher, Error> {
        for launcher in LAUNCHERS.iter().filter(|launcher| self.tool.is_none_or(|tool| tool == launcher.tool)) {
            let mut command = self.command(launcher);
            command.arg("--version");
            match (self.run)(command) {
                Ok(output) if output.status.success() => return Ok(launcher),
                Err(cause) if cause.kind() == ErrorKind::TimedOut => return Err(Error::Timeout),
                _ => {}
            }
        }
        Err(self.tool.map_or(Error::NoTool, Error::Absent))
    }

    fn command(&self, launcher: &Launcher) -> Command {
        let mut command = Command::new(launcher.program);
        // A tool that is killed cannot remove its temporary files.
        command.args(launcher.args).env("TMPDIR", self.scratch);
        command
    }

    fn with_pip(&self, mut pip: Command, wheel: &Wheel) -> Result<Vec<Part>, Error> {
        pip.args(["download", "--quiet", "--no-input", "--no-color", "--disable-pip-version-check"]);
        // A machine without a network should not wait long to find that out.
        pip.arg("--retries=1");
        // The platform is ours, which need not be that of the user's Python.
        pip.args(["--no-deps", "--only-binary=:all:", "--platform", wheel.tag]);
        pip.arg("--dest").arg(self.scratch).arg("-r").arg(self.requirements(wheel)?);
        // That setting guards the system's Python, in which a download changes nothing.
        pip.env("PIP_REQUIRE_VIRTUALENV", "0");
        self.finish(Tool::Pip, pip)?;

        let missing =
            |cause| Error::Fetch { tool: Tool::Pip, problem: format!("it left no {}: {cause}", wheel.file_name()) };
        let archive = fs::read(self.scratch.join(wheel.file_name())).map_err(missing)?;
        if sha256(&archive) != wheel.sha256 {
            return Err(Error::Checksum(wheel.file_name()));
        }
        wheel.unpack(&archive).ok_or(Error::Archive)
    }

    /// uv cannot hand over a wheel's file, so it compares the checksum for us and unpacks the wheel.
    fn with_uv(&self, mut uv: Command, wheel: &Wheel) -> Result<Vec<Part>, Error> {
        let unpacked = self.scratch.join("unpacked");
        uv.args(["pip", "install", "--quiet", "--color=never", "--no-python-downloads", "--link-mode=copy"]);
        uv.args(["--no-deps", "--only-binary=:all:", "--require-hashes", "--python-platform", wheel.uv_platform]);
        uv.arg("--target").arg(&unpacked).arg("-r").arg(self.requirements(wheel)?).env("UV_NO_WRAP", "1");
        self.finish(Tool::Uv, uv)?;

        let mut parts = Vec::new();
        for (folder_name, folder) in [("bin", unpacked.join("bin")), ("lib", unpacked.join("z3/lib"))] {
            for entry in fs::read_dir(&folder).map_err(Error::io(&folder))? {
                let name = entry.map_err(Error::io(&folder))?.file_name().to_string_lossy().into_owned();
                if wheel.keeps(folder_name, &name) {
                    let path = folder.join(&name);
                    parts.push(Part { name, content: fs::read(&path).map_err(Error::io(&path))? });
                }
            }
        }
        Ok(parts)
    }

    /// A file that asks for the wheel by its version and its checksum.
    fn requirements(&self, wheel: &Wheel) -> Result<PathBuf, Error> {
        let path = self.scratch.join("requirements.txt");
        fs::write(&path, wheel.requirement()).map_err(Error::io(&path))?;
        Ok(path)
    }

    fn finish(&self, tool: Tool, command: Command) -> Result<(), Error> {
        match (self.run)(command) {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => Err(Error::Fetch { tool, problem: complaint(&output) }),
            Err(cause) if cause.kind() == ErrorKind::TimedOut => Err(Error::Timeout),
            Err(cause) => Err(Error::Fetch { tool, problem: cause.to_string() }),
        }
    }
}
