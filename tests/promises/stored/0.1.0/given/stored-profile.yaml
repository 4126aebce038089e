profile:
  levels: [process, system]
  collectors: {pss: {interval: 300ms}}
