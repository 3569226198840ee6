//! Both trainers, in the fused form of their ops and in the plain one.

use anlam_io::{Checkpoint, Destination, Leftovers};

use super::*;
use crate::encoder::Encoder;
use crate::encoder::elmo::{ElmoOptions, ElmoTraining};
use crate::{Backend, Precision};

fn losses(backend: &Backend) -> [Vec<f64>; 2] {
    let (folder, run) = (tempfile::tempdir().unwrap(), &Run::default());
    let text = folder.path().join("text.txt");
    std::fs::write(&text, "Kedi balık yedi.\nAyı bal yer ve uyur.\n".repeat(30)).unwrap();
    let inputs = Inputs::resolve(&[text]).unwrap();
    let corpus = Corpus { inputs: &inputs, options: &InputOptions::default() };
    let output = Destination::file(&folder.path().join("model"), inputs.paths()).unwrap();
    let checkpoint = &mut Checkpoint::beside(&output, &[], Leftovers::default(), run).unwrap();
    let (steps, batch, rate) = (Some(8), Some(48), Some(0.01));
    let options = &PretrainingOptions { steps, epochs: None, batch, rate, check_every: 8, seed: 1 };

    let blueprint = Blueprint { layers: 2, hidden: 16, length: 12, ..Preset::Tiny.into() };
    let encoder =
        &Encoder::fresh(&blueprint, &Bpe::train(corpus, 400, false, &[], run).unwrap(), 1, folder.path())
            .unwrap();
    let masked = MaskedTraining { encoder, corpus, length: None, options, backend }.run(checkpoint, run);
    let size =
        &ElmoOptions { preset: Preset::Tiny, cells: Some(8), projection: Some(8), ..ElmoOptions::default() };
    let (_, elmo) = ElmoTraining { corpus, size, options, backend }.run(checkpoint, run).unwrap();
    [masked.unwrap().history, elmo.history]
}

#[test]
fn both_forms_learn_alike() {
    let one_worker = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [fused, plain] = [Backend::Fused(Precision::F32), Backend::plain().unwrap()]
        .map(|backend| one_worker.install(|| losses(&backend)));
    for (fused, plain) in fused.iter().zip(&plain) {
        let gain = (fused[0] - fused[1]).abs();
        assert!(gain > 0.005 && (fused[0] - plain[0]).abs() < 1e-3, "{fused:?} {plain:?}");
        assert!((fused[1] - plain[1]).abs() < 0.2 * gain, "{fused:?} {plain:?}");
    }
}
