// The tools that every coding turn needs. docs/tools.md describes them.
import type { Glrs } from "glrs";
import { bash } from "./bash";
import { edit, write } from "./change";
import { read } from "./read";
import { glob, grep } from "./search";
import type { Versions } from "./versions";

export default (g: Glrs): void => {
  let loading: Promise<Versions> | undefined;
  const versions = () => {
    loading ??= import("./versions").then(({ Versions }) => new Versions(g));
    return loading;
  };
  for (const register of [bash, read, write, edit, grep, glob]) register(g, versions);
};
