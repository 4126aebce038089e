# shellcheck shell=bash
# Other people's programs and headers that the tests compare us with, unpacked under build/peers and never installed.

PEERS=$BUILD/peers
NVML_PACKAGE=nvidia-nvml-dev==13.5.79

fetch_prometheus() {
  [[ -d $PEERS/prometheus ]] || unpack_package prometheus "$PEERS/prometheus" || return
  # After Debian 12, promtool has a package of its own.
  [[ -e $PEERS/prometheus/usr/bin/promtool || -d $PEERS/promtool ]] || unpack_package promtool "$PEERS/promtool"
}

# Its licence keeps it out of the repository.
fetch_nvml_header() {
  [[ ! -e $PEERS/nvml/nvml.h ]] || return 0
  local draft=$PEERS/nvml.draft status=0
  say "unpacking $NVML_PACKAGE into $PEERS/nvml"
  rm -rf "$draft" && mkdir -p "$draft" "$PEERS/nvml" &&
    "$PYTHON" -m pip download --quiet --no-input --no-deps --only-binary :all: --retries 1 --dest "$draft" \
      "$NVML_PACKAGE" >&2 &&
    "$PYTHON" -m zipfile --extract "$draft"/*.whl "$draft" &&
    mv "$(find "$draft" -name nvml.h)" "$PEERS/nvml/nvml.h" || status=$?
  rm -rf "$draft"
  return "$status"
}

go_without() {
  [[ -z ${CI-} ]] || die "cannot fetch $1, and in CI its tests may not skip"
  say "cannot fetch $1: its tests will skip"
}

fetch_peers() {
  fetch_prometheus || go_without Prometheus
  fetch_nvml_header || go_without "the NVML header"
}
