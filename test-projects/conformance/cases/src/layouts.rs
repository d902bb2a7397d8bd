//! Enums, structs, unions and raw bytes.

use crate::digest::*;
use core::cmp::Ordering;
use core::marker::PhantomData;
use core::mem;
use core::num::NonZero;

/// Enum variants with payloads of different sizes, stored in an array and matched.
pub fn enum_payload_variants(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    enum Message {
        Idle,
        Byte(u8),
        Move { dx: i16, dy: i16 },
        Stamp(u64),
        Colour([u8; 3], u32),
    }
    let mut queue = [Message::Idle; 8];
    for (i, slot) in queue.iter_mut().enumerate() {
        let w = word(input, seed, i as u32);
        *slot = match w % 5 {
            0 => Message::Idle,
            1 => Message::Byte((w >> 8) as u8),
            2 => Message::Move { dx: w as i16, dy: (w >> 16) as i16 },
            3 => Message::Stamp(word64(input, seed, i as u32)),
            _ => Message::Colour([w as u8, (w >> 8) as u8, (w >> 16) as u8], !w),
        };
    }
    let mut acc = seed;
    for k in 0..12 {
        acc = match queue[word(input, seed, 20 + k) as usize % 8] {
            Message::Idle => mix(acc, 1),
            Message::Byte(b) => mix(acc, b.into()),
            Message::Move { dx, dy } => mix(acc, (i32::from(dx) - i32::from(dy)) as u32),
            Message::Stamp(t) => mix64(acc, t),
            Message::Colour(rgb, alpha) => mix_bytes(acc ^ alpha, &rgb),
        };
    }
    acc
}

/// An `Option` around a 60-byte payload, returned from a function that is not inlined.
pub fn option_of_large_payload(input: &[u32], seed: u32) -> u32 {
    #[inline(never)]
    fn tile(input: &[u32], key: u32) -> Option<[[u32; 5]; 3]> {
        (!key.is_multiple_of(3)).then(|| [0, 7, 19].map(|row| words(input, key ^ row)))
    }
    let first = tile(input, word(input, seed, 0));
    match first.or_else(|| tile(input, word(input, seed, 1))) {
        Some(rows) => mix_words(rows[seed as usize % 3][2], rows.as_flattened()),
        None => word(input, seed, 2),
    }
}

/// Niche layouts: options of non-zero integers, `bool`, `char` and other options.
pub fn niche_layouts(input: &[u32], seed: u32) -> u32 {
    type Row = (Option<NonZero<u32>>, Option<NonZero<u8>>, Option<Option<bool>>, Option<char>);
    let rows: [Row; 4] = words::<4>(input, seed).map(|w| {
        (
            NonZero::new(w & 0x8000_0001),
            NonZero::new((w >> 4) as u8 & 0x81),
            (w & 2 != 0).then_some((w & 4 != 0).then_some(w & 8 != 0)),
            char::from_u32(w >> 11),
        )
    });
    (0..6).fold(seed, |acc, k| {
        let (wide, narrow, nested, letter) = rows[word(input, seed, 9 + k) as usize % 4];
        let state = match nested {
            None => 10,
            Some(None) => 20,
            Some(Some(flag)) => 30 + u32::from(flag),
        };
        let parts = [
            wide.map_or(5, NonZero::get),
            narrow.map_or(6, |n| n.get().into()),
            state,
            letter.map_or(7, u32::from),
        ];
        mix_words(acc, &parts)
    })
}

/// `Ordering` with its negative discriminant, from derived, slice and byte comparisons.
pub fn ordering_comparisons(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct Version(u8, i16, [u8; 3]);
    let version = |w: u32| {
        let tail = [(w >> 2) as u8 & 1, (w >> 3) as u8 & 0x80, 9];
        Version(w as u8 & 1, (w & 2) as i16 - 1, tail)
    };
    let mut acc = seed;
    for k in 0..8 {
        let (x, y) = (word(input, seed, k), word(input, seed, k + 8));
        let (a, b) = (version(x), version(y));
        acc = match a.cmp(&b) {
            Ordering::Less => mix(acc, x),
            Ordering::Equal => mix(acc, 3),
            Ordering::Greater => mix(acc, y),
        };
        let left = &input[x as usize % 4..][..3];
        let right = &input[y as usize % 4..][..2];
        let chained = left.cmp(right).reverse().then(x.cmp(&y));
        acc = mix(acc, chained as i32 as u32);
        acc = mix(acc, x.min(y) ^ a.max(b).1 as u32);
    }
    acc
}

