.PHONY: compare-preprocessors

PHOTOS ?= $(BUFCAST_SAMPLES)/images

compare-preprocessors: ## compare model inputs with transformers 5 and torchvision on the PNGs and JPEGs in PHOTOS
	go test ./pixel/tensorize -count 1 -v -run TestAgainstTransformers -python $(PYTHON) -photos $(abspath $(PHOTOS))
