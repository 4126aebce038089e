"""A mock of nvidia-smi. It prints facts.json, and the processes of node.yaml, which are beside it."""

import json
import re
import sys
from pathlib import Path

home = Path(__file__).parent
facts = json.loads((home / "facts.json").read_text())
gpus = [gpu | {"gpu_uuid": gpu["uuid"]} for gpu in facts["gpus"]]

match sys.argv[1:]:
    case ["--help-query-gpu"]:
        print(*(f'"{field}"\nIts description.\n' for field in gpus[0]), sep="\n")
    case ["topo", "-m"]:
        print("\t\x1b[4mGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\x1b[0m")
        print(*(gpu["topo"] for gpu in gpus), "NIC0\tPIX\tSYS\t X \t\t\t\t", "\nLegend:\n\n  X    = Self", sep="\n")
    case ["dmon", "-i", uuid, "-c", "3", "--gpm-metrics", "1,2,3,5,10"]:
        gpu = next(gpu for gpu in gpus if gpu["uuid"] == uuid)
        print("# gpu    pwr  gract smutil  smocc mmaact   dram\n# Idx      W  GPM:%  GPM:%  GPM:%  GPM:%  GPM:%")
        print(*(f"    {gpu['index']}    190 {cells}" for cells in ("- - - - -", gpu["gpm"], gpu["gpm"])), sep="\n")
    case [query, "--format=csv,noheader,nounits"]:
        subject, fields = query.split("=")
        processes = re.findall(r"device: (\S+), pid: (\d+), memory: (\d+)", (home / "node.yaml").read_text())
        apps = [
            {"gpu_uuid": gpu, "pid": pid, "used_memory": str((int(size) >> 20) + facts["extra_mib"])}
            for gpu, pid, size in processes
        ]
        for row in {"--query-gpu": gpus, "--query-remapped-rows": gpus, "--query-compute-apps": apps}[subject]:
            print(", ".join(row[field] for field in fields.split(",")))
    case _:
        sys.exit("Invalid combination of input arguments")
