// `glrs commit-message` prints a message for the staged changes.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.cli("commit-message", {
    description: "Write a commit message for the staged changes",
    async run() {
      const diff = await g.exec("git diff --staged");
      if (!diff.ok || !diff.stdout) throw new Error(diff.stderr || "nothing is staged");
      const system =
        "Write a commit message for this diff: a short subject, then why. Nothing else.";
      g.print((await g.complete({ system, prompt: diff.stdout })).text);
    },
  });
};
