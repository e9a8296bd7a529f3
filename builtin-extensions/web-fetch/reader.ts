// Fetches pages, keeps them for a while, and cuts them to what fits in a result.
import type { Glrs, ToolResult } from "glrs";
import { Consent, type Reached } from "./consent";

/** The characters in a result, which its pages share. */
const ROOM = 27_000;
const AT_ONCE = 4;
const MAX_REDIRECTS = 10;
const KEEP_PAGES = 20;
const KEEP_MS = 15 * 60_000;

/** `from` is the address that redirects led to, or "". */
type Fetched = Reached & { from: string; at: number };

export class Reader {
  private readonly kept = new Map<string, Fetched>();

  constructor(private readonly g: Glrs) {
    g.on("session_erase", () => this.kept.clear());
    g.on("session_switch", () => this.kept.clear());
  }

  async read(urls: string[], offset: number, signal: AbortSignal): Promise<ToolResult> {
    const consent = new Consent(this.g, signal);
    const room = Math.floor((ROOM - 2 * urls.join("").length) / urls.length);
    if (room < 100) throw new Error("the URLs are too long");
    const texts: string[] = [];
    let failures = 0;
    const waiting = urls.entries();
    const work = async () => {
      for (const [i, url] of waiting) {
        try {
          texts[i] = excerpt(await this.page(url, offset > 0, consent), offset, room);
        } catch (error) {
          signal.throwIfAborted();
          texts[i] = `ERROR: ${(error as Error).message}`;
          failures++;
        }
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    const sections = urls.map((url, i) => `## ${url}\n\n${texts[i]}`);
    return {
      content: urls.length === 1 ? texts[0] : sections.join("\n\n---\n\n"),
      failed: failures === urls.length,
    };
  }

  private async page(address: string, readingOn: boolean, consent: Consent): Promise<Fetched> {
    const url = webAddress(address);
    const kept = this.kept.get(url.href);
    // A private server is likely to be the one being worked on, so its pages go stale at once.
    const fresh = kept && Date.now() - kept.at < KEEP_MS && (readingOn || !kept.isPrivate);
    if (fresh) return kept;
    const page = await follow(url, consent);
    this.kept.delete(url.href);
    this.kept.set(url.href, page);
    for (const old of [...this.kept.keys()].slice(0, -KEEP_PAGES)) this.kept.delete(old);
    return page;
  }
}

async function follow(first: URL, consent: Consent): Promise<Fetched> {
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const page = await consent.fetch(url);
    if (page.status >= 400)
      throw new Error(`HTTP ${page.status}\n${page.text.slice(0, 200)}`.trim());
    if (!page.location) return { ...page, from: hops > 0 ? url.href : "", at: Date.now() };
    url = webAddress(page.location);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

function webAddress(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${text} is no http or https URL`);
  url.hash = "";
  return url;
}

function excerpt({ text, cut, from }: Fetched, offset: number, room: number): string {
  if (!text.trim()) return "The page has no text. It may need JavaScript, which is not run.";
  if (offset >= text.length) throw new Error(`the page has only ${text.length} characters`);
  let end = Math.min(offset + room, text.length);
  if (end < text.length) {
    const lineEnd = offset + text.slice(offset, end).lastIndexOf("\n") + 1;
    if (lineEnd > offset + room / 2) end = lineEnd;
    else if (/[\udc00-\udfff]/.test(text[end])) end--;
  }
  const parts = [from && `[Redirected to ${from.slice(0, 200)}]`, text.slice(offset, end)];
  if (end < text.length) parts.push(`[Cut at ${end} of ${text.length}: go on with offset ${end}.]`);
  else if (cut) parts.push("[The page goes on, but only its first 5 MiB are read.]");
  return parts.filter(Boolean).join("\n");
}
