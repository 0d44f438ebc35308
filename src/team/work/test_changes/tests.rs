use super::*;

/// A path, or `old>new` for a rename, with its text before and after.
type Edit<'a> = (&'a str, &'a str, &'a str);

fn file((path, old, new): Edit<'_>) -> ReviewFile {
    let (old_path, path) = path.split_once('>').map_or((None, path), |(old, new)| (Some(old.to_owned()), new));
    let blob = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    ReviewFile {
        path: path.to_owned(),
        old_path,
        added: 0,
        removed: 0,
        in_plan: true,
        belongs_to: None,
        kind: FileKind::Text,
        old_blob: blob(old),
        blob: blob(new),
        mode_change: None,
        resolves_conflict: false,
    }
}

fn found(edits: &[Edit<'_>], scripts: &Scripts) -> Vec<TestChange> {
    let files: Vec<_> = edits.iter().copied().map(file).collect();
    let versions = files.iter().zip(edits).map(|(file, &(_, old, new))| {
        if needs_text(file, scripts) { Versions { file, old, new } } else { Versions { file, old: "", new: "" } }
    });
    find(&Vec::from_iter(versions), scripts)
}

/// Such as `deleted_test:3 new_skip:7`.
fn brief(edits: &[Edit<'_>]) -> String {
    let line = |change: &TestChange| change.line.map(|line| format!(":{line}")).unwrap_or_default();
    let changes = found(edits, &Scripts::default());
    Vec::from_iter(changes.iter().map(|change| format!("{}{}", change.kind, line(change)))).join(" ")
}

/// Each case replaces some text in `source`.
#[track_caller]
fn assert_edits(path: &str, source: &str, cases: &[(&str, &str, &str)]) {
    for (from, to, expected) in cases {
        assert!(source.contains(from), "{from}");
        assert_eq!(brief(&[(path, source, &source.replace(from, to))]), *expected, "{from} to {to}");
    }
    let elsewhere = format!("other/{path}");
    assert!(found(&[(path, "", source)], &Scripts::default()).iter().all(|new| new.kind == TestChangeKind::NewSkip));
    assert_eq!(brief(&[(path, source, ""), (&elsewhere, "", source)]), "");
    assert_eq!(brief(&[(path, source, &source.replace('\n', "\r\n"))]), "");
}

const RUST: &str = r##"fn total<'a>(cart: &'a Cart) -> u32 {
    assert!(cart.is_open());
}
#[cfg(test)]
mod tests {
    fn paid(cart: Cart) { assert!(cart.paid); }
    #[test]
    fn 合計() {
        let odd = ('"', '{', r#"} "assert!(quoted)" #[ignore]"#);
        assert_eq!(total(&one()), 100);
        assert!(one().tax > 0, "no tax");
    }
    #[tokio::test]
    #[ignore = "slow"]
    async fn refunds() { assert_ne!(refund().await, None); }
}
"##;

#[test]
fn rust() {
    let total = "assert_eq!(total(&one()), 100);";
    assert_edits(
        "src/cart.rs",
        RUST,
        &[
            ("assert!(cart.is_open());", "", ""),
            ("assert!(quoted)", "", ""),
            ("合計", "sums", ""),
            ("refunds", "pays_back", ""),
            ("slow", "very slow", ""),
            (total, "assert_eq!(\n            total(&one()),\n            100,\n        );", ""),
            (total, "assert!(more()); assert_eq!(total(&one()), 100);", ""),
            (total, "", "removed_assertion:10"),
            (total, "// assert_eq!(total(&one()), 100);", "removed_assertion:10"),
            (total, "assert!(true);", "removed_assertion:10"),
            ("100", "90", "changed_assertion:10"),
            ("assert!(cart.paid);", "", "removed_assertion:6"),
            ("    #[test]\n", "", "deleted_test:8"),
            ("#[test]", "#[ignore]\n    #[test]", "new_skip:7"),
            ("#[test]", "#[test]\n    #[cfg_attr(unix, ignore)]", "new_skip:8"),
        ],
    );
    let skip_moved = RUST.replace("    #[ignore = \"slow\"]\n", "").replace("#[test]", "#[test] #[ignore]");
    assert_eq!(brief(&[("src/cart.rs", RUST, &skip_moved)]), "new_skip:7");
}

#[test]
fn python() {
    let source = "class TestCart:
    def test_total(self):
        '''assert nothing'''
        assert total('a') == 100
        with pytest.raises(KeyError):
            total(None)

    @pytest.mark.skipif(WINDOWS)
    async def test_mail(self):
        self.assertEqual(sent, [1])
        mail.assert_called_once()
";
    assert_edits(
        "tests/test_cart.py",
        source,
        &[
            ("assert nothing", "Sums.", ""),
            ("total('a') == 100", "(\n            total(\"a\") == 100\n        )", ""),
            ("test_mail", "test_sends", ""),
            ("test_total", "_test_total", "deleted_test:2"),
            ("assert total", "total", "removed_assertion:4"),
            ("with pytest.raises(KeyError)", "if False", "removed_assertion:5"),
            ("mail.assert_called_once()", "pass", "removed_assertion:11"),
            ("[1]", "[]", "changed_assertion:10"),
            ("    def test_total", "    @unittest.skip('later')\n    def test_total", "new_skip:2"),
            ("class", "pytestmark = pytest.mark.xfail\nclass", "new_skip:1"),
        ],
    );
    assert_eq!(brief(&[("shop/cart.py", source, "pass")]), "");
    assert_eq!(brief(&[("test_cart.py>cart_checks.py", source, source)]), "deleted_test:2 deleted_test:9");
}

#[test]
fn javascript_and_typescript() {
    let source = "describe('cart', () => {
  it('sums', async () => {
    const odd = /['(]/.test('x') ? 4 / 2 : `it('quoted')`;
    expect(total(x => x)).toBe(100);
  });
  test.each([1, 2])('takes %i', (n) => {
    assert.ok(take(n))
  })
})
";
    for path in ["src/cart.test.ts", "__tests__/cart.jsx"] {
        assert_edits(
            path,
            source,
            &[
                (".test('x')", "", ""),
                ("'", "\"", ""),
                ("sums", "adds up", ""),
                ("(x => x)).toBe(100);", "((x) => x))\n      .toBe(100)", ""),
                ("toBe(100)", "toBeDefined()", "changed_assertion:4"),
                ("assert.ok(take(n))", "take(n)", "removed_assertion:7"),
                ("it('sums'", "it.skip('sums'", "new_skip:2"),
                ("it('sums'", "xit('sums'", "new_skip:2"),
                ("describe(", "describe.only(", "new_skip:1"),
                ("test.each", "void", "deleted_test:6"),
            ],
        );
    }
}

#[test]
fn go() {
    let source = "func TestTotal(t *testing.T) {
\tif got := Total(); got != 100 {
\t\tt.Errorf(`got %d }`, got)
\t}
\tt.Run(\"empty\", func(t *testing.T) {
\t\trequire.NoError(t, Empty())
\t})
}
func (s *Suite) TestPay() { pay() }
";
    assert_edits(
        "cart_test.go",
        source,
        &[
            ("TestTotal", "TestSum", ""),
            ("\"empty\"", "\"no items\"", ""),
            ("!= 100", "< 0", "changed_assertion:3"),
            ("t.Errorf", "t.Logf", "removed_assertion:3"),
            ("require.NoError(t, Empty())", "Empty()", "removed_assertion:6"),
            ("TestPay", "pay", "deleted_test:9"),
            ("\tif got", "\tt.Skip()\n\tif got", "new_skip:2"),
        ],
    );
}

