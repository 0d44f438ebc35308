// Written by `telepathy setup`. Passes OpenCode's events to `telepathy hook opencode`.
import { execFileSync, spawn } from "node:child_process";

const [program, ...flags] = ["telepathy"];
const FAILED_AT_ATTEMPT = 3;
/** OpenCode's own waits are shorter, so a longer one is what the API asked for. */
const LIMIT_WAIT_MS = 60_000;
/** Most commands are over by then, and need no process to watch for a stop. */
const WATCH_AFTER_MS = 1000;

/**
 * Never fails: OpenCode has to work on without telepathy.
 * @param {string[]} args
 * @param {object} input
 * @param {AbortSignal} [signal]
 * @returns {Promise<{code: number | null, out: string, err: string}>}
 */
function run(args, input, signal) {
  return new Promise((resolve) => {
    const child = spawn(program, [...flags, "hook", "opencode", ...args], { signal });
    let out = "";
    let err = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ text) => (out += text));
    child.stderr.setEncoding("utf8").on("data", (/** @type {string} */ text) => (err += text));
    child.on("error", () => resolve({ code: null, out: "", err: "" }));
    child.on("close", (/** @type {number | null} */ code) => resolve({ code, out, err }));
    child.stdin.on("error", () => {}).end(JSON.stringify(input));
  });
}

