import { host } from "./native";

export const performance = {
  timeOrigin: Date.now() - host.now(),
  now: (): number => host.now(),
};
