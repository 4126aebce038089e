profile:
  collectors:
    own: {python: "collector.py:Tank", options: {level: 42}}
