//! Acting as the person without a terminal, through `telepathy-person`. Timers and jobs run around each action.
//!
//! `request` is an id such as `pln-001`, or a part of a title or text. Whatever takes one waits until it is open.

use super::*;

const PERSON: &str = env!("CARGO_BIN_EXE_telepathy-person");

impl Team {
    /// Runs any action of `src/console/headless.rs`, whether it succeeds or not.
    pub fn as_person(&self, arguments: &[&str]) -> Outcome {
        self.program(PERSON).args(arguments).run()
    }

    /// Runs a line of the palette in a console that was started in `folder`.
    pub fn person_in(&self, folder: &str, line: &str) -> Outcome {
        self.program(PERSON).args(["palette", line]).current_dir(self.home().join(folder)).run()
    }

    /// Runs a line of the palette, and returns what the console would say.
    #[track_caller]
    pub fn person(&self, line: &str) -> String {
        self.as_person(&["palette", line]).exits(0).out
    }

    /// Runs a line of the palette that has to fail, and returns the error.
    #[track_caller]
    pub fn person_fails(&self, line: &str, exit: i32) -> String {
        self.as_person(&["palette", line]).exits(exit).err
    }

    /// Sends a message from the person, with its `@recipients` in front.
    #[track_caller]
    pub fn tell(&self, message: &str) -> String {
        self.as_person(&["send", "--", message]).exits(0).out
    }

    /// Approves with the first choice, if the request offers any.
    #[track_caller]
    pub fn approve(&self, request: &str) -> String {
        self.answer(request, &["approved"]).exits(0).out
    }

    /// Picks the choice whose label contains `choice`.
    #[track_caller]
    pub fn choose(&self, request: &str, choice: &str) -> String {
        self.answer(request, &["approved", "--choice", choice]).exits(0).out
    }

    /// Asks for changes, or answers a question in words.
    #[track_caller]
    pub fn send_back(&self, request: &str, note: &str) -> String {
        self.answer(request, &["replied", "--note", note]).exits(0).out
    }

    #[track_caller]
    pub fn reject(&self, request: &str, note: &str) -> String {
        self.answer(request, &["rejected", "--note", note]).exits(0).out
    }

    /// `answer` is a verdict, and then any of `--choice` and `--note`.
    #[track_caller]
    pub fn answer(&self, request: &str, answer: &[&str]) -> Outcome {
        let request = self.request(request);
        self.as_person(&[&["answer", request["id"].as_str().unwrap()], answer].concat())
    }

    /// Comments on a line of the request's text, counted from 1.
    #[track_caller]
    pub fn comment(&self, request: &str, line: usize, text: &str) {
        let request = self.request(request);
        self.as_person(&["comment", request["id"].as_str().unwrap(), &line.to_string(), text]).exits(0);
    }

    #[track_caller]
    pub fn request(&self, request: &str) -> Value {
        let mut found = Value::Null;
        let is_open = || {
            found = self.as_person(&["requests", "--", request]).exits(0).json()[0].clone();
            !found.is_null()
        };
        eventually(is_open, || format!("a request with {request:?} in {}", self.as_person(&["requests"]).out));
        found
    }

    /// The requests that need the person, in the console's order.
    #[track_caller]
    pub fn requests(&self) -> Value {
        let open = self.as_person(&["requests"]).exits(0).json();
        open.as_array().unwrap().iter().filter(|request| request["needsPerson"] == true).cloned().collect()
    }

    /// Waits until exactly `count` requests need the person.
    #[track_caller]
    pub fn needs_the_person(&self, count: usize) {
        let is_so = || self.requests().as_array().unwrap().len() == count;
        eventually(is_so, || format!("{count} requests in {}", self.requests()));
    }

    #[track_caller]
    pub fn nothing_needs_the_person(&self) {
        self.needs_the_person(0);
    }

    /// What the Health view lists.
    #[track_caller]
    pub fn findings(&self) -> Value {
        self.as_person(&["findings"]).exits(0).json()
    }

    /// Runs the timers and jobs that an open console would.
    #[track_caller]
    pub fn tick(&self) {
        self.as_person(&["tick"]).exits(0);
    }

    /// Until the result is dropped, agents find a console open, and so send it their questions and prompts.
    #[must_use]
    #[track_caller]
    pub fn attend(&self) -> Running {
        let attending = Running::start(self.program(PERSON).arg("attend").stdin(Stdio::piped()));
        attending.prints("attending");
        attending
    }
}
