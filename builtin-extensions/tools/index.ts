// The tools that every coding turn needs. docs/tools.md describes them.
import type { Glrs } from "glrs";
import { bash } from "./bash";
import { edit, write } from "./change";
import { read } from "./read";
import { glob, grep } from "./search";

export default (g: Glrs): void => {
  for (const register of [bash, read, write, edit, grep, glob]) register(g);
};
