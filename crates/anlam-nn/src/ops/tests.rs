//! Every fused op against its plain form, in values and in gradients.

use super::*;
use crate::{Backend, Builder, Gradients, Init, Matrix, Pass, Precision, Spans, Weight};

/// Long enough for several blocks of attention, with a sequence of one row.
fn spans() -> Spans {
    Spans::from_lengths([5, 1, 70, 18])
}

/// A model of one op. Its inputs are weights too, so that their gradients can be read.
type Model = Box<dyn Fn(&mut Pass, Vec<Matrix>) -> Result<Matrix>>;

fn run(
    backend: &Backend,
    widths: &[usize],
    build: &impl Fn(&mut Builder) -> Model,
) -> Vec<(String, Vec<f32>)> {
    let (mut builder, rows) = (Builder::fresh(7), spans().rows());
    let input = |(index, &width)| {
        builder.weight(&format!("input {index}"), &[rows, width], Init::Random(1.0)).unwrap()
    };
    let inputs: Vec<Weight> = widths.iter().enumerate().map(input).collect();
    let model = build(&mut builder);
    let mut pass = Pass::training(backend, 3);
    let inputs =
        inputs.iter().map(|input| look_up(&mut pass, input, Bags::picking(0..rows)).unwrap()).collect();
    let output = model(&mut pass, inputs).unwrap();
    let uneven: Vec<f32> =
        (0..output.rows() * output.columns()).map(|place| (place as f32 * 1.7).cos()).collect();
    let loss = multiply(&mut pass, output.clone(), &Matrix::new(uneven, output.columns())).unwrap();
    let mut gradients = Gradients::default();
    pass.backward(&loss, &mut gradients).unwrap();
    let gradient = |weight: &Weight| {
        (
            weight.name().to_owned(),
            gradients.to_vec(weight).unwrap().unwrap_or_else(|| panic!("{}", weight.name())),
        )
    };
    let learning = builder.weights().iter().filter(|weight| weight.learns());
    learning.map(gradient).chain([("output".to_owned(), output.to_floats().unwrap().to_vec())]).collect()
}

fn check(widths: &[usize], build: impl Fn(&mut Builder) -> Model) {
    let expected = run(&Backend::plain().unwrap(), widths, &build);
    for (precision, allowed) in
        [(Precision::F32, 1e-4), (Precision::Bf16, 0.02), (Precision::Mixed, 0.04), (Precision::Int8, 0.04)]
    {
        for ((name, found), (_, expected)) in
            run(&Backend::Fused(precision), widths, &build).iter().zip(&expected)
        {
            assert_eq!(found.len(), expected.len(), "{name}");
            let errors: Vec<f32> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
            let error = anlam_kernels::norm(&errors) / anlam_kernels::norm(expected);
            assert!(error < allowed, "{name} in {precision:?} is off by {error}");
        }
    }
}

#[test]
fn linear_with_frozen_parts_and_lora() {
    for (learns, dropout) in [(true, 0.0), (false, 0.0), (false, 0.3)] {
        check(&[40], |builder| {
            let mut parts = [("a", 70, true), ("b", 9, false)]
                .map(|(name, outputs, bias)| Projection::new(builder, name, [40, outputs], bias).unwrap());
            parts.iter().for_each(|part| part.weight.set_learns(learns));
            let mut weight =
                |name, shape: [usize; 2]| builder.weight(name, &shape, Init::Random(0.3)).unwrap();
            parts[0].lora =
                Some(Lora { down: weight("down", [4, 40]), up: weight("up", [70, 4]), scale: 2.0, dropout });
            let linear = Linear::joining(parts.into());
            Box::new(move |pass, inputs| linear.forward(pass, &inputs[0]))
        });
    }
}

