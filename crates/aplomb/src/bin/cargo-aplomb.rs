//! `cargo aplomb ARGS` is `aplomb check ARGS`.

fn main() -> std::process::ExitCode {
    let mut args = std::env::args_os().skip(1).peekable();
    // Cargo passes the subcommand's name first.
    args.next_if_eq("aplomb");
    aplomb::main(["aplomb".into(), "check".into()].into_iter().chain(args).collect())
}
