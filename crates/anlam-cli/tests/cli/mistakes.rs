//! A new user's usual mistakes, and what anlam says to each.

use std::fs::File;

use crate::support::{Sandbox, tiny};

fn with_files() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "Kitapları okudum.\n");
    sandbox.write("v.vec", "kedi 1 0\nköpek 1 1\n");
    sandbox.stdout(&["convert", "v.vec", "m.anlam"]);
    sandbox
}

fn complaint(sandbox: &Sandbox, line: &str, code: i32) -> String {
    let words: Vec<_> = line.split(' ').map(|word| word.replace('~', " ")).collect();
    sandbox.stderr(&words.iter().map(String::as_str).collect::<Vec<_>>(), code)
}

#[test]
fn a_mistake_gets_a_tip() {
    let sandbox = with_files();
    for (line, code, tip) in [
        ("tag Biraz~gül~artık.", 1, "echo \"TEXT\" | anlam tag"),
        ("lemmatize kitapları", 1, "echo \"TEXT\" | anlam lemmatize"),
        ("normalize Dr.~Kaya~geldi", 1, "echo \"TEXT\" | anlam normalize"),
        ("lemmatize a.txt out.csv", 1, "pass `-o out.csv`"),
        ("train vectors a.txt new.anlam", 2, "pass `-o new.anlam`"),
        ("convert v.vec -o new.anlam", 2, "with no -o"),
        ("eval vectors -m m.anlam", 2, "with no -m"),
        ("near m.anlam kedi", 2, "`-m m.anlam`"),
        ("near kedi v.vec", 2, "`-m v.vec`"),
        ("classify m.anlam a.txt", 2, "`-m m.anlam`"),
        ("eval tagger m.anlam a.txt", 2, "`-m m.anlam`"),
        ("tag --entities m.anlam", 1, "write `--entities=m.anlam`"),
        ("classify a.txt", 2, "`-m offensive` is bundled"),
        ("classify a.txt -m ofensive", 1, "the classifier `offensive`"),
        ("near kedi -m tagger", 1, "the word vectors `turkish`"),
        ("near kedi -m m", 1, "did you mean m.anlam?"),
        ("embed a.txt -m owner/name", 1, "hf:owner/name"),
        ("train a.txt -o new.anlam", 2, "followed by one of: vectors, tagger"),
        ("train word2vec a.txt", 2, "`anlam train vectors --method METHOD`"),
        ("ner a.txt", 2, "`anlam tag --entities`"),
        ("train vectors a.txt -o new.anlam --size 100", 2, "that is `--dim`"),
        ("lemmatise", 2, "'lemmatize'"),
    ] {
        let said = complaint(&sandbox, line, code);
        assert!(said.lines().any(|one| one.starts_with("  tip: ") && one.contains(tip)), "{line}: {said}");
    }
}

#[test]
fn a_list_of_stop_words_is_told_from_a_text_by_its_place() {
    let sandbox = with_files();
    sandbox.write("liste.txt", "kitap\n");
    sandbox.write("duraklar.txt", "Bu durak\n");
    assert!(
        complaint(&sandbox, "lemmatize a.txt --stop-words liste.txt", 2).contains("--stop-words=liste.txt")
    );
    assert_eq!(sandbox.stdout(&["lemmatize", "--stop-words", "a.txt", "duraklar.txt"]), "kitap oku\ndurak\n");
}

#[test]
fn a_plain_failure_gets_no_tip() {
    let sandbox = with_files();
    for line in [
        "tag absent.txt",
        "tag my~absent.txt",
        "tag absent.txt a.txt",
        "tag a.txt absent.txt -o out.conllu",
        "train vectors absent -o new.anlam",
        "near kedi -m absent.anlam",
        "near zebra -m m.anlam",
    ] {
        let said = complaint(&sandbox, line, 1);
        assert!(said.starts_with("error: ") && said.lines().count() == 1, "{line}: {said}");
    }
}

#[test]
fn new_vectors_are_not_saved_under_another_formats_name() {
    let sandbox = with_files();
    sandbox.copy_folder(&tiny("bert"), "encoder");
    for command in ["train vectors a.txt", "merge v.vec m.anlam", "distill encoder a.txt"] {
        let said = complaint(&sandbox, &format!("{command} -o new.bin"), 2);
        assert!(said.contains("`anlam convert new.anlam new.bin`"), "{command}: {said}");
    }
    assert!(!sandbox.path("new.bin").exists());
}

#[test]
fn waiting_for_the_keyboard_is_announced() {
    let sandbox = with_files();
    // The missing model ends each run before it reads anything.
    let is_announced = |more: &[&str], input: &str| {
        let mut command = sandbox.process(&[&["tag", "-m", "absent.anlam"], more].concat());
        let said = command.stdin(File::open(input).unwrap()).output().unwrap().stderr;
        String::from_utf8(said).unwrap().contains("Ctrl-D")
    };
    let terminal = "/dev/ptmx";
    assert!(is_announced(&[], terminal));
    assert!(!is_announced(&["a.txt"], terminal));
    assert!(!is_announced(&["--quiet"], terminal));
    assert!(!is_announced(&[], "/dev/null"));
}
