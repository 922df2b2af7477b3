#!/usr/bin/env bash
# Puts the pinned programs of a one-node Kubernetes at build/tools/kubernetes. It starts nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

from_conda=(kubernetes-server=1.34.3 kubernetes-client=1.34.3 coredns=1.8.4 kubernetes-helm=4.2.0)
# Debian 12's releases. It keeps only the latest build of each.
from_debian=('containerd=1.6.20*' 'runc=1.1.5*' 'containernetworking-plugins=1.1.1*' 'etcd-server=3.4.23*'
  'tini=0.19.0*' 'busybox-static=1:1.35.0*' 'prometheus=2.42.0*')
key=$(printf '%s\n' "${from_conda[@]}" "${from_debian[@]}" | sha256sum | cut -c1-12)
home=${XDG_CACHE_HOME:-$HOME/.cache}/pacer/kubernetes-$key

tests/kubernetes/cluster.sh check
scripts/packages.sh namespaces jdk

if [[ ! -f $home/.complete ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Kubernetes comes from conda-forge, and micromamba is not on the PATH. Debian 12 has no package of it." >&2
    echo "  fix: install it as mamba.readthedocs.io says; it is one file" >&2
    exit 1
  fi
  echo "Fetching Kubernetes" >&2
  rm -rf "$home"
  mkdir -p "$home/debs"
  micromamba create --quiet --yes --prefix "$home/conda" --override-channels --channel conda-forge "${from_conda[@]}" >&2
  apt-get update -qq
  # Unpacked and not installed, so that no service is registered or started.
  (cd "$home/debs" && apt-get download -qq -o APT::Sandbox::User=root "${from_debian[@]}")
  for package in "$home"/debs/*.deb; do dpkg -x "$package" "$home/debian"; done
  rm -r "$home/debs"
  touch "$home/.complete"
fi

mkdir -p build/tools
ln -sfn "$home" build/tools/kubernetes
