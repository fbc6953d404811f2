//! Java's `.properties` files, in UTF-8.

use std::collections::BTreeMap;

use anyhow::Result;
use encoding_rs::UTF_8;
use java_properties::{LineContent, PropertiesIter, PropertiesWriter};

/// The keys and their values, with no blanks at the end. A malformed line is left out.
pub fn read(text: &str) -> BTreeMap<String, String> {
    let lines = PropertiesIter::new_with_encoding(text.as_bytes(), UTF_8).flatten();
    let pairs = lines.filter_map(|line| match line.consume_content() {
        LineContent::KVPair(key, value) => Some((key, value.trim_end().to_owned())),
        LineContent::Comment(_) => None,
    });
    pairs.collect()
}

pub fn write(pairs: &[(&str, &str)]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = PropertiesWriter::new_with_encoding(&mut bytes, UTF_8);
    pairs.iter().try_for_each(|(key, value)| writer.write(key, value))?;
    writer.finish()?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_read_and_a_malformed_line_costs_only_itself() {
        let read = read("# a=1\nbad=C:\\users\nsdk.dir = C\\:\\\\Sdk\\u0416я \nb:\\\n  2");
        assert_eq!(read, [("sdk.dir".into(), "C:\\SdkЖя".into()), ("b".into(), "2".into())].into());
    }

    #[test]
    fn a_path_is_read_as_it_was_written() {
        let path = format!("C:\\Users\\Женя é/a b#{}", "/я".repeat(400));
        let written = String::from_utf8(write(&[("apk", &path)]).unwrap()).unwrap();
        assert_eq!(read(&written)["apk"], path);
    }
}
