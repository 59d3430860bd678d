//! The site on show, which the watcher replaces while requests read it.

use crate::site::Site;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

/// How long a page's question for news is kept waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, Default)]
pub struct State {
    pub site: Option<Arc<Site>>,
    /// Changes when the site does, and then pages reload.
    pub site_version: u128,
    pub error: Option<String>,
    /// Changes with the site or the error; 0 until the first load ends.
    pub version: u128,
}

#[derive(Default)]
pub struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn publish(&self, site: Option<Arc<Site>>, error: Option<String>) {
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
    pub fn after(&self, version: u128) -> State {
        let waited = self.changed.wait_timeout_while(self.lock(), LONGEST_WAIT, |state| state.version == version);
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}
