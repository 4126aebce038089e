# The minute that scripts/top-picture shows.
node: gpu01

devices:
  - {name: h100-0, model: NVIDIA H100 80GB HBM3, memory: 80GiB, idle_watts: 72, busy_watts: 700, busy_celsius: 76}
  - {name: h100-1, model: NVIDIA H100 80GB HBM3, memory: 80GiB, idle_watts: 69, busy_watts: 700}
  - {name: a100-0, model: NVIDIA A100-SXM4-80GB, memory: 80GiB, idle_watts: 61}
  - {name: a100-1, model: NVIDIA A100-SXM4-80GB, memory: 80GiB, idle_watts: 58}
  - name: h100-mig
    model: NVIDIA H100 80GB HBM3
    memory: 80GiB
    gpm: true
    slices: [{name: large, profile: 4g.40gb}, {name: small, profile: 3g.40gb}]
  - {name: npu, vendor: ascend, model: 910B3, memory: 64GiB, idle_watts: 92, busy_watts: 360}

jobs:
  - id: 4100
    user: vision
    account: research
    name: train-vit
    devices: [h100-0, h100-1]
    processes:
      - memory: {0s: 48GiB, 4s: 62GiB, 7s: 71GiB}
        load: {0s: 0.3, 2s: 0.55, 4s: 0.82, 6s: 0.97, 9s: 0.9, 11s: 0.98, 14s: 0.93, 16s: 0.15}
        cycle: 17s
  - id: 4200
    user: speech
    account: research
    name: finetune-asr
    devices: [a100-0]
    processes: [{memory: 54GiB, load: {0s: 0.81, 25s: 0.6, 32s: 0}}]
  - id: 4400
    user: robotics
    account: research
    name: policy-sweep
    devices: [large]
    processes: [{memory: 22GiB, load: {0s: 0.74, 6s: 0.45}, cycle: 9s}]
  - id: 4500
    user: language
    account: product
    name: pretrain-small
    devices: [npu]
    processes: [{memory: 55GiB, load: {0s: 0.7, 3s: 0.89}, cycle: 12s}]

processes:
  - {device: small, user: analytics, name: jupyter-lab, memory: 17GiB, load: {0s: 0.1, 5s: 0.45}, cycle: 13s}

faults:
  - {kind: lost, device: a100-1, from: 46s}
