import { containerTransport, execTransport, kubectlTransport } from './container.ts';
import { sshTransport } from './ssh.ts';
import type { Transport } from './transport.ts';

/** Where a host is, as the user wrote it. */
export type HostAddress = { target: string; command?: undefined } | { command: string; target?: undefined };

/** What follows `scheme://`. None can start with `-`, so none can be taken for an option. */
const SCHEMES: Readonly<Record<string, { form: RegExp; transport: (address: string) => Transport }>> = {
  docker: { form: /^(\*|(\w[\w.:-]*@)?\w[\w.-]*)$/, transport: (address) => containerTransport('docker', address) },
  podman: { form: /^(\*|(\w[\w.:-]*@)?\w[\w.-]*)$/, transport: (address) => containerTransport('podman', address) },
  kubectl: { form: /^(\w[\w.-]*\/)?\w[\w.-]*$/, transport: kubectlTransport },
};

/** A target with no scheme, or with ssh's own, is ssh's. */
export function parseTarget(target: string): { scheme: string; address: string; isValid: boolean } {
  const [, given = 'ssh', address = target] = /^([a-z]+):\/\/(.*)$/is.exec(target) ?? [];
  const scheme = given.toLowerCase();
  const isValid = scheme === 'ssh' || (Object.hasOwn(SCHEMES, scheme) && SCHEMES[scheme]?.form.test(address) === true);
  return { scheme, address, isValid };
}

export function transportTo({ target, command }: HostAddress): Transport {
  if (target === undefined) return execTransport(command);
  const { scheme, address } = parseTarget(target);
  return SCHEMES[scheme]?.transport(address) ?? sshTransport(target);
}
