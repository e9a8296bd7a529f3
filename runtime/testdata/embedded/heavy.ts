export function run(): void {
  throw new Error("no");
}
