//! Runs the program in a folder of its own.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The program under test.
pub const THRONG: &str = env!("CARGO_BIN_EXE_throng");

/// The path of a corpus file.
pub fn corpus(file: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(file);
    assert!(path.exists(), "the corpus lacks {}", path.display());
    path.display().to_string()
}

/// What one run of a program did.
#[derive(Debug)]
pub struct Run {
    /// The exit status; none if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A temporary folder, in which relative paths start.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Runs any program here.
    pub fn run_command(&self, command: &mut Command) -> Run {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
        Run { code: output.status.code(), stdout, stderr }
    }

    /// Runs `throng`.
    pub fn run(&self, args: &[&str]) -> Run {
        self.run_command(Command::new(THRONG).args(args))
    }

    /// Runs `throng`, which must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Run {
        let run = self.run(args);
        assert_eq!(run.code, Some(0), "throng {args:?}: {}", run.stderr);
        run
    }

    /// Runs `throng`, which must succeed and print JSON.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(args).stdout).unwrap()
    }

    /// Runs `throng`, which must exit with 1 and say each of `words`.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], words: &[&str]) {
        let run = self.run(args);
        assert_eq!(run.code, Some(1), "throng {args:?}: {}", run.stderr);
        for word in words {
            assert!(run.stderr.contains(word), "{word:?} is not in: {}", run.stderr);
        }
    }
}
