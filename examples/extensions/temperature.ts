// `--temperature T` sets the sampling temperature of every request.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.flag("temperature", {
    description: "The sampling temperature, from 0 to 2",
    run(value) {
      const temperature = Number.parseFloat(value);
      if (!(temperature >= 0 && temperature <= 2)) throw new Error("give a number from 0 to 2");
      g.on("before_provider_request", ({ body }) => ({
        body: { ...(body as object), temperature },
      }));
    },
  });
};
