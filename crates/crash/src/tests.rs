use itertools::Itertools;
use serde_json::json;

use super::*;

const ROOT: &str = "java.lang.IllegalStateException: no price @ com.shop.Cart.total(Cart.kt:13)";
const TRACE: &str = "java.lang.RuntimeException: Unable to start
\tat android.app.ActivityThread.main(ActivityThread.java:1)
\tSuppressed: java.io.IOException: closing
\t\tat com.shop.Db.close(Db.kt:3)
\tCaused by: java.io.EOFException
\t\tat com.shop.Db.read(Db.kt:4)
Caused by: java.lang.IllegalStateException: no
price
\tat com.shop.Cart.total(Cart.kt:13)
\tat com.shop.Pay.run(Pay.kt:2)
\t... 1 more
";

fn root(text: &str) -> String {
    let crash = read(text, "it").unwrap();
    let Stack { name, message, frames } = crash.root();
    format!("{name}: {message} @ {}", frames.iter().take(1).join(""))
}

fn notes(text: &str) -> String {
    read(text, "it").unwrap().notes.join("; ")
}

#[test]
fn every_form_of_a_log_gives_the_same_crash() {
    let plain = read(TRACE, "it").unwrap();
    assert_eq!((root(TRACE), plain.stacks.len(), plain.notes.len()), (ROOT.into(), 2, 0));
    for prefix in [
        "03-19 18:03:21.912  2615  2654 E AndroidRuntime: ",
        "E/AndroidRuntime( 8213): ",
        "06-26 14:21:55.056 E/AndroidRuntime( 5433): ",
        "2020-11-22 15:45:05.504 4393-4393/com.shop E/AndroidRuntime: ",
        "2024-03-27 21:31:09.196 15881-15881 AndroidRuntime    com.shop    E  ",
    ] {
        let other = prefix.replace("AndroidRuntime", "Chatty") + "java.lang.Error: noise";
        let lines = ["FATAL EXCEPTION: main", "Process: com.shop, PID: 1"].into_iter().chain(TRACE.lines());
        let log = lines.map(|line| format!("{other}\n{prefix}{line}\n")).join("");
        assert_eq!(read(&log, "it").unwrap(), plain, "{prefix}");
    }
    let quoting = "java.lang.Error: in Continuation at a.B.c(B.kt:1)@1f\n\tat d.E.f(E.kt:2)";
    assert!(root(quoting).ends_with("@ d.E.f(E.kt:2)"));
    let play = TRACE.replace('(', " (").replace('\n', "\n\n");
    for text in [
        play,
        TRACE.replace("Caused by: java.lang", "**Caused by: java.lang"),
        TRACE.replace('\n', "\r"),
        format!("# It crashes\nVersion 1.2\n```\n{TRACE}```\nPlease help"),
    ] {
        assert_eq!(read(&text, "it").unwrap(), plain, "{text}");
    }
}

#[test]
fn the_fatal_trace_is_chosen_and_other_threads_are_no_part_of_it() {
    let log = format!("java.io.IOException: handled\n\tat a.B.c(B.kt:1)\nFATAL EXCEPTION: main\n{TRACE}");
    assert_eq!((root(&log), notes(&log)), (ROOT.into(), "there are 2 traces, and this is the last fatal one".into()));
    let saved =
        "# Version: 1.2 (34)\n\nFatal Exception: a.a: no\n       at b.c(:3)\n\nOkHttp Pool\n       at c.D.e(D.kt:1)";
    let crash = read(saved, "it").unwrap();
    assert_eq!((root(saved), crash.frames().count()), ("a.a: no @ b.c(Unknown Source:3)".into(), 1));
    assert_eq!(crash.version.unwrap(), "1.2 (34)");
}

#[test]
fn a_trace_that_is_cut_anywhere_gives_what_it_has() {
    for end in TRACE.find("\tSupp").unwrap()..TRACE.len() {
        assert!(read(&TRACE[..end], "it").is_ok(), "{end}");
    }
    for (from, to) in
        [("", "price\n\tat"), ("", "Pay.kt"), ("Caused by: java.lang", "\t... "), ("\tat com.shop.Cart", "\t... ")]
    {
        let cut = &TRACE[TRACE.find(from).unwrap()..TRACE.find(to).unwrap()];
        assert!(notes(cut).contains("cut off"), "{cut}");
    }
    assert!(notes("java.lang.RuntimeException: java.io.IOException: no\n\tat a.B.c(B.kt:1)").contains("cut off"));
    assert!(read("It crashes at once (really).", "a.txt").unwrap_err().to_string().starts_with("a.txt holds no stack"));
}

