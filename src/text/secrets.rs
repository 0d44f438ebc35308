//! Spots and masks text that looks like a credential. Word boundaries are ASCII ones, or a secret straight
//! after Japanese text would be missed.

use std::fmt;
use std::ops::Deref;
use std::sync::{LazyLock, OnceLock};

use regex_lite::Regex;

use super::{clip_bytes, last_bytes};

/// Each rule's name and pattern. Masking hides the group `secret`, or else the whole match.
static RULES: [(&str, Pattern); 16] = [
    (
        "a private key",
        Pattern::new(&["private key"], r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?s:.*?-----END [A-Z0-9 ]*-----|.*)"),
    ),
    (
        "an Authorization header",
        Pattern::new(&["authorization"], r"(?i)\bauthorization\s*:\s*(\w+\s+)?[\w.~+/=-]*[\d=+/][\w.~+/=-]{3,}"),
    ),
    (
        "an Authorization header",
        Pattern::new(&["authorization"], r"(?i)\bauthorization\s*:\s*(basic|bearer|token)\s+[\w.~+/=-]{8,}"),
    ),
    ("a bearer token", Pattern::new(&["bearer"], r"(?i)\bbearer\s+([\w.~+/=-]{16,}|[\w.~+/=-]*\d[\w.~+/=-]{5,})")),
    ("a URL with a password", Pattern::new(&["://"], r"\w://[^\s/:@]*:(?<secret>[^\s/@]+)@")),
    (
        "a GitHub token",
        Pattern::new(
            &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
            r"\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
        ),
    ),
    ("an Anthropic key", Pattern::new(&["sk-ant-"], r"\bsk-ant-[\w-]{10,}")),
    ("an OpenAI key", Pattern::new(&["sk-"], r"\bsk-[\w-]{20,}")),
    ("an AWS key", Pattern::new(&["akia", "asia"], r"\b(AKIA|ASIA)[A-Z0-9]{16}\b")),
    ("a Slack token", Pattern::new(&["xox", "xapp"], r"\b(xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}")),
    ("a Google key", Pattern::new(&["aiza"], r"\bAIza[\w-]{30,}")),
    ("a Stripe key", Pattern::new(&["k_live", "k_test"], r"\b[sr]k_(live|test)_[A-Za-z0-9]{16,}")),
    ("an npm token", Pattern::new(&["npm_"], r"\bnpm_[A-Za-z0-9]{30,}")),
    ("a GitLab token", Pattern::new(&["glpat-"], r"\bglpat-[\w-]{16,}")),
    ("a JSON web token", Pattern::new(&["eyj"], r"\beyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]{5,}")),
    (
        "a password, token or key with its value",
        Pattern::new(
            NAME_KEYWORDS,
            r#"(?i)(password|passwd|token|secret|api[ _-]?key|(access|secret)[_-]key|パスワード)["']?\s*[=:＝：]\s*(?<secret>[!-~]{8,})"#,
        ),
    ),
];

/// How the name of an option, variable or field ends when its value is a secret.
const SECRET_NAME: &str = r"(?:(?i:pass(?:word|wd|phrase)|token|secret|api[ _-]?key|(?:access|secret|private)[_-]key|パスワード)|_(?:KEY|KEY_BASE|PASS|PWD))";
const NAME_KEYWORDS: &[&str] = &["pass", "pwd", "token", "secret", "key", "パスワード"];

