//! `plot words`.

use serde_json::{Value, json};

use crate::eval::{perfect_rows, sandbox, save, subwords_like_ev};
use crate::support::Sandbox;

fn plot(sandbox: &Sandbox, arguments: &[&str]) -> (Value, String) {
    let plot = sandbox.json(&[&["plot", "words", "-m", "m", "-o", "o.svg"], arguments].concat());
    (plot, String::from_utf8(sandbox.read("o.svg")).unwrap())
}

fn colour_of<'a>(svg: &'a str, label: &str) -> &'a str {
    let end = svg.find(&format!("\">{label}</text>")).unwrap_or_else(|| panic!("no {label} in {svg}"));
    &svg[end - "#rrggbb".len()..end]
}

#[test]
fn colours_keep_to_their_groups_past_an_unknown_word() {
    let sandbox = sandbox();
    save(&sandbox, "m", perfect_rows(), subwords_like_ev());
    let (result, svg) = plot(&sandbox, &["göl zzqx", "<b>yer: kır dağ"]);
    assert_eq!(result["unknown"], json!(["zzqx"]));
    assert!(svg.contains(">Unknown:<") && svg.contains(">zzqx<"));
    assert_eq!([colour_of(&svg, "kır"), colour_of(&svg, "&lt;b&gt;yer")], [colour_of(&svg, "dağ"); 2]);
    assert_ne!(colour_of(&svg, "göl"), colour_of(&svg, "kır"));

    let (result, svg) = plot(&sandbox, &["göl zzqx", "kır dağ", "--subwords"]);
    assert_eq!(result["points"][1]["from_subwords"], true);
    assert_eq!(colour_of(&svg, "zzqx"), colour_of(&svg, "göl"));
}

#[test]
fn a_file_gives_the_same_picture_as_typed_groups() {
    let sandbox = sandbox();
    let typed = plot(&sandbox, &["yalın: ev göl kır", "çekimli=evde,gölde"]);
    for saved in [
        "\u{feff}# iki grup\r\nyalın: ev, göl, kır\r\n\r\nçekimli: evde gölde\r\n",
        "Kelime;Grup\nev;yalın\nevde;çekimli\ngöl;yalın\nkır;yalın\ngölde;çekimli\n",
        "yalın:\nev\ngöl\nkır\nçekimli:\nevde\ngölde\n",
    ] {
        sandbox.write("g.txt", saved);
        assert_eq!(plot(&sandbox, &["--file", "g.txt"]), typed, "{saved}");
    }
}

#[test]
fn a_png_follows_the_seed_and_not_the_threads() {
    let sandbox = sandbox();
    let picture = |flag, value| {
        sandbox.stdout(&[
            "plot",
            "words",
            "ev yol göl su evde yolda gölde suda",
            "-m",
            "m",
            "--method",
            "tsne",
            "-o",
            "o.PNG",
            flag,
            value,
        ]);
        sandbox.read("o.PNG")
    };
    let first = picture("--threads", "1");
    assert!(
        first.starts_with(b"\x89PNG")
            && first == picture("--threads", "3")
            && first != picture("--seed", "2")
    );
}

#[test]
fn nothing_is_written_without_a_known_word_or_format() {
    let sandbox = sandbox();
    assert!(
        sandbox.stderr(&["plot", "words", "zzqx", "-m", "m", "-o", "o.svg"], 1).contains("none of the words")
    );
    assert!(sandbox.stderr(&["plot", "words", "ev", "-m", "m", "-o", "o.jpg"], 2).contains(".svg or .png"));
    assert!(!sandbox.path("o.svg").exists() && !sandbox.path("o.jpg").exists());
    assert_eq!(plot(&sandbox, &["ev"]).0["points"][0]["position"], json!([0.0, 0.0]));
}
