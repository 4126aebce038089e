profile:
  interval: 20ms
  levels: [process]
  collectors:
    own: {library: collector.so, options: {level: 42}}
