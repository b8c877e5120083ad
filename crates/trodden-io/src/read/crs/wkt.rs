//! Systems in WKT 1 or 2: those with a code, those that are plainly WGS 84, and local ones in metres.

use super::{Crs, Reason, name};

/// Real definitions are about six deep.
const MAX_DEPTH: usize = 16;

pub(super) fn is_wkt(text: &str) -> bool {
    text.split_once(['[', '(']).is_some_and(|(keyword, _)| {
        !keyword.is_empty()
            && keyword.trim_end().chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_')
    }) && text.contains('"')
}

pub(super) fn read(mut text: &str) -> Result<Crs, Reason> {
    Node::parse(&mut text, 0).ok_or("is not valid WKT")?.to_crs()
}

/// A keyword with what its brackets hold, or a bare value.
struct Node<'a> {
    word: &'a str,
    children: Vec<Self>,
}

impl<'a> Node<'a> {
    /// Takes one node off the front of `text`.
    fn parse(text: &mut &'a str, depth: usize) -> Option<Self> {
        let mut is_quoted = false;
        let end = text.find(|letter| {
            is_quoted ^= letter == '"';
            !is_quoted && "[](),".contains(letter)
        })?;
        let mut node = Self { word: text[..end].trim().trim_matches('"'), children: Vec::new() };
        *text = &text[end..];
        if text.starts_with(['[', '(']) && depth < MAX_DEPTH {
            while node.children.is_empty() || text.starts_with(',') {
                *text = &text[1..];
                node.children.push(Self::parse(text, depth + 1)?);
            }
            *text = text.strip_prefix([']', ')'])?.trim_start();
        }
        Some(node)
    }

    fn is(&self, keywords: &[&str]) -> bool {
        !self.children.is_empty() && keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(self.word))
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.is(keywords))
    }

    fn value(&self, index: usize) -> &str {
        self.children.get(index).map_or("", |child| child.word)
    }

    fn to_crs(&self) -> Result<Crs, Reason> {
        if self.is(&["COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"]) {
            let horizontal = self.children.iter().find(|child| !child.children.is_empty());
            // WKT 2 leaves out the codes of the parts if the whole has one.
            let crs = horizontal.ok_or("has no horizontal part")?.to_crs();
            return crs.or_else(|reason| self.by_code().unwrap_or(Err(reason)));
        }
        if self.is(&["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"]) {
            return self
                .has_unit(1.0)
                .then_some(Crs::Planar)
                .ok_or_else(|| "is local, and not in metres".into());
        }
        match self.by_code() {
            Some(Ok(crs)) => Ok(crs),
            _ if self.is_plain_wgs84() => Ok(Crs::LonLat),
            Some(refused) => refused,
            None => Err("is WKT with no EPSG code".into()),
        }
    }

    fn by_code(&self) -> Option<Result<Crs, Reason>> {
        let id = self.child(&["AUTHORITY", "ID"])?;
        Some(name::read(&format!("{}:{}", id.value(0), id.value(1))))
    }

    fn is_plain_wgs84(&self) -> bool {
        self.is(&["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS"])
            && self.child(&["DATUM", "ENSEMBLE"]).is_some_and(|datum| name::is_like_wgs84(datum.value(0)))
            && self.child(&["PRIMEM"]).is_none_or(|meridian| meridian.value(1).parse() == Ok(0.0))
            && self.child(&["DERIVINGCONVERSION"]).is_none()
            && self.has_unit(1_f64.to_radians())
    }

    /// `size` is in metres or radians.
    fn has_unit(&self, size: f64) -> bool {
        const UNITS: &[&str] = &["UNIT", "ANGLEUNIT", "LENGTHUNIT"];
        let unit = self.child(UNITS).or_else(|| self.child(&["AXIS"])?.child(UNITS));
        unit.is_some_and(|unit| {
            unit.value(1).parse().is_ok_and(|given: f64| (given / size - 1.0).abs() < 1e-8)
        })
    }
}