/// `Result` and `Option` with `?`, `TryFrom` and error conversion through `From`.
pub fn question_mark_conversions(input: &[u32], seed: u32) -> u32 {
    enum Fault {
        Narrowing,
        Missing(u8),
        Small { by: u16 },
    }
    impl From<core::num::TryFromIntError> for Fault {
        fn from(_: core::num::TryFromIntError) -> Self {
            Fault::Narrowing
        }
    }
    #[inline(never)]
    fn follow(input: &[u32], w: u32) -> Result<u64, Fault> {
        let index = u8::try_from(w % 300)? / 3;
        let found = *input.get(usize::from(index)).ok_or(Fault::Missing(index))?;
        let low = found as u16;
        let rest = low.checked_sub(20_000).ok_or(Fault::Small { by: !low })?;
        Ok(u64::from(rest) * u64::from(w))
    }
    (0..8).fold(seed, |acc, k| match follow(input, word(input, seed, k)) {
        Ok(value) => mix64(acc, value),
        Err(Fault::Narrowing) => mix(acc, 1),
        Err(Fault::Missing(index)) => mix(acc, index.into()),
        Err(Fault::Small { by }) => mix(acc, by.into()),
    })
}

/// `Option<&T>` as a nullable pointer that falls back to a promoted constant or a local.
pub fn optional_reference_fallback(input: &[u32], seed: u32) -> u32 {
    let local = word(input, seed, 5);
    let mut acc = seed;
    for k in 0..6 {
        let key = word(input, seed, k);
        let by_index = input.get(key as usize % 128);
        let by_search = input[..16].iter().find(|&&w| (w ^ key) & 15 == 0);
        acc = mix(acc, *by_index.unwrap_or(&0x00c0_ffee));
        acc = mix(acc, *by_search.or(by_index).unwrap_or(&local));
    }
    acc
}

/// A struct whose fields the compiler reorders and pads, passed and returned by value.
pub fn reordered_struct_fields(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    struct Account {
        open: bool,
        balance: u64,
        branch: u8,
        limit: Option<u32>,
        pin: u16,
    }
    #[inline(never)]
    fn deposit(account: Account, amount: u32) -> Account {
        Account {
            open: account.open != (amount & 1 == 1),
            balance: account.balance.wrapping_add(amount.into()),
            limit: account.limit.xor((amount & 2 == 0).then_some(amount)),
            pin: account.pin.wrapping_add(account.branch.into()),
            ..account
        }
    }
    let start = Account {
        open: true,
        balance: word64(input, seed, 0),
        branch: seed as u8,
        limit: None,
        pin: word(input, seed, 1) as u16,
    };
    let end = (2..7).fold(start, |a, k| deposit(a, word(input, seed, k)));
    let small = [end.open.into(), end.branch.into(), end.limit.unwrap_or(4), end.pin.into()];
    mix64(mix_words(seed, &small), end.balance)
}

/// An array of structs built by repetition, with whole elements copied at run-time indices.
pub fn array_of_structs(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    struct Sprite {
        corner: [i16; 3],
        layer: u8,
        id: u32,
    }
    let blank = Sprite { corner: [-1, 0, 1], layer: seed as u8, id: 9 };
    let mut scene = [blank; 7];
    for k in 0..16 {
        let w = word(input, seed, k);
        let (to, from) = (w as usize % 7, (w >> 8) as usize % 7);
        scene[to] = scene[from];
        scene[to].corner[(w >> 16) as usize % 3] ^= w as i16;
        scene[from].layer = scene[from].layer.wrapping_add(3);
        scene[from].id ^= w;
    }
    scene.iter().fold(0, |acc, s| {
        let [x, y, z] = s.corner.map(|c| c as u32);
        mix_words(acc, &[x, y, z, s.layer.into(), s.id])
    })
}

/// Nested arrays written through `get_mut` and through returned mutable references.
pub fn nested_array_writes(input: &[u32], seed: u32) -> u32 {
    #[inline(never)]
    fn cell(grid: &mut [[u16; 5]; 6], w: u32) -> Option<&mut u16> {
        grid.get_mut(w as usize % 7)?.get_mut((w >> 8) as usize % 6)
    }
    let mut grid = [[0x0102u16; 5]; 6];
    for k in 0..24 {
        let w = word(input, seed, k);
        if let Some(slot) = cell(&mut grid, w) {
            *slot = slot.wrapping_mul(3).wrapping_add((w >> 16) as u16);
        }
    }
    grid[seed as usize % 6] = grid[(seed >> 3) as usize % 6];
    grid.iter().flatten().fold(0, |acc, &c| mix(acc, c.into()))
}

/// Zero-sized fields, references to them and slices of them.
pub fn zero_sized_types(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    struct Metres;
    struct Tagged<U> {
        unit: U,
        amount: u32,
        nothing: [u64; 0],
        owner: PhantomData<fn() -> U>,
    }
    #[inline(never)]
    fn count<U>(_unit: &U, marks: &[U], rest: &[u64], _owner: PhantomData<fn() -> U>) -> u32 {
        (marks.iter().step_by(2).count() + rest.len()) as u32
    }
    let length =
        Tagged { unit: Metres, amount: word(input, seed, 0), nothing: [], owner: PhantomData };
    let marks = [Metres; 40];
    let some = &marks[..length.amount as usize % 41];
    let counted = count(&length.unit, some, &length.nothing, length.owner);
    mix(length.amount, counted)
}

