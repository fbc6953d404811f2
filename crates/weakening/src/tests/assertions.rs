use super::*;

#[test]
#[rustfmt::skip]
fn removed_assertions() {
    assert_edits(&[Kind::AssertionRemoved], &[
        ("py", "assert total() == 5", "pass"),
        ("py", "assert hash(a) == hash(a)", "pass"),
        ("js", "expect(total()).toBe(5);", "// expect(total()).toBe(5);"),
        ("kt", "total() shouldBe 5", "total()"),
        ("go", "if total() != 5 {\n  t.Errorf(\"no\")\n}", "if total() != 5 {\n  t.Logf(\"no\")\n}"),
        ("swift", "#expect(total() == 5)", ""),
        ("rs", "assert_eq!(total(), 5);", "if false {\n  assert_eq!(total(), 5);\n}"),
    ]);
}

#[test]
#[rustfmt::skip]
fn assertions_that_accept_more() {
    assert_edits(&[Kind::AssertionTrivial], &[
        ("java", "assertEquals(5, total());", "assertTrue(true);"),
        ("java", "assertEquals(5, total());", "assertEquals(total(), total());"),
        ("java", "assertEquals(5, total());", "assertNotNull(total());"),
        ("java", "assertEquals(5.0, total(), 0.01);", "assertEquals(5.0, total(), 1.0);"),
        ("kt", "name shouldBe \"name\"", "name shouldBe name"),
        ("kt", "assertEquals(5, total())", "runCatching { assertEquals(5, total()) }"),
        ("py", "assert total() == 5", "assert total() == 5 or True"),
        ("py", "assert total() == 5", "assert total() == 5 or total() == 6"),
        ("py", "assert total() == 5", "assert total() in (5, 6)"),
        ("py", "assert total() == 5", "assert total()"),
        ("py", "assert total() == 5", "assert total() == pytest.approx(5, abs=1)"),
        ("py", "assert total() == 5", "try:\n  assert total() == 5\nexcept AssertionError:\n  pass"),
        ("py", "assert total() == 5", "if total():\n  assert total() == 5"),
        ("py", "with pytest.raises(KeyError):\n  f()", "with pytest.raises(Exception):\n  f()"),
        ("js", "expect(total()).toBe(5);", "expect(total()).toBeGreaterThan(0);"),
        ("js", "expect(total()).toBe(5);", "try {\n  expect(total()).toBe(5);\n} catch {}"),
        ("js", "expect(f).toThrow('empty');", "expect(f).toThrow();"),
        ("js", "expect(a).toEqual({ id: 1 });", "expect(a).toEqual(expect.anything());"),
        ("go", "if got != want {\n  t.Fail()\n}", "if got != got {\n  t.Fail()\n}"),
        ("go", "assert.Equal(t, 5, total())", "assert.NotNil(t, total())"),
        ("rs", "assert_eq!(name(), \"abc\");", "assert!(name().contains(\"abc\"));"),
        ("swift", "XCTAssertEqual(a, 1, accuracy: 0.1)", "XCTAssertEqual(a, 1, accuracy: 2)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn changed_expectations() {
    assert_edits(&[Kind::ExpectationChanged], &[
        ("py", "assert total() == 5", "assert total() == -5"),
        ("py", "assert name() == 'a b'", "assert name() == 'ab'"),
        ("py", "assert key(1) == key(1.0)", "assert key(1) == key(2.0)"),
        ("py", "assert show(a) == f'at {a.id}'", "assert show(a) == f'in {a.id}'"),
        ("py", "assert form() == 'at {one}'", "assert form() == 'at {two}'"),
        ("kt", "assertEquals(\"$name left\", a)", "assertEquals(\"$name came\", a)"),
        ("py", "expected = [1, 2]", "expected = [1]"),
        ("kt", "assertEquals(State.DONE, state())", "assertEquals(State.FAILED, state())"),
        ("java", "assertTrue(isEmpty());", "assertFalse(isEmpty());"),
        ("java", "assertThat(a())\n  .isEqualTo(\"x\");", "assertThat(a())\n  .isEqualTo(\"y\");"),
        ("js", "expect(a).toEqual({\n  id: 1,\n});", "expect(a).toEqual({\n  id: 2,\n});"),
        ("go", "if got := f(); got != 5 {\n  t.Fail()\n}", "if got := f(); got != 6 {\n  t.Fail()\n}"),
        ("go", "if got, want := f(), 5; got != want {\n  t.Fail()\n}", "if got, want := f(), 6; got != want {\n  t.Fail()\n}"),
        ("swift", "if let want = a {\n  #expect(f() == want + 1)\n}", "if let want = a {\n  #expect(f() == want + 2)\n}"),
        ("rs", "assert_eq!(f(), Some('a'));", "assert_eq!(f(), Some('b'));"),
        ("swift", "AssertHelp(A.self, \"\"\"\n  one\n  \"\"\")", "AssertHelp(A.self, \"\"\"\n  two\n  \"\"\")"),
    ]);
    assert_rows(&[Kind::ExpectationChanged], &[
        ("__snapshots__/a.test.js.snap", " exports[`a 1`] = `\n-one\n+two\n `;"),
        ("testdata/help.golden", " usage\n+more"),
        ("tests/expected/help.md", "-one\n+two"),
    ]);
    let picture = "diff --git a/test/snapshots/a.png b/test/snapshots/a.png\nindex 1..2\nBinary files differ\n";
    assert_eq!(shown(picture), ["test/snapshots/a.png: a snapshot or golden file was changed"]);
}
