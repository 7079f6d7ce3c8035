# Runs a Dockerfile's instructions in bare roots, with HEAD's files as the context. It knows only the
# forms that ours uses, and refuses the rest.
# shellcheck shell=bash disable=SC2154 # roots.sh sets $roots.

instructions() { grep -vE '^\s*(#|$)' "$1" | sed -e :a -e '/\\$/{N;s/\\\n//;ba' -e '}'; }
json_words() { python3 -c 'import json, sys; print(*json.loads(sys.argv[1]), sep="\n")' "$1"; }

# run_dockerfile CONTEXT: leaves each stage as the root stage-NAME and the last as stage-final, and
# sets image_user, image_ports, image_entrypoint and image_arguments.
# shellcheck disable=SC2034 # The caller reads those.
run_dockerfile() {
  local context=$1 lines line rest words stage workdir
  [ -z "$(git -C "$context" ls-files -ci --exclude-from=.dockerignore)" ] ||
    fail ".dockerignore hides committed files, which this script would copy"
  mapfile -t lines < <(instructions "$context/Dockerfile")
  for line in "${lines[@]}"; do
    say "$line"
    rest=${line#* }
    read -ra words <<<"$rest"
    case $line in
      'FROM debian:12-slim' | 'FROM debian:12-slim AS '*)
        stage=stage-${words[2]:-final} workdir=/ image_user=''
        new_root "$stage"
        ;;
      'WORKDIR /'*)
        workdir=$rest
        mkdir -p "$roots/$stage$workdir"
        ;;
      'COPY . .')
        tar -C "$context" --format=posix --exclude=./.git -c . | tar -C "$roots/$stage$workdir" -x
        lend_objects "$roots/$stage$workdir"
        ;;
      'COPY --from='*' /'*' /'*/)
        # shellcheck disable=SC2086 # The source is a pattern.
        cp -a "$roots/stage-${words[0]#--from=}"${words[1]} "$roots/$stage${words[2]}"
        ;;
      'RUN '[!-[]*)
        user=$image_user folder=$workdir inside "$stage" /bin/sh -c "$rest"
        keep_objects "$roots/$stage$workdir"
        ;;
      'USER '*) image_user=$rest ;;
      'EXPOSE '*) image_ports=("${words[@]}") ;;
      'ENTRYPOINT ['*) mapfile -t image_entrypoint < <(json_words "$rest") ;;
      'CMD ['*) mapfile -t image_arguments < <(json_words "$rest") ;;
      *) fail "cannot run this instruction without Docker: $line" ;;
    esac
  done
}
