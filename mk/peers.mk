.PHONY: bench-peers bench-go-peers test-peers

test-peers: ## compare results with libyuv and PoCL, and test the benchmarks' own code; fails if one is missing
	go test -C bench/peers -count 1 -short ./...

bench-peers: ## install the peers, time them beside bufcast and write docs/performance.md; try ARGS=--help
	@bench/peers/install $(PYTHON) $(LLAMA) | { read -r python && read -r llama && \
		go run -C bench/peers . --root $(CURDIR) --scratch $(abspath $(SCRATCH)) --python "$$python" --llama "$$llama" $(ARGS); }

bench-go-peers: ## run Go benchmarks beside copy and the Go peers, for benchstat -col /by
	go test -C bench/peers ./gopeers -run '^$$' -bench . -count 6
