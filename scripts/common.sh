# shellcheck shell=bash
# Set-up that the scripts share. It leaves standard input and output alone, and exits with 2 when
# it fails, since 1 is gtc's "no".

set -euo pipefail

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

build_packages=(g++ cmake ninja-build pkg-config antlr4 libantlr4-runtime-dev uuid-dev llvm-19-dev
  zlib1g-dev libgraphviz-dev graphviz fonts-dejavu-core libcli11-dev libsimdjson-dev libre2-dev
  libhowardhinnant-date-dev libz3-dev libsqlite3-dev libpugixml-dev libnats-dev
  libexpat1-dev libzstd-dev libtomlplusplus-dev patchelf)
test_packages=(catch2 librapidcheck-dev clang-19 python3)
sanitizer_packages=(libclang-rt-19-dev)
# shellcheck disable=SC2034 # scripts/lint and .ci/run read it
lint_packages=(git clang-format-19 clang-tidy-19 libclang-19-dev shellcheck flake8 mypy
  python3-pytest)

say() { printf '%s\n' "$@" >&2; }

die() {
  say "$@"
  exit 2
}

# uses_conda: whether an active conda environment, made from environment.yml, stands in for apt.
uses_conda() { [[ -n ${CONDA_PREFIX:-} ]] && ! command -v apt-get >/dev/null; }

# Otherwise CMake would prefer the system's libraries to those of the environment.
! uses_conda || export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$CONDA_PREFIX

uses_apt() { [[ -z ${GTC_SKIP_PACKAGES:-} ]] && ! uses_conda; }

# install_packages PACKAGE...: installs those Debian packages that are missing.
install_packages() {
  uses_apt || return 0
  local by_hand="Use environment.yml, or install their equivalents and set GTC_SKIP_PACKAGES=1."
  by_hand+=" See docs/guides/install.md."
  command -v apt-get >/dev/null || die "There is no apt to install these packages: $*" "$by_hand"

  local present package missing=()
  present=$(dpkg-query -W -f '<${Package} ${db:Status-Status}>' "$@" 2>/dev/null) || true
  for package; do
    [[ $present == *"<$package installed>"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  say "Installing missing Debian packages: ${missing[*]}"
  # One unreachable source fails the update, although the packages may come from another.
  "${apt[@]}" update </dev/null >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2 ||
    die "These packages could not be installed: ${missing[*]}" "$by_hand"
}

# install_mosquitto: Debian's package would start a broker, now and at each boot, but the tests start
# their own. A policy-rc.d is how a system forbids that. One that is there already is left alone.
install_mosquitto() (
  uses_apt && [[ ! -x /usr/sbin/mosquitto ]] || return 0
  local policy=/usr/sbin/policy-rc.d as_root=()
  ((EUID == 0)) || as_root=(sudo)
  if [[ ! -e $policy ]] && command -v apt-get >/dev/null; then
    trap '"${as_root[@]}" rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin "$policy"
  fi
  install_packages mosquitto
  "${as_root[@]}" /usr/sbin/update-rc.d mosquitto disable >&2 ||
    die "The service mosquitto could not be disabled."
)

# install_node_packages: makes node_modules/ what package-lock.json says, unless it is so already.
install_node_packages() {
  [[ -z ${GTC_SKIP_PACKAGES:-} ]] || return 0
  local installed=$root/node_modules/.installed-lock.json
  ! cmp -s "$root/package-lock.json" "$installed" || return 0
  # Debian's npm conflicts with other builds of Node.js, which bring their own.
  command -v npm >/dev/null || install_packages nodejs npm
  say "Installing the npm packages of package.json"
  npm ci --prefix "$root" --include=dev --ignore-scripts --no-audit --no-fund </dev/null >&2 ||
    die "The npm packages could not be installed."
  cp "$root/package-lock.json" "$installed"
}

# install_page_tools: what the tests of the web pages and the sequence charts need.
install_page_tools() {
  install_packages chromium chromium-driver plantuml
  install_node_packages
}

# install_test_tools: the programs that the tests run, and that building them does not need.
# Those of the pages are apart, since the sanitizer build has no use for a browser.
install_test_tools() {
  install_packages git make spin nats-server openssl gcc-arm-none-eabi \
    libstdc++-arm-none-eabi-dev libnewlib-dev mosquitto-clients tshark \
    default-jdk-headless python3-venv python3-pytest zsh groff-base
  install_mosquitto
}

# run_logged DIR COMMAND...: runs a step in a build directory, one at a time so that gtc can be at
# both ends of a pipe. It shows only the lines that report work, or the whole log on failure.
run_logged() {
  local dir=$1 log=$1/last-step.log
  shift
  mkdir -p "$dir" || exit 2
  {
    if command -v flock >/dev/null; then flock 9; fi
    "$@" </dev/null 2>&1 9>&- | tee "$log" |
      { grep --line-buffered -E '^\[.*\] (Building|Generating|Linking) ' >&2 || true; } ||
      die "$(<"$log")" "Failed: $*"
  } 9>"$dir/.lock"
}

is_configured() { [[ -f $1/build.ninja || -f $1/Makefile ]]; }

# configure DIR NAME=VALUE...: makes DIR a build directory with these cache entries, keeping the
# others. It does nothing if that is so already.
configure() {
  local dir=$1 setting changes=()
  shift
  is_configured "$dir" || changes=(-G Ninja)
  for setting; do
    grep -qsx "${setting%%=*}:[A-Z]*=${setting#*=}" "$dir/CMakeCache.txt" || changes+=("-D$setting")
  done
  ((${#changes[@]})) || return 0
  say "Configuring $dir"
  run_logged "$dir" cmake -S "$root" -B "$dir" "${changes[@]}"
}

# with_huge_pages COMMAND...: has malloc ask for huge pages, with which clang works faster.
with_huge_pages() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

# build DIR [TARGET...]
build() { run_logged "$1" with_huge_pages cmake --build "$1" --target "${2:-all}" "${@:3}"; }

# build_gtc: brings build/bin/gtc up to date, and the library, which `cmake --install` needs too.
# Tests stay on if they are on.
build_gtc() {
  install_packages "${build_packages[@]}"
  is_configured "$root/build" || configure "$root/build" GTC_BUILD_TESTS=OFF
  build "$root/build" gtc gtc_library
}

# configure_tests DIR NAME=VALUE...: like configure, with the tests on and their packages installed.
configure_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  configure "$@" GTC_BUILD_TESTS=ON
}

# configure_sanitizers [GTC_FUZZ=ON]: makes build-sanitize/, with clang, which compiles our sources
# faster than g++.
# shellcheck disable=SC2120 # only scripts/fuzz passes an argument
configure_sanitizers() {
  local dir=$root/build-sanitize
  install_packages "${sanitizer_packages[@]}"
  CC=clang-19 CXX=clang++-19 configure_tests "$dir" GTC_SANITIZE=ON "${1:-GTC_FUZZ=OFF}"
}

cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }
