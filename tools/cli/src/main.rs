//! The `throng` program.

fn main() -> std::process::ExitCode {
    throng_cli::main(std::env::args_os()).into()
}
