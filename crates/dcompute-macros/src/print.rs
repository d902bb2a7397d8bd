//! Takes the format string of a `println!` apart, so that a GPU can send arguments unformatted.
//!
//! Whatever this does not understand goes to `format_args!` whole, which also reports any mistake.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Ident, Lit, Token, ext::IdentExt, parse::Parser, parse_quote};

/// Takes the path of the library, a comma, and the user's arguments.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let (library, arguments) = (tokens.next(), TokenStream::from_iter(tokens.skip(1)));
    let (print, sink) =
        (quote!(#library::__private::print), Ident::new("sink", Span::mixed_site()));
    let whole = quote!(::core::format_args!(#arguments));
    let on_gpu = by_parts(&print, &sink, arguments).unwrap_or_else(|| {
        let text = Ident::new("text", Span::mixed_site());
        quote!(match #whole { #text => #print::line(|#sink| #sink.format(#text)) })
    });
    quote! {{
        #[cfg(target_arch = "nvptx64")]
        { #on_gpu; }
        #[cfg(not(target_arch = "nvptx64"))]
        { #print::line(#whole); }
    }}
}

#[derive(Debug, PartialEq)]
enum Piece<'a> {
    Text(&'a str),
    /// The argument's position or name, if given, and what follows the colon.
    Placeholder(&'a str, &'a str),
}

fn pieces(mut format: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some(start) = format.find(['{', '}']) {
        let (text, rest) = format.split_at(start);
        if rest.starts_with("{{") || rest.starts_with("}}") {
            pieces.push(Piece::Text(&format[..=start]));
            format = &rest[2..];
            continue;
        }
        let (inside, after) = rest.strip_prefix('{')?.split_once('}')?;
        let (argument, specification) = inside.split_once(':').unwrap_or((inside, ""));
        // The host knows neither widths from other arguments, nor `{:x?}` and `{:p}`.
        let options = specification.rsplit(['<', '^', '>']).next()?;
        let is_known = |c: char| c.is_ascii_digit() || "+#.".contains(c);
        let kinds = ["", "?", "x", "X", "o", "b", "e", "E"];
        kinds.contains(&options.trim_start_matches(is_known)).then_some(())?;
        pieces.extend([Piece::Text(text), Piece::Placeholder(argument, specification)]);
        format = after;
    }
    pieces.push(Piece::Text(format));
    pieces.retain(|piece| *piece != Piece::Text(""));
    Some(pieces)
}

fn ungrouped(expression: Expr) -> Expr {
    match expression {
        Expr::Group(group) => ungrouped(*group.expr),
        other => other,
    }
}

fn by_parts(print: &TokenStream, sink: &Ident, arguments: TokenStream) -> Option<TokenStream> {
    let mut arguments =
        Punctuated::<Expr, Token![,]>::parse_terminated.parse2(arguments).ok()?.into_iter();
    let Expr::Lit(ExprLit { lit: Lit::Str(format), .. }) = ungrouped(arguments.next()?) else {
        return None;
    };
    let named = |argument| match argument {
        Expr::Assign(pair) => match *pair.left {
            Expr::Path(name) => Some((name.path.get_ident()?.unraw().to_string(), *pair.right)),
            _ => None,
        },
        other => Some((String::new(), other)),
    };
    let (mut names, mut values): (Vec<_>, Vec<_>) = arguments.map(named).collect::<Option<_>>()?;
    let variable = |index: usize| format_ident!("argument_{index}", span = Span::mixed_site());
    let (given, mut implicit, mut steps, mut used) = (values.len(), 0.., Vec::new(), Vec::new());
    for piece in pieces(&format.value())? {
        let (argument, specification) = match piece {
            Piece::Placeholder(argument, specification) => (argument, specification),
            Piece::Text(text) => {
                steps.push(quote!(#sink.put(#text.as_bytes());));
                continue;
            }
        };
        let index = match (argument, argument.parse::<usize>()) {
            ("", _) => implicit.next().filter(|&index| index < given)?,
            (_, Ok(index)) => (index < given).then_some(index)?,
            (name, _) => match names.iter().position(|known| known == name) {
                Some(index) => index,
                None => {
                    let mut captured: Ident = syn::parse_str(name).ok()?;
                    captured.set_span(format.span());
                    names.push(name.into());
                    values.push(parse_quote!(#captured));
                    values.len() - 1
                }
            },
        };
        let (value, alone) = (variable(index), format!("{{:{specification}}}"));
        used.push(index);
        steps.push(quote! {
            (&#print::Argument(#value)).print(#sink, #specification, |#sink| {
                #sink.format(::core::format_args!(#alone, *#value))
            });
        });
    }
    (0..given).all(|index| used.contains(&index)).then_some(())?;
    let variables = (0..values.len()).map(variable);
    Some(quote! {
        match (#(&(#values),)*) {
            (#(#variables,)*) => #print::line(|#sink| {
                #[allow(unused_imports)]
                use #print::{OnDevice as _, OnHost as _};
                let _ = &#sink;
                #(#steps)*
            }),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::{Piece::*, pieces};

    #[test]
    fn a_format_is_split_at_its_placeholders() {
        let expected =
            [Text("a{"), Placeholder("", ""), Text("}"), Placeholder("x", "*^+8.2e"), Text("!")];
        assert_eq!(pieces("a{{{}}}{x:*^+8.2e}!").unwrap(), expected);
    }

    #[test]
    fn the_rest_is_left_to_format_args() {
        for format in ["{:w$}", "{:.*}", "{:1$}", "{:x?}", "{:p}", "{", "}", "{:}>4}x}"] {
            assert_eq!(pieces(format), None, "{format}");
        }
    }
}
