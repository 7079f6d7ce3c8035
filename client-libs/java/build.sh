#!/usr/bin/env bash
# Compiles the stubs and the example into FOLDER against Debian's jars, and prints the class path.
set -euo pipefail
out=$(realpath -m "${1:?usage: build.sh FOLDER}")
cd "$(dirname "${BASH_SOURCE[0]}")"

JARS=(
  error-prone-annotations geronimo-annotation-1.3-spec guava
  grpc-{api,context,core,netty,protobuf,protobuf-lite,stub}
  netty-{buffer,codec,codec-http,codec-http2,common,handler,handler-proxy,resolver,transport}
  netty-tcnative perfmark-api protobuf
)
CLASSPATH=$out$(printf ':/usr/share/java/%s.jar' "${JARS[@]}")
export CLASSPATH

mkdir -p "$out"
protoc -I proto --plugin=protoc-gen-grpc="$(command -v grpc_java_plugin)" \
  --java_out="$out" --grpc_out="$out" proto/pagewarden/v1/*.proto
# The optimising compiler costs more than it saves in a run this short.
javac=(javac -J-XX:TieredStopAtLevel=1 -proc:none -d "$out")
"${javac[@]}" -nowarn "$out"/pagewarden/v1/*.java
# Debian's manifests name optional jars that may not be installed.
"${javac[@]}" -Xlint:all,-path -Werror Example.java
echo "$CLASSPATH"
