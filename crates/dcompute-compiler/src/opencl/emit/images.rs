//! Textures and surfaces. Each is an argument of the entry point, and so is a texture's sampler.
//!
//! A surface has an unsigned format of its texel's size, as the kernel only moves its bits.

use super::Emitter;
use crate::ir::Value;
use crate::spirv::writer::ids;
use dcompute_abi::{image::ImageType, record::ParameterKind};
use dcompute_manifest::opencl::Argument;
use rspirv::dr::Operand;
use rspirv::spirv::{AccessQualifier, Capability, Dim, ImageFormat, ImageOperands, Op, Word};

fn literal(call: Value, index: usize) -> u32 {
    call.operand(index).as_integer().expect("the images pass writes a literal") as u32
}

impl Emitter<'_> {
    /// The type of the image that is the parameter at `index`.
    pub(super) fn image_type(&mut self, index: usize) -> Word {
        let parameter = &self.parameters[index];
        let dimensions = parameter.image.expect("an image").dimensions;
        let (access, capability) = match parameter.kind {
            ParameterKind::Texture => (AccessQualifier::ReadOnly, Capability::ImageBasic),
            _ => (AccessQualifier::ReadWrite, Capability::ImageReadWrite),
        };
        self.out.capabilities.extend([Capability::ImageBasic, capability]);
        self.out.capabilities.extend((dimensions == 1).then_some(Capability::Sampled1D));
        let void = Operand::IdRef(self.out.intern(Op::TypeVoid, None, vec![]));
        let shape = [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D][usize::from(dimensions) - 1].into();
        let [depth, arrayed, multisampled, usage] = [0u32; 4].map(Operand::from);
        let format = ImageFormat::Unknown.into();
        let operands =
            vec![void, shape, depth, arrayed, multisampled, usage, format, access.into()];
        self.out.intern(Op::TypeImage, None, operands)
    }

    /// The index of the parameter that `call` names, its id and its type.
    fn image(&self, call: Value) -> (usize, Word, ImageType) {
        let index = literal(call, 0) as usize;
        let ty = self.parameters[index].image.expect("an image");
        (index, self.argument(Argument::Image(index)), ty)
    }

    /// A position in three dimensions has a fourth component, which is ignored.
    fn position(&mut self, ty: ImageType, scalar: Word, axes: &[Word]) -> Word {
        let components = match ty.dimensions {
            1 => return axes[0],
            2 => &axes[..2],
            _ => &[axes[0], axes[1], axes[2], axes[2]],
        };
        let vector = self.out.vector(scalar, components.len() as u32);
        self.out.compute(Op::CompositeConstruct, vector, ids(components))
    }

    pub(super) fn sample(&mut self, call: Value, inputs: &[Word]) -> Word {
        let ((index, image, ty), float, uint) =
            (self.image(call), self.out.f32(), self.out.uint(32));
        let (image_type, sampler) =
            (self.image_type(index), self.argument(Argument::Sampler(index)));
        let pair = self.out.intern(Op::TypeSampledImage, None, ids(&[image_type]));
        let pair = self.out.compute(Op::SampledImage, pair, ids(&[image, sampler]));
        let channel = if ty.channel.samples_as_float() { float } else { uint };
        let (position, texel) =
            (self.position(ty, float, &inputs[2..]), self.out.vector(channel, 4));
        let level = self.out.intern(Op::Constant, Some(float), vec![0u32.into()]);
        let operands = [ids(&[pair, position]), vec![ImageOperands::LOD.into()], ids(&[level])];
        let all = self.out.compute(Op::ImageSampleExplicitLod, texel, operands.concat());
        let one = self.out.component(channel, all, literal(call, 1));
        if channel == uint { one } else { self.out.compute(Op::Bitcast, uint, ids(&[one])) }
    }

    pub(super) fn read_texel(&mut self, call: Value, inputs: &[Word]) -> Word {
        let ((_, image, ty), uint) = (self.image(call), self.out.uint(32));
        let (position, texel) = (self.position(ty, uint, &inputs[2..]), self.out.vector(uint, 4));
        let all = self.out.compute(Op::ImageRead, texel, ids(&[image, position]));
        self.out.component(uint, all, literal(call, 1))
    }

    pub(super) fn write_texel(&mut self, call: Value, inputs: &[Word]) {
        let ((_, image, ty), uint) = (self.image(call), self.out.uint(32));
        let (position, texel) = (self.position(ty, uint, &inputs[1..]), self.out.vector(uint, 4));
        let all = self.out.compute(Op::CompositeConstruct, texel, ids(&inputs[4..]));
        self.out.perform(Op::ImageWrite, ids(&[image, position, all]));
    }
}
