//! Spots text that looks like a credential. Word boundaries are ASCII ones, or a secret straight
//! after Japanese text would be missed.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Each rule's name and pattern. Masking hides the group `secret`, or else the whole match.
const RULES: &[(&str, &str)] = &[
    ("a private key", r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?s:.*?-----END [A-Z0-9 ]*-----|.*)"),
    ("an Authorization header", r"(?i)\bauthorization\s*:\s*(\w+\s+)?[\w.~+/=-]*[\d=+/][\w.~+/=-]{3,}"),
    ("an Authorization header", r"(?i)\bauthorization\s*:\s*(basic|bearer|token)\s+[\w.~+/=-]{8,}"),
    ("a bearer token", r"(?i)\bbearer\s+([\w.~+/=-]{16,}|[\w.~+/=-]*\d[\w.~+/=-]{5,})"),
    ("a URL with a password", r"\w://[^\s/:@]*:(?<secret>[^\s/@]+)@"),
    ("a GitHub token", r"\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"),
    ("an Anthropic key", r"\bsk-ant-[\w-]{10,}"),
    ("an OpenAI key", r"\bsk-[\w-]{20,}"),
    ("an AWS key", r"\b(AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a Slack token", r"\b(xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    ("a Google key", r"\bAIza[\w-]{30,}"),
    ("a Stripe key", r"\b[sr]k_(live|test)_[A-Za-z0-9]{16,}"),
    ("an npm token", r"\bnpm_[A-Za-z0-9]{30,}"),
    ("a GitLab token", r"\bglpat-[\w-]{16,}"),
    ("a JSON web token", r"\beyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]{5,}"),
    (
        "a password, token or key with its value",
        r#"(?i)(password|passwd|token|secret|api[ _-]?key|(access|secret)[_-]key|パスワード)["']?\s*[=:＝：]\s*(?<secret>[!-~]{8,})"#,
    ),
];

/// Too loose to refuse a text for, but masking a harmless word costs little.
const ONLY_MASKED: &[&str] = &[
    r#"(?i)(password|passwd|token|secret|api[ _-]?key|(access|secret)[_-]key|パスワード)[*_`"']{0,3}\s*[=:＝：][*_\s]*[`"']?(?<secret>[!#-&(-_a-~]{8,})"#,
    r#"(?i)--[\w-]*(password|passwd|token|secret|api-?key)[= ]+(?<secret>"[^"]+"|'[^']+'|[^\s-]\S*)"#,
    r#"\s(-u|--user)[= ]*["']?[^\s:]+:(?<secret>[^\s"']+)"#,
];

const MASK: &str = "[secret]";

static COMPILED: LazyLock<Vec<(&str, Regex)>> =
    LazyLock::new(|| RULES.iter().filter_map(|(name, pattern)| Some((*name, Regex::new(pattern).ok()?))).collect());

/// The name of the first rule that the text trips.
pub fn secret_in(text: &str) -> Option<&'static str> {
    COMPILED.iter().find(|(_, pattern)| pattern.is_match(text)).map(|(name, _)| *name)
}

/// The text with a mask in place of whatever any rule finds.
pub fn mask_secrets(text: &str) -> String {
    static LOOSE: LazyLock<Vec<Regex>> =
        LazyLock::new(|| ONLY_MASKED.iter().flat_map(|pattern| Regex::new(pattern)).collect());
    let patterns = COMPILED.iter().map(|(_, pattern)| pattern).chain(LOOSE.iter());
    let found = patterns.flat_map(|pattern| pattern.captures_iter(text));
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
    masked + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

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
        for (sample, (name, _)) in samples.iter().zip(RULES) {
            assert_eq!(secret_in(&format!("鍵は{sample}です")), Some(*name), "{sample}");
            let masked = mask_secrets(&format!("鍵は{sample}"));
            assert!(masked.starts_with("鍵は") && masked.contains(MASK), "{masked}");
            assert!(!masked.contains(filler) && !masked.contains("hunter"), "{masked}");
        }
    }

    #[test]
    fn masking_takes_a_whole_key_and_leaves_the_words_around_a_value() {
        let key = "-----BEGIN PRIVATE KEY-----\nabcd\n-----END PRIVATE KEY-----";
        assert_eq!(mask_secrets(&format!("Made\n{key}\nfor you")), "Made\n[secret]\nfor you");
        assert_eq!(
            mask_secrets("postgres://app:pw@db TOKEN=sk-ant-0123456789 ok"),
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
        ] {
            assert_eq!(mask_secrets(text), masked);
        }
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
