//! Asks other hosts whether their URLs exist, without pressing any of them.

use crate::text::order::Ordered;
use itertools::Itertools;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, SystemTime};
use ureq::Agent;
use ureq::http::Response;
use ureq::tls::TlsConfig;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(15);
const AT_ONCE: usize = 16;
const AT_ONCE_PER_HOST: usize = 2;
const MOST_RETRIES: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// The Fetch standard's limit.
const MOST_REDIRECTS: u32 = 20;
/// What browsers send for a page. Some hosts answer 404 to a bare `*/*`.
const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/// The URLs that fail, in order, each with the reason.
pub fn failures<'a>(urls: impl Iterator<Item = &'a str>) -> Vec<(&'a str, String)> {
    let by_host = urls.into_group_map_by(|url| Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)));
    // A lane is asked one URL at a time.
    let lanes = by_host.values().flat_map(|urls| urls.chunks(urls.len().div_ceil(AT_ONCE_PER_HOST)));
    let workers = lanes.clone().count().min(AT_ONCE);
    let lanes = Mutex::new(lanes);
    let next_lane = || lanes.lock().ok()?.next();
    let work = || {
        let agent = agent();
        std::iter::from_fn(next_lane).flatten().filter_map(|url| Some((*url, ask(&agent, url).err()?))).collect_vec()
    };
    thread::scope(|scope| {
        let workers = (0..workers).map(|_| scope.spawn(work)).collect_vec();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined.flat_map(|failed| failed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).ordered().collect()
    })
}

fn agent() -> Agent {
    // The other provider takes a minute longer to compile.
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, and a link check sends no secret")]
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(TIMEOUT))
        .http_status_as_error(false)
        .max_redirects(MOST_REDIRECTS)
        .accept(ACCEPT)
        .user_agent(concat!("isadoc/", env!("CARGO_PKG_VERSION")))
        .build()
        .into()
}

fn ask(agent: &Agent, url: &str) -> Result<(), String> {
    // Each URL is asked for as by a new visitor, so that no answer depends on the order.
    agent.cookie_jar_lock().clear();
    // Many servers refuse HEAD, and in many ways. One that asks for a pause is left alone.
    let response = match patiently(|| agent.head(url).call()) {
        Ok(response) if response.status().is_success() || retry_after(&response).is_some() => Ok(response),
        Err(error @ ureq::Error::Timeout(_)) => Err(error),
        _ => patiently(|| agent.get(url).call()),
    };
    match response {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(format!("the server answers {}", response.status())),
        Err(ureq::Error::Timeout(_)) => Err(format!("no answer in {} s", TIMEOUT.as_secs())),
        Err(error) => Err(error.to_string()),
    }
}

fn patiently<B>(request: impl Fn() -> Result<Response<B>, ureq::Error>) -> Result<Response<B>, ureq::Error> {
    for _ in 0..MOST_RETRIES {
        let response = request()?;
        match retry_after(&response) {
            Some(wait) if wait <= LONGEST_WAIT => thread::sleep(wait),
            _ => return Ok(response),
        }
    }
    request()
}

fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let header = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
    let asked = header.map(str::trim).and_then(|asked| match asked.parse::<u64>() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Some(Duration::MAX),
        Err(_) => Some(httpdate::parse_http_date(asked).ok()?.duration_since(SystemTime::now()).unwrap_or_default()),
    });
    match response.status().as_u16() {
        429 => asked.or(Some(Duration::from_secs(1))),
        503 => asked,
        _ => None,
    }
}
