use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{Answer, Request, Service, State, TOKEN, tickets};

pub const EMAIL: &str = "test@example.com";

fn error(status: u16, message: &str) -> Answer {
    Answer::new(status, json!({"errorMessages": [message], "errors": {}}))
}

pub fn answer(service: Service, request: &Request, state: &mut State) -> Answer {
    let is_cloud = service == Service::JiraCloud;
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{EMAIL}:{TOKEN}")));
    let is_known = if is_cloud { request.authorization == basic } else { request.has_bearer() };
    let invalid = |field: &str, why: &str| Answer::new(400, json!({"errorMessages": [], "errors": {field: why}}));
    match (request.method, request.path.strip_prefix("/rest/api/2/").unwrap_or_default(), is_cloud) {
        ("GET", "serverInfo", _) => {
            Answer::new(200, json!({"deploymentType": if is_cloud { "Cloud" } else { "Server" }}))
        }
        ("GET", "search", true) => error(410, "The requested API has been removed."),
        ("GET", "search/jql", false) => error(404, "Not found"),
        ("GET", "search" | "search/jql", _) if !is_known => Answer::new(200, json!({"issues": []})),
        _ if !is_known => error(401, "Client must be authenticated to access this resource."),
        ("POST", "issue", _) if request.text("/fields/project/key") != "SHOP" => {
            invalid("project", "valid project is required")
        }
        ("POST", "issue", _) if request.text("/fields/summary").chars().count() > 255 => {
            invalid("summary", "Summary must be less than 255 characters.")
        }
        _ => tickets::answer(service, request, state).unwrap_or_else(|| error(404, "Not found")),
    }
}
