// Enough of Node for an editor to accept an extension. For full types, install @types/node and
// name it under "types" in tsconfig.json.

declare module "node:*";

declare var process: NodeJS.Process;

declare namespace NodeJS {
  interface ProcessEnv extends Record<string, string | undefined> {}
  interface Process {
    env: ProcessEnv;
    platform: string;
    cwd(): string;
  }
}