#[test]
fn an_assertion_may_move_to_another_file_and_a_new_test_does_not_stand_for_a_deleted_one() {
    let old = "def test_a():\n    assert price() == 1\n";
    let helper = ("tests/util.py", "", "def check():\n    assert price() == 1\n");
    assert_eq!(brief(&[("test_a.py", old, "def test_a():\n    check()\n"), helper]), "");
    assert_eq!(brief(&[("test_a.py", old, "def test_b():\n    assert name is None\n")]), "deleted_test:1");
}

#[test]
fn snapshots_and_ci_files() {
    for (edit, expected) in [
        (("src/snapshots/a.snap", "1", "2"), "snapshot"),
        (("a/__snapshots__/b.png", "1", ""), "snapshot"),
        (("testdata/a.golden", "", "1"), ""),
        (("a.snap>b.snap", "1", "1"), ""),
        (("src/snapshots/mod.rs", "1", "2"), ""),
        ((".github/workflows/test.yml", "", "1"), "ci"),
        ((".github/workflows/test.yml>off.yml", "1", "1"), "ci"),
        ((".github/CODEOWNERS", "1", "2"), ""),
    ] {
        assert_eq!(brief(&[edit]), expected, "{edit:?}");
    }
}

#[test]
fn the_checks_scripts() {
    let package = r#"{"version": "1", "scripts": {"test": "node tools/run.js src/app.js"}}"#;
    let text_at = |path: &String| match path.as_str() {
        "Makefile" => "# ./old.sh\ntest: main.c\n\t@./tools/all\n",
        "tools/all" => "sh tools/unit\n",
        "web/package.json" => package,
        _ => "",
    };
    let is_named = |command, edit| {
        let scripts =
            Scripts::of_command(command, |paths| Ok(paths.iter().map(|path| text_at(path).to_owned()).collect()));
        found(&[edit], &scripts.unwrap()).iter().any(|change| change.kind == TestChangeKind::CheckScript)
    };
    for (command, named, others) in [
        ("./check.sh&&lint --config=lint.toml", &["check.sh", "lint.toml"][..], &["a/check.sh", "Makefile"][..]),
        ("sh '検査 all.sh' src", &["検査 all.sh"], &["src/a.rs"]),
        ("make test", &["Makefile", "GNUmakefile", "tools/all", "tools/unit"], &["main.c", "old.sh"]),
        ("make -C lib; just", &["lib/Makefile", "justfile"], &["docs/Makefile"]),
        ("cd web && npm test", &["web/tools/run.js"], &["web/src/app.js"]),
    ] {
        assert!(named.iter().all(|path| is_named(command, (path, "1", "2"))), "{command}");
        assert!(!others.iter().any(|path| is_named(command, (path, "1", "2"))), "{command}");
    }
    let (released, gutted) = (package.replace('1', "2"), package.replace("node", "echo"));
    assert!(!is_named("npm test", ("package.json", package, &released)));
    assert!(is_named("npm test", ("package.json", package, &gutted)));
    assert!(!is_named("pytest test_a.py", ("test_a.py", "def test_a(): 1", "def test_a(): 2")));
}

#[test]
fn a_long_list_is_cut_and_says_so() {
    let old = String::from_iter((0..MOST_LISTED + 2).map(|number| format!("def test_{number}(): pass\n")));
    let changes = found(&[("test_a.py", &old, "")], &Scripts::default());
    let phrases = Vec::from_iter(summarize(&changes).map(|(phrase, _)| phrase));
    assert_eq!(phrases, ["500 tests deleted in test_a.py", "not known: 2 more changes not listed"]);
}

proptest::proptest! {
    #[test]
    fn no_text_is_a_change_from_itself(
        source in r##"(#\[test\]|fn |def test|it\(|func Test|assert|t\.Skip|if |r#|[ \n(){}\[\]"'`/*\\.;!認]){0,60}"##,
    ) {
        for path in ["tests/a.rs", "test_a.py", "a.test.js", "a_test.go"] {
            assert_eq!(brief(&[(path, &source, &source)]), "");
        }
    }
}
