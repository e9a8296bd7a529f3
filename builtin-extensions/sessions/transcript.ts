// `-w`: a Markdown file that follows the conversation.
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Glrs } from "glrs";
import { markdown, SHOWN } from "./markdown";

/** Opens each conversation of a file, and so tells a transcript from any other file. */
const MARK = "<!-- glrs conversation ";
// biome-ignore lint/suspicious/noControlCharactersInRegex: they would act on the terminal of whoever prints the file
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

/** Named for the conversation's start, so that a resume finds the same file. */
const defaultPath = (g: Glrs): string => {
  const folder = existsSync(`${g.root}/.glrs`) ? `${g.root}/.glrs` : g.root;
  const time = g.session().createdAt.slice(0, 19).replace("T", "_").replace(/:/g, "-");
  return `${folder}/glrs_${time}_${g.readOnly ? "CHAT" : "CODE"}.md`;
};

class Transcript {
  /** The conversation being written, and the index of its last entry in the file. */
  private place?: { id: string; last: number };
  private warned = false;
  private writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly g: Glrs,
    private readonly path: string,
  ) {}

  /** Returns the file's text. Throws if it is anything but a transcript, or empty, or not there. */
  read(): string {
    if (!existsSync(this.path)) return "";
    const text = statSync(this.path).isFile() ? readFileSync(this.path, "utf8") : "a folder";
    if (text.trim() === "" || text.trimStart().startsWith(MARK)) return text;
    throw new Error(`${this.path} is not a transcript of glrs; give another name, or remove it`);
  }

  append(text: string): void {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, text, { mode: 0o600 });
  }

  /** Takes this conversation out of the file. Others stay. */
  async remove(): Promise<void> {
    this.place = undefined;
    const { id } = this.g.session();
    const parts = this.read().split(MARK).slice(1);
    const others = parts.filter((part) => !part.startsWith(`${id} `));
    if (others.length === parts.length) return;
    await this.g.files.write(this.path, others.map((part) => MARK + part).join(""));
  }

  private async catchUp(): Promise<void> {
    const { id } = this.g.session();
    const last = this.place?.id === id ? this.place.last : undefined;
    let entries = this.g.log(SHOWN, { from: last });
    // In another conversation, or once a rewind has taken the last entry back, it starts over.
    const goesOn = last !== undefined && entries.shift()?.index === last;
    if (!goesOn) {
      await this.remove();
      entries = this.g.log(SHOWN);
    }
    if (entries.length === 0) return;
    const text = entries.map(markdown).join("").replace(CONTROLS, "");
    this.append(
      (goesOn ? "" : `${MARK}${id} -->\n\n`) + text.split(MARK).join(`&lt;${MARK.slice(1)}`),
    );
    this.place = { id, last: entries[entries.length - 1].index };
  }

  /** Does one change at a time. After a failure the conversation is written afresh. */
  change(work: () => Promise<void> = () => this.catchUp()): Promise<void> {
    this.writing = this.writing.then(work).catch((error: Error) => {
      this.place = undefined;
      if (!this.warned) this.g.print(`The transcript is behind: ${error.message}`, "danger");
      this.warned = true;
    });
    return this.writing;
  }
}

export const keepTranscript = (g: Glrs, name: string): void => {
  const word = name.toLowerCase();
  if (word === "false" || g.mode === "cli") return;
  if (!name) throw new Error("give a file name, or true");
  const named = resolve(
    g.places.cwd,
    name.replace(/^~(?=\/)/, () => g.places.home),
  );
  const path = word === "true" ? defaultPath(g) : named;
  const transcript = new Transcript(g, path);
  transcript.read();
  transcript.append("");
  g.snapshots.exclude(path);

  const write = () => transcript.change();
  g.on("before_step", ({ agent }) => (agent ? undefined : write()));
  g.on("tool_start", write);
  g.on("turn_end", write);
  g.on("session_before_switch", write);
  g.on("session_switch", write);
  g.on("session_rewind", write);
  g.on("session_end", write);
  g.on("session_erase", () => transcript.change(() => transcript.remove()));
};
