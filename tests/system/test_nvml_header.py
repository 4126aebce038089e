"""Our two sets of NVML declarations, the client's and the stand-in's, against NVIDIA's header.

Each structure, constant and function that they declare becomes a static_assert, so a new one is checked too. The
client takes its field ids, GPM ids and selectors from enumerations, so a bare number would not compile there.
"""

import re
import subprocess

import pytest
from harness import PEERS, ROOT

HEADER = PEERS / "nvml" / "nvml.h"
DEVICES = ROOT / "src" / "devices"
DECLARING = [DEVICES / "nvml_constants.h", DEVICES / "nvml_api.h"]
CLIENT = "".join(file.read_text() for file in DECLARING).replace('#include "devices/nvml_constants.h"', "")
STAND_IN = (ROOT / "sim" / "nvml" / "api.h").read_text()

pytestmark = pytest.mark.skipif(not HEADER.exists(), reason=f"{HEADER} is absent; scripts/test fetches it")

# The header's name for a structure, where it is not nvmlNAME_t.
STRUCTURES = {
    "MemoryV2": "nvmlMemory_v2_t",
    "Temperature": "nvmlTemperature_v1_t",
    "ProcessInfoV1": "nvmlProcessInfo_v1_t",
    "ProcessInfoV2": "nvmlProcessInfo_v2_t",
    "ProcessInfo": "nvmlProcessInfo_v2_t",
    "Bar1Memory": "nvmlBAR1Memory_t",
    "GpuFabricInfoV3": "nvmlGpuFabricInfo_v3_t",
    "UnrepairableMemoryStatusV1": "nvmlUnrepairableMemoryStatus_v1_t",
}
NOT_NVIDIAS = {"Api", "ProcessList"}
HANDLES = {
    "OpaqueDevice": "nvmlDevice_st",
    "Handle": "nvmlDevice_st",
    "OpaqueGpmSample": "nvmlGpmSample_st",
    "Counters": "nvmlGpmSample_st",
    "EventSet": "nvmlEventSet_st",
    "OpaqueEventSet": "nvmlEventSet_st",
}
# How the header's names for an enumeration's members begin, where that is not with the enumeration's name.
PREFIXES = {
    "Code": "Error",
    "Return": "Error",
    "FieldId": "FiDev",
    "GpmMetricId": "GpmMetric",
    "ClockType": "Clock",
}
FABRIC_FLAGS = ["DEGRADED_BW", "ROUTE_RECOVERY", "ROUTE_UNHEALTHY", "ACCESS_TIMEOUT_RECOVERY"]
# What must hold of each constant that the header does not have by the same name.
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
    "kFabricFlagWidth": " && +ours::kFabricFlagWidth ".join(
        f"== NVML_GPU_FABRIC_HEALTH_MASK_WIDTH_{flag}" for flag in FABRIC_FLAGS
    ),
    "kFabricFlagTrue": " && +ours::kFabricFlagTrue ".join(
        f"== NVML_GPU_FABRIC_HEALTH_MASK_{flag}_TRUE" for flag in FABRIC_FLAGS
    ),
    # The client takes the exponent from the lowest bits.
    "kNvlinkBerExpWidth": "== NVML_NVLINK_BER_EXP_WIDTH && NVML_NVLINK_BER_EXP_SHIFT == 0",
    # The client passes version 3 of the structure as version 2.
    "kGpuFabricInfoV2": "== nvmlGpuFabricInfo_v2"
    " && offsetof(nvmlGpuFabricInfo_v2_t, healthMask) == offsetof(nvmlGpuFabricInfo_v3_t, healthMask)",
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
    "GpuFabricInfoV3": "nvmlGpuFabricInfo_v3",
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
  } else if constexpr (std::is_enum_v<A> || std::is_enum_v<B> || std::is_array_v<A>) {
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
        if name != "GpmMetricsGet":
            yield f"sizeof(ours::{name}::{member}) == sizeof({real}::{theirs})"
    if "version =" in body:
        yield f"ours::{name}{{}}.version == {VERSIONS[name]}"


def spelling(name):
    return name.replace("_", "").lower()


def constants_in(source):
    """Gives each constant's qualified name and its enumeration's, if any."""
    enumeration = re.compile(r"\benum (class )?(\w*)[^{]*\{(.*?)\}", re.S)
    for scoped, group, body in enumeration.findall(source):
        for name in re.findall(r"(?:^|,)\s*(\w+)", body):
            yield f"{group}::{name}" if scoped else name, group
    for name in re.findall(r"\bconstexpr [\w: ]+ (\w+) ?[={]", enumeration.sub("", source)):
        yield name, ""


def constant_claims(source, header):
    real_names = {spelling(name): name for name in re.findall(r"\b(?:NVML_|nvml)\w+", header)}
    for name, group in constants_in(source):
        wanted = "nvml" + PREFIXES.get(group, group) + name.split("::")[-1][1:]
        real = real_names.get(spelling(wanted), wanted)
        ours = f"static_cast<long long>(ours::{name})" if group else f"+ours::{name}"
        yield f"{ours} {CONSTANTS.get(name, '== ' + real)}"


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
    claims = [*constant_claims(source, header), *function_claims(source)]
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


@pytest.mark.parametrize("text", [CLIENT, STAND_IN], ids=["client", "stand-in"])
def test_every_declaration_agrees_with_the_header(text):
    claims, errors = compare(text)
    assert errors == ""
    functions = set(re.findall(r'\bnvml[A-Z]\w+(?=[("])', without_comments(text)))
    assert functions and functions == set(re.findall(r"[&(]::(nvml\w+)", " ".join(claims)))
    assert set(re.findall(r"\bk[A-Z]\w+", without_comments(text))) <= set(re.findall(r"\w+", " ".join(claims)))
    structures = set(re.findall(r"\b(?:struct|union|class) (\w+)\s*\{", without_comments(text))) - NOT_NVIDIAS
    assert structures <= set(re.findall(r"sizeof\(ours::(\w+)\)", " ".join(claims)))


def test_the_client_declares_nothing_elsewhere():
    others = [file for file in DEVICES.glob("nvml*") if file not in DECLARING]
    # A symbol's name, a look-up, or a number that is made into an id.
    ways = r'"nvml[A-Z]|\.find\("|dlsym|(FieldId|GpmMetricId|ClockType|PcieUtil)\s*[>({]+\s*\d'
    assert others and [file.name for file in others if re.search(ways, file.read_text())] == []


def test_no_field_is_one_of_those_that_were_renumbered():
    ids = re.findall(r"= (\d+)", re.search(r"enum class FieldId.*?\}", CLIENT, re.S)[0])
    assert ids and [each for each in ids if 251 <= int(each) <= 273] == []


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("total, reserved, free, used", "total, free, reserved, used", "offsetof(ours::MemoryV2, free)"),
        ("unsigned gpu, memory", "float gpu, memory", "decltype(ours::Utilization::gpu)"),
        ("version_of<MemoryV2>(2)", "2", "ours::MemoryV2{}.version"),
        ("kGpuIsLost = 15", "kGpuIsLost = 17", "ours::kGpuIsLost"),
        ("unsigned long long*> energy", "unsigned*> energy", "nvmlDeviceGetTotalEnergyConsumption"),
        ('ComputeRunningProcesses_v3"', 'ComputeRunningProcesses_v9"', "RunningProcesses_v9"),
        ("kMemoryTemp = 82", "kMemoryTemp = 83", "ours::FieldId::kMemoryTemp"),
        ("kMemoryTemp = 82,", "kMemoryTemp = 82, kEccCurrent,", "ours::FieldId::kEccCurrent"),
        ("kFp16Util = 13", "kFp16Util = 13, kMadeUp = 14", "nvmlGpmMetricMadeUp"),
        ("product_name[128]", "product_name[126]", "ours::GridLicensableFeature::product_name"),
    ],
)
def test_a_wrong_declaration_is_caught(right, wrong, complaint):
    assert complaint in compare(CLIENT.replace(right, wrong))[1]
