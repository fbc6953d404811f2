//! `gatewalk models`

mod input;
mod real;
mod workflow;

use serde_json::{Value, json};

use crate::common::{Ran, Sandbox};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/openapi");
const PET: &str = "src/main/kotlin/pets/data/model/PetDto.kt";

/// Two operations that share `Pet`, one of which also sends a `NewPet`.
fn pets() -> Value {
    let body = |name: &str| json!({"content": {"application/json": {"schema": {"$ref": format!("#/components/schemas/{name}")}}}});
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    json!({
        "openapi": "3.0.3",
        "info": {"title": "Pets"},
        "paths": {
            "/pets": {"post": {"operationId": "addPet", "requestBody": body("NewPet"), "responses": {"201": body("Pet")}}},
            "/pets/{id}": {"get": {"operationId": "getPet", "summary": "One pet", "responses": {"200": body("Pet")}}},
            "/owner": {"get": {"operationId": "getOwner", "responses": {"200": body("Owner")}}},
        },
        "components": {"schemas": {
            "Pet": {"required": ["id"], "properties": {"id": number, "name": text, "age": number, "kind": {"enum": ["cat", "dog"]}}},
            "NewPet": {"properties": {"name": text}},
            "Owner": {"properties": {"pet": {"$ref": "#/components/schemas/Pet"}}},
        }},
    })
}

fn with(description: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/main/kotlin/App.kt", "");
    sandbox.write("api.json", description.to_string());
    sandbox
}

fn models(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.gatewalk(&["models", "api.json"].into_iter().chain(line.split_whitespace()).collect::<Vec<_>>())
}

fn edit(sandbox: &Sandbox, file: &str, from: &str, to: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(from), "{file} has no {from}: {text}");
    sandbox.write(file, text.replace(from, to));
}

#[test]
fn an_operation_is_named_exactly() {
    let sandbox = with(&pets());
    models(&sandbox, "--list").exits(0).says("GET /pets/{id} (getPet): One pet");
    models(&sandbox, "--operation getPets --package pets").exits(1).says("did you mean `getPet`?");
    sandbox.gatewalk(&["models", "api.json", "--operation", "GET /pets", "--package", "pets"]).exits(1);
    models(&sandbox, "").exits(2).says("--operation ID or --all");
    models(&sandbox, "--operation getPet").exits(2).says("need a package");
    models(&sandbox, "--operation getPet --package a.in").exits(2).says("no keywords");
    let ran = sandbox.gatewalk(&["models", "api.json", "--operation", "post /pets", "--package", "pets"]);
    ran.exits(0).says("POST /pets: request NewPetDto, 201 PetDto");
    for unneeded in ["domain/model/NewPet.kt", "data/model/OwnerDto.kt", "data/model/UnionSerializer.kt"] {
        assert!(!sandbox.repo.join("src/main/kotlin/pets").join(unneeded).exists(), "{unneeded}");
    }
}

#[test]
fn features_share_models_and_a_second_run_changes_nothing() {
    let sandbox = with(&pets());
    models(&sandbox, "--operation getPet --package pets").exits(0);
    models(&sandbox, "--operation getOwner --package owners")
        .exits(0)
        .says("3 files created, 1 file updated")
        .says("features import `Pet`");
    assert!(
        sandbox.read("src/main/kotlin/owners/data/model/OwnerDtoMapper.kt").contains("import pets.data.model.toDomain")
    );
    edit(&sandbox, PET, "\n", "\r\n");
    sandbox.commit_all("Models");
    for line in ["", "--check", "--operation getPet --package pets"] {
        models(&sandbox, line).exits(0).says("The models of 2 operations match");
    }
    assert_eq!(sandbox.git(&["status", "--short"]), "");
    models(&sandbox, "--without getPet").exits(0).says("Pet has moved from pets to owners");
    models(&sandbox, "--without getOwner").exits(0).says("11 files removed");
}

#[test]
fn a_check_says_which_changes_break_callers() {
    let (sandbox, mut newer) = (with(&pets()), pets());
    models(&sandbox, "--all --package pets").exits(0);
    let schemas = &mut newer["components"]["schemas"];
    let (text, kinds) = (json!({"type": "string"}), json!({"enum": ["cat", "fox"]}));
    schemas["Pet"] = json!({"required": ["name"], "properties": {"id": {"type": "integer"}, "name": text, "toy": text, "kind": kinds}});
    schemas["NewPet"] = json!({"required": ["name", "kind"], "properties": {"name": text, "kind": text, "toy": text}});
    newer["paths"]["/owner"] = json!({});
    sandbox.write("elsewhere/newer.json", newer.to_string());
    sandbox.commit_all("Models");
    let check = ["models", "elsewhere/newer.json", "--check"];
    let said = sandbox.gatewalk(&check).exits(1).stdout;
    let expected = "Changes that break callers:
  GET /owner is gone
  NewPet.kind is new, and a request has to give it
  NewPet.name was `String? = null`, and is `String`
  Owner is gone
  Pet.age is gone
  Pet.id was `Long`, and is `Long? = null`
  PetKind.DOG is gone
  PetKind.FOX is new, so a `when` with no `else` has to list it
Changes that break nothing:
  NewPet.toy is new
  Pet.name was `String? = null`, and is `String`
  Pet.toy is new
";
    assert!(said.ends_with(expected), "{said}");
    assert_eq!(sandbox.git(&["status", "--short"]), "");
    sandbox.gatewalk(&check[..2]).exits(0).says("3 files removed");
    sandbox.gatewalk(&check).exits(0);
}

