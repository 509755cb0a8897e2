PYTHON ?= python3
FUZZTIME ?= 30s
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
MODULES = $(patsubst %/go.mod,%,$(shell find . -name go.mod))
# These scripts have no type annotations. Every other one is checked.
UNTYPED_SCRIPTS = bench/peers/oracle/resize.py bench/peers/worker/worker.py bench/wholefiles/convert.py \
	$(addprefix testdata/,check_checkpoints.py make_checkpoints.py make_elements.py make_normalize.py)
SCRIPTS = $(filter-out $(UNTYPED_SCRIPTS),$(wildcard $(shell git ls-files --cached --others --exclude-standard '*.py')))

.PHONY: help test test-race test-purego lint lint-python generate check-generated exhaustive fuzz vectors bench dist

help: ## list the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | sort | expand -t 20

test: ## run the tests; needs only Go
	go test ./...

test-race: ## run the short tests under the race detector
	go test -race -short ./...

test-purego: ## run the short tests without assembly
	go test -tags purego -short ./...

lint: ## run go vet and golangci-lint on every module
	@set -e; for module in $(MODULES); do echo "lint $$module"; (cd $$module && go vet ./... && $(GOLANGCI_LINT) run ./...); done

# mypy sees no installed packages, so that it says the same with and without PyTorch.
lint-python: ## run flake8 and mypy on the Python scripts
ifneq ($(SCRIPTS),)
	flake8 --max-line-length 160 --extend-ignore E203 $(SCRIPTS)
	mypy --disallow-untyped-defs --disallow-incomplete-defs --no-site-packages --ignore-missing-imports --cache-dir /dev/null $(SCRIPTS)
endif

generate: ## rewrite the assembly; FAMILIES="yuv floats" picks some files of codec/asm/gen/kernels
	GOGC=400 go run -C codec/asm/gen . $(FAMILIES)

check-generated: generate ## fail if the committed assembly is out of date
	git diff --exit-code --stat -- codec/asm
	! git ls-files --others --exclude-standard codec/asm | grep .

exhaustive: ## convert every float32 on every tier and compare checksums
	go test ./codec -run Exhaustive -exhaustive -timeout 2h -v
	go test ./codec/asm -run FloatsAsSRGB -every-float

fuzz: ## run each fuzz target for FUZZTIME
	@set -e; for target in $$(go test ./fuzz -list '^Fuzz' | grep '^Fuzz'); do \
		echo "$$target"; go test ./fuzz -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s; done

vectors: ## remake testdata/elements with PyTorch and ml_dtypes, arrays.json with numpy, and quantized_*.json with ONNX and PyTorch
	$(PYTHON) testdata/make_elements.py
	$(PYTHON) testdata/make_arrays.py
	for library in onnx torch; do $(PYTHON) testdata/make_quantized.py $$library; done

bench: ## run the Go benchmarks, in the form that benchstat reads
	go test ./bench -run '^$$' -bench . -count 6

dist: ## build static binaries for Linux, macOS and Windows in dist/
	@set -e; for os in linux darwin windows; do for arch in amd64 arm64; do echo "dist/$$os-$$arch"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags=-s -o dist/$$os-$$arch/ ./cmd/bufcast; done; done

include $(wildcard mk/*.mk)
