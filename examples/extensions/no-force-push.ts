// Blocks `git push --force`, wherever it stands in a command.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.guard(({ name, input }) => {
    if (name !== "bash") return;
    for (const command of g.shell.parse(String(input.command)).commands) {
      const words = command.words.map((word) => word.text);
      const forced = words.some((word) => /^(--force$|-[a-z]*f|\+)/.test(word));
      if (words.includes("git") && words.includes("push") && forced)
        return "use --force-with-lease instead";
    }
  });
};
