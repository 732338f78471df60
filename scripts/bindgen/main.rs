//! `bindgen WASM FOLDER NAME` does what `wasm-bindgen --target bundler --no-typescript` does.
//!
//! That tool is on neither npm nor conda-forge, and most of its time to compile goes to a test
//! runner and a web server that we do not use. This is its library alone.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [wasm, folder, name] = &args[..] else {
        bail!("usage: bindgen WASM FOLDER NAME");
    };
    Bindgen::new().input_path(wasm).bundler(true)?.typescript(false).out_name(name).generate(folder)
}
