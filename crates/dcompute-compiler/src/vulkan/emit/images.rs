//! Textures and surfaces. Each is bound in set 0, at the index of its parameter.
//!
//! A surface has an unsigned format of its texel's size, as the kernel only moves its bits.

use super::Emitter;
use crate::ir::Value;
use crate::spirv::writer::ids;
use dcompute_abi::image::{Channel, ImageType};
use dcompute_abi::record::ParameterKind;
use dcompute_manifest::Need;
use rspirv::dr::Operand;
use rspirv::spirv::{
    Capability, Decoration, Dim, ImageFormat, ImageOperands, Op, StorageClass, Word,
};

fn literal(call: Value, index: usize) -> u32 {
    call.operand(index).as_integer().expect("the images pass writes a literal") as u32
}

impl Emitter<'_> {
    /// Loads the image that `call` names. Gives its id, the type of its channels, and its type.
    fn image(&mut self, call: Value) -> (Word, Word, ImageType) {
        let index = literal(call, 0);
        let parameter = &self.parameters[index as usize];
        let (ty, is_texture) =
            (parameter.image.expect("an image"), parameter.kind == ParameterKind::Texture);
        let channel = match ty.channel {
            Channel::Unorm8 | Channel::F32 if is_texture => self.out.f32(),
            Channel::I32 if is_texture => {
                self.out.intern(Op::TypeInt, None, vec![32u32.into(), 1u32.into()])
            }
            _ => self.out.uint(32),
        };
        let format = match ty.texel_bytes() {
            _ if is_texture => ImageFormat::Unknown,
            1 => ImageFormat::R8ui,
            4 => ImageFormat::R32ui,
            _ => ImageFormat::Rgba32ui,
        };
        self.out.needs.extend((format == ImageFormat::R8ui).then_some(Need::ByteSurfaces));
        if ty.dimensions == 1 {
            self.out.capabilities.push(if is_texture {
                Capability::Sampled1D
            } else {
                Capability::Image1D
            });
        }
        let shape = [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D][usize::from(ty.dimensions) - 1];
        let [depth, arrayed, multisampled, usage] =
            [0u32, 0, 0, if is_texture { 1 } else { 2 }].map(Operand::from);
        let operands = vec![
            Operand::IdRef(channel),
            shape.into(),
            depth,
            arrayed,
            multisampled,
            usage,
            format.into(),
        ];
        let mut bound = self.out.intern(Op::TypeImage, None, operands);
        if is_texture {
            bound = self.out.intern(Op::TypeSampledImage, None, ids(&[bound]));
        }
        let variable = self.out.once(format!("image {index}"), |out| {
            let variable = out.variable(StorageClass::UniformConstant, bound);
            out.decorate(variable, Decoration::DescriptorSet, Some(0u32.into()));
            out.decorate(variable, Decoration::Binding, Some(index.into()));
            variable
        });
        (self.out.compute(Op::Load, bound, ids(&[variable])), channel, ty)
    }

    fn position(&mut self, ty: ImageType, scalar: Word, axes: &[Word]) -> Word {
        if ty.dimensions == 1 {
            return axes[0];
        }
        let vector = self.out.vector(scalar, ty.dimensions.into());
        self.out.compute(Op::CompositeConstruct, vector, ids(&axes[..ty.dimensions.into()]))
    }

    pub(super) fn sample(&mut self, call: Value, inputs: &[Word]) -> Word {
        let ((image, channel, ty), float, uint) =
            (self.image(call), self.out.f32(), self.out.uint(32));
        let (position, texel) =
            (self.position(ty, float, &inputs[2..]), self.out.vector(channel, 4));
        let level = self.out.intern(Op::Constant, Some(float), vec![0u32.into()]);
        let operands = [ids(&[image, position]), vec![ImageOperands::LOD.into()], ids(&[level])];
        let all = self.out.compute(Op::ImageSampleExplicitLod, texel, operands.concat());
        let one = self.out.component(channel, all, literal(call, 1));
        if channel == uint { one } else { self.out.compute(Op::Bitcast, uint, ids(&[one])) }
    }

    pub(super) fn read_texel(&mut self, call: Value, inputs: &[Word]) -> Word {
        let (image, uint, ty) = self.image(call);
        let (position, texel) = (self.position(ty, uint, &inputs[2..]), self.out.vector(uint, 4));
        let all = self.out.compute(Op::ImageRead, texel, ids(&[image, position]));
        self.out.component(uint, all, literal(call, 1))
    }

    pub(super) fn write_texel(&mut self, call: Value, inputs: &[Word]) {
        let (image, uint, ty) = self.image(call);
        let (position, texel) = (self.position(ty, uint, &inputs[1..]), self.out.vector(uint, 4));
        let all = self.out.compute(Op::CompositeConstruct, texel, ids(&inputs[4..]));
        self.out.perform(Op::ImageWrite, ids(&[image, position, all]));
    }
}
