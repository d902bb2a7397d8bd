//! Fetches distilgpt2's weights once, into the user's cache.

use model::Result;
use std::{env, fs, path::PathBuf, process};

/// 353 MB, published by Hugging Face under the Apache 2.0 licence.
const URL: &str = "https://huggingface.co/distilbert/distilgpt2/resolve/main/model.safetensors";

pub fn distilgpt2() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = cache
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .ok_or("there is no home folder")?
        .join("dcompute-gpt2");
    let path = folder.join("distilgpt2.safetensors");
    if !path.exists() {
        eprintln!("Downloading {URL} to {}", path.display());
        fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        // Only a whole file gets the final name.
        let partial = path.with_extension(format!("{}.partial", process::id()));
        let mut curl = process::Command::new("curl");
        curl.args(["--fail", "--location", "--progress-bar", URL, "--output"]).arg(&partial);
        if !curl.status().map_err(|error| format!("cannot run curl: {error}"))?.success() {
            fs::remove_file(partial).ok();
            return Err("the download failed; pass the path of a model.safetensors instead".into());
        }
        fs::rename(partial, &path)?;
    }
    Ok(path)
}
