#!/usr/bin/env bash
# Regenerates, lints or tests the TypeScript client. The tests need the service's binary in
# PAGEWARDEN.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath "$PAGEWARDEN")
cd "$(dirname "${BASH_SOURCE[0]}")"
here=$PWD
root=$(realpath ../..)
# shellcheck source=tools/npm.sh
source ../../tools/npm.sh

# Packs a fresh copy of this folder, installs the tarball in a project outside the checkout, and goes
# there. Compiling the tests and the README's example in it checks the types that the package ships.
enter_consumer() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir "$work/copy"
  tar -c --exclude=./node_modules --exclude=./dist . | tar -x -C "$work/copy"
  (cd "$work/copy" && npm pack --prefer-offline --pack-destination "$work" >/dev/null)
  cp test/*.ts "$work"
  # shellcheck disable=SC2016 # The backticks are Markdown's.
  sed -n '/^```ts$/,/^```$/{/^```/!p}' README.md >"$work/example.ts"
  # The lock pins the dependencies, so that a new release cannot break an old commit's tests.
  cp package-lock.json "$work"
  cd "$work"
  echo '{"private": true, "type": "module"}' >package.json
  npm install --prefer-offline --ignore-scripts ./pagewarden-*.tgz
  tsc --strict --skipLibCheck --target es2022 --module nodenext \
    --typeRoots "$here/node_modules/@types" --types node ./*.ts
}

# npm links a folder instead of packing it, so the folder must compile itself then too.
check_folder_install() (
  rm -r "$work/copy/dist"
  mkdir "$work/linked"
  cd "$work/linked"
  echo '{"private": true}' >package.json
  npm install --prefer-offline ../copy >/dev/null
  node --input-type=module --eval 'import { Client } from "pagewarden"'
)

case ${1:-} in
  generate)
    npm_install
    cp "$root/LICENSE" .
    rm -rf src/gen
    mkdir src/gen
    protoc -I "$root/proto" --es_out=src/gen --es_opt=target=ts,import_extension=js \
      "$root"/proto/pagewarden/v1/*.proto
    ;;
  lint)
    npm_install
    npm_check_lock
    prettier --check .
    tsc --strict -p test
    eslint --max-warnings 0 .
    ;;
  test)
    npm_install
    enter_consumer
    check_folder_install
    /usr/bin/python3 -B "$root/tests/clients/with_service.py" timeout 240 node --test ./*.test.js
    ;;
  *) echo "usage: $0 generate | lint | test" >&2; exit 2 ;;
esac
