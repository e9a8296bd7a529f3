// A docked pager with tabs and a search.
import type { Glrs, Key, Line, MountHandle, Span } from "glrs";

export type Tab = { title: string; text: () => string };

/** Rows of text while docked, and what a maximised panel leaves to the rest of the screen. */
const DOCKED_ROWS = 8;
const OTHER_ROWS = 7;

/** Breaks a line into rows of at most `columns` cells, after a space where it can. */
const wrap = (g: Glrs, line: string, columns: number): string[] => {
  const rows: string[] = [];
  for (let at = 0; at < line.length || rows.length === 0; ) {
    let row = line.slice(at, at + columns);
    if (/[^ -~]/.test(row)) {
      const clipped = g.clip(line.slice(at, at + columns + 2), columns);
      row = (line.startsWith(clipped, at) ? clipped : clipped.slice(0, -1)) || row;
    }
    if (at + row.length < line.length && row.lastIndexOf(" ") > row.length / 2) {
      row = row.slice(0, row.lastIndexOf(" ") + 1);
    }
    rows.push(row);
    at += row.length;
  }
  return rows;
};

export class Panel {
  private mount?: MountHandle;
  private tabs: Tab[] = [];
  private tab = 0;
  private top = 0;
  private maximised = false;
  /** The open tab's text, wrapped. It is made again when `columns` is not the screen's. */
  private rows: string[] = [];
  private columns = 0;

  private query = "";
  private typing = false;
  /** The rows on which a match begins, and the one that is stepped to. */
  private hits: number[] = [];
  private hit = 0;
  /** Each line in lower case, with its first row, so that a match may span rows. */
  private lines: { text: string; row: number }[] = [];

  constructor(
    private readonly g: Glrs,
    private readonly list: () => Tab[],
  ) {}

  get isOpen(): boolean {
    return this.mount !== undefined;
  }

  open(tab: number): void {
    this.show(tab);
    this.mount ??= this.g.ui.mount({
      placement: "above-editor",
      focusable: true,
      render: (columns) => this.render(columns),
      onKey: (key) => (this.typing ? this.type(key) : this.press(key)),
      onClick: ({ row, column }) => row === 0 && this.clickTitle(column),
      onWheel: (rows) => {
        this.top += rows;
      },
    });
  }

  close(): void {
    this.mount?.close();
    this.mount = undefined;
    [this.rows, this.lines, this.query, this.typing, this.maximised] = [[], [], "", false, false];
  }

  /** Has the text read again before it is next drawn. */
  refresh(): void {
    this.columns = 0;
  }

  private show(tab: number): void {
    this.tabs = this.list();
    [this.tab, this.top, this.hit] = [(tab + this.tabs.length) % this.tabs.length, 0, 0];
    this.refresh();
  }

  private get height(): number {
    const most = Math.max(this.g.ui.rows() - OTHER_ROWS - 2, 1);
    return this.maximised ? most : Math.min(DOCKED_ROWS, most);
  }

  private press({ key, shift, ctrl, text }: Key): void {
    const scrolls: Record<string, number> = {
      up: -1,
      down: 1,
      pageup: -this.height,
      pagedown: this.height,
      home: -this.rows.length,
      end: this.rows.length,
    };
    this.top += scrolls[key] ?? 0;
    if (key === "tab" || key === "right" || key === "left") {
      this.show(this.tab + (shift || key === "left" ? -1 : 1));
    } else if (text === "/") {
      this.typing = true;
      this.search("");
    } else if (text === "n" || text === "N") {
      this.step(text === "n" ? 1 : -1);
    } else if (text === "m") {
      this.maximised = !this.maximised;
    } else if (key === "escape" && this.query) {
      this.search("");
    } else if (key === "escape" || (ctrl && key === "c")) {
      this.maximised = false;
      this.mount?.focus(false);
    }
  }

  private type({ key, ctrl, text }: Key): void {
    const cancelled = key === "escape" || (ctrl && key === "c");
    this.typing = key !== "return" && !cancelled;
    if (cancelled) this.search("");
    else if (key === "backspace") this.search([...this.query].slice(0, -1).join(""));
    else if (this.typing) this.search(this.query + text);
  }

