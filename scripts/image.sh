#!/usr/bin/env bash
# Builds build/pacer-image.tar, an OCI archive: the least of this machine's Debian, from its own mirrors, and
# pacer's package. It needs no daemon, and no root where users may make namespaces.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh image
version=$(build/pacer --version | cut -d' ' -f2)
package=$PWD/build/pacer_${version}_$(dpkg --print-architecture).deb
user=10001
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

shopt -s nullglob
# shellcheck disable=SC2016 # mmdebstrap gives each hook the root as $1.
mmdebstrap --quiet --variant=essential --format=tar \
  --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount --include="$package" --include=tini \
  --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook="chroot \"\$1\" useradd --uid $user --create-home --home-dir /var/lib/pacer pacer" \
  --customize-hook='rm -rf "$1"/etc/apt/sources.list* "$1"/etc/hostname "$1"/etc/resolv.conf' \
  "" "$scratch/root.tar" /etc/apt/sources.lis[t] /etc/apt/sources.list.d/debian*

image=$scratch/layout:$version
umoci init --layout "$scratch/layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" "$scratch/root.tar"
umoci config --image "$image" --config.user "$user:$user" --config.workingdir /var/lib/pacer \
  --config.env PACER_HOME=/var/lib/pacer --config.env PATH=/usr/bin:/bin --config.exposedports 7227/tcp \
  --config.entrypoint tini --config.entrypoint -- --config.entrypoint pacer --config.cmd --help
umoci gc --layout "$scratch/layout"
tar -C "$scratch/layout" -cf build/pacer-image.tar .
echo "build/pacer-image.tar has pacer $version."
