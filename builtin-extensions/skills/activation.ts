// Hands over a skill's instructions, and holds the turn to its allowed-tools.
import { dirname } from "node:path";
import type { Glrs, GuardedCall, SkillSummary } from "glrs";
import { permissions, refusal } from "./allowed";
import { fill } from "./commands";

/** Leaves room for the wrapping, within the limit on a tool's result. */
const MAX_BODY = 28_000;

export class Activation {
  /** What lifts each restriction of this turn. They add up, so a second skill widens nothing. */
  private lifts: (() => void)[] = [];
  private active: ((call: GuardedCall) => string | undefined)[] = [];
  private guarding = false;
  /** The skills that the user has sent, by message, for when their turn starts. */
  private readonly queued = new Map<string, SkillSummary>();

  constructor(private readonly g: Glrs) {
    g.on("turn_start", ({ text }) => {
      const skill = this.queued.get(text);
      if (skill) this.restrict(skill);
    });
    g.on("turn_end", () => {
      for (const lift of this.lifts) lift();
      [this.lifts, this.active] = [[], []];
    });
  }

  async byModel(skills: SkillSummary[], name: string, agent?: string): Promise<string> {
    const skill = skills.find((it) => it.name === name);
    if (!skill) {
      const known = skills.map((it) => it.name).join(", ");
      throw new Error(`there is no skill "${name}"; the skills are: ${known}`);
    }
    const body = await this.bodyOf(skill);
    const rest = `\n[The instructions go on: read the rest of ${skill.location}.]`;
    this.restrict(skill, agent);
    return wrapped(skill, body.length > MAX_BODY ? body.slice(0, MAX_BODY) + rest : body);
  }

  async byUser(command: string, args: string): Promise<void> {
    const skill = this.g.inspect().skills.find((it) => it.command === command);
    if (!skill) throw new Error("its skill is gone");
    const message = wrapped(skill, fill(await this.bodyOf(skill), args));
    this.queued.set(message, skill);
    this.g.send(message, { label: `/${command} ${args}`.trim() });
  }

  /** Reads the file each time, so that an edit counts at once. */
  private async bodyOf({ body, location }: SkillSummary): Promise<string> {
    return body ?? (await this.g.files.markdown(location)).body;
  }

  /** A child agent's skill holds that child alone, and the session's holds every agent. */
  private restrict(skill: SkillSummary, by?: string): void {
    if (skill.allowedTools.length === 0) return;
    const { g } = this;
    const keep = (tool: string) => tool === "activate_skill" || permissions(skill, tool).length > 0;
    const spares = (agent?: string) => by !== undefined && agent !== by;
    this.lifts.push(g.filterTools((tool, { agent }) => spares(agent) || keep(tool)).lift);
    this.active.push((call) => (spares(call.agent) ? undefined : refusal(g, skill, call)));
    if (this.guarding) return;
    this.guarding = true;
    g.guard((call) => this.active.map((judge) => judge(call)).find(Boolean));
  }
}

function wrapped({ name, location, allowedTools }: SkillSummary, body: string): string {
  const lines = [`<skill_content name=${JSON.stringify(name)}>`, body];
  if (allowedTools.length > 0) lines.push(`Tools for this turn: ${allowedTools.join(", ")}`);
  if (location) lines.push(`Skill directory: ${dirname(location)}`);
  return `${lines.join("\n\n")}\n</skill_content>`;
}
