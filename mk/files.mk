SIZE ?= 512MiB
SCRATCH ?= .
LLAMA ?= /usr/local
# MLX may need an environment of its own.
MLX_PYTHON ?= $(PYTHON)

.PHONY: checkpoint-vectors loader-table check-checkpoints check-gguf bench-files

checkpoint-vectors: ## remake testdata/tiny.safetensors, testdata/checkpoints and testdata/pytorch
	$(PYTHON) testdata/make_checkpoints.py
	$(PYTHON) testdata/make_torch.py

loader-table: ## derive from transformers which layers of each type of model may be quantized
	$(PYTHON) scripts/loaders/make_table.py tensor/internal/loader/table.txt

check-checkpoints: ## load our files with numpy, gguf, PyTorch, MLX and transformers; ARGS="'qwen*'" picks model types
	go build -o bufcast ./cmd/bufcast
	$(PYTHON) testdata/check_checkpoints.py ./bufcast
	$(PYTHON) testdata/check_torch.py ./bufcast
	$(PYTHON) testdata/check_quantized.py ./bufcast $(MLX_PYTHON)
	$(PYTHON) scripts/quantizer_errors.py ./bufcast
	$(PYTHON) scripts/loaders/sweep.py ./bufcast $(ARGS)

check-gguf: ## compare our GGUF files with llama.cpp's, whose bin and lib lie in LLAMA
	go build -o bufcast ./cmd/bufcast
	$(PYTHON) testdata/check_gguf.py ./bufcast $(LLAMA)

bench-files: ## time whole files of SIZE beside cp and sync, in the folder SCRATCH; ARGS are any of cast, quantize, gguf and load
	go build -o bufcast ./cmd/bufcast
	go run ./bench/wholefiles --bufcast ./bufcast --size $(SIZE) --scratch $(SCRATCH) --llama $(LLAMA) $(ARGS)