/// Returning 3-, 4-, 6- and 7-byte aggregates and a mixed tuple from functions not inlined.
pub fn odd_sized_returns(input: &[u32], seed: u32) -> u32 {
    #[repr(C)]
    struct Single(f32);
    #[inline(never)]
    fn three(w: u32) -> [u8; 3] {
        [(w >> 3) as u8, (w >> 13) as u8, (w >> 23) as u8]
    }
    #[inline(never)]
    fn four(w: u32) -> Single {
        Single(f32::from(w as u16))
    }
    #[inline(never)]
    fn six(bytes: [u8; 3]) -> (u16, u16, u16) {
        let [a, b, c] = bytes.map(u16::from);
        (a * b, b * c, c + a)
    }
    #[inline(never)]
    fn seven(w: u64) -> [u8; 7] {
        let [_, rest @ ..] = w.to_be_bytes();
        rest
    }
    #[inline(never)]
    fn pair(w: u64) -> (u64, bool) {
        (w / 3, w & 4 != 0)
    }
    let (w, wide) = (word(input, seed, 0), word64(input, seed, 1));
    let (a, b, c) = six(three(w));
    let (third, flag) = pair(wide);
    let parts = [a.into(), b.into(), c.into(), four(w).0 as u32, flag.into()];
    mix64(mix_bytes(mix_words(0, &parts), &seven(wide)), third)
}

/// A packed struct with misaligned fields, in a local array and laid over the input.
pub fn packed_records(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Reading {
        channel: u8,
        time: u64,
        level: i16,
        check: u32,
    }
    let input = &input[..64];
    // SAFETY: 17 records of 15 bytes fit in 256 bytes, need no alignment and accept any bits.
    let stored: &[Reading] = unsafe { core::slice::from_raw_parts(input.as_ptr().cast(), 17) };
    let mut log = [stored[seed as usize % 17]; 3];
    for k in 0..6 {
        let w = word(input, seed, k);
        let source = stored[w as usize % 17];
        let entry = &mut log[(w >> 8) as usize % 3];
        entry.channel ^= source.channel;
        entry.time = entry.time.wrapping_add(source.time);
        entry.level = entry.level.wrapping_sub(source.level);
        entry.check = mix(entry.check, source.check);
    }
    log.iter().fold(seed, |acc, r| {
        let acc = mix_words(acc, &[r.channel.into(), r.level as u32, r.check]);
        mix64(acc, r.time)
    })
}

/// Raw pointer casts with unaligned reads from the input and unaligned writes to a local.
pub fn unaligned_pointer_access(input: &[u32], seed: u32) -> u32 {
    let source = input[..64].as_ptr().cast::<u8>();
    let mut scratch = [0u8; 24];
    let mut acc = seed;
    for k in 0..6 {
        let w = word(input, seed, k);
        let (from, to) = (w as usize % 249, (w >> 12) as usize % 21);
        // SAFETY: `from + 8 <= 256` and `to + 4 <= 24`, and no access assumes alignment.
        unsafe {
            let wide = source.add(from).cast::<u64>().read_unaligned();
            let half = source.add(from + 1).cast::<i16>().read_unaligned();
            let target = scratch.as_mut_ptr().add(to).cast::<u32>();
            target.write_unaligned((wide >> 20) as u32);
            acc = mix64(acc ^ half as u32, wide);
        }
    }
    mix_bytes(acc, &scratch)
}

/// Byte views of words: writing bytes into a local word array and reading words back.
pub fn byte_view_of_words(input: &[u32], seed: u32) -> u32 {
    let mut local: [u32; 8] = words(input, seed);
    // SAFETY: the view covers exactly the array, and every bit pattern is a valid `u32`.
    let bytes: &mut [u8] =
        unsafe { core::slice::from_raw_parts_mut(local.as_mut_ptr().cast(), 32) };
    for k in 0..5 {
        let w = word(input, seed, 10 + k);
        let at = w as usize % 29;
        bytes[at..at + 4].copy_from_slice(&w.to_be_bytes());
        bytes[(w >> 8) as usize % 32] ^= 0x5a;
    }
    let at = seed as usize % 31;
    let half = u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    mix_words(half.into(), &local)
}

/// A union written through one field and read through others, and `transmute` of arrays.
pub fn union_and_transmute(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Header {
        kind: u16,
        flags: [u8; 2],
        body: [u32; 3],
    }
    #[repr(C)]
    union Block {
        header: Header,
        longs: [u64; 2],
        shorts: [u16; 8],
    }
    let mut block = Block { longs: [word64(input, seed, 0), word64(input, seed, 1)] };
    let w = word(input, seed, 2);
    // SAFETY: all three fields are 16 bytes of plain integers without padding.
    let (header, signed) = unsafe {
        block.shorts[w as usize % 8] = (w >> 16) as u16;
        block.header.flags[seed as usize % 2] ^= 0xf0;
        let signed = mem::transmute::<[u64; 2], [i8; 16]>(block.longs);
        (block.header, signed)
    };
    let acc = mix_bytes(header.kind.into(), &header.flags);
    mix_words(acc ^ signed[(w >> 4) as usize % 16] as u32, &header.body)
}
