version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocognit, lll, misspell, nolintlint, rowserrcheck, unconvert, usestdlibvars]
  settings:
    gocognit:
      min-complexity: 30
    # golines wraps code at 120. This is for the strings that it cannot wrap.
    lll:
      line-length: 160
      tab-width: 4
    misspell:
      ignore-rules: [spelt, misspelt]
    # Imports run down this list and never up. Each folder names the parts of the module that it may import,
    # and a folder that has no rule may import none.
    depguard:
      rules:
        cmd:
          files: ["${base-path}/cmd/**", "!$test"]
          list-mode: lax
          deny: &module
            - {pkg: github.com/reprise/reprise, desc: imports run down the list in docs/architecture.md}
          allow:
            - github.com/reprise/reprise/cmd
            - github.com/reprise/reprise/tui
            - github.com/reprise/reprise/evals
            - github.com/reprise/reprise/teach
            - github.com/reprise/reprise/runner
            - github.com/reprise/reprise/repair
            - github.com/reprise/reprise/replay
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
            - github.com/reprise/reprise/practice
        tui:
          files: ["${base-path}/tui/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/tui
            - github.com/reprise/reprise/evals
            - github.com/reprise/reprise/teach
            - github.com/reprise/reprise/runner
            - github.com/reprise/reprise/repair
            - github.com/reprise/reprise/replay
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        evals:
          files: ["${base-path}/evals/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/evals
            - github.com/reprise/reprise/teach
            - github.com/reprise/reprise/runner
            - github.com/reprise/reprise/repair
            - github.com/reprise/reprise/replay
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        teach:
          files: ["${base-path}/teach/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/teach
            - github.com/reprise/reprise/runner
            - github.com/reprise/reprise/repair
            - github.com/reprise/reprise/replay
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        runner:
          files: ["${base-path}/runner/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/runner
            - github.com/reprise/reprise/repair
            - github.com/reprise/reprise/replay
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        repair:
          files: ["${base-path}/repair/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/repair
            - github.com/reprise/reprise/replay
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        replay:
          files: ["${base-path}/replay/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/replay
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        bundles:
          files: ["${base-path}/bundles/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/bundles
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        backends:
          files: ["${base-path}/backends/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/backends
            - github.com/reprise/reprise/internal
        verifier:
          files: ["${base-path}/verifier/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/verifier
            - github.com/reprise/reprise/internal
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/internal
        practice:
          files: ["${base-path}/practice/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/reprise/reprise/practice
            - github.com/reprise/reprise/internal
        unlisted:
          files:
            - $all
            - "!${base-path}/cmd/**"
            - "!${base-path}/tui/**"
            - "!${base-path}/evals/**"
            - "!${base-path}/teach/**"
            - "!${base-path}/runner/**"
            - "!${base-path}/repair/**"
            - "!${base-path}/replay/**"
            - "!${base-path}/bundles/**"
            - "!${base-path}/backends/**"
            - "!${base-path}/verifier/**"
            - "!${base-path}/internal/**"
            - "!${base-path}/practice/**"
            - "!${base-path}/test/**"
          deny: *module
        agent:
          files: ["${base-path}/evals/agent/**"]
          allow: [$gostd]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [lll], source: 'jsonschema:"'} # A struct's tag cannot wrap.
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 120
      reformat-tags: false
