// /pin keeps a note in the transcript, and Ctrl+P shows every pin in an overlay.
import type { Glrs, Line } from "glrs";

const row = (note: unknown): Line => [{ text: `📌 ${note}`, tone: "highlight" }];

export default (g: Glrs) => {
  g.command("pin", {
    description: "Pin a note",
    run: (note) => note && g.appendEntry("pin", note),
  });
  g.entryRenderer("pin", (note) => [row(note)]);
  g.key({
    key: "p",
    ctrl: true,
    description: "Show the pins",
    run() {
      const pins = g.entries("pin").map(row);
      const overlay = g.ui.mount({
        placement: "overlay",
        render: () => [[{ text: "Pins (any key closes)", bold: true }], ...pins],
        onKey: () => overlay.close(),
      });
    },
  });
};
