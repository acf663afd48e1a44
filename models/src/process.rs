//! Ending the process is no panic, so for a proof it is a run that never goes on.

pub fn abort() -> ! {
    exit(134)
}

pub fn exit(_: i32) -> ! {
    loop {
        crate::hint::spin_loop();
    }
}