  private search(query: string): void {
    this.query = query;
    this.find();
    this.hit = Math.max(
      this.hits.findIndex((row) => row >= this.top),
      0,
    );
    this.step(0);
  }

  private find(): void {
    const query = this.query.toLowerCase();
    const rows = new Set<number>();
    for (const line of query ? this.lines : []) {
      let [row, end] = [line.row - 1, 0];
      for (let at = line.text.indexOf(query); at >= 0; at = line.text.indexOf(query, end)) {
        while (end <= at) end += this.rows[++row]?.length || 1;
        rows.add(row);
      }
    }
    this.hits = [...rows];
  }

  private step(by: number): void {
    this.hit = (this.hit + by + this.hits.length) % this.hits.length || 0;
    const row = this.hits[this.hit];
    if (row !== undefined && (row < this.top || row >= this.top + this.height)) this.top = row - 1;
  }

  private layOut(columns: number): void {
    [this.columns, this.rows, this.lines] = [columns, [], []];
    for (const line of (this.tabs[this.tab]?.text() ?? "").replaceAll("\t", "  ").split("\n")) {
      this.lines.push({ text: line.toLowerCase(), row: this.rows.length });
      for (const row of wrap(this.g, line, columns)) this.rows.push(row);
    }
    this.find();
  }

  private render(columns: number): Line[] {
    if (columns !== this.columns) this.layOut(columns);
    this.top = Math.max(0, Math.min(this.top, this.rows.length - this.height));
    const body = Array.from({ length: this.height }, (_, i) => this.marked(this.top + i));
    return [this.titles(), ...body, [{ text: this.g.clip(this.hint(), columns), tone: "muted" }]];
  }

  /** The tabs that fit, from as far left as keeps the open one in view. */
  private visibleTabs(): Tab[] {
    const width = (tabs: Tab[]) => tabs.reduce((sum, tab) => sum + tab.title.length + 2, 0);
    let [from, to] = [0, this.tabs.length];
    while (to - from > 1 && width(this.tabs.slice(from, to)) > this.columns) {
      if (to - 1 > this.tab) to--;
      else from++;
    }
    return this.tabs.slice(from, to);
  }

  private titles(): Line {
    const titles = this.visibleTabs().map(
      (tab): Span =>
        tab === this.tabs[this.tab]
          ? { text: `[${tab.title}]`, tone: "accent", bold: true }
          : { text: ` ${tab.title} `, tone: "muted" },
    );
    const rest = titles.reduce((left, title) => left - title.text.length, this.columns);
    return [...titles, { text: "─".repeat(Math.max(rest, 0)), tone: "muted" }];
  }

  private clickTitle(column: number): void {
    let end = 0;
    const clicked = this.visibleTabs().find((tab) => {
      end += tab.title.length + 2;
      return column < end;
    });
    if (clicked) this.show(this.tabs.indexOf(clicked));
  }

  private marked(index: number): Line {
    const row = this.rows[index] ?? "";
    if (!this.hits.includes(index)) return [{ text: row }];
    const current = this.hits[this.hit] === index;
    const mark: Omit<Span, "text"> = { tone: "warning", bold: current, underline: current };
    // Where it is not found, the match runs on into the next row.
    const found = row.toLowerCase().indexOf(this.query.toLowerCase());
    const at = found >= 0 ? found : Math.max(row.length - this.query.length + 1, 0);
    const end = at + this.query.length;
    return [
      { text: row.slice(0, at) },
      { text: row.slice(at, end), ...mark },
      { text: row.slice(end) },
    ];
  }

  private hint(): string {
    const last = Math.min(this.top + this.height, this.rows.length);
    const place = `${this.top + 1}-${last} of ${this.rows.length}`;
    const found =
      this.hits.length > 0 ? `match ${this.hit + 1} of ${this.hits.length}` : "no match";
    if (this.typing) return `/${this.query}▏${this.query ? ` ${found}` : ""}`;
    if (!this.mount?.focus()) return `${place} · tab to browse · /debug closes`;
    if (this.query) return `/${this.query} · ${found} · n next · N previous · esc clears`;
    return `${place} · tab next · ↑↓ scroll · / search · m maximise · esc leaves`;
  }
}
