//! A large kernel: a scalar multiplication on the elliptic curve secp256k1.

use k256::elliptic_curve::{ops::Reduce, sec1::ToEncodedPoint};
use k256::{ProjectivePoint, Scalar, U256};

#[dcompute::kernel(block = 32)]
pub fn public_key(#[item] secret: &[u8; 32], #[item] public: &mut [u8; 33]) {
    let scalar = <Scalar as Reduce<U256>>::reduce_bytes(secret.into());
    let point = (ProjectivePoint::GENERATOR * scalar).to_affine();
    public.copy_from_slice(point.to_encoded_point(true).as_bytes());
}
