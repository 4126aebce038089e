# shellcheck shell=bash
# The distribution's packages, and how to install those that are lacking without harm to a working machine.

# `A|B`: either will do, and the first is installed if neither is. libcurl's flavours conflict with one another.
BUILD_PACKAGES=(
  g++ cmake ninja-build ccache tzdata python3
  'libcurl4-openssl-dev|libcurl4-gnutls-dev|libcurl4-nss-dev'
  libssl-dev nlohmann-json3-dev libyaml-cpp-dev libcsv-dev libcctz-dev libcli11-dev libfmt-dev libsqlite3-dev
  libpq-dev zlib1g-dev esbuild libcrypt-dev libncurses-dev libkainjow-mustache-dev libgtest-dev libgmock-dev
  libnghttp2-dev libprotobuf-dev protobuf-compiler
)
# shellcheck disable=SC2034  # These are for the scripts that source this file.
{
  TEST_PACKAGES=(
    python3-pytest python3-pip python3-venv git ca-certificates openssl sqlite3 patchelf iproute2 tmux chromium
    python3-aiosmtpd python3-jsonschema openapi-specification python3-grpcio python3-protobuf
    dpkg-dev pkgconf man-db bash-completion zsh fish debootstrap
  )
  LINT_PACKAGES=(clang-format-19 clang-tidy-19 shellcheck python3-venv git)
  # llvm has the program that names the functions in a sanitizer's report.
  SANITIZE_PACKAGES=(clang-19 libclang-rt-19-dev lld-19 llvm-19)
  SERVER_PACKAGES=(slurmctld slurmd slurm-client slurmdbd munge mariadb-server containerd runc busybox-static)
}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() {
  say "$@"
  exit 1
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

can_be_root() { [[ $(id -u) == 0 ]] || command -v sudo >/dev/null; }

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# Those that are installed, of these names or patterns.
installed() {
  { dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true; } | sed -n 's/^installed //p'
}

lacking() {
  local entry choices
  for entry in "$@"; do
    IFS='|' read -ra choices <<<"$entry"
    [[ -n $(installed "${choices[@]}") ]] || echo "${choices[0]}"
  done
}

# Left to itself, Ubuntu's needrestart restarts services after any installation.
apt_as_root() {
  as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get -q -o DPkg::Lock::Timeout=300 "$@" </dev/null >&2
}

# Once a run. One broken source of somebody else's must not stop us.
refresh_lists() {
  [[ -z ${lists_are_fresh-} ]] || return 0
  lists_are_fresh=yes
  if can_be_root; then apt_as_root update || say "apt-get update failed: going on with the lists at hand"; fi
}

install_packages() {
  if ! has_apt; then
    say "this is not Debian or Ubuntu: going on in the hope that it has the likes of $*"
    return
  fi
  local wanted
  mapfile -t wanted < <(lacking "$@")
  ((${#wanted[@]} > 0)) || return 0
  can_be_root || die "packages are lacking, and there is no sudo. As root, run: apt-get install ${wanted[*]}"
  say "installing ${wanted[*]}"
  refresh_lists
  apt_as_root install -y --no-remove --no-install-recommends -o Dpkg::Options::=--force-confold "${wanted[@]}" ||
    die "the installation failed, as told above. As root, run: apt-get install ${wanted[*]}"
}

# install_servers POLICY_FILE PACKAGE...: Debian starts a server as it installs it, unless that file forbids it.
# A machine's own policy is left to decide.
install_servers() (
  policy=$1
  shift
  if has_apt && can_be_root && [[ -n $(lacking "$@") && ! -e $policy ]]; then
    trap 'as_root rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
    as_root chmod 755 "$policy"
  fi
  install_packages "$@"
)

# unpack_package NAME FOLDER: installs nothing, and runs none of the package's scripts. FOLDER appears whole or not.
unpack_package() {
  local name=$1 folder=$2 draft=$2.draft status=0
  has_apt && rm -rf "$draft" && mkdir -p "$draft" || return
  say "unpacking $name into $folder"
  # The lists may be absent, or name a version that is gone.
  { download_package "$name" "$draft" 2>/dev/null || { refresh_lists && download_package "$name" "$draft"; }; } &&
    dpkg -x "$draft"/*.deb "$draft/root" && mv "$draft/root" "$folder" || status=$?
  rm -rf "$draft"
  return "$status"
}

download_package() (
  cd "$2" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1" </dev/null >&2
)

# The 81 of Boost 1.81; nothing if none is installed. Its versions conflict, so there is at most one.
installed_boost() { installed 'libboost1.*-dev' | sed -n 's/^libboost1\.\([0-9]*\)-dev$/\1/p'; }

# install_build_packages BOOST_FOLDER [PACKAGE...]: Debian 12's usual Boost is 1.74, which is too old, and installing
# its 1.81 would remove that. So where an old one is installed, the headers of 1.81 go into BOOST_FOLDER.
install_build_packages() {
  local folder=$1 boost
  shift
  boost=$(installed_boost)
  if [[ -z $boost ]]; then
    set -- "$@" "$(boost_package)"
  elif ((boost < 81)) && [[ ! -d $folder ]]; then
    unpack_package libboost1.81-dev "$folder" || die "Boost 1.$boost is too old, and 1.81 could not be fetched"
  fi
  install_packages "${BUILD_PACKAGES[@]}" "$@"
}

# Elsewhere the usual one is new enough, and any other would block it for the machine's other software.
boost_package() {
  if dpkg-query -W -f '${Version}' base-files 2>/dev/null | grep -q '^12[.+]'; then
    echo libboost1.81-dev
  else
    echo libboost-dev
  fi
}
