//! Lets the binary find DuckDB's shared library when it runs outside cargo.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=DUCKDB_LIB_DIR");
    if env::var_os("CARGO_FEATURE_BUNDLED").is_some() {
        return Ok(());
    }
    let (own_folder, library) = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => ("@executable_path", "libduckdb.dylib"),
        _ => ("$ORIGIN", "libduckdb.so"),
    };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{own_folder}");

    // libduckdb-sys unpacks its download into the folder that it reports as the include path.
    let folder = env::var_os("DUCKDB_LIB_DIR")
        .or_else(|| env::var_os("DEP_DUCKDB_INCLUDE"))
        .map(PathBuf::from);
    let Some(folder) = folder.filter(|folder| folder.join(library).is_file()) else {
        return Ok(());
    };
    // Second choice, for a binary that is copied without its library.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());

    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    match out_dir
        .ancestors()
        .find(|folder| folder.ends_with("build"))
        .and_then(Path::parent)
    {
        Some(binaries) => place(&folder.join(library), &binaries.join(library)),
        None => Ok(()),
    }
}

fn place(library: &Path, destination: &Path) -> io::Result<()> {
    // Writing over the old file would crash a running server that has it mapped.
    let _ = fs::remove_file(destination);
    fs::hard_link(library, destination).or_else(|_| fs::copy(library, destination).map(drop))
}
