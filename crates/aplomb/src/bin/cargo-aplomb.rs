//! `cargo aplomb ARGS` is `aplomb check ARGS`, unless it names another command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let mut options = std::env::args_os().skip(1).peekable();
    // Cargo passes the subcommand's name first.
    options.next_if_eq("aplomb");
    aplomb::cargo_main(options.collect())
}
