//! GitHub for one pull request at a time: a bare repository, and files in `github/` that say how things stand. A script
//! can serve those in gh's place, and a mock on loopback serves them to the real gh.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use crate::support::*;

pub const ADDRESS: &str = "http://github.localhost/acme/shop";
const CONTEXTS: &str = "/commits/nodes/0/commit/statusCheckRollup/contexts";

const FAKE_GH: &str = r#"cd ~/github; echo "$1 $2" >> calls
[ -z "$GIT_DIR" ] || exit 9
case "$*" in 'pr create'*) [ ! -e on-create ] || . ./on-create;; esac
if [ -e error ]; then cat error >&2; exit 1; fi
case "$*" in
'issue list'*) printf '%s\n' "$@" > arguments; [ ! -e on-list ] || . ./on-list; printf '[%s]' "$(paste -sd, issues)";;
*/issues/*[0-9]) grep "\"number\":${4##*/}," issues || { echo 'gh: Not Found (HTTP 404)' >&2; exit 1; };;
'pr list'*) echo "[$(cat pull 2>/dev/null)]";;
'pr create'*)
    cat > body; echo >> opened; number=$(grep -c '' opened); url=http://github.localhost/acme/shop/pull/$number
    echo "{\"number\": $number, \"url\": \"$url\", \"state\": \"OPEN\"}" > pull; echo "$url";;
*graphql*) echo "{\"data\": {\"repository\": {\"pr$(grep -c '' opened)\": $(cat pull)}}}";;
*/logs) cat log;;
*) path=${4#repos/acme/shop/}; cat "${path%%/*}-$(basename "${path%%\?*}")" 2>/dev/null || true;;
esac"#;

pub struct GitHub<'a>(pub &'a Team);

pub fn job(name: &str, conclusion: &str) -> Value {
    let url = format!("{ADDRESS}/actions/runs/5/job/7");
    json!({"databaseId": 7, "name": name, "conclusion": Some(conclusion).filter(|word| !word.is_empty()), "detailsUrl": url})
}

impl<'a> GitHub<'a> {
    /// Gives the repository `shop` a remote that protects main, and a colleague a clone of that.
    pub fn for_shop(team: &'a Team) -> Self {
        let remote = team.home().join("remote.git");
        team.git("clone -q --bare shop remote.git");
        team.git("clone -q remote.git colleague");
        team.git(&format!("-C shop remote add origin {ADDRESS}.git"));
        team.git(&format!("-C shop config url.{}.insteadOf {ADDRESS}.git", remote.display()));
        team.git("-C shop fetch -q");
        team.git("-C shop branch -q -u origin/main");
        let github = Self(team);
        github.protect("refs/heads/main");
        team.write("github/log", "2026-01-02T03:04:05.1234567Z 3 is not 4\n##[error]exit 1\nCleaning up\n");
        github
    }

    /// The remote refuses pushes to the refs that match, and any push that is forced.
    pub fn protect(&self, pattern: &str) {
        self.0.script("update", &format!("case $1 in {pattern}) echo protected branch; exit 1;; esac"));
        fs::rename(self.0.home().join("bin/update"), self.0.home().join("remote.git/hooks/update")).unwrap();
        self.0.git("-C remote.git config receive.denyNonFastForwards true");
    }

    pub fn install_fake_gh(&self) {
        self.0.script("gh", FAKE_GH);
    }

    pub fn file(&self, name: &str) -> String {
        read(&self.0.home().join("github"), name)
    }

    pub fn opened(&self) -> usize {
        self.file("opened").lines().count()
    }

    pub fn branches(&self) -> Vec<String> {
        split_arguments(
            &self.0.git("-C remote.git for-each-ref --format=%(refname:short) refs/heads/telepathy").replace('\n', " "),
        )
    }

    #[track_caller]
    pub fn branch(&self) -> String {
        self.branches().pop().expect("a branch")
    }

    /// The pull request is open at its branch's tip, unless `fields` say otherwise.
    pub fn set_pull_request(&self, fields: Value, jobs: &[Value]) {
        let number = self.opened();
        let remarks: String =
            ["pulls-comments", "pulls-reviews", "issues-comments"].map(|name| self.file(name)).concat();
        let contexts = json!({"nodes": jobs, "pageInfo": {"hasNextPage": false}});
        let mut pull = json!({
            "number": number,
            "url": format!("{ADDRESS}/pull/{number}"),
            "state": "OPEN",
            "headRefOid": self.0.git(&format!("-C remote.git rev-parse {}", self.branch())).trim(),
            "mergeable": "MERGEABLE",
            "reviews": {"totalCount": remarks.lines().count()},
            "commits": {"nodes": [{"commit": {"statusCheckRollup": {"contexts": contexts}}}]},
        });
        pull.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.0.write("github/pull", pull.to_string());
    }

