// The tools that change files. Their results carry the diffs, for the renderer only.
import type { FileChange, FileEdits, Glrs } from "glrs";
import { reach, withHome } from "./reach";
import { diffs } from "./render";
import { flag, list, object, path, text } from "./schema";
import type { Versions } from "./versions";

/** The most diff text that one call leaves in the session log. */
const MAX_DIFF_CHARS = 64_000;

export function write(g: Glrs, versions: () => Promise<Versions>): void {
  g.tool<{ path: string; content: string }>({
    name: "write",
    description:
      "Create a file, with its folders, or replace all of one. To change a part, use edit.",
    access: "write",
    input: object({ path, content: text() }),
    prepare: (input) => withHome(g, input),
    async execute({ path, content }, signal, call) {
      const change = await (await versions()).replacing(path, call, () =>
        g.files.write(path, content, reach(signal, call)),
      );
      return { content: `wrote ${path}`, data: [change] };
    },
    renderResult: diffs,
  });
}

export function edit(g: Glrs, versions: () => Promise<Versions>): void {
  const replacement = object(
    { old_string: text(), new_string: text() },
    { replace_all: flag("Replace every occurrence") },
  );
  g.tool<{ files: FileEdits[] }>({
    name: "edit",
    description:
      "Replace text in one or more files. Copy old_string exactly, with its indentation and " +
      "enough around it to occur only once. Edits apply in order; if any fails, no file changes.",
    access: "write",
    input: object({ files: list(object({ path, edits: list(replacement) })) }),
    prepare: (input) => ({ ...input, files: input.files.map((file) => withHome(g, file)) }),
    async execute({ files }, signal, call) {
      const paths = files.map((file) => file.path);
      const changes = await (await versions()).editing(paths, call, () =>
        g.files.edit(files, reach(signal, call)),
      );
      const edits = files.reduce((sum, file) => sum + file.edits.length, 0);
      const where =
        changes.length === 1 ? `to ${changes[0].path}` : `across ${changes.length} file(s)`;
      const notes = changes
        .filter(({ diff }) => !diff.hunks && !diff.cut)
        .map(({ path }) => `\n[${path} is the same as before]`);
      return { content: `applied ${edits} edit(s) ${where}${notes.join("")}`, data: kept(changes) };
    },
    renderResult: diffs,
  });
}

function kept(changes: FileChange[]): FileChange[] {
  let room = MAX_DIFF_CHARS;
  return changes.map((change) => {
    room -= change.diff.hunks.length;
    return room >= 0 ? change : { ...change, diff: { ...change.diff, hunks: "", cut: true } };
  });
}
