name: closerace
description: Find check-then-act races in the lifecycle code of Go packages.

inputs:
  args:
    description: Flags and packages, separated by white space.
    default: ./...
  working-directory:
    description: The folder to run in.
    default: .
  sarif-file:
    description: If set, also write a SARIF report there, relative to the workspace.
    default: ""

runs:
  using: composite
  steps:
    # The job's own Go builds closerace, so that it can read the job's code.
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CLOSERACE_ARGS: ${{ inputs.args }}
        CLOSERACE_SARIF: ${{ inputs.sarif-file }}
      run: |
        closerace="$RUNNER_TEMP/closerace.exe" # a name that runs on every system
        toolchain="$(go env GOVERSION)"
        env -u GOOS -u GOARCH GOWORK=off GOFLAGS=-buildvcs=false GOTOOLCHAIN="${toolchain%%[ -]*}+auto" \
          go build -C "$GITHUB_ACTION_PATH" -o "$closerace" ./cmd/closerace

        read -r -d '' -a args <<<"$CLOSERACE_ARGS" || true
        status=0
        "$closerace" -format github "${args[@]}" || status=$?
        if [ -n "$CLOSERACE_SARIF" ]; then
          case "$CLOSERACE_SARIF" in
            /* | ?:*) sarif="$CLOSERACE_SARIF" ;;
            *) sarif="$GITHUB_WORKSPACE/$CLOSERACE_SARIF" ;;
          esac
          # This run comes from the cache.
          "$closerace" -format sarif -o "$sarif" "${args[@]}" >/dev/null || status=$(($? > status ? $? : status))
        fi
        exit "$status"
