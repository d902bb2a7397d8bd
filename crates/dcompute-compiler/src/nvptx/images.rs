//! Writes the instructions for texture and surface objects.

use crate::intrinsic::Native;
use crate::ir::{Builder, Value};
use crate::passes::intrinsics::image_type;
use crate::{error::Result, job::Job};
use dcompute_abi::image::{Channel, ImageType};

pub fn run(job: &mut Job) -> Result<()> {
    for call in job.module.calls_to(Native::Sample) {
        call.replace_and_erase(sample(call));
    }
    for call in job.module.calls_to(Native::ReadTexel) {
        call.replace_and_erase(read(call));
    }
    for call in job.module.calls_to(Native::WriteTexel) {
        write(call);
        call.erase();
    }
    Ok(())
}

/// The operand that names the image and the coordinates, which are the four from `first` on.
fn place(ty: ImageType, first: usize) -> String {
    // Three coordinates are written as a vector of four.
    let axes: &[usize] = [&[1][..], &[1, 2], &[1, 2, 3, 3]][usize::from(ty.dimensions) - 1];
    let coordinates = Vec::from_iter(axes.iter().map(|axis| format!("${}", first + axis)));
    format!("[${first}, {{{}}}]", coordinates.join(", "))
}

fn sample(call: Value) -> Value {
    let (b, ty) = (Builder::before(call), image_type(call));
    let result = match ty.channel {
        Channel::U8 | Channel::U32 => "u32",
        Channel::I32 => "s32",
        Channel::Unorm8 | Channel::F32 => "f32",
    };
    let text =
        format!("tex.{}d.v4.{result}.f32 {{$0, $1, $2, $3}}, {};", ty.dimensions, place(ty, 4));
    let inputs = [1, 2, 3, 4].map(|index| b.bits_of(call.operand(index)));
    let words = b.assembly(&text, "=r,=r,=r,=r,l,r,r,r", b.results(&[b.int(32); 4]), &inputs);
    b.join_words((0..4).map(|index| b.member(words, index)), 128)
}

/// How a texel travels: the instruction's type, and the number, width and letter of its registers.
fn registers(ty: ImageType) -> (&'static str, u32, u32, &'static str) {
    match ty.texel_bytes() {
        1 => ("b8", 1, 16, "h"),
        4 => ("b32", 1, 32, "r"),
        _ => ("v4.b32", 4, 32, "r"),
    }
}

/// Surfaces count x in bytes.
fn surface_inputs(b: &Builder, call: Value) -> Vec<Value> {
    let x = b.mul(call.operand(2), image_type(call).texel_bytes() as u64);
    vec![call.operand(1), x, call.operand(3), call.operand(4)]
}

fn list(first: u32, count: u32) -> String {
    Vec::from_iter((first..first + count).map(|index| format!("${index}"))).join(", ")
}

fn read(call: Value) -> Value {
    let (b, ty) = (Builder::before(call), image_type(call));
    let (suffix, count, bits, letter) = registers(ty);
    let (results, place) = (list(0, count), place(ty, count as usize));
    let text = format!("suld.b.{}d.{suffix}.zero {{{results}}}, {place};", ty.dimensions);
    let constraints = format!("={letter},").repeat(count as usize) + "l,r,r,r";
    let result = b.results(&vec![b.int(bits); count as usize]);
    let words = b.volatile_assembly(&text, &constraints, result, &surface_inputs(&b, call));
    b.join_words(
        (0..count).map(|index| if count == 1 { words } else { b.member(words, index) }),
        128,
    )
}

fn write(call: Value) {
    let (b, ty) = (Builder::before(call), image_type(call));
    let (suffix, count, bits, letter) = registers(ty);
    let text = format!(
        "sust.b.{}d.{suffix}.zero {}, {{{}}};",
        ty.dimensions,
        place(ty, 0),
        list(4, count)
    );
    let constraints = "l,r,r,r".to_owned() + &format!(",{letter}").repeat(count as usize);
    let mut inputs = surface_inputs(&b, call);
    inputs.extend((0..count).map(|index| b.field(call.operand(5), 32 * index, bits)));
    b.volatile_assembly(&text, &constraints, b.void(), &inputs);
}
