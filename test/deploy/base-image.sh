#!/bin/sh
# Makes a stand-in for node:24-slim with no image registry: minimal Debian, and conda-forge's Node in /usr/local.
# Usage: base-image.sh IMAGE
set -eu

container=$(buildah from scratch)
root=$(mktemp -d)
trap 'buildah rm "$container" >/dev/null; rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

debootstrap --variant=minbase bookworm "$root"
micromamba create --yes --quiet --prefix "$root/node" --relocate-prefix /usr/local --always-copy \
  --override-channels --channel conda-forge nodejs=24
rm -r "$root/usr/local"
mv "$root/node" "$root/usr/local"
chroot "$root" useradd --uid 1000 --create-home node
cd "$root"
rm -rf var/cache/apt/archives/*.deb var/lib/apt/lists/* usr/share/doc usr/share/locale usr/share/man usr/share/info dev/*

# The build reaches the npm registry through whatever this machine trusts.
mkdir -p usr/local/share/ca-certificates
cp /etc/ssl/certs/ca-certificates.crt usr/local/share/ca-certificates/host.crt

buildah add --quiet "$container" "$root" /
buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
  --env NODE_EXTRA_CA_CERTS=/usr/local/share/ca-certificates/host.crt "$container"
buildah commit --quiet "$container" "$1"
