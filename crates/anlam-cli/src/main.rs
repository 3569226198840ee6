//! The `anlam` binary.

use std::process::ExitCode;

// Networks allocate each activation afresh, and the system allocator would fault its pages in every time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    anlam_cli::main(std::env::args_os()).into()
}
