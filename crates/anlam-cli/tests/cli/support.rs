//! A scratch folder to run `anlam` in, and the way to the real data.

use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;

/// An empty working and home folder.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn copy_folder(&self, from: &str, to: &str) {
        for file in std::fs::read_dir(from).unwrap().flatten() {
            self.write(&format!("{to}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
        }
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `anlam` with these arguments, for tests that spawn or signal it.
    pub fn process(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_anlam"));
        command.args(arguments);
        command
    }

    /// A shell that runs `script`, in which `"$0"` is `anlam`.
    pub fn shell(&self, script: &str) -> std::process::Command {
        let mut command = self.program("sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_anlam")]);
        command
    }

    fn program(&self, name: &str) -> std::process::Command {
        let mut command = std::process::Command::new(name);
        command.current_dir(self.0.path()).env("HOME", self.0.path());
        for variable in ["XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"] {
            command.env_remove(variable);
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        Command::from_std(self.process(arguments))
    }

    /// The standard output of a run that must succeed.
    pub fn stdout(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.command(arguments).assert().success().get_output().stdout.clone()).unwrap()
    }

    /// The standard error of a run that must exit with `code`.
    pub fn stderr(&self, arguments: &[&str], code: i32) -> String {
        String::from_utf8(self.command(arguments).assert().code(code).get_output().stderr.clone()).unwrap()
    }

    /// The result of a successful run with `--json` added.
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.stdout(&[arguments, &["--json"]].concat())).unwrap()
    }
}

/// One of the tiny random encoders and adapters.
pub fn tiny(name: &str) -> String {
    format!("{}/../anlam-nn/tests/tiny/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A path under `ANLAM_TEST_DATA`. Tests that call this are `#[ignore = "needs ANLAM_TEST_DATA"]`.
pub fn real_data(name: &str) -> String {
    let root = std::env::var("ANLAM_TEST_DATA").expect("ANLAM_TEST_DATA names the data folder");
    format!("{root}/{name}")
}
