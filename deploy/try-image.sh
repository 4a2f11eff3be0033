#!/usr/bin/env bash
# Builds the image with docker, podman or buildah, runs it read-only as its own user, and posts an example to it.
# Any arguments go to the build.
set -euo pipefail
cd "$(dirname "$0")/.."
image=linecheck:trial
port=${PORT:-8642}

if docker info >/dev/null 2>&1; then engine=docker
elif command -v podman >/dev/null; then engine=podman
elif command -v buildah >/dev/null && command -v bwrap >/dev/null; then engine=buildah
else
  echo "This needs docker, podman, or buildah with bubblewrap." >&2
  exit 1
fi

if [[ $engine == buildah ]]; then
  # Only Docker's format keeps a HEALTHCHECK.
  buildah build --isolation chroot --format docker --tag "$image" "$@" .
  container=$(buildah from --pull-never "$image")
  trap 'kill $(jobs -p) 2>/dev/null; wait; buildah rm "$container" >/dev/null' EXIT
  setting() { buildah inspect --type image --format "{{range .Docker.Config.$1}}{{println .}}{{end}}" "$image" | grep .; }
  mapfile -t variables < <(setting Env)
  mapfile -t command < <(setting Cmd)
  user=$(buildah inspect --type image --format '{{.Docker.Config.User}}' "$image")
  # buildah cannot run an image read-only, so bubblewrap does.
  bwrap --ro-bind "$(buildah mount "$container")" / --dev /dev --ro-bind /proc /proc --tmpfs /tmp --chdir / \
    --die-with-parent --unshare-user --uid "${user%:*}" --gid "${user#*:}" \
    env -i "${variables[@]}" LINECHECK_HOST=127.0.0.1 LINECHECK_PORT="$port" "${command[@]}" &
else
  format=()
  [[ $engine == podman ]] && format=(--format docker)
  $engine build "${format[@]}" --tag "$image" "$@" .
  container=$($engine run --detach --read-only --tmpfs /tmp --cap-drop ALL --publish "127.0.0.1:$port:8000" "$image")
  trap '$engine rm --force "$container" >/dev/null' EXIT
fi

url=http://127.0.0.1:$port
curl -fs --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors "$url/readyz" >/dev/null
answer=$(curl -fsS --noproxy '*' "$url/v1/examples/curved" | curl -fsS --noproxy '*' "$url/v1/diagnose" --data-binary @-)
grep -q '"primary_issue":"linearity"' <<<"$answer"
echo "The image was built by $engine, ran read-only, and found the curve in its example."