/** @param {{client: any, directory: string}} opencode */
export const Telepathy = async ({ client, directory }) => {
  /** @type {Map<string, string>} A subagent's session, and its parent's. */
  const parents = new Map();

  /** @param {string} id */
  const session = (id) => ({ session_id: parents.get(id) ?? id, agent_id: parents.has(id) ? id : undefined, cwd: directory });

  /** @type {Map<string, object>} What each session has used. */
  const usage = new Map();
  /** @type {Map<string, string>} What the model last said in each session's turn. */
  const words = new Map();

  /** @type {(id: string, news: object) => void} */
  const noteUsage = (id, news) => void usage.set(id, { ...usage.get(id), ...news });

  /** @type {(type: string, properties: any) => void} */
  const followConversation = (type, { info, part }) => {
    if (type === "session.updated") noteUsage(info.id, { total: info.tokens, cost: info.cost });
    if (type === "message.updated" && info.finish) noteUsage(info.sessionID, { last: info.summary ? null : info.tokens });
    // Only the model's parts have times.
    if (type === "message.part.updated" && part.type === "text" && part.time?.end) words.set(part.sessionID, part.text);
  };

  /** @type {(event: string, id: string, fields?: object) => Promise<{context?: string, deny?: string, halt?: boolean}>} */
  const hook = async (event, id, fields) =>
    JSON.parse((await run([event], { ...session(id), usage: usage.get(id), ...fields })).out || "{}");

  /** @param {string} id */
  const wakeOnMail = async (id) => {
    const { code, err } = await run(["session.idle", "--wake"], session(id));
    if (code === 2) await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: err }] } });
  };

  /** @type {Map<string, object>} The tool calls under way, by id. */
  const calls = new Map();
  /** @type {Map<string, AbortController>} What watches each running command for a stop, by its call's id. */
  const watchers = new Map();

  /** @type {(id: string, callID: string) => Promise<void>} */
  const abortAtStop = async (id, callID) => {
    if (!calls.has(callID)) return;
    const watcher = new AbortController();
    watchers.set(callID, watcher);
    const { code } = await run(["tool.execute.before", "--wake"], session(id), watcher.signal);
    watchers.delete(callID);
    if (code === 2) await client.session.abort({ path: { id: session(id).session_id } });
  };

  /** @type {Map<string, AbortController>} The open dialogs, by id. */
  const dialogs = new Map();

  /**
   * Puts a dialog to the console while OpenCode shows its own. Gives no decision if that one is answered first.
   * @type {(event: string, asked: any, fields: object) => Promise<any>}
   */
  const forward = async (event, asked, fields) => {
    const waiting = new AbortController();
    dialogs.set(asked.id, waiting);
    const { out } = await run([event], { ...session(asked.sessionID), ...fields }, waiting.signal);
    dialogs.delete(asked.id);
    const { halt, hookSpecificOutput } = JSON.parse(out || "{}");
    if (halt) client.session.abort({ path: { id: session(asked.sessionID).session_id } }).catch(() => {});
    return hookSpecificOutput?.decision;
  };

  /** @param {any} asked */
  const askPermission = async (asked) => {
    const call = calls.get(asked.tool?.callID) ?? { tool_name: asked.permission, tool_input: asked.metadata };
    const decision = await forward("permission.asked", asked, { ...call, asked });
    if (!decision) return;
    const allowed = { reply: decision.always ? "always" : "once" };
    const body = decision.behavior === "allow" ? allowed : { reply: "reject", message: decision.message };
    await client._client.post({ url: `/permission/${asked.id}/reply`, body });
  };

  /** @param {any} asked */
  const askQuestions = async (asked) => {
    const { questions } = asked;
    const decision = await forward("question.asked", asked, { tool_name: "question", tool_input: { questions } });
    if (!decision) return;
    // Rejecting a question carries no reason, so a refusal goes as the answer.
    const answers = decision.answers ?? questions.map(() => [decision.message]);
    await client._client.post({ url: `/question/${asked.id}/reply`, body: { answers } });
  };

  /** @type {Map<string, any>} The error that ended a session's last turn. It is reported in place of the turn's end. */
  const errors = new Map();

  /** @type {object | undefined} The user's settings for when to compact. */
  let compaction;

  /** @type {Record<string, (input: any, output: any) => Promise<void>>} */
  const hooks = {
    event: async ({ event: { type, properties } }) => {
      followConversation(type, properties);
      if (type === "session.error" && properties.sessionID) errors.set(properties.sessionID, properties.error ?? {});
      // OpenCode retries a rate limit for as long as it lasts.
      const { status } = properties;
      if (type === "session.status" && status?.type === "retry") {
        const retry_at = status.next - Date.now() > LIMIT_WAIT_MS ? status.next : undefined;
        const failure = { error: retry_at ? "rate_limit" : "retrying", error_details: status.message, retry_at };
        if (retry_at || status.attempt === FAILED_AT_ATTEMPT) await hook("session.error", properties.sessionID, failure);
      }
      if (type === "permission.asked") askPermission(properties).catch(() => {});
      if (type === "question.asked") askQuestions(properties).catch(() => {});
      const closesDialog = ["permission.replied", "question.replied", "question.rejected"].includes(type);
      if (closesDialog) dialogs.get(properties.requestID)?.abort();
      if (!["session.created", "session.idle", "session.compacted", "session.deleted"].includes(type)) return;
      const id = properties.sessionID ?? properties.info.id;
      if (properties.info?.parentID) parents.set(id, properties.info.parentID);
      if (parents.has(id)) return;
      if (type === "session.idle") {
        // The event with the turn's totals comes after this one.
        const { data } = await client.session.get({ path: { id } }).catch(() => ({}));
        if (data) followConversation("session.updated", { info: data });
      }
      const said = words.get(id);
      words.delete(id);
      const error = type === "session.idle" ? errors.get(id) : undefined;
      if (!error) await hook(type, id, { last_assistant_message: said });
      else if (error.name === "MessageAbortedError") await hook("session.aborted", id);
      else {
        const kind = error.data?.statusCode === 429 ? "rate_limit" : "";
        await hook("session.error", id, { error: kind, error_details: error.data?.message });
      }
      if (type === "session.idle") wakeOnMail(id).catch(() => {});
    },
    config: async (settings) => {
      compaction = settings.compaction;
    },
    "chat.params": async (input) => {
      // A small model writes the session's title.
      if (input.agent === "title") return;
      const limits = input.model.limit;
      noteUsage(input.sessionID, { window: limits?.context, limits, compaction });
    },
    "shell.env": async (input, output) => {
      if (input.sessionID) output.env.TELEPATHY_OPENCODE_SESSION = session(input.sessionID).session_id;
    },
    "chat.message": async (input, output) => {
      errors.delete(input.sessionID);
      const part = output.parts.findLast((/** @type {{type: string}} */ part) => part.type === "text");
      const { context } = part ? await hook("chat.message", input.sessionID) : { context: undefined };
      if (context) part.text += `\n\n${context}`;
    },
    "tool.execute.before": async (input, output) => {
      const call = { tool_name: input.tool, tool_input: output.args };
      const { deny, halt } = await hook("tool.execute.before", input.sessionID, call);
      if (halt) client.session.abort({ path: { id: session(input.sessionID).session_id } }).catch(() => {});
      if (deny) throw new Error(deny);
      calls.set(input.callID, call);
      if (input.tool === "bash") setTimeout(() => abortAtStop(input.sessionID, input.callID).catch(() => {}), WATCH_AFTER_MS);
    },
    "tool.execute.after": async (input, output) => {
      calls.delete(input.callID);
      watchers.get(input.callID)?.abort();
      const { context } = await hook("tool.execute.after", input.sessionID, { tool_name: input.tool, tool_input: input.args });
      if (context && output.content) output.content.push({ type: "text", text: context });
      else if (context) output.output += `\n\n${context}`;
    },
  };

  /** No event tells of a session that OpenCode was started to resume, and a plugin is not given the command line. */
  const greetResumed = async () => {
    const line = execFileSync("ps", ["-o", "args=", "-p", String(process.pid)], { encoding: "utf8" });
    const words = line.trim().split(/[\s=]+/);
    if (["run", "--prompt", "--fork"].some((word) => words.includes(word))) return;
    let id = words.find((_, at) => ["--session", "-s"].includes(words[at - 1]));
    if (!id && (words.includes("--continue") || words.includes("-c"))) {
      const own = (await client.session.list()).data.filter((/** @type {any} */ each) => !each.parentID);
      id = own.sort((/** @type {any} */ a, /** @type {any} */ b) => b.time.updated - a.time.updated)[0]?.id;
    }
    if (!id) return;
    await hook("session.created", id, { source: "resume" });
    await wakeOnMail(id);
  };
  greetResumed().catch(() => {});
  return hooks;
};
