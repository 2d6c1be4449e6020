fn main() -> std::process::ExitCode {
    chaselab::cli::main()
}
