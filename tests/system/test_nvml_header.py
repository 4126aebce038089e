"""Our two sets of NVML declarations, the client's and the stand-in's, against NVIDIA's header.

Each structure, constant and function that they declare becomes a static_assert, so a new one is checked too.
"""

import re
import subprocess

import pytest
from harness import PEERS, ROOT

HEADER = PEERS / "nvml" / "nvml.h"
CLIENT = ROOT / "src" / "devices" / "nvml_api.h"
STAND_IN = ROOT / "sim" / "nvml" / "api.h"

pytestmark = pytest.mark.skipif(not HEADER.exists(), reason=f"{HEADER} is absent; scripts/test fetches it")

# The header's name for a structure, where it is not nvmlNAME_t.
STRUCTURES = {
    "MemoryV2": "nvmlMemory_v2_t",
    "Temperature": "nvmlTemperature_v1_t",
    "ProcessInfoV1": "nvmlProcessInfo_v1_t",
    "ProcessInfoV2": "nvmlProcessInfo_v2_t",
    "ProcessInfo": "nvmlProcessInfo_v2_t",
}
NOT_NVIDIAS = {"Api", "ProcessList"}
HANDLES = {
    "OpaqueDevice": "nvmlDevice_st",
    "Handle": "nvmlDevice_st",
    "OpaqueGpmSample": "nvmlGpmSample_st",
    "Counters": "nvmlGpmSample_st",
    "EventSet": "nvmlEventSet_st",
}
# What must hold of each constant that is not a return code.
CONSTANTS = {
    "kSuccess": "== NVML_SUCCESS",
    "kValueNotAvailable": "== static_cast<unsigned long long>(NVML_VALUE_NOT_AVAILABLE)",
    "kTextSize": ">= std::max({NVML_DEVICE_UUID_V2_BUFFER_SIZE, NVML_DEVICE_NAME_V2_BUFFER_SIZE,"
    " NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE})",
    "kMigEnabled": "== NVML_DEVICE_MIG_ENABLE",
    "kGpuSensor": "== NVML_TEMPERATURE_GPU",
    "kThrottlingReasons": "== (nvmlClocksEventReasonSwPowerCap | nvmlClocksThrottleReasonHwSlowdown"
    " | nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown"
    " | nvmlClocksThrottleReasonHwPowerBrakeSlowdown)",
    "kGpmVersion": "== NVML_GPM_METRICS_GET_VERSION",
    "kGpmGraphicsUtil": "== NVML_GPM_METRIC_GRAPHICS_UTIL",
    "kGpmMetricRoom": ">= NVML_GPM_METRIC_MAX",
    # No header has that layout any more: it was this one, and a 64-bit number.
    "kEarlyR535ProcessInfoSize": "== sizeof(nvmlProcessInfo_v2_t) + 8",
    "kMemoryVersion2": "== nvmlMemory_v2",
    "kTemperatureVersion1": "== nvmlTemperature_v1",
    "kReasonGpuIdle": "== nvmlClocksEventReasonGpuIdle",
    "kReasonSwThermalSlowdown": "== nvmlClocksEventReasonSwThermalSlowdown",
    "kMetricGraphicsUtil": "== NVML_GPM_METRIC_GRAPHICS_UTIL",
    "kMetricSmUtil": "== NVML_GPM_METRIC_SM_UTIL",
    "kMetricMax": "== NVML_GPM_METRIC_MAX",
    "kEventXid": "== nvmlEventTypeXidCriticalError",
}
VERSIONS = {
    "MemoryV2": "nvmlMemory_v2",
    "Temperature": "nvmlTemperature_v1",
    "GpmSupport": "NVML_GPM_SUPPORT_VERSION",
    "GpmMetricsGet": "NVML_GPM_METRICS_GET_VERSION",
}

PRELUDE = """
#include <algorithm>
#include <cstddef>
#include <type_traits>
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

template <class Ours> struct Theirs { using type = Ours; };

template <class Ours, class Real>
constexpr bool alike() {
  using A = std::remove_cv_t<Ours>;
  using B = std::remove_cv_t<Real>;
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
    return std::is_same_v<A, void*> || alike<std::remove_pointer_t<A>, std::remove_pointer_t<B>>();
  } else if constexpr (std::is_array_v<A> && std::is_array_v<B>) {
    return alike<std::remove_extent_t<A>, std::remove_extent_t<B>>();
  } else if constexpr (std::is_enum_v<B> || std::is_array_v<A>) {
    return sizeof(A) == sizeof(B);
  } else {
    return std::is_same_v<typename Theirs<A>::type, B>;
  }
}

template <class A, class... As, class B, class... Bs>
constexpr bool same_call(A (*)(As...), B (*)(Bs...)) { return alike<A, B>() && (alike<As, Bs>() && ...); }
"""


