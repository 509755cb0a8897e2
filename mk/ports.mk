.PHONY: test-ports checksums neon-estimates

test-ports: ## test other processors in emulators; PORTS="s390x wasm" picks some
	scripts/test-ports $(PORTS)

checksums: ## rewrite the checksums that every platform must give
	BUFCAST_TIER=portable go test -count=1 ./internal/testkit/samebits -update

neon-estimates: ## estimate the NEON loops with llvm-mca; KERNELS=REGEXP picks some
	@scripts/neon-estimates '$(KERNELS)'
