//! The splitter of table rows, and dates.

use std::sync::LazyLock;

use anlam_io::Run;
use anlam_io::input::{Calendar, DatedOptions, Inputs, count_daily_labels, read_rows};

use crate::{Target, file_of, reshape, seeds_of};

pub const TARGET: Target = Target {
    name: "tables",
    seeds: || seeds_of(&SEEDS),
    check,
    reshape: |input, random| reshape::with_piece(input, PIECES, random),
};

const SEEDS: [&str; 4] = [
    "tarih,label,metin\n2023-05-14T10:30:00+03:00,iyi,\"a, \"\"b\"\"\nc\"\n1684060200,kötü,\n",
    "Başlık\n\nTarih;Etiket\r\n14.05.2023 10:30;iyi\r\n;\r\n14 Mayıs 2023 Pazar;kötü\r\n45060,5;iyi\r\n",
    "date\tlabel\nSun May 14 10:30:00 +0000 2023\t\"iyi\n05/06/23 9:05 PM\tkötü\"\n",
    "kedi  köpek 7,25\n\"ya da\" su 3\n",
];
const PIECES: &str =
    "\"¦\"\"¦,¦;¦\t¦|¦ ¦\n¦\r¦sep=;\n¦\u{feff}¦İ¦ş¦\u{a0}¦9999¦0¦-¦+¦:¦.¦/¦T¦Z¦ Şubat ¦ ÖS¦e9";

static CALENDAR: LazyLock<Calendar> = LazyLock::new(|| Calendar::new("Europe/Istanbul", None, None).unwrap());

fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let file = file_of(text.as_bytes(), ".csv");
    let Ok(rows) = read_rows(&file, None) else { return };
    assert!(rows.is_sorted_by(|above, below| above.line < below.line));
    let cells = rows.iter().flat_map(|row| &row.fields);
    let count = |text: &str| text.matches('ş').count();
    assert!(
        text.contains("sep=") || cells.map(|cell| count(cell)).sum::<usize>() == count(&text),
        "nothing is lost"
    );

    let inputs = Inputs::resolve(&[file.to_path_buf()]).unwrap();
    if let Ok(labels) = count_daily_labels(inputs, &DatedOptions::default(), &CALENDAR, &Run::default()) {
        let counted = labels.counts.values().sum::<u64>() + labels.without_date + labels.without_label;
        assert!(counted as usize <= text.matches(['\n', '\r']).count());
    }
}
