use super::capture::{self, subject};
use super::entry::{Entry, Kind, with_supersedes};
use super::provider::{CommandProvider, Provider};
use super::rank::{Purpose, Query};
use super::words;
use crate::plans::spec::Spec;
use crate::work::change::Change;
use gatewalk_crash::signature;

fn terms(text: &str) -> Vec<String> {
    words::of(text).flat_map(|word| word.terms).collect()
}

#[test]
fn forms_parts_and_synonyms_of_a_word_meet() {
    for (written, asked) in [
        ("reconnecting", "reconnects"),
        ("шардирования", "Шардированием"),
        ("тёмную", "темная"),
        ("таи\u{306}мер", "таймер"),
        ("LoginViewModel", "viewmodel"),
        ("XMLHttpRequest", "http"),
        ("user_token_store", "Token"),
        ("the DAOs", "dao"),
        ("Sign-out", "logged out"),
        ("с Retrofitом", "retrofit"),
        ("a server-side cart", "корзину на бэкенде"),
    ] {
        let (written, asked) = (terms(written), terms(asked));
        assert!(!asked.is_empty() && asked.iter().all(|term| written.contains(term)), "{asked:?} in {written:?}");
    }
    assert_eq!(terms("Could we, please? Ну давай, а?"), [""; 0]);
}

#[test]
fn frames_are_read_as_the_source_has_them() {
    for (frame, plain) in [
        ("\tat com.shop.CartFragment.onStart(CartFragment.kt:12)", "CartFragment.onStart"),
        ("03-02 10:01:02.345  812  812 E AndroidRuntime: \tat com.shop.Cart.add(Cart.kt:1)", "Cart.add"),
        ("E/AndroidRuntime( 812):     at com.shop.Cart.add(Unknown Source:2)", "Cart.add"),
        ("at com.shop.Cart.add (Cart.kt:1)", "Cart.add"),
        ("at app//com.shop.Cart.<init>(Cart.kt:1)", "Cart.<init>"),
        ("at com.shop.Cart$load$1$2.invokeSuspend(Cart.kt:1)", "Cart.load"),
        ("at com.shop.Cart$load$$inlined$map$1$2.emit(Emitters.kt:1)", "Cart.load"),
        ("at com.shop.Cart.load$lambda$3$lambda$2(Cart.kt:1)", "Cart.load"),
        ("at com.shop.Cart.load$lambda-0(Cart.kt:1)", "Cart.load"),
        ("at com.shop.Cart.lambda$load$0$com-shop-Cart(Cart.java:1)", "Cart.load"),
        ("at com.shop.Cart.access$load(Cart.kt:1)", "Cart.load"),
        ("at com.shop.Cart.load-gIAlu-s$default(Cart.kt:1)", "Cart.load"),
        ("at com.shop.Cart$Companion.of(Cart.kt:1)", "Cart.of"),
        ("at com.shop.Cart$1.onClick(Cart.java:1)", "Cart.onClick"),
    ] {
        let noise = "at java.base/java.util.List.get(List.java:9)\nat com.shop.A$$ExternalSyntheticLambda0.run(D8:0)";
        let causes = signature::split(&format!("java.lang.IllegalStateException: no\n{noise}\n{frame}")).causes;
        assert_eq!(
            (causes[0].exception.as_str(), &causes[0].frames[..]),
            ("IllegalStateException", &[plain.into()][..])
        );
    }
}

#[test]
fn a_wrapped_crash_is_known_by_its_cause() {
    let split = signature::split(
        "Why this? java.lang.RuntimeException: Unable to start activity\n\
         \tat android.app.ActivityThread.performLaunchActivity(ActivityThread.java:1)\n\
         Caused by: com.shop.OutOfStock: item 4\n  and item 5\n\tat com.shop.Cart.add(Cart.kt:1)\n\t... 11 more\nThanks",
    );
    let cause = signature::ExceptionCause {
        exception: "OutOfStock".into(),
        message: "item 4".into(),
        frames: vec!["Cart.add".into()],
    };
    assert_eq!(split.causes, [cause]);
    assert!(split.prose.starts_with("Why this?") && split.prose.ends_with("Thanks\n"), "{}", split.prose);
    assert_eq!(signature::split("Look at Cart.kt, at once (it throws IOException)").causes, []);
}

#[test]
fn an_entry_reads_back_whatever_it_holds() {
    let draft = Entry::draft(Kind::Crash, "Use when: \"x\" # да\n---", "---\nkind: no\n\n  code", "a: b");
    let entry = Entry { paths: vec!["[id]/a b.kt".into()], supersedes: vec!["123".into()], ..draft }.sealed().unwrap();
    assert_eq!(Entry::parse(&entry.id, "f", &entry.render()), Ok(entry));
}

#[test]
fn superseding_keeps_every_other_line() {
    let text = "# T\n---\nkind: crash # why\nsupersedes:\n- a\nowner: me\n---\nBody\n---\n";
    let edited = "# T\n---\nkind: crash # why\nowner: me\nsupersedes:\n  - \"a\"\n  - \"b\"\n---\nBody\n---\n";
    assert_eq!(with_supersedes(text, &["a".into(), "b".into()]).unwrap(), edited);
}