    /// Adds to one of the lists that GitHub serves, such as `pulls-comments` or `issues`.
    pub fn append(&self, list: &str, item: &Value) {
        self.0.write(&format!("github/{list}"), format!("{}{item}\n", self.file(list)));
    }

    pub fn open_issue(&self, number: u32, title: &str, body: &str, label: &str) {
        let url = format!("{ADDRESS}/issues/{number}");
        let issue = json!({
            "number": number, "title": title, "body": body, "author": {"login": "ana"}, "url": url, "state": "open",
            "label": label,
        });
        self.append("issues", &issue);
    }

    /// A colleague commits a file to the pull request's branch, or has it merged into main.
    pub fn commit(&self, branch: &str, file: &str, text: &str) {
        self.check_out(branch);
        self.0.write(&format!("colleague/{file}"), text);
        self.0.git("-C colleague add -A");
        self.publish(branch);
    }

    pub fn squash_merge(&self) {
        self.check_out("main");
        self.0.git(&format!("-C colleague merge -q --squash origin/{}", self.branch()));
        self.publish("main");
        let commit = self.0.git("-C remote.git rev-parse main");
        self.set_pull_request(json!({"state": "MERGED", "mergeCommit": {"oid": commit.trim()}}), &[]);
    }

    fn check_out(&self, branch: &str) {
        self.0.git("-C colleague fetch -q");
        self.0.git(&format!("-C colleague switch -q --detach origin/{branch}"));
    }

    /// Commits what is staged. The remote fetches it, since a push to main would be refused.
    fn publish(&self, branch: &str) {
        self.0.git("-C colleague commit -qm 'From a colleague'");
        self.0.git(&format!("-C remote.git fetch -q ../colleague HEAD:refs/heads/{branch}"));
    }
}

/// Has the team's gh talk to the mock, which stands as its proxy.
pub fn start_mock(team: &mut Team) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    team.extra_env.push(("HTTP_PROXY", format!("http://{}", listener.local_addr().unwrap())));
    let settings =
        [("GH_HOST", "github.localhost"), ("GH_TOKEN", "dummy"), ("DO_NOT_TRACK", "1"), ("GH_NO_UPDATE_NOTIFIER", "1")];
    team.extra_env.extend(settings.map(|(name, value)| (name, value.to_owned())));
    let folder = team.home().join("github");
    std::thread::spawn(move || listener.incoming().for_each(|stream| serve(stream.unwrap(), &folder)));
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap_or_default()
}

fn serve(mut stream: TcpStream, folder: &Path) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let request = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let url = head[0].split(' ').nth(1).unwrap();
    let refusal = read(folder, "refusal");
    let (status, link, body) = match refusal.split_once(": ") {
        Some((status, message)) => (status, String::new(), json!({"message": message}).to_string()),
        None if url.ends_with("/graphql") => ("200 OK", String::new(), graphql(&request, folder).to_string()),
        None if !url.contains('?') && url.contains("/issues/") => match one_issue(url, folder) {
            Some(issue) => ("200 OK", String::new(), issue.to_string()),
            None => ("404 Not Found", String::new(), json!({"message": "Not Found"}).to_string()),
        },
        None if url.ends_with("/logs") => ("200 OK", String::new(), read(folder, "log")),
        None => {
            let (link, body) = page(url, folder);
            ("200 OK", link, body)
        }
    };
    let kind = if url.ends_with("/logs") { "text/plain" } else { "application/json" };
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: {kind}\r\n{link}Connection: close");
    write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
}

/// Each page has one comment or review. Returns the header that leads to the next, and the body.
fn page(url: &str, folder: &Path) -> (String, String) {
    let (path, query) = url.split_once('?').unwrap_or_else(|| panic!("no list is at {url}"));
    let parts = Vec::from_iter(path.rsplit('/'));
    let all = read(folder, &format!("{}-{}", parts[2], parts[0]));
    let index = query.split('&').find_map(|pair| pair.strip_prefix("page=")?.parse().ok()).unwrap_or(0);
    let next = all.lines().nth(index + 1).map(|_| format!("Link: <{path}?page={}>; rel=\"next\"\r\n", index + 1));
    (next.unwrap_or_default(), format!("[{}]", all.lines().nth(index).unwrap_or_default()))
}