/// Too loose to refuse a text for, but masking a harmless word costs little. `NAME` stands for [`SECRET_NAME`].
static ONLY_MASKED: [Pattern; 5] = [
    Pattern::new(NAME_KEYWORDS, r#"NAME[*_`"']{0,3}\s*[=:＝：][*_\s]*[`"']?(?<secret>[!#-&(-_a-~]{8,})"#),
    Pattern::new(
        NAME_KEYWORDS,
        r#"(NAME=|(^|[\s"'`])--?[\w-]*NAME(\s|\\\n)+)(?<secret>"(\\.|[^"\\])+"|'[^']+'|-?[^\s-]\S*)"#,
    ),
    Pattern::new(NAME_KEYWORDS, r#"NAME\\?"\s*:\s*\\?"(?<secret>[^"]+)"#),
    Pattern::new(NAME_KEYWORDS, r"(?m)^\S*NAME: (?<secret>[!-~]+)$"),
    Pattern::new(&["-u"], r#"(^|\s)(-u|--user)[= ]*["']?[^\s:]+:(?<secret>[^\s"']+)"#),
];

/// Short options that take a password only in some programs. `WORD` stands for [`SHELL_WORD`], and `GAP` for
/// [`SHELL_GAP`].
static PASSWORD_OPTIONS: [Pattern; 3] = [
    Pattern::new(&["mysql", "mariadb"], r"\b(mysql|mariadb)[\w-]*(GAP+WORD)*?GAP+-p(?<secret>WORD)"),
    Pattern::new(
        &["sshpass", "mongo", " login"],
        r"\b(sshpass|mongo(sh|dump|restore)?|(docker|podman|az|oc) login)(GAP+WORD)*?GAP+-pGAP*(?<secret>WORD)",
    ),
    Pattern::new(&["redis-cli"], r"\bredis-cli(GAP+WORD)*?GAP+-aGAP*(?<secret>WORD)"),
];
const SHELL_WORD: &str = r#"("[^"]*"|'[^']*'|[^\s;&|])+"#;
const SHELL_GAP: &str = r"([ \t]|\\\n)";

pub const MASK: &str = "[secret]";
/// Text is masked this far past a cut, since no rule would match a secret that is cut in half.
const MARGIN_BYTES: usize = 2048;

/// A hook masks one short text, and compiling every pattern would be the largest part of its work.
struct Pattern {
    /// In lower case. Every match has one of them.
    keywords: &'static [&'static str],
    source: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    const fn new(keywords: &'static [&'static str], source: &'static str) -> Self {
        Self { keywords, source, compiled: OnceLock::new() }
    }

    /// `None` if the text cannot match.
    fn regex_for(&self, lowercase_text: &str) -> Option<&Regex> {
        if !self.keywords.iter().any(|keyword| lowercase_text.contains(keyword)) {
            return None;
        }
        self.compiled.get_or_init(|| Regex::new(&self.expanded()).ok()).as_ref()
    }

    fn expanded(&self) -> String {
        self.source.replace("NAME", SECRET_NAME).replace("WORD", SHELL_WORD).replace("GAP", SHELL_GAP)
    }
}

fn all_patterns() -> impl Iterator<Item = &'static Pattern> {
    RULES.iter().map(|(_, pattern)| pattern).chain(&ONLY_MASKED).chain(&PASSWORD_OPTIONS)
}

/// Text that has been through [`mask_secrets`]. Whatever keeps a command or sends one out asks for this type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Masked(String);

impl Masked {
    /// The start of a text that may be long.
    pub fn head(text: &str, most_bytes: usize) -> Self {
        Self(clip_bytes(&mask_secrets(clip_bytes(text, most_bytes + MARGIN_BYTES)), most_bytes).to_owned())
    }

    /// The end of a text that may be long.
    pub fn tail(text: &str, most_bytes: usize) -> Self {
        // A private key is known by its first line, which may lie well before the cut.
        Self(last_bytes(&mask_secrets(last_bytes(text, most_bytes + 4 * MARGIN_BYTES)), most_bytes).to_owned())
    }

    /// A program and its arguments, quoted as a shell would need them.
    pub fn command(words: &[impl AsRef<str>]) -> Self {
        Self(shell_words::join(mask_arguments(words)))
    }
}

impl Deref for Masked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The name of the first rule that the text trips.
pub fn secret_in(text: &str) -> Option<&'static str> {
    let lowercase = text.to_ascii_lowercase();
    let trips = |pattern: &Pattern| pattern.regex_for(&lowercase).is_some_and(|regex| regex.is_match(text));
    RULES.iter().find(|(_, pattern)| trips(pattern)).map(|(name, _)| *name)
}

/// One word for each of `words`. A word differs from its original only if it held a secret.
pub fn mask_arguments(words: &[impl AsRef<str>]) -> Vec<String> {
    static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!(r"^[\w.-]*{SECRET_NAME}$")).ok());
    let names_a_secret = |name: &str| NAME.as_ref().is_some_and(|pattern| pattern.is_match(name));
    let words = Vec::from_iter(words.iter().map(AsRef::as_ref));
    let mask = |(at, &word): (usize, &&str)| {
        let before = words[..at].last().copied().unwrap_or_default();
        if let Some(option) = option_before_password(&words[..at], word) {
            format!("{option}{MASK}")
        } else if before.starts_with('-') && names_a_secret(before) && !word.starts_with("--") {
            MASK.to_owned()
        } else if let ("-u" | "--user", Some((user, _))) = (before, word.split_once(':')) {
            format!("{user}:{MASK}")
        } else if let Some((name, _)) = word.split_once('=').filter(|(name, _)| names_a_secret(name)) {
            format!("{name}={MASK}")
        } else {
            mask_secrets(word).0
        }
    };
    words.iter().enumerate().map(mask).collect()
}

