//! Fills in patterns such as `{target}_{name}.html`.

/// A pattern with each `{name}` filled in. Other braces stay.
pub fn fill(pattern: &str, values: &[(&str, &str)]) -> String {
    let mut text = String::with_capacity(pattern.len() + values.iter().map(|(_, value)| value.len()).sum::<usize>());
    let mut rest = pattern;
    while let Some(start) = rest.bytes().position(|byte| byte == b'{') {
        let (name, value) =
            values.iter().copied().find(|(name, _)| rest[start..].starts_with(name)).unwrap_or(("{", "{"));
        text.extend([&rest[..start], value]);
        rest = &rest[start + name.len()..];
    }
    text + rest
}
