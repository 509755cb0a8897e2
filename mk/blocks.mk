# These targets need numpy or cgo, and GGML_LIBRARY, the path of llama.cpp's libggml-base.

.PHONY: block-vectors check-blocks

block-vectors: ## remake the IQ codebooks and testdata/blocks with the ggml in GGML_LIBRARY
	$(PYTHON) scripts/blocks/make_codebooks.py codec/block/codebooks.go
	$(PYTHON) scripts/blocks/make_vectors.py testdata/blocks

check-blocks: ## compare decoded values and quantizing errors with the ggml in GGML_LIBRARY
	test -f "$(GGML_LIBRARY)"
	cd bench/peers && go test -count 1 -v ./ggml
