# One setting for every target, so that they share the build cache.
export CGO_ENABLED := 0

LISTEN ?= 127.0.0.1:8080
TESTFLAGS ?= -count=1 -timeout=30m

.PHONY: build run test e2e corpus faults bench dist lint postgres tools clean

build: ## Build bin/hubd
	go build -o bin/hubd ./cmd/hubd

run: build postgres ## Serve a hub filled from examples/
	@echo "The hub will be at http://$(LISTEN)"
	bin/hubd serve --listen $(LISTEN) --data-dir .data --sources examples/sources.yaml --offline

test: postgres ## Run the tests that need only Go, git and Postgres
	go test $(TESTFLAGS) ./...

e2e: postgres tools ## Run the tests with real helm, kubectl, kube-apiserver and Chromium
	scripts/test-tagged.sh e2e e2e $(TESTFLAGS)

corpus: postgres tools ## Run the tests on real operators, from HUBD_TEST_CORPUS
	scripts/test-tagged.sh e2e,corpus corpus $(TESTFLAGS)

faults: postgres ## Kill, starve and flood the built binary
	go test -tags faults -v $(TESTFLAGS) ./internal/faults

bench: postgres tools ## Measure the built binary against its targets, on HUBD_TEST_CORPUS
	go test -tags bench -run '^$$' -bench . -benchtime 1x -timeout 2h ./internal/bench

dist: ## Build archives for Linux and macOS into dist/
	scripts/dist.sh

lint: ## Run go vet and golangci-lint
	@scripts/install-tools.sh golangci-lint
	go vet -tags e2e,corpus,faults,bench ./...
	.tools/bin/golangci-lint run --allow-serial-runners ./...

postgres: ## Install Postgres if it is missing
	@scripts/install-postgres.sh

tools: ## Install the clients that e2e tests use, into .tools/
	@scripts/install-tools.sh

clean: ## Remove what was built
	rm -rf bin dist
