//! A program for `confinement.rs`. It runs its arguments as on a kernel that was built without Landlock.

use std::os::unix::process::CommandExt;

/// Of a seccomp filter: an operation, how far to jump if its test holds and if not, and an operand.
#[repr(C)]
struct Instruction(u16, u8, u8, u32);

#[repr(C)]
struct Filter(u16, *const Instruction);

extern "C" {
    fn prctl(option: i32, ...) -> i32;
}

fn main() {
    const LANDLOCK_CREATE_RULESET: u32 = 444;
    let load_the_call = Instruction(0x20, 0, 0, 0);
    let skip_unless_landlock = Instruction(0x15, 0, 1, LANDLOCK_CREATE_RULESET);
    let (no_such_call, allow) = (Instruction(0x06, 0, 0, 0x5_0000 | 38), Instruction(0x06, 0, 0, 0x7fff_0000));
    let instructions = [load_the_call, skip_unless_landlock, no_such_call, allow];
    let (no_new_privileges, set_seccomp) = (38, 22);
    unsafe {
        assert_eq!(prctl(no_new_privileges, 1usize, 0usize, 0usize, 0usize), 0);
        assert_eq!(prctl(set_seccomp, 2usize, &Filter(4, instructions.as_ptr())), 0);
    }
    let args: Vec<_> = std::env::args_os().collect();
    panic!("{}", std::process::Command::new(&args[1]).args(&args[2..]).exec());
}
