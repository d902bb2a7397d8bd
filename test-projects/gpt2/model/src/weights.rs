//! Reads the tensors of a GPT-2 model, checks their shapes, and uploads them.

use crate::Result;
use gpu::runtime::{Buffer, Device};
use layers::{HEAD_WIDTH, MOST_POSITIONS, bf16};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

pub struct Weights {
    /// The number of values that stand for a token between layers.
    pub(crate) width: usize,
    pub(crate) vocabulary: usize,
    pub(crate) positions: usize,
    /// A row for each token. It gives the logits too.
    pub(crate) token_embeddings: Buffer<bf16>,
    pub(crate) position_embeddings: Buffer<f32>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) final_norm: Norm,
}

pub(crate) struct Layer {
    pub attention_norm: Norm,
    /// To queries, keys and values.
    pub into_attention: Linear,
    pub from_attention: Linear,
    pub hidden_norm: Norm,
    pub into_hidden: Linear,
    pub from_hidden: Linear,
}

pub(crate) struct Norm {
    pub gains: Buffer<f32>,
    pub biases: Buffer<f32>,
}

pub(crate) struct Linear {
    /// A row for each output.
    pub weights: Buffer<bf16>,
    pub biases: Buffer<f32>,
}

struct Reader<'a> {
    device: &'a Device,
    tensors: SafeTensors<'a>,
}

impl Reader<'_> {
    /// Files with a language-model head, such as distilgpt2's, have a prefix in each name.
    fn find(&self, name: &str) -> Result<TensorView<'_>> {
        let tensor = self
            .tensors
            .tensor(&format!("transformer.{name}"))
            .or_else(|_| self.tensors.tensor(name));
        Ok(tensor.map_err(|_| format!("the model has no tensor `{name}`"))?)
    }

    fn sides(&self, name: &str) -> Result<[usize; 2]> {
        Ok(self.find(name)?.shape().try_into().map_err(|_| format!("`{name}` is no matrix"))?)
    }

    fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.find(name)?;
        match (tensor.dtype(), tensor.shape()) {
            (Dtype::F32, found) if found == shape => {
                Ok(bytemuck::pod_collect_to_vec(tensor.data()))
            }
            (kind, found) => {
                Err(format!("`{name}` must be F32 of {shape:?}, but is {kind:?} of {found:?}")
                    .into())
            }
        }
    }

    fn upload(&self, name: &str, shape: &[usize]) -> Result<Buffer<f32>> {
        Ok(self.device.upload(&self.values(name, shape)?)?)
    }

    fn norm(&self, name: &str, width: usize) -> Result<Norm> {
        Ok(Norm {
            gains: self.upload(&format!("{name}.weight"), &[width])?,
            biases: self.upload(&format!("{name}.bias"), &[width])?,
        })
    }

    /// The file has a row for each input, so this transposes.
    fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear> {
        let values = &self.values(&format!("{name}.weight"), &[inputs, outputs])?;
        let row = |output| values[output..].iter().step_by(outputs).copied().map(bf16::from_f32);
        Ok(Linear {
            weights: self.device.upload(&Vec::from_iter((0..outputs).flat_map(row)))?,
            biases: self.upload(&format!("{name}.bias"), &[outputs])?,
        })
    }

    fn layer(&self, index: usize, width: usize) -> Result<Layer> {
        Ok(Layer {
            attention_norm: self.norm(&format!("h.{index}.ln_1"), width)?,
            into_attention: self.linear(&format!("h.{index}.attn.c_attn"), width, 3 * width)?,
            from_attention: self.linear(&format!("h.{index}.attn.c_proj"), width, width)?,
            hidden_norm: self.norm(&format!("h.{index}.ln_2"), width)?,
            into_hidden: self.linear(&format!("h.{index}.mlp.c_fc"), width, 4 * width)?,
            from_hidden: self.linear(&format!("h.{index}.mlp.c_proj"), 4 * width, width)?,
        })
    }
}

impl Weights {
    /// `file` is the contents of a `model.safetensors` with the tensors of GPT-2, in any of its sizes.
    pub fn upload(device: &Device, file: &[u8]) -> Result<Self> {
        let tensors = SafeTensors::deserialize(file)
            .map_err(|error| format!("it is no whole safetensors file ({error})"))?;
        let reader = Reader { device, tensors };
        let ([vocabulary, width], [positions, _]) =
            (reader.sides("wte.weight")?, reader.sides("wpe.weight")?);
        if width == 0 || width % HEAD_WIDTH != 0 || positions > MOST_POSITIONS {
            return Err(format!(
                "its width of {width} must be a multiple of {HEAD_WIDTH}, and its {positions} positions at most {MOST_POSITIONS}"
            )
            .into());
        }
        let layers =
            (0..).take_while(|index| reader.find(&format!("h.{index}.ln_1.weight")).is_ok());
        let embeddings =
            reader.values("wte.weight", &[vocabulary, width])?.into_iter().map(bf16::from_f32);
        Ok(Self {
            width,
            vocabulary,
            positions,
            token_embeddings: device.upload(&Vec::from_iter(embeddings))?,
            position_embeddings: reader.upload("wpe.weight", &[positions, width])?,
            layers: layers.map(|index| reader.layer(index, width)).collect::<Result<_>>()?,
            final_norm: reader.norm("ln_f", width)?,
        })
    }
}
