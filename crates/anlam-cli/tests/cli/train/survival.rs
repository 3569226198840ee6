//! A run that fails, or is killed, damages nothing and can be resumed.

use std::process::Stdio;
use std::time::Duration;

use super::*;

#[test]
fn existing_files_are_never_replaced_by_accident() {
    let text = topical(100, 10);
    let sandbox = with_text(&text);
    sandbox.write("m.anlam", "precious");
    assert!(sandbox.stderr(&arguments("-o m.anlam"), 1).contains("--force"));
    assert!(sandbox.stderr(&arguments("-o ./text.txt --force"), 1).contains("both an input and the output"));
    assert_eq!(
        (sandbox.read("m.anlam"), sandbox.read("text.txt")),
        (b"precious".to_vec(), text.into_bytes())
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_model_whole() {
    let sandbox = with_text(&topical(20, 10));
    sandbox.write("m.anlam", "precious");
    // A limit on file size fails a write just as a full disk does: here in a checkpoint, then in the model.
    for epochs in [2, 1] {
        let script = format!(
            "trap '' XFSZ; ulimit -f 16; exec \"$0\" train vectors text.txt -o m.anlam --force --dim 2000 --method cbow --min-count 1 --epochs {epochs}"
        );
        let mut shell = assert_cmd::Command::new("sh");
        let failure = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_anlam")])
            .current_dir(sandbox.path(""))
            .assert()
            .code(1);
        assert!(String::from_utf8_lossy(&failure.get_output().stderr).contains("cannot write"));
        assert_eq!(
            (sandbox.read("m.anlam"), files(&sandbox)),
            (b"precious".to_vec(), ["m.anlam", "text.txt"].map(String::from).into())
        );
    }
}

/// Starts a run, and sends it `signal` once it has written a checkpoint. Returns its exit code.
#[cfg(unix)]
fn interrupt(sandbox: &Sandbox, options: &str, signal: &str) -> Option<i32> {
    let mut child = sandbox.process(&arguments(options)).stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path("m.anlam.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be interrupted");
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_cmd::Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).assert().success();
    child.wait().unwrap().code()
}

#[cfg(unix)]
#[test]
fn a_killed_or_interrupted_run_resumes_to_the_same_model() {
    let sandbox = with_text(&topical(5000, 10));
    for (method, signal, code) in [
        ("turkish --sample 0", "KILL", None),
        ("fasttext --sample 0", "INT", Some(130)),
        ("glove", "TERM", Some(130)),
    ] {
        let epochs = if method == "glove" { 300 } else { 25 };
        let options = format!("-o m.anlam --force --method {method} --dim 32 --epochs {epochs} --threads 1");
        sandbox.stdout(&arguments(&options));
        let whole = sandbox.read("m.anlam");
        sandbox.write("m.anlam", "precious");
        assert_eq!(interrupt(&sandbox, &options, signal), code);
        assert_eq!(sandbox.read("m.anlam"), b"precious");
        sandbox.stdout(&arguments(&format!("{options} --resume")));
        assert!(sandbox.read("m.anlam") == whole, "{method}");
        assert!(!sandbox.path("m.anlam.checkpoint").exists());
    }
}

#[cfg(unix)]
#[test]
fn resuming_refuses_other_settings_or_other_text() {
    let sandbox = with_text(&topical(5000, 10));
    let options = "-o m.anlam --method skipgram --dim 16 --epochs 100000";
    interrupt(&sandbox, options, "INT");
    assert!(sandbox.stderr(&arguments(options), 1).contains("--resume"));
    assert!(
        sandbox
            .stderr(&arguments(&format!("{options} --resume --window 2")), 1)
            .contains("window changed from 5 to 2")
    );
    sandbox.write("text.txt", topical(5001, 10));
    assert!(sandbox.stderr(&arguments(&format!("{options} --resume")), 1).contains("corpus changed"));
    assert!(sandbox.path("m.anlam.checkpoint").exists());
}
