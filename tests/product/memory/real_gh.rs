//! The real `gh`, against a mock of GitHub's API on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::support::*;

type Comments = Arc<Mutex<Vec<String>>>;

/// Issue 1 is open, except in the blog, and 2 is closed. Pull request 3 is merged and 4 is closed without a merge.
fn answer(request: &Value, comments: &Comments) -> Value {
    let variables = &request["variables"];
    let mut comments = comments.lock().unwrap();
    if let Some(body) = variables["input"]["body"].as_str() {
        comments.push(format!("on {}: {body}", variables["input"]["subjectId"].as_str().unwrap()));
        return json!({"data": {"addComment": {"commentEdge": {"node": {"url": "http://github.localhost/c"}}}}});
    }
    let nodes: Vec<Value> = comments.iter().map(|body| json!({"body": body})).collect();
    let page = json!({"nodes": nodes, "pageInfo": {"hasNextPage": false}});
    // Some versions of gh fetch the comments in a query of their own.
    if variables["id"].is_string() {
        return json!({"data": {"node": {"comments": page}}});
    }
    let number = variables["number"].as_u64().or(variables["pr_number"].as_u64()).unwrap_or_default();
    let state = match number {
        1 if variables["repo"] == "blog" => "CLOSED",
        1 => "OPEN",
        2 | 4 => "CLOSED",
        3 => "MERGED",
        _ => return json!({"errors": [{"type": "NOT_FOUND", "message": "Could not resolve to an issue"}]}),
    };
    let ticket = json!({
        "__typename": if number < 3 { "Issue" } else { "PullRequest" },
        "id": format!("ticket {number}"),
        "number": number,
        "state": state,
        "url": "http://github.localhost/acme/shop",
        "comments": page,
    });
    let field = if variables["pr_number"].is_null() { "issue" } else { "pullRequest" };
    json!({"data": {"repository": {"hasIssuesEnabled": true, field: ticket}}})
}

fn serve(mut stream: TcpStream, comments: &Comments) {
    let mut reader = BufReader::new(&stream);
    let headers: Vec<String> = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let request = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let body = answer(&request, comments).to_string();
    let head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close";
    write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
}

fn team_on_github() -> (Team, Comments) {
    let mut team = Team::in_repository(&["mika"]);
    team.git("remote add origin http://github.localhost/acme/shop.git");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    // gh speaks plain HTTP to this host name, so the mock can stand as its proxy.
    team.extra_env.push(("HTTP_PROXY", format!("http://{}", listener.local_addr().unwrap())));
    let settings = [
        ("GH_HOST", "github.localhost"),
        ("GH_TOKEN", "dummy"),
        ("GH_NO_UPDATE_NOTIFIER", "1"),
        ("DO_NOT_TRACK", "1"),
        // Each of these makes gh colour its JSON.
        ("CLICOLOR_FORCE", "1"),
        ("GH_FORCE_TTY", "1"),
    ];
    team.extra_env.extend(settings.map(|(name, value)| (name, value.to_owned())));
    let comments = Comments::default();
    let shared = Arc::clone(&comments);
    std::thread::spawn(move || listener.incoming().for_each(|stream| serve(stream.unwrap(), &shared)));
    (team, comments)
}

#[test]
#[ignore = "needs gh"]
fn conditions_close_as_gh_says_and_a_failure_gives_its_reason() {
    let (team, _) = team_on_github();
    let cases = [
        ("issue:#1", "open"),
        ("issue:#2", "closed"),
        ("issue:acme/blog#1", "closed"),
        ("pr:#3", "closed"),
        ("pr:#4", "open"),
        ("pr:#4?state=closed", "closed"),
        ("issue:#9", "open"),
    ];
    for (condition, _) in cases {
        team.ok(&format!("mem add --as mika --kind waiting --text later --close-when {condition}"));
    }
    let items = || team.json("mem list --all")["items"].take();
    eventually(|| items().as_array().unwrap().iter().all(|item| item["condition"].is_string()), || items().to_string());
    for (number, (condition, state)) in (1..).zip(cases) {
        assert_eq!(team.item(number)["state"], state, "{condition} in {}", items());
    }
    assert_eq!(column(&items(), "condition").iter().filter(|state| **state == "unknown").count(), 1, "{}", items());
    team.ok("mem list").has("condition unknown (gh failed: GraphQL: Could not resolve");
}

#[test]
#[ignore = "needs gh"]
fn a_confirmed_decision_is_posted_once() {
    assert_posted_once("issue:#1", "on ticket 1");
    assert_posted_once("pr:#3", "on ticket 3");
}

fn assert_posted_once(destination: &str, ticket: &str) {
    let (team, comments) = team_on_github();
    team.ok(&format!("mem add --as mika --kind decision --text '期限は<15分> & no more' --promote-to {destination}"));
    let console = team.console();
    console.answer("no more", "a");
    team.item_becomes(1, "recorded");
    console.quit();
    comments.lock().unwrap()[0].has(ticket).has("期限は<15分> & no more");

    // As if the console had died between posting and noting that it had.
    let undo = "UPDATE memory SET state = 'open', confirmed_as = 'recorded'; UPDATE jobs SET state = 'running'";
    team.database().execute_batch(undo).unwrap();
    let _console = team.console();
    team.item_becomes(1, "recorded");
    assert_eq!(comments.lock().unwrap().len(), 1);
}
