.PHONY: picture-oracles

picture-oracles: ## compare decoded JPEGs with Pillow's; needs that, and BUFCAST_SAMPLES
	PYTHON=$(PYTHON) go test ./pixel/picture -count 1 -v -run Pillow
