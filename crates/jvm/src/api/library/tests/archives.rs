use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::PathBuf;

use proptest::prelude::*;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::{fixture, open, shown, verdict};
use crate::api::library::archive::Archive;
use crate::api::library::{Library, entry, source};

fn entries(jar: &str) -> Vec<(String, Vec<u8>)> {
    let archive = Archive::new(&fixture(jar));
    let listed = archive.list(|name| !name.ends_with('/')).unwrap();
    listed.into_iter().map(|(name, place)| (name, archive.read(place).unwrap())).collect()
}

fn zipped(folder: &TempDir, name: &str, entries: Vec<(String, Vec<u8>)>) -> PathBuf {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    let path = folder.path().join(name);
    fs::write(&path, zip.finish().unwrap().into_inner()).unwrap();
    path
}

fn shop_with(folder: &TempDir, entry: &str, bytes: Vec<u8>) -> Library {
    let mut entries = entries("shop.jar");
    entries.iter_mut().find(|(name, _)| name == entry).unwrap().1 = bytes;
    open(zipped(folder, "shop.jar", entries))
}

#[test]
fn an_aar_holds_classes_and_libs() {
    let folder = TempDir::new().unwrap();
    let inner = [("classes.jar", "shop.jar"), ("libs/post.jar", "post-v1.jar")];
    let inner = inner.map(|(name, jar)| (name.to_owned(), fs::read(fixture(jar)).unwrap()));
    let aar = [zipped(&folder, "shop.aar", inner.into())];
    for _cold_and_warm in 0..2 {
        let library = Library::open(&aar, Some(folder.path())).unwrap();
        assert_eq!(shown(&library, "Cart"), shown(&open(fixture("shop.jar")), "Cart"));
        assert_eq!(library.find("wave").unwrap()[0].archive, aar[0]);
    }
}

#[test]
fn the_earlier_archive_wins() {
    let library = Library::open(&[fixture("post-v2.jar"), fixture("post-v1.jar")], None).unwrap();
    assert_eq!(shown(&library, "Courier.eta"), "import post.Courier\n// member of Courier\nval eta: Int");
}

#[test]
fn damaged_and_oversized_archives_are_skipped_with_a_message() {
    let folder = TempDir::new().unwrap();
    let [cut, huge, absent] = ["cut.jar", "huge.jar", "absent.jar"].map(|name| folder.path().join(name));
    fs::write(&cut, &fs::read(fixture("shop.jar")).unwrap()[..3000]).unwrap();
    File::create(&huge).unwrap().set_len((1 << 30) + 1).unwrap();
    let aar = zipped(&folder, "bad.aar", vec![("classes.jar".into(), b"not a jar".into())]);
    let library = Library::open(&[cut, huge, absent, aar, fixture("shop.jar")], None).unwrap();
    let expected =
        ["cut.jar: it is damaged", "huge.jar: it is larger than 1 GiB", "absent.jar: ", "bad.aar: its classes.jar"];
    assert_eq!(library.warnings().len(), expected.len());
    for (warning, expected) in library.warnings().iter().zip(expected) {
        assert!(warning.contains(expected), "{warning}");
    }
    assert_eq!(verdict(&library, "shop.Cart"), "usable");
}

#[test]
fn what_a_skipped_class_may_hold_is_unknown_and_not_missing() {
    let folder = TempDir::new().unwrap();
    let library = shop_with(&folder, "shop/Cart.class", vec![0; (16 << 20) + 1]);
    assert_eq!(
        ["shop.Cart", "shop.Cart.parse", "shop.pay"].map(|name| verdict(&library, name)),
        ["unknown", "unknown", "usable"]
    );
    assert!(library.warnings()[0].starts_with("skipped shop/Cart.class in "));
    assert!(library.warnings()[0].ends_with("it is larger than 16 MiB"));

    let library = shop_with(&folder, "shop/ShopKt.class", b"\xca\xfe\xba\xbe".into());
    assert_eq!(verdict(&library, "shop.refund"), "unknown");
    assert!(library.warnings()[0].contains("it is not a valid class file"));
}

#[test]
fn the_cache_is_reused_and_follows_the_archive() {
    let folder = TempDir::new().unwrap();
    let (jar, cache) = ([folder.path().join("post.jar")], folder.path().join("cache"));
    let locker = |cache| verdict(&Library::open(&jar, Some(cache)).unwrap(), "post.Locker");
    fs::copy(fixture("post-v1.jar"), &jar[0]).unwrap();
    assert_eq!(locker(&cache), "missing");
    fs::copy(fixture("post-v2.jar"), &jar[0]).unwrap();
    assert_eq!(locker(&cache), "usable");

    let [stored] = &fs::read_dir(&cache).unwrap().map(|file| file.unwrap().path()).collect::<Vec<_>>()[..] else {
        panic!("one archive has one file")
    };
    let whole = fs::read(stored).unwrap();
    File::options().write(true).open(stored).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(locker(&cache), "usable");
    assert_eq!(stored.metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    for length in [0, 10, whole.len() - 1] {
        fs::write(stored, &whole[..length]).unwrap();
        assert_eq!(locker(&cache), "usable");
        assert_eq!(fs::read(stored).unwrap(), whole);
    }
    // No folder can be made inside a file.
    assert_eq!(locker(&jar[0]), "usable");
}

#[test]
fn changed_bytes_never_crash_the_decoder() {
    let entries = entries("shop.jar");
    let changes = prop::collection::vec((any::<prop::sample::Index>(), 0..128_u8), 1..4);
    proptest!(ProptestConfig::with_cases(2000), |(at in 0..entries.len(), changes in changes)| {
        let (name, mut bytes) = entries[at].clone();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Err(error) = entry::decode("shop.jar".as_ref(), &name, &bytes, &|_| None) {
            prop_assert!(!error.to_string().is_empty());
        }
    });
}

#[test]
fn a_class_is_shown_without_reading_the_tables_of_other_packages() {
    let folder = TempDir::new().unwrap();
    let namesake = zipped(&folder, "other.jar", vec![("other/Thing$Companion.class".into(), Vec::new())]);
    let (jars, cache) = ([namesake, fixture("shop.jar")], Some(folder.path()));
    Library::open(&jars, cache).unwrap();
    let warm = Library::open(&jars, cache).unwrap();
    assert!(shown(&warm, "shop.Cart").contains("companion object"));
    assert_eq!(warm.indexes.iter().map(|index| index.has_table_in_memory()).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn source_is_found_below_a_wrapped_header_and_a_function_with_no_body() {
    let folder = TempDir::new().unwrap();
    let text = "package shop\nabstract class Cart\n@Inject\nconstructor() {\n    abstract fun refund(): Int\n\n    /** The sum. */\n    \
        abstract fun total(): Money\n}\n";
    let sources = zipped(&folder, "sources.jar", vec![("Shop.kt".into(), text.into())]);
    let total = &open(fixture("shop.jar")).find("Cart.total").unwrap()[0];
    assert_eq!(source(&sources, total).unwrap().unwrap(), "// Shop.kt:7\n/** The sum. */\nabstract fun total(): Money");
}
