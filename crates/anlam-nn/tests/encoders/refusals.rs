//! Folders that must not open.

use super::*;

#[test]
fn an_adapter_without_its_head_or_on_another_base_is_refused() {
    let folder = copy_of("electra-sequence");
    let path = folder.path().join("adapter_model.safetensors");
    let bytes = fs::read(&path).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensors();
    fs::write(
        path,
        safetensors::serialize(tensors.into_iter().filter(|(name, _)| !name.contains("out_proj")), None)
            .unwrap(),
    )
    .unwrap();
    let adapter = Adapter::open(folder.path()).unwrap();
    let message = failure(open(&tiny("electra"), Purpose::Texts, Some(&adapter), &EXACT));
    assert!(
        message.contains("adapter_model.safetensors: the tensor classifier.out_proj.weight is missing"),
        "{message}"
    );
    for base in ["convbert", "distilbert"] {
        assert!(
            failure(open(&tiny(base), Purpose::States, Some(&adapter), &EXACT)).contains("query.lora_"),
            "{base}"
        );
    }
}

#[test]
fn a_mismatched_or_cut_checkpoint_names_the_tensor() {
    for (setting, value, tensor) in [
        ("intermediate_size", 25, "intermediate.dense.weight has the shape [24, 16]"),
        ("num_hidden_layers", 3, "layer.2.attention.self.query.weight is missing"),
    ] {
        let folder = copy_of("electra");
        change_setting(&folder.path().join("config.json"), setting, json!(value));
        assert!(failure(open(folder.path(), Purpose::States, None, &EXACT)).contains(tensor));
    }
    for (model, file) in
        [("electra", "model.safetensors"), ("roberta", "pytorch_model.bin"), ("bert", "pytorch_model.bin")]
    {
        let (folder, bytes) = (copy_of(model), fs::read(tiny(model).join(file)).unwrap());
        for length in (0..bytes.len()).step_by(bytes.len() / 40).chain([bytes.len() - 30]) {
            fs::write(folder.path().join(file), &bytes[..length]).unwrap();
            let message = failure(open(folder.path(), Purpose::States, None, &EXACT));
            assert!(message.contains("cut short"), "{model} {length}: {message}");
            assert!(
                model != "electra" || length < bytes.len() / 2 || message.contains("the tensor "),
                "{message}"
            );
        }
    }
}

#[test]
fn unsupported_options_are_refused_by_name() {
    let config = [
        ("position_embedding_type", json!("relative_key")),
        ("is_decoder", json!(true)),
        ("hidden_act", json!("mish")),
        ("model_type", json!("gpt2")),
        ("num_groups", json!(2)),
    ];
    for (name, value) in config {
        let folder = copy_of("convbert");
        change_setting(&folder.path().join("config.json"), name, value);
        assert!(failure(open(folder.path(), Purpose::States, None, &EXACT)).contains(&format!("{name} = ")));
    }
    for (name, value) in [
        ("use_dora", json!(true)),
        ("bias", json!("all")),
        ("init_lora_weights", json!("pissa")),
        ("added_next_year", json!([1])),
    ] {
        let folder = copy_of("electra-token");
        change_setting(&folder.path().join("adapter_config.json"), name, value);
        assert!(failure(Adapter::open(folder.path())).contains(&format!("{name} = ")));
    }
}
