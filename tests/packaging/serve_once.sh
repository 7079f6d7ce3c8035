# serve_once PORTS COMMAND...
# Runs in a bare root as process 1, and becomes the command. A child prints "ready" once the service is
# ready and listens on PORTS, and then stops it as a container runtime would.
# shellcheck shell=bash

is_ready() (
  for port in $1; do exec 3<>"/dev/tcp/127.0.0.1/$port" || exit; done
  exec 3<>/dev/tcp/127.0.0.1/7421 || exit
  printf 'GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
  timeout 5 head -n 1 <&3 | grep -q ' 200 '
) 2>/dev/null

{
  for _ in {1..300}; do
    if is_ready "$1"; then echo ready; break; fi
    sleep 0.1
  done
  kill -TERM 1
} &
exec "${@:2}"
