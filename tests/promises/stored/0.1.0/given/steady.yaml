node: gpu02
cluster: north
devices:
  - name: a
    uuid: GPU-a
    model: NVIDIA A100-SXM4-80GB
    memory: 80GiB
    minor: 3
    idle_watts: 100
    busy_watts: 700
    serial: "1234"
    numa: 1
    cpus: 16-31
    nvlinks: {b: 4}
    counters: {sm_clock_mhz: 1200}
  - {name: b, uuid: GPU-b, counters: {remap_failed: 1}}
  - {name: c, uuid: GPU-c, slices: [{uuid: MIG-half, profile: 3g.40gb}]}
jobs:
  - {id: 7, user: vision, account: research, devices: [a], processes: [{name: train, memory: 1GiB, load: 0.5}]}