#[test]
fn an_anr_leads_to_the_thread_that_holds_the_lock() {
    let main = "\"main\" prio=5 tid=1 Blocked\n  | group=\"main\"\n  at com.shop.Cart.total (Cart.kt:13)\n\
        - waiting to lock <0x07> (a com.shop.Db) held by thread 21\n  at com.shop.Pay.run (Pay.kt:2)\n";
    let others = "\"idle\" tid=2 Waiting\n  at a.B.c (B.kt:1)\n\"sync\" tid=21 Timed Waiting\n  #00 pc 0x1 libc.so (poll+8)\n\
        at com.shop.Db.write (Db.kt:9)\n";
    let crash = read(&format!("{main}\n{others}"), "it").unwrap();
    let seen = crash.stacks.iter().map(|it| format!("{} {} {}", it.name, it.message, it.frames.len())).join(", ");
    assert_eq!((crash.kind, &*seen), (Kind::Anr, "main Blocked 2, sync Timed Waiting 1"));
    assert!(notes(main).contains("thread 21 holds the lock, and is not in it"));
    assert!(notes(&format!("{main}{others}- waiting to lock <0x08> held by thread 1")).contains("deadlock"));
    assert_eq!(root("main (native):tid=1 systid=3\n       at a.B.c(B.kt:1)"), "main: native @ a.B.c(B.kt:1)");
}

#[test]
fn an_event_gives_its_stacks_and_nothing_of_its_user() {
    let frames = json!([{"symbol": "com.shop.Cart.total", "file": "Cart.kt", "line": "13"}]);
    let cause = json!({"type": "java.lang.IllegalStateException", "exceptionMessage": "no price", "frames": frames});
    let crashlytics = json!({"user": {"id": "user-7"}, "exceptions": [{"type": "java.lang.Error"}, cause]});
    let frames = json!([
        {"module": "com.shop.Pay", "function": "run"},
        {"module": "com.shop.Cart", "function": "total", "filename": "Cart.kt", "lineNo": 13},
    ]);
    let cause = json!({"module": "java.lang", "type": "IllegalStateException", "value": "no price", "stacktrace": {"frames": frames}});
    let values = json!({"values": [cause, {"type": "Error"}]});
    for event in [
        json!({"events": [crashlytics]}),
        json!({"user": {"id": "user-7"}, "entries": [{"type": "exception", "data": values}]}),
        json!({"exception": values}),
        json!({"errorReports": [{"reportText": TRACE}]}),
    ] {
        let text = format!("The event:\n```json\n{event:#}\n```");
        assert_eq!(root(&text), ROOT);
        assert!(!format!("{:?}", read(&text, "it")).contains("user-7"));
    }
    let anr = json!({
        "exception": {"values": [{"type": "ApplicationNotResponding", "stacktrace": {"frames": frames}}]},
        "threads": {"values": [{"name": "main", "held_locks": {"0x1": {"thread_id": 5}}}, {"id": 5, "name": "sync"}]},
    });
    assert_eq!(read(&anr.to_string(), "it").unwrap().stacks[1].name, "sync");
    let told = root("a.AuthException: ann@example.com at 10.0.0.7 https://h/p?token=s Cart@1f2e\n\tat a.B.c(B.kt:1)");
    assert!(told.contains(": [left out] at [left out] https://h/p?[left out] Cart@1f2e @"), "{told}");
}

const MAPPING: &str = r#"# pg_map_id: 051d4c6
com.shop.Cart -> R8$$REMOVED$$CLASS$$0:
# {"id":"sourceFile","fileName":"Cart.kt"}
com.shop.NoPrice -> a.a:
com.shop.Pay -> a.b:
# {"id":"sourceFile","fileName":"Pay.kt"}
    1:1:int com.shop.Cart.total():13:13 -> a
    1:1:void run():4 -> a
    2:2:void undo():9:9 -> a
"#;

