node: gpu01
cluster: north
devices:
  - {name: a, uuid: GPU-a, model: NVIDIA H100 80GB HBM3, busy_watts: 700, gpm: true, nvlinks: {b: 4}}
  - {name: b, uuid: GPU-b, model: NVIDIA H100 80GB HBM3, counters: {fan_ratio: 0.4}}
  - {name: cut, uuid: GPU-c, slices: [{name: half, uuid: MIG-half, profile: 3g.40gb}]}
  - {name: old, uuid: GPU-d, architecture: volta, counters: {retired_pages_single: 10, retired_pages_double: 2}}
  - {name: new, uuid: GPU-e, architecture: blackwell, nvswitch_links: 2}
  - {name: gone, uuid: GPU-f}
jobs:
  - id: 7
    user: vision
    account: research
    name: train
    partition: batch
    qos: normal
    devices: [a]
    processes: [{memory: 60GiB, load: 0.8}, {memory: 1GiB, load: 0.1, until: 2s, period: 4s}]
  - {id: 8, user: speech, account: research, name: tune, devices: [b], processes: []}
processes:
  - {device: b, user: guest, memory: 1GiB, load: 0.1}
  - {device: half, user: speech, memory: 1GiB, load: 0.5}
faults:
  - {kind: xid, code: 48, count: 3, device: a, from: 1s, period: 2s}
  - {kind: lost, device: gone, from: 2s}
