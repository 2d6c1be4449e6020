//! Runs the `chaselab` binary in a temporary directory.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub struct TempDirectory(tempfile::TempDir);

#[derive(Debug)]
pub struct ProcessOutput {
    /// `None` if a signal terminated the process.
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TempDirectory {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a directory that contains the file `name` with `contents`.
    pub fn with_file(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let directory = Self::new();
        directory.write_file(name, contents);
        directory
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Returns the file names in the directory, sorted.
    pub fn list_files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chaselab"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn run_chaselab(&self, arguments: &[&str]) -> ProcessOutput {
        let output = self.build_command(arguments).output().unwrap();
        let decode_utf8 = |bytes| String::from_utf8(bytes).unwrap();
        ProcessOutput {
            exit_code: output.status.code(),
            stdout: decode_utf8(output.stdout),
            stderr: decode_utf8(output.stderr),
        }
    }
}

impl ProcessOutput {
    /// Asserts that the exit code is 0, and returns stdout.
    #[track_caller]
    pub fn expect_success(self) -> String {
        assert_eq!(self.exit_code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn parse_json(self) -> serde_json::Value {
        serde_json::from_str(&self.expect_success()).unwrap()
    }
}
