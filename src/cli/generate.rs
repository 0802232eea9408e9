//! `devicequery generate`

use super::{Cli, Error, Outcome, Result, output};
use crate::render::comparison::DiffReport;
use crate::{CheckReport, Diagnosis, FleetReport, Snapshot, TestReport};
use clap::CommandFactory;
use std::io::Write;
use std::path::PathBuf;

/// Make a JSON Schema, shell completions or man pages
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  devicequery generate schema snapshot
  devicequery generate completions bash")]
pub struct Arguments {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Print the JSON Schema of a snapshot, or of a command's JSON
    #[command(after_help = "Example:\n  devicequery generate schema fleet")]
    Schema {
        #[arg(default_value = "snapshot")]
        kind: Kind,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  devicequery generate completions zsh > _devicequery")]
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command into a folder, which is made if need be
    #[command(after_help = "Example:\n  devicequery generate man ~/.local/share/man/man1")]
    Man { folder: PathBuf },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Snapshot,
    Diff,
    Doctor,
    Inspect,
    Test,
    Check,
    Fleet,
}

pub fn run(Arguments { what }: Arguments) -> Result {
    match what {
        What::Schema { kind } => output::json(&schema(kind)),
        What::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "devicequery", &mut script);
            output::plain(|out| out.write_all(&script))
        }
        What::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|cause| Error::Path { path: folder, cause }),
    }?;
    Ok(Outcome::Passed)
}

fn schema(kind: Kind) -> schemars::Schema {
    use schemars::schema_for;
    match kind {
        Kind::Snapshot => schema_for!(Snapshot),
        Kind::Diff => schema_for!(DiffReport),
        Kind::Doctor => schema_for!(Diagnosis),
        Kind::Inspect => schema_for!(crate::Inspection),
        Kind::Test => schema_for!(TestReport),
        Kind::Check => schema_for!(CheckReport),
        Kind::Fleet => schema_for!(FleetReport),
    }
}
