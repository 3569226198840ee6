//! The data sets that can be downloaded. `files.tsv` lists their files.

use super::checksum::Checksum;

const FILES: &str = include_str!("files.tsv");

macro_rules! github {
    ($repository:literal, $commit:literal) => {
        concat!("https://raw.githubusercontent.com/", $repository, "/", $commit)
    };
}

const EMBEDDINGS_STUDY: &str = github!(
    "Turkish-Word-Embeddings/Word-Embeddings-Repository-for-Turkish",
    "225a37d90613b74e1c41ac814faa0202c067b07e"
);
const STUDY_LICENCE: &str = "MIT (the repository's)";
const SIGMORPHON: &str = github!("sigmorphon/2019", "8e6abdb405492cf2f92ad93adbe37e9a2d3afc2d");
const FASTTEXT: &str = "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl";
const FASTTEXT_CREDIT: &str = "Grave, Bojanowski, Gupta, Joulin and Mikolov 2018";
const BENCHMARKS: Option<&str> = Some("benchmarks");
const TREEBANKS: Option<&str> = Some("treebanks");

/// Something public that `data get` can download.
#[derive(Debug, PartialEq, Eq, serde::Serialize)]
pub struct Dataset {
    /// Its name on the command line.
    pub name: &'static str,
    /// A name that gets it together with its like.
    pub group: Option<&'static str>,
    /// What it is.
    pub about: &'static str,
    /// The terms that its publisher states.
    pub licence: &'static str,
    /// Who made it.
    pub credit: &'static str,
    /// The address that its files lie under.
    pub address: &'static str,
    /// Its folder or single file, within the cache.
    #[serde(skip)]
    pub(super) place: &'static str,
}

/// One file of a data set.
#[derive(Debug)]
pub(super) struct RemoteFile<'a> {
    /// Within the cache, and so within a mirror.
    pub local: &'a str,
    /// Under the publisher's address.
    pub remote: &'a str,
    pub size: Option<u64>,
    pub checksum: Option<Checksum<'a>>,
}

impl Dataset {
    pub(super) fn files(&self) -> impl Iterator<Item = RemoteFile<'static>> {
        FILES.lines().filter_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
            [name, local, remote, size, checksum] if name == self.name => Some(RemoteFile {
                local,
                remote,
                size: size.parse().ok(),
                checksum: Checksum::parse(checksum),
            }),
            _ => None,
        })
    }
}

