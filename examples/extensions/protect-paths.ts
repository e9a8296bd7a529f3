// Keeps the model from editing lock files and generated code.
import type { Glrs } from "glrs";

const GENERATED = /(\.lock|-lock\.(json|yaml)|\/go\.sum|\.gen\.\w+)$/;

export default (g: Glrs) => {
  g.guard(({ name, input }) => {
    if (name !== "write" && name !== "edit") return;
    const files = (name === "edit" ? input.files : [input]) as { path: string }[];
    const found = files.find(({ path }) => GENERATED.test(g.files.resolve(path)));
    return found && `${found.path} is generated: run the tool that makes it`;
  });
};
