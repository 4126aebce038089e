# Without devices, so that the columns are the same on every machine.
profile:
  levels: [process]
  collectors: {gpu: off}
