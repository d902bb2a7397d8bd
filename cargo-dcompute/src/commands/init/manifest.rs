//! Gives a workspace's manifest what the templates' has, and keeps its formatting.

use super::KERNELS;
use crate::{cli::Template, config::HostConfig, files, templates, user_manifest, vendor};
use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8Path;
use toml_edit::{Array, DocumentMut, Item, RawString, Table, Value};

pub struct Edited {
    pub text: String,
    /// Whether it now points to a copy of our crates that is not there yet.
    pub needs_vendored_crates: bool,
}

pub fn with_device_crate(original: &str, folder: &Utf8Path, name: &str) -> Result<Edited> {
    let model: DocumentMut =
        str::from_utf8(&templates::files(Template::Basic)?["Cargo.toml"])?.parse()?;
    let mut needs_vendored_crates = false;
    let text = user_manifest::edited(original, |document| {
        for member in [files::portable(folder), HostConfig::read(document)?.path] {
            list(document, "members", &member)?;
        }
        for (ours, theirs) in [(KERNELS, name), ("dcompute", "dcompute")] {
            let settings = &model["profile"]["dev"]["package"][ours];
            add_missing(document, &["profile", "dev", "package", theirs], settings)?;
        }
        if let Some(patches) = model.get("patch").and_then(|patch| patch.get("crates-io")) {
            needs_vendored_crates = add_missing(document, &["patch", "crates-io"], patches)?;
        }
        if needs_vendored_crates {
            list(document, "exclude", vendor::FOLDER)?;
        }
        Ok(())
    })?;
    Ok(Edited { text, needs_vendored_crates })
}

/// The item at `path`. Tables on the way to it are made if need be.
fn entry<'a>(document: &'a mut DocumentMut, path: &[&str], new: Item) -> Result<&'a mut Item> {
    let mut item = document.as_item_mut();
    for (depth, key) in path.iter().enumerate() {
        let mut between = Table::new();
        between.set_implicit(true);
        let new = if depth + 1 == path.len() { new.clone() } else { between.into() };
        let table = item.as_table_like_mut();
        let table = table.with_context(|| format!("`{}` is no table", path[..depth].join(".")))?;
        if !table.contains_key(key) {
            table.insert(key, new);
        }
        item = table.get_mut(key).expect("it was just inserted");
    }
    Ok(item)
}

/// Returns whether the table at `path` lacked any of the keys of `model`.
fn add_missing(document: &mut DocumentMut, path: &[&str], model: &Item) -> Result<bool> {
    let table = entry(document, path, toml_edit::table())?.as_table_like_mut();
    let table = table.with_context(|| format!("`{}` is no table", path.join(".")))?;
    let count = table.len();
    for (key, value) in model.as_table().into_iter().flatten() {
        if !table.contains_key(key) {
            table.insert(key, value.clone());
        }
    }
    Ok(table.len() > count)
}

/// Adds `path` to the workspace's list `key`, unless that covers it already.
fn list(document: &mut DocumentMut, key: &str, path: &str) -> Result<()> {
    let list = entry(document, &["workspace", key], toml_edit::value(Array::new()))?.as_array_mut();
    let list = list.with_context(|| format!("`workspace.{key}` is no array"))?;
    let covers = [path.into(), Utf8Path::new(path).with_file_name("*")];
    if list.iter().filter_map(Value::as_str).any(|known| covers.contains(&known.into())) {
        return Ok(());
    }
    let text =
        |space: Option<&RawString>| String::from(space.and_then(|it| it.as_str()).unwrap_or(""));
    let has_comma = list.trailing_comma();
    let mut end = text(Some(list.trailing()));
    let mut start = String::new();
    if let Some(last) = list.iter_mut().last() {
        let before = text(last.decor().prefix());
        start = before.rfind('\n').map_or(" ", |line| &before[line..]).into();
        if !has_comma {
            end.insert_str(0, &text(last.decor().suffix()));
            last.decor_mut().set_suffix("");
        }
    }
    // A comment after the last entry stays with it.
    if let Some(line) = end.rfind('\n').filter(|&line| !end[..line].trim().is_empty()) {
        start = format!("{}\n{}", &end[..line], start.trim_start_matches('\n'));
        end.drain(..line);
    }
    list.push_formatted(Value::from(path).decorated(start, ""));
    list.set_trailing(end);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_layout() {
        for (before, after) in [
            ("[]", r#"["a/new"]"#),
            (r#"[ 'x' ]"#, r#"[ 'x', "a/new" ]"#),
            (r#"["a/*"]"#, r#"["a/*"]"#),
            (r#"["a/new/"]"#, r#"["a/new/"]"#),
            ("[\n\t'x',\n]", "[\n\t'x',\n\t\"a/new\",\n]"),
            ("[\n  # one\n  'x', # two\n]", "[\n  # one\n  'x', # two\n  \"a/new\",\n]"),
            ("[\n  'x' # two\n]", "[\n  'x', # two\n  \"a/new\"\n]"),
        ] {
            let mut document = format!("[workspace]\nmembers = {before}\n").parse().unwrap();
            list(&mut document, "members", "a/new").unwrap();
            assert_eq!(document.to_string(), format!("[workspace]\nmembers = {after}\n"));
        }
    }
}
