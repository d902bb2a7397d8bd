//! Turns loads, stores and atomics into aligned accesses to device addresses and word arrays.
//!
//! Where a pointer may point into more than one address space, the access branches on its top byte.
//! A value is split where it is less aligned than it is wide, or crosses a word. Part of a shared
//! word is stored by two atomic operations, since another thread may own the rest of it.

use super::addresses::{Addresses, WordArray};
use crate::analysis::origins::{Origin, Origins};
use crate::error::Error;
use crate::intrinsic::Matrices;
use crate::ir::{AtomicOp, Builder, Module, Op, PRIVATE, SHARED, Slot, Value};
use crate::passes::atomics::updated;
use crate::spirv::calls::{Action, MATRIX_IN_ARRAY, Place};
use crate::spirv::passes::{composites::replace_found, narrow_atomics::wide_classes};
use crate::{error::Result, job::Job};

#[derive(Clone, Copy)]
enum Memory {
    Array(WordArray),
    Global { read_only: bool },
}

/// The part of an access that lies in one scalar of memory.
struct Piece {
    place: Place,
    /// The width of that scalar.
    word_bits: u32,
    /// Where the piece begins in the scalar, and in the accessed value.
    shift: Value,
    start: u32,
    bits: u32,
}

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("function(dce),globaldce")?;
    let origins = Origins::of(&job.module, job.kernel());
    let with_origin =
        |access: Value| Some((access, origins.of_pointer(access.accessed_pointer()?)));
    let accesses: Vec<_> =
        job.kernel().instructions().into_iter().filter_map(with_origin).collect();
    let addresses = Addresses::assign(job, &origins, &wide_classes(job.kernel(), &origins))?;
    for (access, origin) in accesses {
        let (builder, pointer) =
            (Builder::before(access), access.accessed_pointer().expect("seen above"));
        let memories = memories(origin, access, &addresses);
        let test = |memory: &Memory| match memory {
            Memory::Array(array) => array.shares_space_with(&builder, pointer),
            Memory::Global { .. } => unreachable!("it comes last"),
        };
        let tests: Vec<_> = memories[..memories.len() - 1].iter().map(test).collect();
        let found = access.choose_before(&tests, |builder, arm| {
            let pieces = match memories[arm] {
                Memory::Array(array) => {
                    array_pieces(&job.module, builder, &addresses, access, array)
                }
                Memory::Global { read_only } => global_pieces(builder, access, read_only),
            };
            perform(builder, access, &pieces)
        });
        builder.move_before(access);
        let ty = access.accessed_type();
        match found {
            Some(found) => {
                replace_found(access, builder.reinterpret(builder.resize(found, ty.bits()), ty))
            }
            None => access.erase(),
        }
    }
    let loads = [Matrices::LoadSums, Matrices::LoadLeft, Matrices::LoadRight];
    for call in loads.into_iter().flat_map(|intrinsic| job.module.calls_to(intrinsic)) {
        locate_matrix(&job.module, call, &origins, &addresses)?;
    }
    addresses.substitute(job)
}

/// Replaces the pointer that `call` takes last by a shared array and an index.
fn locate_matrix(
    module: &Module,
    call: Value,
    origins: &Origins,
    addresses: &Addresses,
) -> Result<()> {
    let (builder, mut arguments) = (Builder::before(call), call.arguments());
    let pointer = arguments.pop().expect("it takes a pointer");
    let class = origins.of_pointer(pointer).shared;
    let array = addresses.arrays
        [&class.ok_or_else(|| Error::Bug(format!("a matrix is not in shared memory: {call}")))?];
    let (constant, terms) = linear(module, &builder, addresses, pointer);
    let add = |sum, (index, stride)| builder.add(sum, builder.mul(index, stride));
    let bytes = terms.into_iter().fold(builder.i32(constant.wrapping_sub(array.start)), add);
    arguments.extend([array.variable, builder.lshr(bytes, u64::from(array.word_size.ilog2()))]);
    let name = format!("{MATRIX_IN_ARRAY}{}", call.callee().name());
    builder
        .call_named(&name, builder.void(), &arguments)
        .callee()
        .add_attributes(Slot::Function, &["convergent", "nomerge"]);
    call.erase();
    Ok(())
}