pub(super) static DATASETS: &[Dataset] = &[
    Dataset {
        name: "analogy-verb",
        group: BENCHMARKS,
        about: "14,231 analogies of verb suffixes",
        licence: STUDY_LICENCE,
        credit: "Güngör and Yıldız 2017, from the Word Embeddings Repository for Turkish",
        address: EMBEDDINGS_STUDY,
        place: "analogy/verb",
    },
    Dataset {
        name: "analogy-noun",
        group: BENCHMARKS,
        about: "14,005 analogies of noun suffixes",
        licence: STUDY_LICENCE,
        credit: "Güngör and Yıldız 2017, from the Word Embeddings Repository for Turkish",
        address: EMBEDDINGS_STUDY,
        place: "analogy/noun",
    },
    Dataset {
        name: "analogy-semantic",
        group: BENCHMARKS,
        about: "3,296 semantic analogies",
        licence: STUDY_LICENCE,
        credit: "Kurt 2018, from the Word Embeddings Repository for Turkish",
        address: EMBEDDINGS_STUDY,
        place: "analogy/semantic",
    },
    Dataset {
        name: "anlamver",
        group: BENCHMARKS,
        about: "500 word pairs scored for relatedness",
        licence: STUDY_LICENCE,
        credit: "Ercan and Yıldız 2018, from the Word Embeddings Repository for Turkish",
        address: EMBEDDINGS_STUDY,
        place: "similarity/anlamver.txt",
    },
    Dataset {
        name: "wordsimtr",
        group: BENCHMARKS,
        about: "140 inflected word pairs scored for similarity",
        licence: STUDY_LICENCE,
        credit: "Üstün et al. 2018, from the Word Embeddings Repository for Turkish",
        address: EMBEDDINGS_STUDY,
        place: "similarity/wordsimtr.txt",
    },
    Dataset {
        name: "ud-boun",
        group: TREEBANKS,
        about: "the BOUN treebank",
        licence: "CC BY-SA 4.0",
        credit: "Marşan, Akkurt, Türk and the others in its README.md",
        address: github!("UniversalDependencies/UD_Turkish-BOUN", "f828b02872123a8dfb336584eab0767c4e55c5f9"),
        place: "ud/boun",
    },
    Dataset {
        name: "ud-imst",
        group: TREEBANKS,
        about: "the IMST treebank, for non-commercial use only",
        licence: "CC BY-NC-SA 4.0",
        credit: "Türk, Özateş, Marşan and the others in its README.md",
        address: github!("UniversalDependencies/UD_Turkish-IMST", "bcd48daa9957794a9137d85a4e2a115cdcdd4b1a"),
        place: "ud/imst",
    },
    Dataset {
        name: "ud-pud",
        group: TREEBANKS,
        about: "the PUD treebank, a test set only",
        licence: "CC BY-SA 3.0",
        credit: "Uszkoreit, Macketanz, Burchardt and the others in its README.md",
        address: github!("UniversalDependencies/UD_Turkish-PUD", "63a134a087c8475ea832713b960baba8ff2f9401"),
        place: "ud/pud",
    },
    Dataset {
        name: "ud-framenet",
        group: TREEBANKS,
        about: "the FrameNet treebank",
        licence: "CC BY-SA 4.0",
        credit: "Cesur, Kuzgun, Yıldız and the others in its README.md",
        address: github!(
            "UniversalDependencies/UD_Turkish-FrameNet",
            "14ac9b71161bb2d278191f3e6e4085900fed4956"
        ),
        place: "ud/framenet",
    },
    Dataset {
        name: "ud-kenet",
        group: TREEBANKS,
        about: "the Kenet treebank",
        licence: "CC BY-SA 4.0",
        credit: "Kuzgun, Cesur, Yıldız and the others in its README.md",
        address: github!(
            "UniversalDependencies/UD_Turkish-Kenet",
            "acefbad96d2771a24890e72634cdb8f191c70298"
        ),
        place: "ud/kenet",
    },
    Dataset {
        name: "ud-penn",
        group: TREEBANKS,
        about: "the Penn treebank",
        licence: "CC BY-SA 4.0",
        credit: "Cesur, Kuzgun, Yıldız and the others in its README.md",
        address: github!("UniversalDependencies/UD_Turkish-Penn", "f5a36318700c1d00e560cf5bd04aa9f841bba1a9"),
        place: "ud/penn",
    },
    Dataset {
        name: "sigmorphon-imst",
        group: Some("sigmorphon"),
        about: "IMST with UniMorph tags, from SIGMORPHON 2019",
        licence: "CC BY-NC-SA 4.0",
        credit: "McCarthy et al. 2019, and the makers of the IMST treebank",
        address: SIGMORPHON,
        place: "sigmorphon2019/imst",
    },
    Dataset {
        name: "sigmorphon-pud",
        group: Some("sigmorphon"),
        about: "PUD with UniMorph tags, from SIGMORPHON 2019",
        licence: "CC BY-SA 3.0",
        credit: "McCarthy et al. 2019, and the makers of the PUD treebank",
        address: SIGMORPHON,
        place: "sigmorphon2019/pud",
    },
    Dataset {
        name: "wiki-ner",
        group: None,
        about: "19,967 Wikipedia sentences with 19 entity types",
        licence: "CC BY-SA 4.0",
        credit: "Altınok 2023",
        address: github!(
            "turkish-nlp-suite/Turkish-Wiki-NER-Dataset",
            "34b6e73268e29605b0d9f4914226853e7c325a61"
        ),
        place: "ner/wiki-ner",
    },
    Dataset {
        name: "ttc3600",
        group: None,
        about: "3,600 news articles in six topics, as a RAR archive",
        licence: "none stated",
        credit: "Kılınç et al. 2017",
        address: github!("denopas/TTC-3600", "e72a02dc79403a754b2964f81ca1ab43bfbd36e6"),
        place: "news/TTC-3600_Orj.rar",
    },
    Dataset {
        name: "tsatweets",
        group: None,
        about: "6,000 tweets in three sentiments, a file for each",
        licence: "none stated",
        credit: "the repository sercankulcu/sentiment-analysis-of-tweets-in-Turkish",
        address: github!(
            "sercankulcu/sentiment-analysis-of-tweets-in-Turkish",
            "9647a08a9f0f6ac117d6f79a65578315b27682d9"
        ),
        place: "sentiment/tsatweets",
    },
    Dataset {
        name: "mayda-hate",
        group: None,
        about: "10,224 tweets labelled for hate speech, as a workbook",
        licence: "none stated",
        credit: "Mayda, Demir, Dalyan and Diri 2021",
        address: github!("imayda/turkish-hate-speech-dataset-2", "26a7a9c9678185321363161f9a83a1a1aa0e7131"),
        place: "hate/mayda-v2.xlsx",
    },
    Dataset {
        name: "emotag1200",
        group: None,
        about: "150 emoji scored for eight emotions",
        licence: "MIT",
        credit: "Shoeb and de Melo 2020",
        address: github!("abushoeb/EmoTag", "37d27757d90965d9a9b8a4ff712fe6533e9bb544"),
        place: "emoji/emotag1200",
    },
    Dataset {
        name: "turkishbertweet-emoji",
        group: None,
        about: "the emoji names that TurkishBERTweet was trained with",
        licence: "MIT",
        credit: "Najafi and Varol 2024",
        address: github!("ViralLab/TurkishBERTweet", "3a5ecd9cfa366eb532bfc8b1d77a03856689d5ea"),
        place: "emoji/turkishbertweet",
    },
    Dataset {
        name: "wikipedia",
        group: None,
        about: "Turkish Wikipedia's latest articles, about 1 GB",
        licence: "CC BY-SA 4.0",
        credit: "Wikipedia's contributors",
        address: "https://dumps.wikimedia.org/trwiki/latest",
        place: "wikipedia/trwiki-latest-pages-articles.xml.bz2",
    },
    Dataset {
        name: "cc.tr.300",
        group: None,
        about: "Facebook's fastText vectors with subwords, several GB",
        licence: "CC BY-SA 3.0",
        credit: FASTTEXT_CREDIT,
        address: FASTTEXT,
        place: "vectors/cc.tr.300.bin.gz",
    },
    Dataset {
        name: "cc.tr.300.vec",
        group: None,
        about: "the same as text, smaller and without subwords",
        licence: "CC BY-SA 3.0",
        credit: FASTTEXT_CREDIT,
        address: FASTTEXT,
        place: "vectors/cc.tr.300.vec.gz",
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_file_belongs_to_a_data_set_and_lies_in_its_place() {
        assert_eq!(DATASETS.iter().flat_map(Dataset::files).count(), FILES.lines().count() - 1);
        for dataset in DATASETS {
            assert!(dataset.files().count() > 0, "{}", dataset.name);
            assert!(dataset.files().all(|file| file.local.starts_with(dataset.place)), "{}", dataset.name);
        }
    }

    #[test]
    fn a_file_is_pinned_by_commit_and_checksum_or_is_an_archive() {
        for dataset in DATASETS {
            let commit = dataset.address.rsplit('/').next().unwrap();
            let pinned = commit.len() == 40 && commit.bytes().all(|digit| digit.is_ascii_hexdigit());
            for file in dataset.files() {
                assert_eq!(file.checksum.is_some(), pinned, "{}", file.local);
                assert!(pinned || file.local.ends_with(".gz") || file.local.ends_with(".bz2"));
            }
        }
    }
}
