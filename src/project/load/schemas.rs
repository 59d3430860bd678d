//! JSON Schemas of the files that people edit, generated from the types that read them.

use super::files::Files;
use super::format::{DefinitionsFile, RedirectsFile, SiteFile, TargetFile};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;

/// Taplo, which is behind most editors' support of TOML, reads this.
pub const EDITOR_SETTINGS: &str = ".taplo.toml";

const RULES: &str = r#"# Gives editors completion. `isadoc schemas` renews the schemas.
[[rule]]
include = ["content/**/*.toml"]
exclude = ["content/site.toml", "content/targets/**"]
schema.path = "./schemas/definitions.json"

[[rule]]
include = ["content/site.toml"]
schema.path = "./schemas/site.json"

[[rule]]
include = ["content/targets/**/*.toml"]
schema.path = "./schemas/target.json"

[[rule]]
include = ["redirects.toml"]
schema.path = "./schemas/redirects.json"
"#;

fn schema<T: JsonSchema>() -> String {
    // A default only repeats that the field may be left out.
    let without_defaults = RecursiveTransform(|schema: &mut schemars::Schema| drop(schema.remove("default")));
    let generator = SchemaSettings::draft07().with_transform(without_defaults).into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<T>().as_value())
}

pub fn files() -> Files {
    let files = [
        ("schemas/site.json", schema::<SiteFile>()),
        ("schemas/target.json", schema::<TargetFile>()),
        ("schemas/definitions.json", schema::<DefinitionsFile>()),
        ("schemas/redirects.json", schema::<RedirectsFile>()),
        (EDITOR_SETTINGS, RULES.to_owned()),
    ];
    files.into_iter().map(|(name, text)| (name.to_owned(), text.into())).collect()
}
