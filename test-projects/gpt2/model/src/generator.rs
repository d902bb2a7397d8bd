//! Replays a graph of tile kernels for a prompt, and then one of kernels of threads for each new token.

use crate::Result;
use crate::weights::{Linear, Norm, Weights};
use gpu::runtime::{self, Buffer, Device, Graph, Launch, Slice, Stream};
use layers::{HEAD_WIDTH, bf16, decode::OUTPUTS_PER_BLOCK, prefill::TILE_ROWS};

pub struct Generator {
    state: State,
    /// The number of rows that the last prompt was rounded up to, and the graph for that many.
    prefill: Option<(usize, Graph)>,
    step: Graph,
    /// The number of tokens in the prompt.
    prompt_length: usize,
    /// The number of tokens that the caller has, with those of the prompt.
    length: usize,
}

struct State {
    device: Device,
    kernels: gpu::Layers,
    weights: Weights,
    tokens: Buffer<u32>,
    position: Buffer<u32>,
    /// The position at which a prompt begins.
    zero: Buffer<u32>,
    /// For each layer, a row of queries, keys and values for each position.
    caches: Vec<Buffer<bf16>>,
    logits: Buffer<f32>,
}

/// What the layers pass to each other, with a row for each token.
struct Activations {
    residual: Buffer<f32>,
    /// The output of a normalisation or of attention.
    narrow: Buffer<bf16>,
    hidden: Buffer<bf16>,
}

impl Activations {
    fn new(device: &Device, elements: usize) -> runtime::Result<Self> {
        Ok(Self {
            residual: device.zeros(elements)?,
            narrow: device.zeros(elements)?,
            hidden: device.zeros(4 * elements)?,
        })
    }
}

impl Norm {
    fn argument(&self) -> gpu::Norm<'_> {
        gpu::Norm { gains: &self.gains, biases: &self.biases }
    }
}

impl Linear {
    fn of_rows<'a>(&'a self, input: &'a Slice<bf16>) -> runtime::Result<gpu::Linear<'a>> {
        let (outputs, inputs) = (self.biases.len(), self.weights.len() / self.biases.len());
        Ok(gpu::Linear {
            input: input.matrix(input.len() / inputs, inputs)?,
            weights: self.weights.matrix(outputs, inputs)?,
            biases: self.biases.matrix(1, outputs)?,
        })
    }

    fn of_vector<'a>(&'a self, input: &'a Slice<bf16>) -> gpu::Product<'a> {
        gpu::Product { input, weights: &self.weights, biases: Some(&self.biases) }
    }
}

impl State {
    /// `position` has that of the first token to embed.
    fn embed(
        &self,
        stream: &Stream,
        position: &Slice<u32>,
        residual: &mut Slice<f32>,
    ) -> runtime::Result<()> {
        let Weights { width, vocabulary, positions, .. } = self.weights;
        self.kernels.embed(
            Launch::threads(residual.len()).stream(stream),
            gpu::Text { tokens: &self.tokens, position },
            self.weights.token_embeddings.matrix(vocabulary, width)?,
            self.weights.position_embeddings.matrix(positions, width)?,
            residual,
        )
    }

    /// Reads as many tokens as `activations` has rows, and appends the one after that at the text's position. No token
    /// attends to a later one, so it does no harm that the rows go on past the prompt.
    fn prefill(&mut self, stream: &Stream, activations: &mut Activations) -> runtime::Result<()> {
        let Activations { residual, narrow, hidden } = activations;
        let (kernels, width) = (&self.kernels, self.weights.width);
        let (tiles, rows) = (kernels.on(stream), residual.len() / width);
        let row_blocks = || Launch::blocks(rows).stream(stream);
        self.embed(stream, &self.zero, residual)?;
        let by_head = [width / HEAD_WIDTH, rows, HEAD_WIDTH];
        for (layer, cache) in self.weights.layers.iter().zip(&mut self.caches) {
            kernels.normalize(
                row_blocks(),
                layer.attention_norm.argument(),
                residual,
                None,
                narrow,
            )?;
            tiles.project_rows(
                layer.into_attention.of_rows(narrow)?,
                false,
                cache.matrix_mut(rows, 3 * width)?,
            )?;
            let parts = [0, 1, 2].map(|part| cache.slice(part * width..));
            let [queries, keys, values] =
                parts.each_ref().map(|part| part.strided(by_head, [HEAD_WIDTH, 3 * width, 1]));
            let heads = gpu::Heads { queries: queries?, keys: keys?, values: values? };
            tiles.attend_rows(heads, narrow.strided_mut(by_head, [HEAD_WIDTH, width, 1])?)?;
            tiles.add_to_rows(
                layer.from_attention.of_rows(narrow)?,
                residual.matrix_mut(rows, width)?,
            )?;
            kernels.normalize(
                row_blocks(),
                layer.hidden_norm.argument(),
                residual,
                None,
                narrow,
            )?;
            tiles.project_rows(
                layer.into_hidden.of_rows(narrow)?,
                true,
                hidden.matrix_mut(rows, 4 * width)?,
            )?;
            tiles.add_to_rows(
                layer.from_hidden.of_rows(hidden)?,
                residual.matrix_mut(rows, width)?,
            )?;
        }
        let (block, norm) = (Launch::blocks(1).stream(stream), self.weights.final_norm.argument());
        kernels.normalize(block, norm, residual, Some(&self.position), narrow)?;
        self.append_token(stream, &narrow.slice(..width))
    }

