//! `cargo bench --bench fleet [-- SUMMARIES]`: collecting, importing and reporting a synthetic fleet.
//!
//! Every summary has five signals. The load comes from this process, so it shares the cores with the collector.
//! Peak memory is read from `/proc`, so it needs Linux.

use loopscope::simulate::Fleet;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const BINARY: &str = env!("CARGO_BIN_EXE_loopscope");
const CONNECTIONS: usize = 64;
const MOST_POSTED: usize = 200_000;

fn summaries(count: usize) -> impl Iterator<Item = String> {
    let fleet = Fleet { seed: 1, sessions: count as u64, days: 28, until_ms: 1_772_323_200_000 };
    fleet
        .sessions()
        .flatten()
        .filter(|summary| !summary.unclean)
        .take(count)
        .map(|summary| serde_json::to_string(&summary).unwrap())
}

/// Runs the command to its end. Returns the seconds it took and its peak memory in MB.
fn measure(folder: &Path, args: &[&str]) -> (f64, f64) {
    let start = Instant::now();
    let mut process = Command::new(BINARY)
        .current_dir(folder)
        .args(args)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak_kb = 0.0;
    loop {
        let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap_or_default();
        let reading =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        peak_kb = reading.unwrap_or(peak_kb);
        if let Some(exit) = process.try_wait().unwrap() {
            assert!(exit.success(), "{args:?} failed");
            return (start.elapsed().as_secs_f64(), peak_kb / 1000.0);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Posts each body in turn over one connection, and checks that it was stored.
fn post_all(address: &str, bodies: &[String]) {
    let mut stream = BufReader::new(TcpStream::connect(address).unwrap());
    for body in bodies {
        let request =
            format!("POST /v1/summaries HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.get_mut().write_all(request.as_bytes()).unwrap();
        let head = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let length: usize = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse::<usize>().ok()).sum();
        let mut reply = vec![0; length];
        stream.read_exact(&mut reply).unwrap();
        assert!(reply.starts_with(br#"{"stored":1,"#));
    }
}

fn collect(folder: &Path, count: usize) {
    let bodies: Vec<_> = summaries(count).collect();
    let serve = ["serve", "--listen", "127.0.0.1:0", "--store", "posted.db"];
    let mut server = Command::new(BINARY).current_dir(folder).args(serve).stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().nth(1).unwrap().unwrap();
    let address = line.split('/').nth(2).unwrap();
    let start = Instant::now();
    std::thread::scope(|scope| {
        bodies
            .chunks(count.div_ceil(CONNECTIONS))
            .for_each(|bodies| _ = scope.spawn(move || post_all(address, bodies)));
    });
    let rate = count as f64 / start.elapsed().as_secs_f64();
    println!("serve:  {count} summaries over {CONNECTIONS} connections, {rate:.0} a second");
    server.kill().and_then(|()| server.wait()).unwrap();
}

/// Returns the seconds that the report takes.
fn import_and_report(folder: &Path, count: usize) -> f64 {
    let mut file = BufWriter::new(std::fs::File::create(folder.join("fleet.jsonl")).unwrap());
    summaries(count).for_each(|line| writeln!(file, "{line}").unwrap());
    file.into_inner().unwrap().sync_all().unwrap();
    let store = format!("{count}.db");
    let (seconds, megabytes) = measure(folder, &["import", "fleet.jsonl", "--store", &store]);
    let [sent, stored] = ["fleet.jsonl", &store].map(|name| folder.join(name).metadata().unwrap().len() / count as u64);
    println!(
        "import: {count} summaries, {:.0} a second, {megabytes:.0} MB; {sent} bytes each, {stored} stored",
        count as f64 / seconds
    );
    let mut runs = [(); 5].map(|()| measure(folder, &["report", "--by", "model", "--store", &store]));
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("report: {count} summaries by model, median of 5: {:.2} s, {:.0} MB", runs[2].0, runs[2].1);
    runs[2].0
}

fn main() {
    let count = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(1_000_000);
    let folder = tempfile::tempdir().unwrap();
    collect(folder.path(), count.min(MOST_POSTED));
    let [tenth, whole] = [count / 10, count].map(|count| import_and_report(folder.path(), count));
    println!("ten times the data takes {:.1} times as long to report", whole / tenth);
}
