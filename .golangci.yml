version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nolintlint, rowserrcheck, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [spelt, misspelt]
    # Imports run one way: backends and verifier, then bundles, replay, repair, runner, teach, tui, cmd.
    depguard:
      rules:
        backends:
          files: ["**/backends/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/verifier}
        verifier:
          files: ["**/verifier/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/backends}
        below-bundles:
          files: ["**/backends/**", "**/verifier/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/bundles}
        below-replay:
          files: ["**/backends/**", "**/verifier/**", "**/bundles/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/replay}
        below-repair:
          files: ["**/backends/**", "**/verifier/**", "**/bundles/**", "**/replay/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/repair}
        below-runner:
          files: ["**/backends/**", "**/verifier/**", "**/bundles/**", "**/replay/**", "**/repair/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/runner}
            - {pkg: github.com/reprise/reprise/runner/store, desc: a package declares the storage it needs}
        below-evals:
          files: ["**/backends/**", "**/verifier/**", "**/bundles/**", "**/replay/**", "**/repair/**", "**/runner/**", "**/teach/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/evals}
        agent:
          files: ["**/evals/agent/**"]
          allow: [$gostd]
        below-teach:
          files: ["**/backends/**", "**/verifier/**", "**/bundles/**", "**/replay/**", "**/repair/**", "**/runner/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/teach}
        below-tui:
          files: ["**/backends/**", "**/verifier/**", "**/bundles/**", "**/replay/**", "**/repair/**", "**/runner/**", "**/teach/**", "!$test"]
          deny:
            - {pkg: github.com/reprise/reprise/tui}
            - {pkg: github.com/reprise/reprise/practice/clinic, desc: the product knows nothing of the practice app}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
