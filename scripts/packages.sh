#!/usr/bin/env bash
# Installs the Debian packages of the named groups, if any is missing.
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config ccache tzdata libfmt-dev libsimdjson-dev nlohmann-json3-dev
    libtomlplusplus-dev libcsv-dev libavro-dev libjansson-dev liblzma-dev libzstd-dev liblz4-dev
    libsnappy-dev liblzf-dev libxxhash-dev zlib1g-dev libarchive-dev libicu-dev libpugixml-dev
    libeigen3-dev libnlopt-dev libnlopt-cxx-dev libboost1.81-dev libsqlitecpp-dev libsqlite3-dev
    libcurl4-openssl-dev libcli11-dev libhowardhinnant-date-dev libtbb-dev libgtest-dev libgmock-dev
    librapidcheck-dev libyaml-cpp-dev prometheus-cpp-dev libboost-url1.81-dev libsodium-dev
    libpq-dev libssl-dev openssl openssh-client python3"
  [python]="python3 python3-venv"
  [java]="openjdk-17-jre-headless"
  [jdk]="openjdk-17-jdk-headless"
  [maven]="maven"
  [torch]="libtorch-dev libopenblas0-serial"
  [node]="nodejs npm"
  [browser]="chromium"
  [sshd]="openssh-server"
  [postgres]="postgresql"
  [roots]="debootstrap"
  [namespaces]="iproute2 openssl procps libseccomp2"
  [lint]="clang-format-16 clang-tidy-16 shellcheck git"
  [fuzz]="clang-16 libclang-rt-16-dev"
  [package]="dpkg-dev file"
  [image]="mmdebstrap umoci"
)

wanted=()
for group in "$@"; do
  read -r -d '' -a names <<<"${groups[$group]}" || true
  wanted+=("${names[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. pacer needs the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for name in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
done
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}" >&2
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"

# Debian starts what it installs, and the tests need only the program.
if [[ " ${missing[*]} " == *" openssh-server "* && -d /run/systemd/system ]]; then
  "${as_root[@]}" systemctl disable --now ssh.service
fi
