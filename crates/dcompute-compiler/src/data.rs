//! The constant data of modules, and the one file that holds it for a whole crate.
//!
//! Kernels are compiled and cached apart, so a module cannot know where a table will lie in the
//! crate's file. Its [`ConstantData`] is therefore a list of pieces that point to each other.
//! [`DataLinker`] keeps one copy of each distinct piece, places the pieces, and fills the pointers in.

use dcompute_manifest::DataFile;
use rustc_hash::FxHashMap;

/// Bytes that stay together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Piece {
    /// Where a pointer lies, these hold its offset from the start of its target.
    pub bytes: Vec<u8>,
    pub pointers: Vec<Pointer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pointer {
    /// Where it lies in its piece.
    pub position: usize,
    /// The index of the earlier piece that it points into, or `None` for its own piece.
    pub target: Option<usize>,
}

/// The constants of one module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantData {
    /// Each with its alignment. The launch header points to the last.
    pub(crate) pieces: Vec<(Piece, usize)>,
}

impl ConstantData {
    /// For a cache. The layout may change with every release.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut encoded = Vec::new();
        for (Piece { bytes, pointers }, align) in &self.pieces {
            let targets = pointers.iter().map(|it| [it.position, it.target.unwrap_or(usize::MAX)]);
            let numbers = [*align, bytes.len(), pointers.len()].into_iter();
            encoded.extend(numbers.chain(targets.flatten()).flat_map(usize::to_le_bytes));
            encoded.extend_from_slice(bytes);
        }
        encoded
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(mut encoded: &[u8]) -> Option<Self> {
        let mut pieces = Vec::new();
        while !encoded.is_empty() {
            let mut number = || {
                Some(usize::from_le_bytes(
                    encoded.split_off(..size_of::<usize>())?.try_into().ok()?,
                ))
            };
            let (align, length, count) = (number()?, number()?, number()?);
            let pointer = |_| {
                let (position, target) = (number()?, number()?);
                Some(Pointer { position, target: (target != usize::MAX).then_some(target) })
            };
            let pointers = (0..count).map(pointer).collect::<Option<_>>()?;
            pieces.push((Piece { bytes: encoded.split_off(..length)?.into(), pointers }, align));
        }
        Some(Self { pieces })
    }
}

/// Joins the constants of a crate's modules into one file.
#[derive(Default)]
pub struct DataLinker {
    /// The index of each distinct piece, whose pointers hold such indices too.
    ///
    /// Two statics have different addresses even if their contents are equal. So the key also says
    /// how many equal pieces came earlier in the same module.
    indices: FxHashMap<(Piece, usize), usize>,
    /// By index: the greatest alignment that a module asks for.
    alignments: Vec<usize>,
    /// For each module, the index of the piece that its launch header points to.
    roots: Vec<usize>,
}

/// A crate's constant data.
pub struct LinkedData {
    /// Its entry in the manifest.
    pub description: DataFile,
    /// The contents of the file.
    pub bytes: Vec<u8>,
    /// Where each module's constants begin, in the order in which the modules were added.
    pub offsets: Vec<usize>,
}

impl DataLinker {
    /// Adds the constants of one module.
    pub fn add(&mut self, data: ConstantData) {
        let (mut merged, mut copies) = (Vec::new(), FxHashMap::<Piece, usize>::default());
        for (mut piece, align) in data.pieces {
            for pointer in &mut piece.pointers {
                pointer.target = pointer.target.map(|target| merged[target]);
            }
            let earlier = *copies.entry(piece.clone()).and_modify(|count| *count += 1).or_default();
            let index = *self.indices.entry((piece, earlier)).or_insert_with(|| {
                self.alignments.push(align);
                self.alignments.len() - 1
            });
            self.alignments[index] = self.alignments[index].max(align);
            merged.push(index);
        }
        self.roots.extend(merged.last());
    }

    /// Lays the pieces out as the file `file`, unless no module has constants.
    pub fn finish(self, file: String) -> Option<LinkedData> {
        let align = self.alignments.iter().copied().max()?;
        let mut pieces = Vec::from_iter(self.indices);
        pieces.sort_by_key(|&(_, index)| index);
        let (mut bytes, mut starts, mut relocations) = (Vec::new(), Vec::new(), Vec::new());
        for ((piece, _), index) in pieces {
            let start = bytes.len().next_multiple_of(self.alignments[index]);
            starts.push(start);
            bytes.resize(start, 0);
            bytes.extend_from_slice(&piece.bytes);
            for Pointer { position, target } in piece.pointers {
                add_to_pointer(&mut bytes, start + position, starts[target.unwrap_or(index)]);
                relocations.push(start + position);
            }
        }
        let offsets = self.roots.iter().map(|&root| starts[root]).collect();
        Some(LinkedData { description: DataFile { file, align, relocations }, bytes, offsets })
    }
}

/// Moves the pointer at `position` on by `offset` bytes.
pub(crate) fn add_to_pointer(bytes: &mut [u8], position: usize, offset: usize) {
    let word = bytes[position..].first_chunk_mut().expect("a pointer has 8 bytes");
    *word = u64::from_le_bytes(*word).wrapping_add(offset as u64).to_le_bytes();
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A module whose last piece points to each of its tables, which are filled with one byte.
    fn module(tables: &[(u8, usize)]) -> ConstantData {
        let table = |&(byte, align)| (Piece { bytes: vec![byte; 24], pointers: vec![] }, align);
        let pointer = |index| Pointer { position: 8 * index, target: Some(index) };
        let pointers = (0..tables.len()).map(pointer).collect();
        let root = Piece { bytes: vec![0; 8 * tables.len()], pointers };
        ConstantData { pieces: tables.iter().map(table).chain([(root, 8)]).collect() }
    }

    /// Where each module finds each of its tables.
    fn link(modules: &[&[(u8, usize)]]) -> Vec<Vec<usize>> {
        let mut linker = DataLinker::default();
        for tables in modules {
            linker.add(ConstantData::from_bytes(&module(tables).to_bytes()).unwrap());
        }
        let LinkedData { description, bytes, offsets } = linker.finish("data".into()).unwrap();
        let follow = |position: usize, &(byte, align): &(u8, usize)| {
            assert!(description.relocations.contains(&position) && description.align >= align);
            let start = usize::from_le_bytes(*bytes[position..].first_chunk().unwrap());
            assert_eq!((&bytes[start..][..24], start % align), (&[byte; 24][..], 0));
            start
        };
        let starts = |(tables, offset): (&&[_], usize)| {
            (offset..).step_by(8).zip(*tables).map(|(at, table)| follow(at, table)).collect()
        };
        modules.iter().zip(offsets).map(starts).collect()
    }

    #[test]
    fn modules_share_a_table_at_the_greatest_alignment() {
        let starts = link(&[&[(1, 1), (2, 1)], &[(3, 1), (2, 64)]]);
        assert_eq!(starts[0][1], starts[1][1]);
    }

    #[test]
    fn equal_statics_of_one_module_keep_their_own_addresses() {
        let starts = link(&[&[(1, 1), (1, 1)], &[(1, 1), (1, 1)]]);
        assert_ne!(starts[0][0], starts[0][1]);
        assert_eq!(starts[0], starts[1]);
    }
}
