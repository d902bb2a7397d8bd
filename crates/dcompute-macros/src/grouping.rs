//! Keeps the grouping of expressions that a `macro_rules!` macro has passed in.
//!
//! rustc wraps `$value:expr` in invisible delimiters, so that `$value * 2` with `1 + 1` is 4. But it
//! ignores those delimiters in tokens that a procedural macro has taken apart and given back, and then
//! the result is 3. So a function's body goes back unopened, and elsewhere such an expression gets
//! real parentheses.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, ItemFn};

/// A function that an attribute is on.
pub struct Function {
    pub item: ItemFn,
    /// The braces of its body, as rustc gave them.
    body: Option<TokenTree>,
}

impl Function {
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        Ok(Self { body: last_token(tokens.clone()), item: syn::parse2(parenthesize(tokens))? })
    }
}

/// The whole function, or its body, may itself have come from a macro's argument.
fn last_token(tokens: TokenStream) -> Option<TokenTree> {
    match tokens.into_iter().last()? {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            last_token(group.stream())
        }
        token => Some(token),
    }
}

/// Gives the attributes and the signature as they are now, and the body as it was.
impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let mut header = Vec::from_iter(self.item.to_token_stream());
        header.pop();
        tokens.extend(header.into_iter().chain(self.body.clone()));
    }
}

/// Puts parentheses around each invisibly grouped expression that an operator could split.
pub fn parenthesize(tokens: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let rebuild = |(index, token): (usize, &TokenTree)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let stream = parenthesize(group.stream());
        let (mut delimiter, mut span) = (group.delimiter(), group.span());
        if delimiter == Delimiter::None
            && needs_parentheses(&tokens[..index], &stream, &tokens[index + 1..])
        {
            // With the span of an expansion, rustc does not warn if they prove needless.
            (delimiter, span) = (Delimiter::Parenthesis, span.resolved_at(Span::mixed_site()));
        }
        let mut rebuilt = Group::new(delimiter, stream);
        rebuilt.set_span(span);
        rebuilt.into()
    };
    tokens.iter().enumerate().map(rebuild).collect()
}

/// Other fragments can look like expressions, as the attribute `doc = ""` and the literal `-1` do,
/// and parentheses would spoil them. So only a fragment beside an operator gets any.
fn needs_parentheses(before: &[TokenTree], fragment: &TokenStream, after: &[TokenTree]) -> bool {
    let is_one_of = |token: Option<&TokenTree>, symbols: &str| matches!(token, Some(TokenTree::Punct(symbol)) if symbols.contains(symbol.as_char()));
    let has_postfix = is_one_of(after.first(), ".?")
        || matches!(after.first(), Some(TokenTree::Group(it)) if it.delimiter() != Delimiter::Brace);
    // These also end `==`, `!=`, `<=` and `>=`.
    let follows_comparison =
        is_one_of(before.last(), "=") && is_one_of(before.iter().nth_back(1), "=!<>");
    let has_operator = is_one_of(before.last(), "+-*/%^&|<>!.")
        || follows_comparison
        || is_one_of(after.first(), "+-*/%^&|<>!=")
        || matches!(after.first(), Some(TokenTree::Ident(word)) if word == "as");
    match syn::parse2(fragment.clone()) {
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_) | Expr::Field(_)) => has_postfix,
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Assign(_))
        | Ok(Expr::Closure(_) | Expr::Return(_) | Expr::Break(_)) => has_postfix || has_operator,
        _ => false,
    }
}
