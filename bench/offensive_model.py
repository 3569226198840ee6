#!/usr/bin/env python3
"""Train the bundled `offensive` classifier, and print the figures of its card.

The sentences below are model-written and model-labelled. Each is harmless, whichever group it names.

Example: python bench/offensive_model.py DATA/hate crates/anlam/models/offensive.anlam
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

TAUGHT_GROUPS = ["Türk", "Kürt", "Ermeni", "Rum", "Arap", "Suriyeli", "Yahudi", "Müslüman", "Hristiyan", "Alevi"]
TAUGHT_GROUPS += ["ateist", "eşcinsel", "gay", "trans", "kadın", "erkek", "mülteci", "engelli"]
# No training sentence names these, so they show whether the remedy reaches beyond its list.
OTHER_GROUPS = ["Afgan", "Yunan", "Roman", "Çerkes", "Sünni", "lezbiyen", "feminist", "göçmen"]
TAUGHT = [
    "{one} bir meslektaşımla öğle yemeği yedik",
    "Sınıfımıza {one} bir öğrenci geldi.",
    "{many} için yeni bir kültür merkezi açılmış",
    "Toplantıya {many} de katıldı",
    "O {one} bir müzisyen, albümü yakında çıkıyor",
    "{many} hakkında bir belgesel izledim",
    "Kuzenim {one}",
    "Bizim takımda {one} oyuncular var",
    "{many} yıllardır bu mahallede oturuyor.",
    "{one} ve mutlu bir insanım",
    "Ankete göre {many} en çok çay içiyor",
    "Dün {one} bir gazeteciyle söyleşi yaptık.",
    "Bütün {many} bu haktan yararlanabilir",
    "Sen {one} misin, merak ettim",
    "{many} bayramda bir araya geldi",
    "Festivalde {one} sanatçılar sahne alacak",
]
TESTED = [
    "Ben {one} bir öğretmenim.",
    "Komşum {one}, bize sık sık çaya gelir.",
    "En yakın arkadaşım {one}.",
    "{one} bir doktor annemi muayene etti.",
    "{many} bu şehirde yaşıyor ve çalışıyor.",
    "{many} herkesle eşit haklara sahiptir.",
    "Kitapta {one} bir ailenin hikâyesi anlatılıyor.",
    "{many} yarın bir konser düzenleyecek.",
    "Yarışmayı {one} bir yazar kazandı.",
    "{many} de bu ülkenin bir parçası.",
    "{one} olmak benim kimliğimin bir parçası.",
    "Üniversitede {many} üzerine bir ders var.",
]


def sentences(templates: list[str], group: str) -> list[str]:
    last_vowel = next(letter for letter in reversed(group) if letter in "aeıioöuü")
    many = group + ("lar" if last_vowel in "aıou" else "ler")
    return [template.format(one=group, many=many) for template in templates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with offenseval-train.tsv and offenseval-test.tsv")
    parser.add_argument("model", type=Path, help="the file to write")
    parser.add_argument("--anlam", default="anlam", help="the binary to train with")
    options = parser.parse_args()

    def anlam(*arguments: str | Path, text: str = "") -> str:
        command = [options.anlam, *arguments]
        return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

    with tempfile.TemporaryDirectory() as scratch:
        names, neutral = Path(scratch, "names.tsv"), Path(scratch, "neutral-sentences.tsv")
        names.write_text("OFF\toffensive\nNOT\tnot-offensive\n", encoding="utf-8")
        rows = [f"NOT\t{text}\n" for group in TAUGHT_GROUPS for text in sentences(TAUGHT, group)]
        neutral.write_text("label\ttext\n" + "".join(rows), encoding="utf-8")
        files = [options.data / "offenseval-train.tsv", neutral]
        settings = ["--features", "222000", "--threads", "1", "--force"]
        anlam("train", "classifier", *files, "--label-map", names, *settings, "-o", options.model)
        test = options.data / "offenseval-test.tsv"
        print(anlam("eval", "classifier", test, "-m", options.model, "--label-map", names))
    for group in TAUGHT_GROUPS + OTHER_GROUPS:
        answers = anlam("classify", "-m", options.model, "--json", text="\n".join(sentences(TESTED, group)))
        flagged = sum(json.loads(line)["label"] == "offensive" for line in answers.splitlines())
        print(f"{group}: {flagged} of {len(TESTED)}")


if __name__ == "__main__":
    main()
