// `--budget N` refuses further turns once the session has used N tokens.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  let limit = Infinity;
  g.flag("budget", {
    description: "The tokens after which no turn starts",
    run(value) {
      limit = Number(value);
      if (!(limit > 0)) throw new Error(`"${value}" is not a number of tokens`);
    },
  });
  g.on("before_agent_start", () => {
    const { input, output } = g.usage().total;
    if (input + output < limit) return;
    g.warn(`The budget of ${limit} tokens is spent.`);
    return false;
  });
};
