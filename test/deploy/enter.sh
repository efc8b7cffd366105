#!/bin/sh
# Runs a command as an engine would: on a read-only root, with volumes, as the given user. Call it in new mount
# and PID namespaces, so that the command becomes process 1.
# Usage: enter.sh ROOT USER WORKDIR [SOURCE TARGET ro|rw]... -- COMMAND...
set -eu
root=$1 user=$2 workdir=$3
shift 3

mount --bind "$root" "$root"
mkdir -p "$root/proc" "$root/dev"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
while [ "$1" != -- ]; do
  if [ -d "$1" ]; then mkdir -p "$root$2"; elif [ ! -e "$root$2" ]; then install -D /dev/null "$root$2"; fi
  mount --bind -o "$3" "$1" "$root$2"
  shift 3
done
shift
mount -o remount,bind,ro "$root"

exec chroot "$root" setpriv --reuid "${user%:*}" --regid "${user#*:}" --clear-groups \
  --bounding-set -all --no-new-privs --pdeathsig KILL env --chdir "$workdir" "$@"
