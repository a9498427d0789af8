.PHONY: build demo test test-quick test-full race conformance lint lint-fast golangci-lint vet deadcode bench docs dist live-test

SHELL = bash -o pipefail

# Tests reach loopback only, so nothing may query the instance metadata service.
test test-quick test-full race conformance bench docs: export AWS_EC2_METADATA_DISABLED = true

# Set TESTFLAGS to pass additional flags to go test. Set TMPDIR to a memory file system to speed up the tests, whose journals
# call fsync; t.TempDir would prefer GOTMPDIR. The tests allocate a lot on small heaps, so they also gain from a higher GOGC.
GO_TEST = go test -exec 'env -u GOTMPDIR GOGC=400' -timeout $(TIMEOUT) $(TESTFLAGS)
TIMEOUT = 30m
RACE_TEST = CGO_ENABLED=1 $(GO_TEST) -race
SLOW_PACKAGES = ./cmd/shiftwiz ./flows/reliability
# go test succeeds when -run matches no test, so renaming a test could silently drop it.
REQUIRE_TESTS = awk '{ print } /no tests to run/ { none = 1 } END { exit none }'

# Go's VCS stamp can be turned off, and GoReleaser finds no commit in a clone that has no remote.
COMMIT = $$(git describe --always --dirty --abbrev=40 --exclude '*' 2>/dev/null)

build:
	go build -ldflags "-X main.commit=$(COMMIT)" -o bin/shiftwiz ./cmd/shiftwiz

# Quitting with Ctrl+C (exit code 130) is part of the demo, and is not an error.
demo: build
	@bin/shiftwiz demo || test $$? = 130

# The quick packages run first, so that most failures show early. The slow packages run a sample of their longest tests.
test: test-quick
	$(GO_TEST) $(SLOW_PACKAGES)

test-quick:
	$(GO_TEST) $$(go list ./... | grep -vxF "$$(go list $(SLOW_PACKAGES))")

# Everything that `test` and `race` only sample: every crash point, many seeds, more kills, and the race detector on every package.
# The race run skips the crash matrices and the stale read tests, which repeat the other tests' code paths hundreds of times.
test-full: TIMEOUT = 60m
test-full:
	cd flows/reliability && $(GO_TEST) -full
	$(GO_TEST) -count=1 ./cmd/shiftwiz -run KilledAtRandom -kill-rounds 4 | $(REQUIRE_TESTS)
	$(RACE_TEST) -skip 'KilledAtAnyWrite|RightAfterAKill|ThatStaleReadsMiss' ./...

# The race detector on the concurrent code: the engine, the journal and the UI, then preflight, apply and destroy of every product,
# with and without faults, a fleet and a lease, and last the wizard, the live view and the home screen in a terminal.
race:
	$(RACE_TEST) $$(go list ./provision/... | grep -v /sandbox) ./state/... ./flows ./ui/...
	$(RACE_TEST) ./flows/reliability -run 'GoldenFiles|RandomTransientFaults|TestDrift|SharedResourcesAre|APausedWriter' | $(REQUIRE_TESTS)
	$(RACE_TEST) ./cmd/shiftwiz -run 'Wizard.*ARO|LiveView|HomeScreenFollows' | $(REQUIRE_TESTS)

# Needs moto, kube-apiserver, etcd, OpenTofu with its providers, the AWS CLI and third-party data: see docs/contributing.md.
# Tests download nothing, so the Go modules that contain some of that data are downloaded first.
conformance:
	go mod download -C flows/conformance/testdata
	$(GO_TEST) -tags conformance -count=1 ./flows/conformance

lint: golangci-lint vet deadcode

# A cache that checkouts share replays findings with another checkout's paths, and misses their nolint once that checkout is deleted.
lint-fast golangci-lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache

# Only the linters that need no compiled code, such as those for line length and imports.
lint-fast:
	golangci-lint run --allow-parallel-runners --fast-only

golangci-lint:
	golangci-lint run --allow-parallel-runners

# The tag only adds files, so this covers the untagged code too.
vet:
	go vet -tags conformance ./...

# Every function must be reachable from a command, except in the packages that exist for tests.
deadcode:
	go tool deadcode ./... | awk '!/\/(flowtest|questionstest|screentest|storetest|teamtest)\// { print; found = 1 } END { exit found }'

# Measures the figures in docs/contributing.md. Use an idle machine. The benchmarks of whole commands need Linux.
bench:
	go test -C flows/reliability -full -run 'RoundTrips|ThrottledIAM|NoticedSoon'
	go test -p 1 -run '^$$' -bench . -benchtime 3s ./cmd/shiftwiz ./ui/...

# Writes the generated references and the README's screenshots.
docs:
	go test -count=1 ./cmd/shiftwiz -run 'TheReferences|ThePicture' -docs | $(REQUIRE_TESTS)

# Writes archives and checksums to dist. Needs GoReleaser, and publishes nothing. ONLY=linux builds only linux/amd64.
dist:
	ONLY=$(ONLY) COMMIT=$(COMMIT) VERSION=$$(git describe --tags --always --dirty) goreleaser release --snapshot --clean

# Applies, plans, changes and destroys products in the real account that you are signed in to: see docs/contributing.md.
PRODUCT = roles
REGION ?= us-east-2
AZURE_REGION ?= eastus
live-test: build
	go build -o bin/livetest ./cmd/livetest
	bin/livetest -shiftwiz bin/shiftwiz -log bin/live-test.log -product '$(PRODUCT)' $(if $(SANDBOX),-sandbox) \
		-account '$(ACCOUNT)' -region '$(REGION)' -subscription '$(SUBSCRIPTION)' -azure-region '$(AZURE_REGION)'
