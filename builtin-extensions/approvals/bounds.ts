// What a call that has passed is held to. The tool finds it in the call's context.
import type { Glrs } from "glrs";
import { confinement, personal, temporaries } from "./confine";
import { DOTENV_GLOBS, dotenvFiles, isDotenv, onlySearches } from "./dotenv";
import { quoteGlob } from "./entries";
import type { Gate, Judged } from "./gate";
import { inside, type Site } from "./paths";
import { modeOf } from "./settings";
import type { Subject } from "./subject";

export type Passed = { context: Record<string, unknown> } | undefined;

/** Each may cost a mount. */
const MAX_NAMED = 200;

export class Bounds {
  /** What the calls that passed have named in the temporary folders, latest first. */
  private named: string[] = [];

  constructor(
    private readonly g: Glrs,
    private readonly gate: Gate,
  ) {}

  of(judged: Judged, confined: boolean): Passed | Promise<Passed> {
    const { subject } = judged;
    const named = temporaries(subject, this.gate.site);
    if (named.length > 0) this.named = [...new Set([...named, ...this.named])].slice(0, MAX_NAMED);
    if (confined) return this.ofCommand(subject);
    return subject.kind === "file" ? this.ofFileTool(judged) : undefined;
  }

  private ofCommand({ shell }: Subject): Passed | Promise<Passed> {
    const steps = shell?.steps ?? [];
    if (!onlySearches(steps)) return this.confined([]);
    return dotenvFiles(this.g, steps, this.gate.site).then((dotenv) => this.confined(dotenv));
  }

  private confined(dotenv: string[]): Passed {
    const denied = [...dotenv, ...this.gate.hidden("read")];
    return { context: { confine: confinement(this.g, this.gate.site, denied, this.named) } };
  }

  private ofFileTool({ call, subject, decision }: Judged): Passed {
    const { gate } = this;
    const judged = subject.touches.map(({ path }) => path);
    if (!subject.hints.readOnlyHint) return { context: { judged } };
    const earlier = (call.context?.hidden ?? []) as string[];
    const secrets = modeOf(gate.settings) === "bypass" ? [] : secretsBelow(subject, gate.site);
    const hidden = [...secrets, ...earlier, ...gate.hidden(subject.tool, decision.rule)];
    return { context: { judged, hidden } };
  }
}

/** The globs of the credentials that a search would come across. Where it starts has been judged. */
function secretsBelow({ tool, touches }: Subject, site: Site): string[] {
  const { named, path: start } = touches[0] ?? { named: site.root, path: site.root };
  const own = !site.broad && inside(start, site.root);
  const known = [...site.secret, ...(own ? [] : personal(site))];
  const dotenv = tool === "grep" && !`${named}/${start}`.split("/").some(isDotenv);
  return [
    ...(dotenv ? DOTENV_GLOBS : []),
    ...known.filter((it) => inside(it, start) && it !== start).map(quoteGlob),
  ];
}
