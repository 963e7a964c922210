GO ?= go
LINTER_VERSION := v2.12.2
LINTER := $(or $(shell command -v golangci-lint),bin/golangci-lint-$(LINTER_VERSION))
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := bin/actionlint-$(ACTIONLINT_VERSION)

# The product needs no C compiler, so it is built, tested and linted without one.
export CGO_ENABLED := 0

# PACKAGES narrows test, race, fuzz, bench, lint and vet. BENCH narrows bench, as in `make bench BENCH=Repair`.
PACKAGES ?= ./...
BENCH ?= .

# The vision tests again, over OpenCV. gocv's C++ only forwards calls, so it is compiled without optimising.
GOCV_TEST = CGO_ENABLED=1 CGO_CFLAGS='-O0 -g0' CGO_CXXFLAGS='-O0 -g0' $(GO) test -tags gocv

# PLATFORMS narrows dist, and GOALS says what clean-root makes.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
GOALS ?= demo test
FUZZTIME ?= 10s

.PHONY: build demo test race fuzz bench trial lint vet dist clean-root demo-packages test-packages

build:
	$(GO) build -o bin/reprise ./cmd/reprise

demo: demo-packages build
	bin/reprise demo

# No result is cached, since Go cannot see that a test depends on the binary that it builds.
test: test-packages
	$(GO) test -count 1 -timeout 30m $(PACKAGES)
	$(GOCV_TEST) ./internal/vision

# The tests under the race detector, which needs a C compiler. The binaries that they run are built with it too.
race: test-packages
	CGO_ENABLED=1 $(GO) test -race -count 1 -p 1 -parallel 2 -timeout 60m $(PACKAGES)

# Each fuzz target in turn. `make test` runs only their seeds.
fuzz:
	scripts/run-fuzz '$(GO)' $(FUZZTIME) $(PACKAGES)

# One package at a time, so that no benchmark shares the processor with another.
bench: test-packages
	$(GO) test -p 1 -timeout 0 -run '^$$' -bench '$(BENCH)' -skip '^BenchmarkFirstTry$$' -benchtime 1x $(PACKAGES)
	$(GOCV_TEST) -run '^$$' -bench '$(BENCH)' -benchtime 1x ./internal/vision

# Real applications, each task shown once and then run untouched. TASKS, a regular expression, narrows it.
trial:
	@scripts/install-packages scripts/packages-demo.txt scripts/packages-trial.txt
	$(GO) test -v -timeout 0 -run '^$$' -bench '^BenchmarkFirstTry$$' -benchtime 1x ./test/trial -tasks '$(value TASKS)'

lint: $(LINTER) $(ACTIONLINT)
	$(LINTER) run $(PACKAGES)
	$(GO) run ./test/cmd/shape $(PACKAGES:/...=)
	$(ACTIONLINT) .github/workflows/*.yml

vet:
	GOOS=linux $(GO) vet $(PACKAGES)
	GOOS=darwin $(GO) vet $(PACKAGES)
	GOOS=windows $(GO) vet $(PACKAGES)

dist:
	@scripts/install-packages scripts/packages-dist.txt
	scripts/dist $(PLATFORMS)

# The README's commands, in a new Debian root that has only Go, git, make and micromamba. The script lists its settings.
clean-root:
	scripts/clean-root $(GOALS) PACKAGES='$(PACKAGES)'

demo-packages:
	@scripts/install-packages scripts/packages-demo.txt

test-packages:
	@scripts/install-packages scripts/packages-demo.txt scripts/packages-test.txt

bin/golangci-lint-$(LINTER_VERSION):
	GOBIN='$(CURDIR)/bin' $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@

$(ACTIONLINT):
	GOBIN='$(CURDIR)/bin' $(GO) install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)
	mv bin/actionlint $@
