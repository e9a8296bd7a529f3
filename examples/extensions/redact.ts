// Masks API tokens in tool results before the model reads them.
import type { Glrs } from "glrs";

const TOKEN = /\b(sk-[\w-]{20,}|gh[pousr]_\w{30,}|AKIA[A-Z0-9]{16}|xox[abp]-[\w-]{10,})/g;

export default (g: Glrs) => {
  g.on("tool_end", ({ result }) => result.replace(TOKEN, "[redacted]"));
};
