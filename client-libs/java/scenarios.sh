#!/usr/bin/env bash
# Runs the example against the real service. Started by dev.sh, with a scratch folder.
set -euo pipefail
work=$1

keytool -importcert -noprompt -file "$PAGEWARDEN_TEST_CA_FILE" -keystore "$work/trust.p12" \
  -storepass sample 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
# Debian's Netty has gRPC's TLS only through tcnative, and looks for it under another name.
cp /usr/lib/*/jni/libnetty-tcnative.so "$work/libnetty_tcnative.so"
export JDK_JAVA_OPTIONS="-XX:TieredStopAtLevel=1 -Djavax.net.ssl.trustStore=$work/trust.p12
  -Djavax.net.ssl.trustStorePassword=sample -Djava.library.path=$work"
export PAGEWARDEN_ADDRESS=$PAGEWARDEN_TEST_ADDRESS PAGEWARDEN_TOKEN=$PAGEWARDEN_TEST_AGENT_TOKEN

# expect NAME EXIT_CODE RECORDS COMMAND...
expect() {
  local code=0 records
  "${@:4}" >"$work/log" 2>&1 || code=$?
  records=$(grep -c '^{' "$work/log" || true)
  if [ "$code $records" != "$2 $3" ]; then
    cat "$work/log" >&2
    echo "FAIL $1: exit code $code and $records records, not $2 and $3" >&2
    exit 1
  fi
  echo "ok $1"
}

# shellcheck disable=SC2016 # The backticks are Markdown's.
expect "the README's example" 0 25 bash -c "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' README.md)"
expect 'budget stop' 3 20 java Example "$PAGEWARDEN_ADDRESS" projects 2

# advises NAME EXIT_CODE ADDRESS ADVICE
advises() {
  expect "$1" "$2" 0 java Example "$3" projects 1
  grep -qF "$4" "$work/log" && return
  cat "$work/log" >&2
  echo "FAIL $1: it does not say '$4'" >&2
  exit 1
}

advises 'no service' 1 "$PAGEWARDEN_TEST_CLOSED_ADDRESS" 'pagewarden serve'
advises 'a service without TLS' 1 "$PAGEWARDEN_TEST_PLAIN_ADDRESS" "Set tls in the service's"
advises 'a URL' 2 "http://$PAGEWARDEN_ADDRESS" 'not a URL'
PAGEWARDEN_TOKEN='' advises 'no token' 2 "$PAGEWARDEN_ADDRESS" 'set PAGEWARDEN_TOKEN'
