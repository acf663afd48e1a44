fn main() -> std::process::ExitCode {
    aplomb::main(std::env::args_os().collect())
}
