//! The `--format` of the subcommands that print a table or JSON.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
}

#[derive(clap::Args)]
pub struct FormatArg {
    /// How to write it
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: Format,
}
