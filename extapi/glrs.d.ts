// The contract between glrs and an extension, whose default export receives a `Glrs`:
//
//   import type { Glrs } from "glrs";
//   export default (g: Glrs) => { ... };

import type { z } from "zod";

export type Glrs = {
  // This run

  /** The project: the top of the git work tree, or else where glrs started. */
  root: string;
  /** The folders that glrs uses. */
  places: Places;
  /** `tui` on any interactive surface, `print` under `-p`, `cli` under a subcommand or `--help`. */
  mode: "tui" | "print" | "cli";
  /** Sets the status that glrs will exit with. */
  setExitCode: (code: number) => void;

  // Tools

  /** Gives the model a tool. The first extension to use a name keeps it. */
  tool: {
    <Schema extends z.ZodType>(spec: ToolSpec<Schema>): void;
    <Input = Record<string, unknown>>(spec: JsonToolSpec<Input>): void;
  };
  /** Zod 4, loaded when first touched. */
  z: typeof z;
  /** The names of the tools that the model may call now. */
  tools: () => readonly string[];
  /** Withholds the tools that `keep` refuses, from the next step on. Every filter must agree. */
  filterTools: (keep: (name: string, about: ToolAbout) => boolean) => { lift: () => void };
  /** Judges each call after every `tool_call` handler. A guard that throws blocks the call. */
  guard: (guard: Guard) => void;

  // Turns

  /** Handles an event. */
  on: <E extends EventName>(event: E, handler: Handler<E>) => void;
  /** Adds a line before the user's message. A function is asked each turn; "" adds nothing. */
  prompt: (text: string | (() => string)) => void;
  /** Adds a section to the system prompt. Keep it steady: a change empties the provider's cache. */
  system: (text: string | (() => string)) => void;
  /** The system prompt as the model gets it. */
  systemPrompt: () => string;
  /** Queues a message. With `steer` it joins the running turn; `label` stands for it on screen. */
  send: (text: string, options?: { label?: string; steer?: boolean }) => void;
  /** Interrupts the turn and holds the queue. False if there was neither. */
  abort: () => boolean;
  /** Whether nothing runs, and nothing waits that may start. */
  idle: () => boolean;
  /** How many messages wait. */
  pending: () => number;

  // Models

  /** The active model, or null if none is set. */
  model: () => ModelInfo | null;
  /** Switches to the model `provider/id`. */
  setModel: (label: string, variant?: string) => Promise<void>;
  /** Tokens and cost, of the latest step and of the whole session. */
  usage: () => Usage;

  // The session

  session: () => SessionInfo;
  /** Stores JSON in the session. The model never sees it. */
  appendEntry: (type: string, data: unknown) => void;
  /** What was stored under `type`, oldest first, also before a resume. */
  entries: (type: string) => readonly unknown[];

  // The user

  /** Shows text: in the transcript, on stderr under `-p`, on stdout under a subcommand. */
  print: (content: string | Line[], tone?: Tone) => void;
  /** Asks for a choice or a text. Null if the user dismisses it, or nobody can be asked. */
  ask: (question: Question) => Promise<string | null>;
  /** Adds `/name`. */
  command: (name: string, spec: CommandSpec) => void;

  // The command line

  /** Adds `glrs name`. It runs without a session, and members that need one throw. */
  cli: (name: string, spec: CliSpec) => void;
  /** Adds `--name`. It runs before `session_start`, and only if given. */
  flag: (name: string, spec: FlagSpec) => void;
  /** What was piped to glrs, or "" from a terminal. */
  stdin: () => Promise<string>;

  // Config

  /** This extension's `extensions.settings.<name>`, merged from every file. */
  config: () => unknown;
  /** glrs's own settings. A key that is not set is undefined. */
  settings: () => Readonly<Settings>;
  /**
   * Owns a top-level config key, and returns its value in each file that sets it, the winning one
   * last. A value that does not fit `schema` stops glrs with the file and line. An untrusted
   * project may set only the dotted paths in `untrusted`, such as "approvals.deny".
   */
  setting: <T>(key: string, schema: JsonSchema, options?: { untrusted?: string[] }) => Setting<T>[];
};

export type Places = {
  root: string;
  /** Where glrs started. */
  cwd: string;
  home: string;
  /** The user's config and extensions. */
  config: string;
  /** What the user shares between coding agents. */
  agents: string;
  data: string;
  cache: string;
};

// Text

export type Tone = "accent" | "highlight" | "muted" | "prompt" | "success" | "warning" | "danger";

export type Span = {
  text: string;
  tone?: Tone;
  bold?: boolean;
  italic?: boolean;
  underline?: boolean;
  /** Gives the span a background, and its line the full width. */
  fill?: boolean;
};

/** One row. */
export type Line = Span[];

// Tools

export type JsonSchema = { readonly [keyword: string]: unknown };

/** `read` promises that a tool changes nothing. Such calls run together. */
export type Access = "read" | "write";

export type ToolOf<Schema, Input> = {
  /** 1 to 64 letters, digits, `_` or `-`. */
  name: string;
  description: string;
  /** Describes an object. Input that does not fit goes back to the model, and nothing runs. */
  input: Schema;
  /** A tool that declares none is taken to change things. */
  access?: Access;
  /** Ends the turn after the step in which this tool succeeds. */
  terminate?: boolean;
  /** `signal` aborts at an interrupt or at the time limit. A throw goes to the model as an error. */
  execute: (input: Input, signal: AbortSignal, call: ToolCall) => ToolResult | Promise<ToolResult>;
};

