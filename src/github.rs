//! Workflow commands for GitHub Actions.

/// A line that marks a place in a file, or the step. The level is `error`, `warning` or `notice`.
pub fn annotation(level: &str, place: Option<(&str, usize)>, message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let place =
        place.map(|(file, line)| format!(" file={},line={line}", data(file).replace(':', "%3A").replace(',', "%2C")));
    format!("::{level}{}::{}\n", place.unwrap_or_default(), data(message))
}
