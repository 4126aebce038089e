# A week on a mixed node, which repeats. `gauger demo` plays it; docs/simulation.md explains the keys.
node: gpu01
cluster: demo

# Each pair shares a PCIe switch and NVLinks. The H100s are on the first socket, and the other GPUs on the second.
devices:
  - {name: h100-0, model: NVIDIA H100 80GB HBM3, memory: 81559MiB, reserved: 479MiB, idle_watts: 72, busy_watts: 690,
     power_limit: 700, gpm: true, cpus: "0-47,96-143", upstream: [bridge0, switch0], nvlinks: {h100-1: 18}}
  - {name: h100-1, model: NVIDIA H100 80GB HBM3, memory: 81559MiB, reserved: 479MiB, idle_watts: 69, busy_watts: 680,
     busy_celsius: 78, power_limit: 700, gpm: true, cpus: "0-47,96-143", upstream: [bridge0, switch0]}
  - {name: a100-0, model: NVIDIA A100-SXM4-80GB, memory: 80GiB, reserved: 768MiB, idle_watts: 61,
     numa: 1, cpus: "48-95,144-191", upstream: [bridge2, switch2], nvlinks: {a100-1: 12}}
  - {name: a100-1, model: NVIDIA A100-SXM4-80GB, memory: 80GiB, reserved: 768MiB, idle_watts: 58, idle_celsius: 32,
     numa: 1, cpus: "48-95,144-191", upstream: [bridge2, switch2]}
  - {name: l40s, model: NVIDIA L40S, memory: 46068MiB, reserved: 600MiB, idle_watts: 34, busy_watts: 340,
     power_limit: 350, numa: 1, cpus: "48-95,144-191", upstream: [bridge2]}
  - name: h100-mig
    model: NVIDIA H100 80GB HBM3
    memory: 81559MiB
    reserved: 479MiB
    idle_watts: 75
    busy_watts: 650
    power_limit: 700
    gpm: true
    cpus: "0-47,96-143"
    upstream: [bridge1]
    slices:
      - {name: mig-large, profile: 4g.40gb, memory: 40192MiB}
      - {name: mig-small, profile: 3g.40gb, memory: 40192MiB}
  - {name: npu-0, vendor: ascend, model: 910B3, memory: 64GiB, reserved: 3GiB, idle_watts: 92, busy_watts: 360}
  - {name: npu-1, vendor: ascend, model: 910B3, memory: 64GiB, reserved: 3GiB, idle_watts: 90, busy_watts: 355}
  - {name: npu-2, vendor: ascend, model: 310P3, memory: 21527MiB, reserved: 1GiB, idle_watts: 18, busy_watts: 70}

jobs:
  # Trains well: it loads its data, and then stops only to write a checkpoint.
  - id: 4100
    user: vision
    account: research
    name: train-vit
    partition: gpu
    qos: normal
    devices: [h100-0, h100-1]
    from: 3h
    until: 43h
    period: 44h
    processes:
      - {memory: 71GiB, load: {0s: 0.35, 6m: 0.96, 2h: 0.93}, cycle: 4h10m}

  # Works for three hours, crashes, and holds its GPUs until the time limit.
  - id: 4200
    user: speech
    account: research
    name: finetune-asr
    partition: gpu
    qos: normal
    state: TIMEOUT
    devices: [a100-0, a100-1]
    from: 30h
    until: 78h
    period: 4d12h
    processes:
      - {memory: 54GiB, load: 0.81, until: 3h}

  - id: 4300
    user: ranking
    account: product
    name: nightly-embeddings
    partition: gpu
    qos: high
    devices: [a100-0]
    from: 84h
    until: 130h
    period: 4d12h
    processes:
      - {memory: 38GiB, load: {0s: 0.88, 40m: 0.52}, cycle: 1h}

  - id: 4400
    user: robotics
    account: research
    name: policy-sweep
    partition: mig
    qos: low
    devices: [mig-large]
    from: 5h
    until: 14h
    period: 12h
    processes:
      - {memory: 22GiB, load: 0.74}

  - id: 4500
    user: language
    account: product
    name: pretrain-small
    partition: npu
    qos: normal
    devices: [npu-0]
    from: 1h
    until: 61h
    period: 63h
    processes:
      - {memory: 55GiB, load: {0s: 0.2, 12m: 0.89}, cycle: 5h}

processes:
  # A notebook that is never closed, and seldom runs a cell.
  - {device: mig-small, user: analytics, name: jupyter-lab, from: 9h, memory: 17GiB,
     load: {0s: 0.02, 3h: 0.45, 3h30m: 0.02}, cycle: 1d}

  # A pod that serves requests shares a GPU with somebody's experiments.
  - {device: l40s, user: serving, name: tritonserver, pod_uid: 6f1d2c9a-41b7-4e0c-9a53-7c2e8d10b4f6,
     container_id: 3b9e41c07a52d8f6e1a4907bc35d2e88f0a6c1d94b7e3250ac8f61d7e92b04c5,
     memory: 19GiB, load: {0s: 0.31, 2h: 0.12, 8h: 0.48, 19h: 0.36}, cycle: 1d}
  - {device: l40s, user: vision, from: 14h, until: 25h, period: 1d, memory: 12GiB, load: 0.42}

  - {device: npu-2, user: serving, name: ocr-server,
     container_id: a07c55e2914fd3b86c20e7f1598ab4d63e0f72c8b1d94a5e6f3807c2d1b9e4a0,
     memory: 9GiB, load: {0s: 0.22, 8h: 0.57, 20h: 0.22}, cycle: 1d}

faults:
  - {kind: throttled, device: h100-1, from: 58h, until: 61h, period: 7d}
  - {kind: lost, device: a100-1, from: 4d2h, until: 4d11h, period: 7d}
