//! What a mistaken command line probably meant. The library's errors cannot say, since they never see it.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;

use anlam::BUNDLED_VECTORS;
use anlam::classify::BUNDLED_OFFENSIVE;
use anlam::io::Run;
use anlam::tagging::{BUNDLED_ENTITIES, BUNDLED_TAGGER};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory};

use crate::Cli;

/// What other tools call a job, and its command here.
const OTHER_COMMANDS: [(&[&str], &str); 9] = [
    (&["predict", "predict-prob", "sentiment"], "classify"),
    (&["supervised"], "train classifier"),
    (&["word2vec", "skipgram", "cbow", "fasttext", "glove"], "train vectors --method METHOD"),
    (&["doc2vec"], "train documents"),
    (&["nn", "most-similar", "most_similar", "neighbors", "neighbours"], "near"),
    (&["stem"], "normalize --stem"),
    (&["deasciify"], "normalize --restore-diacritics"),
    (&["pos", "analyze"], "tag"),
    (&["ner", "entities"], "tag --entities"),
];

/// What other tools call an option, and its name here.
const OTHER_OPTIONS: [(&[&str], &str); 5] = [
    (&["--size", "--vector-size", "--vector_size"], "dim"),
    (&["--lr", "--alpha", "--learning-rate"], "rate"),
    (&["--iter"], "epochs"),
    (&["--workers", "--jobs"], "threads"),
    (&["--topn", "--top"], "count"),
];

/// Gives clap's `error` a better tip than its own, if there is one.
pub fn improve(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    if let Some(tip) = Typed::read(arguments).and_then(|typed| typed.after_usage(&error)) {
        error.remove(ContextKind::SuggestedSubcommand);
        error.remove(ContextKind::SuggestedArg);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

/// Says so if the command is about to wait for the keyboard, since that looks like a hang.
pub fn announce_typing(arguments: &[OsString], run: &Run) {
    if io::stdin().is_terminal() && Typed::read(arguments).is_some_and(|typed| typed.names_no_file()) {
        run.note("no file is named, so anlam reads what you type; Ctrl-D ends it");
    }
}

/// Fails if a space seems to stand for the `=` of `--stop-words=FILE`, since the list would be read as a text.
pub fn refuse_list_among_texts(arguments: &[OsString]) -> anlam::Result<()> {
    let is_flag = |word: &OsString| word == "--stop-words" || word == "--drop-stop-words";
    let next = arguments.windows(2).find(|pair| is_flag(&pair[0])).map(|pair| Path::new(&pair[1]));
    let is_later_text = |next: &&Path| {
        Typed::read(arguments).is_some_and(|typed| typed.files().iter().skip(1).any(|file| file == next))
    };
    match next.filter(is_later_text) {
        Some(list) => Err(anlam::Error::Usage(format!(
            "write --stop-words={}, with the =; if that file is a text, name it before the option",
            list.display()
        ))),
        None => Ok(()),
    }
}

/// The lines to print under the `error` that this command line ended in; often none.
pub fn after(error: &anyhow::Error, arguments: &[OsString]) -> String {
    let tip = Typed::read(arguments).and_then(|typed| match error.downcast_ref() {
        Some(anlam::Error::Io(anlam::io::Error::Read { path, cause }))
            if cause.kind() == io::ErrorKind::NotFound =>
        {
            typed.missing_model(path).or_else(|| typed.missing_text(path))
        }
        _ => typed.misplaced_model(),
    });
    tip.map(|tip| format!("\n\n  tip: {tip}")).unwrap_or_default()
}

/// Whether `path` ends as model files do.
pub fn is_named_like_a_model(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["anlam", "bin", "vec", "ftz"].iter().any(|known| ending == *known))
}

/// As much of a command line as can be parsed.
struct Typed<'a> {
    words: &'a [OsString],
    /// The innermost command that it names.
    command: Command,
    matches: ArgMatches,
}

impl<'a> Typed<'a> {
    fn read(words: &'a [OsString]) -> Option<Self> {
        let mut command = Cli::command().bin_name("anlam").ignore_errors(true);
        let mut matches = command.try_get_matches_from_mut(words).ok()?;
        while let Some((name, inner)) = matches.remove_subcommand() {
            (command, matches) = (command.find_subcommand(name)?.clone(), inner);
        }
        Some(Self { words, command, matches })
    }

    fn after_usage(&self, error: &clap::Error) -> Option<String> {
        let wrong = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
        match error.kind() {
            ErrorKind::InvalidSubcommand => self.unknown_command(&wrong(ContextKind::InvalidSubcommand)),
            ErrorKind::UnknownArgument => {
                self.unknown_option(&wrong(ContextKind::InvalidArg)).or_else(|| self.misplaced_model())
            }
            ErrorKind::MissingRequiredArgument => self
                .misplaced_model()
                .or_else(|| self.misplaced_output())
                .or_else(|| self.unnamed_classifier()),
            _ => None,
        }
    }

    fn unknown_command(&self, word: &str) -> Option<String> {
        if let Some((_, ours)) = OTHER_COMMANDS.iter().find(|(names, _)| names.contains(&word)) {
            return Some(format!("that is `anlam {ours}`"));
        }
        let names = self.command.get_subcommands().map(Command::get_name).filter(|name| *name != "help");
        let (names, family) = (names.collect::<Vec<_>>().join(", "), self.command.get_name());
        (family != "anlam").then(|| format!("`anlam {family}` is followed by one of: {names}"))
    }

