# shellcheck shell=bash
# Other people's programs and headers that the tests compare us with, unpacked under build/peers and never installed.

PEERS=$BUILD/peers
NVML_PACKAGE=nvidia-nvml-dev==13.5.79
KUBERNETES_PACKAGES=(kubernetes-{server,node,client}'=1.34.3' 'etcd=3.4.16' 'kubernetes-helm=4.2.0')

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

fetch_alertmanager() { [[ -d $PEERS/alertmanager ]] || unpack_package prometheus-alertmanager "$PEERS/alertmanager"; }

# An installed one will do. The distribution's packages have its version in their names.
fetch_postgresql() {
  local version
  ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || return 0
  [[ ! -d $PEERS/postgresql || ! -d $PEERS/postgresql-client ]] || return 0
  has_apt && refresh_lists || return
  version=$(apt-cache depends postgresql | sed -n 's/^ *Depends: postgresql-\([0-9]*\)$/\1/p')
  [[ -d $PEERS/postgresql ]] || unpack_package "postgresql-$version" "$PEERS/postgresql" || return
  unpack_package "postgresql-client-$version" "$PEERS/postgresql-client"
}

# Debian has no API server or kubelet. micromamba writes the folder's name into its files, so a mark says it is whole.
fetch_kubernetes() {
  local folder=$PEERS/kubernetes
  [[ $(cat "$folder/packages" 2>/dev/null) != "${KUBERNETES_PACKAGES[*]}" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "Kubernetes comes from conda-forge, which needs micromamba on PATH"
    return 1
  fi
  say "unpacking ${KUBERNETES_PACKAGES[*]} into $folder"
  rm -rf "$folder" &&
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
      "${KUBERNETES_PACKAGES[@]}" </dev/null >&2 &&
    echo "${KUBERNETES_PACKAGES[*]}" >"$folder/packages"
}

# Those that a hub stores in and sends to, and that an agent asks about pods.
fetch_cluster_peers() {
  fetch_postgresql || go_without PostgreSQL
  fetch_alertmanager || go_without Alertmanager
  fetch_kubernetes || go_without Kubernetes
}
