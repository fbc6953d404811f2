//! Descriptions that are broken, too large, or elsewhere.

use serde_json::{Value, json};

use super::{PET, models, pets, with};

fn with_owner(schema: Value) -> Value {
    let mut description = pets();
    description["components"]["schemas"]["Owner"] = schema;
    description
}

#[test]
fn a_fault_is_named_with_its_place_and_harms_only_what_reaches_it() {
    let outside = "leaves the description's folder";
    for (reference, expected) in [
        ("#/components/schemas/Pets", "did you mean `Pet`?"),
        ("missing.yaml#/A", "cannot be read"),
        ("bad.yaml", "bad.yaml:2:"),
        ("../secret.yaml", outside),
        ("a/%2E%2E/%2E%2E/secret.yaml", outside),
        ("link.yaml", outside),
        ("/secret.yaml", outside),
        ("https://example.invalid/a.yaml", outside),
        ("#/components/schemas/Owner", "round in a circle"),
    ] {
        let sandbox = with(&with_owner(json!({"$ref": reference})));
        sandbox.write("bad.yaml", "a: 1\nb: c: d\n");
        sandbox.write("../secret.yaml", "type: string\n");
        std::os::unix::fs::symlink("../secret.yaml", sandbox.repo.join("link.yaml")).unwrap();
        models(&sandbox, "--all --package pets").exits(1).says("api.json#/").says(expected);
        assert!(!sandbox.repo.join(PET).exists());
        models(&sandbox, "--operation getPet --package pets").exits(0);
    }
}

#[test]
fn a_broken_mapping_is_a_broken_reference() {
    let discriminator = json!({"propertyName": "kind", "mapping": {"pet": "#/components/schemas/Pat"}});
    let union = json!({"oneOf": [{"$ref": "#/components/schemas/Pet"}], "discriminator": discriminator});
    models(&with(&with_owner(union)), "--all --package pets").exits(1).says("Owner/discriminator/mapping/pet");
}

#[test]
fn what_is_no_description_is_refused() {
    let aliases: String =
        (0..12).map(|at| format!("a{}: &a{0} [{}]\n", at + 1, format!("*a{at},").repeat(9))).collect();
    for (text, expected) in [
        (String::new(), "has no `openapi` or `swagger` key"),
        ("<html>Swagger UI</html>".into(), "not a page that shows it"),
        ("{\n\"openapi\": \"3.0.0\",\n}".into(), "api.json:3: trailing comma"),
        ("a:\n\tb: 1".into(), "api.json:2: a tab indents"),
        ("```yaml\na: 1\n```".into(), "Markdown fence"),
        ("a: 1\nb:\u{a0}2\nc: 3".into(), "plain space"),
        (format!("a: {}", "[".repeat(500_000)), "nested more than 128 deep"),
        ("- ".repeat(500_000), "nested more than 128 deep"),
        ("swagger: 1.2".into(), "is of version 1.2"),
        (format!("{{\"a\": {}", "[".repeat(200)), "nested more than 128 deep"),
        (format!("a: {}{}", "[".repeat(200), "]".repeat(200)), "nested more than 128 deep"),
        (format!("a0: &a0 [1]\n{aliases}"), "repet"),
        (" ".repeat(65 << 20), "over 64 MiB"),
    ] {
        let sandbox = with(&pets());
        sandbox.write("api.json", text);
        models(&sandbox, "--list").exits(1).says(expected);
    }
}

#[test]
fn a_long_chain_of_objects_is_no_deep_one() {
    let link = |at: usize| json!({"$ref": format!("#/components/schemas/S{at}")});
    let chain = |schema: &dyn Fn(Value) -> Value| {
        let mut description = with_owner(link(0));
        (0..500).for_each(|at| description["components"]["schemas"][format!("S{at}")] = schema(link(at + 1)));
        description["components"]["schemas"]["S500"] = json!({"type": "string"});
        models(&with(&description), "--operation getOwner --package pets --check").exits(1)
    };
    chain(&|next| json!({"properties": {"next": next}})).says("and 1471 more");
    chain(&|next| json!({"type": "array", "items": next})).says("over 64 deep");
    chain(&|next| json!({"allOf": [next], "required": ["a"]})).says("over 64 deep");
    chain(&|next| json!({"oneOf": [next, {"type": "boolean"}]})).says("over 64 deep");
}

#[test]
fn a_damaged_lock_removes_nothing() {
    let (sandbox, lock) = (with(&pets()), "src/main/kotlin/gatewalk-models.lock");
    models(&sandbox, "--all --package pets").exits(0);
    let whole = sandbox.read(lock);
    for (from, to, expected) in [
        ("pets/data/model/PetDto.kt", "../App.kt", "is no path of a model"),
        ("{\n", "<<<<<<< HEAD\n", "after a merge"),
        ("\"version\": 1", "\"version\": 2", "upgrade"),
    ] {
        sandbox.write(lock, whole.replacen(from, to, 1));
        models(&sandbox, "--yes").exits(1).says(expected);
    }
}

#[test]
fn an_address_is_read_with_its_references_and_no_further() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let site = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let (status, location, body) = match request.url() {
                "/v1/api?key=secret" => (302, "api.json", String::new()),
                "/v1/api.json" => (200, "", with_owner(json!({"$ref": "../parts/owner.yaml"})).to_string()),
                "/parts/owner.yaml" => (200, "", "properties: {name: {type: string}}".into()),
                "/away" => (302, "https://example.invalid/api.json", String::new()),
                _ => (401, "", String::new()),
            };
            let header = tiny_http::Header::from_bytes("Location", location).unwrap();
            request
                .respond(tiny_http::Response::from_string(body).with_status_code(status).with_header(header))
                .unwrap();
        }
    });
    let sandbox = with(&pets());
    let run = |path: &str| sandbox.gatewalk(&["models", &format!("{site}{path}"), "--all", "--package", "pets"]);
    run("/v1/api?key=secret").exits(0).says("GET /owner: 200 OwnerDto");
    assert!(!sandbox.read("src/main/kotlin/gatewalk-models.lock").contains("secret"));
    run("/away").exits(1).says("leads to another site");
    run("/private").exits(1).says("401").says("save the description as a file");
}
