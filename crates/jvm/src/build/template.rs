//! Filling `{file}`, `{module}`, `{dir}` and `{class}` into a shell command, each as text.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::Module;

#[derive(Default)]
pub struct Values<'a> {
    pub module: Module<'a>,
    pub file: Option<&'a str>,
    pub class: Option<&'a str>,
}

pub fn fill(template: &str, values: &Values) -> Result<String> {
    let as_operand = |path: &str| if path.starts_with('-') { format!("./{path}") } else { path.into() };
    let slots = [
        ("{module}", Some(as_operand(&values.module.name()))),
        ("{dir}", Some(as_operand(values.module.folder()))),
        ("{file}", values.file.map(as_operand)),
        ("{class}", values.class.map(String::from)),
    ];
    let (mut filled, mut rest) = (String::new(), template);
    // The open quote, and whether a blank has followed it.
    let mut quote: Option<(char, bool)> = None;
    while let Some(next) = rest.chars().next() {
        if let Some((slot, value)) = slots.iter().find(|(slot, _)| rest.starts_with(slot) && !filled.ends_with('$')) {
            let lacking = || Problem::usage(format!("there is no {slot} to fill in here")).hint("take it out");
            let value = value.as_deref().ok_or_else(lacking)?;
            rest = &rest[slot.len()..];
            // `:{module}:test` and `{module}:test` both name Gradle's task.
            if *slot == "{module}" && filled.ends_with(':') && (value.is_empty() || value.starts_with(':')) {
                filled.pop();
            }
            filled += &quoted(value, quote)?;
            continue;
        }
        let mut length = next.len_utf8();
        match (next, quote) {
            ('\\', None | Some(('"', _))) => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            ('\'' | '"', None) => quote = Some((next, false)),
            (_, Some((open, _))) if next == open => quote = None,
            // Inside a command's substitution, quotes begin anew or count for nothing.
            ('`', None) => quote = Some((next, true)),
            ('`' | '(', Some((open, _))) => quote = Some((open, true)),
            (' ' | '\t', Some((open, _))) => quote = Some((open, true)),
            _ => {}
        }
        filled += &rest[..length];
        rest = &rest[length..];
    }
    Ok(filled)
}

fn quoted(value: &str, quote: Option<(char, bool)>) -> Result<String> {
    if value.chars().all(|c| c.is_alphanumeric() || "_-./:@+".contains(c)) {
        return Ok(value.into());
    }
    let word = format!("'{}'", value.replace('\'', r"'\''"));
    match quote {
        None => Ok(word),
        Some((open, false)) => Ok(format!("{open}{word}{open}")),
        // Another shell may read the value again, as in `sh -c 'cat {file}'`.
        Some((_, true)) => {
            let message = format!("{} cannot be quoted safely inside a longer quoted text", text::code(value));
            Err(Problem::usage(message).hint("pass it as an argument: sh -c 'cat \"$1\"' - {file}").into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::BuildTool;

    #[test]
    fn any_file_name_stays_one_word() {
        for name in ["a b.kt", "$(touch x).kt", "it's \"so\".kt", "`id`;*.kt", "{module}.kt", "a\\b", "строка.kt"]
        {
            for template in
                ["printf %s {file}", "printf %s '{file}'", "printf %s \"{file}\"", ": \\'; printf %s {file}"]
            {
                let line = fill(template, &Values { file: Some(name), ..Values::default() }).unwrap();
                let dir = tempfile::tempdir().unwrap();
                let printed = gatewalk_sys::process::shell(&line, dir.path()).output().unwrap().stdout;
                assert_eq!(String::from_utf8(printed).unwrap(), name, "{line}");
            }
        }
        for template in ["sh -c 'cat {file}'", "echo `cat {file}`", "echo \"$(<{file})\""] {
            assert!(fill(template, &Values { file: Some("a`;b"), ..Values::default() }).is_err(), "{template}");
        }
        assert_eq!(
            fill("cat {file} ${file}", &Values { file: Some("-n"), ..Values::default() }).unwrap(),
            "cat ./-n ${file}"
        );
    }

    #[test]
    fn a_module_is_named_as_its_tool_names_it() {
        for (dir, tool, template, expected) in [
            ("feature/cart", BuildTool::Gradle, "{module}:test {dir}", ":feature:cart:test feature/cart"),
            ("app", BuildTool::Gradle, ":{module}:test", ":app:test"),
            ("", BuildTool::Gradle, "{module}:test :{module}:test {dir}", ":test :test ."),
            ("core/io", BuildTool::Maven, "-pl {module}", "-pl core/io"),
            ("", BuildTool::Maven, "-pl {module}", "-pl ."),
        ] {
            assert_eq!(
                fill(template, &Values { module: Module { dir, tool: Some(tool) }, ..Values::default() }).unwrap(),
                expected
            );
        }
    }
}