    fn unknown_option(&self, flag: &str) -> Option<String> {
        if ["-o", "--output"].contains(&flag)
            && self.command.get_positionals().any(|arg| is_called(arg, "OUT"))
        {
            return Some(format!("name the output after the input, with no {flag}"));
        }
        if ["-m", "--model"].contains(&flag) && self.command.get_positionals().any(is_model) {
            return Some(format!("name the model with no {flag}"));
        }
        let (_, ours) = OTHER_OPTIONS.iter().find(|(names, _)| names.contains(&flag))?;
        self.option(ours).map(|_| format!("that is `--{ours}`"))
    }

    /// For `near m.anlam kitap`, and for `--entities m.anlam`.
    fn misplaced_model(&self) -> Option<String> {
        let mut loose =
            self.command.get_positionals().filter(|arg| !is_model(arg)).flat_map(|arg| self.values(arg));
        let model = loose.find(|path| is_named_like_a_model(path))?;
        let before = self.words.windows(2).find(|pair| pair[1] == model)?[0].to_string_lossy();
        match before.strip_prefix("--").and_then(|long| self.option(long)) {
            Some(flag) if flag.is_require_equals_set() => {
                Some(format!("write `{before}={}`", model.display()))
            }
            _ => self.lacks("model").then(|| format!("name the model with -m: `-m {}`", model.display())),
        }
    }

    /// For `lemmatize in.csv out.csv`.
    fn misplaced_output(&self) -> Option<String> {
        let [_, .., last] = self.files()[..] else { return None };
        (self.lacks("output") && !last.exists())
            .then(|| format!("to write to a file, pass `-o {}`", last.display()))
    }

    fn unnamed_classifier(&self) -> Option<String> {
        (self.command.get_name() == "classify" && self.lacks("model")).then(|| {
            format!("`-m {BUNDLED_OFFENSIVE}` is bundled, and `anlam train classifier` makes your own")
        })
    }

    /// For `tag "Biraz gül artık."`.
    fn missing_text(&self, path: &Path) -> Option<String> {
        let files = self.files();
        let has_ending = |path: &Path| {
            path.extension()
                .is_some_and(|ending| !ending.is_empty() && !ending.as_encoded_bytes().contains(&b' '))
        };
        if has_ending(path) || path.to_string_lossy().contains(std::path::is_separator) {
            return self
                .misplaced_output()
                .filter(|_| files.last() == Some(&path))
                .or_else(|| self.misplaced_model());
        }
        let answers_rows = self.option("output").is_some_and(|output| !output.is_required_set())
            && self.command.get_positionals().all(|arg| !arg.is_required_set());
        let name = self.command.get_bin_name()?;
        (answers_rows && files.contains(&path)).then(|| {
            format!("an argument names a file; to give the text itself, pipe it in: echo \"TEXT\" | {name}")
        })
    }

    fn missing_model(&self, path: &Path) -> Option<String> {
        let mut models =
            self.command.get_arguments().filter(|arg| is_model(arg)).flat_map(|arg| self.values(arg));
        models.find(|model| *model == path && path.extension().is_none())?;
        let (whole, name) = (path.with_extension("anlam"), path.display());
        match path.iter().count() {
            _ if whole.is_file() => Some(format!("did you mean {}?", whole.display())),
            1 => Some(format!(
                "the bundled models are the word vectors `{BUNDLED_VECTORS}`, the taggers `{BUNDLED_TAGGER}` and \
                 `{BUNDLED_ENTITIES}`, and the classifier `{BUNDLED_OFFENSIVE}`"
            )),
            2 if !path.parent()?.exists() => {
                Some(format!("a model on the Hugging Face hub is written hf:{name}"))
            }
            _ => None,
        }
    }

    fn names_no_file(&self) -> bool {
        self.command.get_positionals().any(|arg| is_files(arg) && !self.is_given(arg))
    }

    fn files(&self) -> Vec<&Path> {
        self.command.get_positionals().filter(|arg| is_files(arg)).flat_map(|arg| self.values(arg)).collect()
    }

    fn values(&self, arg: &Arg) -> Vec<&Path> {
        self.matches.get_raw(arg.get_id().as_str()).into_iter().flatten().map(Path::new).collect()
    }

    fn option(&self, long: &str) -> Option<&Arg> {
        self.command.get_arguments().find(|arg| arg.get_long() == Some(long))
    }

    /// Whether the command has this option, and it was left out.
    fn lacks(&self, long: &str) -> bool {
        self.option(long).is_some_and(|arg| !self.is_given(arg))
    }

    fn is_given(&self, arg: &Arg) -> bool {
        self.matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    }
}

fn is_called(arg: &Arg, name: &str) -> bool {
    arg.get_value_names().is_some_and(|names| names.iter().any(|own| own == name))
}

fn is_files(arg: &Arg) -> bool {
    is_called(arg, "FILE") || is_called(arg, "RESULT")
}

fn is_model(arg: &Arg) -> bool {
    ["MODEL", "ENCODER", "IN"].iter().any(|name| is_called(arg, name))
}
