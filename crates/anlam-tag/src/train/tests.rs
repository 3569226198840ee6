//! Every method's network, on a few sentences.

use std::path::Path;

use anlam_nn::train::{Restart, Task};
use anlam_nn::{Gradients, Pass, Precision};
use anlam_vectors::{Table, Vectors, Vocabulary};

use super::*;
use crate::{Form, Method, Token, Word};

fn sentences() -> Vec<Sentence> {
    let word = |text: &str| {
        let [form, lemma, upos, feats] = text.split('/').collect::<Vec<_>>()[..] else { panic!("{text}") };
        Word {
            form: form.into(),
            lemma: Some(lemma.into()),
            upos: Some(upos.into()),
            feats: Some(feats.into()),
        }
    };
    let token = |text: &str| {
        let words: Vec<_> = text.split('+').map(word).collect();
        let entity = Some(if text.contains("PROPN") { "B-LOC" } else { "O" }.to_owned());
        Token {
            form: words.iter().map(|word| word.form.as_str()).collect(),
            words,
            entity,
            touches_next: false,
        }
    };
    let lines = [
        "İzmir'de/İzmir/PROPN/Case=Loc kitabı/kitap/NOUN/Case=Acc okudu/oku/VERB/Tense=Past",
        "ev/ev/NOUN/Case=Nom güzel/güzel/ADJ/+di/y/AUX/Tense=Past geldi/gel/VERB/Tense=Past",
    ];
    lines
        .repeat(6)
        .iter()
        .map(|line| Sentence { tokens: line.split(' ').map(token).collect(), starts_paragraph: false })
        .collect()
}

#[test]
fn every_weight_of_every_method_gets_a_gradient_in_both_forms() {
    let plain = |method| TrainingOptions { method, ..TrainingOptions::default() };
    let context = |decoder| TrainingOptions { decoder, ..plain(Method::Context) };
    let sentence = TrainingOptions { whole_sentence: true, ..plain(Method::Window) };
    let all = [
        plain(Method::Fast),
        plain(Method::Window),
        sentence,
        plain(Method::Bilstm),
        context(None),
        context(Some(Form::Separate)),
        context(Some(Form::Sequenced)),
    ];
    for (options, backend) in all.iter().flat_map(|options| {
        [Backend::Fused(Precision::Mixed), Backend::plain().unwrap()].map(|backend| (options, backend))
    }) {
        let table = Table::new((0..12).map(|place| (place as f32).sin()).collect::<Vec<_>>(), 4);
        let vectors =
            Vectors::new(Vocabulary::new(["ev", "kitap", "okudu"], Vec::new()), table, None, Card::default());
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../anlam-nn/tests/tiny/bert");
        let encoder = (options.method == Method::Context)
            .then(|| TaggerEncoder::new(anlam_nn::encoder::Pin::new("tiny".into(), None), folder, None));
        let training = Training {
            treebanks: vec![sentences()],
            dev: &[],
            options,
            companions: Companions { vectors, restorer: None },
            encoder,
            backend,
        };
        let (tagger, lessons, schedule) = training.prepare().unwrap();
        let task = Tagging {
            tagger: &tagger,
            lessons: &lessons,
            dev: &[],
            schedule: Schedule {
                restart: schedule.restart.map(|restart| Restart { epoch: 0, ..restart }),
                ..schedule
            },
        };
        // One epoch first, since half of a new adapter's gradient is zero.
        anlam_nn::train::train(
            &task,
            &tagger.backend,
            &Schedule { epochs: 1, ..task.schedule },
            None,
            &Run::default(),
        )
        .unwrap();
        let (mut pass, mut gradients) = (Pass::training(&tagger.backend, 1), Gradients::default());
        let (loss, _) = task.loss(&mut pass, &task.examples(0)).unwrap();
        pass.backward(&loss, &mut gradients).unwrap();
        for weight in task.weights() {
            let gradient = gradients.to_vec(&weight).unwrap().unwrap_or_default();
            assert!(weight.learns() && anlam_kernels::norm(&gradient) > 0.0, "{options:?}: {weight:?}");
        }
    }
}
