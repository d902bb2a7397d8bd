//! Formats the values that kernels have left unformatted in their output.

use bytemuck::pod_read_unaligned as read;
use dcompute_abi::{report::VALUE_MARK, report::ValueTag};
use dcompute_manifest::panic_table::ELIDED;
use std::fmt::{self, Formatter};

pub fn render(mut output: &[u8]) -> Vec<u8> {
    let mut rendered = Vec::with_capacity(output.len());
    loop {
        rendered.extend(until_mark(&mut output));
        if output.is_empty() {
            return rendered;
        }
        rendered.extend(value(&mut output).as_deref().unwrap_or(ELIDED).bytes());
    }
}

/// Takes what precedes the next mark, and that.
fn until_mark<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let mut parts = bytes.splitn(2, |&byte| byte == VALUE_MARK);
    let first = parts.next().unwrap_or_default();
    *bytes = parts.next().unwrap_or_default();
    first
}

fn value(output: &mut &[u8]) -> Option<String> {
    let tag = *ValueTag::ALL.get(usize::from(*output.split_off_first()?))?;
    let options = Options::parse(str::from_utf8(until_mark(output)).ok()?)?;
    let length = read::<u32>(output.split_off(..4)?);
    let bytes = output.split_off(..length as usize)?;
    macro_rules! show {
        ($value:expr, $($letter:literal $Trait:ident)*) => {{
            let value = $value;
            match options.kind {
                "" => options.apply(&|f| fmt::Display::fmt(&value, f)),
                "?" => options.apply(&|f| fmt::Debug::fmt(&value, f)),
                $($letter => options.apply(&|f| fmt::$Trait::fmt(&value, f)),)*
                _ => return None,
            }
        }};
    }
    macro_rules! integer {
        ($($ty:ty)*) => {
            $(if bytes.len() == size_of::<$ty>() {
                show!(read::<$ty>(bytes), "x" LowerHex "X" UpperHex "o" Octal "b" Binary "e" LowerExp "E" UpperExp)
            } else)* {
                return None;
            }
        };
    }
    Some(match (tag, bytes.len()) {
        (ValueTag::Unsigned, _) => integer!(u8 u16 u32 u64 u128),
        (ValueTag::Signed, _) => integer!(i8 i16 i32 i64 i128),
        (ValueTag::Float, 4) => show!(read::<f32>(bytes), "e" LowerExp "E" UpperExp),
        (ValueTag::Float, 8) => show!(read::<f64>(bytes), "e" LowerExp "E" UpperExp),
        (ValueTag::Bool, 1) => show!(bytes[0] != 0,),
        (ValueTag::Char, 4) => show!(char::from_u32(read(bytes))?,),
        (ValueTag::Text, _) => show!(str::from_utf8(bytes).ok()?,),
        _ => return None,
    })
}

/// What follows the colon of a placeholder.
struct Options<'a> {
    fill: &'a str,
    align: &'a str,
    has_plus: bool,
    is_alternate: bool,
    pads_with_zeros: bool,
    width: u16,
    precision: Option<u16>,
    kind: &'a str,
}

/// Hands its formatter, with all its options, to a function.
struct Delegate<'a>(&'a dyn Fn(&mut Formatter) -> fmt::Result);

impl fmt::Display for Delegate<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0(f)
    }
}

impl<'a> Options<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (fill, align, mut rest) = match text.rfind(['<', '^', '>']) {
            Some(0) => (" ", &text[..1], &text[1..]),
            Some(at) => (&text[..at], &text[at..=at], &text[at + 1..]),
            None => (" ", "", text),
        };
        let [has_plus, is_alternate, pads_with_zeros] =
            ['+', '#', '0'].map(|flag| rest.strip_prefix(flag).map(|after| rest = after).is_some());
        let kind = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let mut numbers =
            rest[..rest.len() - kind.len()].split('.').map(|number| number.parse().ok());
        let (width, precision) = (numbers.next()?.unwrap_or(0), numbers.next().flatten());
        Some(Self { fill, align, has_plus, is_alternate, pads_with_zeros, width, precision, kind })
    }

    /// Stable Rust takes only the width and the precision at run time, so this has a format string
    /// for each choice of the rest, and replaces a noncharacter by the fill.
    fn apply(&self, format: &dyn Fn(&mut Formatter) -> fmt::Result) -> String {
        let (value, width) = (Delegate(format), usize::from(self.width));
        macro_rules! choose {
            ([$($chosen:literal)*]) => {
                match self.precision.map(usize::from) {
                    Some(digits) => format!(concat!("{:", $($chosen,)* "1$.2$}"), value, width, digits),
                    None => format!(concat!("{:", $($chosen,)* "1$}"), value, width),
                }
            };
            ([$($chosen:literal)*] $flag:literal if $is_set:ident $($rest:tt)*) => {
                match self.$is_set {
                    true => choose!([$($chosen)* $flag] $($rest)*),
                    false => choose!([$($chosen)*] $($rest)*),
                }
            };
            ($align:literal) => {
                choose!([$align] "+" if has_plus "#" if is_alternate "0" if pads_with_zeros)
            };
        }
        let text = match self.align {
            "<" => choose!("\u{10ffff}<"),
            "^" => choose!("\u{10ffff}^"),
            ">" => choose!("\u{10ffff}>"),
            _ => return choose!(""),
        };
        text.replace('\u{10ffff}', self.fill)
    }
}

#[test]
fn values_come_out_as_std_formats_them() {
    macro_rules! check {
        ($tag:ident $bytes:expr, $value:expr, $($options:literal)*) => {$(
            let bytes: &[u8] = &$bytes;
            let head = [VALUE_MARK, ValueTag::$tag as u8];
            let length = (bytes.len() as u32).to_le_bytes();
            let sent = [&b"["[..], &head, $options.as_bytes(), &[VALUE_MARK], &length, bytes, b"]"].concat();
            assert_eq!(String::from_utf8(render(&sent)).unwrap(), format!(concat!("[{:", $options, "}]"), $value));
            assert!(render(&sent[..sent.len() - 2]).starts_with(b"[{..}"));
        )*};
    }
    check!(Signed (-2i16).to_le_bytes(), -2i16, "" "?" "#010x" "b" "é^7" "<<5" "+e" "05" "<05" "0");
    check!(Unsigned u128::MAX.to_le_bytes(), u128::MAX, "" "#X" "o" "+" "45");
    check!(Float 0.1f32.to_le_bytes(), 0.1f32, "" "?" ".12" "+09.2" "*>9.1E" ".0");
    check!(Float f64::NAN.to_le_bytes(), f64::NAN, "" "08" "^9");
    check!(Text *"a\"é".as_bytes(), "a\"é", "" "?" "6" ".1" "->6.2" ">9?");
    check!(Char u32::from('\n').to_le_bytes(), '\n', "?" "3");
    check!(Bool [1], true, "" ">6");
}
