.PHONY: resize-reference resize-oracles

resize-reference: ## check many more sizes, formats and layouts of resizing against the float64 reference
	go test ./internal/resample ./pixel/resize -rounds 30

resize-oracles: ## compare resizing with Pillow and ffmpeg on the photos in BUFCAST_SAMPLES; needs those and what frame-oracles does
	PYTHON=$(PYTHON) go test -C bench/peers ./oracle -count 1 -v -run Resizing
