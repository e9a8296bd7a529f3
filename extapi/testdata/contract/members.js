// Prints the path of every member of `g`. An object of methods stands for those.
const paths = (group, prefix) =>
  Object.entries(group).flatMap(([name, value]) =>
    name !== "z" &&
    typeof value === "object" &&
    Object.values(value).some((v) => typeof v === "function")
      ? paths(value, `${prefix}${name}.`)
      : [prefix + name],
  );

export default (g) => g.print(paths(g, "g.").join(" "));
