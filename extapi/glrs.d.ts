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
  /** Of glrs, or "unknown", and of the Go that built it. */
  version: { glrs: string; go: string };
  /** `tui` on any interactive surface, `print` under `-p`, `cli` under a subcommand or `--help`. */
  mode: "tui" | "print" | "cli";
  /** True under `glrs chat`, where only tools with `access: "read"` are offered. */
  readOnly: boolean;
  /**
   * Whether the user trusts all that the project holds or, as it is now, a `file` in a folder of
   * `.glrs` or `.agents`. One that is asked about during setup joins the question of trust.
   */
  trusted: (file?: string) => boolean;
  /** Interrupts the turn and ends the run, after the closing events. */
  shutdown: () => void;
  /** Sets the status that glrs will exit with. */
  setExitCode: (code: number) => void;
  /**
   * Reads the config and runs every extension afresh; the caller can finish what it is doing.
   * From a tool, or a handler inside a turn, it resolves at once and reloads before the next step.
   */
  reload: () => Promise<void>;
  /** From now on a reload leaves this extension running, unless it has changed or is disabled. */
  surviveReload: () => void;

  // Tools

  /** Gives the model a tool. The first extension to use a name keeps it. */
  tool: {
    <Schema extends z.ZodType>(spec: ToolSpec<Schema>): { dispose: () => void };
    <Input = Record<string, unknown>>(spec: JsonToolSpec<Input>): { dispose: () => void };
  };
  /** Zod 4, loaded when first touched. */
  z: typeof z;
  /** The names of the tools that the model may call now, with or without the unlisted ones. */
  tools: (options?: { unlisted?: boolean }) => readonly string[];
  /** Withholds the tools that `keep` refuses, from the next step on. Every filter must agree. */
  filterTools: (keep: (name: string, about: ToolAbout) => boolean) => { lift: () => void };
  /** Judges each call after every `tool_call` handler. A guard that throws blocks the call. */
  guard: (guard: Guard) => void;
  /** Calls a tool as the model would, through every filter, handler and guard. Not during setup. */
  call: (tool: string, input?: object, options?: CallOptions) => Promise<CallResult>;
  /** Connections to MCP servers. Guards see only the tools that are made of them. */
  mcp: Mcp;

  // The shell and files

  /**
   * Runs a command in a login shell in the project root, for at most 600 s. `args` become `$1`
   * onwards. A command that fails still resolves. Guards do not see it.
   */
  exec: (command: string, args?: readonly string[], options?: Cancellable) => Promise<ShellResult>;
  /** Reads, changes and searches files. Paths start from the root. Guards do not see it. */
  files: Files;
  shell: Shell;
  /** Records how files change, and takes changes back, without git. */
  snapshots: Snapshots;
  /**
   * Gets a web page as text, HTML as Markdown. It follows no redirect. For a private address that
   * is not `allow`, it rejects before it connects, with `privateAddress` on the error.
   */
  fetchPage: (
    url: string,
    options?: Cancellable & { allow?: string; timeoutMs?: number },
  ) => Promise<Page>;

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
  /**
   * Runs a child agent on one prompt, with a context of its own, under the same guards and filters.
   * An interrupt stops it. From a subcommand it is a whole run, with output and status as under `-p`.
   */
  run: (request: RunRequest) => Promise<RunResult>;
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
  /** Changes the reasoning effort of the active model. */
  setThinkingLevel: (level: string) => Promise<void>;
  /** The models that the config, the catalogue and local servers know, each provider's best first. */
  models: (query?: ModelQuery) => Promise<readonly ModelInfo[]>;
  /** The built-in, configured and added providers. */
  providers: () => readonly ProviderInfo[];
  /** Stands in for `providers.<id>.api` in the config, and saves nothing. The provider's key goes there. */
  redirect: (provider: string, api: string) => { dispose: () => void };
  /** Keeps a key that the provider uses when the config and the environment have none. Null forgets it. */
  saveKey: (provider: string, key: string | null) => void;
  /** Tokens and cost, of the latest step and of the whole session. */
  usage: () => Usage;
  /** Asks a model, with no tools and outside the conversation. May reject with a `ModelError`. */
  complete: (request: SideRequest) => Promise<Reply>;
  /** Serves the models `id/...`, in place of any built-in provider with that id. */
  provider: (provider: ExtensionProvider | DeclaredProvider) => { dispose: () => void };
  /** This extension's secrets, in files that only the user can read, outside the project. */
  secrets: {
    get: (name: string) => string | undefined;
    set: (name: string, value: string) => void;
    delete: (name: string) => void;
  };
  /** Listens on 127.0.0.1 for the redirect that ends an OAuth login, for up to ten minutes. */
  oauthCallback: (options?: {
    port?: number;
    path?: string;
    signal?: AbortSignal;
  }) => OAuthCallback;

  // The session

  session: () => SessionInfo;
  /** The stored conversations of every project, newest first. Works in a subcommand. */
  sessions: (options?: { matching?: readonly string[]; limit?: number }) => StoredSession[];
  /** Removes a stored session that nobody has open, and all that belongs to it. */
  deleteSession: (id: string) => Promise<void>;
  /** Gives the session a title. */
  setSessionName: (title: string) => void;
  /** The messages that the model reads, without those of the running turn. */
  history: () => readonly ModelMessage[];
  /** Folds the older messages into a summary that a `session_before_compact` handler gives. */
  compact: (options?: CompactOptions) => Promise<Compaction>;
  /** Stores the first `at` entries, or all, as a new session, and stays in this one. */
  forkSession: (at?: number) => Promise<SessionInfo>;
  /** Goes on in a stored session, with its model, or in a new one. False if busy or refused. */
  switchSession: (id?: string) => Promise<boolean>;
  /** Bookmarks the entry at an index of the log, as a `glrs:label` entry. */
  setLabel: (event: number, label: string) => void;
  /** Makes the model forget the conversation. The screen and the log keep it. */
  clear: () => "cleared" | "busy" | "empty";
  /** As `clear`, and takes it off the screen and out of the session file and the prompt history. */
  erase: () => Promise<"cleared" | "busy">;
  /**
   * Makes the conversation what it was before the log's entry at `index`. False if busy.
   * It appends a `rewound` entry, so a rewind to that entry's index takes it back.
   */
  rewind: (index: number) => Promise<boolean>;
  /** The entries of the session's log, oldest first: all, or those of some types. */
  log: (types?: readonly LogEntry["type"][], options?: LogOptions) => LogEntry[];
  /** The latest step's model call, as it was sent. Null before the first. */
  lastCall: () => ModelCall | null;
  /** The process's last 1000 lines of diagnostics and `console` output. */
  debugLog: () => string[];
  /** Writes a new file that only the user can read, of any size, with secrets masked. */
  dump: (path: string, content: DumpContent, options?: { redact?: Redaction }) => Promise<void>;
  /** Stores JSON in the session. The model never sees it. */
  appendEntry: (type: string, data: unknown) => void;
  /** What was stored under `type`, oldest first, also before a resume. */
  entries: (type: string) => readonly unknown[];

  // The user

  /** Shows text: in the transcript, on stderr under `-p`, on stdout under a subcommand. */
  print: (content: string | Line[], tone?: Tone) => void;
  /** Shows text that stays in the log, with facts for programs. The model never sees it. */
  notice: (text: string, about?: { type: string; data?: unknown }) => void;
  /** Reports a problem. Without a screen it goes to stderr, under a subcommand too. */
  warn: (text: string) => void;
  /** Asks for a choice or a text. Null if the user dismisses it, or nobody can be asked. */
  ask: (question: Question) => Promise<string | null>;
  /** Whether there is anybody to ask. Not under `-p`, or with piped input. */
  canAsk: boolean;
  /** Spells out control and invisible characters, in text that the user is to judge. */
  reveal: (text: string) => string;
  /** Adds `/name`. */
  command: (name: string, spec: CommandSpec) => void;

  // The screen

  /** Whether this is the full-screen session. Elsewhere, what draws is accepted and unused. */
  hasUI: boolean;
  ui: Ui;
  /** Binds a key, ahead of the composer's own. It is off while a widget or a question has the keys. */
  key: (spec: KeySpec) => void;
  /** Adds a segment to the status line. */
  status: (render: () => string | null) => void;
  /** Adds rows above the status line. */
  footer: (render: () => Line[]) => void;
  /** Replaces the row that shows while glrs is busy. The first to return lines wins. */
  activity: (render: (state: Activity) => Line[] | null) => void;
  /** Offers completions for words that start with a sigil. */
  autocomplete: (provider: AutocompleteProvider) => { dispose: () => void };
  /** Changes how a finished answer reads on the screen. The model's copy stays as it is. */
  markdown: (transform: (text: string) => string) => void;
  /** Draws items of the transcript. Undefined passes an item on, and [] hides it. */
  messageRenderer: (renderer: MessageRenderer) => void;
  /** Draws the entries that `appendEntry` stored under `type`. */
  entryRenderer: (type: string, renderer: EntryRenderer) => void;
  /** The cells that a line may take before it wraps. */
  columns: () => number;
  /** Cuts text to `limit` cells, with an ellipsis. */
  clip: (text: string, limit: number) => string;
  /** Keeps the last `limit` characters, after an ellipsis. */
  truncateHead: (text: string, limit: number) => string;

  // The command line

  /** Adds `glrs name`. It runs without a session, and members that need one throw. */
  cli: (name: string, spec: CliSpec) => void;
  /** Adds `--name`. It runs before `session_start`, and only if given. */
  flag: (name: string, spec: FlagSpec) => void;
  /** Once this subcommand has ended, runs glrs with `args`, after the flags that it was given. */
  relaunch: (args: readonly string[]) => void;
  /** What was piped to glrs, or "" from a terminal. */
  stdin: () => Promise<string>;
  /** Adds a row to `glrs doctor`. `check` runs only there, and a throw fails it. */
  diagnose: (name: string, check: () => Finding | Promise<Finding>) => void;

  // Other extensions

  /** A bus between extensions. Listeners run at once, in order, on the very payload. */
  events: {
    emit: (name: string, payload?: unknown) => void;
    on: (name: string, handler: (payload: unknown) => void) => void;
  };
  /** What is loaded and can be used in this kind of run. */
  inspect: () => Loaded;
  /** The folders called `name` beside the entry files of enabled extensions, loaded or not. */
  folders: (name: string) => { extension: string; dir: string }[];
  /** Lists a skill in `inspect().skills`. The first to use a name keeps it. */
  skill: (skill: SkillSpec) => { dispose: () => void };

  // Config

  /** This extension's `extensions.settings.<name>`, merged from every file. */
  config: () => unknown;
  /** The first-party extensions, and what the config says of each. */
  available: () => readonly FirstPartyExtension[];
  /** Turns a first-party extension on or off in the project's config, from the next reload. */
  setExtension: (name: string, on: boolean) => Promise<ExtensionChoice>;
  /** Writes the active model and variant into the project's config. */
  rememberModel: () => Promise<WriteOutcome>;
  /** The user's own config file. */
  userConfig: {
    read: () => Record<string, unknown>;
    /** Sets keys at any depth, keeping the others and all comments. Null removes one. Gives the path. */
    change: (changes: Record<string, unknown>) => Promise<string>;
  };
  /** The whole config in force, and all that each file says. It holds secrets. */
  configFiles: () => ConfigFiles;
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
  /** The system's folder for temporary files. */
  temp: string;
  /** The file of glrs itself. */
  program: string;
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
  /** Plain data about the tool, for guards and filters. The model never sees it. */
  meta?: Record<string, unknown>;
  /** Leaves the tool out of the model's list. It can still be called, as by `g.call`. */
  unlisted?: boolean;
  /** Runs its calls one at a time even if it reads, as a tool that passes calls on must. */
  inOrder?: boolean;
  /** False keeps the tool from a child agent whose `tools` do not name it. */
  inherit?: boolean;
  /** Ends the turn after the step in which this tool succeeds. */
  terminate?: boolean;
  /** Rewrites valid input, as to expand `~`. Handlers, guards and `execute` all get what it returns. */
  prepare?: (input: Input) => Input;
  /** `signal` aborts at an interrupt or at the time limit. A throw goes to the model as an error. */
  execute: (input: Input, signal: AbortSignal, call: ToolCall) => ToolResult | Promise<ToolResult>;
  /** Draws the call: a summary line, then a body that the screen folds. */
  renderCall?: (input: Input) => Line[];
  /** Draws the finished call in the same form. Without it, the result follows `renderCall`. */
  renderResult?: (result: string, ok: boolean, call: { input: Input; data: unknown }) => Line[];
};

