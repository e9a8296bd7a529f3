// Adds the provider `sso`: a Chat Completions gateway behind an OAuth login with PKCE.
//
//   "extensions": { "settings": { "oauth-provider": {
//     "api": "https://llm.example.com/v1",
//     "authorizeUrl": "https://login.example.com/authorize",
//     "tokenUrl": "https://login.example.com/token",
//     "clientId": "glrs"
//   } } }
//
// Run `glrs login` once, then `glrs --model sso/<id>`. `glrs logout` forgets the tokens.
import type { Glrs } from "glrs";

type Settings = { api: string; authorizeUrl: string; tokenUrl: string; clientId: string };
type Tokens = { access: string; refresh?: string; expiresAt: number };
type Grant = { access_token: string; refresh_token?: string; expires_in?: number };

export default (g: Glrs) => {
  const settings = g.config() as Settings | undefined;
  if (!settings) throw new Error("give it extensions.settings.oauth-provider in the config");

  async function exchange(url: string, form: Record<string, string>): Promise<Tokens> {
    const response = await fetch(url, { method: "POST", body: new URLSearchParams(form) });
    if (!response.ok) throw new Error(`the login was refused (${response.status}); run glrs login`);
    const grant = (await response.json()) as Grant;
    const tokens: Tokens = {
      access: grant.access_token,
      refresh: grant.refresh_token ?? form.refresh_token,
      expiresAt: Date.now() + (grant.expires_in ?? 3600) * 1000,
    };
    g.secrets.set("tokens", JSON.stringify(tokens));
    return tokens;
  }

  g.cli("login", {
    description: "Log in to the sso provider",
    async run() {
      const { createHash, randomBytes } = await import("node:crypto");
      const verifier = randomBytes(32).toString("base64url");
      const callback = g.oauthCallback();
      const client = { client_id: settings.clientId, redirect_uri: callback.url };
      const query = new URLSearchParams({
        ...client,
        response_type: "code",
        state: callback.state,
        code_challenge: createHash("sha256").update(verifier).digest("base64url"),
        code_challenge_method: "S256",
      });
      g.print(`Open ${settings.authorizeUrl}?${query}`);

      const { code, error } = await callback.wait();
      if (!code) throw new Error(`the login was refused: ${error}`);
      const form = { ...client, grant_type: "authorization_code", code, code_verifier: verifier };
      await exchange(settings.tokenUrl, form);
      g.print("You are logged in.");
    },
  });

  g.cli("logout", { description: "Forget the sso login", run: () => g.secrets.delete("tokens") });

  // A refresh token may work only once, so requests that run together share one refresh.
  let refreshing: Promise<Tokens> | undefined;

  g.provider({
    id: "sso",
    api: settings.api,
    async headers({ refused }) {
      const stored = g.secrets.get("tokens");
      if (!stored) throw new Error("you are not logged in; run glrs login");
      let tokens = JSON.parse(stored) as Tokens;
      if (tokens.refresh && (refused || tokens.expiresAt < Date.now() + 30_000)) {
        refreshing ??= exchange(settings.tokenUrl, {
          grant_type: "refresh_token",
          refresh_token: tokens.refresh,
          client_id: settings.clientId,
        }).finally(() => {
          refreshing = undefined;
        });
        tokens = await refreshing;
      }
      return { authorization: `Bearer ${tokens.access}` };
    },
  });
};
