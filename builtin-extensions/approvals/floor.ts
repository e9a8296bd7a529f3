// The floor: what no mode, entry or answer lets through.
import { usesNetwork } from "./hazards";
import type { Part } from "./parts";
import { isAbsolute, join, type Site, type Touch } from "./paths";

export interface Hardline {
  description: string;
  /** The name of the check. */
  pattern: string;
}

const SYSTEM = /^\/(home|root|etc|usr|var|bin|sbin|boot|lib|lib64|opt|sys|proc|users|system)?$/i;
const DISK = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|r?disk\d)/;
const SECRET =
  /(^|[/@=<])(\.(ssh|aws|gnupg|kube|docker|config\/gcloud)(\/|$)|(\.netrc|\.npmrc|\.env(\.[\w.-]+)?|id_(rsa|dsa|ecdsa|ed25519))$)/;
const NOT_SECRET =
  /\.(pub|example|sample|template)$|known_hosts$|^\w+:\/\/|\s|^--(exclude|output|key|netrc-file)=/;
/** Options whose value is not sent. */
const NOT_SENT = /^(-[a-zA-Z]*[oO]|-i|--(output|exclude|key|cert|cacert|netrc-file|env-file))$/;
const COPIERS = ["scp", "rsync", "aws", "gsutil", "gcloud"];
const SINKS = [
  "curl",
  "wget",
  "nc",
  "ncat",
  "netcat",
  "telnet",
  "socat",
  "tftp",
  "sftp",
  "ssh",
  ...COPIERS,
];

const RAW_DISK: Hardline = { pattern: "raw-disk", description: "writes to a raw disk" };

export function floorOf(parts: Part[], touches: Touch[], site: Site): Hardline | undefined {
  for (const part of parts) {
    const hardline = check(part, site);
    if (hardline) return hardline;
  }
  if (touches.some(({ path, writes }) => writes && DISK.test(path))) return RAW_DISK;
  const sending = new Set(
    parts.filter((it) => SINKS.includes(it.program) && usesNetwork(it)).map((it) => it.pipeline),
  );
  if (sending.size > 0 && parts.some((part) => sending.has(part.pipeline) && readsSecrets(part))) {
    return { pattern: "secrets-out", description: "sends secrets off this machine" };
  }
  return undefined;
}

function check(part: Part, site: Site): Hardline | undefined {
  const { args, redirects } = part;
  const program = part.program.toLowerCase();
  if (redirects?.some(({ kind, word }) => kind === "write" && DISK.test(join("/", word.text))))
    return RAW_DISK;
  if (part.function === part.program && part.concurrent) {
    return { pattern: "fork-bomb", description: "starts processes without end" };
  }
  if (program.startsWith("mkfs") || program === "mke2fs") {
    return { pattern: "make-file-system", description: "makes a file system" };
  }
  const deletes = {
    pattern: "delete-system",
    description: "deletes the root, home or a system folder",
  };
  const stops = { pattern: "stop-machine", description: "stops the machine" };
  switch (program) {
    case "rm":
      return args.some((arg) => /^-[a-z]*r|^--r/i.test(arg)) && namesSystem(part, site)
        ? deletes
        : undefined;
    case "find":
      return args[1] === "-delete" && namesSystem(part, site) ? deletes : undefined;
    case "chmod":
    case "chown":
    case "chgrp":
      return args.some((arg) => /^-[a-zA-Z]*R|^--rec/.test(arg)) &&
        namesSystem(part, { ...site, home: "/" })
        ? { pattern: "system-permissions", description: "changes who may use a system folder" }
        : undefined;
    case "dd":
      return args.some((arg) => arg.startsWith("of=") && DISK.test(join("/", arg.slice(3))))
        ? RAW_DISK
        : undefined;
    case "tee":
    case "shred":
    case "wipefs":
    case "blkdiscard":
      return args.some((arg) => DISK.test(arg)) ? RAW_DISK : undefined;
    case "cp":
      return DISK.test(args.at(-1) ?? "") ? RAW_DISK : undefined;
    case "kill":
      return args.lastIndexOf("-1") > 0 && args[0] !== "-l"
        ? { pattern: "kill-all", description: "signals every process" }
        : undefined;
    case "shutdown":
    case "reboot":
    case "halt":
    case "poweroff":
      return stops;
    case "init":
    case "telinit":
    case "systemctl":
      return /^(poweroff|reboot|halt|kexec|0|6)$/.test(args.find((arg) => arg[0] !== "-") ?? "")
        ? stops
        : undefined;
    default:
      return undefined;
  }
}

/** Whether an operand is the root, home or a system folder, or all that is in one. */
function namesSystem({ args, words, dirs }: Part, { home, resolve }: Site): boolean {
  const vital = (path?: string) => path !== undefined && (SYSTEM.test(path) || path === home);
  return [...args, ...words.flatMap((word) => word.matches ?? [])].some((arg) => {
    if (arg === "" || arg[0] === "-") return false;
    const folder = arg
      .replace(/^(~|\$HOME|\$\{HOME(:?\?[^}]*)?\})(?=\/|$)/, () => home)
      .replace(/(^|\/)\*+\/?$/, "$1./");
    return (isAbsolute(folder) ? ["/"] : dirs).some((dir) => {
      const path = join(dir, folder);
      return vital(path) || (folder.endsWith("/") && vital(resolve(path)));
    });
  });
}

function readsSecrets({ program, args, redirects = [] }: Part): boolean {
  if (program === "env" || program === "printenv") return args.every((arg) => arg[0] === "-");
  const sources = COPIERS.includes(program)
    ? args.slice(0, -1).filter((arg) => !/^[^/]*:/.test(arg))
    : args;
  const named =
    program === "echo" || program === "ssh"
      ? []
      : sources.filter((_, i) => !NOT_SENT.test(sources[i - 1]));
  const piped = redirects.filter(({ kind }) => kind === "read").map(({ word }) => word.text);
  return [...named, ...piped].some((text) => SECRET.test(text) && !NOT_SECRET.test(text));
}
