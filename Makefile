.PHONY: build demo test conformance reliability race lint bench docs dist live-test

# Tests reach loopback only, so nothing may ask the instance metadata address.
test conformance reliability race bench docs: export AWS_EC2_METADATA_DISABLED = true

# Go's own stamp of the commit can be turned off, and GoReleaser finds none in a clone with no remote.
COMMIT = $$(git describe --always --dirty --abbrev=40 --exclude '*' 2>/dev/null)

build:
	go build -ldflags "-X main.commit=$(COMMIT)" -o bin/shiftwiz ./cmd/shiftwiz

# Leaving with Ctrl+C, exit code 130, is part of the demo and no error.
demo: build
	@bin/shiftwiz demo || test $$? = 130

test:
	go test ./...

# Needs moto, kube-apiserver, etcd, OpenTofu with its providers, the AWS CLI, and data that others wrote: see docs/conformance.md.
conformance:
	go test -tags conformance -count=1 -timeout 30m ./flows/conformance

# Every crash point and many seeds, of which `test` runs a sample: see docs/reliability.md.
reliability:
	go test -C flows/reliability -timeout 60m -full
	go test -count=1 -timeout 30m ./cmd/shiftwiz -run KilledAtRandom -kill-rounds 4

# It leaves out the crash matrices and the sweeps of stale reads, which repeat the other tests' paths hundreds of times.
race:
	go test -race -timeout 40m -skip 'KilledAtAnyWrite|StraightAfterAKill|ThatStaleReadsMiss' ./...

# The cache is this checkout's own: .ci/run says why.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint:
	go vet -tags conformance ./...
	golangci-lint run

# The figures of docs/performance.md. It wants a quiet machine, and for the whole commands Linux.
bench:
	go test -C flows/reliability -full -run 'FewRoundTrips|ThrottledIAM|NoticedSoon'
	go test -p 1 -run '^$$' -bench . -benchtime 3s ./cmd/shiftwiz ./ui/wizard

# The generated references, and the README's screenshots.
docs:
	go test -count=1 ./cmd/shiftwiz -run 'TheReferences|TheDemoAs' -docs

# Archives and checksums in dist. It needs GoReleaser, and publishes nothing. ONLY=linux builds one, for amd64.
dist:
	ONLY=$(ONLY) COMMIT=$(COMMIT) VERSION=$$(git describe --tags --always --dirty) goreleaser release --snapshot --clean

# Applies and destroys a RoleConfig, which costs nothing, in the real account that you are signed in to.
REGION ?= us-east-2
LIVE = shiftwiz-live-test
live-test: build
	@test -z "$$CI" || { echo 'live-test uses a real account, and never runs in CI' >&2; exit 2; }
	@test -n '$(ACCOUNT)' || { echo 'name the AWS account to use: make live-test ACCOUNT=123456789012' >&2; exit 2; }
	@echo '{apiVersion: shiftwiz/v1, kind: RoleConfig, name: $(LIVE), product: rosa-hcp, region: $(REGION), aws: {accountID: "$(ACCOUNT)"}}' >bin/$(LIVE).yaml
	bin/shiftwiz apply -f bin/$(LIVE).yaml --yes && bin/shiftwiz plan -f bin/$(LIVE).yaml --exit-code; \
		applied=$$?; bin/shiftwiz destroy $(LIVE) --yes --sandbox=false && exit $$applied
