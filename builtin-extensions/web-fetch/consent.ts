// Decides which hosts are contacted. A URL can carry data out, and a private address can reach
// what the internet cannot, so a host that the user has not named, or a private one, needs a yes.
import type { Glrs, Page } from "glrs";

export type Reached = Page & { isPrivate: boolean };

/** `setup.py` in a message is a file, though it would be a valid host. */
const FILE_ENDING = /\.(ac|am|cc|in|java|md|mk|ml|mm|mov|pl|pm|ps|py|rs|sh|so|tf|work|zip)$/;
const EXIT_UNAPPROVED = 3;

/** Lasts for one call, in which each question is put once. */
export class Consent {
  private readonly named: Set<string>;
  private readonly answers = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly g: Glrs,
    private readonly signal: AbortSignal,
  ) {
    // A label stands for text that an extension sent, and piped input is not the user's own words.
    const typed = g.log(["user"]).map((it) => it.label ?? it.typed ?? it.text ?? "");
    this.named = new Set(typed.filter((text) => !text.startsWith("<input>")).flatMap(hostsIn));
  }

  async fetch(url: URL): Promise<Reached> {
    const { g, signal } = this;
    const named = this.named.has(siteOf(url.hostname));
    await this.require(url, named);
    try {
      return { ...(await g.fetchPage(url.href, { signal })), isPrivate: false };
    } catch (error) {
      const allow = (error as { privateAddress?: string }).privateAddress;
      if (!allow) throw error;
      // Any other name can be pointed anywhere, so a yes to it is no yes to the address.
      const target = new URL(url);
      if (url.hostname !== "localhost")
        target.hostname = allow.includes(":") ? `[${allow}]` : allow;
      await this.require(target, false, `${url.hostname} is on a private network (${allow})`);
      return { ...(await g.fetchPage(url.href, { signal, allow })), isPrivate: true };
    }
  }

  private async require(url: URL, named: boolean, reason?: string): Promise<void> {
    const key = `${named} ${url.host}`;
    if (!this.answers.has(key)) this.answers.set(key, this.ask(url, named, reason));
    const refusal = await this.answers.get(key);
    if (refusal) throw new Error(refusal);
  }

  /** Leaves it to the approvals extension, if that is loaded. */
  private async ask(url: URL, named: boolean, reason?: string): Promise<string | undefined> {
    const { g, signal } = this;
    const replies: Promise<string | undefined>[] = [];
    const reply = (refusal: Promise<string | undefined>) => replies.push(refusal);
    g.events.emit("approvals:host", {
      tool: "web_fetch",
      url: url.href,
      named,
      reason,
      signal,
      reply,
    });
    if (replies.length > 0 || named) return (await Promise.all(replies)).find(Boolean);

    const why = reason ?? `${url.hostname} was not named in a message`;
    if (!g.canAsk) {
      g.setExitCode(EXIT_UNAPPROVED);
      g.warn(`web_fetch needs an approval that nobody can give: ${why}`);
      return `not fetched: ${why}, and nobody can be asked`;
    }
    const answer = await g.ask({
      title: `Let web_fetch contact ${url.host}?`,
      body: `${g.reveal(url.href)}\n${why}`,
      choices: [
        { value: "no", label: "No", key: "n" },
        { value: "yes", label: "Yes, this once", key: "y" },
      ],
      signal,
    });
    return answer === "yes" ? undefined : `the user did not allow contacting ${url.host}`;
  }
}

const siteOf = (host: string): string => host.replace(/^www\.|\.$/g, "");

/** The hosts in a message: those of URLs, and bare ones such as go.dev/doc. */
function hostsIn(message: string): string[] {
  return message.split(/[\s"'`<>(),;*]+/).flatMap((word) => {
    const start = word.search(/https?:\/\//i);
    const bare = start < 0;
    if (bare && (!word.includes(".") || /^[./~]|@/.test(word))) return [];
    const trimmed = word.slice(Math.max(start, 0)).replace(/[.:!?]+$/, "");
    const address = bare ? `http://${trimmed}` : trimmed;
    if (!URL.canParse(address)) return [];
    const { hostname } = new URL(address);
    if (bare && !word.includes("/") && FILE_ENDING.test(hostname)) return [];
    return [siteOf(hostname)];
  });
}
