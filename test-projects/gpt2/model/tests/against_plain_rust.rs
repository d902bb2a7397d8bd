use gpu::runtime::Device;
use layers::bf16;
use model::{Generator, Result, Weights};
use safetensors::{Dtype, tensor::TensorView};
use std::collections::BTreeMap;

const WIDTH: usize = 128;
const VOCABULARY: usize = 43;
const POSITIONS: usize = 72;
const LAYERS: usize = 2;

/// The shape and the values of each tensor.
struct Model(BTreeMap<String, (Vec<usize>, Vec<f32>)>);

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Model {
    /// Its values are exact in `bf16`.
    fn random(random: &mut fastrand::Rng) -> Self {
        let mut tensors = BTreeMap::new();
        let mut add = |name: String, shape: &[usize], mean: f32, spread: f32| {
            let value = |_| bf16::from_f32(mean + spread * (2.0 * random.f32() - 1.0)).to_f32();
            tensors.insert(
                name,
                (shape.to_vec(), Vec::from_iter((0..shape.iter().product()).map(value))),
            );
        };
        add("wte.weight".into(), &[VOCABULARY, WIDTH], 0.0, 0.2);
        add("wpe.weight".into(), &[POSITIONS, WIDTH], 0.0, 0.2);
        let norms =
            (0..LAYERS).flat_map(|layer| [format!("h.{layer}.ln_1"), format!("h.{layer}.ln_2")]);
        for name in norms.chain(["ln_f".into()]) {
            add(format!("{name}.weight"), &[WIDTH], 1.0, 0.5);
            add(format!("{name}.bias"), &[WIDTH], 0.0, 0.2);
        }
        for layer in 0..LAYERS {
            for (name, inputs, outputs) in [
                ("attn.c_attn", 1, 3),
                ("attn.c_proj", 1, 1),
                ("mlp.c_fc", 1, 4),
                ("mlp.c_proj", 4, 1),
            ] {
                add(
                    format!("h.{layer}.{name}.weight"),
                    &[inputs * WIDTH, outputs * WIDTH],
                    0.0,
                    0.2 / inputs as f32,
                );
                add(format!("h.{layer}.{name}.bias"), &[outputs * WIDTH], 0.0, 0.2);
            }
        }
        Self(tensors)
    }

    fn file(&self) -> Vec<u8> {
        let views = self.0.iter().map(|(name, (shape, values))| {
            (
                name,
                TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values)).unwrap(),
            )
        });
        safetensors::serialize(views, &None).unwrap()
    }

    fn weights_and_biases(&self, name: &str) -> [&[f32]; 2] {
        ["weight", "bias"].map(|part| &self.0[&format!("{name}.{part}")].1[..])
    }

    fn normalize(&self, name: &str, x: &[f32]) -> Vec<f32> {
        let ([gains, biases], mean) =
            (self.weights_and_biases(name), x.iter().sum::<f32>() / WIDTH as f32);
        let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / WIDTH as f32;
        (0..WIDTH)
            .map(|i| (x[i] - mean) / (variance + 1e-5).sqrt() * gains[i] + biases[i])
            .collect()
    }

    fn project(&self, name: &str, x: &[f32]) -> Vec<f32> {
        let [weights, biases] = self.weights_and_biases(name);
        let mut sums = biases.to_vec();
        for (x, row) in x.iter().zip(weights.chunks(biases.len())) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += x * weight);
        }
        sums
    }

    /// The logits that follow each of the tokens, computed in `f32`.
    fn logits(&self, tokens: &[u32]) -> Vec<Vec<f32>> {
        let add = |a: &[f32], b: &[f32]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a + b));
        let [of_tokens, of_positions] =
            ["wte.weight", "wpe.weight"].map(|name| self.0[name].1.as_chunks::<WIDTH>().0);
        let mut caches = vec![Vec::new(); LAYERS];
        let read = |(position, &token): (usize, &u32)| {
            let mut x = add(&of_tokens[token as usize], &of_positions[position]);
            for (layer, cache) in caches.iter_mut().enumerate() {
                let name = |part| format!("h.{layer}.{part}");
                cache.push(self.project(&name("attn.c_attn"), &self.normalize(&name("ln_1"), &x)));
                x = add(&x, &self.project(&name("attn.c_proj"), &attend(cache)));
                let mut hidden =
                    self.project(&name("mlp.c_fc"), &self.normalize(&name("ln_2"), &x));
                for x in &mut hidden {
                    *x *= 0.5
                        + 0.5
                            * (std::f32::consts::FRAC_2_PI.sqrt() * (*x + 0.044715 * x.powi(3)))
                                .tanh();
                }
                x = add(&x, &self.project(&name("mlp.c_proj"), &hidden));
            }
            let x = self.normalize("ln_f", &x);
            of_tokens.iter().map(|row| dot(row, &x)).collect()
        };
        tokens.iter().enumerate().map(read).collect()
    }
}

