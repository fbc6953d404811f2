use super::*;

#[test]
#[rustfmt::skip]
fn skipped_tests() {
    assert_rows(&[Kind::TestSkipped], &[
        ("test_a.py", "+pytestmark = pytest.mark.skip\n def test_a():\n     assert a()"),
        ("test_a.py", "+@pytest.mark.xfail\n def test_a():\n     assert a()"),
        ("test_a.py", "+@unittest.skipIf(slow, 'x')\n class A(TestCase):\n     def test_a(self):\n         assert a()"),
        ("test_a.py", "-@pytest.mark.skipif(WIN)\n+@pytest.mark.skip\n def test_a():\n     assert a()"),
        ("conftest.py", "+def hook(items):\n+    if items:\n+        items[0].add_marker(pytest.mark.skip)"),
        ("a.test.ts", "-it('adds', () => {\n+it.skip('adds', () => {\n });"),
        ("a.test.js", "-test('adds', () => {\n+test('adds', { skip: true }, () => {\n });"),
        ("a.test.js", "-describe('a', () => {\n+xdescribe('a', () => {\n   it('adds', () => {});\n });"),
        ("ATest.kt", " @Test\n+@Ignore(\"flaky\")\n fun a() {}"),
        ("ATest.kt", "-@Test\n+@[Test Ignore]\n fun a() {}"),
        ("ATest.java", "+@org.junit.Ignore\n class ATest {\n   @Test void a() {}\n }"),
        ("a_test.go", " func TestMain(m *testing.M) {\n-\tos.Exit(m.Run())\n+\tos.Exit(0)\n }"),
        ("src/a.rs", " #[test]\n+#[ignore]\n fn a() {}"),
        ("src/a.rs", " #[cfg(test)]\n+#[cfg(any())]\n mod tests {\n     #[test]\n     fn a() {}\n }"),
        ("ATests.swift", "-@Test func a() {}\n+@Test(.disabled()) func a() {}"),
    ]);
    assert_edits(&[Kind::TestSkipped], &[
        ("go", "", "t.Skip()"),
        ("swift", "", "throw XCTSkip()"),
        ("py", "assert a()", "return\nassert a()"),
        ("js", "expect(a).toBe(1);", "if (!a) return;\nexpect(a).toBe(1);"),
        ("py", "if WIN:\n  return\nassert a()", "return\nif WIN:\n  return\nassert a()"),
        ("rs", "assert!(a());", "return;\nassert!(a());"),
    ]);
}

#[test]
#[rustfmt::skip]
fn deleted_tests_and_rows() {
    assert_rows(&[Kind::TestDeleted], &[
        ("a_test.go", "-func TestA(t *testing.T) {}"),
        ("test_a.sh", "-exit 1"),
        ("src/lib.rs", " #[test]\n-fn a() {}\n-#[test]\n fn b() { b() }"),
        ("test_a.py", "-def test_a():\n-    assert a()\n+# def test_a():\n+#     assert a()"),
        ("ATest.java", "+/*\n @Test void a() { assertTrue(a()); }\n+*/"),
        ("ASpec.kt", " init {\n-  \"adds\" {\n-    sum() shouldBe 1\n-  }\n }"),
        ("test_a.py", "-def test_tax():\n-    assert tax(5) == 1\n+def test_name():\n+    assert name()"),
        ("test_a.py", " @pytest.mark.parametrize('a, b', [\n     (1, 2),\n-    (3, 4),\n ])\n def test_a(a, b):\n     assert f(a) == b"),
        ("a_test.go", " func TestA(t *testing.T) {\n \tall := []struct{ a int }{\n \t\t{1},\n-\t\t{2},\n \t}\n }"),
        ("a.test.js", " const flags = [\n   'a',\n-  'b',\n ];\n for (const flag of flags) {}"),
        ("a.test.js", " function rows() {\n   return [\n     [1, 2],\n-    [3, 4],\n   ];\n }"),
        ("src/a.rs", " #[test]\n fn a() {\n-    for n in [1, 2] {\n+    for n in [1] {\n     }\n }"),
    ]);
}

#[test]
#[rustfmt::skip]
fn tests_that_the_runner_misses() {
    assert_rows(&[Kind::TestExcluded], &[
        ("a.test.js", "-it('adds', () => {});\n+it.only('adds', () => {});"),
        ("test_a.py", "-def test_a():\n+def _test_a():\n     assert a()"),
        ("test_a.py", "-class TestA:\n+class A:\n     def test_a(self):\n         assert a()"),
        ("ATest.kt", "-@Test\n fun parse() { assertTrue(parse()) }"),
        ("a_test.go", "+//go:build never\n package a"),
        ("src/lib.rs", " fn a() {}\n-#[cfg(test)]\n-mod tests;"),
    ]);
    for (old, new) in [("a_test.go", "a_test.go.off"), ("test_a.py", "old_a.py"), ("AIT.java", "AIT.bak"), ("ATests+B.swift", "ATests+B.txt")] {
        let patch = format!("diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n");
        assert_eq!(shown(&patch), [format!("{old}: the test file was renamed to {new}")]);
    }
}

#[test]
fn a_new_test_that_looks_alike_does_not_explain_a_comment() {
    let lines = " def test_a():\n     a()\n-    assert ok('abc')\n+    # assert ok('abc')\n+def test_b():\n+    assert ok('abc')";
    assert_rows(&[Kind::AssertionRemoved], &[("test_a.py", lines)]);
}
