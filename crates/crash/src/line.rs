//! One line of a trace: a frame, or the exception above its frames.

/// The qualified method and the place of `at pkg.Class.method(File.kt:1)`, whatever stands before it. Crashlytics shows it with no `at`.
pub fn frame(line: &str) -> Option<(&str, &str)> {
    let starts = line.match_indices("at ").filter(|(at, _)| !line[..*at].ends_with(char::is_alphanumeric));
    // The space before the bracket tells a frame with no `at` from a line of code.
    let bare = Some(line.trim_start()).filter(|line| line.split_once('(').is_some_and(|(name, _)| name.ends_with(' ')));
    starts.map(|(at, _)| &line[at + 3..]).chain(bare).find_map(|rest| {
        let (name, rest) = rest.split_at(rest.find(['(', ' '])?);
        // For a time Crashlytics wrote `method + 35(File.java:35)`.
        let rest = rest.strip_prefix(" + ").map_or(rest, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let rest = rest.strip_prefix(' ').unwrap_or(rest).strip_prefix('(')?;
        let rest = rest.strip_prefix("(null):~").or(rest.strip_prefix("(null):")).unwrap_or(rest);
        let (place, after) = rest.split_at(rest.find(['(', ')'])?);
        // Prose has calls too, but with arguments and with more words after them.
        let has_line = place.rsplit_once(':').is_some_and(|(_, number)| number.parse::<i32>().is_ok());
        let is_place = has_line
            || (!place.is_empty() && after.trim_end().trim_end_matches([';', '`']) == ")")
            || after.starts_with(") ~[");
        // A module or a class loader may stand before a slash, and the address of a lambda after one.
        let name = name.split("/0x").next()?.rsplit('/').next()?;
        let is_name = name.contains('.') && !name.ends_with('.') && !name.contains(['`', '[']);
        (is_place && is_name).then_some((name, place))
    })
}

/// What stands before an exception's name, the qualified name, and its message.
pub fn exception(line: &str) -> Option<(&str, &str, &str)> {
    let mut end = 0;
    let named = line.split_inclusive(char::is_whitespace).filter_map(|word| {
        let start = end;
        end += word.len();
        let qualified = word.trim_end().trim_matches([':', '`', '"', '[']);
        let name = simple_name(qualified);
        let has_suffix = ["Exception", "Error", "Throwable"].iter().any(|suffix| name.ends_with(suffix));
        let is_plain = qualified.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
        // "Fatal Exception:" is a heading of Crashlytics.
        let is_thrown = match qualified.contains('.') {
            true => has_suffix || word.trim_end().ends_with(':') || end == line.len(),
            false => has_suffix && !matches!(name, "Exception" | "Error"),
        };
        let is_doubtful = !(has_suffix && qualified.contains('.'));
        (is_plain && is_thrown && name.starts_with(char::is_uppercase))
            .then(|| (is_doubtful, (&line[..start], qualified, &line[end..])))
    });
    // A log's tag, such as `NetworkError` or `com.shop.Cart`, may stand before the real one.
    named.min_by_key(|(is_doubtful, _)| *is_doubtful).map(|(_, found)| found)
}

pub fn simple_name(qualified: &str) -> &str {
    qualified.rsplit(['.', '$']).next().unwrap_or(qualified)
}
