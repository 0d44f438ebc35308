//! How each language writes its tests. To support another, add a row.
//!
//! Code is matched as tokens, so layout, comments and the contents of strings do not count. A pattern has a step for
//! each token: `a|b` is either word, `*` is any text within the token, `"` is a string, `..` passes over the tokens up
//! to the next step, and a leading `$` marks the test's name.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::path_matches;

pub struct Language {
    extensions: &'static [&'static str],
    /// The paths of files that are test code throughout.
    test_files: &'static [&'static str],
    /// What begins test code in any other file.
    pub inline_tests: &'static [&'static str],
    pub tests: &'static [&'static str],
    pub assertions: &'static [&'static str],
    pub skips: &'static [&'static str],
    /// A comment, as the first group, or a string.
    pub comment_or_string: LazyLock<Option<Regex>>,
}

static LANGUAGES: [Language; 4] = [
    Language {
        extensions: &["rs"],
        test_files: &["*/tests/*", "*/tests.rs", "*_tests.rs", "*_test.rs"],
        inline_tests: &["# [ cfg ( test ) ] .. mod|fn|impl", "# [ cfg ( all ( test .. mod|fn|impl"],
        tests: &["# [ test|rstest|test_case|*_test|quickcheck .. fn $*", "# [ * : : test .. fn $*"],
        assertions: &[
            "assert*|prop_assert* ! (|{|[",
            "* : : assert* ! (|{|[",
            "assert_* (",
            ". assert|assert_* (",
            "# [ should_panic",
        ],
        skips: &["# [ ignore", "# [ cfg_attr ( .. ignore", "# [ cfg ( any ( ) )", "# [ cfg ( false )"],
        comment_or_string: LazyLock::new(|| {
            lexer(
                r"//[^\n]*|/\*.*?(?:\*/|\z)",
                r####"[bc]?(?:r"[^"]*"|r#".*?"#|r##".*?"##|r###".*?"###|"(?:\\.|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\])')"####,
            )
        }),
    },
    Language {
        extensions: &["py"],
        test_files: &["*/test_*", "*_test.py", "*_tests.py", "*/tests.py", "*/conftest.py", "*/tests/*", "*/test/*"],
        inline_tests: &[],
        tests: &["def $test*"],
        assertions: &["assert", "assert_* (", ". assert*|fail (", "pytest . raises|warns"],
        skips: &[
            ". mark . skip|skipif|xfail",
            "mark . skip|skipif|xfail",
            "pytest . skip|xfail|importorskip",
            "unittest . skip*|expectedFailure",
            "@ skip*|expectedFailure",
            ". skipTest|SkipTest",
            "raise SkipTest",
        ],
        comment_or_string: LazyLock::new(|| {
            lexer(
                r"#[^\n]*",
                r#"[bfruBFRU]{0,2}(?:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"#,
            )
        }),
    },
    Language {
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
        test_files: &[
            "*.test.*",
            "*.spec.*",
            "*.cy.*",
            "*_test.*",
            "*/test.*",
            "*/__tests__/*",
            "*/test/*",
            "*/tests/*",
            "*/spec/*",
            "*/e2e/*",
        ],
        inline_tests: &[],
        tests: &[
            r#"it|test|specify|xit|xtest|fit ( $""#,
            r#"it|test . only|skip|fixme|failing|concurrent|serial ( $""#,
            r#"it|test . each|skipIf|runIf .. ) ( $""#,
            r#"t|Deno . test ( $""#,
        ],
        assertions: &[
            "expect|assert* (",
            "expect|assert . * (",
            ". should .|(",
            "t . is|not|ok|notOk|true|false|same|match|like|equal*|*Equal|throws*|rejects (",
        ],
        skips: &[
            "it|test|describe|suite|context . skip|skipIf|only|fixme|failing",
            r#"xit|xtest|xdescribe|fit|fdescribe ( ""#,
            "this|t . skip (",
            r#"" , { skip :"#,
        ],
        comment_or_string: LazyLock::new(|| {
            // A slash before a space divides, and one before `>` ends a tag. Any other begins a regular expression.
            lexer(
                r"//[^\n]*|/\*.*?(?:\*/|\z)",
                r#"`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|/(?:\\.|[^/\\\s>])(?:\\.|[^/\\\n])*/"#,
            )
        }),
    },
    Language {
        extensions: &["go"],
        test_files: &["*_test.go"],
        inline_tests: &[],
        tests: &["func $Test*|Fuzz*|Example* (", "func ( * * * ) $Test* (", r#"t . Run ( $""#],
        assertions: &["t|tb . Error|Errorf|Fatal|Fatalf|Fail|FailNow (", "assert|require . * (", "Expect|assert* ("],
        skips: &[". Skip|Skipf|SkipNow ("],
        comment_or_string: LazyLock::new(|| {
            lexer(r"//[^\n]*|/\*.*?(?:\*/|\z)", r#"`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#)
        }),
    },
];

fn lexer(comment: &str, string: &str) -> Option<Regex> {
    Regex::new(&format!(r"(?s)\A(?:({comment})|{string})")).ok()
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    pub fn is_test_file(&self, path: &str) -> bool {
        path_matches(self.test_files, path)
    }

    pub fn may_have_tests(&self, path: &str) -> bool {
        !self.inline_tests.is_empty() || self.is_test_file(path)
    }
}
