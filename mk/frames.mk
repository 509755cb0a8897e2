.PHONY: frame-vectors frame-triples frame-oracles frame-peers

frame-vectors: ## remake testdata/normalize.f32 with torchvision
	$(PYTHON) testdata/make_normalize.py

frame-triples: ## check all 8-bit YUV and RGB triples in every layout
	go test ./pixel/yuv -run TestAllTriples -every-layout -timeout 1h -v

frame-oracles: ## compare YUV and tensors with libyuv, ffmpeg, OpenCV and torchvision; needs those, gcc and ocl-icd-opencl-dev
	go test ./pixel/yuv -count 1 -run TestTurnsAgainstFFmpeg -ffmpeg
	PYTHON=$(PYTHON) go test -C bench/peers ./oracle -count 1 -v -run 'Frames|Tensors'

frame-peers: ## time YUV beside libyuv, and a 640×640 tensor beside OpenCV's blobFromImage
	PYTHON=$(PYTHON) go test -C bench/peers ./oracle -run '^$$' -bench . -benchtime 300x
