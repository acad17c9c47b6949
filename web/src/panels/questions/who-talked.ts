import {
  addressIn,
  atSite,
  both,
  filterOn,
  isAddress,
  sitedAddressIn,
  splitSite,
} from "../../format/filters";
import { fetchHistory, type Report, search, type Watch } from "../../net/questions";
import type { Range } from "../../net/recording";

interface Question {
  /** An address or a prefix, perhaps with a site, or the name of a host or subnet. */
  subject: string;
  range: Range;
  by: "peer" | "flow";
  /** A filter that narrows it, or "". */
  only: string;
}

/** Resolves to the report, and the filter that it was made with. */
export async function whoTalked(
  { subject, range, by, only }: Question,
  watch: Watch,
): Promise<Report & { filter: string }> {
  const addresses = isAddress(splitSite(subject)[0])
    ? [subject]
    : await addressesNamed(subject, watch.signal);
  const filter = both(filterOn(addresses), only);
  const report = await fetchHistory(range, by, filter, watch);
  // The subject is the far end of the hosts that `only` names, but not a peer of its own.
  const rows = report.rows.filter(
    ({ key, site }) => !only || !(addresses.includes(key) || addresses.includes(atSite(key, site))),
  );
  return { ...report, rows, filter };
}

async function addressesNamed(name: string, signal: AbortSignal): Promise<string[]> {
  const found = (await search(name, undefined, signal)).results.filter(({ select }) => addressIn(select));
  const named = found.filter(({ title }) => title.toLowerCase() === name.toLowerCase());
  if (named.length > 0) return named.flatMap(({ select, site }) => sitedAddressIn(select, site) ?? []);
  throw new Error(`Nothing is named “${name}”.${found[0] ? ` Did you mean ${found[0].title}?` : ""}`);
}
