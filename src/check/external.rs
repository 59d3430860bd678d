//! Asks other hosts whether their URLs exist, without pressing any of them.

use super::{Broken, Findings};
use itertools::Itertools;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, SystemTime};
use ureq::Agent;
use ureq::http::Response;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(15);
const AT_ONCE: usize = 16;
const AT_ONCE_PER_HOST: usize = 2;
const MOST_RETRIES: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Moves each external URL that fails to the broken ones, and drops the rest.
pub fn check_external(findings: &mut Findings) {
    let agent: Agent = Agent::config_builder()
        .timeout_global(Some(TIMEOUT))
        .http_status_as_error(false)
        .user_agent(concat!("isadoc/", env!("CARGO_PKG_VERSION")))
        .build()
        .into();
    let host = |url: &String| Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
    let by_host = std::mem::take(&mut findings.external).into_iter().into_group_map_by(|(url, _)| host(url));
    // A lane is asked one URL at a time.
    let lanes = by_host.values().flat_map(|urls| urls.chunks(urls.len().div_ceil(AT_ONCE_PER_HOST)));
    let lanes = Mutex::new(lanes);
    let next_lane = || lanes.lock().ok()?.next();
    let work = || {
        let urls = std::iter::from_fn(next_lane).flatten();
        let broken = urls.filter_map(|(url, mentions)| {
            Some((Broken { destination: url.clone(), reason: ask(&agent, url).err()? }, mentions.clone()))
        });
        broken.collect_vec()
    };
    thread::scope(|scope| {
        let workers = (0..AT_ONCE).map(|_| scope.spawn(work)).collect_vec();
        for worker in workers {
            findings.broken.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
}

fn ask(agent: &Agent, url: &str) -> Result<(), String> {
    // Many servers refuse HEAD, and in many ways.
    let response = match patiently(|| agent.head(url).call()) {
        Ok(response) if response.status().is_success() || response.status() == 429 => Ok(response),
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
    let asked = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
    match (response.status().as_u16(), asked) {
        (429 | 503, Some(asked)) => asked.trim().parse().map(Duration::from_secs).ok().or_else(|| {
            Some(httpdate::parse_http_date(asked).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        }),
        (429, None) => Some(Duration::from_secs(1)),
        _ => None,
    }
}
