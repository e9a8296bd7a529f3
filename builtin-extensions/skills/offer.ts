// Offers the skills, whichever extension listed them, to the model and to the user.
import type { Glrs, SkillSummary } from "glrs";
import type { Activation } from "./activation";

/** Returns a function that takes note of the skills that have come or gone. */
export function offerSkills(g: Glrs): () => void {
  let skills: SkillSummary[] = [];
  let activation: Promise<Activation> | undefined;
  const activate = () => {
    activation ??= import("./activation").then(({ Activation }) => new Activation(g));
    return activation;
  };
  const forModel = () => skills.filter((skill) => skill.modelInvocable);
  const commands = new Set<string>();
  let tool: { dispose: () => void } | undefined;

  const addTool = () =>
    g.tool<{ name: string }>({
      name: "activate_skill",
      description: "Get the instructions of a listed skill.",
      input: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
      access: "read",
      execute: async ({ name }, _signal, { agent }) =>
        (await activate()).byModel(forModel(), name, agent),
      renderCall: ({ name }) => [[{ text: name }]],
      renderResult: (_result, ok, { input }) => (ok ? [[{ text: input.name }]] : []),
    });

  g.system(() => listing(forModel()));
  return () => {
    skills = g.inspect().skills;
    if (forModel().length > 0) {
      tool ??= addTool();
    } else {
      tool?.dispose();
      tool = undefined;
    }
    for (const { command, description, location } of skills) {
      if (commands.has(command)) continue;
      commands.add(command);
      g.command(command, {
        description,
        origin: location || undefined,
        run: async (args) => (await activate()).byUser(command, args),
      });
    }
  };
}

function listing(skills: SkillSummary[]): string {
  if (skills.length === 0) return "";
  const tag = (name: string, text: string) =>
    text && `<${name}>${text.slice(0, 1024).replaceAll("<", "&lt;")}</${name}>`;
  const items = skills.map(
    ({ name, description, location }) =>
      `<skill>${tag("name", name)}${tag("description", description)}${tag("location", location)}</skill>`,
  );
  return [
    "When a task fits one of these skills, call activate_skill first.",
    "<available_skills>",
    ...items,
    "</available_skills>",
  ].join("\n");
}
