//! What has to hold for every host, a new one included.

use std::path::Path;

use gatewalk_shell::Effect;

use super::Host;
use super::event::{Call, Decision, Kind};
use super::files::{Places, Wiring, guarded, guarded_folders};
use super::skills::{Access, Document};

#[test]
fn whatever_is_installed_for_a_host_is_guarded() {
    let root = Path::new("/project");
    let places = Places { root: root.into(), main_root: root.into(), main_top: root.into() };
    let wiring = Wiring {
        places: &places,
        binary: "gatewalk",
        path_script: Path::new("path.sh"),
        allow: true,
        server: None,
        serves_mcp: false,
        replaces: None,
    };
    let document = Document { front: serde_yaml::from_str("name: gw-plan").unwrap(), ..Document::default() };
    for host in Host::ALL {
        let mut own = host.own_files(&wiring);
        own.extend(host.skill_files(host.skills_dir(), &document).unwrap());
        own.push(host.agent_file(&document, Access::ReadOnly, "model").unwrap());
        let edited = host.settings(&wiring).unwrap().into_iter().map(|setting| setting.file);
        for file in edited.chain(own.iter().map(|file| root.join(&file.path))).chain([host.hooks_file(&places)]) {
            let path = gatewalk_sys::fs::relative(root, &file).unwrap();
            assert!(guarded(&path), "{path}");
            assert!(guarded_folders().any(|folder| Some(folder) == path.split('/').next()), "{path}");
        }
        assert!(Host::is_program(&format!("{host}@latest")));
    }
}

#[test]
fn a_host_understands_its_own_write_and_our_refusal() {
    let root = std::env::temp_dir();
    let file = root.join("a.txt");
    for host in Host::ALL {
        let answer = |decision| {
            host.answer(host.write_payload(&root, &file).as_bytes(), |event| {
                let Kind::Call(Call::Edit(effects)) = event.kind else { panic!("{host} saw no edit") };
                assert!(matches!(&effects[..], [Effect::Write(written, Some(_))] if *written == file), "{host}");
                decision
            })
        };
        assert!(host.is_refusal(&answer(Decision::Deny("No.".into())).unwrap()), "{host}");
        assert!(!host.is_refusal(&answer(Decision::tell_model("Mind it.".into())).unwrap()), "{host}");
        let asked = answer(Decision::Ask("May it?".into())).unwrap();
        assert_eq!(
            (asked.contains("\"ask\""), host.is_refusal(&asked)),
            (host.has_dialog(), !host.has_dialog()),
            "{host}"
        );
        assert!(!host.is_refusal(&answer(Decision::Silent).unwrap()), "{host}");
    }
}
