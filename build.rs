//! Links GCC's unwinder into the binary, as the packages have zig's. Loading libgcc_s instead, once for the parent and
//! once for the worker, is a tenth of what the report costs beyond the driver's own time.

use std::env;
use std::path::Path;
use std::process::Command;

/// The one target on which this is measured and tested.
const TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_native = ["HOST", "TARGET"].iter().all(|name| env::var(name).is_ok_and(|triple| triple == TARGET));
    // The builder's own choices may bring a linker other than the `cc` asked here, or a second copy of the unwinder.
    let is_chosen = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    if !is_native || ["RUSTC_LINKER", "CARGO_ENCODED_RUSTFLAGS"].iter().any(is_chosen) {
        return;
    }
    let Ok(answer) = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output() else { return };
    let archive = String::from_utf8_lossy(&answer.stdout).trim().to_owned();
    // A compiler that lacks the file prints its bare name.
    if Path::new(&archive).is_absolute() {
        // An upgrade of GCC moves it.
        println!("cargo::rerun-if-changed={archive}");
        // Whole, since it comes after libgcc_s, which has satisfied every reference by then.
        for argument in ["-Wl,--whole-archive", &archive, "-Wl,--no-whole-archive"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}
