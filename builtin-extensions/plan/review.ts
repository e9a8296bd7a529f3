// Puts a plan before the user.
import { mkdtempSync, rmSync } from "node:fs";
import type { Glrs } from "glrs";

export type Verdict = { accepted: boolean; plan: string; feedback?: string };

const CHOICES = [
  { value: "accept", label: "Yes, carry it out", key: "y" },
  { value: "edit", label: "Edit it first", key: "e" },
  { value: "revise", label: "No, say what to change", key: "n" },
];

export async function review(g: Glrs, proposed: string, signal: AbortSignal): Promise<Verdict> {
  for (let plan = proposed; ; ) {
    const question = { title: "Accept this plan?", body: plan, choices: CHOICES, signal };
    const choice = await g.ask(question);
    if (choice === "revise") {
      const feedback = await g.ask({ title: "What should change?", signal });
      return { accepted: false, plan, feedback: feedback?.trim() };
    }
    if (choice !== "edit") return { accepted: choice === "accept", plan };
    try {
      plan = await edit(g, plan, signal);
    } catch (error) {
      g.print(`The plan is unchanged: ${(error as Error).message}`, "warning");
    }
  }
}

export async function edit(g: Glrs, plan: string, signal?: AbortSignal): Promise<string> {
  const edited = (await (g.hasUI ? g.ui.edit(plan) : editElsewhere(g, plan, signal))).trim();
  if (!edited) throw new Error("nothing was left of it");
  return edited;
}

/** For a surface that has no terminal to lend to an editor. */
async function editElsewhere(g: Glrs, plan: string, signal?: AbortSignal): Promise<string> {
  if (!g.canAsk) throw new Error("there is nobody to edit it");
  const folder = mkdtempSync(`${g.places.temp}/glrs-plan-`);
  try {
    const file = `${folder}/plan.md`;
    await g.files.write(file, `${plan}\n`);
    const choices = [{ value: "saved", label: "I have saved it", key: "y" }];
    await g.ask({ title: "Edit the plan in this file", body: file, choices, signal });
    return (await g.files.read(file)).lines.join("\n");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
