import { Code, type ConnectError } from "@connectrpc/connect";

/** How a client was set up. */
export interface Setup {
  address: string;
  tls: boolean;
  hasToken: boolean;
}

const UNTRUSTED = /^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|SELF_SIGNED_CERT/;

/** A failure's message, with what to do about it if the client's setup may be at fault. */
export function explain(code: Code, cause: ConnectError, setup: Setup): string {
  const message = cause.rawMessage.trim() || Code[code];
  if (code === Code.Unauthenticated && !setup.hasToken) {
    return `${message}. This client has no token: pass the option token.`;
  }
  if (code !== Code.Unavailable || cause.metadata.has("grpc-status")) return message;

  const { address } = setup;
  const nodeCode = String((cause.cause as { code?: unknown } | undefined)?.code);
  if (nodeCode === "ECONNREFUSED") {
    return `Nothing is listening at ${address}. Start the service with "pagewarden serve", or correct the address.`;
  }
  // Node's code for this depends on whether a read or a write met it.
  if (message.includes("wrong version number")) {
    return `The service at ${address} does not use TLS. Leave out the option tls, or set tls in its configuration.`;
  }
  if (UNTRUSTED.test(nodeCode)) {
    return `The certificate of ${address} is not trusted. If a private CA signed it, pass tls: { ca }. (${message})`;
  }
  const orTls = setup.tls ? "" : ", and pass tls: true if it uses TLS";
  return `No reply from ${address}. Check that this is the service's gRPC port${orTls}. (${message})`;
}
