//! The flags that choose how the log on standard error is written.

use tracing::level_filters::LevelFilter;

/// How events are written.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One object a line
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

/// The flags that every subcommand takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Logging")]
pub struct Options {
    /// How to write the log on standard error
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        env = "LOOPSCOPE_LOG_FORMAT",
        default_value = "text"
    )]
    #[arg(ignore_case = true, hide_env_values = true)]
    pub log_format: Format,
    /// The least important events to log
    #[arg(
        long,
        global = true,
        value_name = "LEVEL",
        env = "LOOPSCOPE_LOG_LEVEL",
        default_value = "info"
    )]
    #[arg(ignore_case = true, hide_env_values = true)]
    log_level: Level,
}

impl Options {
    /// Starts the process's log.
    pub fn install(&self) {
        let level = match self.log_level {
            Level::Error => LevelFilter::ERROR,
            Level::Warn => LevelFilter::WARN,
            Level::Info => LevelFilter::INFO,
            Level::Debug => LevelFilter::DEBUG,
        };
        // Reporting a failed write on the same stream would panic, and a closed log must not end a
        // collector.
        let log = tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_max_level(level)
            .log_internal_errors(false);
        match self.log_format {
            Format::Text => log.with_target(false).init(),
            Format::Json => log.json().flatten_event(true).init(),
        }
    }
}
