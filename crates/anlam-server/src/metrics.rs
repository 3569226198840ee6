//! Counts and times for Prometheus. They name a route's pattern, never the words in it.

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    queued: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let buckets: fn() -> Histogram = || Histogram::new(exponential_buckets(0.0005, 4.0, 9));
        let (requests, seconds, queued) =
            (Family::default(), Family::new_with_constructor(buckets), Gauge::default());
        let mut registry = Registry::with_prefix("anlam");
        registry.register("requests", "Requests answered", requests.clone());
        registry.register("request_seconds", "Time from a request to its answer", seconds.clone());
        registry.register("queued_requests", "Requests being read, waiting or worked on", queued.clone());
        Self { registry, requests, seconds, queued }
    }

    pub fn record(&self, route: &str, status: &str, time: Duration) {
        self.requests.get_or_create(&[("route", route.into()), ("status", status.into())]).inc();
        self.seconds.get_or_create(&[("route", route.into())]).observe(time.as_secs_f64());
    }

    pub fn text(&self, queued: usize) -> String {
        self.queued.set(queued as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}
