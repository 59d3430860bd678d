//! A start tag, with the attributes that links depend on.

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Namespace {
    #[default]
    Html,
    Svg,
    MathMl,
}

macro_rules! attributes {
    ($($variant:ident = $names:pat,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Attribute { $($variant,)* }

        impl Attribute {
            const COUNT: usize = [$(Self::$variant,)*].len();

            fn named(name: &[u8]) -> Option<Self> {
                match name {
                    $($names => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

attributes! {
    Background = b"background",
    Charset = b"charset",
    Content = b"content",
    Data = b"data",
    DataFragment = b"data-fragment",
    Encoding = b"encoding",
    FontStyle = b"color" | b"face" | b"size",
    Href = b"href",
    HttpEquiv = b"http-equiv",
    Id = b"id",
    ImageSrcset = b"imagesrcset",
    Name = b"name",
    OnLoad = b"onload",
    Poster = b"poster",
    Rel = b"rel",
    ShadowRootMode = b"shadowrootmode",
    Src = b"src",
    SrcDoc = b"srcdoc",
    Srcset = b"srcset",
    Type = b"type",
    XlinkHref = b"xlink:href",
}

/// One of these serves a whole page, so that its buffers are allocated once.
#[derive(Default)]
pub struct Tag {
    pub name: Vec<u8>,
    /// Its offset in the page.
    pub start: usize,
    pub is_self_closing: bool,
    pub namespace: Namespace,
    /// In a `<template>`, and so no part of the document's own tree.
    pub is_in_template: bool,
    /// In a `<template>` that is not shown as a shadow tree either.
    pub is_inert: bool,
    pub is_in_noscript: bool,
    /// A bit for each attribute that the tag has.
    present: u32,
    /// Each value, and its offset in the page.
    values: [(Vec<u8>, usize); Attribute::COUNT],
}

impl Tag {
    pub fn in_noscript() -> Self {
        Self { is_in_noscript: true, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.name.clear();
        (self.present, self.is_self_closing) = (0, false);
    }

    /// Starts an attribute, if it is one that matters. Of two with one name, the first counts.
    pub fn add(&mut self, name: &[u8], offset: usize) -> Option<Attribute> {
        let attribute = Attribute::named(name).filter(|attribute| !self.has(*attribute))?;
        self.present |= 1 << attribute as u32;
        let value = &mut self.values[attribute as usize];
        value.0.clear();
        value.1 = offset;
        Some(attribute)
    }

    pub fn extend(&mut self, attribute: Attribute, part: &[u8]) {
        self.values[attribute as usize].0.extend_from_slice(part);
    }

    pub fn has_attributes(&self) -> bool {
        self.present != 0
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.present & (1 << attribute as u32) != 0
    }

    pub fn bytes(&self, attribute: Attribute) -> Option<&[u8]> {
        self.has(attribute).then(|| self.values[attribute as usize].0.as_slice())
    }

    pub fn text(&self, attribute: Attribute) -> Option<&str> {
        str::from_utf8(self.bytes(attribute)?).ok()
    }

    pub fn offset(&self, attribute: Attribute) -> usize {
        self.values[attribute as usize].1
    }

    /// Whether the attribute is one of these keywords, in any letter case.
    pub fn is(&self, attribute: Attribute, keywords: &[&str]) -> bool {
        self.text(attribute).is_some_and(|value| keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(value)))
    }

    /// Whether it is a `<script>` that holds or names code, and not data.
    pub fn is_running_script(&self) -> bool {
        let is_code = |kind: &str| {
            let kind = kind.trim_ascii().to_ascii_lowercase();
            kind.is_empty() || kind == "module" || kind.ends_with("javascript") || kind.ends_with("ecmascript")
        };
        self.name == b"script"
            && !self.is_inert
            && !self.is_in_noscript
            && self.text(Attribute::Type).is_none_or(is_code)
    }
}
