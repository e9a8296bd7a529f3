// What `glrs ext test NAME` gives to NAME.test.ts:
//
//   import assert from "node:assert";
//   import type { Test } from "glrs/test";
//
//   export default (test: Test) => {
//     test("greets", async (glrs) => {
//       assert.equal((await glrs.send("/hello")).printed, "Hello!");
//     });
//   };

/** Adds a test, which fails if it throws. Each has its own project, home, session and model. */
export type Test = (name: string, run: (glrs: Session) => unknown, setup?: Setup) => void;

export type Setup = {
  /** Files of the project, by path. */
  files?: Record<string, string>;
  /** The user's config. The model is always the scripted one. */
  config?: Record<string, unknown>;
  /** Flags, without their dashes. `approvals` is "bypass" unless given. */
  flags?: Record<string, string>;
};

/** A session with the extension and the first-party ones, and no screen. */
export type Session = {
  /** The project's folder, which is also the test's working directory. */
  root: string;
  /** Scripts the model's next replies. A string is a reply of that text. */
  reply: (...replies: (string | Reply)[]) => void;
  /** Scripts the user's next answers to `g.ask`. When they run out, a question is dismissed. */
  answer: (...answers: string[]) => void;
  /** Types a message or a /command, and waits until glrs is idle. Rejects if a turn fails. */
  send: (line: string) => Promise<Exchange>;
  /** Calls a tool as the model would, through every guard. */
  call: (tool: string, input?: Record<string, unknown>) => Promise<Result>;
  /** Runs `glrs name ...args`, and gives what it printed. */
  cli: (name: string, ...args: string[]) => Promise<string>;
};

export type Reply = {
  text?: string;
  calls?: { name: string; input?: Record<string, unknown> }[];
  /** `side` keeps the reply for a request that offers no tools, such as `g.complete` makes. */
  when?: "main" | "side";
};

export type Result = { tool: string; content: string; failed: boolean };

/** What happened since the last `send`, or since the start. */
export type Exchange = {
  /** The model's last text. */
  answer: string;
  /** What extensions and glrs showed the user. */
  printed: string;
  results: Result[];
  /** The body of each request to the model, as JSON text. */
  requests: string[];
};