/// If `word` holds the value of one of [`PASSWORD_OPTIONS`], the part of it that comes before that value.
fn option_before_password<'w>(earlier: &[&str], word: &'w str) -> Option<&'w str> {
    let line = shell_words::join(earlier) + " ";
    // Any value will do, and the real one might need quotes.
    let is_taken = |option: &str| {
        let line = format!("{line}{option}x");
        let lowercase = line.to_ascii_lowercase();
        let regexes = PASSWORD_OPTIONS.iter().filter_map(|pattern| pattern.regex_for(&lowercase));
        let mut secrets = regexes.flat_map(|regex| regex.captures_iter(&line)).filter_map(|found| found.name("secret"));
        secrets.any(|secret| secret.start() == line.len() - 1)
    };
    let option = word.get(..2).filter(|option| option.starts_with('-') && word.len() > 2);
    std::iter::once("").chain(option).find(|option| is_taken(option))
}

/// The text, such as a command line, with a mask in place of whatever any rule finds.
pub fn mask_secrets(text: &str) -> Masked {
    let lowercase = text.to_ascii_lowercase();
    let regexes = all_patterns().filter_map(|pattern| pattern.regex_for(&lowercase));
    let found = regexes.flat_map(|regex| regex.captures_iter(text));
    let mut secrets: Vec<_> = found.filter_map(|groups| groups.name("secret").or(groups.get(0))).collect();
    secrets.sort_by_key(|secret| secret.start());
    let mut masked = String::new();
    let mut done = 0;
    for secret in secrets {
        if secret.start() >= done {
            masked += &text[done..secret.start()];
            masked += MASK;
        }
        done = done.max(secret.end());
    }
    Masked(masked + &text[done..])
}

#[cfg(test)]
mod tests {
    use proptest::string::string_regex;
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn whatever_a_pattern_matches_has_one_of_its_keywords() {
        for pattern in all_patterns() {
            // The generator takes no anchors.
            let source =
                pattern.expanded().replace(r"\b", "").replace("(^|", "(|").replace("(?m)^", "").replace(")$", ")");
            let has_keyword = |text: String| {
                // Its case folding is Unicode's, which also gives a long s and the Kelvin sign.
                let lowercase = text.to_uppercase().to_lowercase();
                proptest::prop_assert!(pattern.keywords.iter().any(|keyword| lowercase.contains(keyword)));
                Ok(())
            };
            TestRunner::default().run(&string_regex(&source).unwrap(), has_keyword).unwrap();
        }
    }

    #[test]
    fn each_rule_finds_its_made_up_sample_straight_after_japanese() {
        let filler = "A1B2C3D4E5F6G7H8";
        let samples = [
            "-----BEGIN RSA PRIVATE KEY".to_owned(),
            format!("Authorization: {filler}"),
            "Authorization: Basic abcdefgh".to_owned(),
            format!("Bearer {filler}"),
            "postgres://app:hunter@db".to_owned(),
            format!("ghp_{filler}{filler}"),
            format!("sk-ant-{filler}"),
            format!("sk-{filler}{filler}"),
            format!("AKIA{filler}"),
            format!("xoxb-{filler}"),
            format!("AIza{filler}{filler}"),
            format!("sk_live_{filler}"),
            format!("npm_{filler}{filler}"),
            format!("glpat-{filler}"),
            format!("eyJ{filler}.{filler}.{filler}"),
            "DB_PASSWORD = hunter2222".to_owned(),
        ];
        assert_eq!(samples.len(), RULES.len());
        for (sample, (name, _)) in samples.iter().zip(&RULES) {
            assert_eq!(secret_in(&format!("鍵は{sample}です")), Some(*name), "{sample}");
            let masked = mask_secrets(&format!("鍵は{sample}"));
            assert!(masked.starts_with("鍵は") && masked.contains(MASK), "{masked}");
            assert!(!masked.contains(filler) && !masked.contains("hunter"), "{masked}");
        }
    }

