SIZE ?= 1GiB
SCRATCH ?= .

.PHONY: checkpoint-vectors check-checkpoints bench-files

checkpoint-vectors: ## remake testdata/tiny.safetensors and testdata/checkpoints
	$(PYTHON) testdata/make_checkpoints.py

check-checkpoints: ## load our files with safetensors, numpy, gguf, PyTorch and transformers
	go build -o bufcast ./cmd/bufcast
	$(PYTHON) testdata/check_checkpoints.py ./bufcast

bench-files: ## time two conversions of SIZE beside cp and sync, in the folder SCRATCH
	go build -o bufcast ./cmd/bufcast
	go run ./bench/wholefiles --bufcast ./bufcast --size $(SIZE) --scratch $(SCRATCH)
