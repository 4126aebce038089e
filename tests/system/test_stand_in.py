"""The stand-in's telemetry declarations against NVIDIA's header, and its log of calls."""

import re
import subprocess
import sys
import time

import pytest
import test_nvml_header as header
from harness import BUILD, ROOT

FOLDER = ROOT / "sim" / "nvml"
DECLARED = re.sub(
    "#include .*", "", "".join((FOLDER / name).read_text() for name in ("api.h", "enums.h", "telemetry_api.h"))
)
ARCHITECTURES = ["KEPLER", "MAXWELL", "PASCAL", "VOLTA", "TURING", "AMPERE", "ADA", "HOPPER", "BLACKWELL"]
CONSTANTS = {
    "kFabricInfoVersion2": "== nvmlGpuFabricInfo_v2",
    "kFabricInfoVersion3": "== nvmlGpuFabricInfo_v3",
    "kReasonSwPowerCap": "== nvmlClocksEventReasonSwPowerCap",
    "kArchitectureKepler": " && +ours::kArchitectureKepler ".join(
        f"+ {place} == NVML_DEVICE_ARCH_{name}" for place, name in enumerate(ARCHITECTURES)
    ),
    "kFeatureVgpu": "== NVML_GRID_LICENSE_FEATURE_CODE_VGPU",
    "kScopeSocket": "== NVML_AFFINITY_SCOPE_SOCKET",
    "kBerMantissaShift": "== NVML_NVLINK_BER_MANTISSA_SHIFT",
}


@pytest.fixture
def compare(monkeypatch):
    if not header.HEADER.exists():
        pytest.skip(f"{header.HEADER} is absent; scripts/test fetches it")
    for prefix, enumeration in re.findall(r"// NVML(\w+)\nenum class (\w+)", DECLARED):
        monkeypatch.setitem(header.PREFIXES, enumeration, prefix)
    for name, claim in CONSTANTS.items():
        monkeypatch.setitem(header.CONSTANTS, name, claim)
    monkeypatch.setitem(header.STRUCTURES, "UnrepairableMemoryStatus", "nvmlUnrepairableMemoryStatus_v1_t")
    return header.compare


def test_every_declaration_agrees_with_the_header(compare):
    claims, errors = compare(DECLARED)
    assert errors == ""
    exported = re.findall(r"GAUGER_EXPORT\(nvml, (\w+)\)", (FOLDER / "exports.cpp").read_text())
    assert set(exported) == set(re.findall(r"&::(nvml\w+)", " ".join(claims)))


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("kMemoryTemp = 82", "kMemoryTemp = 81", "NVML_FI_DEV_MEMORY_TEMP"),
        ("char productName[128]", "char productName[64]", "sizeof(ours::GridLicensableFeature)"),
    ],
)
def test_a_wrong_declaration_is_caught(compare, right, wrong, complaint):
    assert complaint in compare(DECLARED.replace(right, wrong))[1]


CLIENT = """
import ctypes, threading
nvml = ctypes.CDLL("libnvidia-ml.so.1")
nvml.nvmlInit_v2()
other = threading.Thread(target=nvml.nvmlShutdown)
other.start()
other.join()
print(threading.get_native_id(), other.native_id)
"""


def test_the_log_has_each_call_with_its_time_and_thread(tmp_path):
    (tmp_path / "node.yaml").write_text("devices: [{}]")
    environment = {
        "LD_LIBRARY_PATH": str(BUILD / "lib" / "gauger" / "sim"),
        "GAUGER_SCENARIO": str(tmp_path / "node.yaml"),
        "GAUGER_CALL_LOG": str(tmp_path / "calls"),
    }
    started = time.monotonic()
    main, other = subprocess.check_output([sys.executable, "-c", CLIENT], env=environment, text=True).split()
    calls = [line.split() for line in (tmp_path / "calls").read_text().splitlines()]
    assert [call[1:] for call in calls] == [[main, "nvmlInit_v2"], [other, "nvmlShutdown"]]
    assert started < float(calls[0][0]) <= float(calls[1][0]) < time.monotonic()