    /// Reads the token at the text's position, and appends the next.
    fn decode(&mut self, stream: &Stream, activations: &mut Activations) -> runtime::Result<()> {
        let Activations { residual, narrow, hidden } = activations;
        let (kernels, width) = (&self.kernels, self.weights.width);
        let blocks = |count: usize| Launch::blocks(count).stream(stream);
        let outputs = |count: usize| blocks(count.div_ceil(OUTPUTS_PER_BLOCK));
        self.embed(stream, &self.position, residual)?;
        for (layer, cache) in self.weights.layers.iter().zip(&mut self.caches) {
            kernels.normalize(
                blocks(1),
                layer.attention_norm.argument(),
                residual,
                None,
                narrow,
            )?;
            kernels.append(
                outputs(3 * width),
                layer.into_attention.of_vector(narrow),
                &self.position,
                cache,
            )?;
            kernels.attend(blocks(width / HEAD_WIDTH), cache, &self.position, narrow)?;
            kernels.add_to(outputs(width), layer.from_attention.of_vector(narrow), residual)?;
            kernels.normalize(blocks(1), layer.hidden_norm.argument(), residual, None, narrow)?;
            kernels.activate(outputs(4 * width), layer.into_hidden.of_vector(narrow), hidden)?;
            kernels.add_to(outputs(width), layer.from_hidden.of_vector(hidden), residual)?;
        }
        kernels.normalize(blocks(1), self.weights.final_norm.argument(), residual, None, narrow)?;
        self.append_token(stream, narrow)
    }

    /// `input` is the last normalisation's output.
    fn append_token(&mut self, stream: &Stream, input: &Slice<bf16>) -> runtime::Result<()> {
        let blocks = |count: usize| Launch::blocks(count).stream(stream);
        let product = gpu::Product { input, weights: &self.weights.token_embeddings, biases: None };
        let outputs = blocks(self.logits.len().div_ceil(OUTPUTS_PER_BLOCK));
        self.kernels.score(outputs, product, &mut self.logits)?;
        self.kernels.choose(blocks(1), &self.logits, &mut self.position, &mut self.tokens)
    }
}

impl Generator {
    /// `weights` must be on `device`.
    pub fn new(device: &Device, weights: Weights) -> Result<Self> {
        let cache = |_| device.zeros(weights.positions * 3 * weights.width);
        let mut activations = Activations::new(device, weights.width)?;
        let mut state = State {
            device: device.clone(),
            kernels: gpu::Layers::load(device)?,
            tokens: device.zeros(weights.positions + 1)?,
            position: device.zeros(1)?,
            zero: device.zeros(1)?,
            caches: weights.layers.iter().map(cache).collect::<runtime::Result<_>>()?,
            logits: device.zeros(weights.vocabulary)?,
            weights,
        };
        let step = device.record(|stream| state.decode(stream, &mut activations))?;
        Ok(Self { state, prefill: None, step, prompt_length: 0, length: 0 })
    }

    /// Begins a new text.
    pub fn start(&mut self, prompt: &[u32]) -> Result<()> {
        let (state, length) = (&mut self.state, prompt.len());
        let Weights { vocabulary, positions, .. } = state.weights;
        if !(1..=positions).contains(&length) {
            return Err(format!(
                "the prompt has {length} tokens, and must have from 1 to {positions}"
            )
            .into());
        }
        if let Some(token) = prompt.iter().find(|&&token| token as usize >= vocabulary) {
            return Err(format!(
                "the prompt has the token {token}, but the model knows only {vocabulary}"
            )
            .into());
        }
        state.tokens.slice_mut(..length).write(prompt)?;
        state.position.write(&[length as u32 - 1])?;
        let rows = length.next_multiple_of(TILE_ROWS).min(positions);
        // If the last prompt's graph is dropped, its activations go to the device's pool, which supplies the new ones.
        let prefill = match self.prefill.take().filter(|(known, _)| *known == rows) {
            Some((_, graph)) => graph,
            None => {
                let device = state.device.clone();
                let mut activations = Activations::new(&device, rows * state.weights.width)?;
                device.record(|stream| state.prefill(stream, &mut activations))?
            }
        };
        self.prefill.insert((rows, prefill)).1.run()?;
        (self.prompt_length, self.length) = (length, length);
        Ok(())
    }

    /// Appends the likeliest token. There is none before a prompt, or once the model has read as many as it can.
    pub fn next_token(&mut self) -> Result<Option<u32>> {
        if !(1..=self.state.weights.positions).contains(&self.length) {
            return Ok(None);
        }
        if self.length > self.prompt_length {
            self.step.run()?;
        }
        self.length += 1;
        Ok(self.state.tokens.slice(self.length - 1..self.length).to_vec()?.pop())
    }

    /// The logits from which the last token was chosen.
    pub fn logits(&self) -> Result<Vec<f32>> {
        Ok(self.state.logits.to_vec()?)
    }
}