fn memories(origin: Origin, access: Value, addresses: &Addresses) -> Vec<Memory> {
    let classes = origin.private.into_iter().chain(origin.shared);
    let mut memories: Vec<_> =
        classes.map(|class| Memory::Array(addresses.arrays[&class])).collect();
    if origin.read_only || origin.writable || memories.is_empty() {
        let read_only = !origin.writable && access.is(Op::Load) && !access.is_atomic();
        memories.push(Memory::Global { read_only });
    }
    memories
}

/// Cuts an access into parts of at most `longest(offset)` bytes, and gives their offsets and sizes.
fn parts(access: Value, longest: impl Fn(u64) -> u64) -> Vec<(u64, u64)> {
    let size = u64::from(access.accessed_type().bits().div_ceil(8));
    let part = |offset| {
        (offset < size).then(|| (offset, longest(offset).min(1 << (size - offset).ilog2())))
    };
    std::iter::successors(part(0), |(offset, length)| part(offset + length)).collect()
}

fn global_pieces(builder: &Builder, access: Value, read_only: bool) -> Vec<Piece> {
    let base = builder.bits_of(access.accessed_pointer().expect("an access"));
    let piece = |(offset, size): (u64, u64)| {
        let align = 1 << (access.align() | offset | 16).trailing_zeros();
        let place = Place::Global { address: builder.add(base, offset), align, read_only };
        let bits = 8 * size as u32;
        Piece { place, word_bits: bits, shift: builder.i32(0), start: 8 * offset as u32, bits }
    };
    parts(access, |_| access.align().min(8)).into_iter().map(piece).collect()
}

/// The low half of `pointer`, as a constant plus multiples of values. Keeping the strides apart
/// gives the driver the index that the source had, and often shows where in a word an access lies.
fn linear(
    module: &Module,
    builder: &Builder,
    addresses: &Addresses,
    mut pointer: Value,
) -> (u64, Vec<(Value, u64)>) {
    let (mut constant, mut terms) = (0u64, Vec::new());
    while matches!(pointer.op(), Some(Op::Gep | Op::SpaceCast)) {
        if pointer.is(Op::Gep) {
            let (offset, indices) = module.gep_terms(pointer);
            constant = constant.wrapping_add(offset as u64);
            terms.extend(
                indices
                    .into_iter()
                    .map(|(index, stride)| (builder.resize_signed(index, 32), stride)),
            );
        }
        pointer = pointer.operand(0);
    }
    match addresses.made_up.get(&pointer) {
        Some(&address) => constant = constant.wrapping_add(address as u32 as u64),
        None => terms.push((builder.resize(builder.bits_of(pointer), 32), 1)),
    }
    (constant, terms)
}