#[test]
fn linear_over_sequences() {
    check(&[40], |builder| {
        let projection = Projection::new(builder, "frozen", [40, 70], true).unwrap();
        projection.weight.set_learns(false);
        let (linear, spans) = (Linear::joining(vec![projection]), Spans::from_lengths([5, 1, 2, 3, 0, 83]));
        Box::new(move |pass, inputs| linear.forward_sequences(pass, &inputs[0], &spans))
    });
}

#[test]
fn activations_and_dropout() {
    use Activation::*;
    for activation in [Gelu, GeluTanh, Relu, Silu, Tanh] {
        check(&[19], |_| {
            Box::new(move |pass, mut inputs| {
                let x = activation.apply(pass, inputs.remove(0))?;
                dropout(pass, x, 0.2)
            })
        });
    }
}

#[test]
fn dropout_keeps_the_mean_and_rests_in_inference() {
    let (backend, ones) = (Backend::Fused(Precision::F32), Matrix::new(vec![1.0; 100_000], 100));
    let dropped = dropout(&mut Pass::training(&backend, 1), ones.clone(), 0.25).unwrap();
    let zeros = dropped.values().iter().filter(|&&value| value == 0.0).count();
    assert!((24_400..25_600).contains(&zeros) && dropped.values().contains(&(1.0 / 0.75)));
    assert_eq!(dropout(&mut Pass::inference(&backend), ones.clone(), 0.25).unwrap().values(), ones.values());
}

#[test]
fn layer_norm() {
    for has_shift in [true, false] {
        check(&[37], |builder| {
            builder.weight("norm.weight", &[37], Init::Random(1.0)).unwrap();
            let norm = LayerNorm::new(builder, "norm", 37, 1e-5, has_shift).unwrap();
            Box::new(move |pass, mut inputs| norm.forward(pass, inputs.remove(0)))
        });
    }
}

#[test]
fn arithmetic_with_an_input_used_twice() {
    check(&[6, 6, 5], |_| {
        Box::new(|pass, inputs| {
            let sum = add(pass, inputs[0].clone(), &inputs[1])?;
            let product = multiply(pass, sum, &inputs[0])?;
            let joined = join(pass, &[product, inputs[2].clone()])?;
            let cut = columns(pass, &joined, 2..10)?;
            largest(pass, &cut, &spans())?.reshaped(16)
        })
    });
}

#[test]
fn bags_of_rows_and_of_tables() {
    check(&[7], |builder| {
        let table = builder.table("table", [100, 7], Init::Random(1.0)).unwrap();
        Box::new(move |pass, inputs| {
            let mut bags = Bags::picking([3, 3, 90]);
            bags.push([], 1.0);
            bags.push([1, 2, 2], 0.5);
            bags.push_mean(10..40);
            let looked_up = look_up(pass, &table, bags.clone())?;
            let combined = combine(pass, &inputs[0], bags)?;
            multiply(pass, looked_up, &combined)
        })
    });
}

#[test]
fn self_attention_with_reach_rotation_and_dropout() {
    for (reach, dropout) in [(None, 0.0), (Some(3), 0.0), (Some(20), 0.2)] {
        let attention = Attention { heads: 3, head_dim: 10, reach, dropout };
        check(&[90], |_| {
            Box::new(move |pass, mut inputs| {
                let x = rotate(pass, inputs.remove(0), &spans(), attention, 100.0)?;
                attention.forward(pass, (&x, &spans()), (&x, &spans()))
            })
        });
    }
}

#[test]
fn attention_to_other_sequences() {
    let attention = Attention { heads: 2, head_dim: 8, reach: None, dropout: 0.1 };
    check(&[16, 32], |_| {
        Box::new(move |pass, inputs| {
            attention.forward(
                pass,
                (&inputs[0], &spans()),
                (&inputs[1], &Spans::from_lengths([30, 20, 4, 40])),
            )
        })
    });
}

