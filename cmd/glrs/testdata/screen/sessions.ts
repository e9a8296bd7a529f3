import type { Glrs } from "glrs";

export default (g: Glrs) => {
  let first = "";
  g.key({ key: "g", ctrl: true, description: "Lists keys", run: () => g.print(listed()) });
  const listed = () => JSON.stringify(g.inspect().keys.filter(({ key }) => key === "g"));
  g.command("mark", {
    description: "",
    run: async () => {
      first = (await g.forkSession()).id;
      g.print("marked");
    },
  });
  g.command("back", { description: "", run: () => g.switchSession(first) });
  g.command("fold", {
    description: "",
    run: async () => g.print(JSON.stringify(await g.compact())),
  });
  g.on("session_before_compact", () => new Promise<undefined>(() => {}));
};
