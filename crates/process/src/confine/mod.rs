//! Confines a run of the user's code, which may take another path than the interpreter did, with inputs that we made up.

std::cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        mod linux;
        mod system_calls;

        pub use linux::can_confine;
        pub(crate) use linux::spawn;
    }
    _ => {
        mod elsewhere;

        pub use elsewhere::can_confine;
        pub(crate) use elsewhere::spawn;
    }
}