/// Attention for the last of the rows of queries, keys and values.
fn attend(rows: &[Vec<f32>]) -> Vec<f32> {
    let head = |start: usize| {
        let query = &rows[rows.len() - 1][start..start + 64];
        let weights =
            Vec::from_iter(rows.iter().map(|row| (dot(query, &row[WIDTH + start..]) / 8.0).exp()));
        (start..start + 64).map(move |column| {
            let values = Vec::from_iter(rows.iter().map(|row| row[2 * WIDTH + column]));
            dot(&weights, &values) / weights.iter().sum::<f32>()
        })
    };
    (0..WIDTH).step_by(64).flat_map(head).collect()
}

#[test]
fn a_random_model_gives_the_logits_of_plain_rust() -> Result<()> {
    let (device, mut random) = (Device::best()?, fastrand::Rng::with_seed(1));
    let model = Model::random(&mut random);
    let mut generator = Generator::new(&device, Weights::upload(&device, &model.file())?)?;
    // The first prompt takes two tiles, and its text reaches the last position. The second fills one row of a tile, and the third reuses its graph.
    for (length, new_tokens) in [(70, 3), (1, 4), (5, 4)] {
        let mut text = Vec::from_iter((0..length).map(|_| random.u32(..VOCABULARY as u32)));
        generator.start(&text)?;
        let mut found = Vec::new();
        while found.len() < 4
            && let Some(token) = generator.next_token()?
        {
            let logits = generator.logits()?;
            assert!(logits.iter().all(|&logit| logit <= logits[token as usize]));
            found.push(logits);
            text.push(token);
        }
        assert_eq!(found.len(), new_tokens);
        let expected = model.logits(&text[..text.len() - 1]);
        for (found, expected) in found.concat().into_iter().zip(expected[length - 1..].concat()) {
            // Logits are about 1.5 in size, and each activation is rounded to 8 bits.
            assert!((found - expected).abs() < 0.05, "{found} is not {expected}");
        }
    }
    Ok(())
}

#[test]
fn bad_files_and_prompts_are_refused() -> Result<()> {
    let (device, mut model) = (Device::best()?, Model::random(&mut fastrand::Rng::with_seed(2)));
    let mut generator = Generator::new(&device, Weights::upload(&device, &model.file())?)?;
    let mut refusal = |prompt: &[u32]| generator.start(prompt).unwrap_err().to_string();
    assert_eq!(refusal(&[]), "the prompt has 0 tokens, and must have from 1 to 72");
    assert_eq!(refusal(&[0; 73]), "the prompt has 73 tokens, and must have from 1 to 72");
    assert_eq!(refusal(&[1, 43]), "the prompt has the token 43, but the model knows only 43");

    let refusal = |file: &[u8]| Weights::upload(&device, file).err().unwrap().to_string();
    assert!(refusal(&model.file()[..100_000]).starts_with("it is no whole safetensors file"));
    model.0.insert("ln_f.bias".into(), (vec![1], vec![0.0]));
    assert_eq!(refusal(&model.file()), "`ln_f.bias` must be F32 of [128], but is F32 of [1]");
    model.0.remove("wpe.weight");
    assert_eq!(refusal(&model.file()), "the model has no tensor `wpe.weight`");
    Ok(())
}
