export CGO_ENABLED := 0

# Programs from conda-forge, installed on demand with micromamba. Point KUBE_BIN
# at a folder of your own to use its etcd, kube-apiserver, kube-scheduler and
# kube-controller-manager.
TOOLS ?= $(CURDIR)/.tools
export KUBE_BIN ?= $(TOOLS)/kube/bin
export HELM3 ?= $(TOOLS)/helm3/bin/helm
export HELM4 ?= $(TOOLS)/helm4/bin/helm
export YQ ?= $(TOOLS)/lint/bin/yq
GOLANGCI_LINT ?= $(TOOLS)/lint/bin/golangci-lint
export FARRIER := $(CURDIR)/bin/farrier

BUILDFLAGS ?=
TESTFLAGS ?=
FUZZTIME ?= 5m
BENCH ?= .

.PHONY: build test race e2e conformance fuzz bench lint generate verify dist tools

build:
	go build $(BUILDFLAGS) -o bin/farrier ./cmd/farrier

test: build
	go test $(BUILDFLAGS) $(TESTFLAGS) ./...

# The program under test gets the race detector too, which needs a C compiler.
race:
	$(MAKE) test CGO_ENABLED=1 BUILDFLAGS=-race

e2e: build $(KUBE_BIN)/kube-apiserver $(HELM3) $(HELM4)
	go test $(BUILDFLAGS) -tags e2e -count=1 -timeout 15m $(TESTFLAGS) ./test/e2e/...

conformance: build
	$(if $(CHARTS),,$(error give CHARTS=DIR, a folder of chart archives))
	CHARTS="$(abspath $(CHARTS))" go test -count=1 $(TESTFLAGS) ./test/conformance

# Go fuzzes one package at a time, and no package has two targets.
fuzz:
	grep -rl --include='*_test.go' '^func Fuzz' patchers server | while read -r file; do \
		go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) -fuzzminimizetime 5x $(TESTFLAGS) "./$$(dirname $$file)" || exit; \
	done

bench: build $(KUBE_BIN)/kube-apiserver $(YQ) $(HELM4)
	CHARTS="$(abspath $(CHARTS))" go test -tags e2e -p 1 -run '^$$' -bench '$(BENCH)' -timeout 30m $(TESTFLAGS) ./test/... ./patchers/doctor

lint: $(GOLANGCI_LINT)
	go vet -tags e2e ./...
	"$(GOLANGCI_LINT)" run ./...

generate:
	go generate ./...

verify: generate
	go mod tidy -diff
	@test -z "$$(git status --porcelain)" || { git status --short; echo 'run make generate, and commit the result'; exit 1; }

dist:
	.ci/dist

tools: $(KUBE_BIN)/kube-apiserver $(HELM3) $(HELM4) $(GOLANGCI_LINT)

conda = micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$(TOOLS)/$(1)" $(2)

$(TOOLS)/kube/bin/kube-apiserver:
	$(call conda,kube,kubernetes-server=1.34.3 etcd)
$(TOOLS)/helm3/bin/helm:
	$(call conda,helm3,kubernetes-helm=3.19.0)
$(TOOLS)/helm4/bin/helm:
	$(call conda,helm4,kubernetes-helm=4.2.0)
$(TOOLS)/lint/bin/golangci-lint $(TOOLS)/lint/bin/yq:
	$(call conda,lint,golangci-lint=2.12.2 kustomize go-yq)
