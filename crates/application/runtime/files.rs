//! Notes which files a run asks for, and ends one that would leave its folder.
//!
//! Confinement would refuse a write outside. But the program may then panic at the refusal, and the user who ran that
//! counterexample unconfined would see the write instead.

use crate::system::{fail_with, is_watched, ENOENT};
use crate::wire::Note;
use crate::{coverage, log};
use std::ffi::{c_char, c_int, c_uint, c_void, CStr};

/// What libraries read to learn about the machine. To them it is missing, so that runs are alike everywhere.
const ABOUT_THE_MACHINE: [&str; 8] =
    ["/proc/", "/sys/", "/dev/tty", "/etc/localtime", "/etc/timezone", "/etc/terminfo", "/lib/terminfo", "/usr/share/"];
const HARMLESS: [&str; 2] = ["/dev/null", "/dev/urandom"];
const MAX_PATH: usize = 4096;

extern "C" {
    fn getcwd(buffer: *mut u8, length: usize) -> *const c_char;
    fn access(path: *const c_char, mode: c_int) -> c_int;
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    List,
    Write,
}

fn use_of(flags: c_int) -> Use {
    const WRITES_OR_CREATES: c_int = 0o103;
    if flags & WRITES_OR_CREATES == 0 {
        Use::Read
    } else {
        Use::Write
    }
}

/// False if the call is to fail, as if nothing were there.
unsafe fn may(how: Use, pointer: *const c_char) -> bool {
    if !is_watched() || pointer.is_null() {
        return true;
    }
    let (whole, mut buffer) = (CStr::from_ptr(pointer).to_bytes(), [0; MAX_PATH]);
    let mut path = whole;
    if whole.first() == Some(&b'/') && !getcwd(buffer.as_mut_ptr(), MAX_PATH).is_null() {
        match whole.strip_prefix(CStr::from_ptr(buffer.as_ptr().cast()).to_bytes()) {
            Some([]) => path = b".",
            Some([b'/', inside @ ..]) => path = inside,
            _ => {}
        }
    }
    let climbs = path.split(|&byte| byte == b'/').any(|part| matches!(part, [b'.', b'.']));
    if !climbs && path.first() != Some(&b'/') {
        match how {
            Use::Read if !path.is_empty() => {
                log::note(Note::ReadFile, &[&coverage::stack_digest().to_le_bytes(), path])
            }
            Use::List => log::note(Note::ListedFolder, &[path]),
            Use::Read | Use::Write => {}
        }
        return true;
    }
    if HARMLESS.iter().any(|known| known.as_bytes() == path) && how == Use::Read {
        return true;
    }
    let is_about_the_machine = !climbs && ABOUT_THE_MACHINE.iter().any(|start| path.starts_with(start.as_bytes()));
    if how != Use::Write && (is_about_the_machine || access(pointer, 0) != 0) {
        fail_with(ENOENT);
        return false;
    }
    log::end(Note::Refused, &[b"files outside its folder"])
}

macro_rules! on_paths {
    ($($name:ident($($param:ident: $ty:ty),*) -> $result:ty, $failure:expr, [$($how:expr => $path:ident),*];)*) => {$(
        #[export_name = concat!("__wrap_", stringify!($name))]
        unsafe extern "C" fn $name($($param: $ty),*) -> $result {
            extern "C" {
                #[link_name = concat!("__real_", stringify!($name))]
                fn real($($param: $ty),*) -> $result;
            }
            if $(may($how, $path))&&* { real($($param),*) } else { $failure }
        }
    )*};
}

type Text = *const c_char;
type Address = *mut c_void;

on_paths! {
    open(path: Text, flags: c_int, mode: c_uint) -> c_int, -1, [use_of(flags) => path];
    open64(path: Text, flags: c_int, mode: c_uint) -> c_int, -1, [use_of(flags) => path];
    openat64(folder: c_int, path: Text, flags: c_int, mode: c_uint) -> c_int, -1, [use_of(flags) => path];
    statx(folder: c_int, path: Text, flags: c_int, mask: c_uint, out: Address) -> c_int, -1, [Use::Read => path];
    realpath(path: Text, out: Address) -> Address, std::ptr::null_mut(), [Use::Read => path];
    opendir(path: Text) -> Address, std::ptr::null_mut(), [Use::List => path];
    chdir(path: Text) -> c_int, -1, [Use::Write => path];
    mkdir(path: Text, mode: c_uint) -> c_int, -1, [Use::Write => path];
    rmdir(path: Text) -> c_int, -1, [Use::Write => path];
    unlink(path: Text) -> c_int, -1, [Use::Write => path];
    rename(old: Text, new: Text) -> c_int, -1, [Use::Write => old, Use::Write => new];
}
