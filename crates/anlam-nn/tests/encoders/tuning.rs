//! Gradients, training and saving.

use std::collections::BTreeSet;

use anlam_io::{NewFolder, Run};
use anlam_nn::Gradients;
use anlam_nn::train::{Schedule, Task, train};

use super::*;

fn labelled(model: &str, purpose: Purpose) -> Vec<Labelled> {
    let label = |(index, window): (usize, Window)| Labelled {
        labels: if purpose == Purpose::Texts {
            vec![Some(index % 2)]
        } else {
            window.ids.iter().map(|&id| Some(id as usize % 2)).collect()
        },
        window,
    };
    windows(model).into_iter().enumerate().map(label).collect()
}

fn for_training(model: &str, purpose: Purpose, tuning: Tuning, backend: &Backend) -> Encoder {
    let labels =
        if purpose == Purpose::MaskedTokens { Vec::new() } else { vec!["çift".into(), "tek".into()] };
    Encoder::open(&tiny(model), Setup { purpose, labels, tuning, seed: 1, ..Setup::default() }, backend)
        .unwrap()
}

#[test]
fn every_weight_that_learns_gets_the_same_gradient_in_both_forms() {
    let tunings = [Tuning::Full, Tuning::Head, Tuning::Lora(LoraSettings::default())];
    let purposes = [Purpose::Texts, Purpose::Tokens, Purpose::MaskedTokens];
    for (model, purpose, tuning) in MODELS
        .into_iter()
        .flat_map(|model| purposes.map(|purpose| tunings.clone().map(|tuning| (model, purpose, tuning))))
        .flatten()
    {
        let [fused, plain] = backends().map(|backend| {
            let (encoder, items) =
                (for_training(model, purpose, tuning.clone(), &backend), labelled(model, purpose));
            let task = FineTuning { encoder: &encoder, backend: &backend, train: &items, dev: &[] };
            // LoRA starts with one factor at zero, which gives the other no gradient until a step is taken.
            train(
                &task,
                &backend,
                &Schedule { epochs: usize::from(tuning != Tuning::Full), rate: 0.01, ..Schedule::default() },
                None,
                &Run::default(),
            )
            .unwrap();
            let (mut pass, mut gradients) = (Pass::training(&backend, 1), Gradients::default());
            let (loss, _) = task.loss(&mut pass, &task.examples(0)).unwrap();
            pass.backward(&loss, &mut gradients).unwrap();
            let learners =
                encoder.weights().iter().filter(|weight| tuning == Tuning::Full || weight.learns());
            learners
                .map(|weight| {
                    (weight.name().to_owned(), gradients.to_vec(weight).unwrap().unwrap_or_default())
                })
                .collect::<Vec<_>>()
        });
        assert!(!fused.is_empty() && fused.len() == plain.len());
        for ((name, fused), (_, plain)) in fused.iter().zip(&plain) {
            let (length, errors) =
                (anlam_kernels::norm(fused), fused.iter().zip(plain).map(|(a, b)| a - b).collect::<Vec<_>>());
            // A softmax ignores what is added to all its scores, which is all that a key's bias does.
            let is_idle = name.ends_with("key.bias") || name.ends_with("k_lin.bias");
            assert!(
                !fused.is_empty() && (is_idle || length > 1e-7),
                "{model} {purpose:?}: {name} has no gradient"
            );
            assert!(
                tuning != Tuning::Full || anlam_kernels::norm(&errors) < 1e-3 * length + 1e-4,
                "{model} {purpose:?}: {name}"
            );
        }
    }
}

fn tensor_names(folder: &Path) -> BTreeSet<String> {
    let bytes = fs::read(folder.join("adapter_model.safetensors")).unwrap();
    safetensors::SafeTensors::deserialize(&bytes).unwrap().names().into_iter().map(str::to_owned).collect()
}

#[test]
fn a_tuned_model_learns_and_comes_back_from_its_folder() {
    for (model, (purpose, head)) in MODELS.into_iter().flat_map(|model| HEADS.map(|head| (model, head))) {
        for tuning in [Tuning::Full, Tuning::Lora(LoraSettings::default())] {
            let (encoder, items) =
                (for_training(model, purpose, tuning.clone(), &EXACT), labelled(model, purpose));
            let task = FineTuning { encoder: &encoder, backend: &EXACT, train: &items, dev: &[] };
            let epochs = train(
                &task,
                &EXACT,
                &Schedule { epochs: 60, rate: 0.01, ..Schedule::default() },
                None,
                &Run::default(),
            )
            .unwrap();
            assert!(
                epochs[55..].iter().map(|epoch| epoch.loss).sum::<f64>() < 4.5 * epochs[0].loss,
                "{model}-{head}"
            );

            let root = tempfile::tempdir().unwrap();
            let (path, is_full) = (root.path().join("saved"), tuning == Tuning::Full);
            let folder = NewFolder::create(&path, &[], false, is_model_file).unwrap();
            if is_full { encoder.save(&folder) } else { encoder.save_adapter(&folder, model, None) }.unwrap();
            folder.commit().unwrap();
            let moved = root.path().join("moved");
            fs::rename(path, &moved).unwrap();
            let adapter = (!is_full).then(|| Adapter::open(&moved).unwrap());
            let reopened =
                open(&if is_full { moved.clone() } else { tiny(model) }, purpose, adapter.as_ref(), &EXACT)
                    .unwrap();
            assert_close(&scores(&reopened, model, &EXACT), &scores(&encoder, model, &EXACT), model);
            assert_eq!(reopened.labels(), ["çift", "tek"]);
            if !is_full && ["distilbert", "roberta", "electra", "albert", "convbert"].contains(&model) {
                assert_eq!(tensor_names(&moved), tensor_names(&tiny(&format!("{model}-{head}"))));
            }
        }
    }
}