def without_comments(text):
    return re.sub(r"//.*|(?s:/\*.*?\*/)", "", text)


def members_of(body):
    return re.findall(r"(\w+)(?:\[\w+\])?\s*[,;]", re.sub(r"=[^;]*", "", body))


def structure_claims(name, real, body, header):
    end = re.search(rf"\}}\s*{real}\b", header).start()
    real_members = {each.lower(): each for each in members_of(header[header.rindex("typedef struct", 0, end) : end])}
    # The client leaves room for the metrics of later headers.
    yield f"sizeof(ours::{name}) {'>=' if name == 'GpmMetricsGet' else '=='} sizeof({real})"
    for member in members_of(body):
        theirs = real_members.get(member.replace("_", "").lower(), member)
        yield f"offsetof(ours::{name}, {member}) == offsetof({real}, {theirs})"
        yield f"alike<decltype(ours::{name}::{member}), decltype({real}::{theirs})>()"
    if "version =" in body:
        yield f"ours::{name}{{}}.version == {VERSIONS[name]}"


def constant_claims(source):
    for name in re.findall(r"\b(k[A-Z]\w*) =", source):
        code = "NVML_ERROR" + re.sub("([A-Z])", r"_\1", name[1:]).upper()
        yield f"+ours::{name} {CONSTANTS.get(name, '== ' + code)}"


def function_claims(source):
    pointers = {name: f"&ours::{name}" for name in re.findall(r"\b(nvml\w+)\(", source)}
    for member, names in re.findall(r"(\w+)\{([\s{]*library,[^;]*);", source):
        symbols = re.findall(r'"(\w+)"', names)
        paths = [f"ProcessList::v{n}" for n in (3, 2, 1)] if len(symbols) > 1 else [f"Api::{member}"]
        pointers |= {name: f"decltype(ours::{path})::Pointer{{}}" for name, path in zip(symbols, paths, strict=True)}
    for name, pointer in pointers.items():
        yield f"same_call({pointer}, &::{name})"
    for name in re.findall(r'find\("(\w+)"\)', source):
        yield f"std::is_function_v<decltype(::{name})>"


def compare(text):
    """Returns the claims made of these declarations, and what the compiler has against them."""
    source, header = without_comments(text), without_comments(HEADER.read_text())
    bodies = dict(re.findall(r"^struct (\w+) \{(.*?)^\};", source, re.S | re.M))
    structures = {name: STRUCTURES.get(name, f"nvml{name}_t") for name in bodies.keys() - NOT_NVIDIAS}
    types = structures | {name: real for name, real in HANDLES.items() if f"struct {name}" in source}
    claims = [*constant_claims(source), *function_claims(source)]
    for name, real in structures.items():
        claims += structure_claims(name, real, bodies[name], header)
    namespace = re.search(r"namespace (\S+)", source)[1]
    program = [
        PRELUDE,
        source,
        f"namespace ours = {namespace};",
        *(f"template <> struct Theirs<ours::{name}> {{ using type = {real}; }};" for name, real in types.items()),
        *(f'static_assert({claim}, "{claim}");' for claim in claims),
    ]
    command = ["c++", "-std=c++20", "-fsyntax-only", "-w", f"-I{HEADER.parent}", f"-I{ROOT / 'src'}", "-xc++", "-"]
    return claims, subprocess.run(command, input="\n".join(program), capture_output=True, text=True).stderr


@pytest.mark.parametrize("file", [CLIENT, STAND_IN], ids=["client", "stand-in"])
def test_every_declaration_agrees_with_the_header(file):
    text = file.read_text()
    claims, errors = compare(text)
    assert errors == ""
    functions = set(re.findall(r'\bnvml[A-Z]\w+(?=[("])', without_comments(text)))
    assert functions and functions == set(re.findall(r"[&(]::(nvml\w+)", " ".join(claims)))


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("total, reserved, free, used", "total, free, reserved, used", "offsetof(ours::MemoryV2, free)"),
        ("unsigned gpu, memory", "float gpu, memory", "decltype(ours::Utilization::gpu)"),
        ("version_of<MemoryV2>(2)", "2", "ours::MemoryV2{}.version"),
        ("kGpuIsLost = 15", "kGpuIsLost = 17", "ours::kGpuIsLost"),
        ("unsigned long long*> energy", "unsigned*> energy", "nvmlDeviceGetTotalEnergyConsumption"),
        ('ComputeRunningProcesses_v3"', 'ComputeRunningProcesses_v9"', "RunningProcesses_v9"),
    ],
)
def test_a_wrong_declaration_is_caught(right, wrong, complaint):
    assert complaint in compare(CLIENT.read_text().replace(right, wrong))[1]
