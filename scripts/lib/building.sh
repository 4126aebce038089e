# shellcheck shell=bash
# What every script begins with. It leaves the caller's folder as it is, and standard output to the caller.
set -euo pipefail

ROOT=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$ROOT/build
BOOST=$BUILD/boost
# The distribution's own, which has its pytest. The first on PATH may be another.
# shellcheck disable=SC2034
PYTHON=/usr/bin/python3

# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"

# In KiB. A container's limit is not in /proc/meminfo.
free_memory() {
  local free file limit
  free=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo)
  for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    limit=$(cat "$file" 2>/dev/null) || continue
    if [[ $limit != max ]] && ((limit / 1024 < free)); then free=$((limit / 1024)); fi
  done
  echo "$free"
}

# jobs_for CORES KIB: the largest files take a compiler about 1 GiB.
jobs_for() {
  local fit=$(($2 / 1024 / 1024))
  echo $((fit < 1 ? 1 : fit < $1 ? fit : $1))
}

JOBS=${CMAKE_BUILD_PARALLEL_LEVEL:-$(jobs_for "$(nproc)" "$(free_memory)")}

# configure PRESET [CMAKE_OPTION...]
configure() {
  local preset=$1
  shift
  CMAKE_PREFIX_PATH=$BOOST/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH} \
    cmake -S "$ROOT" --preset "$preset" --log-level=WARNING "$@" >&2
}

# compile FOLDER TARGET...
compile() { cmake --build "$1" --parallel "$JOBS" --target "${@:2}" >&2; }

# run_unit_tests FOLDER [CTEST_OPTION...]
run_unit_tests() { ctest --test-dir "$@" --parallel "$JOBS" --timeout 1500 --no-tests=error --output-on-failure; }
