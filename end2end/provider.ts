// A real OpenID Connect provider on loopback. Any password signs anyone in.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export const CLIENT = { id: "causette", secret: "un secret & un autre" };
const HOUR = 3600;

export class IdentityProvider {
  issuer = "";
  /** By the name before the `@`, in lower case. */
  groups: Record<string, string[]> = {};
  private server = createServer();

  async listen(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.issuer = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Causette needs the issuer to start, and the provider needs Causette's address. */
  register(causetteUrl: string): void {
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    const provider = new Provider(this.issuer, {
      clients: [
        { client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [`${causetteUrl}/sign-in/callback`] },
      ],
      jwks: { keys: [key] },
      cookies: { keys: ["test"] },
      pkce: { required: () => true },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
      // Its own pages load a font from the internet.
      features: { devInteractions: { enabled: false } },
      findAccount: (_, email) => ({
        accountId: email,
        claims: () => ({
          sub: email,
          email,
          email_verified: !email.startsWith("unverified"),
          groups: this.groups[email.split("@")[0].toLowerCase()] ?? [],
        }),
      }),
    });
    const serveProtocol = provider.callback();
    this.server.on("request", (request, response) =>
      request.url?.startsWith("/interaction/")
        ? interact(provider, request, response)
        : serveProtocol(request, response),
    );
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}

async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== "POST") {
    response.writeHead(200, { "content-type": "text/html" });
    response.end('<form method="post"><input name="login" aria-label="Login"><button>Continue</button></form>');
    return;
  }
  const { params } = await provider.interactionDetails(request, response);
  const accountId = new URLSearchParams(await text(request)).get("login");
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
  grant.addOIDCScope(String(params.scope));
  return provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}
