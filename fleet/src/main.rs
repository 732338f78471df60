//! The `loopscope` command.

/// Summaries are parsed into many small strings on one thread and freed on another, which glibc
/// does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    loopscope::cli::main()
}
