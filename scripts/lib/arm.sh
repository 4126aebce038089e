# shellcheck shell=bash
# Cross-compiling for 64-bit Arm, without adding an architecture to this machine's packages.

ARM_LIBRARIES=$BUILD/arm-libraries

# apt keeps the Arm lists apart from the machine's own. The folder appears whole or not at all.
fetch_arm_libraries() {
  [[ ! -d $ARM_LIBRARIES ]] || return 0
  local draft=$ARM_LIBRARIES.draft runtime package
  local options=(
    -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State::Lists="$draft/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$draft"
  )
  say "unpacking Arm's yaml-cpp and GoogleTest into $ARM_LIBRARIES"
  rm -rf "$draft" && mkdir -p "$draft/lists/partial"
  apt-get "${options[@]}" update </dev/null >&2 || say "apt-get update failed: going on with the lists at hand"
  runtime=$(apt-cache "${options[@]}" depends libyaml-cpp-dev | grep -o 'libyaml-cpp[0-9][0-9.]*$' | head -n 1)
  (cd "$draft" && apt-get "${options[@]}" download libyaml-cpp-dev "$runtime" libgtest-dev libgmock-dev </dev/null >&2)
  for package in "$draft"/*.deb; do dpkg -x "$package" "$draft/root"; done
  mv "$draft/root" "$ARM_LIBRARIES"
  rm -rf "$draft"
}

# The unit tests that qemu-user cannot run. They look at real processes, and would see the emulator.
NOT_EMULATED=(
  # Its own CPU time is counted with the program's, and it has no subreapers.
  'CensusCpu.*' MonitorChild.EndsWhenItsHostIsKilledThoughAForkLivesOn
  # It turns vfork into fork, so posix_spawn cannot tell that a program is missing.
  Subprocess.AFailureNamesItsCause MonitorChild.AFailureToStartIsOneLine
  # It passes on neither a limit on the address space nor MAP_POPULATE.
  Census.DescribesTheProcessAndChangesNothingOfIt CensusMemory.OfASleeperIsRefreshedInRotationAndAtAMark
)

run_arm_tests() { GTEST_FILTER=-$(IFS=: && echo "${NOT_EMULATED[*]}") run_unit_tests "$BUILD/arm"; }
