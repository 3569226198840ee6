//! Workbooks and Parquet files that stand for far more than their size. Text is tried through the command line.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anlam_io::input::{InputOptions, Inputs, TextBlock};
use anlam_io::{Error, Run};
use parquet::basic::{Compression, Repetition};
use parquet::data_type::ByteArrayType;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;
use zip::write::SimpleFileOptions;

/// The number of records in the file that `write` makes.
fn count(name: &str, write: impl FnOnce(&Path)) -> Result<usize, String> {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut records) = (folder.path().join(name), 0);
    write(&path);
    let (inputs, count) =
        (Inputs::resolve(&[path]).unwrap().with_cells(), |block: &TextBlock| block.records().count());
    let add = |count| {
        records += count;
        Ok::<_, Error>(())
    };
    inputs
        .map_blocks(&InputOptions::default(), &Run::default(), "", count, add)
        .map_err(|error| error.to_string())?;
    Ok(records)
}

/// A sheet with a header and then `rows`, whose second shared string has `megabytes` of text.
fn workbook(megabytes: usize, rows: &str) -> Result<usize, String> {
    count("a.xlsx", |path| {
        let mut plain = rust_xlsxwriter::Workbook::new();
        plain.add_worksheet().write(0, 0, "text").unwrap();
        let mut plain = zip::ZipArchive::new(std::io::Cursor::new(plain.save_to_buffer().unwrap())).unwrap();
        let mut out = zip::ZipWriter::new(File::create(path).unwrap());
        for part in 0..plain.len() {
            let part = plain.by_index(part).unwrap();
            if !["sheet1.xml", "sharedStrings.xml"]
                .iter()
                .any(|own| part.name_raw().ends_with(own.as_bytes()))
            {
                out.raw_copy_file(part).unwrap();
            }
        }
        out.start_file("xl/sharedStrings.xml", SimpleFileOptions::default()).unwrap();
        out.write_all(b"<sst><si><t>text</t></si><si><t>").unwrap();
        let megabyte = "ev, ".repeat(1 << 18);
        (0..megabytes).for_each(|_| out.write_all(megabyte.as_bytes()).unwrap());
        out.write_all(b"</t></si></sst>").unwrap();
        out.start_file("xl/worksheets/sheet1.xml", SimpleFileOptions::default()).unwrap();
        write!(out, "<worksheet><sheetData><row><c t=\"s\"><v>0</v></c></row>{rows}</sheetData></worksheet>")
            .unwrap();
        out.finish().unwrap();
    })
}

#[test]
fn a_workbook_may_not_grow_past_belief_by_packing_or_by_sharing() {
    let cell = "<c t=\"s\"><v>1</v></c>";
    let row = format!("<row>{cell}</row>");
    assert_eq!(workbook(1, &row.repeat(3)), Ok(3));
    assert!(workbook(257, "").unwrap_err().contains("more than 256 MiB and over 200 times"));
    assert!(
        workbook(1, &format!("<row>{}</row>", cell.repeat(16_000)))
            .unwrap_err()
            .contains("row 2 has more than 4 MiB")
    );
    assert!(workbook(1, &row.repeat(20_000)).unwrap_err().contains("more than 1 GiB and over 1000 times"));
}

fn parquet(schema: Type, texts: &[&str]) -> Result<usize, String> {
    count("a.parquet", |path| {
        let properties =
            WriterProperties::builder().set_compression(Compression::ZSTD(Default::default())).build();
        let mut out =
            SerializedFileWriter::new(File::create(path).unwrap(), schema.into(), properties.into()).unwrap();
        if !texts.is_empty() {
            let mut group = out.next_row_group().unwrap();
            let mut column = group.next_column().unwrap().unwrap();
            let texts: Vec<_> = texts.iter().map(|&text| text.into()).collect();
            column.typed::<ByteArrayType>().write_batch(&texts, None, None).unwrap();
            column.close().unwrap();
            group.close().unwrap();
        }
        out.close().unwrap();
    })
}

#[test]
fn parquet_is_refused_for_a_huge_row_or_deep_nesting() {
    let flat = || parse_message_type("message m { required binary text (STRING); }").unwrap();
    assert_eq!(parquet(flat(), &["ev", "yol"]), Ok(2));
    let huge = "ev, ".repeat(17 << 20);
    assert!(parquet(flat(), &[&huge]).unwrap_err().contains("a row has more than 64 MiB"));
    assert!(parquet(flat(), &["ev", &huge]).unwrap_err().contains("row 2 has more than 64 MiB"));

    let nested = |depth: usize| {
        let text = flat().get_fields()[0].clone();
        let wrap = |inner, _| {
            let group = Type::group_type_builder("a").with_repetition(Repetition::OPTIONAL);
            Arc::new(group.with_fields(vec![inner]).build().unwrap())
        };
        let fields = vec![text.clone(), (1..depth).fold(text, wrap)];
        Type::group_type_builder("m").with_fields(fields).build().unwrap()
    };
    assert_eq!(parquet(nested(100), &[]), Ok(0));
    assert!(parquet(nested(101), &[]).unwrap_err().contains("nest more than 100 deep"));
}