    #[test]
    fn masking_takes_a_whole_key_and_leaves_the_words_around_a_value() {
        let key = "-----BEGIN PRIVATE KEY-----\nabcd\n-----END PRIVATE KEY-----";
        assert_eq!(&*mask_secrets(&format!("Made\n{key}\nfor you")), "Made\n[secret]\nfor you");
        assert_eq!(
            &*mask_secrets("postgres://app:pw@db TOKEN=sk-ant-0123456789 ok"),
            "postgres://app:[secret]@db TOKEN=[secret] ok"
        );
    }

    #[test]
    fn values_are_masked_as_models_and_shells_write_them() {
        for (text, masked) in [
            ("**Password:** hunter2222 works", "**Password:** [secret] works"),
            ("`API_KEY`: `abcdefgh1234`", "`API_KEY`: `[secret]`"),
            ("curl -u bob:hunter2 --password hunter3 x", "curl -u bob:[secret] --password [secret] x"),
            ("login --auth-token 'a b' -v", "login --auth-token [secret] -v"),
            ("API_KEY=k DB_PASS='a b' make", "API_KEY=[secret] DB_PASS=[secret] make"),
            ("tool --api-key=k -token \\\n  t x", "tool --api-key=[secret] -token \\\n  [secret] x"),
            (r#"post {"password": "a b"}"#, r#"post {"password": "[secret]"}"#),
            ("user: bob\nlogin.password: pw\n", "user: bob\nlogin.password: [secret]\n"),
            ("run --max-tokens 9 --token --quiet", "run --max-tokens 9 --token --quiet"),
            ("mysql -e 'select 1;' -u root -phunter2 shop", "mysql -e 'select 1;' -u root -p[secret] shop"),
            ("/bin/mariadb-dump \\\n -p'a b'; ls", "/bin/mariadb-dump \\\n -p[secret]; ls"),
            ("sshpass -p pw ssh -p 22 box", "sshpass -p [secret] ssh -p 22 box"),
            ("docker login -p pw && redis-cli -a pw", "docker login -p [secret] && redis-cli -a [secret]"),
            ("mysql -p shop -P3306 && mkdir -pv a", "mysql -p shop -P3306 && mkdir -pv a"),
            ("the refresh-token tests", "the refresh-token tests"),
        ] {
            assert_eq!(&*mask_secrets(text), masked);
        }
    }

    #[test]
    fn an_argument_is_masked_whole_and_the_others_stay() {
        for (words, masked) in [
            (&["--password", "it's a b", "x"][..], &["--password", MASK, "x"][..]),
            (&["--api-key=a b", "API_KEY=k"], &["--api-key=[secret]", "API_KEY=[secret]"]),
            (&["-H", "Authorization: Bearer abc12345"], &["-H", MASK]),
            (&["-u", "bob:a b", "https://bob:pw@host"], &["-u", "bob:[secret]", "https://bob:[secret]@host"]),
            (&["-c", "login --token t && make"], &["-c", "login --token [secret] && make"]),
            (&["/bin/mysql", "-u", "root", "-pa b", "shop"], &["/bin/mysql", "-u", "root", "-p[secret]", "shop"]),
            (&["sshpass", "-p", "a b", "ssh"], &["sshpass", "-p", MASK, "ssh"]),
            (&["mysql", "-p", "shop"], &["mysql", "-p", "shop"]),
            (&["cargo", "test", "-pshop"], &["cargo", "test", "-pshop"]),
            (&["test", "token", "x", "--max-tokens", "9"], &["test", "token", "x", "--max-tokens", "9"]),
        ] {
            assert_eq!(mask_arguments(words), masked);
        }
    }

    #[test]
    fn a_cut_leaves_no_half_of_a_secret() {
        assert_eq!(&*Masked::head("use ghp_A1B2C3D4E5F6G7H8A1B2C3D4 for it", 16), "use [secret] for");
    }

    #[test]
    fn talk_about_secrets_is_not_one() {
        for text in [
            "the bearer of the token",
            "token: 期限が切れたら作り直す",
            "task-list-for-the-next-release",
            "https://a.example:8080/x@y",
        ] {
            assert_eq!(secret_in(text), None, "{text}");
        }
    }
}
