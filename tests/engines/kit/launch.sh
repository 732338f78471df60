#!/usr/bin/env bash
# launch.sh URL SECONDS -- DRIVER...: run a driver in a throwaway home directory, with a deadline.
# The launchers that install.sh writes call this.
if [ "${3-}" != -- ] || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: ENGINE URL SECONDS   (a whole number of seconds)" >&2
  exit 2
fi
url=$1 seconds=$2
shift 3

home=$(mktemp -d) || exit
# An engine's helper processes can still be writing there for a moment after it has gone.
trap 'rm -rf "$home" 2> /dev/null || { sleep 1; rm -rf "$home"; }' EXIT
export HOME=$home TMPDIR=$home XDG_RUNTIME_DIR=$home XDG_CACHE_HOME=$home XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home
export LIBGL_ALWAYS_SOFTWARE=1 NO_AT_BRIDGE=1

# Drivers keep time themselves; this deadline is for one that hangs.
timeout -k 2 $((seconds + 20)) "$@" "$url" "$seconds" &
driver=$!
trap 'kill $driver; wait $driver; exit 143' INT TERM
wait $driver
