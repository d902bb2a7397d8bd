//! Each thread hashes one message: `text[start..end]`, `repeats` times over.

use dcompute::prelude::*;
use sha2::{Digest, Sha256, Sha512, digest::Output};

fn hash<D: Digest>(text: &[u8], [start, end, repeats]: [usize; 3]) -> Output<D> {
    let mut hasher = D::new();
    (0..repeats).for_each(|_| hasher.update(&text[start..end]));
    hasher.finalize()
}

#[kernel(block = 32)]
pub fn sha256(text: &[u8], #[item] message: &[usize; 3], #[item] digest: &mut [u8; 32]) {
    *digest = hash::<Sha256>(text, *message).into();
}

#[kernel(block = 32)]
pub fn sha512(text: &[u8], #[item] message: &[usize; 3], #[item] digest: &mut [u8; 64]) {
    *digest = hash::<Sha512>(text, *message).into();
}
