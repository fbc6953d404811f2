//! What a file says, whatever a formatter has done to it.

use std::path::Path;

use gatewalk_sys::{fs, hash};
use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// The languages in which a line's indentation means nothing, as files and code blocks name them.
const IGNORES_LAYOUT: [&str; 13] =
    ["kt", "kts", "kotlin", "java", "swift", "js", "cjs", "mjs", "javascript", "ts", "typescript", "json", "css"];

/// A hash that stays the same when the file is only laid out anew. `None` for a kind of file whose layout may count.
pub fn hash_without_layout(path: &Path, bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(bytes).is_ok().then(|| fs::decode(bytes))?;
    let said = match path.file_name()?.to_str()?.rsplit('.').next()? {
        "md" => markdown(&text),
        "json" | "prettierrc" => serde_json::from_str::<serde_json::Value>(&text).ok()?.to_string(),
        "yaml" | "yml" => yaml(&text)?,
        "toml" => text.parse::<toml::Table>().ok()?.to_string() + &comments(&text),
        ending if IGNORES_LAYOUT.contains(&ending) => code(&text),
        _ => return None,
    };
    Some(hash::short(said))
}

fn yaml(text: &str) -> Option<String> {
    Some(serde_yaml::to_string(&serde_yaml::from_str::<serde_yaml::Value>(text).ok()?).ok()? + &comments(text))
}

/// A parser drops them, but they are someone's words.
fn comments(text: &str) -> String {
    text.lines().filter_map(|line| Some(line.split_once('#')?.1.trim_matches([' ', '"', '\'']))).collect()
}

/// Formatters move spaces, swap quotes, and add or drop semicolons and trailing commas.
fn code(text: &str) -> String {
    let bare: String = text.chars().filter(|c| !c.is_whitespace() && *c != ';').collect();
    bare.replace('\'', "\"").replace(",)", ")").replace(",]", "]").replace(",}", "}")
}

fn code_block(language: &str, text: &str) -> String {
    match language {
        _ if IGNORES_LAYOUT.contains(&language) => code(text),
        "yaml" | "yml" if let Some(said) = yaml(text) => hash::short(said),
        "md" | "markdown" => hash::short(text.split_whitespace().join("")),
        _ => hash::short(text.trim_end()),
    }
}

fn markdown(text: &str) -> String {
    let (mut said, mut block) = (String::new(), None);
    for event in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                block = Some((language, String::new()))
            }
            (Event::Start(Tag::CodeBlock(_)), _) => block = Some(("".into(), String::new())),
            (Event::Start(Tag::MetadataBlock(_)), _) => block = Some(("yaml".into(), String::new())),
            (Event::Text(part), Some((_, text))) => *text += &part,
            (Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)), _) => {
                said.extend(block.take().map(|(language, text)| code_block(&language, &text)));
            }
            (Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part), _) => said += &part,
            (Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }), _) => said += &dest_url,
            (Event::Start(Tag::Heading { level, .. }), _) => said += &level.to_string(),
            // Whether the items of a list are paragraphs depends on the blank lines between them.
            (Event::SoftBreak | Event::Start(Tag::Paragraph) | Event::End(_), _) => {}
            (Event::TaskListMarker(_) | Event::Rule | Event::HardBreak | Event::Start(_), _) => said.push('\0'),
            _ => {}
        }
    }
    said.split_whitespace().join("")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_layout_keeps_the_hash_and_any_other_edit_does_not() {
        let page =
            "---\nname: \"a\"\n---\n# Title\n* one *two*\n* x\n\n|a|b|\n|-|-|\n|1|2|\n\n```js\nf(\"a\", b)\n```\n";
        let laid_out = "---\nname: 'a'\n---\n\n# Title\n\n- one\n  _two_\n\n- x\n\n| a   | b   |\n| --- | --- |\n| 1   | 2   |\n\n\
                        ```js\nf(\n  'a',\n  b,\n);\n```\n";
        for (file, old, new, is_same) in [
            ("a.md", page, laid_out, true),
            ("a.md", page, &page.replace("one", "none"), false),
            ("a.md", "if a > b", "if a < b", false),
            ("a.md", "[a](b.md)", "[a](c.md)", false),
            ("a.md", "```python\nif a:\n  b\n  c\n```", "```python\nif a:\n  b\nc\n```", false),
            ("a.yaml", "a: 1\n", "a: 1 # mine\n", false),
            ("a.md", "never", "**never**", false),
            ("a.json", "{\"a\":[1,2]}", "{\n\t\"a\": [1, 2]\n}\n", true),
            ("a.json", "{\"a\":\"x y\"}", "{\"a\":\"xy\"}", false),
            ("A.kt", "fun f(a: Int) = a", "fun f(\n    a: Int,\n) = a\n", true),
            ("A.kt", "a + b", "a - b", false),
        ] {
            let [old, new] = [old, new].map(|text| hash_without_layout(Path::new(file), text.as_bytes()).unwrap());
            assert_eq!(old == new, is_same, "{file}");
        }
        assert_eq!(hash_without_layout(Path::new("a.py"), b"if a:\n  b"), None);
    }
}