#[test]
fn an_option_is_titled_without_its_reason() {
    for (option, title) in [
        ("a server-side cart, because there is no account", "a server-side cart"),
        ("Realm — нет поддержки, потому что заброшен", "Realm"),
        ("OkHttp 4.12. It is too old.", "OkHttp 4.12"),
        ("because", "because"),
        ("a key-value store, e.g. DataStore, which cannot be queried", "a key-value store, e.g. DataStore"),
        ("Realm (abandoned, because its maker left)", "Realm"),
        ("call `sum(a - b)` at once. It blocks.", "call `sum(a - b)` at once"),
        ("Realm, т.к. заброшен", "Realm"),
    ] {
        assert_eq!(subject(option), title);
    }
}

#[test]
fn a_decision_needs_an_alternative_or_a_reason() {
    for (chosen, rejected, kinds) in [
        ("Room.", None, &[][..]),
        ("Room", Some("none, because nothing else fits"), &[]),
        ("Room, because it works offline", None, &[Kind::Decision]),
        ("Room, чтобы работало без сети", None, &[Kind::Decision]),
        ("Room", Some("Realm"), &[Kind::Decision, Kind::Rejected]),
    ] {
        let rejected = rejected.into_iter().map(String::from).collect();
        let spec = Spec { chosen: vec![chosen.into()], rejected, ..Spec::default() };
        let drafts = capture::drafts(&Change::named("cart"), &spec, &[], "");
        assert_eq!(drafts.iter().map(|entry| entry.kind).collect::<Vec<_>>(), kinds, "{chosen}");
    }
}

#[test]
fn one_crash_reads_the_same_from_every_tool() {
    let thrown = "java.lang.IllegalStateException: no";
    let [add, pay] = ["com.shop.Cart.add", "com.shop.Till.pay"];
    for text in [
        format!(
            "Fatal Exception: {thrown}\n  at {add}(Cart.kt:1)\n  at {pay}(Till.kt)\n\nOkHttp Dispatcher:\n  at com.shop.Net.a(Net.kt:1)\n  at com.shop.Net.b(Net.kt:2)"
        ),
        format!("Fatal Exception: java.lang.IllegalStateException\nno\n{add} (Cart.kt:1)\n{pay} (Till.kt:2)"),
        format!("Exception {thrown}\n\n  at {add} (Cart.kt:1)\n\n  at {pay} (Unknown Source)\n"),
        format!(
            "10:01:02 812 812 E NetworkError: {thrown}\nE NetworkError: \tat {add}(Cart.kt:1)\nE NetworkError: \tat {pay}(SourceFile:2)"
        ),
        format!(
            "10:01:02 812-812 com.shop.Cart: {thrown}\n   at {add}(Cart.kt:1) ~[app.jar:1]\n   at {pay}(Till.kt:2) Почему?"
        ),
    ] {
        let causes = signature::split(&text).causes;
        let read: Vec<_> =
            causes.iter().map(|cause| format!("{} {}", cause.exception, cause.frames.join(" "))).collect();
        assert_eq!(read, ["IllegalStateException Cart.add Till.pay"], "{text}");
    }
}

#[test]
fn a_sentence_that_names_a_place_is_no_frame() {
    for text in [
        "It throws IllegalStateException.\nThe ticker is started at `CartFragment.onStart()` and never stopped.\n",
        "It throws IllegalStateException.\nThe list is read at Cart.kt (line 41) too early.\n",
        "It throws IllegalStateException in\n  repository.load(id)\n  view.show(cart)\n",
        "Root cause: the ticker fires at com.shop.Cart.add(Cart.kt:12) after the view is gone.\n",
    ] {
        assert_eq!(signature::split(text).prose, text);
    }
}

#[test]
fn a_program_that_gave_no_answer_is_not_waited_for_again() {
    let words = ["sleep", "100000"].map(String::from).into();
    let (recall_timeout, root) = (std::time::Duration::from_millis(10), std::env::temp_dir());
    let program = CommandProvider { words, recall_timeout, root, project: "shop".into(), missed: None.into() };
    for answer in [program.search(&Query::new("cart", Purpose::Recall, 3)), program.list()] {
        assert_eq!(answer.err().unwrap().to_string(), "`sleep` gave no answer in 10ms");
    }
}

#[test]
fn what_surrounds_every_trace_is_no_prose() {
    let split = signature::split(
        "# Crashlytics - Stack trace\n# Application: com.shop\n--------- beginning of crash\n\
         java.lang.NullPointerException\n\tat com.shop.Cart.add(Cart.kt:1)\n\
         \tSuppressed: kotlinx.coroutines.internal.DiagnosticCoroutineContextException: [Dispatchers.Main]\nWhy?",
    );
    assert_eq!((split.prose.trim(), split.causes.len()), ("Why?", 1));
}