fn issues(folder: &Path) -> Vec<Value> {
    read(folder, "issues").lines().rev().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// REST has other names for its author and its address.
fn one_issue(url: &str, folder: &Path) -> Option<Value> {
    let mut issue = issues(folder).into_iter().find(|issue| url.ends_with(&format!("/{}", issue["number"])))?;
    issue["user"] = issue.as_object_mut()?.remove("author")?;
    issue["html_url"] = std::mem::replace(&mut issue["url"], url.into());
    Some(issue)
}

/// Each page has two issues. `None` if the request is about something else.
fn issue_page(request: &Value, folder: &Path) -> Option<Value> {
    let (query, variables) = (request["query"].as_str()?, &request["variables"]);
    if query.contains("SearchType_enumValues") {
        return Some(json!({"SearchType": {"enumValues": []}}));
    }
    let mut issues = issues(folder);
    if let Some(search) = variables["query"].as_str() {
        issues.retain(|issue| search.contains(&format!("label:{}", issue["label"])));
    }
    let cursor = variables["endCursor"].as_str().or(variables["after"].as_str());
    let start = cursor.map_or(0, |cursor| cursor.parse().unwrap());
    let nodes = Vec::from_iter(issues.iter().skip(start).take(2));
    let page_info = json!({"hasNextPage": start + 2 < issues.len(), "endCursor": (start + 2).to_string()});
    if query.contains("query IssueSearch") {
        let search = json!({"issueCount": issues.len(), "nodes": nodes, "pageInfo": page_info});
        return Some(json!({"repository": {"hasIssuesEnabled": true}, "search": search}));
    }
    let list = json!({"totalCount": issues.len(), "nodes": nodes, "pageInfo": page_info});
    query.contains("query IssueList").then(|| json!({"repository": {"hasIssuesEnabled": true, "issues": list}}))
}

/// Each page has one job.
fn graphql(request: &Value, folder: &Path) -> Value {
    if let Some(data) = issue_page(request, folder) {
        return json!({"data": data});
    }
    let mut pull: Value = serde_json::from_str(&read(folder, "pull")).unwrap_or_default();
    let listed = |nodes: Vec<Value>| json!({"repository": {"pullRequests": {"nodes": nodes}}});
    let mut words = request["query"].as_str().unwrap().split(|c: char| !c.is_alphanumeric());
    let data = match words.find(|word| ["query", "mutation"].contains(word)).and_then(|_| words.next()) {
        Some("PullRequestList") => listed(Vec::from_iter(
            pull.is_object().then(|| json!({"number": pull["number"], "url": pull["url"], "state": pull["state"]})),
        )),
        Some("PullRequestForBranch") => listed(Vec::new()),
        Some("PullRequestCreate") if folder.join("exists").exists() => {
            return json!({"errors": [{"message": "A pull request already exists for acme:branch."}]});
        }
        Some("PullRequestCreate") => {
            let url = format!("{ADDRESS}/pull/1");
            fs::write(folder.join("opened"), read(folder, "opened") + "\n").unwrap();
            fs::write(folder.join("body"), request["variables"]["input"]["body"].as_str().unwrap()).unwrap();
            fs::write(folder.join("pull"), json!({"number": 1, "url": url, "state": "OPEN"}).to_string()).unwrap();
            json!({"createPullRequest": {"pullRequest": {"id": "pull", "url": url}}})
        }
        Some("PullRequests") => {
            let index = request["variables"]["after"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
            if let Some(contexts) = pull.pointer_mut(CONTEXTS) {
                let jobs = contexts["nodes"].as_array().unwrap();
                let page_info = json!({"hasNextPage": index + 1 < jobs.len(), "endCursor": (index + 1).to_string()});
                *contexts = json!({"nodes": Vec::from_iter(jobs.get(index)), "pageInfo": page_info});
            }
            json!({"repository": {"pr1": pull}})
        }
        _ => json!({"repository": {
            "id": "shop", "name": "shop", "owner": {"login": "acme"}, "viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"},
        }}),
    };
    json!({"data": data})
}
