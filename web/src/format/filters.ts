// The little that the client knows of the filter language. The server alone parses it.

/** The server refuses a longer filter. */
export const maxFilterLength = 1000;

const opening =
  /^[\s(!]*(not[\s(]+)*(host|net|port|portrange|proto|tcp|udp|icmp6?|ip6?|src|dst|client|server|name|site|bytes|packets)(?=$|[\s()<>=])/i;

/** Whether the text starts as a filter does. */
export const looksLikeFilter = (text: string): boolean => opening.test(text);

export const isAddress = (text: string): boolean =>
  /^(\d{1,3}(\.\d{1,3}){3}|(?=.*::|(.*:){7})[\da-f:.]+)(\/\d{1,3})?$/i.test(text);

/** The address or prefix in the ref of a host or subnet, if it has one. */
export function addressIn(ref: string | undefined): string | undefined {
  const address = /^(?:host|subnet)\/([^@~]+)/.exec(ref ?? "")?.[1];
  return address && isAddress(address) ? address : undefined;
}

/** The filter for the traffic of any of some addresses or prefixes. */
export const filterOn = (addresses: string[]): string =>
  addresses.map((address) => `${address.includes("/") ? "net" : "host"} ${address}`).join(" or ");

/** What both pick. `and` and `or` bind from the left, so only the second needs brackets. */
export const both = (first: string, second: string): string =>
  first && second && first !== second ? `${first} and (${second})` : first || second;
