//! Which reviewer a diff calls for, and what counts as sensitive code.

use gatewalk_sys::diff::{self, FileDiff};
use gatewalk_sys::glob;

use super::weight;
use crate::config::{self, Tier};

/// These words make a path sensitive. They match whole, so that `AuthRepository.kt` counts and `Author.kt` does not.
const PATH_WORDS: [&str; 29] = [
    "auth",
    "authentication",
    "authenticator",
    "authorization",
    "oauth",
    "login",
    "signin",
    "password",
    "credential",
    "credentials",
    "biometric",
    "security",
    "secret",
    "secrets",
    "crypto",
    "cryptography",
    "cipher",
    "encryption",
    "encrypted",
    "keystore",
    "keychain",
    "jwt",
    "payment",
    "payments",
    "billing",
    "ipc",
    "aidl",
    "binder",
    "entitlements",
];

const API_NAMES: [&str; 33] = [
    "javax.crypto",
    "java.security",
    "javax.net.ssl",
    "androidx.security",
    "android.security",
    "Cipher",
    "KeyStore",
    "KeyGenerator",
    "SecretKey",
    "MessageDigest",
    "EncryptedSharedPreferences",
    "X509TrustManager",
    "HostnameVerifier",
    "CertificatePinner",
    "BiometricPrompt",
    "CredentialManager",
    "AccountManager",
    "BillingClient",
    "PaymentsClient",
    "IBinder",
    "ContentProvider",
    "PendingIntent",
    "addJavascriptInterface",
    "android:exported",
    "usesCleartextTraffic",
    "CryptoKit",
    "SecItemAdd",
    "LAContext",
    "StoreKit",
    "NSXPCConnection",
    "bcrypt",
    "jsonwebtoken",
    "crypto.subtle",
];

fn is_prose(path: &str) -> bool {
    path.ends_with(".md")
}

pub fn is_sensitive_path(path: &str, config: &config::Review) -> bool {
    glob::matches_any(&config.sensitive, path)
        || (!is_prose(path) && words(path).iter().any(|word| PATH_WORDS.contains(&&**word)))
}

/// What to say of a path that is sensitive.
pub fn sensitive_path(path: &str, config: &config::Review) -> Option<String> {
    is_sensitive_path(path, config).then(|| format!("`{path}` is sensitive code"))
}

/// A path's words in lower case, each also joined with the next, for `SignIn` and `KeyStore`.
fn words(path: &str) -> Vec<String> {
    let letters: Vec<char> = path.chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let follows_lower = at > 0 && letters[at - 1].is_lowercase();
        if letter.is_uppercase() && (follows_lower || letters.get(at + 1).is_some_and(|next| next.is_lowercase())) {
            spaced.push('-');
        }
        spaced.extend(letter.to_lowercase());
    }
    let mut words = Vec::new();
    for name in spaced.split(['/', '.']) {
        let parts: Vec<_> = name.split(|c: char| !c.is_alphabetic()).filter(|part| !part.is_empty()).collect();
        words.extend(parts.windows(2).map(<[_]>::concat).chain(parts.iter().map(|part| part.to_string())));
    }
    words
}

/// What makes a diff sensitive: one of its paths, or an API on a line that it adds or removes.
pub fn sensitivity(paths: &[String], diff: &str, config: &config::Review) -> Option<String> {
    paths.iter().find_map(|path| sensitive_path(path, config)).or_else(|| {
        let files = diff::read(diff);
        let is_code = |file: &&FileDiff| !is_prose(file.path()) && !weight::is_lock_file(file.path());
        let mut lines = files.iter().filter(is_code).flat_map(FileDiff::changed_lines);
        let name = lines.find_map(|line| sensitive_api(line.text, config))?;
        Some(format!("it touches the sensitive API `{name}`"))
    })
}

/// The name of a sensitive API that `code` mentions.
pub fn sensitive_api<'a>(code: &str, config: &'a config::Review) -> Option<&'a str> {
    let own = config.sensitive.iter().map(String::as_str).filter(|name| is_api_name(name));
    API_NAMES.into_iter().chain(own).find(|name| mentions(code, name))
}

fn is_api_name(entry: &str) -> bool {
    !entry.contains(['/', '*']) && entry.contains(|c: char| c.is_uppercase() || c == '.')
}

fn mentions(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(at, _)| {
        !line[..at].ends_with(char::is_alphanumeric) && !line[at + name.len()..].starts_with(char::is_lowercase)
    })
}

pub struct MeasuredDiff<'a> {
    /// The changed files, and the paths that the task was widened to.
    pub paths: &'a [String],
    pub text: &'a str,
    pub lines: usize,
    /// Whether the plan calls the task mechanical, and the task kept to its files.
    pub mechanical: bool,
}

/// The tier of reviewer that `diff` calls for, and why.
pub fn route(diff: &MeasuredDiff, config: &config::Review) -> (Tier, String) {
    match sensitivity(diff.paths, diff.text, config) {
        Some(why) => (Tier::Deep, why),
        None if diff.lines > config.deep_lines => {
            (Tier::Deep, format!("{} changed lines are more than {}", diff.lines, config.deep_lines))
        }
        None if diff.mechanical => (Tier::Light, "the task is mechanical".into()),
        None => (Tier::Standard, gatewalk_sys::text::count(diff.lines, "changed line")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sensitive_paths_are_found_by_whole_words() {
        let config = config::Review { sensitive: vec!["**/wallet/**".into()], ..Default::default() };
        for path in [
            "app/auth/Api.kt",
            "ui/SignInScreen.kt",
            "OAuthClient.kt",
            "JWTParser.kt",
            "x/IRemote.aidl",
            "a/wallet/B.kt",
            "key_store.rs",
        ] {
            assert!(is_sensitive_path(path, &config), "{path}");
        }
        for path in
            ["model/Author.kt", "ui/Design.kt", "docs/auth.md", "log/in.rs", "ViewBinding.kt", "recipes/Recipe.kt"]
        {
            assert!(!is_sensitive_path(path, &config), "{path}");
        }
    }

    #[test]
    fn the_diff_decides_the_tier() {
        let tier = |text: &str, lines, mechanical| {
            route(&MeasuredDiff { paths: &["src/A.kt".into()], text, lines, mechanical }, &config::Review::default()).0
        };
        let hunk = |line: &str| format!("diff --git a/src/A.kt b/src/A.kt\n@@ -1 +1 @@\n{line}\n");
        assert_eq!(tier(&hunk("+val a = 1"), 400, false), Tier::Standard);
        assert_eq!(tier(&hunk("+val a = 1"), 400, true), Tier::Light);
        assert_eq!(tier(&hunk("+val a = 1"), 401, true), Tier::Deep);
        assert_eq!(tier(&hunk("-val c = Cipher.getInstance(x)"), 1, true), Tier::Deep);
        assert_eq!(tier(&hunk(" val c = Cipher.getInstance(x)"), 1, false), Tier::Standard);
        assert_eq!(tier(&hunk("+fun deCipher() = Ciphers"), 1, false), Tier::Standard);
        assert_eq!(tier(&hunk("+Cipher").replace("A.kt", "A.md"), 1, false), Tier::Standard);
    }
}
