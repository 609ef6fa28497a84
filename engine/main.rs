fn main() {
    puz::cli::main(&Vec::from_iter(std::env::args_os()))
}