fn mapped(mapping: &str, frame: &str) -> (Mapping, Crash) {
    let (file, crash) =
        (tempfile::NamedTempFile::new().unwrap(), read(&format!("a.a: no\n at {frame}"), "it").unwrap());
    fs_err::write(file.path(), mapping).unwrap();
    (Mapping::read(file.path(), &crash).unwrap(), crash)
}

#[test]
fn an_inlined_frame_becomes_several_and_one_without_a_line_names_its_alternatives() {
    for text in [MAPPING.to_owned(), format!("\u{feff}{}", MAPPING.replace('\n', "\r\n\r\n"))] {
        let (mapping, mut crash) = mapped(&text, "a.b.a (SourceFile:1)");
        assert!(mapping.concerns(&crash) && mapping.doubt(&crash).is_none());
        mapping.retrace(&mut crash);
        assert_eq!(crash.root().name, "com.shop.NoPrice");
        assert_eq!(crash.frames().join(" "), "com.shop.Cart.total(Cart.kt:13) com.shop.Pay.run(Pay.kt:4)");
    }
    let (mapping, mut crash) = mapped(MAPPING, "a.b.a(SourceFile)");
    mapping.retrace(&mut crash);
    assert_eq!(crash.frames().count(), 1);
    assert!(crash.root().frames[0].or.contains(&"com.shop.Pay.undo".into()), "{crash:?}");
}

#[test]
fn a_mapping_of_another_build_is_doubted() {
    for frame in ["a.b.a(SourceFile:7)", "a.b.z(SourceFile:1)", "q.r.a(SourceFile:1)", "a.b.a(r8-map-id-ffff:1)"] {
        let (mapping, crash) = mapped(MAPPING, frame);
        assert!(mapping.doubt(&crash).is_some(), "{frame}");
    }
    let (mapping, crash) = mapped(MAPPING, "a.b.a(r8-map-id-051d4c63b2:1)");
    assert_eq!(mapping.doubt(&crash), None);
    let (mapping, crash) = mapped(MAPPING, "com.shop.Pay.run(Pay.kt:4)");
    assert!(!mapping.concerns(&crash) && mapping.is_retraced_already);
}

#[test]
fn a_trace_in_an_events_log_is_never_read() {
    let log = "java.io.IOException: of Ivan\n\tat a.B.c(B.kt:1)";
    let frames = json!([{"module": "com.shop.Cart", "function": "total"}]);
    let whole =
        json!({"breadcrumbs": [log], "exception": {"values": [{"type": "Error", "stacktrace": {"frames": frames}}]}});
    let cut = whole.to_string().trim_end_matches(['}', ']']).to_owned() + "}";
    assert!(root(&cut).starts_with("Error") && notes(&cut).contains("cut off"));
    let yaml = format!("- logs: |\n    {}\n  exceptions: |\n{TRACE}", log.replace('\n', "\n    "));
    assert_eq!(root(&yaml), ROOT);
    for event in [json!({"logs": [{"message": log}]}).to_string(), format!(r#"{{"logs": [{log:?}"#)] {
        assert!(read(&event, "it").is_err(), "{event}");
    }
    assert_eq!(root(&format!("[APP-1] It crashes\n{}\nFATAL EXCEPTION: main\n{TRACE}", json!({"stack": log}))), ROOT);
}

#[test]
fn only_its_own_thread_gives_a_crash_a_cause() {
    let log = "E/AndroidRuntime( 1): FATAL EXCEPTION: main\nxq: no\n\tat a.b(SourceFile:1)\n\
        W/Net( 2): Caused by: java.io.IOException\n\tat c.D.e(D.kt:1)";
    assert_eq!(root(log), "xq: no @ a.b(SourceFile:1)");
}

#[test]
fn a_shared_wrapper_or_library_makes_no_two_crashes_the_same() {
    let through =
        |caller| format!("a.NoRealm: no\n at io.realm.Realm.check(Realm.java:1)\n at com.shop.{caller}(A.kt:1)");
    assert!(signature::is_same_crash(TRACE, &TRACE.replace(":13", ":20"), "com.shop"));
    assert!(!signature::is_same_crash(TRACE, &TRACE.replace("IllegalState", "Arithmetic"), "com.shop"));
    assert!(!signature::is_same_crash(&through("A.one"), &through("A.two"), "com.shop"));
}