fn array_pieces(
    module: &Module,
    builder: &Builder,
    addresses: &Addresses,
    access: Value,
    array: WordArray,
) -> Vec<Piece> {
    let (constant, terms) =
        linear(module, builder, addresses, access.accessed_pointer().expect("an access"));
    let (constant, word) = (constant.wrapping_sub(array.start), array.word_size);
    let sum = |unit| {
        terms.iter().fold(builder.i32(0), |sum, &(index, stride)| {
            builder.add(sum, builder.mul(index, stride / unit))
        })
    };
    let piece = |index, byte, (offset, size): (u64, u64)| Piece {
        place: Place::Element { array: array.variable, index },
        word_bits: 8 * word as u32,
        shift: builder.shl(byte, 3),
        start: 8 * offset as u32,
        bits: 8 * size as u32,
    };
    let log = u64::from(word.ilog2());
    let words = match terms.iter().all(|(_, stride)| stride % word == 0) {
        true => Some(sum(word)),
        false => {
            (access.align() >= word && constant % word == 0).then(|| builder.lshr(sum(1), log))
        }
    };
    if let Some(words) = words {
        let at = |offset| constant.wrapping_add(offset);
        let locate = |part @ (offset, _)| {
            piece(builder.add(words, at(offset) >> log), builder.i32(at(offset) % word), part)
        };
        return parts(access, |offset| word - at(offset) % word).into_iter().map(locate).collect();
    }
    let bytes = builder.add(sum(1), constant);
    let locate = |part @ (offset, size)| {
        let at = builder.add(bytes, offset);
        piece(builder.lshr(at, log), builder.and(at, word - size), part)
    };
    parts(access, |_| access.align().min(word)).into_iter().map(locate).collect()
}

/// Returns the integer that the access finds, unless it is a store.
fn perform(builder: &Builder, access: Value, pieces: &[Piece]) -> Option<Value> {
    let is_private = matches!(pieces[0].place, Place::Element { array, .. } if array.ty().address_space() == PRIVATE);
    if access.is_atomic() && !is_private {
        return atomic(builder, access, &pieces[0]);
    }
    let bits = access.accessed_type().bits().next_multiple_of(8);
    let old = (!access.is(Op::Store)).then(|| {
        pieces.iter().fold(builder.int(bits).zero(), |low, piece| {
            let part = piece
                .extract(builder, piece.place.access(builder, Action::Load, piece.word_bits, &[]));
            builder.or(low, builder.shl(builder.resize(part, bits), u64::from(piece.start)))
        })
    });
    let new = match old {
        None => builder.bits_of(access.operand(0)),
        Some(_) if access.is(Op::Load) => return old,
        Some(old) => updated(builder, access, old),
    };
    for piece in pieces {
        piece.store(builder, builder.field(builder.resize(new, bits), piece.start, piece.bits));
    }
    old
}

fn atomic(builder: &Builder, access: Value, piece: &Piece) -> Option<Value> {
    let (action, inputs) = match access.op()? {
        Op::Load => (Action::AtomicLoad, vec![]),
        Op::Store => (Action::AtomicStore, vec![access.operand(0)]),
        Op::CmpXchg => (Action::CompareExchange, vec![access.operand(1), access.operand(2)]),
        _ => (Action::Modify(access.atomic_op()), vec![access.operand(1)]),
    };
    let inputs: Vec<_> = inputs.into_iter().map(|input| builder.bits_of(input)).collect();
    let found = piece.place.access(builder, action, piece.bits, &inputs);
    (action != Action::AtomicStore).then_some(found)
}

impl Piece {
    fn extract(&self, builder: &Builder, word: Value) -> Value {
        builder.resize(builder.lshr(word, builder.resize(self.shift, word.ty().bits())), self.bits)
    }

    fn store(&self, builder: &Builder, part: Value) {
        let carrier = self.word_bits.max(32);
        let in_place = |value| {
            builder.shl(builder.resize(value, carrier), builder.resize(self.shift, carrier))
        };
        let access =
            |action, inputs: &[Value]| self.place.access(builder, action, self.word_bits, inputs);
        let rest = || builder.not(in_place(part.ty().all_ones()));
        match self.place {
            _ if self.bits == self.word_bits => access(Action::Store, &[in_place(part)]),
            Place::Element { array, .. } if array.ty().address_space() == SHARED => {
                access(Action::Modify(AtomicOp::LLVMAtomicRMWBinOpAnd), &[rest()]);
                access(Action::Modify(AtomicOp::LLVMAtomicRMWBinOpOr), &[in_place(part)])
            }
            _ => access(
                Action::Store,
                &[builder.or(builder.and(access(Action::Load, &[]), rest()), in_place(part))],
            ),
        };
    }
}
