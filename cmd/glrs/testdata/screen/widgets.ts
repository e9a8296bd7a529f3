import type { Glrs, Line, MountSpec } from "glrs";

const row = (text: string): Line[] => [[{ text }]];

/** One of each thing that draws. */
export default (g: Glrs) => {
  let count = 0;
  g.status(() => `count ${count}`);
  g.status(() => {
    throw new Error("bad segment");
  });
  g.footer(() => row(`columns ${g.columns()}`));
  g.activity(({ phase, queued }) => row(`busy ${phase?.name} ${queued}`));
  g.key({ key: "b", ctrl: true, description: "Counts", run: () => setTimeout(() => count++, 5) });
  g.autocomplete({
    sigil: "#",
    complete: async (query) => [{ name: `${query}42`, description: "a bug" }],
  });
  g.markdown((text) => text.replace("colour", "color"));
  g.markdown((text) => text.replace("color", "hue"));
  g.messageRenderer((event) => (event.type === "user" ? row(`you: ${event.text}`) : undefined));
  g.entryRenderer("note", (data) => row(`note: ${data}`));
  g.tool({
    name: "greet",
    description: "Greets",
    input: g.z.object({ who: g.z.string(), how: g.z.string().default("warmly") }),
    execute: () => ({ content: "raw result", data: 7 }),
    renderResult: (_result, ok, { input, data }) => [
      ...row(`${input.who} ${input.how}`),
      ...row(`${ok} ${data}`),
    ],
  });

  const command = (name: string, run: (args: string) => unknown) =>
    g.command(name, { description: name, run });
  command("note", (text) => g.appendEntry("note", text));
  command("input", g.ui.setInput);
  command("clipboard", g.ui.copy);
  command("pointer", (state) => g.ui.mouse(state === "on"));
  command("theme", (muted) => g.ui.setTheme({ muted }));
  command("measure", () =>
    g.print([g.clip("日本語", 5), g.truncateHead("abcdef", 2), g.truncateHead("ab", 0)].join("|")),
  );
  command("screen", () => {
    const bound = g.ui.bindings().some(({ keys }) => /enter/i.test(keys));
    g.print(`rows ${g.ui.rows()} verbose ${g.ui.verbose()} ${g.ui.verbose(true)}`);
    g.print(`bound ${bound} canAsk ${g.canAsk}`);
  });
  command("spin", () => {
    for (;;) {}
  });
  command("mount", (args) => {
    const [placement, name] = args.split(" ") as [MountSpec["placement"], string];
    let last = "nothing";
    const handle = g.ui.mount({
      placement,
      overlay: { row: 2, column: "50%", width: 30, height: 1 },
      focusable: true,
      render: (columns) => row(`${name} in ${columns} got ${last}`),
      onKey: ({ key, ctrl, shift }) => {
        last = `${ctrl ? "ctrl+" : ""}${shift ? "shift+" : ""}${key}`;
        if (key === "escape") handle.close();
        if (key === "return") handle.focus(false);
        if (key === "tab") g.ui.capture({ render: () => row("on top") }).close();
      },
      onClick: (at) => {
        last = `click ${at.row},${at.column}`;
      },
      onWheel: (rows) => {
        last = `wheel ${rows}`;
      },
    });
  });
};
