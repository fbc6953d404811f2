mod addresses;
mod exchanges;
#[allow(dead_code, reason = "the tests of the binary share it, and use the rest")]
#[path = "../../../../tests/cli/forge/stand_in/mod.rs"]
mod stand_in;

fn env<'a>(pairs: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
    |name| pairs.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).into())
}

/// The message and the hint of the error in `result`.
fn told<T>(result: anyhow::Result<T>) -> String {
    let error = result.err().expect("it fails");
    format!("{error:#} / {}", gatewalk_sys::error::Problem::hint_of(&error).unwrap_or_default())
}
