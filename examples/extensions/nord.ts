// The Nord colours.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.ui.setTheme({
    accent: "#88c0d0",
    highlight: "#b48ead",
    muted: "#7b88a1",
    prompt: "#81a1c1",
    success: "#a3be8c",
    warning: "#ebcb8b",
    danger: "#bf616a",
  });
};
