# shellcheck shell=bash
# The virtual environment in which the Python package is tested and all Python is checked.

VENV=$BUILD/venv
REQUIREMENTS=$ROOT/tests/python/requirements.txt
# Python would otherwise set LC_CTYPE for the compiler, and ccache keeps objects by locale.
export PYTHONCOERCECLOCALE=0

make_venv() {
  ! cmp -s "$REQUIREMENTS" "$VENV/requirements.txt" || return 0
  say "installing tests/python/requirements.txt into $VENV"
  "$PYTHON" -m venv --clear "$VENV"
  "$VENV/bin/pip" install --quiet --no-input --requirement "$REQUIREMENTS" >&2
  cp "$REQUIREMENTS" "$VENV/requirements.txt"
}

# Makes the sdist, and from that the wheel, both in build/dist. With the compiler, the flags and the relative paths of
# the main build, ccache has every object already.
install_wheel() {
  local log=$BUILD/wheel.log cache=$BUILD/CMakeCache.txt
  say "building the wheel"
  rm -rf "$BUILD/dist"
  CXX=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' "$cache") CMAKE_ARGS=-D$(grep '^GAUGER_WERROR:' "$cache") \
  CMAKE_BUILD_PARALLEL_LEVEL=$JOBS SKBUILD_BUILD_DIR=build \
    "$VENV/bin/pyproject-build" --no-isolation --outdir "$BUILD/dist" "$ROOT" &>"$log" ||
    die "the wheel does not build: $(tail -n 30 "$log")"
  "$VENV/bin/pip" install --quiet --no-input --no-deps --force-reinstall "$BUILD"/dist/*.whl >&2
}
