//! A preview on loopback. Pages are rendered from memory when they are asked for, so a change shows
//! without a whole build, and no file on disk can be reached.

mod respond;
mod watch;

use crate::load::Project;
use crate::site::Site;
use anyhow::{Result, anyhow};
use socket2::SockRef;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};
use tiny_http::Server;

/// How long a page's question for news is kept waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, Default)]
struct State {
    site: Option<Arc<Site>>,
    /// Changes when the site does, and then pages reload.
    site_version: u128,
    error: Option<String>,
    /// Changes with the site or the error; 0 until the first load ends.
    version: u128,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, site: Option<Arc<Site>>, error: Option<String>) {
        let mut state = self.lock();
        // From the clock, so that a page of an earlier run never looks current.
        let version = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis().max(state.version + 1);
        let is_same_site = state.site.as_ref().map(Arc::as_ptr) == site.as_ref().map(Arc::as_ptr);
        let site_version = if is_same_site { state.site_version } else { version };
        let earlier = std::mem::replace(&mut *state, State { site, site_version, error, version });
        drop(state);
        self.changed.notify_all();
        // Freeing a site takes a while, and nobody should wait for it.
        drop(earlier);
    }

    /// The state, once it is no longer at this version.
    fn after(&self, version: u128) -> State {
        let waited = self.changed.wait_timeout_while(self.lock(), LONGEST_WAIT, |state| state.version == version);
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}

pub struct Preview {
    server: Server,
    address: SocketAddr,
}

impl Preview {
    pub fn bind(port: u16) -> Result<Self> {
        let cannot = |error| anyhow!("cannot listen on port {port}: {error}; choose another with --port");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot)?;
        // Connections inherit this. Without it, each body waits 40 ms behind its headers.
        SockRef::from(&listener).set_tcp_nodelay(true)?;
        let address = listener.local_addr()?;
        let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
        Ok(Self { server, address })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the process ends. `tell` gets the outcome of each change.
    pub fn run(&self, project: &Project, tell: impl Fn(&str) + Send) {
        let shared = &Shared::default();
        thread::scope(|scope| {
            scope.spawn(move || watch::watch(project, shared, tell));
            for request in self.server.incoming_requests() {
                scope.spawn(move || respond::respond(request, shared));
            }
        });
    }
}
