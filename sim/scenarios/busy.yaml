# 8 GPUs with 32 processes each. Every process is replaced after 4 s, which makes 64 births a second.
node: busy01

devices:
  - &gpu {model: NVIDIA H100 80GB HBM3, memory: 81559MiB, reserved: 479MiB, idle_watts: 70, busy_watts: 700,
          gpm: true, nvswitch_links: 18}
  - *gpu
  - *gpu
  - *gpu
  - *gpu
  - *gpu
  - *gpu
  - *gpu

processes:
  - {device: 0, user: user1, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 0, user: user2, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
  - {device: 1, user: user2, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 1, user: user3, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
  - {device: 2, user: user3, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 2, user: user4, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
  - {device: 3, user: user4, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 3, user: user5, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
  - {device: 4, user: user5, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 4, user: user6, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
  - {device: 5, user: user6, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 5, user: user7, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
  - {device: 6, user: user7, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 6, user: user8, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
  - {device: 7, user: user8, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.03}
  - {device: 7, user: user1, copies: 16, lifetime: 4s, memory: 2GiB, load: 0.02}
