"""Each row of docs/limits.md has a test: in the files beside this one, or named here."""

import re

import pytest
import test_limits_commands  # noqa: F401
import test_limits_files  # noqa: F401
import test_limits_servers  # noqa: F401
from harness import ROOT
from limits_rig import TABLE, TESTED, limit_of

SLOW, PYTHON = "release/test_limits_of_size.py", "python/test_limits.py"

# These take their values from the table too, but need minutes and gigabytes, or the Python package.
IN_OTHER_SUITES = [
    ("Reports", "Rows or findings, before", SLOW, "test_rows"),
    ("Imports", "Runs", SLOW, "test_the_runs_of_an_import"),
    ("Prometheus", "Quarter-hours", SLOW, "test_the_quarter_hours_of_a_history"),
    ("Replay", "Pods in all", SLOW, "test_the_pods_of_a_replay"),
    ("Replay", "Runs", SLOW, "test_the_runs_of_a_replay"),
    ("Kubernetes", "An answer of the API", SLOW, "test_an_endless_list"),
    ("Samples file", "The file", PYTHON, "test_a_samples_file"),
    ("Samples file", "A line", PYTHON, "test_a_line_of_samples"),
    ("Samples file", "Nodes", PYTHON, "test_the_nodes_of_a_profile"),
    ("Samples file", "Columns", PYTHON, "test_the_parts_of_a_node"),
    ("Notebook", "A file that", PYTHON, "test_a_file_that_is_loaded"),
    ("Notebook", "A session's manifest", PYTHON, "test_a_manifest"),
    ("Notebook", "What a session's zip", PYTHON, "test_a_zip"),
]

# The running program would reach these only after a long wait, or with a real peer. Each has the test that passes it,
# or passes a smaller one that it sets, and the folder and the name of the constant that must equal the table's value.
FROM_WITHIN = [
    ("HTTP", "The time for", "unit/http", "ClosesConnectionsThatStall", "src/http", "kMaxIdleTime"),
    ("HTTP", "Reports, cards", "unit/http", "SlowRequestsHoldUpNoQuickOne", "src/http", "kMaxSlowWaiting"),
    ("HTTP", "A request's time", "unit/ledger", "ADeadlineEndsAWait", "src/api", "kLongestQuery"),
    ("Hub", "Other reads", "unit/http", "SlowRequestsHoldUpNoQuickOne", "src/hub", '"look-ups", 2'),
    ("Hub", "Events, and ended", "unit/ledger", "AHubKeepsOnlyTheNewest", "src/ledger", "kMostClusterRecords"),
    ("Agent", "Events that a listener", "unit/engine", "OneWhoFallsBehindIsTold", "src/model", "kMostRecords"),
    ("Agent", "Events, and ended", "unit/ledger", "OnlyTheNewestEventsAreKept", "src/model", "kMostRecords"),
    ("Agent", "XIDs", "unit/devices", "WhatIsPastTheQueuesLimitIsCounted", "src/devices", "kLimit"),
    ("Agent", "Owners", "unit/agent", "ChurnIsBounded", "src/agent", "kMostDeparted"),
    ("Agent", "Events that wait", "unit/agent", "TheQueueAndTheNotesAreBounded", "src/agent", "kMostWaiting"),
    ("Agent", "Files that", "unit/owners", "NamesTheLineOfABadGresConf", "src/owners", "kMostFiles"),
    ("Kubernetes", "An event", "unit/kube", "AListMakesUpForAnEvent", "src/kube", "kMaxEventBytes"),
    ("Kubernetes", "Steps", "unit/kube", "AreFollowedOnlySoFar", "src/kube", "kMaxControllerSteps"),
    ("Kubernetes", "An answer of the kub", "unit/kubelet", "AFailureIsNeverAnEmpty", "src/kubelet", "kMostAnswerBytes"),
    ("Kubernetes", "A container's", "unit/owners", "AnAnnotationThatDoesNotFit", "src/owners", "kMostAsked"),
    ("Kubernetes", "Nesting in Koord", "unit/owners", "AnAnnotationThatDoesNotFit", "src/owners", "kDeepestAnnotation"),
    ("Scheduler", "A pod's request", "unit/gang", "OneThatCannotBeReadFillsItsNode", "src/gang", "kMostOfAResource"),
    ("Device plugin", "A gRPC request", "system", "test_bad_calls_get_a_status", "src/kubelet", "kMostRequestBytes"),
    ("Exporter", "Labels", "unit/compat", "APodsOwnAreBounded", "src/compat", "kMostPodLabels"),
    ("Profiler", "A node's rows", "unit/profile", "MergingKeepsTotals", "src/sampler", "kMostBytesOfNode"),
    ("Profiler", "Notes", "unit/profile", "NotesAreKeptOnceAndBounded", "src/profile", "kMostNotes"),
    ("Profiler", "Spans", "python", "test_a_decorated_function_has_a_span", "python", "MOST_SPANS"),
    ("Notebook", "Cells", "python", "test_history_is_bounded", "python", "MAX_CELLS"),
    ("Notebook", "Characters in", "python", "test_text_and_runs_are_bounded", "python", "MAX_HISTORY_CHARACTERS"),
    ("Notebook", "Characters of one", "python", "test_text_and_runs_are_bounded", "python", "MAX_CELL_CHARACTERS"),
    ("Notebook", "Runs", "python", "test_text_and_runs_are_bounded", "python", "MAX_RUNS"),
    ("Notebook", "Live plots", "python", "test_live_plots_are_bounded", "python", "MAX_LIVE_PLOTS"),
    ("Notebook", "Characters of a script", "python", "test_a_script_is_bounded", "python", "MAX_SCRIPT_CHARACTERS"),
]


def sources_in(place):
    files = [place] if place.is_file() else place.rglob("*")
    return "".join(file.read_text() for file in files if file.suffix in (".cpp", ".h", ".py"))


def has_test(place, start):
    return re.search(rf"^ *(def |TEST\w*\(\w+, ){start}", sources_in(ROOT / "tests" / place), re.MULTILINE)


def value_of(folder, name):
    """Of a constant such as `std::size_t{16} << 20`. A time is in milliseconds."""
    (written,) = re.findall(rf"(?<!\w){name}(?: =|,) ([\w:{{]*\d[^;\n]*)", sources_in(ROOT / folder))
    number, shift = re.fullmatch(r"(?:[\w:]+\{)?([\d'_]+)\}?(?: << (\d+))?,?", written).groups()
    scale = 1000 if "seconds" in written else 60_000 if "minutes" in written else 1
    return (int(number.replace("'", "")) << int(shift or 0)) * scale


def test_each_row_has_a_test():
    named = {limit_of(subject, start) for subject, start, *_ in IN_OTHER_SUITES + FROM_WITHIN}
    assert [str(limit) for limit in TABLE if limit not in TESTED | named] == []


@pytest.mark.parametrize(("subject", "start", "file", "test"), IN_OTHER_SUITES)
def test_another_suite_has_the_test(subject, start, file, test):
    assert has_test(file, test)
    assert f'limit_of("{subject}", "{start}")' in sources_in(ROOT / "tests" / file)


@pytest.mark.parametrize(("subject", "start", "suite", "test", "folder", "constant"), FROM_WITHIN)
def test_the_code_has_the_tables_value_and_a_test(subject, start, suite, test, folder, constant):
    assert has_test(suite, test)
    assert value_of(folder, constant) == limit_of(subject, start).most
