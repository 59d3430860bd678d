//! Users' text: places and problems in it, Markdown, patterns, and what may reach a terminal.

pub mod cursor;
pub mod file;
pub mod github;
pub mod json;
pub mod order;
pub mod placeholders;
pub mod problem;
pub mod prose;
pub mod site_path;
pub mod source;
pub mod style;
pub mod wildcard;
pub mod words;
