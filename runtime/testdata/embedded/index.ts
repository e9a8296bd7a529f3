export default async (): Promise<void> => (await import("./heavy")).run();