#[test]
fn nobodys_edit_is_lost_without_a_diff_and_consent() {
    let sandbox = with(&pets());
    sandbox.write(PET, "class Mine\n");
    models(&sandbox, "--all --package pets").exits(1).says("-class Mine").says("nothing was written");
    assert!(!sandbox.repo.join("src/main/kotlin/pets/domain").exists());
    models(&sandbox, "--all --package pets --yes").exits(0).says("-class Mine");
    edit(&sandbox, PET, "val age", "var age");
    models(&sandbox, "").exits(0).says("edited by hand");
    models(&sandbox, "--check").exits(1).says("edited by hand");
    models(&sandbox, "--without getPet --without addPet --without getOwner").exits(1).says("-    var age");
    edit(&sandbox, "api.json", "\"age\"", "\"years\"");
    models(&sandbox, "").exits(1).says("-    var age").says("+    val years");
    let mut agent = sandbox.command(crate::common::GATEWALK);
    agent.args(["models", "api.json", "--yes"]).envs([("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", "one")]);
    Ran::of(&mut agent).exits(1).says("ask the person");
    assert!(sandbox.read(PET).contains("var age"));
}

#[test]
fn a_name_once_given_stays_when_another_schema_wants_it() {
    let (sandbox, mut newer) = (with(&pets()), pets());
    models(&sandbox, "--all --package pets").exits(0);
    newer["components"]["schemas"]["PetKind"] = json!({"properties": {"legs": {"type": "integer"}}});
    newer["components"]["schemas"]["Owner"]["properties"]["likes"] = json!({"$ref": "#/components/schemas/PetKind"});
    sandbox.write("api.json", newer.to_string());
    assert!(!models(&sandbox, "").exits(0).says("PetKind2Dto.kt").stdout.contains("break callers"));
    newer["info"]["title"] = "Vets".into();
    sandbox.write("vets.json", newer.to_string());
    sandbox
        .gatewalk(&["models", "vets.json", "--all", "--package", "pets"])
        .exits(1)
        .says("another description, api.json");
}

#[test]
fn no_name_comes_to_mean_something_else() {
    let (sandbox, mut description) = (with(&pets()), pets());
    description["components"]["schemas"]["Owner"] =
        json!({"allOf": [{"$ref": "#/components/schemas/Pet"}], "required": ["kind"]});
    sandbox.write("api.json", description.to_string());
    models(&sandbox, "--operation getPet --package pets").exits(0);
    description["components"]["schemas"]["Pet"]["properties"]["_id"] = json!({"type": "string"});
    sandbox.write("api.json", description.to_string());
    assert!(!models(&sandbox, "--operation getOwner --package owners").exits(0).stdout.contains("break callers"));
    assert!(sandbox.read(PET).contains("@SerialName(\"id\")\n    val id: Long"));
}

#[test]
fn another_description_with_the_same_title_takes_nothing_away() {
    let sandbox = with(&pets());
    models(&sandbox, "--all --package pets").exits(0);
    let response = json!({"200": {"content": {"application/json": {"schema": {"enum": ["open", "shut"]}}}}});
    let vets =
        json!({"openapi": "3.0.3", "info": {"title": "Pets"}, "paths": {"/vet": {"get": {"responses": response}}}});
    sandbox.write("vets.json", vets.to_string());
    sandbox.gatewalk(&["models", "vets.json"]).exits(2).says("no models of this description");
    sandbox.gatewalk(&["models", "vets.json", "--all", "--package", "pets"]).exits(0).says("3 files created");
    sandbox.gatewalk(&["models", "vets.json", "--without", "GET /vet"]).exits(0).says("3 files removed");
    models(&sandbox, "--check").exits(0);
    for (folder, description) in [("one", pets()), ("two", vets)] {
        let file = format!("../{folder}/swagger.json");
        sandbox.write(&file, description.to_string());
        let ran = sandbox.gatewalk(&["models", &file, "--all", "--package", folder]).exits(0);
        assert!(!ran.stdout.contains("remove"), "{ran:?}");
    }
}
