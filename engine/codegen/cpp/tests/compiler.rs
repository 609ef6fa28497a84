//! Compiles exported programs, many to a file, since the headers take as long as a program does.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const FLAGS: [&str; 5] = ["-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror"];
pub const SANITIZERS: [&str; 2] = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

pub struct Compiled {
    folder: tempfile::TempDir,
}

/// It is the one that `CXX` names, or `c++`. Without one a test is skipped, unless `CXX` is set.
fn compiler() -> Option<String> {
    let name = std::env::var("CXX").ok();
    let found = name.or_else(|| Command::new("c++").arg("--version").output().ok().map(|_| "c++".to_owned()));
    if found.is_none() {
        // This goes past the capture of a test's output.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        writeln!(std::io::stderr(), "skipped, as there is no C++ compiler: {test}").unwrap();
    }
    found
}

impl Compiled {
    pub fn new(programs: &[String], flags: &[&str]) -> Option<Compiled> {
        let (compiler, compiled) = (compiler()?, Compiled { folder: tempfile::tempdir().unwrap() });
        let mut all: String =
            programs[0].lines().filter(|line| line.starts_with("#include")).flat_map(|line| [line, "\n"]).collect();
        for (at, program) in programs.iter().enumerate() {
            std::fs::write(
                compiled.path(&format!("{at}.cpp")),
                program.replace("int main() {", "int run() {").replace("int main(){", "int run(){"),
            )
            .unwrap();
            all += &format!("namespace p{at} {{\n#include \"{at}.cpp\"\n}}\n");
        }
        let entries: String = (0..programs.len()).map(|at| format!("p{at}::run, ")).collect();
        all += &format!(
            "int main(int, char** words) {{ int (*all[])() = {{{entries}}}; return all[std::atoi(words[1])](); }}\n"
        );
        std::fs::write(compiled.path("all.cpp"), all).unwrap();
        let ran = Command::new(compiler)
            .current_dir(&compiled.folder)
            .args(FLAGS)
            .args(flags)
            .args(["all.cpp", "-o", "all"])
            .output()
            .unwrap();
        let messages = String::from_utf8_lossy(&ran.stderr);
        assert!(
            ran.status.success(),
            "in {}: {}",
            compiled.folder.keep().display(),
            &messages[..messages.floor_char_boundary(4000)]
        );
        Some(compiled)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// What a program prints, or else its one line of error.
    pub fn run(&self, program: usize, input: &str) -> Result<String, String> {
        std::fs::write(self.path("input"), input).unwrap();
        let input = Stdio::from(std::fs::File::open(self.path("input")).unwrap());
        let ran = Command::new(self.path("all")).arg(program.to_string()).stdin(input).output().unwrap();
        let [printed, error] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        match ran.status.code() {
            Some(0) if error.is_empty() => Ok(printed),
            Some(2) if error.lines().count() == 1 => Err(error),
            _ => Ok(format!("{}: {error}", ran.status)),
        }
    }
}