export type ToolSpec<Schema extends z.ZodType> = ToolOf<Schema, z.output<Schema>>;
export type JsonToolSpec<Input> = ToolOf<JsonSchema, Input>;

export type ToolCall = FromAgent & {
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

export type CallOptions = Cancellable & {
  onProgress?: (text: string) => void;
  /** For `g.call`: stops after the guards, to tell whether the call would run. */
  dryRun?: boolean;
};

/** A call that was refused or went wrong has `failed`, and the reason in `content`. */
export type CallResult = { content: string; failed: boolean; data?: unknown; images?: Image[] };

/** `data` is base64. */
export type Image = { mediaType: string; data: string };

export type ToolAbout = FromAgent & {
  access?: Access;
  meta?: Readonly<Record<string, unknown>>;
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

/**
 * A string or false blocks the call. `context` lets it pass, and reaches `execute`. `signal` aborts
 * at an interrupt, or once the call is decided.
 */
export type Guard = (
  call: GuardedCall,
  signal: AbortSignal,
) => Verdict<string | false | { context: Record<string, unknown> }>;

// MCP

export type Mcp = {
  /**
   * Connects in the background, and calls `onChange` when the state changes. A connection outlasts
   * a reload if the extension asks for the same one again by the end of its `session_start`.
   */
  connect: (name: string, server: McpServer, onChange: () => void) => McpConnection;
  /** The servers that the surface, such as an editor, brought for this conversation. */
  given: Readonly<Record<string, unknown>>;
};

/** A command inherits only variables such as PATH and HOME. A URL is tried with SSE last. */
export type McpServer =
  | { command: string; args?: readonly string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string>; sse?: boolean };

/** A request to a server that has gone away connects again first. */
export type McpConnection = {
  state: () => McpState;
  /** The last 4 KiB that its process printed beside its messages. */
  log: () => string;
  /** Resolves once it is no longer connecting. */
  settled: (options?: Cancellable) => Promise<void>;
  call: (tool: string, input: object, options?: CallOptions) => Promise<CallResult>;
  /** Templates are among them, with `{parts}` in their `uri`. */
  resources: (
    options?: Cancellable,
  ) => Promise<{ uri: string; name: string; description: string }[]>;
  read: (uri: string, options?: Cancellable) => Promise<CallResult>;
  /** Fills a prompt in, and gives its messages as one. */
  prompt: (
    name: string,
    args: Record<string, string>,
    options?: Cancellable,
  ) => Promise<CallResult>;
  /** Goes through OAuth, keeps the token among this extension's secrets, and connects again. */
  login: (options: McpLogin) => Promise<void>;
  logout: () => void;
  reconnect: () => void;
  close: () => void;
};

/** What the server offers outlasts a lost connection. */
export type McpState = {
  status: "connecting" | "connected" | "unauthorized" | "failed";
  error?: string;
  instructions?: string;
  resources: boolean;
  /** In name order. */
  tools: McpTool[];
  prompts?: McpPrompt[];
};

export type McpPrompt = {
  name: string;
  description: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
};

export type McpTool = {
  name: string;
  description: string;
  /** Repaired so that providers take it. If that cannot be done, `problem` says why. */
  input?: JsonSchema;
  problem?: string;
  /** As the server declares them. */
  hints?: Partial<
    Record<`${"readOnly" | "destructive" | "idempotent" | "openWorld"}Hint`, boolean>
  >;
};

export type McpLogin = Cancellable & {
  /** The `url` of a `g.oauthCallback`. */
  redirect: string;
  /** Takes the user to a page, with the callback's `state` in it, and gives the redirect. */
  visit: (page: string) => Promise<Record<string, string>>;
  /** For a server that does not register clients on demand. */
  clientId?: string;
  clientSecret?: string;
  scopes?: readonly string[];
};

// Child agents

/** `agent` is the id of the child agent that this is about. The session's own has none. */
export type FromAgent = { agent?: string };

export type RunRequest = Cancellable & {
  prompt: string;
  /** Material that follows the prompt, such as a diff. */
  attached?: string;
  images?: Image[];
  /** A label, and a reasoning effort. By default those of the agent above. */
  model?: string;
  variant?: string;
  /** `system` replaces the session's system prompt, and `instructions` add to it. */
  system?: string;
  instructions?: string;
  /** The only tools that it gets. It never gets one that the agent above lacks. */
  tools?: readonly string[];
  /** Tools that it does not get. */
  without?: readonly string[];
  readOnly?: boolean;
  /** Under a subcommand, keeps the answer off stdout. */
  quiet?: boolean;
  onEvent?: (event: RunEvent) => void;
};

/** An event as `--json` gives it. These are the ones that most have a use for. */
export type RunEvent =
  | LogEntry
  | { type: "step_start"; step: number }
  | { type: "delta"; text: string; reasoning?: boolean }
  | { type: "retry"; attempt: number; waitMs: number; reason: string }
  | { type: "tool_start"; callId: string; tool: string; input: Record<string, unknown> }
  | { type: "turn_start" | "turn_end" | "tool_output" | "working" | "idle" };

export type RunResult = {
  outcome: "done" | "interrupted" | "failed";
  /** The last thing that it said. */
  text: string;
  error?: string;
  /** The model that answered, or "". */
  model: string;
  steps: number;
  usage: StepUsage;
};

// Shell

export type Cancellable = {
  signal?: AbortSignal;
};

export type ShellResult = {
  /** Stdout, stderr, and then `[exit N]` if it failed. */
  output: string;
  /** Each has no trailing blanks, and at most 30,000 characters. */
  stdout: string;
  stderr: string;
  code: number;
  ok: boolean;
};

export type Shell = {
  /**
   * Runs a command in bash, with no terminal. A timeout or the signal stops all that it started,
   * and the result holds the output so far. Rejects only if it cannot start.
   */
  run: (command: string, options?: ShellOptions) => Promise<ShellRun>;
  /**
   * Lists the simple commands of a script, wherever they stand, and runs nothing. It follows `cd`
   * from `cwd`, by default the root. Throws past 256 KiB or 5,000 words.
   */
  parse: (script: string, options?: { cwd?: string }) => ShellScript;
  /** How far this system can confine a command, and why no further. The first call takes some ms. */
  confinement: () => { tier: Tier; why: string };
};

export type Tier = "full" | "landlock" | "none";

/**
 * What a command may reach. It has no network and inherits no secrets, and may read all that is
 * not hidden. Paths are absolute, and where they nest, the innermost decides.
 */
export type Confine = {
  /** The folders that it may change. One whose path leads through a link is left out. */
  write?: string[];
  /** Folders inside those that are left out again. */
  readOnly?: string[];
  /** Files and small folders that it must not change or make. End a folder's name with a slash. */
  protect?: string[];
  /** What it may neither read nor change. */
  hide?: string[];
  /** Globs that hide more, written as for a search's `exclude`. */
  denied?: string[];
  /**
   * Shared folders of `write`, such as /tmp. In the full tier on Linux it sees there only what the
   * conversation's commands made, and what holds a path of `write`, `readOnly`, `protect` or `named`.
   */
  private?: string[];
  named?: string[];
  /** It may run for long, so it is killed as soon as a protected path changes. */
  background?: boolean;
  /** Added to its environment. */
  env?: Record<string, string>;
};

export type Confined = {
  tier: Tier;
  /** Protected paths that it changed. They are put back, and its versions end in ".blocked". */
  undone?: string[];
  /** Those that could not be put back. */
  stuck?: string[];
  /** Those that the user changed meanwhile, by their own word. They stay. */
  claimed?: string[];
  /** What commands have made in a `private` folder, under a name that is taken outside. */
  apart?: string[];
  /** What it left in the background was killed. */
  swept?: boolean;
};

export type ShellScript = {
  commands: ShellCommand[];
  /** Why `commands` may be incomplete, such as a syntax error. */
  problem?: string;
};

/** A construct that can set variables or run code, such as arithmetic, is one unknown word. */
export type ShellCommand = {
  /** The `NAME=value` words before it, as written. */
  assigns?: string[];
  words: ShellWord[];
  /** `text` is a here-document. A copy of a descriptor, such as `2>&1`, is left out. */
  redirects?: { kind: "read" | "write" | "text"; word: ShellWord }[];
  /** The folders that it may run in, or none if that is unknown. */
  dirs: string[];
  /** Shared by the commands whose output can reach one another. */
  pipeline: number;
  /** The function whose body it is in. */
  function?: string;
  /** Set in a pipe, and before `&`. */
  concurrent?: boolean;
};

export type ShellWord = {
  /** Without quotes, and with braces, `~` and `$HOME` expanded. The rest stands as written. */
  text: string;
  /** The word as written, if that differs. */
  source?: string;
  /** Set if only running it would tell its value. */
  unknown?: boolean;
  /** What its wildcards stand for now. */
  matches?: string[];
};

export type ShellOptions = Cancellable & {
  /** `$1` onwards. */
  args?: readonly string[];
  /** By default the root. */
  cwd?: string;
  /** Added to the environment. */
  env?: Record<string, string>;
  stdin?: string;
  /** Read the user's profile first, which is slow. */
  login?: boolean;
  timeoutMs?: number;
  /** The bytes to keep of each stream, by default 1 MiB. */
  maxStdout?: number;
  maxStderr?: number;
  /** Gets new text from both streams, ten times a second at most. Of a flood, only the latest. */
  onOutput?: (text: string) => void;
  /** Ends what the command leaves in the background when glrs ends. */
  reap?: boolean;
  /** Replaces the secrets of glrs's environment wherever it prints them. */
  mask?: boolean;
  /** Holds as far as `confinement()` says. */
  confine?: Confine;
};

export type ShellRun = {
  stdout: ShellOutput;
  stderr: ShellOutput;
  /** The exit status, or 128 plus the signal that ended the shell. */
  code: number;
  timedOut: boolean;
  interrupted: boolean;
  /** Set if `confine` was given. */
  confined?: Confined;
};

export type ShellOutput = {
  /** All of the text, unless `omitted` bytes lie between it and `tail`. */
  head: string;
  tail: string;
  omitted: number;
  /** Where the whole was saved if some was omitted, or "". `fileCut`: it lacks the end. */
  file: string;
  fileCut: boolean;
  /** U+FFFD stands for bytes that were not UTF-8. */
  replaced: boolean;
};

// Files

export type Files = {
  /** Reads some lines of a text file of any size, or an image. */
  read: (path: string, options?: ReadOptions) => Promise<Excerpt>;
  /**
   * Reads a `.md` file of up to 1 MiB. A link to any other kind of file is refused. `keys`, in
   * lower case, are found with or without their hyphens, and the user is warned of a slip for one.
   */
  markdown: (path: string, options?: Cancellable & { keys?: string[] }) => Promise<MarkdownFile>;
  /** Writes atomically and makes parent folders. Keeps links, mode, BOM and line endings. */
  write: (path: string, text: string, options?: Reach) => Promise<FileChange>;
  /** Applies all the edits or none, and gives one change for each file. */
  edit: (files: readonly FileEdits[], options?: Reach) => Promise<FileChange[]>;
  /** Lists files in name order, as paths from the searched folder. */
  list: (options?: SearchScope & { glob?: string }) => Promise<string[]>;
  /** Like `list`, newest first. A pattern with no slash matches names at any depth. */
  glob: (pattern: string, options?: SearchScope & { limit?: number }) => Promise<FoundFiles>;
  /** Finds the lines that match an RE2 expression, in the order of `list`. */
  grep: (pattern: string, options?: GrepOptions) => Promise<FoundLines>;
  diff: (
    before: string,
    after: string,
    options?: Cancellable & { maxBytes?: number },
  ) => Promise<Diff>;
  /** What one folder holds, in name order; nothing if it is not there. A link is not a file. */
  entries: (folder: string) => { name: string; isFile: boolean }[];
  /** Whether anything can be seen at a path. */
  exists: (path: string) => boolean;
  /** The absolute path that the other members would reach, links followed. It need not exist. */
  resolve: (path: string) => string;
};

export type Reach = Cancellable & {
  /** Results of `resolve`. The call fails if its path has come to lead anywhere else. */
  judged?: readonly string[];
};

export type ReadOptions = Reach & {
  /** The first line, from 1, and how many. */
  offset?: number;
  limit?: number;
  /** The byte, from 1, at which each line is taken up. */
  column?: number;
  maxLineBytes?: number;
  /** By default 1 MiB. */
  maxBytes?: number;
  /** Lets the path be a pipe, such as `<(git diff)`, and waits for its writer. */
  pipes?: boolean;
};

export type Excerpt = {
  lines: string[];
  /** "\r" for a file whose lines end in that alone. */
  ending: "\n" | "\r";
  /** The lines that were cut short, and the column at which each goes on. */
  cuts: { line: number; column: number; length: number }[];
  /** Whether lines follow, and how many the file has: 0 if it is too large to count. */
  more: boolean;
  total: number;
  /** U+FFFD stands for bytes that are not UTF-8. */
  replaced: boolean;
  /** A valid PNG, JPEG, GIF or WebP. */
  image?: Image;
};

/** `data` is the YAML frontmatter. Its own keys are in lower case, and scalars are strings. */
export type MarkdownFile = { data: Record<string, Frontmatter | undefined>; body: string };
export type Frontmatter = string | Frontmatter[] | { [key: string]: Frontmatter };

/** `location` is where a redirect points. `cut`: only the first 5 MiB were read. */
export type Page = { status: number; location?: string; text: string; cut: boolean };

export type FileEdits = {
  path: string;
  edits: readonly { old_string: string; new_string: string; replace_all?: boolean }[];
};

export type FileChange = {
  path: string;
  created: boolean;
  diff: Diff;
};

export type Diff = {
  /** A unified diff without file names. It ends early if `cut` is set. */
  hunks: string;
  cut: boolean;
  /** Counts of lines. Both are 0, with `cut` set, for changes spread over more than 8 MiB. */
  added: number;
  removed: number;
};

export type SearchScope = Reach & {
  /** The folder to search, by default the root. `grep` also takes a file. */
  path?: string;
  /** Include names that start with a dot, and what git ignores. `.git` is never entered. */
  dotfiles?: boolean;
  ignored?: boolean;
  /** Globs to leave out: absolute, from `~/`, from the root, or bare names at any depth. `!name` takes some back. */
  exclude?: readonly string[];
};

export type GrepOptions = SearchScope & {
  /** Only files that match this or, after a `!`, that do not. */
  glob?: string;
  fixed?: boolean;
  ignoreCase?: boolean;
  /** Both are 1,000 by default. */
  limit?: number;
  maxLineBytes?: number;
};

/** How many files and folders a search had to leave out. */
export type SearchGaps = {
  excluded: number;
  unreadable: number;
};

export type FoundFiles = {
  paths: string[];
  /** Counts those past the limit too. */
  total: number;
  gaps: SearchGaps;
};

export type FoundLines = {
  /** `path` is absolute. `column` is where the shown part of a long line starts, or 0. */
  matches: { path: string; line: number; text: string; column: number }[];
  more: boolean;
  gaps: SearchGaps;
};

// Snapshots

/** `ids` name this session's change sets, oldest first. Paths in results are absolute. */
export type Snapshots = {
  /** Opens a recording, whose change set belongs to this session. */
  begin: () => Recording;
  /** Does the slow part of the next `keepAll` now. */
  prepare: (options?: Cancellable) => Promise<void>;
  /** What the sets add up to. `missing` counts those that were pruned or never finished. */
  diff: (
    ids: readonly string[],
    options?: { maxBytes?: number },
  ) => Promise<{ files: RecordedChange[]; missing: number }>;
  /** Takes the sets back. Of the conflicts, it touches only those in `overwrite`. */
  revert: (
    ids: readonly string[],
    options?: { dryRun?: boolean; overwrite?: readonly string[] },
  ) => Promise<Reverted>;
  /** Leaves a file or a folder out of every later `keepAll`, such as a log that you write. */
  exclude: (path: string) => void;
  /** Deletes the change sets of a session. */
  forget: (session: string) => void;
};

export type Recording = {
  /** Names the change set that `finish` stores. */
  id: string;
  /** Copies files before they change, ignored ones and those outside the project too. */
  keep: (paths: readonly string[]) => Promise<void>;
  /** Copies the project, but for what git ignores. Rejects if it is too large. */
  keepAll: (options?: Cancellable) => Promise<void>;
  /** What changes from now until the next `keep` or `keepAll` counts as a conflict. */
  pause: () => void;
  finish: () => Promise<void>;
};

/** `note` tells what the lines do not, such as "binary" or a new mode. */
export type RecordedChange = FileChange & { deleted: boolean; note?: string };

export type Reverted = {
  /** The change set that takes this back, if anything changed. */
  id?: string;
  restored: string[];
  removed: string[];
  /** Changed by somebody else too, and left as they are. */
  conflicts: string[];
  failed: { path: string; reason: string }[];
  missing: number;
};

// Events

/** An answer, or none, now or later. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler need not return
export type Verdict<T> = T | undefined | void | Promise<T | undefined | void>;

type Call = FromAgent & { id: string; name: string; input: Record<string, unknown> };

/** For each event: what its handlers get, and what they may answer. */
export type Events = {
  /** Once any extension handles this, glrs starts only on "trusted". */
  project_trust: [{ root: string }, "trusted" | "denied" | "deferred"];
  session_start: [{ root: string; reason: "start" | "reload" }, never];
  session_shutdown: [{ root: string }, never];
  session_end: [{ root: string }, never];
  /** Before `g.erase`. Drop what quotes the conversation, and name the entry types to delete. */
  session_erase: [Record<string, never>, readonly string[]];
  /** A stored session is about to go. Remove what you keep for it. Fires in a subcommand too. */
  session_delete: [{ id: string; root: string }, never];
  /** A `!command`. Replace it, or cancel it with false. */
  user_bash: [{ command: string }, false | { command: string }];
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
  /**
   * Add text to the end of this turn's message. `messages` is the length of the history, and
   * `previous` how its last turn ended, if that was in this run.
   */
  before_request: [
    { prompt: string; messages: number; previous?: "done" | "interrupted" | "failed" },
    string,
  ];
  /** Before every model call of a turn. `g.compact` works here. */
  before_step: [ContextSize & { step: number }, never];
  /** The request did not fit. `g.compact` works here; answer true to have it sent once more. */
  overflow: [ContextSize & { message: string }, boolean];
  /** Replace what this step sends. The stored history stays as it is. */
  context: [FromAgent & { messages: ModelMessage[]; step: number }, readonly ModelMessage[]];
  /** Add headers, or replace the body. Header names are lower case, and the key is among them. */
  before_provider_request: [
    FromAgent & { url: string; headers: Record<string, string>; body: unknown },
    { headers?: Record<string, string>; body?: unknown },
  ];
  after_provider_response: [
    FromAgent & { url: string; status: number; headers: Record<string, string> },
    never,
  ];
  message: [{ kind: "text" | "reasoning"; text: string }, never];
  reasoning: [{ text: string; elapsedMs: number }, never];
  usage: [FromAgent & StepUsage & { contextTokens: number }, never];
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
  /** Give the summary, or cancel with false. `shrink` replaces kept results, by call id. */
  session_before_compact: [
    PendingCompaction,
    false | { summary?: string; instruction?: string; shrink?: Record<string, string> },
  ];
  compact: [FromAgent & { dropped: number; kept: number; automatic: boolean }, never];
  session_before_fork: [{ id: string; at?: number }, false];
  session_before_switch: [{ from: string; to: string }, false];
  /** The conversation is now another session's. No turn starts until handlers have run. */
  session_switch: [{ from: string; to: string }, never];
  /** After `g.rewind`. What was read from `g.log` may no longer hold. */
  session_rewind: [{ index: number }, never];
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
  contextSource?: "config" | "extension" | "numCtx" | "server" | "models.dev" | "built-in";
  /** The longest reply, in tokens. */
  output?: number;
  /** The config's `maxOutputTokens`. */
  outputCap?: number;
  /** Dollars per million tokens. */
  inputCost?: number;
  outputCost?: number;
  /** What the model can do, where that is known. */
  images?: boolean;
  tools?: boolean;
  reasons?: boolean;
  /** Credentials that are not set. */
  missing: readonly string[];
};

export type ModelQuery = {
  /** Lists this one alone, and rejects if it has no models because its server gave none. */
  provider?: string;
  /** Fetches the catalogue first, or only if it is a day old. Rejects if that fails. */
  refresh?: boolean | "daily";
};

export type ProviderInfo = {
  id: string;
  aliases?: readonly string[];
  /** The base URL, and whether that is on this machine. */
  api?: string;
  local: boolean;
  /** Where its key is, if it has one: a variable, a config key or `saved`. */
  keySource?: string;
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

export type SideRequest = {
  /** A label. By default the active model. */
  model?: string;
  /** The reasoning effort. By default the model's own. */
  variant?: string;
  system?: string;
  maxTokens?: number;
  /** A key to try, in place of the provider's own. */
  apiKey?: string;
  signal?: AbortSignal;
} & (
  | { prompt: string; messages?: readonly ModelMessage[] }
  | { messages: readonly ModelMessage[] }
);

/** `cut` says why the provider ended the text early, such as "length". */
export type Reply = { text: string; usage: StepUsage; model: string; cut?: string };

/** A provider's failure, once retries have run out. */
export type ModelError = Error & {
  class: "retryable" | "overflow" | "output-cap" | "quota" | "auth" | "fatal";
  status?: number;
  /** The window and the size of the request, where an overflow tells them. */
  window?: number;
  tokens?: number;
};

// Providers

export type ProviderBase = {
  id: string;
  /** The models to list, by id. Costs are dollars per million tokens. The config wins. */
  models?: Record<
    string,
    { context?: number; inputCost?: number; outputCost?: number; variants?: string[] }
  >;
};

/** A server that speaks a protocol that glrs knows. */
export type DeclaredProvider = ProviderBase & {
  /** The base URL, with its version segment. */
  api: string;
  /** By default "chat", which is OpenAI's Chat Completions. */
  protocol?: "chat" | "messages" | "ollama" | "responses";
  /** Asked before each request, and once more with `refused` if the credentials are refused. */
  headers?: (about: { refused: boolean; signal: AbortSignal }) => Verdict<Record<string, string>>;
};

export type OAuthCallback = {
  /** Pass these as `redirect_uri` and `state`. A redirect with another state is turned away. */
  url: string;
  state: string;
  /** The redirect's parameters, such as `code` or `error`. */
  wait: () => Promise<Record<string, string>>;
};

/** A provider written in JavaScript. */
export type ExtensionProvider = ProviderBase & {
  /** `options` are the config's `factoryOptions`, and a `fetch` that fires the provider events. */
  create: (modelId: string, options: Record<string, unknown> & { fetch: Fetch }) => LanguageModel;
};

type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** What glrs uses of the AI SDK's v4 model. Turns prefer `doStream`, side calls `doGenerate`. */
export type LanguageModel = {
  specificationVersion?: "v4";
  provider?: string;
  modelId?: string;
  supportedUrls?: unknown;
  doStream?: (
    call: LanguageModelCall,
  ) => PromiseLike<{ stream: ReadableStream<LanguageModelPart> }>;
  doGenerate?: (call: LanguageModelCall) => PromiseLike<Finish & { content: LanguageModelPart[] }>;
};

/** The config's `requestOptions`, such as `temperature`, are here too. */
export type LanguageModelCall = {
  prompt: PromptMessage[];
  tools?: { type: "function"; name: string; description: string; inputSchema: JsonSchema }[];
  /** The reasoning effort. */
  reasoning?: string;
  maxOutputTokens?: number;
  providerOptions: ProviderMetadata;
  abortSignal: AbortSignal;
};

export type PromptMessage =
  | { role: "system"; content: string }
  | { role: "user"; content: (TextPart | PromptFile)[] }
  | { role: "assistant"; content: (TextPart | ReasoningPart | ToolCallPart)[] }
  | { role: "tool"; content: ToolResultPart[] };

type PromptFile = { type: "file"; mediaType: string; data: { type: "data"; data: string } };

/** A part's `providerMetadata` comes back to the same model as its `providerOptions`. */
export type LanguageModelPart = { providerMetadata?: ProviderMetadata } & (
  | { type: "text" | "reasoning"; text: string }
  | { type: `${"text" | "reasoning"}-${"start" | "end"}`; id: string }
  | { type: "text-delta" | "reasoning-delta"; id: string; delta: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: string }
  | ({ type: "finish" } & Finish)
  | { type: "error"; error: unknown }
  | { type: "stream-start" | "response-metadata" | "reasoning-file" | "raw" }
);

type Finish = {
  finishReason?: {
    unified: "stop" | "length" | "content-filter" | "tool-calls" | "error" | "other";
    raw?: string;
  };
  usage?: {
    inputTokens?: { total?: number; noCache?: number; cacheRead?: number; cacheWrite?: number };
    outputTokens?: { total?: number; text?: number; reasoning?: number };
  };
  warnings?: unknown[];
};

export type ProviderMetadata = Record<string, Record<string, unknown>>;

// Messages, in the form of the AI SDK

/** Holds what a provider needs back, such as signed reasoning. Keep it when you copy. */
type Carrier = { providerOptions?: ProviderMetadata };

export type ModelMessage = Carrier &
  (
    | { role: "system"; content: string }
    | { role: "user"; content: string | (TextPart | ImagePart | FilePart)[] }
    | { role: "assistant"; content: string | (TextPart | ReasoningPart | ToolCallPart)[] }
    | { role: "tool"; content: ToolResultPart[] }
  );

export type TextPart = Carrier & { type: "text"; text: string };
export type ReasoningPart = Carrier & { type: "reasoning"; text: string };
/** A string is base64 or a data URL. */
export type ImagePart = { type: "image"; image: string | Uint8Array; mediaType?: string };
export type FilePart = { type: "file"; data: string | Uint8Array; mediaType: string };

type CallPart = Carrier & { toolCallId: string; toolName: string };
export type ToolCallPart = CallPart & { type: "tool-call"; input: unknown };
export type ToolResultPart = CallPart & {
  type: "tool-result";
  output:
    | { type: "text" | "error-text"; value: string }
    | { type: "json" | "error-json"; value: unknown }
    | { type: "content"; value: (TextPart | ({ type: "image-data" } & Image))[] };
};

// The session

export type StoredSession = {
  id: string;
  /** The project that it began in. */
  root: string;
  title: string;
  turns: number;
  /** When it was last written to, in ISO 8601. */
  updatedAt: string;
};

export type SessionInfo = {
  id: string;
  /** Empty when the conversation is not recorded. */
  file: string;
  title: string;
  /** How many entries the log has. */
  events: number;
  /** How many messages have started a turn. */
  turns: number;
  /** An ISO time. */
  createdAt: string;
};

/** An estimate of the request in tokens, and the model's window if that is known. */
export type ContextSize = FromAgent & { tokens: number; window?: number };

export type CompactOptions = {
  /** What the summary should attend to. */
  instruction?: string;
  /** Leaves whole turns of at least this many tokens as they are. By default 20000. */
  keep?: number;
  /** In place of `keep`: how many messages to fold. Lowered if that parts a call from its result. */
  cut?: (messages: SizedMessage[]) => number;
};

/** `summary` marks what an earlier compaction left. */
export type SizedMessage = { role: "user" | "assistant" | "tool"; tokens: number; summary?: true };

/** The counts are of messages. */
export type Compaction =
  | { outcome: "compacted"; dropped: number; kept: number }
  | { outcome: "too-short" }
  | { outcome: "busy" }
  | { outcome: "failed"; error: string };

export type PendingCompaction = FromAgent & {
  /** True inside a turn. */
  automatic: boolean;
  instruction?: string;
  /** What an earlier handler gave. */
  summary?: string;
  /** What the summary will replace, and what stays after it. */
  messages: ModelMessage[];
  kept: ModelMessage[];
  /** Aborts at an interrupt, or once the handlers have answered. */
  signal: AbortSignal;
};

export type LogOptions = {
  /** Only this many, from the end. */
  last?: number;
  /** Adds the entries that a rewind took back, and the rewinds. */
  all?: boolean;
  /** The id of a stored session to read in place of this one, as a subcommand must. */
  session?: string;
  /** The first index, and the one after the last. */
  from?: number;
  to?: number;
  /** Words that an entry's text and calls must all have, in any letter case. */
  matching?: readonly string[];
};

/** A line of the session file. A field that is empty is left out. */
export type LogEntry = {
  type:
    | "user"
    | "assistant"
    | "tool"
    | "notice"
    | "error"
    | "custom"
    | "title"
    | "model"
    | "usage"
    | "cleared"
    | "compacted"
    | "rewound";
  /** Its place in the log, from 0. */
  index: number;
  at: string;
  /** What the model reads or wrote. `typed` is the user's own part of it, if there is more. */
  text?: string;
  typed?: string;
  label?: string;
  steer?: boolean;
  images?: Image[];
  model?: string;
  variant?: string;
  reasoning?: string;
  calls?: { id: string; tool: string; input: unknown }[];
  callId?: string;
  tool?: string;
  failed?: boolean;
  usage?: StepUsage;
  elapsedMs?: number;
  custom?: string;
  data?: unknown;
};

/** `from` is a JSON list that never passes through JavaScript: all entries, or the messages sent. */
export type DumpContent = { text: string } | { json: unknown } | { from: "log" | "lastCall" };

/** What becomes `<redacted>`. In JSON, each string is searched as it reads once unescaped. */
export type Redaction = {
  values?: readonly string[];
  /**
   * Wherever `start` stands, in any case, the RE2 `pattern` is tried from there, and its first
   * group or else all of it is masked. With `word`, only at the start of a word.
   */
  shapes?: readonly { start: string; pattern: string; word?: boolean }[];
  /** An RE2 expression for the JSON keys whose strings are masked whole. */
  fields?: string;
};

/** It has neither `reply` nor `error` while it is under way. */
export type ModelCall = {
  request: {
    model: string;
    variant?: string;
    maxTokens?: number;
    system?: string;
    tools?: { name: string; description: string; schema: JsonSchema }[];
    messages: ModelMessage[];
  };
  reply?: Pick<LogEntry, "text" | "reasoning" | "calls" | "model" | "usage"> & { cut?: string };
  error?: string;
};

// The user

export type Choice = {
  value: string;
  label?: string;
  description?: string;
  /** A character that picks this at once. */
  key?: string;
  /** Makes the question a request for permission, which editors and web clients draw as such. */
  effect?: "allow" | "allow-always" | "deny" | "deny-always";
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
  /** The tool call that waits for the answer. Editors show the question beside it. */
  callId?: string;
  /** Withdraws the question. */
  signal?: AbortSignal;
};

export type CommandSpec = {
  description: string;
  /** False makes the command wait for the turn to end. */
  duringTurn?: boolean;
  /** The file that the command comes from, if that is not the extension. */
  origin?: string;
  /** `args` is the rest of the line, trimmed. */
  run: (args: string) => unknown;
  /** A setting that editors keep in view. To pick a choice runs the command with its value. */
  picker?: () => Picker | Promise<Picker>;
};

/** One without choices is not shown. */
export type Picker = {
  title: string;
  kind?: "mode" | "model";
  current: string;
  choices: readonly Pick<Choice, "value" | "label" | "description">[];
};

// The screen

/** Members marked "screen only" throw unless `g.hasUI`. */
export type Ui = {
  /** Takes the composer's place, and every key. Screen only. */
  capture: (spec: Capture) => MountHandle;
  /** Adds a widget. It covers any other in its placement until it closes. Screen only. */
  mount: (spec: MountSpec) => MountHandle;
  /** Prints a message. */
  notify: (message: string, tone?: Tone) => void;
  /** Gives tones other colours, as "#rrggbb". */
  setTheme: (colours: Partial<Record<Tone, string>>) => { restore: () => void };
  /** Puts text before the draft. */
  setInput: (text: string) => void;
  /** Opens text in the user's `$EDITOR`, and gives what they saved. Screen only. */
  edit: (text: string) => Promise<string>;
  /** Puts text on the clipboard. Throws without a terminal. */
  copy: (text: string) => void;
  /** Opens or folds all detail, as Ctrl+T does, and says whether it is open. Screen only. */
  verbose: (on?: boolean) => boolean;
  /** Switches mouse reporting, and says whether it is on. Screen only. */
  mouse: (on?: boolean) => boolean;
  /** The height of the terminal. Screen only. */
  rows: () => number;
  /** The screen's own keys. */
  bindings: () => readonly { where: string; keys: string; description: string }[];
};

export type Key = {
  /** A lower-case character, or a name such as return, escape, tab, space, up, pageup or paste. */
  key: string;
  ctrl: boolean;
  shift: boolean;
  /** What the key types, if anything. */
  text: string;
};

export type KeySpec = {
  key: string;
  ctrl?: boolean;
  shift?: boolean;
  description: string;
  run: () => unknown;
};

export type Capture = {
  /** Called at once, and again after any extension code has run. */
  render: (columns: number) => Line[];
  onKey?: (key: Key) => unknown;
  /** Counted from the widget's top left cell. */
  onClick?: (at: { row: number; column: number }) => unknown;
  /** `rows` is negative for up. */
  onWheel?: (rows: number) => unknown;
};

/** Cells, or a share of the screen. */
export type Extent = number | `${number}%`;

export type MountSpec = Capture & {
  placement: "header" | "above-editor" | "editor" | "below-editor" | "footer" | "overlay";
  /** By default an overlay covers the screen and is modal: it gets every key. */
  overlay?: { width?: Extent; height?: Extent; row?: Extent; column?: Extent; modal?: boolean };
  /** Lets Tab on an empty draft, or a click, give it the keys until it calls `focus(false)`. */
  focusable?: boolean;
};

export type MountHandle = {
  close: () => void;
  repaint: () => void;
  /** Takes or gives back the keys, and says whether the widget has them. */
  focus: (on?: boolean) => boolean;
};

export type Activity = {
  busy: boolean;
  queued: number;
  columns: number;
  /** Null while tools run. `ms` is the time spent in the phase. */
  phase?: {
    name: "sending" | "waiting" | "thinking" | "writing" | "compacting";
    ms: number;
  } | null;
};

export type Completion = { name: string; description: string };

export type AutocompleteProvider = {
  /** Any sign but `/` and `@`. */
  sigil: string;
  /** `query` is what follows the sigil. The list is shown as it is. */
  complete: (query: string) => readonly Completion[] | Promise<readonly Completion[]>;
};

export type SessionEvent =
  | { type: "user"; text: string; steer?: boolean }
  | { type: "assistant" | "notice" | "error"; text: string }
  | { type: "reasoning"; text: string; elapsedMs: number; variant?: string }
  | {
      type: "tool";
      name: string;
      detail: string;
      elapsedMs: number;
      ok: boolean;
      input?: unknown;
      result?: string;
    }
  | { type: "custom"; custom: string; data: unknown }
  | { type: "cleared"; reason: string }
  | { type: "compacted"; summary: string; dropped: number };

export type MessageRenderer = (event: SessionEvent) => Line[] | undefined;
export type EntryRenderer = (data: unknown) => Line[] | undefined;

// The command line

export type Finding = { ok: boolean; detail: string };

/**
 * Tells a shell what Tab can put in place of the word `typed`, after the subcommand's words in
 * `before`. glrs keeps the choices that start as typed, and holds flags back until a dash is.
 * Without a list, the shell offers file names. It has 3 s, and cannot ask the user anything.
 */
export type TabCompleter = (typed: string, before: string[]) => TabChoices | Promise<TabChoices>;
export type TabChoices = readonly (string | Completion)[] | undefined;

export type CliSpec = {
  description: string;
  /**
   * With these, glrs reads the arguments: it answers `--help`, takes its own flags such as `--model`
   * for `g.run`, and leaves `args` the other words.
   */
  flags?: Record<string, Omit<FlagSpec, "run">>;
  complete?: TabCompleter;
  /** `flags` has every value of each declared flag, and "true" for each use of a boolean one. */
  run: (args: string[], flags: Record<string, string[]>) => unknown;
};

export type FlagSpec = {
  description: string;
  /** A letter that stands for it after one dash. */
  short?: string;
  /** Keeps the next word from being taken as the flag's value. */
  boolean?: boolean;
  /** Offers values for it. */
  complete?: TabCompleter;
  /** `value` is "" for a bare flag. */
  run: (value: string) => unknown;
};

// Other extensions

export type Loaded = {
  commands: { name: string; description: string; origin: string }[];
  skills: SkillSummary[];
  /** `contributed` sums up in a line what the extension has registered. */
  extensions: { name: string; origin: string; contributed: string; loadMs: number }[];
  /** Found, and not running as it is on disk. A broken one's last good version may be. */
  skipped: {
    name: string;
    origin: string;
    state: "broken" | "untrusted" | "shadowed";
    problem?: string;
  }[];
  keys: { key: string; ctrl?: boolean; shift?: boolean; description: string }[];
  flags: { name: string; description: string }[];
};

export type SkillSummary = {
  name: string;
  /** The command without its slash. By default `skill:<name>`. */
  command: string;
  description: string;
  /** The path of its SKILL.md, or "". */
  location: string;
  /** The instructions of a skill that has no file. */
  body?: string;
  /** By default true. */
  modelInvocable: boolean;
  compatibility: string;
  license: string;
  metadata: Record<string, string>;
  allowedTools: string[];
};

export type SkillSpec = Partial<SkillSummary> & { name: string; description: string };

// Config

export type Settings = {
  toolTimeoutMs?: number;
  reasoningDisplay?: boolean | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  steeringMode?: "one-at-a-time" | "all";
  followUpMode?: "one-at-a-time" | "all";
  /** The parts of the config that glrs may write. */
  agentConfigAllowlist?: readonly ("extensions" | "model")[];
};

export type ConfigFiles = {
  values: Record<string, unknown>;
  files: { file: string; trusted: boolean; values: Record<string, unknown> }[];
};

export type Setting<T> = { file: string; scope: "user" | "project" | "local"; value: T };

export type FirstPartyExtension = {
  name: string;
  summary: string;
  /** Named in `extensions.load`, in `extensions.disable`, or in neither, which loads it too. */
  state: "on" | "off" | "undecided";
};

/** A write is `not-allowed` unless `agentConfigAllowlist` names "model" or "extensions". */
export type WriteOutcome = "written" | "not-allowed" | "already" | "failed";
export type ExtensionChoice = WriteOutcome | "unknown";
