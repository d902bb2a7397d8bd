//! GPT-2 on a device: its weights, and greedy generation of text.

mod generator;
mod weights;

pub use generator::Generator;
pub use weights::Weights;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
