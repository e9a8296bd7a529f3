// What can be undone and redone. It is read from the session's log, so it outlasts a resume.
import type { Glrs } from "glrs";

type Note =
  /** A turn began to change files. */
  | { changes: string }
  /** A command ran without a snapshot, for this reason. */
  | { uncovered: string }
  /** These change sets were taken back, which made the change set `by`. */
  | { undid: string[]; by?: string; conversation: boolean }
  | { redid: true };

export const note = (g: Glrs, data: Note): void => g.appendEntry("undo", data);

/** `index` is a place in the log. */
export interface Turn {
  index: number;
  text: string;
  /** False if an extension sent the message. */
  typed: boolean;
}

export interface ChangeSet {
  index: number;
  id: string;
  uncovered?: string;
}

export interface Undone {
  sets: ChangeSet[];
  by?: string;
  /** The index of the `rewound` entry, if the conversation went back too. */
  rewound?: number;
}

export interface Timeline {
  /** The change sets whose changes are on disk, oldest first. */
  applied: ChangeSet[];
  /** What has been undone since the last message, the latest last. */
  undone: Undone[];
}

export const turns = (g: Glrs): Turn[] =>
  g
    .log(["user"])
    .filter((entry) => !entry.steer)
    .map(({ index, label, typed, text }) => ({
      index,
      text: label ?? typed ?? text ?? "",
      typed: !label,
    }));

export function timeline(g: Glrs): Timeline {
  let applied: ChangeSet[] = [];
  let undone: Undone[] = [];
  let rewound: number | undefined;
  for (const { type, custom, data, index } of g.log(["user", "custom", "rewound"], { all: true })) {
    if (type === "user") undone = [];
    if (type === "rewound") rewound = index;
    if (custom !== "undo") continue;
    const noted = data as Note;
    if ("changes" in noted) {
      applied.push({ index, id: noted.changes });
    } else if ("uncovered" in noted) {
      if (applied.length > 0) applied[applied.length - 1].uncovered = noted.uncovered;
    } else if ("undid" in noted) {
      const sets = applied.filter(({ id }) => noted.undid.includes(id));
      applied = applied.filter((set) => !sets.includes(set));
      undone.push({ sets, by: noted.by, rewound: noted.conversation ? rewound : undefined });
    } else {
      applied.push(...(undone.pop()?.sets ?? []));
    }
  }
  return { applied, undone };
}