export type ToolSpec<Schema extends z.ZodType> = ToolOf<Schema, z.output<Schema>>;
export type JsonToolSpec<Input> = ToolOf<JsonSchema, Input>;

export type ToolCall = {
  id: string;
  /** What the guards attached to this call. */
  context: Readonly<Record<string, unknown>>;
  /** Shows more output while the tool runs. The model gets only the result. */
  progress: (text: string) => void;
};

export type ToolResult =
  | string
  | {
      content: string;
      /** Stored for the tool's renderer. The model never sees it. */
      data?: unknown;
      images?: Image[];
      failed?: boolean;
    };

/** `data` is base64. */
export type Image = { mediaType: string; data: string };

export type ToolAbout = {
  access?: Access;
  /** The extension that registered the tool. */
  extension: string;
};

/** A frozen copy of a call. `context` is what earlier guards attached. */
export type GuardedCall = Readonly<
  ToolAbout & {
    id: string;
    name: string;
    input: Readonly<Record<string, unknown>>;
    context: Readonly<Record<string, unknown>>;
  }
>;

/** A string or false blocks the call. `context` lets it pass, and reaches `execute`. */
export type Guard = (
  call: GuardedCall,
  signal: AbortSignal,
) => Verdict<string | false | { context: Record<string, unknown> }>;

// Events

/** An answer, or none, now or later. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler need not return
export type Verdict<T> = T | undefined | void | Promise<T | undefined | void>;

type Call = { id: string; name: string; input: Record<string, unknown> };

/** For each event: what its handlers get, and what they may answer. */
export type Events = {
  session_start: [{ root: string }, never];
  session_shutdown: [{ root: string }, never];
  session_end: [{ root: string }, never];
  /** A typed message. Replace it, or swallow it with false. */
  input: [
    { text: string },
    string | false | { text: string; streamingBehavior?: "steer" | "follow-up" },
  ];
  turn_start: [{ text: string }, never];
  /** Replace the prompt or the system prompt for this turn, or cancel it with false. */
  before_agent_start: [
    { prompt: string; systemPrompt: string },
    string | false | { prompt?: string; systemPrompt?: string },
  ];
  agent_start: [{ prompt: string }, never];
  /** Add text to the end of this turn's message. `messages` is the length of the history. */
  before_request: [{ prompt: string; messages: number }, string];
  message: [{ kind: "text" | "reasoning"; text: string }, never];
  reasoning: [{ text: string; elapsedMs: number }, never];
  usage: [StepUsage & { contextTokens: number }, never];
  /** Change `input` in place, or block the call with a reason or false. */
  tool_call: [Call, string | false];
  tool_start: [Call, never];
  /** Replace the result. */
  tool_end: [Call & { ok: boolean; result: string; detail: string; elapsedMs: number }, string];
  agent_end: [{ text: string }, never];
  turn_end: [{ text: string }, never];
  idle: [Record<string, never>, never];
  error: [{ message: string }, never];
  model_select: [{ model: string; variant?: string }, never];
};

export type EventName = keyof Events;
export type Handler<E extends EventName> = (payload: Events[E][0]) => Verdict<Events[E][1]>;

// Models

export type ModelInfo = {
  /** `provider/modelId`. */
  label: string;
  provider: string;
  modelId: string;
  /** The reasoning effort in use, and those that the model takes. */
  variant?: string;
  variants?: readonly string[];
  /** The window, in tokens. */
  context?: number;
  /** Credentials that are not set. */
  missing: readonly string[];
};

/** `cached` is part of `input`. `cost` is in dollars. */
export type StepUsage = { input: number; output: number; cached: number; cost?: number };

export type Usage = {
  /** The input of the latest step, or null if the context has changed since. */
  tokens: number | null;
  context?: number;
  last?: StepUsage;
  total: Required<StepUsage> & { steps: number };
};

// The session

export type SessionInfo = {
  id: string;
  /** Empty when the conversation is not recorded. */
  file: string;
  title: string;
  /** How many entries the log has. */
  events: number;
  /** An ISO time. */
  createdAt: string;
};

// The user

export type Choice = {
  value: string;
  label?: string;
  description?: string;
  /** A character that picks this at once. */
  key?: string;
};

export type Question = {
  title: string;
  /** What the question is about, such as a command or a diff. */
  body?: string | Line[];
  /** Without choices, the user types the answer. */
  choices?: readonly (string | Choice)[];
  /** The value that is selected, or the text that is there, at first. */
  initial?: string;
  /** Hides the text as it is typed. */
  secret?: boolean;
  /** Withdraws the question. */
  signal?: AbortSignal;
};

export type CommandSpec = {
  description: string;
  /** False makes the command wait for the turn to end. */
  duringTurn?: boolean;
  /** `args` is the rest of the line, trimmed. */
  run: (args: string) => unknown;
};

// The command line

export type CliSpec = { description: string; run: (args: string[]) => unknown };

export type FlagSpec = {
  description: string;
  /** Keeps the next word from being taken as the flag's value. */
  boolean?: boolean;
  /** `value` is "" for a bare flag. */
  run: (value: string) => unknown;
};

// Config

export type Settings = {
  toolTimeoutMs?: number;
  reasoningDisplay?: boolean | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  steeringMode?: "one-at-a-time" | "all";
  followUpMode?: "one-at-a-time" | "all";
};

export type Setting<T> = { file: string; scope: "user" | "project" | "local"; value: T };
