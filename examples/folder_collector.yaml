profile:
  collectors:
    queue: {python: "folder_collector.py:Folder", options: {path: queue}}
