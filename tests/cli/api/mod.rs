//! `gatewalk api`, against caches that the tests fill themselves.

mod android;
mod archives;
mod check;
mod commands;
mod gate;
mod projects;
mod versions;

use serde_json::Value;

use crate::common::Sandbox;
use archives::jar;

fn parts(artifact: &str) -> [&str; 3] {
    artifact.split(':').collect::<Vec<_>>().try_into().unwrap()
}

/// `body` inside a pom of `artifact`.
fn pom(artifact: &str, body: &str) -> String {
    let [group, name, version] = parts(artifact);
    format!(
        "<project xmlns=\"http://maven.apache.org/POM/4.0.0\"><modelVersion>4.0.0</modelVersion>\
         <groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>{body}</project>"
    )
}

/// Each is `G:A:V`, whose version may be empty, and then any further XML.
fn dependencies(list: &[&str]) -> String {
    let one = |entry: &&str| {
        let (artifact, more) = entry.split_once(' ').unwrap_or((entry, ""));
        let [group, name, version] = parts(artifact);
        let version = if version.is_empty() { String::new() } else { format!("<version>{version}</version>") };
        format!("<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>{version}{more}</dependency>")
    };
    format!("<dependencies>{}</dependencies>", list.iter().map(one).collect::<String>())
}

fn managing(list: &[&str]) -> String {
    format!("<packaging>pom</packaging><dependencyManagement>{}</dependencyManagement>", dependencies(list))
}

impl Sandbox {
    fn in_gradle_cache(&self, artifact: &str, file: &str, bytes: impl AsRef<[u8]>) {
        let cache = self.home.join(".gradle/caches/modules-2/files-2.1");
        self.write(cache.join(artifact.replace(':', "/")).join(hex::encode(file)).join(file), bytes);
    }

    fn in_maven_cache(&self, artifact: &str, end: &str, bytes: impl AsRef<[u8]>) {
        let [group, name, version] = parts(artifact);
        let path = format!(".m2/repository/{}/{name}/{version}/{name}-{version}{end}", group.replace('.', "/"));
        self.write(self.home.join(path), bytes);
    }

    fn publish(&self, artifact: &str, classes: &[&str], needs: &[&str]) {
        self.in_maven_cache(artifact, ".jar", jar(classes));
        self.in_maven_cache(artifact, ".pom", pom(artifact, &dependencies(needs)));
    }

    /// Three versions of one library, of which the first alone has `Legacy`.
    fn with_http() -> Self {
        let sandbox = Self::new();
        sandbox.publish("org.acme:http:1.0", &["acme.http.Client call", "acme.http.Legacy"], &[]);
        sandbox.publish("org.acme:http:2.0", &["acme.http.Client send"], &[]);
        sandbox.publish("org.acme:http:3.0", &["acme.http.Client send stream"], &[]);
        sandbox
    }

    #[track_caller]
    fn look_up(&self, symbol: &str, code: i32) -> Value {
        self.gatewalk(&["api", symbol, "--json"]).exits(code).json()
    }

    /// As in `org.acme:http:2.0 declared`.
    #[track_caller]
    fn home_of(&self, symbol: &str) -> String {
        let found = &self.look_up(symbol, 0)["declarations"][0];
        format!("{} {}", found["artifact"].as_str().unwrap(), found["origin"].as_str().unwrap())
    }
}
