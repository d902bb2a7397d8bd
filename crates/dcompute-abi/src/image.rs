//! What textures and surfaces hold, and how they are sampled.

/// The number type of a texel's channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// `u8`
    U8,
    /// A byte that samples as a float from 0 to 1.
    Unorm8,
    /// `u32`
    U32,
    /// `i32`
    I32,
    /// `f32`
    F32,
}

impl Channel {
    const ALL: [Self; 5] = [Self::U8, Self::Unorm8, Self::U32, Self::I32, Self::F32];

    /// Its size in memory.
    pub const fn bytes(self) -> usize {
        if matches!(self, Self::U8 | Self::Unorm8) { 1 } else { 4 }
    }

    /// Whether sampling gives a float, and so can filter.
    pub const fn samples_as_float(self) -> bool {
        matches!(self, Self::Unorm8 | Self::F32)
    }
}

/// The type of a texture or a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    /// 1, 2 or 3.
    pub dimensions: u8,
    /// The type of each channel.
    pub channel: Channel,
    /// 1 or 4.
    pub channels: u8,
}

impl ImageType {
    /// The size of a texel in memory.
    pub const fn texel_bytes(self) -> usize {
        self.channel.bytes() * self.channels as usize
    }

    /// Its form in bitcode. It is never zero.
    pub const fn pack(self) -> u32 {
        u32::from_le_bytes([self.dimensions, self.channel as u8, self.channels, 0])
    }

    /// The inverse of [`Self::pack`].
    pub fn unpack(packed: u32) -> Option<Self> {
        let [dimensions @ 1..=3, channel, channels, 0] = packed.to_le_bytes() else { return None };
        Some(Self { dimensions, channel: *Channel::ALL.get(usize::from(channel))?, channels })
    }
}

/// The bits that each axis of an image's size takes in a kernel's argument.
const AXIS_BITS: usize = 21;

/// The most texels along an axis on any device.
pub const MAX_AXIS: usize = (1 << AXIS_BITS) - 1;

/// An image's size, as a kernel's argument holds it.
pub const fn pack_size([width, height, depth]: [usize; 3]) -> usize {
    width | height << AXIS_BITS | depth << (2 * AXIS_BITS)
}

/// One axis of what [`pack_size`] gave.
#[inline]
pub const fn unpack_axis(packed: usize, axis: usize) -> usize {
    packed >> (axis * AXIS_BITS) & MAX_AXIS
}

/// What a texture gives for coordinates outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edge {
    /// The nearest texel inside.
    Clamp,
    /// The texture again, as a tile.
    Repeat,
    /// The texture again, with every other tile flipped.
    Mirror,
    /// Zero in every channel.
    Border,
}

/// How a texture turns coordinates into a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Whether neighbouring texels are blended.
    pub is_linear: bool,
    /// What lies outside the texture.
    pub edge: Edge,
}

impl Sampler {
    /// Takes the texel that holds the coordinates, and clamps at the edges.
    pub const fn nearest() -> Self {
        Self { is_linear: false, edge: Edge::Clamp }
    }

    /// Blends the texels whose centres are nearest, and clamps at the edges. Not for integers.
    pub const fn linear() -> Self {
        Self { is_linear: true, edge: Edge::Clamp }
    }

    /// The same, with other edges.
    pub const fn edge(self, edge: Edge) -> Self {
        Self { edge, ..self }
    }
}
