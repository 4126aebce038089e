// The parts of the API's answers that the page reads. docs/api.md describes them.

export interface Owner {
  cluster?: string | null;
  user: string | null;
  account: string | null;
  namespace: string | null;
  job: string | null;
  gang?: string | null;
  pod: string | null;
}

export interface Amounts {
  allocated_hours: number;
  used_hours: number;
  idle_hours: number;
  unmeasured_hours: number;
  utilization_ratio: number | null;
  peak_memory_bytes: number | null;
  energy_kwh: number | null;
  unmetered_hours: number;
  cost: number | null;
  unpriced_hours: number;
  gang_wait_hours: number | null;
  gang_wait_cost: number | null;
}

export interface FleetHours {
  capacity_hours: number;
  free_hours: number | null;
  down_hours: number | null;
}

export interface Heading {
  from: string | null;
  to: string | null;
  currency: string | null;
  simulated: boolean;
}

/** Its other members are the fields that it is grouped by. */
export type Row = Amounts & Record<string, string | number | null>;

export interface Report extends Heading {
  total: Amounts;
  rows: Row[];
  rows_left_out: number;
  fleet: FleetHours;
  closed_months: string[];
  adjustments: Row[];
  amount_due: number | null;
}

export interface Point extends Amounts {
  from: string;
  to: string;
  /** The part of it that the books span. */
  booked_from: string | null;
  booked_to: string | null;
  fleet: FleetHours | null;
}

export interface Timeline extends Heading {
  step_seconds: number;
  points: Point[];
}

export interface Finding {
  id: string;
  ongoing: boolean;
  kind: string;
  title: string;
  hours: number;
  cost: number | null;
  owner: Owner;
  job_name: string | null;
  run: string | null;
  from: string;
  to: string;
  nodes: string[];
  evidence: string;
  advice: string;
}

export interface Findings extends Heading {
  count: number;
  hours: number;
  cost: number | null;
  findings: Finding[];
}

export interface Job extends Heading {
  job: string;
  total: Amounts;
  runs: (Row & { start: string; end: string })[];
  devices: Row[];
  findings: Finding[];
}

export interface Heard {
  name: string;
  last_heard: string | null;
  silent: boolean;
}

export type Holder = Owner & { job_name: string | null };

export interface FleetDevice {
  index: number;
  model: number | null;
  state: "held" | "free" | "down" | "unknown";
  health: string;
  utilization_ratio: number | null;
  memory_ratio: number | null;
  holders: number[];
}

export interface FleetNode extends Heard {
  devices: FleetDevice[];
}

export interface Fleet {
  time: string;
  simulated: boolean;
  role: "agent" | "hub";
  totals: {
    nodes: number;
    silent_nodes: number;
    devices: number;
    held_devices: number;
    free_devices: number;
    down_devices: number;
    unknown_devices: number;
    utilization_ratio: number | null;
    power_watts: number | null;
  };
  models: string[];
  holders: Holder[];
  nodes: FleetNode[];
}

export interface Incident {
  rule: string;
  severity: string;
  since: string;
  evidence: string;
  advice: string;
}

export interface Holding {
  share: number;
  owner: Owner;
  job_name: string | null;
  since: string | null;
  has_process: boolean | null;
  memory_bytes: number | null;
  utilization_ratio: number | null;
}

export interface Device {
  uuid: string;
  parent_uuid: string | null;
  index: number;
  model: string | null;
  profile: string | null;
  health: string;
  silent: boolean;
  memory_total_bytes: number | null;
  memory_used_bytes: number | null;
  utilization_ratio: number | null;
  power_watts: number | null;
  temperature_celsius: number | null;
  throttled: boolean | null;
  holdings: Holding[];
  guests: Holding[];
  processes: { pid: number; name: string | null; memory_bytes: number | null }[];
  unmeasured_because: string | null;
  incidents: Incident[];
}

export interface Ps {
  time: string;
  simulated: boolean;
  devices: Device[];
  nodes: Heard[];
}

export interface Health {
  time: string;
  simulated: boolean;
  nodes: (Heard & { failing_collectors: { name: string; detail: string | null }[] })[];
  devices: {
    node: string;
    uuid: string;
    index: number;
    model: string | null;
    health: string;
    incidents: Incident[];
    holders: Owner[];
  }[];
  events: { time: string; node: string | null; kind: string; device_uuid: string | null; message: string }[];
}

export interface Gang {
  namespace: string;
  name: string;
  dialect: string;
  created: string | null;
  state: string;
  reason: string | null;
  problem: string | null;
  held_devices: number;
  awaited_devices: number;
  rules: { min: number; mode: string; group: string[]; topology_key: string | null } | null;
  members: { name: string; uid: string; state: string; node: string | null; devices: number }[];
}

export interface Gangs {
  time: string;
  problem: string | null;
  notice: string | null;
  gangs: Gang[];
}

/** By route. */
export interface Answers {
  gangs: Gangs;
  fleet: Fleet;
  ps: Ps;
  health: Health;
  report: Report;
  timeline: Timeline;
  findings: Findings;
  job: Job;
}
