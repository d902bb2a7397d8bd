//! Reads a kernel's parameters from its record: how the source declares them, and their leaves.
//!
//! A module takes only leaves. `layer: Layer`, with the fields `bias: Option<&[f32]>` and `gain: f32`,
//! becomes the three parameters `layer.bias.is_some`, `layer.bias` and `layer.gain`.

use crate::ir::{Data, Module, Op, Value};
use dcompute_abi::image::ImageType;
use dcompute_abi::record::{Form, ParameterKind, ParameterRecord};
use dcompute_manifest::Parameter;
use std::mem::offset_of;

/// A parameter, or a field of a struct that derives `Argument`.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Its name as written. The fields of a tuple struct have numbers.
    pub name: String,
    /// A field's documentation.
    pub docs: String,
    /// Whether a field's type depends on its struct's generic arguments.
    pub is_generic: bool,
    /// What it holds.
    pub contents: Contents,
}

/// What a [`Declaration`] holds. Each index is one into [`crate::Signature::parameters`].
#[derive(Clone, Debug)]
pub enum Contents {
    /// One value, buffer or image.
    Leaf(usize),
    /// An `Option` of this buffer. The leaf before it says whether it is present.
    Optional(usize),
    /// A `Matrix` or a `TileMut` over this buffer. The leaf before it is its layout.
    Matrix(usize),
    /// A struct that derives `Argument`.
    Struct {
        /// Its path from its crate on, without generic arguments.
        path: String,
        /// Its documentation.
        docs: String,
        /// Its fields.
        fields: Vec<Declaration>,
    },
}

/// The leaves that have been read so far.
#[derive(Default)]
pub(crate) struct Leaves {
    pub parameters: Vec<Parameter>,
    pub type_names: Vec<String>,
}

impl Leaves {
    /// Reads the `List<ParameterRecord>` at `list` in `data`. The leaves' names begin with `prefix`.
    pub fn read(
        &mut self,
        module: &Module,
        data: &Data,
        list: usize,
        prefix: &str,
    ) -> Option<Vec<Declaration>> {
        let read = |index| {
            let (array, start) = data.pointer(list)?;
            let start = start + index * size_of::<ParameterRecord>();
            self.read_one(module, &module.contents(array)?, start, prefix)
        };
        (0..data.integer(list + 8, 8)? as usize).map(read).collect()
    }

    fn read_one(
        &mut self,
        module: &Module,
        data: &Data,
        start: usize,
        prefix: &str,
    ) -> Option<Declaration> {
        let number = |offset, size| Some(data.integer(start + offset, size)? as usize);
        let text = |offset| data.text(module, start + offset);
        let name = text(offset_of!(ParameterRecord, name))?;
        let path =
            Vec::from_iter([prefix, &name].into_iter().filter(|it| !it.is_empty())).join(".");
        let parts = self.read(module, data, start + offset_of!(ParameterRecord, parts), &path)?;
        let contents = match Form::ALL.get(number(offset_of!(ParameterRecord, form), 1)?)? {
            Form::Leaf => {
                let (function, _) = data.pointer(start + offset_of!(ParameterRecord, type_name))?;
                let side = |axis: usize| {
                    Some(number(offset_of!(ParameterRecord, tile) + 4 * axis, 4)? as u32)
                };
                self.type_names.push(returned_text(module, function).unwrap_or_default());
                self.parameters.push(Parameter {
                    name: path,
                    kind: *ParameterKind::ALL.get(number(offset_of!(ParameterRecord, kind), 1)?)?,
                    size: number(offset_of!(ParameterRecord, size), 8)?,
                    align: number(offset_of!(ParameterRecord, align), 8)?,
                    image: ImageType::unpack(number(offset_of!(ParameterRecord, image), 4)? as u32),
                    tile: Some([side(0)?, side(1)?]).filter(|sides| sides[0] > 0),
                });
                Contents::Leaf(self.parameters.len() - 1)
            }
            Form::Optional => Contents::Optional(self.parameters.len() - 1),
            Form::Matrix => Contents::Matrix(self.parameters.len() - 1),
            Form::Struct => Contents::Struct {
                path: text(offset_of!(ParameterRecord, struct_path))?,
                docs: text(offset_of!(ParameterRecord, struct_docs))?,
                fields: parts,
            },
        };
        let docs = text(offset_of!(ParameterRecord, docs))?;
        let is_generic = number(offset_of!(ParameterRecord, is_generic), 1)? != 0;
        Some(Declaration { name, docs, is_generic, contents })
    }
}

/// The string of a function that does nothing but return a constant one.
fn returned_text(module: &Module, function: Value) -> Option<String> {
    let pair = function.instructions().into_iter().find(|last| last.is(Op::Return))?.operand(0);
    let start = pair.is_constant().then(|| pair.constant_member(0))?;
    String::from_utf8(module.contents(start)?.bytes).ok()
}
