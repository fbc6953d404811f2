//! The one HTTP client.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

pub fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A client for `host` that gives each request `limit`. Every status is an answer, and no redirect is followed.
pub fn agent(host: &str, limit: Duration) -> ureq::Agent {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but the other provider is a large C build")]
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(host)))
        .user_agent(concat!("gatewalk/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(limit))
        .http_status_as_error(false)
        .max_redirects(0)
        .build()
        .new_agent()
}
