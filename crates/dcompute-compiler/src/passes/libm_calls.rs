//! Sends calls of the `libm` crate to the device library, whose `libm_calls.rs` chooses what they do.

use crate::error::Result;
use crate::ir::Module;
use crate::library::{Library, link_missing};

/// For `libm::math::sinf::sinf`, gives `sinf`.
fn public_name(path: &str) -> Option<&str> {
    Some(path.strip_prefix("libm::math::")?.split_once("::")?.1).filter(|name| !name.contains(':'))
}

pub fn redirect<'c>(module: &Module<'c>, libraries: &[&'c Library]) -> Result<()> {
    let mut originals = Vec::new();
    for function in module.definitions() {
        let path = function.demangled_name();
        let Some(name) = public_name(&path) else { continue };
        let ours = format!("dcompute.libm.{name}");
        if libraries.iter().any(|library| library.exports(&ours)) {
            let declare = || module.add_function(&ours, function.value_type());
            function.replace_uses(module.function(&ours).unwrap_or_else(declare));
            originals.push((format!("dcompute.original.{name}"), function.name()));
        }
    }
    link_missing(module, libraries)?;
    for (alias, original) in originals {
        if let Some((alias, original)) = module.function(&alias).zip(module.function(&original)) {
            alias.replace_uses(original);
        }
    }
    Ok(())
}
