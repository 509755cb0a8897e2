.PHONY: pixel-formats

pixel-formats: ## Regenerate the pixel constants and docs/pixel-formats.md from the format table
	go generate ./pixel
	go test ./cmd/bufcast -run TestFormatsPageIsCurrent -write-pixel-formats
