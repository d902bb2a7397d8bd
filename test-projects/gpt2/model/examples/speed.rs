//! Times a prompt and the tokens after it beside PyTorch with CUDA graphs. It needs a `python3` with PyTorch and
//! safetensors. The weights are random, in the shapes of distilgpt2.

use gpu::runtime::Device;
use model::{Generator, Result, Weights};
use std::{fs, process::Command, time::Instant};

const PROMPT_TOKENS: u32 = 128;
const NEW_TOKENS: u32 = 32;
const ROUNDS: usize = 7;

/// The seconds until the first new token, the seconds of each later one, and the greatest logit of the first.
fn round(generator: &mut Generator) -> Result<[f64; 3]> {
    let start = Instant::now();
    generator.start(&Vec::from_iter(0..PROMPT_TOKENS))?;
    generator.next_token()?;
    let prefill = start.elapsed();
    let (peak, start) = (generator.logits()?.into_iter().fold(f32::MIN, f32::max), Instant::now());
    (0..NEW_TOKENS).try_for_each(|_| generator.next_token().map(drop))?;
    Ok([prefill.as_secs_f64(), (start.elapsed() / NEW_TOKENS).as_secs_f64(), peak.into()])
}

fn main() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("speed.py")]).arg(file.path());
    python.args([PROMPT_TOKENS, NEW_TOKENS, ROUNDS as u32].map(|number| number.to_string()));
    let output = python.output().map_err(|error| format!("cannot run python3: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let printed = String::from_utf8(output.stdout)?;
    let theirs =
        printed.split_whitespace().map(|it| Ok(it.parse()?)).collect::<Result<Vec<f64>>>()?;

    let device = Device::best()?;
    let mut generator =
        Generator::new(&device, Weights::upload(&device, &fs::read(file.path())?)?)?;
    let rounds = (0..=ROUNDS).map(|_| round(&mut generator)).collect::<Result<Vec<_>>>()?;
    // The first round compiles.
    let [prefill, decoding, peak] = [0, 1, 2].map(|index| {
        let mut values = Vec::from_iter(rounds[1..].iter().map(|round| round[index]));
        *values.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    });
    if !(0.0..0.1).contains(&(peak - theirs[2]).abs()) {
        return Err(format!("our greatest logit is {peak}, and PyTorch's is {}", theirs[2]).into());
    }
    println!("{}\n\n| Job | PyTorch | Our time over that |\n| --- | --- | --- |", device.name());
    for (name, ours, theirs) in
        [("Prefill", prefill, theirs[0]), ("Each token", decoding, theirs[1])]
    {
        println!("| {name} | {:.3} ms | {:.2} |", 1e3 * theirs, ours / theirs);
    }
    Ok(())
}
