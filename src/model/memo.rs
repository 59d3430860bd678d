//! Results that many pages or comparisons share, each made once by whichever thread needs it first.

use rustc_hash::FxHashMap;
use std::borrow::Borrow;
use std::convert::Infallible;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

/// Values are cloned out, so a large one should be in an `Arc`.
#[derive(Debug)]
pub struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Two threads may both make a value; they make the same one.
    pub fn get<Q, E>(&self, key: &Q, make: impl FnOnce() -> Result<V, E>) -> Result<V, E>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key) {
            return Ok(value.clone());
        }
        let value = make()?;
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key.to_owned(), value.clone());
        Ok(value)
    }

    /// For a value whose making cannot fail.
    pub fn get_or<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let Ok(value) = self.get(key, || Ok::<_, Infallible>(make()));
        value
    }
}
