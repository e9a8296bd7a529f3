// Has the model review some changes, and reports what it found.
import type { Glrs, RunResult } from "glrs";
import { type Material, paragraphs, UsageError } from "./material";
import instructions from "./review.md";

const FAILED_REVIEW = 4;
const [DEFAULT_PASS, TOP] = [6, 10];

type Finding = { file: string; line: number | null; severity: string; message: string };
type Review = { score: number; summary: string; findings: Finding[] };
type Wishes = { pass: number; json: boolean; focus: string };

function scoreOf(value: unknown): number | undefined {
  const score = /^\d+(\.\d+)?$/.test(String(value)) ? Number(value) : Number.NaN;
  return score <= TOP ? score : undefined;
}

export function passMark(given: string[]): number {
  const mark = scoreOf(given.at(-1) ?? DEFAULT_PASS);
  if (mark === undefined) throw new UsageError(`--pass must be a number from 0 to ${TOP}`);
  return mark;
}

export async function review(g: Glrs, changes: string, material: Material, wishes: Wishes) {
  const run = await g.run({
    prompt: paragraphs(changes ? "Review these changes." : "Review these files.", wishes.focus),
    attached: paragraphs(material.attached, changes),
    images: material.images,
    instructions,
    readOnly: true,
    quiet: true,
  });
  // The run has said why, and set the exit status.
  if (run.outcome !== "done") return;
  const found = parse(run.text) ?? parse(await restate(g, run));
  if (!found) throw new Error(`the model gave no score. It said:\n${run.text}`);

  const passed = found.score >= wishes.pass;
  if (!passed) g.setExitCode(FAILED_REVIEW);
  if (wishes.json) g.print(JSON.stringify({ passed, pass: wishes.pass, ...found }));
  else {
    const verdict = `${passed ? "PASS" : "FAIL"} ${found.score}/${TOP} (${wishes.pass} passes)`;
    g.print(paragraphs(found.findings.map(lineOf).join("\n"), found.summary, verdict));
  }
}

const lineOf = ({ file, line, severity, message }: Finding): string =>
  `${file && `${file}${line ? `:${line}` : ""}: `}${severity}: ${message.replaceAll("\n", "\n  ")}`;

/** Gives a model that answered in prose one chance to put that in the form. */
async function restate(g: Glrs, { model, text }: RunResult): Promise<string> {
  if (!text.trim()) return "";
  const prompt = `Restate this review of yours as the JSON object. Add nothing to it.\n\n${text}`;
  return g.complete({ model, system: instructions, prompt }).then(
    (reply) => reply.text,
    () => "",
  );
}

/** Takes the last review in a text, which may have prose or a code fence around it. */
function parse(text: string): Review | undefined {
  for (const object of objectsIn(text).reverse()) {
    try {
      const given = JSON.parse(object);
      const score = scoreOf(String(given.score).replace(/\s*\/\s*10$/, ""));
      if (score === undefined) continue;
      const findings: Finding[] = (given.findings ?? []).map(findingOf);
      findings.sort((a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0));
      return { score, summary: String(given.summary ?? ""), findings };
    } catch {
      // It only looked like JSON, so an earlier one may be the review.
    }
  }
  return undefined;
}

/** Finds the outermost objects, so that nothing inside a review is taken for one. */
export function objectsIn(text: string): string[] {
  const objects: string[] = [];
  const opening = /\{\s*"/g;
  const token = /"(?:[^"\\]|\\.)*"|[{}]/gs;
  for (let start = opening.exec(text); start; start = opening.exec(text)) {
    token.lastIndex = start.index + 1;
    for (let depth = 1; depth > 0; ) {
      const found = token.exec(text)?.[0];
      if (!found) return objects;
      if (found === "{") depth++;
      else if (found === "}") depth--;
    }
    objects.push(text.slice(start.index, token.lastIndex));
    opening.lastIndex = token.lastIndex;
  }
  return objects;
}

function findingOf(given: Record<string, unknown> | string): Finding {
  const { file, line, severity, message } =
    typeof given === "string" ? ({ message: given } as Record<string, unknown>) : given;
  return {
    file: String(file ?? ""),
    line: Number.parseInt(String(line), 10) || null,
    severity: String(severity ?? "medium").toLowerCase(),
    message: String(message ?? JSON.stringify(given)),
  };
}
