//! How the manifest spells the types of `dcompute-abi`, which cannot depend on serde.

use dcompute_abi::image::{Channel, ImageType};
use dcompute_abi::record::ParameterKind;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(remote = "ParameterKind", rename_all = "kebab-case")]
pub enum Kind {
    Value,
    Slice,
    Global,
    Atomics,
    Item,
    ItemMut,
    Pointer,
    Constant,
    Shared,
    Texture,
    Surface,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Channel", rename_all = "kebab-case")]
enum ChannelName {
    U8,
    Unorm8,
    U32,
    I32,
    F32,
}

#[derive(Serialize, Deserialize)]
struct Image {
    dimensions: u8,
    #[serde(with = "ChannelName")]
    channel: Channel,
    channels: u8,
}

pub fn write_image<S: Serializer>(image: &Option<ImageType>, to: S) -> Result<S::Ok, S::Error> {
    image
        .map(|ImageType { dimensions, channel, channels }| Image { dimensions, channel, channels })
        .serialize(to)
}

pub fn read_image<'a, D: Deserializer<'a>>(from: D) -> Result<Option<ImageType>, D::Error> {
    let image = Option::deserialize(from)?;
    Ok(image.map(|Image { dimensions, channel, channels }| ImageType {
        dimensions,
        channel,
        channels,
    }))
}
