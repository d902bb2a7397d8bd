use gpu::Published;
use gpu::runtime::{Buffer, Device, Result};

macro_rules! tests {
    ($($(#[$condition:meta])? $name:ident)*) => {$(
        $(#[$condition])?
        #[test]
        fn $name() -> Result<()> {
            let device = Device::best()?;
            let mut results = device.zeros(512)?;
            Published::load(&device)?.$name(512, &mut results)?;
            for (seed, found) in (0..).zip(results.to_vec()?) {
                let expected = published::uses::$name(seed);
                let is_same = found.map(f64::to_bits) == expected.map(f64::to_bits);
                assert!(is_same, "seed {seed} gives {found:?}, not {expected:?}");
            }
            Ok(())
        }
    )*};
}
published::with_all_uses!(tests);

/// The messages of NIST's examples for FIPS 180, each with how often it is repeated.
const MESSAGES: [(&str, usize); 5] = [
    ("", 1),
    ("abc", 1),
    ("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 1),
    (
        "abcdefghbcdefghicdefghijdefghijkefghijklfghijklmghijklmn\
         hijklmnoijklmnopjklmnopqklmnopqrlmnopqrsmnopqrstnopqrstu",
        1,
    ),
    ("aaaaaaaaaaaaaaaaaaaaaaaaa", 40_000),
];

type Launch<const N: usize> =
    fn(&Published, &Buffer<u8>, &Buffer<[usize; 3]>, &mut Buffer<[u8; N]>) -> Result<()>;

fn digests<const N: usize>(launch: Launch<N>) -> Result<Vec<String>> {
    let (device, mut text) = (Device::best()?, String::new());
    let ranges = MESSAGES.map(|(message, repeats)| {
        text += message;
        [text.len() - message.len(), text.len(), repeats]
    });
    let (text, ranges) = (device.upload(text.as_bytes())?, device.upload(&ranges)?);
    let mut digests = device.zeros(ranges.len())?;
    launch(&Published::load(&device)?, &text, &ranges, &mut digests)?;
    let hexadecimal = |digest: [u8; N]| digest.map(|byte| format!("{byte:02x}")).concat();
    Ok(digests.to_vec()?.into_iter().map(hexadecimal).collect())
}

#[test]
fn sha256_gives_the_nist_vectors() -> Result<()> {
    let expected = [
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
        "cf5b16a778af8380036ce59e7b0492370b249b11e8f07a51afac45037afee9d1",
        "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0",
    ];
    assert_eq!(digests(|all, text, ranges, out| all.sha256(5, text, ranges, out))?, expected);
    Ok(())
}

#[test]
fn sha512_gives_the_nist_vectors() -> Result<()> {
    let expected = [
        "cf83e1357eefb8bdf1542850d66d8007d620e4050b5715dc83f4a921d36ce9ce\
         47d0d13c5d85f2b0ff8318d2877eec2f63b931bd47417a81a538327af927da3e",
        "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a\
         2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
        "204a8fc6dda82f0a0ced7beb8e08a41657c16ef468b228a8279be331a703c335\
         96fd15c13b1b07f9aa1d3bea57789ca031ad85c7a71dd70354ec631238ca3445",
        "8e959b75dae313da8cf4f72814fc143f8f7779c6eb9f7fa17299aeadb6889018\
         501d289e4900f7e4331b99dec4b5433ac7d329eeb6dd26545e96e55b874be909",
        "e718483d0ce769644e2e42c7bc15b4638e1f98b13b2044285632a803afa973eb\
         de0ff244877ea60a4cb0432ce577c31beb009c5c2c49aa2e4eadb217ad8cc09b",
    ];
    assert_eq!(digests(|all, text, ranges, out| all.sha512(5, text, ranges, out))?, expected);
    Ok(())
}

#[test]
#[cfg(feature = "slow")]
fn secp256k1_gives_the_public_keys() -> Result<()> {
    let mut one = [0; 32];
    one[31] = 1;
    let secrets = [one, std::array::from_fn(|index| index as u8 + 1), [0xab; 32]];
    // The first is the curve's generator.
    let expected = [
        "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798",
        "0284bf7562262bbd6940085748f3be6afa52ae317155181ece31b66351ccffa4b0",
        "0381aaadc8a5e83f4576df823cf22a5b1969cf704a0d5f6f68bd757410c9917aac",
    ];
    let device = Device::best()?;
    let mut keys = device.zeros(secrets.len())?;
    Published::load(&device)?.public_key(secrets.len(), &device.upload(&secrets)?, &mut keys)?;
    let hexadecimal = |key: [u8; 33]| key.map(|byte| format!("{byte:02x}")).concat();
    assert_eq!(Vec::from_iter(keys.to_vec()?.into_iter().map(hexadecimal)), expected);
    Ok(())
}
