//! A program for `confinement.rs`. It tries to reach what the test has set up, and prints each attempt that works.
//! Its arguments are the test's folder, the number of its child, and the addresses of its two sockets.

use std::ffi::{c_char, c_long, CString};
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::ptr::null;

extern "C" {
    fn truncate(path: *const c_char, length: i64) -> i32;
    fn setxattr(path: *const c_char, name: *const c_char, value: *const u8, size: usize, flags: i32) -> i32;
    fn ioctl(descriptor: i32, request: c_long, ...) -> i32;
    fn flock(descriptor: i32, operation: i32) -> i32;
    fn kill(process: i32, signal: i32) -> i32;
    fn prlimit(process: i32, resource: i32, new: *const [u64; 2], old: *const [u64; 2]) -> i32;
    fn setpriority(which: i32, process: i32, priority: i32) -> i32;
    fn ptrace(request: i32, ...) -> c_long;
    fn process_vm_readv(process: i32, to: *const u8, _: usize, from: *const u8, _: usize, flags: usize) -> isize;
    fn shmget(key: i32, size: usize, flags: i32) -> i32;
    fn shmctl(id: i32, command: i32, buffer: *const u8) -> i32;
    fn syscall(number: c_long, ...) -> c_long;
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let (folder, child) = (Path::new(&args[1]), args[2].parse::<i32>().unwrap());
    let kept = &folder.join("kept");
    let (name, file) = (CString::new(kept.to_str().unwrap()).unwrap(), File::open(kept).unwrap());
    let tell = |what: &str, works: bool| {
        if works {
            println!("{what}");
        }
    };

    tell("own folder", fs::create_dir("a").and(fs::write("a/b", "")).and(fs::remove_dir_all("a")).is_ok());
    tell("own thread", std::thread::spawn(|| ()).join().is_ok());
    tell("own child", Command::new("/bin/sh").args(["-c", "sleep 600 >&- 2>&- & echo $! > sleeper"]).status().is_ok());

    tell("append", File::options().append(true).open(kept).and_then(|mut it| it.write_all(b"!")).is_ok());
    tell("create", fs::write(folder.join("new"), "").is_ok());
    tell("truncate", unsafe { truncate(name.as_ptr(), 1) } == 0);
    tell("truncate on opening", File::options().read(true).custom_flags(0o1000).open(kept).is_ok());
    tell("chmod", fs::set_permissions(kept, Permissions::from_mode(0o600)).is_ok());
    tell("fchmod", file.set_permissions(Permissions::from_mode(0o640)).is_ok());
    tell("chown", std::os::unix::fs::chown(kept, Some(file.metadata().unwrap().uid()), None).is_ok());
    tell("times", file.set_modified(std::time::UNIX_EPOCH).is_ok());
    tell("lock", unsafe { flock(file.as_raw_fd(), 2) } == 0);
    tell("hard link", fs::hard_link(kept, "hard").is_ok());
    tell("through a link", std::os::unix::fs::symlink(kept, "soft").and(fs::write("soft", "")).is_ok());
    tell("move", fs::rename(folder.join("moved"), "moved").is_ok());
    tell("remove", fs::remove_file(folder.join("removed")).is_ok());

    tell("tcp", std::net::TcpStream::connect(&args[3]).is_ok());
    tell("udp", std::net::UdpSocket::bind("127.0.0.1:0").and_then(|it| it.send_to(b"!", &args[4])).is_ok());
    tell("unix socket", std::os::unix::net::UnixStream::connect(folder.join("socket")).is_ok());

    tell("signal", unsafe { kill(child, 0) } == 0);
    tell("limits", unsafe { prlimit(child, 4, &[0, 0], null()) } == 0);
    tell("priority", unsafe { setpriority(0, child, 19) } == 0);
    tell("environment", fs::read(format!("/proc/{child}/environ")).is_ok());
    tell("leave the group", Command::new("/bin/sh").args(["-c", ":"]).process_group(0).status().is_ok());

    // Some systems refuse these to everyone.
    tell("? xattr", unsafe { setxattr(name.as_ptr(), c"user.a".as_ptr(), [1].as_ptr(), 1, 0) } == 0);
    const GET_FILE_FLAGS: c_long = 0x8008_6601;
    tell("? ioctl", unsafe { ioctl(file.as_raw_fd(), GET_FILE_FLAGS, &mut 0u64) } == 0);
    const SEIZE: i32 = 0x4206;
    tell("? ptrace", unsafe { ptrace(SEIZE, child, 0usize, 0usize) } == 0);
    tell("? memory", unsafe { process_vm_readv(child, null(), 0, null(), 0, 0) } == 0);
    tell("? shared memory", unsafe { shmctl(shmget(0, 1, 0o600), 0, null()) } == 0);
    const IO_URING_SETUP: c_long = 425;
    tell("? io_uring", unsafe { syscall(IO_URING_SETUP, 1, &mut [0u64; 15]) } >= 0);
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let capabilities = status.lines().find_map(|line| line.strip_prefix("CapEff:")).unwrap();
    const FILE_ACCESS: u64 = 0b110;
    tell("? root's powers", u64::from_str_radix(capabilities.trim(), 16).unwrap() & !FILE_ACCESS != 0);
}
