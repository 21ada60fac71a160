//! The `minicc` command.

fn main() {
    minicc::cli::main()
}
