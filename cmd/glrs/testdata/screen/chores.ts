import type { Glrs } from "glrs";

/** Commands and tools for the screen to show. */
export default (g: Glrs) => {
  for (let n = 10; n < 24; n++) {
    g.command(`chore${n}`, {
      description: `Chore ${n}`,
      run: (args) => g.print(`ran ${n} (${args})`),
    });
  }
  g.command("later", { description: "Waits", duringTurn: false, run: () => g.print("ran later") });

  // A call is drawn before it runs, so its release may come first.
  let early = false;
  let waiter: (() => void) | undefined;
  const release = () => {
    waiter?.();
    [early, waiter] = [!waiter, undefined];
  };
  const released = async () => {
    if (!early) await new Promise<void>((resolve) => (waiter = resolve));
    early = false;
  };
  g.command("release", { description: "Lets the wait tool end", run: release });
  g.tool<{ chunks?: string[] }>({
    name: "wait",
    description: "Streams chunks, then waits for /release",
    input: { type: "object" },
    execute: async ({ chunks = [] }, _signal, call) => {
      chunks.forEach(call.progress);
      await released();
      return chunks.join("");
    },
  });
  g.tool({
    name: "choose",
    description: "Asks the user, once /release or Ctrl+N lets it",
    input: { type: "object" },
    execute: async () => {
      g.print("choose is waiting");
      await released();
      const choices = [
        { value: "no", key: "n" },
        { value: "yes", key: "y" },
      ];
      return `answer=${await g.ask({ title: "Go ahead?", body: "the details\x1b]; hidden\x07", choices })}`;
    },
  });
  g.key({ key: "n", ctrl: true, description: "Releases", run: release });
  g.command("secret", {
    description: "Asks for a secret",
    run: async () => g.print(`length ${(await g.ask({ title: "Token?", secret: true }))?.length}`),
  });
};
