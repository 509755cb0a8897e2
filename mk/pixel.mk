.PHONY: pixel-formats pixel-oracles pixel-pairs pixel-exhaustive

pixel-formats: ## rewrite the pixel constants and docs/pixel-formats.md from the format table
	go generate ./pixel
	go test ./cmd/bufcast -run TestFormatsPageIsCurrent -write-pixel-formats

pixel-oracles: ## compare with PoCL and libyuv; needs gcc, pocl-opencl-icd, ocl-icd-opencl-dev and libyuv-dev
	go test -C bench/peers ./oracle -count 1 -v -run Pixels

pixel-pairs: ## time every pair of pixel formats and print the slowest
	go test ./pixel -run '^$$' -bench '^BenchmarkEveryPair$$' -benchtime 1x -v

pixel-exhaustive: ## convert every code of every pixel field to every format, on every tier
	go test ./pixel -run TestEveryCodeOfEveryField -every-target -timeout 1h
