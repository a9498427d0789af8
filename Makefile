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

# Takes products through apply, plan, a change and destroy in the real account that you are signed in to: see docs/contributing.md.
PRODUCT = roles
REGION ?= us-east-2
AZURE_REGION ?= eastus
live-test: build
	go build -o bin/livetest ./cmd/livetest
	bin/livetest -shiftwiz bin/shiftwiz -log bin/live-test.log -product '$(PRODUCT)' $(if $(SANDBOX),-sandbox) \
		-account '$(ACCOUNT)' -region '$(REGION)' -subscription '$(SUBSCRIPTION)' -azure-region '$(AZURE_REGION)'
