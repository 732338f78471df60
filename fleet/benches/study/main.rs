//! `cargo bench -p loopscope --bench study -- --help`: how often the analyses are right, on seeded
//! synthetic fleets.

mod trials;

use clap::Parser;
use std::sync::Mutex;
use trials::{Case, Outcome};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Args {
    /// Only the cases whose names start with one of these
    cases: Vec<String>,
    /// How many fleets each case is tried on
    #[arg(long, default_value_t = 100)]
    runs: u64,
    /// The first run's seed. The method was tuned on lower ones
    #[arg(long, default_value_t = 5_000_000)]
    seed: u64,
    /// Multiplies the number of sessions in a realistic fleet
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Print what came out of each wrong run
    #[arg(long)]
    wrong: bool,
    /// Print a row for each case, as docs/performance.md has them
    #[arg(long, conflicts_with = "wrong")]
    markdown: bool,
    /// Print the names of the cases, and run none
    #[arg(long)]
    list: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Every run's outcomes, each with its seed.
fn run(case: &Case, args: &Args) -> Vec<(u64, Outcome)> {
    let seeds = Mutex::new(args.seed..args.seed + args.runs);
    let next_seed = || seeds.lock().unwrap().next();
    let outcomes = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    let own = case.run(seed, args.scale);
                    outcomes.lock().unwrap().extend(own.into_iter().map(|each| (seed, each)));
                }
            });
        }
    });
    let mut outcomes = outcomes.into_inner().unwrap();
    outcomes.sort_by(|a, b| (&a.1.question, a.0).cmp(&(&b.1.question, b.0)));
    outcomes
}

fn percent_right(outcomes: &[(u64, Outcome)]) -> f64 {
    100.0 * outcomes.iter().filter(|(_, each)| each.is_right).count() as f64 / outcomes.len() as f64
}

fn main() {
    let args = Args::parse();
    let is_chosen = |case: &&Case| {
        args.cases.is_empty() || args.cases.iter().any(|start| case.name.starts_with(start))
    };
    for case in trials::cases().iter().filter(is_chosen) {
        if args.list {
            println!("{}", case.name);
            continue;
        }
        let outcomes = run(case, &args);
        let questions = outcomes.chunk_by(|a, b| a.1.question == b.1.question);
        if args.markdown {
            let score = |own: &[(u64, Outcome)]| {
                format!("{}: {:.1}%", own[0].1.question, percent_right(own))
            };
            let scores: Vec<_> = questions.map(score).collect();
            println!("| `{}` | {} |", case.name, scores.join("; "));
            continue;
        }
        for own in questions {
            let (percent, question) = (percent_right(own), &own[0].1.question);
            println!("{percent:5.1}% of {:4}  {:28} {question}", own.len(), case.name);
            for (seed, outcome) in own.iter().filter(|(_, each)| args.wrong && !each.is_right) {
                println!("    seed {seed}: {}", outcome.answer.replace('\n', "\n        "));
            }
        }
    }
}
