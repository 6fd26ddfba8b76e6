name: Jig review
description: Reviews a pull request, and keeps its findings true as the branch moves.

inputs:
  model:
    description: PROVIDER/MODEL, or PROVIDER for its default model. Without one, only the gates review.
    default: ""
  api-key:
    description: The key for that provider.
    default: ""
  base-url:
    description: Replaces the provider's address.
    default: ""
  fail-on:
    description: Fails the job and the check while a finding this severe is open (info, low, medium, high or critical).
    default: ""
  max-cost:
    description: The most US dollars that one run spends, where the model's price is known.
    default: "1"
  arguments:
    description: More arguments for `jig review github`, one on each line.
    default: ""
  token:
    description: The token that Jig reads and posts with.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Identify this version of Jig
      id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find Cargo.toml Cargo.lock build.rs crates src -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "digest=${digest%% *}" >>"$GITHUB_OUTPUT"
    - name: Restore its build
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/jig
        key: jig-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - name: Build it
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Here, and not in the workspace, whose Cargo settings a pull request could have written.
      working-directory: ${{ github.action_path }}
      run: |
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --path . --root "$RUNNER_TEMP/jig"
    # Saved now, since a review that fails the job would otherwise lose it.
    - name: Save its build
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/jig
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        JIG_API_KEY: ${{ inputs.api-key }}
        MODEL: ${{ inputs.model }}
        BASE_URL: ${{ inputs.base-url }}
        FAIL_ON: ${{ inputs.fail-on }}
        MAX_COST: ${{ inputs.max-cost }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        flags=("--max-cost=$MAX_COST")
        if [[ -n $MODEL ]]; then flags+=("--model=$MODEL"); else flags+=(--no-model); fi
        if [[ -n $BASE_URL ]]; then flags+=("--base-url=$BASE_URL"); fi
        if [[ -n $FAIL_ON ]]; then flags+=("--fail-on=$FAIL_ON"); fi
        while IFS= read -r line; do
          if [[ -n $line ]]; then flags+=("$line"); fi
        done <<<"$ARGUMENTS"

        # The log quotes the pull request, which must not pass for the runner's commands.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        "$RUNNER_TEMP/jig/bin/jig" review github "${flags[@]}" 2>&1
