// What colour a device has on the map, and whether the filter lets it through.
import type { Fleet, FleetDevice, FleetNode, Holder } from "../core/answers";
import { parameter } from "../core/route";
import { ownerName } from "../parts/owner";
import { byName } from "../parts/table";

/** In the order of the legend. */
export const TONES = new Map([
  ["used", "Used 70%+"],
  ["used-half", "40–70%"],
  ["used-little", "10–40%"],
  ["idle", "Idle"],
  ["unmeasured", "Unmeasured"],
  ["free", "Free"],
  ["down", "Down"],
  ["silent", "Silent"],
]);

const HOLDER_COLOURS = 7;

export function toneByUse({ state, utilization_ratio: use }: FleetDevice): string {
  if (state !== "held") return state === "unknown" ? "silent" : state;
  if (use === null) return "unmeasured";
  if (use < 0.4) return use < 0.1 ? "idle" : "used-little";
  return use < 0.7 ? "used-half" : "used";
}

export function modelOf(fleet: Fleet, device: FleetDevice | undefined): string | null {
  return fleet.models[device?.model ?? -1] ?? null;
}

export function holdersOf(fleet: Fleet, device: FleetDevice): Holder[] {
  return device.holders.flatMap((place) => fleet.holders[place] ?? []);
}

export function tally(devices: FleetDevice[]): [string, number][] {
  const counts = new Map([...TONES.keys()].map((tone) => [tone, 0]));
  for (const tone of devices.map(toneByUse)) counts.set(tone, (counts.get(tone) ?? 0) + 1);
  return [...counts];
}

/** Each owner's devices, for the one with the most first. A shared device is in each of its owners' lists. */
export function devicesByOwner(fleet: Fleet): [string, FleetDevice[]][] {
  const lists = new Map<string, FleetDevice[]>();
  for (const device of fleet.nodes.flatMap((node) => node.devices)) {
    for (const owner of new Set(holdersOf(fleet, device).map(ownerName))) {
      if (!lists.get(owner)?.push(device)) lists.set(owner, [device]);
    }
  }
  return [...lists].sort(([one, its], [other, others]) => others.length - its.length || byName(one, other));
}

const ownerTones = new Map<string, string>();

/** The largest owners have a colour each, and keep it from one refresh to the next while they are among them. */
export function colourOwners(ranking: string[]): (owner: string) => string {
  const largest = ranking.slice(0, HOLDER_COLOURS);
  for (const owner of ownerTones.keys()) if (!largest.includes(owner)) ownerTones.delete(owner);
  const taken = [...ownerTones.values()];
  const spare = Array.from({ length: HOLDER_COLOURS }, (_, n) => `owner-${n}`).filter((tone) => !taken.includes(tone));
  for (const owner of largest) if (!ownerTones.has(owner)) ownerTones.set(owner, spare.shift() ?? "others");
  return (owner) => ownerTones.get(owner) ?? "others";
}

export type Filter = (node: FleetNode, device?: FleetDevice) => boolean;

/** Each word must be in the node's name, the model or one of a holder's names. */
export function chosenFilter(fleet: Fleet): Filter {
  const words = (parameter("filter") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const [tone, owner] = [parameter("only"), parameter("holder")];
  return (node, device) => {
    const holders = device ? holdersOf(fleet, device) : [];
    if (tone && !(device && toneByUse(device) === tone)) return false;
    if (owner && !holders.some((holder) => ownerName(holder) === owner)) return false;
    if (words.length === 0) return true;
    const names = [node.name, modelOf(fleet, device), ...holders.flatMap(Object.values)];
    const text = names.join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
}
