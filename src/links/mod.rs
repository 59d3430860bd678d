//! Checks the links of any set of HTML files, as a browser would follow them.
//!
//! Each page is read once, on any thread: `decode`, `scan`, `uses` and `read` turn its bytes into ids
//! and located links, and `pieces` spares them the HTML that they have seen.
//! When all are read, `follow` judges the links that depend on other pages.

mod checker;
mod decode;
mod external;
pub mod findings;
pub mod folder;
mod follow;
mod locate;
mod nesting;
mod options;
mod page;
mod pieces;
mod read;
mod refresh;
pub mod report;
mod scan;
mod tag;
mod uses;

pub use checker::Checker;
pub use options::Options;
