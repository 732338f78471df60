//! A stand-in for an OTLP receiver on loopback, which answers from a script.

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::metrics::v1::{ExponentialHistogramDataPoint, metric::Data};
use prost::Message;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

/// Closes the connection with no reply.
pub const HANG_UP: &str = "";

pub struct Post {
    /// The request line and the headers, in lower case.
    pub head: String,
    /// Inflated.
    pub body: Vec<u8>,
}

impl Post {
    pub fn histograms(&self) -> Vec<ExponentialHistogramDataPoint> {
        let resources = ExportMetricsServiceRequest::decode(&*self.body).unwrap().resource_metrics;
        let metrics =
            resources.into_iter().flat_map(|it| it.scope_metrics).flat_map(|it| it.metrics);
        let points = metrics.filter_map(|metric| match metric.data? {
            Data::ExponentialHistogram(histogram) => Some(histogram.data_points),
            _ => None,
        });
        points.flatten().collect()
    }
}

/// Each of `script` is a status, then any headers, then after an empty line any body. After them it
/// answers 200.
pub fn receiver(script: &[&str]) -> (String, Receiver<Post>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, posts)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
    let mut script = Vec::from_iter(script.iter().map(|reply| reply.to_string())).into_iter();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(|stream| BufReader::new(stream.unwrap())) {
            let mut head = String::new();
            while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
            let head = head.to_lowercase();
            let length = head
                .lines()
                .find_map(|line| line.strip_prefix("content-length: "))
                .unwrap()
                .parse()
                .unwrap();
            let (mut sent, mut body) = (stream.by_ref().take(length), Vec::new());
            match head.contains("content-encoding: gzip") {
                true => flate2::read::GzDecoder::new(sent).read_to_end(&mut body).unwrap(),
                false => sent.read_to_end(&mut body).unwrap(),
            };
            let _ = sender.send(Post { head, body });
            let reply = script.next().unwrap_or("200".into());
            if reply != HANG_UP {
                let (start, text) = reply.split_once("\n\n").unwrap_or((&reply, ""));
                let (status, headers) = (&start[..3], start[3..].replace('\n', "\r\n"));
                let _ = write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} -{headers}\r\nConnection: close\r\n\r\n{text}"
                );
            }
        }
    });
    (url, posts)
}