#[test]
fn convolutions() {
    check(&[12, 15], |builder| {
        let kernels = builder.weight("kernels", &[12, 1, 5], Init::Random(1.0)).unwrap();
        Box::new(move |pass, mut inputs| {
            let x = convolve_channels(pass, &inputs[0], &spans(), &kernels)?;
            convolve_heads(pass, &x, &spans(), inputs.remove(1), 5)
        })
    });
}

#[test]
fn lstm() {
    for directions in [1, 2] {
        check(&[11], |builder| {
            let lstm = Lstm::new(builder, "lstm", [11, 21], directions).unwrap();
            Box::new(move |pass, inputs| lstm.forward(pass, &inputs[0], &spans()))
        });
    }
}

#[test]
fn an_lstm_goes_on_step_by_step() {
    for backend in [Backend::Fused(Precision::F32), Backend::plain().unwrap()] {
        let lstm = Lstm::new(&mut Builder::fresh(1), "lstm", [2, 5], 1).unwrap();
        let (pass, x) = (&mut Pass::inference(&backend), vec![0.5, -1.0, 2.0, 0.1, -0.7, 0.3]);
        let whole = lstm.forward(pass, &Matrix::new(x.clone(), 2), &Spans::from_lengths([3])).unwrap();
        let last =
            x.chunks(2).fold(None, |state, row| lstm.step(pass, &Matrix::new(row.to_vec(), 2), state).ok());
        let (last, whole) = (last.unwrap().hidden.to_floats().unwrap(), whole.to_floats().unwrap());
        assert!(last.iter().zip(&whole[10..]).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}

#[test]
fn cross_entropy_of_rows_and_of_ragged_choices() {
    for smoothing in [0.0, 0.1] {
        check(&[20], |_| {
            Box::new(move |pass, inputs| {
                let ragged = Choice { scores: 45..48, answer: 2, weight: 0.3 };
                cross_entropy(
                    pass,
                    &inputs[0],
                    &[Choice::row(&inputs[0], 0, 7), ragged, Choice::row(&inputs[0], 9, 0)],
                    smoothing,
                )
            })
        });
    }
}

#[test]
fn projected_lstm() {
    for is_backward in [false, true] {
        check(&[11], |builder| {
            let lstm = Lstm::projected(builder, "lstm", [11, 21], [3.0; 2], is_backward).unwrap();
            Box::new(move |pass, inputs| lstm.forward(pass, &inputs[0], &spans()))
        });
    }
}

/// Only in f32: a rounded number that falls on the other side of a bound has another gradient altogether.
#[test]
fn clipped_cells_and_states_pass_no_gradient() {
    let build = |builder: &mut Builder| -> Model {
        let lstm = Lstm::projected(builder, "lstm", [11, 21], [0.3, 0.08], false).unwrap();
        Box::new(move |pass, inputs| lstm.forward(pass, &inputs[0], &spans()))
    };
    let [found, expected] = [Backend::Fused(Precision::F32), Backend::plain().unwrap()]
        .map(|backend| run(&backend, &[11], &build));
    assert!(found.last().unwrap().1.contains(&0.08));
    for ((name, found), (_, expected)) in found.iter().zip(&expected) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{name}");
    }
}

#[test]
fn highway_gates() {
    check(&[19, 38], |_| Box::new(|pass, inputs| highway(pass, &inputs[0], inputs[1].clone())));
}

#[test]
fn scores_of_candidates() {
    check(&[19, 19, 1], |_| {
        Box::new(|pass, inputs| {
            let x = combine(pass, &inputs[0], Bags::picking(3..40))?;
            score_candidates(pass, &x, &inputs[1], &inputs[2])
        })
    });
}

#[test]
fn a_mix_of_layers() {
    check(&[57], |builder| {
        builder.weight("mix", &[3], Init::Random(1.0)).unwrap();
        let mix = LayerMix::new(builder, "mix", 3).unwrap();
        Box::new(move |pass, inputs| mix.forward(pass, &inputs[0]))
    });
}
